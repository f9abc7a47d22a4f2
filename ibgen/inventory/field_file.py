"""`<stem>.field.csv`: a line for each report. It is a set, so any two merge by taking the lines of both."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ibgen.diagnostics import Problems, refusal
from ibgen.inventory.field_cells import cell_refusal, read_cells
from ibgen.model.field import FieldRecord, FieldRow
from ibgen.model.names import ID_ALPHABET, leg_name
from ibgen.model.notices import Where
from ibgen.reading.tables import heading, parse_rows, records
from ibgen.reading.text import read_bytes
from ibgen.rendering.files import csv_text

#: What a crew reports, and then what was planned at the time.
REPORTED = ("state", "part", "serial", "by", "date", "loss_db", "note", "a_serial", "b_serial")
_COLUMNS = ("cable", *REPORTED, "planned", "a", "b", "issue")
MAX_FIELD_ROWS = 1_000_000
MAX_FIELD_BYTES = 256 * 2**20

_NAME = re.compile(f"([{ID_ALPHABET}]{{3}}-[{ID_ALPHABET}]{{3}})(?:/([1-9]))?")
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_MAX_PROBLEMS = 1000


def field_path(inventory: Path) -> Path:
    return inventory.with_suffix(".field.csv")


def read_field_record(path: Path) -> FieldRecord:
    """A file that does not exist yet holds nothing."""
    if not os.path.lexists(path):
        return FieldRecord()
    lines = parse_rows(read_bytes(path, MAX_FIELD_BYTES), str(path))
    conflict = next((line.where for line in lines if line.cells[0].startswith(_CONFLICT_MARKS)), None)
    lines = [line for line in lines if not line.cells[0].startswith(_CONFLICT_MARKS)]
    if not lines:
        return FieldRecord(conflict=conflict)
    problems = Problems()
    rows = []
    known = {"", *map(heading, _COLUMNS)}
    for line in lines:
        if line.cells[0].lower() == "cable":
            for column, title in enumerate(line.cells):
                if heading(title) not in known:
                    hint = "The next `ibgen record` would drop it. Remove it, or upgrade ibgen."
                    raise cell_refusal(line, column, "which is no column of the field record", hint)
    for line, columns in records(lines, str(path), _COLUMNS[:2], _COLUMNS[2:]):
        with problems.collect():
            values = read_cells(line, columns)
            if not (match := _NAME.fullmatch(values.pop("cable", "").upper())):
                hint = "Restore the line from git. To add reports, give them to `ibgen record` as a sheet."
                raise cell_refusal(line, columns["cable"], "which is not a cable id", hint)
            rows.append(FieldRow(cable=match[1], leg=int(match[2] or 0), where=line.where, **values))
        if len(problems) >= _MAX_PROBLEMS:
            break
    problems.raise_any()
    return FieldRecord(tuple(rows), conflict)


def field_bytes(rows: Iterable[FieldRow], path: Path) -> bytes:
    """By cable and then by date, so that equal sets give equal files."""
    ordered = sorted(set(rows), key=_order)
    cells = ([leg_name(row.cable, row.leg), *(getattr(row, c) for c in _COLUMNS[1:])] for row in ordered)
    content = csv_text(_COLUMNS, cells).encode()
    if len(ordered) > MAX_FIELD_ROWS or len(content) > MAX_FIELD_BYTES:
        message = f"the record would pass the limit of {MAX_FIELD_ROWS:,} rows or {MAX_FIELD_BYTES >> 20} MiB"
        raise refusal(Where(str(path)), message, "Delete the lines that later ones have outdated.")
    return content


def as_written(rows: Iterable[FieldRow], path: Path) -> list[FieldRow]:
    """Each with the line that `field_bytes` gives it."""
    lines = enumerate(sorted(set(rows), key=_order), start=2)
    return [replace(row, where=Where(str(path), line)) for line, row in lines]


def _order(row: FieldRow) -> tuple[object, ...]:
    return row.cable, row.leg, row.date, rank_of(row), *(str(getattr(row, column)) for column in _COLUMNS)


def rank_of(row: FieldRow) -> int:
    """Of two rows that their dates do not put in order, the greater wins."""
    return ("", "planned", "pulled", "plugged", "failed", "tested").index(row.state)
