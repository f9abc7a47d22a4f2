"""Follow OpenSM's forwarding tables over the planned links."""

import graphlib
import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ibgen.model.hardware import LID_LIMIT
from ibgen.model.words import counted
from ibgen.outputs._ibsim import SimNode
from ibgen.simulate.dumps import NO_ROUTE

#: A node and one of its ports.
SimPort = tuple[SimNode, int]

#: A link in one direction is a number: this times its switch's index, plus its port.
_PORTS = 256
_MOST_HOPS = 64


@dataclass(frozen=True)
class BusiestLink:
    """The busiest link between two switches."""

    flows: int = 0
    link: str = ""


@dataclass(frozen=True)
class RouteSurvey:
    #: Ordered pairs of host ports.
    unreachable_pairs: int
    #: The first such pair.
    example: tuple[SimPort, SimPort] | None
    #: One cycle of links for each group of links that can block each other.
    credit_loops: tuple[tuple[str, ...], ...]
    all_to_all: BusiestLink

    def unreachable_text(self, ports: Mapping[tuple[str, str], SimPort]) -> str:
        names = {place: ":".join(key) for key, place in ports.items()}
        example = ", such as {} to {}".format(*map(names.get, self.example)) if self.example else ""
        return f"no route for {counted(self.unreachable_pairs, 'pair')} of host ports{example}"


class Routes:
    def __init__(
        self, nodes: Sequence[SimNode], tables: Mapping[int, bytearray], lids: Mapping[int, int]
    ) -> None:
        self._switches = [node for node in nodes if node.is_switch]
        self._index = {node: index for index, node in enumerate(self._switches)}
        empty = bytearray([NO_ROUTE]) * (LID_LIMIT + 1)
        self._tables = [tables.get(node.guid, empty) for node in self._switches]
        self._lids = lids
        #: The switch that each link leads to, or -1.
        self._far = [-1] * (_PORTS * len(self._switches))
        for index, node in enumerate(self._switches):
            for port, (far, _, _) in node.peers.items():
                self._far[index * _PORTS + port] = self._index.get(far, -1)

    def lid(self, place: SimPort) -> int:
        """0 where it has none."""
        return self._lids.get(place[0].port_guid(place[1]), 0)

    def path(self, source: SimPort, target: SimPort) -> list[int] | None:
        """The links between switches on the way, or None if packets do not arrive."""
        lid = self.lid(target)
        start = source if source[0].is_switch else source[0].peers.get(source[1], (None, 0))[:2]
        if not lid or not self.lid(source) or start[0] not in self._index:
            return [] if lid and start == target else None
        switch, last = self._index[start[0]], self._last_link(target)
        links: list[int] = []
        while switch >= 0 and len(links) < _MOST_HOPS:
            link = switch * _PORTS + self._tables[switch][lid]
            if link == last:
                return links
            links.append(link)
            switch = self._far[link]
        return None

    def load(self, flows: Sequence[tuple[SimPort, SimPort]]) -> BusiestLink:
        return self._busiest(Counter(link for flow in flows for link in self.path(*flow) or ()))

    def survey(self, ports: Sequence[SimPort], idle: Collection[SimPort], lmc: int) -> RouteSurvey:
        """Send from every host port to every LID of every other. Flows of `idle` ports add no load."""
        senders = Counter(self._last_link(port) // _PORTS for port in ports if self.lid(port))
        senders.pop(-1, None)
        idlers = Counter(self._last_link(port) // _PORTS for port in idle if self.lid(port))
        less_idle = {switch: -count for switch, count in idlers.items() if switch >= 0}
        loads, uncounted = [0] * len(self._far), [0] * len(self._far)
        waits: set[tuple[int, int]] = set()
        unreachable, example = 0, None
        for port in ports:
            lid, last = self.lid(port), self._last_link(port)
            if lid and last >= 0:
                tallies = [uncounted if port in idle else loads, *[uncounted] * ((1 << lmc) - 1)]
                arrived = min(self._spread(senders, lid + n, last, t, waits) for n, t in enumerate(tallies))
                self._spread(less_idle, lid, last, tallies[0], waits)
            elif lid and port[1] in port[0].peers:
                # Two hosts that are cabled to each other need no switch.
                arrived = 2
            else:
                arrived = 1
            missing = len(ports) - max(arrived, 1)
            unreachable += missing
            if missing and not example:
                sources = (other for other in ports if other != port and self.path(other, port) is None)
                example = next(((source, port) for source in sources), None)
        busiest = self._busiest({link: flows for link, flows in enumerate(loads) if flows})
        return RouteSurvey(unreachable, example, self._loops(waits), busiest)

    def _spread(
        self, senders: Mapping[int, int], lid: int, last: int, loads: list[int], waits: set[tuple[int, int]]
    ) -> int:
        """Move all flows to one LID hop by hop, merging those that meet. Returns how many arrive."""
        tables, far = self._tables, self._far
        arrived = 0
        front = senders
        for _ in range(_MOST_HOPS):
            following: dict[int, int] = {}
            for switch, flows in front.items():
                link = switch * _PORTS + tables[switch][lid]
                if link == last:
                    arrived += flows
                elif (peer := far[link]) >= 0:
                    loads[link] += flows
                    following[peer] = following.get(peer, 0) + flows
                    waits.add((link, peer * _PORTS + tables[peer][lid]))
            if not following:
                break
            front = following
        return arrived

    def _last_link(self, target: SimPort) -> int:
        """The switch port that delivers to a host port or to a switch itself, or -1."""
        node, port = target
        if not node.is_switch and port in node.peers:
            node, port, _ = node.peers[port]
        return self._index[node] * _PORTS + port if node in self._index else -1

    def _loops(self, waits: set[tuple[int, int]]) -> tuple[tuple[str, ...], ...]:
        sorter: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
        for link, following in waits:
            sorter.add(link, following)
        try:
            sorter.prepare()
        except graphlib.CycleError:
            import networkx as nx

            graph: nx.DiGraph[int] = nx.DiGraph(sorted(waits))
            groups = sorted(sorted(g) for g in nx.strongly_connected_components(graph))
            knots = (graph.subgraph(g) for g in groups if len(g) > 1 or graph.has_edge(g[0], g[0]))
            return tuple(tuple(self._name(edge[0]) for edge in nx.find_cycle(k, min(k))) for k in knots)
        return ()

    def _busiest(self, loads: Mapping[int, int]) -> BusiestLink:
        if not loads:
            return BusiestLink()
        link = max(sorted(loads), key=loads.__getitem__)
        return BusiestLink(loads[link], f"{self._name(link)} to {self._switches[self._far[link]].device}")

    def _name(self, link: int) -> str:
        return port_name((self._switches[link // _PORTS], link % _PORTS))


def port_name(place: SimPort) -> str:
    node, port = place
    if port not in node.peers:
        return node.device if node.is_switch else node.description
    link = node.peers[port][2]
    ends = [end for end in (link.a, link.b) if end.device == node.device]
    return str(next((end for end in ends if end.ib_port == port), ends[0]))


def ring_flows(rails: Mapping[int, Sequence[SimPort]]) -> list[tuple[SimPort, SimPort]]:
    """On every rail at once, each node sends to the next and the last to the first."""
    return [flow for ring in rails.values() if len(ring) > 1 for flow in itertools.pairwise((*ring, ring[0]))]
