"""The report as its readers meet it, in Chromium."""

import io
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import pypdfium2
import pytest

import ibgen
from ibgen.model.notices import Notice
from ibgen.outputs.report import Highlight, marked_page
from tests.support import CASES, case_plan, csv_rows, output

MARKUP = '</script><!--<img src=x onerror="alert(1)"><b id="injected">&amp; {{ 7 * 7 }}'
A4_PRINTABLE = {"width": 688, "height": 1000}
GO = """(hash) => new Promise((done) => {
  addEventListener("hashchange", done, { once: true });
  location.hash = hash;
})"""
#: Follows the first link of each kind on each view that it reaches, and reports on every view.
CRAWL = """async () => {
  const queue = ["#/"], kinds = new Set(), seen = [];
  for (const hash of queue) {
    if (location.hash !== hash) await (GO)(hash);
    const view = document.querySelector("main > :not([hidden])");
    const spill = document.documentElement.scrollWidth - innerWidth;
    seen.push({ hash, title: view.querySelector("h1").textContent, text: view.textContent, spill });
    for (const link of [...document.querySelectorAll("nav a"), ...view.querySelectorAll("a")]) {
      const parts = link.getAttribute("href").split("/");
      const family = ["device", "port"].includes(parts[1]) && parts[2].replace(/[0-9]/g, "");
      const kind = `${parts[1]} ${parts.length} ${family}`;
      if (!kinds.has(kind)) queue.push(parts.join("/"));
      kinds.add(kind);
    }
  }
  return seen;
}""".replace("GO", GO)


@cache
def report(case):
    return output(case_plan(case), "report/index.html")


def find(page, text):
    page.fill("#search", text)
    return page.locator("#view")


def go(page, address):
    page.evaluate(GO, address)
    return page.locator("main > :not([hidden])")


def stops(view):
    return view.locator(".path").first.locator(".stop > a, .stop .port, .hop .id").all_text_contents()


def crawl(page):
    views = page.evaluate(CRAWL)
    for view in views:
        assert view["title"] != "Not in this plan", view["hash"]
        assert view["spill"] <= 0, view["hash"]
        for word in ("undefined", "NaN", "[object", "null", "false"):
            assert word not in view["text"], view["hash"]
    return {view["hash"].split("/")[1] for view in views}


@pytest.mark.parametrize(
    ("case", "screen"),
    [("site", "desktop"), ("site", "phone"), ("hdr100-split", "phone")],
)
def test_every_view_is_linked_whole_and_fits_the_screen(visit, case, screen):
    reached = crawl(visit(report(case), screen))
    assert reached >= {
        "group",
        "floor",
        "racks",
        "rack",
        "device",
        "port",
        "cable",
        "bundle",
        "order",
        "part",
    }


def test_a_scanned_cord_shows_its_path_through_both_panels(visit):
    links = [link for link in case_plan("site").links if link.positions]
    page = visit(report("site"), "phone")
    for link in (links[0], links[-1]):
        # A scanner types wherever the focus is, and ends with Enter.
        page.keyboard.type(f"{link.cables[2]}\n")
        near, far = link.positions
        assert stops(page.locator("#view")) == [
            *(link.a.device, link.a.label, link.cables[0]),
            *(near.panel, f"F{near.number} → R{near.number}", link.cables[1]),
            *(far.panel, f"R{far.number} → F{far.number}", link.cables[2]),
            *(link.b.device, link.b.label),
        ]


def test_an_irregular_fabric_with_unknown_cables(visit):
    plan = ibgen.plan(ibgen.load(Path(__file__).with_name("odd.yaml")))
    page = visit(output(plan, "report/index.html"))
    crawl(page)
    for name in plan.devices:
        assert find(page, name).locator("tbody tr").count() == len(plan.links_at[name])
    assert stops(find(page, "sw1 3"))[::3] == ["sw1", "sw1"]
    assert "unknown length" in find(page, "n2 mlx5_0").inner_text()
    assert "no cable is planned" in find(page, "n4 mlx5_0").inner_text()


def test_a_port_is_found_however_it_is_spelled(visit):
    plan = case_plan("site")
    link = plan.links_at["dgx17"][6]
    a, b, (cable,) = link.a, link.b, link.cables
    page = visit(report("site"))
    loose_id = cable.lower().replace("-", "").replace("0", "o").replace("1", "l")
    for text in (str(a), f"DGX17 {a.hca}", "dgx17 ibp206s0", f" {cable} ", loose_id):
        assert stops(find(page, text)) == [a.device, a.label, cable, b.device, b.label], text
    for text in (str(b), f"{b.device} port {b.label}", f"{b.device} ib{b.ib_port}"):
        assert stops(find(page, text)) == [b.device, b.label, cable, a.device, a.label], text
    rows = find(page, "dgx17").locator("tbody tr").all_text_contents()
    assert len(rows) == 10
    for row, each in zip(rows, plan.links_at["dgx17"], strict=True):
        assert all(text in row for text in (each.a.label, each.b.device, each.b.label, *each.cables))


