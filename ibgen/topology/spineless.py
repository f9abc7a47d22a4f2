"""Leaves without spines, each joined to every other."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations_with_replacement

from ibgen.diagnostics import InputError, refusal
from ibgen.inventory.spec import FabricSpec
from ibgen.model.notices import Notice
from ibgen.model.structure import Mesh
from ibgen.model.words import counted
from ibgen.topology.design import link_speed
from ibgen.topology.layout import Request
from ibgen.topology.ratio import seat_at_ratio
from ibgen.topology.seated import Leaves, leaf_switches, seat, seat_in_turn
from ibgen.topology.shape import lone_leaf
from ibgen.topology.spines import Upper
from ibgen.topology.tree import tree_layout


class _TooManyLeavesError(Exception):
    """The links to so many other leaves would take every port."""


def spineless(spec: FabricSpec, requests: Sequence[Request]) -> tuple[Sequence[Leaves], Upper]:
    where = spec.source["leaf"]["between"].where
    first = requests[0]
    if len(requests) == 1 and (first.own.tier.count or 1) == 1:
        shape = lone_leaf(first.own, first.used_speeds)
        lone = seat(first, replace(shape, down=min(shape.down, first.own.down or shape.down)), tree_layout)
        if lone.count == 1:
            message = "`between` has no effect, since one leaf holds every node"
            notice = Notice("unused-key", message, "Give `count`, or remove it.", spec.name, where)
            notices = [notice] if first.own.between else []
            return [lone], Upper(list(leaf_switches([lone], one_pod=True)), [], notices)
    if not all(request.own.between for request in requests):
        raise refusal(where, "leaves without spines need `leaf.between`", _between_hint(requests))
    try:
        sets = _seated(requests)
    except _TooManyLeavesError as error:
        raise refusal(where, str(error), _between_hint(requests)) from None
    meshes = []
    for lower, upper in combinations_with_replacement(sets, 2):
        speed, each = link_speed(lower.own.tier, upper.own.tier), _between(lower.request, upper.request)
        if lower is upper:
            for number, name in enumerate(lower.names[:-1], 1):
                meshes.append(Mesh("global", speed, (name,), lower.names[number:], each))
        else:
            meshes.append(Mesh("global", speed, lower.names, upper.names, each))
    return sets, Upper(list(leaf_switches(sets, one_pod=True)), meshes, [])


def _between(first: Request, other: Request) -> int:
    return min(first.own.between or 0, other.own.between or 0)


def _seated(requests: Sequence[Request]) -> list[Leaves]:
    """Each further leaf takes ports from the others, so seat again until their number stands still."""
    counts = [request.own.tier.count or (2 if len(requests) == 1 else 1) for request in requests]

    def seated(request: Request) -> Leaves:
        own, model = request.own, request.own.tier.model
        peers = [
            (other, count - 1 if other.own is own else count)
            for other, count in zip(requests, counts, strict=True)
        ]
        up = sum(_between(request, other) * count for other, count in peers)
        if up > model.ports - model.cage_type.ports:
            leaves = "there are" if own.tier.count else "the nodes need at least"
            raise _TooManyLeavesError(
                f"{leaves} {sum(counts)} leaves, and a {model.title} of {model.ports} ports"
                f" has none left for nodes beside its {up} links to the other {sum(counts) - 1}"
            )
        up_gbps = min(link_speed(own.tier, other.own.tier).gbps for other, count in peers if count)
        return seat_at_ratio(replace(request, own=replace(own, up=up)), tree_layout, up_gbps)

    while True:
        sets = seat_in_turn(requests, seated)
        found = [max(count, leaves.count) for count, leaves in zip(counts, sets, strict=True)]
        if found == counts:
            return sets
        counts = found


def _between_hint(requests: Sequence[Request]) -> str:
    """The most links between leaves that can be built, up to half a leaf's ports."""
    for between in range(min(request.own.tier.model.ports for request in requests) // 2, 0, -1):
        with suppress(InputError, _TooManyLeavesError):
            sets = _seated([replace(r, own=replace(r.own, between=between)) for r in requests])
            return f"With `between: {between}`, {counted(sum(s.count for s in sets), 'leaf')} hold the nodes."
    return "No number of links between the leaves will do. Remove `spine: none`."
