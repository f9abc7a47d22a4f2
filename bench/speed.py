"""Time whole ibgen processes: against pyavd, at the largest size, and over a tenfold range. Linux only.

python bench/speed.py PYTHON_WITH_PYAVD [peer] [largest] [scaling]
"""

import compileall
import csv
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import islice
from pathlib import Path
from statistics import mean, median

import yaml

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
CASES = ROOT / "tests" / "cases"
IBGEN = [sys.executable, "-m", "ibgen"]
TURN_S = 4


def tree_mib(pid):
    """The proportional set size of a process and its children, which counts shared pages once."""
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        return own + sum(map(tree_mib, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))
    return 0


def measure(*command, status=0):
    """Wall seconds and peak MiB of one process with its children."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(list(map(str, command)), cwd=ROOT, **quiet)
    done, samples = threading.Event(), [0]

    def sample():
        while not done.wait(0.2):
            samples.append(tree_mib(process.pid))

    threading.Thread(target=sample).start()
    _, code, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    done.set()
    assert os.waitstatus_to_exitcode(code) == status, command
    return seconds, max(*samples, usage.ru_maxrss / 1024)


def build(inventory, work, *options):
    shutil.rmtree(work / "pack", ignore_errors=True)
    return measure(*IBGEN, "build", inventory, "-o", work / "pack", *options)


def medians(runs):
    return tuple(map(median, zip(*runs, strict=True)))


def avd_design(links):
    """The fabric of an ibgen links.csv, cable for cable, as a pyavd design."""
    leaves, servers = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for link in links:
        near, far = (f"Ethernet{link[side]}" for side in ("a_ib_port", "b_ib_port"))
        if link["tier"] == "node-leaf":
            row = {"endpoint_ports": link["a_port"], "switches": link["b_device"], "switch_ports": far}
        else:
            row = {
                "uplink_interfaces": near,
                "uplink_switches": link["b_device"],
                "uplink_switch_interfaces": far,
            }
        for key, value in row.items():
            (servers if "switches" in row else leaves)[link["a_device"]][key].append(value)
    spines = dict.fromkeys(link["b_device"] for link in links if link["tier"] == "leaf-spine")
    pools = {"loopback_ipv4_pool": "10.1.0.0/20", "vtep_loopback_ipv4_pool": "10.2.0.0/20"}
    return {
        "fabric_name": "BENCH",
        "underlay_routing_protocol": "ebgp",
        "overlay_routing_protocol": "none",
        "spine": {
            "defaults": {"loopback_ipv4_pool": "10.3.0.0/20", "bgp_as": "64512"},
            "nodes": [{"name": name, "id": n} for n, name in enumerate(spines, 1)],
        },
        "l3leaf": {
            "defaults": pools | {"uplink_ipv4_pool": "10.64.0.0/12"},
            "nodes": [
                {"name": name, "id": n, "bgp_as": str(64512 + n), **uplinks}
                for n, (name, uplinks) in enumerate(leaves.items(), 1)
            ],
        },
        "servers": [{"name": name, "adapters": [dict(ports)]} for name, ports in servers.items()],
    }


def measure_in_turns(command, between):
    """`measure` for a long process without children. It is paused after each turn while `between` runs."""
    process = subprocess.Popen(list(map(str, command)), cwd=ROOT)
    exit_notice, seconds, done = os.pidfd_open(process.pid), 0, False
    try:
        while not done:
            start = time.perf_counter()
            os.kill(process.pid, signal.SIGCONT)
            done = select.select([exit_notice], [], [], TURN_S)[0]
            os.kill(process.pid, signal.SIGSTOP)
            seconds += time.perf_counter() - start
            between()
    finally:
        os.kill(process.pid, signal.SIGKILL)  # a paused process would stay for ever
        os.close(exit_notice)
    _, code, usage = os.wait4(process.pid, 0)
    assert code == 0, command
    return seconds, usage.ru_maxrss / 1024


def peer(work):
    """A shared machine has slow spells of some seconds, so the two programs take turns as short as those.

    One run of pyavd averages over many spells. Only the mean of ibgen's runs does the same.
    """
    inventory, only = CASES / "bench-16384.yaml", ("--only", "cabling/links.csv")
    build(inventory, work, *only)
    subprocess.run([sys.executable, __file__, "--design", work], check=True)
    pyavd = (sys.argv[1], ROOT / "bench" / "peer.py", work / "avd.yml", work / "avd.csv")
    again = (*IBGEN, "build", inventory, "-o", work / "pack")
    runs = defaultdict(list)

    def ibgen_turn():
        runs["links.csv"].append(build(inventory, work, *only))
        runs["every output"].append(build(inventory, work))
        runs["again, unchanged"].append(measure(*again))
        runs["--check, unchanged"].append(measure(*again, "--check"))

    peer_runs = [measure_in_turns(pyavd, ibgen_turn) for _ in range(3)]
    with (work / "avd.csv").open() as table:
        assert (
            len({frozenset([(r[1], r[3]), (r[5], r[7])]) for r in islice(csv.reader(table), 1, None)})
            == 16_384
        )
    peer_s = mean(seconds for seconds, _ in peer_runs)
    for name, own in {"pyavd, topology CSV": peer_runs, **runs}.items():
        seconds, mib = map(mean, zip(*own, strict=True))
        spread = f"({len(own)} runs, {min(own)[0]:.2f} to {max(own)[0]:.2f})"
        print(f"{name:20} {seconds:6.2f} s {spread:26} {mib:4.0f} MiB {peer_s / seconds:5.1f} times as fast")


def largest(work):
    """DGX B200 on three tiers, from a tenth of 32,768 GPUs to all of them."""
    for nodes in (416, 1024, 2048, 4096):
        inventory = work / "b200.yaml"
        inventory.write_text((CASES / "b200-64su.yaml").read_text().replace("2048", f"{nodes:04}"))
        seconds, mib = build(inventory, work)
        with (work / "pack" / "cabling" / "links.csv").open() as table:
            links = sum(1 for _ in table) - 1
        figures = f"{seconds:6.2f} s {mib:5.0f} MiB {1000 * seconds / links:.2f} ms a link"
        print(f"{8 * nodes:6,} GPUs, {links:6,} links: {figures}", flush=True)


def scaling(work):
    for nodes in (96, 256, 640):
        inventory, dump = work / f"{nodes}.yaml", work / f"{nodes}.dump"
        text = (CASES / "bench-2048.yaml").read_text().replace("001-128", f"001-{nodes:03}")
        inventory.write_text(text)
        links = int(subprocess.check_output([sys.executable, __file__, "--dump", inventory]))
        figures = {"build": medians([build(inventory, work) for _ in range(3)])}
        figures["verify"] = measure(*IBGEN, "verify", inventory, dump)
        figures["audit"] = measure(*IBGEN, "audit", dump)
        measure(*IBGEN, "lock", inventory)
        inventory.write_text(text.replace("    model: dgx", "    absent: dgx040\n    model: dgx"))
        figures["diff"] = measure(*IBGEN, "diff", inventory, status=1)
        cells = (f"{name} {seconds:5.2f} s {mib:4.0f} MiB" for name, (seconds, mib) in figures.items())
        print(f"{links:6,} links:", " | ".join(cells), flush=True)


def prepare(what, path):
    """Inputs are made in a process of their own, since a child's peak memory starts at its parent's."""
    import ibgen
    from tests.asbuilt.fabrics import Built

    if what == "--design":
        links = list(csv.DictReader((path / "pack" / "cabling" / "links.csv").read_text().splitlines()))
        (path / "avd.yml").write_text(yaml.safe_dump(avd_design(links)))
    else:
        plan = ibgen.plan(ibgen.load(path))
        path.with_suffix(".dump").write_text(Built(plan).dump())
        print(len(plan.links))


if __name__ == "__main__" and sys.argv[1].startswith("--"):
    prepare(sys.argv[1], Path(sys.argv[2]))
elif __name__ == "__main__":
    compileall.compile_dir(ROOT / "ibgen", quiet=1)  # as pip has done for pyavd
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = folder
        for part in sys.argv[2:] or ("peer", "largest", "scaling"):
            {"peer": peer, "largest": largest, "scaling": scaling}[part](Path(folder))
