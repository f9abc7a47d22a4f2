"""What every printed sheet says about the plan behind it, so that a loose page can be trusted."""

from collections.abc import Iterable, Sequence

from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Part
from ibgen.rendering.workbook import Column, Sheet, SheetCell, StyledRow

_DRAFT = "DRAFT: not issued. Run ibgen lock before you order or pull."
_ASSUMED_FLOOR = "ASSUMED FLOOR PLAN: lengths and places rest on guesses. Check them in the hall."
#: The height of the line that names the project.
_PROJECT_PT = 16


def plan_title(plan: Plan) -> str:
    return f"{plan.name}, phase {plan.phase} of {plan.last_phase}" if plan.last_phase > 1 else plan.name


def standing(plan: Plan) -> str:
    """`draft`, or `issued` with the stamp that shows stale paper."""
    return "draft" if plan.draft else f"issued {plan.stamp}".rstrip()


def page_room_pt(plan: Plan, usual_pt: float) -> float:
    """What the titles leave of a page, given what they leave without a project."""
    return usual_pt - _PROJECT_PT if plan.project.titled else usual_pt


def with_number(plan: Plan, cable: str) -> str:
    """A cable's id or `id/leg`, and on a second line the customer's number if it has one."""
    number = plan.numbers and plan.numbers.get(without_leg(cable))
    return f"{cable}\n{number}" if number else cable


def part_description(plan: Plan, part: Part) -> str:
    """Where sheets are in feet, those follow the length that the part is sold by."""
    length_m = part.specs.get("length_m")
    if not (length_m and plan.sheets.in_feet):
        return part.description
    return part.description.replace(
        f" {length_m} m", f" {length_m} m ({plan.sheets.length(float(length_m)):g} ft)", 1
    )


def marked_sheet(
    plan: Plan,
    name: str,
    columns: Sequence[Column],
    rows: Iterable[Sequence[SheetCell] | StyledRow],
    *,
    title: str = "",
    notes: Sequence[str] = (),
    landscape: bool = True,
) -> Sheet:
    """A sheet with the plan's name and project on every page, and a warning if it is a draft or a guess."""
    project = "     ".join(f"{title}: {text}" for title, text in plan.project.titled.items())
    warnings = [_DRAFT] if plan.draft else []
    if plan.floor.assumed or any(rack.assumed for rack in plan.racks.values()):
        warnings.append(_ASSUMED_FLOOR)
    return Sheet(
        name,
        columns,
        rows,
        title=f"{plan_title(plan)}: {title or name}",
        warning="   ".join(warnings),
        notes=[project, *notes] if project else notes,
        footer=f"{plan_title(plan)} ({standing(plan)})",
        landscape=landscape,
    )
