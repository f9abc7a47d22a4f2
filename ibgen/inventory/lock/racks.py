"""Give a lock's racks the names that the inventory now has for them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ibgen.inventory.spec import Inventory, LeafSpec
from ibgen.model.issued import Issued
from ibgen.model.names import panel_fabric, panel_name, rack_word


def issued_racks(issued: Issued) -> set[str]:
    return {*issued.racks, *_racks_by_device(issued).values()}


def with_rack_names(issued: Issued, inventory: Inventory, renamed: Mapping[str, str]) -> Issued:
    """`renamed` gives the name in the lock by the present name."""
    if not renamed:
        return issued
    racks = {old: name for name, old in renamed.items()}
    # Under `per: rack`, seats are counted in each rack.
    groups = {
        f"{fabric}.{own.name}.{rack_word(old)}": f"{fabric}.{own.name}.{rack_word(name)}"
        for fabric, own in _leaves_in_racks(inventory)
        for old, name in racks.items()
    }
    return replace(
        issued,
        racks={racks.get(name, name): place for name, place in issued.racks.items()},
        devices={name: replace(d, rack=racks.get(d.rack, d.rack)) for name, d in issued.devices.items()},
        spots={name: replace(s, rack=racks.get(s.rack, s.rack)) for name, s in issued.spots.items()},
        seats={(groups.get(group, group), node): seat for (group, node), seat in issued.seats.items()},
    )


def named_after_racks(issued: Issued, inventory: Inventory, renamed: Mapping[str, str]) -> dict[str, str]:
    """The panels and leaves that are renamed with their rack: the name in the lock by the present one."""
    racks = {old: name for name, old in renamed.items()}
    patterns = [
        (own.tier.pattern or f"{{fabric}}-{own.tier.key}-{{rack}}-{{number}}").replace("{fabric}", fabric)
        for fabric, own in _leaves_in_racks(inventory)
        if not own.tier.names
    ]
    found = {}
    for name, old in _racks_by_device(issued).items():
        role = issued.devices[name].role if name in issued.devices else ""
        if old not in racks or name in inventory.hosts:
            continue
        number = name.rpartition("-")[2]
        if (fabric := panel_fabric(name)) and name == panel_name(fabric, old, int(number)):
            found[panel_name(fabric, racks[old], int(number))] = name
        elif role in ("leaf", ""):
            names = (_in_other_rack(pattern, name, old, racks[old]) for pattern in patterns)
            if present := next(filter(None, names), None):
                found[present] = name
    return found


def _in_other_rack(pattern: str, name: str, old: str, rack: str) -> str:
    """What `name` becomes in another rack, if this pattern gave it and names the rack."""
    pieces = pattern.split("{rack}")
    fields = (re.split(r"\{[^{}]*\}", piece) for piece in pieces)
    groups = (f"({'[0-9-]+'.join(map(re.escape, texts))})" for texts in fields)
    match = re.fullmatch(re.escape(rack_word(old)).join(groups), name)
    return rack_word(rack).join(match.groups()) if match and len(pieces) > 1 else ""


def _racks_by_device(issued: Issued) -> dict[str, str]:
    """The rack of each device, and of each that has room kept for it."""
    kept = {name: spot.rack for name, spot in issued.spots.items()}
    return kept | {name: device.rack for name, device in issued.devices.items()}


def _leaves_in_racks(inventory: Inventory) -> Iterator[tuple[str, LeafSpec]]:
    return ((name, own) for name, spec in inventory.fabrics.items() for own in spec.leaves if own.in_racks)
