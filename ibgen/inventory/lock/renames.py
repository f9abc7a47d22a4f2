"""Give a lock's devices and racks the names that the inventory now has for them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted, suggest_later
from ibgen.inventory.lock.racks import issued_racks, named_after_racks, with_rack_names
from ibgen.inventory.spec import Inventory
from ibgen.model.addresses import interface_of
from ibgen.model.issued import Issued
from ibgen.model.notices import Where
from ibgen.model.wiring import PortName


class Renamed(NamedTuple):
    """A lock under the present names, and the names that it had, by the present ones."""

    issued: Issued
    devices: Mapping[str, str]
    racks: Mapping[str, str]


def follow_renames(inventory: Inventory, issued: Issued, own: bool = True) -> Renamed:
    """A lock that is not the inventory's `own` may be older than a device or rack."""
    known, written = issued_racks(issued), inventory.site.renamed_racks
    # A lock does not know empty racks, and a range may hold some.
    in_use = {where for name, (old, where) in written.items() if name in known or old in known}
    written = {
        name: (old, where)
        for name, (old, where) in written.items()
        if name in known or old in known or where not in in_use
    }
    racks = _due("rack", written, known, own)
    written = {
        name: (override.renamed_from, override.source["renamed_from"].where)
        for name, override in inventory.overrides.items()
        if override.renamed_from
    }
    devices = _due("device", written, issued.devices.keys() | issued.spots.keys(), own)
    if racks:
        implied, taken = named_after_racks(issued, inventory, racks), set(devices.values())
        devices = {name: old for name, old in implied.items() if old not in taken} | devices
    return Renamed(_with_device_names(with_rack_names(issued, inventory, racks), devices), devices, racks)


def _due(
    noun: str, written: Mapping[str, tuple[str, Where]], known: Collection[str], own: bool
) -> dict[str, str]:
    """A `renamed_from` that the lock already knows by its present name is done, and may stay."""
    problems = Problems()
    present: dict[str, str] = {}
    old_names = {name: old for name, (old, _) in written.items()}
    waiting = [name for name in old_names if name not in known]
    due = set(waiting)
    while waiting:
        # The name that one gives up may pass to another in the same change.
        freed = old_names[waiting.pop()]
        if old_names.get(freed) in known and freed in known and freed not in due:
            due.add(freed)
            waiting.append(freed)
    for name, (old, where) in written.items():
        if name not in due:
            if name != old and _is_circle(old_names, name):
                hint = "Once issued, that would look undone. Issue it in two changes, by way of a spare name."
                problems.add(where, f"{name} and {old} trade names", hint)
            continue
        if not (own or old in known):
            continue
        if old not in known:
            guess = suggest_later(old, known, f"Remove `renamed_from` if the {noun} is new. {{}}")
            problems.add(where, f"the lock has no {noun} {quoted(old)}", guess)
        elif present.setdefault(old, name) != name:
            problems.add(where, f"{present[old]} is already renamed from {old}", "Correct one of them.")
    problems.raise_any()
    return {name: old for old, name in present.items()}


def _is_circle(old_names: Mapping[str, str], start: str) -> bool:
    seen, name = set(), start
    while name in old_names and name not in seen:
        seen.add(name)
        name = old_names[name]
    return name == start


def _with_device_names(issued: Issued, renamed: Mapping[str, str]) -> Issued:
    """`renamed` gives the name in the lock by the present name."""
    if not renamed:
        return issued
    names = {old: name for name, old in renamed.items()}

    def name(old: str) -> str:
        return names.get(old, old)

    def port(end: PortName) -> PortName:
        return PortName(name(end.device), end.label)

    def setting(key: str) -> str:
        interface = interface_of(key)
        return interface._replace(host=name(interface.host)).setting if interface else key

    return replace(
        issued,
        settings={(fabric, setting(key)): text for (fabric, key), text in issued.settings.items()},
        devices={name(key): replace(d, chassis=name(d.chassis)) for key, d in issued.devices.items()},
        spots={name(key): spot for key, spot in issued.spots.items()},
        seats={(fabric, name(node)): seat for (fabric, node), seat in issued.seats.items()},
        links={
            port(a): replace(
                link,
                a=port(a),
                b=port(link.b),
                positions=tuple(replace(position, panel=name(position.panel)) for position in link.positions),
            )
            for a, link in issued.links.items()
        },
        later={port(a): port(b) for a, b in issued.later.items()},
        cables={
            key: replace(cable, legs=tuple((number, port(a), port(b)) for number, a, b in cable.legs))
            for key, cable in issued.cables.items()
        },
    )
