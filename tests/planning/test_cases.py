"""The published designs and worked examples of tests/cases."""

from collections import Counter

import pytest
import yaml

import ibgen
from tests.planning.oracle import check_pack
from tests.support import CASES, ROOT, case_data, case_plan, output, plan_of, run

EXPECTED = yaml.safe_load((CASES / "expected.yaml").read_text())


def counts(plan):
    return Counter([s.role for s in plan.switches.values()] + [link.tier for link in plan.links])


@pytest.mark.parametrize("name", EXPECTED)
def test_case_gives_its_figures(name):
    expected = dict(EXPECTED[name])
    plan = ibgen.plan(ibgen.load(CASES / f"{name}.yaml"))
    for part, count in expected.pop("parts", {}).items():
        assert plan.required[part] == count
    if splitters := expected.pop("splitters", None):
        assert sum(cable.head is not None for cable in plan.cables.values()) == splitters
        assert {link.medium for link in plan.links if link.tier == "node-leaf"} <= {"dac", "acc"}
    assert counts(plan) == expected
    if len(plan.links) < 3000:
        check_pack(plan)


def test_the_last_phase_is_the_published_four_unit_design(tmp_path):
    assert counts(plan_of(tmp_path, case_data("phases") | {"phase": 2})) == counts(case_plan("h100-4su"))


def test_eight_q3200_leaves_stand_in_four_chassis():
    plan = case_plan("xdr-128")
    assert plan.required["920-9B34F-00RX-FS0"] == 4
    first = {link.b.device: link.b.label for link in plan.links_at["dgx01"]}
    assert (first["compute-leaf-u001-r0"], first["compute-leaf-u001-r1"]) == ("swA1p1", "swB1p1")


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("ethernet-switch", 11, ["SN3700", "Ethernet"]),
        ("no-uplinks", 11, ["256 node ports", "no port for uplinks", "8 leaves and 4 spines"]),
        ("out-of-reach", 19, ["compute-spine-p01-04", "95.95 m", "50 m", "single-mode"]),
    ],
)
def test_refused_case(name, line, words):
    path = CASES / "refused" / f"{name}.yaml"
    result = run("validate", path)
    assert result.exit_code == 2
    assert result.stderr.startswith(f"{path}:{line}: ")
    assert all(word in result.stderr for word in words)


@pytest.mark.parametrize("path", sorted((ROOT / "inventories").glob("*.yaml")), ids=lambda path: path.stem)
def test_example_is_sound(path):
    plan = ibgen.plan(ibgen.load(path))
    assert plan.name == path.stem
    # OpenSM takes minutes on the large ones. tests/simulate/test_losses.py holds this warning to it.
    assert "fragile-routing" not in {notice.code for notice in plan.warnings}
    check_pack(plan)


def test_graph_has_a_node_for_each_device_and_an_edge_for_each_link():
    graph = case_plan("h100-1su").graph()
    assert graph.is_multigraph()
    assert (len(graph), graph.number_of_edges()) == (31 + 2 + 12, 508)
    assert graph.number_of_edges("compute-leaf-u001-r0", "compute-spine-p01-01") == 8
    assert graph.edges["dgx001", "compute-leaf-u001-r0", 0]["gbps"] == 400


@pytest.mark.parametrize("table", ["devices", "links", "cables"])
def test_table_snapshot(table, snapshot):
    lines = output(case_plan("site"), f"cabling/{table}.csv").decode().splitlines()
    assert [*lines[:3], *lines[len(lines) // 2 :][:3], lines[-1]] == snapshot
