"""Sets of switches as integers, with a bit for each switch in the order of its graph."""

from collections.abc import Iterable, Iterator

from ibgen.model.graph import FabricGraph


class SwitchSets:
    def __init__(self, graph: FabricGraph[str]) -> None:
        self.names = list(graph.levels)
        self.numbers = {switch: number for number, switch in enumerate(self.names)}
        self.everything = (1 << len(self.names)) - 1
        self.neighbors = [self.of(peers) for peers in graph.gbps.values()]

    def of(self, switches: Iterable[str]) -> int:
        """Each switch must come once."""
        return sum([1 << self.numbers[switch] for switch in switches])

    def named(self, switches: int) -> tuple[str, ...]:
        return tuple(self.names[number] for number in members(switches))

    def around(self, switches: int) -> int:
        """Every switch that has a link to one of these."""
        found = 0
        for switch in members(switches):
            found |= self.neighbors[switch]
        return found

    def layers(self, start: int, within: int) -> list[int]:
        """The switches at each distance from `start`, which comes first."""
        found = []
        while start:
            found.append(start)
            within &= ~start
            start = self.around(start) & within
        return found

    def parts(self, within: int) -> list[int]:
        """The connected parts of a set."""
        found = []
        while within:
            before = within
            waiting = within & -within
            within ^= waiting
            while waiting and within:
                switch = waiting.bit_length() - 1
                reached = self.neighbors[switch] & within
                within ^= reached
                waiting ^= reached | (1 << switch)
            found.append(before ^ within)
        return found


def members(bits: int) -> Iterator[int]:
    """The numbers in a set, lowest first."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
