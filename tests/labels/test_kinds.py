"""Labels for racks, hosts, trunk legs, panel ports and kits."""

from functools import cache

import pypdfium2
import pytest

from ibgen.model.kits import kits
from ibgen.outputs.labels import KINDS, all_labels, check_fit, stocks_for
from ibgen.outputs.labels.pdf import label_sheets
from ibgen.outputs.labels.selection import select_labels
from tests.labels.test_print import STOCK, picture, scanned, stray_ink
from tests.support import CASES, case_plan, csv_rows, output, plan_of, run, servers, write_inventory


@cache
def patched():
    return case_plan("cross-connect")


def rows_of(kind):
    return csv_rows(output(patched(), f"labels/{kind}.csv"))


@pytest.mark.parametrize(
    ("kind", "stock"),
    [(kind, None) for kind in KINDS if not KINDS[kind].essential] + [("panel-ports", "a4-port")],
)
def test_each_kind_scans_and_keeps_its_margins(kind, stock):
    plan = patched()
    stock = STOCK[stock] if stock else stocks_for(plan, kind)[0]
    labels = all_labels(plan, kind)[:6]
    image = picture(label_sheets(plan, labels, stock))
    for index, label in enumerate(labels):
        assert scanned(image, stock, index) == [label.code] * len(stock.faces)
    assert not stray_ink(image, stock)
    assert output(plan, f"labels/{kind}.zpl").count(b"^XA^CI28") == len(rows_of(kind))


def test_each_host_has_a_label_and_each_rack_one_for_each_door():
    plan = patched()
    assert [(row["device"], row["rack"], int(row["u"])) for row in rows_of("hosts")] == [
        (host.name, host.rack, host.u) for host in plan.hosts.values()
    ]
    assert [(row["rack"], row["door"]) for row in rows_of("racks")] == [
        (rack, door) for rack in ("A01", "A02", "A03", "A04", "ODF1", "S01") for door in ("front", "rear")
    ]


def test_a_trunk_leg_and_the_port_before_it_name_the_position_where_a_link_comes_out():
    legs = {(r["near_device"], r["near_port"]): r for r in rows_of("trunk-legs")}
    ports = {(r["device"], r["port"]): r for r in rows_of("panel-ports")}
    trunks = [cable for cable in patched().cables.values() if cable.kind == "trunk"]
    assert len(legs) == len(ports) == sum(2 * len(cable.legs[0].a.ports) for cable in trunks)
    for link in patched().links:
        for trunk, a, b in zip(link.cables[1::2], link.positions[::2], link.positions[1::2], strict=True):
            for near, far in ((a, b), (b, a)):
                leg, port = legs[near.panel, f"R{near.number}"], ports[near.front]
                assert (leg["cable"], leg["far_device"], leg["far_port"]) == (
                    trunk,
                    far.panel,
                    f"R{far.number}",
                )
                assert (port["trunk"], port["far_device"], port["far_port"]) == (trunk, *far.front)


def test_the_new_kinds_are_chosen_like_the_others():
    plan = patched()
    panel = next(iter(plan.panels))
    trunk = next(cable for cable in plan.cables.values() if cable.kind == "trunk")
    count = len(trunk.legs[0].a.ports)
    assert [label.row[1] for label in select_labels(plan, "trunk-legs", cables=[trunk.id])] == [
        *range(1, count + 1)
    ] * 2
    assert {label.row[0] for label in select_labels(plan, "panel-ports", devices=[panel])} == {panel}
    assert [label.code for label in select_labels(plan, "hosts", devices=["c00[2-3]"])] == ["c002", "c003"]
    assert [label.code for label in select_labels(plan, "racks", ["s01"])] == ["S01", "S01"]


def test_a_kit_has_both_labels_of_each_cable_in_the_order_of_its_list(tmp_path):
    plan, found = case_plan("ndr-copper"), []
    for name, kit in kits(plan).items():
        result = run("labels", CASES / "ndr-copper.yaml", "--kit", name.lower(), "-o", tmp_path / "kit.csv")
        if not kit.cables:
            assert f"there are no cables in the kit of {name.lower()}" in result.stderr
            continue
        own = [row["cable"] for row in csv_rows((tmp_path / "kit.csv").read_bytes())]
        assert own == [cable for cable in kit.cables for _ in range(1 + len(plan.cables[cable].legs))]
        found += own
    assert sorted(found) == sorted(label.code for label in all_labels(plan, "cables"))


def test_the_longest_host_name_is_folded(tmp_path):
    name = "a.host.with.a.name.that.goes.on.and.on.and.on.and.on.to.the.end1"
    data = servers(1, labels={"stock": "letter-flag-wide", "roll": "roll-flag-wide"})
    next(iter(data["nodes"].values()))["names"] = name
    plan = plan_of(tmp_path, data)
    pdf = output(plan, "labels/hosts.pdf")
    assert name in "".join(pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_bounded().split())
    assert scanned(picture(pdf), plan.labels.flat_stock, 0) == [name]


def test_a_stock_too_small_for_hosts_stops_their_reprint_and_is_noted_in_the_pack(tmp_path):
    tape = "like: letter-flat, code: false, width_mm: 30, height_mm: 20, margin_mm: 0.5"
    (tmp_path / "own.yaml").write_text(f"version: 1\nlabel_stock:\n  tiny: {{{tape}}}\n")
    data = servers(1, catalog="own.yaml", labels={"stock": "letter-flag-wide", "flat_stock": "tiny"})
    data["labels"]["roll"] = "roll-flag-wide"
    next(iter(data["nodes"].values()))["names"] = ["n1", "W" * 30]
    plan = plan_of(tmp_path, data)
    check_fit(plan)
    pages = [
        p.get_textpage().get_text_bounded() for p in pypdfium2.PdfDocument(output(plan, "labels/hosts.pdf"))
    ]
    assert pages[0].startswith("Left out: 1 label. `tiny` cannot hold label WWW") and "n1" in pages[1]
    result = run("labels", write_inventory(tmp_path, data), "--kind", "hosts", "-o", tmp_path / "out")
    assert (result.exit_code, "cannot hold" in result.stderr) == (2, True)
    for written in ("written", "(0 written)"):
        result = run("build", write_inventory(tmp_path, data), "-o", tmp_path / "pack")
        assert (result.exit_code, written in result.stdout) == (0, True)
        assert result.stderr.count("Left out") == 1
        assert "hosts.pdf: warning: Left out: 1 label. `tiny` cannot hold label WWW" in result.stderr


def test_a_build_warns_of_labels_that_a_roll_leaves_out(tmp_path):
    tape = "like: roll-flat, code: false, width_mm: 30, height_mm: 20, margin_mm: 0.5"
    (tmp_path / "own.yaml").write_text(f"version: 1\nlabel_stock:\n  tiny: {{{tape}}}\n")
    labels = {"stock": "letter-flag-wide", "roll": "roll-flag-wide", "flat_roll": "tiny"}
    data = servers(1, catalog="own.yaml", labels=labels)
    next(iter(data["nodes"].values()))["names"] = "W" * 30
    result = run("build", write_inventory(tmp_path, data), "--only", "labels", "-o", tmp_path / "pack")
    (line,) = (line for line in result.stderr.splitlines() if "Left out" in line)
    assert "hosts.zpl: warning: Left out: 1 label. `tiny` cannot hold" in line
    assert line.endswith(".")
