"""What crews write about a cable, cell by cell, as spreadsheets save it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from ibgen.diagnostics import InputError, Problem, quoted, refusal, suggest
from ibgen.model.field import STATES
from ibgen.model.words import printable
from ibgen.reading.tables import Row

_LONGEST = {"note": 1000}
_USUAL_LONGEST = 100
_MAX_LOSS_DB = 99
#: What people write for "nothing", in lower case.
_NOTHING = frozenset({"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "n/a", "na", "none", "?", "tbd"})
_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]+!)|Err:5[0-9][0-9]")
_ROUNDED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_LOSS = re.compile(r"((?:[0-9]{1,9}(?:[.,][0-9]*)?|[.,][0-9]+)(?:e[-+][0-9]{1,2})?) ?(?:db)?", re.IGNORECASE)
_DAY_NUMBER = re.compile(r"[3-7][0-9]{4}([.,][0-9]+)?")
_TIME_OF_DAY = re.compile(r"(.*?)(?:,? ([0-9]{1,2}:.*))?")
_DAY = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?(?:(?:T|,? )(.+))?")
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M %p", "%I:%M:%S %p")
#: Spreadsheets count days from here.
_DAY_ZERO = datetime(1899, 12, 30)
_YEARS = range(2000, 2100)


def cell_text(row: Row, column: int) -> str:
    """On one line, and without the apostrophe that keeps a spreadsheet from running it."""
    text = row.cell(column)
    if not text:
        return ""
    text = " ".join(text.split())
    if not text.isprintable():
        text = printable(text, "").strip()
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def is_recordable(text: str) -> bool:
    """Whether a serial or a part that a tool has read would read back from the record as it is."""
    is_misread = _ROUNDED.fullmatch(text) or _FORMULA_ERROR.fullmatch(text) or text.lower() in _NOTHING
    return len(text) <= _USUAL_LONGEST and not is_misread


def cell_refusal(row: Row, column: int, why: str, hint: str) -> InputError:
    return refusal(row.where, f"cell {row.cell_name(column)} holds {quoted(row.cell(column))}, {why}", hint)


def read_cells(row: Row, columns: Mapping[str, int], day_first: bool | None = None) -> dict[str, Any]:
    """The values of the cells that say something. Both are named as in `FieldRow`."""
    problems: list[Problem] = []
    values = {}
    for name, column in columns.items():
        try:
            text = cell_text(row, column)
            if text.lower() not in _NOTHING:
                values[name] = _value(name, text, row, column, day_first)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(problems)
    return values


def _value(name: str, text: str, row: Row, column: int, day_first: bool | None) -> str | float:
    longest = _LONGEST.get(name, _USUAL_LONGEST)
    if len(text) > longest:
        raise cell_refusal(row, column, f"which is over the limit of {longest:,} characters", "Shorten it.")
    if text.startswith(("#", "Err:")) and _FORMULA_ERROR.fullmatch(text):
        raise cell_refusal(row, column, "the error of a formula", "Correct it, or empty the cell.")
    if name == "state":
        if text.lower() not in STATES:
            raise cell_refusal(row, column, "which is not a state", suggest(text, STATES))
        return text.lower()
    if name == "date":
        return _date(text, row, column, day_first)
    if name == "loss_db":
        match = _LOSS.fullmatch(text)
        if not match or (loss_db := float(match[1].replace(",", "."))) > _MAX_LOSS_DB:
            hint = f"Give the measured loss in dB, from 0 to {_MAX_LOSS_DB}, such as 0.35."
            raise cell_refusal(row, column, "which is not a loss", hint)
        return round(loss_db, 3)
    if name.endswith("serial") and (
        column in row.dates or _ROUNDED.fullmatch(text) or (column in row.numeric and len(text) > 15)
    ):
        hint = "Format the column as text, and type or scan the serial again."
        raise cell_refusal(row, column, "a serial that a spreadsheet has made a number or a date", hint)
    return text


def is_day_first(dates: Iterable[str]) -> bool | None:
    """Whether a sheet writes 25/12 or 12/25, where its dates show one and never the other."""
    pairs = [(int(m[1]), int(m[3])) for text in dates if (m := _DAY.fullmatch(text)) and len(m[1]) < 3]
    day_first, month_first = any(a > 12 for a, _ in pairs), any(b > 12 for _, b in pairs)
    return day_first if day_first != month_first else None


def _date(text: str, row: Row, column: int, day_first: bool | None) -> str:
    if _DAY_NUMBER.fullmatch(text):
        text = (_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))).isoformat()
    readings = _readings(text, day_first)
    if len(readings) > 1:
        why = f"which may be {readings[0]} or {readings[1]}"
        raise cell_refusal(row, column, why, "Write it in that form, or give the workbook and not its CSV.")
    if not readings:
        raise cell_refusal(row, column, "which is not a date", "Write 2026-03-09, or 2026-03-09 14:30.")
    return readings[0]


@lru_cache(maxsize=4096)
def _readings(text: str, day_first: bool | None) -> list[str]:
    """Each way to read a date, in ISO 8601. Midnight with no offset is how spreadsheets store a whole day."""
    days: list[date] = []
    clock: time | None = time()
    if match := _DAY.fullmatch(text):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        year = third if len(match[4]) > 2 else 2000 + third
        orders = [(year, second, first), (year, first, second)]
        if len(match[1]) == 4:
            orders = [(first, second, third)]
        elif day_first is not None or match[2] == ".":
            orders = orders[1:] if day_first is False else orders[:1]
        for order in orders:
            with suppress(ValueError):
                days.append(date(*order))
        clock = _clock(match[5]) if match[5] else clock
    elif match := _TIME_OF_DAY.fullmatch(text):
        clock = _clock(match[2]) if match[2] else clock
        for form in _NAMED_MONTHS:
            with suppress(ValueError):
                days.append(datetime.strptime(" ".join(re.split(r"[-,. ]+", match[1])), form).date())
    if clock is None:
        return []
    is_whole_day = clock.tzinfo is None and clock == time()
    moments = (day if is_whole_day else datetime.combine(day, clock) for day in days if day.year in _YEARS)
    return sorted({moment.isoformat() for moment in moments})


def _clock(text: str) -> time | None:
    with suppress(ValueError):
        return time.fromisoformat(text.replace(" ", "").replace("UTC", "Z"))
    for form in _CLOCKS:
        with suppress(ValueError):
            return datetime.strptime(text, form).time()
    return None
