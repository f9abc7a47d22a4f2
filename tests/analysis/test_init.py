import json
from collections import Counter
from pathlib import Path

import pytest

import ibgen
from ibgen.advisor.designs import compare
from ibgen.advisor.references import references
from ibgen.advisor.request import InitRequest, ServerChoice, Size, chosen_server
from ibgen.advisor.shapes import reference_design
from ibgen.advisor.trial import tried
from ibgen.advisor.writing import inventory_text
from ibgen.catalog.loader import load_catalog
from tests.support import plan_of, run


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def init(words):
    result = run("init", *words.split(), "--json")
    assert result.exit_code == 0, result.output
    advice = json.loads(result.stdout)
    return advice, ibgen.plan(ibgen.load(Path(advice["inventory"])))


def request(model, nodes, final=0, adapter="", switch="", manager="", storage=0, storage_fabric=False):
    catalog = load_catalog()
    return InitRequest(
        name="hall",
        path=Path("hall.yaml"),
        catalog_files=(),
        catalog=catalog,
        server=chosen_server(catalog, ServerChoice(model, adapter, None, None, None, None), needs_gpus=False),
        size=Size(nodes, in_gpus=False),
        target=Size(final or nodes, in_gpus=False),
        storage=storage,
        login=min(storage, 1),
        storage_fabric=storage_fabric,
        switches=(catalog.switches[switch],) if switch else (),
        oversubscription="",
        manager=catalog.nodes.get(manager),
    )


def roles(plan):
    return Counter(device.role for device in plan.devices.values())


def test_snapshot(snapshot):
    result = run("init", "--gpus", 250, "--model", "dgx-h100")
    assert result.stdout == snapshot(name="advice")
    assert Path("cluster.yaml").read_text() == snapshot(name="inventory")


@pytest.mark.parametrize(
    ("words", "topology", "expected"),
    [
        ("--gpus 1 --model dgx-h100", "fat-tree", {"node": 1, "leaf": 1}),
        ("--gpus 256 --model DGX-B200", "rail-optimized", {"node": 32, "leaf": 8, "spine": 4}),
        (
            "--gpus 288 --model gb200-tray --switch qm9700",
            "rail-optimized",
            {"node": 72, "leaf": 16, "spine": 6},
        ),
        ("--gpus 320 --model dgx-a100", "rail-optimized", {"node": 40, "leaf": 16, "spine": 10}),
        ("--gpus 128 --model dgx-b300", "fat-tree", {"node": 16, "leaf": 1}),
        ("--gpus 100 --model gb300-tray", "fat-tree", {"node": 36, "leaf": 1}),
        (
            "--gpus 256 --model server --adapter cx7-osfp --gpus-per-node 4",
            "rail-optimized",
            {"node": 64, "leaf": 8, "spine": 4},
        ),
        (
            "--gpus 256 --model dgx-h100 --manager ufm-appliance",
            "rail-optimized",
            {"node": 31, "manager": 2, "leaf": 8, "spine": 4},
        ),
    ],
)
def test_the_written_inventory_is_the_design_that_was_shown(words, topology, expected):
    advice, plan = init(words)
    assert (plan.fabrics["compute"].topology, roles(plan)) == (topology, expected)
    assert (advice["designs"][0]["cables"], advice["designs"][0]["ratio"]) == (len(plan.cables), 1)


def test_another_row_can_be_written():
    advice, plan = init("--gpus 320 --model dgx-h100 --switch qm9700 --design 3")
    assert advice["designs"][2]["ratio"] == 2
    assert roles(plan) == {"node": 40, "leaf": 8, "spine": 4}


def test_three_tiers_bring_dragonfly_into_the_comparison():
    advice, plan = init("--gpus 880 --model dgx-a100 --switch qm8700")
    assert roles(plan)["core"]
    assert "three-tiers" not in {notice.code for notice in plan.warnings}
    assert {(one["topology"], one["tiers"]) for one in advice["designs"]} >= {("dragonfly-plus", 2)}
    assert not advice["ethernet_may_do"]


