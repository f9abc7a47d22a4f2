"""What stands in a rack: airflow, enclosures, reserved units and cable managers."""

import json
import re
from collections import Counter

import pytest

import ibgen
from ibgen.inventory.lock import lock_text, parse_lock
from ibgen.model.record import record
from tests.planning.oracle import check_pack
from tests.planning.plans import notice, place, with_list
from tests.support import (
    case_data,
    case_plan,
    csv_rows,
    output,
    plan_of,
    refused,
    replanned,
    run,
    servers,
    small,
    write_inventory,
)


def xdr(**leaf):
    return small({"model": "dgx-b300"}, {"topology": "fat-tree", "leaf": {"model": "q3400", **leaf}})


def test_airflow_decides_the_face_and_a_conflict_warns(tmp_path):
    for inventory, face, warned in (
        (xdr(), "front", False),
        (xdr(face="rear"), "rear", True),
        (servers(2, leaf={"model": "qm8700", "airflow": "c2p"}), "front", False),
        (servers(2, leaf={"model": "qm8700", "face": "front"}), "front", True),
    ):
        plan = plan_of(tmp_path, inventory)
        assert (plan.switches["compute-leaf-001"].face, bool(notice(plan, "airflow"))) == (face, warned)


@pytest.mark.parametrize("version", [1, 2])
def test_a_locked_plan_keeps_its_faces_until_they_are_written(tmp_path, version):
    text = lock_text(record(plan_of(tmp_path, xdr(face="rear"))))
    if version == 1:
        text = re.sub(r"(?m)( device .*) (front|rear) 0 .*$", r"\1", text).replace(
            "ibgen-lock 2", "ibgen-lock 1"
        )
    (tmp_path / "pod.lock").write_text(text)
    plan = plan_of(tmp_path, xdr())
    assert not plan.draft and plan.switches["compute-leaf-001"].face == "rear"
    assert "Write `face: front`" in notice(plan, "airflow").hint
    assert run("diff", tmp_path / "pod.yaml").exit_code == 0
    assert not notice(plan_of(tmp_path, xdr(face="front")), "airflow")


def test_a_host_named_after_another_rack_gets_the_per_rack_that_mends_it(tmp_path):
    inventory = servers(
        1, "cx7-osfp", leaf="qm9700", site={"rows": [{"racks": "r[01-04]"}], "rack": {"units": 42}}
    )
    inventory["nodes"]["gpu"] |= {"names": "r[01-03]c[01-20]", "units": 2, "racks": "r[01-03]"}
    found = notice(plan_of(tmp_path, inventory), "rack-name")
    assert "r02c01 in r01" in found.message and "`per_rack: 20`" in found.hint
    inventory["nodes"]["gpu"]["per_rack"] = 20
    assert not notice(plan_of(tmp_path, inventory), "rack-name")


def test_enclosed_hosts_share_a_place_and_each_rack_has_its_own_leaves():
    plan = case_plan("twin-nodes")
    rows = {row["device"]: row for row in csv_rows(output(plan, "cabling/devices.csv"))}
    second = [[rows[f"c00{n}"][key] for key in ("chassis", "u", "units", "slot")] for n in (5, 8)]
    assert second == [["cpu-chassis002", "3", "2", "1"], ["cpu-chassis002", "3", "2", "4"]]
    leaves = {name: switch.rack for name, switch in plan.switches.items() if switch.role == "leaf"}
    assert leaves == {"R1-ib1": "R1", "R1-ib2": "R1", "R3-ib1": "R3", "R3-ib2": "R3"}
    assert all(
        plan.devices[k.a.device].rack == leaves[k.b.device] for k in plan.links if k.tier == "node-leaf"
    )
    assert json.loads(output(plan, "summary.json"))["power"]["total"]["hosts_w"] == 176 * 350


