import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest
import yaml

import ibgen
from ibgen.analysis.pathways import sections
from ibgen.inventory.loader import parse_inventory
from ibgen.model.record import record
from ibgen.optimizer import Bounds, optimize
from ibgen.optimizer.files import FILE_KEYS
from ibgen.optimizer.report import report_text
from tests.optimizer.checks import check_designs, places, rank, written
from tests.support import (
    CASES,
    ROOT,
    case_plan,
    contents,
    plan_of,
    program,
    run,
    servers,
    small,
    write_inventory,
)

ROWS = {"rows": [{"racks": "A[01-10]"}, {"racks": "B[01-10]"}]}
SURVEYED = {"rack": {"units": 48}, "tray_height_m": 2.6, "cross_trays_m": [0]}


def two_tiers(leaf=None, nodes="dgx[01-08]", **top):
    """The default layout has the leaves at the end of a row and the spines in the middle of the floor."""
    group = {"names": nodes, "racks": "A[01-04]", "per_rack": 4}
    fabric = {"leaf": {"model": "qm9700", "down": 8, "up": 8, **(leaf or {})}, "spine": {"count": 2}}
    site = {"rows": [{"racks": "A[01-05]"}, {"racks": "B[01-10]"}]}
    return small(group, fabric, **{"site": site, **top})


def three_tiers(**fabric):
    """Four units of four rails, on switches so small that they need cores."""
    group = {"names": "n[01-16]", "model": "server", "units": 4, "racks": ["A01", "B01"], "per_rack": 8}
    group["adapters"] = {"model": "cx7-osfp", "count": 4}
    leaves = {"leaf": {"model": "tiny", "down": 4, "up": 4}, "core": {}, **fabric}
    return small(group, leaves, site=ROWS, catalog="tiny.yaml")


@pytest.fixture
def tiny(tmp_path):
    switch = {"like": "qm9700", "title": "Tiny", "cages": 4, "parts": {"p2c": "TINY-1"}}
    switches = {"tiny": switch, "twice": switch | {"cages": 8, "parts": {"p2c": "TINY-2"}}}
    write_inventory(tmp_path, {"version": 1, "switches": switches}, "tiny.yaml")
    return tmp_path


def optimized(folder, inventory, **bounds):
    given = plan_of(folder, inventory)
    result = optimize(ibgen.load(folder / "pod.yaml"), Bounds(**bounds))
    return given, result, check_designs(folder, given, result)


@cache
def optimize_128():
    return optimize(ibgen.load(CASES / "optimize-128.yaml"))


def test_128_nodes_need_no_optics_between_switches(tmp_path):
    result = optimize_128()
    plan = check_designs(tmp_path, case_plan("optimize-128"), result)[0]
    assert (result.given.figures.modules, rank(plan)[0], result.least_modules) == (1280, 1024, 1024)
    assert plan.warnings == ()


def test_a_safer_design_is_offered_beside_the_cheapest():
    cheapest, safer = (design.figures for design in optimize_128().designs[:2])
    assert safer.rack_loss_percent <= cheapest.rack_loss_percent / 2
    assert safer.modules < 1280


def test_the_inventory_gains_one_line_and_keeps_the_rest():
    files = optimize_128().files
    assert list(files) == ["optimize-128.yaml", "optimize-128.positions.csv"]
    text = files["optimize-128.yaml"].decode().replace("  positions: optimize-128.positions.csv\n", "")
    assert text == (CASES / "optimize-128.yaml").read_text()


def test_the_pods_change_shape_and_opensm_routes_the_result(tiny):
    inventory = three_tiers(leaf={"model": "twice", "down": 3, "up": 8})
    given, result, plans = optimized(tiny, inventory)
    assert rank(plans[0])[0] < rank(given)[0]
    assert len(plans[0].switches) <= len(given.switches)
    assert result.given.title == "3 pods of 8+8"
    assert b"pods:" in result.files["pod.yaml"]
    program("opensm"), program("ibsim")
    done = run("simulate", tiny / "design0" / "pod.yaml")
    assert done.exit_code == 0, done.output


def test_a_bound_on_hops_within_a_rail_forms_pods_by_rail(tiny):
    _, result, _ = optimized(tiny, three_tiers(), rail_hops=3)
    assert (result.given.figures.rail_hops, result.chosen.figures.rail_hops) == (5, 3)
    assert result.chosen.title.endswith("by rail")


def test_written_pods_stay(tiny):
    pods = {"leaves": 4, "spines": 4, "by": "unit"}
    _, result, _ = optimized(tiny, three_tiers(pods=pods))
    assert {design.title for design in result.designs} == {"4 pods of 4+4"}


