"""The XML of a workbook's rows.

openpyxl spends about 10 microseconds on a cell, and a large schedule has millions. Most of them repeat
a value of their column, so each distinct cell is spelled once and looked up after that.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from html import escape
from itertools import count, islice
from operator import getitem

from ibgen.model.lookup import Lookup
from ibgen.reading.tables import column_letter
from ibgen.rendering.workbook import CellValue, Formula, SheetCell, Style, Styled
from ibgen.rendering.workbook.layout import Body, RowLook

_MAX_TEXT = 32_767
_ROWS_AT_ONCE = 256
# Stands for the row number in a cell's XML. XML cannot hold this character, so no text contains it.
_ROW = "\0"
_UNWRITABLE = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
_SPECIAL = re.compile(f"[&<>]|{_UNWRITABLE}")
#: Nearly all text is like this, and needs no escaping and no care for spaces at its ends.
_PLAIN_TEXT = re.compile(r"[A-Za-z0-9][A-Za-z0-9 \n.,/+-]{0,254}(?<![ \n])")
#: Excel shows longer text in the text format as ####.
_MAX_FORMATTED = 255


class _ColumnCells(dict[SheetCell, bytes]):
    """The XML of each value seen in one column with one look."""

    def __init__(self, style_id: Callable[[Style], int], index: int, style: Style) -> None:
        super().__init__({None: b""})
        self._style = style
        start = f'<c r="{column_letter(index)}{_ROW}" s='
        self._starts = Lookup[Style, str](lambda own: f'{start}"{style_id(own)}"')
        # The text format keeps `1/2` text even when edited.
        self._text_starts = Lookup[Style, str](lambda own: self._starts[own._replace(number_format="@")])

    def __missing__(self, cell: SheetCell) -> bytes:
        value, style = cell[:2] if isinstance(cell, Styled) else (cell, self._style)
        is_text = isinstance(value, str) and 0 < len(value) <= _MAX_FORMATTED
        starts = self._text_starts if is_text else self._starts
        xml = self[cell] = (starts[style] + _content(value)).encode()
        return xml


class RowWriter:
    """Spells the rows of all sheets of one workbook."""

    def __init__(self, style_id: Callable[[Style], int]) -> None:
        self._column = cache(partial(_ColumnCells, style_id))
        self._looks = cache(lambda styles: Lookup(partial(self._look, styles)))

    def xml(self, body: Body) -> Iterator[bytes]:
        """Some rows at a time."""
        looks = map(self._looks(tuple(body.styles)).__getitem__, body.looks)
        rows = zip(count(1), map(_row_start, body.heights_pt), looks, body.rows)
        while some := [
            b"".join([start, *map(getitem, look, cells), b"</row>"]).replace(b"\0", b"%d" % number)
            for number, start, look, cells in islice(rows, _ROWS_AT_ONCE)
        ]:
            yield b"".join(some)

    def _look(self, styles: Sequence[Style], look: RowLook) -> list[_ColumnCells]:
        fill, bold = look
        return [
            self._column(index, style._replace(fill=fill or style.fill, bold=bold or style.bold))
            for index, style in enumerate(styles)
        ]


@cache
def _row_start(height_pt: float) -> bytes:
    return f'<row r="{_ROW}" ht="{height_pt:g}" customHeight="1">'.encode()


def _content(value: CellValue) -> str:
    """A cell's XML after its style."""
    if value is None or value == "":
        return "/>"
    if isinstance(value, str):
        if _PLAIN_TEXT.fullmatch(value):
            return f' t="inlineStr"><is><t>{value}</t></is></c>'
        tag = "t" if value == value.strip() else 't xml:space="preserve"'
        return f' t="inlineStr"><is><{tag}>{_xml_text(value)}</t></is></c>'
    if not isinstance(value, Formula):
        return f"><v>{value:.15g}</v></c>"
    formula = f"<f>{_xml_text(value.text)}</f>"
    if isinstance(value.result, str):
        return f' t="str">{formula}<v>{_xml_text(value.result)}</v></c>'
    return f">{formula}<v>{value.result:.15g}</v></c>"


def _xml_text(text: str) -> str:
    return _SPECIAL.sub(_spelled, text[:_MAX_TEXT])


def _spelled(match: re.Match[str]) -> str:
    """`_xHHHH_` is how xlsx spells a character that XML cannot hold."""
    return escape(match[0]) if match[0] in "&<>" else f"_x{ord(match[0]):04X}_"
