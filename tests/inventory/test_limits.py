"""Short files that ask for too much are refused, in a process whose memory is capped."""

import json
import os
import re
import subprocess
import sys

import ibgen
from tests.support import ROOT, refused, servers, small, write_inventory

DRAGONFLY = {
    "topology": "dragonfly-plus",
    "groups": {"nodes": 1, "leaves": 1, "spines": 32, "links_between": 1},
}
SWITCHES = {f"g{n}": {"names": f"g{n}s[1-40000]", "model": "qm8700"} for n in range(9)}
MANY = {
    "nodes": {f"g{n}": {"names": f"g{n}n[1-5000]", "model": "dgx-h100"} for n in range(19)},
    "fabrics": {f"f{n}": small()["fabrics"]["compute"] | {"attach": f"g{n}"} for n in range(19)},
}
TENANTS = {f"p{n}": {"pkey": n + 1, "nodes": "r[1-300]n[1-333]"} for n in range(200)}
OWN_RACKS = {f"g{n}": {"names": f"n{n}", "model": "dgx-h100", "racks": f"R{n}x[1-20000]"} for n in range(200)}
CASES = {
    "rows": (small(site={"rows": [{"racks": f"R{n}x[1-99999]"} for n in range(100)]}), "racks"),
    "sizes": (small(site={"racks": {f"R{n}x[1-300]y[1-333]": {"units": 42} for n in range(100)}}), "racks"),
    "racks": (small() | {"nodes": OWN_RACKS}, "racks"),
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
#: Validates each file under one cap, and prints its exit status and its errors.
CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
from click.testing import CliRunner
from ibgen.cli import cli

def validated(path):
    result = CliRunner().invoke(cli, ["validate", path], catch_exceptions=False)
    return result.exit_code, result.stderr

print(json.dumps([validated(path) for path in sys.argv[1:]]))
"""


def test_each_limit_refuses_under_a_memory_cap(tmp_path):
    paths = [write_inventory(tmp_path, inventory, f"{case}.yaml") for case, (inventory, _) in CASES.items()]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    for (case, (_, what)), (status, errors) in zip(CASES.items(), json.loads(done.stdout), strict=True):
        assert status == 2, case
        assert re.search(rf"{what}, more than the limit of|more than the limit of [0-9,]+ {what}", errors), (
            case
        )


def test_reading_stops_once_repeated_hosts_pass_the_limit(tmp_path):
    groups = {f"g{n}": {"names": "n[1-60000]", "model": "nonesuch"} for n in range(200)}
    message = refused(tmp_path, small() | {"nodes": groups})
    assert message.count("are listed twice") == 1


def test_groups_that_repeat_a_range_of_racks_read_it_once(tmp_path):
    # Read for each group, the range would pass the limit on a file's names.
    groups = {f"g{n}": {"names": f"n{n}", "model": "dgx-h100", "racks": "R[1-20000]"} for n in range(210)}
    groups["g1"]["per_rack"] = 2
    hosts = ibgen.load(write_inventory(tmp_path, small() | {"nodes": groups})).hosts
    assert len(hosts["n209"].racking.racks) == 20_000
    assert [hosts[name].racking.per_rack for name in ("n0", "n1", "n2")] == [None, 2, None]
