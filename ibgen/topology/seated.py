"""Seat the nodes of one leaf group, and so find its leaves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ibgen.diagnostics import InputError
from ibgen.inventory.ports import labeled_socket
from ibgen.inventory.spec import LeafSpec
from ibgen.model.hardware import LID_LIMIT
from ibgen.model.issued import Seat
from ibgen.model.names import rack_word
from ibgen.model.notices import Notice
from ibgen.model.structure import SwitchGroup
from ibgen.model.wiring import PortName
from ibgen.topology.design import Block, down_sockets
from ibgen.topology.layout import Layout, Request
from ibgen.topology.naming import letter_of, switch_name
from ibgen.topology.pins import pinned_leaves
from ibgen.topology.seats import Seating, Wishes
from ibgen.topology.shape import LeafShape

LayoutMaker = Callable[[Request, LeafShape], Layout]


@dataclass(frozen=True)
class Leaves:
    """One leaf group with its nodes seated."""

    request: Request
    shape: LeafShape
    layout: Layout
    count: int
    seats: Mapping[str, Seat]
    notices: Sequence[Notice] = ()

    @property
    def own(self) -> LeafSpec:
        return self.request.own

    @cached_property
    def names(self) -> tuple[str, ...]:
        return _names(self.request, self.layout, self.count)

    @cached_property
    def blocks(self) -> list[Block]:
        members: list[list[str]] = [[] for _ in self._blocks]
        for node in self.request.nodes:
            members[self._block_of[self.seats[node].leaves[0]]].append(node)
        names = (self.names[block.start - 1 : block.stop - 1] for block in self._blocks)
        return [Block(*block) for block in zip(names, map(tuple, members), strict=True)]

    @cached_property
    def phases(self) -> list[int]:
        """A block of leaves arrives with its first node. One without any comes last, unless it is issued."""
        inventory = self.request.inventory
        if not self.seats:
            first = min(host.phase for host, _ in self.request.spec.nodes)
            return [max(first, min(host.phase for host, _ in self.own.attached))] * self.count
        issued = self.request.lock.devices
        return [
            self._first_phases.get(
                self._block_of[number], inventory.phase if name in issued else inventory.last_phase
            )
            for number, name in enumerate(self.names, 1)
        ]

    @property
    def unused(self) -> list[int]:
        """The leaves of the blocks that have no node."""
        return [number for number, block in self._block_of.items() if block not in self._first_phases]

    @cached_property
    def _blocks(self) -> Sequence[range]:
        return self.layout.blocks(self.count)

    @cached_property
    def _block_of(self) -> dict[int, int]:
        return {number: index for index, block in enumerate(self._blocks) for number in block}

    @cached_property
    def _first_phases(self) -> dict[int, int]:
        """By block, the phase of its first node."""
        phases: dict[int, int] = {}
        for host, _ in self.own.nodes:
            for block in {self._block_of[leaf] for leaf in self.seats[host.name].leaves}:
                phases[block] = min(phases.get(block, host.phase), host.phase)
        return phases


Seater = Callable[[Request], Leaves]


def uplinks_of(sets: Iterable[Leaves]) -> int:
    return sum(leaves.count * leaves.shape.up for leaves in sets)


def leaf_switches(sets: Iterable[Leaves], one_pod: bool = False) -> Iterator[SwitchGroup]:
    """A group for each leaf. Those that are alike are joined when the structure is made."""
    for leaves in sets:
        request, tier = leaves.request, leaves.own.tier
        for number, (name, phase) in enumerate(zip(leaves.names, leaves.phases, strict=True), 1):
            station, _ = leaves.layout.describe(request.before + number)
            yield SwitchGroup(
                role="leaf",
                model=tier.model,
                tier_key=tier.key,
                names=(name,),
                station=replace(station, rack=request.rack, pod=1 if one_pod else station.pod),
                phase=phase,
                up_cages=leaves.shape.up_cages,
            )


def seat(request: Request, shape: LeafShape, make_layout: LayoutMaker) -> Leaves:
    """Follow the pins and the lock, and keep clear of the locked managers where that needs no more leaves."""
    layout = make_layout(request, shape)

    def seated(wishes: Wishes) -> Leaves:
        seating = Seating(shape, request.speeds, wishes)
        layout.fill(seating)
        return Leaves(request, shape, layout, seating.leaves, seating.seats)

    spec, most = request.spec, request.own.tier.count or LID_LIMIT
    locked = {
        node: seat
        for node, speeds in request.speeds.items()
        if (seat := request.locked_seat(node))
        and len(seat.leaves) == len(speeds)
        and 0 < min(seat.leaves) <= max(seat.leaves) <= most
    }
    leaves = seated(Wishes(locked))
    if not spec.pins and not (locked and spec.managers):
        return leaves
    numbers = {name: number for number, name in enumerate(leaves.names, 1)}
    if pinned := pinned_leaves(spec.pins, request.own.nodes, numbers):
        leaves = seated(Wishes(locked, pinned))
    if held := _held(request, numbers):
        with suppress(InputError):
            if (clear := seated(Wishes(locked, pinned, held))).count == leaves.count:
                return clear
    return leaves


def seat_in_turn(requests: Iterable[Request], seat_one: Seater) -> list[Leaves]:
    """Seat each request, telling it how many leaves of its leaf group come before it."""
    found = []
    counts: Counter[str] = Counter()
    for request in requests:
        found.append(seat_one(replace(request, before=counts[request.own.name])))
        counts[request.own.name] += found[-1].count
    return found


def _names(request: Request, layout: Layout, count: int) -> tuple[str, ...]:
    names = []
    for number in range(1, count + 1):
        index, ending = request.before + number, layout.name_ending
        fields = layout.describe(index)[1]
        if request.rack:
            fields, ending = {**fields, "rack": rack_word(request.rack), "number": number}, "{rack}-{number}"
        names.append(switch_name(request.spec.name, request.own.tier, ending, index, fields))
    return tuple(names)


def _held(request: Request, numbers: Mapping[str, int]) -> dict[int, list[int]]:
    """By leaf, the places among its ports down that locked managers hold."""
    lock, tier = request.lock, request.own.tier
    held = defaultdict(list)
    ports = (PortName(h.name, p.label) for h, ports in request.spec.managers if not h.absent for p in ports)
    for port in ports:
        far = lock.links[port].b if port in lock.links else lock.later.get(port)
        if far and (number := numbers.get(far.device)):
            socket = labeled_socket(tier.model, letter_of(tier, number), far.label)
            if socket and socket != tier.model.management_socket:
                order = down_sockets(tier, bool(socket.half))
                held[number].append(order.index(socket) + 1 if socket in order else 0)
    return held
