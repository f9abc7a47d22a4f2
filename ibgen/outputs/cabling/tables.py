"""The CSV files. Rows follow the devices and ports, so a change shows as a few lines of a diff."""

from collections.abc import Iterator

from ibgen.analysis.pathways import sections
from ibgen.model.field import UNMARKED
from ibgen.model.kits import kit_of
from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.wiring import End
from ibgen.outputs._racks import slot_of
from ibgen.rendering.files import Cell, File, csv_pieces


def table_files(plan: Plan) -> list[File]:
    return [
        File("cabling/devices.csv", lambda: _devices(plan)),
        File("cabling/links.csv", lambda: _links(plan)),
        File("cabling/cables.csv", lambda: _cables(plan)),
        File("cabling/pathways.csv", lambda: _pathways(plan)),
    ]


def _both_ends(*columns: str) -> list[str]:
    return [f"{side}_{column}" for side in "ab" for column in columns]


def _devices(plan: Plan) -> Iterator[str]:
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
    return csv_pieces(columns, rows)


def _links(plan: Plan) -> Iterator[str]:
    assumed = {leg_name(c.id, leg.number) for c in plan.cables.values() if c.run.assumed for leg in c.legs}

    def rows() -> Iterator[tuple[Cell, ...]]:
        for link in plan.links:
            a_device, a_label, a_cage, a_ib_port, a_hca, a_module, _ = link.a
            b_device, b_label, b_cage, b_ib_port, b_hca, b_module, _ = link.b
            yield (
                link.fabric,
                link.tier,
                link.rail,
                a_device,
                a_hca,
                a_label,
                a_cage,
                a_ib_port,
                a_module,
                b_device,
                b_hca,
                b_label,
                b_cage,
                b_ib_port,
                b_module,
                link.speed.name,
                link.medium,
                link.run_m,
                "no" if assumed.isdisjoint(link.cables) else "yes",
                " ".join(link.cables),
                "no" if link.dead_at else "yes",
            )

    ends = _both_ends("device", "hca", "port", "cage", "ib_port", "module")
    facts = ("speed", "medium", "run_m", "run_assumed", "cables", "in_service")
    return csv_pieces(("fabric", "tier", "rail", *ends, *facts), rows())


def _cables(plan: Plan) -> Iterator[str]:
    def end(end: End) -> tuple[Cell, ...]:
        return end.device, end.rack, end.u, end.port

    looms = {name: loom.name for bundle in plan.bundles for loom in bundle.looms for name in loom.cables}
    kits = {bundle.name: kit_of(plan, bundle) for bundle in plan.bundles}
    ends = _both_ends("device", "rack", "u", "port")

    def rows() -> Iterator[tuple[Cell, ...]]:
        for cable in plan.cables.values():
            mark = plan.marks.get(cable.id, UNMARKED)
            for leg in cable.legs:
                yield (
                    cable.id,
                    leg.number or None,
                    *end(leg.a),
                    *end(leg.b),
                    cable.kind,
                    cable.bundle,
                    cable.part,
                    cable.length_m or None,
                    _yes(cable.run.assumed),
                    looms[cable.id],
                    kits[cable.bundle],
                    mark.state,
                    mark.fitted,
                    plan.numbers.get(cable.id),
                )

    facts = ("kind", "bundle", "part", "length_m", "run_assumed", "loom", "kit", "state", "fitted", "number")
    return csv_pieces(("cable", "leg", *ends, *facts), rows())


def _pathways(plan: Plan) -> Iterator[str]:
    columns = (
        "hall",
        "kind",
        "section",
        "length_m",
        "cables",
        "estimated_area_mm2",
        "size_mm2",
        "fill_percent",
        "estimated_weight_kg",
        "estimated_load_kg_per_m",
        "limit_kg_per_m",
        "route_assumed",
    )
    rows = (
        (
            s.hall,
            s.kind,
            s.name,
            s.length_m,
            s.cables,
            s.area_mm2,
            s.size.area_mm2,
            None if s.fill is None else round(100 * s.fill, 1),
            s.weight_kg,
            s.kg_per_m,
            s.size.load_kg_per_m,
            _yes(s.assumed),
        )
        for s in sections(plan)
    )
    return csv_pieces(columns, rows)


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"
