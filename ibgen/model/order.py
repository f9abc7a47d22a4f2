"""The buyer's settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ibgen.model.notices import Where

PART_KINDS = ("switch", "module", "cable", "panel")


@dataclass(frozen=True, slots=True)
class PartTerms:
    """What the user knows about one part."""

    price: float | None = None
    #: The user's own stock number.
    internal: str = ""
    #: The part number to order in its place.
    substitute: str = ""
    #: The line that names the substitute.
    where: Where | None = field(default=None, compare=False)


@dataclass(frozen=True, kw_only=True)
class OrderSettings:
    """What the inventory says about buying the parts."""

    #: By kind of part.
    spares_percent: Mapping[str, float]
    currency: str = ""
    #: By part number in lower case, with the catalog's prices merged in.
    parts: Mapping[str, PartTerms] = field(default_factory=dict)

    def terms(self, number: str) -> PartTerms:
        return self.parts.get(number.lower(), PartTerms())
