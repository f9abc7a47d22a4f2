"""Adopting sheets as sites keep them, and NetBox's exports."""

import json
from pathlib import Path

import openpyxl
import pytest

import ibgen
from tests.support import csv_rows, output, plan_of, run, shared, small

TWO_HOSTS = {("h1", 1), ("h1", 2), ("h2", 3), ("h2", 4)}

pytestmark = pytest.mark.usefixtures("scratch")


def adopted(*arguments, text=None):
    """The plan, and what the command printed."""
    result = run("adopt", *(arguments or ["-"]), "-o", "site.yaml", "--force", input=text)
    assert result.exit_code == 0, result.stderr
    return ibgen.plan(ibgen.load("site.yaml")), result.stdout


def refused(*arguments, text=None):
    result = run("adopt", *(arguments or ["-"]), "-o", "site.yaml", input=text)
    assert result.exit_code == 2
    return result.stderr


def sheet(titles, row):
    """Two hosts of two ports on one switch. `{n}` is the switch's port, and `{p}` the host's from 1."""
    rows = (row.format(h=(n + 1) // 2, p=2 - n % 2, z=1 - n % 2, n=n) for n in range(1, 5))
    return "\n".join([titles, *rows, ""])


def links(plan):
    return {frozenset((str(link.a), str(link.b))) for link in plan.links}


def places(plan):
    return {name: (device.rack, device.u) for name, device in plan.devices.items()}


@pytest.mark.parametrize(
    ("titles", "row", "label"),
    [
        ("StartDevice,StartPort,EndDevice,EndPort", "h{h} IB Port {p},IB Port {p},sw1,Port {n}", "P2"),
        ("From,From port,To,To port", "h{h}-mlx5_{z},mlx5_{z},sw1:{n},{n}", "mlx5_1"),
        ("From,From port,To,To port", "h{h} mlx5_{z},1,sw1,{n}", "mlx5_1"),
        ("From,From port,To,To port", "h{h} mlx5_{z},,sw1,{n}", "mlx5_1"),
        ("From,To,To port", "h{h} mlx5_{z},sw1,{n}", "mlx5_1"),
        ("From,To", "h{h}/HCA-{p},sw1 Port {n}", "HCA-2"),
        ("From,To", "sw1[{n}],h{h}:mlx5_{z}", "mlx5_1"),
        ("Source,Slot,Port,Destination,Port", "h{h},card{p},1,sw1,{n}", "card2P1"),
        ("Source,Port,Destination,Port,PCIe slot", "sw1,{n},h{h},1,{p}", "Slot2P1"),
        ("Port,Destination,Port,Slot,Source", "{n},sw1,1,card{p},h{h}", "card2P1"),
        ("Source,Slot,Port,Destination,Slot,Port", "h{h},{p},1,sw1,1,{n}", "Slot2P1"),
        ("Host,HCA,Port,Switch,Port", "h{h},mlx5_{z},1,sw1,{n}", "mlx5_1"),
        ("Host,HCA,Port,Switch,Port", "h{h},mlx5_0,{p},sw1,{n}", "mlx5_0/2"),
        ("Host,Port,Switch,Cage,Port", "h{h},mlx5_{z},sw1,{h},{p}", "mlx5_1"),
    ],
)
def test_a_port_in_the_devices_cell_or_in_two_columns(titles, row, label):
    plan, _ = adopted(text=sheet(titles, row))
    assert {(link.a.device, link.b.ib_port) for link in plan.links} == TWO_HOSTS
    assert (list(plan.switches), plan.links[1].a.label) == (["sw1"], label)


def test_a_name_that_only_looks_as_if_it_held_the_port():
    text = "Host,Port,Switch,Port\nnode-1,1,sw-P1,P1\nnode 2,2,sw-P1,P2\n"
    assert set(adopted(text=text)[0].devices) == {"node-1", "node-2", "sw-P1"}


@pytest.mark.parametrize(
    ("titles", "row"),
    [
        ("Rack,From,From port,From location,To,To port,To location", "R{h},h{h},mlx5_{z},U5,sw1,{n},R9 U40"),
        ("Source,Rack,Location,Port,Destination,Rack,Location,Port", "h{h},R{h},u05,mlx5_{z},sw1,R9,u40,{n}"),
        ("Source,Rack,Location,Port,Destination,Rack,Location,Port", "h{h},R{h},5,mlx5_{z},sw1,R9,40,{n}"),
        ("Source,Location,Port,Destination,Location,Port", "h{h},R{h}-U5,mlx5_{z},sw1,R9/U40,{n}"),
        ("Host,Port,Switch,Port,To rack,To U,Rack,U", "h{h},mlx5_{z},sw1,{n},R9,40,R{h},5"),
        ("Rack,U,From,Port,From location,To,Port,To location", "R{h},5,h{h},mlx5_{z},Hall 2,sw1,{n},R9 U40"),
    ],
)
def test_racks_and_units_wherever_they_stand(titles, row):
    plan, _ = adopted(text=sheet(titles, row))
    assert places(plan) == {"h1": ("R1", 5), "h2": ("R2", 5), "sw1": ("R9", 40)}


def test_a_lone_rack_column_goes_to_the_end_that_it_fits():
    plan, said = adopted(text=sheet("Host,Port,Switch,Port,Rack", "h{h},mlx5_{z},sw1,{n},R{h}"))
    assert [plan.devices[host].rack for host in ("h1", "h2")] == ["R1", "R2"]
    assert "column E (`Rack`) is taken to be of each cable's start" in said
    plan, said = adopted(text=sheet("Host,Port,Rack,Switch,Port", "h{h},mlx5_{z},R1,sw1,{n}"))
    assert ("R1" not in plan.racks, "`--column a-rack=C` or `--column b-rack=C`" in said) == (True, True)


def test_namesakes_in_the_racks_of_a_lone_column():
    titles = "Rack,StartDevice,StartPort,StartDeviceLocation,EndDevice,EndPort,EndDeviceLocation"
    plan, _ = adopted(text=sheet(titles, "R{h},box,mlx5_{z},U5,sw1,Port {n},R9"))
    assert (len(plan.links), places(plan)["box"], places(plan)["box-R2"]) == (4, ("R1", 5), ("R2", 5))


def test_rows_that_differ_in_an_unread_column_are_not_to_be_deleted():
    text = sheet("Host,Karte,Port,Switch,Port", "h{h},K{p},1,sw1,{n}")
    message = refused(text=text)
    assert ("column B (`Karte`) tells" in message, "delete" in message) == (True, False)
    assert len(adopted("-", "--column", "a-slot=B", text=text)[0].links) == 4


def test_every_value_that_is_dropped_is_noted():
    text = """\
Hall 2
Host,Rack,U,Port,Switch,Rack,U,Port,Speed,Length
h1,R1,top,mlx5_0,sw1,R8,40,1,HDR,3 m,spare
h2,,7,mlx5_0,sw1,R9,40,2,fast
# h3,R1,9,mlx5_0,sw1,R9,40,3
sw1,R9,40,1,h1,R1,,mlx5_0,EDR
,,,,sw1,R9,40,4
"""
    said = adopted(text=text)[1]
    for words in (
        "<stdin>:2: not read, so not kept: columns J (`Length`) and K.",
        "2 rows with no cable (1 and 5)",
        "1 row with only one end (7)",
        "not one rack unit, and not kept: `top` of h1",
        "a unit is not kept without its rack: `7` of h2",
        "left open: `R8` of sw1, `40` of sw1 and `R9` of sw1",
        "the speed of its first row, not that at <stdin>:6",
        "left unknown: `fast`",
    ):
        assert words in said


def test_an_error_names_its_worksheets():
    book = openpyxl.Workbook()
    for title, host in (("RowA", "h1"), ("RowB", "h2")):
        tab = book.create_sheet(title)
        tab.append(["Host", "Port", "Switch", "Port"])
        tab.append([host, "mlx5_0", "leaf1", 1])
    book.save("book.xlsx")
    assert "book.xlsx:RowB:2: port `1` of `leaf1` already has a cable, at book.xlsx:RowA:2" in refused(
        "book.xlsx"
    )


@pytest.mark.parametrize(("front", "rear"), [("F{}", "R{}"), ("Front 0{}", "Rear {}"), ("{}", "{}")])
def test_a_path_through_any_number_of_panels_is_one_link(front, rear):
    f1, f2, r1, r2 = front.format(1), front.format(2), rear.format(1), rear.format(2)
    rows = [
        f"pp1,{r1},pp2,{r2}",
        f"pp3,{r1},pp4,{r1}",
        f"leaf1,21,pp1,{f1}",
        f"pp3,{f1},pp2,{f2}",
        f"spine1,3,pp4,{f1}",
        f"pp4,{f1},spine1,3",
        f"leaf1,22,pp1,{f2}",
    ]
    plan, said = adopted(text="\n".join(["Name,Port,Name,Port", *rows, "h1,mlx5_0,leaf1,1"]))
    assert links(plan) == {frozenset(("leaf1:21", "spine1:3")), frozenset(("h1:mlx5_0", "leaf1:1"))}
    assert "skipped 1 row whose path ends at a panel (8)" in said


def test_a_trunk_of_several_positions():
    rows = ["pp1,R1-R2,pp2,R5-R6", "leaf1,21,pp1,F2", "spine1,3,pp2,F6", "leaf1,22,pp1,F1", "spine1,4,pp2,F5"]
    plan, _ = adopted(text="\n".join(["Name,Port,Name,Port", *rows]))
    assert links(plan) == {frozenset(("leaf1:21", "spine1:3")), frozenset(("leaf1:22", "spine1:4"))}


def test_netboxs_export_of_a_site_with_panels():
    cables, devices = (
        shared(f"real/netbox/ibgen-site-{name}.all-data.csv") for name in ("cables", "devices")
    )
    plan, _ = adopted(cables)
    assert (len(plan.links), len(plan.switches), len(plan.hosts)) == (82, 11, 10)
    assert frozenset(("compute-leaf-u001-r0:32/1", "compute-spine-p01-02:1/1")) in links(plan)
    assert {(x.a.label, x.a.hca) for x in plan.links_at["oss1"]} == {("NIC1", "mlx5_0"), ("NIC2", "mlx5_1")}
    assert places(adopted(cables, devices)[0])["compute-leaf-u001-r1"] == ("A03", 47)


@pytest.mark.parametrize(
    "name", ["cables.all-data.csv", "cables.rest.json", "interface-connections.all-data.csv"]
)
def test_netboxs_exports_of_one_hall_agree(name):
    plan, said = adopted(shared(f"real/netbox/{name}"))
    assert {
        (x.a.device, x.a.ib_port if x.a.socket else x.a.label, x.b.device, x.b.ib_port) for x in plan.links
    } == {
        *((f"dgx0{n}", "ib0", "leaf1", n) for n in (1, 2)),
        *((f"dgx0{n}", "ib1", "leaf2", n) for n in (1, 2)),
        *((f"dgx0{n}", "ib2", "leaf1", 2 + n) for n in (1, 2)),
        *(("leaf1", n, "leaf2", n) for n in (7, 8)),
    }
    assert "of other networks" in said


def test_a_page_of_netboxs_json_and_other_json():
    data = json.loads(shared("real/netbox/cables.rest.json").read_text())
    assert "only 7 of 60 cables came" in adopted(text=json.dumps(data | {"count": 60}))[1]
    assert "not a whole list of cables" in refused(shared("real/netbox/racks.rest.json"))
    assert "these are counters" in refused(shared("real/counters/ufm-telemetry.json"))


def test_a_page_that_is_given_twice_does_not_stand_for_the_next():
    page = json.loads(shared("real/netbox/cables.rest.json").read_text()) | {"count": 14}
    for name in ("one.json", "two.json"):
        Path(name).write_text(json.dumps(page))
    assert "only 7 of 14 cables came" in adopted("one.json", "two.json")[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"count": 2,\n"results": [', "<stdin>:2: this is not whole JSON"),
        ('{"detail": "Invalid token"}', "this JSON has no `results`"),
        ('{"count": null, "results": []}', "is not a whole number"),
    ],
)
def test_json_that_is_no_page_of_netboxs(text, message):
    assert message in refused(text=text)


def test_netboxs_breakouts_and_namesakes():
    titles = "Termination A,Termination B,Device A,Device B,Site B\n"
    plan, _ = adopted(text=titles + 'IB1/5,"ib0,ib0",leaf1,"n (AT-1),n (AT-2)",Oslo\n')
    assert {(x.a.device, x.b.ib_port) for x in plan.links} == {("n-AT-1-Oslo", 9), ("n-AT-2-Oslo", 10)}
    assert "Export `All Data`" in refused(
        "-", "--force", text="ID,Termination A,Termination B\n1,ib0,IB1/1\n"
    )


@pytest.mark.parametrize(
    ("nodes", "fabric"),
    [
        ({"names": "dgx1"}, {"panels": ["leaf-spine"]}),
        ({"model": "dgx-b300"}, {"leaf": {"model": "q3200"}, "spine": {"model": "q3400"}}),
    ],
)
def test_the_cables_for_netbox_read_back(nodes, fabric):
    plan = plan_of(Path(), small(nodes, fabric))
    files = ibgen.render(plan, ["exports/netbox"])
    again, _ = adopted(text=output(plan, next(name for name in files if name.endswith("-cables.csv"))))

    def numbers(each):
        return sorted(sorted((x.a.ib_port, x.b.ib_port)) for x in each.links)

    assert (numbers(again), len(again.switches)) == (numbers(plan), len(plan.switches))


PATCHING = "From Device,From Port,To Device,To Port,Speed\nn1,ib0,ibsw1,1,HDR\nn2,ib0,ibsw1,2,HDR\n"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("n2,eno1,mgmt-sw,13,10G", "of other networks"),
        ("n2,ipmi,mgmt-sw,12,", "of other networks"),
        ("n2,P3,mgmt-sw,12,1G", "of other networks"),
        ("n2,P3,tor1,12,100GbE", "of other networks"),
        ("ibsw1,5,spare,,", "with only one end"),
        ("-,-,ibsw1,5,HDR", "with only one end"),
    ],
)
def test_spare_ports_and_other_networks_are_skipped(row, reason):
    plan, said = adopted(text=PATCHING + row)
    assert (len(plan.links), list(plan.switches)) == (2, ["ibsw1"])
    assert f"skipped 1 row {reason} (4)" in said


