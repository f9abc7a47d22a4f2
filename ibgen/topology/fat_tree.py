"""Plain leaves: a node's ports go to one leaf, or with `spread` to several."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil

from ibgen.diagnostics import InputError, refusal
from ibgen.inventory.spec import EVERY_PORT, LeafSpec
from ibgen.model.hardware import Speed
from ibgen.model.structure import Station
from ibgen.model.words import counted
from ibgen.topology.design import divisors, down_ports
from ibgen.topology.layout import Layout, Request, pod_leaves
from ibgen.topology.naming import NameFields
from ibgen.topology.seats import FixedLeaves, Seating, Wishes
from ibgen.topology.shape import LeafShape, lone_leaf


def fat_tree_layout(request: Request, shape: LeafShape) -> Layout:
    width = min(request.own.spread, request.most_ports)
    size = pod_leaves(request, shape, 1)

    def describe(index: int) -> tuple[Station, NameFields]:
        pod, number = divmod(index - 1, size or 1)
        return Station(leaf_group=request.own.name, pod=pod + 1), {"pod": pod + 1, "number": number + 1}

    def fill(seating: Seating) -> None:
        _fill(request, seating, width)

    return Layout(fill, describe, "{index:03}", lambda leaves: _blocks(leaves, width), size)


def one_switch_holds(request: Request) -> bool:
    """Whether the nodes fit on a single switch, and the leaves' own keys and the lock ask for no more."""
    own = request.own
    if min(own.spread, request.most_ports) > 1 or own.up or own.tier.up_ports or (own.tier.count or 1) > 1:
        return False
    seats = map(request.locked_seat, request.nodes)
    if not own.tier.count and any(seat and max(seat.leaves) > 1 for seat in seats):
        return False
    lone = lone_leaf(own, request.used_speeds)
    speeds = [speed for ports in request.speeds.values() for speed in ports]
    seating = Seating(lone, request.speeds, Wishes({}))
    return len(speeds) <= (own.down or lone.down) and seating.fits(1, speeds)


def spread_rule(own: LeafSpec) -> str:
    if own.spread == 1:
        return "A node's ports go to one leaf"
    if own.spread == EVERY_PORT:
        return "A node's ports go to different leaves"
    return f"A node's ports go to {own.spread} leaves"


def _blocks(leaves: int, width: int) -> list[range]:
    """Leaves that share nodes. The last block takes what is left over."""
    firsts = range(1, leaves - width + 2, width)
    return [range(first, first + width if first != firsts[-1] else leaves + 1) for first in firsts]


def _fill(request: Request, seating: Seating, width: int) -> None:
    own, nodes, shape = request.own, request.nodes, seating.shape
    count = own.tier.count

    def choose(node: str, choices: Iterable[int], fixed: FixedLeaves) -> tuple[int, ...] | None:
        if own.spread > 1:
            return seating.apart(node, choices, fixed, own.spread)
        return seating.together(node, choices, fixed)

    ports = sum(map(len, request.speeds.values()))
    least = max(width, ceil(ports / shape.down), count or 0)
    for node, tries in seating.claims(nodes):
        options = (choose(node, range(1, max(least, seating.leaves) + 1), fixed) for fixed in tries)
        if leaves := next(filter(None, options), None):
            seating.take(node, leaves)
        else:
            seating.refuse_if_pinned(node, spread_rule(own))
    seating.avoids_managers = True
    seating.leaves = max(least, seating.leaves)
    blocks = _blocks(seating.leaves, width)
    even = bool(count and not own.down and not own.tier.down_ports)
    # By a node's speeds, the first block that may still have room for it.
    cursors: Counter[Sequence[Speed]] = Counter()
    for index, node in enumerate(nodes):
        if node in seating.seats:
            continue
        kind = request.speeds[node]
        leaves = choose(node, blocks[index * len(blocks) // len(nodes)], {}) if even else None
        while not leaves and cursors[kind] < len(blocks):
            leaves = choose(node, blocks[cursors[kind]], {})
            if not leaves:
                cursors[kind] += 1
        if not leaves and own.spread > 1:
            leaves = choose(node, range(1, seating.leaves + 1), {})
        for more in range(1, 1 + width):
            leaves = leaves or choose(node, range(blocks[-1].start, seating.leaves + more + 1), {})
        if not leaves:
            message = (
                f"the {len(kind)} ports of {node} do not fit on a leaf of {counted(shape.down, 'link')} down"
            )
            raise refusal(own.tier.source.where, message, "Raise `down`, or set `spread: true`.")
        if max(leaves) > seating.leaves:
            blocks = _blocks(max(leaves), width)
            cursors[kind] = len(blocks) - 1
        seating.take(node, leaves)
    if count and seating.leaves > count:
        raise _too_few_leaves(request, shape, ports, count, seating.leaves)


def _too_few_leaves(request: Request, shape: LeafShape, ports: int, count: int, needed: int) -> InputError:
    own = request.own
    cause = f"each takes {shape.down} beside its {shape.up} uplinks"
    if ports >= lone_leaf(own, request.used_speeds).down * count:
        cause = "that leaves no port for uplinks"
    elif ports <= shape.down * count:
        cause = "a node's ports " + ("need different leaves" if own.spread > 1 else "stay on one leaf")
    leaves = counted(count, f"{shape.model.title} leaf")
    message = f"{leaves} cannot carry {counted(ports, 'node port')}: {cause}"
    if not request.spec.has_spines:
        hint = "Lower `between`, run the nodes at a lower `speed`, or remove `count`."
    elif len(request.spec.leaves) > 1:
        hint = f"They need {counted(needed, 'leaf')}. Remove `count`, or lower `up`."
    else:
        least = needed * shape.up / down_ports(own.spine)
        spines = next((n for n in divisors(shape.up) if n >= least), None)
        size = counted(needed, "leaf") + (f" and {counted(spines, 'spine')}" if spines else " in three tiers")
        kind = "This fabric" if own.ratio or own.down or own.up else "A non-blocking fabric"
        hint = f"{kind} needs {size}. Remove `count`, or set `oversubscription`."
    return refusal(own.tier.source["count"].where, message, hint)
