"""Find the links of a device, or of one of its ports."""

import re

from ibgen.diagnostics import InputError, quoted, refusal
from ibgen.inventory.ports import host_port, switch_socket
from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.plan import Plan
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
from ibgen.trace.found import Found

_POSITION = re.compile(r"[fr]?([0-9]{1,6})")


def in_slot(plan: Plan, devices: tuple[Device, ...], slot: int) -> tuple[Device, ...]:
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


def find_whole(plan: Plan, devices: tuple[Device, ...]) -> Found:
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


def find_port(plan: Plan, devices: tuple[Device, ...], text: str) -> Found:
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
        return find_switch_port(plan, device, text)
    if isinstance(device, Host):
        return _host_port(plan, device, text)
    assert isinstance(device, Panel)
    return _panel_port(plan, device, text)


def find_switch_port(plan: Plan, switch: Switch, text: str) -> Found:
    model, letter = switch.model, switch.letter
    uses = sorted(cabled_ports(plan, switch.name), key=lambda use: use.near.socket or ())
    cages = {model.cage_label(cage, letter).lower(): cage for cage in range(1, model.cages + 1)}
    word = re.sub(r"^cage\s*", "", text.lower())
    # A bare number is an IB port number, unless `cage` stands before it.
    if word in cages and not text.isdigit():
        starts = tuple(use for use in uses if use.near.cage.lower() == word)
        subject = f"cage {model.cage_label(cages[word], letter)} of {switch.name}"
        return Found(subject, starts, () if starts else ("It is empty.",))
    socket = switch_socket(model, letter, text, plan.where, switch.split_mode)
    label = model.port_label(socket, letter)
    # A whole port stands for both its halves.
    starts = tuple(use for use in uses if (own := use.near.socket) and socket in (own, own._replace(half=0)))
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
