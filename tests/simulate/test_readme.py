"""An operator follows each manager's README word for word, on real OpenSM."""

import re

import pytest

from tests.opensm.fabrics import TENANTS, tree, with_guids
from tests.opensm.test_folders import folder_of
from tests.simulate.managers import eventually, managers
from tests.simulate.test_simulate import WIDE
from tests.support import plan_of

SECRET = "5ec2e75ec2e70001"
#: The standby notices a stopped master within seconds, and not within a minute.
QUICK = {"sminfo_polling_timeout": 500, "polling_retry_number": 2}
#: n3 changes sides.
MOVED = {"red": TENANTS["red"] | {"nodes": "n[1-2]"}, "blue": TENANTS["blue"] | {"nodes": "n[3-5]"}}


def planned(folder, partitions=TENANTS, leave_out=(), **manager):
    inventory = tree(leaf=WIDE, partitions=partitions, manager=manager)
    return plan_of(folder, with_guids(folder, inventory, leave_out))


def hand_out(site, plan):
    for host in ("sm1", "sm2"):
        site.receive(host, folder_of(plan, f"ib/{host}"))


def said(result):
    assert result.returncode == 0, result.stderr
    assert SECRET not in result.stdout + result.stderr
    return result.stdout


def refusal(result):
    assert result.returncode == 1
    assert SECRET not in result.stdout + result.stderr
    return result.stderr


def bring_up(site, plan):
    hand_out(site, plan)
    for host in ("sm1", "sm2"):
        site.path(host, "etc/opensm/keys.conf").write_text(f"sm_key 0x{SECRET}\n")
        said(site.follow(host, "Install"))
    return said(site.follow("sm1", "Start")) + said(site.follow("sm2", "Start"))


def keys(site, plan, host):
    """The host's table of P_Keys, from index 0, as its own port holds it."""
    (guid,) = plan.guids.of(host, "NIC1")
    cache = site.path("sm1", "var/cache/opensm/guid2lid").read_text()
    lid = int(re.search(rf"{guid:#018x} (\w+)", cache)[1], 16)
    table = re.findall(r"0x\w{4}", said(site.shell("sm2", f"smpquery pkeys {lid}")))
    return [table[0], *sorted(key for key in table[1:] if key != "0x0000")]


@pytest.fixture
def site(tmp_path):
    with managers(tmp_path / "lab", planned(tmp_path), "ib") as found:
        yield found


def test_a_partition_change_outlives_a_fail_over(tmp_path, site):
    before, after = planned(tmp_path, options=QUICK), planned(tmp_path, MOVED, options=QUICK)
    assert bring_up(site, before).splitlines() == [
        "ftree tables configured on all switches",
        "SUBNET UP. This manager is the master.",
        "This manager stands by.",
    ]
    assert keys(site, before, "n3") == ["0x8010", "0x7fff"]
    master = site.path("sm1", "pid").read_text()
    installed = site.path("sm1", "etc/opensm/partitions.conf").read_text()

    hand_out(site, after)
    assert "sm2 has other files" in refusal(site.follow("sm1", "Apply a change"))
    assert site.path("sm1", "etc/opensm/partitions.conf").read_text() == installed
    assert not list(site.path("sm1", "etc/opensm").glob("*.new"))
    assert "stands by" in said(site.follow("sm2", "Apply a change"))
    assert "sm2 has other files" in refusal(site.follow("sm1", "Check"))
    assert "Reloading" in said(site.follow("sm1", "Apply a change"))
    assert keys(site, after, "n3") == ["0x8011", "0x7fff"]
    assert site.path("sm1", "pid").read_text() == master
    assert "Entering MASTER" not in site.path("sm2", "var/log/opensm.log").read_text()
    assert "MASTER, as planned" in said(site.follow("sm1", "Check"))

    said(site.follow("sm1", "Try a fail-over"))
    assert eventually(lambda: "SUBNET UP" in site.path("sm2", "var/log/opensm.log").read_text())
    assert "priority 14 state 3 SMINFO_MASTER" in said(site.shell("sm2", "sminfo"))
    assert "planned as STANDBY" in refusal(site.follow("sm2", "Check"))
    assert [keys(site, after, host) for host in ("n1", "n3", "n6", "n8")] == [
        ["0x8010", "0x7fff"],
        ["0x8011", "0x7fff"],
        ["0x7fff", "0x0011"],
        ["0x7fff", "0x8010", "0x8011"],
    ]
    # Taking the subnet back is not tried: ibsim drops the answer to a trap that the master may then send.
    for host in ("sm1", "sm2"):
        assert SECRET not in site.path(host, "journal").read_text()
        assert SECRET not in site.path(host, "var/log/opensm.log").read_text()


def test_what_a_reload_would_miss_restarts_the_master(tmp_path, site):
    assert "dnup tables" in bring_up(site, planned(tmp_path, leave_out=["ib-spine-p01-01"], lmc=1))
    faster = TENANTS | {"red": TENANTS["red"] | {"ipoib": {"rate_gbps": 100}}}
    for plan in planned(tmp_path, lmc=1), planned(tmp_path, faster, lmc=1):
        hand_out(site, plan)
        said(site.follow("sm2", "Apply a change"))
        assert said(site.follow("sm1", "Apply a change")).splitlines()[:2] == [
            "Restarting OpenSM.",
            "updn tables configured on all switches",
        ]
    assert "Entering MASTER" not in site.path("sm2", "var/log/opensm.log").read_text()


def test_managers_that_disagree_do_not_start(tmp_path, site):
    plan = planned(tmp_path)
    hand_out(site, plan)
    said(site.follow("sm1", "Install"))
    assert "cannot read the files of sm2" in refusal(site.follow("sm1", "Start"))
    site.path("sm2", "etc/opensm/keys.conf").write_text(f"sm_key 0x{SECRET}\n")
    said(site.follow("sm2", "Install"))
    assert "sm2 has other files or keys" in refusal(site.follow("sm1", "Start"))
    assert "Left out sm2" in said(site.shell("sm1", "sh manage.sh start --without sm2"))

    site.receive("sm2", folder_of(plan, "ib/sm1"))
    assert "folder of another host" in refusal(site.follow("sm2", "Install"))

    files = folder_of(plan, "ib/sm1")
    site.receive("sm1", files | {"partitions.conf": files["partitions.conf"].replace(" ;", "\n;")})
    assert "has not applied its files" in refusal(site.shell("sm1", "sh manage.sh apply --without sm2"))
