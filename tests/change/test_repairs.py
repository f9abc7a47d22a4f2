"""Dead ports and panel positions, and swapping a part for its like."""

import json
from dataclasses import replace

import pytest

import ibgen
from ibgen.analysis.figures import figures
from ibgen.change.stages import stages
from ibgen.change.swap import review_swap
from ibgen.change.work_order import work_order_markdown
from ibgen.diagnostics import InputError
from ibgen.outputs.cabling.pulling import pull_sheet
from tests.asbuilt.fabrics import Built
from tests.change.judge import judge
from tests.change.support import changed, counts, edited, issue, issued, review_of, servers
from tests.support import csv_rows, output, program, run

LEAF = "compute-leaf-001"
#: Every port of the leaf is taken or reserved.
FULL = edited(servers(3), devices={LEAF: {"reserved": "4-40"}})
PANEL = "compute-panel-A1-01"


def with_dead(data, device, *ports):
    return edited(data, **{f"devices__{device}__dead": list(ports)})


def patched(uplinks):
    leaf = {"model": "qm9700", "down": 2, "up": uplinks, "racks": "A1"}
    data = servers(2, "cx7-osfp", leaf=leaf, spine={"count": 1, "racks": "A2"}, panels=["leaf-spine"])
    return edited(data, fabrics__compute__media=["multimode"])


def out_of_service(review):
    return [
        row["a_device"]
        for row in csv_rows(output(review.change.plan, "cabling/links.csv"))
        if row["in_service"] == "no"
    ]


def test_a_dead_port_with_no_spare_leaves_its_link_out_of_service_until_it_is_repaired():
    review = changed(FULL, broken := with_dead(FULL, LEAF, 2))
    assert review.headline == "1 leaf reconfigured, 1 link out of service, no issued cable touched"
    assert review.change.new.links == review.change.old.links
    assert out_of_service(review) == ["c002"]
    assert "out-of-service" in {notice.code for notice in review.change.plan.warnings}
    assert [side["aggregate_gbps"] for side in review.bandwidth["compute"]] == [600, 400]
    summary = json.loads(output(review.change.plan, "summary.json"))
    assert summary["fabrics"]["compute"]["bandwidth"]["aggregate_gbps"] == 400
    note = pull_sheet(review.change.plan).notes[0]
    assert note.endswith(f"the link of {review.change.plan.links[1].cables[0]}.")
    assert "1 link back in service" in changed(broken, FULL).headline


def test_figures_and_simulate_leave_out_a_link_that_is_out_of_service(tmp_path):
    issued(tmp_path, FULL)
    path = issued(tmp_path, with_dead(FULL, LEAF, 2))
    (loss,) = [f for f in figures(ibgen.plan(ibgen.load(path))).failures["compute"] if f.kind == "leaf"]
    assert loss.effect.ports_lost == 2
    program("opensm"), program("ibsim")
    result = run("simulate", path)
    assert (result.exit_code, "no LID on 1 host port: c002:NIC1" in result.stdout) == (1, True), result.stdout


def test_one_spare_serves_one_of_two_dead_ports():
    review = changed(FULL, edited(FULL, devices={LEAF: {"reserved": "5-40", "dead": [1, 2]}}))
    assert counts(review) == {"moved": 1, "kept": 2}
    assert len(out_of_service(review)) == 1


def test_a_newly_dead_port_is_a_change_from_format_1_too():
    lock = issue(review_of(FULL))
    devices = {name: replace(device, face=None, reserved=()) for name, device in lock.devices.items()}
    assert not review_of(FULL, replace(lock, devices=devices)).change
    review = review_of(with_dead(FULL, LEAF, 2), replace(lock, devices=devices))
    assert "out of service" in review.headline
    assert "The lock is of format 1" in review.notes[-1]


def test_a_link_on_a_dead_position_takes_a_spare_connector_or_is_out_of_service():
    review = changed(patched(3), with_dead(patched(3), PANEL, "F2"))
    assert [position.number for position in review.change.links[0].new.positions] == [4, 4]
    assert not out_of_service(review)
    assert out_of_service(changed(patched(8), with_dead(patched(8), PANEL, "F2"))) == [LEAF]


