"""The Lengths tab: how each cable's length was reached."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial

from ibgen.model.floor import Run
from ibgen.model.paper import SheetSettings
from ibgen.model.plan import Plan
from ibgen.outputs._marks import marked_sheet
from ibgen.outputs._racks import place_text, slot_of
from ibgen.rendering.workbook import BOLD, NUMBER, Column, Sheet, SheetCell

_NOTE = "A cable is the next stocked length that covers its run. A splitter is sized for its longest leg."


def length_sheet(plan: Plan) -> Sheet:
    """A run goes up at the a end and down at the b end."""
    unit = plan.sheets.length_unit
    columns = [
        Column("Cable", style=BOLD),
        *([Column("Number", style=BOLD)] if plan.numbers else []),
        *(Column(title) for title in ("Bundle", "From", "To", "How the run was reached")),
        Column(f"Run ({unit})", style=NUMBER),
        *([Column("Length (ft)", style=NUMBER)] if plan.sheets.in_feet else []),
        Column("Length (m)", style=NUMBER._replace(bold=True)),
        Column(f"Left over ({unit})", style=NUMBER),
    ]
    is_wide = bool(plan.numbers) or plan.sheets.in_feet
    return marked_sheet(plan, "Lengths", columns, _rows(plan), notes=[_NOTE], landscape=is_wide)


def _rows(plan: Plan) -> Iterator[Sequence[SheetCell]]:
    figures = cache(partial(_figures, plan.sheets))
    places = {name: place_text(d.rack, d.u, slot_of(plan, name)) for name, d in plan.devices.items()}
    for bundle in plan.bundles:
        for name in bundle.cables:
            cable = plan.cables[name]
            if cable.head:
                start = ", ".join(dict.fromkeys([places[leg.a.device] for leg in cable.legs]))
                end = ", ".join(dict.fromkeys([places[leg.b.device] for leg in cable.legs]))
            else:
                start, end = places[cable.legs[0].a.device], places[cable.legs[0].b.device]
            names = (name, plan.numbers.get(name, "")) if plan.numbers else (name,)
            yield (*names, bundle.name, start, end, *figures(cable.run, cable.length_m))


def _figures(settings: SheetSettings, run: Run, length_m: float) -> tuple[SheetCell, ...]:
    length = settings.length
    left_over = length(length_m - run.length_m) if length_m else ""
    if not settings.in_feet:
        return run.explain(), length(run.length_m), length_m or "", left_over
    in_feet = run._replace(
        length_m=length(run.length_m),
        steps=tuple((name, length(step_m)) for name, step_m in run.steps),
        measured=tuple(part._replace(length_m=length(part.length_m)) for part in run.measured),
    )
    text = re.sub(r"(= [\d.]+) m", r"\1 ft", in_feet.explain())
    return text, length(run.length_m), length(length_m) or "", length_m or "", left_over
