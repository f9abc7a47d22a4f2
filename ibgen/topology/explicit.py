"""A fabric whose switches and links are all written down."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, groupby
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.inventory.ports import labeled_socket
from ibgen.inventory.spec import Attached, FabricSpec, Inventory, Pin, first_phase
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Socket, Speed
from ibgen.model.kinds import SWITCH_ROLES, Tier
from ibgen.model.notices import Notice
from ibgen.model.structure import Mesh, Station, Structure, SwitchGroup
from ibgen.model.words import counted, listed, natural
from ibgen.topology.design import Block, Blueprint, Design, Wire, common_speed, is_split
from ibgen.topology.expand import expand_switches, switch_wire
from ibgen.topology.pins import check_devices, check_management_port, host_first, port_index, written_socket


class _Written(NamedTuple):
    """A link whose switch ports are still text: IB numbers depend on whether the switch is split."""

    wire: Wire
    pin: Pin


def explicit(spec: FabricSpec, inventory: Inventory) -> Design:
    hosts = {item.host.name: item for item in spec.attached}
    phases = (
        hosts[end.device].host.phase for pin in spec.pins for end in (pin.a, pin.b) if end.device in hosts
    )
    groups = tuple(_groups(spec, min(phases, default=1)))
    switches = expand_switches(spec, groups, inventory.overrides)
    order = {name: index for index, name in enumerate([*hosts, *switches])}
    problems = Problems()
    written = []
    for pin in spec.pins:
        with problems.collect():
            check_devices(pin, hosts, switches)
            if (order[pin.a.device], natural(pin.a.label)) > (order[pin.b.device], natural(pin.b.label)):
                pin = pin._replace(a=pin.b, b=pin.a)
            written.append(_written(host_first(pin, hosts), hosts, switches))
    split = {
        name
        for wire, pin in written
        for name, text in (pin.a, pin.b)
        if name in switches and _takes_half(switches[name], text, wire.speed)
    }
    wires = []
    for wire, pin in written:
        with problems.collect():
            a = None if wire.host_port else _socket(switches[wire.a], pin.a.label, wire, wire.a in split)
            b = _socket(switches[wire.b], pin.b.label, wire, wire.b in split)
            wires.append(wire.plugged(a, b))
    problems.raise_any()
    if not wires:
        raise refusal(spec.source["links"].where, f"the fabric `{spec.name}` has no link")
    wires.sort(key=lambda wire: (order[wire.a], wire.a_socket or Socket(wire.rail or 0, 0)))
    _check_phases(spec, wires, switches, inventory)
    return Design(
        spec=spec,
        structure=Structure(groups, tuple(_meshes(wires))),
        switches=switches,
        wires=wires,
        blocks=_blocks(wires, hosts),
        notices=[*_uncabled(spec, wires), *_wrong_rails(spec, wires, switches)],
    )


def _groups(spec: FabricSpec, default_phase: int) -> Iterator[SwitchGroup]:
    """Without `phase`, a switch comes with the first hosts: nothing says that a phase could spare it."""
    for tier in sorted(spec.tiers.values(), key=lambda tier: SWITCH_ROLES.index(tier.role)):
        rails = cycle(tier.rails or [()])
        pods = cycle(tier.pods or [0])
        phases = cycle(tier.phases or [default_phase])
        places = zip(tier.names, rails, pods, phases, strict=False)
        for (own, pod, phase), alike in groupby(places, lambda place: place[1:]):
            yield SwitchGroup(
                role=tier.role,
                model=tier.model,
                tier_key=tier.key,
                names=tuple(place[0] for place in alike),
                station=Station(pod=pod, rails=own),
                phase=phase,
            )


def _written(pin: Pin, hosts: Mapping[str, Attached], switches: Mapping[str, Blueprint]) -> _Written:
    upper = switches[pin.b.device]
    if pin.a.device in hosts:
        host, ports = hosts[pin.a.device]
        check_management_port(upper, pin.b.label, host.role == "manager", pin.where)
        rail = port_index(hosts[pin.a.device], pin.a.label, pin.where)
        port = ports[rail]
        if rail not in upper.station.rails:
            rail = (host.model.compute if port in host.model.compute else host.model.storage).index(port)
        speed = _speed(pin, port.speeds, _offered(upper, pin.b.label, may_split=True))
        number = rail if host.role == "node" else None
        wire = Wire("node-leaf", number, speed, host.name, upper.name, host.phase, port, absent=host.absent)
    else:
        lower = switches[pin.a.device]
        for switch, end in ((lower, pin.a), (upper, pin.b)):
            check_management_port(switch, end.label, False, pin.where)
        split = pin.speed is not None
        speed = _speed(pin, _offered(lower, pin.a.label, split), _offered(upper, pin.b.label, split))
        tier: Tier = "leaf-spine" if upper.tier.role == "spine" else "spine-core"
        wire = switch_wire("global" if lower.tier.role == upper.tier.role else tier, speed, lower, upper)
    return _Written(replace(wire, pinned_at=pin.where), pin)


def _offered(switch: Blueprint, text: str, may_split: bool) -> tuple[Speed, ...]:
    model = switch.tier.model
    socket = labeled_socket(model, switch.letter, text)
    if model.management_port and socket == model.management_socket:
        return model.management_port.speeds
    if socket and socket.half and model.split_speeds:
        return model.split_speeds
    return (*model.speeds, *model.split_speeds) if may_split else model.speeds


def _speed(pin: Pin, lower: Sequence[Speed], upper: Sequence[Speed]) -> Speed:
    names = (quoted(":".join(pin.a)), quoted(":".join(pin.b)))
    if pin.speed is None:
        return common_speed(lower, upper, names, pin.where)
    for name, speeds in zip(names, (lower, upper), strict=True):
        if pin.speed not in speeds:
            hint = f"It runs {listed((speed.name for speed in speeds), last='or')}."
            raise refusal(pin.where, f"{name} cannot run {pin.speed.name}", hint)
    return pin.speed


def _takes_half(switch: Blueprint, text: str, speed: Speed) -> bool:
    socket = labeled_socket(switch.tier.model, switch.letter, text)
    return bool(socket and socket.half) or is_split(switch.tier.model, speed)


def _socket(switch: Blueprint, text: str, wire: Wire, split_mode: bool) -> Socket:
    assert wire.pinned_at
    half = _takes_half(switch, text, wire.speed)
    return written_socket(switch, text, wire.speed, wire.pinned_at, split_mode, half)


def _meshes(wires: Sequence[Wire]) -> Iterator[Mesh]:
    by_kind = grouped(((wire.tier, wire.speed), (wire.a, wire.b)) for wire in wires if not wire.host_port)
    for (tier, speed), pairs in by_kind.items():
        lower, upper = (tuple(dict.fromkeys(ends)) for ends in zip(*pairs, strict=True))
        yield Mesh(tier, speed, lower, upper, 0, Counter(pairs))


def _check_phases(
    spec: FabricSpec, wires: Sequence[Wire], switches: Mapping[str, Blueprint], inventory: Inventory
) -> None:
    for tier in spec.tiers.values():
        if (last := max(tier.phases, default=0)) > inventory.last_phase:
            hint = f"The last nodes come in phase {inventory.last_phase}."
            raise refusal(tier.source["phase"].where, f"there is no phase {last} to build", hint)
    first = first_phase(inventory.hosts.values())
    for wire in wires:
        switch = switches[wire.b]
        if wire.host_port and not wire.absent and switch.phase > max(wire.phase, first):
            message = f"{switch.name} comes in phase {switch.phase}, after its host {wire.a}"
            hint = f"Make its `phase` {wire.phase}, or give the host a later one."
            raise refusal(switch.tier.source["phase"].where, message, hint)


def _wrong_rails(spec: FabricSpec, wires: Sequence[Wire], switches: Mapping[str, Blueprint]) -> list[Notice]:
    wrong = [
        wire
        for wire in wires
        if wire.host_port
        and wire.rail is not None
        and wire.rail not in (switches[wire.b].station.rails or [wire.rail])
    ]
    if not wrong:
        return []
    wire = wrong[0]
    message = (
        f"{counted(len(wrong), 'link leads', 'links lead')} to a leaf of another rail,"
        f" such as rail {wire.rail} of {wire.a} to {wire.b}"
    )
    hint = "Correct the link, or the leaf's `rail`."
    return [Notice("wrong-rail", message, hint, spec.name, wire.pinned_at)]


def _blocks(wires: Sequence[Wire], hosts: Mapping[str, Attached]) -> list[Block]:
    leaves = grouped((w.a, w.b) for w in wires if w.host_port and hosts[w.a].host.role == "node")
    members = grouped((tuple(sorted(set(names), key=natural)), node) for node, names in leaves.items())
    return [Block(names, tuple(nodes)) for names, nodes in members.items()]


def _uncabled(spec: FabricSpec, wires: Sequence[Wire]) -> list[Notice]:
    """Ports that `attach` names must be cabled. Without it, a host's spare compute ports get a warning."""
    cabled = {(wire.a, wire.host_port.label) for wire in wires if wire.host_port}
    source = spec.source["attach"]
    if source.given:
        expected = [(host, port) for host, ports in spec.attached for port in ports]
    else:
        hosts = (h for h, _ in spec.attached if any((h.name, p.label) in cabled for p in h.model.compute))
        expected = [(host, port) for host in hosts for port in host.model.compute]
    missing = [
        f"{host.name}:{port.label}"
        for host, port in expected
        if (host.name, port.label) not in cabled and not host.absent
    ]
    if not missing:
        return []
    message = f"`links` leaves {listed(missing, 4)} without a link"
    if source.given:
        hint = "Add the links, or remove `attach` to cable only what is listed."
        raise refusal(source.where, message, hint)
    return [Notice("uncabled", message, "", spec.name, spec.source["links"].where)]
