"""Situations in which a plain comparison would blame the wrong thing, or miss the fault."""

import pytest

from ibgen.asbuilt.adopt.spellings import sheet_unit
from ibgen.asbuilt.survey import survey_of
from ibgen.diagnostics import InputError
from tests.asbuilt.fabrics import (
    FORMS,
    Built,
    audited,
    blocks,
    host_link,
    kinds,
    run_json,
    small_chips,
    with_guids,
)
from tests.asbuilt.hostoutput import FOUR_HOSTS, GOOD, RAILS, ibstat, topo
from tests.support import case_data, case_plan, plan_of, run


@pytest.mark.parametrize(
    ("case", "host", "name"), [("h100-1su", "dgx004", "dgx005"), ("hdr100-split", "c004", "c005")]
)
def test_a_cloned_host_name_is_renamed_and_its_guids_are_not_learned(case, host, name):
    verdict = Built(case_plan(case)).describe(adapters=lambda _, text: text.replace(host, name)).verdict()
    assert [(finding.kind, finding.devices) for finding in verdict.findings] == [("renamed", (host,))]
    assert {host, name} & {device for device, _, _ in verdict.learned} == {name}


def test_neighboring_switches_in_each_others_place_are_replaced(built):
    plan = with_guids(built.unmanaged())
    link = next(link for link in plan.links if link.a.socket)
    leaf, spine = built.chip(link.a), built.chip(link.b)
    leaf.guid, spine.guid = spine.guid, leaf.guid
    assert kinds(built.verdict(plan=plan)) == ["replaced", "replaced"]


@pytest.mark.parametrize("role", ["node", "leaf", "spine"])
def test_a_slow_device_is_one_finding(built, role):
    name = next(name for name, device in built.plan.devices.items() if device.role == role)
    links = built.plan.links_at[name]
    for link in links:
        built.slow(link, 4, "HDR")
    (finding,) = built.verdict().findings
    assert (finding.kind, finding.devices, len(finding.cables)) == ("degraded", (name,), len(links))


@pytest.mark.parametrize("other", ["c002", "c004"])
def test_crossed_legs_are_exchanged_at_the_hosts(other):
    built = Built(case_plan("hdr100-split"))
    built.swap(built.plan.links_at["c001"][0], built.plan.links_at[other][0])
    (finding,) = built.verdict().findings
    assert finding.devices[:2] == ("c001", other)
    assert "leaf" not in finding.fix
    assert "far ends" not in finding.fix


def test_one_strange_hca_name_may_be_a_cable_in_another_port(built):
    built.describe(adapters=lambda _, text: text.replace("dgx003 mlx5_0", "dgx003 mlx5_2"))
    (finding,) = built.verdict().findings
    assert finding.fix.startswith("Check that the cable is in port OSFP4P2")


def test_audit_sees_a_rail_crossed_with_storage():
    built = Built(case_plan("site"))
    storage = next(link for link in built.plan.links_at["dgx03"] if link.fabric == "storage")
    built.swap(host_link(built.plan, "dgx03", 0), storage)
    assert kinds(audited(built)) == ["swapped"]


def test_audit_names_the_hosts_of_a_dead_leaf():
    built = Built(case_plan("site"), "compute")
    assert audited(built).notes == ()
    built.power_off(host_link(built.plan, "dgx03", 2).b.device)
    (finding,) = audited(built).findings
    assert finding.kind == "missing-device"
    assert "mlx5_4 is absent from all of 32 hosts" in finding.cause


@pytest.mark.parametrize("form", ["blocks", "ports", "linkinfo-l", "lst"])
@pytest.mark.parametrize("one_file", [False, True])
def test_an_older_sweep_cannot_hide_a_link_that_went_down(built, form, one_file):
    def survey(*texts, partial=False):
        return survey_of([("log", "".join(texts))] if one_file else zip("ab", texts, strict=True), partial)

    before = built.dump(form)
    built.unplug(next(link for link in built.plan.links if link.a.socket).a)
    assert len(survey(before, before).links) == len(built.links)
    with pytest.raises(InputError, match=r"several sweeps|different times"):
        survey(before, built.dump(form))
    assert len(survey(before, built.dump(form), partial=True).links) == len(built.links)


def test_planes_that_cannot_be_folded_are_refused(tmp_path):
    data = case_data("xdr-128")
    data["fabrics"]["compute"]["leaf"]["model"] = "q3400"
    built = Built(plan_of(tmp_path, data)).unmanaged()
    assert built.verdict().findings == ()
    with pytest.raises(InputError, match="which XDR planes"):
        built.verdict("ports")


@pytest.mark.parametrize("form", ["blocks", "linkinfo"])
@pytest.mark.parametrize("prefix", ["[2026-01-05 10:00:00.123] ", "[Mon Jan  5 10:00:00 2026] ", "ufm1: "])
def test_a_prefix_on_every_line_is_noise(form, prefix):
    text = "".join(prefix + line for line in FORMS[form](small_chips()).splitlines(keepends=True))
    assert run_json("audit", "-", input=text)["read"] == {"switches": 2, "adapters": 3, "links": 4}


def test_mixed_lines_of_two_hosts_dumps_are_refused():
    text = "".join(f"{host}: {line}\n" for line in blocks(small_chips()).splitlines() for host in "ab")
    assert "dumps from 2 hosts are mixed" in run("audit", "-", input=text).stderr


@pytest.mark.parametrize(
    ("title", "hosts"),
    [
        ("dgx002 | CHANGED | rc=0 >>\n", ["dgx002"]),
        ("---------------\ndgx[002-003] (2)\n---------------\n", ["dgx002", "dgx003"]),
    ],
)
def test_headings_name_the_hosts(title, hosts):
    text = title + topo({**RAILS, 0: "mlx5_11", 7: "mlx5_0"})
    findings = run_json("verify", FOUR_HOSTS, "-", input=text)["findings"]
    assert sorted(finding["devices"][0] for finding in findings) == hosts


def test_hosts_that_gave_only_an_error_are_named():
    text = "root@head:~# pdsh -a ibstat\ndgx002: ssh: connect to host dgx002 port 22: No route to host\n"
    text += "".join(f"dgx001: {line}\n" for line in ibstat(GOOD).splitlines())
    assert run_json("verify", FOUR_HOSTS, "-", input=text)["notes"][-1].endswith(
        "for want of output: dgx002."
    )


def test_a_sheet_of_unknown_switches_builds(tmp_path):
    sheet = "From,Port,To,Port\nn1,mlx5_0,leaf1,1\nleaf1,35,spine1,1\n"
    assert run("adopt", "-", "-o", tmp_path / "site.yaml", input=sheet).exit_code == 0
    assert run("build", tmp_path / "site.yaml", "--only", "labels", "-o", tmp_path / "out").exit_code == 0


@pytest.mark.parametrize(
    ("text", "unit"), [("U41", 41), ("10.0", 10), ("1.0E+01", 10), ("U17-U10", 10), ("10.5", 0), ("top", 0)]
)
def test_rack_units_as_sheets_spell_them(text, unit):
    assert sheet_unit(text) == unit
