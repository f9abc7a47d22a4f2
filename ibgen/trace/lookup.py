"""Find what a technician read off a label, a sheet or a log."""

import re
from dataclasses import replace

from ibgen.diagnostics import InputError, closest, quoted, refusal
from ibgen.inventory.ports import host_port, switch_socket
from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.names import rack_word
from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import Position
from ibgen.model.words import listed, natural
from ibgen.outputs._racks import place_text, slot_of
from ibgen.outputs.cabling.occupancy import (
    Cabled,
    cabled_ports,
    idle_sockets,
    idle_state,
    kept_ports,
    panel_sides,
    seen_from,
    spare_leg_sockets,
)
from ibgen.trace.cables import find_bundle, find_cable, find_serial
from ibgen.trace.found import Found
from ibgen.trace.guids import guid_port

_PLACE = re.compile(r"(.+)-u?([0-9]{1,3})")
_LABEL = re.compile(r"([^:]+?) [Uu]([0-9]{1,3})(?:[: ]+(.*))?")
_SLOT = re.compile(r"[ :,]+slot ?([0-9]{1,3})\b", re.IGNORECASE)
_POSITION = re.compile(r"[fr]?([0-9]{1,6})")
_FORMS = "Give a cable id, a device, DEVICE:PORT, a label's line, a bundle, or a GUID and port."


def look_up(plan: Plan, what: str) -> Found:
    """Letter case makes no difference. A device's name wins over anything else that it could be read as."""
    text = " ".join(what.split())
    slot = _SLOT.search(text)
    name, port = _name_and_port(plan, _SLOT.sub("", text))
    devices = _named(plan, name)
    if slot and (there := devices or _placed(plan, name)):
        devices = _in_slot(plan, there, int(slot[1]))
    if devices and not port:
        return _whole(plan, devices)
    if found := find_cable(plan, text) or find_bundle(plan, text) or _guid(plan, text):
        return found
    if devices := devices or _placed(plan, name):
        return _at_port(plan, devices, port) if port else _whole(plan, devices)
    if spot := next((known for known in plan.spots if known.lower() == name.lower()), None):
        place = f"rack {plan.spots[spot].rack} U{plan.spots[spot].u}"
        return Found(spot, remarks=(f"It is absent or belongs to a later phase; {place} is kept for it.",))
    if found := _equipment(plan, text, name) or find_serial(plan, text):
        return found
    raise _unknown(plan, text, name)


def _in_slot(plan: Plan, devices: tuple[Device, ...], slot: int) -> tuple[Device, ...]:
    if found := tuple(device for device in devices if slot and slot_of(plan, device.name) == slot):
        return found
    hint = _slots(plan, plan.chassis[devices[0].chassis]) or "It is not in a shared enclosure."
    if len(devices) == 1:
        raise refusal(plan.where, f"{devices[0].name} is not in slot {slot}", hint)
    raise refusal(plan.where, f"{devices[0].chassis} has no host in slot {slot}", hint)


def _slots(plan: Plan, devices: tuple[Device, ...]) -> str:
    """Who is in which slot of an enclosure, or nothing for another chassis."""
    slots = sorted((slot, d.name) for d in devices if (slot := slot_of(plan, d.name)))
    hosts = listed((f"{name} in slot {slot}" for slot, name in slots), len(slots))
    first = devices[0]
    return f"{first.chassis}, at {place_text(first.rack, first.u, 0)}, holds {hosts}." if slots else ""


def _equipment(plan: Plan, text: str, name: str) -> Found | None:
    """What the rack list has under this name or at this place."""
    place = _PLACE.fullmatch(name.lower())
    for item in (item for item in plan.equipment if item.kind == "other"):
        in_rack = place and place[1] == rack_word(item.rack).lower()
        if item.name.lower() == text.lower() or (
            place and in_rack and 0 <= int(place[2]) - item.u < item.units
        ):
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


def _last_number(name: str) -> tuple[str | int, ...]:
    return natural(name)[-4:-3]


def _named(plan: Plan, name: str) -> tuple[Device, ...]:
    """By its name, its chassis's name, or the name that it had when the plan was issued."""
    boxes = {
        **{old.lower(): (plan.devices[new],) for new, old in plan.renamed.items() if new in plan.devices},
        **{chassis.lower(): box for chassis, box in plan.chassis.items()},
        **{device.name.lower(): (device,) for device in plan.devices.values()},
    }
    return boxes.get(name.lower(), ())


