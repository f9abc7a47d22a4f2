"""CSV files and workbooks, as spreadsheets and people save them."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ibgen.diagnostics import quoted, refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed, printable
from ibgen.reading.text import decode, read_bytes
from ibgen.reading.xlsx import uncalculated, worksheets

_MAX_UNPACKED_BYTES = 512 * 2**20
_MAX_ROWS = 1_100_000
_MAX_COLUMNS = 256
_MAX_CELLS = 20_000_000
#: No text holds a zero byte once it is decoded.
_END = "\0"

_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|(REF|VALUE|NULL|NUM|SPILL|CALC|DIV/0)!)")
_XLSX_MARK = b"PK\x03\x04"
_OLD_EXCEL_MARK = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class Row:
    """A row that is not empty. Cells are stripped text."""

    #: Where several worksheets hold rows, the file's name ends with the worksheet's: `book.xlsx:Hall 2`.
    where: Where
    #: The worksheet's name; empty in a CSV file.
    sheet: str
    cells: tuple[str, ...]
    #: The columns that a workbook stores as numbers, which keep 15 digits at most.
    numeric: frozenset[int] = frozenset()
    #: The columns that a workbook stores as dates, as it does when someone types `1/2`.
    dates: frozenset[int] = frozenset()
    #: The columns with a formula whose result was not saved, as when a script wrote the workbook.
    uncalculated: frozenset[int] = frozenset()

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("#") and not _FORMULA_ERROR.fullmatch(self.cells[0])

    def cell(self, column: int) -> str:
        if column in self.uncalculated:
            message = f"cell {self.cell_name(column)} holds a formula with no saved value"
            raise refusal(self.where, message, "Open the workbook in a spreadsheet program, and save it.")
        return self.cells[column] if 0 <= column < len(self.cells) else ""

    def cell_name(self, column: int) -> str:
        """`C7`, or `Sheet1!C7`."""
        name = f"{column_letter(column)}{self.where.line}"
        return f"{self.sheet}!{name}" if self.sheet else name


def column_letter(index: int) -> str:
    """`A` for 0, `AA` for 26."""
    return (column_letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_XLSX_MARK, _OLD_EXCEL_MARK))


def read_rows(path: Path, named_at: Where | None = None) -> list[Row]:
    """Every row of a CSV file, or of all sheets of a workbook."""
    return parse_rows(read_bytes(path, named_at=named_at), str(path))


def parse_rows(data: bytes, name: str) -> list[Row]:
    if data.startswith(_OLD_EXCEL_MARK):
        raise refusal(Where(name), "this is an old or encrypted Excel file", "Save it as .xlsx or CSV.")
    return _workbook_rows(data, name) if is_workbook(data) else _csv_rows(decode(data, name), name)


# Every cell of a sheet is tried as a title, and most cells repeat.
@lru_cache(maxsize=4096)
def heading(cell: str) -> str:
    """A column title without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", cell.lower())


def records(
    rows: Sequence[Row],
    name: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    entry: Callable[[Row], Hashable | None] = lambda row: None,
) -> Iterator[tuple[Row, Mapping[str, int]]]:
    """The rows below a header, each with its columns by name. Titles and repeated headers are skipped.

    `entry` tells what a row records, without the help of titles. A skipped row must record nothing new.
    """
    columns: dict[str, int] = {}
    sheet = None
    headed: set[str] = set()
    lacking_one: dict[str, tuple[Row, str]] = {}
    read: list[Row] = []
    skipped: list[Row] = []
    wanted = {heading(column): column for column in required}
    for row in rows:
        titles = [heading(cell) for cell in row.cells]
        missing = [column for title, column in wanted.items() if title not in titles]
        if not missing:
            for column in (*required, *optional):
                if titles.count(heading(column)) > 1:
                    raise refusal(row.where, f"two columns are headed `{column}`", "Rename or delete one.")
            columns = {c: titles.index(heading(c)) for c in (*required, *optional) if heading(c) in titles}
            sheet = row.sheet
            headed.add(sheet)
        elif row.sheet == sheet and not row.is_comment:
            read.append(row)
            yield row, columns
        elif row.sheet != sheet:
            skipped.append(row)
            if len(missing) == 1:
                lacking_one.setdefault(row.sheet, (row, missing[0]))
    for title, (row, column) in lacking_one.items():
        if columns and title not in headed and len(required) > 2:
            hint = "Give it the same titles as the other tabs, or remove it."
            raise refusal(row.where, f"the tab {quoted(title)} lacks the column `{column}`", hint)
    if not columns:
        hint = f"The sheet needs the columns {listed(required)}."
        raise refusal(Where(name), "no row holds the column titles", hint)
    _check_skipped(skipped, read, required, entry)


