"""How far the cabling has come, by the field record."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ibgen.model.field import STATES, UNMARKED, State
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan

#: The steps of the work, each with the states that have passed it. A failed cable has passed none.
STEPS: Mapping[State, tuple[State, ...]] = {
    "pulled": ("pulled", "plugged", "tested"),
    "plugged": ("plugged", "tested"),
    "tested": ("tested",),
}


@dataclass(frozen=True, slots=True)
class StateCounts:
    """The number of cables in each state. A splitter is one cable."""

    states: Mapping[State, int]

    @property
    def cables(self) -> int:
        return sum(self.states.values())

    def share(self, *states: State) -> float:
        """In percent, rounded down, so that 100 means all."""
        return 1000 * sum(self.states[state] for state in states) // max(self.cables, 1) / 10

    def percent(self, step: State) -> float:
        """Of the cables that have passed one of `STEPS`."""
        return self.share(*STEPS[step])


def state_counts(plan: Plan, cables: Iterable[str] | None = None) -> StateCounts:
    """Of these cables, or of all."""
    names = plan.cables if cables is None else cables
    counts = Counter(plan.marks.get(name, UNMARKED).state for name in names)
    return StateCounts({state: counts[state] for state in STATES})


def counts_by_rack(plan: Plan) -> dict[str, StateCounts]:
    """Row by row. A cable counts in every rack that it ends in."""
    found = grouped(
        (rack, name)
        for name, cable in plan.cables.items()
        for rack in {end.rack for leg in cable.legs for end in (leg.a, leg.b)}
    )
    return {rack: state_counts(plan, found[rack]) for rack in plan.racks if rack in found}


def counts_by_bundle(plan: Plan) -> dict[str, StateCounts]:
    """In pull order."""
    return {bundle.name: state_counts(plan, bundle.cables) for bundle in plan.bundles}
