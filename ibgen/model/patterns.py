"""The customer's patterns for cable numbers and label lines."""

import re
from dataclasses import dataclass

#: No `/`, which starts a leg, and nothing that a list or a range is written with.
CABLE_NUMBER = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:+-]{0,63}")
CABLE_NUMBER_RULE = (
    "A cable number holds up to 64 letters, digits, `.`, `_`, `:`, `+` and `-`,"
    " and starts with a letter or digit."
)

NUMBER_FIELDS = ("sequence", "fabric", "tier", "a_rack", "b_rack")
END_FIELDS = tuple(
    f"{side}{detail}"
    for side in ("near", "far")
    for detail in ("", "_place", "_rack", "_u", "_device", "_port")
)
CABLE_FIELDS = ("id", "number", "type", "part", "length", "fabric", "bundle", "in_bundle", "rail", "color")
#: These take a width, as `{sequence:05}`.
COUNTING_FIELDS = ("sequence", "in_bundle", "near_u", "far_u")


@dataclass(frozen=True, slots=True)
class TextPattern:
    """Checked text for `str.format`."""

    text: str
    fields: frozenset[str]
