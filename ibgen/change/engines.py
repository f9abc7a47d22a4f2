"""Work out the routes of OpenSM's engines without OpenSM, and count the flows on the busiest link.

Every working node port sends one flow to every other. `bench/change.py` compares the counts with OpenSM's.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, groupby
from random import Random
from typing import NamedTuple

#: The hops to a switch that cannot be reached.
_FAR = 255


class Target(NamedTuple):
    """A host port that routes lead to."""

    switch: str
    #: It sends and receives flows. Another port only takes its turn when routes are dealt out.
    is_busy: bool


@dataclass(frozen=True, eq=False)
class RoutedSubnet:
    """The switches of one subnet."""

    #: For each switch, the switch that each of its ports leads to, in the order of the ports' numbers.
    peers: Mapping[str, Sequence[str]]
    #: In the order that they are routed.
    targets: Sequence[Target]

    @cached_property
    def senders(self) -> Counter[str]:
        return Counter(target.switch for target in self.targets if target.is_busy)

    @cached_property
    def ports(self) -> Mapping[str, Mapping[str, list[int]]]:
        """For each switch, its places in `peers` by the switch that they lead to."""
        found: dict[str, dict[str, list[int]]] = {switch: {} for switch in self.peers}
        for switch, peers in self.peers.items():
            for port, peer in enumerate(peers):
                found[switch].setdefault(peer, []).append(port)
        return found

    def distances(self, starts: Iterable[str]) -> dict[str, int]:
        found = dict.fromkeys(starts, 0)
        queue = list(found)
        for switch in queue:
            for peer in self.ports[switch]:
                if peer not in found:
                    found[peer] = found[switch] + 1
                    queue.append(peer)
        return found

    def counters(self) -> dict[str, list[int]]:
        return {switch: [0] * len(peers) for switch, peers in self.peers.items()}


#: Whether going from one switch to its neighbor climbs (1), descends (-1) or does neither (0).
Slope = Callable[[str, str], int]


def busiest_by_hops(subnet: RoutedSubnet, slope: Slope, scatter: Random | None) -> int:
    """`updn`, `dnup` and `minhop`: each switch deals the targets out to its least used shortest ways.

    Of ports that are used alike it takes the first, or with `scatter_ports` any.
    """
    dealt, loads = subnet.counters(), subnet.counters()
    slopes = {switch: [(peer, slope(switch, peer)) for peer in own] for switch, own in subnet.ports.items()}
    ways: dict[str, list[tuple[str, list[int]]]] = {}
    for leaf, run in groupby(subnet.targets, lambda target: target.switch):
        busy = [target.is_busy for target in run]
        if leaf not in ways:
            ways[leaf] = _shortest_ways(subnet, slopes, leaf)
        flows = {s: [subnet.senders[s] if is_busy else 0 for is_busy in busy] for s in subnet.peers}
        for switch, ports in ways[leaf]:
            peers, load = subnet.peers[switch], loads[switch]
            chosen = _deal(len(busy), ports, dealt[switch], scatter)
            for index, passing in enumerate(flows[switch]):
                if passing:
                    load[chosen[index]] += passing
                    flows[peers[chosen[index]]][index] += passing
    return max((flows for load in loads.values() for flows in load), default=0)


def _shortest_ways(
    subnet: RoutedSubnet, slopes: Mapping[str, Sequence[tuple[str, int]]], leaf: str
) -> list[tuple[str, list[int]]]:
    """Each switch's ports toward a leaf, the farthest switch first. No path climbs once it has descended."""
    hops: dict[str, dict[str, int]] = {switch: {} for switch in subnet.peers}
    least = dict.fromkeys(subnet.peers, _FAR) | {leaf: 0}
    queue, arrivals = deque([leaf]), {leaf: 1}
    while queue:
        switch = queue.popleft()
        has_descended, length = arrivals.pop(switch) < 0, least[switch] + 1
        for peer, slope in slopes[switch]:
            if not (has_descended and slope > 0) and length < hops[peer].get(switch, _FAR):
                hops[peer][switch] = length
                least[peer] = min(least[peer], length)
                if peer not in arrivals:
                    arrivals[peer] = slope
                    queue.append(peer)
    ways = []
    for switch in sorted(subnet.peers, key=least.__getitem__, reverse=True):
        if 0 < least[switch] < _FAR:
            nearer = {peer for peer, length in hops[switch].items() if length == least[switch]}
            ways.append((switch, [port for port, peer in enumerate(subnet.peers[switch]) if peer in nearer]))
    return ways


def _deal(targets: int, ports: list[int], dealt: list[int], scatter: Random | None) -> list[int]:
    chosen: list[int] = []
    while len(chosen) < targets:
        least = min(map(dealt.__getitem__, ports))
        tied = [port for port in ports if dealt[port] == least]
        if scatter:
            tied.sort(key=lambda _: scatter.random())
        for port in tied[: targets - len(chosen)]:
            dealt[port] += 1
            chosen.append(port)
    return chosen


