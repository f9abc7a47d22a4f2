"""NetBox's exports: cables as CSV or from the REST API, interface connections, and devices' places."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ibgen.asbuilt.adopt.panels import FRONT, REAR
from ibgen.asbuilt.adopt.rows import SheetEnd, SheetRow, skipped_notes
from ibgen.asbuilt.adopt.spellings import hca_port, is_other_port, numeric_port
from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.model.grouping import grouped
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed
from ibgen.reading.netbox import api_page, name_and_detail
from ibgen.reading.tables import Row, heading

#: The titles of an end's cells in an export, in an older one, and in a file to import.
_TITLES = {
    "device": ("device{}", "side{}", "side{}device"),
    "port": ("termination{}", "side{}name"),
    "rack": ("rack{}",),
    "site": ("site{}", "side{}site"),
    "type": ("side{}type",),
}
_CABLE_MARKS = ({"terminationa", "terminationb"}, {"sideadevice", "sideaname", "sidebname"})
_KINDS = {"": "", "dcim.interface": "", "dcim.frontport": FRONT, "dcim.rearport": REAR}
_OTHER_CABLES = re.compile(r"cat ?[3-8].*|mrj21.*|power|usb|coax.*", re.IGNORECASE)
_SAVE_CABLES = "Save the answer of `/api/dcim/cables/?limit=0`, from NetBox 3.3 or later."


class NetBoxCables:
    """Collects what the files of one command say."""

    def __init__(self, notes: list[str]) -> None:
        self._notes = notes
        self._cables: list[SheetRow] = []
        #: Each device's rack and unit, by its name in lower case.
        self._places: dict[str, tuple[str, str]] = {}
        self._skipped: dict[tuple[str, str], list[Where]] = {}
        #: For each total that pages of JSON announce, a file's name and the ids of the cables that came.
        self._listed: dict[int, tuple[str, set[str]]] = {}

    def read_table(self, rows: Sequence[Row]) -> str:
        """Returns the form, or nothing if the rows are not NetBox's."""
        for index, header in enumerate(rows[:10]):
            titles = {heading(cell): column for column, cell in enumerate(header.cells) if cell}
            below = [
                row for row in rows[index + 1 :] if row.sheet == header.sheet and row.cells != header.cells
            ]
            if any(titles.keys() >= marks for marks in _CABLE_MARKS):
                form, read = "cables", self._read_cables(header, titles, below)
            elif titles.keys() >= {"device", "interface", "connection", "reachable"}:
                form, read = "interface connections", self._read_connections(titles, below)
            elif titles.keys() >= {"name", "rack", "position", "role", "site"} and "port" not in titles:
                form, read = "devices", self._read_devices(titles, below)
            else:
                continue
            unread = [
                quoted(header.cells[column])
                for column in titles.values()
                if column not in read and any(column < len(row.cells) and row.cells[column] for row in below)
            ]
            if unread:
                self._notes.append(f"{header.where}: not read, so not kept: {listed(unread, 20)}.")
            if others := dict.fromkeys(quoted(row.sheet) for row in rows if row.sheet != header.sheet):
                self._notes.append(f"{header.where}: only this worksheet was read, not {listed(others)}.")
            return f"NetBox {form}"
        return ""

    def read_json(self, text: str, name: str) -> str:
        cables, total = api_page(text, name, _SAVE_CABLES)
        try:
            for cable, line in zip(cables, _lines_of(text, len(cables)), strict=True):
                a, b = ([_termination(t, cable["id"]) for t in cable[f"{s}_terminations"]] for s in "ab")
                self._add(a, b, str(cable.get("type") or ""), Where(name, line))
        except (LookupError, TypeError, AttributeError):
            message = "this JSON is not a whole list of cables from NetBox"
            raise refusal(Where(name), message, _SAVE_CABLES) from None
        _, ids = self._listed.get(total, (name, set()))
        self._listed[total] = name, ids | {str(cable["id"]) for cable in cables}
        self._notes.append(f"{name}: of each cable only the ends are kept, not its label, type or length.")
        return "NetBox cables"

    def cables(self) -> list[SheetRow]:
        """Devices go by their names alone, unless two share one."""
        for total, (name, ids) in self._listed.items():
            if len(ids) < total:
                self._notes.append(
                    f"{name}: only {len(ids):,} of {total:,} cables came. Add the other pages."
                )
        for (_, reason), rows in self._skipped.items():
            self._notes += skipped_notes({reason: rows})
        shown = dict.fromkeys(end.device for cable in self._cables for end in (cable.a, cable.b))
        namesakes = grouped((_plain_name(device).lower(), device) for device in shown)
        names = {
            device: _plain_name(device) if len(devices) == 1 else " ".join(device.split())
            for devices in namesakes.values()
            for device in devices
        }
        if changed := [quoted(names[device]) for own in namesakes.values() if len(own) > 1 for device in own]:
            self._notes.append(f"These share a name, so they keep their tag or site: {listed(changed, 4)}.")

        def named(end: SheetEnd) -> SheetEnd:
            return end._replace(device=names[end.device])

        return [cable._replace(a=named(cable.a), b=named(cable.b)) for cable in self._cables]

    def placed(self, end: SheetEnd) -> SheetEnd:
        rack, u = self._places.get(end.device.lower(), ("", ""))
        if not rack or end.rack not in ("", rack):
            return end
        return end._replace(rack=rack, u=end.u or u)

    def _read_cables(self, header: Row, titles: Mapping[str, int], rows: Sequence[Row]) -> set[int]:
        columns = {
            (side, what): titles[title.format(side)]
            for side in "ab"
            for what, spellings in _TITLES.items()
            for title in spellings
            if title.format(side) in titles
        }
        if ("a", "device") not in columns or ("b", "device") not in columns:
            hint = "Export `All Data`, or add the columns Device A and Device B to the table."
            raise refusal(header.where, "this export does not name the devices of its cables", hint)
        problems = Problems()
        for row in rows:
            with problems.collect():
                a, b = (_ends(row, {w: columns.get((side, w), -1) for w in _TITLES}) for side in "ab")
                self._add(a, b, row.cell(titles.get("type", -1)), row.where)
        problems.raise_any()
        return set(columns.values())

    def _read_connections(self, titles: Mapping[str, int], rows: Sequence[Row]) -> set[int]:
        """NetBox has traced these through the panels itself."""
        device, interface, connection = (titles[title] for title in ("device", "interface", "connection"))
        for row in rows:
            near = _end(row.cell(device), row.cell(interface), "", "", row.cell_name(interface))
            peers = [text.partition(" > ") for text in row.cell(connection).split(",") if " > " in text]
            far = [_end(name.strip(), port, "", "", row.cell_name(connection)) for name, _, port in peers]
            self._add([near], far, "", row.where)
        return {device, interface, connection}

    def _read_devices(self, titles: Mapping[str, int], rows: Sequence[Row]) -> set[int]:
        name, rack, position = (titles[title] for title in ("name", "rack", "position"))
        for key, own in grouped((row.cell(name).lower(), row) for row in rows).items():
            if len(own) == 1:
                self._places[key] = name_and_detail(own[0].cell(rack))[0], own[0].cell(position)
        return {name, rack, position}

    def _add(self, a: Sequence[SheetEnd], b: Sequence[SheetEnd], cable_type: str, where: Where) -> None:
        ends = (*a, *b)
        if _OTHER_CABLES.fullmatch(cable_type) or any(_is_of_another_network(end) for end in ends):
            self._skipped.setdefault((where.file, "of other networks"), []).append(where)
        elif not a or not b or not all(end.device and end.port for end in ends):
            self._skipped.setdefault((where.file, "with only one end"), []).append(where)
        else:
            pairs = zip(_halves(a, len(b), where), _halves(b, len(a), where), strict=True)
            self._cables += [SheetRow(near, far, "", False, where) for near, far in pairs]


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def _is_of_another_network(end: SheetEnd) -> bool:
    return end.kind not in _KINDS.values() or (not end.kind and is_other_port(end.port))


