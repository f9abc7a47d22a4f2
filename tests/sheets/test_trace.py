import json
from dataclasses import replace

import pytest

from ibgen.diagnostics import InputError
from ibgen.model.issued import Issued, IssuedCable
from ibgen.model.subnet import GuidRow, Guids
from ibgen.model.wiring import PortName
from ibgen.trace import trace
from tests.support import case_plan, run


def ends(plan, what):
    paths = trace(plan, what).paths
    return [" ".join(f"{stop.device}:{stop.port}" for stop in (p.stops[0], p.stops[-1])) for p in paths]


@pytest.mark.parametrize("what", ["n1", "spine1:1/2"])
def test_snapshot(small_path, what, snapshot):
    result = run("trace", small_path, what)
    assert result.exit_code == 0
    assert result.stdout == snapshot


def test_json_walks_from_the_port_that_was_asked_for(small_path, small):
    (path,) = json.loads(run("trace", small_path, "spine1", "1/2", "--json").stdout)["paths"]
    assert [stop["port"] for stop in path["stops"]] == ["1/2", "F2>R2", "R2>F2", "32/2"]
    assert [span["cable"] for span in path["spans"]] == list(small.links[-1].cables[::-1])
    assert [(other["device"], other["port"]) for other in path["neighbors"]] == [
        ("spine1", "1/1"),
        ("leaf1", "32/1"),
    ]


@pytest.mark.parametrize(
    "what",
    [
        "dgx01:OSFP4P2",
        " DGX01 : osfp4p2 ",
        "dgx01 mlx5_0",
        "dgx01:mlx5_0:1",
        "dgx01:ibp24s0",
        "A01 U1 dgx01:OSFP4P2",
        "A01 U1 OSFP4P2",
        "a01 u8 mlx5_0",
        "A01-1:OSFP4P2",
    ],
)
def test_spellings_of_one_port(what):
    assert ends(case_plan("site"), what) == ["dgx01:OSFP4P2 compute-leaf-u001-r0:1/1"]


@pytest.mark.parametrize(
    ("what", "count"),
    [
        ("dgx01", 10),
        ("A01 U3", 10),
        ("dgx01:OSFP4", 2),
        ("compute-leaf-u001-r0", 64),
        ("compute-leaf-u001-r0:cage 17", 2),
        ("compute-leaf-u001-r0:17/1+17/2", 2),
        ("compute-panel-A09-01", 48),
        ("compute-panel-A09-01:R1-R16", 16),
        ("a01+a09-mm", 32),
    ],
)
def test_how_many_links(what, count):
    assert len(set(ends(case_plan("site"), what))) == count


def test_a_bare_number_is_an_ib_port_and_the_reader_is_told():
    result = trace(case_plan("site"), "compute-leaf-u001-r0:17")
    assert result.subject == "compute-leaf-u001-r0:9/1"
    assert "read as an IB port number" in result.remarks[0]


def test_the_port_picks_the_switch_of_a_chassis():
    plan = case_plan("xdr-128")
    second = next(switch for switch in plan.switches.values() if switch.letter == "B")
    assert ends(plan, f"{second.rack} U{second.u} swB1p1")[0].startswith(f"{second.name}:swB1p1 ")
    with pytest.raises(InputError, match="each have a port"):
        trace(plan, f"{second.rack} U{second.u} 1")


def test_every_cable_is_found_however_its_id_is_misread(small):
    for name in small.cables:
        typed = name.lower().replace("-", "").replace("0", "O").replace("1", "l")
        carried = [link for link in small.links if any(cable.startswith(name) for cable in link.cables)]
        assert ends(small, typed) == [f"{link.a} {link.b}" for link in carried]


def test_the_legs_of_a_splitter(small):
    name = next(cable.id for cable in small.cables.values() if cable.head)
    assert ends(small, f"{name}/2") == ["n2:NIC1 leaf1:1/1/2"]
    assert trace(small, f"{name}/4").remarks == (f"{name}/4 is a spare leg, and stays capped.",)
    with pytest.raises(InputError, match="has no leg 5"):
        trace(small, f"{name}/5")


