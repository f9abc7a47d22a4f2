"""What a sweep has covered. It lists only the ports with counts, so its number of nodes must tell."""

from collections.abc import Collection
from dataclasses import dataclass, field

from ibgen.asbuilt.health.wiring import Connection, Connections
from ibgen.model.wiring import PortName


@dataclass
class Swept:
    both_ends: set[Connection] = field(default_factory=set)
    #: One end shows whether a link went down, but not the errors that the other receives.
    one_end: set[Connection] = field(default_factory=set)

    def add(self, nodes: int, listed: Collection[PortName], wiring: Connections) -> None:
        links = {wiring.at.get(end) for end in listed}
        found = [subnet for subnet in wiring.subnets if not subnet.isdisjoint(links)] or wiring.subnets
        sizes = [wiring.nodes_in(subnet) for subnet in found]
        if nodes >= 0.9 * sum(sizes):
            self.both_ends.update(*found)
        elif not listed:
            fitting = [s for s, size in zip(found, sizes, strict=True) if 0.9 <= nodes / size <= 1.5]
            if len(fitting) == 1:
                self.both_ends.update(*fitting)
        else:
            self._add_one_kind(nodes, listed, set[Connection]().union(*found), wiring)

    def _add_one_kind(
        self, nodes: int, listed: Collection[PortName], links: set[Connection], wiring: Connections
    ) -> None:
        """`--switch` sweeps the switches alone, and `--ca` the adapters."""
        ends = {end for link in links for end in link.ends}
        switches = wiring.switches.intersection(end.device for end in ends)
        adapters = {end for end in ends if end.device not in switches}
        if all(end.device in switches for end in listed) and nodes == len(switches):
            self.one_end |= links
        elif adapters.issuperset(listed) and nodes >= 0.9 * len(adapters):
            self.one_end.update(wiring.at[end] for end in adapters)
