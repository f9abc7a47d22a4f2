"""Real OpenSM routes a fabric at each step of a work order."""

import json
import re
from dataclasses import replace

import pytest

from ibgen.change.stages import stages
from ibgen.change.work_order import work_order_markdown
from ibgen.outputs._ibsim import build_net, limits, net_text
from ibgen.simulate.change import simulate_change
from ibgen.simulate.programs import Lab, find_programs
from ibgen.simulate.trial import Trial
from tests.change.support import edited, issue, issued, review_of, servers
from tests.support import program, run, write_inventory

BEFORE = servers(8, leaf={"model": "qm8700", "down": 4, "up": 2}, spine={"count": 1})
GROWN = edited(BEFORE, nodes__cpu__names="c[001-010]", fabrics__compute__spine__count=2)


def test_every_step_of_a_growth_passes(tmp_path):
    issued(tmp_path, BEFORE)
    result = run("simulate", write_inventory(tmp_path, GROWN), "--change", "--json")
    steps = json.loads(result.stdout)["steps"]
    assert result.exit_code == 0, steps
    assert [(step["passed"], step["unreachable_pairs"]) for step in steps] == [(True, 0)] * 4
    middle = steps[1]["boots"][0]
    assert [middle[f"{word}_percent"] for word in ("cabled", "promised", "carried")] == [50, 50, 50]


def test_fixed_routes_carry_what_is_promised_and_a_step_fails_on_the_cabled_share():
    leaf = {"model": "qm9700", "down": 4, "up": 4}
    before = servers(8, "cx7-osfp", leaf=leaf, spine={"count": 2})
    review = review_of(
        edited(before, devices={"compute-leaf-001": {"dead": ["32/2"]}}), issue(review_of(before))
    )
    (move,) = (step for step in review.work.steps if step.links)
    assert (move.bandwidth.percent, review.promises.percents[move.number]) == (75, 50)
    trial = Trial(programs=find_programs(review.change.plan.where), limit_s=60)
    boots = simulate_change(stages(review.work, "compute"), {move.number: 75}, trial)
    (failed,) = (boot for boot in boots if boot.faults)
    assert failed.faults[0].startswith("the routes carry 50%, and the work order promises 75%")


def test_the_subnet_stays_up_on_files_whose_roots_are_not_cabled_yet(tmp_path):
    before = servers(2, "cx7-osfp", leaf={"model": "qm9700", "down": 2, "up": 2})
    issued(tmp_path, before)
    result = run(
        "simulate", write_inventory(tmp_path, edited(before, nodes__cpu__names="c[001-004]")), "--change"
    )
    assert result.exit_code == 0, result.stdout
    assert "when cabled: dnup" in result.stdout


def test_an_order_that_loads_the_files_last_fails():
    work = review_of(GROWN, issue(review_of(BEFORE))).work
    work = replace(work, actions=[row for row in work.actions if row.verb != "load" or row.closing])
    trial = Trial(programs=find_programs(work.change.plan.where), limit_s=60)
    boots = simulate_change(stages(work, "compute"), {}, trial)
    failed = [boot for boot in boots if boot.faults]
    assert failed[0].step == 2
    assert failed[0].faults[0].startswith("the files in force lack compute-spine-p01-02")
    assert not boots[-1].faults


def narrow(count, **fabric):
    return servers(count, **{"leaf": {"model": "qm8700", "down": 2, "up": 2}, **fabric})


TWO_PORTS = narrow(2, ports=2, spread=True, spine={"count": 2})


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (narrow(8, spine={"count": 2}), narrow(8, pods={"leaves": 2, "spines": 2})),
        (TWO_PORTS, edited(TWO_PORTS, fabrics__compute__leaf__model="qm8790")),
    ],
    ids=["two tiers to three", "another model"],
)
def test_every_step_passes_against_the_earlier_lock(tmp_path, before, after):
    earlier = tmp_path / "earlier.lock"
    earlier.write_text(issued(tmp_path, before).with_suffix(".lock").read_text())
    result = run("simulate", issued(tmp_path, after, "--allow-moves"), "--change", "--against", earlier)
    assert result.exit_code == 0, result.stdout
    assert result.stdout.count("with its old links down") >= 2


