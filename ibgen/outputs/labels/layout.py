"""Fit a label's text on one face, as large as it goes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reportlab.pdfbase.pdfmetrics import getFont

from ibgen.diagnostics import InputError, quoted, refusal
from ibgen.model.labels import STOCK_KEYS, LabelStock
from ibgen.model.plan import Plan
from ibgen.model.words import counted, figure, listed
from ibgen.outputs.labels.face import Code, FaceRoom, Slot
from ibgen.outputs.labels.label import AnyLabel, Lines

FONTS = ("Helvetica", "Helvetica-Bold")
_WIDTHS: list[list[int]] = [getFont(font).widths for font in FONTS]
LEAST_PT = 5.0
#: A wording that needs smaller text than this gives way to one that does not.
_EASY_PT = 6.0
#: All digits are equally wide, so labels that differ only in digits are fitted once.
_DIGITS_ALIKE = bytes.maketrans(b"123456789", b"000000000")
_MOST_SHAPES = 4000

#: A label's title, remark and lines. Only the remark may be empty.
Texts = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Setting:
    """Where each text goes, and how large. Labels that are set alike share one."""

    code: Code | None
    #: Each text's slot, size and weight. None for an empty one.
    lines: tuple[tuple[Slot, float, bool] | None, ...]
    #: The size of the smallest text. 0 if the code is too fine to scan.
    least: float

    def placed(self, texts: Texts) -> list[tuple[Slot, float, bool, str]]:
        return [(*line, text) for line, text in zip(self.lines, texts, strict=True) if line]


def pdf_width(text: str, bold: bool) -> float:
    """A text's width at 1 pt."""
    return sum(map(_WIDTHS[bold].__getitem__, pdf_bytes(text))) / 1000


def pdf_bytes(text: str) -> bytes:
    """Text in the encoding of the standard fonts."""
    return text.encode() if text.isascii() else text.encode("cp1252", "replace")


def zpl_width(text: str, bold: bool) -> float:
    """An upper bound for Zebra's font 0: a condensed Helvetica Bold with a very wide hyphen and plus."""
    return 0.86 * pdf_width(text, True) + 0.045 * len(text) + 0.58 * text.count("-") + 0.37 * text.count("+")


def set_labels(
    plan: Plan, labels: Iterable[AnyLabel], stock: LabelStock
) -> Iterator[tuple[AnyLabel, Setting, Texts]]:
    """Set each label as large as it fits. After the last, refuse if any was too small to read."""
    best = _Setter(stock, plan.labels.dpi).best
    misfits = []
    for label in labels:
        setting, texts = best(label)
        if setting.least < LEAST_PT:
            misfits.append((setting.least, label))
        else:
            yield label, setting, texts
    if misfits:
        misfits.sort(key=lambda misfit: misfit[0])
        raise _refusal(plan, stock, [label for _, label in misfits])


def those_that_fit(plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock) -> tuple[list[AnyLabel], str]:
    """The labels that the stock holds, and a notice of any that it does not."""
    fitting = []
    try:
        for label, _, _ in set_labels(plan, labels, stock):
            fitting.append(label)
    except InputError as error:
        problem, count = error.problems[0], len(labels) - len(fitting)
        return fitting, f"Left out: {counted(count, 'label')}. {problem.message}. {problem.hint}"
    return fitting, ""


