"""One tier of spines above every leaf."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import ceil, gcd
from typing import NamedTuple

from ibgen.diagnostics import InputError, refusal
from ibgen.inventory.spec import FabricSpec, TierSpec
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Speed
from ibgen.model.notices import Notice
from ibgen.model.structure import Mesh, Station, SwitchGroup
from ibgen.model.words import counted, listed
from ibgen.topology.design import divisors, down_ports, issued_pairs, link_speed, nearest
from ibgen.topology.layout import Request
from ibgen.topology.naming import rail_fields, switch_name
from ibgen.topology.ratio import worst_load_gbps
from ibgen.topology.seated import Leaves, Seater, leaf_switches, uplinks_of


class Upper(NamedTuple):
    """What a topology makes of its seated leaves. The groups include the leaves."""

    groups: list[SwitchGroup]
    meshes: list[Mesh]
    notices: list[Notice]


def pod_spines(
    fabric: str, tier: TierSpec, station: Station, before: int, count: int, phase: int, up_cages: int = 0
) -> SwitchGroup:
    """The spines of one pod, after so many others of their tier."""
    fields = {"pod": station.pod, **rail_fields(station.rails)}
    names = (
        switch_name(fabric, tier, "p{pod:02}-{number:02}", before + number, {**fields, "number": number})
        for number in range(1, count + 1)
    )
    return SwitchGroup(
        role="spine",
        model=tier.model,
        tier_key=tier.key,
        names=tuple(names),
        station=station,
        phase=phase,
        up_cages=up_cages,
    )


def second_phase(phases: Iterable[int]) -> int:
    """Switches that join others are needed once there are two to join."""
    return sorted(phases)[:2][-1]


def _ports_taken(tier: TierSpec, links: Iterable[tuple[Speed, int]]) -> int:
    """The ports that these links take from a switch. Two speeds never share a cage."""
    by_speed: Counter[Speed] = Counter()
    for speed, count in links:
        by_speed[speed] += count
    per_cage = tier.model.cage_type.ports if len(by_speed) > 1 else 1
    return sum(ceil(count / per_cage) * per_cage for count in by_speed.values())


def outnumber_a_spine(tier: TierSpec, sets: Sequence[Leaves]) -> bool:
    return _ports_taken(tier, ((link_speed(s.own.tier, tier), s.count) for s in sets)) > down_ports(tier)


def two_tiers(spec: FabricSpec, sets: Sequence[Leaves], reseat: Seater) -> Upper:
    """`reseat` lets a hint try the change that it names."""
    tier = spec.tiers["spine"]
    counts = _even_counts(tier, sets)
    notices: list[Notice] = []
    if tier.count:
        count = tier.count
    elif counts:
        count = counts[0]
        notices += _many_spines(spec, sets, count, reseat)
    else:
        raise _no_common_divisor(spec, sets, reseat)
    phases = [phase for leaves in sets for phase in leaves.phases]
    phase = min(phases) if tier.count else second_phase(phases)
    spines = pod_spines(spec.name, tier, Station(pod=1), 0, count, phase)
    if count in counts:
        meshes = _meshes(tier, sets, spines.names, {})
    else:
        meshes = _meshes(tier, sets, spines.names, Counter(issued_pairs(sets[0].request.lock)))
        if not _fits(tier, meshes):
            meshes = _meshes(tier, sets, spines.names, {})
        notices.append(_checked_uneven(spec, sets, meshes, counts))
    return Upper([*leaf_switches(sets, one_pod=True), spines], meshes, notices)


def _even_counts(tier: TierSpec, sets: Sequence[Leaves]) -> list[int]:
    """The numbers of spines that share every leaf's uplinks equally, and have the ports."""
    links = [(link_speed(s.own.tier, tier), s.count * s.shape.up) for s in sets]
    return [
        count
        for count in divisors(gcd(*(leaves.shape.up for leaves in sets)))
        if _ports_taken(tier, ((speed, total // count) for speed, total in links)) <= down_ports(tier)
    ]


def _least(tier: TierSpec, sets: Sequence[Leaves]) -> int:
    return ceil(uplinks_of(sets) / down_ports(tier))


def _meshes(
    tier: TierSpec, sets: Sequence[Leaves], spines: tuple[str, ...], issued: Mapping[tuple[str, str], int]
) -> list[Mesh]:
    """The uplinks that are left over go where they are issued, and else to the emptiest spines."""
    load = dict.fromkeys(spines, 0)
    extras: dict[str, list[str]] = {}
    for only_issued in (True, False):
        for leaves in sets:
            each, left = divmod(leaves.shape.up, len(spines))
            for leaf in leaves.names:
                taken = extras.setdefault(leaf, [])
                if len(taken) < left:
                    free = [spine for spine in spines if spine not in taken]
                    if only_issued:
                        free = [spine for spine in free if issued.get((leaf, spine), 0) > each]
                    for spine in sorted(free, key=load.__getitem__)[: left - len(taken)]:
                        taken.append(spine)
                        load[spine] += 1
    meshes = []
    for leaves in sets:
        extra = {(leaf, s): 1 for leaf in leaves.names for s in sorted(extras[leaf], key=spines.index)}
        speed = link_speed(leaves.own.tier, tier)
        meshes.append(Mesh("leaf-spine", speed, leaves.names, spines, leaves.shape.up // len(spines), extra))
    return meshes


def _fits(tier: TierSpec, meshes: Sequence[Mesh]) -> bool:
    links = grouped((spine, (mesh.speed, count)) for mesh in meshes for _, spine, count in mesh.pairs())
    return all(_ports_taken(tier, own) <= down_ports(tier) for own in links.values())


def _checked_uneven(
    spec: FabricSpec, sets: Sequence[Leaves], meshes: Sequence[Mesh], even: Sequence[int]
) -> Notice:
    """Refuse a written count that makes no tree, and warn of one that makes an uneven tree."""
    tier = spec.tiers["spine"]
    spines, where = meshes[0].upper, tier.source["count"].where
    written = counted(len(spines), "spine")
    hint = f"Remove `count`, or make it {listed(even, last='or')}."
    if not even:
        hint = f"It takes at least {_least(tier, sets)}, and fewer than twice the smallest `up`."
    if not _fits(tier, meshes):
        links = uplinks_of(sets)
        message = f"{written} of {down_ports(tier)} ports cannot take the {links:,} uplinks of the leaves"
        raise refusal(where, message, hint)
    above = grouped((leaf, spine) for mesh in meshes for leaf, spine, _ in mesh.pairs())
    kinds = {frozenset(own): leaf for leaf, own in reversed(above.items())}
    for (first, a), (other, b) in combinations(reversed(kinds.items()), 2):
        if first.isdisjoint(other):
            message = (
                f"with {written}, the {len(first)} uplinks of {a} and the {len(other)} of {b} meet on none"
            )
            raise refusal(where, message, hint)
    if idle := len(spines) - len(frozenset().union(*kinds)):
        raise refusal(where, f"the leaves have no uplink for {idle} of {written}", hint)
    up = min(leaves.shape.up for leaves in sets if leaves.shape.up % len(spines))
    each, left = divmod(up, len(spines))
    message = (
        f"{written} share a leaf's {up} uplinks unequally:"
        f" it has {each + 1} to {left} of them, and {each or 'none'} to the other {len(spines) - left}"
    )
    hint = "Traffic between two leaves is held to the links that both have to a spine."
    if not each:
        hint += " A manager on such a leaf may have no route to the spines that it lacks."
    if even:
        hint += f" With `count: {nearest(even, len(spines), 1)}` they are equal."
    return Notice("uneven-uplinks", message, hint, spec.name, where)


def _nearest_up(
    spec: FabricSpec, sets: Sequence[Leaves], reseat: Seater, lean: bool
) -> tuple[str, int] | None:
    """The least change of `up` that works, for one leaf group or for all alike, and the spines that it takes.

    One that blocks no more than now comes first. With `lean`, at most half the spines' ports stay free.
    """
    tier = spec.tiers["spine"]
    keys = list(dict.fromkeys(leaves.own.key for leaves in sets))
    groups = keys[1:] or keys
    tries = []
    for chosen in dict.fromkeys([*((key,) for key in reversed(groups)), tuple(groups), tuple(keys)]):
        own = [leaves for leaves in sets if leaves.own.key in chosen]
        loads = [(leaves, worst_load_gbps(leaves)) for leaves in own]
        for up in range(1, min(leaves.shape.model.ports for leaves in own)):
            blocks = any(up < s.shape.up and load > up * s.shape.up_gbps for s, load in loads)
            changes_leaf = len(keys) > 1 and keys[0] in chosen
            tries.append(((changes_leaf, blocks, sum(abs(up - s.shape.up) for s in own), up), chosen, up))
    for _, chosen, up in sorted(tries, key=lambda item: item[0]):
        changed = [replace(s, shape=replace(s.shape, up=up)) if s.own.key in chosen else s for s in sets]
        if not _even_counts(tier, changed) or (lean and any(s.shape.up > s.shape.most_up for s in changed)):
            continue
        with suppress(InputError):
            changed = [reseat(_with_up(s, up)) if s.own.key in chosen else s for s in sets]
            counts = _even_counts(tier, changed)
            if counts and not (lean and counts[0] > 2 * _least(tier, changed)):
                edits = dict.fromkeys(_keys(s, len(keys) > 1) for s in changed if s.own.key in chosen)
                return ", and ".join(edits), counts[0]
    return None


def _with_up(leaves: Leaves, up: int) -> Request:
    """It keeps its links down, if they still fit and the ratio allows."""
    shape, ratio = leaves.shape, leaves.own.ratio
    keeps = up <= shape.most_up and not (ratio and shape.down * shape.link_gbps > ratio * up * shape.up_gbps)
    return replace(leaves.request, own=replace(leaves.own, up=up, down=shape.down if keeps else None))


def _keys(leaves: Leaves, with_place: bool) -> str:
    keys = f"`down: {leaves.shape.down}` and `up: {leaves.shape.up}`"
    return f"{keys} under `{leaves.own.key}`" if with_place else keys


def _many_spines(spec: FabricSpec, sets: Sequence[Leaves], count: int, reseat: Seater) -> Iterator[Notice]:
    least = _least(spec.tiers["spine"], sets)
    if count > 2 * least:
        ups = listed(dict.fromkeys(leaves.shape.up for leaves in sets))
        message = f"{ups} uplinks a leaf need {count} spines, where {least} would have the ports"
        hint = "Every leaf has as many links to each spine."
        if better := _nearest_up(spec, sets, reseat, lean=True):
            hint += f" With {better[0]} it takes {better[1]}."
        yield Notice("many-spines", message, hint, spec.name, sets[-1].own.tier.source["up"].where)


def _no_common_divisor(spec: FabricSpec, sets: Sequence[Leaves], reseat: Seater) -> InputError:
    tier = spec.tiers["spine"]
    ups = listed(dict.fromkeys(f"{leaves.shape.up} (`{leaves.own.key}`)" for leaves in sets))
    links = uplinks_of(sets)
    most = gcd(*(leaves.shape.up for leaves in sets))
    message = (
        f"no number of spines divides the uplinks {ups} and has the ports:"
        f" the most that divides them is {most}, too few for {links:,} links at {down_ports(tier)} ports each"
    )
    hint = "Give `pods`, so that cores join them."
    if better := _nearest_up(spec, sets, reseat, lean=False):
        hint = f"With {better[0]} it takes {counted(better[1], 'spine')}."
    return refusal(sets[-1].own.tier.source["up"].where, message, hint)
