"""Sheets of labels as PDF.

A page is only text, boxes and one-bit images, so the file is written here, a page at a time. reportlab's
canvas would cost ten times as much for each label, and hold every page uncompressed until the last.
"""

import io
import struct
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any

import zxingcpp
from zlib_ng import zlib_ng

from ibgen.model.labels import LabelSettings, LabelSheet, LabelStock
from ibgen.model.lookup import Lookup
from ibgen.model.plan import Plan
from ibgen.outputs.labels.face import PT_PER_MM, Code, Slot, color_bar
from ibgen.outputs.labels.label import AnyLabel
from ibgen.outputs.labels.layout import FONTS, Setting, pdf_bytes, pdf_width, set_labels

#: Higher levels take several times as long, and save a tenth.
_COMPRESSION = 2
#: zxing makes a code in much less time if it makes many in a row.
_BATCH = 500
_NOTICE_COLUMNS = 90
_BITS = bytes.maketrans(b"\x00\xff", b"01")


def label_sheets(
    plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock, start: int = 1, notice: str = ""
) -> bytes:
    """`start` is the first free position of the first sheet. A `notice` gets a first page, and a comment."""
    assert stock.sheet
    pages = _pages(plan, labels, stock, start)
    if notice:
        pages = iter([_notice_page(stock.sheet, notice), *pages])
    return _document(f"{plan.name}: labels", stock.sheet, pages, notice)


def heading_slot(sheet: LabelSheet, heading: str) -> Slot | None:
    """From the page's lower left corner. None where the sheet has no margin to print in."""
    if sheet.top_mm < 9:
        return None
    width = (sheet.width_mm - 20) * PT_PER_MM
    return Slot(
        10 * PT_PER_MM, (sheet.height_mm - 7.5) * PT_PER_MM, width, min(7, width / pdf_width(heading, False))
    )