def test_search_takes_what_logs_dumps_and_racks_call_a_port(visit):
    plan = case_plan("site")
    link = plan.links_at["dgx17"][6]
    a, b, leaf = link.a, link.b, plan.devices[link.b.device]
    page = visit(report("site"))
    for text in (
        "dgx17.hall.example mlx5_10",
        "dgx17 mlx5_10/1",
        "dgx17 mlx5_10:1",
        "dgx17 mlx5_10/P1",
        "dgx17 0000:ce:00.0",
        f"A05 U8 {a.label}",
    ):
        assert stops(find(page, text))[:2] == [a.device, a.label], text
    for text in (
        f"{leaf.name} P{b.ib_port}",
        f"{leaf.name}[{b.ib_port}]",
        f'"MF0;{leaf.name}:MQM9700/U1"[{b.ib_port}]',
        f"rack {leaf.rack}, U{leaf.u}, {b.label}",
    ):
        assert stops(find(page, text))[:2] == [b.device, b.label], text
    assert find(page, "a05 u9").locator("h1").inner_text().strip() == "dgx18"
    assert find(page, "A05 U40").locator("h1").inner_text() == "Nothing in this plan matches"
    view = find(page, "dgx17 mlx5_10/2")
    assert view.locator("h1").inner_text() == "dgx17 has no such port"
    assert view.locator("tbody tr").count() == 10


def test_search_does_not_guess(visit):
    plan = case_plan("site")
    page = visit(report("site"))
    cable = next(iter(plan.cables))
    assert find(page, cable[:-1]).locator(".path").count() == 0
    assert cable in page.inner_text("#view")
    assert find(page, "dgx64").locator("h1").inner_text() == "Nothing in this plan matches"
    leaf = next(iter(plan.switches))
    assert f"{leaf} 2/1" in find(page, f"{leaf} 3").locator(".chips").inner_text()
    for address in ("#/cable/ZZZ-ZZZ", "#/constructor", "#/%", "#/port/dgx01/9", "#/cable"):
        assert go(page, address).locator("h1").inner_text() == "Not in this plan"


def test_a_splitter_shows_all_legs_or_the_one_scanned(visit):
    cable = next(cable for cable in case_plan("hdr100-split").cables.values() if len(cable.legs) == 2)
    page = visit(report("hdr100-split"))
    assert find(page, cable.id).locator(".path").count() == 2
    view, leg = find(page, f"{cable.id}/2"), cable.legs[1]
    assert view.locator(".path").count() == 1
    found = stops(view)
    assert found[:4] == [leg.a.device, leg.a.port, f"{cable.id}/2", leg.b.device]
    assert found[4].endswith("/2")
    assert view.locator(".face .chosen").get_attribute("title").startswith(f"{found[4]} to {leg.a.device}")
    view = find(page, f"{leg.b.device} 3")
    assert view.locator(".path > :first-child .port").all_text_contents() == ["3/1", "3/2"]
    assert f"{leg.b.device} 2/1" in view.locator(".chips").inner_text()


def test_it_works_by_keyboard_and_back_returns(visit):
    page = visit(report("site"))
    page.keyboard.press("/")
    page.keyboard.type("dgx1")
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("h1:focus:has-text('dgx10')")
    assert page.input_value("#search") == ""
    page.go_back()
    page.wait_for_selector("h1:has-text('matches')")
    assert page.input_value("#search") == "dgx1"
    page.go_back()
    page.wait_for_selector("#overview")
    page.locator(".picture a").first.focus()
    assert page.locator(".picture .lit").count() > 0
    page.keyboard.press("Enter")
    page.wait_for_selector("#view h1:focus")