def _check_skipped(
    skipped: Sequence[Row],
    read: Sequence[Row],
    required: Sequence[str],
    entry: Callable[[Row], Hashable | None],
) -> None:
    unread = [(row, found) for row in skipped if not row.is_comment and (found := entry(row))]
    known = set(map(entry, read)) if unread else set()
    for row, found in unread:
        if found not in known:
            place = f"this row of the tab {quoted(row.sheet)}" if row.sheet else "this row"
            message = f"{place} would be left out, since no row above it has the column titles"
            hint = f"Add the titles {listed(map(quoted, required))}, or start the row with # as a note."
            raise refusal(row.where, message, hint)


def _csv_rows(text: str, name: str) -> list[Row]:
    if declared := re.match(r'"?sep=(.)"?[,;]*\n', text, re.IGNORECASE):
        delimiter, text = declared[1], text[declared.end() - 1 :]
    else:
        lines = [line for line in text[:100_000].split("\n") if not line.startswith("#")][:50]
        delimiter = max(",;\t|", key=lambda mark: (sum(mark in line for line in lines), text.count(mark)))
    _limit_rows(text.count("\n"), name)
    # The end mark lands inside a cell only if a quote is never closed.
    reader = csv.reader(
        io.StringIO(f"{text}\n{_END}"), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    rows = []
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line:
                _check_quotes(cells, delimiter, Where(name, line))
            if cells != [_END] and any(cell.strip() for cell in cells):
                rows.append(Row(Where(name, line), "", tuple(cell.strip() for cell in cells[:_MAX_COLUMNS])))
            line = reader.line_num + 1
    except csv.Error as error:
        raise refusal(Where(name, line), f"this is not CSV: {error}", "Look for an unclosed quote.") from None
    return rows


def _check_quotes(cells: Sequence[str], delimiter: str, where: Where) -> None:
    """A stray quote turns the rows below it into one cell, unlike a note of several lines."""
    for column, cell in enumerate(cells):
        below = cell.split("\n")[1:]
        if _END in below or any(line.count(delimiter) >= max(column, 1) for line in below):
            hint = "Close or remove the quote. If it is a note of several lines, put it on one."
            raise refusal(where, 'a `"` on this line swallows the rows below it', hint)


def _workbook_rows(data: bytes, name: str) -> list[Row]:
    import openpyxl

    sheets, cells_left = [], _MAX_CELLS
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over the limit of {_MAX_UNPACKED_BYTES // 2**20} MiB")
            unsaved = {title: uncalculated(archive.read(part)) for title, part in worksheets(archive).items()}
        with warnings.catch_warnings(action="ignore"):
            for sheet in openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                lines = []
                for line, row in enumerate(islice(sheet.iter_rows(values_only=True), _MAX_ROWS + 1), 1):
                    if (cells_left := cells_left - len(row)) < 0:
                        raise ValueError(f"it spans more than the limit of {_MAX_CELLS:,} cells")
                    if row.count(None) < len(row) or line in unsaved.get(sheet.title, ()):
                        lines.append((line, row[:_MAX_COLUMNS]))
                sheets.append((sheet.title, lines))
    except Exception as error:  # openpyxl passes on whatever its XML and zip readers raise
        raise refusal(
            Where(name), f"cannot read this workbook: {error}", "Save it again as .xlsx or CSV."
        ) from None
    rows = []
    several = len([title for title, lines in sheets if lines]) > 1
    for title, lines in sheets:
        place = f"{name}:{printable(title)}" if several else name
        for line, cells in lines:
            _limit_rows(line, name)
            texts = tuple(_cell_text(cell) for cell in cells)
            formulas = unsaved.get(title, {}).get(line, frozenset())
            if any(texts) or formulas:
                numeric = frozenset(i for i, cell in enumerate(cells) if isinstance(cell, int | float))
                dates = frozenset(i for i, cell in enumerate(cells) if hasattr(cell, "isoformat"))
                rows.append(Row(Where(place, line), title, texts or ("",), numeric, dates, formulas))
    return rows


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()


def _limit_rows(line: int, name: str) -> None:
    if line > _MAX_ROWS:
        raise refusal(Where(name, line), f"the sheet has more than the limit of {_MAX_ROWS:,} rows")
