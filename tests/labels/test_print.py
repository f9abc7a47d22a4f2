"""The printed page, as a scanner and a ruler see it."""

import re
from dataclasses import replace

import pypdfium2
import pytest
import zxingcpp
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageDraw

from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import InputError
from ibgen.outputs.labels import all_labels, check_fit
from ibgen.outputs.labels.face import PT_PER_MM
from ibgen.outputs.labels.label import Label
from ibgen.outputs.labels.layout import LEAST_PT, pdf_width, set_labels, zpl_width
from ibgen.outputs.labels.pdf import label_sheets
from ibgen.outputs.labels.zpl import label_roll
from tests.support import case_data, case_plan, csv_rows, output, plan_of

STOCK = load_catalog().label_stock
SHEETS = [name for name, stock in STOCK.items() if stock.sheet and not name.endswith("-port")]
PX_PER_MM = 8


def picture(pdf, page=0):
    return pypdfium2.PdfDocument(pdf)[page].render(scale=PX_PER_MM / PT_PER_MM, grayscale=True).to_pil()


def faces(stock, index, inset_mm=0, shift_mm=(0, 0)):
    """The pixel boxes of one label's faces."""
    left, top = stock.sheet.corner_mm(index)
    for face in stock.faces:
        x, y = left + face.x_mm + shift_mm[0], top + face.y_mm + shift_mm[1]
        box = (
            x + inset_mm,
            y + inset_mm,
            x + stock.face_width_mm - inset_mm,
            y + stock.face_height_mm - inset_mm,
        )
        yield tuple(round(mm * PX_PER_MM) for mm in box)


def scanned(image, stock, index):
    return [
        code.text
        for box in faces(stock, index)
        for code in zxingcpp.read_barcodes(image.crop(box), formats=zxingcpp.BarcodeFormat.DataMatrix)
    ]


def stray_ink(image, stock, shift_mm=(0, 0)):
    """Whether anything below the page's heading is printed outside the faces' margins."""
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, image.width, 9 * PX_PER_MM), "white")
    for index in range(stock.sheet.positions):
        for box in faces(stock, index, stock.margin_mm - 0.3, shift_mm):
            draw.rectangle(box, "white")
    return image.convert("L").getextrema()[0] < 200


def test_a_page_of_the_build_scans_to_the_ids_of_the_csv():
    plan = case_plan("site")
    stock, ids = plan.labels.stock, [row["cable"] for row in csv_rows(output(plan, "labels/labels.csv"))]
    pdf = output(plan, "labels/labels.pdf")
    last = (len(ids) - 1) // 20
    assert len(pypdfium2.PdfDocument(pdf)) == last + 1
    for page in (0, last):
        image = picture(pdf, page)
        found = [code for index in range(20) for code in scanned(image, stock, index)]
        assert found == [cable for cable in ids[20 * page : 20 * page + 20] for _ in stock.faces]


@pytest.mark.parametrize("name", SHEETS)
def test_every_sheet_scans_and_keeps_its_margins(name):
    plan, stock = case_plan("xdr-128"), STOCK[name]
    labels = all_labels(plan, "cables")[-stock.sheet.positions :]
    image = picture(label_sheets(plan, labels, stock))
    for index, label in enumerate(labels):
        assert scanned(image, stock, index) == [label.code] * len(stock.faces)
    assert not stray_ink(image, stock)


@pytest.mark.parametrize("kind", ["bundles", "panels", "switches"])
def test_flat_labels_scan_to_their_names(kind):
    plan = case_plan("site")
    first = next(iter(csv_rows(output(plan, f"labels/{kind}.csv"))[0].values()))
    image = picture(output(plan, f"labels/{kind}.pdf"))
    assert scanned(image, plan.labels.flat_stock, 0) == [first]
    assert not stray_ink(image, plan.labels.flat_stock)


def test_page_text(snapshot):
    plan = case_plan("ndr-copper")
    pdf = label_sheets(plan, all_labels(plan, "cables")[:3], STOCK["letter-wrap"])
    assert pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded().splitlines() == snapshot


def test_a_part_used_sheet_starts_at_its_first_free_position():
    plan, stock = case_plan("xdr-128"), STOCK["letter-flat"]
    labels = all_labels(plan, "cables")[::2][:3]
    pdf = label_sheets(plan, labels, stock, start=29)
    first = picture(pdf)
    assert [scanned(first, stock, index) for index in (0, 27, 28, 29)] == [
        [],
        [],
        [labels[0].code],
        [labels[1].code],
    ]
    assert scanned(picture(pdf, 1), stock, 0) == [labels[2].code]


