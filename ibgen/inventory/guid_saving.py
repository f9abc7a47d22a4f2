"""Add to the GUID sheet, and lose nothing that it holds."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ibgen.diagnostics import InputError
from ibgen.inventory.guids import COLUMNS, GuidKey, PlanNames, parsed_guid, plane_of
from ibgen.model.plan import Plan
from ibgen.model.subnet import GuidRow, guid_text
from ibgen.model.words import listed
from ibgen.reading.tables import Row, heading, parse_rows, records
from ibgen.reading.text import decode, encoding_of, read_bytes
from ibgen.rendering.folder import taking_turns, write_file

#: New cells by column, for each worksheet and line.
_Edits = dict[tuple[str, int], dict[int, str]]


def save_sheet(path: Path, found: Sequence[GuidRow], plan: Plan) -> list[str]:
    """Merge GUIDs into the sheet at `path`, and return what its owner should know. Two saves take turns."""
    with _turn_at(path):
        while True:
            before = _content(path)
            content, formulas = merged_sheet(path, found, plan)
            # Where the folder cannot be locked, or a spreadsheet program saves, the sheet may have changed.
            if _content(path) == before:
                break
        if content != before:
            write_file(path, content)
    if not formulas:
        return []
    return [f"The fabric differs from the formula in {listed(formulas, 4)}, so a value took its place."]


@contextmanager
def _turn_at(path: Path) -> Iterator[None]:
    """The folder is locked, since the sheet itself is replaced and may not exist yet."""
    folder = path.resolve().parent
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    with taking_turns(folder):
        yield


def _content(path: Path) -> bytes:
    return read_bytes(path) if path.is_file() else b""


def merged_sheet(path: Path, found: Iterable[GuidRow], plan: Plan) -> tuple[bytes, list[str]]:
    """The sheet at `path` with these GUIDs filled in or added, and the cells that lose a formula by that.

    `found` names devices and ports as the plan does. Other rows, columns and worksheets are kept. A GUID
    that has moved to another port is cleared from its old row.
    """
    fresh = {(row.device, row.port, row.plane): row.guid for row in found}
    data = _content(path)
    is_workbook = data.startswith(b"PK") if data else path.suffix.lower() == ".xlsx"
    rows = parse_rows(data, str(path))
    if rows:
        edits = _edits(rows, str(path), fresh, PlanNames(plan))
    else:
        titles = [*COLUMNS, "plane"] if any(plane for _, _, plane in fresh) else list(COLUMNS)
        lines = [titles, *(_cells(key, guid)[: len(titles)] for key, guid in fresh.items())]
        edits = {("", line): dict(enumerate(cells)) for line, cells in enumerate(lines, 1)}
    if not edits:
        return data, []
    if not is_workbook:
        return _edited_csv(data, str(path), rows, edits), []
    from ibgen.rendering.cells import with_cells

    return with_cells(data or _empty_workbook(path), str(path), edits)


def _is_header(row: Row) -> bool:
    return set(COLUMNS) <= set(map(heading, row.cells))


def _cells(key: GuidKey, guid: int) -> list[str]:
    device, port, plane = key
    return [device, port, guid_text(guid), str(plane or "")]


def _edits(rows: Sequence[Row], name: str, fresh: Mapping[GuidKey, int], names: PlanNames) -> _Edits:
    edits: _Edits = {}
    waiting = dict(fresh)
    taken = set(fresh.values())
    for row, columns in records(rows, name, COLUMNS, ["plane"]):
        key, old = _key(row, columns, names), parsed_guid(row, columns["guid"])
        if key in fresh:
            waiting.pop(key, None)
            if old != fresh[key]:
                edits[row.sheet, row.where.line] = {columns["guid"]: guid_text(fresh[key])}
        elif old in taken:
            edits[row.sheet, row.where.line] = {columns["guid"]: ""}
    header = next(row for row in reversed(rows) if _is_header(row))
    titles = [heading(cell) for cell in header.cells]
    on_sheet = [row for row in rows if row.sheet == header.sheet]
    places = [titles.index(title) for title in (*COLUMNS, "plane") if title in titles]
    if "plane" not in titles and any(plane for _, _, plane in waiting):
        places.append(max(len(row.cells) for row in on_sheet))
        edits[header.sheet, header.where.line] = {places[-1]: "plane"}
    last = on_sheet[-1]
    end = last.where.line + (0 if last.sheet else sum(cell.count("\n") for cell in last.cells))
    for line, (key, guid) in enumerate(waiting.items(), end + 1):
        edits[header.sheet, line] = dict(zip(places, _cells(key, guid), strict=False))
    return edits


def _key(row: Row, columns: Mapping[str, int], names: PlanNames) -> GuidKey:
    written = GuidRow(row.cell(columns["device"]), row.cell(columns["port"]), 0, plane_of(row, columns) or 0)
    with suppress(InputError):
        written = names.resolved(written)
    return written.device, written.port, written.plane


def _edited_csv(data: bytes, name: str, rows: Sequence[Row], edits: _Edits) -> bytes:
    """Only the edited lines are written anew, so comments and quoting elsewhere stay as they are."""
    lines = decode(data, name).removesuffix("\n").split("\n") if rows else []
    delimiter = ","
    for row in rows:
        if _is_header(row):
            delimiter = max(",;\t|", key=lines[row.where.line - 1].count)
            break
    lines += [""] * (max(line for _, line in edits) - len(lines))
    width = max((len(row.cells) for row in rows), default=0)
    for (_, line), cells in sorted(edits.items(), reverse=True):
        source = (f"{lines[index]}\n" for index in range(line - 1, len(lines)))
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=delimiter != "\t")
        old = next(reader) or [""] * width
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerow(
            cells.get(index, cell) for index, cell in enumerate(old + [""] * (max(cells) + 1 - len(old)))
        )
        lines[line - 1 : line - 1 + reader.line_num] = [buffer.getvalue()[:-1]]
    text = "".join(f"{line}\n" for line in lines)
    # In its own encoding, a sheet of any one-byte code page keeps its notes as they were.
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    encoding = encoding_of(data).replace("ascii", "utf_8")
    return mark + text.replace("\n", "\r\n" if b"\r" in data else "\n").encode(encoding)


def _empty_workbook(path: Path) -> bytes:
    import openpyxl

    from ibgen.rendering.cells import scratch_space

    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for letter, width in zip("ABC", (28, 12, 22), strict=True):
        column = book.worksheets[0].column_dimensions[letter]
        column.width, column.number_format = width, "@"
    with scratch_space(path):
        book.save(buffer)
    return buffer.getvalue()
