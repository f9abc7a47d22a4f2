"""Kits: the plan's parts, divided among the racks that they are delivered to."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ibgen.model.hardware import UNKNOWN
from ibgen.model.plan import Plan
from ibgen.model.wiring import Bundle


@dataclass(frozen=True, slots=True)
class Kit:
    """What is delivered to one rack, whose name it has."""

    rack: str
    #: The bundles that are pulled from this rack, in pull order.
    bundles: tuple[Bundle, ...]
    #: Their cables, and the rack's own switches, panels and modules. All kits add up to `Plan.required`.
    parts: Mapping[str, int]

    @property
    def cables(self) -> tuple[str, ...]:
        """The ids in the order of its list, which is pull order."""
        return tuple(name for bundle in self.bundles for name in bundle.cables)


def kit_of(plan: Plan, bundle: Bundle) -> str:
    """A bundle stays whole, and goes to the rack at its lower tier's end: hosts before leaves."""
    legs = plan.cables[bundle.cables[0]].legs
    return next(leg.a.rack for leg in legs if {leg.a.rack, leg.b.rack} == set(bundle.racks))


def kits(plan: Plan) -> dict[str, Kit]:
    """By rack, row by row. A module goes where it is fitted, since cables of two kits may share it."""
    bundles: defaultdict[str, list[Bundle]] = defaultdict(list)
    parts: defaultdict[str, list[str]] = defaultdict(list)
    for bundle in plan.bundles:
        rack = kit_of(plan, bundle)
        bundles[rack].append(bundle)
        parts[rack] += [plan.cables[name].part for name in bundle.cables]
    for box in plan.chassis.values():
        parts[box[0].rack].append(box[0].part)
    for plug in plan.plugs:
        parts[plan.devices[plug.device].rack].append(plug.module)
    found = {}
    for rack in plan.racks:
        counts = {part: count for part, count in Counter(parts[rack]).items() if part not in ("", UNKNOWN)}
        if counts or bundles[rack]:
            found[rack] = Kit(rack, tuple(bundles[rack]), counts)
    return found
