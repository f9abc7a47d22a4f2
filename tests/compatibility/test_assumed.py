"""What `optimize` wrote on an assumed floor must open, and stay marked as assumed, in every later version."""

from pathlib import Path

import ibgen


def test_the_stored_inventory_keeps_its_places_its_marks_and_its_project():
    plan = ibgen.plan(ibgen.load(Path(__file__).parent / "assumed" / "hall.yaml"))
    assert [(plan.devices[name].rack, plan.devices[name].u) for name in ("dgx10", "compute-leaf-003")] == [
        ("N03", 9),
        ("N03", 20),
    ]
    assert not any(plug.module for plug in plan.plugs)
    assert [word in " ".join(plan.assumptions) for word in ("floor plan", "racks of")] == [True, True]
    assert (plan.project.purchase_order, plan.sheets.length_unit) == ("PO-1001", "ft")
