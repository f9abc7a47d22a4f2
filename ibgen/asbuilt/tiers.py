"""The tiers of a fabric, inferred from its whole graph.

Hosts only suggest the leaves: a manager may hang on any tier, and a pod's hosts may all be off. So the
switches that sit like spines or cores are first taken out of those with hosts. The tiers then rise from the
rest, and a switch stands above others only where it joins what they leave apart.
"""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from ibgen.model.graph import CORE, LEAF, SPINE, FabricGraph
from ibgen.model.grouping import components

T = TypeVar("T", bound=Hashable)

#: Managers come singly or in pairs, so this many host ports do not make a leaf.
_FEW_HOSTS = 2
#: Names count only where the links leave a doubt.
_LEAF_NAME = re.compile("leaf", re.IGNORECASE)
_CORE_NAME = re.compile("core", re.IGNORECASE)


def with_levels(graph: FabricGraph[T], leaves: Collection[T] = ()) -> FabricGraph[T]:
    """`leaves` are taken as such in a part of the graph where neither hosts nor names tell."""
    levels: dict[T, int] = {}
    for island in graph.islands:
        levels |= _island_levels(graph, island, leaves)
    return replace(graph, levels={switch: levels[switch] for switch in graph.levels})


def usual(counts: Iterable[int]) -> int:
    """The most common count; of several, the largest."""
    return max(Counter(counts).items(), key=lambda item: (item[1], item[0]))[0]


def _island_levels(graph: FabricGraph[T], island: Sequence[T], given: Collection[T]) -> dict[T, int]:
    links = graph.links
    hosts = {switch: graph.hosts_at[switch] for switch in island if switch in graph.hosts_at}
    if len(island) > 2 and all(len(links[switch]) == len(island) - 1 for switch in island):
        return dict.fromkeys(island, LEAF)
    if not hosts:
        return _Climb(links, hosts, _leaves_without_hosts(links, island, given)).levels
    leaves = _Leaves(links, hosts).found
    # A manager on a spine of an empty pod would pass for a leaf, and a side switch on an empty leaf would
    # make that a spine. So the tiers are also tried without each, and the most regular ones win.
    full = tuple(leaf for leaf in leaves if hosts[leaf] > _FEW_HOSTS)
    inner = tuple(leaf for leaf in leaves if len(links[leaf]) > 1)
    tries = (
        _Climb(links, hosts, start).levels for start in dict.fromkeys((full, tuple(leaves), inner)) if start
    )
    return min(tries, key=lambda levels: _flaws(links, hosts, levels))


def _leaves_without_hosts(
    links: Mapping[T, Counter[T]], island: Sequence[T], given: Collection[T]
) -> list[T]:
    """By name, as given, or else those with the fewest links, since a leaf keeps ports for hosts."""
    named = [switch for switch in island if _LEAF_NAME.search(str(switch))]
    if leaves := named or [switch for switch in island if switch in given]:
        return leaves
    totals = {switch: links[switch].total() for switch in island}
    fewer = [s for s in island if all(totals[s] < totals[peer] for peer in links[s])]
    return fewer or list(island)


def _flaws(links: Mapping[T, Counter[T]], hosts: Collection[T], levels: Mapping[T, int]) -> int:
    """Links out of tier, upper switches with nothing below, and more with hosts than managers explain."""
    carriers = max(0, sum(levels[switch] > LEAF for switch in hosts) - _FEW_HOSTS)
    top = max(levels.values())
    bare = sum(
        level > LEAF and all(levels[peer] >= level for peer in links[s]) for s, level in levels.items()
    )
    out_of_tier = sum(
        abs(level - levels[peer]) > 1 or (level == levels[peer] and (level < top or level == CORE))
        for switch, level in levels.items()
        for peer in links[switch]
    )
    return out_of_tier + bare + carriers


def _are_alike(shared: int, one: Collection[T], other: Collection[T]) -> bool:
    """Whether two switches that share so many neighbors have most of them in common."""
    return 2 * shared > max(len(one), len(other))


