"""The rows of point-to-point sheets, as people keep them."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from ibgen.asbuilt.adopt.columns import SIDES, find_columns, lettered_columns
from ibgen.asbuilt.adopt.layout import HeadedRows, settle
from ibgen.asbuilt.adopt.rows import SheetEnd, SheetRow, column_name, skipped_notes
from ibgen.asbuilt.adopt.spellings import device_and_port, is_other_port, port_text, rack_and_unit
from ibgen.asbuilt.names import plain_name
from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.model.grouping import grouped
from ibgen.model.notices import Where
from ibgen.model.words import listed, plural_of
from ibgen.reading.tables import Row, heading

_OTHER_NETWORKS = re.compile("eth(ernet)?|nvlink|mgmt|management|oob|power|console|serial")
_OTHER_SPEEDS = re.compile(
    r"(1|2[.,]5|5|25) ?g(b|bps|b/s|bit/s)?|10{1,3} ?m(b|bps|b/s|bit/s)?|1000|.*(gb?e|gige|base-?t|ethernet)"
)
_INFINIBAND = re.compile(r"(?<![a-wyz])([sdqfehnx]dr|ib|infiniband)(?![a-z])")
#: What people write where a cable has no far end.
_NOTHING = re.compile(r"|spare|unused|free|empty|reserved|none|n/?[ac]|not (used|connected)|[-\u2013\u2014]+")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(rf"[0-9]+[-. ]+{_MONTH}.*|{_MONTH}[-. ]+[0-9]+|.*\b(19|20)[0-9][0-9]\b.*", re.IGNORECASE)


def hca_map(rows: Sequence[Row]) -> dict[str, str] | None:
    """The Cable Validation Tool's list of HCA names by port number, if the rows are that."""
    if not rows or [heading(cell) for cell in rows[0].cells if cell] != ["port", "hcaname"]:
        return None
    return {row.cell(0): row.cell(1) for row in rows[1:]}


def cable_rows(rows: Sequence[Row], name: str, chosen: Mapping[str, str], notes: list[str]) -> list[SheetRow]:
    """The cables of every worksheet that has a header. Notes name the rows and columns left out."""
    problems = Problems()
    cables = []
    for sheet, sheet_rows in grouped((row.sheet, row) for row in rows).items():
        with problems.collect():
            tables = _tables(sheet_rows, chosen)
            if tables:
                cables += _cables(tables, sheet_rows, notes)
            elif sheet:
                notes.append(f"{name}: the worksheet {quoted(sheet)} has no table of cables and was skipped.")
    problems.raise_any()
    if not cables:
        raise refusal(
            Where(name),
            "this is neither a dump nor a sheet with cables under titles for two devices and two ports",
            "Name the columns as in "
            "`--column a-device=A --column a-port=B --column b-device=C --column b-port=D`.",
        )
    return cables


def _cables(tables: Sequence[HeadedRows], sheet_rows: Sequence[Row], notes: list[str]) -> list[SheetRow]:
    problems = Problems()
    cables = []
    kept = {id(row) for table in tables for row in table.rows}
    titles = {table.header.cells for table in tables if table.header}
    no_cable = [row.where for row in sheet_rows if id(row) not in kept and row.cells not in titles]
    one_end, other_network = [], []
    for table in tables:
        notes += settle(table)
        header, columns = table.header, table.columns
        numbered = header is not None and heading(header.cell(columns.get("a-port", -1))) == "hcaport"
        filled = {column for row in table.rows for column, cell in enumerate(row.cells) if cell}
        unread = {column: column_name(header, column) for column in sorted(filled - {*columns.values()})}
        if unread:
            names = f"{plural_of('column', len(unread))} {listed(unread.values(), 20)}"
            notes.append(f"{(header or table.rows[0]).where}: not read, so not kept: {names}.")
        for row in table.rows:
            a, b = (_end(row, columns, side) for side in SIDES)
            if _is_of_another_network(row, columns, a, b):
                other_network.append(row.where)
            elif _is_given(a) and _is_given(b):
                with problems.collect():
                    _check(row, columns, a, b)
                    rest = tuple((name, row.cells[at]) for at, name in unread.items() if at < len(row.cells))
                    cables.append(SheetRow(a, b, _text(row, columns, "speed"), numbered, row.where, rest))
            elif _is_given(a) or _is_given(b):
                one_end.append(row.where)
            else:
                no_cable.append(row.where)
    problems.raise_any()
    notes += skipped_notes(
        {
            "with only one end": one_end,
            "of other networks": other_network,
            "with no cable": sorted(no_cable),
        }
    )
    return cables


