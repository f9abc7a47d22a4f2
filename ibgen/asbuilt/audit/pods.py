"""Which switches of two tiers belong together, though some cables between them are dead or crossed."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.asbuilt.layout import SeenBox
from ibgen.model.graph import LEAF, SPINE, FabricGraph
from ibgen.model.grouping import components, grouped

#: How many links each switch has to each one above it.
Uplinks = Mapping[SeenBox, Counter[SeenBox]]


class Pod(NamedTuple):
    """Leaves with their spines, or spines with their group of cores."""

    lowers: Uplinks
    uppers: Sequence[SeenBox]


def side_switches(graph: FabricGraph[SeenBox]) -> list[SeenBox]:
    """Switches that hang on a few leaves of a tree, to serve hosts of their own."""
    levels, links = graph.levels, graph.links
    sides = []
    for island in graph.islands:
        if max(levels[box] for box in island) > LEAF:
            for box in island:
                if {levels[peer] for peer in links[box]} == {LEAF}:
                    sides += [box] if levels[box] == LEAF else _with_own_leaves(graph, box)
    return list(dict.fromkeys(sides))


def _with_own_leaves(graph: FabricGraph[SeenBox], box: SeenBox) -> list[SeenBox]:
    """The switch and the leaves that only it serves, if it is far smaller than the spines beside it."""
    links = graph.links
    own = [leaf for leaf in links[box] if len(links[leaf]) == 1]
    if not own and box not in graph.hosts_at:
        return []
    spines = {
        peer for leaf in links[box] for peer in links[leaf] if peer != box and graph.levels[peer] == SPINE
    }
    widest = max((sum(graph.levels[peer] == LEAF for peer in links[spine]) for spine in spines), default=0)
    return [box, *own] if 0 < 2 * (len(links[box]) - len(own)) <= widest else []


def uplinks_of(graph: FabricGraph[SeenBox], level: int) -> Uplinks:
    return {
        box: Counter({peer: n for peer, n in graph.links[box].items() if graph.levels[peer] > level})
        for box, own in graph.levels.items()
        if own == level
    }


def pods_of(uplinks: Uplinks, beside: Uplinks) -> list[Pod]:
    """`beside` has the links among the upper switches: spines of one pod are not joined to each other."""
    downs = grouped((upper, lower) for lower, uppers in uplinks.items() for upper in uppers)
    sides = {**{lower: list(uppers) for lower, uppers in uplinks.items() if uppers}, **downs}
    order = {box: index for index, box in enumerate(sides)}
    pods = []
    for part in components(sides, sides.__getitem__):
        part.sort(key=order.__getitem__)
        whole = Pod({box: uplinks[box] for box in part if box not in downs}, [b for b in part if b in downs])
        split = _split(whole, beside)
        strays = sum(n for pod in split for _, _, n in strays_of(pod))
        # Where many links cross, no pods were meant.
        few = max(2, sum(map(Counter.total, whole.lowers.values())) // 8)
        pods += split if strays <= few and all(len(pod.uppers) > 1 for pod in split) else [whole]
    return pods


def strays_of(pod: Pod) -> list[tuple[SeenBox, SeenBox, int]]:
    """The links to other pods, as the lower switch, the upper one and their number."""
    own = set(pod.uppers)
    return [
        (lower, up, n) for lower, uppers in pod.lowers.items() for up, n in uppers.items() if up not in own
    ]


def _split(whole: Pod, beside: Uplinks) -> list[Pod]:
    """Each lower switch follows the most common set of uppers that it shares most of its own with."""
    alike = grouped((frozenset(uppers), lower) for lower, uppers in whole.lowers.items())
    groups: dict[frozenset[SeenBox], list[SeenBox]] = {}

    def rank(uppers: frozenset[SeenBox]) -> tuple[int, int, int]:
        joined = sum(peer in uppers for upper in uppers for peer in beside.get(upper, ()))
        return joined, -len(alike[uppers]), -len(uppers)

    for uppers in sorted(alike, key=rank):
        best = max(groups, key=lambda leader: len(leader & uppers), default=frozenset())
        is_like = 2 * len(best & uppers) > min(len(best), len(uppers))
        groups.setdefault(best if is_like else uppers, []).extend(alike[uppers])
    if len(groups) == 1:
        return [whole]
    home: dict[SeenBox, frozenset[SeenBox]] = {}
    for leader in groups:
        # A leader that the earlier ones mostly cover is a switch with a crossed cable, and no pod.
        if 2 * sum(upper in home for upper in leader) < len(leader):
            home = dict.fromkeys(leader, leader) | home
    for leader, lowers in groups.items():
        for upper in (upper for lower in lowers for upper in whole.lowers[lower]):
            home.setdefault(upper, leader)
    members = grouped(_homes(whole.lowers, home))
    owned = grouped((home[upper], upper) for upper in whole.uppers)
    if owned.keys() != members.keys():
        return [whole]
    return [Pod({box: whole.lowers[box] for box in lowers}, owned[key]) for key, lowers in members.items()]


def _homes(
    lowers: Uplinks, home: Mapping[SeenBox, frozenset[SeenBox]]
) -> Iterator[tuple[frozenset[SeenBox], SeenBox]]:
    """Each switch with the pod that has most of its uplinks.

    Two with half in each of two pods are crossed, so each pod gets one. The first goes with its neighbor.
    """
    options = {}
    for lower, uppers in lowers.items():
        votes = Counter(home[upper] for upper in uppers.elements())
        options[lower] = [pod for pod, count in votes.items() if count == max(votes.values())]
    last = next((pods[0] for pods in options.values() if len(pods) == 1), frozenset())
    ties: Counter[frozenset[SeenBox]] = Counter()
    for lower, pods in options.items():
        last = min(pods, key=lambda pod: (ties[pod], pod != last))
        if len(pods) > 1:
            ties[last] += 1
        yield last, lower
