"""Design rules of the floor: airflow, names, and the fill of the pathways."""

from collections.abc import Iterator

from ibgen.analysis.pathways import MOST_FILL, sections
from ibgen.model.devices import Host
from ibgen.model.grouping import grouped
from ibgen.model.hardware import COOL_FACES
from ibgen.model.names import rack_word
from ibgen.model.notices import Notice
from ibgen.model.plan import Plan
from ibgen.model.words import counted, figure, listed


def floor_warnings(plan: Plan) -> list[Notice]:
    return [*_airflow(plan), *_rack_names(plan), *_pathways(plan)]


def _airflow(plan: Plan) -> Iterator[Notice]:
    hot = (s for s in plan.switches.values() if s.face != COOL_FACES[s.airflow])
    for (fabric, airflow), switches in grouped(((s.fabric, s.airflow), s) for s in hot).items():
        first = switches[0]
        names = list(dict.fromkeys(switch.chassis for switch in switches))
        has = "has its" if len(names) == 1 else "have their"
        message = (
            f"{listed(names, 3)} {has} ports at the {first.face}, so with {airflow.upper()} airflow"
            " the air comes from the hot aisle"
        )
        hint = f"Write `face: {COOL_FACES[airflow]}`"
        if others := [other for other in first.model.parts if other != airflow]:
            hint += f" to turn them, or `airflow: {others[0]}` to order the other part"
        hint += ". An issued switch keeps its face until then."
        yield Notice("airflow", message, hint, fabric, plan.fabrics[fabric].where)


def _rack_names(plan: Plan) -> Iterator[Notice]:
    racks = {rack_word(name).lower(): name for name in plan.racks}
    lengths = sorted(set(map(len, racks)), reverse=True)

    def named_after(host: Host) -> str | None:
        name = host.name.lower()
        for length in lengths:
            if name[:length] in racks and not name[length : length + 1].isdigit():
                return racks[name[:length]]
        return None

    for hosts in grouped((host.group, host) for host in plan.hosts.values()).values():
        named = [(host, rack) for host in hosts if (rack := named_after(host))]
        astray = [(host, rack) for host, rack in named if rack != host.rack]
        if astray and 2 * (len(named) - len(astray)) > len(hosts):
            first = astray[0][0]
            places = listed((f"{host.name} in {host.rack}" for host, _ in astray), 3)
            message = f"{counted(len(astray), 'host is', 'hosts are')} named after another rack: {places}"
            count = sum(1 for _, rack in named if rack == first.rack)
            hint = f"Give `{first.group}` its `per_rack: {count}`, or place each host in `site.positions`."
            yield Notice("rack-name", message, hint, where=plan.racks[first.rack].where)


def _pathways(plan: Plan) -> Iterator[Notice]:
    floor = plan.floor
    sizes = [*(hall.tray for hall in floor.halls.values()), *(run.tray for run in floor.runs)]
    sized = any(size.area_mm2 or size.load_kg_per_m for size in sizes)
    if not sized and not any(rack.entry_mm2 for rack in plan.racks.values()):
        return
    if full := sorted((s for s in sections(plan) if (s.fill or 0) > MOST_FILL), key=lambda s: -(s.fill or 0)):
        worst = listed((f"{section.title} ({section.fill:.0%})" for section in full), 3)
        message = f"cables fill over {MOST_FILL:.0%} of {counted(len(full), 'pathway')}: {worst}"
        hint = f"The fullest needs {full[0].area_mm2 / MOST_FILL:,.0f} mm². Widen it, or add another."
        yield Notice("tray-fill", message, hint, where=full[0].where)
    loads = ((s.kg_per_m / s.size.load_kg_per_m, s) for s in sections(plan) if s.size.load_kg_per_m)
    if heavy := [section for share, section in sorted(loads, key=lambda item: -item[0]) if share > 1]:
        titles = (f"{s.title} ({figure(s.kg_per_m)} of {s.size.load_kg_per_m:g} kg/m)" for s in heavy)
        message = f"cables overload {counted(len(heavy), 'pathway')}: {listed(titles, 3)}"
        hint = "Strengthen it, add a cross tray, or use fiber."
        yield Notice("tray-load", message, hint, where=heavy[0].where)
