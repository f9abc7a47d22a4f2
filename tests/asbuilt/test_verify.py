import json
import re

import openpyxl
import pytest

from ibgen.asbuilt.punchlist import verdict_page
from ibgen.asbuilt.survey import survey_of
from ibgen.asbuilt.verify import Scope, verify
from ibgen.asbuilt.verify.learning import NoGuid, sheet_gaps
from tests.asbuilt.fabrics import (
    FACTORY_ADAPTER,
    FORMS,
    POD,
    Built,
    Chip,
    host_link,
    join,
    kinds,
    run_json,
    uplinks,
)
from tests.support import CASES, case_data, case_plan, output, plan_of, run, write_inventory


@pytest.mark.parametrize("case", [POD, "site", "hdr100-split", "ndr-copper", "xdr-128", "phases"])
@pytest.mark.parametrize("unmanaged", [False, True])
def test_a_correct_fabric_gives_no_finding(case, unmanaged):
    built = Built(case_plan(case))
    verdict = (built.unmanaged() if unmanaged else built).verdict()
    assert verdict.findings == ()
    assert verdict.total == (len(built.plan.links),) * 2
    assert all(
        verdict.learned[name, "", 1 if len(chips) > 1 else 0] == chips[0].guid
        for name, chips in built.chips.items()
        if chips[0].is_switch
    )


@pytest.mark.parametrize("form", FORMS)
def test_every_form_verifies(form):
    plan = case_plan("xdr-128")
    verdict = Built(plan).verdict(form)
    assert (verdict.findings, len(verdict.survey.links)) == ((), len(plan.links))


def test_names_match_without_case_and_domain(built):
    built.describe(lambda _, text: text.upper(), lambda _, text: text.upper().replace(" ", ".example.org "))
    assert built.verdict().findings == ()


def test_crossed_rails_are_one_swap_to_fix_at_the_host(built):
    one, other = host_link(built.plan, "dgx005", 2), host_link(built.plan, "dgx005", 5)
    built.swap(one, other)
    (finding,) = built.verdict().findings
    host = built.plan.hosts["dgx005"]
    assert (finding.kind, set(finding.cables)) == ("swapped", {*one.cables, *other.cables})
    assert finding.fix.startswith(
        f"Exchange the ends at dgx005 port OSFP3P1 [mlx5_4] (rack {host.rack}, U{host.u}) and dgx005"
    )


def test_two_hosts_in_each_others_place_are_one_swap(built):
    for one, other in zip(built.plan.links_at["dgx003"], built.plan.links_at["dgx017"], strict=True):
        built.swap(one, other)
    (finding,) = built.verdict().findings
    assert (finding.kind, finding.devices, len(finding.cables)) == ("swapped", ("dgx003", "dgx017"), 16)


def test_a_dead_chassis_of_two_switches_is_one_finding():
    built = Built(case_plan("xdr-128"))
    box = next(box for box in built.plan.chassis.values() if len(box) == 2)
    for switch in box:
        built.power_off(switch.name)
    assert [finding.devices for finding in built.verdict().findings] == [tuple(s.name for s in box)]


def test_two_crossed_twin_port_cables_are_one_swap():
    built = Built(case_plan("ndr-copper"))
    twins = {}
    for link in uplinks(built.plan):
        twins.setdefault(link.cables, []).append(link)
    first, second = [links for links in twins.values() if len(links) == 2][:2]
    for one, other in zip(first, second, strict=True):
        built.swap(one, other)
    (finding,) = built.verdict().findings
    assert (finding.kind, len(finding.cables)) == ("swapped", 2)


def test_three_cables_in_a_ring_are_one_finding_with_three_moves(built):
    links = [host_link(built.plan, f"dgx00{n}", 0) for n in (1, 2, 3)]
    built.unplug(*(link.a for link in links))
    for link, other in zip(links, links[1:] + links[:1], strict=True):
        built.connect(link.a, other.b)
    (finding,) = built.verdict().findings
    assert (finding.kind, finding.fix.lower().count("move cable")) == ("miswired", 3)


