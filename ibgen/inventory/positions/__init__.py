"""Read `site.positions`: the lists of racks and of what stands in them that a site keeps."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

from ibgen.diagnostics import InputError, Problems, quoted, refusal
from ibgen.inventory.positions.lists import ListEntry, read_entries
from ibgen.inventory.racks import check_rack_name
from ibgen.inventory.spec import HostSpec, Override, PositionRow
from ibgen.model.kinds import Face
from ibgen.model.notices import Notice
from ibgen.reading.document import Value
from ibgen.reading.netbox import name_and_detail

_NUMBER = r"([0-9]{1,7}(?:[.,][0-9]{1,2})?)"
_UNIT = re.compile(rf"(?:R?U ?)?{_NUMBER}(?: ?(?:-|to) ?(?:R?U ?)?{_NUMBER})?(?: ?R?U)?", re.IGNORECASE)
_QUANTITY = re.compile(rf"{_NUMBER} ?([a-z]*)", re.IGNORECASE)
_HEIGHTS = {"": 1, "u": 1, "ru": 1}
_WATTS = {"": 1, "w": 1, "kw": 1000}
_METERS = {"mm": 0.001, "cm": 0.01, "m": 1, "in": 0.0254}
_FACES: Mapping[str, Face] = {"front": "front", "f": "front", "rear": "rear", "r": "rear", "back": "rear"}
_OTHER_FACE: Mapping[Face, Face] = {"front": "rear", "rear": "front"}
_MOST_UNITS = 100


def read_positions(
    value: Value, folder: Path, problems: Problems, notices: list[Notice]
) -> tuple[list[PositionRow], dict[str, dict[str, Any]]]:
    """The rows of the devices, and for each rack that a list of racks has, its fields of `RackSize`."""
    entries: list[ListEntry] = []
    for item in value.each():
        with problems.collect():
            entries += read_entries(folder / item.data, item.where, notices)
    heights = {entry["name"]: entry["units"] for entry in entries if entry.kind == "device-types"}
    rows, racks = [], {}
    first_entries: dict[str, ListEntry] = {}
    for entry in entries:
        with problems.collect():
            if entry.kind == "racks":
                racks[_rack_name(entry, "name", first_entries)] = _rack(entry)
            elif entry.kind == "devices" and (entry["rack"] or entry["u"]):
                rows.append(_row(entry, _rack_name(entry, "rack", first_entries), heights))
    parents = {row.name: row for row in rows}
    return [replace(r, u=parents[r.parent].u) if r.parent in parents and not r.u else r for r in rows], racks


def named_rows(rows: Iterable[PositionRow], names: Collection[str]) -> dict[str, PositionRow]:
    """The row of each of these names that has one. A row may have it in another case, or with a domain."""
    spelled = {name.lower(): name for name in names}
    found: dict[str, PositionRow] = {}
    problems = Problems()
    for row in rows:
        name = spelled.get(row.name.lower()) or spelled.get(re.sub(r"\.[a-z].*", "", row.name.lower()))
        if name and (first := found.setdefault(name, row)) is not row:
            hint = f"It also has {first.cell('name')} of {first.where.file}."
            problems.add(row.where, f"{row.cell('name')}: {name} has two rows", hint)
    problems.raise_any()
    return found


def with_rows(
    hosts: Mapping[str, HostSpec],
    rows: Sequence[PositionRow],
    overrides: Mapping[str, Override],
    problems: Problems,
) -> dict[str, HostSpec]:
    """The hosts with the height, power and face that their rows give."""
    changed = dict(hosts)
    with problems.collect():
        for name, row in named_rows(rows, hosts).items():
            host, model, face = hosts[name], hosts[name].model, row.face
            if row.units and ceil(row.units) != model.units:
                if host.enclosure or not model.generic:
                    what = "its enclosure" if host.enclosure else f"a {model.title}"
                    message = (
                        f"{row.cell('units')}: {name} is {row.units:g}U here, but {what} is {model.units}U"
                    )
                    problems.add(row.where, message, f"Correct the row, or the height of `{host.group}`.")
                model = replace(model, units=ceil(row.units))
            if row.power_w is not None:
                model = replace(model, power_w=row.power_w)
            if row.from_netbox and face:
                # NetBox gives the side that a host is mounted from, and not that of its ports.
                face = host.face if face == "front" else _OTHER_FACE[host.face]
            written = overrides[name].face if name in overrides else None
            changed[name] = replace(host, model=model, face=written or face or host.face)
    return changed


def _bad(entry: ListEntry, column: str, what: str, hint: str) -> InputError:
    return refusal(entry.where, f"{entry.cell(column)}: {quoted(entry[column])} is no {what}", hint)


def _rack_name(entry: ListEntry, column: str, first_entries: dict[str, ListEntry]) -> str:
    name = " ".join(entry[column].split())
    if not name:
        raise refusal(entry.where, f"{entry.cell(column)}: the rack is missing", "Give it on every row.")
    if entry.from_netbox:
        name, _facility_id = name_and_detail(name)
    first = first_entries.setdefault(name.lower(), entry)
    if any(first[key] and entry[key] and first[key] != entry[key] for key in ("site", "location")):
        message = (
            f"{entry.cell(column)}: another site or location has a rack {quoted(name)} too, at {first.where}"
        )
        raise refusal(entry.where, message, "Each rack needs its own name. List only those of this plan.")
    return check_rack_name(name, entry.where, entry.cell(column))


def _quantity(
    entry: ListEntry, column: str, units: Mapping[str, float], what: str, example: str
) -> float | None:
    if not entry[column]:
        return None
    match = _QUANTITY.fullmatch(entry[column])
    if not match or match[2].lower() not in units:
        raise _bad(entry, column, what, f"Write it as `{example}`, without a mark between thousands.")
    return round(float(match[1].replace(",", ".")) * units[match[2].lower()], 4)


def _rack(entry: ListEntry) -> dict[str, Any]:
    units = _quantity(entry, "units", _HEIGHTS, "height", "48")
    if units is not None and not (units.is_integer() and 0 < units <= _MOST_UNITS):
        raise _bad(entry, "units", "rack's height", f"It is a whole number up to {_MOST_UNITS}.")
    if entry["starting_unit"] not in ("", "1"):
        raise _bad(entry, "starting_unit", "first unit that ibgen knows", "A rack's units count from 1.")
    keys = {
        "units": int(units) if units else None,
        "width_m": _quantity(entry, "width", _METERS, "width", "600 mm"),
        "depth_m": _quantity(entry, "depth", _METERS, "depth", "1200 mm"),
        "units_from": {"true": "top", "false": "bottom"}.get(entry["descending"].lower()),
    }
    return {key: found for key, found in keys.items() if found}


def _row(entry: ListEntry, rack: str, heights: Mapping[str, str]) -> PositionRow:
    if not entry["units"] and entry["type"] in heights:
        entry = replace(entry, values={**entry.values, "units": heights[entry["type"]]})
    units = _quantity(entry, "units", _HEIGHTS, "height", "2")
    if units and units > _MOST_UNITS:
        raise _bad(entry, "units", "device's height", f"It is at most {_MOST_UNITS}.")
    u = None
    if entry["u"]:
        match = _UNIT.fullmatch(entry["u"])
        span = sorted(float(text.replace(",", ".")) for text in match.groups() if text) if match else [0]
        if not 1 <= span[0] <= span[-1] <= _MOST_UNITS or span[0] * 2 % 1:
            raise _bad(entry, "u", "unit", "Write the lowest number of the device's units, such as `12`.")
        if len(span) > 1 and units not in (None, span[1] - span[0] + 1):
            raise _bad(entry, "u", f"span of {units:g} units", "Make the span and the height agree.")
        u = span[0]
        if len(span) > 1:
            units = span[1] - span[0] + 1
    if entry["face"] and entry["face"].lower() not in _FACES:
        raise _bad(entry, "face", "face", "Write `front` or `rear`.")
    slot = re.search(r"(?<![0-9])([0-9]{1,3})$", entry["slot"])
    return PositionRow(
        name=entry["name"] or "unnamed",
        rack=rack,
        u=u,
        units=units,
        face=_FACES.get(entry["face"].lower()),
        power_w=_quantity(entry, "power_w", _WATTS, "power", "1200"),
        slot=int(slot[1]) if slot else 0,
        parent=name_and_detail(entry["parent"])[0],
        from_netbox=entry.from_netbox,
        where=entry.where,
        cell=entry.cell,
    )
