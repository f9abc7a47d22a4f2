"""Changes that touch no cable: renamed racks, and plans that are not built yet."""

import json

import pytest
import yaml

from ibgen.change.documents import change_files, review_text
from ibgen.change.work_order import work_order_markdown
from ibgen.diagnostics import InputError
from tests.change.support import SMALL, changed, edited, issue, issued, review_of, servers
from tests.support import csv_rows, run, write_inventory


def hall(row, **leaf):
    fabric = {
        "leaf": {"model": "qm8700", "down": 2, "up": 2, **(leaf or {"racks": f"{row}3"})},
        "spine": {"count": 2, "racks": f"{row}4"},
        "panels": ["leaf-spine"],
    }
    data = edited(servers(6, **fabric), nodes__cpu__racks=f"{row}[1-2]", nodes__cpu__per_rack=3)
    return edited(data, site={"rows": [{"racks": f"{row}[1-5]"}]}, nodes__cpu__absent="c002")


def renamed(data, names="H-A[1-5]", old_names="A[1-5]"):
    return edited(data, site__racks={names: {"renamed_from": old_names}})


@pytest.mark.parametrize(
    ("leaf", "devices"),
    [
        ({}, "2 panels"),
        ({"per": "rack"}, "4 leaves and 3 panels"),
        ({"per": "rack", "names": "{rack}-ib{number}"}, "4 leaves and 3 panels"),
    ],
)
def test_renamed_racks_are_new_labels(leaf, devices):
    review = changed(hall("A", **leaf), renamed(hall("H-A", **leaf)))
    change = review.change
    assert review.headline.startswith(f"{devices} renamed, ")
    assert review.headline.endswith("rack names changed, no issued cable touched")
    assert list(review.concerns) == ["any"]
    assert change.old.issued.seats == change.new.issued.seats
    assert set(change.labeled) == change.old.cables.keys()
    verbs = {row.verb for row in review.work.actions}
    assert verbs == {"rename", "relabel", *(("configure", "load") if leaf else ())}
    files = {file.path: file for file in change_files(review)}
    assert len(csv_rows(files["labels/switches.csv"].content())) == len(change.plan.switches)


def test_the_review_prints_the_lines_to_add():
    text = review_text(review_of(hall("H-A"), issue(review_of(hall("A")))), markdown=True)
    block = yaml.safe_load(text.split("```")[1].removeprefix("yaml"))
    assert not changed(hall("A"), edited(hall("H-A"), site__racks=block["site"]["racks"])).change.links


def test_issuing_racks_that_may_only_have_new_names_gives_a_warning(tmp_path):
    assert run("lock", write_inventory(tmp_path, hall("A"))).exit_code == 0
    result = run("lock", write_inventory(tmp_path, hall("H-A")), "--allow-moves")
    assert "the devices of rack A1 are issued as moved to a new rack, H-A1" in result.stderr


def test_racks_that_may_only_have_new_names_get_no_advice_to_change_tier_by_tier():
    lock = issue(review_of(hall("A")))
    review = review_of(hall("H-A"), lock)
    assert review.likely_rack_renames and "two parts" not in review_text(review)
    replaced = edited(hall("H-A"), fabrics__compute__leaf__model="qm8790")
    assert "two parts" in review_text(review_of(replaced, lock))


@pytest.mark.parametrize(
    ("names", "old_names", "problem"),
    [
        ("H-A1", "B1", "the lock has no rack `B1`"),
        ("H-A[1-2]", "A1", "`renamed_from` names 1 rack, for 2 racks"),
    ],
)
def test_a_wrong_old_name_is_refused(names, old_names, problem):
    with pytest.raises(InputError, match=rf"pod.yaml:\d+: {problem}"):
        changed(hall("A"), renamed(hall("H-A"), names, old_names))


def test_a_plan_that_is_not_built_is_revised_without_outage_or_work(tmp_path):
    path = issued(tmp_path, SMALL)
    write_inventory(tmp_path, edited(SMALL, devices={"c001": {"rack": "X1", "u": 30}}))
    assert run("diff", path, "--fail-on", "outage").exit_code == 1
    result = run("diff", path, "--not-built", "--json", "--fail-on", "disruptive", "--fail-on", "outage")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["steps"], data["reworked"]) == (0, [], 2)
    assert all(row["to_order"] - row["left_over"] == row["after"] - row["before"] for row in data["parts"])
    assert run("lock", path, "--not-built", "-o", tmp_path / "change").exit_code == 0
    assert [found.parent.name[:4] for found in tmp_path.rglob("work-order.csv")] == ["0001"]
    assert run("diff", path).exit_code == 0


def test_new_cable_numbers_are_new_labels_and_nothing_else():
    numbered = edited(SMALL, labels={"number": "IB-{sequence:03}"}, project={"purchase_order": "PO 7"})
    review = changed(SMALL, numbered)
    assert review.headline == "24 cable numbers changed, no issued cable touched"
    assert list(review.concerns) == ["any"]
    assert len(review.change.labeled) == 24
    assert {(row.verb, row.number) for row in review.work.actions} == {
        ("relabel", f"IB-{number:03}") for number in range(1, 25)
    }
    text = work_order_markdown(review)
    assert "Step 1: Relabel 24 cables" in text and "Purchase order: PO 7" in text
    fewer = changed(numbered, edited(numbered, nodes__cpu__absent="c002"))
    assert all(row.number for row in fewer.work.actions if row.verb == "remove")
