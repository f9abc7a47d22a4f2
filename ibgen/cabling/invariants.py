"""The last check of a plan, so that a fault in ibgen gives an error and never a wrong schedule."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from ibgen.diagnostics import InternalError
from ibgen.inventory.spec import Inventory
from ibgen.model.graph import plan_graphs
from ibgen.model.hardware import UNKNOWN
from ibgen.model.plan import Plan
from ibgen.model.wiring import Port


def check_invariants(plan: Plan, inventory: Inventory) -> None:
    faults = (
        fault
        for check in (_ports, _attached, _meshes, _ratios, _cables, _plugs, _racks)
        for fault in check(plan, inventory)
    )
    if found := list(islice(faults, 10)):
        raise InternalError(f"the plan of {plan.where.file} is unsound: {'; '.join(found)}")


def _ports(plan: Plan, _inventory: Inventory) -> Iterator[str]:
    plugged: defaultdict[str, list[str]] = defaultdict(list)
    for cable in plan.cables.values():
        for _, a, b in cable.legs:
            plugged[a.device] += a.ports
            plugged[b.device] += b.ports
    linked: defaultdict[str, list[Port]] = defaultdict(list)
    for link in plan.links:
        linked[link.a.device].append(link.a)
        linked[link.b.device].append(link.b)
    for device, labels in plugged.items():
        yield from _repeats(device, labels)
    for device, ports in linked.items():
        yield from _repeats(device, [port.ib_port if port.socket else port.label for port in ports])
        for label in sorted({port.label for port in ports}.difference(plugged[device])):
            yield f"{device}:{label} has no cable"


def _repeats(device: str, ports: Sequence[object]) -> Iterator[str]:
    if len(ports) > len(set(ports)):
        yield from (f"{device}:{port} is used twice" for port, count in Counter(ports).items() if count > 1)


def _attached(plan: Plan, inventory: Inventory) -> Iterator[str]:
    cabled = {(link.fabric, link.a.device, link.a.label) for link in plan.links if link.tier == "node-leaf"}
    for name, spec in inventory.fabrics.items():
        if name not in plan.fabrics or spec.is_written:
            continue
        for host, ports in spec.attached:
            for port in ports:
                if host.name in plan.devices and (name, host.name, port.label) not in cabled:
                    yield f"{host.name}:{port.label} is not cabled"


def _meshes(plan: Plan, _: Inventory) -> Iterator[str]:
    """The switches that are built have the links of their structure."""
    for name, graph in plan_graphs(plan).items():
        wanted: defaultdict[tuple[str, str], int] = defaultdict(int)
        for mesh in plan.fabrics[name].structure.meshes:
            for a, b, count in mesh.pairs():
                if count and a in plan.devices and b in plan.devices:
                    wanted[a, b] += count
        found = Counter([(edge.a, edge.b) for edge in graph.edges if edge.tier != "node-leaf"])
        if wanted != dict(found):
            for a, b in {**wanted, **found}:
                if found[a, b] != wanted[a, b]:
                    yield f"{a} has {found[a, b]} links to {b}, and not {wanted[a, b]}"


def _ratios(plan: Plan, inventory: Inventory) -> Iterator[str]:
    """A written ratio holds on every leaf that has its uplinks, unless it was issued otherwise."""
    excused = {notice.fabric for notice in plan.warnings if notice.code == "ratio-not-kept"}
    waiting = {
        end.device for pair in plan.later.items() if pair[0].device not in inventory.hosts for end in pair
    }
    for name, graph in plan_graphs(plan).items():
        ratios = {own.name: own.ratio for own in inventory.fabrics[name].leaves if own.ratio}
        if not ratios or name in excused:
            continue
        down_gbps: Counter[str] = Counter()
        for port in graph.node_ports:
            down_gbps[port.switch] += port.gbps
        for leaf, gbps in down_gbps.items():
            ratio, up_gbps = (
                ratios.get(plan.switches[leaf].station.leaf_group),
                sum(graph.uplinks(leaf).values()),
            )
            if ratio and up_gbps and leaf not in waiting and gbps > ratio * up_gbps:
                yield f"{leaf} has {gbps} Gb/s down and {up_gbps} up, beyond its written ratio"


def _cables(plan: Plan, _: Inventory) -> Iterator[str]:
    for cable in plan.cables.values():
        if cable.part != UNKNOWN and (cable.length_m < cable.run.length_m or cable.part not in plan.parts):
            yield f"cable {cable.id} is too short or not on the order"
    for link in plan.links:
        if link.a.module and not (link.budget and link.budget.length_m <= link.budget.reach_m):
            yield f"{link.a} to {link.b} is out of reach"


def _plugs(plan: Plan, _inventory: Inventory) -> Iterator[str]:
    """Each cage holds one plug, and that plug fits."""
    shells = {module.name: {module.shell} for module in plan.catalog.modules.values()}
    shells |= {s.part: {c.head, c.tail} for c in plan.catalog.cables.values() for s in c.lengths}
    cages = {name: switch.model.cage_type for name, switch in plan.switches.items()}
    plugs: dict[str, dict[str, str]] = {name: {} for name in plan.devices}
    for cable in plan.cables.values():
        if cable.part == UNKNOWN:
            continue
        for _, a, b in cable.legs:
            for device, _, _, _, cage, module in (a, b):
                in_cage, plug = plugs[device], module or cable.id
                if cage and in_cage.get(cage) != plug:
                    cage_type = cages.get(device) or plan.hosts[device].model.cage_types[cage]
                    # An issued part may have left the catalog.
                    own = shells.get(module or cable.part)
                    if cage in in_cage or (own and own.isdisjoint(cage_type.shells)):
                        yield f"a plug at {device}:{cage} does not fit its cage"
                    in_cage[cage] = plug


def _racks(plan: Plan, _: Inventory) -> Iterator[str]:
    spans = defaultdict(list)
    for name, (device, *_others) in plan.chassis.items():
        spans[device.rack].append((device.u, device.u + device.units, name))
    for item in plan.equipment:
        if item.kind != "other":
            spans[item.rack].append((item.u, item.u + item.units, item.name))
    for rack, found in spans.items():
        yield from (
            f"{a[2]} overlaps {b[2]} in rack {rack}" for a, b in pairwise(sorted(found)) if b[0] < a[1]
        )
