"""Paths through panels, bundles, and the fill of trays."""

from math import pi

import pytest

from ibgen.analysis.pathways import route_text, sections
from tests.planning.oracle import check_pack
from tests.planning.plans import notice, with_list
from tests.support import case_data, case_plan, plan_of, refused, replanned, servers, small, write_inventory


def test_a_trunk_between_opposite_faces_crosses_a_racks_depth(tmp_path):
    runs = []
    for face in ("rear", "front"):
        inventory = with_list(tmp_path, f"compute-panel-Net_1-01,Net 1,30,{face}\n", panels=["node-leaf"])
        runs += [c.run.length_m for c in plan_of(tmp_path, inventory).cables.values() if c.kind == "trunk"]
    assert runs[1] - runs[0] == pytest.approx(1.2 * 1.1, abs=0.011)


def test_a_link_through_the_cross_connect_has_five_cables_and_four_panels_of_loss():
    plan = case_plan("cross-connect")
    link = plan.links[-1]
    cables = [plan.cables[name] for name in link.cables]
    assert [cable.kind for cable in cables] == ["cord", "trunk", "jumper", "trunk", "cord"]
    assert [plan.panels[position.panel].rack for position in link.positions] == ["A04", "ODF1", "ODF1", "S01"]
    assert link.budget.length_m == sum(cable.length_m for cable in cables)
    assert link.budget.loss_db == pytest.approx(4 * 0.35 + link.budget.length_m * 0.0005, abs=0.001)


def test_a_split_port_reaches_two_positions_with_a_splitter():
    plan = case_plan("cross-connect")
    first, second = (plan.links_at[node][0] for node in ("c001", "c002"))
    splitter = plan.cables[first.cables[-1][:7]]
    assert (first.cables[-1], second.cables[-1]) == (f"{splitter.id}/1", f"{splitter.id}/2")
    assert (splitter.kind, splitter.part[:7], splitter.head.device) == ("cord", "MFP7E40", "compute-leaf-001")
    assert [leg.a.port for leg in splitter.legs] == [
        f"F{link.positions[1].number}" for link in (first, second)
    ]


def test_the_whole_path_is_held_to_its_limits(tmp_path):
    inventory = case_data("cross-connect")
    inventory["site"]["rows"][0]["racks"] = "A[01-03],X[01-70],A04"
    assert "exceed the 50 m that MFP7E40" in refused(tmp_path, inventory)
    inventory = case_data("cross-connect")
    inventory["site"]["rows"][1]["racks"] = "ODF[1-4], S01"
    inventory["fabrics"]["compute"]["panels"]["leaf-spine"]["via"] = "ODF[1-4]"
    assert "over the budget of 3 dB" in refused(tmp_path, inventory)


def test_a_cross_connect_is_issued_and_grows_without_a_move(tmp_path):
    inventory = case_data("cross-connect")
    inventory["nodes"]["cpu"]["names"] = "c[001-100]"
    issued = plan_of(tmp_path, inventory)
    assert not replanned(tmp_path, inventory, issued).draft
    assert set(issued.links) <= set(replanned(tmp_path, case_data("cross-connect"), issued).links)


@pytest.mark.parametrize("models", [("mpo-48", "tall"), ("tall", "mpo-48")])
def test_issued_panels_of_two_heights_keep_their_units(tmp_path, models):
    tall = {"title": "Tall panel", "confidence": "confirmed", "part": "TALL", "units": 4, "positions": 48}
    tall |= {"face_rows": 2, "connector": "MPO-12", "keys": "opposed", "loss_db": 0.35}
    write_inventory(tmp_path, {"version": 1, "panels": {"tall": tall}}, "parts.yaml")
    panels = {"node-leaf": {"model": models[0]}, "leaf-spine": {"model": models[1]}}
    inventory = small(fabric={"panels": panels, "media": "single-mode"}, catalog="parts.yaml")
    issued = plan_of(tmp_path, inventory)
    assert {panel.units for panel in issued.panels.values()} == {1, 4}
    assert not replanned(tmp_path, inventory, issued).draft


def test_a_large_bundle_keeps_its_name_and_is_divided_by_side_and_switch():
    plan = case_plan("two-halls")
    bundle = next(bundle for bundle in plan.bundles if bundle.name == "A10+B09-SM")
    assert [len(loom.cables) for loom in bundle.looms] == [16] * 16
    for loom in bundle.looms:
        ends = [end for name in loom.cables for end in plan.cables[name].legs[0][1:] if end.rack == loom.rack]
        assert {end.device for end in ends} == set(loom.devices)
        assert {"left" if int(end.cage) <= 16 else "right" for end in ends} == {loom.side}
    assert sorted(name for bundle in plan.bundles for name in bundle.cables) == sorted(plan.cables)


def test_one_length_for_a_bundle_leaves_issued_cables_alone(tmp_path):
    def lengths(plan):
        return max(len({plan.cables[name].length_m for name in bundle.cables}) for bundle in plan.bundles)

    fabric, site = {"media": "multimode"}, {"bundles": {"one_length": True}}
    mixed, even = plan_of(tmp_path, small(fabric=fabric)), plan_of(tmp_path, small(fabric=fabric, site=site))
    check_pack(even)
    assert (lengths(mixed), lengths(even)) == (2, 1)
    assert not replanned(tmp_path, small(fabric=fabric, site=site), mixed).draft


def test_the_duct_and_the_entries_carry_what_passes_them(tmp_path):
    inventory = case_data("two-halls")
    inventory["site"]["runs"][0]["tray"] = {"width_mm": 60, "depth_mm": 60, "load_kg_per_m": 2}
    plan = plan_of(tmp_path, inventory)
    found = {section.title: section for section in sections(plan)}
    duct = found["duct east to west"]
    assert (duct.cables, duct.area_mm2, duct.kg_per_m) == (256, round(256 * pi * 1.5**2, 1), 2.56)
    assert [found[f"row tray B0{n} to B0{n + 1} in west"].cables for n in (1, 2, 8)] == [32, 64, 256]
    assert found["rack entry B09"].cables == 512
    assert "duct east to west (50%)" in notice(plan, "tray-fill").message
    assert "2.56 of 2 kg/m" in notice(plan, "tray-load").message
    assert not notice(case_plan("two-halls"), "tray-fill")


@pytest.mark.parametrize(
    ("racks", "route"),
    [
        (("Z1", "A1"), "Z1 > duct east-mid (10 m) > duct mid-west (12 m) > A1"),
        (("Z1", "A2"), "Z1 > duct east-mid (10 m) > duct mid-west (12 m) > measured run A1-A2 (3 m)"),
        (("A2", "Z1"), "measured run A1-A2 (3 m) > duct mid-west (12 m) > duct east-mid (10 m) > Z1"),
    ],
)
def test_a_route_names_each_exit_rack_beside_its_own_duct(tmp_path, racks, route):
    rows = {"east": ["Z1"], "mid": ["M1"], "west": ["A1", "A2"]}
    runs = {("east", "mid"): 10, ("mid", "west"): 12, ("A1", "A2"): 3}
    site = {
        "halls": {hall: {"rows": [{"racks": names}], "exit": names[0]} for hall, names in rows.items()},
        "runs": [{"between": list(ends), "length_m": length_m} for ends, length_m in runs.items()],
    }
    inventory = servers(2, leaf={"model": "qm8700", "racks": racks[1]}, site=site)
    inventory["nodes"]["gpu"]["racks"] = racks[0]
    plan = plan_of(tmp_path, inventory)
    assert [route_text(plan, bundle) for bundle in plan.bundles] == [route]
