"""What a lock records: the decisions that a later plan must keep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ibgen.model.grouping import grouped
from ibgen.model.hardware import SwitchModel
from ibgen.model.kinds import CableKind, Face, Medium, Role, Tier
from ibgen.model.names import without_leg
from ibgen.model.wiring import PortName, Position


@dataclass(frozen=True, slots=True)
class Seat:
    """A node's slot in one fabric."""

    #: For each of its ports, the leaf's number in its leaf group, from 1.
    leaves: tuple[int, ...]
    #: Its place in its rail unit or Dragonfly+ group, from 1. Else 0.
    position: int = 0


@dataclass(frozen=True, slots=True)
class Spot:
    """Rack space kept for a device that is absent or belongs to a later phase."""

    rack: str
    u: int
    units: int
    #: Of a host that shares an enclosure.
    chassis: str = ""
    slot: int = 0


class IssuedPort(NamedTuple):
    """A host's port: what its files call it, and the adapter that it needs."""

    label: str
    hca: str
    cage_type: str
    #: Its best.
    speed: str


@dataclass(frozen=True, slots=True, kw_only=True)
class IssuedDevice:
    """A device as the lock records it."""

    role: Role
    fabric: str
    model: str
    chassis: str
    rack: str
    u: int
    part: str = ""
    address: str = ""
    units: int = 1
    #: A host's; a generic one's is in no catalog.
    power_w: float = 0
    #: None in a lock of format 1, which has nothing from here on.
    face: Face | None = None
    slot: int = 0
    airflow: str = ""
    gateway: str = ""
    #: The labels of ports or panel positions that must stay unused.
    dead: tuple[str, ...] = ()
    reserved: tuple[str, ...] = ()
    ports: tuple[IssuedPort, ...] = ()

    def airflow_of(self, model: SwitchModel) -> str:
        """Format 1 has only the part to tell it by. Empty if the catalog has since renumbered that."""
        return self.airflow or next((flow for flow, part in model.parts.items() if part == self.part), "")

    def is_still(self, model: SwitchModel, written_airflow: str) -> bool:
        """Whether the inventory still asks for this switch, whatever the catalog now calls it."""
        airflow = self.airflow_of(model) or written_airflow
        return self.model == model.name and written_airflow in ("", airflow)


@dataclass(frozen=True, slots=True, kw_only=True)
class IssuedLink:
    """A link as the lock records it."""

    fabric: str
    tier: Tier
    a: PortName
    b: PortName
    speed: str
    medium: Medium
    a_module: str = ""
    b_module: str = ""
    cables: tuple[str, ...] = ()
    positions: tuple[Position, ...] = ()

    @property
    def cable_ids(self) -> list[str]:
        """Its cables, without their legs."""
        return [without_leg(name) for name in self.cables]

    @property
    def ports(self) -> tuple[PortName, ...]:
        """Its ends, and the fronts of its panel positions."""
        return (self.a, self.b, *(position.front for position in self.positions))

    @property
    def devices(self) -> tuple[str, ...]:
        """The devices at its ends, and the panels between them."""
        return (self.a.device, self.b.device, *(position.panel for position in self.positions))


@dataclass(frozen=True, slots=True, kw_only=True)
class IssuedCable:
    """A cable as the lock records it."""

    kind: CableKind
    part: str
    length_m: float
    #: For each leg in use: its number, and its a and b ends with the port as `End.port` spells it.
    legs: tuple[tuple[int, PortName, PortName], ...]
    #: The customer's own.
    number: str = ""
    #: Its number within its bundle, where the labels show that. Else 0.
    in_bundle: int = 0
    #: As its labels name it: `rail 0 blue`.
    color: str = ""

    @property
    def marking(self) -> tuple[str, int, str]:
        """What its labels say beside its part and its ends. If this changes, it needs new labels."""
        return self.number, self.in_bundle, self.color


@dataclass(frozen=True, kw_only=True)
class Issued:
    """An issued plan. Every mapping is unordered, so two records of the same plan are equal."""

    #: The x and y of racks whose place ibgen assumed.
    racks: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    devices: Mapping[str, IssuedDevice] = field(default_factory=dict)
    spots: Mapping[str, Spot] = field(default_factory=dict)
    #: By fabric and node. On the leaves of a leaf group, the fabric is spelled `fabric.group`.
    seats: Mapping[tuple[str, str], Seat] = field(default_factory=dict)
    #: By their a end.
    links: Mapping[PortName, IssuedLink] = field(default_factory=dict)
    #: The ports kept for the links of absent nodes and later phases: the b end by the a end.
    later: Mapping[PortName, PortName] = field(default_factory=dict)
    cables: Mapping[str, IssuedCable] = field(default_factory=dict)
    #: Cable ids that are never used again.
    retired: frozenset[str] = frozenset()
    #: The customer's numbers that no other cable may get, each with the id of the cable that had it.
    retired_numbers: Mapping[str, str] = field(default_factory=dict)
    #: The patterns `title`, `lines` and `extra_lines`. If one changes, every cable needs new labels.
    label_wording: Mapping[str, str] = field(default_factory=dict)
    #: Subnet manager settings as text, by fabric and name, so that a review can show what changed.
    settings: Mapping[tuple[str, str], str] = field(default_factory=dict)
    #: What is ordered in place of a part in use, by that part.
    substitutes: Mapping[str, str] = field(default_factory=dict)
    #: Of a lock that was read: the digest of its text, after its number where that is known.
    stamp: str = field(default="", compare=False)

    @cached_property
    def lacks_faces(self) -> bool:
        return any(device.face is None for device in self.devices.values())

    @cached_property
    def numbers(self) -> Mapping[str, str]:
        """The cable id of each number that was ever issued, in use or retired."""
        return {**self.retired_numbers, **{c.number: name for name, c in self.cables.items() if c.number}}

    @cached_property
    def out_of_service(self) -> frozenset[PortName]:
        """The a ends of the links on a dead port or panel position."""
        dead = {name: device.dead for name, device in self.devices.items() if device.dead}
        if not dead:
            return frozenset()
        return frozenset(
            a for a, link in self.links.items() if any(p.is_among(dead.get(p.device, ())) for p in link.ports)
        )

    def completed(self, now: "Issued") -> "Issued":
        """What an older format does not record counts as unchanged, so it is taken from `now`."""
        if not self.lacks_faces:
            return self
        used = grouped((port.device, port.label) for link in self.links.values() for port in link.ports)
        devices = {
            name: _completed(name, device, now.devices[name], used.get(name, ()))
            if name in now.devices
            else device
            for name, device in self.devices.items()
        }
        return replace(self, devices=devices, substitutes=now.substitutes)


def _completed(name: str, device: IssuedDevice, now: IssuedDevice, used: Sequence[str]) -> IssuedDevice:
    """No link of format 1 is on a port that was dead then."""
    return replace(
        device,
        face=now.face,
        airflow=now.airflow,
        gateway=now.gateway,
        dead=tuple(label for label in now.dead if not PortName(name, label).is_among(used)),
        reserved=now.reserved,
        ports=now.ports,
    )