def _is_of_another_network(row: Row, columns: Mapping[str, int], *ends: SheetEnd) -> bool:
    """What a row says of its protocol or speed counts for more than the names of its ports."""
    protocol, speed = (_text(row, columns, role).lower() for role in ("protocol", "speed"))
    if _OTHER_NETWORKS.fullmatch(heading(protocol)):
        return True
    if _INFINIBAND.search(f"{protocol} {speed}"):
        return False
    return bool(_OTHER_SPEEDS.fullmatch(speed)) or any(is_other_port(port_text(end)) for end in ends)


def _is_given(end: SheetEnd) -> bool:
    return not all(_NOTHING.fullmatch(cell.lower().strip("()")) for cell in (end.device, end.port))


def _tables(rows: Sequence[Row], chosen: Mapping[str, str]) -> list[HeadedRows]:
    """A header that comes again goes on with its table."""
    tables: dict[tuple[str, ...], HeadedRows] = {}
    table = None
    for row in rows:
        columns = None if table and _is_cable(row, table.columns) else find_columns(row, chosen)
        if columns:
            table = tables.setdefault(row.cells, HeadedRows(row, columns, []))
        elif table and not row.is_comment:
            table.rows.append(row)
    if not tables and (lettered := lettered_columns(chosen)):
        return list(_lettered(rows, lettered))
    return [table for table in tables.values() if table.rows]


def _lettered(rows: Sequence[Row], columns: dict[str, int]) -> Iterator[HeadedRows]:
    for index, row in enumerate(rows):
        if _is_cable(row, columns):
            yield HeadedRows(None, columns, list(rows[index:]))
            return


def _is_cable(row: Row, columns: Mapping[str, int]) -> bool:
    """A cable's ports hold digits and their titles seldom do, which spares most rows the search."""
    ports = [row.cell(columns.get(f"{side}-port", columns[f"{side}-device"])) for side in SIDES]
    is_titled = [heading(port) for port in ports] == ["port1", "port2"]
    return not is_titled and all(re.search("[0-9]", port) for port in ports)


def _text(row: Row, columns: Mapping[str, int], role: str) -> str:
    if role not in columns:
        return ""
    return " ".join(unicodedata.normalize("NFKC", row.cell(columns[role])).split())


def _end(row: Row, columns: Mapping[str, int], side: str) -> SheetEnd:
    device, port, hca, rack, u, kind, slot, cage, location = (
        _text(row, columns, f"{side}-{what}")
        for what in ("device", "port", "hca", "rack", "u", "type", "slot", "cage", "location")
    )
    port = port.removeprefix("'")
    if not port and (parts := device_and_port(device)):
        device, port = parts
    if cage and port:
        port = f"{cage}/{port}" if cage.isdigit() else f"{cage}P{port}"
    if location:
        place, unit = rack_and_unit(location)
        rack, u = rack or place, u or unit
    cell = row.cell_name(columns.get(f"{side}-port", columns[f"{side}-device"]))
    return SheetEnd(device, port, hca, rack, u, kind.lower(), cell, slot or _text(row, columns, "slot"))


def _check(row: Row, columns: Mapping[str, int], *ends: SheetEnd) -> None:
    problems = Problems()
    for side, end in zip(SIDES, ends, strict=True):
        port = end.port.removeprefix(f"{end.device} ")
        cell = row.cell_name(columns[f"{side}-device"])
        if not end.device:
            problems.add(row.where, f"cell {cell} names no device", "Fill it in; unmerge merged cells first.")
        elif not plain_name(end.device):
            hint = "Write the host name, which has Latin letters or digits."
            problems.add(row.where, f"{quoted(end.device)} in cell {cell} cannot be a device's name", hint)
        elif not port:
            problems.add(row.where, f"cell {end.cell} gives no port of {quoted(end.device)}", "Fill it in.")
        elif columns.get(f"{side}-port") in row.dates or _DATE.fullmatch(port[:80]):
            hint = (
                "A spreadsheet turns `1/2` into a date. Format the column as text, and type the port again."
            )
            problems.add(row.where, f"cell {end.cell} holds the date {quoted(port)}, not a port", hint)
        elif not re.search("[0-9]", port):
            hint = "Write a port as `21`, `Port 21`, `16/2`, `sw1p1`, `Blade 1_Port 1/3` or `mlx5_0`."
            problems.add(row.where, f"{quoted(port)} in cell {end.cell} is not a port", hint)
    problems.raise_any()