def test_offsets_move_the_print_right_and_down():
    plan = case_plan("xdr-128")
    moved = replace(plan, labels=replace(plan.labels, offset_x_mm=3, offset_y_mm=2))
    stock = plan.labels.stock
    image = picture(label_sheets(moved, all_labels(plan, "cables")[:20], stock))
    assert stray_ink(image.copy(), stock)
    assert not stray_ink(image, stock, (3, 2))


def test_the_calibration_page_numbers_every_position():
    pages = pypdfium2.PdfDocument(output(case_plan("xdr-128"), "labels/calibration.pdf"))
    assert [tuple(map(round, page.get_size())) for page in pages] == [(612, 792)] * 2
    assert " ".join(map(str, range(1, 31))) in " ".join(pages[1].get_textpage().get_text_bounded().split())


def test_the_pdf_is_the_same_every_time():
    plan = case_plan("xdr-128")
    assert output(plan, "labels/switches.pdf") == output(plan, "labels/switches.pdf")


def named(name):
    data = case_data("xdr-128")
    data["nodes"]["gpu"]["names"] = f"{name}[01-16]"
    return data


def test_the_default_stock_holds_a_long_host_name(tmp_path):
    plan = plan_of(tmp_path, named("hall2.example.com-gpu-node-00"))
    check_fit(plan)
    pages = pypdfium2.PdfDocument(output(plan, "labels/labels.pdf"))
    assert any("hall2.example.com-gpu-node-0016" in page.get_textpage().get_text_bounded() for page in pages)


def test_a_name_that_cannot_be_read_is_refused_with_a_stock_that_holds_it(tmp_path):
    data = named("a-host-with-a-name-that-goes-on-and-on-and-on-and-on-")
    for attempt in (check_fit, lambda plan: output(plan, "labels/labels.pdf")):
        with pytest.raises(
            InputError, match=r"(?s)`letter-flag` cannot hold.*goes-on.*5 pt.*letter-flag-wide"
        ):
            attempt(plan_of(tmp_path, data))
    check_fit(plan_of(tmp_path, data | {"labels": {"stock": "letter-flag-wide", "roll": "roll-flag-wide"}}))


NAMES = st.text("WMil1-+/:._ag0", min_size=1, max_size=64)


@settings(max_examples=150)
@given(st.sampled_from(list(STOCK.values())), NAMES, st.lists(NAMES, min_size=1, max_size=6))
def test_text_is_whole_and_legible_or_refused(stock, title, lines):
    label = Label(title, title, ("DRAFT", True), (tuple((line, True) for line in lines),), "", ())
    try:
        ((_, setting, texts),) = set_labels(case_plan("xdr-128"), [label], stock)
    except InputError as error:
        assert "cannot hold" in str(error)
        return
    code, placed = setting.code, setting.placed(texts)
    assert [text for *_, text in placed] == [title, "DRAFT", *lines]
    measure = pdf_width if stock.sheet else zpl_width
    right = (stock.face_width_mm - stock.margin_mm) * PT_PER_MM + 0.02
    bottom = (stock.face_height_mm - stock.margin_mm) * PT_PER_MM + 0.02
    for slot, size, bold, text in placed:
        assert size >= LEAST_PT
        assert slot.x + measure(text, bold) * size <= right
        assert slot.y + 0.22 * size <= bottom
        assert slot.x > code.x + code.side or slot.y - 0.75 * size > code.y + code.side


@pytest.mark.parametrize(("dpi", "width", "module"), [(203, 812, 4), (300, 1200, 6), (600, 2400, 13)])
def test_zpl_is_scaled_to_the_printer(dpi, width, module):
    plan = case_plan("xdr-128")
    plan = replace(plan, labels=replace(plan.labels, dpi=dpi))
    label = all_labels(plan, "cables")[0]
    zpl = "".join(label_roll(plan, [label], plan.labels.roll))
    assert f"^PW{width}^LL{dpi}" in zpl
    assert re.findall(r"\^BXN,(\d+),200,14,14,6,#\^FD(.*?)\^FS", zpl) == [(str(module), label.code)] * 2


def test_text_stays_text():
    plan, odd = case_plan("xdr-128"), r"a^XZ~JA)\(b"
    labels = [Label("A", "A", ("", False), (((odd, False),),), "", ())]
    zpl = "".join(label_roll(plan, labels, STOCK["roll-flat"]))
    assert r"^FH\^FDa\5EXZ\7EJA)\5C(b^FS" in zpl
    page = pypdfium2.PdfDocument(label_sheets(plan, labels, STOCK["a4-flat"]))[0]
    assert odd in page.get_textpage().get_text_bounded()
