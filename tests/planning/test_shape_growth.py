"""Units, leaf groups and Dragonfly+ groups that are added under a lock."""

from collections import Counter

import pytest

from tests.planning.oracle import needless_moves
from tests.planning.plans import changed, example, gb200
from tests.support import (
    case_data,
    plan_of,
    replanned,
)


@pytest.mark.parametrize("units", [(1, 2), (2, 3)])
def test_a_further_gb200_unit_moves_only_what_arithmetic_moves(tmp_path, units):
    before = plan_of(tmp_path, gb200(units[0]))
    after = replanned(tmp_path, gb200(units[1]), before)
    assert needless_moves(before, after) == {}
    kept = {(k.a.name, k.b.name) for k in after.links}
    # A spine's 24 uplinks go to 2, 3 and then 6 cores.
    moved = Counter(k.tier for k in before.links if (k.a.name, k.b.name) not in kept)
    assert moved == {"spine-core": {1: 24 * 8, 2: 48 * 12}[units[0]]}


@pytest.mark.parametrize("name", ["service-leaves", "two-generations", "dragonfly-mixed", "pods"])
def test_a_further_leaf_group_moves_only_what_arithmetic_moves(tmp_path, name):
    def grown():
        if name == "pods":
            return changed("service-leaves", pods={"leaves": 4, "spines": 4})
        return example(name) if name == "dragonfly-mixed" else case_data(name)

    inventory = grown()
    (group,) = inventory["fabrics"]["compute"].pop("leaf_groups").values()
    inventory["nodes"] = {
        key: nodes for key, nodes in inventory["nodes"].items() if key not in group["attach"]
    }
    inventory["fabrics"]["compute"]["leaf"] |= {"up": 32} if name == "two-generations" else {}
    before = plan_of(tmp_path, inventory)
    after = replanned(tmp_path, grown(), before)
    assert len(after.switches) > len(before.switches)
    assert needless_moves(before, after) == {}


def test_a_new_dragonfly_group_goes_after_those_that_are_issued(tmp_path):
    inventory = example("dragonfly-mixed")
    inventory["fabrics"]["compute"]["groups"] |= {"spines": 2, "links_between": 3}
    before = plan_of(tmp_path, inventory)
    inventory["nodes"]["gpu"]["names"] = "g[01-32]"
    inventory["fabrics"]["compute"]["leaf_groups"]["cpu"]["groups"]["spines"] = 2
    after = replanned(tmp_path, inventory, before)
    assert {(k.a.name, k.b.name) for k in before.links} <= {(k.a.name, k.b.name) for k in after.links}
    assert not replanned(tmp_path, inventory, after).draft
