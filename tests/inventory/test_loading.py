import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

import ibgen
from ibgen.model.notices import WARNING_CODES
from ibgen.reading.schema import load_schema
from tests.support import ROOT, case_data, plan_of, refused, small, write_inventory

POD = """\
version: 1
name: pod
nodes:
  gpu:
    names: dgx[01-04]
    model: dgx-h100
fabrics:
  compute:
    topology: rail-optimized
    leaf: {model: qm9700}
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("version: 1", "version: 2", 1, "this ibgen reads version 1"),
        ("name: pod", "name: ../pod", 2, "A name holds letters"),
        ("name: pod", "name: pod\nname: two", 3, "`name` is given twice\n  The first is on line 2"),
        ("dgx[01-04]", "dgx[01-04,02]", 5, "`dgx02` is listed twice"),
        ("dgx[01-04]", "[dgx1, DGX1]", 5, "`DGX1` is listed twice"),
        ("dgx[01-04]", "dgx[04-01]", 5, "counts down"),
        ("dgx[01-04]", "dgx[1-999999999]", 5, "more than the limit of 100,000"),
        ("dgx[01-04]", "a[1-999]b[1-999]c[1-999]", 5, "more than the limit of 100,000"),
        ("dgx[01-04]", "=cmd", 5, "cannot be a name"),
        ("dgx-h100", "dgx-h10", 6, "Did you mean `dgx-h100`?"),
        ("dgx-h100", "server", 6, "needs `adapters`"),
        ("dgx-h100", "dgx-h100\n    absent: dgx05", 7, "is not in this group's `names`"),
        ("dgx-h100", "dgx-h100\n    per_rack: no", 7, "must be a whole number, not `no`"),
        ("dgx-h100", "dgx-h100\n    per_rack: 0", 7, "must be at least 1"),
        ("dgx-h100", "dgx-h100\n    hcas: [mlx5_0]", 7, "1 name for 8 compute ports"),
        ("    model:", "    modle:", 6, "Did you mean `model`?"),
        ("    model:", "\tmodel:", 6, "Indent with spaces"),
        ("rail-optimized", "rail-optimised", 9, "Did you mean `rail-optimized`?"),
        ("rail-optimized", "dragonfly-plus", 8, "needs `groups`"),
        ("qm9700}", "qm9700, racks: A[01-02]}", 10, "put quotes around a range"),
        ("qm9700}", "q3400, airflow: p2c}", 10, "no Q3400-RA has p2c airflow"),
        ("qm9700}", "qm9700}\n    attach: [gpus]", 11, "Did you mean `gpu`?"),
        ("qm9700}", "qm9700}\n    media: fiber", 11, "`media` cannot be `fiber`"),
        ("qm9700}", "qm9700}\n    oversubscription: 2", 11, "such as `2:1`"),
        ("qm9700}", "qm9700}\n    spread: true", 11, "means nothing to the topology"),
        ("qm9700}", "qm9700}\n    links: pins.csv", 11, "pins.csv"),
        ("qm9700}", "qm9700}\n    management: {pool: 10.0.0.0/29}", 11, "no address left"),
        (
            "qm9700}",
            "qm9700}\n  two: {topology: fat-tree, leaf: {model: qm9700}}",
            11,
            "attached to `compute`",
        ),
        ("qm9700}", "qm9700}\norder: {parts: {X: {price: 21.000}}}", 11, "Write 21000, or 21.0000"),
        ("    model:", "\xa0\xa0\xa0\xa0model:", 6, "non-breaking spaces"),
        ("qm9700}", "qm9700}\n    partitions: {p: {pkey: 0010, nodes: gpu}}", 11, "write 0x0010"),
        ("qm9700}", "qm9700}\n    subnet_manager: {subnet_prefix: 1}", 11, "at least 0xfe80000000000000"),
        ("qm9700}", "qm9700}\nsite: {tray: {width_mm: 300}}", 11, "`site.tray` needs `depth_mm`"),
        ("qm9700}", "qm9700}\nphase: 2", 11, "there is no phase 2"),
        ("qm9700}", "qm9700}\nwaive: [lone-spin]", 11, "Did you mean `lone-spine`?"),
        ("qm9700}", "qm9700}\ntemplates: own", 11, "there is no folder `own`"),
        ("qm9700}", "qm9700}\nx-a: !!python/object:os.system ls", 11, "has no meaning here"),
        ("qm9700}", "qm9700}\nx-a: " + "[" * 5000 + "]" * 5000, 11, "deeper than the limit of 32"),
        ("qm9700}", "qm9700}\nx-a: " + "[{" * 2500, 11, "deeper than the limit of 32"),
        ("qm9700}", "qm9700}\nx-a: " + "{a: " * 5000, 11, "deeper than the limit of 32"),
        ("qm9700}", "qm9700}\nx-a: [" + "[], " * 40 + "[] []]", 11, "not valid YAML"),
        ("qm9700}", "qm9700}\nx-a: &a [*a]", 11, "no anchor `a` is complete"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_input_gets_its_line_cause_and_fix(tmp_path, old, new, line, words):
    message = refused(tmp_path, POD.replace(old, new))
    assert message.startswith(f"pod.yaml:{line}: ")
    assert words in message
    assert message.count("pod.yaml:") == 1


def test_all_errors_come_at_once(tmp_path):
    text = (
        POD.replace("dgx-h100", "dgx-h1000").replace("qm9700", "qm9800")
        + "ordr: {}\nsite: {tray_height_m: x}\n"
    )
    lines = [line.split(":")[1] for line in refused(tmp_path, text).splitlines() if line.startswith("pod")]
    assert lines == ["6", "10", "11", "12"]


def test_an_alias_bomb_and_a_huge_file_are_refused(tmp_path):
    bomb = "x-0: &a0 [a, a]\n" + "".join(
        f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 25)
    )
    assert "limit of 1,000,000 values" in refused(tmp_path, POD + bomb)
    assert "16 MiB" in refused(tmp_path, POD + "#" * 2**24)


def test_yaml_surprises_mean_what_they_say(tmp_path):
    text = POD.replace("name: pod", "name: no").replace(
        "dgx[01-04]", "[010, 0x10, on, 1e3]\n    per_rack: 010"
    )
    plan = plan_of(tmp_path, text + "    oversubscription: 3:1\n")
    assert (plan.name, list(plan.hosts)) == ("no", ["010", "0x10", "on", "1e3"])
    assert sum(link.tier == "leaf-spine" for link in plan.links) == 8 * 16


@pytest.mark.parametrize(
    "saved",
    [
        POD.encode("utf-8-sig"),
        POD.replace("\n", "\r\n").encode(),
        POD.encode("utf-16"),
        POD.encode("utf-16-be"),
        (POD + "# café\n").encode("cp1252"),
        POD.replace("qm9700", "QM9700").replace("dgx-h100", "DGX-H100").replace("rail-", "Rail-").encode(),
        (
            "---\nx-base: &b {model: qm9700, x-why: mine}\n" + POD.replace("{model: qm9700}", "{<<: *b}")
        ).encode(),
    ],
    ids=range(7),
)
def test_the_way_a_file_is_saved_changes_nothing(tmp_path, saved):
    (tmp_path / "saved.yaml").write_bytes(saved)
    plan = ibgen.plan(ibgen.load(tmp_path / "saved.yaml"))
    assert ibgen.render(plan, ["cabling"]) == ibgen.render(plan_of(tmp_path, POD), ["cabling"])


def test_hca_names_can_be_overridden_by_group_and_by_host(tmp_path):
    inventory = small({"hcas": [f"ib{n}" for n in range(8)]}, devices={"dgx2": {"hcas": {"OSFP4P2": "odd0"}}})
    plan = plan_of(tmp_path, inventory)
    hcas = [plan.links_at[host][rail].a.hca for host in ("dgx1", "dgx2") for rail in (0, 1)]
    assert hcas == ["ib0", "ib1", "odd0", "ib1"]


def test_a_waived_warning_keeps_its_reason(tmp_path):
    inventory = small(fabric={"core": {}}, waive={"unneeded-core": "for next year"})
    assert [(n.waived, n.reason) for n in plan_of(tmp_path, inventory).warnings] == [(True, "for next year")]


def _paths(data, path=()):
    yield path
    if isinstance(data, list):
        data = dict(enumerate(data))
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _paths(value, (*path, key))


SITE = case_data("site")
_ODD = [None, "", "x", "-1", "0", "1", "2.5", "999999", "a[", "true", [], {}, ["x"], [None], [[]], {"x": "y"}]


@settings(max_examples=150)
@given(st.data())
def test_any_value_in_any_place_is_planned_or_refused(tmp_path, data):
    inventory = deepcopy(SITE) | {
        "devices": {"compute-leaf-u001-r0": {"dead": "1/1"}},
        "waive": ["near-reach"],
    }
    inventory["nodes"]["gpu"]["names"] = "dgx[01-03]"
    inventory["fabrics"]["compute"] |= {
        "partitions": {},
        "links": [{"a": "dgx01:mlx5_0", "b": "compute-leaf-u001-r0:9"}],
    }
    *parents, key = data.draw(st.sampled_from(list(_paths(inventory))[1:]))
    holder = inventory
    for parent in parents:
        holder = holder[parent]
    holder[key] = data.draw(st.sampled_from(_ODD))
    try:
        assert ibgen.plan(ibgen.load(write_inventory(tmp_path, inventory))).links
    except ibgen.InputError as error:
        assert error.problems


def _keys(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {}).items()
        for key, value in schema.items():
            for inner in value.values() if key in ("properties", "$defs") else [value]:
                yield from _keys(inner)


@pytest.mark.parametrize("name", ["inventory", "catalog"])
def test_every_key_of_a_schema_has_a_description(name):
    schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    keys = list(_keys(schema))
    assert len(keys) > 80
    for key, entry in keys:
        assert (schema["$defs"].get(entry.get("$ref", "").split("/")[-1], {}) | entry).get("description"), key


def test_the_schema_offers_every_warning_code():
    waive = load_schema("inventory")["properties"]["waive"]
    assert {code: entry["description"] for code, entry in waive["properties"].items()} == WARNING_CODES
    assert waive["items"]["enum"] == list(WARNING_CODES)


def test_a_tier_takes_the_airflow_of_the_one_below(tmp_path):
    plan = plan_of(tmp_path, small(fabric={"leaf": {"model": "qm9700", "airflow": "c2p"}}))
    assert {switch.part for switch in plan.switches.values()} == {"MQM9700-NS2R"}
