"""Halls, the ducts between them, and measured runs."""

import pytest

from ibgen.analysis.pathways import route_text
from tests.planning.plans import notice
from tests.support import (
    case_data,
    case_plan,
    plan_of,
    refused,
    servers,
)


def across(plan):
    return [
        k for k in plan.links if len({plan.racks[plan.devices[p.device].rack].hall for p in (k.a, k.b)}) > 1
    ]


def test_every_link_between_the_halls_goes_by_both_exits_and_the_duct():
    plan = case_plan("two-halls")
    assert len(across(plan)) == 256
    assert all(link.run_m > 220 and link.medium == "single-mode" for link in across(plan))
    cable = plan.cables[across(plan)[0].cables[0]]
    assert [name for name, _ in cable.run.steps] == ["up", "tray", "duct", "down", "dressing"]
    bundle = next(bundle for bundle in plan.bundles if bundle.name == cable.bundle)
    assert route_text(plan, bundle) == "B09 > row tray > B10 > duct east-west (200 m) > A10"


def test_a_surveyed_duct_gets_no_slack_and_trays_may_lie_under_the_floor(tmp_path):
    inventory = case_data("two-halls")
    inventory["site"]["runs"][0]["exact"] = True
    inventory["site"]["halls"]["west"]["tray_height_m"] = -0.5
    plan = plan_of(tmp_path, inventory)
    # From U48 down to -0.5 m, one rack along, the duct, and down from the top of A10 to U48.
    expected = (47.5 * 0.04445 + 0.5 + 0.6 + 0.5 * 0.04445 + 1) * 1.1 + 200
    assert across(plan)[0].run_m == pytest.approx(expected, abs=0.01)
    assert "+ 10% + 200 surveyed" in plan.cables[across(plan)[0].cables[0]].run.explain()


def test_halls_without_a_duct_of_their_own_are_joined_through_a_third(tmp_path):
    inventory = case_data("two-halls")
    site = inventory["site"]
    site["halls"]["middle"] = {"rows": [{"racks": "C1"}], "exit": "C1"}
    site["runs"] = [{"between": ["east", "middle"], "length_m": 100}]
    assert "no run joins the halls `west` and `east`" in refused(tmp_path, inventory)
    site["runs"].append({"between": ["middle", "west"], "length_m": 50})
    assert all(165 < link.run_m < 170 for link in across(plan_of(tmp_path, inventory)))


def test_a_refusal_for_reach_names_exact_and_that_is_enough(tmp_path):
    site = {"rows": [{"racks": "A1"}, {"racks": "B1"}], "runs": [{"between": ["A1", "B1"], "length_m": 1900}]}
    fabric = {"spine": {"count": 1, "racks": "B1"}, "leaf": {"model": "qm9700", "up": 2, "racks": "A1"}}
    inventory = servers(2, "cx7-osfp", fabric=fabric, site=site)
    inventory["nodes"]["gpu"]["racks"] = "A1"
    assert "`exact: true`" in refused(tmp_path, inventory)
    site["runs"][0]["exact"] = True
    assert 1900 < plan_of(tmp_path, inventory).links[-1].run_m < 1902


def test_a_run_that_no_cable_uses_points_to_halls(tmp_path):
    site = {"rows": [{"racks": "A[1-4]"}], "runs": [{"between": ["A3", "A4"], "length_m": 200}]}
    assert "`site.halls`" in notice(plan_of(tmp_path, servers(4, site=site)), "unused-run").hint


@pytest.mark.parametrize(("more", "marked"), [({}, True), ({"cross_trays_m": 0}, False)])
def test_rows_without_cross_trays_are_assumed_but_the_usual_rack_is_not(tmp_path, more, marked):
    rows = [{"racks": "A1", "y_m": 0}, {"racks": "B1", "y_m": 3}]
    site = {"rack": {"units": 48}, "tray_height_m": 2.6, "rows": rows, **more}
    inventory = servers(4, leaf={"model": "qm8700", "racks": "B1"}, site=site)
    inventory["nodes"]["gpu"]["racks"] = "A1"
    plan = plan_of(tmp_path, inventory)
    assert {cable.run.assumed for cable in plan.cables.values()} == {marked}
    assert any("0.6 m wide" in text for text in plan.assumptions)
