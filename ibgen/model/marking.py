"""What a cable's labels may say beside its ends: its rails, and its number within its bundle."""

from collections.abc import Iterable, Mapping
from itertools import count

from ibgen.model.issued import Issued
from ibgen.model.labels import RailColor
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable


def cable_rails(plan: Plan) -> dict[str, tuple[int, ...]]:
    """By id, and by `id/leg`. A trunk has none, since links of any rail may come to use it."""
    rails: dict[str, tuple[int, ...]] = {}
    for link in plan.links:
        if link.rail is None:
            continue
        for name in link.cables:
            whole = without_leg(name)
            if plan.cables[whole].kind != "trunk":
                for key in (name, whole):
                    if link.rail not in (known := rails.get(key, ())):
                        rails[key] = tuple(sorted((*known, link.rail)))
    return rails


def color_text(rails: Iterable[int], colors: Mapping[int, RailColor]) -> str:
    """`rail 0 blue`, or `rails 0 blue, 1 orange` on a cable that carries both."""
    named = [f"{rail} {colors[rail].name}" for rail in rails if rail in colors]
    return f"{'rails' if len(named) > 1 else 'rail'} {', '.join(named)}" if named else ""


def numbers_in_bundles(plan: Plan) -> dict[str, int]:
    """In pull order from 1. An issued cable keeps its own while it stays between the same racks."""
    lock = plan.lock or Issued()
    numbers = {}
    for bundle in plan.bundles:
        kept = {_issued_number(plan.cables[name], lock): name for name in bundle.cables}
        kept.pop(0, None)
        numbers.update({name: number for number, name in kept.items()})
        new = [name for name in bundle.cables if name not in numbers]
        numbers.update(zip(new, count(max(kept, default=0) + 1)))
    return numbers


def _issued_number(cable: Cable, lock: Issued) -> int:
    issued = lock.cables.get(cable.id)
    if issued is None:
        return 0
    before = {lock.devices[end.device].rack for _, *ends in issued.legs for end in ends}
    now = {end.rack for _, *ends in cable.legs for end in ends}
    return issued.in_bundle if before <= now or now <= before else 0
