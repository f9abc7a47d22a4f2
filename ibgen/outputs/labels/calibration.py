"""Test prints that show whether printer and stock agree."""

import io

from reportlab.pdfgen.canvas import Canvas

from ibgen.model.labels import LabelSettings, LabelStock
from ibgen.model.plan import Plan
from ibgen.model.words import figure
from ibgen.outputs.labels.face import PT_PER_MM
from ibgen.outputs.labels.layout import FONTS
from ibgen.outputs.labels.pdf import heading_slot

_RULER_MM = 100


def calibration_pages(plan: Plan) -> bytes:
    """A page for each sheet stock in use: every label's outline and position number, and a ruler."""
    settings = plan.labels
    buffer = io.BytesIO()
    canvas = Canvas(buffer, invariant=True, pageCompression=True)
    canvas.setTitle(f"{plan.name}: label calibration")
    canvas.setAuthor("ibgen")
    canvas.setViewerPreference("PrintScaling", "None")
    offsets = f"offset_x_mm {figure(settings.offset_x_mm)}, offset_y_mm {figure(settings.offset_y_mm)}"
    advice = "print at 100% on plain paper, and hold it against a sheet of labels"
    stocks = [settings.stock, settings.flat_stock, *([settings.port_stock] if plan.panels else [])]
    for stock in dict.fromkeys(stocks):
        name = f"{stock.name} (geometry assumed)" if stock.assumed else stock.name
        _start_page(canvas, stock, f"Calibration | {name} | {offsets} | {advice}")
        _outlines(canvas, stock, settings)
        _ruler(canvas)
        canvas.showPage()
    canvas.save()
    return buffer.getvalue()


def _start_page(canvas: Canvas, stock: LabelStock, heading: str) -> None:
    sheet = stock.sheet
    assert sheet
    canvas.setPageSize((sheet.width_mm * PT_PER_MM, sheet.height_mm * PT_PER_MM))
    if slot := heading_slot(sheet, heading):
        canvas.setFont(FONTS[0], slot.size)
        canvas.drawString(slot.x, slot.y, heading)


def _outlines(canvas: Canvas, stock: LabelStock, settings: LabelSettings) -> None:
    sheet = stock.sheet
    assert sheet

    def box(x_mm: float, y_mm: float, width_mm: float, height_mm: float) -> None:
        corner = (x_mm, sheet.height_mm - y_mm - height_mm)
        canvas.rect(*(mm * PT_PER_MM for mm in (*corner, width_mm, height_mm)))

    canvas.setLineWidth(0.4)
    canvas.setFont(FONTS[1], 10)
    inset_mm = stock.margin_mm
    for index in range(sheet.positions):
        left_mm, top_mm = sheet.corner_mm(index)
        left_mm, top_mm = left_mm + settings.offset_x_mm, top_mm + settings.offset_y_mm
        canvas.setDash([])
        box(left_mm, top_mm, stock.width_mm, stock.height_mm)
        canvas.setDash([1, 2])
        for face in stock.faces:
            x_mm, y_mm = left_mm + face.x_mm, top_mm + face.y_mm
            width_mm, height_mm = stock.face_width_mm, stock.face_height_mm
            box(x_mm + inset_mm, y_mm + inset_mm, width_mm - 2 * inset_mm, height_mm - 2 * inset_mm)
            middle_x, middle_y = x_mm + width_mm / 2, sheet.height_mm - y_mm - height_mm / 2
            canvas.drawCentredString(middle_x * PT_PER_MM, middle_y * PT_PER_MM - 3.5, str(index + 1))
    canvas.setDash([])


def _ruler(canvas: Canvas) -> None:
    left, bottom = 10 * PT_PER_MM, 7 * PT_PER_MM
    canvas.line(left, bottom, left + _RULER_MM * PT_PER_MM, bottom)
    for mm in range(_RULER_MM + 1):
        x = left + mm * PT_PER_MM
        canvas.line(x, bottom, x, bottom + (7 if mm % 10 == 0 else 5 if mm % 5 == 0 else 3))
    canvas.setFont(FONTS[0], 7)
    x = left + (_RULER_MM + 3) * PT_PER_MM
    canvas.drawString(
        x, bottom + 5, f"{_RULER_MM} mm. Solid: the label's edge. Dotted: the limit of the print."
    )
    canvas.drawString(
        x, bottom - 3, "Raise offset_x_mm to move the print right, offset_y_mm to move it down."
    )
