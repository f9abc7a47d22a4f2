"""Paper carries its issue's stamp, and the review's pages agree with each other."""

import io
import json
import shutil

import openpyxl
import pypdfium2

import ibgen
from ibgen.change.documents import change_files, review_text
from ibgen.change.highlights import highlights
from ibgen.change.review import review_data
from tests.change.support import SMALL, changed, edited, issued, servers
from tests.support import ROOT, contents, output, write_inventory


def footers(content):
    return [sheet.oddFooter.left.text or "" for sheet in openpyxl.load_workbook(io.BytesIO(content))]


def test_every_page_of_an_issue_carries_the_name_of_its_folder(tmp_path):
    issued(tmp_path, SMALL)
    path = issued(tmp_path, edited(SMALL, nodes__cpu__names="c[001-007]"), "-o", tmp_path / "change")
    stamp = max(folder.name for folder in (tmp_path / "pod.changes").iterdir())
    assert stamp.startswith("0002-")
    plan = ibgen.plan(ibgen.load(path))
    files = {**ibgen.render(plan, ["summary.md", "report/index.html", "order", "labels/labels.pdf"])}
    files |= {name: content for name, content in contents(tmp_path).items() if name.startswith("change/")}
    files["schedule.xlsx"] = output(plan, "cabling/cable-schedule.xlsx")
    for name, content in files.items():
        if name.endswith((".md", ".html")):
            assert stamp in content.decode(), name
        elif name.endswith(".xlsx"):
            assert all(stamp in footer for footer in footers(content)), name
        elif name.endswith(".pdf"):
            assert all(
                stamp in page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(content)
            )
    assert json.loads(files["change/review.json"])["stamp"] == stamp
    shutil.rmtree(tmp_path / "pod.changes")
    assert ibgen.plan(ibgen.load(path)).stamp == stamp[5:]
    assert not ibgen.plan(ibgen.load(write_inventory(tmp_path, SMALL))).stamp


def test_a_lock_of_format_1_has_the_stamp_of_its_last_folder(tmp_path):
    shutil.copytree(ROOT / "tests" / "compatibility" / "v1", tmp_path / "v1")
    (folder := tmp_path / "v1" / "hall.changes" / "0003-0123abcd").mkdir(parents=True)
    (folder / "review.md").write_text("")
    assert ibgen.plan(ibgen.load(tmp_path / "v1" / "hall.yaml")).stamp == "0003-0123abcd"


def test_the_review_has_the_cost_the_racks_and_the_moves_by_switch():
    order = {"currency": "USD", "parts": {"MQM8700-HS2F": {"price": 9000}}}
    before = servers(
        8, leaf={"model": "qm8700", "down": 4, "up": 4, "racks": "L"}, spine={"count": 1, "racks": "S"}
    )
    review = changed(before, edited(before, fabrics__compute__spine__count=2, order=order))
    data = review_data(review)
    assert (data["cost"]["amount"], data["racks"]["S"]) == (9000, [1, 2, 3])
    assert data["moves_by_switch"] == [
        {"from": "compute-spine-p01-01", "to": "compute-spine-p01-02", "links": 4}
    ]
    assert "9,000.00 USD" in review_text(review)
    page = next(file for file in change_files(review) if file.path == "review.html").content().decode()
    assert "Order for this change</h1>" in page
    assert "9,000.00 USD" in page


def test_the_page_marks_settings_old_ids_and_the_racks_that_hosts_leave():
    red = edited(SMALL, fabrics__compute__partitions={"red": {"pkey": "0x10", "nodes": "c001"}})
    assert {mark.kind for mark in highlights(changed(SMALL, red))} == {"setting changed"}
    review = changed(servers(2, media=["aoc"]), servers(2, media=["multimode"]))
    assert {name for mark in highlights(review) for name in mark.cables} >= review.change.old.cables.keys()
    review = changed(servers(2), edited(servers(2), nodes__cpu__names="c[001,003]"))
    (mark,) = (mark for mark in highlights(review) if mark.kind == "link removed")
    assert mark.devices == ["c002:NIC1"]
    assert review.change.old.devices["c002"].rack in mark.racks
