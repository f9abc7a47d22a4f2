"""The `earlier-lock.txt` that an issue keeps must open, and mean the same, in every later version."""

import shutil
from pathlib import Path

from ibgen.inventory.lock import read_lock
from tests.support import run

STORED = Path(__file__).parent / "earlier"
(EARLIER,) = STORED.glob("hall.changes/*/earlier-lock.txt")


def test_it_gives_the_issued_change_again():
    result = run("diff", STORED / "hall.yaml", "--against", EARLIER)
    assert result.stdout.startswith("1 link added, 1 link removed, none moved\n")


def test_a_revision_finds_it_and_keeps_its_cables(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "hall.yaml"
    path.write_text(path.read_text().replace("n[2-3]", "n[1-3]"))
    result = run("lock", path, "--not-built")
    assert "From the plan that is cabled: 1 link added, no issued cable touched." in result.stdout
    cables = read_lock(tmp_path / "hall.lock").cables
    assert read_lock(EARLIER).cables.items() < cables.items()
    assert sorted(cable.number for cable in cables.values())[:2] == ["IB-001", "IB-002"]
