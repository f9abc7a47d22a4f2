"""How the customer wants the paperwork."""

import re
from dataclasses import dataclass
from typing import Literal

from ibgen.model.words import figure

_METERS_A_FOOT = 0.3048
#: The figures of a place or a length in ibgen's own words: `x 5.7 m`, `y 1 to 4 m`, `(120 m)`.
_METERS = re.compile(r"(\b[xy] |\()(-?[\d.]+)(?: to (-?[\d.]+))? m\b")
_END_COLUMNS = ("hall", "rack", "u", "slot", "device", "port", "module")
#: What `sheets.columns` may name.
SCHEDULE_COLUMNS = (
    "cable",
    "number",
    *(f"{side}_{name}" for side in ("from", "to") for name in _END_COLUMNS),
    "part",
    "length",
    "rail",
    "order",
    "bundle",
    "loom",
    "kit",
    "fabric",
    "tier",
    "kind",
    "medium",
    "label",
    "pull",
    "plug",
    "test",
)


@dataclass(frozen=True, kw_only=True)
class Project:
    """The job that the papers belong to. A field is empty where the inventory gives none."""

    name: str = ""
    customer: str = ""
    purchase_order: str = ""

    @property
    def titled(self) -> dict[str, str]:
        """The fields that are given, by the titles that they are printed with."""
        fields = {"Project": self.name, "Customer": self.customer, "Purchase order": self.purchase_order}
        return {title: text for title, text in fields.items() if text}


@dataclass(frozen=True, kw_only=True)
class SheetSettings:
    """The inventory's `sheets`."""

    length_unit: Literal["m", "ft"] = "m"
    #: The cable schedule's columns, from `SCHEDULE_COLUMNS`. Empty for the usual ones.
    columns: tuple[str, ...] = ()

    @property
    def in_feet(self) -> bool:
        return self.length_unit == "ft"

    def length(self, length_m: float) -> float:
        """In `length_unit`, to the centimeter or a tenth of a foot."""
        return round(length_m / _METERS_A_FOOT, 1) if self.in_feet else round(length_m, 2)

    def part_length(self, length_m: float) -> str:
        """Parts are sold and marked in meters, so those always come first: `15 m, 49.2 ft`."""
        feet = f", {figure(self.length(length_m))} ft" if self.in_feet else ""
        return f"{figure(length_m)} m{feet}"

    def reworded(self, text: str) -> str:
        """A route or a place on the floor, in `length_unit`."""

        def in_feet(match: re.Match[str]) -> str:
            figures = (figure(self.length(float(number))) for number in match.groups()[1:] if number)
            return f"{match[1]}{' to '.join(figures)} ft"

        return _METERS.sub(in_feet, text) if self.in_feet else text
