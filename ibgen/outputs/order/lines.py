"""What to buy: one line a part, with spares and the buyer's own terms."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from ibgen.model.hardware import UNKNOWN
from ibgen.model.order import PART_KINDS
from ibgen.model.plan import Plan
from ibgen.model.wiring import Part
from ibgen.model.words import natural


@dataclass(frozen=True, slots=True, kw_only=True)
class OrderLine:
    #: The part that the schedule names.
    planned: Part
    #: The number to order: the planned part's, or its substitute's.
    number: str
    required: int
    spares: int
    price: float | None
    internal: str
    #: What the maker takes orders by, where `number` is an older name and that is known.
    ordering_number: str = ""

    @property
    def total(self) -> int:
        return self.required + self.spares

    @property
    def amount(self) -> float | None:
        return None if self.price is None else self.total * self.price

    @property
    def replaces(self) -> str:
        return "" if self.number == self.planned.number else self.planned.number

    @property
    def confidence(self) -> str:
        if self.replaces:
            return "substitute"
        return "assumed" if self.planned.assumed else "confirmed"

    @property
    def note(self) -> str:
        remarks = []
        if self.replaces:
            remarks.append(f"In place of {self.replaces}; it must meet the description.")
        if self.planned.assumed:
            remarks.append(f"ASSUMED. {self.planned.note or 'Confirm the part number with the vendor.'}")
        return " ".join(remarks)


def order_lines(plan: Plan, required: Mapping[str, int]) -> list[OrderLine]:
    """The lines for these counts of the plan's parts: by kind, and each family of cables by length."""
    entries = plan.catalog.cable_families
    ranks = {s.part: (rank, s.length_m) for rank, entry in enumerate(entries) for s in entry.lengths}
    parts = [
        plan.parts[number] for number, count in required.items() if count and number not in ("", UNKNOWN)
    ]
    parts.sort(key=lambda p: (PART_KINDS.index(p.kind), ranks.get(p.number, (-1, 0)), natural(p.number)))
    return [_line(plan, part, required[part.number]) for part in parts]


def spare_count(required: int, percent: float) -> int:
    """Rounded up. In floating point, 7% of 100 would round up to 8."""
    return math.ceil(required * Fraction(str(percent)) / 100)


def unit_price(plan: Plan, part: str) -> float | None:
    """The price of what is ordered for a planned part."""
    terms = plan.order.terms(part)
    if terms.substitute and terms.price is None:
        return plan.order.terms(terms.substitute).price
    return terms.price


def _line(plan: Plan, part: Part, required: int) -> OrderLine:
    terms = plan.order.terms(part.number)
    number = terms.substitute or part.number
    return OrderLine(
        planned=part,
        number=number,
        required=required,
        spares=spare_count(required, plan.order.spares_percent.get(part.kind, 0)),
        price=unit_price(plan, part.number),
        internal=terms.internal or plan.order.terms(number).internal,
        ordering_number=plan.catalog.ordering_numbers.get(number.lower(), ""),
    )
