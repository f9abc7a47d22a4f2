"""What a topology decides: which switches exist, and who joins whom."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import refusal
from ibgen.inventory.ports import labeled_socket
from ibgen.inventory.spec import FabricSpec, TierSpec
from ibgen.model.hardware import HostPort, Socket, Speed, SwitchModel
from ibgen.model.issued import Issued, Seat
from ibgen.model.kinds import Tier
from ibgen.model.notices import Notice, Where
from ibgen.model.structure import Station, Structure
from ibgen.model.wiring import PortName
from ibgen.model.words import listed


# Nothing changes a Wire, but a frozen dataclass is slow to make, and a named tuple slow to read.
@dataclass(slots=True, unsafe_hash=True)
class Wire:
    """A link on its way through the planner. A socket is None until it is pinned or allocated."""

    tier: Tier
    rail: int | None
    speed: Speed
    a: str
    b: str
    phase: int
    #: Set where `a` is a host.
    host_port: HostPort | None = None
    #: In a rail unit, its place among its leaf's ports down, from 1. Else 0.
    position: int = 0
    absent: bool = False
    a_socket: Socket | None = None
    b_socket: Socket | None = None
    #: The line that pins it.
    pinned_at: Where | None = None

    def plugged(self, a_socket: Socket | None, b_socket: Socket) -> "Wire":
        """Every wire goes through this, and `replace` is slow."""
        return Wire(
            self.tier,
            self.rail,
            self.speed,
            self.a,
            self.b,
            self.phase,
            self.host_port,
            self.position,
            self.absent,
            a_socket,
            b_socket,
            self.pinned_at,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Blueprint:
    """A switch that has no place or ports yet. The fields are those of `Switch`."""

    name: str
    fabric: str
    tier: TierSpec
    index: int
    station: Station
    letter: str
    chassis: str
    phase: int
    #: How many of its last cages face up.
    up_cages: int

    def label(self, socket: Socket) -> str:
        return self.tier.model.port_label(socket, self.letter)


class Berth(NamedTuple):
    """Leaves that can take a manager's port, and at what speed."""

    leaves: tuple[str, ...]
    speed: Speed
    #: On their management ports, and not their data ports.
    management: bool = False


class Block(NamedTuple):
    """Switches, and the nodes that they should stand beside."""

    switches: tuple[str, ...]
    nodes: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Design:
    """The final fabric, with every phase."""

    spec: FabricSpec
    structure: Structure
    switches: Mapping[str, Blueprint]
    #: Tier by tier, in the order of their a ends.
    wires: Sequence[Wire]
    #: The links of the managers, whose leaf is chosen with the ports: `b` is empty unless it is pinned.
    manager_wires: Sequence[Wire] = ()
    #: Where each port of a manager may go, best first.
    berths: Mapping[PortName, Sequence[Berth]] = field(default_factory=dict)
    #: As in `Issued`.
    seats: Mapping[tuple[str, str], Seat] = field(default_factory=dict)
    blocks: Sequence[Block] = ()
    notices: Sequence[Notice] = ()

    def berth(self, port: PortName, leaf: str, label: str) -> Berth | None:
        """The berth that lets a manager take this port of a leaf."""
        switch = self.switches[leaf]
        socket = labeled_socket(switch.tier.model, switch.letter, label)
        management = socket is not None and socket == switch.tier.model.management_socket
        return next((b for b in self.berths[port] if leaf in b.leaves and b.management == management), None)


def is_split(model: SwitchModel, speed: Speed) -> bool:
    """Whether a link of this speed takes half a port."""
    return speed.name not in model.whole_speeds and speed in model.split_speeds


def cages_for(model: SwitchModel, ports: int) -> int:
    """The cages that so many whole ports take."""
    return ceil(ports / model.cage_type.ports)


def ports_beside(model: SwitchModel, ports: int) -> int:
    """The ports that are left for another tier, since two tiers never share a cage."""
    return (model.cages - cages_for(model, ports)) * model.cage_type.ports


def down_sockets(tier: TierSpec, split: bool) -> list[Socket]:
    """A switch's ports in the order in which nodes fill them."""
    model = tier.model
    whole = tier.down_ports or [s for cage in range(1, model.cages + 1) for s in model.sockets(cage)]
    return [s._replace(half=half) for s in whole for half in (1, 2)] if split else list(whole)


def down_ports(tier: TierSpec) -> int:
    """How many whole ports may face down."""
    up_cages = len({socket.cage for socket in tier.up_ports})
    return len(tier.down_ports) or tier.model.ports - up_cages * tier.model.cage_type.ports


def issued_pairs(lock: Issued) -> Iterator[tuple[str, str]]:
    """The devices at the a and b ends of each link that is issued, or kept for later."""
    yield from ((a.device, link.b.device) for a, link in lock.links.items())
    yield from ((a.device, b.device) for a, b in lock.later.items())


def link_speed(lower: TierSpec, upper: TierSpec) -> Speed:
    """Links between switches are never split."""
    names = (f"the {lower.model.title} {lower.role}", f"the {upper.model.title} {upper.role}")
    blamed = lower if lower.key != lower.role and lower.source["model"].given else upper
    return common_speed(lower.model.speeds, upper.model.speeds, names, blamed.source["model"].where)


def divisors(number: int) -> list[int]:
    return [divisor for divisor in range(1, number + 1) if number % divisor == 0]


def nearest(numbers: Iterable[int], written: int, count: int) -> str:
    """So many of these as come closest to the written one, as `4 or 8`."""
    return listed(sorted(sorted(numbers, key=lambda number: abs(number - written))[:count]), last="or")


def common_speed(
    lower: Sequence[Speed], upper: Sequence[Speed], names: tuple[str, str], where: Where, advice: str = ""
) -> Speed:
    """The best of the lower end's speeds that the upper end has too."""
    for speed in lower:
        if speed in upper:
            return speed
    first, second = (listed((speed.name for speed in speeds), last="or") for speeds in (lower, upper))
    hint = f"The first runs {first}, the second {second}. Choose a model that has a speed of the other."
    raise refusal(where, f"{names[0]} and {names[1]} have no speed in common", hint + advice)