def test_cost_uses_the_users_prices_and_names_what_has_none():
    Path("my: prices.yaml").write_text("version: 1\nprices: {MQM9700-NS2F: 30000}\n")
    words = ["--gpus", 256, "--model", "dgx-h100", "--switch", "qm9700"]
    words += ["--catalog", "my: prices.yaml", "-o", "new/folder/1.10.yaml"]
    first = json.loads(run("init", *words, "--json").stdout)["designs"][0]
    assert first["cost"] == 12 * 30_000
    assert "MMA4Z00-NS" in first["unpriced"]
    assert "over 360,000" in run("init", *words, "--force").stdout
    plan = ibgen.plan(ibgen.load(Path("new/folder/1.10.yaml")))
    assert (plan.name, plan.order.terms("MQM9700-NS2F").price) == ("1.10", 30_000)


def test_an_existing_file_is_kept():
    Path("cluster.yaml").write_text("mine")
    result = run("init", "--gpus", 8, "--model", "dgx-h100")
    assert (result.exit_code, Path("cluster.yaml").read_text()) == (2, "mine")
    assert "--force" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--gpus 0 --model dgx-h100", "--gpus"),
        ("--gpus 60000 --model dgx-h100", "49,151 LIDs"),
        ("--gpus 8 --model dgx-h10", "Did you mean `dgx-h100`?"),
        ("--gpus 8 --model ufm-appliance", "has no GPUs"),
        ("--gpus 8 --model server", "needs --adapter"),
        ("--gpus 8 --model dgx-h100 --adapter cx7-osfp", "Leave it out"),
        ("--gpus 8 --model dgx-h100 --switch sn3700", "Ethernet switch"),
        ("--gpus 8 --model dgx-h100 --switch sb7800", "no design fits"),
        ("--gpus 8 --model dgx-h100 --design 99", "the comparison has only"),
        ("--gpus 8 --model dgx-h100 --design two-swiches", "Did you mean `two-switches`?"),
        ("--gpus 8 --model xe9680 --design superpod", "has no design `superpod`"),
        ("--gpus 8 --nodes 1 --model dgx-h100", "either --gpus N or --nodes N"),
        ("--gpus 8", "--gpus needs --model"),
        ("--nodes 8", "needs --adapter"),
        ("--gpus 64 --model dgx-h100 --grow-to 16", "cannot be below 64"),
        ("--gpus 64 --model dgx-h100 --grow-to 60000", "49,151 LIDs"),
        ("--gpus 72 --model gb200-tray --units 2", "a rack of its own"),
        ("--gpus 8 --model dgx-h100 --storage-fabric", "Add --storage N"),
        ("--gpus 8 --model dgx-h100 --name ../up", "--name"),
        ("--gpus 8 --model dgx-h100 --oversubscription 0:1", "such as 2:1"),
        ("--gpus 8 --model dgx-h100 --catalog none.yaml", "none.yaml:1:"),
        ("--gpus 8 --model dgx-h100 -o . --force", "this is a folder"),
    ],
)
def test_bad_requests_write_nothing(words, message):
    result = run("init", *words.split())
    assert (result.exit_code, list(Path().iterdir())) == (2, [])
    assert message in result.stderr


def test_managers_take_a_q3400s_management_ports_or_are_servers_where_these_are_too_few():
    _, plan = init("--gpus 64 --model dgx-b300 --switch q3400 --manager ufm-appliance --design superpod")
    assert {link.b.label for link in plan.links_at["sm1"]} == {"fnm1"}
    advice, plan = init("--gpus 16 --model dgx-b300 --switch q3400 --manager ufm-appliance --force")
    assert plan.hosts["sm1"].model.name == "server"
    assert "its managers are a `server`" in advice["designs"][0]["notes"][0]


@pytest.mark.parametrize("words", ["gb300-tray --switch q3200", "gb200-tray --switch qm9700"])
def test_no_tray_leaves_its_rack_for_a_manager(words):
    advice, plan = init(f"--gpus 144 --manager ufm-appliance --model {words}")
    assert {(one["gpus"], len(one["absent"])) for one in advice["designs"]} == {(144, 0)}
    assert (roles(plan)["node"], roles(plan)["manager"]) == (36, 2)


