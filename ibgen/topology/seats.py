"""Give each node its leaves. Leaves are numbered from 1, as in a `Seat`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from math import ceil

from ibgen.diagnostics import InputError, refusal
from ibgen.model.hardware import Speed
from ibgen.model.issued import Seat
from ibgen.model.notices import Where
from ibgen.topology.shape import LeafShape

#: The leaves that some of a node's ports must take, by the port's index.
Fixed = Mapping[int, int]


@dataclass(frozen=True)
class Wishes:
    """What the lock and the pins ask for."""

    locked: Mapping[str, Seat]
    pinned: Mapping[str, tuple[Fixed, Where]] = field(default_factory=dict)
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
        self._loads: defaultdict[int, dict[Speed, int]] = defaultdict(dict)

    def fits(self, leaf: int, speeds: Iterable[Speed]) -> bool:
        load = dict(self._loads[leaf])
        for speed in speeds:
            load[speed] = load.get(speed, 0) + 1
        if sum(load.values()) > self.shape.down:
            return False
        if self.avoids_managers and leaf in self.wishes.held:
            load[next(iter(load))] += len(self.wishes.held[leaf])
        cages = sum([ceil(count / self.shape.cage_slots(speed)) for speed, count in load.items()])
        return cages <= self.shape.down_cages

    def take(self, node: str, leaves: tuple[int, ...], position: int = 0) -> None:
        self.seats[node] = Seat(leaves, position)
        for leaf, speed in zip(leaves, self.speeds[node], strict=True):
            load = self._loads[leaf]
            load[speed] = load.get(speed, 0) + 1
        self.leaves = max(self.leaves, *leaves)

    def together(self, node: str, choices: Iterable[int], fixed: Fixed) -> tuple[int, ...] | None:
        """The first leaf that takes all of a node's ports."""
        speeds = self.speeds[node]
        if len(wanted := set(fixed.values())) > 1:
            return None
        return next(((leaf,) * len(speeds) for leaf in wanted or choices if self.fits(leaf, speeds)), None)

    def apart(self, node: str, choices: Iterable[int], fixed: Fixed, spread: int) -> tuple[int, ...] | None:
        """A different leaf for each of `spread` runs of a node's ports, the emptiest first."""
        speeds = self.speeds[node]
        free = sorted(
            set(choices) - set(fixed.values()), key=lambda leaf: (sum(self._loads[leaf].values()), leaf)
        )
        leaves: list[int] = []
        for run in runs(len(speeds), spread):
            if len(wanted := {fixed[index] for index in run if index in fixed}) > 1:
                return None
            load = speeds[run.start : run.stop]
            leaf = next(
                (leaf for leaf in wanted or free if leaf not in leaves and self.fits(leaf, load)), None
            )
            if leaf is None:
                return None
            leaves += [leaf] * len(run)
        return tuple(leaves)

    def claims(self, nodes: Sequence[str]) -> Iterator[tuple[str, list[Fixed]]]:
        """The pinned nodes and then the locked ones, each with the leaves to try, best first."""
        for node in sorted(nodes, key=lambda node: node not in self.wishes.pinned):
            seat = self.wishes.locked.get(node)
            locked = dict(enumerate(seat.leaves)) if seat else {}
            if node in self.wishes.pinned:
                pinned = self.wishes.pinned[node][0]
                yield node, [{**locked, **pinned}, pinned]
            elif locked:
                yield node, [locked]

    def unseated_pin(self, node: str, rule: str) -> None:
        """Refuse if the node that found no seat is pinned."""
        if node in self.wishes.pinned:
            hint = (
                f"{rule}, and a leaf takes {self.shape.down} links. An `explicit` fabric has no such rules."
            )
            raise refusal(self.wishes.pinned[node][1], f"{node} cannot be cabled as it is pinned", hint)


@cache
def runs(ports: int, spread: int) -> list[range]:
    """A node's ports in `spread` runs that are as equal as can be, or one by one if there are fewer."""
    count = min(spread, ports)
    return [range(ceil(run * ports / count), ceil((run + 1) * ports / count)) for run in range(count)]


def seat_in_blocks(
    seating: Seating,
    nodes: Sequence[str],
    size: int,
    width: int,
    choose: Callable[[str, range, int, Fixed], tuple[int, ...] | None],
    rule: str,
    unfit: Callable[[str], InputError],
) -> None:
    """Fill blocks of `size` nodes and `width` leaves in order. `choose` picks among a block's leaves."""
    taken: set[int] = set()
    wishes = seating.wishes

    def sit(node: str, place: int, fixed: Fixed) -> bool:
        block, position = divmod(place, size)
        leaves = range(block * width + 1, (block + 1) * width + 1)
        if place in taken or not all(leaf in leaves for leaf in fixed.values()):
            return False
        if chosen := choose(node, leaves, position + 1, fixed):
            seating.take(node, chosen, position + 1)
            taken.add(place)
        return bool(chosen)

    own = {
        node: (seat.leaves[0] - 1) // width * size + seat.position - 1
        for node, seat in wishes.locked.items()
        if 0 < seat.position <= size
    }
    if wishes.pinned and not own:
        # A pin then moves only its own node and the one that it displaces.
        own = {node: place for place, node in enumerate(nodes)}
    wanted = set(own.values())
    for node, tries in seating.claims(nodes):
        places = [own[node]] if node in own else []
        if node in wishes.pinned:
            first = (min(tries[-1].values()) - 1) // width * size
            places += sorted(range(first + size - 1, first - 1, -1), key=wanted.__contains__)
        if not any(sit(node, place, fixed) for fixed in tries for place in places):
            seating.unseated_pin(node, rule)
    for node in nodes:
        if node in own and node not in seating.seats:
            sit(node, own[node], {})
    seating.avoids_managers = True
    cursors: Counter[Sequence[Speed]] = Counter()
    for node in nodes:
        kind = seating.speeds[node]
        while node not in seating.seats and not sit(node, cursors[kind], {}):
            if cursors[kind] // size * width > seating.leaves + width + max(wishes.held, default=0):
                raise unfit(node)
            cursors[kind] += 1
    seating.leaves = ceil(seating.leaves / width) * width
