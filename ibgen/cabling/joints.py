"""A link with everything that the choice of its parts depends on."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from ibgen.cabling.ports import Ported
from ibgen.floor.placement import Placement
from ibgen.floor.runs import Runs
from ibgen.inventory.spec import PanelSpec
from ibgen.model.floor import Run
from ibgen.model.hardware import CageType, Fiber, FixedCable, Module, Socket, Stocked
from ibgen.model.issued import Issued, IssuedLink
from ibgen.model.kinds import CableKind, Medium
from ibgen.model.lookup import Lookup
from ibgen.model.names import without_leg
from ibgen.model.wiring import Budget, PortName, Position
from ibgen.topology.design import Blueprint, Wire

#: A device and a cage label.
CageName = tuple[str, str]
#: A `Side` without its device.
_Labels = tuple[str, str, CageType, int, int]


@dataclass(slots=True)
class Side:
    """One end of a link."""

    cage: CageName
    label: str
    cage_type: CageType
    #: Which port of the cage, from 1, and which half of that port, or 0.
    port: int
    half: int

    @property
    def name(self) -> PortName:
        return PortName(self.cage[0], self.label)

    @property
    def slot(self) -> int:
        """Its place among the cage's links, from 1."""
        return 2 * self.port - 2 + self.half if self.half else self.port

    def __str__(self) -> str:
        return f"{self.cage[0]}:{self.label}"


@dataclass(eq=False, slots=True)
class Hop:
    """One cable of a path through panels, with no part yet. A trunk or a splitter carries several links."""

    kind: CableKind
    spec: PanelSpec
    run: Run
    legs: int = 1
    #: A trunk takes so many consecutive positions of two panels, from these first ones on.
    connectors: int = 1
    first: tuple[Position, ...] = ()
    #: A trunk's id in the lock.
    issued_id: str = ""
    joints: list["Joint"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Joint:
    """A link that has its ports and its run, but no parts yet."""

    wire: Wire
    sides: tuple[Side, Side]
    racks: tuple[str, str]
    #: From device to device.
    run: Run
    #: The issued link that it continues, in place or moved.
    issued_link: IssuedLink | None = None
    #: Its way through panels, with a position between each hop and the next. Empty for a direct link.
    path: tuple[Hop, ...] = ()
    positions: tuple[Position, ...] = ()

    @property
    def stays(self) -> bool:
        issued = self.issued_link
        return issued is not None and (issued.a, issued.b) == (self.sides[0].name, self.sides[1].name)

    def joins(self, devices: Container[str]) -> bool:
        return self.wire.a in devices and self.wire.b in devices

    def issued_cable(self, place: int) -> str:
        """The id of the issued cable at this place on the path, if the path is as long."""
        cables = self.issued_link.cables if self.issued_link else ()
        return without_leg(cables[place]) if len(cables) == (len(self.path) or 1) else ""


@dataclass(slots=True)
class Piece:
    """A cable that has its part but no id yet."""

    kind: CableKind
    #: None where the part is unknown.
    entry: FixedCable | Fiber | None
    stocked: Stocked
    run: Run
    #: Its links, each with its leg. The leg is 0 unless it is a splitter.
    joints: tuple[tuple[int, Joint], ...]
    #: The side of a splitter's head or of a cord's device.
    side: int = 0
    #: Its index among a link's cables.
    place: int = 0


@dataclass(eq=False, slots=True)
class Choice:
    """The parts of a set of links."""

    medium: Medium
    joints: Sequence[Joint]
    pieces: list[Piece]
    modules: Mapping[CageName, Module]
    budgets: dict[Joint, Budget]


def ends_together(joints: Sequence[Joint]) -> bool:
    """A splitter's legs are short, so it fits only links that end in one rack."""
    return all(joint.racks == joints[0].racks for joint in joints)


def make_joints(fabric: Ported, placement: Placement, runs: Runs, lock: Issued) -> list[Joint]:
    """The links of every phase. An absent node has none."""
    switches, spots = fabric.design.switches, placement.spots
    # Switches of one model and letter label their ports alike.
    tables: dict[tuple[str, str], Lookup[Socket, _Labels]] = {}
    labels_on = {
        name: tables.setdefault((switch.tier.model.name, switch.letter), Lookup(partial(_labels, switch)))
        for name, switch in switches.items()
    }

    def side(name: str, socket: Socket | None) -> Side:
        assert socket
        cage, label, cage_type, port, half = labels_on[name][socket]
        return Side((name, cage), label, cage_type, port, half)

    joints = []
    present = [wire for wire in fabric.wires if not wire.absent]
    # Runs outlive the joints. Made in between them, they would keep their memory from being used again.
    direct = [runs.direct(wire.a, wire.b) for wire in present]
    for wire, run in zip(present, direct, strict=True):
        a, b = wire.a, wire.b
        if port := wire.host_port:
            lower = Side((a, port.cage), port.label, port.cage_type, port.cage_port, 0)
        else:
            lower = side(a, wire.a_socket)
        joints.append(Joint(wire, (lower, side(b, wire.b_socket)), (spots[a].rack, spots[b].rack), run))
    if lock.links:
        _find_issued(joints, lock)
    return joints


def _labels(switch: Blueprint, socket: Socket) -> _Labels:
    model = switch.tier.model
    cage = model.cage_label(socket.cage, switch.letter)
    return cage, switch.label(socket), model.cage_type, socket.port, socket.half


def _find_issued(joints: list[Joint], lock: Issued) -> None:
    """A link continues the one that had its lower end, or else its upper end and its devices."""
    for joint in joints:
        joint.issued_link = lock.links.get(joint.sides[0].name)
    continued = {joint.issued_link.a for joint in joints if joint.issued_link}
    by_upper = {(link.a.device, link.b): link for link in lock.links.values() if link.a not in continued}
    for joint in joints:
        joint.issued_link = joint.issued_link or by_upper.get((joint.wire.a, joint.sides[1].name))
