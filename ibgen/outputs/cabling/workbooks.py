"""The technicians' workbooks, each a list of sheets."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from ibgen.model.kits import kits
from ibgen.model.plan import Plan
from ibgen.outputs.cabling.bundles import bundle_sheets
from ibgen.outputs.cabling.elevations import elevation_sheet
from ibgen.outputs.cabling.faces import Faces
from ibgen.outputs.cabling.kits import kit_index_sheet
from ibgen.outputs.cabling.lengths import length_sheet
from ibgen.outputs.cabling.overview import overview_sheet, parts_sheet, rack_index_sheet
from ibgen.outputs.cabling.patching import index_sheet, path_sheet, position_sheet
from ibgen.outputs.cabling.pathways import pathway_sheet
from ibgen.outputs.cabling.pulling import CableLists
from ibgen.outputs.cabling.pulls import pulls, pulls_by_rack
from ibgen.rendering.workbook import Sheet, workbook_bytes

_PURPOSES: Mapping[str, str] = {
    "Bundles": "The order to pull in, and each bundle's route and stock.",
    "Looms": "The parts that large bundles are pulled in, and where to dress each.",
    "Pull list": "Every cable, by bundle, with both ends.",
    "Racks": "Leads to each rack's own tab, which lists its cables with its end first.",
    "Parts": "What must be on hand.",
    "Kits": "What is delivered to each rack.",
    "Lengths": "How each length was reached.",
    "Pathways": "How full each tray, duct and rack entry gets.",
    "Elevations": "Where each device stands.",
}


def workbook(plan: Plan, name: str) -> bytes:
    if name == "rack-elevations":
        return workbook_bytes([elevation_sheet(plan, used_racks(plan))])
    return workbook_bytes(_schedule_sheets(plan) if name == "cable-schedule" else _patch_sheets(plan))


def used_racks(plan: Plan) -> list[str]:
    used = {device.rack for device in plan.devices.values()} | {spot.rack for spot in plan.spots.values()}
    used |= {item.rack for item in plan.equipment if item.kind == "other"}
    return [rack for rack in plan.racks if rack in used]


def _schedule_sheets(plan: Plan) -> list[Sheet]:
    listing, lists = pulls(plan), CableLists(plan)
    by_rack = pulls_by_rack(plan, listing)
    sheets = [
        *bundle_sheets(plan, plan.bundles, plan.cables),
        lists.by_bundle(listing, "Pull list"),
        parts_sheet(plan, plan.required, "Parts to install", "Spares are not counted. The order has them."),
        kit_index_sheet(plan),
        length_sheet(plan),
        pathway_sheet(plan),
        rack_index_sheet(plan, by_rack),
    ]
    tabs = {sheet.name: _PURPOSES[sheet.name] for sheet in sheets}
    overview = overview_sheet(plan, "Cable schedule", list(plan.cables.values()), tabs)
    return [overview, *sheets, *(lists.by_device(own, rack) for rack, own in by_rack.items())]


def _patch_sheets(plan: Plan) -> list[Sheet]:
    faces = Faces(plan)
    drawn = faces.sheets(list(plan.racks))
    paths = [link for link in plan.links if link.positions]
    tables = [position_sheet(plan, faces.sides), path_sheet(plan, paths)] if plan.panels else []
    return [index_sheet(plan, faces.usage), *tables, *drawn]


def rack_pack_sheets(plan: Plan, rack: str) -> list[Sheet]:
    """All that the crew at one rack needs."""
    listing = pulls_by_rack(plan, pulls(plan)).get(rack, [])
    cables = {pull.cable.id: pull.cable for pull in listing}
    required = Counter(box[0].part for box in plan.chassis.values() if box[0].rack == rack)
    required.update(plug.module for plug in plan.plugs if plan.devices[plug.device].rack == rack)
    required.update(cable.part for cable in cables.values())
    note = "A cable that leaves this rack is counted at the far rack too, but comes in only one kit."
    kit = kits(plan).get(rack)
    faces = Faces(plan)
    panels = {name: sides for name, sides in faces.sides.items() if plan.panels[name].rack == rack}
    sheets = [
        elevation_sheet(plan, [rack]),
        parts_sheet(plan, required, f"Parts for rack {rack}", note, kit.parts if kit else {}),
        *bundle_sheets(plan, plan.bundles, cables),
        CableLists(plan).by_device(listing, rack),
        *faces.sheets([rack], with_hosts=True),
    ]
    purposes = {**_PURPOSES, f"Rack {rack}": "Every cable that ends here, by device, with this end first."}
    tabs = {sheet.name: purposes.get(sheet.name, "The faces, port by port.") for sheet in sheets}
    overview = overview_sheet(plan, f"Rack {rack}", list(cables.values()), tabs)
    if panels:  # on paper it would only repeat the panels' faces
        sheets.append(replace(position_sheet(plan, panels), hidden=True))
    return [replace(sheet, footer=f"{sheet.footer}, rack {rack}") for sheet in (overview, *sheets)]