def _pages(plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock, start: int) -> Iterator[str]:
    sheet = stock.sheet
    assert sheet
    count = max(1, -(-(start - 1 + len(labels)) // sheet.positions))
    marks = [plan.name, f"{stock.name} (geometry assumed)" if stock.assumed else stock.name, "print at 100%"]
    if plan.stamp:
        marks.insert(1, f"issued {plan.stamp}")
    if plan.floor.assumed:
        marks.append("floor plan assumed")
    if plan.draft:
        marks.append("DRAFT: not issued")
    places = [_face_origins(stock, plan.labels, index) for index in range(sheet.positions)]
    drawings = _drawings(plan, labels, stock)
    for number in range(1, count + 1):
        free = places[start - 1 :] if number == 1 else places
        # The last page asks for all that are left, which brings out the refusal of any that do not fit.
        own = list(islice(drawings, len(free)) if number < count else drawings)
        page = [
            f"q {face} cm\n{drawing}Q" for faces, drawing in zip(free, own, strict=False) for face in faces
        ]
        heading = " | ".join([f"Sheet {number} of {count}", *marks])
        if slot := heading_slot(sheet, heading):
            page.insert(
                0, f"BT /F0 {slot.size:.2f} Tf {slot.x:.3f} {slot.y:.3f} Td({_escaped(heading)})Tj ET"
            )
        yield "\n".join(page)


def _notice_page(sheet: LabelSheet, notice: str) -> str:
    lines = "".join(f"({_escaped(line)})Tj T*\n" for line in textwrap.wrap(notice, _NOTICE_COLUMNS))
    return f"BT /F1 10 Tf 14 TL 40 {sheet.height_mm * PT_PER_MM - 60:.0f} Td\n{lines}ET"


def _drawings(plan: Plan, labels: Sequence[AnyLabel], stock: LabelStock) -> Iterator[str]:
    """What each face of each label shows."""
    forms, settings = Lookup(_form), set_labels(plan, labels, stock)
    while batch := list(islice(settings, _BATCH)):
        codes = {label.code for label, setting, _ in batch if setting.code}
        symbols = {code: _symbol(code) for code in codes}
        for label, setting, texts in batch:
            whole = "".join(texts)
            if "(" in whole or ")" in whole or "\\" in whole:
                texts = tuple(map(_escaped, texts))
            drawing = forms[setting] % texts
            if label.colors:
                drawing += _bar(color_bar(stock), label.colors)
            if setting.code:
                side, rows = symbols[label.code]
                drawing = f"{drawing}{_symbol_start(setting.code, side)}{rows}>\nEI\n"
            yield drawing


def _face_origins(stock: LabelStock, settings: LabelSettings, index: int) -> list[str]:
    """For each face of a label, the matrix that puts the origin at its top left corner."""
    assert stock.sheet
    left_mm, top_mm = stock.sheet.corner_mm(index)
    matrices = []
    for face in stock.faces:
        x_mm = left_mm + settings.offset_x_mm + face.x_mm + (stock.face_width_mm if face.turned else 0)
        y_mm = top_mm + settings.offset_y_mm + face.y_mm + (stock.face_height_mm if face.turned else 0)
        turn = "-1 0 0 -1" if face.turned else "1 0 0 1"
        matrices.append(f"{turn} {x_mm * PT_PER_MM:.2f} {(stock.sheet.height_mm - y_mm) * PT_PER_MM:.2f}")
    return matrices


def _form(setting: Setting) -> str:
    """The operators of a setting's text, with a `%` field for each text."""
    lines = []
    for line in setting.lines:
        if line:
            slot, size, bold = line
            lines.append(f"/F{bold:d} {size:g} Tf 1 0 0 1 {slot.x:g} {-slot.y:g} Tm(%s)Tj\n")
        else:
            lines.append("%s")
    return f"BT\n{''.join(lines)}ET\n"


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")


@lru_cache(maxsize=256)
def _bar(box: tuple[float, float, float, float], colors: tuple[str, ...]) -> str:
    """A part for each color, from the top. The outline shows white too."""
    inset = 0.2
    left, top, width, height = box[0] + inset, box[1] + inset, box[2] - 2 * inset, box[3] - 2 * inset
    each = height / len(colors)
    parts = []
    for number, rgb in enumerate(colors, 1):
        fill = " ".join(f"{value / 255:.3f}" for value in bytes.fromhex(rgb))
        parts.append(f"{fill} rg {left:.2f} {-top - number * each:.2f} {width:.2f} {each:.2f} re B")
    return f"q {2 * inset} w {' '.join(parts)} Q\n"


def _symbol(text: str) -> tuple[int, str]:
    """A Data Matrix code's side, and its rows in hex, each filled up to whole bytes. A dark module is 0."""
    barcode = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.DataMatrix, force_square=True)
    image: Any = barcode.to_image(add_quiet_zones=False)
    pixels = memoryview(image)
    side = len(pixels)
    fill = b"\xff" * (-side % 8)
    bits = (fill.join(struct.unpack(f"{side}s" * side, pixels)) + fill).translate(_BITS)
    return side, int(bits, 2).to_bytes(len(bits) // 8).hex()


@cache
def _symbol_start(code: Code, side: int) -> str:
    return (
        f"{code.side:.2f} 0 0 {code.side:.2f} {code.x:.2f} {-code.y - code.side:.2f} cm\n"
        f"BI /W {side} /H {side} /IM true /BPC 1 /F /AHx ID "
    )


def _document(title: str, sheet: LabelSheet, pages: Iterable[str], notice: str) -> bytes:
    """It is the same bytes every time, and asks the viewer not to scale it in print."""
    file = io.BytesIO()
    file.write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    if notice:
        file.write(f"%ibgen: {' '.join(notice.split())}\n".encode())
    offsets: dict[int, int] = {}

    def add(number: int, entries: str, stream: bytes = b"") -> None:
        offsets[number] = file.tell()
        body = b"\nstream\n%s\nendstream" % stream if stream else b""
        file.write(b"%d 0 obj\n<< %s >>%s\nendobj\n" % (number, entries.encode("cp1252"), body))

    # Objects 1 to 5 are the catalog, the page tree, the description and the fonts.
    add(1, "/Type /Catalog /Pages 2 0 R /ViewerPreferences << /PrintScaling /None >>")
    add(3, f"/Author (ibgen) /Title ({_escaped(title)})")
    for number, font in enumerate(FONTS, 4):
        add(number, f"/Type /Font /Subtype /Type1 /BaseFont /{font} /Encoding /WinAnsiEncoding")
    shared = (
        f"/Parent 2 0 R /MediaBox [0 0 {sheet.width_mm * PT_PER_MM:.4f} {sheet.height_mm * PT_PER_MM:.4f}]"
        " /Resources << /Font << /F0 4 0 R /F1 5 0 R >> >>"
    )
    kids: list[str] = []
    for page in pages:
        number = 6 + 2 * len(kids)
        stream = zlib_ng.compress(pdf_bytes(page), _COMPRESSION)
        add(number, f"/Type /Page {shared} /Contents {number + 1} 0 R")
        add(number + 1, f"/Filter /FlateDecode /Length {len(stream)}", stream)
        kids.append(f"{number} 0 R")
    add(2, f"/Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}]")
    table, size = file.tell(), len(offsets) + 1
    file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
    file.writelines(b"%010d 00000 n \n" % offsets[number] for number in range(1, size))
    file.write(b"trailer\n<< /Size %d /Root 1 0 R /Info 3 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, table))
    return file.getvalue()