class _Leaves(Generic[T]):
    """The switches with hosts, less those that sit like spines or cores. The emptiest are tried first."""

    def __init__(self, links: Mapping[T, Counter[T]], hosts: Mapping[T, int]) -> None:
        self._links, self._hosts = links, hosts
        self.found = dict(hosts)
        self._fullest = max(hosts.values())
        while self._drop_upper_switches():
            pass

    def _drop_upper_switches(self) -> bool:
        before = len(self.found)
        for is_upper in (self._is_spine, self._is_core):
            for switch in sorted(self.found, key=lambda s: (self._hosts[s], -len(self._links[s]))):
                if is_upper(switch):
                    del self.found[switch]
        return len(self.found) < before

    def _is_spine(self, switch: T) -> bool:
        """It joins leaves directly. Leaves that are joined by design or by mistake share a neighbor."""
        links, found, own = self._links, self.found, self._hosts[switch]
        below = [p for p in links[switch] if p in found and links[p].keys().isdisjoint(links[switch])]
        if not below:
            return False
        others = [peer for peer in links[switch] if peer not in found]
        beside = Counter(peer for leaf in below for peer in links[leaf] if peer not in found)
        has_twin = 2 * max(beside.values(), default=0) > max(len(below), 2)
        # A leaf with side switches on it still has its spines, and they have other leaves.
        spines = sum(
            any(
                found.get(leaf, 0) > own or (leaf != switch and len(below) < 2 and leaf in found)
                for leaf in links[peer]
            )
            for peer in others
        )
        if others and 2 * spines > len(others) and not has_twin:
            return False
        fuller = max(found[leaf] for leaf in below) > own
        if len(below) > 1:
            return fuller or has_twin
        return bool(others or beside) and (fuller or (own <= _FEW_HOSTS and len(links[below[0]]) == 1))

    def _is_core(self, switch: T) -> bool:
        """Its neighbors are spines, yet it is cabled unlike their leaves."""
        links, found, own = self._links, self.found, self._hosts[switch]
        if 2 * own > self._fullest and own > _FEW_HOSTS:
            return False
        spines = links[switch]
        shared = Counter(far for peer in spines for far in links[peer] if far != switch and far not in spines)
        cousins = {far: count for far, count in shared.items() if far in found}
        fullest = max((found[far] for far in cousins), default=0)
        if own > fullest or any(
            found[far] > _FEW_HOSTS and links[far].keys() == spines.keys() for far in cousins
        ):
            return False
        alike = sum(n * found[far] for far, n in cousins.items() if _are_alike(n, spines, links[far]))
        # Where one pod has most of the spines, a core has nearly all neighbors of that pod's leaves.
        is_alike = 2 * alike > sum(n * found[far] for far, n in cousins.items())
        if not is_alike and any(far not in found and links[far].keys() == spines.keys() for far in shared):
            return True
        others = [far for far in cousins if links[far].keys() != spines.keys() or found[far] == fullest]
        return own < fullest and self._lie_apart(others)

    def _lie_apart(self, leaves: Collection[T]) -> bool:
        """Whether they fall into pods that share no spine."""
        links = self._links
        near = dict.fromkeys([*leaves, *(peer for leaf in leaves for peer in links[leaf])])
        is_leaf = set(leaves)
        pods = components(near, lambda s: (p for p in links[s] if (p in is_leaf) != (s in is_leaf)))
        return len(pods) > 1


