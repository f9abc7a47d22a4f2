import tempfile
from pathlib import Path

from hypothesis import given, settings

import ibgen
from ibgen.optimizer import optimize
from tests.optimizer.checks import check_designs
from tests.strategies import plan_or_discard, roomy_inventories, shaped_inventories, sited_inventories


def test_every_design_builds_keeps_its_bisection_and_is_never_worse(tmp_path):
    improved = []

    @settings(max_examples=12)
    @given(roomy_inventories() | shaped_inventories() | sited_inventories())
    def check(inventory):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        if isinstance(inventory, tuple):
            inventory, rack_list = inventory
            (folder / "list.csv").write_text(rack_list)
        plan = plan_or_discard(folder, inventory)
        result = optimize(ibgen.load(folder / "pod.yaml"))
        check_designs(folder, plan, result)
        improved.append(not result.chosen.is_input)

    check()
    assert sum(improved) > len(improved) / 2