def test_a_host_on_another_rails_leaf(built):
    link, other = host_link(built.plan, "dgx005", 1), host_link(built.plan, "dgx005", 2)
    built.unplug(link.a)
    built.connect(link.a, other.b._replace(ib_port=32))
    (finding,) = built.verdict().findings
    assert (finding.kind, finding.cables) == ("wrong-rail", link.cables)
    assert finding.places[0][:2] == (other.b.device, "16/2")


@pytest.mark.parametrize("role", ["leaf", "spine", "node"])
def test_a_dead_device_is_one_finding(built, role):
    name = [device.name for device in built.plan.devices.values() if device.role == role][2]
    built.power_off(name)
    (finding,) = built.unmanaged().verdict().findings
    assert (finding.kind, finding.devices) == ("missing-device", (name,))
    assert set(finding.cables) == {cable for link in built.plan.links_at[name] for cable in link.cables}


def test_what_the_dump_cannot_reach_is_one_finding(built):
    leaf = built.plan.links[0].b.device
    for name in built.plan.switches.keys() - {leaf}:
        built.power_off(name)
    (finding,) = built.verdict().findings
    assert "11 switches cannot be reached" in finding.cause


@pytest.mark.parametrize(("lanes", "generation"), [(1, "NDR"), (4, "HDR")])
def test_a_slow_or_narrow_link_is_degraded(built, lanes, generation):
    link = uplinks(built.plan)[7]
    built.slow(link, lanes, generation)
    verdict = built.verdict()
    assert [(finding.kind, finding.cables) for finding in verdict.findings] == [("degraded", link.cables)]
    assert verdict.total.good == verdict.total.planned - 1


def test_a_dead_trunk_is_one_finding():
    built = Built(case_plan("site"))
    trunk = next(cable.id for cable in built.plan.cables.values() if cable.kind == "trunk")
    built.unplug(*(link.a for link in built.links if trunk in link.cables))
    (finding,) = built.verdict().findings
    assert f"through trunk {trunk} are down" in finding.cause
    assert finding.places[0].device in built.plan.panels


def test_a_path_through_panels_names_them_and_moves_only_the_cord():
    built = Built(case_plan("site"))
    one, other, third = uplinks(built.plan)[0:60:20]
    built.swap(one, other)
    built.unplug(third.a, third.b._replace(ib_port=64))
    built.connect(third.a, third.b._replace(ib_port=64))
    swapped, moved, *_ = built.verdict().findings
    assert f"{one.positions[0].panel} port F{one.positions[0].number}" in swapped.fix
    assert moved.fix.startswith(f"Move cable {third.cables[-1]} from")


@pytest.fixture(scope="module")
def planar(tmp_path_factory):
    inventory = case_data("xdr-128")
    inventory["nodes"]["gpu"]["names"] = "dgx[1-4]"
    inventory["fabrics"]["compute"]["leaf"] = {"model": "q3400", "down": 4, "up": 4}
    return plan_of(tmp_path_factory.mktemp("planar"), inventory)


@pytest.mark.parametrize("form", FORMS)
def test_four_planes_are_one_switch_and_one_link(planar, form):
    verdict = Built(planar).verdict(form)
    assert (verdict.findings, len(verdict.survey.switches), len(verdict.survey.links)) == ((), 10, 64)
    assert sum(not port for _, port, _ in verdict.learned) == 40


@pytest.mark.parametrize("index", [0, -1], ids=["host", "uplink"])
def test_a_lost_plane_is_a_degraded_cable(planar, index):
    built, link = Built(planar), planar.links[index]
    chip, port = built.ends(link.a)[0]
    peer, far, _, _ = chip.wires.pop(port)
    del peer.wires[far]
    assert [(f.kind, f.cables) for f in built.verdict().findings] == [("degraded", link.cables)]


def test_a_dead_plane_is_one_finding(planar):
    built, leaf = Built(planar), planar.links[0].b.device
    for peer, far, _, _ in built.chips[leaf].pop(1).wires.values():
        del peer.wires[far]
    (finding,) = built.verdict().findings
    assert (finding.kind, finding.devices, "3 of its 4 planes" in finding.cause) == (
        "degraded",
        (leaf,),
        True,
    )


