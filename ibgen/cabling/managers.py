"""Managers take free leaf ports, from the last backwards, on different leaves where there are any.

A management port serves where no data port can.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ibgen.cabling.allocation import Allocation, B
from ibgen.cabling.cages import Cages, Use
from ibgen.diagnostics import InputError, Problem
from ibgen.inventory.spec import Inventory
from ibgen.model.grouping import grouped
from ibgen.model.hardware import Socket
from ibgen.model.wiring import PortName
from ibgen.model.words import listed
from ibgen.reading.hostrange import fold
from ibgen.topology.design import Berth, is_split


@dataclass(frozen=True, slots=True, kw_only=True)
class NoManagerPort(Problem):
    """No leaf of this fabric has a port left for a manager."""

    fabric: str
    #: Only a management port could serve it.
    management: bool = False
    #: The nodes whose absence would make room.
    displaced: tuple[str, ...] = ()


def seat_managers(state: Allocation, indexes: Sequence[int], inventory: Inventory) -> None:
    used = Counter(state.wires[index].b for index in indexes if state.sockets[B][index])
    for index in sorted(indexes, key=lambda index: state.wires[index].phase):
        if state.sockets[B][index]:
            continue
        for berth in _berths(state, index):
            if found := _port_in(state, index, berth, used):
                state.aim(index, found[0].switch.name, berth.speed)
                state.take(B, index, found[1])
                used[found[0].switch.name] += 1
                break
        else:
            raise _no_port(state, index, inventory)


def _berths(state: Allocation, index: int) -> Sequence[Berth]:
    wire = state.wires[index]
    assert wire.host_port
    return state.design.berths[PortName(wire.a, wire.host_port.label)]


def _built(state: Allocation, index: int, berth: Berth) -> tuple[list[Cages], Use]:
    """The berth's leaves that stand when the manager comes, and what it would use a cage for."""
    wire = state.wires[index]
    leaves = [state.cages[name] for name in berth.leaves]
    use = Use(wire.tier, berth.speed.name, is_split(leaves[0].model, berth.speed))
    return [cages for cages in leaves if cages.switch.phase <= max(wire.phase, state.first_phase)], use


def _port_in(state: Allocation, index: int, berth: Berth, used: Counter[str]) -> tuple[Cages, Socket] | None:
    built, use = _built(state, index, berth)

    def free(cages: Cages) -> Socket | None:
        if not berth.management:
            return _last_free(cages, use)
        socket = cages.model.management_socket
        return socket if socket and cages.accepts(socket, use) else None

    ranked = [
        ((used[cages.switch.name], not socket, -cages.switch.index), cages)
        for cages in built
        if (socket := free(cages)) or (not berth.management and state.absent_ports(cages, use))
    ]
    if not ranked:
        return None
    cages = min(ranked, key=lambda item: item[0])[1]
    if not free(cages):
        for absent in state.absent_ports(cages, use):
            state.drop(absent)
    return (cages, socket) if (socket := free(cages)) else None


def _last_free(cages: Cages, use: Use) -> Socket | None:
    tier = cages.switch.tier
    last_down = cages.model.cages - (0 if tier.up_ports else cages.switch.up_cages)
    order = [cage for cage in cages.order(up=False) if cage <= last_down or cage in cages.uses]
    return max((socket for cage in order for socket in cages.free(cage, use)), default=None)


def _no_port(state: Allocation, index: int, inventory: Inventory) -> InputError:
    wire, berth = state.wires[index], _berths(state, index)[0]
    built, use = _built(state, index, berth)
    wanted = state.sockets[B][len(state.design.wires) :].count(None)
    where, fabric = inventory.hosts[wire.a].where, state.design.spec.name
    if berth.management:
        message = f"no leaf of `{fabric}` has a free management port for the manager {wire.a}"
        hint = "Each leaf has one, and the data ports lack the manager's speed. Use fewer managers or ports."
        return InputError([NoManagerPort(where, message, hint, fabric=fabric, management=True)])
    hint = "A manager never hangs on a spine. Make a node `absent`, so that managers can take its ports"
    hosts = [inventory.hosts[node] for node in _nodes_to_displace(state, use, built, wanted)]
    edits = []
    for group, names in grouped((host.group, host.name) for host in hosts).items():
        absent = {*names, *(h.name for h in inventory.hosts.values() if h.absent and h.group == group)}
        text = fold([name for name in inventory.hosts if name in absent])
        edits.append(f"`absent: {text}` to the group `{group}`")
    if edits:
        hint += f": add {listed(edits)}"
    if any("[" in edit or "," in edit for edit in edits):
        hint += ". Inside `{}`, put a range in quotes"
    message = f"no leaf of `{fabric}` has a free {berth.speed.name} port for the manager {wire.a}"
    displaced = tuple(host.name for host in hosts)
    return InputError([NoManagerPort(where, message, f"{hint}.", fabric=fabric, displaced=displaced)])


def _nodes_to_displace(state: Allocation, use: Use, built: Sequence[Cages], wanted: int) -> list[str]:
    """The fewest of the last nodes whose absence frees so many ports."""
    leaves = {cages.switch.name: cages for cages in built}
    ends: defaultdict[str, list[tuple[Cages, Socket]]] = defaultdict(list)
    for wire, socket in zip(state.design.wires, state.sockets[B], strict=False):
        if wire.host_port and socket and wire.b in leaves and not wire.absent:
            ends[wire.a].append((leaves[wire.b], socket))
    in_cage = Counter((cages, socket.cage) for own in ends.values() for cages, socket in own)
    nodes: list[str] = []
    for node in reversed(ends):
        nodes.insert(0, node)
        for cages, socket in ends[node]:
            in_cage[cages, socket.cage] -= 1
            if cages.uses[socket.cage] == use:
                wanted -= 1
            elif not in_cage[cages, socket.cage]:
                wanted -= cages.slots(use)
        if wanted <= 0:
            return nodes
    return []
