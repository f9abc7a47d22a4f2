import errno
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ibgen import InputError
from ibgen.rendering.templates import render_template
from tests.support import ROOT, contents, run, servers, write_inventory


@pytest.fixture
def built(tmp_path):
    """A pack of four servers, and the inventory, which has since grown to six."""
    inventory = write_inventory(tmp_path, servers(4))
    assert run("build", inventory, "-o", tmp_path / "out").exit_code == 0
    write_inventory(tmp_path, servers(6))
    return inventory, tmp_path / "out"


def ibgen(*arguments, before="", **environment):
    """Start the command line as a process of its own."""
    code = f"{before}\nfrom ibgen.cli import main\nmain()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | environment
    return subprocess.Popen([sys.executable, "-c", code, *map(str, arguments)], env=environment)


def test_the_pack_goes_to_out_and_holds_every_promised_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("build", write_inventory(tmp_path, servers(4))).exit_code == 0
    files = contents(tmp_path / "out" / "pod")
    promised = """summary.md cabling/devices.csv cabling/links.csv cabling/cables.csv
    cabling/cable-schedule.xlsx cabling/patch-panels.xlsx order/order.csv order/order.xlsx
    labels/labels.csv labels/labels.pdf labels/labels.zpl rails/rail-map.csv
    opensm/compute/default/opensm.conf slurm/topology.conf report/index.html"""
    assert set(promised.split()) <= files.keys()
    assert set(files["manifest.txt"].decode().splitlines()[1:]) == files.keys() - {"manifest.txt"}


def test_check_writes_nothing_and_names_what_differs(built):
    inventory, out = built
    before = contents(out)
    result = run("build", inventory, "-o", out, "--check")
    assert (result.exit_code, contents(out)) == (1, before)
    assert f"changed: {out / 'cabling/links.csv'}" in result.stdout
    run("build", inventory, "-o", out)
    assert run("build", inventory, "-o", out, "--check").exit_code == 0


def test_only_touches_only_what_it_names(built):
    inventory, out = built
    before = contents(out)
    assert run("build", inventory, "-o", out, "--only", "cabling/links.csv,slurm/").exit_code == 0
    changed = {path for path, content in contents(out).items() if before[path] != content}
    assert "cabling/links.csv" in changed
    assert all(path.startswith("slurm/") for path in changed - {"cabling/links.csv"})
    assert run("build", inventory, "-o", out, "--check").exit_code == 1
    assert "Did you mean `labels`?" in run("build", inventory, "-o", out, "--only", "lables").stderr


def test_only_listed_files_are_deleted_or_replaced(built):
    inventory, out = built
    (out / "switches" / "notes.txt").write_text("mine")
    write_inventory(inventory.parent, servers(4, leaf={"model": "qm8700", "names": "edge"}))
    assert run("build", inventory, "-o", out).exit_code == 0
    assert not list(out.rglob("compute-leaf-001*"))
    assert (out / "switches" / "notes.txt").read_text() == "mine"
    (out / "manifest.txt").unlink()
    (out / "summary.md").write_text("mine")
    assert "ibgen did not write this" in run("build", inventory, "-o", out).stderr
    assert (out / "summary.md").read_text() == "mine"


def test_nothing_outside_the_folder_is_touched(built, tmp_path):
    inventory, out = built
    with (out / "manifest.txt").open("a") as manifest:
        manifest.write("../pod.yaml\n")
    assert run("build", inventory, "-o", out).exit_code == 2
    assert inventory.exists()
    (tmp_path / "other").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "other" / "cabling").symlink_to(tmp_path / "elsewhere")
    assert "leads outside" in run("build", inventory, "-o", tmp_path / "other").stderr
    assert not contents(tmp_path / "elsewhere")


def test_bad_input_leaves_the_pack_as_it_was(built):
    inventory, out = built
    before = contents(out)
    write_inventory(inventory.parent, servers(4, leaf="qm870"))
    assert (run("build", inventory, "-o", out).exit_code, contents(out)) == (2, before)


@pytest.mark.parametrize("method", ["open", "replace"])
@pytest.mark.parametrize(
    ("error", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt, 130)]
)
def test_a_full_disk_or_an_interrupt_leaves_the_pack_as_it_was(built, monkeypatch, method, error, status):
    inventory, out = built
    before = contents(out)
    real, calls = getattr(Path, method), iter(range(10**6))

    def failing(path, *arguments, **options):
        if out in path.parents and next(calls) == 7:
            raise error
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, method, failing)
    assert run("build", inventory, "-o", out).exit_code == status
    assert contents(out) == before
    assert not (out / ".ibgen-staging").exists()


