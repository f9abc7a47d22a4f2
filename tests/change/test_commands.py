"""`ibgen lock` and `ibgen diff` as their users run them, with real git."""

import io
import json
import re
import shlex

import openpyxl
import pytest
import yaml

from ibgen.change.review import CONCERNS
from ibgen.cli.commands.diff import command as diff_command
from tests.change.support import SMALL, commit, edited, git, issued, pod
from tests.support import ROOT, contents, csv_rows, run, write_inventory


def link_counts(*arguments):
    data = json.loads(run("diff", *arguments, "--json").stdout)
    return tuple(data[key] for key in ("added", "removed", "moved", "kept"))


def test_only_lock_writes_the_lock_and_build_marks_a_draft(tmp_path):
    path, out = write_inventory(tmp_path, SMALL), tmp_path / "out"

    def is_draft():
        assert run("build", path, "-o", out, "--only", "summary.md").exit_code == 0
        return "draft" in (out / "summary.md").read_text().lower()

    assert is_draft()
    result = run("diff", path)
    assert result.exit_code == 1
    assert result.stdout.splitlines()[0].endswith("links added, nothing issued yet")
    assert not path.with_suffix(".lock").exists()
    issued(tmp_path, SMALL)
    assert not is_draft()
    assert run("diff", path).exit_code == 0
    write_inventory(tmp_path, edited(SMALL, nodes__cpu__absent="c002"))
    assert is_draft()


def test_locking_twice_changes_nothing(tmp_path):
    path = issued(tmp_path, SMALL)
    before = contents(tmp_path)
    assert "up to date" in run("lock", path).stdout
    assert contents(tmp_path) == before


def test_moves_need_permission_and_each_work_order_is_kept(tmp_path):
    path = issued(tmp_path, SMALL)
    write_inventory(tmp_path, edited(SMALL, fabrics__compute__spine__count=4))
    before = contents(tmp_path)
    result = run("lock", path)
    assert result.exit_code == 1
    assert "--allow-moves" in result.stderr
    assert contents(tmp_path) == before
    assert run("lock", path, "--allow-moves").exit_code == 0
    first, second = sorted((tmp_path / "pod.changes").iterdir())
    assert (first.name[:5], second.name[:5]) == ("0001-", "0002-")
    assert "DRAFT" not in (second / "work-order.md").read_text()
    assert "unplug" in {row["action"] for row in csv_rows((second / "work-order.csv").read_bytes())}


def test_nothing_is_issued_if_the_work_order_cannot_be_kept(tmp_path):
    (tmp_path / "pod.changes").write_text("in the way")
    assert run("lock", write_inventory(tmp_path, SMALL)).exit_code == 2
    assert not (tmp_path / "pod.lock").exists()


@pytest.mark.parametrize("command", ["lock", "diff", "validate"])
def test_a_damaged_lock_stops_the_command_and_is_left_alone(tmp_path, command):
    path = issued(tmp_path, SMALL)
    lock = path.with_suffix(".lock")
    lock.write_text(damaged := lock.read_text().replace("\n", "\n<<<<<<< HEAD\n", 1))
    result = run(command, path)
    assert (result.exit_code, result.stderr.split(" ")[0]) == (2, f"{lock}:2:")
    assert lock.read_text() == damaged


TENANTS = edited(SMALL, fabrics__compute__partitions={"red": {"pkey": "0x10", "nodes": "c[001-006]"}})


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        ({}, ""),
        (
            {"nodes__cpu__names": "c[001-007]", "fabrics__compute__partitions__red__nodes": "c[001-007]"},
            "any",
        ),
        ({"nodes__cpu__absent": "c002"}, "any disruptive removals"),
        ({"fabrics__compute__spine__count": 4}, "any disruptive moves"),
        ({"fabrics__compute__partitions__red__pkey": "0x11"}, "any disruptive settings"),
        ({"fabrics__compute__partitions__red__nodes": "c[001-005]"}, "any disruptive settings"),
        ({"devices": {"c001": {"rack": "X1", "u": 30}}}, "any disruptive moves outage"),
    ],
)
def test_fail_on(tmp_path, change, failing):
    path = issued(tmp_path, TENANTS)
    write_inventory(tmp_path, edited(TENANTS, **change))
    assert list(json.loads(run("diff", path, "--json").stdout)["concerns"]) == failing.split()
    for concern in ("any", "disruptive", "never"):
        assert run("diff", path, "--fail-on", concern).exit_code == (concern in failing.split())


