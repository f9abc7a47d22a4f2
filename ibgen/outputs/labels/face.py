"""Divide a label's face between its code and its lines. Lengths are in points, from the top left corner."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ibgen.model.labels import LabelStock

PT_PER_MM = 72 / 25.4
_MOST_PT = 11.0
_LEADING = 1.14
_ASCENT = 0.85
_LEAST_MODULE_PT = 0.25 * PT_PER_MM
#: Characters. A cable id is no longer, and a shorter code gets the same room.
_SHORT_CODE = 8
#: The sides of square Data Matrix symbols, by the characters that each is sure to hold.
_SIDES = {8: 14, 12: 16, 18: 18, 22: 20, 30: 22, 36: 24, 44: 26, 62: 32, 86: 36, 114: 40, 144: 44, 174: 48}
_BAR_PT = 3 * PT_PER_MM
_BAR_GAP_PT = 2.0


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


def color_bar(stock: LabelStock) -> tuple[float, float, float, float]:
    """The left, top, width and height of the bar that shows a rail's color on a sheet."""
    margin = stock.margin_mm * PT_PER_MM
    left = stock.face_width_mm * PT_PER_MM - margin - _BAR_PT
    return left, margin, _BAR_PT, stock.face_height_mm * PT_PER_MM - 2 * margin


class FaceRoom:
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
        self.divided = cache(self._divided)

    def _divided(self, length: int, count: int) -> tuple[Code | None, Sequence[Slot]]:
        """The code's place and the slots for title, remark and lines, for a code and lines of this many."""
        modules = next(side for most, side in _SIDES.items() if length <= most)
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
