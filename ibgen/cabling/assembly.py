"""Cut the final design down to the phase that is built now, and make it a Plan."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ibgen.cabling.addresses import assign_addresses
from ibgen.cabling.backlog import Backlog
from ibgen.cabling.bundles import make_bundles
from ibgen.cabling.devices import make_hosts, make_switches
from ibgen.cabling.numbers import assign_numbers
from ibgen.cabling.panels import Patcher
from ibgen.cabling.parts import panel_part, switch_part
from ibgen.cabling.ports import Ported
from ibgen.cabling.schedule import make_schedule
from ibgen.diagnostics import quoted, refusal, suggest
from ibgen.floor.placement import Placement
from ibgen.inventory.lock.renames import Renamed
from ibgen.inventory.spec import Inventory
from ibgen.model.devices import Device, Panel, Switch
from ibgen.model.issued import Spot
from ibgen.model.notices import Notice
from ibgen.model.plan import Fabric, Plan
from ibgen.model.wiring import Link, Part, PortName
from ibgen.model.words import figure, listed, natural


def assemble(
    inventory: Inventory,
    renamed: Renamed,
    placement: Placement,
    fabrics: Sequence[Ported],
    patcher: Patcher,
    backlog: Backlog,
) -> Plan:
    lock, panels = renamed.issued, patcher.panels
    for name, where in placement.named_panels.items():
        if name not in panels:
            raise refusal(where, f"the plan has no panel {quoted(name)}", suggest(name, panels))
    devices: dict[str, Device] = {host.name: host for host in make_hosts(inventory, placement)}
    devices |= {switch.name: switch for switch in make_switches(inventory, fabrics, placement, lock)}
    if panels:
        patched = {at.panel for joint in backlog.joints() for at in joint.positions if joint.joins(devices)}
        devices |= {name: panels[name] for name in sorted(patched, key=natural)}
    unused_runs = list(_unused_runs(placement, backlog))
    phases = _cable_phases(backlog) if inventory.labels.numbering is not None else {}
    schedule = make_schedule(backlog, devices, inventory.catalog, patcher.dead)
    bundles = make_bundles(schedule.cables.values(), devices, placement.racks, inventory.site.loom_cables)
    parts = {d.part: d for d in devices.values() if isinstance(d, Switch | Panel)}
    described = {n: switch_part(d) if isinstance(d, Switch) else panel_part(d) for n, d in parts.items()}
    described |= schedule.parts
    spots = {**placement.spots, **{name: Spot(p.rack, p.u, p.units) for name, p in panels.items()}}
    plan = Plan(
        name=inventory.name,
        phase=inventory.phase,
        last_phase=inventory.last_phase,
        fabrics=_fabrics(fabrics, devices, schedule.links),
        floor=placement.floor,
        racks=placement.racks,
        devices=devices,
        equipment=tuple(placement.equipment),
        links=schedule.links,
        cables=schedule.cables,
        bundles=bundles,
        plugs=schedule.plugs,
        parts=described,
        spots={name: _kept(name, spot, placement) for name, spot in spots.items() if name not in devices},
        later=dict(_later(fabrics, devices)),
        seats={key: seat for fabric in fabrics for key, seat in fabric.design.seats.items()},
        dead_positions=patcher.dead,
        warnings=(
            *(notice for fabric in fabrics for notice in (*fabric.design.notices, *fabric.notices)),
            *placement.notices,
            *unused_runs,
            *inventory.notices,
            *_uncabled(inventory, fabrics),
            *_unused_colors(inventory, fabrics),
        ),
        assumptions=tuple(_assumptions(inventory, placement, devices, described.values())),
        lock=lock if inventory.lock else None,
        renamed=renamed.devices,
        renamed_racks=renamed.racks,
        catalog=inventory.catalog,
        order=inventory.order,
        labels=inventory.labels,
        exports=inventory.exports,
        project=inventory.project,
        sheets=inventory.sheets,
        addresses=assign_addresses(inventory, fabrics, lock),
        guids=inventory.guids,
        templates=inventory.templates,
        where=inventory.where,
    )
    return _numbered(plan, phases)


def _cable_phases(backlog: Backlog) -> dict[str, int]:
    pieces = backlog.pieces()
    return {name: min(joint.wire.phase for _, joint in piece.joints) for name, piece in pieces.items()}


def _numbered(plan: Plan, phases: Mapping[str, int]) -> Plan:
    if plan.labels.numbering is None:
        return plan
    numbers, notices = assign_numbers(plan, plan.labels.numbering, phases)
    return replace(plan, numbers=numbers, warnings=(*plan.warnings, *notices))


def _unused_colors(inventory: Inventory, fabrics: Sequence[Ported]) -> Iterator[Notice]:
    if not inventory.labels.rail_colors:
        return
    rails = {wire.rail for fabric in fabrics for wire in fabric.wires}
    if unused := [str(rail) for rail in inventory.labels.rail_colors if rail not in rails]:
        message = f"`labels.rail_colors` has a color for rail {listed(unused)}, which no link is on"
        yield Notice("unused-key", message, "Rails count from 0.", where=inventory.labels.where)


def _kept(name: str, spot: Spot, placement: Placement) -> Spot:
    box = placement.boxes.get(name)
    return replace(spot, chassis=box.name, slot=box.slots[name]) if box and box.slots.get(name) else spot


def _fabrics(
    fabrics: Sequence[Ported], devices: Mapping[str, Device], links: Sequence[Link]
) -> dict[str, Fabric]:
    """A fabric whose nodes all come later is left out."""
    cabled = {(link.fabric, link.a.device) for link in links if link.tier == "node-leaf"}
    built = {device.fabric for device in devices.values()}
    specs = {fabric.design.spec.name: fabric.design.spec for fabric in fabrics}
    structures = {fabric.design.spec.name: fabric.design.structure for fabric in fabrics}
    return {
        name: Fabric(
            name=name,
            topology=spec.topology,
            structure=structures[name],
            nodes=tuple(host.name for host, _ in spec.nodes if (name, host.name) in cabled),
            managers=tuple(host.name for host, _ in spec.managers if (name, host.name) in cabled),
            storage=spec.storage,
            subnet=spec.subnet,
            gateway=spec.gateway,
            where=spec.source.where,
        )
        for name, spec in specs.items()
        if name in built
    }


def _later(fabrics: Sequence[Ported], devices: Mapping[str, Device]) -> Iterator[tuple[PortName, PortName]]:
    for fabric in fabrics:
        switches = fabric.design.switches
        for wire in fabric.wires:
            if wire.b_socket and not (wire.a in devices and wire.b in devices):
                a = switches[wire.a].label(wire.a_socket) if wire.a_socket else ""
                label = wire.host_port.label if wire.host_port else a
                yield PortName(wire.a, label), PortName(wire.b, switches[wire.b].label(wire.b_socket))


def _uncabled(inventory: Inventory, fabrics: Sequence[Ported]) -> Iterator[Notice]:
    cabled = {wire.a for fabric in fabrics for wire in fabric.wires}
    if hosts := [host for name, host in inventory.hosts.items() if name not in cabled and not host.absent]:
        message = f"no fabric has a link to {listed((host.name for host in hosts), 4)}"
        yield Notice("uncabled", message, "Attach them to a fabric, or remove them.", "", hosts[0].where)


def _unused_runs(placement: Placement, backlog: Backlog) -> Iterator[Notice]:
    floor = placement.floor
    if not floor.runs:
        return
    used = {run for piece in backlog.pieces().values() for run in piece.run.measured}
    for run in floor.runs:
        if run not in used:
            message = f"no cable uses the run of {figure(run.length_m)} m between {' and '.join(run.ends)}"
            hint = "It serves only cables that end in both racks. For a duct between rooms, use `site.halls`."
            yield Notice("unused-run", message, "Remove it." if run.is_duct else hint, where=run.where)


def _assumptions(
    inventory: Inventory, placement: Placement, devices: Mapping[str, Device], parts: Iterable[Part]
) -> Iterator[str]:
    if placement.floor.assumed:
        yield f"Every length rests on an assumed floor plan: {'; '.join(placement.floor.assumed)}."
    elif inventory.site.usual:
        yield f"The floor plan takes the usual size: {listed(inventory.site.usual)}."
    if inventory.site.power_assumed:
        yield f"A rack is taken to supply {figure(inventory.site.rack.power_kw)} kW."
    notes: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for device in devices.values():
        if device.model.assumed:
            notes[device.model.note][device.model.title] = None
    for part in sorted(parts, key=lambda part: natural(part.number)):
        if part.assumed and part.kind in ("module", "cable"):
            notes[part.note][part.number] = None
    for note, names in notes.items():
        yield f"{listed(names, 40)}: {note or 'Not confirmed by a source.'}"
    managed = {d.model.title: d for d in devices.values() if isinstance(d, Switch) and d.management_cabled}
    for title, switch in managed.items():
        yield (
            f"The management port of a {title} is taken to be IB port {switch.ib_ports},"
            " and to take the modules of a data cage."
        )
    if any(isinstance(device, Panel) for device in devices.values()):
        yield "Loss budgets are those of the matching IEEE classes."
