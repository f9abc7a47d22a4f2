"""Assemble an xlsx file. Each sheet is compressed as it is spelled, so no large one is ever held whole."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import chain, pairwise

from zlib_ng import zlib_ng

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed
from ibgen.reading.tables import column_letter
from ibgen.rendering.files import WRITTEN_AT
from ibgen.rendering.workbook import Sheet
from ibgen.rendering.workbook.frame import Frame
from ibgen.rendering.workbook.layout import Body, SheetFitter
from ibgen.rendering.workbook.rows import RowWriter

MAX_ROWS = 1_048_576
_COMPRESSION = 2
_MAX_NAME = 31
_MAX_BREAKS = 1023
_MAX_FOOTER = 100


def write_workbook(sheets: Sequence[Sheet]) -> bytes:
    names = _tab_names(sheet.name for sheet in sheets)
    tabs = {sheet.name: name for sheet, name in zip(sheets, names, strict=True)}
    frame, fitter = Frame(), SheetFitter()
    writer = RowWriter(frame.cell_id)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for sheet, name in zip(sheets, names, strict=True):
            body = fitter.body(sheet)
            if len(body.rows) > MAX_ROWS:
                message = f"this sheet needs {len(body.rows):,} rows, and a workbook holds {MAX_ROWS:,}"
                raise refusal(Where(name), message, "Build the CSV files alone, with --only.")
            opening, closing = _opening(sheet, body, frame), _closing(sheet, body, frame, tabs)
            path = frame.add_tab(
                name, _filtered(sheet, body), _printed(sheet, body), sheet.first_row - 1, sheet.hidden
            )
            _add(archive, path, chain([opening.encode()], writer.xml(body), [closing.encode()]))
        for path, xml in frame.parts():
            _add(archive, path, [xml])
    return buffer.getvalue()


def _add(archive: zipfile.ZipFile, path: str, pieces: Iterable[bytes]) -> None:
    member = zipfile.ZipInfo(path, WRITTEN_AT.timetuple()[:6])
    member.create_system, member.external_attr = 3, 0o644 << 16
    member.compress_type = zipfile.ZIP_DEFLATED
    with archive.open(member, "w") as stream:
        # zipfile has no public way to take this faster compressor. Without it, the content is the same.
        stream._compressor = zlib_ng.compressobj(_COMPRESSION, wbits=-15)  # type: ignore[attr-defined]
        stream.writelines(pieces)


def _tab_names(wanted: Iterable[str]) -> list[str]:
    """They hold nothing that XML or a formula would need escaped."""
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


def _printed(sheet: Sheet, body: Body) -> str:
    """Columns to fill in print only as far as the page has room."""
    has_fill_in = any(column.fill_in for column in sheet.columns)
    return f"A1:{column_letter(body.printed - 1)}{len(body.rows)}" if has_fill_in else ""


def _opening(sheet: Sheet, body: Body, frame: Frame) -> str:
    """A sheet's XML before its rows."""
    down, across = sheet.first_row - 1, sheet.frozen_columns
    corner = "bottomRight" if down and across else "bottomLeft" if down else "topRight"
    splits = "".join(f'{axis}Split="{count}" ' for axis, count in (("x", across), ("y", down)) if count)
    first = f"{column_letter(across)}{down + 1}"
    pane = f'<pane {splits}topLeftCell="{first}" activePane="{corner}" state="frozen"/>' if splits else ""
    widths = []
    for number, (column, width) in enumerate(zip(sheet.columns, body.widths, strict=True), 1):
        look = f' style="{frame.cell_id(column.style)}"' if column.fill_in else ""
        hidden = ' hidden="1"' if number - 1 in body.hidden else ""
        widths.append(f'<col min="{number}" max="{number}" width="{width:g}"{look}{hidden} customWidth="1"/>')
    return (
        '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f'<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><dimension ref="{_extent(body)}"/>'
        f'<sheetViews><sheetView showGridLines="0" workbookViewId="0">{pane}</sheetView></sheetViews>'
        f'<sheetFormatPr defaultRowHeight="15"/>{_group("cols", widths)}<sheetData>'
    )


def _closing(sheet: Sheet, body: Body, frame: Frame, tabs: Mapping[str, str]) -> str:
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
            f'<autoFilter ref="{filtered}"/>' if filtered else "",
            _group("mergeCells", (f'<mergeCell ref="{cells}"/>' for cells in body.merged)),
            *_dittos(sheet, body, frame),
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


def _dittos(sheet: Sheet, body: Body, frame: Frame) -> Iterator[str]:
    """Every cell keeps its value, and a rule hides repeats. So they stay right when sorted or filtered."""
    ends = [sheet.first_row - 1, *body.breaks[:_MAX_BREAKS], len(body.rows)]
    # The first row of a page shows everything.
    spans = [(above + 2, last) for above, last in pairwise(ends) if last > above + 1]
    if not (sheet.grouped_by and spans):
        return
    key = column_letter([column.title for column in sheet.columns].index(sheet.grouped_by))
    row = spans[0][0]
    for index, column in enumerate(sheet.columns):
        if column.ditto:
            own = column_letter(index)
            cells = " ".join(f"{own}{first}:{own}{last}" for first, last in spans)
            # SUBTOTAL 103 counts the cell above only if it is in view and not empty.
            rule = (
                f"AND(${key}{row}=${key}{row - 1},{own}{row}={own}{row - 1},SUBTOTAL(103,{own}{row - 1})=1)"
            )
            yield (
                f'<conditionalFormatting sqref="{cells}"><cfRule type="expression" priority="{index + 1}"'
                f' dxfId="{frame.stand_in_id(column.ditto)}"><formula>{rule}</formula></cfRule>'
                "</conditionalFormatting>"
            )


def _drop_downs(sheet: Sheet, body: Body) -> Iterator[str]:
    for index, column in enumerate(sheet.columns):
        if column.choices and len(body.rows) >= sheet.first_row:
            letter = column_letter(index)
            advice = escape(f"Choose {listed(column.choices, last='or')}.")
            yield (
                f'<dataValidation type="list" allowBlank="1" showErrorMessage="1" error="{advice}"'
                f' sqref="{letter}{sheet.first_row}:{letter}{len(body.rows)}">'
                f'<formula1>"{escape(",".join(column.choices))}"</formula1></dataValidation>'
            )


def _extent(body: Body) -> str:
    return f"A1:{column_letter(len(body.widths) - 1)}{max(1, len(body.rows))}"


def _filtered(sheet: Sheet, body: Body) -> str:
    if not (sheet.has_header and sheet.filters):
        return ""
    last = f"{column_letter(len(body.widths) - 1)}{len(body.rows) - sheet.total_rows}"
    return f"A{sheet.first_row - 1}:{last}"


def _group(tag: str, items: Iterable[str], attributes: str = "") -> str:
    """Excel refuses a file that has one of these with nothing in it."""
    content = "".join(items)
    return f"<{tag}{attributes}>{content}</{tag}>" if content else ""
