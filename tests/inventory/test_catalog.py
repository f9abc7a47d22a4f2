import pytest
import yaml

from ibgen.catalog.loader import BUILT_IN, load_catalog
from ibgen.diagnostics import Problems
from ibgen.reading.document import parse_document
from tests.support import plan_of, refused, servers, small

NAMES = """sb7800 sb7890 qm8700 qm8790 qm9700 qm9790 q3200 q3400 dgx-a100 dgx-h100 dgx-h200 dgx-b200 dgx-b300
gb200-tray gb300-tray ufm-appliance server cx5-edr cx6-hdr cx6-hdr100 cx7-osfp
cx7-qsfp112 cx7-ndr200 cx8-osfp"""
ADDED = """q3401 ufm-3.5 skyway xe9680 xe9780 sys-821ge sr680a-v3 xd670 cx6-hdr-dual cx6-hdr100-dual
cx7-ndr200-dual cx8-qsfp112-dual cx9-osfp bf3-b3140h bf3-b3220l bf3-b3220 bf3-b3240"""


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.yaml")), ids=lambda path: path.name)
def test_a_built_in_file_follows_the_schema(path):
    problems = Problems()
    parse_document(path.read_text(), path.name, "catalog", problems)
    assert not problems, problems.raise_any()


def test_every_promised_model_is_there_and_what_is_assumed_says_what():
    catalog = load_catalog()
    models = {**catalog.switches, **catalog.nodes, **catalog.adapters}
    assert {name for name, model in models.items() if not model.fallback} == set(NAMES.split())
    assert {name for name, model in models.items() if model.fallback} == set(ADDED.split())
    entries = [
        *models.values(),
        *catalog.cables.values(),
        *catalog.modules.values(),
        *catalog.trunks.values(),
    ]
    assert all(entry.note for entry in entries if entry.assumed)


def own(tmp_path, **sections):
    (tmp_path / "own.yaml").write_text(yaml.safe_dump({"version": 1, **sections}))
    return {"catalog": "own.yaml"}


def test_an_own_file_overrides_key_by_key_and_adds_prices(tmp_path):
    catalog = own(tmp_path, switches={"QM9700": {"power_typical_w": 1}}, prices={"mqm9700-ns2f": 9})
    plan = plan_of(tmp_path, small(**catalog))
    model = plan.switches["compute-spine-p01-01"].model
    assert (model.name, model.power_typical_w, model.power_max_w, model.assumed) == ("qm9700", 1, 1720, False)
    assert plan.order.terms("MQM9700-NS2F").price == 9
    assert load_catalog().switches["qm9700"].power_typical_w == 747


def test_an_own_entry_comes_first_and_is_assumed_unless_it_says_otherwise(tmp_path):
    catalog = own(tmp_path, modules={"OTHER-SR8": {"like": "MMA4Z00-NS"}})
    plan = plan_of(tmp_path, small(**catalog))
    assert plan.links[0].b.module == "OTHER-SR8"
    assert plan.parts["OTHER-SR8"].assumed


def test_a_new_switch_needs_no_code(tmp_path):
    entry = {"units": 1, "cage_type": "qsfp56", "cages": 8, "speeds": ["HDR"], "parts": {"p2c": "TINY-8"}}
    catalog = own(tmp_path, switches={"tiny": entry | {"power_typical_w": 50, "power_max_w": 90}})
    assert plan_of(tmp_path, servers(16, leaf="tiny", **catalog)).required["TINY-8"] == 4 + 2


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"switches": {"new": {"cages": 4}}}, "`new` needs `units`, `cage_type`"),
        ({"switches": {"qm970": {"power_typical_w": 800}}}, "Did you mean `qm9700`"),
        ({"switches": {"new": {"like": "q34000"}}}, "Did you mean `q3400`?"),
        ({"switches": {"qm9700": {"speeds": ["NDR2"]}}}, "the catalog has no speed `NDR2`"),
        ({"switches": {"qm9700": {"port_pattern": "{cage}"}}}, "labels two ports alike"),
        ({"switches": {"qm9700": {"port_pattern": "{cage.__class__}"}}}, "cannot be"),
        (
            {"cables": {"MCP4Y10": {"stock": [{"part": "X", "lengths_m": [1, 2]}]}}},
            "two lengths have the part",
        ),
        ({"swiches": {}}, "Did you mean `switches`?"),
    ],
)
def test_a_bad_entry_is_refused_in_its_own_file(tmp_path, sections, words):
    message = refused(tmp_path, small(**own(tmp_path, **sections)))
    assert message.startswith("own.yaml:")
    assert words in message


@pytest.mark.parametrize(
    ("section", "like"), [("switches", "qm8700"), ("fibers", "MFP7E10"), ("panels", "mpo-48")]
)
def test_a_new_entry_cannot_keep_the_part_numbers_of_the_one_that_it_is_like(tmp_path, section, like):
    message = refused(tmp_path, small(**own(tmp_path, **{section: {"new": {"like": like}}})))
    assert message.startswith(f"own.yaml:2: `new` has a part number of `{like.lower()}`")


@pytest.mark.parametrize("number", ["MMA4Z00NS-FLT", "980-9I51A-00NS00"])
def test_a_price_under_an_unknown_number_earns_a_warning(tmp_path, number):
    (notice,) = plan_of(tmp_path, small(**own(tmp_path, prices={number: 1}))).warnings
    assert notice.code == "unknown-part"
    assert notice.hint == "Did you mean `MMA4Z00-NS-FLT`? It stands under `prices` in a catalog file."


