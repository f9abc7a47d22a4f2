"""Give each node its leaves. Leaves are numbered from 1, as in a `Seat`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from math import ceil

from ibgen.diagnostics import InputError, refusal
from ibgen.model.hardware import Speed
from ibgen.model.issued import Seat
from ibgen.model.notices import Where
from ibgen.topology.shape import LeafShape

#: The leaves that some of a node's ports must take, by the port's index.
FixedLeaves = Mapping[int, int]


@dataclass(frozen=True)
class Wishes:
    """What the lock and the pins ask for."""

    locked: Mapping[str, Seat]
    pinned: Mapping[str, tuple[FixedLeaves, Where]] = field(default_factory=dict)
    #: By leaf, the places that locked managers hold. New nodes keep off them.
    held: Mapping[int, Sequence[int]] = field(default_factory=dict)


class Seating:
    """The seats taken so far, and the load that they put on each leaf."""

    def __init__(self, shape: LeafShape, speeds: Mapping[str, Sequence[Speed]], wishes: Wishes) -> None:
        self.shape = shape
        self.speeds = speeds
        self.wishes = wishes
        self.seats: dict[str, Seat] = {}
        self.leaves = 0
        #: It is off while pins and the lock are seated.
        self.avoids_managers = False
        self._links: Counter[int] = Counter()
        #: With one speed and no manager in the way, the links that a leaf takes always fit its cages.
        self._counts_cages = shape.mixed or bool(wishes.held)
        self._by_speed: defaultdict[int, dict[Speed, int]] = defaultdict(dict)

    def fits(self, leaf: int, speeds: Sequence[Speed]) -> bool:
        if self._links[leaf] + len(speeds) > self.shape.down:
            return False
        if not self._counts_cages:
            return True
        load = dict(self._by_speed[leaf])
        for speed in speeds:
            load[speed] = load.get(speed, 0) + 1
        if self.avoids_managers and leaf in self.wishes.held:
            load[next(iter(load))] += len(self.wishes.held[leaf])
        cages = sum([ceil(count / self.shape.cage_slots(speed)) for speed, count in load.items()])
        return cages <= self.shape.down_cages

    def take(self, node: str, leaves: tuple[int, ...], position: int = 0) -> None:
        self.seats[node] = Seat(leaves, position)
        self.leaves = max(self.leaves, *leaves)
        self._links.update(leaves)
        if self._counts_cages:
            for leaf, speed in zip(leaves, self.speeds[node], strict=True):
                load = self._by_speed[leaf]
                load[speed] = load.get(speed, 0) + 1

    def together(self, node: str, choices: Iterable[int], fixed: FixedLeaves) -> tuple[int, ...] | None:
        """The first leaf that takes all of a node's ports."""
        speeds = self.speeds[node]
        if len(wanted := set(fixed.values())) > 1:
            return None
        return next(((leaf,) * len(speeds) for leaf in wanted or choices if self.fits(leaf, speeds)), None)

    def apart(
        self, node: str, choices: Iterable[int], fixed: FixedLeaves, spread: int
    ) -> tuple[int, ...] | None:
        """A different leaf for each of `spread` shares of a node's ports, the emptiest first."""
        speeds = self.speeds[node]
        free = sorted(set(choices) - set(fixed.values()), key=lambda leaf: (self._links[leaf], leaf))
        leaves: list[int] = []
        for share in spread_ports(len(speeds), spread):
            if len(wanted := {fixed[index] for index in share if index in fixed}) > 1:
                return None
            load = speeds[share.start : share.stop]
            fitting = (leaf for leaf in wanted or free if leaf not in leaves and self.fits(leaf, load))
            if (leaf := next(fitting, None)) is None:
                return None
            leaves += [leaf] * len(share)
        return tuple(leaves)

    def claims(self, nodes: Sequence[str]) -> Iterator[tuple[str, list[FixedLeaves]]]:
        """The pinned nodes and then the locked ones, each with the leaves to try, best first."""
        for node in sorted(nodes, key=lambda node: node not in self.wishes.pinned):
            seat = self.wishes.locked.get(node)
            locked = dict(enumerate(seat.leaves)) if seat else {}
            if node in self.wishes.pinned:
                pinned = self.wishes.pinned[node][0]
                yield node, [{**locked, **pinned}, pinned]
            elif locked:
                yield node, [locked]

    def refuse_if_pinned(self, node: str, rule: str) -> None:
        """A locked node that finds no seat may take another, but a pinned one may not."""
        if node in self.wishes.pinned:
            hint = (
                f"{rule}, and a leaf takes {self.shape.down} links. An `explicit` fabric has no such rules."
            )
            raise refusal(self.wishes.pinned[node][1], f"{node} cannot be cabled as it is pinned", hint)


@cache
def spread_ports(ports: int, spread: int) -> list[range]:
    """A node's ports in `spread` shares that are as equal as can be, or one by one if there are fewer."""
    shares = min(spread, ports)
    return [range(ceil(n * ports / shares), ceil((n + 1) * ports / shares)) for n in range(shares)]


def seat_in_blocks(
    seating: Seating,
    nodes: Sequence[str],
    size: int,
    width: int,
    choose: Callable[[str, range, int, FixedLeaves], tuple[int, ...] | None],
    rule: str,
    unfit: Callable[[str], InputError],
) -> None:
    """Fill blocks of `size` nodes and `width` leaves in order. `choose` picks among a block's leaves."""
    taken: set[int] = set()
    wishes = seating.wishes

    def sit(node: str, place: int, fixed: FixedLeaves) -> bool:
        block, position = divmod(place, size)
        leaves = range(block * width + 1, (block + 1) * width + 1)
        if place in taken or not all(leaf in leaves for leaf in fixed.values()):
            return False
        if chosen := choose(node, leaves, position + 1, fixed):
            seating.take(node, chosen, position + 1)
            taken.add(place)
        return bool(chosen)

    place_of = {
        node: (seat.leaves[0] - 1) // width * size + seat.position - 1
        for node, seat in wishes.locked.items()
        if 0 < seat.position <= size
    }
    if wishes.pinned and not place_of:
        # A pin then moves only its own node and the one that it displaces.
        place_of = {node: place for place, node in enumerate(nodes)}
    wanted = set(place_of.values())
    for node, tries in seating.claims(nodes):
        places = [place_of[node]] if node in place_of else []
        if node in wishes.pinned:
            first = (min(tries[-1].values()) - 1) // width * size
            places += sorted(range(first, first + size), key=lambda place: (place in wanted, -place))
        if not any(sit(node, place, fixed) for fixed in tries for place in places):
            seating.refuse_if_pinned(node, rule)
    for node in nodes:
        if node in place_of and node not in seating.seats:
            sit(node, place_of[node], {})
    seating.avoids_managers = True
    # By a node's speeds, the places that no such node has tried yet.
    untried: defaultdict[Sequence[Speed], Iterator[int]] = defaultdict(count)
    for node in nodes:
        if node not in seating.seats:
            for place in untried[seating.speeds[node]]:
                if sit(node, place, {}):
                    break
                if place // size * width > seating.leaves + width + max(wishes.held, default=0):
                    raise unfit(node)
    seating.leaves = ceil(seating.leaves / width) * width
