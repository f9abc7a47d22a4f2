"""Racks as people meet them: a device's place in one, what else stands there, and their names as typed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted, suggest
from ibgen.model.devices import Device, Host
from ibgen.model.floor import Equipment, Rack
from ibgen.model.grouping import grouped
from ibgen.model.issued import Spot
from ibgen.model.names import rack_word
from ibgen.model.plan import Plan
from ibgen.reading import hostrange


def slot_of(plan: Plan, device: str) -> int:
    """A host's slot in the enclosure that it shares. Else 0."""
    found = plan.devices[device]
    return found.slot if isinstance(found, Host) else 0


def place_text(rack: str, u: int, slot: int) -> str:
    """`A01 U9`, or `B01 U3 slot 2`."""
    return f"{rack} U{u} slot {slot}" if slot else f"{rack} U{u}"


def downward(rack: Rack, u: int) -> int:
    """A sort key that goes from the top of a rack to its foot."""
    return u if rack.units_from == "top" else -u


class UnitSpan(NamedTuple):
    """Neighboring units that hold the same equipment."""

    u: int
    units: int
    kind: str
    text: str


class Others(NamedTuple):
    """What a rack holds beside the plan's devices."""

    blocks: list[UnitSpan]
    #: What no block shows: it takes no units, or stands behind a device.
    unseen: list[str]


def other_equipment(plan: Plan) -> Mapping[str, Others]:
    """By rack. No block overlaps another, a device, or the space kept for one."""
    if not plan.equipment:
        return {}
    places: list[Device | Spot] = [*plan.devices.values(), *plan.spots.values()]
    taken = grouped((place.rack, range(place.u, place.u + place.units)) for place in places)
    return {
        rack: _others(items, {u for units in taken.get(rack, ()) for u in units})
        for rack, items in grouped((item.rack, item) for item in plan.equipment).items()
    }


def _others(items: Sequence[Equipment], taken: set[int]) -> Others:
    at = grouped((u, item) for item in items for u in range(item.u, item.u + item.units) if u not in taken)
    blocks = []
    for (_, there), run in groupby(enumerate(sorted(at)), lambda pair: (pair[1] - pair[0], at[pair[1]])):
        units = [u for _, u in run]
        shown = [item for item in there if item.kind == "other"] or there[:1]
        text = "; ".join(f"{item.name}, {item.face}" if item.face else item.name for item in shown)
        blocks.append(UnitSpan(units[0], len(units), shown[0].kind, text))
    seen = {item for there in at.values() for item in there}
    unseen = [item for item in items if item.kind == "other" and item not in seen]
    return Others(blocks, [f"{item.name} (U{item.u})" if item.u else item.name for item in unseen])


def typed_racks(plan: Plan, choice: str, problems: Problems, offered: Iterable[str]) -> set[str]:
    """The racks that a name, list or range means. A space in a rack's name may be typed as `_`."""
    known = {rack_word(rack).lower(): rack for rack in plan.racks}
    try:
        words = hostrange.expand(choice)
        joined = hostrange.expand(re.sub(r"(?<=[^,\s])\s+(?=[^,\s])(?![^\[]*\])", "_", choice))
    except hostrange.RangeError as error:
        problems.add(plan.where, f"cannot read {quoted(choice)}: {error}", "Write A01, A01,B02 or A[01-04].")
        return set()
    if all(word.lower() in known for word in joined) or not any(word.lower() in known for word in words):
        words = joined
    if unknown := next((word for word in words if word.lower() not in known), None):
        shown = unknown if "_" in choice else unknown.replace("_", " ")
        problems.add(plan.where, f"this plan has no rack {quoted(shown)}", suggest(shown, offered))
        return set()
    return {known[word.lower()] for word in words}
