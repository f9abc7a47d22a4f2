"""Fit a label's text and code on one face. Lengths are in points, from the face's top left corner."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import getitem
from typing import Generic, NamedTuple, TypeVar

from reportlab.pdfbase.pdfmetrics import getFont

from ibgen.diagnostics import InputError, quoted, refusal
from ibgen.model.labels import STOCK_KEYS, LabelStock
from ibgen.model.plan import Plan
from ibgen.model.words import counted, figure, listed
from ibgen.outputs.labels.datamatrix import SYMBOLS
from ibgen.outputs.labels.label import AnyLabel, Line, Lines

PT_PER_MM = 72 / 25.4
FONTS = ("Helvetica", "Helvetica-Bold")
_WIDTHS: list[list[int]] = [getFont(font).widths for font in FONTS]
#: No character is wider than this at 1 pt, in either font or on a Zebra printer.
_WIDEST = 1.05
LEAST_PT = 5.0
#: A wording that needs smaller text than this gives way to one that does not.
_EASY_PT = 6.0
_MOST_PT = 11.0
_LEADING = 1.14
_ASCENT = 0.85
_LEAST_MODULE_PT = 0.25 * PT_PER_MM
#: Characters. A cable id is no longer, and a shorter code gets the same room.
_SHORT_CODE = 8
_BAR_PT = 3 * PT_PER_MM
_BAR_GAP_PT = 2.0
#: Texts for each slot. Those that repeat do so within a bundle, so a few are enough.
_REMEMBERED = 1000


class Slot(NamedTuple):
    """Room for one line: where its baseline starts, its width, and the size that its height allows."""

    x: float
    y: float
    width: float
    size: float


class Code(NamedTuple):
    """The square that a Data Matrix may fill. Its quiet zone lies outside."""

    x: float
    y: float
    side: float
    modules: int


#: A line as it is set: its slot, size, weight and text.
Placed = tuple[Slot, float, bool, str]
_Drawn = TypeVar("_Drawn")
_Made = TypeVar("_Made")


def pdf_width(text: str, bold: bool) -> float:
    """A text's width at 1 pt."""
    widths = _WIDTHS[bold]
    return sum([widths[code] for code in pdf_bytes(text)]) / 1000


def pdf_bytes(text: str) -> bytes:
    """Text in the encoding of the standard fonts."""
    return text.encode() if text.isascii() else text.encode("cp1252", "replace")


def zpl_width(text: str, bold: bool) -> float:
    """An upper bound for Zebra's font 0: a condensed Helvetica Bold with a very wide hyphen and plus."""
    return 0.86 * pdf_width(text, True) + 0.045 * len(text) + 0.58 * text.count("-") + 0.37 * text.count("+")


def color_bar(stock: LabelStock) -> tuple[float, float, float, float]:
    """The left, top, width and height of the bar that shows a rail's color on a sheet."""
    margin = stock.margin_mm * PT_PER_MM
    left = stock.face_width_mm * PT_PER_MM - margin - _BAR_PT
    return left, margin, _BAR_PT, stock.face_height_mm * PT_PER_MM - 2 * margin


def set_labels(
    plan: Plan, labels: Iterable[AnyLabel], stock: LabelStock
) -> Iterator[tuple[AnyLabel, Code | None, Sequence[Placed]]]:
    """Set each label as large as it fits. After the last, refuse if any was too small to read."""
    return drawn_labels(plan, labels, stock, _placed)


def drawn_labels(
    plan: Plan,
    labels: Iterable[AnyLabel],
    stock: LabelStock,
    draw: Callable[[Slot, float, bool, str], _Drawn],
) -> Iterator[tuple[AnyLabel, Code | None, Sequence[_Drawn]]]:
    """As `set_labels`, with each line as `draw` gives it. A line that neighbors share is drawn once."""
    setter = _Setter(stock, plan.labels.dpi, draw)
    misfits = []
    for label in labels:
        least, code, lines = setter.best(label)
        if least < LEAST_PT:
            misfits.append((least, label))
        else:
            yield label, code, lines
    if misfits:
        misfits.sort(key=lambda misfit: misfit[0])
        raise _refusal(plan, stock, [label for _, label in misfits])


