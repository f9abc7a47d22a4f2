"""Assemble an xlsx file: openpyxl writes the workbook and its styles, and the sheets are set into it."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, partial
from html import escape
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.writer.excel import ExcelWriter

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed
from ibgen.reading.tables import column_letter
from ibgen.rendering.files import WRITTEN_AT
from ibgen.rendering.workbook import Sheet, Style
from ibgen.rendering.workbook.rows import Body, RowWriter

MAX_ROWS = 1_048_576
_MAX_NAME = 31
_MAX_BREAKS = 1023
_MAX_FOOTER = 100
_STYLES = "xl/styles.xml"
_FIRST_FONT = b'<font><name val="Arial"/><family val="2"/><sz val="10"/></font>'
_LINE = Side(style="thin", color="FF999999")


def write_workbook(sheets: Iterable[Sheet]) -> bytes:
    book = Workbook()
    book.properties.creator = "ibgen"
    book.properties.created = book.properties.modified = WRITTEN_AT
    scratch = book.worksheets[0]
    style_id = cache(partial(_style_id, scratch))
    writer = RowWriter(style_id)
    bodies = [(sheet, writer.body(sheet)) for sheet in sheets]
    openings = [_opening(sheet, body, style_id) for sheet, body in bodies]
    names = _tab_names(sheet.name for sheet, _ in bodies)
    tabs = {sheet.name: name for (sheet, _), name in zip(bodies, names, strict=True)}
    book.remove(scratch)
    for (sheet, body), name in zip(bodies, names, strict=True):
        tab = book.create_sheet(name)
        tab.auto_filter.ref = _filtered(sheet, body) or None
        if sheet.first_row > 1:
            tab.print_title_rows = f"1:{sheet.first_row - 1}"
        if any(column.fill_in for column in sheet.columns):
            tab.print_area = f"A1:{column_letter(body.printed - 1)}{len(body.xml)}"
        if len(body.xml) > MAX_ROWS:
            message = f"this sheet needs {len(body.xml):,} rows, and a workbook holds {MAX_ROWS:,}"
            raise refusal(Where(name), message, "Build the CSV files alone, with --only.")
    parts = {path: [content] for path, content in _frame(book).items()}
    # Column widths count in the first font. Calibri, the default, has wider stand-ins where it is missing.
    parts[_STYLES] = [re.sub(rb"<font>.*?</font>", _FIRST_FONT, parts[_STYLES][0], count=1)]
    for number, (sheet, body) in enumerate(bodies, 1):
        opening, closing = openings[number - 1], _closing(sheet, body, tabs)
        parts[f"xl/worksheets/sheet{number}.xml"] = [opening.encode(), *body.xml, closing.encode()]
    return _zipped(parts)


def _style_id(scratch: Worksheet, style: Style) -> int:
    cell = Cell(scratch, row=1, column=1)
    cell.font = Font(name="Arial", size=style.size_pt, bold=style.bold, color=f"FF{style.color}")
    cell.alignment = Alignment(
        horizontal=style.align,
        vertical="top" if style.top else "center",
        wrap_text=style.wrap,
        shrink_to_fit=style.shrink,
    )
    # `_)` leaves a gap, so that a number does not run into the text on its right.
    padded = style.align == "right" and style.number_format != "@"
    cell.number_format = style.number_format + "_)" * padded
    if style.fill:
        cell.fill = PatternFill("solid", fgColor=f"FF{style.fill}")
    if style.border:
        cell.border = Border(left=_LINE, right=_LINE, top=_LINE, bottom=_LINE)
    return cell.style_id


def _tab_names(wanted: Iterable[str]) -> list[str]:
    taken = {"history"}  # Excel keeps this name for itself
    names = []
    for text in wanted:
        stem = re.sub(r"[^\w .,+()-]", "-", text).strip() or "Sheet"
        name, copy = stem[:_MAX_NAME], 1
        while name.lower() in taken:
            copy += 1
            name = f"{stem[: _MAX_NAME - len(str(copy)) - 3]} ({copy})"
        taken.add(name.lower())
        names.append(name)
    return names


def _frame(book: Workbook) -> dict[str, bytes]:
    """Every part but the sheets. `Workbook.save` would stamp them with the clock."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        _FrameWriter(book, archive).write_data()
    with zipfile.ZipFile(buffer) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class _FrameWriter(ExcelWriter):
    def write_worksheet(self, ws: Any) -> None:
        """Only announce it. openpyxl would pass each of hundreds of sheets through a temporary file."""
        self.manifest.append(ws)


