"""Find the filled-in rows of a schedule, a rack pack, the report's export, or any table of cables."""

import io
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ibgen.diagnostics import InputError, Problem, quoted, refusal
from ibgen.model.field import STATES, State
from ibgen.model.grouping import grouped
from ibgen.model.notices import Where
from ibgen.reading.tables import Row, heading, is_workbook, parse_rows
from ibgen.reading.text import read_bytes
from ibgen.reading.xlsx import worksheets

#: The issue of a sheet that was printed before the plan was issued.
DRAFT = "draft"

#: Each field's titles, as `heading` spells them. Of several in one table, the first is read.
_TITLES = {
    "cable": ("cable", "cableid", "number", "cablenumber", "cableno", "id"),
    "leg": ("leg",),
    "state": ("state", "status"),
    "part": ("fittedpart", "fitted", "partfitted", "partused", "part", "partnumber"),
    "serial": ("serial", "serialnumber", "serialno", "sn"),
    "by": ("by", "doneby", "technician"),
    "date": ("date",),
    "loss_db": ("lossdb", "loss"),
    "note": ("note", "notes", "comment", "comments", "remark", "remarks"),
    "a_serial": ("aserial",),
    "b_serial": ("bserial",),
    "issue": ("issue",),
}
_NOT_REPORTED = ("cable", "leg", "issue")
#: A table with one of these is ibgen's own, so its `Part` is the planned part.
_OWN_TITLES = frozenset({"fittedpart", "fitted", "bundle", "action"})
_SIDES = ("from", "to", "this", "far", "a", "b")
#: What ibgen's own tables say of the plan. Nobody expects these columns to be recorded.
_PLANNED_TITLE = re.compile(
    "fabric|tier|kind|medium|rail|order|bundle|loom|kit|label|length(m|ft)|runassumed"
    "|plannedpart|recorded|recordedpart|openfault|step|action"
)
_END_TITLE = re.compile(f"({'|'.join(_SIDES)})?(hall|rack|u|slot|device|port|module)")
_BOXES: Mapping[str, State] = {"pull": "pulled", "plug": "plugged", "test": "tested"}
#: What Windows-1252 makes of an empty box, and of any other sign that it lacks.
_LOST_SIGN = "?"
_EMPTY_BOXES = frozenset({"", "-", "no", "n", "false", "0"})
_TICKS = frozenset({"x", "yes", "y", "ok", "done", "true", "1", "\u2611", "\u2612", "\u2713", "\u2714"})
_FOOTER = re.compile(rb"oddFooter[^>]*>[^<]*?\((?:issued ((?:[0-9]+-)?[0-9a-f]{8})|(draft))\)")


@dataclass(frozen=True, eq=False)
class SheetLayout:
    """The columns of one table."""

    header: Row
    cable: int
    #: By the names of `FieldRow`.
    reported: Mapping[str, int]
    #: -1 where there is none.
    leg: int
    issue: int
    planned_part: int
    #: The columns that say where an end is.
    ports: tuple[int, ...]
    units: tuple[int, ...]
    boxes: Mapping[State, int]
    #: From the page's footer: a stamp, `DRAFT`, or nothing.
    stamp: str
    #: It is cables.csv, which ibgen fills in from the record.
    echoes: bool
    #: The columns that are read, or that only repeat the plan.
    known: frozenset[int]

    def ticked(self, row: Row) -> State | None:
        """The last step whose box is ticked."""
        found = None
        for state, column in self.boxes.items():
            text = row.cell(column).lower().strip(f"\N{BALLOT BOX}{_LOST_SIGN} ")
            if text in _TICKS:
                found = state
            elif text not in _EMPTY_BOXES:
                message = f"cell {row.cell_name(column)} holds {quoted(row.cell(column))}, which is no tick"
                raise refusal(row.where, message, "Write x in the box, or fill in the state.")
        return found


@dataclass(frozen=True)
class CrewSheet:
    #: Every row below a header, filled in or not.
    rows: Sequence[tuple[Row, SheetLayout]]
    warnings: Sequence[Problem]


def read_sheet(path: Path, numbers: Collection[str]) -> CrewSheet:
    """A row that starts with `#` is a comment, unless that is one of the customer's `numbers`."""
    data = read_bytes(path)
    lines = parse_rows(data, str(path))
    stamps = _stamps(data) if is_workbook(data) else {}
    # A tab that someone added was copied from the others.
    usual = min(stamps.values(), default="")
    rows = []
    warnings: list[Problem] = []
    has_table = False
    for tab, own in grouped((line.sheet, line) for line in lines).items():
        layout, unread = None, []
        for line in own:
            if _is_header(line, layout):
                layout = _layout(line, stamps.get(tab, usual))
                has_table = has_table or bool(layout.reported or layout.boxes)
            elif layout and (not line.is_comment or line.cells[0] in numbers):
                rows.append((line, layout))
                if "state" not in layout.reported:
                    unread.append(line)
            elif not line.is_comment:
                unread.append(line)
        warnings += _unread_states(unread)
    if not has_table:
        raise _no_table(path, lines)
    return CrewSheet(rows, [*warnings, *_unread_columns(rows), *_lost_boxes(rows)])


