"""Turn the chosen parts into the links, cables and bundles that are built in one phase."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from ibgen.cabling.backlog import Backlog, Carrier
from ibgen.cabling.bundles import bundle_name
from ibgen.cabling.joints import CageName, Choice, Joint, Piece, Side
from ibgen.cabling.parts import cable_part, module_part
from ibgen.model.devices import Device, Switch
from ibgen.model.hardware import Catalog, FixedCable, HostPort, Socket
from ibgen.model.lookup import Lookup
from ibgen.model.names import leg_name, without_leg
from ibgen.model.wiring import Cable, End, Leg, Link, Part, Plug, Port, Position

#: Makes a named tuple in half the time that its class takes. Every link needs six or seven.
_made = tuple.__new__


@dataclass(frozen=True)
class Schedule:
    """What is built in one phase."""

    links: tuple[Link, ...]
    cables: Mapping[str, Cable]
    plugs: tuple[Plug, ...]
    parts: Mapping[str, Part]


def make_schedule(
    backlog: Backlog, devices: Mapping[str, Device], catalog: Catalog, dead: frozenset[Position]
) -> Schedule:
    """Builds the links between these devices, and leaves the backlog empty."""
    maker = _Maker(devices, catalog)
    links = tuple(
        [maker.link(joint, fabric, own) for joint, fabric, own in backlog.drain() if joint.joins(devices)]
    )
    if dead or any(isinstance(device, Switch) and device.dead for device in devices.values()):
        links = tuple(_marked(link, devices, dead) for link in links)
    return Schedule(links, maker.cables, tuple(maker.plugs.values()), maker.parts)


def _marked(link: Link, devices: Mapping[str, Device], dead: frozenset[Position]) -> Link:
    found = [position.front for position in link.positions if position in dead]
    for port in (link.a, link.b):
        device = devices[port.device]
        if isinstance(device, Switch) and device.dead:
            labels = (device.model.port_label(socket, device.letter) for socket in device.dead)
            if port.name.is_among(labels):
                found.append(port.name)
    return replace(link, dead_at=tuple(found)) if found else link


@lru_cache(maxsize=4096)
def _alone(label: str) -> tuple[str]:
    """Every cable end on a port of this label shares one tuple, which saves memory."""
    return (label,)


class _Maker:
    def __init__(self, devices: Mapping[str, Device], catalog: Catalog) -> None:
        self.cables: dict[str, Cable] = {}
        self.plugs: dict[CageName, Plug] = {}
        self.parts: dict[str, Part] = {}
        self._devices = devices
        self._catalog = catalog
        #: By switch and socket. Switches that are numbered alike share one table.
        self._ib_ports: dict[str, Lookup[Socket, int]] = {}
        tables: dict[tuple[str, bool], Lookup[Socket, int]] = {}
        for name, device in devices.items():
            if isinstance(device, Switch):
                table = Lookup(partial(device.model.ib_port, split_mode=device.split_mode))
                self._ib_ports[name] = tables.setdefault((device.model.name, device.split_mode), table)

    def link(self, joint: Joint, fabric: str, carriers: Sequence[Carrier]) -> Link:
        cable_id, leg, piece, choice = carriers[0]
        is_plain = not (joint.path or leg or len(piece.joints) > 1)
        run_m = joint.run.length_m
        if is_plain:
            self._add_part(piece, piece.joints)
            cables: tuple[str, ...] = (cable_id,)
        else:
            cables = self._add_cables(carriers, fabric)
        if joint.path:
            run_m = round(sum(self.cables[without_leg(name)].run.length_m for name in cables), 2)
        wire, medium, budget = joint.wire, choice.medium, choice.budgets.get(joint)
        a = self._port(joint.sides[0], wire.a_socket, wire.host_port, choice)
        b = self._port(joint.sides[1], wire.b_socket, None, choice)
        link = Link(
            fabric, wire.tier, wire.rail, wire.speed, medium, a, b, run_m, cables, joint.positions, budget
        )
        if is_plain:
            self.cables[cable_id] = self._plain_cable(cable_id, piece, link)
        return link

    def _add_cables(self, carriers: Sequence[Carrier], fabric: str) -> tuple[str, ...]:
        """Their names on the link, from a to b."""
        names = []
        for cable_id, leg, piece, choice in sorted(carriers, key=lambda carrier: carrier[2].place):
            if cable_id not in self.cables:
                self.cables[cable_id] = self._cable(cable_id, piece, choice, fabric)
            names.append(leg_name(cable_id, leg))
        return tuple(names)

    def _port(self, side: Side, socket: Socket | None, host_port: HostPort | None, choice: Choice) -> Port:
        name, cage = place = side.cage
        part = ""
        if module := choice.modules.get(place):
            part = module.name
            if place not in self.plugs:
                self.plugs[place] = _made(
                    Plug, (name, cage, part, module.power_typical_w, module.power_max_w)
                )
                if part not in self.parts:
                    self.parts[part] = module_part(module, self._catalog)
        if host_port:
            return _made(Port, (name, side.label, cage, host_port.ib_port, host_port.hca, part, None))
        assert socket
        return _made(Port, (name, side.label, cage, self._ib_ports[name][socket], "", part, socket))

    def _plain_cable(self, cable_id: str, piece: Piece, link: Link) -> Cable:
        """The cable of one link alone, from device to device."""
        a_name, a_label, a_cage, _, _, a_module, _ = link.a
        b_name, b_label, b_cage, _, _, b_module, _ = link.b
        a, b, stocked = self._devices[a_name], self._devices[b_name], piece.stocked
        a_end = _made(End, (a_name, a.rack, a.u, _alone(a_label), a_cage, a_module))
        b_end = _made(End, (b_name, b.rack, b.u, _alone(b_label), b_cage, b_module))
        bundle = bundle_name(a.rack, b.rack, link.medium)
        return Cable(
            cable_id,
            "direct",
            link.fabric,
            link.tier,
            link.medium,
            stocked.part,
            stocked.length_m,
            piece.run,
            bundle,
            (_made(Leg, (0, a_end, b_end)),),
        )

    def _add_part(self, piece: Piece, members: Iterable[tuple[int, Joint]]) -> None:
        """Its part, and the plugs that come with it."""
        entry = piece.entry
        if entry and piece.stocked.part not in self.parts:
            self.parts[piece.stocked.part] = cable_part(entry, piece.stocked, self._catalog)
        if isinstance(entry, FixedCable):
            for _, joint in members:
                for index, side in enumerate(joint.sides):
                    power_w = entry.head_power_w if index == piece.side else entry.tail_power_w
                    self.plugs[side.cage] = Plug(*side.cage, "", power_w, power_w)

    def _cable(self, cable_id: str, piece: Piece, choice: Choice, fabric: str) -> Cable:
        members = [(leg, joint) for leg, joint in piece.joints if joint.joins(self._devices)]
        first_leg, first = members[0]
        entry, head = piece.entry, None
        spare: tuple[int, ...] = ()
        if first.path and not first_leg:
            legs = [self._patched_leg(piece, 0, first, choice)]
        elif first_leg and entry:
            members.sort(key=lambda member: member[0])
            legs = [
                self._patched_leg(piece, leg, joint, choice)
                if joint.path
                else Leg(leg, *(self._end(side, choice) for side in joint.sides))
                for leg, joint in members
            ]
            head = self._shared_end([joint.sides[piece.side] for _, joint in members], choice)
            spare = tuple(n for n in range(1, entry.legs + 1) if all(n != leg for leg, _ in members))
        else:
            members.sort(key=lambda member: member[1].sides[1].port)
            a, b = [joint.sides[0] for _, joint in members], [joint.sides[1] for _, joint in members]
            legs = [Leg(0, self._shared_end(a, choice), self._shared_end(b, choice))]
        self._add_part(piece, members)
        # A splitter whose legs end in several racks is pulled with its longest leg.
        far = max(range(len(legs)), key=lambda n: members[n][1].run.length_m) if len(legs) > 1 else 0
        return Cable(
            id=cable_id,
            kind=piece.kind,
            fabric=fabric,
            tier=first.wire.tier,
            medium=choice.medium,
            part=piece.stocked.part,
            length_m=piece.stocked.length_m,
            run=piece.run,
            bundle=bundle_name(legs[far].a.rack, legs[far].b.rack, choice.medium),
            legs=tuple(legs),
            head=head,
            spare_legs=spare,
        )

    def _patched_leg(self, piece: Piece, leg: int, joint: Joint, choice: Choice) -> Leg:
        hop, place = joint.path[piece.place], piece.place
        if piece.kind == "trunk":
            return Leg(0, *(self._panel_end(first, "R", hop.connectors) for first in hop.first))
        a = (
            self._panel_end(joint.positions[place - 1], "F", 1)
            if place
            else self._end(joint.sides[0], choice)
        )
        if place < len(joint.positions):
            return Leg(leg, a, self._panel_end(joint.positions[place], "F", 1))
        return Leg(leg, a, self._end(joint.sides[1], choice))

    def _end(self, side: Side, choice: Choice) -> End:
        name, cage = side.cage
        device, module = self._devices[name], choice.modules.get(side.cage)
        return End(name, device.rack, device.u, _alone(side.label), cage, module.name if module else "")

    def _shared_end(self, sides: Sequence[Side], choice: Choice) -> End:
        """One plug for several ports of a cage."""
        return self._end(sides[0], choice)._replace(ports=tuple([side.label for side in sides]))

    def _panel_end(self, first: Position, face: str, count: int) -> End:
        panel = self._devices[first.panel]
        return End(
            panel.name, panel.rack, panel.u, tuple(f"{face}{first.number + n}" for n in range(count)), "", ""
        )