def test_faces_racks_trays_and_order_agree_with_the_plan(visit):
    plan = case_plan("site")
    page = visit(report("site"))
    leaf = next(iter(plan.switches))
    assert go(page, f"#/device/{leaf}").locator(".face a").count() == len(plan.links_at[leaf])
    page.wait_for_selector("#view .picture")
    counts = Counter(end.device for link in plan.links_at[leaf] for end in (link.a, link.b))
    captions = {leaf, *(f"{name} \N{MULTIPLICATION SIGN}{counts[name]}" for name in counts if name != leaf)}
    assert set(page.locator("#view .picture a").all_text_contents()) == captions
    held = sorted((d for d in plan.devices.values() if d.rack == "A09"), key=lambda d: -d.u)
    assert go(page, "#/rack/A09").locator(".slot .name").all_text_contents() == [d.name for d in held]
    floor = go(page, "#/floor")
    assert floor.locator(".floor a").count() == len(plan.racks)
    racks = plan.racks
    routes = [(plan.floor.halls[""].route(*map(racks.get, b.racks)), len(b.cables)) for b in plan.bundles]
    x_m, y_m = (racks["A01"].x_m + racks["A02"].x_m) / 2, racks["A01"].y_m
    passing = sum(
        count
        for corners, count in routes
        for (x1, y1), (x2, y2) in pairwise(corners)
        if y1 == y2 == y_m and min(x1, x2) < x_m < max(x1, x2)
    )
    assert f"{passing} cables" in floor.locator(".route title").all_text_contents()
    cells = go(page, "#/order").locator("tbody td:nth-child(-n+2)").all_text_contents()
    lines = csv_rows(output(plan, "order/order.csv"))
    assert cells == [cell for line in lines for cell in (line["part"], f"{int(line['total']):,}")]


def test_marks_show_on_racks_in_words_and_may_name_what_the_plan_lacks(visit):
    plan = case_plan("site")
    link = plan.links_at["dgx17"][0]
    marks = [
        Highlight("swapped", "error", "Swap these.", (), link.cables),
        Highlight("removed", "info", "Take it out.", ("gone01", "gone02:3"), ("ZZZ-ZZZ/1",)),
        Highlight("degraded", "odd", "Clean it.", ("dgx01:OSFP1P1",)),
        Highlight("moved", "info", "It has a new place.", ("dgx02",)),
    ]
    page = visit(marked_page(plan, "Faults", marks), "phone")
    assert page.title() == "Faults"
    marked = {"dgx17✕ link swapped", f"{link.b.device}✕ link swapped", "dgx01● link degraded", "dgx02● moved"}
    assert set(page.locator("#marks .slot .marked").all_text_contents()) == marked
    assert page.locator("#marks .notice").nth(1).locator("a").count() == 0
    assert "Take it out." in find(page, "zzz-zzz").inner_text()
    assert go(page, "#/device/dgx01").locator(".face .marked").get_attribute("title").startswith("OSFP1P1 to")
    assert go(page, "#/floor").locator(".marked").count() == 3
    assert go(page, "#/marks/degraded").locator("figcaption a").all_text_contents() == ["A01"]


def test_marks_as_diff_and_verify_word_them(visit):
    plan = case_plan("site")
    lost = plan.links_at["dgx17"][0]
    bare = "compute-leaf-u002-r2:16/2"
    marks = [
        Highlight("link removed", "warning", "Unplug it.", ("gone01:1", bare), ("ZZZ-ZZZ",)),
        Highlight("device removed", "warning", "Take it out.", ("gone01",), racks=("B08", "no-such-rack")),
        Highlight("missing-device", "error", "Not seen.", ("dgx17",), lost.cables),
    ]
    page = visit(marked_page(plan, "Changes", marks))
    assert set(page.locator("#marks .slot .marked").all_text_contents()) == {
        "compute-leaf-u002-r2! link removed",
        "dgx17✕ missing-device",
        f"{lost.b.device}✕ link missing",
    }
    assert page.locator("#marks figcaption a").all_text_contents() == ["A05", "A09", "B08", "B09"]
    page.click(f"#marks a:text-is('{bare}')")
    page.wait_for_selector("#view .notice:has-text('Unplug it.')")
    assert page.get_attribute("#view .face .marked.chosen", "title") == "16/2: link removed"
    assert find(page, "ZZZ-ZZZ").locator("h1").inner_text() == "Marked, but not in this plan"


def test_racks_agree_with_the_headline_and_the_warnings(visit):
    plan = case_plan("gb200-1su")
    assert "rack-power" not in {notice.code for notice in plan.warnings}
    text = go(visit(report("gb200-1su")), "#/racks").inner_text()
    assert "120 of 120 kW" in text
    assert "(over)" not in text
    plan = case_plan("phases")
    used = {device.rack for device in plan.devices.values()}
    kept = {spot.rack for spot in plan.spots.values()} - used
    heading = go(visit(report("phases")), "#/racks").locator(".heading").inner_text()
    assert f"{len(used)} in use · {len(kept)} kept free" in heading


def test_a_route_shows_where_it_comes_down_and_a_cut_drawing_says_so(visit):
    page = visit(report("site"), "phone")
    assert page.locator("#overview .cut").count() == 2
    view = go(page, "#/bundle/A09%2BC01-MM")
    assert view.locator(".drop").count() == 2
    assert view.locator(".floor a:not(.passed) text").all_text_contents() == ["A09", "C01"]
    assert view.locator(".cut").count() == 0