def test_a_bound_on_the_loss_of_a_rack_spreads_the_switches(tmp_path):
    _, result, plans = optimized(tmp_path, two_tiers(), rack_loss_percent=50)
    assert (result.given.figures.rack_loss_percent, result.chosen.within_bounds) == (100, True)
    racks = Counter((switch.rack, switch.role) for switch in plans[0].switches.values())
    assert max(count for (_, role), count in racks.items() if role == "leaf") <= 4
    assert max(count for (_, role), count in racks.items() if role == "spine") == 1


def test_too_tight_a_bound_on_the_loss_of_a_rack_names_one_that_can_be_kept(tmp_path):
    inventory = ibgen.load(write_inventory(tmp_path, two_tiers()))
    note = next(note for note in ibgen.optimize(inventory, max_rack_loss=5).notes if "safest" in note)
    percent = int(note.split()[-1].rstrip("%."))
    assert 5 < percent <= 50
    assert any(design.within_bounds for design in ibgen.optimize(inventory, max_rack_loss=percent).designs)


def test_a_bound_that_cannot_be_kept_is_said_and_exits_with_1(tmp_path):
    path = write_inventory(tmp_path, two_tiers())
    done = run("optimize", path, "-o", tmp_path / "new", "--max-hops", 2)
    assert (done.exit_code, "Found nothing within the bounds." in done.stdout) == (1, True)
    assert contents(tmp_path / "new") == {"pod.yaml": path.read_bytes()}


def test_what_the_inventory_fixes_stays(tmp_path):
    devices = {"compute-spine-p01-01": {"rack": "B10", "u": 20}, "compute-spine-p01-02": {"rack": "B09"}}
    inventory = two_tiers({"racks": ["B01", "B07", "B08"], "per_rack": 5}, devices=devices)
    _, _, (plan, *_) = optimized(tmp_path, inventory)
    assert places(plan.switches)["compute-spine-p01-01"] == ("B10", 20)
    assert plan.switches["compute-spine-p01-02"].rack == "B09"
    racks = Counter(switch.rack for switch in plan.switches.values() if switch.role == "leaf")
    assert racks.keys() == {"B07", "B08"}
    assert max(racks.values()) <= 5


def test_units_power_and_other_equipment_are_respected(tmp_path):
    (tmp_path / "list.csv").write_text("device,rack,u,units,power_w\nups,B01,40,6,3000\n")
    inventory = two_tiers()
    inventory["site"] |= {"positions": "list.csv", "rack": {"reserved": "47-48"}}
    inventory["site"]["racks"] = {"B[01-10],A[03-05]": {"power_kw": 6}}
    _, result, (plan, *_) = optimized(tmp_path, inventory)
    assert not result.chosen.is_input
    assert max(switch.u for switch in plan.switches.values()) <= 46
    assert max(Counter(switch.rack for switch in plan.switches.values()).values()) <= 3


def test_copper_is_kept_out_of_a_tray_that_it_would_overfill(tmp_path):
    inventory = two_tiers({"racks": ["B10", "B01", "B02"]})
    inventory["fabrics"]["compute"]["spine"]["racks"] = ["A05", "B03", "B09"]
    _, _, (free, *_) = optimized(tmp_path, inventory)
    inventory["site"]["tray"] = {"width_mm": 40, "depth_mm": 50}
    given, result, (plan, *_) = optimized(tmp_path, inventory)
    assert max(section.area_mm2 for section in sections(free) if "tray" in section.kind) > 1000
    assert (given.warnings, plan.warnings, result.chosen.is_input) == ((), (), False)


def test_prices_decide_where_there_are_some(tmp_path):
    inventory = two_tiers({"racks": ["A05", "B01", "B10"]})
    inventory["fabrics"]["compute"]["spine"]["racks"] = ["A04", "B02"]
    given = plan_of(tmp_path, inventory)
    assert "acc" in {link.medium for link in given.links}
    prices = {part: 9000 if given.parts[part].specs.get("medium") == "acc" else 10 for part in given.required}
    inventory["order"] = {"parts": {part: {"price": price} for part, price in prices.items()}}
    _, result, (plan, *_) = optimized(tmp_path, inventory)
    assert result.objective == "cost"
    assert result.given.figures.cost == sum(prices[part] * count for part, count in given.required.items())
    assert "acc" not in {link.medium for link in plan.links}


