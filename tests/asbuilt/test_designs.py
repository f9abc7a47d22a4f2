"""What `audit` takes as a design, and what as a fault."""

import random
from collections import Counter
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given, settings

import ibgen
from ibgen.model.kinds import SWITCH_ROLES
from tests.asbuilt.fabrics import DRAGONFLY, THREE_TIERS, Built, audited, host_link, kinds, uplinks
from tests.asbuilt.irregular import Site, name_of
from tests.strategies import inventories, plan_or_discard
from tests.support import ROOT, case_plan, plan_of, servers, small


@settings(max_examples=40)
@given(inventory=inventories())
def test_a_planned_fabric_has_no_finding(tmp_path_factory, inventory):
    built = Built(plan_or_discard(tmp_path_factory.mktemp("plan"), inventory))
    assert audited(built).findings == ()


SHAPES = ["dragonfly-mixed", "islands", "leaf-groups", "two-switches", "uneven-spines", "xdr-managers"]


@cache
def example(name):
    return ibgen.plan(ibgen.load(ROOT / "inventories" / f"{name}.yaml"))


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_is_sound_until_a_cable_dies(name):
    built = Built(example(name))
    roles = Counter(switch.role for switch in built.plan.switches.values())
    result = audited(built)
    assert (result.findings, result.tiers) == (
        (),
        tuple(roles[role] for role in SWITCH_ROLES if role in roles),
    )
    assert built.verdict().findings == ()
    link = uplinks(built.plan)[1]
    built.unplug(link.a)
    assert [(f.kind, f.devices[0].partition("/")[0]) for f in audited(built).findings] == [
        ("uneven-uplinks", link.a.device)
    ]
    assert [finding.cables for finding in built.verdict().findings] == [link.cables]


@pytest.mark.parametrize(("name", "role"), [("islands", "core"), ("leaf-groups", "spine")])
def test_a_dead_switch_shows_in_other_shapes(name, role):
    built = Built(example(name))
    built.power_off([name for name, switch in built.plan.switches.items() if switch.role == role][1])
    assert kinds(audited(built)) == ["missing-device"]


def test_leaves_that_reach_only_some_spines_stay_leaves(tmp_path):
    fabric = {"leaf": {"model": "qm9700", "down": 6, "up": 2}, "spine": {"count": 3}}
    result = audited(Built(plan_of(tmp_path, small({"names": "dgx[01-13]"}, fabric))))
    assert (result.tiers, result.findings) == ((24, 3), ())


def test_uplinks_that_are_crossed_within_a_pod_are_one_finding(built):
    one, other = uplinks(built.plan)[0], uplinks(built.plan)[-1]
    built.swap(one, other)
    (finding,) = audited(built).findings
    assert {place[:2] for place in finding.places} == {(x.b.device, str(x.b.ib_port)) for x in (one, other)}


def test_a_manager_is_not_held_to_the_rails(tmp_path):
    inventory = servers(6, "cx7-osfp", 2, "qm9700", {"topology": "rail-optimized", "spine": {"count": 2}})
    inventory["nodes"]["m"] = {"names": "m1", "role": "manager", "model": "ufm-appliance"}
    built = Built(plan_of(tmp_path, inventory))
    assert (audited(built).findings, audited(built).rails) == ((), 2)
    built.swap(*built.plan.links_at["m1"])
    assert audited(built).findings == ()


def half_pod():
    site = Site()
    pods = [site.pod(leaves, 2)[1] for leaves in (4, 4, 2)]
    for position in range(2):
        cores = site.switches(3, 4)
        site.mesh([pod[position] for pod in pods[:2]], cores)
        site.mesh([pods[2][position]], cores[:2])
    return site, pods[2]


def test_a_half_size_pod_is_a_note():
    site, spines = half_pod()
    result = audited(site)
    assert result.findings == ()
    assert [note for note in result.notes if name_of(spines[0]) in note and "2 uplinks" in note]


def test_a_dead_cable_of_a_half_size_pod_still_shows():
    site, spines = half_pod()
    core, far, *_ = spines[0].wires.pop(max(spines[0].wires))
    del core.wires[far]
    (finding,) = audited(site).findings
    assert finding.cause == f"{name_of(spines[0])} has 1 uplink, where its peers have 2."


def test_uplinks_that_are_only_spread_differently_are_not_called_dead():
    site = Site()
    spines = site.pod(4, 4)[1]
    (leaf,), _ = site.pod(1, 0)
    site.mesh([leaf], spines[:2], links=2)
    (finding,) = audited(site).findings
    assert "spread differently" in finding.cause
    assert "dead" not in finding.fix


def test_a_side_switch_adds_nothing_to_what_the_peers_have():
    site = Site()
    leaves, spines = site.pod(3, 2, links=3)
    (short,), _ = site.pod(1, 0)
    site.cable(short, spines[0], 2)
    site.cable(short, spines[1], 3)
    (old,), (annex,) = site.pod(1, 1, links=2)
    site.mesh(leaves[:2], [annex])
    site.host(annex)
    result = audited(site)
    assert [finding.cause.partition(":")[0] for finding in result.findings] == [
        f"{name_of(short)} has 5 uplinks, where its peers have 6"
    ]
    assert [note for note in result.notes if name_of(annex) in note and name_of(old) in note]


