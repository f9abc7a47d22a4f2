"""Sizes far above real use. Beyond them, a few lines of inventory could ask for hours of work."""

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where

_LIMITS = {"links": 250_000, "racks": 20_000, "switches": 50_000, "leaves with no node": 512}


def check_size(count: int, what: str, where: Where) -> None:
    if count > _LIMITS[what]:
        message = f"this asks for {count:,} {what}, more than the limit of {_LIMITS[what]:,}"
        raise refusal(where, message, "Look for a mistyped count or range, or divide the inventory.")
