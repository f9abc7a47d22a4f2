"""Read NetBox's exports, as CSV ("all data") or as the JSON of its REST API, into records of one form."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed
from ibgen.reading.netbox import api_page
from ibgen.reading.tables import heading, is_workbook, parse_rows
from ibgen.reading.text import decode, read_bytes

_MAX_EXPORT_BYTES = 1024 * 2**20

#: Each field's column in a CSV export, and its path in JSON. One that ends in `?` may be missing.
_NAMED = {"name": ("Name", "name")}
_PORT = {
    "id": ("ID", "id"),
    **_NAMED,
    "label": ("Label", "label"),
    "device": ("Device", "device.display"),
    "device_id?": ("", "device.id"),
    "site?": ("Device Site", ""),
    "cable": ("Cable", "cable.id"),
    "mark_connected?": ("Mark Connected", "mark_connected"),
}
_FIELDS: Mapping[str, Mapping[str, tuple[str, str]]] = {
    "sites": _NAMED,
    "locations": {**_NAMED, "site": ("Site", "site.name")},
    "manufacturers": _NAMED,
    "device-roles": _NAMED,
    "cable-bundles": _NAMED,
    "device-types": {
        "manufacturer": ("Manufacturer", "manufacturer.name"),
        "model": ("Device Type", "model"),
        "units?": ("U Height", "u_height"),
        "full_depth?": ("Full Depth", "is_full_depth"),
    },
    "racks": {
        "id": ("ID", "id"),
        **_NAMED,
        "site": ("Site", "site.name"),
        "location": ("Location", "location.name"),
        "facility_id": ("Facility ID", "facility_id"),
        "units": ("Height", "u_height"),
        "starting_unit?": ("Starting unit", "starting_unit"),
        "desc_units?": ("", "desc_units"),
        "devices?": ("Devices", "device_count"),
    },
    "devices": {
        "id": ("ID", "id"),
        **_NAMED,
        "asset_tag": ("Asset tag", "asset_tag"),
        "site": ("Site", "site.name"),
        "location": ("Location", "location.name"),
        "rack": ("Rack", "rack.display"),
        "rack_id?": ("", "rack.id"),
        "position": ("Position", "position"),
        "face": ("Rack face", "face.value"),
        "role": ("Role", "role.name"),
        "manufacturer": ("Manufacturer", "device_type.manufacturer.name"),
        "device_type": ("Type", "device_type.model"),
        "description": ("Description", "description"),
        "units?": ("U Height", ""),
        "interfaces": ("Interfaces", "interface_count"),
        "front-ports": ("Front ports", "front_port_count"),
        "rear-ports": ("Rear ports", "rear_port_count"),
    },
    "interfaces": {
        **_PORT,
        "type": ("Type", "type.value"),
        "speed": ("Speed (Kbps)", "speed"),
        "enabled": ("Enabled", "enabled"),
        "description": ("Description", "description"),
    },
    "front-ports": _PORT,
    "rear-ports": _PORT,
    "cables": {
        "id": ("ID", "id"),
        "label": ("Label", "label"),
        "status": ("Status", "status.value"),
        "type": ("Type", "type"),
        "length": ("Length", "length"),
        "length_unit?": ("", "length_unit.value"),
        "description": ("Description", "description"),
        "profile?": ("Profile", "profile.value"),
        "bundle?": ("Bundle", "bundle.name"),
        **{f"{side}_ports?": (f"Termination {side}", "") for side in "ab"},
        **{f"{side}_devices?": (f"Device {side}", "") for side in "ab"},
        **{f"{side}_sites?": (f"Site {side}", "") for side in "ab"},
    },
}
KINDS = tuple(_FIELDS)
#: Columns that only one kind's CSV has together. The other kinds are known by the file's name.
_MARKS = {
    "cables": ("Termination A", "Termination B", "Device A", "Device B"),
    "devices": ("Name", "Rack", "Role", "Manufacturer", "Type"),
    "racks": ("Name", "Facility ID", "Height"),
    "interfaces": ("Name", "Device", "Enabled"),
}
_ALL_DATA = "In NetBox, choose Export, then All Data, with English as the language."


@dataclass(frozen=True, eq=False)
class Record:
    """One object. Every value is text, and is empty where NetBox has none."""

    kind: str
    values: Mapping[str, str]
    where: Where
    #: From JSON, a cable's terminations at each side, as their type and id.
    terminations: tuple[tuple[tuple[str, str], ...], ...] = ()

    def __getitem__(self, field: str) -> str:
        return self.values[field]


def read_records(paths: Sequence[Path]) -> dict[str, list[Record]]:
    """The objects of each kind that has an export, even an empty one. Exports may overlap, or be pages."""
    problems = Problems()
    found: dict[str, dict[object, Record]] = defaultdict(dict)
    totals: dict[str, tuple[int, Where]] = {}
    for path in paths:
        with problems.collect():
            kind, records, total = _read(path)
            own = found[kind]
            for record in records:
                first = own.setdefault(record.values.get("id") or record, record)
                if first.values != record.values:
                    message = f"this export and {first.where} disagree about the id {record['id']}"
                    raise refusal(record.where, message, "Give only the newest export of each kind.")
            if kind not in totals or total > totals[kind][0]:
                totals[kind] = total, Where(str(path))
    problems.raise_any()
    for kind, (total, where) in totals.items():
        if len(found[kind]) < total:
            message = f"the exports hold {len(found[kind]):,} of NetBox's {total:,} {kind}"
            problems.add(where, message, "Give every page, following `next`.")
    problems.raise_any()
    return {kind: list(records.values()) for kind, records in found.items()}


def _read(path: Path) -> tuple[str, list[Record], int]:
    """The kind, the records, and how many NetBox says that there are on all pages."""
    data = read_bytes(path, _MAX_EXPORT_BYTES)
    if not is_workbook(data):
        text = decode(data, str(path)).strip()
        if text.startswith(("{", "[")):
            return _from_json(text, path)
        if text.startswith("manufacturer:") or (not text and _named_kind(path) == "device-types"):
            return "device-types", list(_from_yaml(text, path)), 0
    return _from_table(data, path)


def _named_kind(path: Path) -> str:
    """The kind that comes last in a file's name, as in NetBox's `netbox_front ports.csv`."""
    name = heading(path.stem)
    return max((k for k in KINDS if heading(k) in name), key=lambda k: name.rfind(heading(k)), default="")


def _unknown_kind(path: Path) -> Exception:
    hint = f"ibgen reads {listed(KINDS, len(KINDS))}. If it is one of those, put that in the file's name."
    return refusal(Where(str(path)), "cannot tell which of NetBox's lists this is", hint)


def _from_table(data: bytes, path: Path) -> tuple[str, list[Record], int]:
    rows = parse_rows(data, str(path))
    if not rows:
        raise refusal(Where(str(path)), "the file is empty", _ALL_DATA)
    header, *body = rows
    titles = [heading(cell) for cell in header.cells]
    marked = (kind for kind, marks in _MARKS.items() if all(heading(mark) in titles for mark in marks))
    kind = next(marked, "") or _named_kind(path)
    if not kind:
        raise _unknown_kind(path)
    columns, missing = {}, []
    for field, (title, _) in _FIELDS[kind].items():
        present = bool(title) and heading(title) in titles
        columns[field.rstrip("?")] = titles.index(heading(title)) if present else -1
        if not present and not field.endswith("?"):
            missing.append(f"`{title}`")
    if missing:
        raise refusal(header.where, f"this export of {kind} lacks the column {listed(missing)}", _ALL_DATA)
    for row in body:
        if row.dates.intersection(columns.values()):
            raise refusal(
                row.where, "a spreadsheet has turned a name into a date", "Give the file as NetBox wrote it."
            )
    records = [Record(kind, {field: row.cell(n) for field, n in columns.items()}, row.where) for row in body]
    for record in records:
        if "id" in columns and not record["id"].isdecimal():
            raise refusal(record.where, "this row has no ID", "Give the file as NetBox wrote it.")
    return kind, records, 0


def _from_json(text: str, path: Path) -> tuple[str, list[Record], int]:
    where = Where(str(path))
    items, total = api_page(text, str(path), "Save each page of the REST API's answer as a file of its own.")
    try:
        url = re.search(r"/dcim/([a-z-]+)/[0-9]+/$", items[0]["url"]) if items else None
        kind = url[1] if url else _named_kind(path)
        if kind not in _FIELDS:
            raise _unknown_kind(path)
        records = [Record(kind, _json_values(kind, item), where, _terminations(kind, item)) for item in items]
        return kind, records, total
    except (KeyError, TypeError, AttributeError) as error:
        hint = "Ask the REST API for whole objects, without `brief` or `fields`."
        raise refusal(where, f"this is not a whole list of NetBox's objects: see {error}", hint) from None


def _json_values(kind: str, item: Any) -> dict[str, str]:
    values = {}
    for field, (_, path) in _FIELDS[kind].items():
        value = item if path else None
        for key in path.split("."):
            if value is not None:
                value = value.get(key) if field.endswith("?") else value[key]
        values[field.rstrip("?")] = "" if value is None else str(value)
    return values


def _terminations(kind: str, item: Any) -> tuple[tuple[tuple[str, str], ...], ...]:
    if kind != "cables":
        return ()
    sides = (item["a_terminations"], item["b_terminations"])
    return tuple(tuple((str(end["object_type"]), str(end["object_id"])) for end in side) for side in sides)


def _from_yaml(text: str, path: Path) -> Iterator[Record]:
    """NetBox exports device types as YAML, whatever the file is called."""
    keys = {field.rstrip("?"): key.partition(".")[0] for field, (_, key) in _FIELDS["device-types"].items()}
    try:
        for item in yaml.load_all(text, yaml.BaseLoader):
            yield Record(
                "device-types", {field: str(item[key]) for field, key in keys.items()}, Where(str(path))
            )
    except (yaml.YAMLError, KeyError, TypeError, RecursionError):
        raise refusal(Where(str(path)), "this is not NetBox's export of device types", _ALL_DATA) from None
