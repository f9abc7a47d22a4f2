"""A list of cable numbers, and a lock with numbers, colors and wording, must open in every later version."""

from pathlib import Path

import ibgen
from ibgen.inventory.loader import load_inventory
from ibgen.inventory.lock import read_lock
from tests.support import run

STORED = Path(__file__).parent / "numbers"
LISTED = {"c1": "00071", "c2": "H2.K-0815", "c3": "H2.K-0816"}


def by_host(plan):
    return {plan.cables[name].legs[0].a.device: number for name, number in plan.numbers.items()}


def test_the_lock_shows_no_difference_and_keeps_its_numbers():
    assert run("diff", STORED / "hall.yaml").exit_code == 0
    assert by_host(ibgen.plan(ibgen.load(STORED / "hall.yaml"))) == {**LISTED, "c5": "IB-00002"}
    lock = read_lock(STORED / "hall.lock")
    assert list(lock.retired_numbers) == ["IB-00001"]
    assert lock.label_wording == {"title": "{number}", "extra_lines": "{type}, no. {in_bundle} in {bundle}"}
    assert ("IB-00002", 5, "rail 0 sky blue") in [cable.marking for cable in lock.cables.values()]


def test_the_list_gives_its_numbers_without_the_lock():
    plan = ibgen.plan(load_inventory(STORED / "hall.yaml", follow_lock=False))
    assert by_host(plan) == {**LISTED, "c5": "IB-00001"}
