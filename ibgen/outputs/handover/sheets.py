"""The hand-over as a workbook: the page to sign first, then what the customer must know, then the lists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ibgen.analysis.progress import STEPS, counts_by_rack, state_counts
from ibgen.field.wording import to_the_minute
from ibgen.model.field import STATES
from ibgen.model.names import leg_name, without_leg
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed
from ibgen.outputs._marks import marked_sheet
from ibgen.outputs._racks import place_text, slot_of
from ibgen.outputs.handover import tables
from ibgen.outputs.handover.tables import Deviation, OpenFault, SerialLine, SpareLine
from ibgen.rendering.workbook import (
    BOLD,
    CENTERED,
    COUNT,
    HEADER,
    HEADING,
    LINK,
    NUMBER,
    PROSE,
    TICK_BOX,
    WRAPPED,
    Column,
    Sheet,
    SheetCell,
    Styled,
    StyledRow,
)

_WIDTHS = (17, 11, 11, 22, 22, 13)
_PERCENT = NUMBER._replace(number_format="0.0")
#: The fill of a row that is not tested, or has an open fault.
_OPEN = "FFF2CC"
_MEANINGS = {
    "planned": "No report yet, or moved since the last one.",
    "pulled": "In the tray, and not plugged in.",
    "plugged": "Plugged in at both ends, and not tested.",
    "tested": "In place and working.",
    "failed": "Reported failed, or tested and with an open fault.",
}


def handover_sheets(plan: Plan) -> list[Sheet]:
    """A list with no rows has no tab, and the first page says so."""
    faults, changed = list(tables.open_faults(plan)), list(tables.deviations(plan))
    spares, serials = list(tables.spares(plan)), list(tables.serials(plan))
    noted = [name for name, mark in plan.marks.items() if mark.note]
    used = sum(line.spares_used for line in spares)
    other = sum(line.from_other_stock for line in spares)
    stock = f", and {counted(other, 'cable')} from other stock" if other else ""
    cables = sum(line.kind == "cable" for line in serials)
    modules = sum(line.kind == "module" for line in serials)
    contents = {
        "Open faults": f"{counted(len(faults), 'fault')} to put right.",
        "Deviations": f"{counted(len(changed), 'cable')} of another part than planned.",
        "Spares": f"{counted(used, 'spare')} used{stock}.",
        "Notes": f"On {counted(len(noted), 'cable')}.",
        "Racks": "How far each rack is.",
        "As built": "Every cable, with its part, its state and who reported it.",
        "Serials": f"Of {counted(cables, 'cable')} and {counted(modules, 'module')}.",
    }
    judged = _judged(plan, faults)
    sheets = []
    if faults:
        sheets.append(_fault_sheet(plan, faults))
    if changed:
        sheets.append(_deviation_sheet(plan, changed))
    if spares:
        sheets.append(_spare_sheet(plan, spares))
    if noted:
        sheets.append(_note_sheet(plan, noted))
    sheets += [_rack_sheet(judged), _built_sheet(plan)]
    if serials:
        sheets.append(_serial_sheet(plan, serials))
    tabs = {sheet.name for sheet in sheets}
    rows = [*_standing(judged, len(faults)), _heading("What follows")]
    for name, text in contents.items():
        if name in tabs:
            rows.append(_entry(Styled(name, LINK, link=name), text))
        else:
            rows.append(_entry(Styled(name, BOLD), "None used." if name == "Spares" else "None."))
    columns = [Column(width=width) for width in _WIDTHS]
    rows += _sign_off()
    return [marked_sheet(plan, "Sign-off", columns, rows, title="Hand-over", landscape=False), *sheets]


def _judged(plan: Plan, faults: Sequence[OpenFault]) -> Plan:
    """For the counts: a cable with an open fault is not in place and working, whatever its crew wrote."""
    marks = dict(plan.marks)
    for name in {without_leg(fault.cable) for fault in faults}:
        if name in marks and (marks[name].state == "tested" or marks[name].failed_before_move):
            marks[name] = replace(marks[name], state="failed")
    return replace(plan, marks=marks)


def _standing(plan: Plan, faults: int) -> Iterator[StyledRow]:
    total = state_counts(plan)
    untested = total.cables - total.states["tested"]
    cables = counted(total.cables, "cable")
    lacks = []
    if untested:
        lacks.append(f"{untested:,} of {cables} not tested")
    if faults:
        lacks.append(counted(faults, "open fault"))
    if lacks:
        yield _heading(f"NOT COMPLETE: {listed(lacks)}.")
    else:
        yield _heading(f"Complete: {cables} tested, and no open fault.")
    dates = sorted(mark.date[:10] for mark in plan.marks.values() if mark.date)
    last = f" The latest report is of {dates[-1]}." if dates else ""
    issue = "a draft" if plan.draft else f"issue {plan.stamp}"
    yield _prose(f"This is the field record, against {issue} of the plan.{last}")
    titles = [Styled(title, HEADER) for title in ("State", "Cables", "Percent")]
    yield StyledRow([*titles, Styled("Meaning", HEADER, 3)], height_pt=18)
    for state in STATES:
        figures = (Styled(total.states[state], COUNT), Styled(total.share(state), _PERCENT))
        yield StyledRow([state, *figures, Styled(_MEANINGS[state], WRAPPED, 3)], height_pt=18)


def _sign_off() -> Iterator[StyledRow]:
    yield _heading("Sign-off")
    for choice in (
        "Accepted",
        "Accepted, on condition that what is open is put right by (date):",
        "Not accepted",
    ):
        yield _prose(f"{TICK_BOX}  {choice}")
    yield StyledRow([Styled("Remarks", WRAPPED._replace(top=True)), Styled("", across=5)], height_pt=60)
    titles = [Styled(title, HEADER) for title in ("Company", "Signature", "Date")]
    yield StyledRow([Styled("", HEADER), Styled("Name", HEADER, 2), *titles], height_pt=18)
    for role in ("Installed by", "Checked by", "Accepted by"):
        yield StyledRow([role, Styled("", across=2), "", "", ""], height_pt=34)


def _entry(title: Styled, text: str) -> StyledRow:
    return StyledRow([title, Styled(text, WRAPPED, len(_WIDTHS) - 1)], height_pt=18)


def _heading(text: str) -> StyledRow:
    return StyledRow([Styled(text, HEADING, len(_WIDTHS))], height_pt=30)


def _prose(text: str) -> StyledRow:
    return StyledRow([Styled(text, PROSE, len(_WIDTHS))], height_pt=20)


def _id_columns(plan: Plan) -> list[Column]:
    cable = Column("Cable", style=BOLD)
    return [cable, Column("Number")] if plan.numbers else [cable]


def _id_cells(plan: Plan, cable: str, number: str) -> list[SheetCell]:
    return [cable, number] if plan.numbers else [cable]


def _end_columns() -> list[Column]:
    return [Column(title, style=WRAPPED, wrap_at=30) for title in ("From", "To")]


def _two_lines(*ends: str) -> list[str]:
    """The place, and below it the device and the port."""
    return ["\n".join("\n".join(leg.rsplit(" ", 1)) for leg in end.split(", ")) for end in ends]


def _part(plan: Plan, part: str, length_m: float | None) -> str:
    return f"{part}\n{plan.sheets.part_length(length_m)}" if length_m else part


def _fault_sheet(plan: Plan, faults: Sequence[OpenFault]) -> Sheet:
    columns = [*_id_columns(plan), *_end_columns(), Column("Fault", 36, WRAPPED)]
    columns += [Column("Reported", style=WRAPPED, wrap_at=18), Column("Put right by, date", 18)]
    rows = (
        [
            *_id_cells(plan, f.cable, f.number),
            *_two_lines(f.a, f.b),
            f.fault,
            f"{f.by}\n{to_the_minute(f.date)}".strip(),
            "",
        ]
        for f in faults
    )
    return marked_sheet(plan, "Open faults", columns, rows)


def _deviation_sheet(plan: Plan, changed: Sequence[Deviation]) -> Sheet:
    columns = [*_id_columns(plan), *_end_columns()]
    columns += [Column("Planned", style=WRAPPED), Column("In place", style=WRAPPED._replace(bold=True))]
    columns += [Column("Check", 24, WRAPPED), Column("Note", style=WRAPPED, wrap_at=24)]
    rows = (
        [
            *_id_cells(plan, d.cable, d.number),
            *_two_lines(d.a, d.b),
            _part(plan, d.planned_part, d.planned_length_m),
            _part(plan, d.fitted, d.fitted_length_m),
            d.check,
            d.note,
        ]
        for d in changed
    )
    note = "Each part in place is checked by the rules that chose the planned one."
    return marked_sheet(plan, "Deviations", columns, rows, notes=[note])


def _spare_sheet(plan: Plan, spares: Sequence[SpareLine]) -> Sheet:
    titles = ("Planned", "As built", "Failed and replaced", "Spares ordered", "Spares used")
    counts = (Column(title, 12, COUNT) for title in (*titles, "From other stock", "Left over", "Set aside"))
    notes = [
        "The parts whose use is not the plan's. A replaced cable counts where both serials were recorded.",
        "Set aside: planned cables that gave way to another part. They may be damaged.",
    ]
    columns = [Column("Part", style=BOLD), *counts]
    return marked_sheet(plan, "Spares", columns, spares, title="Spares used", notes=notes)


def _rack_sheet(plan: Plan) -> Sheet:
    percents = (Column(f"{step.title()} (%)", 16, _PERCENT) for step in STEPS)
    columns = [
        Column("Rack", style=BOLD),
        Column("Cables", 14, COUNT),
        *percents,
        Column("Failed", 14, COUNT),
    ]
    rows = (
        StyledRow(
            [rack, counts.cables, *map(counts.percent, STEPS), counts.states["failed"]],
            _OPEN if counts.states["tested"] < counts.cables else "",
        )
        for rack, counts in counts_by_rack(plan).items()
    )
    note = "A cable counts in every rack that it ends in. Shaded racks are not finished."
    return marked_sheet(plan, "Racks", columns, rows, title="Progress by rack", notes=[note], landscape=False)


def _built_sheet(plan: Plan) -> Sheet:
    """One line a cable. Serials and notes have their own tabs, and an empty column is left out."""
    marks = plan.marks.values()
    optional = {
        "by": Column("By", style=WRAPPED, wrap_at=14),
        "date": Column("Date"),
        "loss_db": Column("Loss (dB)", 7, NUMBER),
    }
    given = [name for name in optional if any(getattr(mark, name) not in ("", None) for mark in marks)]
    columns = _id_columns(plan)
    for side in ("From", "To"):
        device = Column(f"{side} device", style=WRAPPED, wrap_at=32)
        columns += [Column(side), device, Column(f"{side} port", style=BOLD)]
    columns += [Column("Part"), Column(f"Length ({plan.sheets.length_unit})", 7, CENTERED)]
    columns += [Column("State"), *(optional[name] for name in given)]

    def rows() -> Iterator[StyledRow]:
        for leg in tables.built_legs(plan):
            shown = leg._replace(date=leg.date[:10])
            cells = _id_cells(plan, leg_name(leg.cable, leg.leg or 0), leg.number)
            cells += [place_text(leg.a_rack, leg.a_u, slot_of(plan, leg.a_device)), leg.a_device, leg.a_port]
            cells += [place_text(leg.b_rack, leg.b_u, slot_of(plan, leg.b_device)), leg.b_device, leg.b_port]
            cells.append(leg.part if leg.part == leg.planned_part else Styled(leg.part, BOLD))
            cells.append(plan.sheets.length(leg.length_m) if leg.length_m else "")
            cells.append(f"{leg.state}, at fault" if leg.open_fault and leg.state != "failed" else leg.state)
            cells += ["" if (value := getattr(shown, name)) is None else value for name in given]
            yield StyledRow(cells, _OPEN if leg.open_fault or leg.state != "tested" else "")

    note = "Shaded cables are not tested, or have an open fault. A part in bold is not the planned one."
    sheet = marked_sheet(plan, "As built", columns, rows(), title="As-built schedule", notes=[note])
    return replace(sheet, frozen_columns=1)


def _note_sheet(plan: Plan, noted: Sequence[str]) -> Sheet:
    columns = [*_id_columns(plan), Column("State"), Column("Note", 70, WRAPPED)]
    rows = (
        [*_id_cells(plan, name, plan.numbers.get(name, "")), plan.marks[name].state, plan.marks[name].note]
        for name in noted
    )
    return marked_sheet(plan, "Notes", columns, rows, title="Notes of the crews", landscape=False)


def _serial_sheet(plan: Plan, serials: Sequence[SerialLine]) -> Sheet:
    columns = [Column("Serial", style=BOLD), Column("Kind"), Column("Part"), Column("Cable", style=WRAPPED)]
    return marked_sheet(plan, "Serials", [*columns, Column("Place", style=WRAPPED)], serials, landscape=False)
