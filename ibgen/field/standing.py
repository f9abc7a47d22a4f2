"""From the rows of the field record to one mark for each cable."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ibgen.field.moves import Moves, planned_ends
from ibgen.field.precedence import is_before, winner
from ibgen.model.field import STATES, FieldRow, Mark, RemovedCable, State
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable

_NO_ROW = FieldRow(cable="")


class ReportedCell(NamedTuple):
    """One field of a row."""

    row: FieldRow
    field: str

    @property
    def text(self) -> str:
        return str(getattr(self.row, self.field))


class Standing(NamedTuple):
    """A cable's mark, and the rows behind it."""

    mark: Mark
    #: The row that gives its `state`, `part`, `serial` and `loss_db`.
    rows: Mapping[str, FieldRow]
    #: The rows on each leg since it last moved.
    by_leg: Mapping[int, Sequence[FieldRow]]
    #: For each leg that was failed when it last moved, the row that says so.
    moved_failures: Mapping[int, FieldRow]
    #: The cell behind each of `mark.modules`.
    module_cells: tuple[ReportedCell, ...] = ()

    @property
    def open_failures(self) -> list[FieldRow]:
        """The failures from before a move that no report has followed."""
        failures = self.moved_failures.items()
        return [row for leg, row in failures if not any(later.state for later in self.by_leg[leg])]


def standings_of(plan: Plan, moves: Moves, rows: Iterable[FieldRow]) -> dict[str, Standing]:
    """In the order of the plan's cables. A row that was made for another part is about another cable."""
    by_cable = grouped(
        (row.cable, row)
        for row in rows
        if row.cable in plan.cables and row.planned in ("", plan.cables[row.cable].part)
    )
    return {
        name: _planned_standing(plan, moves, cable, by_cable[name])
        for name, cable in plan.cables.items()
        if name in by_cable
    }


def removed_of(plan: Plan, rows: Iterable[FieldRow]) -> dict[str, RemovedCable]:
    """The issued cables that the plan no longer has, by id."""
    lock = plan.lock
    if not lock:
        return {}
    found = {}
    by_cable = grouped((row.cable, row) for row in rows if row.cable not in plan.cables)
    for name, own in sorted(by_cable.items()):
        if name in lock.cables or name in lock.retired:
            planned = lock.cables[name].part if name in lock.cables else max(own, key=_age).planned
            legs = sorted({row.leg for row in own if row.leg}) or [0]
            by_leg = {leg: _at_last_place([row for row in own if row.leg in (0, leg)]) for leg in legs}
            standing = _standing(planned, own, by_leg)
            source = standing.rows["part" if standing.mark.fitted else "state"]
            found[name] = RemovedCable(planned, standing.mark, source.where)
    return found


def _planned_standing(plan: Plan, moves: Moves, cable: Cable, rows: Sequence[FieldRow]) -> Standing:
    """A cable that moves keeps its part, its serial and an unanswered failure. The rest starts again."""
    by_leg, failures = {}, {}
    for leg, ends in planned_ends(plan, cable.id).items():
        by_moved = grouped((moves.has_moved(row, ends), row) for row in rows if row.leg in (0, leg))
        before_move, by_leg[leg] = by_moved.get(True, []), by_moved.get(False, [])
        last = winner(_at_last_place([row for row in before_move if row.state]))
        if last and last.state == "failed":
            failures[leg] = last
    standing = _standing(cable.part, rows, by_leg)._replace(moved_failures=failures)
    mark, modules = standing.mark, _modules(cable, by_leg)
    if modules:
        mark = replace(mark, modules=tuple((*cage, cell.text) for cage, cell in modules.items()))
    if failure := winner(standing.open_failures):
        mark = replace(mark, failed_before_move=True, note=mark.note or failure.note)
    return standing._replace(mark=mark, module_cells=tuple(modules.values()))


def _at_last_place(rows: Sequence[FieldRow]) -> list[FieldRow]:
    last = max(rows, key=_age, default=_NO_ROW)
    return [row for row in rows if not (row.a and last.a) or (row.a, row.b) == (last.a, last.b)]


def _age(row: FieldRow) -> tuple[str, ...]:
    """A stamp starts with its number. The rest only keeps the order of the rows from mattering."""
    return row.issue, row.date, row.a, row.b, row.planned


def _standing(planned: str, rows: Sequence[FieldRow], by_leg: Mapping[int, Sequence[FieldRow]]) -> Standing:
    here = [row for own in by_leg.values() for row in own]
    last = {leg: winner([row for row in own if row.state]) or _NO_ROW for leg, own in by_leg.items()}
    states = {leg: row.state or "planned" for leg, row in last.items()}
    state = _joint_state(list(states.values()))
    stated = [row for row in last.values() if row.state]
    signed = winner([row for row in stated if row.state == state] or stated or here) or _NO_ROW
    part = winner([row for row in rows if row.part]) or _NO_ROW
    fitted = "" if part.part == planned else part.part
    failures = [row for row in rows if row.state == "failed"]
    failure = winner([row for row in failures if is_before(row, part)]) if fitted else None

    def is_of_this_cable(row: FieldRow) -> bool:
        """Not of one that has since been taken out for another part."""
        if row.part:
            return row.part == part.part
        return not (failure and (row == failure or is_before(row, failure)))

    serial = winner([row for row in rows if row.serial and is_of_this_cable(row)]) or _NO_ROW
    measured = ([r for r in own if r.loss_db is not None and is_of_this_cable(r)] for own in by_leg.values())
    loss = max(filter(None, map(winner, measured)), key=lambda row: row.loss_db or 0, default=_NO_ROW)
    # The note on a failure goes once the failure is cleared.
    noted = [row for row in here if row.note and (row.state != "failed" or state == "failed")]
    note = signed if signed.note else winner(noted) or _NO_ROW
    mark = Mark(
        state=state,
        fitted=fitted,
        serial=serial.serial,
        by=signed.by,
        date=signed.date,
        loss_db=loss.loss_db,
        note=note.note,
        legs=tuple(states.items()) if len(set(states.values())) > 1 else (),
        replaced=_failed_serials(rows, failures, serial.serial) if failures else (),
        planned_one_failed=failure is not None,
        restarted=not stated and any(row.state for row in rows),
    )
    return Standing(mark, {"state": signed, "part": part, "serial": serial, "loss_db": loss}, by_leg, {})


def _joint_state(states: Sequence[State]) -> State:
    """A splitter is as far as its slowest leg, but its legs are pulled together."""
    if "failed" in states:
        return "failed"
    slowest = min(states, key=STATES.index)
    return "pulled" if slowest == "planned" and set(states) != {"planned"} else slowest


def _failed_serials(rows: Sequence[FieldRow], failures: Sequence[FieldRow], present: str) -> tuple[str, ...]:
    last = winner(failures) or _NO_ROW
    serials = {row.serial for row in rows if row.state == "failed" or is_before(row, last)}
    return tuple(sorted(serial for serial in serials if serial.upper() not in ("", present.upper())))


def _modules(cable: Cable, by_leg: Mapping[int, Sequence[FieldRow]]) -> dict[tuple[str, str], ReportedCell]:
    """The serial of each module, by its device and cage."""
    found = {}
    for leg in cable.legs:
        for end, name in ((leg.a, "a_serial"), (leg.b, "b_serial")):
            if end.module and (row := winner([r for r in by_leg[leg.number] if getattr(r, name)])):
                found[end.device, end.cage] = ReportedCell(row, name)
    return found
