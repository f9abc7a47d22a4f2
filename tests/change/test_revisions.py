"""`--not-built` revises an ordered change, and leaves alone what is really cabled."""

import json
import shutil

import pytest

from ibgen.change.baseline import review_inventory
from ibgen.inventory.loader import load_inventory
from ibgen.inventory.lock import read_lock
from tests.change.judge import judge
from tests.change.support import edited, issue, issued, review_of, servers
from tests.support import run, write_inventory


def hall(names, **changes):
    leaf = {"model": "qm8700", "down": 4, "up": 4, "racks": "A[1-5]", "per_rack": 1}
    data = edited(
        servers(1, leaf=leaf, spine={"count": 2, "racks": ["A6", "A30"], "per_rack": 2}),
        site={"rows": [{"racks": "A[1-30]", "y_m": 0}]},
        labels={"number": "IB-{sequence:05}"},
        nodes__cpu__names=names,
        nodes__cpu__racks="A[1-5]",
        nodes__cpu__per_rack=4,
    )
    return edited(data, **changes)


CABLED = hall("c[01-07]")
GROWN = hall("c[01-16]", fabrics__compute__spine__count=4)
SWAPPED = hall("c[01-07]", fabrics__compute__leaf__model="qm9700")
RENAMED = {"x01": {"renamed_from": "c01"}}
#: What was ordered, and what it is revised to.
CASES = {
    "less growth": (GROWN, hall("c[01-12]")),
    "a swap is canceled": (SWAPPED, CABLED),
    "a retired host is restored": (hall("c[01-02,04-12]"), hall("c[01-12]")),
    "with a rename": (GROWN, hall("x01,c[02-12]", devices=RENAMED)),
    "with a new host renamed": (GROWN, hall("c[01-11],x12", devices={"x12": {"renamed_from": "c12"}})),
    "through panels": (edited(GROWN, fabrics__compute__panels=["leaf-spine"]), hall("c[01-12]")),
}


def revised(folder, ordered, wanted):
    """The inventory, the three locks, and what the last `lock` said."""
    locks = []
    for data, option in ((CABLED, "--allow-moves"), (ordered, "--allow-moves"), (wanted, "--not-built")):
        path = write_inventory(folder, data)
        result = run("lock", path, option)
        assert result.exit_code == 0, result.output
        locks.append(read_lock(path.with_suffix(".lock")))
    return path, *locks, result


@pytest.mark.parametrize("case", CASES)
def test_a_revision_touches_no_cable_that_could_stay_and_reuses_no_label(tmp_path, case):
    path, cabled, ordered, now, result = revised(tmp_path, *CASES[case])
    (earlier,) = tmp_path.glob("pod.changes/0003-*/earlier-lock.txt")
    work = review_inventory(load_inventory(path), str(earlier))
    judge(work)
    assert not any(item.old for item in work.change.links) and not work.change.forgotten
    assert f"From the plan that is cabled: {work.headline}." in result.stdout and not result.stderr
    assert all(now.cables[name].number == cable.number for name, cable in cabled.cables.items())
    assert ordered.numbers.items() <= now.numbers.items()
    assert {*ordered.cables, *ordered.retired} <= {*now.cables, *now.retired}
    assert not (cabled.retired | ordered.retired - cabled.cables.keys()) & now.cables.keys()
    assert run("diff", path).exit_code == 0


def test_cables_that_are_as_ordered_keep_their_labels(tmp_path):
    _, _, ordered, now, _ = revised(tmp_path, *CASES["less growth"])
    links = [a for a in now.links if a.device in ("c08", "c09", "c12")]
    assert len(links) == 3
    for a in links:
        assert now.links[a] == ordered.links[a]
        assert now.cables[now.links[a].cables[0]] == ordered.cables[ordered.links[a].cables[0]]


@pytest.mark.parametrize("ordered", [SWAPPED, hall("c[01-06]")], ids=["swap", "retirement"])
def test_a_canceled_change_buys_nothing_and_loses_no_id(tmp_path, ordered):
    issued(tmp_path, CABLED)
    shutil.copy(issued(tmp_path, ordered, "--allow-moves").with_suffix(".lock"), tmp_path / "ordered.txt")
    path = write_inventory(tmp_path, CABLED)
    result = run("diff", path, "--not-built", "--json", "--fail-on", "disruptive")
    assert result.exit_code == 0
    assert {row["to_order"] for row in json.loads(result.stdout)["parts"]} == {0}
    assert run("lock", path, "--not-built").exit_code == 0
    assert run("diff", path, "--against", tmp_path / "ordered.txt", "--fail-on", "ids").exit_code == 0


def test_the_ordered_plan_is_followed_where_that_harms_nothing(tmp_path):
    _, _, ordered, now, _ = revised(tmp_path, hall("c[01-12]"), hall("c[01-08,10-12]"))
    assert now.cables.items() < ordered.cables.items()


def test_a_revision_that_has_to_move_cabled_links_says_how_many(tmp_path):
    wanted = edited(GROWN, nodes__cpu__names="c[01-12]")
    *_, result = revised(tmp_path, GROWN, wanted)
    moved = review_of(wanted, issue(review_of(CABLED))).change.counts["moved"]
    assert f"warning: the revised work moves or reworks {moved} cabled links" in result.stderr
