"""Switches, panels and hosts drawn as they look, with what is plugged into each port."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Socket
from ibgen.model.plan import Plan
from ibgen.model.words import natural
from ibgen.outputs._marks import marked_sheet, page_room_pt, with_number
from ibgen.outputs._racks import downward, slot_of
from ibgen.outputs.cabling.elevations import ROLE_FILLS
from ibgen.outputs.cabling.occupancy import (
    Cabled,
    Plugged,
    Sides,
    cabled_ports,
    idle_sockets,
    idle_state,
    kept_ports,
    panel_sides,
    spare_leg_sockets,
)
from ibgen.rendering.workbook import HEADING, PAGE_WIDTH, Column, Sheet, Style, Styled, StyledRow
from ibgen.rendering.workbook.fit import tallest_pt

_PORT = Style(size_pt=8, align="center", top=True, wrap=True)
_FREE = _PORT._replace(color="595959")
_BARRED = _PORT._replace(fill="BFBFBF")
_LEADS_TO = {role: _PORT._replace(fill=fill) for role, fill in ROLE_FILLS.items()}
_STRIP = Style(size_pt=9, bold=True, align="center", fill="404040", color="FFFFFF", shrink=True)
#: The height that the titles leave of a landscape page at full scale.
_ROOM_PT = 435
_HEADING = HEADING._replace(shrink=True)
_HEADING_PT = 24
#: A wider face is drawn in parts, so that it prints at full scale.
_MOST_ACROSS = 18
_STRIP_PT = 13
#: Cells this wide have room for larger text.
_ROOMY, _ROOMY_PT = 11.5, 9
_PORT_NOTE = "Port, far device, far port, and the cable that plugs in here."
_CAGE_NOTE = "Within a cage, go by the port numbers on the hardware."
_REVERSED_NOTE = "In even cages the two ports are reversed, as on the hardware."
_HOST_NOTE = "The cages are in the order of their names, so go by the names on the hardware."
_PANEL_NOTE = (
    "Front: the cord or jumper, and the device and port at its other end. "
    "Rear, drawn as seen from behind: the trunk, its connector, and where that ends."
)


@dataclass(frozen=True, slots=True)
class Usage:
    """One face in the index."""

    device: Device
    tab: str
    ports: int
    used: int
    free: int


#: One row of cages or positions: their names, then rows of what is in them. None is a gap.
_Band = list[list[Styled | None]]
_Box = Switch | Panel | Host


class _Face(NamedTuple):
    """A face, or the part of it that is drawn under one heading."""

    title: str
    #: The rows that show each row of cages or positions.
    bands: list[list[StyledRow]]
    #: The height of what should follow on the same page.
    followed_pt: float = 0

    @property
    def height_pt(self) -> float:
        return _HEADING_PT + sum(row.height_pt for band in self.bands for row in band)


class Faces:
    """The faces of a plan, one tab for each rack and model."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._kept = kept_ports(plan)
        self.sides = panel_sides(plan)
        self._room_pt = page_room_pt(plan, _ROOM_PT)
        #: How a port names each far device, and the style that it takes from it.
        self._far = {name: (_named(plan, name), _LEADS_TO[d.role]) for name, d in plan.devices.items()}
        #: Filled by `sheets`.
        self.usage: list[Usage] = []

    def sheets(self, racks: Sequence[str], with_hosts: bool = False) -> list[Sheet]:
        """A generic host is never drawn, since the catalog does not know its ports."""
        groups: dict[str, dict[str, list[_Box]]] = {rack: defaultdict(list) for rack in racks}
        boxes: list[_Box] = [*self._plan.panels.values(), *self._plan.switches.values()]
        if with_hosts:
            boxes += [host for host in self._plan.hosts.values() if not host.model.generic]
        for device in sorted(boxes, key=lambda device: downward(self._plan.racks[device.rack], device.u)):
            if device.rack in groups:
                groups[device.rack][device.model.name].append(device)
        return [self._sheet(devices) for models in groups.values() for devices in models.values()]

    def _sheet(self, devices: Sequence[_Box]) -> Sheet:
        first = devices[0]
        tab = f"{first.rack} {first.model.name}"
        whole = max(map(_sockets_across, devices))
        across = math.ceil(whole / math.ceil(whole / _MOST_ACROSS))
        width = round(min(18, PAGE_WIDTH / across), 1)
        faces: list[_Face] = []
        for device in devices:
            if isinstance(device, Switch):
                sides = [self._switch(device, tab)]
            elif isinstance(device, Host):
                sides = [self._host(device)]
            else:
                sides = self._panel(device, tab, whole)
            parts = [_parts(heading, bands, across, width) for heading, bands in sides]
            faces += _together(parts, self._room_pt)
        title = f"Rack {first.rack}, {first.model.title} faces"
        columns = [Column(width=width, style=_PORT)] * across
        rows = _paged(faces, across, self._room_pt)
        return marked_sheet(self._plan, tab, columns, rows, title=title, notes=[_note(first)])

    def _switch(self, switch: Switch, tab: str) -> tuple[str, list[_Band]]:
        model = switch.model
        cabled = {use.near.socket: use for use in cabled_ports(self._plan, switch.name) if use.near.socket}
        idle = idle_sockets(switch, self._kept.get(switch.name, {}))
        spare = spare_leg_sockets(self._plan, switch, cabled.values())
        split = frozenset(socket[:2] for socket in (*cabled, *idle, *spare) if socket.half)
        bands: list[_Band] = []
        ports = free = 0
        for top in range(1, min(model.face_rows, model.cages) + 1):
            cages = range(top, model.cages + 1, model.face_rows)
            bands.append([_strip([f"cage {model.cage_label(cage, switch.letter)}" for cage in cages])])
            for row in _socket_rows(cages, model.cage_type.ports, model.even_cages_reversed, split):
                cells: list[Styled | None] = []
                for socket, down in row:
                    if use := cabled.get(socket):
                        text, style = self._cabled(use)
                    else:
                        state = idle_state(socket, idle, spare)
                        text = f"{model.port_label(socket, switch.letter)}\n{state}"
                        style = _BARRED if state in ("dead", "reserved") else _FREE
                        if down and state.startswith("free"):
                            free += 1
                    if down:
                        ports += 1
                    cells.append(Styled(text, style, 1, down) if down else Styled(None, style))
                bands[-1].append(cells)
        if model.management_socket and (use := cabled.get(model.management_socket)):
            ports += 1
            bands.append([_strip(["management port"]), [Styled(*self._cabled(use))]])
        self.usage.append(Usage(switch, tab, ports, len(cabled), free))
        return _title(switch, _use_text(switch, list(cabled.values()), ports)), bands

    def _cabled(self, use: Cabled) -> tuple[str, Style]:
        via = f"\nvia U{self._plan.devices[use.via.panel].u} F{use.via.number}" if use.via else ""
        far, style = self._far[use.far.device]
        return f"{use.near.label}\n{far}\n{use.far.label}\n{with_number(self._plan, use.cable)}{via}", style

    def _host(self, host: Host) -> tuple[str, list[_Band]]:
        cabled = {use.near.label: use for use in cabled_ports(self._plan, host.name)}
        kept = self._kept.get(host.name, {})
        ports = sorted(host.model.all_ports, key=lambda port: (natural(port.cage), port.cage_port))
        cages = grouped((port.cage, port.label) for port in ports)
        band = [_strip(list(cages))]
        for labels in zip_longest(*cages.values()):
            band.append([])
            for label in labels:
                if label in cabled:
                    band[-1].append(Styled(*self._cabled(cabled[label])))
                elif label:
                    state = f"kept for {kept[label]}" if label in kept else "no cable"
                    band[-1].append(Styled(f"{label}\n{state}", _FREE))
                else:
                    band[-1].append(None)
        slot = f"slot {host.slot}, " if host.slot else ""
        return _title(host, slot + _use_text(host, list(cabled.values()), len(ports))), [band]

    def _panel(self, panel: Panel, tab: str, across: int) -> list[tuple[str, list[_Band]]]:
        sides = self.sides[panel.name]
        used = sum(1 for position in sides if position.front)
        self.usage.append(Usage(panel, tab, len(sides), used, len(sides) - used))
        front: list[_Band] = []
        rear: list[_Band] = []
        for start in range(0, len(sides), across):
            row = sides[start : start + across]
            numbers = range(start + 1, start + len(row) + 1)
            front.append([_strip([f"F{n}" for n in numbers]), [self._front(position) for position in row]])
            gap = [None] * (across - len(row))
            trunks = [_rear(self._plan, position.rear) for position in row[::-1]]
            rear.append([[*gap, *_strip([f"R{n}" for n in numbers[::-1]])], [*gap, *trunks]])
        return [
            (_title(panel, f"FRONT, {used} of {len(sides)} positions in use"), front),
            (_title(panel, "REAR, seen from behind"), rear),
        ]

    def _front(self, position: Sides) -> Styled:
        if not position.front:
            return Styled(position.state, _FREE)
        text = "\n".join(
            f"{with_number(self._plan, cord.cable)}\n{self._far[cord.far.device][0]}\n{cord.far_port}"
            for cord in position.front
        )
        return Styled(text, self._far[position.front[0].far.device][1])


