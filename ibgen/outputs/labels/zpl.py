"""Labels for Zebra printers, one self-contained format each."""

import io
import itertools
import re
from collections.abc import Sequence
from functools import lru_cache

from ibgen.model.labels import LabelStock
from ibgen.model.plan import Plan
from ibgen.outputs.labels.label import AnyLabel
from ibgen.outputs.labels.layout import PT_PER_MM, Code, Slot, drawn_labels
from ibgen.rendering.templates import render_template

# Labels go through the template in batches, since Jinja holds every piece of a rendering at once.
_BATCH = 500
_UNSAFE = re.compile(r"[^ -}]|[\\^]")


def label_roll(plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock, notice: str = "") -> bytes:
    """A `notice` is a comment at the top, which prints nothing."""
    roll = _Roll(stock, plan.labels.dpi)
    settings = drawn_labels(plan, labels, stock, roll.line)
    file = io.BytesIO()
    if notice:
        file.write(f"^XA^FXibgen: {_UNSAFE.sub('?', notice)}^FS^XZ\n".encode())
    while batch := list(itertools.islice(settings, _BATCH)):
        bodies, parts = [], []
        for label, code, lines in batch:
            symbols, data = roll.symbols(code) if code else (), _field_data(label.code)
            bodies.append("".join([_on_each_face(symbols, data), *[whole for whole, _ in lines]]))
            if plan.templates:
                parts.append((symbols, data, [pieces for _, pieces in lines]))
        text = render_template(
            "labels/labels.zpl.j2", plan.templates, bodies=bodies, labels=parts, **roll.size
        )
        file.write(text.encode())
    return file.getvalue()


def _on_each_face(openings: Sequence[str], data: str) -> str:
    field = f"{data}^FS"
    return f"{field.join(openings)}{field}\n" if openings else "\n"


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
        self.fields = lru_cache(maxsize=None)(self._fields)
        self.symbols = lru_cache(maxsize=None)(self._symbols)

    def dots(self, points: float) -> int:
        return round(points * self.dpi / 72)

    def line(self, slot: Slot, size: float, bold: bool, text: str) -> tuple[str, tuple[list[str], str]]:
        """A line's commands: whole, and in the pieces that a user's template is given."""
        fields, data = self.fields(slot, size), _field_data(text)
        return _on_each_face(fields, data), (fields, data)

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