def _refusal(plan: Plan, stock: LabelStock, misfits: Sequence[AnyLabel]) -> InputError:
    """`misfits` has the worst first."""
    setting, texts = _Setter(stock, plan.labels.dpi).best(misfits[0])
    slot, size, _, text = min(setting.placed(texts), key=lambda line: line[1])
    has_patterns = plan.labels.wording.issued() and misfits[0].code in plan.cables
    least = f"{figure(LEAST_PT)} pt"
    if size >= LEAST_PT:
        cause, fix = "its Data Matrix would be too fine to scan", "Give the stock `code: false`, or choose"
    elif slot.size < LEAST_PT:
        cause, fix = (
            f"its lines would be under {least} high",
            "Use fewer lines, or choose" if has_patterns else "Choose",
        )
    else:
        cause = f"{quoted(text)} would need {figure(max(size, 0))} pt text, and the least is {least}"
        fix = f"Shorten the {'pattern' if has_patterns else 'name'}, or choose"
    roomy = []
    for other in plan.catalog.label_stock.values():
        setter = _Setter(other, plan.labels.dpi)
        if (other.sheet is None) == (stock.sheet is None) and all(
            setter.best(misfit)[0].least >= LEAST_PT for misfit in misfits
        ):
            roomy.append(other.name)
    keys = [f"`labels.{key}`" for key in STOCK_KEYS if getattr(plan.labels, key) is stock]
    choices = listed(roomy, last="or") if roomy else "one of your own, from a `catalog` file"
    others = f" (nor {counted(len(misfits) - 1, 'other')})" if len(misfits) > 1 else ""
    return refusal(
        plan.labels.where,
        f"{quoted(stock.name)} cannot hold label {misfits[0].title}{others}: {cause}",
        f"{fix} a larger {listed(keys)}: {choices}.",
    )


class _Shape(dict[float, Setting]):
    """The settings of labels whose texts below the title are equally wide, by the title's width at 1 pt."""

    def __init__(self, title_slot: Slot, setting: Setting) -> None:
        self._slot = title_slot
        self._by_size = {title_slot.size: setting}

    def __missing__(self, title_width: float) -> Setting:
        size = _size(self._slot, title_width)
        if size not in self._by_size:
            full = self._by_size[self._slot.size]
            lines = ((self._slot, size, True), *full.lines[1:])
            self._by_size[size] = Setting(full.code, lines, min(full.least, size))
        setting = self[title_width] = self._by_size[size]
        return setting


class _Setter:
    """Sets labels on one stock."""

    def __init__(self, stock: LabelStock, dpi: int) -> None:
        self._measure = pdf_width if stock.sheet else zpl_width
        self._plain = FaceRoom(stock, dpi, barred=False)
        self._colored = FaceRoom(stock, dpi, barred=stock.sheet is not None)
        self._by_text: dict[tuple[object, ...], _Shape] = {}
        self._by_sizes: dict[tuple[object, ...], _Shape] = {}
        # A cable's two labels follow each other, and have one title.
        self._title, self._title_width = "", 0.0

    def best(self, label: AnyLabel) -> tuple[Setting, Texts]:
        best = self._set(label, label.title, label.lines)
        if best[0].least >= _EASY_PT:
            return best
        others = (self._set(label, label.title, other) for other in label.wordings[1:])
        best = max((best, *others), key=lambda tried: tried[0].least)
        if best[0].least < LEAST_PT and label.last_resort:
            return self._set(label, label.short_title or label.title, label.last_resort)
        return best

    def _set(self, label: AnyLabel, title: str, wording: Lines) -> tuple[Setting, Texts]:
        texts, weights = zip((title, True), label.remark, *wording, strict=True)
        outline = "\n".join(texts[1:]).encode().translate(_DIGITS_ALIKE)
        key = (outline, weights, len(label.code), not label.colors)
        if (shape := self._by_text.get(key)) is None:
            if len(self._by_text) > _MOST_SHAPES:
                self._by_text.clear()
            shape = self._by_text[key] = self._shape(label, texts, weights)
        if title != self._title:
            self._title, self._title_width = title, self._measure(title, True)
        return shape[self._title_width], texts

    def _shape(self, label: AnyLabel, texts: Texts, weights: Sequence[bool]) -> _Shape:
        room = self._colored if label.colors else self._plain
        code, (title, *slots) = room.divided(len(label.code), len(texts) - 2)
        lines = (
            (title, title.size, True),
            *(
                (slot, _size(slot, self._measure(text, bold)), bold) if text else None
                for slot, text, bold in zip(slots, texts[1:], weights[1:], strict=True)
            ),
        )
        if (code, lines) not in self._by_sizes:
            too_fine = code and code.side < code.modules * room.least_module
            least = 0 if too_fine else min(line[1] for line in lines if line)
            self._by_sizes[code, lines] = _Shape(title, Setting(code, lines, least))
        return self._by_sizes[code, lines]


def _size(slot: Slot, width: float) -> float:
    """For a text that is this wide at 1 pt."""
    return int(slot.width / width * 4) / 4 if width * slot.size > slot.width else slot.size
