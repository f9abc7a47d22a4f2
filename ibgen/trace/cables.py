"""Find cables by id, number, serial or bundle."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ibgen.analysis.pathways import route_text
from ibgen.diagnostics import refusal, suggest
from ibgen.field.wording import report_text
from ibgen.model.names import leg_name, rack_word, typed_id
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable
from ibgen.model.words import counted, listed
from ibgen.outputs.cabling.occupancy import Cabled, cabled_ports, seen_from
from ibgen.trace.found import Found

_CABLE = re.compile(r"([0-9A-Z]{3})[- ]?([0-9A-Z]{3})(?:/([0-9]{1,2}))?")


def find_cable(plan: Plan, text: str) -> Found | None:
    if found := _numbered(plan, text):
        return found
    match = _CABLE.fullmatch(text.upper())
    if not match:
        return None
    name = typed_id(match[1] + match[2])
    if name in plan.cables:
        return _legs(plan, plan.cables[name], int(match[3] or 0))
    return _removed(plan, name)


def _removed(plan: Plan, name: str) -> Found | None:
    """An issued cable that the plan no longer has."""
    if plan.lock and name in plan.lock.retired:
        remarks = ["This id is retired: an earlier change took the cable out."]
    elif plan.lock and name in plan.lock.cables:
        ends = listed(f"{a} to {b}" for _, a, b in plan.lock.cables[name].legs)
        remarks = [f"The inventory no longer has it. It was issued as {ends}."]
    else:
        return None
    if cable := plan.removed_cables.get(name):
        mark = cable.mark
        facts = [report_text(mark.state, mark.by, mark.date, mark.note)]
        if mark.fitted:
            facts.append(f"fitted {mark.fitted} in place of {cable.planned}")
        if mark.serial:
            facts.append(f"serial {mark.serial}")
        remarks.append(f"Last reported: {', '.join(facts)}.")
    return Found(f"cable {name}", remarks=tuple(remarks))


def _numbered(plan: Plan, text: str) -> Found | None:
    """By the customer's number, present or earlier, which may have a `/` of its own."""
    names = {number.lower(): name for number, name in plan.lock.numbers.items()} if plan.lock else {}
    names |= {number.lower(): name for name, number in plan.numbers.items()}
    number, leg = text, 0
    if text.lower() not in names and (match := re.fullmatch(r"(.+)/([0-9]{1,2})", text)):
        number, leg = match[1], int(match[2])
    if not (name := names.get(number.lower())):
        return None
    if name not in plan.cables:
        return _removed(plan, name)
    found = _legs(plan, plan.cables[name], leg)
    if plan.numbers.get(name, "").lower() == number.lower():
        return found
    return replace(found, remarks=(f"{number} is a former number of this cable.", *found.remarks))


def find_serial(plan: Plan, text: str) -> Found | None:
    """A cable or a module, by the serial in the field record. One in place goes before one that came out."""
    wanted = text.lower()
    for name, mark in plan.marks.items():
        if mark.serial and mark.serial.lower() == wanted:
            return _legs(plan, plan.cables[name], 0)
        for device, cage, serial in mark.modules:
            if serial.lower() == wanted:
                uses = tuple(use for use in cabled_ports(plan, device) if use.near.cage == cage)
                return Found(f"the module in {device}:{cage}", uses)
    removed = {name: cable.mark for name, cable in plan.removed_cables.items()}
    for name, mark in (*removed.items(), *plan.marks.items()):
        if mark.serial and mark.serial.lower() == wanted:
            return _removed(plan, name)
        if wanted in map(str.lower, mark.replaced):
            return Found(f"serial {text}", remarks=(f"It failed as cable {name}, and was replaced.",))
    return None


def _legs(plan: Plan, cable: Cable, leg: int) -> Found:
    names = [leg_name(cable.id, own.number) for own in cable.legs]
    spares = [leg_name(cable.id, number) for number in cable.spare_legs]
    wanted = [leg_name(cable.id, leg)] if leg else [*names, *spares]
    if wanted[0] not in (*names, *spares):
        raise refusal(plan.where, f"cable {cable.id} has no leg {leg}", suggest("", [*names, *spares]))
    remarks = tuple(f"{name} is a spare leg, and stays capped." for name in spares if name in wanted)
    return Found(f"cable {wanted[0] if leg else cable.id}", _carried(plan, wanted), remarks)


def _carried(plan: Plan, names: Iterable[str]) -> tuple[Cabled, ...]:
    """The links that pass through these cables or legs."""
    wanted = set(names)
    return tuple(seen_from(link) for link in plan.links if wanted.intersection(link.cables))


def find_bundle(plan: Plan, text: str) -> Found | None:
    """A bundle, or one of its looms."""
    wanted = rack_word(text).lower()
    for bundle in plan.bundles:
        whole = bundle.name.lower() == wanted
        if looms := [loom for loom in bundle.looms if whole or loom.name.lower() == wanted]:
            cables = [plan.cables[name] for loom in looms for name in loom.cables]
            legs = (leg_name(cable.id, leg.number) for cable in cables for leg in cable.legs)
            remarks = [f"Route: {route_text(plan, bundle)}."]
            remarks += [
                f"Loom {loom.name}: {counted(len(loom.cables), 'cable')}, on the {loom.side} of {loom.rack}."
                for loom in looms
                if loom.side
            ]
            subject = f"bundle {bundle.name}" if whole else f"loom {looms[0].name}"
            return Found(subject, _carried(plan, legs), tuple(remarks))
    return None
