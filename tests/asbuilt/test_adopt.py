import datetime
import json
import random
import re

import openpyxl
import pytest

import ibgen
from ibgen.asbuilt.adopt.spellings import ib_numbers, numeric_port
from tests.asbuilt.fabrics import Built, blocks, case_with, mutated, run_json, small_chips
from tests.support import case_plan, csv_rows, output, plan_of, run, shared

SHEET = """\
Source Device,Source Port,Destination Device,Destination Port,Speed
gpu1,mlx5_0,leaf1,1,HDR
gpu2,mlx5_0,leaf1,2,200G
leaf1,21,spine1,1,200000
"""
SHEET_LINKS = {("gpu1", "mlx5_0", "leaf1", 1), ("gpu2", "mlx5_0", "leaf1", 2), ("leaf1", 21, "spine1", 1)}

pytestmark = pytest.mark.usefixtures("scratch")


def adopted(*arguments, text=None):
    result = run("adopt", *arguments, "-o", "site.yaml", "--force", input=text)
    assert result.exit_code == 0, result.stderr
    return ibgen.plan(ibgen.load("site.yaml"))


def refused(*arguments, text=None):
    result = run("adopt", *arguments, "-o", "site.yaml", input=text)
    assert result.exit_code == 2
    return result.stderr


def wiring(plan, fabric=None):
    links = (link for link in plan.links if fabric in (None, link.fabric))
    return {(x.a.device, x.a.ib_port if x.a.socket else x.a.hca, x.b.device, x.b.ib_port) for x in links}


@pytest.mark.parametrize(
    "name",
    [
        "ibnetdiscover/topograph-ndr-dgx.txt",
        "ibnetdiscover/ufm-director-hdr-putty.txt",
        "ibnetdiscover/ufm-small-mixed.txt",
        "ibnetdiscover/sx6036-qdr-2014.txt",
        "ibnetdiscover/superbench-faked-full.txt",
        "ibnetdiscover-p/hwloc-plafrim2-subnet0.txt",
        "ibnetdiscover-p/hwloc-plafrim2-subnet1.txt",
        "ibnetdiscover-p/exporter-test.txt",
        "iblinkinfo/sx6036.iblinkinfo.txt",
        "iblinkinfo/small.iblinkinfo-l.txt",
        "lst/subnet.lst",
    ],
)
def test_an_adopted_dump_verifies_against_itself(name):
    dump = shared(f"real/{name}")
    assert run("adopt", dump, "-o", "site.yaml").exit_code == 0
    data = run_json("verify", "site.yaml", dump)
    assert (data["findings"], data["complete"]["good"]) == ([], data["read"]["links"])


@pytest.mark.parametrize(
    ("case", "unmanaged"), [("hdr100-split", False), ("xdr-128", False), ("xdr-128", True), ("site", False)]
)
def test_a_planned_fabric_is_adopted_with_its_links(case, unmanaged):
    built = Built(case_plan(case))
    dump = (built.unmanaged() if unmanaged else built).dump()
    plan = adopted("-", text=dump)
    assert built.verdict(plan=plan).findings == ()
    assert (len(plan.links), len(plan.fabrics)) == (len(built.links), len(built.plan.fabrics))
    if not unmanaged:
        assert {n: s.role for n, s in plan.switches.items()} == {
            n: s.role for n, s in built.plan.switches.items()
        }


def test_an_adopted_inventory_builds_and_locks_with_unknown_parts(tmp_path):
    plan = adopted(shared("real/ibnetdiscover/ufm-small-mixed.txt"))
    assert {name: switch.model.title for name, switch in plan.switches.items()} == {
        "r-ufm-sw95": "QM8700",
        "r-ufm-sw226": "SX6036 switch",
    }
    assert plan.switches["r-ufm-sw226"].model.assumed
    assert {row["part"] for row in csv_rows(output(plan, "cabling/cables.csv"))} == {"unknown"}
    for arguments in (["build", "-o", "out"], ["lock"], ["diff"]):
        assert run(arguments[0], "site.yaml", *arguments[1:]).exit_code == 0


def test_the_files_that_adopt_writes(tmp_path, snapshot):
    result = run("adopt", "-", "-o", "site.yaml", input=blocks(small_chips()))
    assert (
        result.stdout + "".join(f"--- {p.name}\n{p.read_text()}" for p in sorted(tmp_path.iterdir()))
        == snapshot
    )


