"""Real OpenSM on ibsim judges the generated folders, and `simulate` must notice when they are wrong."""

import json
import re

import pytest

from tests.opensm.fabrics import QOS, SERVER, TENANTS, explicit, ring, tree, with_guids
from tests.support import case_data, plan_of, run, write_inventory

WIDE = {"model": "qm8700", "down": 5, "up": 4}
PARTITIONED = tree(leaf=WIDE, partitions=TENANTS, manager={"qos": QOS})
GROUPS = {"nodes": 8, "leaves": 2, "spines": 2, "links_between": 2}
DRAGONFLY = {
    "nodes": "n[1-32]",
    "managers": "",
    "topology": "dragonfly-plus",
    "spine": None,
    "groups": GROUPS,
}
RAILS = tree("n[1-7]", "sm1", topology="rail-optimized")
RAILS["nodes"]["cpu"]["adapters"] = {**SERVER["adapters"], "count": 2}
PLANES = case_data("xdr-128")
#: Each with its engine before and after the GUIDs are known.
SHAPES = {
    "fat-tree": (tree(managers=""), "ftree", "ftree"),
    "part-filled rails": (RAILS, "ftree", "ftree"),
    "empty leaves": (tree("n[1-7]", "", leaf={**WIDE, "count": 4}), "dnup", "ftree"),
    "one switch": (tree(leaf={"model": "qm8700"}, spine=None), "minhop", "minhop"),
    "three tiers": (tree("n[1-43]", "", leaf={**WIDE, "down": 1, "up": 1}, spine=None), "dnup", "ftree"),
    "adaptive, with a part-filled pod": (
        tree("n[1-85]", "", {"flavor": "nvidia"}, leaf={**WIDE, "down": 2, "up": 2}, spine=None),
        "dnup",
        "updn",
    ),
    "embedded": (tree(managers="", manager={"embedded": True}), "minhop", "ftree"),
    "dragonfly": (tree(**DRAGONFLY), "dnup", "updn"),
    "explicit ring": (ring(), "nue", "updn"),
    "hosts on spines": (
        explicit("n1-a1 n2-a2 n3-b1 n4-b2 a1-b1 a1-b2 a2-b1 a2-b2", "a[1-2]", "b[1-2]"),
        "nue",
        "updn",
    ),
    "two LIDs a port": (tree(managers="", manager={"lmc": 1}), "dnup", "updn"),
    "partitioned": (PARTITIONED, "ftree", "ftree"),
    "planes": (PLANES, "updn", "updn"),
}


def simulated(folder, inventory, *arguments):
    result = run("simulate", write_inventory(folder, inventory), "--json", *arguments)
    (verdict,) = json.loads(result.stdout).values()
    assert result.exit_code == (0 if verdict["passed"] else 1)
    return verdict


def simulated_with_edits(folder, inventory, edits):
    """Build, replace text by regular expression in the files that match each pattern, and simulate those."""
    inventory = with_guids(folder, inventory)
    built = run("build", write_inventory(folder, inventory), "-o", folder / "out", "--only", "opensm")
    assert built.exit_code == 0
    for pattern, old, new in edits:
        paths = list((folder / "out/opensm/ib").glob(pattern))
        assert paths
        for path in paths:
            text, count = re.subn(old, new, path.read_bytes().decode())
            assert count
            path.write_bytes(text.encode())
    return simulated(folder, inventory, "--files", folder / "out")


