"""The XML of a workbook's rows.

openpyxl spends about 10 microseconds on a cell, and a large schedule has millions. Most of them repeat
a value of their column, so each distinct cell is spelled once and looked up after that.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from html import escape
from itertools import accumulate, zip_longest
from operator import getitem

from ibgen.reading.tables import column_letter
from ibgen.rendering.workbook import (
    HEADER,
    PAGE_WIDTH,
    Cell,
    Column,
    Formula,
    Row,
    Sheet,
    Style,
    Styled,
    Value,
)
from ibgen.rendering.workbook.fit import folded_width, needed_height_pt, needed_width

_MAX_TEXT = 32_767
_WIDEST = 120
_LOWEST_PT = 15.5
#: A wider sheet prints its 10-point text at under 8 points on Letter.
_LEGIBLE_WIDTH = PAGE_WIDTH / 0.85
#: Columns to fill in are printed up to this width, which keeps the text at about 9 points.
_ROOMY_WIDTH = PAGE_WIDTH / 0.95
_PLAIN = Style(border=False)
# Stands for the row number in a cell's XML. XML cannot hold this character, so no text contains it.
_ROW = "\0"
_UNWRITABLE = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
_SPECIAL = re.compile(f"[&<>]|{_UNWRITABLE}")
_TITLE = Style(bold=True, size_pt=14, border=False, shrink=True)
_WARNING = Style(bold=True, color="9C0006", fill="FFEB9C", wrap=True, border=False)
_NOTE = Style(color="404040", wrap=True, border=False)


@dataclass(slots=True)
class Body:
    """The rows of one sheet, and what they ask of its frame."""

    widths: list[float] = field(default_factory=list)
    #: How many columns are printed, from the left.
    printed: int = 0
    xml: list[bytes] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    #: Cells, and the names of the sheets that they jump to.
    links: list[tuple[str, str]] = field(default_factory=list)
    #: Rows after which a page ends.
    breaks: list[int] = field(default_factory=list)


class _ColumnCells(dict[Cell, str]):
    """The XML of each value seen in one column with one look."""

    def __init__(self, style_id: Callable[[Style], int], index: int, style: Style) -> None:
        super().__init__({None: ""})
        self._style_id, self._letter, self._style = style_id, column_letter(index), style

    def __missing__(self, cell: Cell) -> str:
        value, style = cell[:2] if isinstance(cell, Styled) else (cell, self._style)
        if isinstance(value, str) and 0 < len(value) < 256:
            # The text format keeps `1/2` text even when edited, but Excel shows longer text in it as ####.
            style = _as_text(style)
        xml = self[cell] = f'<c r="{self._letter}{_ROW}" s="{self._style_id(style)}"{_content(value)}'
        return xml


class RowWriter:
    """Spells the rows of all sheets of one workbook."""

    def __init__(self, style_id: Callable[[Style], int]) -> None:
        self._column = cache(lambda index, style: _ColumnCells(style_id, index, style))
        self._width = cache(needed_width)
        self._folded = cache(folded_width)
        self._looks = cache(self._look)

    def body(self, sheet: Sheet) -> Body:
        body = Body()
        rows = [row if isinstance(row, Row) else Row(row) for row in sheet.rows]
        values = _values(rows)
        if any(Styled in map(type, cells) for cells in values):
            rows = [_spread(body, number, row) for number, row in enumerate(rows, sheet.first_row)]
            values = _values(rows)
        if len(values) > len(sheet.columns):
            raise ValueError(f"a row of {sheet.name} has more cells than there are columns")
        bold = _values([row for row in rows if row.bold])
        nothing = [set[Cell]()] * len(sheet.columns)
        body.widths = list(map(self._fitted, sheet.columns, values + nothing, bold + nothing))
        given = sum(not column.fill_in for column in sheet.columns)
        if sum(body.widths[:given]) > _LEGIBLE_WIDTH:
            sheet = self._fold(sheet, values, body.widths)
        body.printed = max(given, sum(width <= _ROOMY_WIDTH for width in accumulate(body.widths)))
        head = [_spread(body, number, row) for number, row in enumerate(_head_rows(sheet, body), 1)]
        self._write(sheet, [*head, *rows], values, body)
        return body

    def _fold(self, sheet: Sheet, values: Sequence[set[Cell]], widths: list[float]) -> Sheet:
        """Narrow `widths` where columns fold, and give the sheet with those columns wrapping."""
        columns = list(sheet.columns)
        for index, (column, cells) in enumerate(zip(sheet.columns, values, strict=False)):
            if column.folds:
                needs = (self._folded(cell, column.style) for cell in cells if not isinstance(cell, Styled))
                widths[index] = min(widths[index], math.ceil(max([_title_width(column), *needs]) * 10) / 10)
                columns[index] = column._replace(style=column.style._replace(wrap=True))
        return replace(sheet, columns=columns)

    def _write(self, sheet: Sheet, rows: Sequence[Row], values: Sequence[set[Cell]], body: Body) -> None:
        look = cache(lambda fill, bold: self._looks(tuple(sheet.columns), fill, bold))
        height_of = cache(lambda index, cell: _height_pt(cell, index, sheet.columns[index], body.widths))
        wrapped = [
            index
            for index, (column, cells) in enumerate(zip(sheet.columns, values, strict=False))
            if column.style.wrap and any(height_of(index, cell) > _LOWEST_PT for cell in cells)
        ]
        for number, (cells, fill, bold, height_pt, new_page) in enumerate(rows, 1):
            if new_page and number > sheet.first_row:
                body.breaks.append(number - 1)
            if not height_pt:
                height_pt = _LOWEST_PT
                for index in range(len(cells)) if type(cells) is _Spread else wrapped:
                    if index < len(cells) and (need_pt := height_of(index, cells[index])) > height_pt:
                        height_pt = need_pt
            xml = "".join(map(getitem, look(fill, bold), cells))
            row = f'<row r="{_ROW}" ht="{height_pt:g}" customHeight="1">{xml}</row>'
            body.xml.append(row.encode().replace(b"\0", b"%d" % number))

    def _look(self, columns: Sequence[Column], fill: str, bold: bool) -> list[_ColumnCells]:
        styles = (c.style._replace(fill=fill or c.style.fill, bold=bold or c.style.bold) for c in columns)
        return [self._column(index, style) for index, style in enumerate(styles)]

    def _fitted(self, column: Column, cells: Iterable[Cell], bold_cells: Iterable[Cell]) -> float:
        """A column's width. Cells that span columns or shrink ask for none."""
        if column.width:
            return column.width
        width = _title_width(column)
        for own_cells, look in ((cells, column.style), (bold_cells, column.style._replace(bold=True))):
            for cell in own_cells:
                value, style, across = cell[:3] if isinstance(cell, Styled) else (cell, look, 1)
                if across == 1 and not style.shrink and (need := self._width(value, style)) > width:
                    width = max(width, min(need, column.wrap_at if style.wrap else _WIDEST))
        return math.ceil(width * 10) / 10


