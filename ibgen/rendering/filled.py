"""Whether someone has filled in a sheet that ibgen wrote."""

import csv
import io
import zipfile

from ibgen.diagnostics import InputError
from ibgen.reading.tables import parse_rows
from ibgen.rendering.files import WRITTEN_AT

#: What a crew may write into cables.csv, and the cells of these columns that say nothing.
_FIELD_COLUMNS = ("state", "fitted", "serial", "by", "date", "loss_db", "note")
_BLANK = ("", "planned")
#: A cable that a later issue moves starts again, and is not the same cable here.
_CABLE_COLUMNS = (
    "cable",
    "leg",
    "a_device",
    "a_rack",
    "a_u",
    "a_port",
    "b_device",
    "b_rack",
    "b_u",
    "b_port",
)


def can_be_filled_in(path: str) -> bool:
    return path.endswith((".xlsx", "/cables.csv", "/cables.new.csv"))


def is_filled_in(path: str, old: bytes, new: bytes) -> bool:
    """`old` is the file as it is now, and `new` what would replace it."""
    try:
        return _saved_again(old) if path.endswith(".xlsx") else _has_entries(old, new)
    except (zipfile.BadZipFile, InputError):
        return False


def _saved_again(workbook: bytes) -> bool:
    """Every program that saves a workbook dates its parts anew."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        return any(part.date_time != WRITTEN_AT.timetuple()[:6] for part in archive.infolist())


def _has_entries(old: bytes, new: bytes) -> bool:
    """The old table says something of a cable, and the new one says nothing there of the same cable."""
    header, *rows = [row.cells for row in parse_rows(old, "cables.csv")] or [()]
    entries = {}
    for cells in rows:
        row = dict(zip(header, cells, strict=False))
        if said := [column for column in _FIELD_COLUMNS if row.get(column, "") not in _BLANK]:
            entries[tuple(row.get(column, "") for column in _CABLE_COLUMNS)] = said
    return bool(entries) and any(
        row.get(column, "") in _BLANK
        for row in csv.DictReader(io.StringIO(new.decode()))
        for column in entries.get(tuple(row.get(column, "") for column in _CABLE_COLUMNS), ())
    )