def test_every_ordering_number_belongs_to_one_part_of_the_catalog():
    catalog = load_catalog()
    assert catalog.ordering_numbers.keys() <= {number.lower() for _, _, number in catalog.part_numbers()}
    assert len(set(catalog.ordering_numbers.values())) == len(catalog.ordering_numbers)


def test_an_own_entry_replaces_a_fallback_of_its_name_only_if_it_is_whole(tmp_path):
    compute = {"cage_type": "osfp-flat", "speeds": ["NDR"], "ports": [{"label": "A"}]}
    nodes = {
        "XE9680": {"units": 6, "power_w": 9, "compute": compute},
        "xe9780": {"like": "dgx-b300"},
        "xd670": {"power_w": 9},
    }
    own(tmp_path, nodes=nodes)
    found = load_catalog([(tmp_path / "own.yaml", None)]).nodes
    whole = found["xe9680"]
    assert (whole.name, whole.face, whole.storage, whole.note, whole.gpus) == ("XE9680", "rear", (), "", 0)
    assert (found["xe9780"].storage[0].label, found["xe9780"].fallback) == ("Slot1P1", False)
    assert (found["xd670"].power_w, found["xd670"].units) == (9, 5)


def test_an_own_entry_may_have_the_part_number_of_a_fallback(tmp_path):
    stock = [{"part": "MCA1J00-H{code}E", "lengths_m": [4]}]
    cable = {"medium": "acc", "head": "qsfp56", "speeds": ["HDR"], "stock": stock}
    plan = plan_of(tmp_path, servers(2, **own(tmp_path, cables={"hdr-acc": cable})))
    assert plan.parts["MCA1J00-H004E"].description.startswith("hdr-acc")


def test_own_speeds_replace_the_fallback_speeds_too(tmp_path):
    own(tmp_path, switches={"qm9700": {"speeds": ["NDR"]}, "qm9790": {"power_max_w": 1}})
    switches = load_catalog([(tmp_path / "own.yaml", None)]).switches
    assert [speed.name for speed in switches["qm9700"].speeds] == ["NDR"]
    assert [speed.name for speed in switches["qm9790"].speeds] == ["NDR", "HDR", "EDR"]


def ports_of(plan, name):
    return [(port.label, port.hca) for port in plan.hosts[name].model.all_ports]


def test_a_count_is_of_ports_and_a_card_with_two_takes_two_hca_names(tmp_path):
    inventory = servers(2, "bf3-b3240", ports=3, leaf="qm9700")
    inventory["nodes"]["gpu"]["storage_adapters"] = {"model": "cx7-osfp"}
    plan = plan_of(tmp_path, inventory)
    assert ports_of(plan, "n001") == [
        ("NIC1P1", "mlx5_0"),
        ("NIC1P2", "mlx5_1"),
        ("NIC2P1", "mlx5_2"),
        ("NIC3", "mlx5_4"),
    ]
    assert len({link.a.cage for link in plan.links if link.a.device == "n001"}) == 3


@pytest.mark.parametrize("adapter", load_catalog().adapters)
def test_every_adapter_has_parts_at_its_best_speed(tmp_path, adapter):
    card = load_catalog().adapters[adapter]
    leaf = {"XDR": "q3401", "NDR": "qm9700"}.get(card.speeds[0].generation, "qm8700")
    plan = plan_of(tmp_path, servers(2, adapter, ports=2, leaf=leaf))
    assert [link.speed for link in plan.links] == [card.speeds[0]] * 4
    assert any(card.title in sentence for sentence in plan.assumptions) == card.assumed


@pytest.mark.parametrize("model", ["xe9680", "xe9780", "sys-821ge", "sr680a-v3", "xd670"])
def test_an_hgx_server_has_eight_rails_with_a_module_each(tmp_path, model):
    leaf, module = ("q3400", "MMS4A20-XM800") if model == "xe9780" else ("qm9700", "MMA4Z00-NS400")
    fabric = {"leaf": {"model": leaf}, "media": ["multimode", "single-mode"]}
    plan = plan_of(tmp_path, small({"model": model}, fabric))
    assert plan.required[module] == 4 * 8
    assert [port.gpu for port in plan.hosts["dgx1"].model.compute] == list(range(8))
    assert any(plan.hosts["dgx1"].model.title in sentence for sentence in plan.assumptions)


def test_slots_take_the_adapters_of_the_inventory(tmp_path):
    cards = {"adapters": {"model": "bf3-b3140h"}, "storage_adapters": {"model": "bf3-b3220", "count": 3}}
    plan = plan_of(tmp_path, small({"model": "xe9680", **cards}, {"media": ["multimode"]}))
    assert plan.required["MMA1Z00-NS400"] == 4 * 8
    labels = [label for label, _ in ports_of(plan, "dgx1")]
    assert labels[0] == "Slot39"
    assert labels[8:] == ["Slot40P1", "Slot31P1", "Slot40P2"]


@pytest.mark.parametrize(
    ("model", "count", "words"),
    [
        ("xe9680", 4, "has 8 slots for `adapters`, so `count` cannot be 4"),
        ("xe9780", 8, "gives the adapters"),
    ],
)
def test_adapters_that_do_not_match_the_slots_are_refused(tmp_path, model, count, words):
    nodes = {"model": model, "adapters": {"model": "cx7-osfp", "count": count}}
    assert words in refused(tmp_path, small(nodes))