def managed(data, name="sm1"):
    adapters = {"model": "cx6-hdr", "count": 1}
    return edited(data, nodes__sm={"names": name, "model": "server", "role": "manager", "adapters": adapters})


SIX = servers(6, leaf={"model": "qm8700", "down": 2, "up": 2}, spine={"count": 2})
NEXT_GENERATION = (managed(SIX), edited(managed(SIX), fabrics__compute__leaf__model="qm9700"))


@pytest.mark.parametrize(
    ("before", "after"),
    [NEXT_GENERATION, (managed(BEFORE), managed(BEFORE, "sm2")), (BEFORE, managed(GROWN))],
    ids=["its leaf is replaced", "it is replaced", "it is new"],
)
def test_another_host_runs_the_subnet_manager_while_no_manager_is_connected(tmp_path, before, after):
    issued(tmp_path, before)
    path = write_inventory(tmp_path, after)
    result = run("simulate", path, "--change")
    assert result.exit_code == 0, result.stdout
    assert "note: no manager is connected, so the subnet manager ran on c001" in result.stdout
    order = work_order_markdown(review_of(after, issue(review_of(before))))
    assert ("No manager stays connected to compute" in order) == ("sm" in before["nodes"])


SWITCHES = [*(f"compute-leaf-00{n}" for n in "123"), "compute-spine-p01-01", "compute-spine-p01-02"]
MOVED = edited(managed(SIX), devices={name: {"rack": "X1", "u": u} for u, name in enumerate(SWITCHES, 1)})


@pytest.mark.parametrize("after", [NEXT_GENERATION[1], MOVED], ids=["replaced", "re-racked"])
def test_each_check_of_a_fabric_in_two_parts_gives_its_answer_on_ibsim(tmp_path, after):
    before = managed(SIX)
    work = review_of(after, issue(review_of(before))).work
    issued(tmp_path, before)
    path = issued(tmp_path, after, "--allow-moves")
    ends = {stage.step: stage.cabled for stage in stages(work, "compute")}
    checks = [row for row in work.actions if row.verb == "check"]
    assert any(row.note.startswith("The fabric is in 2 parts.") for row in checks)
    for row in checks:
        cabled = ends.get(row.step, ends[0])
        lab = Lab.at(find_programs(work.change.plan.where), tmp_path, 60)
        net = build_net(cabled, "compute")
        (tmp_path / "fabric.net").write_text(net_text(cabled, "compute", net))
        captures = re.findall(r"`ibnetdiscover > (\w+)\.txt` on (\w+)", row.note)
        with lab.simulator("fabric.net", limits(net)):
            for name, host in captures:
                node = next(place[0] for key, place in net.places.items() if key[0] == host)
                lab.output([program("ibnetdiscover")], node.id, name)
        dumps = [tmp_path / f"{name}.out" for name, _ in captures]
        result = run("verify", path, *dumps, "--fabric", "compute")
        # ibsim knows nothing faster than HDR, so `verify` finds each faster link too slow.
        good = int(re.search(r"Expect: (\d+)", row.note)[1]) - sum(k.speed.gbps > 200 for k in cabled.links)
        assert f", {good} of 13 links as planned." in result.stdout, result.output


def test_an_issued_change_points_to_its_earlier_lock(tmp_path):
    issued(tmp_path, BEFORE)
    result = run("simulate", issued(tmp_path, GROWN, "--allow-moves"), "--change")
    assert f"add --against {next(tmp_path.glob('*/*/earlier-lock.txt'))}" in result.stderr


def test_hosts_that_move_to_another_fabric_are_followed():
    other = {**BEFORE, "fabrics": {"other": BEFORE["fabrics"]["compute"]}}
    work = review_of(other, issue(review_of(BEFORE))).work
    found = list(stages(work, "other"))
    assert (len(found[0].cabled.links), len(found[-1].cabled.links)) == (0, 12)
    assert work.actions[-1].note.endswith("Expect: 12 of 12 links as planned.")
