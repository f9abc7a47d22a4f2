"""What a topology must say of one leaf group: how nodes share its leaves, and what each leaf is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import NamedTuple

from ibgen.inventory.spec import FabricSpec, Inventory, LeafSpec
from ibgen.model.hardware import Speed
from ibgen.model.issued import Issued, Seat
from ibgen.model.names import rack_word
from ibgen.model.structure import Station
from ibgen.topology.design import down_ports
from ibgen.topology.naming import NameFields
from ibgen.topology.seats import Seating
from ibgen.topology.shape import LeafShape
from ibgen.topology.speeds import Speeds, one_of_each_group


@dataclass(frozen=True)
class Request:
    """One leaf group to seat, or one rack of it."""

    spec: FabricSpec
    #: The keys of `leaf` or of the leaf group, and the hosts that it serves.
    own: LeafSpec
    inventory: Inventory
    lock: Issued
    speeds: Speeds
    #: Under `per: rack`, each rack is seated on its own, after so many leaves of the racks before it.
    rack: str = ""
    before: int = 0

    @property
    def nodes(self) -> list[str]:
        return list(self.speeds)

    @cached_property
    def used_speeds(self) -> set[Speed]:
        return {speed for host, _ in one_of_each_group(self.own.nodes) for speed in self.speeds[host.name]}

    @cached_property
    def most_ports(self) -> int:
        return max(map(len, self.speeds.values()), default=1)

    def seat_key(self, node: str) -> tuple[str, str]:
        return ".".join((self.spec.name, self.own.name, rack_word(self.rack))).rstrip("."), node

    def locked_seat(self, node: str) -> Seat | None:
        return self.lock.seats.get(self.seat_key(node))


class Layout(NamedTuple):
    """Leaves are numbered from 1 within their leaf group."""

    fill: Callable[[Seating], None]
    #: A leaf's place, and what its name may use.
    describe: Callable[[int], tuple[Station, NameFields]]
    #: The end of a leaf's default name.
    name_ending: str
    #: Of so many leaves, those that share nodes.
    blocks: Callable[[int], Sequence[range]]
    #: How many leaves a pod takes.
    pod_leaves: int


def blocks_of(size: int) -> Callable[[int], list[range]]:
    return lambda leaves: [range(first, first + size) for first in range(1, leaves + 1, size)]


def half_spine(request: Request) -> int:
    """The links that a spine takes from its pod, unless `pods.leaves` says."""
    spine = request.own.spine
    return min(spine.model.cages // 2 * spine.model.cage_type.ports, down_ports(spine))


def pod_leaves(request: Request, shape: LeafShape, unit: int) -> int:
    """By default, as many as half a spine's ports serve, rounded down to whole units. That may be none."""
    pods = request.own.pods
    if pods.leaves:
        return pods.leaves
    links = half_spine(request)
    if request.own.spine.up_ports and not (request.spec.spine_up or pods.source.given):
        links = min(links, len(request.own.spine.up_ports))
    each = ceil(shape.up / pods.spines) if pods.spines and shape.up else 1
    return links // each // unit * unit