def test_a_new_trunk_avoids_a_dead_position_and_a_wrong_one_is_refused():
    plan = review_of(with_dead(patched(4), PANEL, "R1-R2")).change.plan
    assert [link.positions[0].number for link in plan.links if link.positions] == [3, 4, 5, 6]
    with pytest.raises(InputError, match=r"pod.yaml:\d+: .* has no position `F999`"):
        review_of(with_dead(patched(4), PANEL, "F999"))


def swapped(word):
    review = review_swap(review_of(patched(4)).change.plan, word)
    judge(review)
    return review, [row.verb for row in review.work.actions]


def test_a_module_is_swapped_with_both_its_fibers_out():
    review, verbs = swapped(f"{LEAF}:1/2")
    assert (
        review.headline == f"Swap the module in {LEAF}:1, which takes down 2 links: c001:NIC1 and c002:NIC1"
    )
    assert verbs == ["check", "unplug", "unplug", "remove module", "fit module", "plug", "plug", "check"]
    assert review.work.supplies.to_order == {"MMA4Z00-NS": 1}


def test_a_swap_allows_for_a_dead_part_and_says_to_clear_its_dead_ports():
    plan = changed(FULL, with_dead(FULL, LEAF, 2)).change.plan
    text = work_order_markdown(review_swap(plan, LEAF), everything=True)
    assert f"Take `dead` from {LEAF}" in text
    checks = [row.note for row in swapped(f"{LEAF}:1/2")[0].work.actions if row.verb == "check"]
    assert ["Fewer will do" in note for note in checks] == [True, False]


def test_a_cable_is_swapped_and_keeps_its_id():
    name, cable = next(iter(review_of(patched(4)).change.plan.cables.items()))
    review, verbs = swapped(name.lower())
    assert verbs == ["lay", "check", "remove", "install", "check"]
    assert (review.change.labeled, review.work.supplies.to_order) == ((name,), {cable.part: 1})


def test_a_switch_is_swapped_with_its_configuration_and_its_guid():
    review, verbs = swapped("compute-spine-p01-01")
    taking_out = ["unplug", "remove module", "unmount"]
    putting_in = ["mount", "configure", "record", "fit module", "load", "plug", "check"]
    assert list(dict.fromkeys(verbs[1:])) == taking_out + putting_in
    assert review.work.supplies.to_order == {"MQM9700-NS2F": 1}


def test_the_command_changes_no_lock(tmp_path):
    path = issued(tmp_path, FULL)
    assert f"Swap the switch {LEAF}" in run("swap", path, LEAF, "-o", tmp_path / "repair").stdout
    assert (tmp_path / "repair" / "labels" / "switches.pdf").exists()
    assert run("diff", path).exit_code == 0
    for word, problem in (("nothing", "no part is called"), (f"{LEAF}:1", "there is no module")):
        result = run("swap", path, word)
        assert (result.exit_code, problem in result.stderr) == (2, True)


def test_verify_does_not_miss_a_link_that_is_out_of_service(tmp_path):
    issued(tmp_path, FULL)
    path = issued(tmp_path, with_dead(FULL, LEAF, 2))
    (tmp_path / "now.txt").write_text(Built(ibgen.plan(ibgen.load(path)).in_service).dump("blocks"))
    result = run("verify", path, tmp_path / "now.txt")
    assert (result.exit_code, "2 of 2 links as planned" in result.stdout) == (0, True), result.stdout
    assert f"Out of service, and not checked: 1 link, at {LEAF}:2." in result.stdout


def test_a_link_that_is_out_of_service_is_no_way_out_until_its_switch_is_replaced():
    first, second = "compute-spine-p01-01", "compute-spine-p01-02"
    sound = servers(4, leaf={"model": "qm8700", "down": 2, "up": 2}, spine={"count": 2})
    full = edited(sound, devices={second: {"reserved": "3-40"}})
    broken = review_of(with_dead(full, second, 1), issue(review_of(full)))
    assert out_of_service(broken) == [LEAF]
    review = review_of(edited(sound, fabrics__compute__spine__model="qm8790"), issue(broken))
    assert [item.name for step in review.work.steps for item in step.devices] == [second, first]
    judge(review)
    assert not review.work.offline
    checks = [row.note.partition("Expect: ")[2] for row in review.work.actions if row.verb == "check"]
    assert checks == [f"{good} of 8 links as planned." for good in (7, 8, 8)]
    assert [len(stage.cabled.links) for stage in stages(review.work, "compute")] == [7, 6, 8, 6, 8]
