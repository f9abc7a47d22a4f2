"""Devices that a sheet or an export from NetBox places."""

import shutil

import openpyxl
import pytest

import ibgen
from tests.planning.oracle import check_pack
from tests.planning.plans import notice, place, with_list
from tests.support import (
    plan_of,
    refused,
    replanned,
    shared,
    small,
)


def test_rows_place_devices_and_panels_and_other_equipment_takes_its_room(tmp_path):
    rows = "N002.hall.example,a1,U10-11,front,,1.2 kW\nups,A1,1,,4,44000\n"
    rows += "compute-panel-Net_1-01,Net 1,30,front\n"
    inventory = with_list(tmp_path, rows + "compute-leaf-001,Net 1,20\n", panels=["node-leaf"])
    inventory["devices"] = {"compute-leaf-001": {"rack": "Net 1", "u": 21}}
    plan = plan_of(tmp_path, inventory)
    check_pack(plan)
    host, panel = plan.hosts["n002"], plan.panels["compute-panel-Net_1-01"]
    assert (host.rack, host.u, host.units, host.face, host.model.power_w) == ("A1", 10, 2, "front", 1200)
    assert (panel.u, panel.face) == (30, "front")
    assert (place(plan, "n001"), place(plan, "compute-leaf-001")) == (("A1", 5), ("Net 1", 21))
    assert [(item.name, item.u, item.units) for item in plan.equipment] == [("ups", 1, 4)]
    assert notice(plan, "rack-power") and not notice(plan, "near-name")


def test_a_workbook_gives_the_same_places(tmp_path):
    inventory = with_list(tmp_path, "n001,A1,7\n")
    book = openpyxl.Workbook()
    for row in (["Hall 2"], [], ["Hostname", "Rack", "RU"], ["n001", "A1", 7]):
        book.active.append(row)
    book.save(tmp_path / "racks.xlsx")
    inventory["site"]["positions"] = "racks.xlsx"
    assert place(plan_of(tmp_path, inventory), "n001") == ("A1", 7)


@pytest.mark.parametrize("name", ["n1", "n0O1", "n[001-002]", "n001-n004"])
def test_a_row_that_nearly_names_a_device_is_warned_of(tmp_path, name):
    plan = plan_of(tmp_path, with_list(tmp_path, f"n002,A1,2\nn003,A1,3\n{name},A1,1\n"))
    assert f"`{name}` (for n001?)" in notice(plan, "near-name").message


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (
            "ups,A1,1,,4\nn001,A1,4\n",
            "cell C3: `n001` (1U at U4) overlaps `ups` (4U at U1, cell C2)",
        ),
        ("a,A1,1,front\nb,A1,1,front\n", "racks.csv:3: cell C3: `b` (1U at U1) overlaps `a`"),
        ("a,A1,1,front\nn001,A1,1,rear\n", "racks.csv:3: cell C3: `n001` (1U at U1) overlaps `a`"),
        ("n001,A9,1\n", "racks.csv:2: cell B2: there is no rack `A9` in `site.rows`"),
        ("ups,A9,1\n", "racks.csv:2: cell B2: there is no rack `A9`"),
        ("n001,,1\n", "cell B2: the rack is missing"),
        ("n001,A1,top\n", "cell C2: `top` is no unit"),
        ("n001,A1,1,side\n", "cell D2: `side` is no face"),
        ('n001,A1,1,,,"1,200"\n', "cell F2: `1,200` is no power"),
        ("n001,A1,1\nN001,A1,2\n", "racks.csv:3: cell A3: n001 has two rows"),
        ("ups,A1,,,4\n", "cell C2: `ups` has a height, but no unit"),
        ("ups,A1,47,,4\n", "cell C2: `ups` does not fit rack A1 of 48U"),
        ("compute-leaf-001,Net 1,1,,2\n", "cell E2: compute-leaf-001 is a QM9700 of 1U, not 2U"),
    ],
)
def test_a_bad_row_is_refused_by_cell(tmp_path, rows, words):
    assert words in refused(tmp_path, with_list(tmp_path, rows))


