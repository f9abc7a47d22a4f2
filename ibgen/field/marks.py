"""From the rows of the field record to one mark for each cable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ibgen.field.fitting import Fitter
from ibgen.field.moves import Moves, planned_ends
from ibgen.field.precedence import is_before, winner
from ibgen.inventory.spec import Inventory
from ibgen.model.field import STATES, FieldRow, Mark, State
from ibgen.model.grouping import grouped
from ibgen.model.notices import Notice
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable
from ibgen.model.words import capitalized, counted, figure, listed

_CODE = "field-record"
_WARNED = 20
_SILENT = FieldRow(cable="")


class Objection(NamedTuple):
    """Something in the record that the plan cannot accept."""

    #: The rows that say it, each with the name of the field.
    sources: tuple[tuple[FieldRow, str], ...]
    message: str
    hint: str


class Standing(NamedTuple):
    """A cable's mark, and the row behind each of its fields."""

    mark: Mark
    rows: Mapping[str, FieldRow]
    #: The row and the field behind each of `mark.modules`.
    module_rows: tuple[tuple[FieldRow, str], ...]


def read_marks(plan: Plan, inventory: Inventory) -> tuple[dict[str, Mark], list[Notice]]:
    """A record that is unsound after a merge or a change of the catalog still opens, with warnings."""
    record = inventory.field_record
    if not record.rows:
        return {}, []
    standings = standings_of(plan, Moves(plan, inventory), record.rows)
    marks = {name: standing.mark for name, standing in standings.items()}
    found = list(objections(plan, Fitter(plan), standings))
    for objection in found:
        for name in dict.fromkeys(row.cable for row, _ in objection.sources):
            sentence = f"{capitalized(objection.message)}."
            marks[name] = replace(marks[name], faults=(*marks[name].faults, sentence))
    notices = [Notice(_CODE, o.message, o.hint, where=o.sources[0][0].where) for o in found[:_WARNED]]
    if rest := found[_WARNED:]:
        message = f"the field record has {counted(len(rest), 'more fault')}"
        notices.append(Notice(_CODE, message, "The hand-over lists all.", where=rest[0].sources[0][0].where))
    if record.conflict:
        hint = "The rows of both sides count. `ibgen record` removes the marks."
        notices.append(
            Notice(_CODE, "git left a merge conflict in the field record", hint, where=record.conflict)
        )
    return marks, [*notices, *_strangers(plan, record.rows)]


def _strangers(plan: Plan, rows: Sequence[FieldRow]) -> Iterator[Notice]:
    lock = plan.lock
    unknown = [row for row in rows if row.cable not in plan.cables]
    unknown = [
        row for row in unknown if not (lock and (row.cable in lock.cables or row.cable in lock.retired))
    ]
    if names := dict.fromkeys(row.cable for row in unknown):
        message = (
            f"the field record names {counted(len(names), 'cable')} that this plan lacks: {listed(names, 3)}"
        )
        hint = "Those rows do not count. Until a plan is issued, a cable's id changes with its ports."
        yield Notice(_CODE, message, hint, where=unknown[0].where)


def standings_of(plan: Plan, moves: Moves, rows: Iterable[FieldRow]) -> dict[str, Standing]:
    """In the order of the plan's cables. A row that was made for another part is about another cable."""
    by_cable = grouped(
        (row.cable, row)
        for row in rows
        if row.cable in plan.cables and row.planned in ("", plan.cables[row.cable].part)
    )
    return {
        name: _standing(plan, moves, cable, by_cable[name])
        for name, cable in plan.cables.items()
        if name in by_cable
    }


