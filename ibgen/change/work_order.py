"""The work order as Markdown, CSV and a workbook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

from ibgen.change.notes import field_warnings, warning_text
from ibgen.change.review import Review
from ibgen.change.rows import Action, WorkPlace, place_of
from ibgen.change.steps import Step
from ibgen.change.tables import Table, step_table
from ibgen.change.work import Work, step_title
from ibgen.model.graph import HOST
from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed
from ibgen.outputs._marks import marked_sheet, plan_title
from ibgen.outputs.cabling.pulling import SIGNATURES, pull_sheet
from ibgen.rendering.files import csv_text
from ibgen.rendering.templates import render_template
from ibgen.rendering.workbook import (
    BAND,
    BOLD,
    CENTERED,
    NUMBER,
    TALLEST_ROW_PT,
    TEXT,
    TICK_BOX,
    WRAPPED,
    Column,
    Sheet,
    Style,
    Styled,
    StyledRow,
    workbook_bytes,
)
from ibgen.rendering.workbook.layout import SheetFitter

_ROWS_SHOWN = 40
_NAMES_SHOWN = 16
#: The width at which devices, parts and bundles wrap.
_NAME_WIDTH = 14
#: A wider sheet prints its 9-point header at under 8 points on Letter.
_WIDEST_PAGE = 146
_CAUTION = Style(bold=True, color="9C0006", fill="FFEB9C", wrap=True)
_DRAIN = "Drain first, as no order of work keeps them connected"
_SHUT_DOWN = "Drain and shut down"
#: The sheet `Work` has a row for each module, and a box to tick for each row.
_TOLD_BY_WORK = ("From module", "To module", "Label", "Plug", "Test")
_RULES = (
    "Do the steps in order, and each step's rows from the top. Go on only once a step's check gives its"
    " answer. Until the last step, it also finds fault with links that later steps will change: leave those."
    " To undo a step, reverse its rows from the bottom up. So leave a removed cable in its tray"
    " until the check has passed, unless a row reuses it."
)
_LEGEND = (
    "Lay: pull and label, but plug nothing in. Install, remove and relabel are for both ends, and unplug and"
    " plug for one."
)
_PLACE_COLUMNS = (*WorkPlace._fields, *(f"far_{field}" for field in WorkPlace._fields))


def work_order_markdown(review: Review, everything: bool = False) -> str:
    work, plan = review.work, review.change.plan
    steps = []
    for step in work.steps:
        actions = work.actions_by_step[step.number]
        rows = [
            (a.verb, _cable_text(a, " "), a.part, str(a.at), str(a.far or ""), a.note)
            for a in (actions if everything else _shown(actions))
        ]
        table = Table("", ("Do", "Cable", "Part", "At", "Far end", "Note"), rows, len(actions) - len(rows))
        notes = list(_step_notes(review, step))
        steps.append({"number": step.number, "title": step_title(step), "notes": notes, "table": table})
    return render_template(
        "change/work-order.md.j2",
        plan.templates,
        name=plan_title(plan),
        draft=plan.draft,
        stamp=plan.stamp,
        project=plan.project.titled,
        headline=review.headline,
        rules=f"{_RULES} {_LEGEND}",
        overview=step_table(review),
        steps=steps,
        closing=list(_closing_notes(review)),
    )


def _cable_text(action: Action, gap: str) -> str:
    return gap.join(filter(None, (leg_name(action.cable, action.leg), action.number)))


def _shown(actions: Sequence[Action]) -> list[Action]:
    """A long step is cut, but never by a `load` or a `check`."""
    return [a for index, a in enumerate(actions) if index < _ROWS_SHOWN or a.fabric]


def work_order_csv(work: Work) -> str:
    columns = ("step", "action", "cable", "leg", "part", *_PLACE_COLUMNS, "note", "number")
    return csv_text(columns, (row for step in work.steps for row in _csv_rows(work, step)))


def _csv_rows(work: Work, step: Step) -> Iterator[tuple[str | int, ...]]:
    """A step starts with a row for each host to drain, and one for each other caution."""
    nowhere = WorkPlace().cells
    for hosts, note in (
        (step.offline, "Drain first: this step cuts it off"),
        (_retiring(work, step), _SHUT_DOWN),
    ):
        for host in hosts:
            at = place_of(work.change.old, host)
            yield step.number, "drain", "", "", "", *at.cells, *nowhere, f"{note}.", ""
    for note in _other_cautions(work, step):
        yield step.number, "caution", "", "", "", *nowhere, *nowhere, note, ""
    for a in work.actions_by_step[step.number]:
        far = a.far.cells if a.far else nowhere
        yield a.step, a.verb, a.cable, a.leg or "", a.part, *a.at.cells, *far, a.note, a.number


def work_order_workbook(review: Review) -> bytes:
    work, plan = review.work, review.change.plan
    sheets = [_steps_sheet(review), _rows_sheet(work)]
    if installed := {action.cable for action in work.actions if action.verb == "install"}:
        sheets.append(_cables_sheet(plan, installed))
    return workbook_bytes(map(_narrowed, sheets))


def _cables_sheet(plan: Plan, cable_ids: Iterable[str]) -> Sheet:
    """The pull list of these cables, with one box to tick."""
    sheet = pull_sheet(plan, cable_ids, "New cables")
    kept = [column.title not in _TOLD_BY_WORK for column in sheet.columns]
    rows = [
        row._replace(cells=list(compress(row.cells, kept)))
        if isinstance(row, StyledRow)
        else list(compress(row, kept))
        for row in sheet.rows
    ]
    return replace(sheet, columns=list(compress(sheet.columns, kept)), rows=rows)


def _narrowed(sheet: Sheet) -> Sheet:
    """Long names take more lines, since a wider sheet is scaled down until its header is under 8 points."""
    columns = [
        _wrapping(column)._replace(wrap_at=_NAME_WIDTH) if column.folds else column
        for column in sheet.columns
    ]
    sheet = replace(sheet, columns=columns, rows=list(sheet.rows))
    body = SheetFitter().body(sheet)
    widths = {index: body.widths[index] for index in range(body.printed) if not columns[index].hidden}
    most = max(widths.values())
    while sum(min(width, most) for width in widths.values()) > _WIDEST_PAGE:
        most = round(most - 0.1, 1)
    narrower = [
        _wrapping(column)._replace(width=most) if widths.get(index, 0) > most else column
        for index, column in enumerate(columns)
    ]
    return replace(sheet, columns=narrower)


def _wrapping(column: Column) -> Column:
    return column._replace(style=column.style._replace(wrap=True))


def _steps_sheet(review: Review) -> Sheet:
    columns = [
        Column("Step", style=NUMBER),
        Column("Work", 40, WRAPPED._replace(bold=True)),
        Column("Read first", 60, WRAPPED),
        *SIGNATURES,
    ]
    entries: list[tuple[int | str, str, list[str]]] = [
        ("", "Before you start", [warning_text(notice)]) for notice in field_warnings(review.change)
    ]
    entries += [
        (step.number, step_title(step), list(_step_notes(review, step))) for step in review.work.steps
    ]
    if closing := list(_closing_notes(review)):
        entries.append(("", "Afterward", closing))
    rows = [
        StyledRow(
            [number, title, "\n".join(notes).replace("`", ""), *[""] * len(SIGNATURES)],
            height_pt=_height_pt(title, notes),
        )
        for number, title, notes in entries
    ]
    sheet = marked_sheet(review.change.plan, "Steps", columns, rows, title=review.headline, notes=[_RULES])
    return replace(sheet, filters=False)


def _height_pt(title: str, notes: list[str]) -> float:
    """A line takes 13 points, and holds some 36 characters of a title or 56 of a note."""
    lines = max(len(title) // 36 + 1, sum(len(note) // 56 + 1 for note in notes))
    return min(TALLEST_ROW_PT, 7 + 13 * lines)


def _rows_sheet(work: Work) -> Sheet:
    columns = [
        Column("Step", style=NUMBER),
        Column("Do", style=BOLD),
        Column("Cable", style=BOLD._replace(wrap=True)),
    ]
    for side in ("", "Far "):
        columns += [
            Column(f"{side}rack".capitalize()),
            Column(f"{side}U", style=NUMBER),
            Column(f"{side}device".capitalize(), folds=True),
            Column(f"{side}port".capitalize(), style=TEXT if side else BOLD),
        ]
    columns += [Column("Part", folds=True), Column("Note", 28, WRAPPED), Column("Done", 6, CENTERED)]
    rows = []
    for step in work.steps:
        own = [_action_row(action) for action in work.actions_by_step[step.number]]
        if cautions := list(_cautions(work, step)):
            text = Styled("\n".join(cautions), _CAUTION, across=len(columns) - 3)
            own.insert(0, StyledRow((step.number, "caution", text, TICK_BOX)))
        rows += [row._replace(new_page=index == 0) for index, row in enumerate(own)]
    return marked_sheet(work.change.plan, "Work", columns, rows, notes=[_LEGEND])


def _action_row(action: Action) -> StyledRow:
    places = (*_cells(action.at), *_cells(action.far))
    note = action.note.replace("`", "")
    cells = (action.step, action.verb, _cable_text(action, "\n"), *places, action.part, note, TICK_BOX)
    return StyledRow(cells, BAND if action.fabric else "")


def _cells(place: WorkPlace | None) -> tuple[str | int, ...]:
    device, port, rack, u = (place or WorkPlace()).cells
    return rack, u, device, port


def _retiring(work: Work, step: Step) -> list[str]:
    return [item.name for item in step.devices if not item.new and work.change.old.level(item.name) == HOST]


def _cautions(work: Work, step: Step) -> Iterator[str]:
    """What must be done or known before a step's first row."""
    for hosts, note in ((step.offline, _DRAIN), (_retiring(work, step), _SHUT_DOWN)):
        if hosts:
            rest = " work-order.csv names them all." if len(hosts) > _NAMES_SHOWN else ""
            yield f"{note}: {listed(hosts, _NAMES_SHOWN)}.{rest}"
    yield from _other_cautions(work, step)