def _values(rows: Sequence[Row]) -> list[set[Cell]]:
    """The distinct cells of each column."""
    return list(map(set, zip_longest(*[row.cells for row in rows])))


class _Spread(list[Cell]):
    """A row with `Styled` cells, filled out to one cell for each column."""


def _spread(body: Body, number: int, row: Row) -> Row:
    """Covered cells keep the look, since each draws its own border."""
    if Styled not in map(type, row.cells):
        return row
    spread = _Spread()
    for cell in row.cells:
        spread.append(cell)
        if not isinstance(cell, Styled) or (cell.across == cell.down == 1 and not cell.link):
            continue
        first = f"{column_letter(len(spread) - 1)}{number}"
        spread += [Styled(None, cell.style)] * (cell.across - 1)
        if cell.across * cell.down > 1:
            body.merged.append(f"{first}:{column_letter(len(spread) - 1)}{number + cell.down - 1}")
        if cell.link:
            body.links.append((first, cell.link))
    return Row(spread, *row[1:])


def _head_rows(sheet: Sheet, body: Body) -> Iterator[Row]:
    widths = body.widths
    beside = [Styled(None, _PLAIN)] * (len(widths) - body.printed)
    if sheet.title:
        yield Row([Styled(sheet.title, _TITLE, body.printed), *beside], height_pt=24)
    if sheet.warning:
        yield Row([Styled(sheet.warning, _WARNING, body.printed), *beside])
    for note in sheet.notes:
        yield Row([Styled(note, _NOTE, body.printed), *beside])
    if sheet.has_header:
        titles = [Styled(column.title, _header(column)) for column in sheet.columns]
        heights = (needed_height_pt(str(t.value), t.style, w) for t, w in zip(titles, widths, strict=True))
        # The filter buttons get a line of their own, since width is what a printed page lacks.
        yield Row(titles, height_pt=max(heights) + 13 * sheet.filters)


@cache
def _header(column: Column) -> Style:
    return HEADER._replace(align="left" if column.style.align == "left" else "center", top=True)


@cache
def _title_width(column: Column) -> float:
    """A title wraps between words."""
    return max([3, *(needed_width(word, HEADER) for word in column.title.split())])


def _height_pt(cell: Cell, index: int, column: Column, widths: Sequence[float]) -> float:
    value, style, across, down = cell[:4] if isinstance(cell, Styled) else (cell, column.style, 1, 1)
    text = value.result if isinstance(value, Formula) else value
    if not isinstance(text, str) or down > 1:
        return 0
    return needed_height_pt(text if style.wrap else "", style, sum(widths[index : index + across]))


@cache
def _as_text(style: Style) -> Style:
    return style._replace(number_format="@")


def _content(value: Value) -> str:
    """A cell's XML after its style."""
    if value is None or value == "":
        return "/>"
    if isinstance(value, str):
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
