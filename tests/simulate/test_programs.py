"""The outside programs are found, and none outlives its simulation."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ibgen.simulate import programs
from tests.opensm.fabrics import tree
from tests.simulate.managers import eventually
from tests.simulate.test_simulate import simulated
from tests.support import ROOT, run, write_inventory


def test_absent_programs_name_their_packages(tmp_path, monkeypatch):
    monkeypatch.setattr(programs.shutil, "which", lambda name, path: None)
    result = run("simulate", write_inventory(tmp_path, tree(managers="")))
    assert result.exit_code == 2
    assert "apt-get install ibsim-utils infiniband-diags opensm" in result.stderr


def working_in(folder):
    """The programs whose working directory is under the folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink().is_relative_to(folder):
                found.append((process / "comm").read_text().strip())
        except OSError:
            continue
    return found


#: An inactive OpenSM never brings the subnet up.
STUCK = tree(managers="", manager={"options": {"sm_inactive": "true"}})


def test_the_time_limit_stops_everything(tmp_path):
    verdict = simulated(tmp_path, STUCK, "--timeout", 1, "--keep", tmp_path / "kept")
    assert "the time limit of 1 s passed" in verdict["faults"][-1]
    assert working_in(tmp_path / "kept") == []


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_no_program_outlives_ibgen(tmp_path, how):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "ibgen", "simulate", write_inventory(tmp_path, STUCK)]
    with subprocess.Popen(command, cwd=ROOT, env={**os.environ, "TMPDIR": str(scratch)}) as process:
        started = eventually(lambda: list(scratch.glob("*/*/opensm.log")) and "opensm" in working_in(scratch))
        process.send_signal(how)
    assert started
    assert eventually(lambda: not working_in(scratch))
    assert how == signal.SIGKILL or not list(scratch.iterdir())
