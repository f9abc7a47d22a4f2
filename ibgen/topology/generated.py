"""From a generated fabric's keys to its Design: seat the nodes, find the structure, expand it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from ibgen.diagnostics import Problems, refusal
from ibgen.inventory.spec import FabricSpec, Inventory
from ibgen.model.grouping import grouped
from ibgen.model.hardware import LID_LIMIT
from ibgen.model.issued import Issued
from ibgen.model.structure import Structure, SwitchGroup
from ibgen.model.wiring import PortName
from ibgen.model.words import counted
from ibgen.topology.advice import advice
from ibgen.topology.design import Berth, Block, Design, Wire
from ibgen.topology.dragonfly import dragonfly_plus
from ibgen.topology.expand import check_own_models, expand_switches, expand_wires
from ibgen.topology.layout import Request
from ibgen.topology.pins import pin_wires
from ibgen.topology.rail import leaf_place
from ibgen.topology.seated import Leaves
from ibgen.topology.speeds import manager_berths, node_speeds, slow_links
from ibgen.topology.spineless import spineless
from ibgen.topology.tree import tree


def generated(spec: FabricSpec, inventory: Inventory, homes: Mapping[str, str], lock: Issued) -> Design:
    requests = _requests(spec, inventory, homes, lock)
    if spec.leaves[0].groups:
        sets, upper = dragonfly_plus(spec, requests)
    elif spec.has_spines:
        sets, upper = tree(spec, requests)
    else:
        sets, upper = spineless(spec, requests)
    structure = Structure(tuple(_merged(upper.groups)), tuple(upper.meshes))
    switches = expand_switches(spec, structure.groups, inventory.overrides)
    names = grouped((leaves.own.name, name) for leaves in sets for name in leaves.names)
    berths = manager_berths({own: tuple(names.get(own.name, ())) for own in spec.leaves}, inventory.catalog)
    design = Design(
        spec=spec,
        structure=structure,
        switches=switches,
        wires=[*_node_wires(spec, sets), *expand_wires(structure.meshes, switches)],
        manager_wires=list(_manager_wires(spec, berths)),
        berths=berths,
        seats={s.request.seat_key(node): seat for s in sets for node, seat in s.seats.items()},
        blocks=_blocks(sets, structure),
        notices=[
            *slow_links(spec, inventory.catalog, berths),
            *dict.fromkeys(advice(spec, sets, structure)),
            *upper.notices,
        ],
    )
    check_own_models(design, inventory.overrides)
    return pin_wires(design)


def _requests(
    spec: FabricSpec, inventory: Inventory, homes: Mapping[str, str], lock: Issued
) -> list[Request]:
    """`leaf` has no leaves if the leaf groups take every node. A leaf group may be for managers alone."""
    if not any(not host.absent for host, _ in spec.nodes):
        hint = "It needs a group in `nodes` whose `role` is `node`, with a host that is not absent."
        raise refusal(spec.source["attach"].where, f"the fabric `{spec.name}` has no nodes", hint)
    if (total := sum(len(ports) for _, ports in spec.attached)) >= LID_LIMIT:
        message = f"{total:,} host ports need more than the {LID_LIMIT:,} LIDs of one subnet"
        raise refusal(spec.source.where, message, "Divide the nodes among several fabrics.")
    requests: list[Request] = []
    problems = Problems()
    for own in spec.leaves:
        if own.name or own.nodes:
            with problems.collect():
                whole = Request(spec, own, inventory, lock, node_speeds(own, inventory.catalog))
                requests += _by_rack(whole, homes) if own.in_racks and own.nodes else [whole]
    problems.raise_any()
    return requests


def _by_rack(request: Request, homes: Mapping[str, str]) -> Iterator[Request]:
    """A written `count` is shared equally among the racks."""
    own = request.own
    racks = grouped((homes[item.host.name], item) for item in own.nodes)
    if own.tier.count and own.tier.count % len(racks):
        message = f"{counted(len(racks), 'rack')} cannot share {counted(own.tier.count, 'leaf')} equally"
        hint = f"Remove `count`, or make it a multiple of {len(racks)}."
        raise refusal(own.tier.source["count"].where, message, hint)
    tier = replace(own.tier, count=own.tier.count // len(racks)) if own.tier.count else own.tier
    for rack, attached in racks.items():
        speeds = {host.name: request.speeds[host.name] for host, _ in attached}
        in_rack = replace(own, tier=tier, attached=tuple(attached))
        yield replace(request, own=in_rack, speeds=speeds, rack=rack)


def _merged(groups: Iterable[SwitchGroup]) -> Iterable[SwitchGroup]:
    """Neighbors that are alike become one group."""
    for _, alike in groupby(groups, lambda group: (group.tier_key, group.station, group.phase)):
        members = list(alike)
        yield replace(members[0], names=tuple(name for group in members for name in group.names))


def _node_wires(spec: FabricSpec, sets: Sequence[Leaves]) -> list[Wire]:
    """In inventory order. A node's ports may be shared among several leaf groups."""
    shares = grouped((host.name, (leaves, ports)) for leaves in sets for host, ports in leaves.own.nodes)
    wires = []
    for host, ports in spec.nodes:
        own = []
        for leaves, served in shares.get(host.name, ()):
            seat, speeds = leaves.seats[host.name], leaves.request.speeds[host.name]
            in_units = leaves.own.topology == "rail-optimized"
            for number, port in enumerate(served):
                rail = number if len(served) == len(ports) else ports.index(port)
                place = leaf_place(seat.position, number, leaves.own.rails) if in_units else 0
                leaf, speed = leaves.names[seat.leaves[number] - 1], speeds[number]
                wire = Wire("node-leaf", rail, speed, host.name, leaf, host.phase, port, place, host.absent)
                own.append(wire)
        wires += sorted(own, key=attrgetter("rail"))
    return wires


def _manager_wires(spec: FabricSpec, berths: Mapping[PortName, Sequence[Berth]]) -> Iterator[Wire]:
    for host, ports in spec.managers:
        if not host.absent:
            for port in ports:
                speed = berths[PortName(host.name, port.label)][0].speed
                yield Wire("node-leaf", None, speed, host.name, "", host.phase, port)


def _blocks(sets: Sequence[Leaves], structure: Structure) -> list[Block]:
    """The spines of a Dragonfly+ group stand with its leaves."""
    spines = {
        group.station: group.names
        for group in structure.groups
        if group.role == "spine" and group.station.group
    }
    blocks = []
    for leaves in sets:
        for switches, nodes in leaves.blocks:
            station = structure.group_of[switches[0]].station
            blocks.append(Block(switches + spines.get(station, ()), nodes))
    return blocks
