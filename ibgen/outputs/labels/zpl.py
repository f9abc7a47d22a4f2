"""Labels for Zebra printers, one self-contained format each."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import itemgetter

from ibgen.model.labels import LabelStock
from ibgen.model.plan import Plan
from ibgen.outputs.labels.face import PT_PER_MM, Code, Slot
from ibgen.outputs.labels.label import AnyLabel
from ibgen.outputs.labels.layout import Setting, Texts, set_labels
from ibgen.rendering.templates import render_template

# Labels go through the template in batches, since Jinja holds every piece of a rendering at once.
_BATCH = 500
#: All but printable ASCII, and also the backslash, `^` and `~`.
_UNSAFE = re.compile(r"[^ -\[\]_-}]")


def label_roll(plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock, notice: str = "") -> Iterator[str]:
    """The file, some labels at a time. A `notice` is a comment at the top, which prints nothing."""
    roll = _Roll(stock, plan.labels.dpi)
    settings = set_labels(plan, labels, stock)
    if notice:
        yield f"^XA^FXibgen: {_UNSAFE.sub('?', notice)}^FS^XZ\n"
    while batch := list(itertools.islice(settings, _BATCH)):
        bodies = [roll.body(label.code, setting, texts) for label, setting, texts in batch]
        # Only a template of the user's own asks for the pieces.
        pieces = (
            [roll.pieces(label.code, setting, texts) for label, setting, texts in batch]
            if plan.templates
            else []
        )
        yield render_template(
            "labels/labels.zpl.j2", plan.templates, bodies=bodies, labels=pieces, **roll.size
        )


def calibration_roll(plan: Plan) -> str:
    """One label of the cable roll, with a box around the limit of the print on each face."""
    stock = plan.labels.roll
    roll = _Roll(stock, plan.labels.dpi)
    inset_mm = stock.margin_mm
    boxes = [
        tuple(
            roll.dots(mm * PT_PER_MM)
            for mm in (
                face.x_mm + inset_mm,
                face.y_mm + inset_mm,
                max(1, stock.face_width_mm - 2 * inset_mm),
                max(1, stock.face_height_mm - 2 * inset_mm),
            )
        )
        for face in stock.faces
    ]
    values = {"boxes": boxes, "dpi": roll.dpi, "font": roll.dots(7), **roll.size}
    return render_template("labels/calibration.zpl.j2", plan.templates, **values)


class _Roll:
    """Turns places on a face into the commands that open a field there, once for each face."""

    def __init__(self, stock: LabelStock, dpi: int) -> None:
        self.dpi = dpi
        self._stock = stock
        self.size = {
            "width": self.dots(stock.width_mm * PT_PER_MM),
            "length": self.dots(stock.height_mm * PT_PER_MM),
        }
        self._form = cache(self._new_form)

    def dots(self, points: float) -> int:
        return round(points * self.dpi / 72)

    def body(self, code: str, setting: Setting, texts: Texts) -> str:
        """A label's fields: a line for its code, and one for each text."""
        data = (code, *texts)
        if _UNSAFE.search("".join(data)):
            return self._form(setting, "")(tuple(map(_field_data, data)))
        return self._form(setting, "^FD")(data)

    def pieces(
        self, code: str, setting: Setting, texts: Texts
    ) -> tuple[list[str], str, list[tuple[list[str], str]]]:
        lines = [
            (self._fields(slot, size), _field_data(text)) for slot, size, _, text in setting.placed(texts)
        ]
        return self._symbols(setting.code) if setting.code else [], _field_data(code), lines

    def _new_form(self, setting: Setting, command: str) -> Callable[[Texts], str]:
        """Makes a body of the code and the texts. `command` comes before each field's data."""
        rows = {0: self._symbols(setting.code) if setting.code else []}
        rows |= {number: self._fields(*line[:2]) for number, line in enumerate(setting.lines, 1) if line}
        form = "".join(
            "".join(f"{opening}{command}%s^FS" for opening in openings) + "\n" for openings in rows.values()
        )
        in_order = itemgetter(*(number for number, openings in rows.items() for _ in openings))
        return lambda data: form % in_order(data)

    def _fields(self, slot: Slot, size: float) -> list[str]:
        height = int(size * self.dpi / 72)
        places = self._places(slot.x, slot.y, 0)
        return [f"^FT{x},{y}^A0{'I' if turned else 'N'},{height},{height}" for x, y, turned in places]

    def _symbols(self, code: Code) -> list[str]:
        module = int(code.side * self.dpi / 72 / code.modules + 0.05)
        places = self._places(code.x, code.y, module * code.modules * 72 / self.dpi)
        # `#` is in no name. As the escape character it replaces `_`, which is the default on older firmware.
        return [f"^FO{x},{y}^BXN,{module},200,{code.modules},{code.modules},6,#" for x, y, _ in places]

    def _places(self, x: float, y: float, side: float) -> list[tuple[int, int, bool]]:
        """A point, or the top left corner of a square, on each face."""
        stock = self._stock
        opposite = (stock.face_width_mm * PT_PER_MM - x - side, stock.face_height_mm * PT_PER_MM - y - side)
        places = []
        for face in stock.faces:
            across, down = opposite if face.turned else (x, y)
            left, top = face.x_mm * PT_PER_MM, face.y_mm * PT_PER_MM
            places.append((self.dots(left + across), self.dots(top + down), face.turned))
        return places


def _field_data(text: str) -> str:
    """The command that gives a field its text, in hex where the printer would take it for a command."""
    if not _UNSAFE.search(text):
        return f"^FD{text}"
    safe = _UNSAFE.sub(lambda match: "".join(f"\\{byte:02X}" for byte in match[0].encode()), text)
    return f"^FH\\^FD{safe}"
