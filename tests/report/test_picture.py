"""The grouping and the picture, which keep a fabric of any size readable."""

from collections import Counter
from itertools import pairwise

import pytest
from lxml import etree

import ibgen
from ibgen.outputs.report import marked_page
from ibgen.outputs.report.groups import Group, group_fabric
from ibgen.outputs.report.picture import WIDTH, draw
from tests.support import ROOT, case_plan, output, plan_of

SMALL = """
version: 1
name: small
nodes:
  gpu: {names: "n[1-4]", model: server, units: 2, power_w: 900, adapters: {model: cx6-hdr, count: 2}}
fabrics:
  compute: {topology: rail-optimized, leaf: {model: qm8700, down: 2, up: 2}}
"""


@pytest.mark.parametrize("case", ["site", "hdr100-split", "xdr-128", "dragonfly-960", "b200-16su"])
def test_groups_hold_every_device_and_link_once_in_boxes_that_do_not_overlap(case):
    plan = case_plan(case)
    for name, fabric in plan.fabrics.items():
        grouping = group_fabric(plan, fabric)
        links = [link for link in plan.links if link.fabric == name]
        members = Counter(member for group in grouping.groups for member in group.members)
        assert members == Counter({end.device for link in links for end in (link.a, link.b)})
        assert sum(grouping.ties.values()) == len(links)
        picture = draw(grouping, {})
        assert len(picture.boxes) <= 90
        assert len(picture.lines) <= 700
        for left, right in pairwise(sorted(picture.boxes, key=lambda box: (box.y, box.x))):
            assert left.y < right.y or left.x + left.width < right.x <= WIDTH - right.width


def test_rails_are_numbered_as_well_as_colored():
    svg = etree.fromstring(output(case_plan("h100-1su"), "report/topology.svg"))
    boxes = {g.get("class"): g.findtext("{*}text") for g in svg.iter("{*}g") if "box r" in g.get("class", "")}
    assert boxes == {f"box r{rail}": f"R{rail}" for rail in range(8)}


def test_the_picture(tmp_path, snapshot):
    svg = output(plan_of(tmp_path, SMALL), "report/topology.svg").decode()
    assert svg[svg.index("</style>") :] == snapshot


def test_the_pages_data(tmp_path, snapshot):
    page = output(plan_of(tmp_path, SMALL.replace("1-4", "1-2")), "report/index.html").decode()
    assert page[page.index("<footer>") : page.index('<script type="module">')] == snapshot


def test_a_check_that_found_nothing_says_so():
    plan = case_plan("h100-1su")
    assert "Nothing to mark" in marked_page(plan, "Faults", [])
    assert b"Nothing to mark" not in output(plan, "report/index.html")


def test_a_small_tier_shows_short_names(tmp_path):
    plan = plan_of(tmp_path, SMALL.replace("up: 2}", 'up: 2}, spine: {names: "top[1-2]", count: 2}'))
    picture = etree.fromstring(output(plan, "report/topology.svg"))
    assert {"R0", "R1", "top1", "top2"} <= {text.text for text in picture.findall(".//{*}text")}


def test_a_title_does_not_claim_the_hosts_between_its_members():
    every_third = tuple(f"dgx{number:02}" for number in range(1, 62, 3))
    assert Group("host", every_third, "").title == "21 hosts, among them dgx01"
    assert Group("host", every_third[:3], "").title == "dgx[01,04,07]"


def test_groups_are_named_and_lines_say_their_links():
    plan = ibgen.plan(ibgen.load(ROOT / "inventories/dragonfly.yaml"))
    picture = etree.fromstring(output(plan, "report/topology.svg"))
    texts = " ".join(text.text for text in picture.findall(".//{*}text"))
    assert all(f"group {switch.station.group}" in texts for switch in plan.switches.values())
    counts = [int(title.text.split()[0]) for title in picture.findall(".//{*}path/{*}title")]
    assert sum(counts) == len(plan.links)
