"""The cages of one switch while its ports are given out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import ceil
from typing import NamedTuple

from ibgen.model.hardware import Socket
from ibgen.topology.design import Blueprint


class Use(NamedTuple):
    """What a cage is for. It takes one plug, so all its links are of one tier and speed."""

    tier: str
    speed: str
    split: bool


class Cages:
    def __init__(self, switch: Blueprint, needs: Mapping[Use, int], unusable: Iterable[Socket]) -> None:
        self.switch = switch
        self.model = switch.tier.model
        #: The index of the wire on each port.
        self.taken: dict[Socket, int] = {}
        self.uses: dict[int, Use] = {}
        #: By cage, the length of an issued copper cable or splitter, which a new neighbor might force out.
        self.sealed: dict[int, float] = {}
        self._unusable = {socket._replace(half=half) for socket in unusable for half in _overlapping(socket)}
        self._flawed = {socket.cage for socket in self._unusable if socket.cage <= self.model.cages}
        self._needs = defaultdict(int, needs)
        #: The free ports of the cages that are in use.
        self._holes: defaultdict[Use, int] = defaultdict(int)
        self._whole_cages = self.model.cages - len(self._flawed)

    def slots(self, use: Use) -> int:
        return self.model.cage_type.ports * (2 if use.split else 1)

    def has_holes(self, use: Use) -> bool:
        return self._holes[use] > 0

    def is_usable(self, socket: Socket) -> bool:
        return socket not in self._unusable

    def holder(self, socket: Socket) -> int | None:
        """The wire on this port, or on a port that overlaps it."""
        found = (self.taken.get(socket._replace(half=half)) for half in _overlapping(socket))
        return next((index for index in found if index is not None), None)

    def free(self, cage: int, use: Use) -> list[Socket]:
        if self.uses.get(cage, use) != use:
            return []
        sockets = self.model.sockets(cage, use.split)
        if cage not in self.uses and cage not in self._flawed and cage <= self.model.cages:
            return list(sockets)
        return [socket for socket in sockets if socket not in self.taken and socket not in self._unusable]

    def accepts(self, socket: Socket, use: Use) -> bool:
        return (
            bool(socket.half) == use.split
            and socket not in self.taken
            and socket not in self._unusable
            and self.uses.get(socket.cage, use) == use
        )

    def can_spare(self, socket: Socket, use: Use, needed: bool) -> bool:
        """Whether taking this port leaves the links that still wait as much room as they need, or had."""
        opens = socket.cage not in self.uses
        if needed and not (opens and (self._holes[use] or socket.cage in self._flawed)):
            return True
        if socket == self.model.management_socket:
            return True
        needs, holes = self._needs.copy(), self._holes.copy()
        if needed:
            needs[use] -= 1
        holes[use] += (len(self.free(socket.cage, use)) if opens else 0) - 1
        whole = self._whole_cages
        if opens and socket.cage not in self._flawed:
            whole -= 1
        before = self._cages_wanted(self._needs, self._holes) - self._whole_cages
        return self._cages_wanted(needs, holes) - whole <= max(before, 0)

    def _cages_wanted(self, needs: Mapping[Use, int], holes: Mapping[Use, int]) -> int:
        return sum(ceil(max(count - holes[use], 0) / self.slots(use)) for use, count in needs.items())

    def take(self, socket: Socket, use: Use, index: int, needed: bool) -> None:
        cage = socket.cage
        if cage <= self.model.cages:
            if cage not in self.uses:
                self._open(cage, use)
            self._holes[use] -= 1
            if needed:
                self._needs[use] -= 1
        self.taken[socket] = index

    def _open(self, cage: int, use: Use) -> None:
        if cage in self._flawed:
            self._holes[use] += len(self.free(cage, use))
        else:
            self._holes[use] += self.slots(use)
            self._whole_cages -= 1
        self.uses[cage] = use

    def release(self, socket: Socket) -> None:
        use = self.uses[socket.cage]
        del self.taken[socket]
        self._holes[use] += 1
        if not any(other.cage == socket.cage for other in self.taken):
            self._holes[use] -= len(self.free(socket.cage, use))
            if socket.cage not in self._flawed:
                self._whole_cages += 1
            del self.uses[socket.cage]

    def order(self, up: bool) -> list[int]:
        """The cages that a side may use: its own first, then spare ones from the other side's edge."""
        tier = self.switch.tier
        own, other = (tier.up_ports, tier.down_ports) if up else (tier.down_ports, tier.up_ports)
        edge = self.model.cages - self.switch.up_cages
        usual = (
            [*range(edge + 1, self.model.cages + 1), *range(edge, 0, -1)]
            if up
            else range(1, self.model.cages + 1)
        )
        barred = {socket.cage for socket in other}
        return [cage for cage in dict.fromkeys([*(s.cage for s in own), *usual]) if cage not in barred]


def _overlapping(socket: Socket) -> tuple[int, ...]:
    return (0, socket.half) if socket.half else (0, 1, 2)
