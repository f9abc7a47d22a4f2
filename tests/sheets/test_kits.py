"""Kits add up to the order, and each has its own lists and labels."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, settings

from ibgen.model.kits import kits
from tests.sheets.reading import book, lines, table
from tests.strategies import inventories, plan_or_discard
from tests.support import case_plan, csv_rows, output, run


def check_kits(plan):
    found = kits(plan)
    assert sorted(name for kit in found.values() for name in kit.cables) == sorted(plan.cables)
    counts = Counter()
    for row in csv_rows(output(plan, "cabling/kits.csv")):
        counts[row["part"], row["replaces"]] += int(row["count"])
    order = csv_rows(output(plan, "order/order.csv"))
    assert counts == {(row["part"], row["replaces"]): int(row["total"]) for row in order}
    rows = csv_rows(output(plan, "cabling/cables.csv"))
    assert {(row["cable"], row["kit"]) for row in rows} == {(c, r) for r in found for c in found[r].cables}
    assert {row["cable"] for row in rows if row["kit"] == row["a_rack"]} == set(plan.cables)


@settings(
    max_examples=8, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(inventory=inventories(("fat-tree", "rail-optimized", "dragonfly-plus")))
def test_kits_add_up_to_the_order(tmp_path_factory, inventory):
    plan = plan_or_discard(tmp_path_factory.mktemp("random"), inventory)
    found = kits(plan).values()
    assert sum((Counter(kit.parts) for kit in found), Counter()) == plan.required
    assert sorted(name for kit in found for name in kit.cables) == sorted(plan.cables)


def test_the_kit_lists_agree_with_the_order_and_the_schedule(small):
    check_kits(small)
    check_kits(case_plan("site"))


def test_a_rack_of_hosts_gets_its_own_modules_and_all_its_cables():
    kit = kits(case_plan("site"))["A01"]  # four DGX, each with 4 twin cages and 2 storage ports
    assert (len(kit.cables), kit.parts["MMA4Z00-NS-FLT"], kit.parts["MMA1Z00-NS400"]) == (40, 16, 8)
    assert "MMA4Z00-NS" not in kit.parts


def test_every_kit_has_both_labels_of_each_cable_in_the_order_of_its_list(small, small_path, tmp_path):
    result = run("kit", small_path, "-o", tmp_path)
    assert result.stdout == f"Wrote 2 kits with 6 cables, and the list of spares, to {tmp_path}\n"
    received = Counter()
    for path in tmp_path.rglob("*.xlsx"):
        rows = table(book(path.read_bytes())["Receiving"])
        received.update({row["Part"]: row["Count"] for row in rows if row["Count"]})
        assert {row["Received"] for row in rows if row["Count"]} == {None}
    assert received == {row["part"]: int(row["total"]) for row in csv_rows(output(small, "order/order.csv"))}
    labels = []
    for rack in ("A1", "A3"):
        rows = table(book((tmp_path / rack / f"kit-{rack}.xlsx").read_bytes())["Cables"])
        own = csv_rows((tmp_path / rack / "labels.csv").read_bytes())
        assert list(dict.fromkeys(r["Cable"][:7] for r in rows)) == list(
            dict.fromkeys(r["cable"] for r in own)
        )
        assert {row["From rack"] for row in rows} - {None} == {rack}
        labels += own
    assert sorted(map(str, labels)) == sorted(map(str, csv_rows(output(small, "labels/labels.csv"))))


def test_naming_a_kit_leaves_the_others(small_path, tmp_path):
    run("kit", small_path, "-o", tmp_path)
    assert run("kit", small_path, "a[2-3]", "-o", tmp_path).stdout.startswith("Wrote 1 kit with 2 cables to")
    assert {path.name for path in tmp_path.rglob("*.xlsx")} == {"kit-A1.xlsx", "kit-A3.xlsx", "spares.xlsx"}


@pytest.mark.parametrize("command", ["kit", "rack"])
def test_a_filled_in_workbook_is_kept_and_the_rest_is_written(small_path, tmp_path, command):
    run(command, small_path, "A1", "-o", tmp_path)
    path = tmp_path / f"A1/{command}-A1.xlsx"
    fresh = path.read_bytes()
    edited = book(fresh)
    edited.active["A1"] = "seen"
    edited.save(path)
    result = run(command, small_path, "A1", "A3", "-o", tmp_path)
    assert result.exit_code == 0
    assert f"{path}: warning: someone has filled in" in result.stderr
    assert book(path.read_bytes()).active["A1"].value == "seen"
    assert path.with_suffix(".new.xlsx").read_bytes() == fresh
    assert (tmp_path / f"A3/{command}-A3.xlsx").exists()


@pytest.mark.parametrize(("rack", "cause"), [("A2", "no kit goes to `A2`"), ("B7", "has no rack `B7`")])
def test_a_rack_with_no_kit_is_refused(small_path, tmp_path, rack, cause):
    result = run("kit", small_path, rack, "-o", tmp_path / "out")
    assert (result.exit_code, cause in result.stderr, (tmp_path / "out").exists()) == (2, True, False)


def test_the_schedule_lists_the_kits_and_their_total(small):
    assert lines(book(output(small, "cabling/cable-schedule.xlsx"))["Kits"])[-4:] == [
        "A1 | 1 | 1 | 4 | 1",
        "A3 | 1 | 1 | 2 | 1",
        "(spares) | 0 | 1 | 3 | 0",
        "Total | 2 | 3 | 9 | 2",
    ]
