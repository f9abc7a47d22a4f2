"""Finding one's way in the report on a phone and by keyboard, and the customer's conventions in it."""

from collections import Counter
from dataclasses import replace

from ibgen.analysis.pathways import route_text
from ibgen.change.documents import change_files
from ibgen.model.field import Mark, ReportedFault
from ibgen.model.labels import RailColor
from ibgen.model.paper import Project, SheetSettings
from ibgen.model.subnet import GuidRow, Guids
from tests.change.support import changed, edited
from tests.change.support import servers as issued_servers
from tests.report.test_browser import GO, MARKUP, campus, find, go, report
from tests.support import case_plan, output, plan_of, servers, small

#: Whether the element with the focus is what a finger would hit at its middle.
IN_SIGHT = """() => {
  const { x, y, width, height } = document.activeElement.getClientRects()[0];
  return document.activeElement.contains(document.elementFromPoint(x + width / 2, y + height / 2));
}"""
WAYS = f"""async (names) => {{
  const ways = [];
  for (const name of names) {{
    await ({GO})("#/bundle/" + encodeURIComponent(name));
    ways.push(document.querySelector(".way")?.textContent ?? "within the rack");
  }}
  return ways;
}}"""


def title(page, text):
    return find(page, text).locator("h1").inner_text().strip()


def test_back_returns_to_the_row_and_a_place_to_its_device(visit):
    leaf = next(iter(case_plan("site").switches))
    page = visit(report("site"), "phone")
    for address, row in ((f"#/device/{leaf}", 40), ("#/part/MFP7E10-N010", 160)):
        view = go(page, address)
        if row > 150:
            view.locator(".paged > button").click()
        link = view.locator("tbody tr").nth(row).locator("a").first
        link.scroll_into_view_if_needed()
        top, text = link.bounding_box()["y"], link.inner_text()
        link.click()
        page.wait_for_selector("h1:focus")
        page.go_back()
        assert abs(page.locator("a:focus").bounding_box()["y"] - top) < 2
        assert page.inner_text("a:focus") == text
    go(page, "#/rack/A05/dgx17")
    assert page.inner_text("a:focus") == "dgx17"
    assert page.evaluate(IN_SIGHT)
    assert go(page, f"#/rack/A09/{leaf}").locator(".slot .chosen").bounding_box()["height"] >= 44


def test_the_focus_stays_clear_of_the_header_and_a_cages_ports_differ(visit):
    page = visit(report("site"))
    view = go(page, f"#/device/{next(iter(case_plan('site').switches))}")
    assert view.locator(".cage small").all_text_contents()[:6] == ["1", "2", "2", "1", "1", "2"]
    view.locator("tbody tr").nth(30).locator("a").first.focus()
    page.evaluate("scrollBy(0, document.activeElement.getBoundingClientRect().top - 70)")
    for _ in range(12):
        page.keyboard.press("Shift+Tab")
        assert page.evaluate(IN_SIGHT)


def test_search_takes_what_people_type(visit):
    plan = case_plan("site")
    link = plan.links_at["dgx07"][0]
    leaf, (cable,) = link.b.device, link.cables
    rows = (GuidRow("dgx07", link.a.label, 0xA088C20300112233), GuidRow(leaf, "", 0x0002C90300AABBCC))
    page = visit(output(replace(plan, guids=Guids(rows)), "report/index.html"))
    for text, wanted in (
        ("rack A09", "Rack A09"),
        ("Rack  a9", "Rack A09"),
        ("A9", "Rack A09"),
        ("dgx7", "dgx07"),
        ("A2 U17", "dgx07"),
        (f"dgx7 {link.a.hca}", f"dgx07 {link.a.label}"),
        (cable.replace("-", "\N{EN DASH}"), cable),
        (leaf.replace("-", "\N{NON-BREAKING HYPHEN}"), f"{leaf} R0"),
        ("0xa088c20300112233", f"dgx07 {link.a.label}"),
        ("A088:C203:0011:2233", f"dgx07 {link.a.label}"),
        ("0x2c90300aabbcc", f"{leaf} R0"),
        (f'"S-0002c90300aabbcc"[{link.b.ib_port}]', f"{leaf} {link.b.label}"),
        ("980-9I510-00NS00", "MMA4Z00-NS"),
        ("compute-leaf-u002-r2 ib32", "compute-leaf-u002-r2 16/2"),
    ):
        assert title(page, text) == wanted, text
    assert "IB port 32 · no cable is planned" in page.inner_text("#view")
    assert "GUID sheet does not have it" in find(page, "0xa088c20300112234").inner_text()
    assert find(page, "dgx1").locator("tbody a").all_text_contents()[:2] == ["dgx01", "dgx10"]
    assert title(page, f"{leaf} ib65") == f"{leaf} has no such port"


