"""A plan's ports and cables as NetBox holds them.

NetBox 4.6 imports one termination for each end of a cable, so there a cable is a row for each of its links.
From 4.7 it is one row. A profile pairs the ends of a twin cable or a splitter. No profile has the connectors
of a large trunk, so a trunk ends on one rear port, which has a position for each connector.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Literal, NamedTuple

from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN, HostPort, Socket, Speed
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import End, Link, Port, Position
from ibgen.rendering.files import Cell

Fields = Mapping[str, Cell]
PortKind = Literal["dcim.interface", "dcim.frontport", "dcim.rearport"]
INTERFACE: PortKind = "dcim.interface"
FRONT: PortKind = "dcim.frontport"
REAR: PortKind = "dcim.rearport"
STATUS = "planned"

_GENERATIONS = ("sdr", "ddr", "qdr", "fdr10", "fdr", "edr", "hdr", "ndr", "xdr")
_TWO_LANE_GENERATIONS = ("hdr", "ndr", "xdr")
_CABLE_TYPES = {
    "dac": "dac-passive",
    "acc": "dac-active",
    "aoc": "aoc",
    "multimode": "mmf",
    "single-mode": "smf",
}
_GRADED_TYPES = ("mmf-om1", "mmf-om2", "mmf-om3", "mmf-om4", "mmf-om5", "smf-os1", "smf-os2")
#: By the number of links. A profile may have connectors to spare.
_PROFILES = {1: "", 2: "trunk-2c1p", 3: "trunk-4c1p", 4: "trunk-4c1p"}
_NAME_LENGTH = 100


class Termination(NamedTuple):
    device: str
    kind: PortKind
    name: str


class PortObject(NamedTuple):
    end: Termination
    fields: Fields
    owner: Device
    #: The plan's port. None on a panel.
    source: HostPort | Socket | None


class CableObject(NamedTuple):
    #: The nth termination of one side is joined to the nth of the other.
    a: tuple[Termination, ...]
    b: tuple[Termination, ...]
    fields: Fields


class Wiring:
    def __init__(self, plan: Plan, fixed_panels: Collection[str]) -> None:
        self._plan = plan
        self._whole = plan.exports.netbox.whole_cables
        self._fixed_panels = fixed_panels
        self._cable_type = cache(self._type)

    @cached_property
    def ports(self) -> list[PortObject]:
        return list(self.each_port(self._plan.devices.values()))

    @cached_property
    def cables(self) -> list[CableObject]:
        return list(self.each_cable())

    def each_port(self, devices: Iterable[Device]) -> Iterator[PortObject]:
        for device in devices:
            yield from self._panel_ports(device) if isinstance(device, Panel) else self._interfaces(device)

    def each_cable(self) -> Iterator[CableObject]:
        hops = (hop for link in self._plan.links for hop in self._hops(link))
        if not self._whole:
            yield from (CableObject((a,), (b,), self._fields(label)) for label, a, b in hops)
            return
        # A link with no cable recorded has no label, and is a row of its own.
        for shared in grouped((without_leg(hop[0]) or hop, hop) for hop in hops).values():
            ends = list(dict.fromkeys((a, b) for _, a, b in shared))
            if len(ends) in _PROFILES:
                fields = self._fields(without_leg(shared[0][0]), _PROFILES[len(ends)])
                yield CableObject(tuple(a for a, _ in ends), tuple(b for _, b in ends), fields)
            else:
                yield from (CableObject((a,), (b,), self._fields(label)) for label, a, b in shared)

    def _hops(self, link: Link) -> Iterator[tuple[str, Termination, Termination]]:
        """Each cable of a link, between the stops around it. Only a trunk ends behind a panel."""
        if not link.positions:
            yield "".join(link.cables), self._interface(link.a), self._interface(link.b)
            return
        stops: list[Port | Position] = [link.a, *link.positions, link.b]
        for label, a, b in zip(link.cables, stops[:-1], stops[1:], strict=True):
            cable = self._plan.cables.get(without_leg(label))
            behind = cable is not None and cable.kind == "trunk"
            yield label, self._termination(a, behind), self._termination(b, behind)

    def _interface(self, port: Port) -> Termination:
        device = self._plan.devices[port.device]
        return Termination(device.chassis, INTERFACE, _interface_name(device, port.label))

    def _termination(self, stop: Port | Position, behind: bool) -> Termination:
        if isinstance(stop, Port):
            return self._interface(stop)
        if not behind:
            return Termination(stop.panel, FRONT, f"F{stop.number}")
        trunk = self._trunk_ends.get((stop.panel, f"R{stop.number}"))
        return Termination(stop.panel, REAR, trunk.port if trunk else f"R{stop.number}")

    @cached_property
    def _trunk_ends(self) -> Mapping[tuple[str, str], End]:
        """The trunk ends that are one rear port, by panel and the label of each of their positions."""
        found: dict[tuple[str, str], End] = {}
        for cable in self._plan.cables.values():
            if self._whole and cable.kind == "trunk":
                _, *ends = cable.legs[0]
                if not any(end.device in self._fixed_panels for end in ends):
                    found |= {(end.device, label): end for end in ends for label in end.ports}
        return found

    def _fields(self, label: str, profile: str = "") -> Fields:
        cable = self._plan.cables.get(without_leg(label))
        kind, length_m, unit, about = "", None, "", ""
        if cable and cable.part != UNKNOWN:
            kind, length_m, unit = self._cable_type(cable.medium, cable.part), cable.length_m, "m"
            about = cable.part + (", length assumed" if cable.run.assumed else "")
        fields: dict[str, Cell] = {
            "type": kind,
            "status": STATUS,
            "label": label,
            "length": length_m,
            "length_unit": unit,
            "description": about,
        }
        if self._whole:
            bundle = bundle_name(self._plan, cable.bundle) if cable and cable.bundle else ""
            fields |= {"profile": profile, "bundle": bundle}
        return fields

    def _type(self, medium: str, part: str) -> str:
        plain = _CABLE_TYPES.get(medium, "")
        graded = f"{plain}-{self._plan.parts[part].specs.get('grade', '').lower()}"
        return graded if graded in _GRADED_TYPES else plain

    def _interfaces(self, device: Device) -> Iterator[PortObject]:
        used = {
            end.label: (end, link)
            for link in self._plan.links_at[device.name]
            for end in (link.a, link.b)
            if end.device == device.name
        }
        for source, label, best, why in _ports(device, used):
            hca = source.hca if isinstance(source, HostPort) else ""
            if label in used:
                end, link = used[label]
                about = f"{link.fabric}, IB port {end.ib_port}" + (f", {end.module}" if end.module else "")
                speed = link.speed
                kbps = None if speed.generation == UNKNOWN else speed.gbps * 1_000_000
                enabled = "true"
            else:
                about, speed, kbps, enabled = why, best, None, "false" if why else "true"
            rate = _rate(speed.generation, speed.lanes, self._whole)
            fields = {"label": hca, "type": rate, "speed": kbps, "enabled": enabled, "description": about}
            name = _interface_name(device, label)
            yield PortObject(Termination(device.chassis, INTERFACE, name), fields, device, source)

    def _panel_ports(self, panel: Panel) -> Iterator[PortObject]:
        """Where a trunk is one rear port, a position comes with its trunk: a front port needs a rear."""
        connector = panel.model.connector.lower()
        kind = next((kind for kind in ("mpo", "lc") if connector.startswith(kind)), "other")
        for number in range(1, panel.model.positions + 1):
            label = f"R{number}"
            trunk = self._trunk_ends.get((panel.name, label))
            rear, shared = (trunk.port, trunk.ports) if trunk else (label, (label,))
            if trunk or not self._whole or Position(panel.name, number) in self._patched:
                if label == shared[0]:
                    fields: Fields = {"type": kind, "positions": len(shared)}
                    yield PortObject(Termination(panel.name, REAR, rear), fields, panel, None)
                fields = {
                    "type": kind,
                    "positions": 1,
                    "rear_port": rear,
                    "rear_port_position": shared.index(label) + 1,
                }
                yield PortObject(Termination(panel.name, FRONT, f"F{number}"), fields, panel, None)

    @cached_property
    def _patched(self) -> frozenset[Position]:
        return frozenset(position for link in self._plan.links for position in link.positions)


def bundle_name(plan: Plan, bundle: str) -> str:
    """Bundles belong to no site, so the plan's name keeps them apart."""
    return f"{plan.name} {bundle}"[-_NAME_LENGTH:]


