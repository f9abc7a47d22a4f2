"""The plan as compact tables for the page's script. templates/report/js/data.js names the columns.

Rows refer to each other by index, and whatever many rows share is stored once.
"""

import zlib
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

import orjson

from ibgen.analysis.pathways import bundle_way, sections
from ibgen.model import field
from ibgen.model.devices import Device, Host, Panel, Switch
from ibgen.model.floor import Run, TrayPath
from ibgen.model.hardware import Socket
from ibgen.model.order import PartTerms
from ibgen.model.plan import Plan
from ibgen.model.wiring import Budget, Port
from ibgen.model.words import natural
from ibgen.outputs._racks import other_equipment, slot_of
from ibgen.outputs.report.groups import Grouping
from ibgen.outputs.report.marks import Highlight, level

T = TypeVar("T", bound=Hashable)
_Row = Sequence[object]
_Tables = dict[str, Iterable[_Row]]


class _Pool(dict[T, int], Generic[T]):
    """Gives each distinct value the next index."""

    def __missing__(self, value: T) -> int:
        self[value] = index = len(self)
        return index


def page_data(
    plan: Plan, groupings: Sequence[Grouping], marks: Sequence[Highlight] | None, rack_kw: Mapping[str, float]
) -> str:
    """JSON that is safe inside a script element, a row to a line so that git can compare two pages."""
    racks = {name: index for index, name in enumerate(plan.racks)}
    devices = {name: index for index, name in enumerate(plan.devices)}
    halls = {name: index for index, name in enumerate(plan.floor.halls)}
    others = other_equipment(plan)
    tables: _Tables = {
        "racks": (
            (
                r.name,
                r.x_m,
                r.y_m,
                r.units,
                r.width_m,
                r.depth_m,
                r.power_kw,
                rack_kw.get(r.name, 0),
                r.assumed,
                halls[r.hall],
                r.units_from == "top",
            )
            for r in plan.racks.values()
        ),
        "halls": (
            (hall.name, hall.tray_height_m, hall.cross_trays_m, racks.get(hall.exit))
            for hall in plan.floor.halls.values()
        ),
        "measuredRuns": _measured_runs(plan),
        "equipment": ((racks[rack], own.blocks, own.unseen) for rack, own in others.items()),
        "spots": ((name, racks[s.rack], s.u, s.units) for name, s in plan.spots.items() if s.rack in racks),
        "bundles": _bundles(plan, racks),
        "parts": (
            (p.number, p.description, p.note, _other_numbers(plan, p.number)) for p in plan.parts.values()
        ),
        "railColors": ((rail, color.name) for rail, color in plan.labels.rail_colors.items()),
        "guids": (
            (devices[row.device], row.port, f"{row.guid:016x}")
            for row in plan.guids.rows
            if row.device in devices
        ),
        "groups": (
            (grouping.fabric, index, group.title, [devices[name] for name in group.members])
            for grouping in groupings
            for index, group in enumerate(grouping.groups)
        ),
        "marks": (
            (m.kind, level(m), m.message, list(m.devices), list(m.cables), *m.racks) for m in marks or ()
        ),
        "numbers": ((name, number) for name, number in plan.numbers.items() if name in plan.cables),
        "record": (
            (name, m.state, m.fitted, m.serial, m.by, m.date, m.loss_db, m.note, _remarks(m), m.faults)
            for name, m in plan.marks.items()
            if name in plan.cables
        ),
        **_devices(plan, racks),
        **_cables(plan, devices),
        **_links(plan, devices),
    }
    texts = {name: ",\n".join(map(_encode, rows)) for name, rows in tables.items()}
    # A phone keeps the marks of each issue apart. A draft has no stamp, so its cables tell it from others.
    edition = plan.stamp or f"draft-{zlib.crc32(texts['cables'].encode()):08x}"
    texts["about"] = _encode((plan.name, plan.stamp, edition, marks is None, plan.sheets.length_unit))
    text = ",\n".join(f'"{name}":[\n{rows}]' for name, rows in texts.items())
    return "{" + text.replace("<", "\\u003c") + "}"


def _encode(row: _Row) -> str:
    """A named tuple becomes a list. orjson's bytes take kilobytes each, however short, so none is kept."""
    return orjson.dumps(row, default=list).decode()


def _remarks(mark: field.Mark) -> list[str]:
    remarks = [f"leg {leg} {state}" for leg, state in mark.legs]
    remarks += [f"module {serial} in {device} {cage}" for device, cage, serial in mark.modules]
    remarks += [f"replaces {serial}" for serial in mark.replaced]
    if mark.restarted:
        remarks.append("moved since its last report, so it starts again")
    return remarks


def _other_numbers(plan: Plan, number: str) -> list[str]:
    """What else a part's box may say: the maker's ordering number, a substitute's, or the user's own."""
    terms = plan.order.parts.get(number.lower(), PartTerms())
    ordering = [plan.catalog.ordering_numbers.get(name.lower(), "") for name in (number, terms.substitute)]
    return [name for name in dict.fromkeys((*ordering, terms.substitute, terms.internal)) if name]


def _bundles(plan: Plan, racks: Mapping[str, int]) -> Iterable[_Row]:
    """A way's part is the index of a measured run, or the two racks of a tray path and the x of its turn."""
    for bundle in plan.bundles:
        way = bundle_way(plan, bundle)
        parts = [
            (*(racks[end] for end in part.ends), round(part.corners[1][0], 3))
            if isinstance(part, TrayPath)
            else plan.floor.runs.index(part)
            for part in way
        ]
        looms = [(loom.name, loom.rack, loom.side) for loom in bundle.looms if loom.side]
        yield bundle.name, *(racks[rack] for rack in bundle.racks), bundle.medium, parts, looms


