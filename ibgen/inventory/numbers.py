"""Read the customer's cable numbers: their pattern and their list."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.inventory.patterns import read_pattern
from ibgen.model.labels import ListedNumber, Numbering
from ibgen.model.notices import Where
from ibgen.model.patterns import CABLE_NUMBER, CABLE_NUMBER_RULE, NUMBER_FIELDS, TextPattern
from ibgen.reading.document import Value
from ibgen.reading.tables import Row, heading, parse_rows, records
from ibgen.reading.text import read_bytes

MAX_LIST_BYTES = 64 * 2**20
MAX_LISTED = 500_000
_MAX_PROBLEMS = 100
_COLUMNS = "The list needs the column `number`, and either `cable` or both `device` and `port`."


def read_numbering(labels: Value) -> Numbering | None:
    pattern, named = labels["number"], labels["number_list"]
    for key in ("first_number", "renumber"):
        if labels[key].given and not (pattern.given or pattern.has_error):
            hint = "Add a pattern such as `number: IB-{sequence:05}`, or remove it."
            raise refusal(labels[key].where, f"`{key}` needs `number`", hint)
    if not (pattern.given or named.given):
        return None
    return Numbering(
        pattern=_number_pattern(pattern) if pattern.given else None,
        first=labels.get("first_number", 1),
        renumber=labels.get("renumber", False),
        listed=_read_list(Path(named.where.file).parent / named.data, named.where) if named.given else (),
        where=pattern.where if pattern.given else named.where,
    )


def _number_pattern(value: Value) -> TextPattern:
    if value.data.lower().endswith((".csv", ".xlsx")):
        raise refusal(value.where, "`number` is a pattern, not a file", "Name the file under `number_list`.")
    pattern = read_pattern(value, NUMBER_FIELDS)
    if "sequence" not in pattern.fields:
        message = f"{quoted(pattern.text)} would give two cables the same number"
        raise refusal(value.where, message, "Put `{sequence}` in it, as in `IB-{sequence:05}`.")
    sample = pattern.text.format_map(dict.fromkeys(NUMBER_FIELDS, 1))
    if not CABLE_NUMBER.fullmatch(sample):
        raise refusal(value.where, f"{quoted(pattern.text)} cannot give a cable number", CABLE_NUMBER_RULE)
    return pattern


def _read_list(path: Path, named_at: Where) -> tuple[ListedNumber, ...]:
    rows = parse_rows(read_bytes(path, MAX_LIST_BYTES, named_at), str(path))
    _check_tabs(rows)
    problems = Problems()
    listed = []
    for row, columns in records(rows, str(path), ["number"], ["cable", "device", "port"]):
        if not ("cable" in columns or ("device" in columns and "port" in columns)):
            raise refusal(row.where, "no column says which cable this row is about", _COLUMNS)
        with problems.collect():
            if row.cell(columns["number"]):
                listed.append(_listed(row, columns))
        if len(listed) > MAX_LISTED:
            raise refusal(row.where, f"the list has more than the limit of {MAX_LISTED:,} numbers")
        if len(problems) >= _MAX_PROBLEMS:
            break
    problems.raise_any()
    if not listed:
        raise refusal(Where(str(path)), "the list holds no number", _COLUMNS)
    return tuple(listed)


def _check_tabs(rows: Sequence[Row]) -> None:
    """A tab that lists cables under other titles would be passed over."""
    numbered = set()
    naming: dict[str, Row] = {}
    for row in rows:
        if row.sheet and row.sheet not in numbered:
            titles = set(map(heading, row.cells))
            if "number" in titles:
                numbered.add(row.sheet)
            elif "cable" in titles or {"device", "port"} <= titles:
                naming.setdefault(row.sheet, row)
    for sheet, row in naming.items():
        if sheet not in numbered:
            hint = "Give its column of numbers that title, or remove the tab."
            raise refusal(row.where, f"the tab {quoted(sheet)} lacks the column `number`", hint)


def _listed(row: Row, columns: Mapping[str, int]) -> ListedNumber:
    number, cable, device, port = (columns.get(title, -1) for title in ("number", "cable", "device", "port"))
    listed = ListedNumber(row.cell(number), row.cell(cable), row.cell(device), row.cell(port), row.where)
    for column in (number, cable, device, port):
        if column in row.dates:
            message = f"the spreadsheet has turned cell {row.cell_name(column)} into a date"
            raise refusal(row.where, message, "Format the column as text, and type the value again.")
    if number in row.numeric:
        message = f"cell {row.cell_name(number)} is stored as a number, which has no leading zeros or prefix"
        hint = "Save the list as CSV, which keeps what the cells show, or store the column as text."
        raise refusal(row.where, message, hint)
    if not CABLE_NUMBER.fullmatch(listed.number):
        raise refusal(row.where, f"{quoted(listed.number)} cannot be a cable number", CABLE_NUMBER_RULE)
    if not (listed.cable or (listed.device and listed.port)):
        hint = "Give its `cable`, or the `device` and `port` of one end."
        raise refusal(row.where, f"the row of {listed.number} names no cable", hint)
    return listed
