"""Turn the chosen parts into the links, cables and bundles that are built in one phase."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ibgen.cabling.bundles import bundle_name
from ibgen.cabling.joints import CageName, Choice, Joint, Piece, Side
from ibgen.cabling.parts import cable_part, module_part
from ibgen.model.devices import Device, Switch
from ibgen.model.hardware import Catalog, FixedCable
from ibgen.model.names import leg_name
from ibgen.model.wiring import Cable, End, Leg, Link, Part, Plug, Port, Position


@dataclass(frozen=True)
class Schedule:
    links: tuple[Link, ...]
    cables: Mapping[str, Cable]
    plugs: tuple[Plug, ...]
    parts: Mapping[str, Part]


def make_schedule(
    built: Mapping[Joint, str],
    choices: Sequence[Choice],
    ids: Sequence[str],
    devices: Mapping[str, Device],
    catalog: Catalog,
    dead: frozenset[Position],
) -> Schedule:
    """`built` gives the fabric of each link to build, in order. `ids` follow the pieces of the choices."""
    paths: dict[Joint, list[tuple[int, int, str, Piece]]] = {joint: [] for joint in built}
    choice_of: dict[Joint, Choice] = {}
    next_id = iter(ids)
    for choice in choices:
        for piece, cable_id in zip(choice.pieces, next_id, strict=False):
            for leg, joint in piece.joints:
                if joint in paths:
                    paths[joint].append((piece.place, leg, cable_id, piece))
                    choice_of[joint] = choice
    maker = _Maker(built, devices, catalog)
    links = tuple(maker.link(joint, choice_of[joint], path) for joint, path in paths.items())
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
    def __init__(self, built: Mapping[Joint, str], devices: Mapping[str, Device], catalog: Catalog) -> None:
        self.cables: dict[str, Cable] = {}
        self.plugs: dict[CageName, Plug] = {}
        self.parts: dict[str, Part] = {}
        self._built = built
        self._devices = devices
        self._catalog = catalog

    def link(self, joint: Joint, choice: Choice, path: list[tuple[int, int, str, Piece]]) -> Link:
        if len(path) > 1:
            path.sort(key=lambda step: step[0])
        for _, _, cable_id, piece in path:
            if cable_id not in self.cables:
                self.cables[cable_id] = self._cable(cable_id, piece, choice, self._built[joint])
        wire = joint.wire
        return Link(
            fabric=self._built[joint],
            tier=wire.tier,
            rail=wire.rail,
            speed=wire.speed,
            medium=choice.medium,
            a=self._port(joint, 0, choice),
            b=self._port(joint, 1, choice),
            run_m=round(sum(step[3].run.length_m for step in path), 2) if joint.path else joint.run.length_m,
            cables=tuple([leg_name(cable_id, leg) for _, leg, cable_id, _ in path]),
            positions=joint.positions,
            budget=choice.budgets.get(joint),
        )

    def _port(self, joint: Joint, index: int, choice: Choice) -> Port:
        side, wire = joint.sides[index], joint.wire
        name, cage = side.cage
        part = ""
        if module := choice.modules.get(side.cage):
            part = module.name
            if side.cage not in self.plugs:
                self.plugs[side.cage] = Plug(name, cage, part, module.power_typical_w, module.power_max_w)
            if part not in self.parts:
                self.parts[part] = module_part(module, self._catalog)
        socket = wire.b_socket if index else wire.a_socket
        device = self._devices[name]
        if socket and isinstance(device, Switch):
            return Port(
                name, side.label, cage, device.model.ib_port(socket, device.split_mode), "", part, socket
            )
        assert wire.host_port
        return Port(name, side.label, cage, wire.host_port.ib_port, wire.host_port.hca, part, None)

    def _cable(self, cable_id: str, piece: Piece, choice: Choice, fabric: str) -> Cable:
        members = list(piece.joints)
        if len(members) > 1:
            members = [(leg, joint) for leg, joint in members if joint in self._built]
        first_leg, first = members[0]
        entry, head = piece.entry, None
        spare: tuple[int, ...] = ()
        if first.path and not first_leg:
            legs = [self._patched_leg(piece, 0, first, choice)]
        elif len(members) == 1 and not first_leg:
            legs = [Leg(0, self._end(first.sides[:1], choice), self._end(first.sides[1:], choice))]
        elif first_leg and entry:
            members.sort(key=lambda member: member[0])
            legs = [
                self._patched_leg(piece, leg, joint, choice)
                if joint.path
                else Leg(leg, *(self._end([side], choice) for side in joint.sides))
                for leg, joint in members
            ]
            head = self._end([joint.sides[piece.side] for _, joint in members], choice)
            spare = tuple(n for n in range(1, entry.legs + 1) if all(n != leg for leg, _ in members))
        else:
            members.sort(key=lambda member: member[1].sides[1].port)
            a, b = [joint.sides[0] for _, joint in members], [joint.sides[1] for _, joint in members]
            legs = [Leg(0, self._end(a, choice), self._end(b, choice))]
        if entry and piece.stocked.part not in self.parts:
            self.parts[piece.stocked.part] = cable_part(entry, piece.stocked, self._catalog)
        if isinstance(entry, FixedCable):
            for _, joint in members:
                for index, side in enumerate(joint.sides):
                    power_w = entry.head_power_w if index == piece.side else entry.tail_power_w
                    self.plugs[side.cage] = Plug(*side.cage, "", power_w, power_w)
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
            else self._end(joint.sides[:1], choice)
        )
        if place < len(joint.positions):
            return Leg(leg, a, self._panel_end(joint.positions[place], "F", 1))
        return Leg(leg, a, self._end(joint.sides[1:], choice))

    def _end(self, sides: Sequence[Side], choice: Choice) -> End:
        name, cage = key = sides[0].cage
        device, module = self._devices[name], choice.modules.get(key)
        labels = tuple([side.label for side in sides]) if len(sides) > 1 else _alone(sides[0].label)
        return End(name, device.rack, device.u, labels, cage, module.name if module else "")

    def _panel_end(self, first: Position, face: str, count: int) -> End:
        panel = self._devices[first.panel]
        return End(
            panel.name, panel.rack, panel.u, tuple(f"{face}{first.number + n}" for n in range(count)), "", ""
        )
