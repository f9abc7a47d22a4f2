"""Decide which links share a cage, and which cage.

Links to one far cage or switch go together, then links to one rack, so that copper and splitters serve.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable

from ibgen.cabling.allocation import Allocation
from ibgen.cabling.cages import Use
from ibgen.diagnostics import InputError, refusal
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Socket
from ibgen.model.notices import Where

#: What the far ends of wires have in common, by the wire's index.
_Key = Callable[[int], Hashable]


def fill_switch(state: Allocation, name: str, from_the_end: bool, blame: Where) -> None:
    """Give a port to every end on a switch that has none. `from_the_end` keeps clear of free node slots."""
    waiting: defaultdict[tuple[bool, Use], list[int]] = defaultdict(list)
    for (side, use), indexes in state.ends[name].items():
        sockets = state.sockets[side]
        if ends := [index for index in indexes if not sockets[index]]:
            waiting[state.faces_up(side, ends[0]), use] += ends
    for up, use in sorted(waiting, key=lambda key: (not key[0], min(waiting[key]))):
        _Filler(state, name, use, up, from_the_end and not up, blame).fill(sorted(waiting[up, use]))


class _Filler:
    """An end is the index of its wire."""

    def __init__(
        self,
        state: Allocation,
        name: str,
        use: Use,
        up: bool,
        backward: bool,
        blame: Where,
    ) -> None:
        self._state = state
        self._name = name
        self._cages = state.cages[name]
        self._use = use
        self._blame = blame
        self._order = self._cages.order(up)[:: -1 if backward else 1]
        tier = self._cages.switch.tier
        self._listed = tier.up_ports if up else tier.down_ports

    def fill(self, ends: list[int]) -> None:
        far_cage = {index: self._far_cage(index) for index in ends}.__getitem__
        groups = _grouped(ends, far_cage)
        if self._use.tier == "node-leaf":
            groups = [sorted(group, key=self._far_port) for group in groups]
        ends = [end for group in groups for end in group]
        rank = {end: number for number, end in enumerate(ends)}
        ends = self._into_holes(self._into_listed(ends), self._far_cage)
        chunks, ends = self._chunks(ends, far_cage)
        more, ends = self._chunks(self._into_holes(ends, self._far_rack), self._far_rack)
        rest: list[list[int]] = []
        # Half ports, and slower links in a twin cage, can only leave on a splitter, whose legs are short.
        splitters = self._use.tier == "node-leaf" and self._use.speed != self._cages.model.speeds[0].name
        if not splitters:
            rest, ends = self._chunks(self._into_holes(ends, None), lambda end: None)
        ends += self._into_empty(sorted([*chunks, *more, *rest], key=lambda chunk: rank[chunk[0]]))
        if splitters:
            ends = [end for group in _grouped(ends, self._far_rack) for end in self._into_own_cage(group)]
        for end in sorted(ends, key=lambda end: (self._state.wires[end].absent, rank[end])):
            self._anywhere(end)

    def _take(self, ends: list[int], sockets: list[Socket]) -> None:
        self._state.take_all(self._name, self._use, ends, sockets)

    def _far_device(self, index: int) -> str:
        wire = self._state.wires[index]
        return wire.a if wire.b == self._name else wire.b

    def _far_cage(self, index: int) -> Hashable:
        wire = self._state.wires[index]
        if wire.host_port and wire.host_port.cage_type.ports > 1:
            return wire.a, wire.host_port.cage
        return wire.a if wire.b == self._name else wire.b

    def _far_rack(self, index: int) -> Hashable:
        return self._state.spots[self._far_device(index)].rack

    def _far_port(self, end: int) -> int:
        """Twin copper joins port 1 to port 1."""
        port = self._state.wires[end].host_port
        return port.cage_port if port else 0

    def _into_listed(self, ends: list[int]) -> list[int]:
        halves = (1, 2) if self._use.split else (0,)
        left = ends[::-1]
        for socket in (whole._replace(half=half) for whole in self._listed for half in halves):
            if left and self._cages.accepts(socket, self._use):
                self._take([left.pop()], [socket])
        return left[::-1]

    def _into_holes(self, ends: list[int], key: _Key | None) -> list[int]:
        """Fill half-used cages whose links have the same key, or without a key any that is not sealed."""
        cages = self._cages
        if not (ends and cages.has_holes(self._use)):
            return ends
        holes: defaultdict[Hashable, list[Socket]] = defaultdict(list)
        for cage in self._order:
            if (
                cage in cages.uses
                and (key or cage not in cages.sealed)
                and (free := cages.free(cage, self._use))
            ):
                holes[key(self._mate(cage)) if key else None] += free
        left = []
        for end in ends:
            fitting = holes.get(key(end) if key else None, [])
            if socket := next((socket for socket in fitting if self._suits(end, socket.cage)), None):
                fitting.remove(socket)
                self._take([end], [socket])
            else:
                left.append(end)
        return left

    def _mate(self, cage: int) -> int:
        taken = self._cages.taken
        return next(taken[s] for s in self._cages.model.sockets(cage, self._use.split) if s in taken)

    def _suits(self, index: int, cage: int) -> bool:
        """Whether an issued cable in the cage would serve this wire too."""
        if cage not in self._cages.sealed:
            return True
        wire, mate = self._state.wires[index], self._state.wires[self._mate(cage)]
        alike = {other.host_port and other.host_port.cage_type for other in (wire, mate)}
        return (
            len(alike) == 1 and self._state.runs.direct(wire.a, wire.b).length_m <= self._cages.sealed[cage]
        )

    def _chunks(self, ends: list[int], key: _Key) -> tuple[list[list[int]], list[int]]:
        """Whole cages of ends with one key, and the ends that are left."""
        size = self._cages.slots(self._use)
        chunks, left = [], []
        for group in _grouped(ends, key):
            while len(group) >= size:
                chunks.append(group[:size])
                del group[:size]
            left += group
        return chunks, left

    def _into_empty(self, chunks: list[list[int]]) -> list[int]:
        """Give each chunk the next cage that is empty and has no flaw."""
        cages, use = self._cages, self._use
        empty = (cages.free(cage, use) for cage in self._order if cage not in cages.uses)
        size = cages.slots(use)
        sockets = [socket for free in empty if len(free) == size for socket in free]
        ends = [end for chunk in chunks for end in chunk]
        self._take(ends, sockets)
        return ends[len(sockets) :]

    def _into_own_cage(self, ends: list[int]) -> list[int]:
        """Give the ends of one rack a cage to themselves, where the switch can spare one."""
        cages = self._cages
        empty = (cages.free(cage, self._use) for cage in self._order if cage not in cages.uses)
        sockets = next((free for free in empty if len(free) >= len(ends)), None)
        if not sockets or not cages.can_spare(sockets[0], self._use, self._state.is_needed(ends[0])):
            return ends
        self._take(ends, sockets)
        return []

    def _anywhere(self, end: int) -> None:
        state, cages = self._state, self._cages
        while True:
            ranked = sorted(self._order, key=lambda cage: (cage in cages.sealed, cage not in cages.uses))
            if socket := next((s for cage in ranked for s in cages.free(cage, self._use)), None):
                self._take([end], [socket])
                return
            if state.wires[end].absent:
                return
            if not (absent := state.absent_ports(cages, self._use)):
                state.short.add(self._name)
                raise self._no_port(end)
            for index in absent:
                state.drop(index)

    def _no_port(self, index: int) -> InputError:
        message = f"{self._name} has no spare port for its link to {self._far_device(index)}"
        hint = (
            "Its other ports are taken, dead or reserved, or share a cage with another tier or speed."
            " Repair or release a port, make a node `absent`, or lower `down` or `up`."
        )
        return refusal(self._blame, message, hint)


def _grouped(ends: list[int], key: _Key) -> list[list[int]]:
    return list(grouped(zip(map(key, ends), ends, strict=True)).values())