def test_fail_on_offers_every_concern():
    option = next(option for option in diff_command.params if option.name == "fail_on")
    assert tuple(option.type.choices) == (*CONCERNS, "never")


def test_against_a_lock_file_follows_it_where_there_is_no_other(tmp_path):
    lock = issued(tmp_path, pod(8)).with_suffix(".lock")
    other = write_inventory(tmp_path, pod(8, names="dgx[002-008]"), "other.yaml")
    assert link_counts(other, "--against", lock) == (0, 8, 0, 312)


def test_against_a_git_revision(tmp_path):
    git(tmp_path, "init", "-qb", "main")
    hall = tmp_path / "hall"
    hall.mkdir()
    path = write_inventory(hall, SMALL)
    commit(tmp_path)
    issued(hall, SMALL)
    commit(tmp_path)
    kept = link_counts(path)[-1]
    names = ["c[001-005]", "six", "c007"]
    issued(hall, edited(SMALL, nodes__cpu__names=names, devices={"six": {"renamed_from": "c006"}}))
    assert link_counts(path) == (0, 0, 0, kept + 10)
    assert link_counts(path, "--against", "main") == (10, 0, 0, kept)
    assert link_counts(path, "--against", "main:hall/pod.lock") == (10, 0, 0, kept)
    assert link_counts(path, "--against", "main~1") == (kept + 10, 0, 0, 0)
    assert "has no lock" in run("diff", path, "--against", "main~1").stderr
    for wrong in ("mian", "--all", "missing.lock", "main:missing.lock", ""):
        result = run("diff", path, f"--against={wrong}")
        assert (result.exit_code, result.stderr.split(" ")[0]) == (2, f"{path}:1:")


def test_the_documented_ci_job(tmp_path):
    workflow = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "reviewer.md").read_text(), re.DOTALL)[1]
    lines = [step.get("run", "") for step in yaml.safe_load(workflow)["jobs"]["review"]["steps"]]
    commands = [shlex.split(line.partition(">>")[0])[1:] for line in lines if line.startswith("ibgen")]

    def statuses(fail_on="disruptive"):
        values = {"$INVENTORY": tmp_path / "pod.yaml", "$BASE": "main", "$FAIL_ON": fail_on}
        return [run(*(values.get(word, word) for word in command)).exit_code for command in commands]

    git(tmp_path, "init", "-qb", "main")
    issued(tmp_path, SMALL)
    commit(tmp_path)
    write_inventory(tmp_path, grown := edited(SMALL, nodes__cpu__names="c[001-007]"))
    assert statuses() == [1, 0]
    issued(tmp_path, grown)
    assert statuses() == [0, 0]
    issued(tmp_path, edited(grown, fabrics__compute__spine__count=4), "--allow-moves")
    assert (statuses(), statuses("never")) == ([0, 1], [0, 0])


def racked():
    """A group to a rack, each on its own lines, so that the inventories merge too."""
    data = pod()
    data["site"] = {"rows": [{"racks": "A[1-6]", "y_m": 0}]}
    data["nodes"] = {
        f"g{n}": {"names": f"r{n}n[1-2]", "model": "dgx-h100", "racks": f"A{n}"} for n in range(1, 5)
    }
    data["nodes"]["g3"]["absent"] = "r3n[1-2]"
    data["nodes"]["g4"]["absent"] = "r4n[1-2]"
    data["fabrics"]["compute"]["partitions"] = {"red": {"pkey": "0x10", "nodes": ["g1", "g2"]}}
    return edited(data, fabrics__compute__leaf__racks="A5", fabrics__compute__spine={"racks": "A6"})