def test_a_first_build_that_fails_leaves_no_folder(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/summary.md.j2").write_text("{{ nothing }}")
    inventory = write_inventory(tmp_path, servers(2, templates="own"))
    assert run("build", inventory, "-o", tmp_path / "out/pod").exit_code == 2
    assert not (tmp_path / "out").exists()


def test_a_build_killed_midway_never_passes_check_and_the_next_one_mends_it(built, tmp_path):
    inventory, out = built
    kill = """import os, pathlib, itertools
real, calls = pathlib.Path.replace, itertools.count()
pathlib.Path.replace = lambda *paths: os.kill(os.getpid(), 9) if next(calls) == 9 else real(*paths)"""
    assert ibgen("build", inventory, "-o", out, before=kill).wait() == -signal.SIGKILL
    old = write_inventory(tmp_path, servers(4), "old.yaml")
    assert [run("build", path, "-o", out, "--check").exit_code for path in (old, inventory)] == [1, 1]
    run("build", inventory, "-o", out)
    run("build", inventory, "-o", tmp_path / "clean")
    assert contents(out) == contents(tmp_path / "clean")


def test_two_builds_at_once_leave_one_whole_pack(tmp_path):
    inventories = [write_inventory(tmp_path, servers(count), f"{count}.yaml") for count in (4, 50)]
    processes = [ibgen("build", path, "-o", tmp_path / "out") for path in inventories]
    assert [process.wait() for process in processes] == [0, 0]
    assert sorted(
        run("build", path, "-o", tmp_path / "out", "--check").exit_code for path in inventories
    ) == [0, 1]


def test_the_pack_is_the_same_whatever_the_hash_seed_locale_or_clock(tmp_path):
    settings = [{"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2", "LC_ALL": "C", "TZ": "Asia/Tokyo"}]
    site = ROOT / "inventories" / "site.yaml"
    processes = [ibgen("build", site, "-o", tmp_path / str(n), **own) for n, own in enumerate(settings)]
    assert [process.wait() for process in processes] == [0, 0]
    assert contents(tmp_path / "0") == contents(tmp_path / "1")


@pytest.mark.parametrize(
    ("template", "status", "words"),
    [
        ("Ours\n{% include 'ibgen/summary.md.j2' %}", 0, "Ours\n# "),
        ("\n{{ nothing }}", 2, "summary.md.j2:2: the template fails"),
        ("{{ ''.__class__.__mro__ }}", 2, "unsafe"),
        ("{% include '../pod.yaml' %}", 2, "there is no template"),
    ],
)
def test_a_users_template_replaces_the_built_in_one_in_a_sandbox(tmp_path, template, status, words):
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "summary.md.j2").write_text(template)
    inventory = write_inventory(tmp_path, servers(4, templates="own"))
    result = run("build", inventory, "-o", tmp_path / "out", "--only", "summary.md")
    assert result.exit_code == status
    assert words in (result.stderr if status else (tmp_path / "out" / "summary.md").read_text())


def test_validate_counts_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("validate", write_inventory(tmp_path, servers(4)))
    assert result.stdout == "pod is valid: 4 hosts, 1 switch, 4 links, 4 cables, 0 warnings\n"
    assert list(contents(tmp_path)) == ["pod.yaml"]


def test_a_pack_made_by_two_processes_is_the_same_and_their_errors_are_reported(tmp_path, capfd):
    shared = "import ibgen.cli.commands.build as build\nbuild.WORTH_SHARING = 0"
    inventory = write_inventory(tmp_path, servers(4))
    assert ibgen("build", inventory, "-o", tmp_path / "two", before=shared).wait() == 0
    run("build", inventory, "-o", tmp_path / "one")
    assert contents(tmp_path / "one") == contents(tmp_path / "two")
    for name in ("summary.md.j2", "slurm/topology.conf.j2"):
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / name).write_text("{{ nothing }}")
    write_inventory(tmp_path, servers(4, templates="own"))
    assert ibgen("build", inventory, "-o", tmp_path / "two", before=shared).wait() == 2
    assert capfd.readouterr().err.count("the template fails") == 2


def test_a_terminal_shows_progress(tmp_path):
    screen, terminal = os.openpty()
    arguments = ["build", write_inventory(tmp_path, servers(4)), "-o", tmp_path / "out"]
    process = ibgen(
        *arguments,
        before=f"import os\nos.dup2(os.open({os.ttyname(terminal)!r}, os.O_RDWR), 2)",
        TERM="xterm",
    )
    shown = b""
    while (ready := select.select([screen], [], [], 0.2)[0]) or process.poll() is None:
        shown += os.read(screen, 4096) if ready else b""
    assert process.returncode == 0
    assert "━".encode() in shown
    assert b"Planning pod.yaml" in shown


@pytest.mark.parametrize(
    "template",
    [
        "{% include 'secret.txt' %}",
        "{% include 'link.j2' %}",
        "{{ folder.joinpath('secret.txt').read_text() }}",
    ],
)
def test_a_template_cannot_read_the_files_around_it(tmp_path, template):
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "link.j2").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "summary.md.j2").write_text(template)
    with pytest.raises(InputError, match="the template fails"):
        render_template("summary.md.j2", tmp_path, folder=tmp_path)


def test_a_template_in_the_wrong_place_earns_a_warning(tmp_path):
    (tmp_path / "own").mkdir()
    for name in ("opensm.conf.j2", "my-footer.j2"):
        (tmp_path / "own" / name).touch()
    warnings = run("validate", write_inventory(tmp_path, servers(4, templates="own"))).stderr
    assert "Did you mean `opensm/opensm.conf.j2`?" in warnings
    assert "footer" not in warnings


def test_an_output_that_cannot_be_a_folder_is_refused(tmp_path):
    inventory = write_inventory(tmp_path, servers(4))
    assert "the path is empty" in run("build", inventory, "-o", "").stderr
    assert "needs a folder" in run("build", inventory, "-o", inventory).stderr


@pytest.mark.parametrize(
    ("target", "status"),
    [("os.open('/dev/full', os.O_WRONLY)", 2), ("(ends := os.pipe(), os.close(ends[0]))[0][1]", 141)],
)
def test_a_failing_standard_output_is_no_difference_and_no_traceback(capfd, target, status):
    assert ibgen("catalog", before=f"import os\nos.dup2({target}, 1)").wait() == status
    assert "Traceback" not in capfd.readouterr().err