def _opening(sheet: Sheet, body: Body, style_id: Callable[[Style], int]) -> str:
    """A sheet's XML before its rows."""
    down, across = sheet.first_row - 1, sheet.frozen_columns
    corner = "bottomRight" if down and across else "bottomLeft" if down else "topRight"
    splits = "".join(f'{axis}Split="{count}" ' for axis, count in (("x", across), ("y", down)) if count)
    first = f"{column_letter(across)}{down + 1}"
    pane = splits and f'<pane {splits}topLeftCell="{first}" activePane="{corner}" state="frozen"/>'
    widths = []
    for number, (column, width) in enumerate(zip(sheet.columns, body.widths, strict=True), 1):
        look = f' style="{style_id(column.style)}"' if column.fill_in else ""
        widths.append(f'<col min="{number}" max="{number}" width="{width:g}"{look} customWidth="1"/>')
    return (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="{_extent(body)}"/>'
        f'<sheetViews><sheetView showGridLines="0" workbookViewId="0">{pane}</sheetView></sheetViews>'
        f'<sheetFormatPr defaultRowHeight="15"/>{_group("cols", widths)}<sheetData>'
    )


def _closing(sheet: Sheet, body: Body, tabs: Mapping[str, str]) -> str:
    """A sheet's XML after its rows. The format fixes the order of these elements."""
    filtered = _filtered(sheet, body)
    links = (f'<hyperlink ref="{cell}" location="\'{tabs[name]}\'!A1"/>' for cell, name in body.links)
    orientation = "landscape" if sheet.landscape else "portrait"
    # In a footer `&` starts a code: left, right, the sheet's name, the page and the number of pages.
    text = "".join(filter(str.isprintable, sheet.footer))[:_MAX_FOOTER].replace("&", "&&")
    footer = escape(f"&L{text}&R&A, page &P of &N")
    breaks = [f'<brk id="{row}" max="16383" man="1"/>' for row in body.breaks[:_MAX_BREAKS]]
    return "".join(
        (
            "</sheetData>",
            filtered and f'<autoFilter ref="{filtered}"/>',
            _group("mergeCells", (f'<mergeCell ref="{cells}"/>' for cells in body.merged)),
            _group("dataValidations", _drop_downs(sheet, body)),
            _group("hyperlinks", links),
            '<printOptions horizontalCentered="1"/>',
            '<pageMargins left="0.35" right="0.35" top="0.45" bottom="0.65" header="0.2" footer="0.3"/>',
            f'<pageSetup orientation="{orientation}" fitToWidth="1" fitToHeight="0"/>',
            f'<headerFooter scaleWithDoc="0"><oddFooter>{footer}</oddFooter></headerFooter>',
            _group("rowBreaks", breaks, f' count="{len(breaks)}" manualBreakCount="{len(breaks)}"'),
            # Without this, Excel flags every port such as `16` or `1/2` as a number stored as text.
            f'<ignoredErrors><ignoredError sqref="{_extent(body)}" numberStoredAsText="1"',
            ' twoDigitTextYear="1"/></ignoredErrors></worksheet>',
        )
    )


def _drop_downs(sheet: Sheet, body: Body) -> Iterator[str]:
    for index, column in enumerate(sheet.columns):
        if column.choices and len(body.xml) >= sheet.first_row:
            letter = column_letter(index)
            advice = escape(f"Choose {listed(column.choices, last='or')}.")
            yield (
                f'<dataValidation type="list" allowBlank="1" showErrorMessage="1" error="{advice}"'
                f' sqref="{letter}{sheet.first_row}:{letter}{len(body.xml)}">'
                f'<formula1>"{escape(",".join(column.choices))}"</formula1></dataValidation>'
            )


def _group(tag: str, items: Iterable[str], attributes: str = "") -> str:
    """Excel refuses a file that has one of these with nothing in it."""
    content = "".join(items)
    return content and f"<{tag}{attributes}>{content}</{tag}>"


def _extent(body: Body) -> str:
    return f"A1:{column_letter(len(body.widths) - 1)}{max(1, len(body.xml))}"


def _filtered(sheet: Sheet, body: Body) -> str:
    if not (sheet.has_header and sheet.filters):
        return ""
    return f"A{sheet.first_row - 1}:{column_letter(len(body.widths) - 1)}{len(body.xml) - sheet.total_rows}"


def _zipped(parts: Mapping[str, list[bytes]]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(parts):
            member = zipfile.ZipInfo(path, WRITTEN_AT.timetuple()[:6])
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, b"".join(parts[path]), zipfile.ZIP_DEFLATED, compresslevel=2)
    return buffer.getvalue()