def test_every_ib_number_of_a_split_switch_is_found(visit, tmp_path):
    plan = plan_of(tmp_path, servers(3, "cx6-hdr100"))
    (name,) = plan.switches
    page = visit(output(plan, "report/index.html"))
    for number, label, cabled in (
        (3, "2/1", True),
        (4, "2/2", False),
        (79, "40", False),
        (80, "40/2", False),
    ):
        assert title(page, f"{name} ib{number}") == f"{name} {label}"
        assert page.locator("#view .path").count() == cabled


def test_each_way_reads_as_on_the_pull_sheets(visit):
    plan = replace(campus()[0], sheets=SheetSettings(length_unit="ft"))
    ways = visit(output(plan, "report/index.html")).evaluate(WAYS, [bundle.name for bundle in plan.bundles])
    assert ways == [plan.sheets.reworded(route_text(plan, bundle)) for bundle in plan.bundles]


def test_the_record_shows_on_its_cables_and_on_the_floor(visit, tmp_path):
    plan = plan_of(tmp_path, small())
    ids = list(plan.cables)
    marks = {name: Mark(state="tested") for name in ids[:8]} | {ids[8]: Mark(state="pulled")}
    marks[ids[9]] = Mark(
        state="failed", by=MARKUP, fitted="X-20", serial="S1", date="2026-03-09", loss_db=2.5
    )
    marks[ids[0]] = Mark(
        state="tested", replaced=("S0",), reported_faults=(ReportedFault("X-1 is too short.", "", ""),)
    )
    page = visit(output(replace(plan, marks=marks), "report/index.html"))
    assert f"tested 8 ({800 // len(ids)}%)" in page.inner_text("#overview")
    said = f"failed by {MARKUP} · 2026-03-09 · fitted X-20 · serial S1 · 2.5 dB"
    assert said in find(page, ids[9]).inner_text()
    assert all(text in find(page, ids[0]).inner_text() for text in ("replaces S0", "X-1 is too short."))
    racks = {c.id: {end.rack for leg in c.legs for end in (leg.a, leg.b)} for c in plan.cables.values()}
    total = Counter(rack for own in racks.values() for rack in own)
    pulled = Counter(rack for name in ids[:9] for rack in racks[name])
    floor = go(page, "#/floor/pulled")
    shown = {a.locator("text").last.text_content(): a.locator(".percent").text_content()
             for a in floor.locator(".worked").all()}  # fmt: skip
    assert shown == {rack: f"{100 * pulled[rack] // total[rack]}%" for rack in total}
    first = plan.bundles[0]
    cell = floor.locator("tr", has_text=first.name).first.locator("[data-label=Tested]")
    assert cell.inner_text() == f"{100 * len(set(first.cables) & set(ids[:8])) // len(first.cables)}%"


def test_the_project_feet_and_rail_colors(visit, tmp_path):
    plan = plan_of(tmp_path, small())
    link = next(link for link in plan.links if link.rail == 0)
    plan = replace(
        plan,
        project=Project(name=MARKUP, purchase_order="PO-7"),
        sheets=SheetSettings(length_unit="ft"),
        labels=replace(plan.labels, rail_colors={0: RailColor("yellow", "FFD700")}),
    )
    page = visit(output(plan, "report/index.html"))
    assert page.inner_text("#overview .project") == f"Project: {MARKUP} · Purchase order: PO-7"
    view, length_m = find(page, link.cables[0]), plan.cables[link.cables[0]].length_m
    assert plan.sheets.part_length(length_m) in view.inner_text()
    look = "(tag) => [tag.textContent, getComputedStyle(tag).backgroundColor, getComputedStyle(tag).color]"
    assert view.locator(".rail").evaluate(look) == ["R0 yellow", "rgb(255, 215, 0)", "rgb(0, 0, 0)"]
    assert b"--tint: #FFD700" in output(plan, "report/topology.svg")


def test_a_review_finds_a_replaced_cable_and_a_removed_hosts_port(visit):
    after = edited(issued_servers(3, media=["multimode"]), nodes__cpu__names="c[001,003]")
    review = changed(issued_servers(3, media=["aoc"]), after)
    page = visit(next(file for file in change_files(review) if file.path == "review.html").content())
    for query, kind in (("c002 NIC1", "link removed"), (review.cables.replaced[0], "link reworked")):
        page.fill("#search", query)
        assert kind in page.locator("#view").inner_text()