def test_the_ndt_plan_accounts_for_each_item_of_ufms_verdict():
    sheets = [shared(f"real/p2p/switch_to_{name}.ndt") for name in ("host_topo1", "switch_topo2")]
    assert "5,418 links" in run("adopt", *sheets, "-o", "site.yaml").stdout
    findings = run_json("verify", "site.yaml", shared("real/ibnetdiscover/ufm-director-hdr-putty.txt"))[
        "findings"
    ]
    report = json.loads(shared("real/p2p/expected_report.json").read_text())["report"]

    def places(*kinds):
        return {(p["device"].lower(), p["port"]) for f in findings if f["kind"] in kinds for p in f["places"]}

    def switch_ports(items):
        return {re.search(r"(sat11-[0-9-]+ib0)/([0-9]+)", item.lower()).groups() for item in items}

    unplanned = {place for place in places("unplanned") if place[0].endswith("ib0")}
    assert unplanned == switch_ports(report["missing_in_ndt"])
    assert len(unplanned) == 107
    moved, renamed = report["miss_wired"]
    assert switch_ports(moved.values()) < places("miswired")
    # UFM calls it miswired, but the cable is in its place: only the plan's name for the adapter differs.
    assert places("renamed") == {("sat111090201019", renamed["expected"].split()[1])}
    (absent,) = [finding for finding in findings if finding["kind"] == "missing-device"]
    assert {name for item in report["missing_in_ufm"] for name in re.findall(r"([\w-]+)/", item)} == set(
        absent["devices"]
    )
    assert len([finding for finding in findings if finding["kind"] != "unplanned"]) == 3


def test_a_real_working_sheet():
    plan = adopted(shared("real/p2p/ndt.csv"))
    assert (len(plan.links), {link.speed.name for link in plan.links}) == (400, {"HDR"})
    assert "DSM07-0101-0801-02IB1-F01C04-DX448-L01-U1" in plan.switches
    assert output(plan, "labels/labels.zpl").count(b"^XA") >= 800
    assert ("DSM07-0101-0806-01IB0", 22, "DSM07-0101-0806-01IB1-L02-U1", 1) in wiring(plan)


@pytest.mark.parametrize(
    ("name", "message"),
    [("ports", ":2: `abra` in cell B2 is not a port"), ("columns", ":1: no column gives the port")],
)
def test_real_sheets_to_refuse(name, message):
    assert message in refused(shared(f"real/p2p/incorrect_{name}.ndt"))


@pytest.mark.parametrize(("case", "hosts"), [("h100-1su", "dgx[1-4]"), ("hdr100-split", "c[01-50]")])
@pytest.mark.parametrize("name", ["fabric.ndt", "p2p.xlsx"])
def test_the_ufm_exports_read_back_to_the_same_links(case, hosts, name, tmp_path):
    plan = plan_of(tmp_path, case_with(case, hosts))
    for file in (name, "hca-map.csv"):
        (tmp_path / file).write_bytes(output(plan, f"exports/ufm/compute/{file}"))
    assert wiring(adopted(name)) == wiring(plan, "compute")


def test_the_links_of_a_build_read_back():
    plan = case_plan("h100-1su")
    again = adopted("-", "--switch-model", "qm9700", text=output(plan, "cabling/links.csv"))
    assert {(str(x.a), str(x.b), x.speed) for x in again.links} == {
        (str(x.a), str(x.b), x.speed) for x in plan.links
    }


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        f"Hall 2 cabling,,,\n\n{SHEET}\n{SHEET}",
        SHEET.replace(",", ";"),
        SHEET + "spine1,Port 1,LEAF1,Port 21,HDR\nleaf1,22,,,\n",
        SHEET.replace("Source Device,Source Port,Destination Device,Destination Port", "Name,Port,Name,Port"),
        SHEET.replace(
            "Source Device,Source Port,Destination Device,Destination Port", "From,From port,To,To port"
        ),
        "".join(f",,{line},,spare {n}\n" for n, line in enumerate(SHEET.splitlines())),
        "a,b,speed\ngpu1:mlx5_0,leaf1:1,HDR\nleaf1:2,gpu2:mlx5_0,HDR\nleaf1:21,spine1:1,HDR\n",
    ],
    ids=["plain", "titles", "semicolons", "both-ways", "bare", "from-to", "side-table", "pins"],
)
def test_sheets_as_people_keep_them(text):
    plan = adopted("-", text=text)
    assert (wiring(plan), {link.speed.name for link in plan.links}) == (SHEET_LINKS, {"HDR"})


def test_a_workbook_with_racks_and_a_date_for_a_port():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("IB")
    sheet.append([None, "Rack", "U", "Name", "HCA/Port", "Rack", "Name", "Name", "Port"])
    sheet.append([None, "R 1", 3, "gpu1", 2, "R2", "U40", "edge", "2/1"])
    book.save("p2p.xlsx")
    plan = adopted("p2p.xlsx")
    assert wiring(plan) == {("gpu1", "mlx5_1", "edge", 3)}
    assert [(device.rack, device.u) for device in plan.devices.values()] == [("R-1", 3), ("R2", 40)]
    sheet["I2"] = datetime.date(2026, 2, 1)
    book.save("p2p.xlsx")
    assert "cell IB!I2 holds the date" in refused("p2p.xlsx", "--force")


