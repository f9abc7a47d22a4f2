"""Describe a workbook as plain values, and turn it into xlsx bytes. All of ibgen writes xlsx this way.

Text is always stored as text, so `1/2` is no date and `=x` no formula. Equal sheets give equal bytes.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

#: An empty box, for a pen.
TICK_BOX = "\N{BALLOT BOX}"
#: The fill of every other group of rows.
BAND = "EEF2F7"
#: Excel allows no higher row.
TALLEST_ROW_PT = 409
#: The characters that a landscape page holds at about full scale: 99% on A4, and 93% on Letter.
PAGE_WIDTH = 142


class Style(NamedTuple):
    """How a cell looks. Colors are `RRGGBB`."""

    bold: bool = False
    size_pt: float = 10
    color: str = "000000"
    fill: str = ""
    align: Literal["left", "center", "right"] = "left"
    top: bool = False
    wrap: bool = False
    #: Make the text smaller where it would not fit.
    shrink: bool = False
    border: bool = True
    #: For numbers and formulas, such as `#,##0.00`.
    number_format: str = "General"


TEXT = Style()
BOLD = Style(bold=True)
WRAPPED = Style(wrap=True)
CENTERED = Style(align="center")
NUMBER = Style(align="right")
COUNT = Style(align="right", number_format="#,##0")
MONEY = Style(align="right", number_format="#,##0.00")
LINK = Style(color="0B4FA8", bold=True)
HEADING = Style(bold=True, size_pt=11, border=False)
PROSE = Style(wrap=True, border=False)
HEADER = Style(bold=True, size_pt=9, fill="D9E1EC", wrap=True)


@dataclass(frozen=True, slots=True)
class Formula:
    """A live formula without its `=`, and its result for viewers that do not calculate.

    Never build one from a user's text.
    """

    text: str
    result: str | float = ""


CellValue = str | int | float | Formula | None


class Styled(NamedTuple):
    """A cell with its own look. The next cell of the row starts after the `across` columns it spans."""

    value: CellValue
    style: Style = TEXT
    across: int = 1
    #: The rows it spans. Give the covered cells below as `Styled(None, style)`, for their borders.
    down: int = 1
    #: The name of a sheet to jump to.
    link: str = ""


#: None is no cell at all, and "" is an empty cell with its column's look.
SheetCell = CellValue | Styled


class StyledRow(NamedTuple):
    """A row with settings. `fill` and `bold` change the look that its cells take from their columns."""

    cells: Sequence[SheetCell]
    fill: str = ""
    bold: bool = False
    #: At 0 the row fits its content.
    height_pt: float = 0
    new_page: bool = False


class Column(NamedTuple):
    """`width` is in characters. At 0 the column fits its content, up to `wrap_at` if its style wraps."""

    title: str = ""
    width: float = 0
    style: Style = TEXT
    wrap_at: float = 48
    #: Break its names onto two lines, after a hyphen, where the sheet would otherwise print too small.
    folds: bool = False
    #: It is empty, for people to type in, and rows give no cell for it. Such columns come last, and only as
    #: many of them are printed as the page has room for.
    fill_in: bool = False
    #: What a drop-down list offers in each row.
    choices: tuple[str, ...] = ()
    #: It is there for programs, and neither shown nor printed.
    hidden: bool = False
    #: With `Sheet.grouped_by`: what is shown for a value that the row above, in its group, has too.
    ditto: str = ""


@dataclass(frozen=True, slots=True)
class Sheet:
    """A sheet, printed one page wide.

    The title, the warning, the notes and the column titles each take one row if given, in that order.
    They stay in view and repeat on every page. Columns with titles get filters.
    """

    #: Any text. It is shortened, cleaned and made unique as Excel requires.
    name: str
    columns: Sequence[Column]
    rows: Iterable[Sequence[SheetCell] | StyledRow]
    title: str = ""
    warning: str = ""
    notes: Sequence[str] = ()
    #: Printed at the foot of each page, beside the sheet's name and the page number.
    footer: str = ""
    landscape: bool = True
    filters: bool = True
    #: How many rows at the end, such as totals, the filters leave alone.
    total_rows: int = 0
    frozen_columns: int = 0
    #: A key for each row. Runs of equal keys are shaded in turn, which unlike heading rows survives sorting.
    bands: Sequence[object] = ()
    #: The title of the column whose runs of equal values are groups, in a landscape sheet.
    grouped_by: str = ""
    #: The titles of columns that are hidden, and named in the last note, before any name is folded to fit the
    #: page. The most needed comes first.
    expendable: Sequence[str] = ()
    #: It is there for programs, and neither shown nor printed.
    hidden: bool = False

    @property
    def has_header(self) -> bool:
        return any(column.title for column in self.columns)

    @property
    def first_row(self) -> int:
        """The number of the first of `rows`, for formulas."""
        given = [part for part in (self.title, self.warning, self.has_header) if part]
        return 1 + len(given) + len(self.notes)


def workbook_bytes(sheets: Iterable[Sheet]) -> bytes:
    """The xlsx file of these sheets, of which there must be at least one."""
    from ibgen.rendering.workbook.file import write_workbook  # it imports this module

    return write_workbook(list(sheets))
