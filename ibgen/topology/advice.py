"""Warnings about leaves that can be built as written, but are probably not what was meant."""

from collections.abc import Iterator, Sequence

from ibgen.inventory.spec import FabricSpec
from ibgen.model.kinds import TIERS
from ibgen.model.notices import Notice
from ibgen.model.structure import Structure
from ibgen.model.words import counted, listed
from ibgen.reading.document import Value
from ibgen.topology.design import Design
from ibgen.topology.rail import cut_racks
from ibgen.topology.seated import Leaves

#: What a leaf group takes from `leaf`.
_INHERITED = ("model", "airflow", "between")


def advice(spec: FabricSpec, sets: Sequence[Leaves], structure: Structure) -> Iterator[Notice]:
    for leaves in sets:
        yield from leaves.notices
        if leaves.seats:
            yield from _leaves_without_nodes(spec, leaves)
        if leaves.own.topology == "rail-optimized":
            yield from cut_racks(leaves.request, leaves.shape)
    for value, reason in _unused_keys(spec, sets, structure):
        message = f"`{'.'.join(map(str, value.path[2:]))}` has no effect, since {reason}"
        yield Notice("unused-key", message, "Remove it.", spec.name, value.where)


def unused_tiers(design: Design) -> Iterator[Notice]:
    """Settings for a tier of links that the fabric does not have."""
    spec = design.spec
    tiers = ["node-leaf", *dict.fromkeys(mesh.tier for mesh in design.structure.meshes)]
    media = [("media", tier, value.where) for tier, value in spec.source["media"].entries() if tier in TIERS]
    panels = [("panels", tier, own.where) for tier, own in spec.panels.items()]
    for key, tier, where in (*media, *panels):
        if tier not in tiers:
            message = f"`{key}` for `{tier}` has no effect, since the fabric has no such links"
            hint = f"Its links are of {listed(f'`{own}`' for own in tiers)}."
            yield Notice("unused-key", message, hint, spec.name, where)


def _leaves_without_nodes(spec: FabricSpec, leaves: Leaves) -> Iterator[Notice]:
    own = leaves.own
    used = {number for seat in leaves.seats.values() for number in seat.leaves}
    count = own.tier.source["count"]
    if count.given and (unused := leaves.unused):
        used.update(unused)
        message = f"no node uses {len(unused)} of the {counted(leaves.count, 'leaf')}"
        hint = "Lower `count`, or waive this if they are for growth."
        yield Notice("empty-leaves", message, hint, spec.name, count.where)
    if idle := [name for number, name in enumerate(leaves.names, 1) if number not in used]:
        verb = "has" if len(idle) == 1 else "have"
        message = (
            f"{len(idle)} of the {counted(leaves.count, 'leaf')} {verb} no node,"
            f" yet {counted(len(idle) * leaves.shape.up, 'uplink')}: {listed(idle, 2)}"
        )
        yield Notice("hostless-leaves", message, _hostless_hint(leaves), spec.name, own.tier.source.where)


def _hostless_hint(leaves: Leaves) -> str:
    own, request = leaves.own, leaves.request
    small = list(dict.fromkeys(host.group for host, ports in own.nodes if len(ports) < request.most_ports))
    if own.topology == "dragonfly-plus":
        return "Give the last nodes a leaf group with smaller `groups`, or waive this if more are to come."
    if own.topology != "rail-optimized" or not small:
        return "Waive this if they are for growth."
    keys = f"attach: [{', '.join(small)}]"
    if request.spec.has_spines:
        keys += f", down: {leaves.shape.down}, up: {leaves.shape.up}"
    if own.name:
        return f"Move them to a leaf group of their own: `other: {{{keys}}}`."
    return f"Give the nodes with fewer ports leaves of their own: `leaf_groups: {{other: {{{keys}}}}}`."


def _unused_keys(
    spec: FabricSpec, sets: Sequence[Leaves], structure: Structure
) -> Iterator[tuple[Value, str]]:
    if sets[0].own.name:
        for key, value in spec.source["leaf"].entries():
            if key not in _INHERITED and not key.startswith("x-"):
                yield value, "every node is in a leaf group"
    built = {group.tier_key for group in structure.groups}
    for leaves in sets:
        source = leaves.own.tier.source
        if source["spine_names"].given and leaves.own.spine.key not in built:
            yield source["spine_names"], "the leaf group has no spines of its own"
    for value in (spec.source["spread"], *(leaves.own.tier.source["spread"] for leaves in sets)):
        if value.given and value.data > 1 and not any(_is_spread_by(value, leaves) for leaves in sets):
            yield value, "no node that it applies to has a second port"


def _is_spread_by(spread: Value, leaves: Leaves) -> bool:
    own = leaves.own.tier.source["spread"]
    in_force = own if own.given else leaves.request.spec.source["spread"]
    return (
        in_force.path == spread.path
        and leaves.own.topology != "rail-optimized"
        and leaves.request.most_ports > 1
    )
