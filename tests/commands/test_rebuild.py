"""A build over an earlier pack: it skips work only where nothing changed, and keeps what people wrote."""

import os
import shutil
import subprocess
import sys

import openpyxl
import pytest

from ibgen.cli.commands import build
from ibgen.rendering import memo
from tests.support import ROOT, contents, csv_rows, run, servers, write_inventory

SCHEDULE = "cabling/cable-schedule.xlsx"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "own").mkdir()
    (folder / "guids.csv").write_text("device,port,guid\n")
    (folder / "mine.yaml").write_text("version: 1\n")
    inventory = write_inventory(folder, servers(2, templates="own", guids="guids.csv", catalog=["mine.yaml"]))
    assert run("lock", inventory).exit_code == 0
    return folder


@pytest.fixture
def site(first, tmp_path, monkeypatch):
    shutil.copytree(first, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    assert run("build", "pod.yaml", "-o", "out").exit_code == 0
    return tmp_path


def makes_files(monkeypatch, *options):
    """Whether a build sets out to make the files again."""

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(build, "select_files", stop)
        return run("build", "pod.yaml", "-o", "out", *options).exit_code == 130


def test_files_are_made_again_after_any_change_and_only_then(site, monkeypatch):
    assert not makes_files(monkeypatch) and not makes_files(monkeypatch, "--check")
    assert "(0 written), as issued" in run("build", "pod.yaml", "-o", "out").stdout
    (kept,) = (site / "pod.changes").glob("*/work-order.csv")
    for name in (
        "pod.yaml",
        "pod.lock",
        kept,
        "guids.csv",
        "mine.yaml",
        "out/summary.md",
        "out/labels/labels.pdf",
    ):
        before = (site / name).read_bytes()
        (site / name).write_bytes(before + b"\n")
        assert makes_files(monkeypatch, "--check"), name
        (site / name).write_bytes(before)
    for name in ("own/summary.md.j2", "own/footer.j2", "own/summary.md.j2.txt"):
        (site / name).touch()
        assert makes_files(monkeypatch), name
        (site / name).unlink()
    for name in ("pod.lock", "pod.changes", "out/order/order.csv", "out/manifest.txt"):
        (site / name).rename(site / "away")
        assert makes_files(monkeypatch, "--check"), name
        (site / "away").rename(site / name)
    assert not makes_files(monkeypatch)
    monkeypatch.setattr(memo, "resource_folder", lambda name: site / "own")
    monkeypatch.setattr(memo, "_program", memo._program.__wrapped__)
    assert makes_files(monkeypatch)


def test_a_build_that_plans_nothing_says_what_the_first_said(tmp_path):
    inventory = write_inventory(tmp_path, servers(2, labels={"rail_colors": {"5": "red"}}))
    first, second = (run("build", inventory, "-o", tmp_path / "out") for _ in range(2))
    assert "[unused-key]" in first.stderr
    assert second.stderr == first.stderr
    assert second.stdout.endswith("(0 written), a draft until `ibgen lock` issues it\n")


def test_a_cache_that_cannot_be_written_costs_only_time(site, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(site / "pod.yaml"))
    result = run("build", "pod.yaml", "-o", "out")
    assert (result.exit_code, result.stderr.count("cannot")) == (0, 0)
    assert makes_files(monkeypatch)


def test_a_user_without_a_home_can_build(tmp_path):
    homeless = "import pwd; pwd.getpwuid = {}.__getitem__; from ibgen.cli import main; main()"
    command = [sys.executable, "-c", homeless, "build", write_inventory(tmp_path, servers(2))]
    subprocess.run(command, cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}, check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out", "pod.yaml"]


def test_damaged_compiled_templates_cost_only_time(tmp_path):
    inventory = write_inventory(tmp_path, servers(2))

    def summary(folder):
        command = [sys.executable, "-m", "ibgen", "build", inventory, "-o", folder, "--only", "summary.md"]
        subprocess.run(command, cwd=ROOT, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)}, check=True)
        return (folder / "summary.md").read_text()

    first = summary(tmp_path / "first")
    (compiled,) = (tmp_path / "ibgen/templates").iterdir()
    compiled.write_bytes(compiled.read_bytes()[:30])
    assert summary(tmp_path / "second") == first


def fill_in(path):
    book = openpyxl.load_workbook(path)
    book.worksheets[-1]["Z9"] = "pulled"
    book.save(path)
    return path.read_bytes()


def test_a_workbook_that_someone_saved_is_kept_and_the_new_one_goes_beside_it(site):
    clean, fresh = contents(site / "out"), site / "out/cabling/cable-schedule.new.xlsx"
    filled = fill_in(site / "out" / SCHEDULE)
    result = run("build", "pod.yaml", "-o", "out")
    assert result.exit_code == 0
    assert f"out/{SCHEDULE}: warning: someone has filled in" in result.stderr
    assert ((site / "out" / SCHEDULE).read_bytes(), fresh.read_bytes()) == (filled, clean[SCHEDULE])
    assert run("build", "pod.yaml", "-o", "out", "--check").exit_code == 1
    second = fill_in(fresh)
    assert (run("build", "pod.yaml", "-o", "out").exit_code, fresh.read_bytes()) == (2, second)
    fresh.write_bytes(clean[SCHEDULE])
    (site / "out" / SCHEDULE).unlink()
    run("build", "pod.yaml", "-o", "out")
    assert contents(site / "out") == clean


def test_marks_typed_into_the_cable_table_are_kept(site):
    table = site / "out/cabling/cables.csv"
    table.write_text(table.read_text().replace("planned", "pulled", 1))
    assert "cables.new.csv" in run("build", "pod.yaml", "-o", "out").stderr
    assert [row["state"] for row in csv_rows(table.read_bytes())] == ["pulled", "planned"]


def test_other_commands_refuse_to_replace_a_workbook_that_someone_saved(site):
    write_inventory(site, servers(3))
    assert run("diff", "pod.yaml", "-o", "change").exit_code == 1
    filled = fill_in(site / "change/work-order.xlsx")
    result = run("diff", "pod.yaml", "-o", "change")
    assert (result.exit_code, (site / "change/work-order.xlsx").read_bytes()) == (2, filled)


def test_the_table_follows_a_record_that_comes_and_goes(site):
    table = site / "out/cabling/cables.csv"
    (site / "marks.csv").write_text(f"cable,state\n{csv_rows(table.read_bytes())[0]['cable']},tested\n")
    assert run("record", "pod.yaml", "marks.csv").exit_code == 0
    run("build", "pod.yaml", "-o", "out")
    assert csv_rows(table.read_bytes())[0]["state"] == "tested"
    (site / "pod.field.csv").unlink()
    assert "filled in" not in run("build", "pod.yaml", "-o", "out").stderr
    assert csv_rows(table.read_bytes())[0]["state"] == "planned"