@cache
def _rate(generation: str, lanes: int, with_width: bool) -> str:
    """A type with no width names the rate of one lane."""
    generation = generation.lower()
    if generation not in _GENERATIONS:
        return "other"
    if with_width and (lanes == 4 or (lanes == 2 and generation in _TWO_LANE_GENERATIONS)):
        return f"infiniband-{generation}-{lanes}x"
    return f"infiniband-{generation}"


def _ports(
    device: Device, used: Mapping[str, tuple[Port, Link]]
) -> Iterator[tuple[HostPort | Socket, str, Speed, str]]:
    """Each port with its label and best speed, and why it must stay unused. A split port is its halves."""
    if isinstance(device, Host):
        for port in device.model.all_ports:
            yield port, port.label, port.speeds[0], ""
    elif isinstance(device, Switch):
        model = device.model
        barred = dict.fromkeys(device.reserved, "reserved") | dict.fromkeys(device.dead, "dead")
        split = {end.socket._replace(half=0) for end, _ in used.values() if end.socket and end.socket.half}
        for cage in range(1, model.cages + 1):
            for whole in model.sockets(cage):
                sockets = [whole._replace(half=half) for half in (1, 2)] if whole in split else [whole]
                for socket in sockets:
                    why = barred.get(socket, barred.get(whole, ""))
                    yield socket, model.port_label(socket, device.letter), model.speeds[0], why
        if model.management_port and model.management_socket and device.management_cabled:
            yield model.management_socket, model.management_port.label, model.management_port.speeds[0], ""


def _interface_name(device: Device, label: str) -> str:
    """Unique within the chassis, even where the devices in it label their ports alike."""
    if isinstance(device, Switch):
        alike = device.letter and "{letter}" not in device.model.port_pattern
        return f"{device.letter}:{label}" if alike else label
    return label if device.chassis == device.name else f"{device.name}:{label}"
