"""The CSV files. Rows follow the devices and ports, so a change shows as a few lines of a diff."""

from ibgen.analysis.pathways import sections
from ibgen.model.field import UNMARKED
from ibgen.model.kits import kit_of
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import End, Port
from ibgen.outputs._racks import slot_of
from ibgen.rendering.files import Cell, File, csv_text


def table_files(plan: Plan) -> list[File]:
    return [
        File("cabling/devices.csv", lambda: _devices(plan)),
        File("cabling/links.csv", lambda: _links(plan)),
        File("cabling/cables.csv", lambda: _cables(plan)),
        File("cabling/pathways.csv", lambda: _pathways(plan)),
    ]


def _both_ends(*columns: str) -> list[str]:
    return [f"{side}_{column}" for side in "ab" for column in columns]


def _devices(plan: Plan) -> str:
    columns = ("device", "role", "fabric", "model", "chassis", "rack", "u", "units", "face", "slot", "hall")
    rows = (
        (
            d.name,
            d.role,
            d.fabric,
            d.model.name,
            d.chassis,
            d.rack,
            d.u,
            d.units,
            d.face,
            slot_of(plan, d.name) or None,
            plan.racks[d.rack].hall,
        )
        for d in plan.devices.values()
    )
    return csv_text(columns, rows)


def _links(plan: Plan) -> str:
    def end(port: Port) -> tuple[Cell, ...]:
        return port.device, port.hca, port.label, port.cage, port.ib_port, port.module

    ends = _both_ends("device", "hca", "port", "cage", "ib_port", "module")
    rows = (
        (
            *(link.fabric, link.tier, link.rail, *end(link.a), *end(link.b), link.speed.name, link.medium),
            *(
                link.run_m,
                _yes(any(plan.cables[without_leg(c)].run.assumed for c in link.cables)),
                " ".join(link.cables),
                _yes(link.in_service),
            ),
        )
        for link in plan.links
    )
    return csv_text(
        ("fabric", "tier", "rail", *ends, "speed", "medium", "run_m", "run_assumed", "cables", "in_service"),
        rows,
    )


def _cables(plan: Plan) -> str:
    def end(end: End) -> tuple[Cell, ...]:
        return end.device, end.rack, end.u, end.port

    looms = {name: loom.name for bundle in plan.bundles for loom in bundle.looms for name in loom.cables}
    kits = {bundle.name: kit_of(plan, bundle) for bundle in plan.bundles}
    ends = _both_ends("device", "rack", "u", "port")
    rows = (
        (
            *(cable.id, leg.number or None, *end(leg.a), *end(leg.b), cable.kind, cable.bundle, cable.part),
            *(cable.length_m or None, _yes(cable.run.assumed), looms[cable.id], kits[cable.bundle]),
            *((mark := plan.marks.get(cable.id, UNMARKED)).state, mark.fitted, plan.numbers.get(cable.id)),
        )
        for cable in plan.cables.values()
        for leg in cable.legs
    )
    facts = ("kind", "bundle", "part", "length_m", "run_assumed", "loom", "kit", "state", "fitted", "number")
    return csv_text(("cable", "leg", *ends, *facts), rows)


def _pathways(plan: Plan) -> str:
    columns = (
        *("hall", "kind", "section", "length_m", "cables", "estimated_area_mm2", "size_mm2", "fill_percent"),
        *("estimated_weight_kg", "estimated_load_kg_per_m", "limit_kg_per_m", "route_assumed"),
    )
    rows = (
        (
            *(s.hall, s.kind, s.name, s.length_m, s.cables, s.area_mm2, s.size.area_mm2),
            None if s.fill is None else round(100 * s.fill, 1),
            *(s.weight_kg, s.kg_per_m, s.size.load_kg_per_m, _yes(s.assumed)),
        )
        for s in sections(plan)
    )
    return csv_text(columns, rows)


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
