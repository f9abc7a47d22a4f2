"""Fabrics beyond the textbook: leaf groups, pods, no spines, and management ports."""

import re
from collections import Counter

import pytest

from tests.asbuilt.fabrics import Built, join
from tests.planning.oracle import check_pack
from tests.planning.plans import example, gb200, notice, roles
from tests.support import (
    case_data,
    case_plan,
    output,
    plan_of,
    replanned,
    run,
    servers,
    small,
    write_inventory,
)


def peers(plan, name, tier):
    ends = (end.device for link in plan.links_at[name] if link.tier == tier for end in (link.a, link.b))
    return Counter(device for device in ends if device != name)


@pytest.mark.parametrize(
    ("units", "published"), [(4, (128, 96, 36)), (8, (256, 192, 72)), (16, (512, 384, 144))]
)
def test_gb200_has_its_published_switches(tmp_path, units, published):
    plan = plan_of(tmp_path, gb200(units))
    assert tuple(roles(plan).values()) == published
    assert sum(link.tier == "spine-core" for link in plan.links) == 576 * units


def test_a_pod_by_rail_takes_one_rail_of_eight_units():
    plan = case_plan("gb200-2su")
    spine = "compute-spine-p06-02"
    assert peers(plan, spine, "leaf-spine") == {f"compute-leaf-u{unit:03}-r1": 3 for unit in range(9, 17)}
    assert peers(plan, spine, "spine-core") == {f"compute-core-g02-0{number}": 8 for number in (1, 2, 3)}
    assert {link.rail for link in plan.links_at[spine]} == {1}


def test_spines_join_the_core_groups_in_turn():
    plan = case_plan("a100-140")
    groups = [
        {core[13:16] for core in peers(plan, f"compute-spine-p03-0{n}", "spine-core")} for n in (1, 2, 3)
    ]
    assert groups == [{"g01"}, {"g02"}, {"g01"}]


def test_islands_block_only_between_each_other():
    summary = output(case_plan("islands"), "summary.md").decode()
    assert re.search(r"fullest leaf .* 1:1 \|\n.*fullest spine .* 4:1 \|", summary)


def test_two_switches_take_half_of_each_node_and_whole_twin_cages():
    plan = case_plan("two-switches")
    links = plan.links_at["dgx3"]
    assert [link.b.device[-1] for link in links] == list("11112222")
    assert len({(link.a.cage, link.b.device) for link in links}) == 4
    assert peers(plan, "compute-leaf-001", "global") == {"compute-leaf-002": 32}


def test_leaves_without_spines_are_as_few_as_hold_the_nodes(tmp_path):
    plan = plan_of(tmp_path, servers(65, leaf={"model": "qm8700", "between": 8}, fabric={"spine": "none"}))
    assert roles(plan) == {"leaf": 3}
    assert peers(plan, "compute-leaf-002", "global") == {"compute-leaf-001": 8, "compute-leaf-003": 8}


def test_spread_over_more_leaves_than_a_node_has_ports_gives_each_port_one(tmp_path):
    inventory = servers(12, ports=4, fabric={"spread": 4})
    inventory["nodes"]["two"] = {
        "names": "t1",
        "model": "server",
        "adapters": {"model": "cx6-hdr", "count": 2},
    }
    plan = plan_of(tmp_path, inventory)
    assert [len(peers(plan, node, "node-leaf")) for node in ("n001", "t1")] == [4, 2]


def test_shared_rails_sit_side_by_side():
    links = case_plan("shared-rails").links_at["dgx03"]
    assert [str(link.b) for link in links[2:4]] == [f"compute-leaf-u001-r2-3:3/{port}" for port in (1, 2)]
    assert [link.rail for link in links] == list(range(8))


def test_a_leaf_group_has_its_own_leaves_under_the_same_spines():
    plan = case_plan("service-leaves")
    assert set(peers(plan, "oss1", "node-leaf")) == {"compute-leaf-io-001", "compute-leaf-io-002"}
    assert list(peers(plan, "compute-leaf-io-001", "leaf-spine").values()) == [1] * 8
    assert list(peers(plan, "compute-leaf-u001-r0", "leaf-spine").values()) == [4] * 8


def test_an_older_leaf_joins_the_spines_at_its_own_speed():
    plan = case_plan("two-generations")
    assert {link.speed.name for link in plan.links_at["compute-leaf-hdr-001"]} == {"HDR"}
    assert {link.speed.name for link in plan.links_at["compute-leaf-001"]} == {"NDR"}


def test_a_leaf_group_may_take_only_the_storage_ports_or_only_managers(tmp_path):
    groups = {"io": {"attach": "gpu.storage", "up": 8}, "sm": {"attach": "ufm", "up": 8, "count": 2}}
    inventory = small(fabric={"attach": ["gpu", "gpu.storage", "ufm"], "leaf_groups": groups})
    inventory["nodes"]["ufm"] = {"names": "ufm1", "model": "ufm-appliance", "role": "manager"}
    plan = plan_of(tmp_path, inventory)
    check_pack(plan)
    assert [(k.rail, k.b.device) for k in plan.links_at["dgx1"][-2:]] == [
        (n, "compute-leaf-io-001") for n in (8, 9)
    ]
    assert set(peers(plan, "ufm1", "node-leaf")) == {"compute-leaf-sm-001", "compute-leaf-sm-002"}


