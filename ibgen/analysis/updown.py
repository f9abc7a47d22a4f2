"""Which hosts OpenSM's up/down engines join without a credit loop, whole and after the loss of one switch.

`updn` and `ftree` rank switches by their distance from the roots, and `dnup` by that from the hosts. A route
climbs, may cross one link between two switches of the top rank, and descends. Where no such route exists,
OpenSM leaves the pair without one, or chains links of the top rank, which can deadlock. It logs neither.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ibgen.analysis.switch_sets import SwitchSets, members
from ibgen.model.graph import FabricGraph


class Losses(NamedTuple):
    """The switches whose loss matters under some roots."""

    #: Hosts that are still cabled to each other and to a root have no route.
    unrouted: int
    #: Some hosts are left with no root, so that OpenSM tries its next engine.
    rootless: int
    #: Those of `rootless` after which `dnup` would not do.
    beyond_dnup: int


class UpDown:
    """One island."""

    def __init__(self, graph: FabricGraph[str]) -> None:
        self.sets = SwitchSets(graph)
        self._hosts = self.sets.of(graph.hosts_at)
        # With no manager in the inventory, OpenSM may run on any host.
        self._managed = self.sets.of({port.switch for port in graph.manager_ports}) or self._hosts

    def dnup_routes(self, piece: int) -> bool:
        link_ends = sum((self.sets.neighbors[switch] & piece).bit_count() for switch in members(piece))
        if not piece & ~self._hosts and link_ends < 2 * piece.bit_count():
            # All have one rank, and without a circle of links nothing can deadlock.
            return True
        layers = self.sets.layers(self._hosts & piece, piece)[::-1]
        sideways = any(self.sets.around(layer) & layer for layer in layers[1:])
        return not sideways and self._joins(layers, self._hosts & piece)

    def reach(self, roots: int, switch: int) -> int:
        """The switches to which this one is sure to have a route."""
        layers = self.sets.layers(roots, self.sets.everything)
        above = self.tops(layers)
        own = above[switch] | (self.sets.around(above[switch]) & roots)
        return sum(1 << other for other, tops in above.items() if tops & own)

    def losses(self, roots: int) -> Losses:
        sets = self.sets
        unrouted = rootless = beyond_dnup = 0
        for switch in self._suspects(roots):
            for piece in sets.parts(sets.everything ^ (1 << switch)):
                if not piece & self._managed:
                    continue
                if not piece & roots:
                    rootless |= 1 << switch
                    if not self.dnup_routes(piece):
                        beyond_dnup |= 1 << switch
                elif not self._joins(sets.layers(roots & piece, piece), self._hosts & piece):
                    unrouted |= 1 << switch
        return Losses(unrouted, rootless, beyond_dnup)

    def _suspects(self, roots: int) -> Iterator[int]:
        """Where the routes to the roots do without many switches at once, none of them needs a trial."""
        layers = self.sets.layers(roots, self.sets.everything)
        carriers = roots
        for upper, lower in pairwise(layers):
            carriers |= upper & self.sets.around(lower)
        yield from members(carriers & self._hosts)
        groups = [list(members(carriers & ~self._hosts))]
        for group in groups:
            kept = ~sum(1 << switch for switch in group)
            if len(group) < 2:
                yield from group
            elif not self._joins([layer & kept for layer in layers], self._hosts):
                groups += [group[::2], group[1::2]]

    def _joins(self, layers: Sequence[int], hosts: int) -> bool:
        above = self.tops(layers)
        kinds = {above[switch] for switch in members(hosts)}
        crossed = (tops | (self.sets.around(tops) & layers[0]) for tops in kinds)
        return all(first & second for first in crossed for second in kinds)

    def tops(self, layers: Sequence[int]) -> dict[int, int]:
        """For each switch, those of the top rank that it can climb to."""
        above = {switch: 1 << switch for switch in members(layers[0])}
        by_parents: dict[int, int] = {}
        for upper, lower in pairwise(layers):
            for switch in members(lower):
                parents = self.sets.neighbors[switch] & upper
                if parents not in by_parents:
                    tops = 0
                    for parent in members(parents):
                        tops |= above[parent]
                    by_parents[parents] = tops
                above[switch] = by_parents[parents]
        return above
