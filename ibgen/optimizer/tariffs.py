"""What a link costs at each length. The planner's own choice of parts is asked, on a sample of links."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import pi
from typing import NamedTuple

import numpy as np

from ibgen.analysis.rules import NEAR_REACH
from ibgen.cabling.joints import Choice, Joint, Side
from ibgen.cabling.media import Chooser
from ibgen.model.floor import Run
from ibgen.model.grouping import grouped
from ibgen.model.hardware import CageType, FixedCable, Speed
from ibgen.model.issued import Issued
from ibgen.model.kinds import Tier
from ibgen.optimizer.ground import Floats, Ints
from ibgen.optimizer.prices import Prices
from ibgen.optimizer.shapes import Variant
from ibgen.topology.design import Design, Wire, is_split

#: What one of each is worth to the search. Each outweighs the next, as in the objective.
_COSTLIEST_LINK, _MODULE, _WATT, _METER = 10**9, 10**6, 10**3, 20
_OUT_OF_REACH = 10**11
#: Few runs within one rack are longer than this, and few between two are shorter.
_IN_RACK_M = 2.5


class CageUse(NamedTuple):
    cage_type: CageType
    split: bool

    @property
    def links(self) -> int:
        return 2 * self.cage_type.ports if self.split else self.cage_type.ports


class LinkKind(NamedTuple):
    fabric: str
    tier: Tier
    speed: Speed
    a: CageUse
    b: CageUse
    #: Its cages have only links between the same two devices, so that one twin cable can serve them.
    paired: bool


class Tie(NamedTuple):
    """Like links between two devices."""

    a: str
    b: str
    kind: LinkKind
    links: int
    #: Empty where `a` is a switch.
    host_cage: str


def ties_of(design: Design) -> Iterator[Tie]:
    """Without the managers' links, whose leaves are chosen with the ports."""

    def use(name: str, wire: Wire) -> CageUse:
        if name not in design.switches and wire.host_port:
            return CageUse(wire.host_port.cage_type, False)
        model = design.switches[name].tier.model
        return CageUse(model.cage_type, is_split(model, wire.speed))

    wires = (wire for wire in design.wires if not wire.absent)
    alike = grouped(((w.a, w.b, w.speed.name, w.host_port.cage if w.host_port else ""), w) for w in wires)
    for (a, b, _, cage), same in alike.items():
        wire = same[0]
        uses = use(a, wire), use(b, wire)
        paired = len(same) - len(same) % uses[0].links if uses[0].links == uses[1].links else 0
        for is_paired, links in ((True, paired), (False, len(same) - paired)):
            if links:
                kind = LinkKind(design.spec.name, wire.tier, wire.speed, *uses, is_paired)
                yield Tie(a, b, kind, links, cage)