def test_a_substitute_is_ranked_at_its_own_price(tmp_path):
    inventory = two_tiers({"racks": ["A05", "B01", "B10"]})
    inventory["fabrics"]["compute"]["spine"]["racks"] = ["A04", "B02"]
    given = plan_of(tmp_path, inventory)
    prices = dict.fromkeys(given.required, 10) | {"DEAR-1": 9000}
    write_inventory(tmp_path, {"version": 1, "prices": prices}, "prices.yaml")
    active = [f"MCA4J80-N00{length}" for length in (3, 4, 5)]
    inventory |= {"catalog": "prices.yaml", "order": {"parts": {p: {"substitute": "DEAR-1"} for p in active}}}
    _, result, (plan, *_) = optimized(tmp_path, inventory)
    assert result.given.figures.cost > 9000
    assert "acc" not in {link.medium for link in plan.links}


def test_unpriced_optics_do_not_count_as_free(tmp_path):
    inventory = two_tiers(order={"parts": {"MCP4Y10-N001": {"price": 100}, "MQM9700-NS2F": {"price": 9}}})
    _, result, _ = optimized(tmp_path, inventory)
    assert (result.objective, result.chosen.figures.modules) == ("modules", 64)
    assert any("no price" in note for note in result.notes)
    assert " over " in report_text(result, 1, tmp_path, "").splitlines()[1]


def test_an_extension_is_laid_out_around_what_is_issued(tmp_path):
    issued = plan_of(tmp_path, two_tiers())
    assert run("lock", tmp_path / "pod.yaml").exit_code == 0
    given, result, (plan, *_) = optimized(tmp_path, two_tiers(nodes="dgx[01-16]"))
    assert rank(plan) < rank(given)
    assert places(issued.devices).items() <= places(plan.devices).items()
    assert record(issued).cables.items() <= record(plan).cables.items()
    assert result.files["pod.lock"] == (tmp_path / "pod.lock").read_bytes()


def test_growth_that_moves_issued_links_is_said(tmp_path):
    def notes(nodes):
        path = write_inventory(tmp_path, small({"names": nodes}, {"topology": "fat-tree"}, site=ROWS))
        return [note for note in optimize(ibgen.load(path)).notes if "issued link" in note]

    path = write_inventory(tmp_path, small({"names": "dgx[01-16]"}, {"topology": "fat-tree"}, site=ROWS))
    assert run("lock", path).exit_code == 0
    assert notes("dgx[01-16]") == []
    assert "moves or removes 64 issued links" in notes("dgx[01-20]")[0]
    assert "64 links moved" in run("diff", path).stdout


def test_an_issued_plan_is_left_as_it_is(tmp_path):
    path = write_inventory(tmp_path, two_tiers())
    run("lock", path)
    done = run("optimize", path, "-o", tmp_path / "new")
    assert (done.exit_code, "Found nothing better" in done.stdout) == (0, True)
    assert ibgen.plan(ibgen.load(tmp_path / "new" / "pod.yaml")).stamp == ibgen.plan(ibgen.load(path)).stamp


def test_every_file_that_the_inventory_names_comes_along(tmp_path):
    home = tmp_path / "repo" / "hall"
    sources = {
        "../own.yaml": "version: 1\nprices: {MQM9700-NS2F: 5}\n",
        "own.yaml": "version: 1\nprices: {MMA4Z00-NS: 7}\n",
        "guids.csv": "device,port,guid\ncompute-leaf-u001-r0,,0x0002c90300000001\n",
        "../looks/summary.md.j2": "Our own summary",
        "../looks/private.txt": "no template",
        "pod.positions.csv": "device,rack,u\nups,B01,1\n",
    }
    port = plan_of(tmp_path, two_tiers()).links[0].a
    sources["data/pins.csv"] = f"a,b\n{port},compute-leaf-u001-r0:3/1\n"
    home.mkdir(parents=True)
    written(home, {name: text.encode() for name, text in sources.items()})
    inventory = two_tiers(catalog=["../own.yaml", "own.yaml"], templates="../looks")
    inventory["guids"] = str(home / "guids.csv")
    inventory["site"]["positions"] = "pod.positions.csv"
    inventory["fabrics"]["compute"]["links"] = "data/pins.csv"
    cable = next(iter(plan_of(home, inventory).cables))
    (tmp_path / "done.csv").write_text(f"cable,state\n{cable},pulled\n")
    run("record", home / "pod.yaml", tmp_path / "done.csv")
    record_file = home / "pod.field.csv"
    kept = record_file.read_bytes() if record_file.exists() else None
    assert run("optimize", home / "pod.yaml", "-o", tmp_path / "new").exit_code == 0
    shutil.rmtree(tmp_path / "repo")
    plan = ibgen.plan(ibgen.load(tmp_path / "new" / "pod.yaml"))
    assert [plan.order.terms(part).price for part in ("MQM9700-NS2F", "MMA4Z00-NS")] == [5, 7]
    assert (plan.links[0].b.label, [item.name for item in plan.equipment]) == ("3/1", ["ups"])
    assert ibgen.render(plan, "summary.md")["summary.md"] == b"Our own summary"
    files = contents(tmp_path / "new")
    assert files["guids.csv"].decode() == sources["guids.csv"]
    assert "pod.positions-2.csv" in files
    assert "templates/private.txt" not in files
    assert kept and files["pod.field.csv"] == kept


