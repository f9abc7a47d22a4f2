"""Time the report's search in Chromium: from a key in the search field to the answer, laid out.

Run from the repository root: python bench/search.py [INVENTORY]
It exits with 1 if any search takes longer than 100 ms by the clock. The page's CPU time is shown as well,
since other work on the machine changes that less.
"""

import random
import re
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import CDPSession, sync_playwright

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))

import ibgen  # noqa: E402

LIMIT_MS = 100
SAMPLES = 20
PAGE = "report/index.html"
SETTLE = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
# Reading a height makes the browser finish styling and layout before the clock stops.
TIMED_SEARCH = """(text) => {
  const field = document.querySelector("#search");
  field.value = text;
  const start = performance.now();
  field.dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return [performance.now() - start, document.querySelector("#view").textContent];
}"""


def searches(plan: ibgen.Plan) -> dict[str, list[tuple[str, str]]]:
    """For each kind of search, what to type and something that the answer must say."""
    links = random.Random(0).sample(plan.links, min(SAMPLES, len(plan.links)))
    hosts = random.Random(0).sample(list(plan.hosts), min(SAMPLES, len(plan.hosts)))
    return {
        "cable id": [(link.cables[0], link.b.device) for link in links],
        "host": [(host, plan.links_at[host][0].b.device) for host in hosts],
        "switch": [(link.b.device, plan.devices[link.b.device].rack) for link in links],
        "port": [(str(link.b), link.a.device) for link in links],
        "unpadded host": [(re.sub(r"(?<![0-9])0+(?=[0-9])", "", host), host) for host in hosts],
        "first letters": [(link.a.device[: 1 + n % 3], "match") for n, link in enumerate(links)],
        "no match": [(f"no-such-thing-{n}", "Nothing") for n in range(SAMPLES)],
    }


def cpu_ms(devtools: CDPSession) -> float:
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def spread(times_ms: list[float]) -> str:
    return f"median {statistics.median(times_ms):3.0f} ms, slowest {max(times_ms):3.0f} ms"


def main() -> int:
    inventory = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "tests" / "cases" / "b200-64su.yaml"
    chromium = shutil.which("chromium") or sys.exit("chromium is not installed")
    plan = ibgen.plan(ibgen.load(inventory))
    content = ibgen.render(plan, only=[PAGE])[PAGE]
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder) / "index.html"
        path.write_bytes(content)
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        page = browser.new_page(offline=True)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(path.as_uri())
        opened_ms = page.evaluate("performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd")
        size = f"{len(plan.links):,} links, {len(content) / 1e6:.1f} MB"
        sys.stdout.write(f"{plan.name}: {size}, open in {opened_ms:.0f} ms, Chromium {browser.version}\n")
        for kind, pairs in searches(plan).items():
            clock, cpu = [], []
            for text, expected in pairs:
                page.evaluate(SETTLE)
                before_ms = cpu_ms(devtools)
                taken_ms, answer = page.evaluate(TIMED_SEARCH, text)
                cpu.append(cpu_ms(devtools) - before_ms)
                clock.append(taken_ms)
                if expected not in answer:
                    sys.exit(f"the answer to {text} does not name {expected}")
            slowest = max(slowest, *clock)
            sys.stdout.write(f"{kind:14} {spread(clock)}   CPU: {spread(cpu)}\n")
    return int(slowest > LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
