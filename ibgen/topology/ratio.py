"""Seat a leaf group so that its written ratio holds on every leaf."""

from collections import Counter
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor

from ibgen.diagnostics import refusal
from ibgen.model.notices import Notice
from ibgen.model.words import figure
from ibgen.topology.layout import Request
from ibgen.topology.seated import LayoutMaker, Leaves, seat
from ibgen.topology.shape import leaf_shape, oversubscribed


def seat_at_ratio(
    request: Request, make_layout: LayoutMaker, up_gbps: int, may_stand_alone: bool = False
) -> Leaves:
    """Whole and half ports can share a leaf, so only the seats show its load."""
    own, fabric = request.own, request.spec.name
    leaves = seat(request, leaf_shape(own, request.used_speeds, up_gbps), make_layout)
    shape = leaves.shape
    up_given = bool(own.up or own.tier.up_ports)
    if up_given and not own.ratio:
        return leaves
    load_gbps = 0 if may_stand_alone and leaves.count == 1 else worst_load_gbps(leaves)
    if not own.ratio:
        load = max(Fraction(load_gbps), shape.down * shape.link_gbps)
        if shape.ratio(load) <= 1:
            return leaves
        hint = "Lower `down`, or give `up` to say that this is meant."
        notice = Notice("oversubscribed", oversubscribed(shape, load), hint, fabric, own.tier.source.where)
        return replace(leaves, notices=[notice])
    if shape.ratio(load_gbps) > own.ratio and _is_issued(leaves, own.ratio):
        message = f"{_excess(leaves, load_gbps, own.ratio)}, and the issued plan stays so"
        hint = _ratio_hint(leaves, load_gbps, own.ratio)
        return replace(leaves, notices=[Notice("ratio-not-kept", message, hint, fabric, own.ratio_where)])
    while leaves.shape.ratio(load_gbps) > own.ratio:
        down_given = bool(own.down or own.tier.down_ports)
        needed = ceil(load_gbps / own.ratio / up_gbps)
        if down_given and (up_given or needed > leaves.shape.most_up):
            hint = _ratio_hint(leaves, load_gbps, own.ratio)
            raise refusal(own.ratio_where, _excess(leaves, load_gbps, own.ratio), hint)
        link_gbps = Fraction(load_gbps, leaves.shape.down)
        leaves = seat(request, leaf_shape(own, request.used_speeds, up_gbps, link_gbps), make_layout)
        load_gbps = worst_load_gbps(leaves)
    return leaves


def worst_load_gbps(leaves: Leaves) -> int:
    loads: Counter[int] = Counter()
    for host, _ in leaves.own.nodes:
        if not host.absent:
            speeds = leaves.request.speeds[host.name]
            for leaf, speed in zip(leaves.seats[host.name].leaves, speeds, strict=True):
                loads[leaf] += speed.gbps
    return max(loads.values(), default=0)


def _is_issued(leaves: Leaves, ratio: Fraction) -> bool:
    """Whether the lock has these uplinks on a leaf that they are too few for."""
    request, names = leaves.request, set(leaves.names)
    down_gbps: Counter[str] = Counter()
    uplinks: Counter[str] = Counter()
    for link in request.lock.links.values():
        if link.tier != "node-leaf":
            uplinks.update(names & {link.a.device, link.b.device})
        elif link.b.device in names and link.a.device in request.speeds:
            speed = request.inventory.catalog.speeds.get(link.speed.lower())
            down_gbps[link.b.device] += speed.gbps if speed else 0
    shape = leaves.shape
    return any(uplinks[name] == shape.up and shape.ratio(gbps) > ratio for name, gbps in down_gbps.items())


def _excess(leaves: Leaves, load_gbps: int, ratio: Fraction) -> str:
    shape = leaves.shape
    return (
        f"a leaf has {load_gbps:,} Gb/s of nodes on {shape.up} uplinks of {shape.up_gbps} Gb/s,"
        f" which is {figure(float(shape.ratio(load_gbps)))}:1 and not {figure(float(ratio))}:1"
    )


def _ratio_hint(leaves: Leaves, load_gbps: int, ratio: Fraction) -> str:
    """Sized for the fastest nodes, so that it holds wherever they sit."""
    shape, own = leaves.shape, leaves.own
    fastest_gbps = max(speed.gbps for speed in leaves.request.used_speeds)
    up = ceil(shape.down * fastest_gbps / ratio / shape.up_gbps)
    if leaves.request.spec.has_spines and not own.tier.up_ports and shape.down + up <= shape.model.ports:
        keys = f"`down: {shape.down}` and `up: {up}`"
    else:
        keys = f"`down: {floor(shape.up * shape.up_gbps * ratio / fastest_gbps)}`"
        if leaves.request.spec.has_spines:
            keys += f" and `up: {shape.up}`"
    actual = ceil(shape.ratio(load_gbps) * 100) / 100
    return f"Write {keys} under `{own.key}`, or accept it with `oversubscription: {figure(actual)}:1`."
