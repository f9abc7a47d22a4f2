"""The functions of `import ibgen` agree with the commands."""

import json
from types import MappingProxyType

import pytest

import ibgen
from tests.asbuilt.fabrics import Built
from tests.support import output, plan_of, run, servers, small, write_inventory


def test_a_mapping_gives_the_plan_of_the_same_file(tmp_path, monkeypatch):
    data = small(project={"name": "Hall “7” \U0001f600", "purchase_order": "0010"})
    from_file = plan_of(tmp_path, data)
    (tmp_path / "guids.csv").write_text("device,port,guid\n")
    monkeypatch.chdir(tmp_path)
    plan = ibgen.plan(ibgen.load(MappingProxyType(data | {"guids": tmp_path / "guids.csv"})))
    assert output(plan, "cabling/links.csv") == output(from_file, "cabling/links.csv")
    assert plan.project == from_file.project


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (small({"model": "dgx-h10"}), "Did you mean `dgx-h100`"),
        (small({"names": {"dgx1"}}), "it holds a set"),
        (small(phase=float("nan")), "not plain data"),
        (small(project={"name": "\ud800"}), "<mapping>"),
        ({}, "version"),
    ],
)
def test_a_bad_mapping_is_refused(data, words):
    with pytest.raises(ibgen.InputError, match=words):
        ibgen.load(data)


def test_diff_counts_what_the_command_does(tmp_path):
    run("lock", write_inventory(tmp_path, servers(4)))
    assert not ibgen.diff(ibgen.load(tmp_path / "pod.yaml")).changed
    inventory = write_inventory(tmp_path, servers(6))
    change = ibgen.diff(ibgen.load(inventory))
    assert (change.changed, change.added, change.removed, change.kept) == (True, 2, 0, 4)
    assert change.as_dict() == json.loads(run("diff", inventory, "--json").stdout)
    assert ibgen.diff(ibgen.load(servers(6)), tmp_path / "pod.lock").added == 2


def test_verify_and_audit_find_what_the_commands_do(tmp_path):
    dump = tmp_path / "fabric.txt"
    dump.write_text(Built(plan_of(tmp_path, servers(4))).dump())
    found = ibgen.verify(plan_of(tmp_path, servers(5)), dump)
    assert (found.links, found.good_links) == (5, 4)
    assert ["n005" in finding.devices for finding in found.findings] == [True]
    assert json.loads(found.json()) == json.loads(run("verify", tmp_path / "pod.yaml", dump, "--json").stdout)
    alone = ibgen.audit([dump])
    assert (alone.tiers, alone.findings) == ((1,), ())
    with pytest.raises(ValueError, match="needs counters"):
        ibgen.audit(dump, since=tmp_path / "pod.yaml")


def test_optimize_gives_files_that_build_to_its_figures(tmp_path):
    result = ibgen.optimize(ibgen.load(small({"names": "dgx[1-8]"})))
    for name, content in result.chosen.files.items():
        (tmp_path / name).write_bytes(content)
    assert result.inventory_file == "inventory.yaml"
    assert all(name.startswith("inventory.") for name in result.chosen.files)
    plan = ibgen.plan(ibgen.load(tmp_path / "inventory.yaml"))
    modules = sum(bool(plug.module) for plug in plan.plugs)
    assert result.least_modules <= modules == result.chosen.figures.modules <= result.given.figures.modules


@pytest.mark.parametrize("function", [ibgen.plan, ibgen.diff, ibgen.optimize, ibgen.render])
def test_an_argument_of_the_wrong_kind_is_named(function):
    with pytest.raises(TypeError, match=r"that ibgen\.(load|plan) returns, not str"):
        function("pod.yaml")


@pytest.mark.parametrize("bound", [{"max_rack_loss": 500}, {"max_hops": 0}])
def test_a_bound_out_of_range_is_refused(bound):
    with pytest.raises(ValueError, match="bound"):
        ibgen.optimize(ibgen.load(small()), **bound)
