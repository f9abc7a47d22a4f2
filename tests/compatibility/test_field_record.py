"""A field record, and a schedule that was filled in, must read the same in every later version."""

import shutil
from pathlib import Path

import ibgen
from ibgen.model.field import Mark
from tests.support import run

STORED = Path(__file__).parent / "field"


def test_the_stored_record_gives_its_marks():
    plan = ibgen.plan(ibgen.load(STORED / "hall.yaml"))
    assert not plan.draft
    assert plan.marks == {
        "KT0-ZYD": Mark(
            state="tested",
            fitted="MFP7E10-N020",
            serial="00123",
            by="Équipe 1",
            date="2026-03-21T09:30:00+01:00",
            loss_db=0.35,
            note="=long, and new",
            modules=(("m1", "NIC1", "MA1"), ("leaf1", "2", "MB1")),
        ),
        "8T8-ZB5": Mark(
            state="plugged", serial="NEW", by="crew 2", date="2026-03-02T14:30:00", replaced=("OLD",)
        ),
        "HG8-GZ5": Mark(serial="S4", restarted=True),
        "Q5Z-X4X": Mark(state="pulled"),
        "QS6-XB8": Mark(state="pulled", legs=((1, "tested"), (2, "planned"))),
    }


def test_the_stored_schedule_is_read(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "job", ignore=shutil.ignore_patterns("*.field.csv"))
    result = run("record", folder / "hall.yaml", folder / "schedule.xlsx")
    assert (result.exit_code, "warning" in result.stderr) == (0, False)
    marks = ibgen.plan(ibgen.load(folder / "hall.yaml")).marks
    assert {name: (mark.state, mark.fitted, mark.date) for name, mark in marks.items()} == {
        "KT0-ZYD": ("tested", "MFP7E10-N020", "2026-03-21T09:30:00"),
        "8T8-ZB5": ("failed", "", "2026-03-02"),
    }
