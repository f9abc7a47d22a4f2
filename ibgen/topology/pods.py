"""Pods of leaves and spines, and the cores that join them."""

from collections.abc import Iterator, Sequence
from math import ceil, gcd
from typing import NamedTuple

from ibgen.diagnostics import refusal
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import FabricSpec
from ibgen.model.grouping import grouped
from ibgen.model.notices import Notice
from ibgen.model.structure import Mesh, Station, SwitchGroup
from ibgen.model.words import counted, listed
from ibgen.topology.design import cages_for, divisors, down_ports, link_speed, nearest, ports_beside
from ibgen.topology.layout import half_spine
from ibgen.topology.naming import switch_name
from ibgen.topology.seated import Leaves, leaf_switches, uplinks_of
from ibgen.topology.spines import Upper, pod_spines, second_phase


class _PodKind(NamedTuple):
    """The pods of one leaf group."""

    leaves: Leaves
    #: The leaves of each pod, and the number of its spines.
    pods: list[list[SwitchGroup]]
    spines: int
    #: A leaf's links to each spine, and a spine's links to the cores.
    each: int
    up: int


def in_pods(spec: FabricSpec, sets: Sequence[Leaves]) -> Upper:
    """A single pod has no cores, unless their `count` is given."""
    kinds = [_kind(spec, own, sets) for own in grouped((leaves.own.name, leaves) for leaves in sets).values()]
    _check_spine_count(spec, kinds)
    core_links = sum(len(kind.pods) * kind.spines * kind.up for kind in kinds)
    check_size(uplinks_of(sets) + core_links, "links", spec.source["leaf"].where)
    first_phase = second_phase(phase for leaves in sets for phase in leaves.phases)
    spines: list[tuple[SwitchGroup, int]] = []
    meshes = []
    for kind in kinds:
        own = kind.leaves.own
        speed, up_cages = link_speed(own.tier, own.spine), cages_for(own.spine.model, kind.up)
        for number, pod in enumerate(kind.pods):
            rails = pod[0].station.rails if own.pods.by_rail else ()
            station = Station(leaf_group=own.name, pod=number + 1, rails=rails)
            phase = max(first_phase, min(leaf.phase for leaf in pod))
            before = number * kind.spines
            group = pod_spines(spec.name, own.spine, station, before, kind.spines, phase, up_cages)
            spines.append((group, kind.up))
            names = tuple(leaf.names[0] for leaf in pod)
            meshes.append(Mesh("leaf-spine", speed, names, group.names, kind.each))
    groups = [*leaf_switches(sets), *(group for group, _ in spines)]
    if len(spines) == 1 and not spec.tiers["core"].count:
        return Upper(groups, meshes, [])
    cores, uplinks = _cores(spec, spines)
    return Upper([*groups, *cores], [*meshes, *uplinks], list(_notices(spec, kinds, cores)))


