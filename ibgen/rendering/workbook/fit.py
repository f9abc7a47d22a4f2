"""How much room text takes in Arial. Widths are in digits of 10 points, as a sheet's column widths are.

A viewer cannot be relied on to fit rows and columns itself, and none fits a merged cell.
"""

import re
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import accumulate

from ibgen.model.lookup import Lookup
from ibgen.rendering.workbook import TALLEST_ROW_PT, CellValue, Formula, Style

_GLYPHS = {
    **dict.fromkeys("ijl'|", 0.4),
    **dict.fromkeys(" .,:;/!ftI[]", 0.5),
    **dict.fromkeys("-()r", 0.6),
    **dict.fromkeys("ckszvxyJ", 0.9),
    **dict.fromkeys("FTZ+=<>", 1.1),
    **dict.fromkeys("ABEKPSVXY&", 1.2),
    **dict.fromkeys("CDHNRUw", 1.3),
    **dict.fromkeys("GOQ", 1.4),
    **dict.fromkeys("Mm", 1.5),
    **dict.fromkeys("W%@", 1.7),
}
# Every other byte counts as a digit, so a letter outside ASCII counts as two or three.
_TENTHS = bytes(round(10 * _GLYPHS.get(chr(code), 1)) for code in range(256))
_WORDS = re.compile(r"[^- ]*[- ]|[^- ]+")
_PADDING = 1.2
_GAP = 0.6


def needed_width(value: CellValue, style: Style) -> float:
    """The column width that shows a value without wrapping."""
    shown = value.result if isinstance(value, Formula) else value
    if shown is None:
        return 0
    if not isinstance(shown, str):
        places = style.number_format.partition(".")[2].count("0")
        shown = f"{shown:.10g}" if style.number_format == "General" else f"{shown:,.{places}f}"
    longest = max(map(_digits, shown.split("\n"))) if "\n" in shown else _digits(shown)
    return longest * _scale(style) + _PADDING + (_GAP if style.align == "right" else 0)


def folded_width(value: CellValue, style: Style) -> float:
    """The least column width that shows a value on two lines, broken after a hyphen or a space."""
    if not isinstance(value, str):
        return needed_width(value, style)
    whole = _digits(value)
    firsts = accumulate(map(_digits, _WORDS.findall(value)), initial=0.0)
    return min(max(first, whole - first) for first in firsts) * _scale(style) + _PADDING


def needed_height_pt(text: str, style: Style, width: float) -> float:
    """The row height that shows a text wrapped at this column width."""
    return tallest_pt([text], style, width)


def tallest_pt(texts: Iterable[str], style: Style, width: float) -> float:
    """The row height that shows each of these texts."""
    lines_of = _line_counts(max(1.0, (width - _PADDING + 0.01) / _scale(style))).__getitem__
    lines = max([sum(map(lines_of, text.split("\n"))) for text in texts])
    return min(TALLEST_ROW_PT, round(lines * style.size_pt * 1.25 + 3, 1))


def _digits(text: str) -> float:
    return sum(text.encode(errors="replace").translate(_TENTHS)) / 10


def _scale(style: Style) -> float:
    """With 3% to spare, since screens round the width of each letter."""
    return style.size_pt / 10 * (1.11 if style.bold else 1.03)


@lru_cache(maxsize=8)
def _line_counts(room: float) -> Lookup[str, int]:
    return Lookup(partial(_lines, room))


def _lines(room: float, text: str) -> int:
    """Lines break after a hyphen or a space, and within a word that is too long."""
    if _digits(text) <= room:
        return 1
    lines, used = 1, 0.0
    for size in map(_digits, _WORDS.findall(text)):
        if used and used + size > room:
            lines, used = lines + 1, 0
        more, used = divmod(used + size, room)
        lines += int(more)
    return lines
