"""How much CPU time counters add to `verify`, on 49,152 links. Linux only.

python bench/health.py [FORM...]
"""

import gc
import io
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
INVENTORY = ROOT / "tests" / "cases" / "b200-64su.yaml"
FORMS = ("ibqueryerrors", "net_dump_ext", "pm", "ufm")


def prepare(work, forms):
    """Every port is congested, so that ibqueryerrors lists them all, and one link in a hundred has errors."""
    import ibgen
    from tests.asbuilt.counters import Counts
    from tests.asbuilt.fabrics import Built

    plan = ibgen.plan(ibgen.load(INVENTORY))
    counts = Counts(Built(plan))
    for link in plan.links:
        counts.set(link.a, link.b, PortXmitWait=123_456)
    (work / "earlier").write_text(counts.ibqueryerrors())
    for link in random.Random(1).sample(plan.links, len(plan.links) // 100):
        counts.set(link.b, SymbolErrorCounter=500)
    (work / "dump").write_text(counts.built.dump())
    for form in forms:
        (work / form).write_text(getattr(counts, form)())
    print(f"{len(plan.links):,} links", flush=True)


def measure(*arguments):
    """One run of the command, with a clock on the two steps that only counters need.

    Both figures come from one process, so that a machine whose speed drifts treats them alike. The first
    step also reads the dump's text, so the added share is a little too high.
    """
    from ibgen.asbuilt import checks
    from ibgen.cli import cli

    spent = []

    def clocked(step):
        def run(*given):
            start = time.process_time()
            result = step(*given)
            spent.append(time.process_time() - start)
            return result

        return run

    checks.read_counters, checks.health_of = clocked(checks.read_counters), clocked(checks.health_of)
    gc.set_threshold(2_000_000, 50, 50)  # as the command sets it
    with redirect_stdout(io.StringIO()) as said:
        status = cli(["verify", str(INVENTORY), *arguments], standalone_mode=False)
    added_s, rest_s = sum(spent), time.process_time() - sum(spent)
    assert status == 1 and "unhealthy" in said.getvalue()
    print(rest_s, added_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def main(work, forms):
    subprocess.run([sys.executable, __file__, "--prepare", work, *forms], check=True)
    runs = {form: [work / form] for form in forms}
    runs[f"{forms[0]} --since"] = [work / forms[0], "--since", work / "earlier"]
    for title, arguments in runs.items():
        command = [sys.executable, __file__, "--measure", work / "dump", *arguments]
        three = [list(map(float, subprocess.check_output(command).split())) for _ in range(3)]
        rest_s, added_s, peak_mib = sorted(three, key=lambda run: run[1] / run[0])[1]
        file_mib = arguments[0].stat().st_size / 2**20
        print(
            f"{title:22} {file_mib:3.0f} MiB file: {rest_s:4.1f} s + {added_s:3.1f} s "
            f"({added_s / rest_s:+.0%}, the median of three), {peak_mib:.0f} MiB at the peak"
        )


if __name__ == "__main__" and sys.argv[1:2] == ["--prepare"]:
    prepare(Path(sys.argv[2]), sys.argv[3:])
elif __name__ == "__main__" and sys.argv[1:2] == ["--measure"]:
    measure(*sys.argv[2:])
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:] or FORMS)