def _measured_runs(plan: Plan) -> Iterable[_Row]:
    fills = {s.name: s.fill for s in sections(plan) if s.kind in ("duct", "measured run")}
    for run in plan.floor.runs:
        yield run.ends, run.length_m, run.exact, run.is_duct, fills.get(" to ".join(run.ends))


def _devices(plan: Plan, racks: Mapping[str, int]) -> _Tables:
    models: _Pool[tuple[object, ...]] = _Pool()
    # Devices mostly share their model's object, so each is described once.
    known: dict[tuple[object, ...], int] = {}
    rows: list[_Row] = []
    for d in plan.devices.values():
        key = (id(d.model), d.letter, d.split_mode) if isinstance(d, Switch) else (id(d.model),)
        if key not in known:
            known[key] = models[_model(d)]
        row = (d.name, d.role, d.fabric, known[key], racks[d.rack], d.u, d.face, d.part)
        if isinstance(d, Switch):
            barred = [
                (d.model.port_label(socket, d.letter), why)
                for why, sockets in (("dead", d.dead), ("reserved", d.reserved))
                for socket in sockets
            ]
            rows.append((*row, d.rail, d.address, barred))
        else:
            enclosure = (d.chassis, slot) if (slot := slot_of(plan, d.name)) else ()
            rows.append((*row, None, "", (), *enclosure))
    return {"models": models, "devices": rows}


def _model(device: Device) -> tuple[object, ...]:
    """Title, height, rows of cages, whether it is a switch, whether even cages are reversed, and cages."""
    cages: dict[str, list[_Row]] = {}
    rows = 1
    if isinstance(device, Switch):
        model, letter, rows = device.model, device.letter, device.model.face_rows
        for cage in range(1, model.cages + 1):
            cages[model.cage_label(cage, letter)] = [
                (model.port_label(socket, letter), _ib_ports(device, socket))
                for socket in model.sockets(cage)
            ]
        if model.management_port:
            cages[model.management_port.label] = [(model.management_port.label, ())]
    elif isinstance(device, Panel):
        rows = device.model.face_rows
        cages = {str(number): [(f"F{number}", ())] for number in range(1, device.model.positions + 1)}
    elif isinstance(device, Host):
        for port in sorted(device.model.all_ports, key=lambda port: (natural(port.cage), port.cage_port)):
            cages.setdefault(port.cage, []).append(
                (port.label, (), port.hca, port.netdev, port.pci, port.gpu)
            )
    face = tuple((cage, tuple(specs)) for cage, specs in cages.items())
    even_reversed = isinstance(device, Switch) and device.model.even_cages_reversed
    return device.model.title, device.units, rows, isinstance(device, Switch), even_reversed, face


def _ib_ports(switch: Switch, socket: Socket) -> tuple[int, ...]:
    """A port's IB number. In split mode, that of each half."""
    first = switch.model.ib_port(socket, switch.split_mode)
    return (first, first + 1) if switch.split_mode else (first,)


def _cables(plan: Plan, devices: Mapping[str, int]) -> _Tables:
    looms = {
        name: (index, number)
        for index, bundle in enumerate(plan.bundles)
        for number, loom in enumerate(bundle.looms)
        for name in loom.cables
    }
    kinds: _Pool[tuple[str, str, str, float]] = _Pool()
    runs: _Pool[Run] = _Pool()
    rows = [
        (
            cable.id,
            kinds[cable.kind, cable.medium, cable.part, cable.length_m],
            runs[cable.run],
            *looms[cable.id],
            [
                (leg.number, devices[leg.a.device], leg.a.port, devices[leg.b.device], leg.b.port)
                for leg in cable.legs
            ],
            *cable.spare_legs,
        )
        for cable in plan.cables.values()
    ]
    return {
        "cableKinds": kinds,
        "runs": [(run.explain(), run.assumed, round(run.length_m, 2)) for run in runs],
        "cables": rows,
    }


def _links(plan: Plan, devices: Mapping[str, int]) -> _Tables:
    kinds: _Pool[tuple[str, str, str, int, str, int | None]] = _Pool()
    ports: _Pool[tuple[str, str, int, str, str]] = _Pool()
    budgets: _Pool[Budget | None] = _Pool()
    railed = {switch.fabric for switch in plan.switches.values() if switch.rail is not None}

    def end(port: Port) -> tuple[int, int]:
        return devices[port.device], ports[port.label, port.cage, port.ib_port, port.hca, port.module]

    rows = [
        (
            kinds[
                link.fabric,
                link.tier,
                link.speed.name,
                link.speed.gbps,
                link.medium,
                link.rail if link.fabric in railed else None,
            ],
            *end(link.a),
            *end(link.b),
            budgets[link.budget],
            " ".join(link.cables),
            *((devices[position.panel], position.number) for position in link.positions),
        )
        for link in plan.links
    ]
    limits = [
        (b.length_m, b.reach_m, round(b.loss_db, 2), b.loss_budget_db, b.grade) if b else () for b in budgets
    ]
    return {"linkKinds": kinds, "ports": ports, "budgets": limits, "links": rows}
