"""Dragonfly+: two-tier groups whose spines join every other group."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, cycle
from math import ceil
from typing import NamedTuple

from ibgen.diagnostics import InputError, refusal
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import FabricSpec, Groups, LeafSpec
from ibgen.model.hardware import LID_LIMIT
from ibgen.model.issued import Issued
from ibgen.model.structure import Mesh, Station, SwitchGroup
from ibgen.model.words import counted, listed
from ibgen.topology.design import cages_for, issued_pairs, link_speed, nearest
from ibgen.topology.fat_tree import spread_rule
from ibgen.topology.layout import Layout, Request, blocks_of
from ibgen.topology.naming import NameFields, switch_name
from ibgen.topology.ratio import seat_at_ratio
from ibgen.topology.seated import Leaves, leaf_switches, uplinks_of
from ibgen.topology.seats import FixedLeaves, Seating, seat_in_blocks, spread_ports
from ibgen.topology.shape import LeafShape
from ibgen.topology.spines import Upper

_NAME_ENDING = "g{group:02}-{number:02}"


class _Group(NamedTuple):
    spines: tuple[str, ...]
    links_between: int


def dragonfly_plus(spec: FabricSpec, requests: Sequence[Request]) -> tuple[Sequence[Leaves], Upper]:
    tier = spec.tiers["spine"]
    sets = [seat_at_ratio(request, _layout, link_speed(request.own.tier, tier).gbps) for request in requests]
    _check_size(spec, sets)
    _check_global_links(spec, sets)
    spines, meshes, groups = [], [], []
    for leaves in sets:
        own, size = leaves.own, _size(leaves.own)
        for group, block in enumerate(leaves.blocks):
            numbers = range(group * size.spines + 1, (group + 1) * size.spines + 1)
            places = [_describe(own, index, size.spines) for index in numbers]
            names = tuple(
                switch_name(spec.name, own.spine, _NAME_ENDING, index, fields)
                for index, (_, fields) in zip(numbers, places, strict=True)
            )
            spines.append(
                SwitchGroup(
                    role="spine",
                    model=tier.model,
                    tier_key=own.spine.key,
                    names=names,
                    station=places[0][0],
                    phase=leaves.phases[group * size.leaves],
                    up_cages=_up_cages(leaves),
                )
            )
            each = leaves.shape.up // size.spines
            meshes.append(Mesh("leaf-spine", link_speed(own.tier, tier), block.switches, names, each))
            groups.append(_Group(names, size.links_between))
    if len(sets) > 1:
        groups = _in_issued_order(groups, requests[0].lock)
    if len(groups) > 1:
        meshes.append(_global_mesh(spec, groups))
    return sets, Upper([*leaf_switches(sets), *spines], meshes, [])


def _size(own: LeafSpec) -> Groups:
    assert own.groups
    return own.groups


def _describe(own: LeafSpec, index: int, per_group: int) -> tuple[Station, NameFields]:
    group, number = divmod(index - 1, per_group)
    station = Station(leaf_group=own.name, pod=group + 1, group=group + 1)
    return station, {"group": group + 1, "number": number + 1}


def _layout(request: Request, shape: LeafShape) -> Layout:
    own, size = request.own, _size(request.own)
    _check_leaves(request, shape)

    def unfit(node: str) -> InputError:
        return refusal(own.groups_source.where, f"no group's leaves have room for {node}")

    def fill(seating: Seating) -> None:
        def choose(node: str, leaves: range, position: int, fixed: FixedLeaves) -> tuple[int, ...] | None:
            if own.spread > 1:
                return seating.apart(node, leaves, fixed, own.spread)
            preferred = leaves[(position - 1) * size.leaves // size.nodes]
            return seating.together(node, [preferred, *leaves], fixed)

        rule = f"{spread_rule(own)} of one group"
        seat_in_blocks(seating, request.nodes, size.nodes, size.leaves, choose, rule, unfit)
        count = max(seating.leaves, own.tier.count or 0, size.leaves) // size.leaves
        if own.tier.count not in (None, count * size.leaves):
            made = f"{counted(count, 'group')} of {counted(size.leaves, 'leaf')} make {count * size.leaves}"
            where = own.tier.source["count"].where
            raise refusal(where, f"{made}, not {own.tier.count}", "Remove `count`: `groups` decides it.")
        seating.leaves = count * size.leaves

    return Layout(
        fill,
        lambda index: _describe(own, index, size.leaves),
        _NAME_ENDING,
        blocks_of(size.leaves),
        size.leaves,
    )


def _in_issued_order(groups: Sequence[_Group], lock: Issued) -> list[_Group]:
    """New groups go last, whichever leaf group they are of. A global link runs from the earlier group."""
    group_of = {name: group for group in groups for name in group.spines}
    pairs = {(group_of[a], group_of[b]) for a, b in issued_pairs(lock) if a in group_of and b in group_of}
    issued = {group for pair in pairs for group in pair}
    earlier = Counter(later for _, later in pairs)
    return sorted(groups, key=lambda group: earlier[group] if group in issued else len(groups))


def _global_mesh(spec: FabricSpec, groups: Sequence[_Group]) -> Mesh:
    """A group deals its global links to its spines in turn, so that a new group moves none."""
    turns = [(cycle(group.spines), group.links_between) for group in groups]
    links = Counter(
        (next(lower), next(upper))
        for (lower, most), (upper, other_most) in combinations(turns, 2)
        for _ in range(min(most, other_most))
    )
    spines = tuple(name for group in groups for name in group.spines)
    rank = {name: number for number, name in enumerate(spines)}
    ordered = sorted(links.items(), key=lambda item: (rank[item[0][0]], rank[item[0][1]]))
    tier = spec.tiers["spine"]
    return Mesh("global", link_speed(tier, tier), spines, spines, 0, dict(ordered))


def _check_leaves(request: Request, shape: LeafShape) -> None:
    own, size, ports = request.own, _size(request.own), request.most_ports
    where = own.groups_source.where
    parts = spread_ports(ports, own.spread)
    if len(parts) > size.leaves:
        message = (
            f"{ports} ports of a node cannot go to {len(parts)} different leaves of a group of {size.leaves}"
        )
        raise refusal(where, message, "Raise `leaves`, or lower `spread`.")
    links = ceil(size.nodes * len(parts) / size.leaves) * len(parts[-1])
    if links > shape.down:
        message = (
            f"{counted(size.nodes, 'node')} of {counted(ports, 'port')} on {counted(size.leaves, 'leaf')}"
            f" put {links} links on a leaf that takes {shape.down}"
        )
        raise refusal(where, message, f"Lower `nodes`, or raise `leaves` or `{own.key}.down`.")
    if shape.up % size.spines:
        message = f"{counted(size.spines, 'spine')} cannot share a leaf's {shape.up} uplinks equally"
        raise refusal(where, message, f"Make `{own.key}.up` a multiple of `spines`.")


def _check_size(spec: FabricSpec, sets: Sequence[Leaves]) -> None:
    tier, where = spec.tiers["spine"], spec.source["groups"].where
    counts = [(leaves.count // _size(leaves.own).leaves, _size(leaves.own).spines) for leaves in sets]
    spines = sum(groups * each for groups, each in counts)
    if tier.count not in (None, spines):
        made = listed(f"{counted(groups, 'group')} of {counted(each, 'spine')}" for groups, each in counts)
        message = f"{made} make {spines}, not {tier.count}"
        raise refusal(tier.source["count"].where, message, "Remove `count`: `groups` decides it.")
    if spines + sum(leaves.count for leaves in sets) > LID_LIMIT:
        total = sum(groups for groups, _ in counts)
        message = f"{counted(total, 'group')} have more switches than a subnet has LIDs"
        raise refusal(where, message, "Put more nodes in a group.")
    check_size(uplinks_of(sets), "links", where)


def _down(leaves: Leaves) -> int:
    """The links that reach a spine from its group's leaves."""
    size = _size(leaves.own)
    return size.leaves * leaves.shape.up // size.spines


