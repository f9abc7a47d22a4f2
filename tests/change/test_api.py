"""`diff` as a function, and what the command says of addresses, old locks and revised plans."""

import json
import shlex
import shutil
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest

import ibgen
from ibgen.change.api import diff
from tests.change.support import SMALL, changed, edited, issued
from tests.support import csv_rows, run, write_inventory

POOLED = edited(SMALL, fabrics__compute__addresses={"pool": "10.1.0.0/24"})


def test_the_function_tells_what_the_command_does(tmp_path):
    path = issued(tmp_path, SMALL)
    assert not diff(ibgen.load(path)).changed
    write_inventory(tmp_path, edited(SMALL, nodes__cpu__names="c[001-005]"))
    result = diff(ibgen.load(path), tmp_path / "pod.lock")
    assert (result.summary, result.removed, result.against) == ("2 links removed, none moved", 2, "pod.lock")
    assert list(result.concerns) == ["any", "disruptive", "removals"]
    assert [step.title for step in result.steps] == ["Remove 2 node-leaf links; take out 1 node"]
    assert result.as_dict() == json.loads(run("diff", path, "--json").stdout)
    assert not diff(ibgen.load(path), built=False).steps
    with pytest.raises(FrozenInstanceError):
        result.removed = 0


@pytest.mark.parametrize(
    ("before", "after", "fate", "disrupts"),
    [
        (SMALL, POOLED, "added", False),
        (POOLED, SMALL, "removed", True),
        (POOLED, edited(POOLED, fabrics__compute__addresses__pool="10.2.0.0/24"), "changed", True),
    ],
)
def test_an_address_is_the_hosts_own_and_no_manager_loads_it(before, after, fate, disrupts):
    review = changed(before, after)
    assert review.headline == f"6 IPoIB addresses {fate}, no issued cable touched"
    assert (
        review.concerns.get("disruptive", "").startswith("it changes the IPoIB address of c001") == disrupts
    )
    assert [(row.verb, row.at.device) for row in review.work.actions] == [
        ("configure", f"c00{number}") for number in range(1, 7)
    ]


def test_a_lock_of_format_1_says_what_it_cannot_see_and_is_upgraded(tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "compatibility" / "v1", tmp_path, dirs_exist_ok=True)
    (lock,) = tmp_path.glob("*.lock")
    path = lock.with_suffix(".yaml")
    for command in ("diff", "lock"):
        result = run(command, path)
        assert result.exit_code == 0 and result.stdout.startswith("No change")
        assert "HCA names" in result.stdout and "ibgen lock --upgrade" in result.stdout
    assert lock.read_text().startswith("ibgen-lock 1")
    assert run("lock", path, "--upgrade").stdout.startswith("The lock is upgraded")
    assert lock.read_text().startswith("ibgen-lock 2")
    result = run("diff", path)
    assert (result.exit_code, len(result.stdout.splitlines())) == (0, 1)


def test_lock_says_what_format_1_could_not_see(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "compatibility" / "v1", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "hall.yaml"
    path.write_text(path.read_text() + "labels: {number: 'IB-{sequence}'}\n")
    result = run("lock", path)
    assert result.exit_code == 0 and "gateways and substitutes were not seen" in result.stderr


def test_an_upgrade_issues_no_edit(tmp_path):
    path = issued(tmp_path, SMALL)
    write_inventory(tmp_path, POOLED)
    result = run("lock", path, "--upgrade")
    assert result.exit_code == 2 and "not upgraded, as the plan differs" in result.stderr


def test_revised_growth_names_the_command_for_its_work_order(tmp_path, monkeypatch):
    issued(tmp_path, SMALL)
    issued(tmp_path, edited(SMALL, nodes__cpu__names="c[001-007]"))
    for last in (8, 9):
        path = write_inventory(tmp_path, edited(SMALL, nodes__cpu__names=f"c[001-006,{last:03}]"))
        said = run("lock", path, "--not-built").stdout
    monkeypatch.chdir(tmp_path)
    command = next(part for part in said.split("`") if part.startswith("ibgen diff"))
    assert run(*shlex.split(command)[1:]).stdout.startswith("10 links added, no issued cable touched")
    rows = csv_rows((tmp_path / "work" / "work-order.csv").read_bytes())
    mounted = {row["device"] for row in rows if row["action"] == "mount"}
    assert mounted == {"c009", "compute-leaf-004", "compute-leaf-005"}