@pytest.mark.parametrize(
    ("what", "remark"),
    [
        ("leaf1:9/1", "no cable: free"),
        ("leaf1:5/1", "no cable: dead"),
        ("leaf1:1/2/2", "kept for n4"),
        ("leaf1:32/1/1", "cabled whole"),
        ("leaf1:cage9", "empty"),
        ("n4", "rack A1 U7 is kept"),
        ("ib-panel-A1-01:F3", "leads to ib-panel-A3-01:R3"),
    ],
)
def test_what_has_no_link_says_why(small, what, remark):
    result = trace(small, what)
    assert not result.paths
    assert remark in " ".join(result.remarks)


def test_what_only_the_lock_knows(small):
    leg = (0, PortName("n9", "NIC1"), PortName("leaf1", "2/1"))
    gone = IssuedCable(kind="direct", part="P", length_m=3, legs=(leg,))
    lock = Issued(retired=frozenset(["AAA-AAA"]), cables={"BBB-BBB": gone})
    plan = replace(small, lock=lock, renamed={"n1": "old1"})
    assert "retired" in trace(plan, "aaa-aaa").remarks[0]
    assert "n9:NIC1 to leaf1:2/1" in trace(plan, "BBB-BBB").remarks[0]
    assert trace(plan, "old1").subject == "n1"


def test_a_guid(small):
    plan = replace(small, guids=Guids((GuidRow("n2", "NIC1", 0xA088C20300123456),)))
    for what in ("0xa088c20300123456", "A088:C203:0012:3456"):
        assert ends(plan, what) == ["n2:NIC1 leaf1:1/1/2"]


@pytest.mark.parametrize(
    "what",
    [
        "GUID 0x2c90300000020 port 2: [LinkDownedCounter == 3]",
        "0x0002c90300000020 2",
        "2c90300000020:2",
        "0002:c903:0000:0020:2",
        "0x2c90300000020/P2",
        '"S-0002c90300000020"[2]',
        "Port=2 Lid=0x00a4 GUID=0x0002c90300000020 Device=54002 Port Name=leaf1/U1/P2",
        "SW : 1/1/1/2 : 2 : 0x2c90300000020 : 7 (0x7) : ACT",
    ],
)
def test_a_guid_and_port_as_the_tools_print_them(small, what):
    plan = replace(small, guids=Guids((GuidRow("leaf1", "", 0x2C90300000020),)))
    assert ends(plan, what) == ["leaf1:1/1/2 n2:NIC1"]


def test_a_tools_port_number_is_never_read_as_a_label():
    plan = case_plan("hdr100-split")
    link = next(link for link in plan.links if link.b.ib_port == 7 and link.b.socket.half)
    rows = (GuidRow(link.b.device, "", 0xA0), GuidRow(link.a.device, link.a.label, 0xB1))
    plan = replace(plan, guids=Guids(rows))
    assert ends(plan, "0xa0 port 7") == [f"{link.b} {link.a}"]
    assert ends(plan, "GUID 0xb1 port 1") == ends(plan, "0xb0 port 1") == [f"{link.a} {link.b}"]
    assert "aggregation node" in trace(plan, "0xa0 port 81").remarks[0]
    with pytest.raises(InputError, match="has no IB port 82"):
        trace(plan, "0xa0 port 82")


@pytest.mark.parametrize(
    ("what", "message"),
    [
        ("n01", "nothing called `n01`\n  Did you mean `n1`?"),
        ("", "Give a cable id"),
        ("ZZZ-ZZZ", "nothing called `ZZZ-ZZZ`"),
        ("A1", "A1 is a rack"),
        ("A1 U9", "nothing stands in rack A1 at U9"),
        ("n1:NIC2", "n1 has no port `NIC2`"),
        ("leaf1:33/1", "has no port `33/1`"),
        ("ib-panel-A1-01:F49", "F1 to F48"),
        ("0x0000000000000001", "no device of this plan has the GUID"),
    ],
)
def test_refusals(small_path, what, message):
    result = run("trace", small_path, what)
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.startswith(f"{small_path}:")
    assert message in result.stderr
