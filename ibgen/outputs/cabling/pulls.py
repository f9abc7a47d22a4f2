"""The rows of the cable lists, in the orders that crews work in."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.wiring import Bundle, Cable, End, Loom
from ibgen.model.words import natural
from ibgen.outputs._racks import downward, slot_of


class Pull(NamedTuple):
    """One row of a list: a cable or one leg of a splitter, seen from `near`."""

    #: The cable's id, or `id/leg`.
    name: str
    bundle: Bundle
    cable: Cable
    #: Its loom's number, or 0 in a bundle that is not divided.
    loom: int
    near: End
    far: End

    def flipped(self) -> "Pull":
        name, bundle, cable, loom, near, far = self
        return Pull(name, bundle, cable, loom, far, near)


def pulls(plan: Plan, cable_ids: Iterable[str] | None = None) -> list[Pull]:
    """These cables, or all, in pull order. Each is seen from the first rack of its bundle."""
    wanted = plan.cables if cable_ids is None else set(cable_ids)
    return [pull for bundle in plan.bundles for pull in bundle_pulls(plan, bundle, bundle.racks[0], wanted)]


def bundle_pulls(plan: Plan, bundle: Bundle, rack: str, wanted: Collection[str]) -> list[Pull]:
    """The wanted cables of a bundle, seen from one of its racks."""
    found = []
    for number, loom in numbered_looms(bundle):
        for cable in [plan.cables[name] for name in loom.cables if name in wanted]:
            forward = rack in [leg.a.rack for leg in cable.legs]
            for leg, a, b in cable.legs:
                near, far = (a, b) if forward else (b, a)
                found.append(Pull(leg_name(cable.id, leg), bundle, cable, number, near, far))
    return found


def numbered_looms(bundle: Bundle) -> Iterable[tuple[int, Loom]]:
    return enumerate(bundle.looms, 1 if len(bundle.looms) > 1 else 0)


def pulls_by_rack(plan: Plan, listing: Iterable[Pull]) -> dict[str, list[Pull]]:
    """Each rack's rows with its own end first, from the top unit down. A cable within a rack comes once."""
    found: dict[str, list[Pull]] = defaultdict(list)
    for pull in listing:
        found[pull.near.rack].append(pull)
        if pull.far.rack != pull.near.rack:
            found[pull.far.rack].append(pull.flipped())
    places = sorted(
        (downward(plan.racks[device.rack], device.u), slot_of(plan, name), name)
        for name, device in plan.devices.items()
    )
    ranks = {name: rank for rank, (_, _, name) in enumerate(places)}
    order = cache(natural)
    for own in found.values():
        own.sort(key=lambda pull: (ranks[pull.near.device], order(pull.near.ports[0])))
    return {rack: found[rack] for rack in plan.racks if rack in found}