def _other_cautions(work: Work, step: Step) -> Iterator[str]:
    if step.degraded:
        yield f"Still connected, but jobs on the lost links fail: {listed(step.degraded, _NAMES_SHOWN)}."
    devices = work.change.new.devices
    unmanaged = work.unmanaged.get(step.number, [])
    if fabrics := [fabric for fabric in unmanaged if work.stays_up(step, fabric)]:
        yield (
            f"No manager stays connected to {listed(fabrics)}, and without one no link comes up and no route"
            " is mended. Until one is back, run a subnet manager on a host that is not"
            " drained, with a manager's files less their guid line. Or drain every host."
        )
    managers = [name for name in step.offline if name in devices and devices[name].role == "manager"]
    if managers and not unmanaged:
        yield f"Make sure that a subnet manager other than {listed(managers)} is running."


def _step_notes(review: Review, step: Step) -> Iterator[str]:
    work = review.work
    yield from _cautions(work, step)
    if step.prepares:
        yield "No link goes down."
        if review.promises.percents.get(step.number) != 100:
            yield _bandwidth_note(review, step)
        return
    old = work.change.old.devices
    moved = {item.new.fabric for item in step.links if item.old and item.new and item.new.b.device not in old}
    if any(work.first_loads.get(fabric, 0) > step.number for fabric in moved):
        yield "Top switches go, so the managers' files come last. Routing may shun new ones until then."
    yield _bandwidth_note(review, step)
    if neighbors := work.neighbors(step):
        ports = listed((str(link.a) for link in neighbors), _NAMES_SHOWN)
        yield f"Also drops {counted(len(neighbors), 'twin-cage neighbor')}: {ports}."


