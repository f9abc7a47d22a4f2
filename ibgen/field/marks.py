"""The marks of a plan's cables, and what the plan cannot accept of them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ibgen.field.changes import change_warnings
from ibgen.field.fitting import Fitter
from ibgen.field.moves import Moves
from ibgen.field.standing import ReportedCell, Standing, removed_of, standings_of
from ibgen.field.wording import cable_title
from ibgen.inventory.lock.stamps import changes_folder
from ibgen.inventory.spec import Inventory
from ibgen.model.field import FieldRow, Mark, RemovedCable, ReportedFault
from ibgen.model.grouping import grouped
from ibgen.model.notices import Notice, Where
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable
from ibgen.model.words import capitalized, counted, figure, listed

_CODE = "field-record"
_WARNED = 20


class Objection(NamedTuple):
    """Something in the record that the plan cannot accept."""

    #: The cells that say it, which are all of one kind.
    cells: tuple[ReportedCell, ...]
    message: str
    hint: str

    @property
    def field(self) -> str:
        return self.cells[0].field

    @property
    def where(self) -> Where:
        return self.cells[0].row.where


def read_marks(
    plan: Plan, inventory: Inventory
) -> tuple[dict[str, Mark], Mapping[str, RemovedCable], list[Notice]]:
    """A record that is unsound after a merge or a change of the catalog still opens, with warnings."""
    record, moves = inventory.field_record, Moves(plan, inventory)
    if not record.rows:
        return {}, {}, list(moves.undone_warnings())
    standings = standings_of(plan, moves, record.rows)
    removed, fitter = removed_of(plan, record.rows), Fitter(plan)
    marks = {name: standing.mark for name, standing in standings.items()}
    fitted = fitted_parts(marks)
    found = [*_unfollowed(moves, standings, inventory), *objections(plan, fitter, standings, fitted)]
    for objection in found:
        for name, row in {row.cable: row for row, _ in objection.cells}.items():
            fault = ReportedFault(f"{capitalized(objection.message)}.", row.by, row.date)
            marks[name] = replace(marks[name], reported_faults=(*marks[name].reported_faults, fault))
    about_change = list(change_warnings(plan, fitter, standings, fitted, removed))
    # Until the move of a failed cable is issued, the warning about the change says it.
    said = {notice.where for notice in about_change}
    found = [o for o in found if not (o.field == "state" and o.where in said)]
    notices = [Notice(_CODE, o.message, o.hint, where=o.where) for o in found[:_WARNED]]
    if rest := found[_WARNED:]:
        message = f"the field record has {counted(len(rest), 'more fault')}"
        notices.append(Notice(_CODE, message, "The hand-over lists all.", where=rest[0].where))
    if record.conflict:
        hint = "The rows of both sides count. `ibgen record` removes the marks."
        notices.append(
            Notice(_CODE, "git left a merge conflict in the field record", hint, where=record.conflict)
        )
    unknown = [row for row in record.rows if row.cable not in plan.cables and row.cable not in removed]
    return marks, removed, [*about_change, *notices, *moves.undone_warnings(), *_unknown_cables(unknown)]


def _unfollowed(moves: Moves, standings: Mapping[str, Standing], inventory: Inventory) -> Iterator[Objection]:
    """A cable can be plugged in anew at the same place, which only the kept work orders show."""
    rows = [standing.rows["state"] for standing in standings.values() if standing.mark.state != "planned"]
    for issue, own in grouped((row.issue, row) for row in rows).items():
        if not moves.can_follow(issue):
            folder = changes_folder(inventory.path).name
            yield Objection(
                tuple(ReportedCell(row, "issue") for row in own),
                f"{moves.lost_text(issue)}, so nothing tells whether a cable that was reported on under"
                f" issue {issue} has been plugged in anew",
                f"Get {folder} from git, or report on {counted(len(own), 'cable')} again.",
            )


def _unknown_cables(unknown: Sequence[FieldRow]) -> Iterator[Notice]:
    if names := dict.fromkeys(row.cable for row in unknown):
        message = (
            f"the field record names {counted(len(names), 'cable')} that this plan lacks: {listed(names, 3)}"
        )
        hint = "Those rows do not count. Until a plan is issued, a cable's id changes with its ports."
        yield Notice(_CODE, message, hint, where=unknown[0].where)


def fitted_parts(marks: Mapping[str, Mark]) -> dict[str, str]:
    """The parts in place by cable id, where they are not the planned ones."""
    return {name: mark.fitted for name, mark in marks.items() if mark.fitted}


def objections(
    plan: Plan, fitter: Fitter, standings: Mapping[str, Standing], fitted: Mapping[str, str]
) -> Iterator[Objection]:
    for name, standing in standings.items():
        mark, rows = standing.mark, standing.rows
        for row in dict.fromkeys(standing.open_failures):
            message = f"cable {cable_title(plan, name, row.leg)} failed before it was moved"
            message += f": {row.note.rstrip('.')}" if row.note else ""
            yield Objection(
                (ReportedCell(row, "state"),), message, "Repair or replace it, and report on it again."
            )
        if mark.fitted and (fault := fitter.fault(plan.cables[name], mark.fitted, fitted)):
            yield part_objection(plan.cables[name], rows["part"], fault)
        if mark.loss_db is not None:
            budgets = [link.budget.loss_budget_db for link in fitter.links_of[name] if link.budget]
            if budgets and mark.loss_db > min(budgets):
                message = (
                    f"cable {name} loses {figure(mark.loss_db)} dB, "
                    f"and its link's budget is {figure(min(budgets))} dB"
                )
                cell = ReportedCell(rows["loss_db"], "loss_db")
                yield Objection((cell,), message, "Clean it, and measure again.")
    yield from _shared_serials(standings)


def part_objection(cable: Cable, row: FieldRow, fault: str) -> Objection:
    message = f"cable {cable.id} cannot be the part {row.part}: {fault}"
    hint = f"The plan has {cable.part}. Correct the number, or fit another part."
    return Objection((ReportedCell(row, "part"),), message, hint)


def _shared_serials(standings: Mapping[str, Standing]) -> Iterator[Objection]:
    """Two fibers may end in one module, so a module counts by its cage."""
    holders: dict[str, dict[str, ReportedCell]] = defaultdict(dict)
    for name, standing in standings.items():
        mark = standing.mark
        if mark.serial:
            holders[mark.serial.upper()][f"cable {name}"] = ReportedCell(standing.rows["serial"], "serial")
        for (device, cage, serial), cell in zip(mark.modules, standing.module_cells, strict=True):
            holders[serial.upper()][f"the module in {device}:{cage}"] = cell
    for found in holders.values():
        if len(found) > 1:
            cells = tuple(found.values())
            hint = "Read the labels again, and record the right one with a later date."
            yield Objection(cells, f"the serial {cells[0].text} is on {listed(found, 3)}", hint)