def test_heights_and_kilowatts_under_other_titles(tmp_path):
    plan = plan_of(tmp_path, with_list(tmp_path, "ups,A1,1,4,1.5\n", "Device,Rack,U,Size (U),Power (kW)"))
    assert [(item.units, item.power_w) for item in plan.equipment] == [(4, 1500)]
    assert not notice(plan, "unread-list")


@pytest.mark.parametrize(("title", "warns"), [("RU", True), ("Rated watts", True), ("Serial", False)])
def test_a_column_that_may_matter_is_not_dropped_silently(tmp_path, title, warns):
    plan = plan_of(tmp_path, with_list(tmp_path, "ups,A1,1,4\n", f"Device,Rack,U,{title}"))
    assert [title in found.message for found in plan.warnings if found.code == "unread-list"] == [
        True
    ] * warns


def test_a_tab_with_unknown_titles_is_not_dropped_silently(tmp_path):
    inventory = with_list(tmp_path, "")
    book = openpyxl.Workbook()
    other = book.create_sheet("Ethernet")
    for sheet, titles in ((book.active, ["Device", "Rack", "U"]), (other, ["Equipment", "Cab.", "At"])):
        sheet.append(titles)
        sheet.append(["eth1", "A1", 42])
    book.save(tmp_path / "racks.xlsx")
    inventory["site"]["positions"] = "racks.xlsx"
    assert "the tab `Ethernet` is not read" in notice(plan_of(tmp_path, inventory), "unread-list").message


def enclosed(folder, rows, names="n[001-008]"):
    inventory = with_list(folder, rows)
    inventory["site"]["rows"] = [{"racks": "Net 1, A1, A2"}]
    inventory["nodes"]["gpu"] |= {"names": names, "chassis": {"units": 2, "nodes": 4}}
    del inventory["nodes"]["gpu"]["racks"]
    return inventory


def test_a_row_cannot_change_the_height_of_a_known_model_or_an_enclosure(tmp_path):
    assert "n001 is 4U here, but its enclosure is 2U" in refused(
        tmp_path, enclosed(tmp_path, "n001,A1,1-4\n")
    )
    inventory = with_list(tmp_path, "dgx1,A1,1-4\n") | {"nodes": small()["nodes"]}
    assert "dgx1 is 4U here, but a DGX H100 is 8U" in refused(tmp_path, inventory)


def test_hosts_that_the_list_misses_are_named_and_leave_the_switches_their_rack(tmp_path):
    inventory = enclosed(tmp_path, "n001,A1,3\n")
    inventory["fabrics"]["compute"] |= {
        "leaf": {"model": "qm9700", "per": "rack"},
        "spine": {"racks": "Net 1"},
    }
    plan = plan_of(tmp_path, inventory)
    assert "no row for n005, n006, n007 and n008" in notice(plan, "unlisted").message
    assert plan.hosts["n005"].rack == "A2"


def test_any_host_gives_its_enclosure_a_face(tmp_path):
    inventory = enclosed(tmp_path, "n001,A1,3\nn006,A1,5,front\n") | {"devices": {"n002": {"face": "front"}}}
    assert {host.face for host in plan_of(tmp_path, inventory).hosts.values()} == {"front"}
    inventory["devices"]["n003"] = {"face": "rear"}
    assert "share an enclosure, so they share a face" in refused(tmp_path, inventory)


def test_an_enclosures_own_row_gives_its_face(tmp_path):
    plan = plan_of(tmp_path, enclosed(tmp_path, "gpu-chassis001,A1,3-4,front\n", "n[001-004]"))
    assert {(host.u, host.face) for host in plan.hosts.values()} == {(3, "front")}
    both = enclosed(tmp_path, "gpu-chassis001,A1,3,front\nn002,A1,3,rear\n")
    assert "share an enclosure, so they share a face" in refused(tmp_path, both)


