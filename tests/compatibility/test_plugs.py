"""The digest in a kept review must fit its work order in every later version."""

import shutil
from pathlib import Path

import ibgen

STORED = Path(__file__).parent


def test_the_stored_digest_tells_a_whole_work_order_from_a_cut_one(tmp_path):
    def faults():
        return [
            name for name, mark in ibgen.plan(ibgen.load(tmp_path / "hall.yaml")).marks.items() if mark.faults
        ]

    for folder in ("field", "plugs"):
        shutil.copytree(STORED / folder, tmp_path, dirs_exist_ok=True)
    assert not faults()
    (order,) = tmp_path.glob("hall.changes/*/work-order.csv")
    order.write_bytes(order.read_bytes().partition(b"2,plug,")[0])
    assert "KT0-ZYD" in faults()
    order.with_name("review.md").write_text("<!-- plugs 314c4baa HG8-GZ5/0 -->\n")
    order.unlink()
    assert not faults()