def test_rows_that_may_be_infiniband_are_kept():
    plan, said = adopted(text=PATCHING + "n3,eth2,ibsw1,3,HDR\nspare,ib0,ibsw1,4,10G\n")
    assert len(plan.links) == 4
    assert "10 Gb/s is read as SDR" in said


@pytest.mark.parametrize(
    ("row", "title", "port", "note"),
    [
        ("n3,ib0,ibsw1,4,HDR100", "QM8700", "4", "HDR100 link on port `4` of ibsw1 is taken to use a whole"),
        ("n3,ib0,ibsw1,41,HDR", "Unknown switch", "41", "HDR link on port `41` of ibsw1 does not fit"),
    ],
)
def test_a_named_model_is_kept_or_the_row_is_named(row, title, port, note):
    plan, said = adopted("-", "--switch-model", "qm8700", text=PATCHING + row)
    assert (plan.switches["ibsw1"].model.title, plan.links_at["n3"][0].b.label) == (title, port)
    assert f":4: the {note}" in said


def test_an_ipoib_interface_is_no_hca():
    plan, said = adopted(text=PATCHING)
    assert b"NOTHING IS SET" in output(plan, "rails/nccl/n.conf")
    assert "Taken as IPoIB interfaces" in said
    plan, _ = adopted(text="From Device,From Port,From HCA,To Device,To Port\nn1,ib0,mlx5_2,ibsw1,1\n")
    assert b"NCCL_IB_HCA==mlx5_2:1\n" in output(plan, "rails/nccl/n.conf")


def test_a_known_servers_ports_give_its_rails_and_storage():
    plan, said = adopted(shared("real/netbox/ibgen-site-cables.all-data.csv"))
    rows = [row for row in csv_rows(output(plan, "rails/rail-map.csv")) if row["node"] == "dgx01"]
    assert [(row["rail"], row["leaf"][-2:]) for row in rows] == [(str(n), f"r{n}") for n in range(8)]
    conf = output(plan, "rails/nccl/dgx.conf").decode()
    assert conf.endswith("==" + ",".join(f"mlx5_{n}:1" for n in (0, 3, 4, 5, 6, 9, 10, 11)) + "\n")
    assert "named as on a DGX H100" in said


def test_an_unknown_hosts_rails_follow_its_hcas_and_are_marked():
    titles = "From Device,From Port,From HCA,To Device,To Port\n"
    plan, said = adopted(text=titles + "n1,A1,mlx5_10,ibsw1,1\nn1,B1,mlx5_2,ibsw1,2\n")
    conf = output(plan, "rails/nccl/n.conf").decode()
    assert conf.endswith("==mlx5_2:1,mlx5_10:1\n")
    assert "ASSUMED" in conf
    assert "in rail order" not in conf
    assert "The rails of unknown-host-1 are assumed" in said