@pytest.mark.parametrize(
    ("words", "units", "power_w", "assumed"),
    [
        ("--gpus 256 --adapter cx7-osfp", 8, 10_200, ["units", "power_w"]),
        ("--gpus 8 --adapter cx8-osfp", 10, 14_500, ["units", "power_w"]),
        ("--gpus 8 --adapter cx7-osfp --gpus-per-node 4 --units 2", 2, 5_100, ["power_w"]),
        ("--nodes 2 --adapter cx7-osfp --units 2 --power-w 900", 2, 900, []),
    ],
)
def test_a_generic_server_has_a_real_height_and_power(words, units, power_w, assumed):
    advice, plan = init(f"--model server --switch q3200 {words}")
    assert advice["server"] == {"units": units, "power_w": power_w, "assumed": assumed}
    assert {(host.model.units, host.model.power_w) for host in plan.hosts.values()} == {(units, power_w)}
    assert Path("cluster.yaml").read_text().count("# Assumed.") == len(assumed)
    assert ("the height and power of some hosts" in plan.floor.assumed) == bool(assumed)


def test_a_guessed_height_stays_marked_once_the_floor_is_written():
    result = run(
        "init", "--nodes", 4, "--adapter", "cx7-osfp", "--units", 1, "--power-w", 400, "--storage", 1
    )
    assert "a storage server is 2U high, draws 500 W and has 2 ports" in result.stdout
    text = Path("cluster.yaml").read_text().partition("# order:")[0].replace("\n#   ", "\n  ")
    plan = plan_of(Path(), text)
    assert not any(rack.assumed for rack in plan.racks.values())
    assert "the height and power of some hosts" in plan.floor.assumed


def test_the_line_of_guesses_can_be_deleted():
    _, guessed = init("--nodes 4 --adapter cx7-osfp --switch qm9700")
    lines = Path("cluster.yaml").read_text().splitlines(keepends=True)
    plan = plan_of(Path(), "".join(line for line in lines if "assumed: [" not in line))
    assert set(guessed.floor.assumed) - set(plan.floor.assumed) == {"the height and power of some hosts"}
    assert plan.cables == guessed.cables


def test_256_gpus_in_generic_servers_need_optics_in_every_design():
    advice, _ = init("--gpus 256 --model server --adapter cx7-osfp --switch qm9700")
    assert all(one["modules"] for one in advice["designs"])


def test_a_cpu_cluster_keeps_every_node_beside_its_managers():
    advice, plan = init("--nodes 64 --adapter cx7-osfp --switch qm9700 --manager server")
    assert (roles(plan)["node"], roles(plan)["manager"]) == (64, 2)
    assert (plan.hosts["cpu064"].model.gpus, len(plan.links_at["cpu064"])) == (0, 1)
    assert not advice["ethernet_may_do"]


def test_storage_and_login_nodes_get_a_pair_of_leaves_with_only_the_uplinks_that_they_need():
    _, plan = init(
        "--gpus 256 --model dgx-h100 --switch qm9700 --storage 4 --login 2 --manager ufm-appliance"
    )
    assert roles(plan) == {"node": 38, "manager": 2, "leaf": 10, "spine": 8}
    assert sum(link.tier == "leaf-spine" for link in plan.links) == 8 * 32 + 2 * 8
    assert len({link.b.device for link in plan.links_at["storage01"]}) == 2


@pytest.mark.parametrize(
    ("words", "counts"),
    [
        ("--gpus 64 --design two-switches", {"node": 8, "leaf": 2}),
        ("--gpus 128 --design shared-rails", {"node": 16, "leaf": 4, "spine": 2}),
        ("--gpus 8 --design superpod", {"node": 1, "leaf": 8, "spine": 4}),
    ],
)
def test_a_shape_is_picked_by_name(words, counts):
    assert roles(init(f"--model dgx-h100 --switch qm9700 {words}")[1]) == counts