def _placed(plan: Plan, place: str) -> tuple[Device, ...]:
    """By rack and any of its units, as a label gives them."""
    match = _PLACE.fullmatch(place.lower())
    if not match:
        return ()
    rack, u = match[1], int(match[2])
    return tuple(
        d for d in plan.devices.values() if d.u <= u < d.u + d.units and rack_word(d.rack).lower() == rack
    )


def _whole(plan: Plan, devices: tuple[Device, ...]) -> Found:
    starts: list[Cabled] = []
    for device in devices:
        if isinstance(device, Panel):
            numbers = range(1, device.model.positions + 1)
            starts += _through(plan, [Position(device.name, number) for number in numbers])
        else:
            uses = cabled_ports(plan, device.name)
            starts += sorted(uses, key=lambda use: use.near.socket or ()) if device.fabric else uses
    remarks = [] if starts else ["Nothing is cabled to it."]
    if len(devices) > 1 and (slots := _slots(plan, devices)):
        remarks.append(slots)
    return Found(listed(d.name for d in devices), tuple(starts), tuple(remarks))


def _through(plan: Plan, positions: list[Position]) -> list[Cabled]:
    """The links through these positions, each from the end that is nearer along its path."""
    found: dict[Position, list[Cabled]] = {position: [] for position in positions}
    for link in plan.links:
        for side, position in enumerate(link.positions):
            if position in found:
                found[position].append(seen_from(link, b=side >= len(link.positions) / 2))
    return [use for uses in found.values() for use in uses]


def _at_port(plan: Plan, devices: tuple[Device, ...], text: str) -> Found:
    """The devices of one chassis are tried in turn. `16/1+16/2`, as a twin plug's label has it, is both."""
    found: dict[str, list[Found]] = {}
    errors: list[InputError] = []
    for device in devices:
        try:
            found[device.name] = [_one_port(plan, device, port.strip()) for port in text.split("+")]
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    if len(found) > 1:
        slots = _slots(plan, devices)
        hint = f"Name the host or its slot. {slots}" if slots else "Name the switch."
        raise refusal(plan.where, f"{listed(found)} each have a port {quoted(text)}", hint)
    (parts,) = found.values()
    return Found(
        listed(part.subject for part in parts),
        tuple(start for part in parts for start in part.starts),
        tuple(remark for part in parts for remark in part.remarks),
    )


def _one_port(plan: Plan, device: Device, text: str) -> Found:
    if isinstance(device, Switch):
        return _switch_port(plan, device, text)
    if isinstance(device, Host):
        return _host_port(plan, device, text)
    assert isinstance(device, Panel)
    return _panel_port(plan, device, text)


def _switch_port(plan: Plan, switch: Switch, text: str) -> Found:
    model, letter = switch.model, switch.letter
    uses = sorted(cabled_ports(plan, switch.name), key=lambda use: use.near.socket or ())
    cages = {model.cage_label(cage, letter).lower(): cage for cage in range(1, model.cages + 1)}
    word = re.sub(r"^cage\s*", "", text.lower())
    if word in cages and (word != text.lower() or not word.isdigit()):
        starts = tuple(use for use in uses if use.near.cage.lower() == word)
        subject = f"cage {model.cage_label(cages[word], letter)} of {switch.name}"
        return Found(subject, starts, () if starts else ("It is empty.",))
    socket = switch_socket(model, letter, text, plan.where, switch.split_mode)
    label = model.port_label(socket, letter)
    starts = tuple(
        use
        for use in uses
        if (own := use.near.socket) and own[:2] == socket[:2] and (own.half == socket.half or not socket.half)
    )
    remarks = []
    if label.lower() != text.lower():
        cage = f" For the cage, give `{switch.name}:cage{word}`." if word in cages else ""
        remarks.append(f"{text} was read as an IB port number.{cage}")
    if not starts:
        idle = idle_sockets(switch, kept_ports(plan).get(switch.name, {}))
        whole = any(use.near.socket == socket._replace(half=0) for use in uses)
        state = idle_state(socket, idle, spare_leg_sockets(plan, switch, uses))
        remarks.append(
            "This port is cabled whole, not split." if whole else f"{label} has no cable: {state}."
        )
    return Found(f"{switch.name}:{label}", starts, tuple(remarks))