def test_markup_in_a_users_text_shows_as_text(visit):
    plan = case_plan("h100-1su")
    number, part = next(iter(plan.parts.items()))
    plan = replace(
        plan,
        parts={**plan.parts, number: replace(part, description=MARKUP)},
        devices={name: replace(d, model=replace(d.model, title=MARKUP)) for name, d in plan.devices.items()},
        warnings=(Notice("slow-link", MARKUP, MARKUP), Notice("lone-spine", "", waived=True, reason=MARKUP)),
        assumptions=(f"`{MARKUP}`",),
    )
    page = visit(marked_page(plan, MARKUP, [Highlight(MARKUP, MARKUP, MARKUP, (MARKUP, "dgx01"), (MARKUP,))]))
    assert page.title() == MARKUP
    assert page.locator("#overview").text_content().count(MARKUP) >= 10
    page.locator(".tile").first.click()
    page.wait_for_selector("h1:has-text('Marks')")
    assert MARKUP in page.inner_text("#view .notice")
    for address in ("#/order", f"#/part/{number}", "#/devices", f"#/device/{next(iter(plan.hosts))}"):
        assert MARKUP in go(page, address).text_content()
        assert page.locator("#injected, img").count() == 0
    assert MARKUP in find(page, MARKUP).text_content()
    assert page.locator("#injected, img").count() == 0


def test_it_prints_without_controls_and_within_the_page(visit):
    page = visit(report("site"), own_tab=True)
    leaf = next(iter(case_plan("site").switches))
    for address, wanted in (("#/", "Bisection"), ("#/racks", "oss6"), (f"#/device/{leaf}", "OSFP4P2")):
        go(page, address)
        pages = list(pypdfium2.PdfDocument(io.BytesIO(page.pdf(format="A4"))))
        text = "".join(each.get_textpage().get_text_range() for each in pages)
        assert wanted in text
        assert "Type or scan" not in text
        assert text.count("Draft: no lock") == len(pages)
        assert len(pages) <= 4
        # What is wider than the paper would be cut off, or would shrink the whole page.
        page.emulate_media(media="print")
        page.set_viewport_size(A4_PRINTABLE)
        assert page.evaluate("document.documentElement.scrollWidth") == A4_PRINTABLE["width"]


def test_the_overview_reads_without_javascript(visit):
    page = visit(report("site"), java_script_enabled=False)
    assert page.locator(".picture").count() == 2
    assert "1,208links" in page.locator(".tiles").text_content()


@cache
def campus():
    plan = ibgen.plan(ibgen.load(CASES.parents[1] / "inventories/campus.yaml"))
    return plan, output(plan, "report/index.html")


def test_each_hall_is_drawn_with_its_own_racks_and_its_duct(visit):
    page = visit(campus()[1], "phone")
    assert "loom" in crawl(page)
    floor = go(page, "#/floor")
    east, west = (plan.locator("text").all_text_contents() for plan in floor.locator("svg.floor").all())
    assert set(east) == {"A01", "A02", "A03", "ODF1", "Net 1", "duct to west", "1 m"}
    assert set(west) == {"B01", "B02", "duct to east", "1 m"}
    assert "120 m, surveyed" in floor.inner_text()
    bundle = go(page, "#/bundle/B01%2BODF1-SM")
    assert bundle.locator("svg.floor").count() == 2
    assert "duct east-west (120 m)" in bundle.inner_text()


def test_a_path_through_a_cross_connect_enters_fronts_and_rears_in_turn(visit):
    plan, content = campus()
    link = next(link for link in plan.links if len(link.cables) == 5)
    shown = stops(find(visit(content), link.cables[2]))
    assert shown[2::3] == list(link.cables)
    assert shown[3:-2:3] == [position.panel for position in link.positions]
    assert [re.sub(r"[^FR]", "", ports) for ports in shown[4:-2:3]] == ["FR", "RF", "FR", "RF"]


def test_racks_with_spaces_and_slots_are_found_and_drawn(visit):
    page = visit(campus()[1])
    for text, title in (
        ("Net 1 U2", "compute-spine-p01-02"),
        ("B01 U3 slot 2", "c06"),
        ("B01 U3 slot 2 c06:NIC1", "c06 NIC1"),
        ("A01+A03-MM.2", "Loom A01+A03-MM.2"),
        ("rack Net 1", "Rack Net 1"),
        ("net_1", "Rack Net 1"),
    ):
        assert find(page, text).locator("h1").inner_text().strip() == title
    names = ("compute-spine-p01-01", "compute-spine-p01-02", "cable manager", "ups1, front", "reserved")
    tops = [page.locator("#view .slot", has_text=name).bounding_box()["y"] for name in names]
    assert tops == sorted(tops)
