"""opensm/: a folder for each subnet manager, and the GUID sheet to fill in."""

from collections.abc import Iterator
from functools import partial

from ibgen.model.plan import Plan
from ibgen.model.subnet import guid_text
from ibgen.outputs.opensm.folder import folder_files
from ibgen.outputs.opensm.routing import plane_numbers
from ibgen.outputs.opensm.setup import setups
from ibgen.rendering.files import Cell, File, csv_text


def files(plan: Plan) -> Iterator[File]:
    yield File("opensm/guids.csv", partial(_sheet, plan))
    for fabric in plan.fabrics.values():
        for setup in setups(plan, fabric):
            for file in folder_files(setup):
                yield File(f"opensm/{fabric.name}/{setup.folder}/{file.path}", file.make)


def _sheet(plan: Plan) -> str:
    """A row for every GUID that the folders use, with those that are known filled in."""
    rows: list[list[Cell]] = []
    for switch in plan.switches.values():
        known = plan.guids.planes(switch.name)
        for plane in plane_numbers(switch.model.planes):
            guid = guid_text(known[plane]) if plane in known else ""
            rows.append([switch.name, "", guid, plane or "", "", switch.fabric, switch.rack, switch.u])
    for host in plan.hosts.values():
        for link in plan.links_at[host.name]:
            for end in (link.a, link.b):
                if end.device == host.name:
                    place: list[Cell] = [end.hca, link.fabric, host.rack, host.u]
                    known = plan.guids.planes(host.name, end.label)
                    for plane, number in known.items():
                        rows.append([host.name, end.label, guid_text(number), plane or "", *place])
                    if not known:
                        rows.append([host.name, end.label, "", "", *place])
    return csv_text(["device", "port", "guid", "plane", "hca", "fabric", "rack", "u"], rows)