def test_a_manager_that_finds_the_leaves_full_goes_to_a_leaf_group(tmp_path):
    inventory = case_data("service-leaves")
    inventory["nodes"]["ufm"] = {"names": "ufm1", "model": "ufm-appliance", "role": "manager"}
    plan = plan_of(tmp_path, inventory)
    assert set(peers(plan, "ufm1", "node-leaf")) == {"compute-leaf-io-001", "compute-leaf-io-002"}


def test_uneven_uplinks_load_the_spines_evenly(tmp_path):
    plan = plan_of(tmp_path, example("uneven-spines"))
    assert sorted(peers(plan, "compute-leaf-002", "leaf-spine").values()) == [6, 7, 7]
    assert [len(plan.links_at[f"compute-spine-p01-0{n}"]) for n in (1, 2, 3)] == [40, 40, 40]
    assert "7 to 2 of them, and 6 to the other 1" in notice(plan, "uneven-uplinks").message


def test_dragonfly_groups_of_two_shapes_are_joined_alike(tmp_path):
    plan = plan_of(tmp_path, example("dragonfly-mixed"))
    ends = ((plan.switches[k.a.device], plan.switches[k.b.device]) for k in plan.links if k.tier == "global")
    assert list(Counter((a.station, b.station) for a, b in ends).values()) == [8, 8, 8]
    assert peers(plan, "compute-spine-cpu-g01-01", "global").total() == 8
    assert peers(plan, "compute-spine-g01-01", "global").total() == 4


def test_a_slower_group_runs_at_its_speed_without_a_warning():
    plan = case_plan("two-switches-ndr200")
    assert {(link.tier, link.speed.name) for link in plan.links} == {
        ("node-leaf", "NDR200"),
        ("global", "NDR"),
    }
    assert plan.warnings == ()


def test_one_managed_switch_among_unmanaged_ones_runs_the_subnet(tmp_path):
    inventory = example("two-switches") | {"devices": {"compute-leaf-001": {"model": "qm9700"}}}
    inventory["fabrics"]["compute"]["leaf"]["model"] = "qm9790"
    plan = plan_of(tmp_path, inventory)
    assert (plan.required["MQM9700-NS2F"], plan.required["MQM9790-NS2F"]) == (1, 1)
    assert b"ib sm" in output(plan, "switches/compute-leaf-001.cfg")


def test_managers_take_management_ports_whose_number_is_marked_assumed():
    plan = case_plan("b300-ufm")
    links = [*plan.links_at["ufm1"], *plan.links_at["ufm2"]]
    assert {(k.tier, k.speed.name, k.b.label, k.b.ib_port) for k in links} == {
        ("node-leaf", "NDR", "fnm1", 145)
    }
    assert len({link.b.device for link in links}) == 4
    assert any(
        "management port of a Q3400-RA is taken to be IB port 145" in text for text in plan.assumptions
    )


def test_an_xdr_manager_takes_a_data_port_while_one_is_free(tmp_path):
    inventory = case_data("b300-ufm")
    inventory["nodes"]["ufm"] |= {"model": "server", "adapters": {"model": "cx8-osfp"}}
    assert plan_of(tmp_path, inventory).links_at["ufm1"][0].b.label == "fnm1"
    inventory["nodes"]["gpu"]["names"] = "dgx[01-71]"
    assert plan_of(tmp_path, inventory).links_at["ufm1"][0].b.label == "sw36p2"


@pytest.mark.parametrize(("number", "sound"), [(145, True), (147, True), (60, False)])
def test_verify_takes_any_port_above_the_data_ports_for_the_management_port(tmp_path, number, sound):
    plan = plan_of(tmp_path, example("xdr-managers"))
    built = Built(plan)
    for link in (*plan.links_at["ufm1"], *plan.links_at["ufm2"]):
        built.unplug(link.a)
        adapter, switch = built.chip(link.a), built.chip(link.b)
        adapter.ports, switch.ports = 1, 148
        join(adapter, 1, switch, number)
    assert (not built.verdict().findings) == sound


def test_a_pin_and_the_lock_hold_a_management_port(tmp_path):
    inventory = example("xdr-managers")
    inventory["fabrics"]["compute"]["links"] = [{"a": "ufm1:OSFP1", "b": "compute-leaf-u001-r0-1:fnm1"}]
    pinned = plan_of(tmp_path, inventory)
    assert str(pinned.links_at["ufm1"][0].b) == "compute-leaf-u001-r0-1:fnm1"
    assert not replanned(tmp_path, example("xdr-managers"), pinned).draft


@pytest.mark.parametrize("name", ["leaf-groups", "two-switches", "dragonfly-mixed", "xdr-managers"])
def test_a_new_shape_builds_whole_and_is_issued_with_no_change(tmp_path, name):
    path = write_inventory(tmp_path, example(name))
    assert run("lock", path).exit_code == 0
    assert run("diff", path).exit_code == 0
    result = run("build", path, "-o", tmp_path / "out")
    assert (result.exit_code, result.stderr) == (0, "")
