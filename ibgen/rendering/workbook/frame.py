"""The parts of an xlsx file around its sheets, which openpyxl writes: tabs, styles and package."""

import io
import re
import zipfile
from collections.abc import Iterator
from copy import copy
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.filters import AutoFilter
from openpyxl.writer.excel import ExcelWriter

from ibgen.rendering.files import WRITTEN_AT
from ibgen.rendering.workbook import Style

_STYLES = "xl/styles.xml"
_FIRST_FONT = b'<font><name val="Arial"/><family val="2"/><sz val="10"/></font>'
_LINE = Side(style="thin", color="FF999999")
#: Above the numbers that openpyxl gives to the cells' own formats.
_FIRST_STAND_IN = 200


class Frame:
    def __init__(self) -> None:
        self._book: Any = Workbook()
        self._book.properties.creator = "ibgen"
        self._book.properties.created = self._book.properties.modified = WRITTEN_AT
        self._scratch = self._book.worksheets[0]
        self._book.remove(self._scratch)
        self._cells: dict[Style, int] = {}
        self._stand_ins: dict[str, int] = {}

    def cell_id(self, style: Style) -> int:
        if style not in self._cells:
            self._cells[style] = _styled(Cell(self._scratch, row=1, column=1), style).style_id
        return self._cells[style]

    def stand_in_id(self, text: str) -> int:
        """The conditional format that shows this text in place of any value."""
        if text not in self._stand_ins:
            code = ";".join(["".join(f"\\{char}" for char in text)] * 4)
            shown = NumberFormat(_FIRST_STAND_IN + len(self._stand_ins), code)
            self._stand_ins[text] = self._book._differential_styles.add(DifferentialStyle(numFmt=shown))
        return self._stand_ins[text]

    def add_tab(self, name: str, filtered: str, printed: str, heading_rows: int, hidden: bool) -> str:
        """Each range is as `A1:C9`, or empty. Gives the path for the sheet's XML."""
        # A new worksheet takes openpyxl a millisecond, and only its name and ranges are written.
        tab: Any = copy(self._scratch)
        tab._WorkbookChild__title = name
        tab.auto_filter = AutoFilter(filtered or None)
        tab.sheet_state = "hidden" if hidden else "visible"
        if printed:
            tab.print_area = printed
        if heading_rows:
            tab.print_title_rows = f"1:{heading_rows}"
        self._book._sheets.append(tab)
        return f"xl/worksheets/sheet{len(self._book._sheets)}.xml"

    def parts(self) -> Iterator[tuple[str, bytes]]:
        """Every part but the sheets. `Workbook.save` would stamp them with the clock."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            _FrameWriter(self._book, archive).write_data()
        with zipfile.ZipFile(buffer) as archive:
            for path in sorted(archive.namelist()):
                xml = archive.read(path)
                if path == _STYLES:
                    # Column widths count in the first font. Calibri has wider stand-ins where it is missing.
                    xml = re.sub(rb"<font>.*?</font>", _FIRST_FONT, xml, count=1)
                yield path, xml


class _FrameWriter(ExcelWriter):
    def write_worksheet(self, ws: Any) -> None:
        """Only announce it. openpyxl would pass each of hundreds of sheets through a temporary file."""
        self.manifest.append(ws)


def _styled(cell: Cell, style: Style) -> Cell:
    cell.font = Font(name="Arial", size=style.size_pt, bold=style.bold, color=f"FF{style.color}")
    cell.alignment = Alignment(
        horizontal=style.align,
        vertical="top" if style.top else "center",
        wrap_text=style.wrap,
        shrink_to_fit=style.shrink,
    )
    cell.number_format = style.number_format
    if style.align == "right" and style.number_format != "@":
        cell.number_format += "_)"  # a gap, so that a number does not run into the text on its right
    if style.fill:
        cell.fill = PatternFill("solid", fgColor=f"FF{style.fill}")
    if style.border:
        cell.border = Border(left=_LINE, right=_LINE, top=_LINE, bottom=_LINE)
    return cell
