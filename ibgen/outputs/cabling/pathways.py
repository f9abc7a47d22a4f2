"""The Pathways tab: what lies in each stretch of tray, each duct and each rack's entry."""

from ibgen.analysis.pathways import MOST_FILL, Section, sections
from ibgen.model.hardware import UNKNOWN
from ibgen.model.paper import SheetSettings
from ibgen.model.plan import Plan
from ibgen.model.words import counted
from ibgen.outputs._marks import marked_sheet
from ibgen.rendering.workbook import BOLD, COUNT, NUMBER, Column, Sheet, SheetCell, StyledRow

_PERCENT = NUMBER._replace(number_format="0.0%")
_TENTHS = NUMBER._replace(number_format="#,##0.0")
_HUNDREDTHS = NUMBER._replace(number_format="#,##0.00")
_OVER = "F8CBAD"


def pathway_sheet(plan: Plan) -> Sheet:
    halls = any(plan.floor.halls)
    columns = [
        *([Column("Hall")] if halls else []),
        Column("Kind"),
        Column("Section", style=BOLD),
        Column(f"Length ({plan.sheets.length_unit})", style=_TENTHS),
        *(Column(title, style=COUNT) for title in ("Cables", "Cable area (mm²)", "Size (mm²)")),
        Column("Fill", 8, style=_PERCENT),
        Column("Weight (kg)", style=_TENTHS),
        Column("Load (kg/m)", style=_HUNDREDTHS),
        Column("Limit (kg/m)", style=_HUNDREDTHS),
        Column("Note"),
    ]
    notes = [
        "Areas and weights are estimates, from the catalog's diameter and weight for each kind of cable. "
        "They count this plan's cables alone, without slack. Fill is empty where the inventory gives no size."
    ]
    if unknown := sum(cable.part == UNKNOWN for cable in plan.cables.values()):
        notes.append(f"The area and weight of {counted(unknown, 'cable')} of unknown part are left out.")
    rows = (_row(section, halls, plan.sheets) for section in sections(plan))
    return marked_sheet(plan, "Pathways", columns, rows, title="Trays, ducts and rack entries", notes=notes)


def _row(section: Section, halls: bool, settings: SheetSettings) -> StyledRow:
    limit = section.size.load_kg_per_m
    faults = []
    if (section.fill or 0) > MOST_FILL:
        faults.append(f"over {MOST_FILL:.0%} full")
    if limit and section.kg_per_m > limit:
        faults.append("over its load")
    length = settings.length(section.length_m) if settings.in_feet and section.length_m else section.length_m
    figures = (
        length,
        section.cables,
        section.area_mm2,
        section.size.area_mm2,
        section.fill,
        section.weight_kg,
        section.kg_per_m,
        limit,
    )
    cells: list[SheetCell] = [
        *([section.hall] if halls else []),
        section.kind,
        settings.reworded(section.name),
        *("" if value is None else round(value, 4) for value in figures),
        ", ".join([*faults, "route assumed"] if section.assumed else faults),
    ]
    return StyledRow(cells, fill=_OVER if faults else "")
