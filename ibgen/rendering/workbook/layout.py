"""Lay a sheet out: the width of each column, the height and look of each row, and where pages end.

A large schedule has millions of cells, and most repeat a value of their column. So each distinct value is
measured once, and the work goes column by column.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import accumulate, cycle, groupby, repeat, zip_longest

from ibgen.model.lookup import Lookup
from ibgen.model.words import listed
from ibgen.reading.tables import column_letter
from ibgen.rendering.workbook import (
    BAND,
    HEADER,
    PAGE_WIDTH,
    Column,
    Formula,
    Sheet,
    SheetCell,
    Style,
    Styled,
    StyledRow,
)
from ibgen.rendering.workbook.fit import folded_width, needed_height_pt, needed_width

_WIDEST = 120
_LOWEST_PT = 15.5
#: A wider sheet prints its 10-point text at under 8 points on Letter.
_LEGIBLE_WIDTH = PAGE_WIDTH / 0.85
#: The share of a column's cells that may take two lines. A few long names are folded before all are.
_FOLDED_SHARES = (0.15, 1)
#: Columns to fill in are printed up to this width, which keeps the text at about 9 points.
_ROOMY_WIDTH = PAGE_WIDTH / 0.95
#: What the margins leave of a landscape A4 page, the lower one, less a little for rounding.
_PAGE_HEIGHT_PT = 505
_PLAIN = Style(border=False)
_TITLE = Style(bold=True, size_pt=14, border=False, shrink=True)
_WARNING = Style(bold=True, color="9C0006", fill="FFEB9C", wrap=True, border=False)
_NOTE = Style(color="404040", wrap=True, border=False)

#: What a row changes in its columns' styles: the fill, and whether it is bold.
RowLook = tuple[str, bool]
_AS_IS: RowLook = ("", False)


@dataclass(slots=True)
class Body:
    """A sheet as it is written. `rows`, `looks` and `heights_pt` go together, and start with the titles."""

    styles: list[Style] = field(default_factory=list)
    widths: list[float] = field(default_factory=list)
    #: The indexes of the columns that are hidden.
    hidden: set[int] = field(default_factory=set)
    #: How many columns are printed, from the left.
    printed: int = 0
    rows: list[Sequence[SheetCell]] = field(default_factory=list)
    looks: list[RowLook] = field(default_factory=list)
    heights_pt: list[float] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    #: Cells, and the names of the sheets that they jump to.
    links: list[tuple[str, str]] = field(default_factory=list)
    #: Rows after which a page ends.
    breaks: list[int] = field(default_factory=list)


class SheetFitter:
    """Lays out all sheets of one workbook."""

    def __init__(self) -> None:
        self._widths = cache(lambda style: Lookup(partial(_width, style)))
        self._folded = cache(lambda style: Lookup(partial(_folded_width, style)))
        self._heights = cache(lambda style, width: Lookup(partial(_height_pt, style, [width])))

    def body(self, sheet: Sheet) -> Body:
        given = list(sheet.rows)
        settings = {index: row for index, row in enumerate(given) if isinstance(row, StyledRow)}
        body = Body(rows=[row.cells if isinstance(row, StyledRow) else row for row in given])
        values = _values(body.rows)
        has_styled = any(Styled in map(type, cells) for cells in values)
        if has_styled:
            body.rows = [_spread(body, number, row) for number, row in enumerate(body.rows, sheet.first_row)]
            values = _values(body.rows) if body.merged else values
        if len(values) > len(sheet.columns):
            raise ValueError(f"a row of {sheet.name} has more cells than there are columns")
        self._set_widths(sheet, values, _values([body.rows[i] for i in settings if settings[i].bold]), body)
        body.looks = list(_bands(sheet.bands)) or [_AS_IS] * len(given)
        body.heights_pt = [_LOWEST_PT] * len(given)
        if sum(1 for row in settings.values() if row.height_pt) < len(given):
            self._set_heights(values, has_styled, body)
        for index, row in settings.items():
            body.looks[index] = (row.fill, row.bold)
            body.heights_pt[index] = row.height_pt or body.heights_pt[index]
            if row.new_page and index:
                body.breaks.append(sheet.first_row + index - 1)
        shown = [0 if index in body.hidden else width for index, width in enumerate(body.widths)]
        filled = sum(not column.fill_in for column in sheet.columns)
        body.printed = max(filled, sum(width <= _ROOMY_WIDTH for width in accumulate(shown)))
        head = list(_head_rows(sheet, body, sum(shown[: body.printed])))
        if sheet.grouped_by:
            room_pt = _PAGE_HEIGHT_PT * max(1, sum(shown[: body.printed]) / PAGE_WIDTH)
            room_pt -= sum(row.height_pt for row in head)
            body.breaks = [len(head) + index for index in _page_tops(body.heights_pt, room_pt)]
        body.rows[:0] = [_spread(body, number, row.cells) for number, row in enumerate(head, 1)]
        body.looks[:0] = [_AS_IS] * len(head)
        body.heights_pt[:0] = [row.height_pt for row in head]
        return body

    def _set_widths(
        self, sheet: Sheet, values: list[set[SheetCell]], bold: list[set[SheetCell]], body: Body
    ) -> None:
        """Where the sheet would print too small, expendable columns are hidden, and then names are folded."""
        columns = sheet.columns
        nothing = [set[SheetCell]()] * len(columns)
        body.styles = [column.style for column in columns]
        body.widths = list(map(self._fitted, columns, values + nothing, bold + nothing))
        body.hidden = _hidden(sheet, body.widths)
        shown = [i for i, column in enumerate(columns) if not (i in body.hidden or column.fill_in)]
        folding = [index for index in shown if columns[index].folds and index < len(values)]
        for share in _FOLDED_SHARES:
            if sum(body.widths[index] for index in shown) <= _LEGIBLE_WIDTH:
                return
            for index in folding:
                column = columns[index]
                need = max(
                    _title_width(column.title), *map(self._folded(column.style).__getitem__, values[index])
                )
                if share < 1:
                    cells = [row[index] for row in body.rows if index < len(row)]
                    widths = sorted(map(self._widths(column.style).__getitem__, cells), reverse=True)
                    need = max(need, widths[int(share * len(widths))])
                body.widths[index] = min(body.widths[index], math.ceil(need * 10) / 10)
                body.styles[index] = column.style._replace(wrap=True)

    def _fitted(
        self, column: Column, cells: Collection[SheetCell], bold_cells: Collection[SheetCell]
    ) -> float:
        if column.width:
            return column.width
        need = max(map(self._widths(column.style).__getitem__, cells), default=0)
        if bold_cells:
            need = max(need, *map(self._widths(column.style._replace(bold=True)).__getitem__, bold_cells))
        most = column.wrap_at if column.style.wrap else _WIDEST
        return math.ceil(max(_title_width(column.title), min(need, most)) * 10) / 10

    def _set_heights(self, values: Sequence[set[SheetCell]], has_styled: bool, body: Body) -> None:
        for index, (style, cells) in enumerate(zip(body.styles, values, strict=False)):
            if has_styled and Styled in map(type, cells):
                needs = Lookup(partial(_height_pt, style, body.widths[index:]))
            elif style.wrap:
                needs = self._heights(style, body.widths[index])
            else:
                continue
            if max(map(needs.__getitem__, cells)) > _LOWEST_PT:
                own = [needs[row[index]] if index < len(row) else 0 for row in body.rows]
                body.heights_pt = list(map(max, body.heights_pt, own))


def _hidden(sheet: Sheet, widths: Sequence[float]) -> set[int]:
    """The columns that are always hidden, and the expendable ones that the page has no room for."""
    hidden = {index for index, column in enumerate(sheet.columns) if column.hidden}
    shown = [i for i, column in enumerate(sheet.columns) if not (column.hidden or column.fill_in)]
    by_title = {sheet.columns[index].title: index for index in shown}
    expendable = [by_title[title] for title in sheet.expendable if title in by_title]
    room = _LEGIBLE_WIDTH - sum(widths[index] for index in shown if index not in expendable)
    for index in expendable:
        if widths[index] <= room:
            room -= widths[index]
        else:
            hidden.add(index)
    return hidden


def _values(rows: Sequence[Sequence[SheetCell]]) -> list[set[SheetCell]]:
    """The distinct cells of each column."""
    return list(map(set, zip_longest(*rows)))


def _bands(keys: Sequence[object]) -> Iterator[RowLook]:
    for look, (_, run) in zip(cycle((_AS_IS, (BAND, False))), groupby(keys)):
        yield from repeat(look, len(list(run)))


def _page_tops(heights_pt: Sequence[float], room_pt: float) -> Iterator[int]:
    """The rows that start the second and later pages."""
    used_pt = 0.0
    for index, height_pt in enumerate(heights_pt):
        used_pt += height_pt
        if used_pt > room_pt and index:
            used_pt = height_pt
            yield index


def _spread(body: Body, number: int, cells: Sequence[SheetCell]) -> Sequence[SheetCell]:
    """A row filled out to one cell for each column. Covered cells keep the look, for their borders."""
    spread: list[SheetCell] = []
    for cell in cells:
        spread.append(cell)
        if not isinstance(cell, Styled) or (cell.across == cell.down == 1 and not cell.link):
            continue
        first = f"{column_letter(len(spread) - 1)}{number}"
        spread += [Styled(None, cell.style)] * (cell.across - 1)
        if cell.across * cell.down > 1:
            body.merged.append(f"{first}:{column_letter(len(spread) - 1)}{number + cell.down - 1}")
        if cell.link:
            body.links.append((first, cell.link))
    return spread


def _head_rows(sheet: Sheet, body: Body, width: float) -> Iterator[StyledRow]:
    beside = [Styled(None, _PLAIN)] * (len(sheet.columns) - body.printed)
    if sheet.title:
        yield StyledRow([Styled(sheet.title, _TITLE, body.printed), *beside], height_pt=24)
    lines = [(sheet.warning, _WARNING)] if sheet.warning else []
    notes = list(sheet.notes)
    if titles := [sheet.columns[i].title for i in sorted(body.hidden) if not sheet.columns[i].hidden]:
        notes[-1] += f" Hidden to fit the page: {listed(titles, limit=len(titles))}."
    for text, style in (*lines, *((note, _NOTE) for note in notes)):
        height_pt = needed_height_pt(text, style, width)
        yield StyledRow([Styled(text, style, body.printed), *beside], height_pt=height_pt)
    if sheet.has_header:
        cells, heights_pt = zip(*map(_header, sheet.columns, body.widths), strict=True)
        # The filter buttons get a line of their own, since width is what a printed page lacks.
        yield StyledRow(cells, height_pt=max(heights_pt) + (13 if sheet.filters else 0))


@cache
def _header(column: Column, width: float) -> tuple[Styled, float]:
    style = HEADER._replace(align="left" if column.style.align == "left" else "center", top=True)
    return Styled(column.title, style), needed_height_pt(column.title, style, width)


@cache
def _title_width(title: str) -> float:
    """A title wraps between words."""
    return max([3, *(needed_width(word, HEADER) for word in title.split())])


def _width(style: Style, cell: SheetCell) -> float:
    """Cells that span columns or shrink ask for none."""
    value, style, across = cell[:3] if isinstance(cell, Styled) else (cell, style, 1)
    return needed_width(value, style) if across == 1 and not style.shrink else 0


def _folded_width(style: Style, cell: SheetCell) -> float:
    return 0 if isinstance(cell, Styled) else folded_width(cell, style)


def _height_pt(style: Style, widths: Sequence[float], cell: SheetCell) -> float:
    """`widths` starts with that of the cell's own column."""
    value, style, across, down = cell[:4] if isinstance(cell, Styled) else (cell, style, 1, 1)
    text = value.result if isinstance(value, Formula) else value
    if not isinstance(text, str) or down > 1:
        return 0
    return needed_height_pt(text if style.wrap else "", style, sum(widths[:across]))
