"""LibreOffice opens each workbook, prints it and recalculates the order."""

import re
from dataclasses import replace

import pypdfium2
import pytest

import ibgen
from ibgen.outputs.cabling.faces import Faces
from ibgen.outputs.cabling.kits import chosen_kits, kit_files
from ibgen.outputs.cabling.pulling import CableLists, pull_sheet
from ibgen.outputs.cabling.pulls import pulls, pulls_by_rack
from ibgen.outputs.cabling.rack_pack import rack_files
from ibgen.outputs.order.sheets import order_sheets
from ibgen.rendering.workbook import workbook_bytes
from tests.sheets.reading import book, convert, table
from tests.support import case_plan, output, plan_of

CONVENTIONS = """\
version: 1
name: hall
sheets: {length_unit: ft}
labels: {number: "ML-{a_rack}-{sequence:03}", rail_colors: {0: blue, 1: orange}}
site:
  rows: [{racks: "A[01-06]", y_m: 0}]
nodes:
  gpu: {names: dgx01, model: dgx-h100, racks: A01}
fabrics:
  compute:
    topology: rail-optimized
    leaf: {model: qm9700, racks: A04, up: 2, down: 2}
    spine: {model: qm9700, racks: A06}
    panels: [leaf-spine]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("office")


@pytest.fixture(scope="module")
def printed(folder, small):
    """The pages of each workbook, by name."""
    files = ibgen.render(case_plan("xdr-128"), only=["cabling", "order"])
    files |= {file.path: file.content() for file in rack_files(small, ["A1"])}
    paths = []
    for name in (name for name in files if name.endswith(".xlsx")):
        paths.append(folder / name.rpartition("/")[2])
        paths[-1].write_bytes(files[name])
    return {pdf.stem: list(pypdfium2.PdfDocument(pdf)) for pdf in convert(folder, "pdf", *paths)}


def text_of(page):
    return page.get_textpage().get_text_range()


def test_every_page_has_its_title_mark_and_number(printed):
    assert set(printed) == {"cable-schedule", "patch-panels", "rack-elevations", "order", "rack-A1"}
    for name, pages in printed.items():
        for number, text in enumerate(map(text_of, pages), 1):
            assert ("small, phase 1 of 2: " if name == "rack-A1" else "xdr-128: ") in text
            assert "DRAFT" in text
            assert f"page {number} of {len(pages)}" in text
            assert "##" not in text


def test_the_pull_list_prints_every_cable_under_its_header_at_a_legible_size(printed):
    pages = [page for page in printed["cable-schedule"] if "Pull list, page" in text_of(page)]
    assert len(pages) > 1
    found = set()
    for page in pages:
        text = page.get_textpage()
        assert "From device" in text_of(page)
        ids = re.findall(r"^\w{3}-\w{3}", text_of(page), re.MULTILINE)
        found.update(ids)
        index, _ = text.search(ids[0]).get_next()
        assert pypdfium2.raw.FPDFText_GetFontSize(text, index) >= 7
    assert set(case_plan("xdr-128").cables) <= found


def test_the_sites_widest_sheets_print_large_enough_for_an_aisle(folder):
    plan = case_plan("site")
    cables = {cable.part: cable.id for cable in plan.cables.values()}.values()
    faces = Faces(plan).sheets(["A09"])[-1]
    sheets = [pull_sheet(plan, cables), replace(faces, rows=list(faces.rows)[:10])]
    (folder / "wide.xlsx").write_bytes(workbook_bytes([*sheets, *order_sheets(plan, plan.required)]))
    pages = list(pypdfium2.PdfDocument(convert(folder, "pdf", folder / "wide.xlsx")[0]))
    for page, word in zip(pages, ("MFP7E10", "17/1", "MQM9700"), strict=False):
        text = page.get_textpage()
        assert pypdfium2.raw.FPDFText_GetFontSize(text, text.search(word).get_next()[0]) >= 8
    assert len(pages) == 4


def test_lists_with_numbers_feet_and_rail_colors_print_whole_names_at_8_points(folder):
    plan = plan_of(folder, CONVENTIONS)
    listing, lists = pulls(plan), CableLists(plan)
    (kit,) = (file for file in kit_files(plan, chosen_kits(plan, ["A01"])) if file.path.endswith(".xlsx"))
    paths = [folder / "kit.xlsx", folder / "list.xlsx"]
    paths[0].write_bytes(kit.content())
    paths[1].write_bytes(workbook_bytes([lists.by_bundle(listing, "Pull list")]))
    for pdf, tab, wanted in zip(
        convert(folder, "pdf", *paths), ("Cables", "Pull list"), (8, len(listing)), strict=True
    ):
        pages = [page for page in pypdfium2.PdfDocument(pdf) if f"{tab}, page" in text_of(page)]
        rows = {line.split()[0]: line.split() for page in pages for line in text_of(page).splitlines()}
        shown = [pull for pull in listing if pull.name in rows]
        assert len(shown) == wanted
        for pull in shown:
            names = {plan.numbers[pull.name], pull.near.device, pull.far.device, pull.cable.part}
            assert names <= set(rows[pull.name])
        assert "Hidden to fit the page: " in text_of(pages[0])
        text = pages[0].get_textpage()
        assert pypdfium2.raw.FPDFText_GetFontSize(text, text.search("ML-A01").get_next()[0]) >= 8
    assert table(book(paths[1].read_bytes())["Pull list"])[0]["To module"] == "MMA4Z00-NS"


def test_a_racks_list_prints_one_line_a_cable_and_names_a_device_once_a_page(folder):
    plan = case_plan("site")
    listing = pulls_by_rack(plan, pulls(plan))["A09"]
    (folder / "rack.xlsx").write_bytes(workbook_bytes([CableLists(plan).by_device(listing, "A09")]))
    pages = list(pypdfium2.PdfDocument(convert(folder, "pdf", folder / "rack.xlsx")[0]))
    assert len(pages) <= len(listing) / 26
    by_name = {pull.name: pull for pull in listing}
    for page in pages[:16]:  # the leaves; trunks follow
        rows = [line.split() for line in text_of(page).splitlines() if line[:7] in by_name]
        devices = [by_name[row[0]].near.device for row in rows]
        assert [row[2] for row in rows if row[2] in devices] == list(dict.fromkeys(devices))
        assert all(by_name[row[0]].cable.part in row for row in rows)
        text = page.get_textpage()
        assert pypdfium2.raw.FPDFText_GetFontSize(text, text.search(rows[0][0]).get_next()[0]) >= 8


def test_every_page_of_faces_names_its_switch(printed):
    faces = [text for text in map(text_of, printed["patch-panels"]) if " faces" in text]
    assert len(faces) > 2
    assert all(re.search(r", rack \w+ U\d+: ports", text) for text in faces)


def test_the_formulas_follow_a_buyers_edits(folder, small):
    content = output(small, "order/order.xlsx")
    # Saving with openpyxl drops the stored results, so LibreOffice must work them out.
    book(content, values=False).save(folder / "plain.xlsx")
    edited = book(content, values=False)
    next(row for row in edited["Totals"] if row[0].value == "cable")[1].value = 75
    next(row for row in edited["Order"] if row[1].value == "MFP7E10-N003")[7].value = 100
    edited.save(folder / "edited.xlsx")
    paths = convert(folder, "xlsx", folder / "plain.xlsx", folder / "edited.xlsx")
    plain, edited = (book(path.read_bytes()) for path in paths)
    for name in ("Order", "Totals"):
        assert table(plain[name]) == table(book(content)[name])
    rows = table(edited["Order"])
    assert [(r["Spares"], r["Amount (EUR)"]) for r in rows if r["Part"] == "MFP7E10-N003"] == [(3, 700)]
    assert (rows[-1]["Description"], rows[-1]["Amount (EUR)"]) == ("Total (lines with no price: 3)", 43401)
