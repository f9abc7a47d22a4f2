"""How many switches lie on the shortest path between two node ports."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import or_

from ibgen.model.graph import FabricGraph
from ibgen.model.grouping import grouped


@dataclass(frozen=True, slots=True)
class Hops:
    """Pairs of ports on different nodes, by the number of switches between them."""

    pairs: Mapping[int, int]
    #: Only the pairs whose ports have the same rail number.
    same_rail_pairs: Mapping[int, int]
    #: Pairs with no path.
    unreachable: int

    @property
    def most(self) -> int:
        return max(self.pairs, default=0)

    @property
    def mean(self) -> float:
        return sum(hops * pairs for hops, pairs in self.pairs.items()) / (sum(self.pairs.values()) or 1)


def hops(graph: FabricGraph[str]) -> Hops:
    """Searches from all switches at once: each holds the ports in its reach as the bits of one integer."""
    ports = graph.node_ports
    at_switch = _port_sets(port.switch for port in ports)
    of_node = _port_sets(port.host for port in ports)
    of_rail = _port_sets(port.rail for port in ports)
    railed = Counter((port.switch, port.rail) for port in ports if port.rail is not None)
    reach = {switch: at_switch.get(switch, 0) for switch in graph.levels}
    alike = _alike_nodes(graph)
    # By the number of switches, the ordered pairs of ports that are at most so far apart.
    within, rail_within = [0], [0]
    while True:
        own = sum(
            nodes * (reach[switch] & of_node[node]).bit_count()
            for switches, (node, nodes) in alike.items()
            for switch in switches
        )
        within.append(sum(n * reach[switch].bit_count() for switch, n in graph.nodes_at.items()) - own)
        on_rail = sum(n * (reach[switch] & of_rail[rail]).bit_count() for (switch, rail), n in railed.items())
        rail_within.append(on_rail - railed.total())
        wider = {
            switch: reduce(or_, map(reach.__getitem__, peers), reach[switch])
            for switch, peers in graph.gbps.items()
        }
        if wider == reach:
            break
        reach = wider
    every = len(ports) ** 2 - sum(nodes * len(switches) ** 2 for switches, (_, nodes) in alike.items())
    return Hops(_steps(within), _steps(rail_within), (every - within[-1]) // 2)


def _port_sets(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = defaultdict(int)
    for number, key in enumerate(keys):
        found[key] |= 1 << number
    return found


def _alike_nodes(graph: FabricGraph[str]) -> dict[tuple[str, ...], tuple[str, int]]:
    """For each list of switches that nodes hang on: one such node, and how many there are."""
    switches_of = grouped((port.host, port.switch) for port in graph.node_ports)
    alike = grouped((tuple(switches), node) for node, switches in switches_of.items())
    return {switches: (nodes[0], len(nodes)) for switches, nodes in alike.items()}


def _steps(within: list[int]) -> dict[int, int]:
    """From running totals of ordered pairs to the unordered pairs at each distance."""
    added = ((now - before) // 2 for before, now in pairwise(within))
    return {distance: pairs for distance, pairs in enumerate(added, 1) if pairs}