def test_an_ambiguous_column_is_named_and_settled_by_a_flag():
    text = (
        "Source Device,Source Port,Destination Device,Destination Port,Remote Port\ngpu1,mlx5_0,leaf1,7,1\n"
    )
    message = refused("-", text=text)
    assert "column D (`Destination Port`) or E (`Remote Port`)" in message
    assert "--column b-port=E" in message
    for choice in ("E", "remote port"):
        assert wiring(adopted("-", "--column", f"b-port={choice}", text=text)) == {
            ("gpu1", "mlx5_0", "leaf1", 1)
        }


def test_a_sheet_with_unknown_titles_needs_its_columns_named():
    text = "Von,Anschluss,Nach,Buchse\n" + SHEET.split("\n", 1)[1]
    assert "--column a-device=A" in refused("-", text=text)
    flags = [f"--column={role}" for role in ("a-device=A", "a-port=B", "b-device=C", "b-port=D")]
    assert wiring(adopted("-", *flags, text=text)) == SHEET_LINKS


def test_flags_settle_which_device_is_the_switch():
    text = "Name,Port,Name,Port\nx,1,y,3\n"
    assert "--switches" in refused("-", text=text)
    assert list(adopted("-", "--switches", "y", text=text).switches) == ["y"]


def test_all_errors_of_a_sheet_come_at_once():
    message = refused("-", text=SHEET + ",3,leaf1,4\ngpu4,mlx5_0,leaf1,1-Feb\n")
    assert re.findall(r"<stdin>:(\d+)", message) == ["5", "6"]
    assert "<stdin>:5: port `2` of `leaf1` already has a cable, at <stdin>:3" in refused(
        "-", text=SHEET + "gpu3,mlx5_0,leaf1,2\n"
    )


@pytest.mark.parametrize(
    ("ports", "numbers"),
    [
        ("1/1 1/2 16/2", [1, 2, 32]),
        ("1/1 1/2 1/17", [1, 2, 17]),
        ("3/1 3/2 21", [5, 6, 41]),
        ("1/1/1 1/16/2", [1, 32]),
        ("1/1/1 1/2/2 17/1", [1, 4, 65]),
        ("sw1p1 sw72p2", [1, 144]),
    ],
)
def test_port_labels_give_ib_numbers(ports, numbers):
    spellings = [numeric_port(port) for port in ports.split()]
    assert [ib_numbers(spellings)[0][spelling] for spelling in spellings] == numbers


def test_nothing_is_replaced_without_force(tmp_path):
    (tmp_path / "site-guids.csv").write_text("mine")
    assert "site-guids.csv:1: this exists already" in refused("-", text=SHEET)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("site-guids.csv", "mine")]


def test_names_and_numbers_as_other_keyboards_type_them():
    text = SHEET.replace("gpu1", "gpü1").replace("HDR", "200.0").replace("21", "\uff12\uff11")
    plan = adopted("-", text=text)
    assert (wiring(plan), {link.speed.name for link in plan.links}) == (SHEET_LINKS, {"HDR"})
    clash = SHEET.replace("gpu1", "甲1").replace("gpu2,mlx5_0", "乙1,mlx5_1")
    assert "would get one name" in refused("-", "--force", text=clash)


def test_hostile_names_stay_names():
    chips = small_chips()
    chips[0].description, chips[2].description = "MF0;../a b: {x}:=M/U1", "=cmd|x $(y)"
    chips[3].description = chips[4].description
    plan = adopted("-", text=blocks(chips))
    assert {"a-b-x", "cmd-x"} < plan.devices.keys()
    assert run_json("verify", "site.yaml", "-", input=blocks(chips))["findings"] == []


@pytest.mark.parametrize("text", [SHEET, blocks(small_chips())], ids=["sheet", "dump"])
def test_damaged_input_is_adopted_or_refused(text, rounds=15):
    chance = random.Random(7)
    results = [
        run("adopt", "-", "-o", "x.yaml", "--force", input=mutated(text, chance)) for _ in range(rounds)
    ]
    assert {result.exit_code for result in results} == {0, 2}
    assert all(result.stderr.startswith("<stdin>:") for result in results if result.exit_code)


def test_a_link_slower_than_the_catalog_lists_is_adopted(tmp_path):
    sheet = tmp_path / "p.csv"
    sheet.write_text("Source Device,Source Port,Dest Device,Dest Port,Speed\nn1,mlx5_0,leaf1,2/1,EDR\n")
    assert run("adopt", sheet, "--switch-model", "qm9700", "-o", tmp_path / "h.yaml").exit_code == 0
    assert [link.speed.name for link in ibgen.plan(ibgen.load(tmp_path / "h.yaml")).links] == ["EDR"]


def test_a_model_for_a_director_is_refused_rather_than_ignored(tmp_path):
    sheet = tmp_path / "p.csv"
    sheet.write_text("Source Device,Source Port,Dest Device,Dest Port\nleaf1,Port 1,big,Blade 6_Port 2/20\n")
    result = run("adopt", sheet, "--switch-model", "big=qm8700", "-o", tmp_path / "h.yaml")
    assert (result.exit_code, "is a director" in result.stderr) == (2, True)
