"""What a part costs, for comparing designs whose parts do not all have a price."""

from ibgen.model.plan import Plan
from ibgen.model.wiring import Part
from ibgen.outputs.order.lines import order_lines, unit_price


class Prices:
    """A part with no price must not win by being free, so it counts as the nearest one that has a price."""

    def __init__(self, plan: Plan) -> None:
        catalog = plan.catalog
        self._given = {part: unit_price(plan, part) for part in plan.order.parts}
        self._guesses: dict[str, float] = {}
        for family in catalog.cable_families:
            priced = [(s.length_m, price) for s in family.lengths if (price := self._own(s.part)) is not None]
            for stocked in family.lengths:
                longer = [price for length_m, price in priced if length_m >= stocked.length_m]
                self._guesses[stocked.part] = min(longer, default=max((p for _, p in priced), default=0))
        modules = [module.name for module in catalog.modules.values()]
        self._guesses |= dict.fromkeys(modules, max((self._own(name) or 0 for name in modules), default=0))
        lines = order_lines(plan, plan.required)
        optics = [line for line in lines if _is_optic(line.planned)]
        #: Whether cost is the objective. Unpriced optics would seem cheaper than copper.
        self.are_objective = any(line.price for line in lines) and all(
            line.price is not None for line in optics
        )
        self.cover_switches = all(line.price is not None for line in lines if line.planned.kind == "switch")

    def of(self, part: str) -> float:
        """0 where cost is not the objective."""
        if not self.are_objective:
            return 0
        own = self._own(part)
        return self._guesses.get(part, 0) if own is None else own

    def _own(self, part: str) -> float | None:
        return self._given.get(part.lower())


def _is_optic(part: Part) -> bool:
    return part.kind == "module" or part.specs.get("medium") == "aoc"
