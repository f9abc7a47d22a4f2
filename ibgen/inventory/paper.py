"""Read the `project` and `sheets` sections."""

import re

from ibgen.diagnostics import Problems, closest, quoted
from ibgen.model.paper import SCHEDULE_COLUMNS, Project, SheetSettings
from ibgen.model.words import listed
from ibgen.reading.document import Value

_ALWAYS_LAST = ("recorded", "state", "fitted_part", "serial", "by", "date", "loss_db", "note")
#: Other titles that the same columns have.
_SPELLINGS = {"length_m": "length", "length_ft": "length"}


def read_project(value: Value) -> Project:
    return Project(
        **{key: " ".join(value.get(key, "").split()) for key in ("name", "customer", "purchase_order")}
    )


def read_sheet_settings(value: Value) -> SheetSettings:
    return SheetSettings(length_unit=value.get("length_unit", "m"), columns=_columns(value["columns"]))


def _columns(value: Value) -> tuple[str, ...]:
    """A column may be written as its title: `From rack` is `from_rack`."""
    problems = Problems()
    names: list[str] = []
    for item in value.each():
        word = "_".join(re.findall(r"[^\W_]+", item.data.lower()))
        name = _SPELLINGS.get(word, word)
        if name in _ALWAYS_LAST:
            hint = "Remove it. The columns of the field record always come last."
            problems.add(item.where, f"the column {quoted(item.data)} cannot be chosen", hint)
        elif name not in SCHEDULE_COLUMNS:
            problems.add(item.where, f"the cable schedule has no column {quoted(item.data)}", _advice(name))
        elif name in names:
            problems.add(item.where, f"the column {quoted(item.data)} is named twice", "Remove one.")
        names.append(name)
    problems.raise_any()
    return ("cable", *names) if names and "cable" not in names else tuple(names)


def _advice(name: str) -> str:
    if f"from_{name}" in SCHEDULE_COLUMNS:
        return f"Each end has its own: `from_{name}` and `to_{name}`."
    if near := closest(name, SCHEDULE_COLUMNS):
        return f"Did you mean `{near}`?"
    return f"Choose from {listed(SCHEDULE_COLUMNS, len(SCHEDULE_COLUMNS), 'or')}."