@lru_cache(maxsize=64)
def _socket_rows(
    cages: range, ports: int, reverse_even: bool, split: frozenset[tuple[int, int]]
) -> list[list[tuple[Socket, int]]]:
    """The cells that draw a row of cages, each with the rows it spans: 0 where the cell above covers it."""
    rows = []
    for place in range(1, ports + 1):
        row = [(cage, ports + 1 - place if reverse_even and cage % 2 == 0 else place) for cage in cages]
        spans = (1,) if split.isdisjoint(row) else (2, 0)
        for half, down in enumerate(spans, 1):
            rows.append(
                [(Socket(*port, half), 1) if port in split else (Socket(*port), down) for port in row]
            )
    return rows


def _sockets_across(device: _Box) -> int:
    if isinstance(device, Host):
        return len({port.cage for port in device.model.all_ports})
    sockets = device.model.cages if isinstance(device, Switch) else device.model.positions
    return math.ceil(sockets / device.model.face_rows)


def _note(device: _Box) -> str:
    if isinstance(device, Switch):
        return f"{_PORT_NOTE} {_REVERSED_NOTE if device.model.even_cages_reversed else _CAGE_NOTE}"
    return f"{_PORT_NOTE} {_HOST_NOTE}" if isinstance(device, Host) else _PANEL_NOTE