def _plain_name(device: str) -> str:
    """Without its asset tag, and without the site that `_ends` puts on a second line."""
    return name_and_detail(device.partition("\n")[0])[0]


def _end(device: str, shown_port: str, rack: str, object_type: str, cell: str) -> SheetEnd:
    port, label = name_and_detail(shown_port.strip())
    kind = _KINDS.get(object_type, object_type)
    return SheetEnd(
        device, port, label if hca_port(label) else "", name_and_detail(rack)[0], kind=kind, cell=cell
    )


def _ends(row: Row, columns: Mapping[str, int]) -> list[SheetEnd]:
    """A cable with several terminations lists them all in each cell, or names what they share once."""
    cells = {what: [text.strip() for text in row.cell(at).split(",")] for what, at in columns.items()}
    count = len(cells["port"])
    if len(cells["device"]) not in (1, count):
        message = f"cell {row.cell_name(columns['device'])} does not name a device for each port"
        raise refusal(row.where, message, "Export the cables from the REST API instead.")
    device, port, rack, site, kind = (
        cells[what] if len(cells[what]) == count else [row.cell(columns[what])] * count for what in _TITLES
    )
    cell = row.cell_name(columns["port"])
    # Two sites may each have a device of one name.
    devices = [f"{name}\n{place}" if name else "" for name, place in zip(device, site, strict=True)]
    return [_end(devices[n], port[n], rack[n], kind[n], cell) for n in range(count)]


def _termination(termination: Mapping[str, Any], cable: object) -> SheetEnd:
    port = termination["object"]
    device = port.get("device") or {}
    name = str(device.get("display") or device.get("name") or "")
    cell = f"of cable {quoted(cable)}"
    return _end(
        name, str(port.get("display") or port.get("name") or ""), "", termination["object_type"], cell
    )


def _lines_of(text: str, count: int) -> Iterator[int]:
    """The line of each cable in the JSON."""
    line, at = 1, 0
    for _ in range(count):
        found = text.find('"a_terminations"', at + 1)
        line, at = line + text.count("\n", at, max(found, at)), max(found, at)
        yield line


def _halves(ends: Sequence[SheetEnd], far_ends: int, where: Where) -> Sequence[SheetEnd]:
    """One switch port with two far ends is split."""
    if len(ends) >= far_ends:
        return ends
    if 2 * len(ends) != far_ends or not all(numeric_port(end.port) for end in ends):
        message = f"this cable joins {counted(len(ends), 'port')} to {far_ends}, in no known order"
        raise refusal(where, message, "Give each leg an interface of its own, or delete the row.")
    return [end._replace(port=f"{end.port}/{half}") for end in ends for half in (1, 2)]
