"""Tie the rows of crews' sheets to the plan's cables, as they were when each sheet was printed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ibgen.diagnostics import InputError, Problem, Problems, closest, quoted, refusal
from ibgen.field.fitting import Fitter
from ibgen.field.moves import LegEnds, Moves, issued_ends, planned_ends
from ibgen.field.sheets import DRAFT, SheetLayout, read_sheet
from ibgen.inventory.field_cells import cell_refusal, cell_text, is_day_first, read_cells
from ibgen.inventory.spec import Inventory
from ibgen.model.field import STATES, UNMARKED, FieldRow
from ibgen.model.grouping import grouped
from ibgen.model.names import leg_name, typed_id
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.words import capitalized, counted, listed
from ibgen.reading.tables import Row

_DASHES = re.compile(r"[\s\u2010-\u2015\u2212]")
_LEG = re.compile(r"(.+?) ?/ ?([0-9]{1,2})")
_STAMP = re.compile(r"(?:[0-9]{4,9}-)?[0-9a-f]{8}")
#: Suggestions cost time in proportion to the plan, and only so many errors are shown.
_SUGGESTIONS = 20
_SHOWN_OF_A_KIND = 10
_EMPTY_THE_ROW = "Work from the present sheets, and empty this row."
_NO_STAMP = (
    "This file does not say which issue it is of, so the id may be a mistake. "
    "If it was saved from an older workbook, give that, whose footer has the issue. "
    "Otherwise empty this row."
)


class Arrival(NamedTuple):
    """A new row for the record, and the cells that it came from."""

    row: FieldRow
    line: Row | None = None
    columns: Mapping[str, int] = {}
    #: Its sheet does not say which issue it is of.
    unstamped: bool = False

    def cell(self, name: str) -> str:
        """`cell F7`, for a message."""
        return f"cell {self.line.cell_name(self.columns[name])}" if self.line and name in self.columns else ""


class Remarks:
    """Warnings by kind. A whole sheet may deserve the same one, so each kind is cut short."""

    def __init__(self) -> None:
        self._by_kind: dict[str, dict[Problem, None]] = {}

    def add(self, kind: str, problem: Problem) -> None:
        self._by_kind.setdefault(kind, {})[problem] = None

    def __iter__(self) -> Iterator[Problem]:
        for found in self._by_kind.values():
            problems = list(found)
            yield from problems[:_SHOWN_OF_A_KIND]
            if rest := problems[_SHOWN_OF_A_KIND:]:
                message = f"the same goes for {counted(len(rest), 'more row')}, from here on"
                yield Problem(rest[0].where, message)


class Intake:
    """`any_issue` takes every sheet to be of the present issue."""

    def __init__(self, plan: Plan, inventory: Inventory, any_issue: bool) -> None:
        self._plan, self._any_issue = plan, any_issue
        self._moves, self._fitter = Moves(plan, inventory), Fitter(plan)
        self._recorded_states = {(row.cable, row.state) for row in inventory.field_record.rows}
        #: The id of each number that a cable has or had. No issued number goes to another cable.
        self._numbers = {number: name for name, number in plan.numbers.items()}
        self._numbers.update(plan.lock.numbers if plan.lock else {})
        self._stamp = plan.lock.stamp if plan.lock else ""
        self.problems = Problems()
        self.remarks = Remarks()
        self.arrivals: list[Arrival] = []

    def take(self, path: Path) -> None:
        sheet = read_sheet(path, self._numbers)
        for warning in sheet.warnings:
            self.remarks.add(f"unread in {path}", warning)
        # `Row.cell` would refuse a formula here, for the whole sheet and not for its row.
        day_first = is_day_first(
            line.cells[column]
            for line, layout in sheet.rows
            if 0 <= (column := layout.reported.get("date", -1)) < len(line.cells)
        )
        is_accepted: dict[str, bool] = {}
        is_filled = False
        for line, layout in sheet.rows:
            with self.problems.collect():
                if report := self._report(line, layout, day_first):
                    is_filled = True
                    issue = self._issue(line, layout)
                    if issue not in is_accepted:
                        # One refusal stands for all rows of an issue.
                        is_accepted[issue] = False
                        self._check_issue(issue, line)
                        is_accepted[issue] = True
                    if is_accepted[issue]:
                        self.arrivals += self._placed(report, line, layout, issue)
        if not is_filled and not self.problems:
            message = "nothing is filled in on this sheet"
            self.remarks.add("empty", Problem(Where(str(path)), message, "Was it saved?"))

    def _report(self, line: Row, layout: SheetLayout, day_first: bool | None) -> FieldRow | None:
        self._check_planned_part(line, layout)
        ticked = layout.ticked(line)
        if not ticked and not any(map(line.cell, layout.reported.values())):
            return None
        if line.cell(layout.cable).lower() == "total":
            return None
        report = FieldRow(cable="", where=line.where, **read_cells(line, layout.reported, day_first))
        # cables.csv says `planned` of every cable that nobody has touched.
        if not report.state or (report.state == "planned" and not report.date):
            report = replace(report, state=ticked or "")
        elif ticked and STATES.index(report.state) < STATES.index(ticked):
            message = f"this row is ticked as {ticked}, but is recorded with its state, {report.state}"
            hint = f"If it is {ticked}, write that as its state."
            self.remarks.add("ticked", Problem(line.where, message, hint))
        if layout.echoes and not (report.by or report.date):
            report = self._without_echo(report, line.cell(layout.cable))
        if replace(report, by="", date="") == FieldRow(cable=""):
            if (report.by or report.date) and line.cell(layout.cable):
                message = "this row is signed or dated, but gives no state, so it is left out"
                self.remarks.add("signed", Problem(line.where, message, "Fill in its state."))
            return None
        if report.date[:10] > str(date.today() + timedelta(days=1)):
            message = (
                f"cell {line.cell_name(layout.reported['date'])} has the date {report.date}, in the future"
            )
            self.remarks.add("future", Problem(line.where, message, "It wins over every report until then."))
        return replace(report, part=self._fitter.spelled(report.part))

    def _without_echo(self, report: FieldRow, cable: str) -> FieldRow:
        """Taken back without its date, a state could no longer be outdated."""
        mark = self._plan.marks.get(cable, UNMARKED)
        state = "" if report.state in (mark.state, *dict(mark.legs).values()) else report.state
        if state and (cable, state) in self._recorded_states:
            message = f"{cable} was {state} once and is {mark.state} now, so this state is left out"
            self.remarks.add("echo", Problem(report.where, message, "If it is news, record it with a date."))
            state = ""
        return replace(report, state=state, part="" if report.part == mark.fitted else report.part)

    def _check_planned_part(self, line: Row, layout: SheetLayout) -> None:
        written = line.cell(layout.planned_part)
        cable = self._plan.cables.get(line.cell(layout.cable).partition("/")[0])
        if not (written and cable) or written == cable.part:
            return
        if written.lower() in self._fitter.stock and written != self._plan.order.terms(cable.part).substitute:
            message = (
                f"cell {line.cell_name(layout.planned_part)} has {written}, and the plan has {cable.part}"
            )
            hint = "That column is not read. Write a part that was fitted under `Fitted part`."
            self.remarks.add("planned part", Problem(line.where, message, hint))

    def _issue(self, line: Row, layout: SheetLayout) -> str:
        text = cell_text(line, layout.issue).lower().removeprefix("issued ")
        if not text or text == DRAFT:
            return text or layout.stamp
        if text.isdecimal():
            text = text.zfill(8)
        if not _STAMP.fullmatch(text) and not self._any_issue:
            hint = "Give the file as it was exported, or add --any-issue if it is of the present issue."
            raise cell_refusal(line, layout.issue, "which is not the stamp of an issue", hint)
        return text

    def _is_current(self, issue: str) -> bool:
        if self._any_issue or issue in ("", self._stamp, self._stamp[-8:]):
            return True
        return issue == DRAFT and self._plan.draft

    def _printed_at(self, issue: str) -> str:
        """A draft may be of any age, so it counts as the first issue."""
        return str(self._moves.kept[0]) if issue in (DRAFT, "") and self._moves.kept else issue

    def _check_issue(self, issue: str, line: Row) -> None:
        if self._is_current(issue):
            return
        sheet = "a draft" if issue == DRAFT else f"issue {issue}"
        now = f"the plan is at issue {self._stamp}" if self._stamp else "the plan has no lock"
        force = "If its cables are where the plan now has them, add --any-issue."
        if issue != DRAFT and not self._moves.find(issue):
            message = f"this row is from a sheet of {sheet}, which is not a kept issue, and {now}"
            raise refusal(line.where, message, f"Get the latest lock and changes from git. {force}")
        message = f"this row is from a sheet of an older issue ({sheet}), and {now}"
        printed_at = self._printed_at(issue)
        if not self._moves.can_follow(printed_at):
            lost = capitalized(self._moves.lost_text(printed_at))
            raise refusal(line.where, message, f"{lost}. Get the changes from git. {force}")
        for stamp in self._moves.after(printed_at):
            if not self._moves.has_work_order(stamp):
                hint = f"Issue {stamp} has no work order to tell what moved. {force}"
                raise refusal(line.where, message, hint)
        hint = "The sheet counts for the cables that have not moved since. Hand out new sheets."
        self.remarks.add("older", Problem(line.where, message, hint))

    def _placed(self, report: FieldRow, line: Row, layout: SheetLayout, issue: str) -> Iterator[Arrival]:
        """A row for each leg that the report is about."""
        plan, lock = self._plan, self._plan.lock
        name, leg, is_by_number = self._named(line, layout)
        is_current, unstamped = self._is_current(issue), not (issue or self._any_issue)
        if is_by_number and issue == DRAFT and not is_current:
            why = "a number from a draft, which may have gone to another cable since"
            hint = "Name the cable by its id. If the draft was issued as it was, add --any-issue."
            raise cell_refusal(line, layout.cable, why, hint)
        if lock and name in lock.retired:
            why = "a cable that a later issue has retired"
            if is_current:
                raise cell_refusal(line, layout.cable, why, _NO_STAMP if unstamped else _EMPTY_THE_ROW)
            problem = cell_refusal(line, layout.cable, f"{why}, so the row is left out", "").problems[0]
            self.remarks.add("retired", problem)
            return
        # Crews work from issued paper, even while the next change is drafted.
        if lock and name in lock.cables and not (issue == DRAFT and plan.draft and name in plan.cables):
            ends, planned, stamp = issued_ends(plan, name), lock.cables[name].part, self._stamp
        else:
            ends, planned, stamp = planned_ends(plan, name), plan.cables[name].part, ""
        columns = {**layout.reported, "cable": layout.cable}
        for number in self._legs(name, leg, ends, line):
            shows_other_ends = unstamped and not _shows(line, layout, ends[number])
            is_suspect = shows_other_ends or not is_current
            if is_suspect and (change := self._moves.moved_by(self._printed_at(issue), name, number)):
                message = f"issue {change} has moved {leg_name(name, number)} since, so this row is left out"
                self.remarks.add("moved", Problem(line.where, message, "Report on it again, on a new sheet."))
                continue
            if shows_other_ends and not any(_shows(line, layout, e) for e in ends.values()):
                if is_by_number:
                    why = f"the number of cable {name}, but the row shows the ports or units of another"
                    raise cell_refusal(line, layout.cable, why, "Name the cable by its id.")
                if not self._moves.can_follow(first := self._printed_at(issue)):
                    why = f"which is not where the row shows it, and {self._moves.lost_text(first)}"
                    raise cell_refusal(line, layout.cable, why, "Get the changes from git.")
            a, b = ends[number]
            row = replace(report, cable=name, leg=number, planned=planned, a=a, b=b, issue=stamp)
            yield Arrival(row, line, columns, unstamped)

    def _legs(self, name: str, leg: int, ends: LegEnds, line: Row) -> Sequence[int]:
        if not leg:
            return list(ends)
        if leg in ends:
            return [leg]
        if name not in self._plan.cables or leg not in self._plan.cables[name].spare_legs:
            raise refusal(line.where, f"cable {name} has no leg {leg}", f"Write {name} for the whole cable.")
        message = f"{name}/{leg} is a spare leg, so this row is left out"
        self.remarks.add("spare", Problem(line.where, message))
        return []

    def _named(self, line: Row, layout: SheetLayout) -> tuple[str, int, bool]:
        """The id, the leg, and whether the row gives only the customer's number."""
        text = cell_text(line, layout.cable)
        if not text:
            message = f"this row is filled in, but cell {line.cell_name(layout.cable)} names no cable"
            raise refusal(line.where, message, "Name the cable on every row.")
        leg = cell_text(line, layout.leg) or "0"
        if not re.fullmatch("[0-9]{1,2}", leg):
            raise cell_refusal(line, layout.leg, "which is not the number of a leg", "Legs count from 1.")
        spellings = [(text, int(leg))]
        if match := _LEG.fullmatch(text):
            spellings.append((match[1], int(match[2])))
        for spelling, number in spellings:
            if spelling in self._plan.cables:
                return spelling, number, False
            if self._is_id(name := self._numbered(spelling, line, layout)):
                return name, number, True
            if self._is_id(name := typed_id(_DASHES.sub("", spelling))):
                return name, number, False
        raise self._unknown(text, line, layout)

    def _is_id(self, name: str) -> bool:
        lock = self._plan.lock
        return name in self._plan.cables or bool(lock and (name in lock.cables or name in lock.retired))

    def _numbered(self, text: str, line: Row, layout: SheetLayout) -> str:
        """The id of the cable that has or had this number. Empty if none."""
        if text in self._numbers and text != _number_key(text):
            return self._numbers[text]
        alike = self._numbers_by_key.get(_number_key(text), [])
        names = {self._numbers[number] for number in alike}
        if len(names) > 1:
            cables = (f"{number} of cable {self._numbers[number]}" for number in sorted(alike))
            why = f"which may be the number {listed(cables, last='or')}"
            raise cell_refusal(line, layout.cable, why, "Name the cable by its id.")
        return names.pop() if names else ""

    @cached_property
    def _numbers_by_key(self) -> Mapping[str, list[str]]:
        return grouped((_number_key(number), number) for number in self._numbers)

    def _unknown(self, text: str, line: Row, layout: SheetLayout) -> InputError:
        plan = self._plan
        known = [*plan.cables, *plan.numbers.values()]
        like = closest(text, known) if len(self.problems) < _SUGGESTIONS else None
        hints = [f"Did you mean `{like}`?" if like else "Read its label again."]
        if plan.phase < plan.last_phase:
            hints.append(f"Only the cables up to phase {plan.phase} can be recorded.")
        if not plan.lock:
            hints.append("Until a plan is issued, a cable's id changes with its ports.")
        return cell_refusal(line, layout.cable, f"which is no cable of {quoted(plan.name)}", " ".join(hints))


def _number_key(number: str) -> str:
    """A spreadsheet drops the leading zeros of a plain number."""
    plain = _DASHES.sub("-", number).upper()
    return plain.lstrip("0") if plain.isdecimal() else plain


def _shows(line: Row, layout: SheetLayout, ends: tuple[str, str]) -> bool:
    """A tab that is saved as CSV loses its stamp, but its ports and units still show its age."""
    ports = {end.rpartition(" ")[2] for end in ends}
    units = {end.rpartition(" U")[2].partition(" ")[0] for end in ends}
    has_ports = all(line.cell(column) in ("", *ports) for column in layout.ports)
    return has_ports and all(line.cell(column) in ("", *units) for column in layout.units)
