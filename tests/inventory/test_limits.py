"""Short files that ask for too much are refused, in a process whose memory is capped."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, servers, small, write_inventory

DRAGONFLY = {
    "topology": "dragonfly-plus",
    "groups": {"nodes": 1, "leaves": 1, "spines": 32, "links_between": 1},
}
SWITCHES = {f"g{n}": {"names": f"g{n}s[1-40000]", "model": "qm8700"} for n in range(9)}
MANY = {
    "nodes": {f"g{n}": {"names": f"g{n}n[1-5000]", "model": "dgx-h100"} for n in range(19)},
    "fabrics": {f"f{n}": small()["fabrics"]["compute"] | {"attach": f"g{n}"} for n in range(19)},
}
TENANTS = {f"p{n}": {"pkey": n + 1, "nodes": "n[1-99999]"} for n in range(200)}
CASES = {
    "rows": (small(site={"rows": [{"racks": f"R{n}x[1-99999]"} for n in range(100)]}), "racks"),
    "sizes": (small(site={"racks": {f"R{n}x[1-99999]": {"units": 42} for n in range(100)}}), "racks"),
    "groups": (servers(897, "cx7-osfp", leaf="qm9700", fabric=DRAGONFLY), "links"),
    "leaves": (servers(4, "cx7-osfp", leaf={"model": "qm9700", "count": 2000}), "leaves with no node"),
    "uplinks": (servers(9000, "cx7-osfp", leaf={"model": "qm9700", "count": 9000}), "links"),
    "partitions": (small(fabric={"partitions": TENANTS}), "names in all"),
    "fabrics": (small() | MANY, "links"),
    "explicit": (
        small(fabrics={"ib": {"topology": "explicit", "switches": SWITCHES, "links": []}}),
        "switches",
    ),
    "names": (small({"names": "a[1-9999]b[1-9999]"}), "names"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_limit_refuses_under_a_memory_cap(tmp_path, case):
    inventory, what = CASES[case]
    code = (
        "import resource as r\nr.setrlimit(r.RLIMIT_AS, (2**29, 2**29))\nfrom ibgen.cli import main\nmain()"
    )
    command = [sys.executable, "-c", code, "validate", write_inventory(tmp_path, inventory)]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True, text=True)
    assert done.returncode == 2
    assert "more than the limit of" in done.stderr
    assert what in done.stderr
