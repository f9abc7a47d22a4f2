"""Rail-optimized leaves: a unit of nodes has one leaf for each rail, or for each few."""

from collections.abc import Iterator

from ibgen.diagnostics import InputError, refusal
from ibgen.model.notices import Notice
from ibgen.model.structure import Station
from ibgen.model.words import counted, listed
from ibgen.topology.design import divisors
from ibgen.topology.layout import Layout, Request, blocks_of, pod_leaves
from ibgen.topology.naming import NameFields, rail_fields
from ibgen.topology.seats import FixedLeaves, Seating, seat_in_blocks
from ibgen.topology.shape import LeafShape
from ibgen.topology.speeds import one_of_each_group

_RULE = "Rail n of every node of a unit goes to that unit's leaf for rail n"


def rail_layout(request: Request, shape: LeafShape) -> Layout:
    own = request.own
    _check_sharing(request, shape)
    width = request.most_ports // own.rails
    first_rail = _first_rail(request)
    size = pod_leaves(request, shape, 1 if own.pods.by_rail else width)

    def describe(index: int) -> tuple[Station, NameFields]:
        unit, number = divmod(index - 1, width)
        pod = unit // (size or 1) * width + number if own.pods.by_rail else (index - 1) // (size or width)
        rails = tuple(first_rail + number * own.rails + rail for rail in range(own.rails))
        station = Station(leaf_group=own.name, pod=pod + 1, unit=unit + 1, rails=rails)
        return station, {"unit": unit + 1, **rail_fields(rails), "number": number + 1, "pod": pod + 1}

    def fill(seating: Seating) -> None:
        _fill(request, seating, width)

    return Layout(fill, describe, "u{unit:03}-r{rails}", blocks_of(width), size)


def leaf_place(position: int, port: int, rails: int) -> int:
    """Where a node's port goes among its leaf's ports down. Both count from 1, and the port from 0."""
    return (position - 1) * rails + port % rails + 1


def cut_racks(request: Request, shape: LeafShape) -> Iterator[Notice]:
    """A rack that comes with its system is one NVLink domain. A job in it should stay in one unit."""
    own = request.own
    nodes = shape.down // own.rails
    for host, _ in one_of_each_group(own.nodes):
        if not host.model.own_rack:
            continue
        per_rack = host.racking.per_rack or len(host.model.own_rack.slots)
        if nodes % per_rack and per_rack % nodes and len(own.nodes) > max(nodes, per_rack):
            down = max(nodes // per_rack, 1) * per_rack * own.rails
            message = f"units of {nodes} nodes cut through the racks of `{host.group}`, which hold {per_rack}"
            hint = f"With `down: {down}` under `{own.key}`, each rack has all its ports in one unit."
            yield Notice("unit-cuts-rack", message, hint, request.spec.name, own.tier.source["down"].where)
            return


def _first_rail(request: Request) -> int:
    """A leaf group may take only the later ports of its nodes."""
    if not request.own.nodes:
        return 0
    host, ports = request.own.nodes[0]
    return next(item.ports.index(ports[0]) for item in request.spec.attached if item.host is host)


def _check_sharing(request: Request, shape: LeafShape) -> None:
    own, rails = request.own, request.most_ports
    where = own.tier.source["rails"].where
    if rails % own.rails:
        message = f"{counted(rails, 'rail')} cannot share leaves {own.rails} at a time"
        raise refusal(where, message, f"Make `rails` {listed(divisors(rails), last='or')}.")
    if shape.down < own.rails or (own.down and own.down % own.rails):
        lower = shape.down // own.rails * own.rails
        message = f"{counted(shape.down, 'link')} down cannot be shared equally by {own.rails} rails"
        near = listed(filter(None, (lower, lower + own.rails)), last="or")
        raise refusal(where, message, f"Make `down` {near}.")


def _fill(request: Request, seating: Seating, width: int) -> None:
    own = request.own
    tier, size = own.tier, seating.shape.down // own.rails

    def unfit(node: str) -> InputError:
        return refusal(tier.source.where, f"no leaf has room for {node}")

    def choose(node: str, leaves: range, position: int, fixed: FixedLeaves) -> tuple[int, ...] | None:
        speeds = request.speeds[node]
        chosen = tuple([leaves[port // own.rails] for port in range(len(speeds))])
        if any(chosen[port] != leaf for port, leaf in fixed.items()):
            return None
        if seating.avoids_managers and (held := seating.wishes.held):
            places = ((leaf, leaf_place(position, port, own.rails)) for port, leaf in enumerate(chosen))
            if any(place in held.get(leaf, ()) for leaf, place in places):
                return None
        firsts = range(0, len(speeds), own.rails)
        return chosen if all(seating.fits(chosen[n], speeds[n : n + own.rails]) for n in firsts) else None

    seat_in_blocks(seating, request.nodes, size, width, choose, _RULE, unfit)
    if tier.count and (tier.count % width or tier.count < seating.leaves):
        load = f"{counted(len(request.nodes), 'node')} of {counted(request.most_ports, 'rail')}"
        rails = "rail" if own.rails == 1 else f"{own.rails} rails"
        hint = (
            f"A unit of {size} nodes has one leaf for each {rails}, so it takes {seating.leaves}."
            " Remove `count`, or set `down` or `oversubscription`."
        )
        raise refusal(tier.source["count"].where, f"{counted(tier.count, 'leaf')} cannot carry {load}", hint)
    seating.leaves = tier.count or max(seating.leaves, width)