@pytest.mark.parametrize("stand_ins", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_passes_before_and_after_its_guids(tmp_path, shape, stand_ins):
    inventory, before, after = SHAPES[shape]
    options = [] if stand_ins else ["--no-stand-ins"]
    verdict = simulated(tmp_path, inventory, *options)
    assert verdict["faults"] == []
    assert verdict["engine"] == (after if stand_ins else before)
    assert (verdict["unreachable_pairs"], verdict["credit_loops"]) == (0, 0)


def test_the_report(tmp_path, snapshot):
    result = run("simulate", write_inventory(tmp_path, tree(leaf=WIDE, manager={"flavor": "nvidia"})))
    assert result.stdout == snapshot


@pytest.mark.parametrize(("up", "flows"), [(4, 8), (2, 16)])
def test_loads(tmp_path, up, flows):
    # Each leaf's 4 hosts send 32 flows to the other 8 hosts, over `up` links.
    verdict = simulated(tmp_path, tree("n[1-12]", "", leaf={**WIDE, "down": 4, "up": up}))
    assert (verdict["ring"]["flows"], verdict["all_to_all"]["flows"]) == (1, flows)


@pytest.mark.parametrize("inventory", [PARTITIONED, PLANES])
def test_built_files_with_real_guids_pass(tmp_path, inventory):
    verdict = simulated_with_edits(tmp_path, inventory, [])
    assert verdict["faults"] == []
    assert not any("stand-in" in line for line in verdict["replaced"])


def test_hosts_without_guids_reach_no_tenant(tmp_path):
    inventory = with_guids(tmp_path, PARTITIONED, leave_out=["n2", "n8", "sm2"])
    assert simulated(tmp_path, inventory, "--no-stand-ins")["faults"] == []


def test_hosts_cabled_on_their_second_port(tmp_path):
    nodes = {name: {**group, "hcas": ["mlx5_0:2"]} for name, group in PARTITIONED["nodes"].items()}
    verdict = simulated(tmp_path, {**PARTITIONED, "nodes": nodes})
    assert (verdict["faults"], verdict["standbys"]) == ([], ["sm2"])


def test_a_rate_that_only_nvidia_knows_is_replaced(tmp_path):
    inventory = case_data("xdr-128")
    inventory["nodes"]["gpu"]["names"] = "dgx01"
    inventory["fabrics"]["compute"]["subnet_manager"] = {"ipoib": {"rate_gbps": 800}}
    verdict = simulated(tmp_path, inventory)
    assert verdict["faults"] == []
    assert "faster IPoIB groups ran at 400 Gb/s" in verdict["replaced"]


def test_a_fallback_to_minhop_fails(tmp_path):
    verdict = simulated_with_edits(
        tmp_path, tree(managers=""), [("*/opensm.conf", "routing_engine .*", "routing_engine ar_updn")]
    )
    assert verdict["engine"] == "minhop"
    assert "OpenSM routed with minhop instead of ftree" in verdict["faults"]


def test_no_working_engine_fails_without_waiting_for_the_limit(tmp_path):
    verdict = simulated(tmp_path, ring(routing="ftree"), "--no-stand-ins")
    assert verdict["faults"][-1] == "the subnet did not come up"
    assert (verdict["engine"], verdict["unreachable_pairs"]) == (None, 20)


def test_a_partition_file_that_fails_open_fails(tmp_path):
    faults = simulated_with_edits(tmp_path, PARTITIONED, [("*/partitions.conf", " ;", "\n;")])["faults"]
    assert any("fails open" in fault for fault in faults)
    assert "wrong P_Keys on 8 ports: n1:NIC1 has 0xffff instead of 0x7fff and 0x8010" in faults


def test_a_credit_loop_fails(tmp_path):
    verdict = simulated(tmp_path, ring(routing="minhop"))
    assert (verdict["engine"], verdict["unreachable_pairs"], verdict["credit_loops"]) == ("minhop", 0, 2)
    assert all(re.fullmatch(r"credit loop through (a\d:\d(, | and )?){5}", f) for f in verdict["faults"])
    assert len(verdict["faults"]) == 2


#: A file, a text, its replacement and the fault. Those of one boot concern settings that are judged apart.
MISTAKES = {
    "membership, rate, weights and class": [
        ("*/partitions.conf", "ALL=limited", "ALL=full", "wrong P_Keys on 8 ports"),
        ("*/partitions.conf", "rate=17", "rate=16", "blue has no IPoIB broadcast group"),
        ("*/opensm.conf", "1:32", "1:33", "wrong low-priority lane weights"),
        ("*/qos-policy.conf", "sl: 3", "sl: 2", "gets SL 2, but the class storage has SL 3"),
        ("sm2/opensm.conf", "lmc 0", "lmc 0\nsm_key 0x55", "the standby sm2 differs from sm1 in sm_key"),
    ],
    "index 0, rule, prefix and key": [
        ("*/partitions.conf", "indx0, ", "", "wrong P_Key at index 0 on 5 ports"),
        ("*/qos-policy.conf", "pkey: 0x0011", "pkey: 0x0010", "the class urgent has SL 5"),
        ("*/opensm.conf", "0xfe80000000000000", "0xfe80000000000007", "wrong subnet prefix"),
        ("*/opensm.conf", "lmc 0", "sharp_enabled 2", "does not know `sharp_enabled`"),
        ("sm2/partitions.conf", "limited", "full", "differs from sm1 in partition_config_file"),
    ],
    "lanes and path": [
        ("*/opensm.conf", "qos TRUE", "qos true", "wrong SL to VL map"),
        ("*/opensm.conf", "/root-guids", "/roots", "names /etc/opensm/roots.conf"),
    ],
    "value": [("*/opensm.conf", "lmc 0", "lmc 9", "OpenSM rejects a setting")],
    "port": [("sm1/opensm.conf", r"\nguid \w+", "\nguid 0x1234", "OpenSM")],
}


@pytest.mark.parametrize("boot", MISTAKES)
def test_silent_mistakes_fail(tmp_path, boot):
    edits = [mistake[:3] for mistake in MISTAKES[boot]]
    faults = "\n".join(simulated_with_edits(tmp_path, PARTITIONED, edits)["faults"])
    for *_, words in MISTAKES[boot]:
        assert words in faults


def test_a_lost_spine_doubles_the_load(tmp_path):
    verdict = simulated(tmp_path, tree("n[1-12]", ""), "--fail", "IB-spine-p01-01")
    assert (verdict["faults"], verdict["engine"], verdict["all_to_all"]["flows"]) == ([], "ftree", 16)


def test_a_lost_uplink_before_the_guids_takes_the_planned_fallback(tmp_path):
    inventory = tree("n[1-12]", "")
    cable = plan_of(tmp_path, inventory).links[-1].cables[0]
    verdict = simulated(tmp_path, inventory, "--fail", cable, "--no-stand-ins")
    assert (verdict["faults"], verdict["engine"], verdict["unreachable_pairs"]) == ([], "dnup", 0)


def test_a_lost_leaf_cuts_off_its_hosts(tmp_path):
    verdict = simulated(tmp_path, tree("n[1-12]", ""), "--fail", "ib-leaf-001")
    assert (verdict["passed"], verdict["unreachable_pairs"]) == (False, 12 * 11 - 8 * 7)


def test_the_standby_takes_over_when_the_masters_link_is_out(tmp_path):
    verdict = simulated(tmp_path, PARTITIONED, "--fail", "sm1:mlx5_0")
    assert (verdict["manager"], verdict["engine"], verdict["unreachable_pairs"]) == ("sm2", "ftree", 18)


@pytest.mark.parametrize(("host", "manager"), [("sm1", "sm2"), ("n1", "sm1")])
def test_a_host_that_is_off_is_no_fault(tmp_path, host, manager):
    verdict = simulated(tmp_path, PARTITIONED, "--fail", host)
    assert (verdict["faults"], verdict["manager"], verdict["host_ports"]) == ([], manager, 9)


def test_a_spine_that_loses_its_link_to_the_managers_leaf_is_a_note(tmp_path):
    verdict = simulated(tmp_path, tree(managers="", spine={"count": 4}), "--fail", "ib-leaf-001:37")
    assert verdict["faults"] == []
    assert "the manager has no route to ib-spine-p01-01" in verdict["notes"][0]


def test_an_embedded_manager_is_judged_with_the_switchs_engine(tmp_path):
    assert simulated(tmp_path, ring(embedded=True), "--no-stand-ins")["credit_loops"] == 2


def test_files_that_build_would_change_are_named(tmp_path):
    verdict = simulated_with_edits(tmp_path, tree(managers=""), [("*/opensm.conf", "lmc 0", "")])
    assert verdict["notes"] == ["`ibgen build` would now change default/opensm.conf"]


def test_a_fabric_in_pieces_fails(tmp_path):
    verdict = simulated(tmp_path, explicit("n1-a1 n2-a1 n3-a2", "a[1-2]"))
    assert (verdict["passed"], verdict["unreachable_pairs"]) == (False, 4)
    assert "make each piece a fabric of its own" in verdict["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--fail", "ib-spine-p01-1"], "Did you mean `ib-spine-p01-01`"),
        (["--fabric", "ip"], "no fabric `ip`"),
        (["--files", "nowhere"], "no opensm.conf here"),
    ],
)
def test_bad_arguments(tmp_path, arguments, words):
    result = run("simulate", write_inventory(tmp_path, tree(managers="")), *arguments)
    assert result.exit_code == 2
    assert words in result.stderr
