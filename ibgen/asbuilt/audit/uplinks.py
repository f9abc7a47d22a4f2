"""Links between tiers, without a plan. A switch is held to those that are built like it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from ibgen.asbuilt.audit.gaps import ABSENT_FIX, absent_leaves, absent_uppers, dark_between
from ibgen.asbuilt.audit.hosts import Hosts
from ibgen.asbuilt.audit.pods import Pod, Uplinks, pods_of, strays_of, uplinks_of
from ibgen.asbuilt.audit.shares import uneven, uneven_totals
from ibgen.asbuilt.audit.speeds import model_of
from ibgen.asbuilt.findings import Finding, Place
from ibgen.asbuilt.layout import SeenBox, SeenLayout, seen_place
from ibgen.asbuilt.tiers import usual
from ibgen.model.graph import LEAF, SPINE, FabricGraph
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed

T = TypeVar("T", bound=Hashable)

_DEAD_CABLES = "Look for unplugged or dead cables between them."


class Tree:
    """The fabric without its side switches, as pods on each level."""

    def __init__(
        self, layout: SeenLayout, hosts: Hosts, graph: FabricGraph[SeenBox], notes: list[str]
    ) -> None:
        self._layout, self._graph, self._notes = layout, graph, notes
        levels = graph.levels
        self._beside = {
            box: Counter({peer: n for peer, n in peers.items() if levels[peer] == levels[box]})
            for box, peers in graph.links.items()
        }
        self._uplinks = {level: uplinks_of(graph, level) for level in sorted(set(levels.values()))}
        self._pods = {level: pods_of(uplinks, self._beside) for level, uplinks in self._uplinks.items()}
        #: The number of each spine's pod.
        self.pod_of = {up: n for n, pod in enumerate(self._pods.get(LEAF, ())) for up in pod.uppers}
        served = grouped((SeenBox.of(link.b.unit), hosts.kind(link.a.unit)) for link in layout.host_links)
        #: A leaf's chip, and the kind of most of its hosts.
        self._kinds: Mapping[SeenBox, tuple[Hashable, str | None]] = {
            box: (model_of(box.unit) if box.unit else None, _most(served[box]) if box in served else None)
            for box in self._uplinks.get(LEAF, ())
        }

    def findings(self, with_absent_leaves: bool) -> Iterator[Finding]:
        absent = []
        for level, pods in self._pods.items():
            yield from self._strays(pods)
            short = dict(self._short_pods(level, pods))
            whole = [pod for pod in pods if pod.uppers[0] not in short]
            absent += [*short.values(), *absent_uppers(self._layout, whole, self._notes)]
            if level == LEAF and with_absent_leaves:
                yield from absent_leaves(self._layout, pods)
            yield from self._leaves(pods) if level == LEAF else self._spines(pods)
            yield from self._without_uplinks(level)
        yield from absent
        if not absent:
            yield from self._global_links()
        yield from self._inside_directors()

    def _strays(self, pods: Sequence[Pod]) -> Iterator[Finding]:
        """Two that each reach the other's pod are crossed."""
        number = {upper: index for index, pod in enumerate(pods) for upper in pod.uppers}
        waiting = grouped(
            ((index, number[upper]), ends)
            for index, pod in enumerate(pods)
            for lower, upper, _ in strays_of(pod)
            for ends in self._layout.ends(lower, upper)
        )
        for (own, other), links in waiting.items():
            while links:
                a, b = links.pop()
                cause = f"{a} reaches {b}, in another pod than its other uplinks"
                if partners := waiting.get((other, own)):
                    c, d = partners.pop()
                    cause = f"Two uplinks are crossed between pods: {a} reaches {b}, and {c} reaches {d}."
                    fix = f"Exchange the ends at {b} and {d}."
                    yield Finding("swapped", cause, fix, tuple(map(seen_place, (b, d, a, c))))
                else:
                    fix = f"Move that end to one of {listed(pods[own].uppers, 4, 'or')}."
                    yield Finding("miswired", f"{cause}.", fix, (seen_place(b), seen_place(a)))

    def _short_pods(self, level: int, pods: Sequence[Pod]) -> Iterator[tuple[SeenBox, Finding]]:
        """A pod that is cabled like others, but to fewer upper switches, has lost some. Each by its first."""

        def kind(pod: Pod) -> Hashable:
            share = usual(count for uppers in pod.lowers.values() for count in uppers.values())
            hosts = _most([self._kinds[box] for box in pod.lowers]) if level == LEAF else None
            return self._layout.subnet_of[pod.uppers[0]], share, hosts

        for alike in grouped((kind(pod), pod) for pod in pods).values():
            normal = usual(len(pod.uppers) for pod in alike)
            for pod in alike:
                if 2 * len(pod.uppers) >= normal > len(pod.uppers):
                    role = self._layout.role(pod.uppers[0])
                    cause = (
                        f"A {role} seems to be absent: above {listed(pod.lowers, 3)} there is only "
                        f"{listed(pod.uppers, 3)}, where their peers have {counted(normal, role)}."
                    )
                    places = tuple(Place(box.device) for box in pod.lowers)
                    yield pod.uppers[0], Finding("missing-device", cause, ABSENT_FIX, places)

    def _leaves(self, pods: Sequence[Pod]) -> Iterator[Finding]:
        for pod in pods:
            designs = self._leaf_designs(_without_strays(pod), pod.uppers)
            for lowers in designs:
                yield from uneven(self._layout, lowers, _DEAD_CABLES)
            for lowers in designs[1:]:
                self._note_design(lowers, designs[0])

    def _leaf_designs(self, leaves: Uplinks, spines: Sequence[SeenBox]) -> list[Uplinks]:
        """Dead cables are not spread evenly, so leaves with other but even uplinks are another design.

        With few spines that may be chance, and it takes a second such leaf or other hosts to bear it out.
        """
        if not leaves:
            return []
        normal = usual(uppers.total() for uppers in leaves.values())
        main = [leaf for leaf, uppers in leaves.items() if uppers.total() == normal]
        main_kinds = {self._kinds[leaf] for leaf in main}
        totals = [normal]
        for total, alike in grouped((uppers.total(), leaf) for leaf, uppers in leaves.items()).items():
            even = [leaf for leaf in alike if len(set(leaves[leaf].values())) == 1]
            to_all = [leaf for leaf in even if len(leaves[leaf]) == len(spines)]
            other = [leaf for leaf in even if self._kinds[leaf] not in main_kinds]
            # A leaf of other hosts that lacks one of many spines has still lost that cable.
            is_other = any(leaf in to_all or 2 * len(leaves[leaf]) <= len(spines) for leaf in other)
            is_even = bool(to_all) and len(spines) > (1 if len(to_all) > 1 else 2)
            if total != normal and (is_other or is_even or (to_all and total > normal)):
                totals.append(total)
        designs: dict[int, dict[SeenBox, Counter[SeenBox]]] = {total: {} for total in totals}
        for leaf, uppers in leaves.items():
            enough = [total for total in totals if total >= uppers.total()]
            designs[min(enough, default=max(totals))][leaf] = uppers
        return list(designs.values())

    def _spines(self, pods: Sequence[Pod]) -> Iterator[Finding]:
        """A smaller pod, or one for other hosts, may have fewer uplinks on all its spines."""
        uplinks = {box: uppers for pod in pods for box, uppers in _without_strays(pod).items()}
        own_design: set[SeenBox] = set()
        for spines in grouped((self._layout.subnet_of[box], box) for box in uplinks).values():
            normal = usual(uplinks[box].total() for box in spines)
            main = {box: uplinks[box] for box in spines if uplinks[box].total() == normal}
            for mates in grouped((self.pod_of.get(box, box), box) for box in spines).values():
                own = {box: uplinks[box] for box in mates}
                if main.keys().isdisjoint(mates) and self._is_own_design(own, main):
                    own_design.update(mates)
                    self._note_design(own, main)
                    yield from uneven_totals(own, _DEAD_CABLES)
        for pod in pods:
            yield from uneven(
                self._layout,
                {b: uplinks[b] for b in pod.lowers if b in uplinks and b not in own_design},
                _DEAD_CABLES,
            )

    def _is_own_design(self, spines: Uplinks, others: Uplinks) -> bool:
        def below(boxes: Collection[SeenBox]) -> tuple[int, set[Hashable]]:
            links, levels = self._graph.links, self._graph.levels
            down = {box: [p for p in links[box].elements() if levels[p] < levels[box]] for box in boxes}
            kinds: set[Hashable] = {self._kinds.get(leaf) for leaves in down.values() for leaf in leaves}
            return usual(map(len, down.values())), kinds

        (down, kinds), (normal_down, normal_kinds) = below(spines), below(others)
        up, normal_up = (usual(counts.total() for counts in each.values()) for each in (spines, others))
        agree = sum(counts.total() == up for counts in spines.values())
        return up * normal_down >= normal_up * down or kinds.isdisjoint(normal_kinds) or agree > 2

    def _note_design(self, own: Uplinks, others: Uplinks) -> None:
        count, normal = (usual(counts.total() for counts in each.values()) for each in (own, others))
        self._notes.append(
            f"{listed(own, 4)} {'has' if len(own) == 1 else 'each have'} {counted(count, 'uplink')}, "
            f"where others of the tier have {normal}. That is taken as a design of its own."
        )

    def _without_uplinks(self, level: int) -> Iterator[Finding]:
        """A spine that has lost all its cores is in no group. If several pods have one, a core is gone."""
        uplinks = self._uplinks[level]
        pods = grouped((self.pod_of[box], box) for box in uplinks if box in self.pod_of)
        served = [mates for mates in pods.values() if any(uplinks[box] for box in mates)]
        bare = [box for mates in served for box in mates if not uplinks[box]]
        if not bare:
            return
        normal = usual(uplinks[box].total() for mates in served for box in mates if uplinks[box])
        if len({self.pod_of[box] for box in bare}) > 1:
            cause = f"A core seems to be absent: {listed(bare, 4)} have no uplink, and their peers {normal}."
            yield Finding("missing-device", cause, ABSENT_FIX, tuple(Place(box.device) for box in bare))
        else:
            for box in bare:
                cause = f"{box} has no uplink, where its peers have {normal}."
                yield Finding("uneven-uplinks", cause, _DEAD_CABLES, (Place(box.device),))

    def _global_links(self) -> Iterator[Finding]:
        """Leaves that are all joined directly, and the spines of a Dragonfly+ group, have equal shares."""
        for island in self._graph.islands:
            top = max(self._graph.levels[box] for box in island)
            boxes = [box for box in island if self._graph.levels[box] == top]
            if top > SPINE or not all(self._beside[box] for box in boxes):
                continue
            if top == LEAF and any(len(self._beside[box]) < len(boxes) - 1 for box in boxes):
                continue
            if len(island) == 2:
                yield from dark_between(self._layout, *island)
            for mates in grouped((self.pod_of.get(box), box) for box in boxes).values():
                most = max(self._beside[box].total() for box in mates)
                for box in mates:
                    if (own := self._beside[box].total()) < most:
                        cause = (
                            f"{box} has {counted(own, 'link')} within its tier, where its peers have {most}."
                        )
                        fix = f"Look for unplugged or dead cables to {listed(self._beside[box], 4, 'or')}."
                        yield Finding("uneven-uplinks", cause, fix, (Place(box.device),))

    def _inside_directors(self) -> Iterator[Finding]:
        """There, each leaf blade's chip is a leaf and each spine blade's a spine."""
        inside: dict[SeenBox, Counter[SeenBox]] = defaultdict(Counter)
        for link in self._layout.survey.links:
            if link.internal:
                lower, upper = sorted((link.a.unit, link.b.unit), key=lambda unit: unit.part)
                inside[SeenBox.of(lower, whole=False)][SeenBox.of(upper, whole=False)] += 1
        for pod in pods_of(inside, {}):
            yield from uneven(self._layout, pod.lowers, "Reseat the blades.")


def _most(items: Sequence[T]) -> T:
    return Counter(items).most_common(1)[0][0]


def _without_strays(pod: Pod) -> Uplinks:
    """A switch with a cable to another pod has its finding."""
    astray = {lower for lower, _, _ in strays_of(pod)}
    return {box: uppers for box, uppers in pod.lowers.items() if box not in astray}