def _standing(plan: Plan, moves: Moves, cable: Cable, rows: Sequence[FieldRow]) -> Standing:
    """A cable that moves keeps its part and serial, which go with it. The rest starts again."""
    ends = planned_ends(plan, cable.id)
    by_leg = {
        leg: [row for row in rows if row.leg in (0, leg) and not moves.has_moved(row, now)]
        for leg, now in ends.items()
    }
    here = [row for own in by_leg.values() for row in own]
    last = {leg: winner([row for row in own if row.state]) or _SILENT for leg, own in by_leg.items()}
    states = {leg: row.state or "planned" for leg, row in last.items()}
    state = _joint_state(list(states.values()))
    told = [row for row in last.values() if row.state]
    signed = winner([row for row in told if row.state == state] or told or here) or _SILENT
    part = winner([row for row in rows if row.part]) or _SILENT
    failures = [row for row in rows if row.state == "failed"]
    failure = winner([row for row in failures if is_before(row, part)]) if failures else None

    def is_of_this_cable(row: FieldRow) -> bool:
        """Not of one that has since been taken out for another part."""
        if row.part:
            return row.part == part.part
        return not (failure and (row == failure or is_before(row, failure)) and part.part != cable.part)

    serial = winner([row for row in rows if row.serial and is_of_this_cable(row)]) or _SILENT
    measured = ([r for r in own if r.loss_db is not None and is_of_this_cable(r)] for own in by_leg.values())
    loss = max(
        (winner(own) or _SILENT for own in measured), key=lambda r: -1 if r.loss_db is None else r.loss_db
    )
    # The note on a failure goes once the failure is cleared.
    noted = [row for row in here if row.note and (row.state != "failed" or state == "failed")]
    note = signed if signed.note else winner(noted) or _SILENT
    modules = _modules(cable, by_leg)
    mark = Mark(
        state=state,
        fitted="" if part.part == cable.part else part.part,
        serial=serial.serial,
        by=signed.by,
        date=signed.date,
        loss_db=loss.loss_db,
        note=note.note,
        legs=tuple(states.items()) if len(set(states.values())) > 1 else (),
        modules=tuple((*cage, getattr(*source)) for cage, source in modules.items()),
        replaced=_failed_serials(rows, failures, serial.serial) if failures else (),
        restarted=not told and any(row.state for row in rows),
    )
    return Standing(mark, {"part": part, "serial": serial, "loss_db": loss}, tuple(modules.values()))


def _joint_state(states: Sequence[State]) -> State:
    """A splitter is as far as its slowest leg, but its legs are pulled together."""
    if "failed" in states:
        return "failed"
    slowest = min(states, key=STATES.index)
    return "pulled" if slowest == "planned" and set(states) != {"planned"} else slowest


def _failed_serials(rows: Sequence[FieldRow], failures: Sequence[FieldRow], present: str) -> tuple[str, ...]:
    last = winner(failures) or _SILENT
    serials = {row.serial for row in rows if row.state == "failed" or is_before(row, last)}
    return tuple(sorted(serial for serial in serials if serial.upper() not in ("", present.upper())))


def _modules(
    cable: Cable, by_leg: Mapping[int, Sequence[FieldRow]]
) -> dict[tuple[str, str], tuple[FieldRow, str]]:
    found = {}
    for leg in cable.legs:
        for end, name in ((leg.a, "a_serial"), (leg.b, "b_serial")):
            if end.module and (row := winner([r for r in by_leg[leg.number] if getattr(r, name)])):
                found[end.device, end.cage] = row, name
    return found


def fitted_parts(marks: Mapping[str, Mark]) -> dict[str, str]:
    return {name: mark.fitted for name, mark in marks.items() if mark.fitted}


def objections(plan: Plan, fitter: Fitter, standings: Mapping[str, Standing]) -> Iterator[Objection]:
    fitted = fitted_parts({name: standing.mark for name, standing in standings.items()})
    for name, (mark, rows, _) in standings.items():
        if mark.fitted and (fault := fitter.fault(plan.cables[name], mark.fitted, fitted)):
            yield part_objection(plan.cables[name], rows["part"], fault)
        if mark.loss_db is not None:
            budgets = [link.budget.loss_budget_db for link in fitter.links_of[name] if link.budget]
            if budgets and mark.loss_db > min(budgets):
                message = (
                    f"cable {name} loses {figure(mark.loss_db)} dB, "
                    f"and its link's budget is {figure(min(budgets))} dB"
                )
                yield Objection(((rows["loss_db"], "loss_db"),), message, "Clean it, and measure again.")
    yield from _shared_serials(standings)


def part_objection(cable: Cable, row: FieldRow, fault: str) -> Objection:
    message = f"cable {cable.id} cannot be the part {row.part}: {fault}"
    hint = f"The plan has {cable.part}. Correct the number, or fit another part."
    return Objection(((row, "part"),), message, hint)


def _shared_serials(standings: Mapping[str, Standing]) -> Iterator[Objection]:
    """Two fibers may end in one module, so a module counts by its cage."""
    holders: dict[str, dict[str, tuple[FieldRow, str]]] = {}
    for name, (mark, rows, module_rows) in standings.items():
        if mark.serial:
            holders.setdefault(mark.serial.upper(), {})[f"cable {name}"] = rows["serial"], "serial"
        for (device, cage, serial), source in zip(mark.modules, module_rows, strict=True):
            holders.setdefault(serial.upper(), {})[f"the module in {device}:{cage}"] = source
    for found in holders.values():
        if len(found) > 1:
            sources = tuple(found.values())
            message = f"the serial {getattr(*sources[0])} is on {listed(found, 3)}"
            yield Objection(
                sources, message, "Read the labels again, and record the right one with a later date."
            )
