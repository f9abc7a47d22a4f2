"""The ports of one fabric while they are given out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ibgen.cabling.cages import Cages, Use
from ibgen.floor.runs import Runs
from ibgen.model.hardware import Socket, Speed
from ibgen.model.issued import Spot
from ibgen.topology.design import Design, Wire, is_split

#: The two ends of a wire.
A, B = 0, 1


class Allocation:
    """An end is a side and the index of a wire. The managers' wires come last."""

    def __init__(self, design: Design, spots: Mapping[str, Spot], runs: Runs) -> None:
        self.design = design
        self.spots = spots
        self.runs = runs
        self.wires = [*design.wires, *design.manager_wires]
        self._first_manager = len(design.wires)
        self.sockets: tuple[list[Socket | None], ...] = ([None] * len(self.wires), [None] * len(self.wires))
        self.cages: dict[str, Cages] = {}
        #: The switches that ran out of ports.
        self.short: set[str] = set()
        self.first_phase = min(switch.phase for switch in design.switches.values())
        #: Each switch's wires, by their side and use there. Those of the managers are left out.
        self.ends: dict[str, dict[tuple[int, Use], list[int]]] = {name: {} for name in design.switches}
        self._uses: tuple[list[Use | None], ...] = ([None] * len(self.wires), [None] * len(self.wires))
        #: How many ports of each use each switch must find.
        self.needs: dict[str, defaultdict[Use, int]] = {name: defaultdict(int) for name in design.switches}
        alike = defaultdict(list)
        for index, wire in enumerate(design.wires):
            if not wire.host_port:
                alike[wire.a, A, wire.tier, wire.speed.name].append(index)
            alike[wire.b, B, wire.tier, wire.speed.name].append(index)
        for (name, side, _, _), indexes in alike.items():
            use = self._use_at(name, self.wires[indexes[0]])
            self.ends[name][side, use] = indexes
            self.needs[name][use] += len([index for index in indexes if not self.wires[index].absent])
            for index in indexes:
                self._uses[side][index] = use

    def cages_at(self, side: int, index: int) -> Cages:
        wire = self.wires[index]
        return self.cages[wire.b if side else wire.a]

    def use(self, side: int, index: int) -> Use:
        """That of a manager's wire depends on the leaf that it is aimed at."""
        return self._uses[side][index] or self._use_at(self.wires[index].b, self.wires[index])

    def _use_at(self, name: str, wire: Wire) -> Use:
        return Use(wire.tier, wire.speed.name, is_split(self.design.switches[name].tier.model, wire.speed))

    def faces_up(self, side: int, index: int) -> bool:
        return side == A or self.wires[index].tier == "global"

    def is_needed(self, index: int) -> bool:
        """Absent nodes and managers get the room that the other links leave."""
        return index < self._first_manager and not self.wires[index].absent

    def take(self, side: int, index: int, socket: Socket) -> None:
        self.cages_at(side, index).take(socket, self.use(side, index), index, self.is_needed(index))
        self.sockets[side][index] = socket

    def take_all(self, name: str, use: Use, indexes: Iterable[int], sockets: Iterable[Socket]) -> None:
        """`take` for several wires of one switch and use, none of them a manager's. Sockets may be left."""
        cages = self.cages[name]
        for index, socket in zip(indexes, sockets, strict=False):
            wire = self.wires[index]
            cages.take(socket, use, index, not wire.absent)
            self.sockets[B if wire.b == name else A][index] = socket

    def aim(self, index: int, leaf: str, speed: Speed) -> None:
        """Give a manager's wire its leaf, or take it away again."""
        self.wires[index] = replace(self.wires[index], b=leaf, speed=speed)

    def drop(self, index: int) -> None:
        """An absent node gives up its port."""
        if socket := self.sockets[B][index]:
            self.cages_at(B, index).release(socket)
            self.sockets[B][index] = None

    def absent_ports(self, cages: Cages, use: Use) -> list[int]:
        """The wires of absent nodes to drop for one port of this use: one wire, or else a whole cage."""
        absent = sorted((s for s, index in cages.taken.items() if self.wires[index].absent), reverse=True)
        for socket in absent:
            if cages.uses[socket.cage] == use:
                return [cages.taken[socket]]
        for socket in absent:
            mates = [index for other, index in cages.taken.items() if other.cage == socket.cage]
            if all(self.wires[index].absent for index in mates):
                return mates
        return []
