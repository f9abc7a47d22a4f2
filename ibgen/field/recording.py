"""Add rows to the field record. Either all are added, or the file stays as it was."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ibgen.diagnostics import InputError, Problem, Problems
from ibgen.field.fitting import Fitter
from ibgen.field.intake import Arrival, Intake, Remarks
from ibgen.field.marks import Objection, fitted_parts, objections, part_objection, read_marks
from ibgen.field.moves import Moves
from ibgen.field.overruled import overruled
from ibgen.field.standing import Standing, standings_of
from ibgen.inventory.field_file import as_written, field_bytes, field_path, read_field_record
from ibgen.inventory.spec import Inventory
from ibgen.model.field import FieldRecord, FieldRow
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.rendering.folder import taking_turns, write_file


@dataclass(frozen=True)
class Recorded:
    #: With the marks as they now stand.
    plan: Plan
    path: Path
    #: The number of rows that the record did not have.
    added: int
    warnings: tuple[Problem, ...]
    #: Why rows were left out, where the rest was to be recorded all the same.
    refused: tuple[Problem, ...]


def record_sheets(
    plan: Plan, inventory: Inventory, sheets: Sequence[Path], any_issue: bool = False, skip: bool = False
) -> Recorded:
    """With `skip`, a refused row is left out. Otherwise it stops everything."""
    intake = Intake(plan, inventory, any_issue)
    for path in sheets:
        with intake.problems.collect():
            intake.take(path)
    return add_rows(plan, inventory, intake.arrivals, intake.problems, intake.remarks, skip)


def add_rows(
    plan: Plan,
    inventory: Inventory,
    arrivals: Sequence[Arrival],
    problems: Problems,
    remarks: Remarks,
    skip: bool,
) -> Recorded:
    path = field_path(inventory.path)
    moves, fitter = Moves(plan, inventory), Fitter(plan)
    with taking_turns(path.resolve().parent):
        # It is read again, since another crew's sheet may have gone in meanwhile.
        before = read_field_record(path)
        fresh = _fresh(moves, before.rows, arrivals, remarks)
        while True:
            standings = standings_of(plan, moves, [*before.rows, *fresh])
            faults = list(_refusals(plan, fitter, standings, fresh))
            for _, problem in faults:
                problems.add(problem.where, problem.message, problem.hint)
            if not (skip and faults):
                break
            # Without these rows others stand, which may be at fault in their turn.
            for row, _ in faults:
                fresh.pop(row, None)
        refused = _listed(problems)
        if refused and not skip:
            raise InputError(refused)
        rows = (*before.rows, *fresh)
        if fresh or before.conflict:
            write_file(path, field_bytes(rows, path))
            # The older lines have moved in the file. The new ones are still known by their sheets.
            rows = (*(row for row in as_written(rows, path) if row not in fresh), *fresh)
    changed = {row.cable for row in fresh}
    standings = standings_of(plan, moves, (row for row in rows if row.cable in changed))
    for kind, problem in overruled(plan, standings, rows, fresh):
        remarks.add(kind, problem)
    marks, removed, notices = read_marks(plan, replace(inventory, field_record=FieldRecord(rows)))
    warnings = [*remarks, *(Problem(n.where or plan.where, n.message, n.hint) for n in notices)]
    return Recorded(
        replace(plan, marks=marks, removed_cables=removed), path, len(fresh), tuple(warnings), refused
    )


def _listed(problems: Problems) -> tuple[Problem, ...]:
    try:
        problems.raise_any()
    except InputError as error:
        return error.problems
    return ()


def _fresh(
    moves: Moves, rows: Sequence[FieldRow], arrivals: Sequence[Arrival], remarks: Remarks
) -> dict[FieldRow, Arrival]:
    """A crew hands in the same sheet every day, with more filled in."""
    by_cable = grouped((row.cable, row) for row in rows)
    fresh: dict[FieldRow, Arrival] = {}
    for arrival in arrivals:
        new = arrival.row
        same = [row for row in by_cable.get(new.cable, ()) if _says_the_same(row, new)]
        if new in same or any(not moves.has_moved(row, (new.a, new.b)) for row in same):
            continue
        if same and new.date and arrival.unstamped:
            message = f"this row was recorded before {new.cable} was moved, so it is left out"
            remarks.add("moved", Problem(new.where, message, "Report on it again, with a new date."))
        else:
            fresh.setdefault(new, arrival)
    return fresh


def _says_the_same(one: FieldRow, other: FieldRow) -> bool:
    if (one.state, one.date) != (other.state, other.date):
        return False
    return replace(one, a=other.a, b=other.b, issue=other.issue) == other


def _refusals(
    plan: Plan, fitter: Fitter, standings: Mapping[str, Standing], fresh: Mapping[FieldRow, Arrival]
) -> Iterator[tuple[FieldRow, Problem]]:
    """A fault that the record already had is no reason to refuse a sheet, nor is a measured loss."""
    fitted = fitted_parts({name: standing.mark for name, standing in standings.items()})
    found: list[Objection] = []
    for row in fresh:
        cable = plan.cables.get(row.cable)
        if cable and row.part and (fault := fitter.fault(cable, row.part, fitted)):
            found.append(part_objection(cable, row, fault))
    found += [o for o in objections(plan, fitter, standings, fitted) if o.field.endswith("serial")]
    for objection in found:
        for row, name in objection.cells:
            if arrival := fresh.get(row):
                others = [other.where for other, _ in objection.cells if other.where != row.where]
                also = f" See also {others[0]}." if others else ""
                message = ": ".join(filter(None, (arrival.cell(name), objection.message)))
                yield row, Problem(row.where, message, objection.hint + also)
