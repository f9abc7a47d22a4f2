"""Settle what a table's titles leave open, by where its columns stand and by what they hold."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ibgen.asbuilt.adopt.columns import END_WORDS, SIDES
from ibgen.asbuilt.adopt.rows import column_name
from ibgen.asbuilt.adopt.spellings import device_and_port, rack_and_unit, sheet_unit
from ibgen.diagnostics import Problems
from ibgen.reading.tables import Row, column_letter

_ROOM = re.compile(r"(data ?)?(hall|room|floor|site|building|suite|dc)(?![a-z]).*", re.IGNORECASE)
_UNIT = re.compile(r"R?U ?[0-9].*|[0-9]+ ?U", re.IGNORECASE)


@dataclass
class HeadedRows:
    """The rows under one header."""

    header: Row | None
    #: By role, such as `a-rack`. A role without a side is a column that does not say whose it is.
    columns: dict[str, int]
    rows: list[Row]

    def values(self, role: str) -> list[str]:
        column = self.columns.get(role, -1)
        return [row.cells[column] if 0 <= column < len(row.cells) else "" for row in self.rows]


def settle(table: HeadedRows) -> list[str]:
    """Give every column its end, and return notes on what was assumed."""
    _require_ports(table)
    notes = [note for what in ("location", "u", "slot", "hca", "cage") for note in _place_lone(table, what)]
    for side in SIDES:
        if not _counts_within_cages(table, side):
            table.columns.pop(f"{side}-cage", None)
        if f"{side}-location" in table.columns and _holds_units(table, side):
            table.columns.setdefault(f"{side}-u", table.columns.pop(f"{side}-location"))
    notes += _place_lone(table, "rack")
    for side in SIDES:
        if any(rack_and_unit(text)[1] for text in table.values(f"{side}-location")):
            continue
        if (column := table.columns.pop(f"{side}-location", None)) is not None:
            table.columns.setdefault(f"{side}-rack", column)
    return notes


def _require_ports(table: HeadedRows) -> None:
    """An end needs no column for its port if its device's cell holds that too."""
    problems = Problems()
    for side in SIDES:
        devices = table.values(f"{side}-device")
        if table.header and f"{side}-port" not in table.columns and not any(map(device_and_port, devices)):
            message = f"no column gives the port at each cable's {END_WORDS[side]}"
            problems.add(
                table.header.where, message, f"Add one, or name it with `--column {side}-port=LETTER`."
            )
    problems.raise_any()


def _counts_within_cages(table: HeadedRows, side: str) -> bool:
    """Beside a port's whole label, the cage adds nothing."""
    cells = zip(table.values(f"{side}-cage"), table.values(f"{side}-port"), strict=True)
    pairs = [(cage, port) for cage, port in cells if cage and port]
    return all(port in ("1", "2") for _, port in pairs) and any(cage != port for cage, port in pairs)


def _holds_units(table: HeadedRows, side: str) -> bool:
    """Under `Location`, `U5` is a unit. A bare 5 is one only beside a column of racks."""
    values = [value for value in table.values(f"{side}-location") if value]
    has_rack = f"{side}-rack" in table.columns or ("rack" in table.columns and _owner(table, "rack") == side)
    units = [value for value in values if sheet_unit(value) and (has_rack or _UNIT.fullmatch(value))]
    return 2 * len(units) > len(values)


def _place_lone(table: HeadedRows, what: str) -> Iterator[str]:
    if what not in table.columns:
        return
    side, is_inside = _owner(table, what), bool(_inside(table, table.columns[what]))
    if what in ("slot", "hca") and not is_inside:
        # It is of whichever end is a host.
        table.columns.setdefault("slot", table.columns.pop(what))
        return
    if side and what == "rack" and _location_is_the_rack(table, side):
        del table.columns[what]
        return
    column = table.columns.pop(what)
    if side:
        table.columns[f"{side}-{what}"] = column
    if not is_inside and table.header and what in ("rack", "u", "location"):
        role = "u" if what == "u" else "rack"
        flags = " or ".join(f"`--column {s}-{role}={column_letter(column)}`" for s in SIDES if s != side)
        title = f"{table.header.where}: column {column_name(table.header, column)}"
        if side:
            yield f"{title} is taken to be of each cable's {END_WORDS[side]}. If it is not, give {flags}."
        else:
            yield f"{title} may be of either end, so it is not read. Settle it with {flags}."


def _spans(table: HeadedRows) -> list[tuple[int, int, str]]:
    """The first and last column of each end's device and port, from the left."""
    spans = []
    for side in SIDES:
        own = [table.columns[role] for role in (f"{side}-device", f"{side}-port") if role in table.columns]
        spans.append((min(own), max(own), side))
    return sorted(spans)


def _inside(table: HeadedRows, column: int) -> str:
    sides = [side for first, last, side in _spans(table) if first < column < last]
    return sides[0] if len(sides) == 1 else ""


def _owner(table: HeadedRows, what: str) -> str:
    """The end that a column stands in or before, or else the only one whose devices have one value each."""
    column = table.columns[what]
    (first, _, left), (_, last, right) = _spans(table)
    if side := _inside(table, column) or (left if column < first else ""):
        return side
    values = table.values(what)
    fitting = [side for side in SIDES if _decides(table.values(f"{side}-device"), values)]
    if len(fitting) == 1:
        return fitting[0]
    return right if column > last else ""


def _location_is_the_rack(table: HeadedRows, side: str) -> bool:
    """Where both ends name their racks under `Location`, a lone `Rack` is a second name for some of them."""
    locations = [[value for value in table.values(f"{s}-location") if value] for s in SIDES]
    if not all(locations) or any(_ROOM.fullmatch(values[0]) for values in locations):
        return False
    return _decides(table.values(f"{side}-location"), table.values("rack"))


def _decides(keys: Sequence[str], values: Sequence[str]) -> bool:
    pairs = {(key.lower(), value.lower()) for key, value in zip(keys, values, strict=True) if key and value}
    return len(pairs) == len({key for key, _ in pairs})