def test_under_a_lock_hosts_keep_their_slots_and_a_rack_may_get_another_leaf(tmp_path):
    inventory = case_data("twin-nodes")
    cpu = inventory["nodes"]["cpu"]
    cpu |= {"names": "c[001-080]", "per_rack": 40}
    issued = plan_of(tmp_path, inventory)
    cpu |= {"names": ["new[1-9]", "c[001-002,004-080]"], "per_rack": 48}
    plan = replanned(tmp_path, inventory, issued)
    assert (plan.hosts["new1"].chassis, plan.hosts["new1"].slot) == ("cpu-chassis001", 3)
    assert all(plan.devices[name] == host for name, host in issued.hosts.items() if name != "c003")
    assert "R1-ib2" in plan.switches.keys() - issued.switches.keys()
    kept = {(k.a.name, k.b.name) for k in plan.links}
    assert [k.a.device for k in issued.links if k.a.hca and (k.a.name, k.b.name) not in kept] == ["c003"]


def test_leaves_in_each_rack_leave_themselves_room_on_an_assumed_floor(tmp_path):
    plan = plan_of(tmp_path, servers(100, leaf={"model": "qm8700", "per": "rack"}))
    check_pack(plan)
    assert all(len({plan.devices[p.device].rack for p in (k.a, k.b)}) == 1 for k in plan.links if k.a.hca)
    assert Counter(d.role for d in plan.devices.values() if d.rack == "N01") == {"node": 45, "leaf": 3}


def test_reserved_units_stay_free_and_units_may_count_from_the_top(tmp_path):
    def planned(**rack):
        return plan_of(tmp_path, servers(2, site={"rack": {"units": 42, **rack}}))

    usual, turned = planned(reserved="1-2, 41-42"), planned(reserved="1-2, 41-42", units_from="top")
    assert [place(usual, name)[1] for name in ("n001", "n002", "compute-leaf-001")] == [3, 4, 40]
    assert [place(turned, name)[1] for name in ("n001", "n002", "compute-leaf-001")] == [40, 39, 3]
    assert [link.run_m for link in usual.links] == [link.run_m for link in turned.links]


def test_cable_managers_come_below_every_second_switch_and_stay_under_a_lock(tmp_path):
    inventory = small(site={"cable_managers": {"every": 2}})
    plan = plan_of(tmp_path, inventory)
    assert [item.u for item in plan.equipment if item.rack == "L01"] == [46, 43, 40, 37]
    assert replanned(tmp_path, inventory, plan).equipment == plan.equipment


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("A1 A2", ["A1", "A2"]),
        ("left right", ["left", "right"]),
        ("1 2 3", ["1", "2", "3"]),
        ("Net 1, A[1, 2]", ["Net 1", "A1", "A2"]),
        ("Row A [1-2]", ["Row A 1", "Row A 2"]),
        ("'Cage North', B1", ["Cage North", "B1"]),
    ],
)
def test_a_rack_name_may_hold_spaces(tmp_path, text, names):
    plan = plan_of(tmp_path, servers(2, site={"rows": [{"racks": text}]}))
    assert list(plan.racks) == names
    assert parse_lock(lock_text(record(plan), plan.racks), "pod.lock") == record(plan)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"chassis": {"units": 2, "nodes": 4}, "per_rack": 10}, "Make it 8 or 12."),
        ({"chassis": {"units": 2, "nodes": 4}, "units": 1}, "Remove `units`."),
    ],
)
def test_an_enclosure_that_cannot_be_is_refused(tmp_path, change, words):
    inventory = servers(20)
    inventory["nodes"]["gpu"] |= change
    assert words in refused(tmp_path, inventory)


def test_hosts_of_one_enclosure_cannot_stand_apart(tmp_path):
    inventory = with_list(tmp_path, "n001,A1,1\nn002,A1,5\n")
    inventory["nodes"]["gpu"]["chassis"] = {"units": 2, "nodes": 4}
    with pytest.raises(ibgen.InputError, match="cell C3: n001, n002 and n003 share an enclosure"):
        ibgen.plan(ibgen.load(write_inventory(tmp_path, inventory)))