def _named(plan: Plan, device: str) -> str:
    slot = slot_of(plan, device)
    return f"{device}\nslot {slot}" if slot else device


def _use_text(device: Device, uses: Sequence[Cabled], ports: int) -> str:
    fitted = ", ".join(sorted({use.near.module for use in uses} - {""}))
    modules = f", modules {fitted}" if fitted else ""
    return f"ports at the {device.face}, {len(uses)} of {ports} ports in use{modules}"


def _rear(plan: Plan, trunks: Sequence[Plugged]) -> Styled:
    text = "\n".join(
        f"{with_number(plan, t.cable)}\nno. {t.connector}\n{t.far.rack} U{t.far.u}\n{t.far_port}"
        for t in trunks
    )
    return Styled(text, _LEADS_TO["panel"]) if trunks else Styled("free", _FREE)


def _title(device: Device, details: str) -> str:
    return f"{device.name}, rack {device.rack} U{device.u}: {details}"


def _strip(labels: Sequence[str]) -> list[Styled | None]:
    return [Styled(label, _STRIP) for label in labels]


def _parts(title: str, bands: Sequence[_Band], across: int, width: float) -> list[_Face]:
    """A face cut into parts of `across` columns, from the left. Each part keeps all the rows."""
    starts = range(0, max(len(band[0]) for band in bands), across)
    names = {1: [""], 2: [" (left half)", " (right half)"]}.get(len(starts)) or [
        f" (part {number} of {len(starts)}, from the left)" for number in range(1, len(starts) + 1)
    ]
    faces = []
    for start, name in zip(starts, names, strict=True):
        drawn = []
        for strip, *rows in ([row[start : start + across] for row in band] for band in bands):
            if any(strip):
                drawn.append([StyledRow(strip, height_pt=_STRIP_PT), *(_fitted(row, width) for row in rows)])
        faces.append(_Face(title + name, drawn))
    return faces


def _fitted(cells: Sequence[Styled | None], width: float) -> StyledRow:
    """A row as high as its longest cell."""
    if width >= _ROOMY:
        cells = [cell and Styled(cell.value, _larger(cell.style), down=cell.down) for cell in cells]
    texts = [str(cell.value) for cell in cells if cell]
    return StyledRow(cells, height_pt=tallest_pt(texts, _larger(_PORT) if width >= _ROOMY else _PORT, width))


@cache
def _larger(style: Style) -> Style:
    return style._replace(size_pt=_ROOMY_PT)


def _together(sides: Sequence[Sequence[_Face]], room_pt: float) -> Iterator[_Face]:
    """Ask for one page for a whole device, or failing that for each of its sides."""
    faces = [face for side in sides for face in side]
    fits = sum(face.height_pt for face in faces) <= room_pt
    pages = [faces] if fits else sides
    for first, *others in pages:
        yield first._replace(followed_pt=sum(face.height_pt for face in others))
        yield from others


def _paged(faces: Iterable[_Face], across: int, room_pt: float) -> Iterator[StyledRow]:
    """Start a new page wherever a face would be cut. One taller than a page is cut between its bands."""
    used_pt = 0.0
    for face in faces:
        for index, band in enumerate(face.bands):
            band_pt = sum(row.height_pt for row in band)
            wanted_pt = band_pt if index else face.height_pt + face.followed_pt
            turn = used_pt + wanted_pt > room_pt
            if turn or not index:
                heading = Styled(f"{face.title} (continued)" if index else face.title, _HEADING, across)
                yield StyledRow([heading], height_pt=_HEADING_PT, new_page=turn)
                used_pt = _HEADING_PT + (0 if turn else used_pt)
            used_pt += band_pt
            yield from band