def test_the_row_of_an_enclosure_or_a_panel_cannot_change_its_height(tmp_path):
    assert "is an enclosure of 2U, not 4U" in refused(tmp_path, enclosed(tmp_path, "gpu-chassis001,A1,3-6\n"))
    inventory = with_list(tmp_path, "compute-panel-Net_1-01,Net 1,30-33\n", panels=["node-leaf"])
    assert "is a panel of 1U, not 4U" in refused(tmp_path, inventory)


@pytest.mark.parametrize(
    ("rows", "devices", "expected"),
    [
        ("n001,a1,9\n", {"n001": {"rack": "A1"}}, ("A1", 9)),
        ("n001,A1,9\n", {"n002": {"rack": "A1"}}, ("A1", 9)),
        ("n001,A1,9\nn002,a1,9\n", {}, ("A1", 9)),
        ("n001,A1,9\n", {"n002": {"rack": "A1", "u": 5}}, ("A1", 5)),
        ("n001,A1,9\n", {"n002": {"rack": "A2"}}, ("A2", 1)),
    ],
)
def test_a_rows_unit_holds_where_devices_names_only_its_rack(tmp_path, rows, devices, expected):
    assert place(plan_of(tmp_path, enclosed(tmp_path, rows) | {"devices": devices}), "n001") == expected


def test_a_row_does_not_hide_that_devices_parts_an_enclosure(tmp_path):
    devices = {"n001": {"rack": "A1"}, "n002": {"rack": "A2"}}
    assert "so they share a place" in refused(
        tmp_path, enclosed(tmp_path, "n001,A1,9\n") | {"devices": devices}
    )


def test_a_retired_hosts_row_does_not_push_its_enclosure_out(tmp_path):
    issued = plan_of(tmp_path, enclosed(tmp_path, "n001,A1,3\nn005,A1,5\n"))
    assert not notice(issued, "unlisted")
    with pytest.raises(ibgen.InputError, match="Write `n002` in this row"):
        replanned(tmp_path, enclosed(tmp_path, "n001,A1,3\nn005,A1,5\n", "n[002-008]"), issued)
    plan = replanned(tmp_path, enclosed(tmp_path, "n002,A1,3\nn005,A1,5\n", "n[002-008]"), issued)
    assert place(plan, "n004") == place(issued, "n004")


def test_a_list_without_its_unit_column_is_refused(tmp_path):
    assert "lack the column `u`" in refused(tmp_path, with_list(tmp_path, "n001,A1,1\n", "device,rack,where"))


@pytest.mark.parametrize(
    "files",
    [
        ("devices.all-data.csv", "racks.all-data.csv"),
        ("devices.rest.json", "racks.rest.json", "device-types.rest.json"),
    ],
)
def test_a_hall_is_placed_from_netbox(tmp_path, files):
    for name in files:
        shutil.copy(shared(f"real/netbox/{name}"), tmp_path)
    leaf = {"model": "qm9700", "names": "leaf[1-2]", "count": 2, "between": 8}
    site = {"rows": [{"racks": ["A01", "A02", "Net 1"]}], "positions": list(files)}
    fabric = {"topology": "fat-tree", "spread": 2, "leaf": leaf, "spine": "none"}
    inventory = small({"names": "dgx[01-03]"}, fabric, site=site)
    inventory["nodes"]["sm"] = {
        "names": "sm1",
        "model": "server",
        "role": "manager",
        "adapters": {"model": "cx7-osfp"},
    }
    plan = plan_of(tmp_path, inventory)
    assert {name: (*place(plan, name), device.face) for name, device in plan.devices.items()} == {
        "dgx01": ("A01", 2, "rear"),
        "dgx02": ("A01", 12, "rear"),
        "dgx03": ("A02", 3, "rear"),
        "sm1": ("Net 1", 1, "rear"),
        "leaf1": ("Net 1", 40, "rear"),
        "leaf2": ("Net 1", 41, "rear"),
    }
    rack = plan.racks["A02"]
    assert (rack.units, rack.width_m, rack.units_from) == (42, 0.6096, "top" if len(files) == 3 else "bottom")
    assert ("oob1", 48, 1) in [(item.name, item.u, item.units) for item in plan.equipment]
    assert not notice(plan, "near-name") and not notice(plan, "unknown-height")
