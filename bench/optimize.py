"""Time `ibgen optimize` on 512 DGX H100, and build what it writes.

Run from the repository root: python bench/optimize.py
It exits with 1 if the search takes over a minute by the clock or over 1 GiB, if the result needs over 7,680
modules, or if it has a new warning or less bisection. CPU time is shown as well, since other work on the
machine changes that less.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

import ibgen  # noqa: E402
from ibgen.analysis.figures import Figures  # noqa: E402

CASE = ROOT / "tests" / "cases" / "optimize-512.yaml"
LIMIT_S, LIMIT_MIB, LIMIT_MODULES = 60, 1024, 7680


def facts(path: Path) -> tuple[int, int, set[str]]:
    """The modules, the bisection and the warnings of an inventory."""
    plan = ibgen.plan(ibgen.load(path))
    bisection = Figures(plan).bandwidth["compute"].bisection
    modules = sum(bool(plug.module) for plug in plan.plugs)
    return modules, bisection.gbps if bisection else 0, {notice.code for notice in plan.warnings}


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, "-m", "ibgen", "optimize", CASE, "-o", folder], cwd=ROOT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            return 1
        modules, bisection, warnings = facts(Path(folder) / CASE.name)
    _, given_bisection, given_warnings = facts(CASE)
    mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu_s, added = usage.ru_utime + usage.ru_stime, sorted(warnings - given_warnings)
    checks = {
        f"{seconds:.1f} s by the clock and {cpu_s:.1f} s of CPU, of {LIMIT_S}": seconds <= LIMIT_S,
        f"{mib:.0f} MiB, of {LIMIT_MIB}": mib <= LIMIT_MIB,
        f"{modules:,} modules, of {LIMIT_MODULES:,}": modules <= LIMIT_MODULES,
        f"{bisection:,} Gb/s of bisection, of {given_bisection:,}": bisection >= given_bisection,
        f"new warnings: {', '.join(added) or 'none'}": not added,
    }
    print()
    for text, passed in checks.items():
        print(f"{'ok' if passed else 'FAILED':6} {text}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