def test_every_key_that_the_schema_calls_a_file_is_followed():
    def file_keys(key, value):
        if isinstance(value, dict):
            if re.search("beside the inventory|CSV or xlsx", str(value.get("description"))):
                yield key
            for item in value.items():
                yield from file_keys(*item)

    schema = json.loads((ROOT / "schemas" / "inventory.schema.json").read_text())
    assert set(file_keys("", schema)) == {keys[-1] for keys in FILE_KEYS}


def test_an_inventory_that_is_not_saved_and_has_no_floor(tmp_path):
    text = yaml.safe_dump(small({"names": "dgx[01-32]"}))
    inventory = parse_inventory(text, tmp_path / "nowhere" / "new.yaml")
    result = optimize(inventory)
    plan = check_designs(tmp_path, ibgen.plan(inventory), result)[0]
    assert rank(plan) < rank(ibgen.plan(inventory))
    assert b"ASSUMED" in result.files["new.yaml"]
    assert all(cable.run.assumed for cable in plan.cables.values())


def test_an_assumed_floor_stays_marked_until_the_user_deletes_the_key(tmp_path):
    _, result, _ = optimized(tmp_path, small({"names": "dgx[01-16]"}, {"topology": "fat-tree"}))
    inventory = yaml.safe_load(result.files["pod.yaml"])
    inventory["site"] |= SURVEYED
    folder = tmp_path / "design0"
    plan = plan_of(folder, inventory)
    assert "the rows and their racks" in plan.assumptions[0]
    assert all(rack.assumed for rack in plan.racks.values())
    assert all(cable.run.assumed for cable in plan.cables.values())
    assert all(section.assumed for section in sections(plan) if "tray" in section.kind)
    assert "assumed-row" not in {notice.code for notice in plan.warnings}
    assert any("floor is assumed" in note for note in optimize(ibgen.load(folder / "pod.yaml")).notes)
    del inventory["site"]["assumed"]
    plan = plan_of(folder, inventory)
    assert "the rows and their racks" not in plan.floor.assumed
    assert not any(rack.assumed for rack in plan.racks.values())


def test_hosts_that_get_a_row_for_a_guessed_rack_stay_marked(tmp_path):
    inventory = small({"names": "dgx[01-16]"}, {"topology": "fat-tree"}, site=ROWS | SURVEYED)
    _, result, (plan, *_) = optimized(tmp_path, inventory)
    assert b"dgx01," in result.files["pod.positions.csv"]
    assert yaml.safe_load(result.files["pod.yaml"])["site"]["assumed"] == ["host-racks"]
    assert "the racks of hosts in the rack list" in plan.floor.assumed
    assert not any(rack.assumed for rack in plan.racks.values())


def test_the_command_gives_the_same_answer_in_every_process(tiny):
    path = write_inventory(tiny, three_tiers(leaf={"model": "tiny", "down": 6, "up": 2}))
    answers = []
    for seed in "12":
        command = [sys.executable, "-m", "ibgen", "optimize", path, "-o", tiny / "new", "--json"]
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        answers.append((json.loads(done.stdout), contents(tiny / "new")))
        assert "Laying out" in done.stderr
    assert answers[0] == answers[1]
    assert answers[0][0]["improved"]


def test_another_design_replaces_the_first_only_by_force(tmp_path):
    arguments = ("optimize", write_inventory(tmp_path, servers(4)), "-o", tmp_path / "new")
    last = len(json.loads(run(*arguments, "--json").stdout)["designs"])
    first = contents(tmp_path / "new")
    refused = run(*arguments, "--design", last)
    assert (refused.exit_code, "--force" in refused.stderr, contents(tmp_path / "new")) == (2, True, first)
    assert run(*arguments, "--design", last, "--force").exit_code == 0
    assert (tmp_path / "new" / "pod.yaml").read_bytes() == (tmp_path / "pod.yaml").read_bytes()
    assert "only" in run(*arguments, "--design", 99).stderr


def test_the_input_and_a_foreign_lock_are_never_replaced(tmp_path):
    path = write_inventory(tmp_path, small())
    assert "folder of the inventory" in run("optimize", path, "-o", tmp_path, "--force").stderr
    written(tmp_path / "new", {"pod.lock": b"issued"})
    assert run("optimize", path, "-o", tmp_path / "new", "--force").exit_code == 2
    assert contents(tmp_path / "new") == {"pod.lock": b"issued"}