def _no_table(path: Path, lines: Sequence[Row]) -> InputError:
    for line in lines:
        if {"part", "received", "damaged"} <= set(map(_heading, line.cells)):
            hint = "Give the kit's workbook, or save its Cables tab: a CSV file holds only one tab."
            return refusal(line.where, "this is the Receiving tab of a kit, which lists no cables", hint)
    hint = (
        "It needs `cable`, and some of state, part, serial, by, date, loss_db and note. "
        "If it was saved from a workbook, give that, or save the tab that lists the cables."
    )
    return refusal(Where(str(path)), "no row holds the column titles of a sheet to record", hint)


_heading = lru_cache(maxsize=65_536)(heading)
_KNOWN = frozenset(title for titles in _TITLES.values() for title in titles) | _OWN_TITLES | _BOXES.keys()


def _is_header(line: Row, layout: SheetLayout | None) -> bool:
    """Below a header, a note that reads `cable` must not start a new table."""
    titles = set(map(_heading, line.cells))
    if titles.isdisjoint(_TITLES["cable"]) or len(titles & _KNOWN) < 2:
        return False
    return layout is None or len(titles & _KNOWN) > 2 or _heading(line.cell(layout.cable)) in _KNOWN


def _layout(header: Row, stamp: str) -> SheetLayout:
    titles = [_heading(cell) for cell in header.cells]
    planned_part = -1
    if "part" in titles and not _OWN_TITLES.isdisjoint(titles):
        planned_part = titles.index("part")
        titles[planned_part] = ""
    columns = {}
    for name, spellings in _TITLES.items():
        if title := next((title for title in spellings if title in titles), ""):
            if titles.count(title) > 1:
                raise refusal(header.where, f"two columns are headed `{title}`", "Rename or delete one.")
            columns[name] = titles.index(title)
    known = {*columns.values(), planned_part}
    known.update(column for column, title in enumerate(titles) if _needs_no_recording(title))
    return SheetLayout(
        header=header,
        cable=columns["cable"],
        reported={name: column for name, column in columns.items() if name not in _NOT_REPORTED},
        leg=columns.get("leg", -1),
        issue=columns.get("issue", -1),
        planned_part=planned_part,
        ports=tuple(titles.index(f"{side}port") for side in _SIDES if f"{side}port" in titles),
        units=tuple(titles.index(f"{side}u") for side in _SIDES if f"{side}u" in titles),
        boxes={state: titles.index(title) for title, state in _BOXES.items() if title in titles},
        stamp=stamp,
        echoes="fitted" in titles,
        known=frozenset(known),
    )


def _needs_no_recording(title: str) -> bool:
    if title in _TITLES["cable"] or title in _BOXES:
        return True
    return bool(_PLANNED_TITLE.fullmatch(title) or _END_TITLE.fullmatch(title))


def _unread_states(lines: Sequence[Row]) -> Iterator[Problem]:
    """The first state that stands under another title, or under none."""
    for line in lines:
        for column, cell in enumerate(line.cells):
            if cell.lower() in STATES and cell.lower() != "planned":
                message = f"cell {line.cell_name(column)} holds {quoted(cell)}, but is not read as a state"
                yield Problem(line.where, message, "Head its column `State`, and that of the ids `Cable`.")
                return


def _unread_columns(rows: Sequence[tuple[Row, SheetLayout]]) -> Iterator[Problem]:
    """The first cell of each column that holds something and is not read."""
    seen: set[tuple[str, str, int]] = set()
    for line, layout in rows:
        if not (layout.reported or layout.boxes):
            continue
        for column, cell in enumerate(line.cells):
            if not cell or column in layout.known:
                continue
            title = layout.header.cell(column)
            if (line.sheet, title, column) not in seen:
                seen.add((line.sheet, title, column))
                name = f"the column {quoted(title)}" if title else "a column with no title"
                message = f"{name} is not recorded, though cell {line.cell_name(column)} holds {quoted(cell)}"
                hint = "One column each is read of State, Fitted part, Serial, By, Date, Loss (dB) and Note."
                yield Problem(line.where, message, hint)


def _lost_boxes(rows: Sequence[tuple[Row, SheetLayout]]) -> Iterator[Problem]:
    for line, layout in rows:
        for column in layout.boxes.values():
            if column < len(line.cells) and line.cells[column] == _LOST_SIGN:
                message = f"cell {line.cell_name(column)} holds `?`, and every such box is read as empty"
                hint = (
                    "The file's encoding lacks the box. If crews ticked with a check mark, save it as UTF-8."
                )
                yield Problem(line.where, message, hint)
                return


def _stamps(workbook: bytes) -> dict[str, str]:
    """By tab. Spreadsheet programs keep a page's footer when they save."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        found = {tab: _FOOTER.search(archive.read(part)) for tab, part in worksheets(archive).items()}
    return {tab: (match[1] or match[2]).decode() for tab, match in found.items() if match}
