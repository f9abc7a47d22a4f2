"""Give every link its ports: pins first, then the lock, then the rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ibgen.cabling.allocation import A, Allocation, B
from ibgen.cabling.cages import Cages
from ibgen.cabling.managers import seat_managers
from ibgen.cabling.pairing import fill_switch
from ibgen.diagnostics import InputError, Problems
from ibgen.floor.runs import Runs
from ibgen.inventory.ports import labeled_socket, socket_list
from ibgen.inventory.spec import Inventory
from ibgen.model.grouping import grouped
from ibgen.model.hardware import FIXED_MEDIA, Socket
from ibgen.model.issued import Issued, Spot
from ibgen.model.kinds import TIERS
from ibgen.model.names import without_leg
from ibgen.model.notices import Notice, Where
from ibgen.model.wiring import PortName
from ibgen.model.words import counted
from ibgen.topology.design import Design, Wire, down_sockets, is_split


@dataclass(frozen=True)
class Ported:
    """A fabric whose wires all have their ports. An absent node's wire is left out if it lost its port."""

    design: Design
    wires: Sequence[Wire]
    #: By switch and by `dead` or `reserved`.
    unusable: Mapping[tuple[str, str], tuple[Socket, ...]]
    notices: Sequence[Notice] = ()


def assign_ports(
    inventory: Inventory, designs: Sequence[Design], spots: Mapping[str, Spot], runs: Runs, lock: Issued
) -> list[Ported]:
    problems = Problems()
    fabrics = []
    for design in designs:
        with problems.collect():
            fabrics.append(_assign_around_dead(inventory, design, spots, runs, lock))
    _check_host_ports([wire for fabric in fabrics for wire in fabric.wires], problems)
    problems.raise_any()
    return fabrics


def _assign_around_dead(
    inventory: Inventory, design: Design, spots: Mapping[str, Spot], runs: Runs, lock: Issued
) -> Ported:
    """A switch that runs out of ports gets its dead ones back one by one, those with an issued link first."""
    unusable = _unusable(inventory, design)
    if not unusable:
        return _assign(inventory, Allocation(design, spots, runs), unusable, lock)
    issued = grouped(port for link in lock.links.values() for port in (link.a, link.b))

    def is_cabled(name: str, socket: Socket) -> bool:
        return PortName(name, design.switches[name].label(socket)).is_among(issued.get(name, ()))

    barred = dict(unusable)
    pinned = {end for w in design.wires if w.pinned_at for end in ((w.a, w.a_socket), (w.b, w.b_socket))}
    for name, key in unusable:
        if key == "dead":
            # A written link cannot move, so an issued one stays.
            dead = (s for s in unusable[name, key] if not ((name, s) in pinned and is_cabled(name, s)))
            barred[name, key] = tuple(sorted(dead, key=partial(is_cabled, name)))
    first_error = None
    while True:
        state = Allocation(design, spots, runs)
        try:
            return replace(_assign(inventory, state, barred, lock), unusable=unusable)
        except InputError as error:
            first_error = first_error or error
            short = state.short or _managers_leaves(design, barred, lock)
            if not (spent := [name for name in short if barred.get((name, "dead"))]):
                raise first_error from None
            for name in spent:
                barred[name, "dead"] = barred[name, "dead"][:-1]


def _managers_leaves(
    design: Design, barred: Mapping[tuple[str, str], tuple[Socket, ...]], lock: Issued
) -> set[str]:
    """The leaves on which a manager's issued port is dead."""
    ports = (PortName(wire.a, wire.host_port.label) for wire in design.manager_wires if wire.host_port)
    return {
        far.device
        for far in (lock.links[port].b for port in ports if port in lock.links)
        if far.is_among(design.switches[far.device].label(s) for s in barred.get((far.device, "dead"), ()))
    }