class _Climb(Generic[T]):
    """Levels from the leaves up. What is reached from above, and joins nothing new, hangs down."""

    def __init__(self, links: Mapping[T, Counter[T]], hosts: Mapping[T, int], leaves: Iterable[T]) -> None:
        self._links, self._hosts = links, hosts
        self.levels = dict.fromkeys(leaves, LEAF)
        tier = self._beyond(self.levels)
        self.levels |= {s: LEAF if self._is_pendant(s) else SPINE for s in tier}
        hanging: list[T] = []
        level = SPINE
        while reached := self._beyond(tier):
            if level == SPINE and self._is_dragonfly(tier, reached):
                own = {s: LEAF if self._is_like_a_leaf(s, reached) else SPINE for s in reached}
                self.levels |= own
                hanging += own
                break
            above = self._cores(tier, reached) if level == SPINE else self._joining(reached, ())
            self.levels |= {s: level + 1 if s in above else level - 1 for s in reached}
            hanging += [switch for switch in reached if switch not in above]
            tier, level = dict.fromkeys(s for s in reached if s in above), level + 1
        for switch in hanging:
            for peer in self._beyond([switch]):
                self.levels[peer] = max(LEAF, self.levels[switch] - 1)
                hanging.append(peer)

    def _beyond(self, switches: Iterable[T]) -> dict[T, None]:
        return dict.fromkeys(p for s in switches for p in self._links[s] if p not in self.levels)

    def _is_pendant(self, switch: T) -> bool:
        return len(self._links[switch]) == 1 and switch in self._hosts

    def _onward(self, switch: T, reached: Collection[T]) -> list[T]:
        """Its neighbors that are farther from the leaves, unless they are only a side switch or two."""
        links = self._links
        beyond = [peer for peer in self._beyond([switch]) if peer not in reached]
        if 2 * len(beyond) >= len(links[switch]):
            return beyond
        return [peer for peer in beyond if len(links[peer]) > 1]

    def _is_dragonfly(self, spines: Collection[T], reached: Collection[T]) -> bool:
        """Spines join spines. A group without hosts shows as switches with only their leaves beyond."""
        links = self._links
        for tier in (spines, reached):
            if 2 * sum(any(peer in tier for peer in links[switch]) for switch in tier) > len(tier):
                return True
        farther = [switch for switch in self._beyond(reached) if switch not in reached]
        ends = all(peer in reached for switch in farther for peer in links[switch])
        return bool(farther) and ends and not self._joining(reached, ()) and not self._named_cores(reached)

    @staticmethod
    def _named_cores(switches: Iterable[T]) -> set[T]:
        return {s for s in switches if _CORE_NAME.search(str(s)) and not _LEAF_NAME.search(str(s))}

    def _is_like_a_leaf(self, switch: T, reached: Collection[T]) -> bool:
        """It has mostly the spines that the leaves under its neighbors have."""
        if self._onward(switch, reached):
            return False
        links, levels = self._links, self.levels
        spines = [peer for peer in links[switch] if levels.get(peer) == SPINE]
        shared = Counter(far for peer in spines for far in links[peer] if levels.get(far) == LEAF)
        alike = sum(count for far, count in shared.items() if _are_alike(count, spines, links[far]))
        # Where each leaf reaches only some spines, few leaves are alike. One alone may have a crossed cable.
        twins = sum(count == len(spines) == len(links[far]) for far, count in shared.items())
        return 2 * alike > shared.total() or twins > (0 if switch in self._hosts else 1)

    def _cores(self, spines: Collection[T], reached: Collection[T]) -> set[T]:
        links = self._links
        leaflike = {switch for switch in reached if self._is_like_a_leaf(switch, reached)}
        rest = [switch for switch in reached if switch not in leaflike]
        cores = self._joining(rest, ()) | {switch for switch in rest if self._onward(switch, reached)}
        # A crossed cable makes two pods one, and a lone pod's cores join nothing. They cover the spines.
        served = {peer for core in cores for peer in links[core]}
        doubtful = [
            s for s in rest if s not in cores and not (served >= links[s].keys() and self._in_one_pod(s))
        ]
        covered = served.union(*(links[switch] for switch in doubtful))
        if 2 * len(covered.intersection(spines)) > len(spines):
            cores.update(doubtful)
        named = self._named_cores(switch for switch in reached if switch not in self._hosts)
        return cores | named | self._joining(leaflike, cores)

    def _in_one_pod(self, switch: T) -> bool:
        """Some leaf has all of its neighbors, as when it is a leaf that has lost uplinks."""
        links = self._links
        first = next(iter(links[switch]))
        leaves = (far for far in links[first] if self.levels.get(far) == LEAF)
        return any(links[leaf].keys() >= links[switch].keys() for leaf in leaves)

    def _joining(self, candidates: Iterable[T], also: Iterable[T]) -> set[T]:
        """Those that join parts which the switches with a level, and `also`, leave apart."""
        parts = components([*self.levels, *also], self._links.__getitem__)
        part_of = {switch: number for number, part in enumerate(parts) for switch in part}
        return {s for s in candidates if len({part_of[p] for p in self._links[s] if p in part_of}) > 1}
