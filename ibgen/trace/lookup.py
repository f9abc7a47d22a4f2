"""Find what a technician read off a label, a sheet or a log."""

import re

from ibgen.diagnostics import InputError, closest, quoted, refusal
from ibgen.model.devices import Device
from ibgen.model.names import rack_word
from ibgen.model.plan import Plan
from ibgen.outputs._racks import place_text
from ibgen.trace.cables import find_bundle, find_cable, find_serial
from ibgen.trace.devices import find_port, find_whole, in_slot
from ibgen.trace.found import Found
from ibgen.trace.guids import find_guid

_PLACE = re.compile(r"(.+)-u?([0-9]{1,3})")
_LABEL = re.compile(r"([^:]+?) [Uu]([0-9]{1,3})(?:[: ]+(.*))?")
_SLOT = re.compile(r"[ :,]+slot ?([0-9]{1,3})\b", re.IGNORECASE)
_FORMS = "Give a cable id, a device, DEVICE:PORT, a label's line, a bundle, or a GUID and port."


def look_up(plan: Plan, what: str) -> Found:
    """Letter case makes no difference. A device's name wins over anything else that it could be read as."""
    text = " ".join(what.split())
    slot = _SLOT.search(text)
    name, port = _name_and_port(plan, _SLOT.sub("", text))
    devices = _named(plan, name)
    if slot and (there := devices or _placed(plan, name)):
        devices = in_slot(plan, there, int(slot[1]))
    if devices and not port:
        return find_whole(plan, devices)
    if found := find_cable(plan, text) or find_bundle(plan, text) or find_guid(plan, text):
        return found
    if devices := devices or _placed(plan, name):
        return find_port(plan, devices, port) if port else find_whole(plan, devices)
    if spot := next((known for known in plan.spots if known.lower() == name.lower()), None):
        place = f"rack {plan.spots[spot].rack} U{plan.spots[spot].u}"
        return Found(spot, remarks=(f"It is absent or belongs to a later phase; {place} is kept for it.",))
    if found := _equipment(plan, text, name) or find_serial(plan, text):
        return found
    raise _unknown(plan, text, name)


def _equipment(plan: Plan, text: str, name: str) -> Found | None:
    """What the rack list has under this name or at this place."""
    for item in plan.equipment:
        is_meant = item.name.lower() == text.lower() or _is_at(name, item.rack, item.u, item.units)
        if item.kind == "other" and is_meant:
            at = place_text(item.rack, item.u, 0) if item.u else item.rack
            return Found(item.name, remarks=(f"It stands in rack {at}, and is no part of a fabric.",))
    return None


def _name_and_port(plan: Plan, text: str) -> tuple[str, str]:
    """A label's `A01 U9 dgx02:OSFP4P2` is read by its device, and `A01 U9 OSFP4P2` by its place."""
    if match := _LABEL.fullmatch(text):
        rack, u, rest = match.groups("")
        named = ":" in rest or _named(plan, rest.partition(" ")[0])
        text = rest if named else f"{rack_word(rack)}-{u}:{rest}"
    name, *port = re.split(r"[: ]+", text, maxsplit=1)
    return name, "".join(port)


def _unknown(plan: Plan, text: str, name: str) -> InputError:
    racks = {rack_word(rack).lower(): rack for rack in plan.racks}
    if rack := racks.get(rack_word(text).lower()) or racks.get(name.lower()):
        hint = f"Add the unit, as in `{rack} U1`, or run `ibgen rack` for the whole rack."
        return refusal(plan.where, f"{rack} is a rack", hint)
    place = _PLACE.fullmatch(name.lower())
    if place and (rack := racks.get(place[1])):
        hint = f"U1 is at the {plan.racks[rack].units_from}."
        return refusal(plan.where, f"nothing stands in rack {rack} at U{place[2]}", hint)
    # `dgx1` is as close to `dgx61` as to `dgx01`, so names that end in the same number go first.
    same = [device for device in plan.devices if _last_number(device) == _last_number(name)]
    like = closest(name, same) or closest(name, [*plan.devices, *plan.cables])
    hint = f"Did you mean `{like}`?" if like else _FORMS
    return refusal(plan.where, f"this plan has nothing called {quoted(name or text)}", hint)


def _last_number(name: str) -> str | None:
    numbers = re.findall("[0-9]+", name)
    return numbers[-1].lstrip("0") if numbers else None


def _named(plan: Plan, name: str) -> tuple[Device, ...]:
    """By its name, its chassis's name, or the name that it had when the plan was issued."""
    boxes = {
        **{old.lower(): (plan.devices[new],) for new, old in plan.renamed.items() if new in plan.devices},
        **{chassis.lower(): box for chassis, box in plan.chassis.items()},
        **{device.name.lower(): (device,) for device in plan.devices.values()},
    }
    return boxes.get(name.lower(), ())


def _placed(plan: Plan, place: str) -> tuple[Device, ...]:
    return tuple(d for d in plan.devices.values() if _is_at(place, d.rack, d.u, d.units))


def _is_at(place: str, rack: str, u: int, units: int) -> bool:
    """Whether `A01-U9` names this rack and any of these units."""
    match = _PLACE.fullmatch(place.lower())
    return match is not None and match[1] == rack_word(rack).lower() and u <= int(match[2]) < u + units