def _host_port(plan: Plan, host: Host, text: str) -> Found:
    ports = host.model.all_ports
    word = text.lower()
    named = [port for port in ports if word and word in (port.cage.lower(), port.netdev.lower())]
    exact = any(word == port.label.lower() for port in ports)
    if exact or not named:
        named = [host_port(host.model, text, host.name, plan.where)]
    labels = sorted((port.label for port in named), key=natural)
    uses = {use.near.label: use for use in cabled_ports(plan, host.name)}
    remarks = tuple(f"{label} has no cable." for label in labels if label not in uses)
    return Found(f"{host.name}:{'+'.join(labels)}", tuple(uses[x] for x in labels if x in uses), remarks)


def _panel_port(plan: Plan, panel: Panel, text: str) -> Found:
    matches = [_POSITION.fullmatch(end) for end in text.lower().split("-", 1)]
    numbers = sorted(int(match[1]) if match else 0 for match in matches)
    if numbers[0] < 1 or numbers[-1] > panel.model.positions:
        last = panel.model.positions
        hint = f"Its positions are F1 to F{last} at the front, and R1 to R{last} at the rear."
        raise refusal(plan.where, f"{panel.name} has no position {quoted(text)}", hint)
    starts = _through(plan, [Position(panel.name, n) for n in range(numbers[0], numbers[-1] + 1)])
    remarks = []
    if not starts:
        rear = panel_sides(plan)[panel.name][numbers[0] - 1].rear
        remarks = [
            "It has no cord.",
            *(f"Trunk {t.cable} leads to {t.far.device}:{t.far_port}." for t in rear),
        ]
    return Found(f"{panel.name}:{text.upper()}", tuple(starts), tuple(remarks))


def _guid(plan: Plan, text: str) -> Found | None:
    asked = guid_port(text)
    if not asked:
        return None
    rows = {row.guid: row for row in plan.guids.rows if row.device in plan.devices}
    row = rows.get(asked.guid)
    if row and row.port:
        return _at_port(plan, (plan.devices[row.device],), row.port)
    if row and asked.number:
        return _numbered_port(plan, plan.switches[row.device], asked.number)
    if row:
        return _whole(plan, (plan.devices[row.device],))
    # The sheet holds port GUIDs, which on older cards count up from the node's.
    row = rows.get(asked.guid + asked.number)
    if row and row.port:
        found = _at_port(plan, (plan.devices[row.device],), row.port)
        remark = f"Taken as the node GUID of the adapter whose port has {guid_text(row.guid)}."
        return replace(found, remarks=(remark, *found.remarks))
    hint = "`ibgen verify --save-guids` records GUIDs, and the inventory's `guids` names the file."
    raise refusal(plan.where, f"no device of this plan has the GUID {guid_text(asked.guid)}", hint)


def _numbered_port(plan: Plan, switch: Switch, number: int) -> Found:
    """A tool's number is never a label, even where a label looks the same."""
    socket = switch.model.socket_at(number, switch.split_mode)
    cabled = [use.near.label for use in cabled_ports(plan, switch.name) if use.near.ib_port == number]
    if socket:
        label = cabled[0] if cabled else switch.model.port_label(socket, switch.letter)
        found = _switch_port(plan, switch, label)
        if len(switch.model.letters) == 1:
            return found
        remark = f"If the tools number each of a port's four planes on this switch, give {(number + 3) // 4}."
        return replace(found, remarks=(*found.remarks, remark))
    if switch.management_cabled:
        starts = tuple(use for use in cabled_ports(plan, switch.name) if use.near.ib_port == switch.ib_ports)
        remark = "Any number above the data ports is taken for the management port, whose own is not known."
        return Found(f"IB port {number} of {switch.name}", starts, (remark,))
    if switch.model.sharp and number == switch.ib_ports + 1:
        remark = "This port leads to the switch's own aggregation node, and takes no cable."
        return Found(f"IB port {number} of {switch.name}", remarks=(remark,))
    hint = f"Its IB numbers are 1 to {switch.ib_ports}."
    raise refusal(plan.where, f"{switch.name} has no IB port {number}", hint)