def _up_cages(leaves: Leaves) -> int:
    model = leaves.own.spine.model
    return model.cages - cages_for(model, _down(leaves))


def _global_ports(leaves: Leaves) -> int:
    """The ports that a spine has for global links."""
    tier = leaves.own.spine
    return len(tier.up_ports) or _up_cages(leaves) * tier.model.cage_type.ports


def _check_global_links(spec: FabricSpec, sets: Sequence[Leaves]) -> None:
    tier = spec.tiers["spine"]
    others = sum(len(leaves.blocks) for leaves in sets) - 1
    total = 0
    for leaves in sets:
        own, size, down, room = leaves.own, _size(leaves.own), _down(leaves), _global_ports(leaves)
        if _up_cages(leaves) < 0 or down > len(tier.down_ports) > 0:
            message = f"a {tier.model.title} spine has too few ports for {down} links from its leaves"
            hint = f"Raise `spines`, or lower `leaves` or `{own.key}.up`."
            raise refusal(own.groups_source.where, message, hint)
        each = [min(size.links_between, _size(other.own).links_between) for other in sets]
        links = sum(n * len(other.blocks) for n, other in zip(each, sets, strict=True)) - size.links_between
        total += links * len(leaves.blocks)
        on_a_spine, left = divmod(links, size.spines)
        if left:
            cause = f"{size.spines} spines cannot share evenly ({links} / {size.spines} leaves {left})"
        elif on_a_spine > room:
            cause = f"is {on_a_spine} on a spine with {room} ports left beside its {down} links down"
        else:
            continue
        whose = f"each group of `{own.name}`" if own.name else "each group"
        product = f"{counted(others, 'other group')} x {each[0]} = " if len(set(each)) == 1 else ""
        message = f"{whose} has {product}{counted(links, 'global link')}, which {cause}"
        hint = _links_between_hint(sets, others, size.links_between)
        raise refusal(own.groups_source["links_between"].where, message, hint)
    check_size(total // 2, "links", spec.source["groups"].where)


def _links_between_hint(sets: Sequence[Leaves], others: int, written: int) -> str:
    """The nearest numbers of links to each of the `others` that suit the spines of every group."""
    most = min(_global_ports(leaves) * _size(leaves.own).spines // others for leaves in sets)
    even = [n for n in range(1, most + 1) if all(others * n % _size(s.own).spines == 0 for s in sets)]
    if not even:
        return "Use fewer and larger groups."
    key = "`links_between`"
    if any(leaves.own.tier.source["groups"]["links_between"].given for leaves in sets):
        key = "every `links_between`, the fabric's and the leaf groups',"
    return f"Make {key} {nearest(even, written, 3)}."
