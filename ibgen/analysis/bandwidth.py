"""Bandwidth at each hop, oversubscription and bisection. Rates are Gb/s one way unless named otherwise."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate

from ibgen.model.graph import LEAF, FabricGraph
from ibgen.model.kinds import SWITCH_ROLES, TIERS
from ibgen.model.words import natural


@dataclass(frozen=True, slots=True)
class TierRate:
    """All links of one tier, the managers' included."""

    tier: str
    links: int
    gbps: int


@dataclass(frozen=True, slots=True)
class Oversubscription:
    """The worst switch of one role: what comes from below, against what goes up or across."""

    role: str
    switch: str
    down_gbps: int
    up_gbps: int

    @property
    def ratio(self) -> float:
        return self.down_gbps / self.up_gbps


@dataclass(frozen=True, slots=True)
class Bisection:
    """The most that can flow from the nodes in `half` to all the others."""

    gbps: int
    #: The line rate of the slower half: what would flow if the switches were no limit.
    full_gbps: int
    half: tuple[str, ...]

    @property
    def both_ways_gbps(self) -> int:
        return 2 * self.gbps

    @property
    def ratio(self) -> float | None:
        """1 at full bisection, 2 at half of it, and None when nothing can flow."""
        return self.full_gbps / self.gbps if self.gbps else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Bandwidth:
    nodes: int
    #: The egress of the slowest and of the fastest node.
    node_min_gbps: int
    node_max_gbps: int
    #: The line rate of all nodes together.
    aggregate_gbps: int
    tiers: tuple[TierRate, ...]
    #: For each role that has switches with links both down and up.
    oversubscription: tuple[Oversubscription, ...]
    #: None with fewer than two nodes.
    bisection: Bisection | None

    @property
    def ratio(self) -> float:
        """The worst oversubscription of any tier, and 1 where no tier is oversubscribed."""
        return max([1.0, *(tier.ratio for tier in self.oversubscription)])


def bandwidth(graph: FabricGraph[str]) -> Bandwidth:
    egress: Counter[str] = Counter()
    for port in graph.node_ports:
        egress[port.host] += port.gbps
    return Bandwidth(
        nodes=len(egress),
        node_min_gbps=min(egress.values(), default=0),
        node_max_gbps=max(egress.values(), default=0),
        aggregate_gbps=egress.total(),
        tiers=_tiers(graph),
        oversubscription=_oversubscription(graph),
        bisection=_bisection(graph, egress) if len(egress) > 1 else None,
    )


def _tiers(graph: FabricGraph[str]) -> tuple[TierRate, ...]:
    rates: dict[str, list[int]] = {tier: [] for tier in TIERS}
    for edge in graph.edges:
        rates[edge.tier].append(edge.gbps)
    return tuple(TierRate(tier, len(gbps), sum(gbps)) for tier, gbps in rates.items() if gbps)


def _oversubscription(graph: FabricGraph[str]) -> tuple[Oversubscription, ...]:
    from_nodes: Counter[str] = Counter()
    for port in graph.node_ports:
        from_nodes[port.switch] += port.gbps
    by_role: dict[str, list[Oversubscription]] = {}
    for switch, level in graph.levels.items():
        up_gbps = sum(graph.uplinks(switch).values())
        down_gbps = from_nodes[switch] + sum(graph.gbps[switch].values()) - up_gbps
        if up_gbps and down_gbps:
            role = SWITCH_ROLES[level - LEAF]
            by_role.setdefault(role, []).append(Oversubscription(role, switch, down_gbps, up_gbps))
    return tuple(
        max(found, key=lambda one: Fraction(one.down_gbps, one.up_gbps)) for found in by_role.values()
    )


def _bisection(graph: FabricGraph[str], egress: Counter[str]) -> Bisection:
    """The narrower of two cuts. The narrowest of all cuts is NP-hard to find."""
    pod_of = {switch: number for number, pod in enumerate(graph.pods) for switch in pod}
    place_of = {switch: (pod_of.get(switch, -1), number) for number, switch in enumerate(graph.levels)}
    places: dict[str, list[tuple[int, int]]] = {node: [] for node in egress}
    for port in graph.node_ports:
        places[port.host].append(place_of[port.switch])
    by_name = sorted(egress, key=natural)
    by_wiring = sorted(by_name, key=lambda node: sorted(places[node]))
    cuts = []
    for half in dict.fromkeys(_first_half(order, egress) for order in (by_wiring, by_name)):
        half_gbps = sum(egress[node] for node in half)
        full_gbps = min(half_gbps, egress.total() - half_gbps)
        cuts.append(Bisection(_flow(graph, half), full_gbps, tuple(n for n in by_name if n in half)))
    return min(cuts, key=lambda cut: cut.gbps)


def _first_half(order: Sequence[str], egress: Counter[str]) -> frozenset[str]:
    """By line rate, since a few GPU servers can outweigh all the other nodes."""
    totals = list(accumulate(egress[node] for node in order))
    return frozenset(order[: min(max(bisect_right(totals, totals[-1] / 2), 1), len(order) - 1)])


def _flow(graph: FabricGraph[str], half: Collection[str]) -> int:
    import networkx as nx

    source, sink = "<one half>", "<the other>"
    entering: Counter[str] = Counter()
    leaving: Counter[str] = Counter()
    for port in graph.node_ports:
        loads = entering if port.host in half else leaving
        loads[port.switch] += port.gbps
    # Switches with the same links and the same loads act as one. Of a tree, that leaves only a few.
    firsts: dict[object, str] = {}
    merged = {
        switch: firsts.setdefault((entering[switch], leaving[switch], frozenset(peers.items())), switch)
        for switch, peers in graph.gbps.items()
    }
    capacities: Counter[tuple[str, str]] = Counter()
    for switch, near in merged.items():
        capacities[source, near] += entering[switch]
        capacities[near, sink] += leaving[switch]
        for other, gbps in graph.gbps[switch].items():
            capacities[near, merged[other]] += gbps
    network: nx.DiGraph[str] = nx.DiGraph()
    network.add_weighted_edges_from(((*ends, gbps) for ends, gbps in capacities.items()), "capacity")
    return int(nx.maximum_flow_value(network, source, sink))
