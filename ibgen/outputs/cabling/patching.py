"""The tables of the patch-panel workbook: its index, every panel position, and every path through panels."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ibgen.model.plan import Plan
from ibgen.model.wiring import Link
from ibgen.outputs._marks import marked_sheet, with_number
from ibgen.outputs._racks import slot_of
from ibgen.outputs.cabling.faces import Usage
from ibgen.outputs.cabling.occupancy import Sides
from ibgen.rendering.workbook import (
    BOLD,
    COUNT,
    LINK,
    NUMBER,
    WRAPPED,
    Column,
    Sheet,
    SheetCell,
    Style,
    Styled,
    StyledRow,
)

_FREE = "F2F2F2"


def index_sheet(plan: Plan, usage: Iterable[Usage]) -> Sheet:
    columns = [
        Column("Device"),
        Column("Role"),
        Column("Model"),
        Column("Rack"),
        Column("U", style=NUMBER),
        *(Column(title, style=COUNT) for title in ("Ports", "In use", "Free", "Kept or barred")),
    ]
    rows: list[list[SheetCell]] = [
        [
            Styled(face.device.name, LINK, link=face.tab),
            face.device.role,
            face.device.model.title,
            face.device.rack,
            face.device.u,
            face.ports,
            face.used,
            face.free,
            face.ports - face.used - face.free,
        ]
        for face in usage
    ]
    note = "Each name leads to the tab that shows its face."
    if not plan.panels:
        note += " This plan has no panels."
    return marked_sheet(
        plan, "Index", columns, rows, title="Panels and switches", notes=[note], landscape=False
    )


def position_sheet(plan: Plan, sides: Mapping[str, Sequence[Sides]]) -> Sheet:
    """Every position of these panels, with what is on its front and rear."""
    ids = BOLD._replace(wrap=bool(plan.numbers))
    columns = [
        Column("Panel", folds=True),
        Column("Rack"),
        Column("U", style=NUMBER),
        Column("Position", style=NUMBER),
        Column("State"),
        Column("Front cord", style=ids),
        Column("Cord's device", folds=True),
        Column("Cord's port"),
        Column("Rear trunk", style=ids),
        Column("Trunk connector", style=NUMBER),
        Column("Far panel", folds=True),
        Column("Far rack"),
        Column("Far U", style=NUMBER),
        Column("Far position"),
    ]
    notes = []
    if any(cable.kind == "jumper" for cable in plan.cables.values()):
        notes.append("A front cord whose device is a panel is a jumper of a cross-connect.")
    rows = _position_rows(plan, sides)
    return marked_sheet(plan, "Positions", columns, rows, title="Panel positions", notes=notes)


def path_sheet(plan: Plan, links: Sequence[Link]) -> Sheet:
    """Each link through panels from end to end, against the limits of its optics."""
    crossed = any(len(link.positions) > 2 for link in links)
    last, unit = "Last" if crossed else "Second", plan.sheets.length_unit
    ids = Style(wrap=bool(plan.numbers))
    columns = [
        Column("From", style=BOLD, folds=True),
        Column("First cord", style=ids),
        Column("First position", folds=True),
        Column("Trunk", style=ids),
        *([Column("Cross-connect", style=WRAPPED, wrap_at=44)] if crossed else []),
        Column(f"{last} position", folds=True),
        Column(f"{last} cord", style=ids),
        Column("To", style=BOLD, folds=True),
        Column("Grade"),
        *(
            Column(title, style=NUMBER)
            for title in (f"Length ({unit})", f"Reach ({unit})", "Loss (dB)", "Budget (dB)")
        ),
    ]
    rows = (_path_row(plan, link, crossed) for link in links)
    notes = ["A cross-connect gives each position, and the cable that leads on from it."] if crossed else []
    return marked_sheet(plan, "Paths", columns, rows, title="Paths through panels", notes=notes)


def _position_rows(plan: Plan, sides: Mapping[str, Sequence[Sides]]) -> Iterator[StyledRow]:
    for name, positions in sides.items():
        panel = plan.panels[name]
        for number, position in enumerate(positions, 1):
            cells: list[SheetCell] = [name, panel.rack, panel.u, number, position.state]
            cords = [
                (with_number(plan, c.cable), _with_slot(plan, c.far.device, c.far.device), c.far_port)
                for c in position.front
            ]
            cells += [" ".join(dict.fromkeys(texts)) for texts in zip(*cords, strict=True)] or [""] * 3
            if position.rear:
                cable, far, port, connector = position.rear[0]
                cells += [with_number(plan, cable), connector, far.device, far.rack, far.u, port]
            else:
                cells += [""] * 6
            yield StyledRow(cells, fill="" if position.front else _FREE)


def _with_slot(plan: Plan, device: str, text: str) -> str:
    slot = slot_of(plan, device)
    return f"{text} (slot {slot})" if slot else text


def _path_row(plan: Plan, link: Link, crossed: bool) -> list[SheetCell]:
    first, *middle, last = (f"{position.panel}:{position.number}" for position in link.positions)
    cord, trunk, *_, last_cord = (with_number(plan, name) for name in link.cables)
    steps = (
        f"{at}, {plan.cables[name].kind} {name} {plan.numbers.get(name, '')}".rstrip()
        for at, name in zip(middle, link.cables[2:-1], strict=True)
    )
    cells: list[SheetCell] = [
        _with_slot(plan, link.a.device, str(link.a)),
        cord,
        first,
        trunk,
        *(["\n".join(steps)] if crossed else []),
        last,
        last_cord,
        _with_slot(plan, link.b.device, str(link.b)),
    ]
    if budget := link.budget:
        cells += [
            budget.grade,
            plan.sheets.length(budget.length_m),
            plan.sheets.length(budget.reach_m),
            round(budget.loss_db, 2),
            budget.loss_budget_db,
        ]
    return cells
