"""Hold a generated fabric's links to the ports that the user pinned."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from ibgen.diagnostics import InputError, Problems, quoted, refusal, suggest
from ibgen.inventory.ports import host_port, labeled_socket, switch_socket
from ibgen.inventory.spec import Attached, Pin
from ibgen.model.hardware import HostPort, Socket, Speed
from ibgen.model.notices import Notice, Where
from ibgen.model.wiring import PortName
from ibgen.model.words import counted, listed
from ibgen.topology.design import Blueprint, Design, Wire, is_split


def host_first(pin: Pin, hosts: Container[str]) -> Pin:
    return pin._replace(a=pin.b, b=pin.a) if pin.b.device in hosts else pin


def check_devices(pin: Pin, hosts: Mapping[str, Attached], switches: Mapping[str, object]) -> None:
    if unknown := [device for device, _ in (pin.a, pin.b) if device not in hosts and device not in switches]:
        message = f"this fabric has no switch or attached host {quoted(unknown[0])}"
        raise refusal(pin.where, message, lambda: suggest(unknown[0], [*switches, *hosts]))
    if pin.a.device in hosts and pin.b.device in hosts:
        message = f"{pin.a.device} and {pin.b.device} are both hosts"
        raise refusal(pin.where, message, "A host is cabled to a switch.")


def port_index(attached: Attached, text: str, where: Where) -> int:
    """Which of a host's ports in this fabric is meant."""
    host, ports = attached
    port = host_port(host.model, text, host.name, where)
    if port not in ports:
        hint = "`attach` names a group's compute ports as `G` and its storage ports as `G.storage`."
        raise refusal(where, f"{host.name}:{port.label} is not attached to this fabric", hint)
    return ports.index(port)


def written_socket(
    switch: Blueprint, text: str, speed: Speed, where: Where, split_mode: bool, half: bool
) -> Socket:
    """The port at one end of a written link. `half` says whether the link must take half a port."""
    socket = switch_socket(switch.tier.model, switch.letter, text, where, split_mode, half)
    if bool(socket.half) != half:
        message = f"this {speed.name} link takes {'half a' if half else 'a whole'} port of {switch.name}"
        example = switch.label(socket._replace(half=1 if half else 0))
        raise refusal(where, message, f"Write a port such as `{example}`.")
    return socket


def check_management_port(switch: Blueprint, text: str, to_manager: bool, where: Where) -> None:
    port = switch.tier.model.management_port
    if port and text.lower() == port.label.lower() and not to_manager:
        hint = "Choose a data port, or give the host `role: manager`."
        raise refusal(where, f"{switch.name}:{port.label} is a port for a subnet manager", hint)


def pinned_leaves(
    pins: Iterable[Pin], attached: Iterable[Attached], leaves: Mapping[str, int]
) -> dict[str, tuple[dict[int, int], Where]]:
    """For each pinned node, the leaf of each pinned port. `pin_wires` reports the pins that make no sense."""
    nodes = {item.host.name: item for item in attached}
    pinned: dict[str, tuple[dict[int, int], Where]] = {}
    for pin in (host_first(pin, nodes) for pin in pins):
        if pin.a.device in nodes and pin.b.device in leaves:
            with suppress(InputError):
                index = port_index(nodes[pin.a.device], pin.a.label, pin.where)
                pinned.setdefault(pin.a.device, ({}, pin.where))[0].setdefault(index, leaves[pin.b.device])
    return pinned


def doubtful_pins(design: Design) -> Iterator[Notice]:
    """Written links that can be built, but may well not be what was meant."""
    spec, switches = design.spec, design.switches
    if not spec.pins:
        return
    pins = {pin.where: pin for pin in spec.pins}
    numbered, loops = [], []
    for wire in (*design.wires, *design.manager_wires):
        if wire.pinned_at and wire.b_socket:
            switch, pin = switches[wire.b], pins[wire.pinned_at]
            text = next((text for name, text in (pin.b, pin.a) if name == wire.b), "")
            labeled = labeled_socket(switch.tier.model, switch.letter, text)
            if wire.b_socket.half and labeled and not labeled.half and labeled.cage != wire.b_socket.cage:
                numbered.append((wire.pinned_at, f"{wire.b}:{text}", switch.label(wire.b_socket), text))
            if wire.a == wire.b:
                loops.append((wire.pinned_at, wire.a))
    if numbered:
        where, port, label, text = min(numbered)
        message = f"{port} is read as an IB number, which is the split port {label}"
        more = f" The same goes for {counted(len(numbered) - 1, 'more port')}." if len(numbered) > 1 else ""
        hint = f"For cage {text}, write {text}/1 or {text}/2.{more}"
        yield Notice("ib-number", message, hint, spec.name, where)
    if loops:
        names = listed(dict.fromkeys(name for _, name in sorted(loops)), 4)
        yield Notice("loopback", f"a link has both ends on {names}", "", spec.name, min(loops)[0])