class _PortGroup:
    """The links between a switch and one above it, with the routes that `ftree` has put on them."""

    def __init__(self, lower: str, upper: str, links: int) -> None:
        self.lower, self.upper = lower, upper
        self.routes_down, self.routes_up = [0] * links, [0] * links
        self.flows_down, self.flows_up = [0] * links, [0] * links


class FatTree:
    """`ftree`: a target gets one main way down, and each switch joins it if it can, or else the next best.

    The main ways take turns among the switches above, however many links lead to each.
    """

    def __init__(self, subnet: RoutedSubnet, ranks: Mapping[str, int], first_leaf: str) -> None:
        """Rank 0 is the top. OpenSM numbers the switches outward from the leaf with the lowest GUID."""
        self._subnet, self._ranks, self._leaf_rank = subnet, ranks, ranks[first_leaf]
        self._index = self._numbered(first_leaf)
        self._above: dict[str, list[_PortGroup]] = {switch: [] for switch in subnet.peers}
        self._below: dict[str, list[_PortGroup]] = {switch: [] for switch in subnet.peers}
        for switch, peers in subnet.ports.items():
            for peer in sorted((p for p in peers if ranks[p] < ranks[switch]), key=self._index.__getitem__):
                group = _PortGroup(switch, peer, len(peers[peer]))
                self._above[switch].append(group)
                self._below[peer].append(group)
        self._has_hosts = {target.switch for target in subnet.targets}
        #: Of the target being routed: each switch's hops, next switch, and the counter of its link there.
        self._routes: dict[str, tuple[int, str, list[int], int]] = {}

    def busiest(self, computing: Sequence[Target]) -> int:
        """A leaf with fewer of the compute ports than the fullest is filled up with idle ones."""
        leaves = [switch for switch in self._index if self._ranks[switch] == self._leaf_rank]
        leaves.sort(key=self._index.__getitem__)
        on_leaf: dict[str, list[bool]] = {leaf: [] for leaf in leaves}
        for target in computing:
            on_leaf[target.switch].append(target.is_busy)
        used = [index for index, leaf in enumerate(leaves) if on_leaf[leaf]]
        fullest = max(map(len, on_leaf.values()))
        for leaf in leaves[used[0] : used[-1] + 1]:
            for is_busy in on_leaf[leaf] + [False] * (fullest - len(on_leaf[leaf])):
                self._routes = {leaf: (0, "", [], 0)}
                self._climb(leaf, is_main=True)
                if is_busy:
                    self._send()
        groups = (group for own in self._above.values() for group in own)
        return max((max(*group.flows_down, *group.flows_up) for group in groups), default=0)

    def _numbered(self, first_leaf: str) -> dict[str, tuple[int, ...]]:
        ranks = self._ranks
        index = {first_leaf: (ranks[first_leaf], *[0] * max(ranks.values()))}
        taken, queue = set(index.values()), [first_leaf]
        for switch in queue:
            for step in (1, -1):
                for peer in self._subnet.ports[switch]:
                    if ranks[peer] == ranks[switch] + step and peer not in index:
                        own, digit = index[switch], max(ranks[peer], ranks[switch])
                        choices = ((ranks[peer], *own[1:digit], n, *own[digit + 1 :]) for n in count())
                        index[peer] = next(choice for choice in choices if choice not in taken)
                        taken.add(index[peer])
                        queue.append(peer)
        return index

    def _climb(self, switch: str, is_main: bool) -> None:
        self._descend(switch)
        hops = self._routes[switch][0] + 1
        groups = self._above[switch]
        if len(groups) > 1:
            groups.sort(key=self._usage)
        for group in groups:
            link = group.routes_down.index(min(group.routes_down))
            if is_main:
                group.routes_down[link] += 1
            if is_main or self._is_shorter(group.upper, hops):
                self._routes[group.upper] = (hops, switch, group.flows_down, link)
                self._climb(group.upper, is_main)
            is_main = False

    def _usage(self, group: _PortGroup) -> tuple[object, ...]:
        least_used = min(sum(other.routes_down) for other in self._below[group.upper])
        return sum(group.routes_down), least_used, self._index[group.upper]

    def _descend(self, switch: str) -> bool:
        """Route the switches below through this one. Tells whether that reached a host."""
        hops = self._routes[switch][0] + 1
        reached = switch in self._has_hosts
        groups = [group for group in self._below[switch] if self._is_shorter(group.lower, hops)]
        groups.sort(key=lambda group: (sum(group.routes_up), self._index[group.lower]))
        for group in groups:
            link = group.routes_up.index(min(group.routes_up))
            self._routes[group.lower] = (hops, switch, group.flows_up, link)
            if self._descend(group.lower):
                group.routes_up[link] += 1
                reached = True
        return reached

    def _is_shorter(self, switch: str, hops: int) -> bool:
        return switch not in self._routes or hops < self._routes[switch][0]

    def _send(self) -> None:
        for switch, flows in self._subnet.senders.items():
            route = self._routes.get(switch)
            while route and route[0]:
                _, following, loads, link = route
                loads[link] += flows
                route = self._routes[following]
