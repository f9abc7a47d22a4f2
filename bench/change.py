"""Check the bandwidth that work orders promise against the routes of real OpenSM.

Run it from the repository root: python bench/change.py [CASE...]

A case is one of the names below, or a number, which seeds a random change of a small fabric. Without any, it
runs all names and the first 40 seeds. It fails if some step's routes carry less than promised, or if a named
case fails `simulate --change` in any way.
"""

import sys
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from ibgen.change.stages import stages
from ibgen.diagnostics import InputError
from ibgen.simulate.change import simulate_change
from ibgen.simulate.programs import find_programs
from ibgen.simulate.trial import Trial
from tests.change.edits import edit, start
from tests.change.support import edited, issue, pod, review_of, servers

SEEDS = 40
MOST_SWITCHES = 16
PANELS = {"fabrics__compute__panels": ["leaf-spine"]}
NDR = {"adapter": "cx7-osfp", "leaf": {"model": "qm9700", "down": 4, "up": 4}}
HDR = {"adapter": "cx6-hdr", "leaf": {"model": "qm8700", "down": 4, "up": 4}}
TWO_TIERS, THREE_TIERS = {"spine": {"count": 4}}, {"pods": {"leaves": 4, "spines": 4}}
SWAPPED = servers(16, ports=2, spread=True, **NDR, **TWO_TIERS)
CASES = {
    "growth": (pod(64), pod(96)),
    "growth-panels": (edited(pod(64), **PANELS), edited(pod(96), **PANELS)),
    "three-tiers-updn": (servers(24, **NDR, **TWO_TIERS), servers(32, **NDR, **THREE_TIERS)),
    "three-tiers-ftree": (servers(24, **HDR, **TWO_TIERS), servers(32, **HDR, **THREE_TIERS)),
    "model-swap": (SWAPPED, edited(SWAPPED, fabrics__compute__leaf__model="qm9790")),
    "hdr-to-ndr": (servers(16, **HDR, **TWO_TIERS), servers(16, **NDR, **TWO_TIERS)),
}


def random_review(seed: int):
    """A change of a small fabric that takes links between switches down."""
    random = Random(seed)
    while True:
        try:
            lock = issue(review_of(before := start(random)))
            review = review_of(edit(random, before, lock), lock)
        except InputError:
            continue
        is_small = len(review.change.plan.switches) <= MOST_SWITCHES
        if is_small and any(item.old and item.old.tier != "node-leaf" for item in review.change.links):
            return review


def check(case: str) -> bool:
    if case in CASES:
        before, after = CASES[case]
        review = review_of(after, issue(review_of(before)))
    else:
        review = random_review(int(case))
    promised = review.promises.percents
    trial = Trial(programs=find_programs(review.change.plan.where), limit_s=600)
    boots = simulate_change(stages(review.work, "compute"), promised, trial)
    carried: dict[int, int] = {}
    for boot in boots:
        if boot.carried_percent is not None:
            carried[boot.step] = min(boot.carried_percent, carried.get(boot.step, 100))
    engines = ", ".join(dict.fromkeys(boot.engine for boot in boots if boot.engine))
    pairs = " ".join(f"{promised.get(step, '-')}/{percent}" for step, percent in carried.items())
    faults = [f"  step {boot.step}: {fault}" for boot in boots for fault in boot.faults]
    lines = [f"{case} ({engines}), promised/carried: {pairs} {review.promises.obstacle}".rstrip(), *faults]
    sys.stdout.write("\n".join(lines) + "\n")
    sys.stdout.flush()
    is_kept = all(percent >= promised.get(step, 0) for step, percent in carried.items())
    return is_kept and not (faults and case in CASES)


if __name__ == "__main__":
    results = [check(case) for case in sys.argv[1:] or [*CASES, *map(str, range(SEEDS))]]
    sys.stdout.write(f"{sum(results)} of {len(results)} changes pass.\n")
    sys.exit(not all(results))
