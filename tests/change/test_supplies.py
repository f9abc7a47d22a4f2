"""Freed cables are used again where they reach."""

from tests.change.support import changed, edited, servers


def swap(old_rack, new_rack, medium):
    """One node leaves a rack and another comes to a second rack. The switch is in N."""
    data = servers(2, leaf={"model": "qm8700", "racks": "N"}, media=[medium])
    rows = [{"racks": rack, "y_m": y_m} for rack, y_m in (("N", 0), ("NEAR", 3), ("FAR", 18))]
    data = edited(data, site={"rows": rows}, nodes__cpu__racks="N")
    before = edited(data, devices={"c002": {"rack": old_rack, "u": 1}})
    return changed(
        before, edited(data, nodes__cpu__names="c[001,003]", devices={"c003": {"rack": new_rack, "u": 1}})
    )


def test_a_longer_freed_cable_stands_in_for_a_new_one():
    review = swap("FAR", "NEAR", "multimode")
    (removed,) = review.change.of_kind("removed")
    (lay,) = (action for action in review.work.actions if action.verb == "lay")
    assert lay.note.startswith(f"Reuse cable {removed.old.cables[0]} (")
    assert not review.work.supplies.to_order
    assert not review.work.supplies.left_over


def test_a_freed_cable_that_is_too_short_goes_back_to_stock():
    review = swap("NEAR", "FAR", "aoc")
    removed, added = review.change.links
    assert review.work.supplies.to_order == {review.change.new.cables[added.new.cables[0]].part: 1}
    assert review.work.supplies.left_over == {review.change.old.cables[removed.old.cables[0]].part: 1}


def test_a_freed_switch_is_used_again_unless_it_has_dead_ports():
    sound = servers(6, leaf={"model": "qm8700", "down": 2, "up": 2}, spine={"count": 1})
    after = edited(sound, nodes__cpu__names="c[001-004]", fabrics__compute__spine__count=2)
    assert changed(sound, after).work.supplies.reused == {"MQM8700-HS2F": 1}
    work = changed(edited(sound, devices={"compute-leaf-003": {"dead": [1]}}), after).work
    assert (work.supplies.to_order, work.supplies.reused) == ({"MQM8700-HS2F": 1}, {})
    (row,) = (row for row in work.actions if row.verb == "unmount" and row.at.device == "compute-leaf-003")
    assert "dead ports" in row.note