def _assign(
    inventory: Inventory,
    state: Allocation,
    unusable: Mapping[tuple[str, str], tuple[Socket, ...]],
    lock: Issued,
) -> Ported:
    design = state.design
    _open_cages(state, unusable, lock)
    problems = Problems()
    _take_pins(state, problems)
    problems.raise_any()
    locked = {**lock.later, **{a: link.b for a, link in lock.links.items()}}
    nodes = [index for index, wire in enumerate(design.wires) if wire.host_port]
    present = [index for index in nodes if not state.wires[index].absent]
    absent = [index for index in nodes if state.wires[index].absent]
    managers = range(len(design.wires), len(state.wires))
    _keep_host_ports(state, present, locked, lock)
    _keep_switch_ports(state, locked, lock)
    in_place = _take_positions(state, present)
    _keep_host_ports(state, [*managers, *absent], locked, lock)
    _take_positions(state, absent)
    for name in design.switches:
        with problems.collect():
            blame = inventory.overrides.get(name) or design.switches[name].tier
            fill_switch(state, name, name in in_place, blame.source.where)
    problems.raise_any()
    seat_managers(state, managers, inventory)
    for name in dict.fromkeys(state.wires[index].b for index in absent if not state.sockets[B][index]):
        fill_switch(state, name, False, inventory.where)
    return Ported(design, _finished(state, inventory), unusable, list(_unlisted_ports(state, locked)))


def _unlisted_ports(state: Allocation, locked: Mapping[PortName, PortName]) -> Iterator[Notice]:
    """The lock keeps a link on its port, although the tier's `ports` now leaves that port out."""
    design, issued = state.design, {*locked, *locked.values()}
    found = defaultdict(list)
    for name, switch in design.switches.items():
        tier = switch.tier
        if not (issued and (tier.up_ports or tier.down_ports)):
            continue
        ends = ((index, side) for (side, _), indexes in state.ends[name].items() for index in indexes)
        for index, side in sorted(ends):
            key, listed = ("up", tier.up_ports) if state.faces_up(side, index) else ("down", tier.down_ports)
            socket = state.sockets[side][index]
            if socket and listed and socket._replace(half=0) not in listed:
                port = PortName(name, switch.label(socket))
                if port in issued and not state.wires[index].pinned_at:
                    found[tier.source["ports"][key].where, key].append(port)
    for (where, key), ports in found.items():
        message = f"the lock keeps {counted(len(ports), 'link')} outside `ports.{key}`, as at {ports[0]}"
        hint = "Only new links follow it. To move these, list their ports as `reserved` under `devices`."
        yield Notice("unused-key", message, hint, design.spec.name, where)


def _unusable(inventory: Inventory, design: Design) -> dict[tuple[str, str], tuple[Socket, ...]]:
    found = {}
    problems = Problems()
    for name, override in inventory.overrides.items():
        if switch := design.switches.get(name):
            model = switch.tier.model
            split = any(name in (w.a, w.b) and is_split(model, w.speed) for w in design.wires)
            for key in ("dead", "reserved"):
                with problems.collect():
                    found[name, key] = tuple(
                        sorted(set(socket_list(model, switch.letter, override.source[key], split)))
                    )
    problems.raise_any()
    return found


def _open_cages(
    state: Allocation, unusable: Mapping[tuple[str, str], tuple[Socket, ...]], lock: Issued
) -> None:
    twins = _twin_ends(state.design, lock) if unusable else set()
    for name, switch in state.design.switches.items():
        sockets = [*unusable.get((name, "dead"), ()), *unusable.get((name, "reserved"), ())]
        left = [socket.cage for socket in sockets if (name, switch.label(socket)) in twins]
        sockets += [socket for cage in left for socket in switch.tier.model.sockets(cage)]
        state.cages[name] = Cages(switch, state.needs[name], sockets)