@pytest.mark.parametrize(("stem", "expected"), [("store", []), ("node", ["uneven-uplinks"])])
def test_a_leaf_with_fewer_uplinks_is_a_design_if_its_hosts_are_others(stem, expected):
    site = Site()
    spines = site.pod(4, 2, links=4)[1]
    site.mesh(site.pod(1, 0, stem=stem)[0], spines, links=2)
    assert kinds(audited(site)) == expected


def test_a_class_of_slower_hosts_is_one_note_and_hides_no_slow_link():
    site = Site()
    spines = site.pod(4, 2, hosts=4, stem="gpu")[1]
    leaves = site.pod(3, 0, hosts=4, stem="store", generation="HDR")[0]
    site.mesh(leaves, spines)
    result = audited(site)
    assert (result.findings, len(result.notes)) == ((), 1)
    site.host(leaves[0], "store", "EDR")
    (finding,) = audited(site).findings
    assert "runs at 4xEDR (100 Gb/s), while 12 links of the kind run at 4xHDR" in finding.cause


def test_hosts_on_split_ports_are_not_degraded(tmp_path):
    inventory = servers(6, "cx7-osfp", leaf="qm9700")
    inventory["nodes"]["slow"] = {
        "names": "n[007-008]",
        "model": "server",
        "adapters": {"model": "cx7-ndr200"},
    }
    built = Built(plan_of(tmp_path, inventory))
    assert audited(built).findings == ()
    built.slow(built.plan.links_at["n001"][0], 1)
    assert kinds(audited(built)) == ["degraded"]


@pytest.mark.parametrize("inventory", [DRAGONFLY, THREE_TIERS], ids=["dragonfly", "three-tiers"])
def test_uplinks_that_are_crossed_between_pods_are_one_finding(tmp_path, inventory):
    plan = plan_of(tmp_path, inventory)
    links = [link for link in plan.links if link.tier == "leaf-spine"]
    for seed in range(6):
        chance, built = random.Random(seed), Built(plan).unmanaged()
        one, other = chance.choice(links[:8]), chance.choice(links[-8:])
        built.swap(one, other)
        (finding,) = audited(built).findings
        assert finding.kind == "swapped"
        assert {(place.device, place.port) for place in finding.places[:2]} == {
            (f"0x{built.chip(link.b).guid:016x}", str(link.b.ib_port)) for link in (one, other)
        }


def test_a_dead_global_link_shows_at_both_ends(tmp_path):
    built = Built(plan_of(tmp_path, DRAGONFLY))
    link = next(link for link in built.links if link.tier == "global")
    built.unplug(link.a)
    assert {finding.devices[0] for finding in audited(built).findings} == {link.a.device, link.b.device}


@pytest.mark.parametrize("inventory", [small({"names": "dgx[01-32]"}), DRAGONFLY, THREE_TIERS])
def test_every_kind_of_dead_upper_switch_is_one_finding(tmp_path, inventory):
    plan = plan_of(tmp_path, inventory)
    uppers = [name for name, switch in plan.switches.items() if switch.role != "leaf"]
    for name in dict.fromkeys([*uppers[:4], *uppers[-2:]]):
        built = Built(plan)
        built.power_off(name)
        assert kinds(audited(built)) == ["missing-device"], name


@pytest.mark.parametrize("case", ["h100-1su", "h100-3su", "gb200-1su"])
@pytest.mark.parametrize("rail", [0, 2, -1])
def test_an_absent_rail_is_one_finding(case, rail):
    built = Built(case_plan(case))
    link = built.plan.links_at[built.links[0].a.device][rail]
    built.power_off(link.b.device)
    (finding,) = audited(built).findings
    assert finding.kind == "missing-device"
    assert f"The rail of {link.a.hca} is absent" in finding.cause


def test_a_dead_leaf_of_a_plain_tree_leaves_a_gap_on_the_spines(tmp_path):
    built = Built(plan_of(tmp_path, servers(100)))
    built.power_off(built.plan.links_at["n050"][0].b.device)
    (finding,) = audited(built).findings
    assert finding.cause.startswith("A leaf seems to be absent")


def test_a_link_that_is_down_shows_among_hosts_of_one_name(built, tmp_path):
    link = host_link(built.plan, "dgx004", 7)
    built.unplug(link.a)
    (finding,) = audited(built).findings
    assert (finding.kind, finding.devices) == ("missing", ("dgx004", link.b.device))
    tree = Built(plan_of(tmp_path, servers(12, ports=4)))
    tree.unplug(tree.plan.links_at["n003"][1].a)
    assert [(finding.kind, finding.devices) for finding in audited(tree).findings] == [("missing", ("n003",))]


def test_rails_that_share_a_leaf_are_still_held_apart():
    site = Site()
    leaves, _ = site.pod(2, 2, hosts=0)
    for number in range(6):
        for rail in range(4):
            site.host(leaves[rail // 2])
            site.chips[-1].description = f"gpu{number} mlx5_{rail}"
    assert (audited(site).findings, audited(site).rails) == ((), 4)
    one, other = site.chips[-3], site.chips[-2]
    one.description, other.description = other.description, one.description
    assert kinds(audited(site)) == ["swapped"]


def test_uplinks_that_are_dealt_out_in_turn_are_even():
    site = Site()
    leaves, spines = site.pod(6, 3)
    for leaf, pair in zip(leaves, 2 * list(combinations(spines, 2)), strict=True):
        site.mesh([leaf], pair)
    assert audited(site).findings == ()


def test_a_slow_uplink_is_never_a_design(built):
    built.slow(uplinks(built.plan)[0], 4, "HDR")
    assert kinds(audited(built)) == ["degraded"]