def test_the_layout_with_the_fewest_optics_builds_as_shown_and_replaces_no_sheet():
    Path("p.yaml").write_text("version: 1\nprices: {MQM9700-NS2F: 30000}\n")
    words = (
        "--gpus 128 --model dgx-h100 --switch qm9700 --design fewest-optics --catalog p.yaml -o new/a.yaml"
    )
    advice, plan = init(words)
    *others, layout = advice["designs"]
    assert (layout["name"], layout["number"]) == ("fewest-optics", advice["picked"])
    assert layout["modules"] == sum(bool(plug.module) for plug in plan.plugs)
    assert layout["modules"] < min(one["modules"] for one in others)
    assert layout["bisection_both_ways_gbps"] == others[0]["bisection_both_ways_gbps"]
    assert sorted(path.name for path in Path("new").iterdir()) == ["a.positions.csv", "a.yaml"]
    assert "the rows and their racks" in plan.floor.assumed
    assert "../p.yaml" in Path("new/a.yaml").read_text()
    Path("new/a.yaml").unlink()
    result = run("init", *words.split())
    assert (result.exit_code, Path("new/a.yaml").exists()) == (2, False)
    assert "a.positions.csv:1: this file exists" in result.stderr


def test_the_superpod_has_nvidias_bill_of_materials_and_a_fabric_for_its_storage():
    words = (
        "--gpus 256 --model dgx-h100 --switch qm9700 --manager ufm-appliance --storage 4 --design superpod"
    )
    advice, plan = init(words)
    design = advice["designs"][advice["picked"] - 1]
    assert design["reference"]["published"] == {"leaves": 8, "spines": 4, "cores": 0}
    assert Counter(link.tier for link in plan.links_in["compute"]) == {"node-leaf": 252, "leaf-spine": 256}
    assert sum(link.tier == "node-leaf" for link in plan.links_in["storage"]) == 31 * 2 + 4 * 2 + 4


@pytest.mark.parametrize(
    ("model", "units"),
    [
        ("dgx-a100", 7),
        ("dgx-h200", 3),
        ("dgx-b200", 2),
        ("dgx-b300", 1),
        ("gb200-tray", 2),
        ("gb300-tray", 2),
    ],
)
def test_a_reference_design_has_its_published_switches(model, units):
    reference = references()[model]
    asked = request(model, units * reference.unit_nodes)
    (design,) = reference_design(asked, by_name=False)
    assert tried(asked, design).final.counts == reference.published[units]


@pytest.mark.parametrize(
    "asked",
    [
        request("dgx-h100", 4, 10, switch="qm9700", manager="ufm-appliance", storage=2),
        request("server", 10, 60, "cx6-hdr", "qm8700", manager="server", storage=2, storage_fabric=True),
    ],
    ids=["gpu", "cpu"],
)
def test_every_design_has_the_figures_shown_and_grows_with_no_cable_moved(tmp_path, asked):
    def cabling(plan):
        return {(link.a.device, link.a.label, link.b.device, link.b.label, link.run_m) for link in plan.links}

    offers = compare(asked, "1").offers
    assert len(offers) > 1
    for offer in offers:
        text = inventory_text(asked, offer.design)
        now, grown = plan_of(tmp_path, text), plan_of(tmp_path, text.replace("phase: 1 ", "phase: 2 "))
        assert (len(now.cables), len(grown.cables)) == (offer.now.cables, offer.final.cables)
        assert cabling(now) < cabling(grown)
        assert set(now.cables) <= set(grown.cables)


@pytest.mark.parametrize(
    ("model", "switches"),
    [
        (["dgx-a100"], {"qm8700", "qm9700"}),
        (["dgx-b300"], {"q3200", "q3400"}),
        (["server", "--adapter", "cx5-edr"], {"sb7800", "qm8700"}),
        (["server", "--adapter", "cx6-hdr100"], {"qm8700"}),
    ],
)
def test_no_design_rests_on_a_fallback_while_others_fit(tmp_path, model, switches):
    result = run("init", "--gpus", 16, "--model", *model, "-o", tmp_path / "a.yaml", "--json")
    assert {design["switch"] for design in json.loads(result.stdout)["designs"]} == switches


def test_a_design_number_is_read_whole():
    result = run("init", "--gpus", 8, "--model", "dgx-a100", "--switch", "qm8700", "--design", "0000000012")
    assert (result.exit_code, "the comparison has only" in result.stderr) == (2, True)