def pin_wires(design: Design) -> Design:
    if not design.spec.pins:
        return design
    pinner = _Pinner(design)
    problems = Problems()
    for pin in design.spec.pins:
        with problems.collect():
            pinner.pin(pin)
    problems.raise_any()
    count = len(design.wires)
    return replace(design, wires=pinner.wires[:count], manager_wires=pinner.wires[count:])


class _Pinner:
    def __init__(self, design: Design) -> None:
        self.wires = [*design.wires, *design.manager_wires]
        self._design = design
        self._switches = design.switches
        self._hosts = {item.host.name: item for item in design.spec.attached}
        #: The indexes of the wires between two switches. Those of a host are under its name and "".
        self._between: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._split: set[str] = set()
        for index, wire in enumerate(self.wires):
            self._between[wire.a, "" if wire.host_port else wire.b].append(index)
            if wire.b and is_split(self._switches[wire.b].tier.model, wire.speed):
                self._split.add(wire.b)

    def pin(self, pin: Pin) -> None:
        check_devices(pin, self._hosts, self._switches)
        pin = host_first(pin, self._hosts)
        if (pin.b.device, pin.a.device) in self._between:
            pin = pin._replace(a=pin.b, b=pin.a)
        index = self._host_wire(pin) if pin.a.device in self._hosts else self._switch_wire(pin)
        if index is None:
            return
        wire = self.wires[index]
        if wire.host_port:
            wire = replace(wire, speed=self._host_speed(wire, wire.host_port, pin))
        if pin.speed not in (None, wire.speed):
            hint = "Only an `explicit` fabric sets speeds. Remove `speed`."
            raise refusal(pin.where, f"this link runs at {wire.speed.name}", hint)
        self.wires[index] = replace(
            wire,
            b=pin.b.device,
            a_socket=None if wire.host_port else self._socket(pin.a, wire, pin.where),
            b_socket=self._socket(pin.b, wire, pin.where),
            pinned_at=pin.where,
        )

    def _host_wire(self, pin: Pin) -> int | None:
        """None for an absent manager, which has no wires."""
        name = pin.a.device
        port = port_index(self._hosts[name], pin.a.label, pin.where)
        role = self._switches[pin.b.device].tier.role
        if role != "leaf":
            hint = "Routing treats a switch with a host on it as a leaf. Pin it to a leaf."
            raise refusal(pin.where, f"{name} cannot be cabled to a {role}", hint)
        if (name, "") not in self._between:
            return None
        index = self._between[name, ""][port]
        if earlier := self.wires[index].pinned_at:
            raise refusal(pin.where, f"{name}:{pin.a.label} is pinned twice", f"It is also at {earlier}.")
        return index

    def _host_speed(self, wire: Wire, port: HostPort, pin: Pin) -> Speed:
        """A node stays in its leaf group, and a manager in its berths."""
        leaf = self._switches[pin.b.device]
        if wire.b:
            if self._switches[wire.b].tier.key != leaf.tier.key:
                hint = "`attach` under `leaf_groups` says which leaves serve a node."
                raise refusal(pin.where, f"{leaf.name} is not in the leaf group of {pin.a}", hint)
            return wire.speed
        if berth := self._design.berth(PortName(wire.a, port.label), leaf.name, pin.b.label):
            return berth.speed
        hint = "They share no speed, or a leaf group keeps the manager on its own leaves."
        raise refusal(pin.where, f"{pin.a} cannot be cabled to {pin.b}", hint)

    def _switch_wire(self, pin: Pin) -> int:
        indexes = self._between.get((pin.a.device, pin.b.device), [])
        for index in indexes:
            if not self.wires[index].pinned_at:
                return index
        joined = f"only {counted(len(indexes), 'link')}" if indexes else "no link"
        hint = "A pin chooses ports, and adds no link. An `explicit` fabric can have any."
        raise refusal(pin.where, f"the topology has {joined} between {pin.a.device} and {pin.b.device}", hint)

    def _socket(self, end: PortName, wire: Wire, where: Where) -> Socket:
        switch = self._switches[end.device]
        check_management_port(switch, end.label, wire.host_port is not None and not wire.b, where)
        half = is_split(switch.tier.model, wire.speed)
        return written_socket(switch, end.label, wire.speed, where, half or end.device in self._split, half)