def _twin_ends(design: Design, lock: Issued) -> set[PortName]:
    """Where a tier allows no modules, a twin cable cannot be parted: it leaves a flawed cage whole."""
    return {
        end
        for link in lock.links.values()
        if link.tier != "node-leaf" and set(design.spec.media.get(link.tier, ())) <= set(FIXED_MEDIA)
        for end in (link.a, link.b)
    }


def _take_pins(state: Allocation, problems: Problems) -> None:
    generated = not state.design.spec.is_written
    for index, wire in enumerate(state.wires):
        if wire.pinned_at is None:
            continue
        for side, name, socket in ((A, wire.a, wire.a_socket), (B, wire.b, wire.b_socket)):
            if socket is None:
                continue
            cages, use = state.cages[name], state.use(side, index)
            port = f"{name}:{cages.switch.label(socket)}"
            holder = cages.holder(socket)
            if holder is not None and wire.absent:
                continue
            if holder is not None and state.wires[holder].absent:
                state.drop(holder)
            elif holder is not None:
                lines = sorted(filter(None, (wire.pinned_at, state.wires[holder].pinned_at)))
                problems.add(lines[-1], f"{port} is used twice", f"It is also at {lines[0]}.")
                continue
            if not cages.is_usable(socket):
                problems.add(wire.pinned_at, f"{port} is dead or reserved", "Choose another port.")
            elif generated and not cages.accepts(socket, use):
                other = cages.uses[socket.cage]
                message = f"{port} shares its cage with a {other.speed} {other.tier} link"
                problems.add(wire.pinned_at, message, "A cage takes one plug, of one tier and one speed.")
            else:
                state.take(side, index, socket)


def _locked_socket(state: Allocation, side: int, index: int, label: str) -> Socket | None:
    """The port of that label, if the wire can keep it."""
    cages, use = state.cages_at(side, index), state.use(side, index)
    tier = cages.switch.tier
    socket = labeled_socket(tier.model, cages.switch.letter, label)
    if socket is None or not cages.accepts(socket, use):
        return None
    if socket._replace(half=0) in (tier.down_ports if state.faces_up(side, index) else tier.up_ports):
        return None
    return socket if cages.can_spare(socket, use, state.is_needed(index)) else None


def _keep(state: Allocation, side: int, index: int, socket: Socket, a: PortName, lock: Issued) -> None:
    state.take(side, index, socket)
    link = lock.links.get(a)
    if (
        link
        and (link.medium in FIXED_MEDIA or socket.half)
        and (cable := lock.cables.get(without_leg(link.cables[0])))
    ):
        state.cages_at(side, index).sealed[socket.cage] = cable.length_m


def _keep_host_ports(
    state: Allocation, indexes: Iterable[int], locked: Mapping[PortName, PortName], lock: Issued
) -> None:
    if not locked:
        return
    for index in indexes:
        wire = state.wires[index]
        assert wire.host_port
        a = PortName(wire.a, wire.host_port.label)
        name, label = locked.get(a, ("", ""))
        leaf = state.design.switches.get(name)
        if state.sockets[B][index] or not leaf or leaf.tier.role != "leaf" or wire.b not in ("", name):
            continue
        if not wire.b:
            berth = state.design.berth(a, name, label)
            if not berth or leaf.phase > max(wire.phase, state.first_phase):
                continue
            state.aim(index, name, berth.speed)
        if socket := _locked_socket(state, B, index, label):
            _keep(state, B, index, socket, a, lock)
        else:
            state.aim(index, wire.b, wire.speed)