def _kind(spec: FabricSpec, sets: Sequence[Leaves], every: Sequence[Leaves]) -> _PodKind:
    """`sets` are one leaf group, whole or rack by rack."""
    leaves = sets[0]
    if len(ups := {other.shape.up for other in sets}) > 1:
        message = (
            f"the leaves of different racks would have {listed(sorted(ups))} uplinks, and cannot share pods"
        )
        raise refusal(leaves.own.tier.source.where, message, f"Write `up: {max(ups)}`.")
    own, size, up = leaves.own, leaves.layout.pod_leaves, leaves.shape.up
    tier, source = own.spine, own.pods.source
    spines = own.pods.spines or up
    if up % spines:
        message = f"{counted(spines, 'spine')} of a pod cannot share the {up} uplinks of `{own.key}` equally"
        raise refusal(source["spines"].where, message, _spines_hint(spec, leaves, every))
    if not size:
        unit = len(leaves.layout.blocks(leaves.count)[0])
        message = f"half of a {tier.model.title} spine cannot take the {unit} leaves of a unit"
        hint = "Raise `spines`, or give `leaves`." if source.given else "Choose a spine with more ports."
        raise refusal(source.where if source.given else tier.source.where, message, hint)
    each = up // spines
    down = size * each
    spine_up = spec.spine_up or min(down, len(tier.up_ports) or down)
    if spine_up > len(tier.up_ports) > 0:
        message = f"`up` is {spine_up}, but `ports.up` has room for {counted(len(tier.up_ports), 'link')}"
        raise refusal(tier.source["up"].where, message, "List more ports, or lower it.")
    room = min(down_ports(tier), ports_beside(tier.model, spine_up))
    if down > room:
        message = (
            f"a {tier.model.title} spine has {tier.model.ports} ports, too few for {spine_up} uplinks"
            f" and {counted(size, 'leaf')} x {each} = {down} links from its pod"
        )
        fitting = (room if spec.spine_up or tier.up_ports else half_spine(leaves.request)) // each
        hints = [f"`pods.leaves: {fitting}`"] if fitting > 0 else []
        if (spare := ports_beside(tier.model, down)) > 0 and not tier.down_ports:
            hints.append(f"`spine.up: {spare}`")
        hint = "Raise `pods.spines`, or lower `spine.up`."
        if hints:
            hint = f"It fits with {listed(hints, last='or')}."
        raise refusal(source["leaves"].where if source.given else tier.source["up"].where, message, hint)
    pods = grouped((leaf.station.pod, leaf) for leaf in leaf_switches(sets))
    return _PodKind(leaves, [pods[number] for number in sorted(pods)], spines, each, spine_up)


def _spines_hint(spec: FabricSpec, leaves: Leaves, every: Sequence[Leaves]) -> str:
    """Only what suits every leaf group that has these `pods`, and fits a spine."""
    own, up, model = leaves.own, leaves.shape.up, leaves.own.spine.model
    spines = own.pods.spines or up

    def fits(uplinks: int, count: int) -> bool:
        down = (own.pods.leaves or 1) * uplinks // count
        return (spec.spine_up or down) <= ports_beside(model, down)

    ups = [other.shape.up for other in every if other.own.pods.source.path == own.pods.source.path]
    edits = []
    if counts := [n for n in divisors(gcd(*ups)) if fits(max(ups), n)]:
        edits.append(f"`spines` {nearest(counts, spines, 2)}")
    if multiples := [n for n in range(spines, leaves.shape.most_up + spines, spines) if fits(n, spines)]:
        edits.append(f"`{own.key}.up` {nearest(multiples, up, 2)}")
    return f"Make {', or '.join(edits)}." if edits else "Lower `leaves`, and make `spines` a divisor of `up`."


def _count_leaves(kinds: Sequence[_PodKind]) -> int:
    return sum(len(pod) for kind in kinds for pod in kind.pods)


def _check_spine_count(spec: FabricSpec, kinds: Sequence[_PodKind]) -> None:
    tier = spec.tiers["spine"]
    total = sum(len(kind.pods) * kind.spines for kind in kinds)
    if tier.count not in (None, total):
        message = f"{_count_leaves(kinds)} leaves in pods need {total} spines, not {tier.count}"
        shapes = listed(
            f"{counted(len(kind.pods), 'pod')} of {len(kind.pods[0])} leaves and {kind.spines} spines"
            for kind in kinds
        )
        hint = f"They form {shapes}. Remove `count`, or change `pods`."
        raise refusal(tier.source["count"].where, message, hint)


