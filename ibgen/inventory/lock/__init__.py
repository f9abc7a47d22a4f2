"""The lock file: versioned text, one sorted record a line, grouped by rack so that branches merge."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from ibgen.diagnostics import Problems, refusal
from ibgen.inventory.lock.checks import find_faults
from ibgen.inventory.lock.records import (
    FIELDS,
    RULE,
    BadRecordError,
    cable_homes,
    from_format_1,
    member_settings,
    rack_text,
    read_record,
    record_lines,
)
from ibgen.inventory.lock.stamps import digest_of, numbered
from ibgen.model.issued import Issued
from ibgen.model.notices import Where
from ibgen.reading.text import read_text

_VERSION = 2
MAX_LOCK_BYTES = 256 * 2**20

_HEADER = re.compile(r"ibgen-lock\s+([0-9]{1,9})")
_NOTE = "# The issued plan. `ibgen lock` writes this file; commit it with the inventory."
_END = "end"
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_MAX_PROBLEMS = 1000

_RESTORE = "Restore the file from git. Only `ibgen lock` should write it."
_REMERGE = "Take the lock of the branch that was issued first, merge the inventories, and run `ibgen lock`."
_SUBJECTS = {
    "racks": "the place of rack {}",
    "devices": "device {}",
    "spots": "the rack space of {}",
    "seats": "the seat of {1} in {0}",
    "links": "port {}:{}",
    "later": "port {}:{}",
    "cables": "the id {}",
    "retired": "the id {}",
    "markings": "the label of {}",
    "retired_numbers": "the number {}",
    "label_wording": "the wording of `{}`",
    "members": "{2} in this setting of {0}",
    "settings": "this setting of {}",
    "substitutes": "the substitute for {}",
}


def lock_path(inventory: Path) -> Path:
    return inventory.with_suffix(".lock")


def read_lock(path: Path) -> Issued:
    issued = parse_lock(read_text(path, MAX_LOCK_BYTES), str(path))
    return replace(issued, stamp=numbered(path, issued.stamp, issued.lacks_faces))


def lock_text(issued: Issued, racks: Iterable[str] = (), earlier: str = "") -> str:
    """The text of a lock.

    `racks` get a rule even while they are empty, and a retired id stays under the rack that it has in the
    `earlier` text. So no two racks ever add lines at the same place, which git would call a conflict.
    """
    lines = list(record_lines(issued, cable_homes(earlier)))
    lines += [
        f"{rack} {RULE}" for rack in {*map(rack_text, racks), *(line.partition(" ")[0] for line in lines)}
    ]
    return "\n".join([f"ibgen-lock {_VERSION}", _NOTE, *sorted(lines), _END, ""])


def parse_lock(text: str, name: str) -> Issued:
    """Read a lock's text, whose records may come in any order. `name` is the file in errors."""
    problems = Problems()
    values: dict[str, dict[Any, Any]] = {field: {} for field in FIELDS}
    lines: dict[str, dict[Any, int]] = {field: {} for field in FIELDS}
    for number, line in _record_lines(text, name):
        try:
            field, key, value = read_record(line)
        except BadRecordError as error:
            problems.add(Where(name, number), error.message, f"{error.hint} {_RESTORE}".strip())
        else:
            if (first := lines[field].setdefault(key, number)) == number:
                values[field][key] = value
                continue
            words = key if isinstance(key, tuple) else (key,)
            subject = _SUBJECTS[field].format(*words)
            problems.add(Where(name, number), f"{subject} is used twice: here and on line {first}", _REMERGE)
        if len(problems) >= _MAX_PROBLEMS:
            break
    # A record that could not be read would make its neighbors look wrong too.
    problems.raise_any()
    for key, members in member_settings(values.pop("members")).items():
        if values["settings"].setdefault(key, members) != members:
            problems.add(
                Where(name, lines["settings"][key]), "`member` records give this setting too", _REMERGE
            )
    cables = values["cables"]
    for cable, (own, in_bundle, color) in values.pop("markings").items():
        if cable in cables:
            cables[cable] = replace(cables[cable], number=own, in_bundle=in_bundle, color=color)
        else:
            message = f"this label needs cable {cable}, which has no `cable` record"
            problems.add(Where(name, lines["markings"][cable]), message, _REMERGE)
    issued = Issued(retired=frozenset(values.pop("retired")), stamp=digest_of(text), **values)
    for number, message in find_faults(issued, lines):
        problems.add(Where(name, number), message, _REMERGE)
    problems.raise_any()
    return issued


def _record_lines(text: str, name: str) -> list[tuple[int, str]]:
    """The numbered records of a file that is whole, merged, and of this version."""
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = [(number, line) for number, line in stripped if line and line[0] != "#"]
    marks = [(number, line) for number, line in lines if line.startswith(_CONFLICT_MARKS)]
    problems = Problems()
    for number, _ in [mark for mark in marks if mark[1][0] == "<"] or marks[:1]:
        problems.add(Where(name, number), "git left a merge conflict here", _REMERGE)
    problems.raise_any()
    if not lines:
        raise refusal(
            Where(name), "the lock is empty", "Restore it from git, or delete it if nothing is issued."
        )
    number, line = lines[0]
    if not (header := _HEADER.fullmatch(line)):
        hint = f"A lock starts with `ibgen-lock {_VERSION}`. Check the path, or restore the file from git."
        raise refusal(Where(name, number), "this is not an ibgen lock", hint)
    if not 1 <= (version := int(header[1])) <= _VERSION:
        message = f"the lock has format {version}, and this ibgen reads formats 1 to {_VERSION}"
        raise refusal(Where(name, number), message, "Upgrade ibgen." if version > _VERSION else _RESTORE)
    end = next((index for index, (_, line) in enumerate(lines) if line == _END), None)
    if end is None:
        raise refusal(Where(name, lines[-1][0]), f"the lock is cut off: it lacks `{_END}`", _RESTORE)
    if end < len(lines) - 1:
        raise refusal(Where(name, lines[end + 1][0]), f"the lock goes on after `{_END}`", _RESTORE)
    records = [(number, line) for number, line in lines[1:end] if not _is_rule(line)]
    return [(number, from_format_1(line)) for number, line in records] if version == 1 else records


def _is_rule(line: str) -> bool:
    return line.endswith(RULE) and line.split()[1:] == [RULE]
