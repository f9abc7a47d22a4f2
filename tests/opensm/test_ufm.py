"""The folder of a manager that runs UFM."""

import json
import subprocess

import pytest

from tests.opensm.fabrics import with_guids
from tests.opensm.test_folders import commands, folder_of
from tests.support import plan_of, small

PARTITIONS = {
    "red": {"pkey": "0x10", "nodes": "dgx1", "shared": "dgx3", "limited": "dgx4"},
    "blue": {"pkey": "0x11", "nodes": "dgx2", "ipoib": False},
}


def site(folder, leave_out=()):
    qos = {"urgent": {"sl": 5, "partitions": ["red"]}}
    inventory = small(fabric={"partitions": PARTITIONS, "subnet_manager": {"qos": qos}})
    inventory["nodes"]["ufm"] = {"names": "ufm[1-2]", "model": "ufm-appliance", "role": "manager"}
    return plan_of(folder, with_guids(folder, inventory, leave_out))


def test_the_steps_are_for_ufm(tmp_path, snapshot):
    folder = folder_of(site(tmp_path), "compute/ufm1")
    assert {"opensm.conf", "partitions.conf", "root-guids.conf"} < folder.keys()
    assert not any(name.endswith((".sh", ".service")) for name in folder)
    assert folder["README.md"] == snapshot


@pytest.mark.parametrize("unknown", [(), ("dgx1", "dgx2")])
def test_the_requests_give_each_port_its_planned_keys(tmp_path, unknown):
    plan = site(tmp_path, unknown)
    folder = folder_of(plan, "compute/ufm1")
    script = 'curl() { echo "$5 $9 ${10}"; }\n' + commands(folder, 1)
    sent = subprocess.run(["/bin/sh", "-c", script], env={"UFM": "UFM"}, capture_output=True, text=True)
    members, limits = {}, {}
    for method, file, address in map(str.split, sent.stdout.splitlines()):
        body = json.loads(folder[file.removeprefix("@")])
        if address == "UFM/ufmRest/resources/pkeys/qos_conf":
            limits[body.pop("pkey")] = body
            continue
        assert (address, method) == (
            "UFM/ufmRest/resources/pkeys",
            "POST" if body["pkey"] in members else "PUT",
        )
        assert body["ip_over_ib"] == (body["pkey"] == "0x10")
        for guid, kind in zip(body["guids"], body["memberships"], strict=True):
            members.setdefault(body["pkey"], {})[int(guid, 16)] = kind, body["index0"]

    def ports(host, *state):
        return {row.guid: state for row in plan.guids.rows if row.device == host}

    red = ports("dgx1", "full", True) | ports("dgx3", "full", False) | ports("dgx4", "limited", False)
    assert members == ({"0x10": red} if unknown else {"0x10": red, "0x11": ports("dgx2", "full", True)})
    assert limits == {"0x10": {"mtu_limit": 4, "service_level": 5, "rate_limit": 10}}
    assert ("No member's GUID is known yet in blue" in folder["README.md"]) == bool(unknown)


def test_an_mtu_that_ufm_lacks_is_named(tmp_path):
    inventory = small(fabric={"partitions": {"red": PARTITIONS["red"] | {"ipoib": {"mtu": 1024}}}})
    inventory["nodes"]["ufm"] = {"names": "ufm1", "model": "ufm-appliance", "role": "manager"}
    folder = folder_of(plan_of(tmp_path, with_guids(tmp_path, inventory)), "compute/ufm1")
    assert json.loads(folder["pkey-red.qos.json"])["mtu_limit"] == 2
    assert "UFM takes no MTU below 2048 bytes, so the requests give red that" in folder["README.md"]


@pytest.mark.parametrize("settings", [{}, {"ipoib": {"mtu": 2048}}])
def test_ipoib_that_the_steps_cannot_set_is_named(tmp_path, settings):
    inventory = small(fabric={"subnet_manager": settings})
    inventory["nodes"]["ufm"] = {"names": "ufm1", "model": "ufm-appliance", "role": "manager"}
    readme = folder_of(plan_of(tmp_path, inventory), "compute/ufm1")["README.md"]
    assert ("which the inventory has as: MTU 2048, 10 Gb/s." in readme) == bool(settings)
    assert ("do not set IPoIB" in readme) == bool(settings)