def with_those_that_fit(
    make: Callable[..., _Made], plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock
) -> _Made:
    """Make a file of labels. If some do not fit, make it of the others, with a `notice` that says why."""
    try:
        return make(plan, labels, stock)
    except InputError as error:
        setter = _Setter(stock, plan.labels.dpi, _placed)
        fitting = [label for label in labels if setter.best(label)[0] >= LEAST_PT]
        if len(fitting) == len(labels):
            raise
        problem = error.problems[0]
        notice = (
            f"Left out: {counted(len(labels) - len(fitting), 'label')}. {problem.message}. {problem.hint}"
        )
        return make(plan, fitting, stock, notice=notice)


def _placed(slot: Slot, size: float, bold: bool, text: str) -> Placed:
    return slot, size, bold, text


def _refusal(plan: Plan, stock: LabelStock, misfits: Sequence[AnyLabel]) -> InputError:
    """`misfits` has the worst first."""
    _, _, lines = _Setter(stock, plan.labels.dpi, _placed).best(misfits[0])
    slot, size, _, text = min(lines, key=lambda line: line[1])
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
        setter = _Setter(other, plan.labels.dpi, _placed)
        if (other.sheet is None) == (stock.sheet is None) and all(
            setter.best(misfit)[0] >= LEAST_PT for misfit in misfits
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


class _Fitter(dict[Line, tuple[float, _Drawn]]):
    """The size and the drawing of each text in one slot."""

    def __init__(
        self,
        slot: Slot,
        measure: Callable[[str, bool], float],
        draw: Callable[[Slot, float, bool, str], _Drawn],
    ) -> None:
        self._slot = slot
        self._measure = measure
        self._draw = draw

    def __missing__(self, line: Line) -> tuple[float, _Drawn]:
        if len(self) > _REMEMBERED:
            self.clear()
        text, bold = line
        _, _, room, size = slot = self._slot
        if len(text) * size * _WIDEST > room and (width := self._measure(text, bold)) * size > room:
            size = int(room / width * 4) / 4
        self[line] = fitted = (size, self._draw(slot, size, bold, text))
        return fitted


class _Setter(Generic[_Drawn]):
    """Sets labels on one stock. A setting is its smallest text size, its code's place and its lines."""

    def __init__(self, stock: LabelStock, dpi: int, draw: Callable[[Slot, float, bool, str], _Drawn]) -> None:
        self._stock = stock
        self._dpi = dpi
        self._draw = draw
        self._frames: dict[tuple[int, int, bool, bool], tuple[Code | None, bool, list[_Fitter[_Drawn]]]] = {}

    def best(self, label: AnyLabel) -> tuple[float, Code | None, Sequence[_Drawn]]:
        best = self._set(label, label.title, label.lines)
        if best[0] >= _EASY_PT:
            return best
        others = (self._set(label, label.title, other) for other in label.wordings[1:])
        best = max((best, *others), key=lambda tried: tried[0])
        if best[0] < LEAST_PT and label.last_resort:
            return self._set(label, label.short_title or label.title, label.last_resort)
        return best

    def _set(
        self, label: AnyLabel, title: str, wording: Lines
    ) -> tuple[float, Code | None, Sequence[_Drawn]]:
        remark = label.remark
        key = (len(label.code), len(wording), bool(remark[0]), bool(label.colors))
        code, scans, fitters = self._frames.get(key) or self._frames.setdefault(key, self._frame(*key))
        head = ((title, True), remark) if remark[0] else ((title, True),)
        sizes, lines = zip(*map(getitem, fitters, head + wording), strict=True)
        return min(sizes) if scans else 0.0, code, lines

    def _frame(
        self, length: int, count: int, has_remark: bool, has_colors: bool
    ) -> tuple[Code | None, bool, list[_Fitter[_Drawn]]]:
        """The code's place, whether it is coarse enough to scan, and a fitter for each line."""
        on_sheet = self._stock.sheet is not None
        face = _Room(self._stock, self._dpi, barred=has_colors and on_sheet)
        code, (title, remark, *rest) = face.divided(length, count)
        slots = [title, remark, *rest] if has_remark else [title, *rest]
        scans = not code or code.side >= code.modules * face.least_module
        return (
            code,
            scans,
            [_Fitter(slot, pdf_width if on_sheet else zpl_width, self._draw) for slot in slots],
        )


class _Room:
    """What a face leaves for the code and the text."""

    def __init__(self, stock: LabelStock, dpi: int, barred: bool) -> None:
        # A thermal printer makes each module of whole dots.
        whole_dots = math.ceil(_LEAST_MODULE_PT * dpi / 72 - 0.05) * 72 / dpi
        self.least_module = _LEAST_MODULE_PT if stock.sheet else whole_dots
        self._coded = stock.code
        self._margin = stock.margin_mm * PT_PER_MM
        self._width = stock.face_width_mm * PT_PER_MM - 2 * self._margin
        self._height = stock.face_height_mm * PT_PER_MM - 2 * self._margin
        self._is_wide = self._width > 2.6 * self._height
        if barred:
            self._width -= _BAR_PT + _BAR_GAP_PT

    def divided(self, length: int, count: int) -> tuple[Code | None, Sequence[Slot]]:
        """The code's place and the slots for title, remark and lines, for a code and lines of this many."""
        modules = next(side for side, (most, _) in SYMBOLS.items() if max(length, _SHORT_CODE) <= most)
        if not count:
            return self._sign(modules)
        if self._is_wide:
            return self._beside(modules, count, one_line=length <= _SHORT_CODE)
        return self._above(modules, count)

    def _sign(self, modules: int) -> tuple[Code | None, Sequence[Slot]]:
        """With no lines, the title is as large as the face allows, to be read from across an aisle."""
        code, left = self._code(min(self._height, 0.2 * self._width), modules)
        top = 0.75 * self._height
        return code, [self._slot(left, 0, top, top), self._slot(left, top, self._height - top, _MOST_PT)]

    def _above(self, modules: int, count: int) -> tuple[Code | None, Sequence[Slot]]:
        """The code and the title in a band, and the lines below it at full width."""
        band = min(0.36 * self._height, 0.3 * self._width)
        band = min(max(band, modules * self.least_module * self._coded), 0.6 * self._height)
        code, left = self._code(band, modules)
        gap = max(1.0, band / modules)
        head = [self._slot(left, 0, 0.6 * band, 16), self._slot(left, 0.6 * band, 0.4 * band, 8)]
        return code, head + self._column(0, band + gap, count)

    def _beside(self, modules: int, count: int, one_line: bool) -> tuple[Code | None, Sequence[Slot]]:
        """The code at the left, and all text beside it. A short title has its remark on the same line."""
        code, left = self._code(min(self._height, 0.2 * self._width), modules)
        if not one_line:
            top = self._height * 1.5 / (count + 2.5)
            return code, [self._slot(left, 0, top, 16), *self._column(left, top, count + 1)]
        top = self._height * 1.3 / (count + 1.3)
        title, remark = self._slot(left, 0, top, 16), self._slot(left, 0, top, 7)
        share = min(0.42 * title.width, 62)
        head = [
            title._replace(width=title.width - share - 3),
            Slot(title.x + title.width - share, title.y, share, remark.size),
        ]
        return code, head + self._column(left, top, count)

    def _code(self, side: float, modules: int) -> tuple[Code | None, float]:
        """The code, and where the text beside it starts."""
        if not self._coded:
            return None, 0
        return Code(self._margin, self._margin, side, modules), side + max(2.5, 2 * side / modules)

    def _column(self, left: float, top: float, count: int) -> list[Slot]:
        pitch = min((self._height - top) / count, 1.3 * _MOST_PT)
        return [self._slot(left, top + index * pitch, pitch, _MOST_PT) for index in range(count)]

    def _slot(self, left: float, top: float, height: float, most: float) -> Slot:
        size = min(most, int(height / _LEADING * 4) / 4)
        baseline = top + (height - size * _LEADING) / 2 + _ASCENT * size
        return Slot(
            round(self._margin + left, 2), round(self._margin + baseline, 2), self._width - left, size
        )
