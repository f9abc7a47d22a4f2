"""Marking cables on a phone, in Chromium."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import ibgen
from ibgen.model.field import Mark
from ibgen.outputs.report import marked_page
from tests.report.phone import export, mark
from tests.report.test_browser import MARKUP, crawl, find, go
from tests.support import ROOT, csv_rows, output, small

#: Stands in for a phone's decoder, which Chromium on Linux lacks, and for its camera.
CAMERA = """
window.inView = [];
window.BarcodeDetector = class {
  static getSupportedFormats = async () => ["data_matrix"];
  detect = async () => inView.map((rawValue) => ({ rawValue }));
};
navigator.mediaDevices.getUserMedia = async () => {
  const canvas = document.createElement("canvas");
  setInterval(() => canvas.getContext("2d").fillRect(0, 0, 9, 9), 50);
  return (window.stream = canvas.captureStream());
};"""


@cache
def issued():
    plan = ibgen.plan(ibgen.load(small()))
    numbers = {name: f"#IB/{number:04}" for number, name in enumerate(plan.cables, 1)}
    return replace(plan, draft=False, stamp="0123abcd", numbers=numbers)


@cache
def issued_page():
    return output(issued(), "report/index.html")


def page_of(**changes):
    return output(replace(issued(), **changes), "report/index.html") if changes else issued_page()


def rebuilt(page, content):
    Path(page.url.removeprefix("file://").partition("#")[0]).write_bytes(content)
    page.reload()


def exported(page, folder):
    return csv_rows(export(page, folder / "marks.csv").read_bytes())


def states(page, folder):
    return {row["cable"]: row["state"] for row in exported(page, folder)}


def test_marks_survive_a_reload_and_are_exported_as_text(visit, tmp_path):
    one, two, *_ = issued().cables
    page = visit(page_of(), "phone", timezone_id="America/St_Johns")
    mark(page, one, "pulled", by="Crew Ñ, 2", part="MFP7E10-N020", serial="=1+1")
    mark(page, one.lower(), "plugged")
    mark(page, "#ib/0002", "failed", note=MARKUP)
    page.reload()
    assert MARKUP in page.inner_text("#view .entry")
    assert page.locator("#injected, img").count() == 0
    first, second = exported(page, tmp_path)
    assert list(first) == ["cable", "state", "part", "serial", "by", "date", "note", "issue"]
    when = datetime.fromisoformat(first.pop("date"))
    assert when.utcoffset() in (timedelta(hours=-3.5), timedelta(hours=-2.5))
    assert abs(when - datetime.now(UTC)) < timedelta(minutes=10)
    assert list(first.values()) == [one, "plugged", "MFP7E10-N020", "'=1+1", "Crew Ñ, 2", "", "0123abcd"]
    assert (second["cable"], second["state"], second["note"]) == (two, "failed", MARKUP)
    assert "work" in crawl(page)


def test_a_scanner_marks_one_cable_after_another_and_never_guesses(visit, tmp_path):
    one, two, three, four, five, *_ = issued().cables
    page = visit(page_of(marks={three: Mark(state="tested"), five: Mark(state="failed")}), "phone")
    page.keyboard.type(f"{four}\n")
    go(page, "#/work").locator("button.pulled").click()
    for text, outcome in (
        (one, f"{one} (#IB/0001) marked pulled."),
        (four[:-1], "Nothing marked"),
        (next(iter(issued().hosts)), "Nothing marked"),
        (three, f"{three} (#IB/0003) is tested already."),
        (five, f"Nothing marked: {five} (#IB/0005) has failed."),
        ("#IB/0002", f"{two} (#IB/0002) marked pulled."),
        (four, f"{four} (#IB/0004) marked pulled."),
    ):
        page.keyboard.type(f"{text}\n")
        assert outcome in page.inner_text("#outcome")
    page.click("#outcome button")
    assert states(page, tmp_path) == {one: "pulled", two: "pulled"}
    for cable, before in ((three, "tested"), (five, "failed")):
        find(page, cable).locator("button.pulled").click()
        assert f"marked pulled. It was {before}." in page.inner_text("#outcome")


def test_undo_after_an_export_gives_a_later_row(visit, tmp_path):
    one = next(iter(issued().cables))
    page = visit(page_of())
    mark(page, one, "pulled")
    mark(page, one, "failed", note="crushed")
    (before,) = exported(page, tmp_path)
    find(page, one).locator("button:text-is('Undo')").click()
    (after,) = exported(page, tmp_path)
    assert (before["state"], after["state"]) == ("failed", "pulled")
    assert after["date"] > before["date"]


def test_marks_of_another_issue_wait_until_they_are_exported(visit, tmp_path):
    one = next(iter(issued().cables))
    page = visit(page_of())
    mark(page, one, "pulled")
    rebuilt(page, page_of(name="other"))
    assert page.inner_text("#alerts") == ""
    rebuilt(page, page_of(stamp="", draft=True))
    assert "1 mark made on issue 0123abcd" in page.inner_text("#alerts")
    assert page.locator("#view [aria-pressed=true]").count() == 0
    mark(page, one, "failed")
    assert [(row["state"], row["issue"]) for row in exported(page, tmp_path)] == [("pulled", "0123abcd")]
    assert page.inner_text("#alerts") == ""
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("button:text-is('Remove from this device')").first.click()
    page.reload()
    assert [(row["state"], row["issue"]) for row in exported(page, tmp_path)] == [("failed", "")]
    stored = json.loads((ROOT / "tests/compatibility/phone/storage-1.json").read_text())
    page.evaluate("(stored) => { Object.assign(localStorage, stored); }", stored)
    page.reload()
    (row,) = exported(page, tmp_path)
    assert (
        ",".join(row.values())
        == "F1N-1E7,plugged,MFP7E10-N020,MT1,crew 2,2026-03-09T14:05:31+01:00,a spare,5be1c0d7"
    )


def test_a_browser_that_stores_nothing_says_so_and_still_exports(visit, tmp_path):
    one = next(iter(issued().cables))
    page = visit(page_of(), own_tab=True)
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    page.reload()
    assert "does not let the page store" in find(page, one).inner_text()
    mark(page, one, "plugged")
    assert "did not store 1 mark" in page.inner_text("#alerts")
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', { cancelable: true }))")
    assert states(page, tmp_path) == {one: "plugged"}
    assert page.inner_text("#alerts") == ""


def test_two_tabs_keep_each_others_marks(visit, tmp_path):
    one, two, *_ = issued().cables
    page = visit(page_of(), own_tab=True)
    other = page.context.new_page()
    other.goto(page.url)
    mark(page, one, "pulled")
    mark(other, two, "plugged")
    page.wait_for_selector("nav a:has-text('Work 2')")
    assert states(page, tmp_path) == {one: "pulled", two: "plugged"}


def test_a_racks_list_and_a_whole_bundle(visit, tmp_path):
    plan = issued()
    bundle = plan.bundles[0]
    rack = next(iter(plan.hosts.values())).rack
    here = {c.id for c in plan.cables.values() for leg in c.legs if rack in (leg.a.rack, leg.b.rack)}
    page = visit(page_of(), "phone")
    ids = go(page, f"#/work/rack/{rack}").locator(".task .id").all_text_contents()
    assert sorted(ids) == sorted(here)
    page.locator(".task button.plugged").first.click()
    assert go(page, f"#/work/rack/{rack}/plug").locator(".task .id").all_text_contents() == ids[1:]
    go(page, f"#/work/bundle/{bundle.name}").locator("button:has-text('planned cable')").click()
    assert states(page, tmp_path) == {**dict.fromkeys(bundle.cables, "pulled"), ids[0]: "plugged"}


def test_the_camera_marks_a_label_that_is_alone_in_view(visit, tmp_path):
    one, two, *_ = issued().cables
    page = visit(page_of(), "phone", own_tab=True)
    assert page.locator("header button").count() == 0
    page.add_init_script(CAMERA)
    page.reload()
    go(page, "#/work").locator("button.plugged").click()
    page.click("header button")
    page.evaluate("(codes) => inView = codes", [one, two])
    page.wait_for_selector("#camera :text('Several labels')")
    page.evaluate("(codes) => inView = codes", [two, two])
    page.wait_for_selector(f"#view h1:has-text('{two}')")
    page.click("header button")
    assert not page.evaluate("stream.active")
    assert states(page, tmp_path) == {two: "plugged"}


def test_a_review_shows_the_record_and_takes_no_marks(visit):
    one = next(iter(issued().cables))
    page = visit(marked_page(replace(issued(), marks={one: Mark(state="tested", by="crew 1")}), "Faults", []))
    assert "tested by crew 1" in find(page, one).inner_text()
    assert page.locator(".presses, nav a[href='#/work']").count() == 0