def _keep_switch_ports(state: Allocation, locked: Mapping[PortName, PortName], lock: Issued) -> None:
    """Where two switches now have fewer links, those on the lowest ports stay, so cages stay whole."""
    switches = state.design.switches
    labels: defaultdict[tuple[str, str], list[tuple[Socket, str, str]]] = defaultdict(list)
    for (a, a_label), (b, b_label) in locked.items():
        if a in switches and (socket := labeled_socket(switches[a].tier.model, switches[a].letter, a_label)):
            labels[a, b].append((socket, a_label, b_label))
    if not labels:
        return
    waiting: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, wire in enumerate(state.wires):
        if not wire.host_port and not wire.pinned_at:
            waiting[wire.a, wire.b].append(index)
    for both_ends in (True, False):
        for pair, indexes in waiting.items():
            for _, a_label, b_label in sorted(labels.get(pair, ())):
                if not indexes:
                    break
                a_socket = _locked_socket(state, A, indexes[0], a_label)
                b_socket = _locked_socket(state, B, indexes[0], b_label)
                if (a_socket and b_socket) if both_ends else (a_socket or b_socket):
                    index = indexes.pop(0)
                    for side, socket in ((A, a_socket), (B, b_socket)):
                        if socket:
                            _keep(state, side, index, socket, PortName(pair[0], a_label), lock)
    freed: defaultdict[str, list[tuple[Socket, str, str]]] = defaultdict(list)
    for (a, _), entries in labels.items():
        freed[a] += entries
    redirected = [index for indexes in waiting.values() for index in indexes]
    _keep_lower_ports(state, redirected, {a: sorted(ports, reverse=True) for a, ports in freed.items()})


def _keep_lower_ports(
    state: Allocation, indexes: Iterable[int], freed: Mapping[str, list[tuple[Socket, str, str]]]
) -> None:
    """A link to another switch takes over an issued uplink's port, so that its cable moves at one end."""
    for index in sorted(indexes, key=lambda index: state.wires[index].phase):
        ports = freed.get(state.wires[index].a, [])
        while ports and not state.sockets[A][index]:
            socket = _locked_socket(state, A, index, ports.pop()[1])
            if socket and socket.cage not in state.cages_at(A, index).sealed:
                state.take(A, index, socket)


def _take_positions(state: Allocation, indexes: Iterable[int]) -> set[str]:
    """A node takes the port of its place in its unit. Returns the leaves on which that rule holds."""
    orders: dict[str, list[Socket]] = {}
    known: dict[tuple[str, bool], list[Socket]] = {}
    for index in indexes:
        wire = state.wires[index]
        if not wire.position:
            continue
        cages, use = state.cages[wire.b], state.use(B, index)
        if wire.b not in orders:
            uses = [other for side, other in state.ends[wire.b] if side == B]
            key = (cages.switch.tier.key, use.split)
            if key not in known:
                known[key] = down_sockets(cages.switch.tier, use.split)
            orders[wire.b] = known[key] if len(uses) == 1 else []
        if not state.sockets[B][index] and wire.position <= len(orders[wire.b]):
            socket = orders[wire.b][wire.position - 1]
            if cages.accepts(socket, use) and cages.can_spare(socket, use, not wire.absent):
                state.take(B, index, socket)
    return {name for name, order in orders.items() if order}


def _finished(state: Allocation, inventory: Inventory) -> list[Wire]:
    order = {name: number for number, name in enumerate([*inventory.hosts, *state.design.switches])}
    wires = [
        wire.plugged(a_socket, b_socket)
        for wire, a_socket, b_socket in zip(state.wires, *state.sockets, strict=True)
        if b_socket
    ]
    wires.sort(key=lambda wire: (TIERS.index(wire.tier), order[wire.a], wire.a_socket or ()))
    return wires


def _check_host_ports(wires: Sequence[Wire], problems: Problems) -> None:
    """Only written links can name a host's port twice."""
    if not any(wire.pinned_at for wire in wires):
        return
    first: dict[PortName, Where | None] = {}
    for wire in wires:
        if wire.host_port:
            key = PortName(wire.a, wire.host_port.label)
            if key in first and (lines := sorted(filter(None, (first[key], wire.pinned_at)))):
                hint = f"It is also at {lines[0]}." if len(lines) > 1 else "It is attached to another fabric."
                problems.add(lines[-1], f"{key} is used twice", hint)
            first[key] = wire.pinned_at
