"""A kept revision must go on cancelling the change that it names."""

import shutil
from pathlib import Path

import ibgen

STORED = Path(__file__).parent / "revised"


def test_the_stored_revision_keeps_the_report_on_a_cable_that_never_moved(tmp_path):
    def states():
        plan = ibgen.plan(ibgen.load(tmp_path / "hall.yaml"))
        return [(mark.state, bool(mark.faults)) for mark in plan.marks.values()]

    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    assert states() == [("tested", False)]
    review = tmp_path / "hall.changes/0003-e86efa94/review.md"
    review.write_text(review.read_text().replace(" revises 0002-7cee303e", ""))
    assert states() == [("planned", False)]
