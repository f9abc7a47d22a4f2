"""Links, which the subnet manager sees, and cables, which a technician pulls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ibgen.model.floor import Run
from ibgen.model.hardware import Socket, Speed
from ibgen.model.kinds import CableKind, Medium, PartKind, Tier


class PortName(NamedTuple):
    """A port as the lock and the user name it. A plug that serves two has the label `16/1+16/2`."""

    device: str
    label: str

    @property
    def ports(self) -> list["PortName"]:
        """The single ports that a plug serves."""
        return [PortName(self.device, label) for label in self.label.split("+")]

    def is_among(self, labels: Iterable[str]) -> bool:
        """Whether these name this port, the whole of which it is a half, or one of its halves."""
        own = f"{self.label}/"
        return any(own.startswith(f"{label}/") or label.startswith(own) for label in labels)

    def __str__(self) -> str:
        return f"{self.device}:{self.label}"


class Port(NamedTuple):
    """One end of a link."""

    device: str
    #: As on the front panel.
    label: str
    cage: str
    ib_port: int
    #: Empty on a switch, and where the name is not known.
    hca: str
    #: The transceiver in its cage. Empty on a cable with fixed ends.
    module: str
    #: None on a host.
    socket: Socket | None

    @property
    def name(self) -> PortName:
        return PortName(self.device, self.label)

    @property
    def adapter(self) -> str:
        """A host port's RDMA device. Where the name is not known, its label stands in."""
        return self.hca or self.label

    def __str__(self) -> str:
        return f"{self.device}:{self.label}"


@dataclass(frozen=True, slots=True)
class Position:
    """One adapter of a panel, from 1."""

    panel: str
    number: int

    @property
    def front(self) -> PortName:
        return PortName(self.panel, f"F{self.number}")


@dataclass(frozen=True, slots=True)
class Budget:
    """How much of its optics' reach and loss budget a link uses."""

    length_m: float
    reach_m: float
    loss_db: float
    loss_budget_db: float
    #: The worst grade on the path.
    grade: str


# Nothing changes a Link or a Cable, but a frozen dataclass takes several times as long to make.
@dataclass(slots=True, unsafe_hash=True)
class Link:
    """Two ports joined. `a` is the lower tier, or the earlier Dragonfly+ group."""

    fabric: str
    tier: Tier
    #: For a node's link: which of its ports in this fabric. For a rail leaf's uplink: the leaf's rail.
    rail: int | None
    speed: Speed
    medium: Medium
    a: Port
    b: Port
    #: The sum of its cables' runs.
    run_m: float
    #: From a to b, a splitter's leg as `id/leg`.
    cables: tuple[str, ...]
    #: The panel position between each cable and the next. The first is entered at its front, the
    #: second at its rear, and so on.
    positions: tuple[Position, ...] = ()
    #: None unless it uses modules.
    budget: Budget | None = None
    #: The dead ports and panel positions that it has to stay on, for want of a spare.
    dead_at: tuple[PortName, ...] = ()

    @property
    def in_service(self) -> bool:
        return not self.dead_at


class End(NamedTuple):
    """Where a plug goes."""

    device: str
    rack: str
    u: int
    #: The labels of the ports that this plug serves: one, a twin cage's two, or a trunk's panel rears.
    ports: tuple[str, ...]
    #: Empty on a panel.
    cage: str
    module: str

    @property
    def port(self) -> str:
        """The ports as one text: `16/2`, `16/1+16/2`, `R1-R12`."""
        ports = self.ports
        if len(ports) == 1:
            return ports[0]
        return "+".join(ports) if self.cage else f"{ports[0]}-{ports[-1]}"

    def __str__(self) -> str:
        return f"{self.device}:{self.port}"


class Leg(NamedTuple):
    """One row of the schedule. `number` is 0 unless the cable is a splitter."""

    number: int
    a: End
    b: End


@dataclass(slots=True, unsafe_hash=True)
class Cable:
    """What a technician pulls and labels."""

    id: str
    kind: CableKind
    fabric: str
    tier: Tier
    medium: Medium
    part: str
    #: 0 where the part is unknown.
    length_m: float
    #: A splitter's longest leg.
    run: Run
    bundle: str
    #: The legs in use.
    legs: tuple[Leg, ...]
    #: A splitter's common plug, with the ports of all legs in use. It is on the a or the b side.
    head: End | None = None
    #: A splitter's legs that stay unplugged.
    spare_legs: tuple[int, ...] = ()


RackSide = Literal["left", "right"]


@dataclass(frozen=True, slots=True)
class Loom:
    """Cables of a bundle that are tied and pulled together."""

    #: Its bundle's name, with a number if that has several. It may change as the fabric does.
    name: str
    cables: tuple[str, ...]
    #: In a divided bundle: the rack and the side of it to dress on, and the devices that it serves there.
    rack: str = ""
    side: RackSide | None = None
    devices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Bundle:
    """The cables of one medium between two racks, or within one."""

    #: Made of its racks and medium, so it stays the same as the fabric grows.
    name: str
    #: Its place in the pull order, from 1.
    order: int
    racks: tuple[str, str]
    medium: Medium
    looms: tuple[Loom, ...]

    @property
    def cables(self) -> tuple[str, ...]:
        """Loom by loom."""
        return (
            self.looms[0].cables
            if len(self.looms) == 1
            else tuple(c for loom in self.looms for c in loom.cables)
        )


class Plug(NamedTuple):
    """What sits in one cage and draws power there: a module, or the end of a cable with fixed ends."""

    device: str
    cage: str
    #: The module's part number. Empty for a cable's own end.
    module: str
    power_typical_w: float
    power_max_w: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Part:
    """Something to order."""

    number: str
    kind: PartKind
    #: Complete enough to order by: airflow, shell, length, grade, polarity, polish, gender.
    description: str
    #: The same facts one by one, keyed `airflow`, `shell`, `medium`, `length_m`, `grade`, `connector`,
    #: `polarity`, `polish` and `gender`, where they apply.
    specs: Mapping[str, str] = field(default_factory=dict)
    assumed: bool = False
    note: str = ""