def _bandwidth_note(review: Review, step: Step) -> str:
    left, promised = step.bandwidth, review.promises.percents.get(step.number)
    cabled = f"{left.percent}% is cabled"
    if left.worst_percent < left.percent:
        cabled += f", and {left.worst} has least, with {left.worst_percent}%"
    if promised is None:
        unknown = f"Bandwidth left: not known, as {review.promises.obstacle}."
        return f"{unknown} {cabled}. Routes can carry much less: `ibgen simulate --change` measures it."
    if promised == left.worst_percent == 100:
        return "Bandwidth left: 100%."
    return f"Bandwidth left: {promised}% on fixed routes. {cabled}."


def _closing_notes(review: Review) -> Iterator[str]:
    change = review.change
    if change.is_repair:
        yield "Mark the faulty part, and keep it out of stock."
        if marked := [name for name, item in change.devices.items() if item.new and item.new.dead]:
            yield f"Take `dead` from {listed(marked)} in the inventory, and issue that change."
        return
    if change.links or review.settings or review.addresses or change.renamed:
        yield "Run `ibgen build`, and install the new host and scheduler files."
    if spare := sorted(review.work.supplies.left_over.items()):
        yield f"Back to stock: {listed((f'{count:,} x {part}' for part, count in spare), len(spare))}."
