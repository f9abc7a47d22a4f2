import pytest

from tests.asbuilt.fabrics import (
    DRAGONFLY,
    THREE_TIERS,
    Built,
    Chip,
    audited,
    blocks,
    host_link,
    join,
    kinds,
    run_json,
    small_chips,
    uplinks,
)
from tests.support import case_plan, plan_of, run, shared


def test_the_crossed_rails_of_the_ndr_dump():
    data = run_json("audit", shared("real/ibnetdiscover/topograph-ndr-dgx.txt"))
    absent, crossed = [finding for finding in data["findings"] if finding["kind"] != "uneven-uplinks"]
    assert absent["message"].startswith("The rail of HCA-5 is absent from 10 hosts: a05-p1-dgx-01-c01")
    assert (crossed["kind"], crossed["devices"][0]) == ("swapped", "b08-p1-dgx-08-c01")
    assert [place["port"] for place in crossed["places"][:2]] == ["HCA-5", "HCA-6"]
    assert data["inferred"] == {"tiers": [31, 9], "rails": 4, "subnets": 1}


def test_the_size_and_the_faults_of_a_real_fabric_with_directors():
    data = run_json("audit", shared("real/ibnetdiscover/ufm-director-hdr-putty.txt"))
    assert data["read"] == {"switches": 400, "adapters": 2328, "links": 8723}
    assert [finding["kind"] for finding in data["findings"]] == ["missing"] * 3 + ["uneven-uplinks"] * 5


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ibnetdiscover/ufm-small-mixed.txt", ["loopback", "loopback", "degraded"]),
        ("ibnetdiscover/sx6036-qdr-2014.txt", ["host-on-spine", "uneven-uplinks"]),
        ("ibnetdiscover-p/hwloc-plafrim2-subnet1.txt", ["degraded"]),
        ("iblinkinfo/small.iblinkinfo.txt", ["loopback", "loopback", "degraded"]),
        ("lst/subnet.lst", []),
    ],
)
def test_faults_of_real_fabrics(name, expected):
    assert [finding["kind"] for finding in run_json("audit", shared(f"real/{name}"))["findings"]] == expected


@pytest.mark.parametrize(
    ("case", "rails"),
    [
        ("h100-1su", 8),
        ("xdr-128", 8),
        ("gb200-1su", 4),
        ("hdr100-split", 0),
        ("site", 8),
    ],
)
def test_a_planned_fabric_has_its_tiers_and_no_fault(case, rails):
    plan = case_plan(case)
    result = audited(Built(plan))
    roles = [switch.role for switch in plan.switches.values()]
    assert (result.findings, result.rails) == ((), rails)
    assert result.tiers == (roles.count("leaf"), roles.count("spine"))


def test_links_between_dragonfly_groups_are_no_fault(tmp_path):
    result = audited(Built(plan_of(tmp_path, DRAGONFLY)))
    assert (result.findings, result.tiers) == ((), (9, 9))


def test_three_tiers_and_a_leaf_without_hosts(tmp_path):
    built = Built(plan_of(tmp_path, THREE_TIERS))
    built.power_off("c01")
    built.power_off("c02")
    roles = [switch.role for switch in built.plan.switches.values()]
    result = audited(built)
    assert (result.findings, result.tiers) == ((), tuple(map(roles.count, ("leaf", "spine", "core"))))


@pytest.mark.parametrize("other_host", ["dgx004", "dgx009"])
def test_crossed_rails(built, other_host):
    built.swap(host_link(built.plan, "dgx004", 1), host_link(built.plan, other_host, 2))
    (finding,) = audited(built).findings
    assert (finding.kind, {place.device for place in finding.places[:2]}) == (
        "swapped",
        {"dgx004", other_host},
    )


def test_one_adapter_on_another_rail(built):
    link = host_link(built.plan, "dgx004", 1)
    built.unplug(link.a)
    built.connect(link.a, host_link(built.plan, "dgx004", 2).b._replace(ib_port=32))
    assert kinds(audited(built)) == ["wrong-rail"]


def test_uneven_uplinks_go_to_the_switch_that_they_share(built):
    spine = uplinks(built.plan)[0].b.device
    built.unplug(*{link.a.device: link.a for link in built.plan.links_at[spine]}.values())
    built.unplug(next(link.a for link in uplinks(built.plan) if link.b.device != spine))
    assert {(f.kind, f.devices[0]) for f in audited(built).findings} == {
        ("uneven-uplinks", uplinks(built.plan)[0].a.device),
        ("uneven-uplinks", spine),
    }


def test_links_within_a_tier_and_hosts_on_spines(built):
    one, other = uplinks(built.plan)[0], uplinks(built.plan)[-1]
    built.unplug(one.a, other.a)
    built.connect(one.a, other.a)
    built.chips["guest"] = [Chip(0x10, "guest mlx5_0", 1, False)]
    join(built.chips["guest"][0], 1, built.chip(one.b), one.b.ib_port)
    assert kinds(audited(built)) == ["same-tier", "host-on-spine", "uneven-uplinks", "uneven-uplinks"]


def test_rails_that_no_spine_joins(built):
    built.unplug(*(link.a for link in uplinks(built.plan)))
    assert kinds(audited(built)) == ["disjoint-rails"]


def test_the_audit_as_text(snapshot):
    chips = small_chips()
    join(chips[0], 7, chips[0], 8)
    result = run("audit", "-", input=blocks(chips))
    assert result.exit_code == 1
    assert result.stdout == snapshot
