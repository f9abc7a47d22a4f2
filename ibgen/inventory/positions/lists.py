"""Sheets and NetBox's JSON, as entries of one form."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ibgen.diagnostics import quoted, refusal
from ibgen.model.notices import Notice, Where
from ibgen.model.words import printable
from ibgen.reading.netbox import api_page
from ibgen.reading.tables import Row, heading, is_workbook, parse_rows
from ibgen.reading.text import decode, read_bytes

_SITE = {"site": ("site",), "location": ("location",)}
#: By kind of list and field, the titles that its column may have, best first.
_TITLES: Mapping[str, Mapping[str, tuple[str, ...]]] = {
    "devices": {
        "name": ("device", "devicename", "hostname", "host", "name"),
        "rack": ("rack", "rackname", "cabinet"),
        "u": ("u", "ru", "rackunit", "racku", "unit", "position", "uposition"),
        "face": ("face", "rackface"),
        "units": ("units", "uheight", "height", "heightu", "heightru", "sizeu", "usize"),
        "power_w": ("powerw", "powerkw", "power", "watts"),
        "slot": ("slot", "bay", "positiondevicebay"),
        "parent": ("parentdevice",),
        **_SITE,
    },
    "racks": {
        "name": ("rack", "name"),
        "units": ("units", "uheight", "height"),
        "width": ("outerwidth",),
        "depth": ("outerdepth",),
        "starting_unit": ("startingunit",),
        "descending": ("descendingunits",),
        **_SITE,
    },
}
_NEEDED = {"devices": ("name", "rack", "u"), "racks": ("name", "units")}
#: What a title may hold if its column is meant for this field.
_LIKE_TITLES = {"units": r"size|height|unit|^(r?u|he)s?$", "power_w": r"power|watt|^k?w$|kw$"}
_NETBOX_TITLES = {"rackface", "facilityid"}
_JSON_SITE = {"site": "site.name", "location": "location.name"}
#: By kind and field, its path in an object of NetBox's REST API. Several are joined by a space.
_PATHS: Mapping[str, Mapping[str, str]] = {
    "devices": {
        "name": "name",
        "rack": "rack.name",
        "u": "position",
        "face": "face.value",
        "type": "device_type.id",
        "slot": "parent_device.device_bay.name",
        "parent": "parent_device.name",
        **_JSON_SITE,
    },
    "racks": {
        "name": "name",
        "units": "u_height",
        "width": "outer_width outer_unit.value",
        "depth": "outer_depth outer_unit.value",
        "starting_unit": "starting_unit",
        "descending": "desc_units",
        **_JSON_SITE,
    },
    "device-types": {"name": "id", "units": "u_height"},
}


@dataclass(frozen=True)
class ListEntry:
    """A row or an object. Every value is text, and is empty where there is none."""

    kind: str
    values: Mapping[str, str]
    from_netbox: bool
    where: Where
    #: Where a field stands, for a message: `cell C7`.
    cell: Callable[[str], str]

    def __getitem__(self, field: str) -> str:
        return self.values.get(field, "")


def read_entries(path: Path, named_at: Where, notices: list[Notice]) -> list[ListEntry]:
    data = read_bytes(path, named_at=named_at)
    if not is_workbook(data) and (text := decode(data, str(path)).strip()).startswith(("{", "[")):
        return _from_json(text, Where(str(path)))
    entries = list(_from_rows(parse_rows(data, str(path)), notices))
    if not entries:
        hint = "Give it the columns device, rack and u, or use NetBox's export of devices or racks."
        raise refusal(Where(str(path)), "this file lists no device and no rack", hint)
    return entries


def _from_rows(rows: list[Row], notices: list[Notice]) -> Iterator[ListEntry]:
    """Each tab has its own titles. Rows above them are passed over."""
    kind, sheet, from_netbox = "", None, False
    columns: dict[str, int] = {}
    in_kw = False
    unread = {row.sheet: row.where for row in reversed(rows)}
    for row in rows:
        titles = [heading(cell) for cell in row.cells]
        found = {name: _columns(row, titles, fields) for name, fields in _TITLES.items()}
        lacking = [field for field in _NEEDED["devices"] if field not in found["devices"]]
        if len(lacking) == 1 and row.sheet != sheet and not _NETBOX_TITLES.intersection(titles):
            title = _TITLES["devices"][lacking[0]][0]
            raise refusal(
                row.where, f"these titles lack the column `{title}`", "It needs device, rack and u."
            )
        if headed := [name for name, needed in _NEEDED.items() if set(needed) <= found[name].keys()]:
            kind, sheet, columns = headed[0], row.sheet, found[headed[0]]
            from_netbox = bool(_NETBOX_TITLES.intersection(titles))
            in_kw = "power_w" in columns and titles[columns["power_w"]] == "powerkw"
            if unread.pop(sheet, None) and kind == "devices" and not from_netbox:
                notices += _unread_columns(row, columns)
        elif row.sheet == sheet and not row.is_comment:
            cell = partial(_cell, row, columns)
            if dated := next((field for field, column in columns.items() if column in row.dates), None):
                hint = "Format the column as text, and type it again."
                raise refusal(row.where, f"{cell(dated)}: a spreadsheet has turned this into a date", hint)
            values = {field: printable(row.cell(column), " ") for field, column in columns.items()}
            if in_kw and values["power_w"][-1:].isdigit():
                values["power_w"] += " kW"
            yield ListEntry(kind, values, from_netbox, row.where, cell)
    for name, where in unread.items():
        message = f"the tab {quoted(name)} is not read, since it has no row of known titles"
        hint = "If it says what stands in racks, head its columns device, rack and u."
        notices.append(Notice("unread-list", message, hint, where=where))


def _unread_columns(titles: Row, columns: Mapping[str, int]) -> Iterator[Notice]:
    spare = [cell for column, cell in enumerate(titles.cells) if column not in columns.values()]
    for field, pattern in _LIKE_TITLES.items():
        if field not in columns and (like := [cell for cell in spare if re.search(pattern, heading(cell))]):
            what = "heights" if field == "units" else "watts"
            message = f"the column {quoted(like[0])} is not read, and no other gives {what}"
            yield Notice("unread-list", message, f"If it does, head it `{field}`.", where=titles.where)


def _columns(row: Row, titles: list[str], fields: Mapping[str, tuple[str, ...]]) -> dict[str, int]:
    columns = {}
    for field, wanted in fields.items():
        if title := next((title for title in wanted if title in titles), None):
            columns[field] = titles.index(title)
    for column in columns.values():
        if len(columns) > 2 and titles.count(titles[column]) > 1:
            raise refusal(
                row.where, f"two columns are headed {quoted(row.cells[column])}", "Rename or delete one."
            )
    return columns


def _cell(row: Row, columns: Mapping[str, int], field: str) -> str:
    return f"cell {row.cell_name(columns.get(field, columns['name']))}"


def _from_json(text: str, where: Where) -> list[ListEntry]:
    hint = "Save the answer of /api/dcim/devices/, racks/ or device-types/, without `brief`."
    items, total = api_page(text, where.file, hint)
    if not items or not all(_kind(item) in _PATHS for item in items):
        raise refusal(where, "this is not NetBox's list of devices, racks or device types", hint)
    if total > len(items):
        message = f"this page holds {len(items):,} of NetBox's {total:,} objects"
        raise refusal(where, message, "Ask with `limit=0`, or join the pages' `results` into one list.")
    entries = []
    for item in items:
        kind = _kind(item)
        if ("position" if kind == "devices" else "u_height") not in item:
            raise refusal(where, "this list lacks the places and heights", "Ask without `brief` or `fields`.")
        values = {}
        for field, paths in _PATHS[kind].items():
            parts = [_at(item, path) for path in paths.split()]
            values[field] = " ".join(parts) if all(parts) else ""
        entries.append(ListEntry(kind, values, True, where, partial(_member, kind, _at(item, "id"))))
    return entries


def _kind(item: Any) -> str:
    match = re.search(r"/dcim/([a-z-]+)/[0-9]+/$", _at(item, "url"))
    return match[1] if match else ""


def _at(item: Any, path: str) -> str:
    for key in path.split("."):
        item = item.get(key) if isinstance(item, dict) else None
    return "" if item is None else printable(str(item), " ")


def _member(kind: str, number: str, field: str) -> str:
    return f"`{_PATHS[kind].get(field, 'device_type').split()[0]}` of object {number}"
