"""Real OpenSM routes a fabric at each step of a work order."""

import json
from dataclasses import replace

import pytest

from ibgen.change.stages import stages
from ibgen.simulate.change import simulate_change
from ibgen.simulate.programs import find_programs
from ibgen.simulate.trial import Trial
from tests.change.support import edited, issue, issued, review_of, servers
from tests.support import run, write_inventory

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


def test_hosts_that_move_to_another_fabric_are_followed():
    other = {**BEFORE, "fabrics": {"other": BEFORE["fabrics"]["compute"]}}
    work = review_of(other, issue(review_of(BEFORE))).work
    found = list(stages(work, "other"))
    assert (len(found[0].cabled.links), len(found[-1].cabled.links)) == (0, 12)
    assert work.actions[-1].note.endswith("Expect: 12 of 12 links as planned.")
