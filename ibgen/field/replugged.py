"""The plugs that a kept change pushes in, and whether its work order still has them all."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ibgen.diagnostics import InputError
from ibgen.inventory.lock.stamps import REVIEW, WORK_ORDER, Stamp, digest_of, kept_work_order
from ibgen.reading.tables import parse_rows, records
from ibgen.reading.text import read_bytes, read_text

_PLUGS_LINE = re.compile(r"<!-- plugs ([0-9a-f]{8})(?: revises ([0-9a-f-]+))?((?: [!-~]+/[0-9]{1,2})*) -->")


class Replugged(NamedTuple):
    #: The cable and leg of each plug.
    plugs: frozenset[tuple[str, int]]
    #: The name of a file that is missing, cut short or altered. Empty where both are whole.
    lost_file: str
    #: The stamp of the change that was never built, and whose place this one takes.
    revises: str = ""


def plugs_line(plugs: Collection[tuple[str, int]], has_work_order: bool, revises: str) -> str:
    """The first line of a kept review. A work order that is cut short looks whole without it.

    A revision keeps no work order, so there the line also names the plugs.
    """
    named = "" if has_work_order else "".join(f" {cable}/{leg}" for cable, leg in sorted(plugs))
    revised = f" revises {revises}" if revises else ""
    return f"<!-- plugs {_digest(plugs)}{revised}{named} -->\n"


def read_replugged(lock: Path, stamp: Stamp) -> Replugged:
    path = kept_work_order(lock, str(stamp))
    rows = _rows(path)
    plugs = frozenset((cable, leg) for action, cable, leg in rows if action == "plug")
    try:
        review = read_text(path.with_name(REVIEW))
    except InputError:
        review = ""
    if line := _PLUGS_LINE.search(review):
        named = (name.rpartition("/") for name in line[3].split())
        plugs |= {(cable, int(leg)) for cable, _, leg in named}
        return Replugged(plugs, "" if line[1] == _digest(plugs) else WORK_ORDER, line[2] or "")
    if not review.startswith("## "):
        return Replugged(plugs, REVIEW)
    # An older review shows only whether there was any work.
    return Replugged(plugs, WORK_ORDER if "\n### Work" in review and not rows else "")


def _rows(path: Path) -> list[tuple[str, str, int]]:
    """The action, cable and leg of each row. A file that is missing or is no work order has none."""
    data = read_bytes(path) if path.is_file() else b""
    rows = []
    try:
        for row, columns in records(parse_rows(data, str(path)), str(path), ("action", "cable", "leg")):
            action, cable, leg = map(row.cell, columns.values())
            rows.append((action, cable, int(leg) if leg.isdecimal() else 0))
    except InputError:
        return []
    return rows


def _digest(plugs: Collection[tuple[str, int]]) -> str:
    return digest_of("".join(f"{cable}/{leg}\n" for cable, leg in sorted(plugs)))
