import re
from collections import Counter

import pytest

from tests.planning.plans import roles
from tests.support import case_data, case_plan, plan_of, refused, servers, small


def sides(plan):
    """The links down and up on the first leaf."""
    tiers = Counter(link.tier for link in plan.links_at[next(iter(plan.switches))])
    return tiers["node-leaf"], tiers["leaf-spine"]


def codes(plan):
    return [notice.code for notice in plan.warnings]


@pytest.mark.parametrize(
    ("leaf", "adapter", "ratio", "expected"),
    [
        ("qm9700", "cx7-osfp", "1:1", (32, 32)),
        ("qm9700", "cx7-osfp", "2:1", (42, 22)),
        ("qm9700", "cx7-osfp", "3:1", (48, 16)),
        ("qm9700", "cx7-ndr200", "1:1", (64, 32)),
        ("qm8700", "cx6-hdr", "2:1", (26, 14)),
        ("qm8700", "cx6-hdr100", "1:1", (40, 20)),
        ("sb7800", "cx5-edr", "2:1", (24, 12)),
    ],
)
def test_up_rounds_to_whole_cages_and_down_takes_the_rest(tmp_path, leaf, adapter, ratio, expected):
    plan = plan_of(tmp_path, servers(140, adapter, leaf=leaf, fabric={"oversubscription": ratio}))
    assert sides(plan) == expected


def test_one_switch_needs_no_spine(tmp_path):
    assert roles(plan_of(tmp_path, servers(40))) == {"leaf": 1}
    assert roles(plan_of(tmp_path, servers(41))) == {"leaf": 3, "spine": 2}


def test_a_node_takes_the_same_port_on_each_leaf_of_its_unit():
    plan = case_plan("h100-3su")
    links = plan.links_at["dgx040"]
    assert [link.b.device for link in links] == [f"compute-leaf-u002-r{rail}" for rail in range(8)]
    assert {(link.b.label, link.b.ib_port) for link in links} == {("4/2", 8)}
    assert [link.a.hca for link in links] == [f"mlx5_{n}" for n in (0, 3, 4, 5, 6, 9, 10, 11)]
    assert links[0].a.label == "OSFP4P2"


def test_managers_take_the_last_free_ports_of_different_leaves():
    plan = case_plan("h100-1su")
    ends = [str(link.b) for name in ("ufm1", "ufm2") for link in plan.links_at[name]]
    assert ends == [f"compute-leaf-u001-r{rail}:16/2" for rail in (7, 6, 5, 4)]


def test_with_no_port_for_a_manager_the_error_names_a_node_to_make_absent(tmp_path):
    inventory = case_data("h100-1su")
    inventory["nodes"]["gpu"]["names"] = "dgx[001-032]"
    assert "add `absent: dgx032`" in refused(tmp_path, inventory)


def test_spread_puts_a_nodes_ports_on_different_leaves(tmp_path):
    for spread, leaves in ((True, 2), (False, 1)):
        plan = plan_of(tmp_path, servers(30, ports=2, fabric={"spread": spread}))
        assert roles(plan)["leaf"] == 3
        assert {len({link.b.device for link in plan.links_at[node]}) for node in plan.hosts} == {leaves}


def test_count_without_down_shares_the_nodes_evenly(tmp_path):
    plan = plan_of(tmp_path, servers(42, leaf={"model": "qm8700", "count": 4}))
    loads = Counter(link.b.device for link in plan.links if link.tier == "node-leaf")
    assert sorted(loads.values()) == [10, 10, 11, 11]


def test_a_prime_up_earns_a_warning_that_names_a_better_one(tmp_path):
    plan = plan_of(tmp_path, servers(60, leaf={"model": "qm8700", "down": 20, "up": 19}))
    assert roles(plan) == {"leaf": 3, "spine": 19}
    assert "`down: 20` and `up: 20` it takes 2" in next(
        n.hint for n in plan.warnings if n.code == "many-spines"
    )


def test_a_part_filled_pod_has_all_its_spines(tmp_path):
    inventory = servers(41 * 2, leaf={"model": "qm8700", "down": 2, "up": 2})
    plan = plan_of(tmp_path, inventory)
    # Pods of 20, 20 and 1 leaves. Three pods x 20 uplinks need 2 cores in each of the 2 groups.
    assert roles(plan) == {"leaf": 41, "spine": 6, "core": 4}
    last = Counter(
        link.b.device for link in plan.links_at["compute-spine-p03-02"] if link.tier == "spine-core"
    )
    assert last == {"compute-core-g02-01": 10, "compute-core-g02-02": 10}
    assert "three-tiers" in codes(plan)
    inventory["fabrics"]["compute"]["core"] = {}
    assert "three-tiers" not in codes(plan_of(tmp_path, inventory))


def test_global_links_are_even():
    plan = case_plan("dragonfly-960")
    links = [link for link in plan.links if link.tier == "global"]
    pairs = Counter(
        (plan.switches[link.a.device].block, plan.switches[link.b.device].block) for link in links
    )
    assert set(pairs.values()) == {10}
    assert all(a < b for a, b in pairs)
    assert set(Counter(end.device for link in links for end in (link.a, link.b)).values()) == {19}


