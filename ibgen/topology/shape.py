"""Divide a leaf's ports between nodes and uplinks."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor

from ibgen.diagnostics import refusal
from ibgen.inventory.spec import LeafSpec
from ibgen.model.hardware import Speed, SwitchModel
from ibgen.model.words import counted, figure
from ibgen.topology.design import cages_for, is_split, ports_beside


@dataclass(frozen=True)
class LeafShape:
    """`down` and `up` count links."""

    model: SwitchModel
    #: Its nodes run at several speeds, and two speeds never share a cage.
    mixed: bool
    down: int
    up: int = 0
    up_cages: int = 0
    #: The most uplinks that would fit beside `down`.
    most_up: int = 0
    #: The rate of one uplink, and the rate that one link down was taken to have.
    up_gbps: int = 0
    link_gbps: Fraction = Fraction()

    @property
    def down_cages(self) -> int:
        return self.model.cages - self.up_cages

    def cage_slots(self, speed: Speed) -> int:
        ports = self.model.cage_type.ports
        return 2 * ports if is_split(self.model, speed) else ports

    def ratio(self, down_gbps: Fraction | int) -> Fraction:
        return Fraction(down_gbps) / (self.up * self.up_gbps)


def lone_leaf(own: LeafSpec, speeds: Collection[Speed]) -> LeafShape:
    """A switch with no uplinks."""
    leaf = own.tier
    down = (len(leaf.down_ports) or leaf.model.ports) * _halves(leaf.model, speeds)
    return LeafShape(leaf.model, len(speeds) > 1, down)


def leaf_shape(
    own: LeafSpec, speeds: Collection[Speed], up_gbps: int, link_gbps: Fraction | None = None
) -> LeafShape:
    """`speeds` are its nodes'. Without `link_gbps`, all links are taken to be split if some are."""
    leaf = own.tier
    model, where = leaf.model, leaf.source.where
    per_cage, halves = model.cage_type.ports, _halves(model, speeds)
    port_gbps = max((speed.gbps * _halves(model, [speed]) for speed in speeds), default=up_gbps)
    link_gbps = link_gbps or Fraction(port_gbps, halves)
    ratio = own.ratio or Fraction(1)
    down = _given(own, "down", own.down, len(leaf.down_ports) * halves)
    up = _given(own, "up", own.up, len(leaf.up_ports))
    up_given = up is not None
    if up is None:
        if down is None:
            best_gbps = max(port_gbps, up_gbps)
            cages = ceil(model.ports * best_gbps / (best_gbps + ratio * up_gbps) / per_cage)
        else:
            taken = len({socket.cage for socket in leaf.down_ports}) or ceil(down / halves / per_cage)
            cages = min(ceil(down * link_gbps / ratio / up_gbps / per_cage), model.cages - taken)
        up = cages * per_cage
    up_cages = len({socket.cage for socket in leaf.up_ports}) or cages_for(model, up)
    room = (model.cages - up_cages) * per_cage * halves
    if down is None:
        down = min(room, floor(up * up_gbps * ratio / link_gbps)) if up_given and own.ratio else room
    if up < 1 or not 0 < down <= room:
        wanted = f"{counted(down, 'link')} down" if down > 0 else "any node"
        message = f"a {model.title} leaf cannot take {wanted} beside {counted(max(up, 1), 'uplink')}"
        hint = f"It has {model.ports} ports in {model.cages} cages, and two tiers never share a cage."
        raise refusal(where, message, f"{hint} Change `down`, `up` or `oversubscription`.")
    most_up = ports_beside(model, ceil(down / halves))
    shape = LeafShape(model, len(speeds) > 1, down, up, up_cages, most_up, up_gbps, link_gbps)
    if own.ratio and shape.ratio(down * link_gbps) > own.ratio:
        hint = "Make `oversubscription`, `down` and `up` agree, or leave one of them out."
        raise refusal(own.ratio_where, oversubscribed(shape, down * link_gbps), hint)
    return shape


def oversubscribed(shape: LeafShape, down_gbps: Fraction | int) -> str:
    ratio = figure(float(shape.ratio(down_gbps)))
    return f"{shape.down} links down and {shape.up} up oversubscribe a leaf {ratio}:1"


def _halves(model: SwitchModel, speeds: Collection[Speed]) -> int:
    """How many links a port carries."""
    return 2 if any(is_split(model, speed) for speed in speeds) else 1


def _given(own: LeafSpec, side: str, count: int | None, room: int) -> int | None:
    """The links that `down` or `up` asks for, or else the `room` of the ports that are listed for it."""
    if count and count > room > 0:
        message = f"`{side}` is {count}, but `ports.{side}` has room for {counted(room, 'link')}"
        raise refusal(own.tier.source[side].where, message, "List more ports, or lower it.")
    return count or room or None