def _cores(spec: FabricSpec, pods: Sequence[tuple[SwitchGroup, int]]) -> tuple[list[SwitchGroup], list[Mesh]]:
    """`pods` has the spines of each pod, and the uplinks of each of them."""
    tier = spec.tiers["core"]
    most = max(len(spines.names) for spines, _ in pods)
    count = spec.core_groups or most
    if count > most:
        message = f"a pod has {counted(most, 'spine')}, too few for {count} core groups"
        hint = f"Make `groups` {listed(divisors(most), last='or')}."
        raise refusal(tier.source["groups"].where, message, hint)
    uplinks = grouped((number % count, up) for spines, up in pods for number in range(len(spines.names)))
    phases = [spines.phase for spines, _ in pods]
    cores: list[SwitchGroup] = []
    before = 0
    for group, size in enumerate(_group_sizes(spec, list(uplinks.values()), len(pods)), 1):
        names = (
            switch_name(spec.name, tier, "g{group:02}-{number:02}", before + n, {"group": group, "number": n})
            for n in range(1, size + 1)
        )
        cores.append(
            SwitchGroup(
                role="core",
                model=tier.model,
                tier_key=tier.key,
                names=tuple(names),
                station=Station(group=group),
                phase=min(phases) if tier.count else second_phase(phases),
            )
        )
        before += size
    speed = link_speed(spec.tiers["spine"], tier)
    meshes = [
        Mesh("spine-core", speed, spines.names[number::count], group.names, up // len(group.names))
        for spines, up in pods
        for number, group in enumerate(cores[: len(spines.names)])
    ]
    return cores, meshes


def _group_sizes(spec: FabricSpec, groups: Sequence[Sequence[int]], pods: int) -> list[int]:
    """Each group is given as the uplinks of its spines."""
    tier = spec.tiers["core"]
    ports = down_ports(tier)
    options = [[n for n in divisors(gcd(*ups)) if sum(ups) <= n * ports] for ups in groups]
    if not all(options):
        ups = groups[options.index([])]
        if len(ups) <= ports:
            message = (
                f"no number of cores divides the spines' {listed(sorted(set(ups)))} uplinks"
                f" and has the ports for a core group's {sum(ups):,} links"
            )
            hint = f"Give every spine as many, as with `spine.up: {min(ups)}`."
        elif pods <= ports:
            message = f"the {len(ups)} spines of a core group outnumber the {ports} ports of a core"
            least = ceil(sum(map(len, groups)) / pods / (ports // pods))
            hint = f"Raise `groups` to {least} or more, or remove it."
        else:
            message = f"{pods} pods outnumber the {ports} ports of a {tier.model.title} core"
            hint = "Three tiers hold no more. Make `pods` larger, choose larger switches, or divide it."
        raise refusal(tier.source["groups"].where, message, hint)
    if not tier.count:
        return [sizes[0] for sizes in options]
    totals = [size * len(groups) for size in options[0] if all(size in sizes for sizes in options)]
    if tier.count not in totals:
        message = f"{counted(tier.count, 'core')} cannot join {counted(pods, 'pod')} evenly"
        others = f"make it {listed(totals, last='or')}, or change" if totals else "or change"
        hint = f"They form {counted(len(groups), 'core group')}. Remove `count`, {others} `core.groups`."
        raise refusal(tier.source["count"].where, message, hint)
    return [tier.count // len(groups)] * len(groups)


def _notices(spec: FabricSpec, kinds: Sequence[_PodKind], cores: Sequence[SwitchGroup]) -> Iterator[Notice]:
    spine, core = spec.tiers["spine"], spec.tiers["core"]
    if any(kind.leaves.own.pods.source.given for kind in kinds) or spec.spine_up:
        return
    if not core.source.given:
        leaves = _count_leaves(kinds)
        message = f"{leaves} leaves outnumber a spine's {down_ports(spine)} ports, so a third tier is built"
        count = sum(len(group.names) for group in cores)
        hint = f"It has {count} cores. Add `core: {{model: {core.model.name}}}` to say that this is meant."
        yield Notice("three-tiers", message, hint, spec.name, spec.source.where)
    first = kinds[0]
    if 0 < len(spine.up_ports) < half_spine(first.leaves.request):
        message = (
            f"`spine.ports.up` has {counted(len(spine.up_ports), 'port')}, so a pod holds only"
            f" {counted(len(first.pods[0]), 'leaf')}, and nothing blocks between the pods"
        )
        hint = (
            f"For fewer pods with blocking between them, write `spine.up: {len(spine.up_ports)}`"
            f" and `pods: {{leaves: {down_ports(spine)}}}`."
        )
        yield Notice("small-pods", message, hint, spec.name, spine.source["ports"]["up"].where)
