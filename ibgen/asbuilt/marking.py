"""Put what `verify` found into the field record: the cables that are right, and the serials that it read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ibgen.asbuilt.health import Health
from ibgen.asbuilt.verify import Verdict
from ibgen.diagnostics import Problems
from ibgen.field.fitting import Fitter
from ibgen.field.intake import Arrival, Remarks
from ibgen.field.marks import fitted_parts
from ibgen.field.moves import planned_ends
from ibgen.field.recording import add_rows
from ibgen.inventory.spec import Inventory
from ibgen.model.field import UNMARKED, FieldRow
from ibgen.model.names import leg_name
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed

_BY = "ibgen verify"
#: The record takes no earlier year, and a file from an archive may be dated 1970.
_EARLIEST = datetime(2000, 1, 1)


def record_verdict(
    verdict: Verdict, health: Health | None, inventory: Inventory, files: Sequence[Path]
) -> list[str]:
    """Return what the user should know."""
    plan, date = verdict.plan, _saved_at(files)
    read: list[FieldRow] = []
    if health:
        read += _news(plan, health.serials())
    sound = sound_cables(verdict, _acceptable(plan, read))
    states = [
        FieldRow(cable=name, leg=leg.number, state="tested")
        for name, cable in plan.cables.items()
        for leg in cable.legs
        if leg_name(name, leg.number) in sound
        and plan.marks.get(name, UNMARKED).state_of(leg.number) != "tested"
    ]
    arrivals = []
    for row in (*states, *read):
        a, b = planned_ends(plan, row.cable)[row.leg]
        planned = plan.cables[row.cable].part
        row = replace(row, by=_BY, date=date, planned=planned, a=a, b=b, issue=plan.stamp, where=plan.where)
        arrivals.append(Arrival(row))
    recorded = add_rows(plan, inventory, arrivals, Problems(), Remarks(), skip=True)
    marks = recorded.plan.marks
    outdated = dict.fromkeys(row.cable for row in states if marks[row.cable].state_of(row.leg) != "tested")
    marked = {row.cable for row in states if marks[row.cable].state == "tested"}
    remarks = [f"Marked {counted(len(marked), 'more cable')} as tested in {recorded.path}."]
    if read:
        remarks.append(f"Read new serials or parts for {counted(len({row.cable for row in read}), 'cable')}.")
    remarks += [f"Not recorded: {problem.message}." for problem in recorded.refused[:10]]
    if outdated:
        remarks.append(f"Not marked, since the record has a later report than the dump: {listed(outdated)}.")
    faulted = (name for finding in verdict.findings if finding.severity == "error" for name in finding.cables)
    if stale := [name for name in dict.fromkeys(faulted) if _is_tested(recorded.plan, name)]:
        remarks.append(
            f"Tested before, and now in a finding: {listed(stale)}. Record those at fault as failed."
        )
    return remarks


def sound_cables(verdict: Verdict, accepted: frozenset[str] = frozenset()) -> set[str]:
    """The cables and legs whose links are all in place, at their rate, and in no finding.

    The part of an `accepted` cable is no finding.
    """
    doubted = {
        name
        for finding in verdict.findings
        for name in finding.cables
        if finding.kind != "wrong-part" or name not in accepted
    }
    # A device that goes by another name may have another's cables.
    renamed = {name for finding in verdict.findings if finding.kind == "renamed" for name in finding.devices}
    sound: set[str] = set()
    others: set[str] = set()
    for link in verdict.plan.in_service.links:
        is_sure = renamed.isdisjoint((link.a.device, link.b.device))
        if is_sure and link.a.name in verdict.good:
            sound.update(link.cables)
        else:
            others.update(link.cables)
    return sound - others - doubted


def _news(plan: Plan, read: Sequence[FieldRow]) -> Iterator[FieldRow]:
    """Only what the record does not say yet, so that a daily run does not make it grow."""
    for row in read:
        mark, cable = plan.marks.get(row.cable, UNMARKED), plan.cables[row.cable]
        serials = {serial for _, _, serial in mark.modules}
        is_new_part = row.part not in ("", mark.fitted or cable.part)
        if (
            is_new_part
            or row.serial not in ("", mark.serial)
            or {row.a_serial, row.b_serial} - serials - {""}
        ):
            yield replace(row, part=row.part if is_new_part else "")


def _acceptable(plan: Plan, read: Sequence[FieldRow]) -> frozenset[str]:
    fitter, fitted = Fitter(plan), fitted_parts(plan.marks)
    return frozenset(
        leg_name(row.cable, row.leg)
        for row in read
        if row.part and not fitter.fault(plan.cables[row.cable], row.part, fitted)
    )


def _is_tested(plan: Plan, name: str) -> bool:
    cable, _, leg = name.partition("/")
    return plan.marks.get(cable, UNMARKED).state_of(int(leg or 0)) == "tested"


def _saved_at(files: Sequence[Path]) -> str:
    """The time of the oldest file, so that an old dump does not clear a failure that came after it."""
    times = [datetime.fromtimestamp(path.stat().st_mtime) for path in files if path.is_file()]
    return max(min([datetime.now(), *times]), _EARLIEST).astimezone().isoformat(timespec="seconds")
