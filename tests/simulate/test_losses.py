"""No single switch takes the subnet down, or a warning names it. Real OpenSM judges both."""

import json
import random

import pytest

from tests.opensm.fabrics import TENANTS, explicit, ring, tree
from tests.simulate.test_simulate import DRAGONFLY, GROUPS, PARTITIONED, WIDE, simulated
from tests.support import ROOT, output, plan_of, run, write_inventory

HOSTS = "n1-a1 n2-a2 n3-a3"
MESH = "a1-b1 a1-b2 a2-b1 a2-b2 a3-b1 a3-b2"
HOSTS_ON_SPINES = f"{HOSTS} n4-b1 n5-b2 {MESH}"
SPARSE_DRAGONFLY = tree(**DRAGONFLY | {"groups": GROUPS | {"links_between": 1}, "nodes": "n[1-24]"})


def fragile(plan):
    found = json.loads(output(plan, "summary.json"))["fabrics"]["ib"]["failures"]
    return [loss["names"] for loss in found if loss["routes_lost"]]


def warnings(plan):
    return [notice.message for notice in plan.warnings if notice.code == "fragile-routing"]


@pytest.mark.parametrize(
    ("inventory", "engines"),
    [
        (explicit(f"{HOSTS} {MESH} b1-b2", "a[1-3]", "b[1-2]"), {"updn", "dnup"}),
        (explicit(f"{HOSTS} {MESH} b1-b2", "a[1-3]", "b[1-2]", flavor="nvidia"), {"updn", "dnup"}),
        (explicit(HOSTS_ON_SPINES, "a[1-3]", "b[1-2]"), {"updn", "nue"}),
        (ring(), {"updn"}),
        (ring(embedded=True), {"updn"}),
        # Any two leaves share one spine only.
        (explicit(f"{HOSTS} a1-b1 a1-b2 a2-b2 a2-b3 a3-b3 a3-b1", "a[1-3]", "b[1-3]"), {"updn", "dnup"}),
        (tree(managers="", spine={"count": 1}), {"ftree", "dnup"}),
    ],
)
def test_the_rest_routes_whichever_switch_is_lost(tmp_path, inventory, engines):
    plan = plan_of(tmp_path, inventory)
    assert (warnings(plan), fragile(plan)) == ([], [])
    verdict = simulated(tmp_path, inventory, "--fail-each")
    assert verdict["faults"] == []
    assert {verdict["engine"], *(loss["engine"] for loss in verdict["losses"])} >= engines
    assert sum(1 + loss["alike"] for loss in verdict["losses"]) == len(plan.switches)


@pytest.mark.parametrize(
    ("inventory", "names"),
    [
        (explicit(HOSTS_ON_SPINES, "a[1-3]", "b[1-2]", flavor="nvidia"), "a1"),
        (explicit(f"{HOSTS} {MESH} b1-b2", "a[1-3]", "b[1-2]", routing="updn"), "a1"),
        (SPARSE_DRAGONFLY, "ib-spine-g01-01"),
    ],
)
def test_a_switch_that_no_engine_outlives_is_named(tmp_path, inventory, names):
    plan = plan_of(tmp_path, inventory)
    (warning,) = warnings(plan)
    assert warning.startswith(f"the loss of {names}")
    assert b"| leaves hosts that are still cabled without a route" in output(plan, "summary.md")
    faults = simulated(tmp_path, inventory, "--fail-each")["faults"]
    assert any(fault.startswith(f"without {names}: ") for fault in faults)


@pytest.mark.parametrize("seed", range(1, 4))
def test_on_odd_wiring_every_loss_that_breaks_routes_was_warned_of(tmp_path, seed):
    choose = random.Random(seed)
    leaves, spines = ["a1", "a2", "a3", "a4"], ["b1", "b2", "b3"]
    pairs = ["a1-b1", "a2-b1", "a2-b2", "a3-b2", "a3-b3", "a4-b3"]
    pairs += ["-".join(choose.sample(leaves + spines, 2)) for _ in range(seed)]
    hosts = [f"n{number}-{leaf}" for number, leaf in enumerate(leaves, 1)]
    inventory = explicit(" ".join(hosts + pairs), leaves, spines, flavor="nvidia" if seed % 2 else "upstream")
    warned = " ".join(warnings(plan_of(tmp_path, inventory)))
    verdict = simulated(tmp_path, inventory, "--fail-each")
    assert (verdict["unreachable_pairs"], verdict["credit_loops"]) == (0, 0)
    assert verdict["losses"]
    assert all(loss["passed"] or loss["switch"] in warned for loss in verdict["losses"])


def test_the_standby_takes_over_from_a_lost_leaf(tmp_path):
    text = run("simulate", write_inventory(tmp_path, PARTITIONED), "--fail-each").stdout
    assert text.startswith("ib: PASS")
    assert "host ports cut off; sm2 takes over" in text
    assert "ib-spine-p01-01 (and 1 alike): the rest routes with ftree\n" in text


def test_the_only_managers_leaf_is_a_fault(tmp_path):
    faults = simulated(tmp_path, tree(managers="sm1", leaf=WIDE), "--fail-each")["faults"]
    assert [fault.partition(": ")[2] for fault in faults] == ["no subnet manager has a link to the fabric"]


def test_a_tree_that_lacks_the_managers_uplink_passes(tmp_path):
    verdict = simulated(tmp_path, explicit(f"{HOSTS} a1-b2 a2-b1 a2-b2 a3-b1 a3-b2", "a[1-3]", "b[1-2]"))
    assert verdict["faults"] == []
    assert "the manager has no route to b1" in verdict["notes"][0]


def test_allow_both_pkeys_passes(tmp_path):
    inventory = tree(leaf=WIDE, partitions=TENANTS, manager={"options": {"allow_both_pkeys": "true"}})
    assert simulated(tmp_path, inventory)["faults"] == []


@pytest.mark.parametrize(
    ("path", "kinds"), [("inventories/explicit", 2), ("tests/cases/two-switches-ndr200", 1)]
)
def test_a_small_example_outlives_any_switch(path, kinds):
    result = run("simulate", ROOT / f"{path}.yaml", "--fail-each")
    assert (result.exit_code, result.stdout.count("the rest routes")) == (0, kinds)


def test_the_only_switch_that_runs_the_subnet_manager_is_a_fault(tmp_path):
    inventory = explicit("n1-a1 n2-a2 a1-a2", "a[1-2]", embedded=True) | {
        "devices": {"a2": {"model": "qm8790"}}
    }
    faults = simulated(tmp_path, inventory, "--fail-each")["faults"]
    assert faults == ["without a1: no subnet manager is left: it runs only on a1"]
    summary = output(plan_of(tmp_path, inventory), "summary.md").decode()
    assert "| leaf | `a1` | cuts off 1 node; leaves no subnet manager" in summary