@pytest.mark.parametrize(
    ("between", "words"),
    [(7, "19 other groups x 7 = 133 global links, which 10 spines"), (20, "is 38 on a spine")],
)
def test_impossible_global_links_show_the_arithmetic(tmp_path, between, words):
    inventory = case_data("dragonfly-960")
    inventory["fabrics"]["compute"]["groups"]["links_between"] = between
    message = refused(tmp_path, inventory)
    assert words in message
    assert "Make `links_between` 10." in message


def test_split_mode_renumbers_the_whole_switch():
    plan = case_plan("hdr100-split")
    ports = {
        end.label: end.ib_port
        for link in plan.links_at["compute-leaf-001"]
        for end in (link.a, link.b)
        if end.device == "compute-leaf-001"
    }
    assert (ports["1/1"], ports["1/2"], ports["22/2"], ports["23"], ports["40"]) == (1, 2, 44, 45, 79)


def test_the_storage_fabric_leaves_ethernet_ports_alone():
    links = [link for link in case_plan("site").links_at["dgx01"] if link.fabric == "storage"]
    assert [link.a.hca for link in links] == ["mlx5_7", "mlx5_1"]
    assert links[0].b.device != links[1].b.device


def test_groups_of_different_speeds_never_share_a_cage(tmp_path):
    inventory = servers(3, "cx7-osfp", leaf="qm9700")
    inventory["nodes"]["old"] = {"names": "o[1-2]", "model": "server", "adapters": {"model": "cx6-hdr"}}
    plan = plan_of(tmp_path, inventory)
    assert [(link.speed.name, link.b.cage) for link in plan.links] == [
        *[("NDR", "1"), ("NDR", "1"), ("NDR", "2")],
        *[("HDR", "3"), ("HDR", "3")],
    ]
    assert plan.cables[plan.links[-1].cables[0][:7]].part == "MFA7U10-H005"


@pytest.mark.parametrize(
    ("inventory", "words"),
    [
        (
            small(fabric={"leaf": {"model": "qm9700", "count": 12}}),
            "12 leaves cannot carry 4 nodes of 8 rails",
        ),
        (small(fabric={"spine": {"count": 3}}), "3 spines of 64 ports cannot take the 256 uplinks"),
        (small(fabric={"spine": {"count": 2}}), "2 spines of 64 ports cannot take the 256 uplinks"),
        (small(fabric={"leaf": {"model": "qm9700", "down": 33, "up": 31}}), "two tiers never share a cage"),
        (small(fabric={"leaf": {"model": "qm9700", "down": 64}}), "cannot take 64 links down"),
        (small(fabric={"leaf": {"model": "qm9700", "down": 48}, "oversubscription": "2:1"}), "a leaf 3:1"),
        (small(fabric={"leaf": {"model": "q3400"}}), "have no speed in common"),
        (small(fabric={"spine": {"model": "q3400"}}), "have no speed in common"),
        (servers(30, ports=4, leaf={"model": "qm8700", "down": 3}), "the 4 ports of n001 do not fit"),
        (small({"names": "dgx[0001-7000]"}), "49,151 LIDs"),
        (small({"role": "manager"}), "has no nodes"),
        (small(fabric={"leaf": {"model": "qm9700", "names": "leaf[1-7]"}}), "`names` has 7 names"),
        (small(fabric={"leaf": {"model": "qm9700", "names": "leaf{unit}"}}), "two switches would be `leaf1`"),
        (small(fabric={"leaf": {"model": "qm9700", "names": "DGX{index}"}}), "is the name of a host already"),
        (small(fabric={"spine": {"names": "s{rail}"}}), "has no `{rail}`"),
        (small(fabric={"spine": {"names": "../s{index}"}}), "cannot be a name"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, inventory, words):
    assert words in refused(tmp_path, inventory)


def test_the_better_up_keeps_the_leaves_as_they_are(tmp_path):
    inventory = servers(80, "cx7-osfp", leaf="qm9700", fabric={"spine": {"model": "qm8700"}})
    hint = next(n.hint for n in plan_of(tmp_path, inventory).warnings if n.code == "many-spines")
    down, up, spines = map(int, re.findall(r"\d+", hint))
    inventory["fabrics"]["compute"]["leaf"] |= {"down": down, "up": up}
    assert roles(plan_of(tmp_path, inventory)) == {"leaf": 4, "spine": spines}


@pytest.mark.parametrize(
    "inventory",
    [
        small({"names": "d[01-18]", "model": "dgx-b300"}, {"leaf": {"model": "q3200"}}),
        servers(62, "cx7-osfp", leaf="qm9700"),
    ],
)
def test_following_the_absent_hint_once_is_enough(tmp_path, inventory):
    inventory["nodes"]["ufm"] = {"names": "ufm[1-2]", "model": "ufm-appliance", "role": "manager"}
    inventory["nodes"]["gpu"]["absent"] = re.search("absent: (.*?)`", refused(tmp_path, inventory))[1]
    plan = plan_of(tmp_path, inventory)
    assert (len(plan.spots), plan.fabrics["compute"].managers) == (2, ("ufm1", "ufm2"))
