from dataclasses import replace

import pytest

from ibgen.analysis.rules import design_warnings
from ibgen.diagnostics import InputError
from ibgen.model.notices import WARNING_CODES
from tests.analysis.fabrics import explicit, inventory, pairs, planned, servers
from tests.support import ROOT, case_plan

TREE = {"topology": "fat-tree", "leaf": {"model": "qm8700"}}


def messages(plan):
    found = design_warnings(plan)
    assert len({(notice.code, notice.fabric) for notice in found}) == len(found)
    return {notice.code: notice.message for notice in found}


@pytest.mark.parametrize("case", ["h100-1su", "h100-4su", "xdr-128", "gb200-1su", "ndr-copper", "hdr-sr4"])
def test_reference_designs_pass(case):
    assert messages(case_plan(case)) == {}


@pytest.mark.parametrize(
    ("wiring", "codes"),
    [
        ("n1-l1 n2-l1 m1-l1 m2-l1", set()),
        ("n1-l1 n2-l2 l1-l2", set()),
        ("n1-l1 n2-l2 l1-s1 l2-s1", {"lone-spine"}),
        ("n1-l1 n2-l2 l1-s1 l2-s1 l1-s2 l2-s2 m1-l1 m2-l2", set()),
        ("n1-l1 n2-l2 l1-s1 l2-s1 l1-s2 l2-s2 m1-l1 m2-l1", {"managers-on-one-leaf"}),
        ("n1-l1 n2-l2 l1-s1 l1-s2 l2-s3 l2-s4 s1-c1 s2-c1 s3-c1 s4-c1", {"lone-spine"}),
        ("n1-l1 n1-l2 n2-l1 n2-l2", {"disjoint-rails"}),
    ],
)
def test_wiring_rules(wiring, codes):
    assert set(messages(planned(explicit(pairs(wiring))))) == codes


@pytest.mark.parametrize(
    ("model", "host", "devices", "warned"),
    [
        ("qm8790", None, {}, True),
        ("qm8790", {"phase": 2}, {}, True),
        ("qm8790", {}, {}, False),
        ("qm8790", None, {"l1": {"model": "qm8700"}}, False),
        ("qm8700", None, {}, False),
    ],
)
def test_a_subnet_manager_needs_any_host_or_a_managed_switch(model, host, devices, warned):
    data = inventory({"n": servers("n1")}, TREE | {"attach": "n"}, devices=devices, phase=1)
    links = [{"a": "l1:1", "b": "l2:1"}]
    if host is not None:
        data["nodes"]["later"] = servers("n2", **host)
        links.append({"a": "n2:NIC1", "b": "l1:2"})
    switches = {"leaves": {"names": "l[1-2]", "model": model, "phase": 1}}
    data["fabrics"]["other"] = {"topology": "explicit", "switches": switches, "links": links}
    assert ("no-manager" in messages(planned(data))) == warned


def test_two_spines_in_one_chassis_are_a_lone_spine():
    fabric = {"topology": "fat-tree", "leaf": {"model": "q3200"}}
    plan = planned(inventory({"n": servers("n[01-54]", adapter="cx8-osfp")}, fabric))
    (box,) = {switch.chassis for switch in plan.switches.values() if switch.role == "spine"}
    assert messages(plan)["lone-spine"].startswith(f"{box} alone")


@pytest.mark.parametrize(("power_kw", "over"), [(8, True), (8.824, False)])
def test_rack_power_counts_hosts_switches_and_plugs(power_kw, over):
    """Eight hosts of 1,000 W, a switch of 784 W, and eight cable ends of 5 W."""
    nodes = {"n": servers("n[1-8]", power_w=1000, racks="A1", per_rack=8)}
    fabric = {"topology": "fat-tree", "leaf": {"model": "qm8700", "racks": "A1"}, "media": ["aoc"]}
    found = messages(planned(inventory(nodes, fabric, site={"rack": {"power_kw": power_kw}})))
    assert ("A1 (8.82 kW of 8 kW)" in found.get("rack-power", "")) == over == bool(found)


def test_rack_height():
    plan = case_plan("ndr-copper")
    low = replace(plan, racks={**plan.racks, "A03": replace(plan.racks["A03"], units=42)})
    assert messages(low) == {"rack-height": "1 rack is filled above the top: A03 (48U of 42U)"}


@pytest.mark.parametrize(("apart_m", "near"), [(70, False), (80, True)])
def test_near_reach(apart_m, near):
    nodes = {"n": servers("n[1-2]", racks="A1")}
    fabric = {"topology": "fat-tree", "leaf": {"model": "qm8700", "racks": "B1"}, "media": ["multimode"]}
    site = {"rows": [{"racks": "A1", "y_m": 0}, {"racks": "B1", "y_m": apart_m}]}
    message = messages(planned(inventory(nodes, fabric, site=site))).get("near-reach", "")
    assert (message.startswith("2 links use") and "of 100 m on OM4" in message) == near == bool(message)


def test_splitter_racks():
    plan = case_plan("ndr-copper")
    cable = next(cable for cable in plan.cables.values() if cable.head)
    first, second = cable.legs
    torn = replace(cable, legs=(first, second._replace(a=second.a._replace(rack="A02"))))
    found = messages(replace(plan, cables={**plan.cables, cable.id: torn}))
    assert found["splitter-racks"].endswith(f"{cable.id} from {cable.head} to A01 and A02")


def test_a_subnet_without_enough_lids_is_refused():
    fabric = {**TREE, "subnet_manager": {"lmc": 7}}
    assert planned(inventory({"n": servers("n[001-300]")}, fabric))
    with pytest.raises(InputError, match=r"test.yaml:\d+: .* needs 55,070 LIDs, and a subnet has 49,151"):
        planned(inventory({"n": servers("n[001-400]")}, fabric))


def test_the_planner_reports_and_waives():
    plan = planned(explicit(pairs("n1-l1 n2-l2 l1-s1 l2-s1"), waive=["lone-spine"]))
    assert [(notice.code, notice.fabric, notice.waived) for notice in plan.warnings] == [
        ("lone-spine", "compute", True)
    ]


def test_every_code_is_documented():
    page = (ROOT / "docs" / "analysis.md").read_text()
    assert [code for code in WARNING_CODES if f"\n| `{code}` |" not in page] == []