def merged(folder, ours, theirs):
    git(folder, "init", "-qb", "main")
    issued(folder, racked())
    commit(folder)
    for branch, change in (("theirs", theirs), ("ours", ours)):
        git(folder, "checkout", "-qb", branch, "main")
        issued(folder, edited(racked(), **change), "--allow-moves")
        commit(folder)
    return git(folder, "merge", "--no-edit", "theirs", check=False)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"nodes__g1__names": "r1n1"}, {"nodes__g2__names": "r2n2"}),
        ({"nodes__g1__absent": "r1n[1-2]"}, {"nodes__g2__absent": "r2n1"}),
        ({"nodes__g3__absent": "r3n1"}, {"nodes__g4__absent": "r4n2"}),
        ({"nodes__g2__names": "r2n[1-3]"}, {"devices": {"r1n2": {"rack": "A1", "u": 30}}}),
    ],
)
def test_branches_that_change_different_racks_merge(tmp_path, ours, theirs):
    merge = merged(tmp_path, ours, theirs)
    assert merge.returncode == 0, merge.stdout
    result = run("diff", tmp_path / "pod.yaml")
    assert result.exit_code == 0, result.output
    assert len(list((tmp_path / "pod.changes").iterdir())) == 3


def test_branches_that_take_the_same_ports_are_caught_after_a_clean_merge(tmp_path):
    assert (
        merged(tmp_path, {"nodes__g1__names": "r1n[1-3]"}, {"nodes__g2__names": "r2n[1-3]"}).returncode == 0
    )
    result = run("diff", tmp_path / "pod.yaml")
    assert result.exit_code == 2
    assert "is used twice: here and on line" in result.stderr
    git(tmp_path, "checkout", "theirs", "--", "pod.lock")
    assert run("lock", tmp_path / "pod.yaml").stdout.startswith("8 links added, no issued cable touched")


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """One node retired, one added and the spines doubled."""
    folder = tmp_path_factory.mktemp("mixed")
    before = edited(TENANTS, fabrics__compute__media=["multimode"])
    path = issued(folder, before)
    names = "c[001,003-007]"
    change = {"nodes__cpu__names": names, "fabrics__compute__partitions__red__nodes": names}
    write_inventory(folder, edited(before, **change, fabrics__compute__spine__count=4))
    assert run("diff", path, "-o", folder / "change", "--fail-on", "never").exit_code == 0
    return path


def test_the_review_as_text(mixed, snapshot):
    assert run("diff", mixed).stdout == snapshot


@pytest.mark.parametrize("name", ["review.md", "work-order.md", "work-order.csv"])
def test_the_files(mixed, name, snapshot):
    assert (mixed.parent / "change" / name).read_text() == snapshot


def test_the_files_agree_with_each_other(mixed):
    files = contents(mixed.parent)
    data = json.loads(files["change/review.json"])
    assert files["change/review.md"].decode() == run("diff", mixed, "--markdown").stdout
    assert data["summary"] in files["change/review.html"].decode()
    touched = {name for link in data["links"] if link["after"] for name in link["after"]["cables"]}
    labels = [row["cable"] for row in csv_rows(files["change/labels/labels.csv"])]
    assert sorted(labels) == sorted([*touched, *touched])
    order = {row["part"]: int(row["required"]) for row in csv_rows(files["change/order/order.csv"])}
    assert order == {row["part"]: row["to_order"] for row in data["parts"] if row["to_order"]}
    rows = csv_rows(files["change/work-order.csv"])
    sheet = openpyxl.load_workbook(io.BytesIO(files["change/work-order.xlsx"]))["Work"]
    actions = [row["action"] for row in rows if row["action"] not in ("drain", "caution")]
    assert [row[1] for row in sheet.values if row[1] != "caution"][-len(actions) :] == actions


def test_a_change_is_not_written_over_a_build(mixed, tmp_path):
    run("build", mixed, "-o", tmp_path, "--only", "order,summary.md")
    before = contents(tmp_path)
    assert run("diff", mixed, "-o", tmp_path).exit_code == 2
    assert contents(tmp_path) == before


def test_no_change_gives_an_empty_work_order(tmp_path):
    assert run("diff", issued(tmp_path, SMALL), "-o", tmp_path / "change").exit_code == 0
    for name in ("work-order.csv", "order/order.csv", "labels/labels.csv"):
        assert csv_rows((tmp_path / "change" / name).read_bytes()) == []
