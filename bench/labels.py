"""How much CPU time and memory the labels add to planning. Linux only."""

import gc
import resource
import sys
import time
from pathlib import Path

import ibgen
from ibgen.outputs import select_files

INVENTORY = Path(__file__).parents[1] / "tests/cases/b200-64su.yaml"


def _peak_mib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    gc.disable()  # the command line all but does so too
    plan = ibgen.plan(ibgen.load(Path(sys.argv[1]) if sys.argv[1:] else INVENTORY))
    planned = time.process_time()
    print(f"planning {len(plan.links):,} links: {planned:.1f} s, peak {_peak_mib()} MiB")
    size = sum(len(piece) for file in select_files(plan, ["labels"]) for piece in file.pieces())
    print(f"labels, {size / 2**20:.0f} MiB: {time.process_time() - planned:.1f} s, peak {_peak_mib()} MiB")


if __name__ == "__main__":
    main()