@pytest.mark.parametrize("split_ready", [True, False])
@pytest.mark.parametrize("unmanaged", [True, False])
def test_every_second_leg_down_is_split_mode(split_ready, unmanaged):
    built = Built(case_plan("hdr100-split"))
    leaf = built.links[0].b.device
    links = built.plan.links_at[leaf]
    built.unplug(*(link.a for link in links if link.b.socket.half == 2))
    if not split_ready:
        chip = built.chips[leaf][0]
        wires, chip.wires, chip.ports = chip.wires, {}, 41
        for number, wire in wires.items():
            join(chip, (number + 1) // 2, *wire)
    (finding,) = (built.unmanaged() if unmanaged else built).verdict().findings
    assert (finding.kind, finding.devices[0]) == ("split-mode", leaf)
    assert ("not in split mode" in finding.cause) != split_ready


def test_unplanned_hosts_switches_and_links(built):
    leaves = [chips[0] for name, chips in built.chips.items() if "leaf" in name]
    guest, stray = Chip(0x10, "guest mlx5_0", 1, False), Chip(0x20, "MF0;stray:MQM9700/U1", 65, True)
    free = [leaf for leaf in leaves if 32 not in leaf.wires]
    join(guest, 1, free[0], 32)
    join(stray, 1, free[1], 32)
    join(free[2], 32, free[3], 32)
    built.chips |= {"guest": [guest], "stray": [stray]}
    verdict = built.verdict()
    assert kinds(verdict) == ["unplanned"] * 3
    assert {"guest", "stray"} < {device for finding in verdict.findings for device in finding.devices}


def test_a_half_built_fabric_is_checked_by_rack(built):
    plan = built.plan
    first, last = plan.hosts["dgx001"].rack, plan.hosts["dgx031"].rack
    absent = [name for name, host in plan.hosts.items() if host.rack == last]
    for name in absent:
        built.power_off(name)
    lost = sum(len(plan.links_at[name]) for name in absent)
    whole, done = built.verdict(), built.verdict(scope=Scope(racks=frozenset([first])))
    assert (kinds(whole), whole.total.good) == (["missing-device"] * len(absent), len(plan.links) - lost)
    assert (done.findings, done.total.percent, list(done.by_rack)) == ((), 100, [first])


def test_a_fabric_that_no_dump_shows_is_left_out_unless_asked_for():
    built = Built(case_plan("site"), "compute")
    verdict = built.verdict()
    assert (verdict.findings, list(verdict.by_fabric)) == ((), ["compute"])
    assert "storage" in verdict.notes[0]
    assert kinds(built.verdict(scope=Scope(fabrics=frozenset(["storage"])))) == ["missing-device"]


def test_phases():
    dump = Built(case_plan("phases")).dump()
    assert run_json("verify", CASES / "phases.yaml", "-", input=dump)["complete"]["percent"] == 100
    later = run_json("verify", CASES / "phases.yaml", "-", "--phase", 2, input=dump)
    assert 45 < later["complete"]["percent"] < 55
    assert {finding["kind"] for finding in later["findings"]} == {"missing-device"}


def test_links_of_a_later_phase_are_not_unplanned(tmp_path):
    final = plan_of(tmp_path, {**case_data("phases"), "phase": 2})
    verdict = verify(case_plan("phases"), survey_of([("all", Built(final).dump())]))
    assert verdict.findings == ()
    assert "later phases" in verdict.notes[0]


@pytest.fixture
def faulty(built, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = built.plan
    built.swap(host_link(plan, "dgx005", 2), host_link(plan, "dgx005", 5))
    built.unplug(host_link(plan, "dgx011", 0).a)
    built.slow(uplinks(plan)[3], 2)
    built.power_off("dgx030")
    (tmp_path / "fabric.txt").write_text(built.dump())
    return "verify", CASES / f"{POD}.yaml", "fabric.txt"


def test_the_punch_list_as_text(faulty, snapshot):
    result = run(*faulty)
    assert result.exit_code == 1
    assert result.stdout == snapshot


def test_the_punch_list_as_json_workbook_and_page(faulty, tmp_path):
    result = run(*faulty, "--json", "--xlsx", "punch.xlsx", "--html", "punch.html")
    data = json.loads(result.stdout)
    assert data["complete"]["planned"] - data["complete"]["good"] == 12
    rows = [
        row for row in openpyxl.load_workbook("punch.xlsx")["Punch list"].values if isinstance(row[1], int)
    ]
    assert [(row[2], row[3], row[4], f"{row[8]} {row[9]}") for row in rows] == [
        (f["kind"], f["places"][0]["rack"], f["places"][0]["u"], f["message"]) for f in data["findings"]
    ]
    assert "Exchange the ends" in (tmp_path / "punch.html").read_text()


def test_saved_guids_complete_the_opensm_files(built, tmp_path):
    inventory = {**case_data(POD), "guids": "guids.csv"}
    path, sheet = write_inventory(tmp_path, inventory), tmp_path / "guids.csv"
    sheet.write_text("device,port,guid,serial\ndgx001,mlx5_0,,S123\n")
    result = run("verify", path, "-", "--save-guids", sheet, input=built.unmanaged().dump())
    assert (result.exit_code, "lacks" in result.stderr) == (0, False)
    assert (
        f"dgx001,mlx5_0,0x{built.chips['dgx001', 'OSFP4P2'][0].port_guid(1):016x},S123\n" in sheet.read_text()
    )
    plan = plan_of(tmp_path, inventory)
    assert len(plan.guids.rows) == len(built.chips)
    roots = output(plan, "opensm/compute/ufm1/root-guids.conf").decode()
    assert all(
        f"0x{built.chips[n][0].guid:016x}" in roots for n, s in plan.switches.items() if s.role == "spine"
    )


def test_saving_guids_says_which_the_sheet_still_lacks_and_why(built, tmp_path):
    path, sheet = write_inventory(tmp_path, case_data(POD)), tmp_path / "g.csv"
    sheet.write_text("device,port,guid\nspare,NIC1,0xa1\nDGX001,mlx5_0,0xa2\n")
    built.power_off("dgx001")
    built.power_off("compute-spine-p01-04")
    built.describe(adapters=lambda key, text: FACTORY_ADAPTER if key[0] == "dgx002" else text)
    unstated = built.chip(host_link(built.plan, "dgx003", 0).a).port_guid(1)
    dump = built.dump().replace(f"({unstated:x})", "")
    remarks = run("verify", path, "-", "--save-guids", sheet, input=dump).stderr
    assert re.findall(r"lacks the GUIDs of (.*)\.\n  (.*)", remarks) == [
        ("1 of 12 switches (compute-spine-p01-04)", NoGuid.UNSEEN),
        ("7 of 252 host ports (on dgx001)", NoGuid.UNSEEN),
        ("8 of 252 host ports (on dgx002)", NoGuid.UNSURE),
        ("1 of 252 host ports (on dgx003)", NoGuid.UNSTATED),
    ]


def test_a_switch_needs_the_guid_of_every_plane(tmp_path):
    built, name = Built(case_plan("xdr-128"), plane_ports=True), "compute-spine-p01-01"
    learned = {key: guid for key, guid in built.verdict().learned.items() if key != (name, "", 4)}
    (gap,) = sheet_gaps(tmp_path / "g.csv", built.plan, learned, {})
    assert gap.endswith(f"({name}).\n  {NoGuid.PLANES}")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rack", "Z99"], "plan has no rack `Z99`"),
        (["--fabric", "compte"], "Did you mean `compute`?"),
        (["--phase", "3"], "there is no phase 3"),
        (["--xlsx", "fabric.txt"], "already reads or writes this file"),
    ],
)
def test_bad_options_are_refused(faulty, options, message):
    result = run(*faulty, *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("option", ["--xlsx", "--html", "--save-serials"])
def test_no_file_that_the_inventory_names_is_replaced(built, tmp_path, option):
    path, sheet = write_inventory(tmp_path, {**case_data(POD), "guids": "g.csv"}), tmp_path / "g.csv"
    sheet.write_text("device,port,guid\n")
    result = run("verify", path, "-", option, sheet, input=built.dump())
    assert (result.exit_code, sheet.read_text()) == (2, "device,port,guid\n")
    assert "already reads or writes this file" in result.stderr


def test_the_page_says_which_fabric_went_unchecked():
    verdict = Built(case_plan("site"), "compute").verdict()
    (note,) = (note for note in verdict.notes if "storage" in note)
    assert note.split(".")[0][-20:] in verdict_page(verdict)
