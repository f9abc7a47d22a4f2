"""Name switches and their chassis."""

import re
from collections.abc import Mapping

from ibgen.diagnostics import quoted, refusal
from ibgen.inventory.names import check_name
from ibgen.inventory.spec import TierSpec
from ibgen.model.words import counted, listed

_FIELD = re.compile(r"\{([^{}:]*)(?::0?([1-9])d?)?\}")

#: What a name may use beside the fabric's name and the switch's index.
NameFields = Mapping[str, int | str]


def switch_name(fabric: str, tier: TierSpec, default_ending: str, index: int, fields: NameFields) -> str:
    """The name of switch `index` of a tier, from 1. By default it is the fabric, the tier and the ending."""
    if index > len(tier.names) > 0:
        written = counted(len(tier.names), "name")
        message = f"`names` has {written}, but the fabric has more {tier.role} switches"
        raise refusal(tier.names_where, message, "Extend the range, or write a pattern.")
    if tier.names:
        return tier.names[index - 1]
    values = {"fabric": fabric, "index": index, **fields}

    def field(match: re.Match[str]) -> str:
        if match[1] not in values:
            hint = f"It can use {listed(f'{{{key}}}' for key in values)}."
            raise refusal(tier.names_where, f"a {tier.role} of this fabric has no {quoted(match[0])}", hint)
        return str(values[match[1]]).zfill(int(match[2] or 0))

    pattern = tier.pattern or f"{{fabric}}-{tier.key}-{default_ending}"
    return check_name(_FIELD.sub(field, pattern), tier.names_where)


def rail_fields(rails: tuple[int, ...]) -> NameFields:
    if not rails:
        return {}
    return {"rail": rails[0], "rails": f"{rails[0]}-{rails[-1]}" if len(rails) > 1 else rails[0]}


def letter_of(tier: TierSpec, index: int) -> str:
    """Which switch of its chassis it is. Neighbors share a chassis that holds several."""
    return tier.model.letters[(index - 1) % len(tier.model.letters)]


def chassis_of(stem: str, tier: TierSpec, index: int, name: str) -> str:
    size = len(tier.model.letters)
    return name if size == 1 else f"{stem}-c{(index - 1) // size + 1:03}"