class Tariffs:
    """A tariff has a value for each of `steps_m`: that of a run of up to this length."""

    def __init__(self, base: Variant, prices: Prices, avoids_near_reach: bool) -> None:
        """Where the input is free of the warning `near-reach`, a design should be so too."""
        self._avoids_near_reach = avoids_near_reach
        catalog = base.inventory.catalog
        self._specs = base.inventory.fabrics
        self._prices = prices
        self._chooser = Chooser(catalog, list(self._specs.values()), Issued())
        self._stocked_m = sorted({s.length_m for family in catalog.cable_families for s in family.lengths})
        between = [*np.arange(0.25, 12, 0.25), *np.arange(12, 120, 1.0), *np.geomspace(120, 1e7, 24).round()]
        self.steps_m: Floats = np.unique([0, *self._stocked_m, *between])
        self._figures: dict[LinkKind, Floats] = {}
        kinds = {tie.kind for design in base.designs for tie in ties_of(design)}
        self._highest_cost = max(
            (self._figures_of(kind)[0, self.steps_m <= 30].max() for kind in kinds), default=0
        )

    def steps(self, runs_m: Floats) -> Ints:
        return np.searchsorted(self.steps_m, runs_m - 1e-9).clip(1, len(self.steps_m) - 1)

    def tariff(self, links: Sequence[tuple[LinkKind, int]], crowding: int) -> Ints:
        """`crowding` weighs the room that cables take in trays. Step 0 is a slot's way to itself."""
        total = np.zeros(len(self.steps_m))
        top = _COSTLIEST_LINK if self._highest_cost else _MODULE
        for kind, count in links:
            cost, modules, watts, meters, area_mm2, reach_m, fails = self._figures_of(kind)
            value = cost * _COSTLIEST_LINK / (self._highest_cost or 1) + _MODULE * modules + _WATT * watts
            out_of_reach = np.where(fails, _OUT_OF_REACH + _MODULE * self.steps_m, 0)
            value += _METER * (meters + self.steps_m / 8) + out_of_reach
            if self._avoids_near_reach:
                value += np.where((reach_m > 0) & (self.steps_m >= NEAR_REACH * reach_m), top / 2, 0)
            tray_value = crowding * top * area_mm2 / 80 * (1 + self.steps_m.clip(0, 50) / 10)
            value += np.where(self.steps_m > _IN_RACK_M, tray_value, 0)
            total += count * value
        total[0] = 0
        return total.round().astype(np.int64)

    def of_switch(self, part: str, power_w: float) -> int:
        return round(self._prices.of(part) * _COSTLIEST_LINK / (self._highest_cost or 1) + _WATT * power_w)

    def _figures_of(self, kind: LinkKind) -> Floats:
        """A row each for a link's cost, modules, watts, meters, cross-section, reach, and lack of parts."""
        if kind not in self._figures:
            nothing = [0.0, 0, 0, 0, 0, 0, 1]
            columns = []
            for length_m in self._stocked_m:
                joints = _sample(kind, length_m)
                choice = self._chooser.choose(self._specs[kind.fabric], joints)
                columns.append([x / len(joints) for x in self._totals(choice)] if choice else nothing)
            at = np.searchsorted(self._stocked_m, self.steps_m)
            self._figures[kind] = np.array([*columns, nothing])[at].T
        return self._figures[kind]

    def _totals(self, choice: Choice) -> list[float]:
        modules, pieces = choice.modules.values(), choice.pieces
        parts = [*(module.name for module in modules), *(piece.stocked.part for piece in pieces)]
        fixed = [piece.entry for piece in pieces if isinstance(piece.entry, FixedCable)]
        return [
            sum(map(self._prices.of, parts)),
            len(modules),
            sum(m.power_typical_w for m in modules)
            + sum(c.head_power_w + c.legs * c.tail_power_w for c in fixed),
            sum(piece.stocked.length_m for piece in pieces),
            sum(piece.entry.diameter_mm**2 for piece in pieces if piece.entry) * pi / 4,
            sum(budget.reach_m for budget in choice.budgets.values()),
            0,
        ]


def _sample(kind: LinkKind, length_m: float) -> list[Joint]:
    """The fewest links that fill all their cages."""

    def side(device: str, use: CageUse, slot: int) -> Side:
        port, half = (slot // 2 + 1, slot % 2 + 1) if use.split else (slot + 1, 0)
        return Side((device, "1"), str(slot), use.cage_type, port, half)

    if kind.paired:
        ends = [(side("a", kind.a, slot), side("b", kind.b, slot)) for slot in range(kind.a.links)]
    else:
        slots = product(range(kind.a.links), range(kind.b.links))
        ends = [(side(f"a{at_b}", kind.a, at_a), side(f"b{at_a}", kind.b, at_b)) for at_a, at_b in slots]
    run = Run(length_m, (), 0, False)
    return [
        Joint(Wire(kind.tier, None, kind.speed, a.cage[0], b.cage[0], 1), (a, b), ("", ""), run)
        for a, b in ends
    ]
