import subprocess

import pytest

from ibgen.diagnostics import InputError
from ibgen.inventory.subnet.options import UPSTREAM_KEYS
from ibgen.outputs.opensm.conf import scatters
from ibgen.outputs.opensm.setup import setups
from tests.opensm.fabrics import SERVER, tree
from tests.support import case_data, case_plan, plan_of, program

EMBEDDED = {"embedded": True}


def one(**partition):
    return {"red": {"pkey": 16, "nodes": "n1", **partition}}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"manager": {"sharp": True}}, "stock OpenSM has no `sharp`"),
        ({"manager": {"routing": "ar_updn"}}, "It needs `flavor: nvidia`"),
        ({"manager": {"routing": "ftre"}}, "Did you mean `ftree`"),
        ({"manager": {"routing": "ftree", "lmc": 1}}, "cannot route with `lmc`"),
        ({"manager": {"flavor": "nvidia", "routing": "updn", "adaptive_routing": True}}, "contradicts"),
        ({"manager": {"priorities": {"sm3": 1}}}, "`sm3` is not a manager"),
        ({"manager": {"priorities": {"sm1": 1, "sm2": 1}}}, "both have priority 1"),
        ({"manager": {"options": {"sm_key": "0x1234"}}}, "`sm_key` is a secret"),
        ({"manager": {"flavor": "nvidia", "options": {"key_mgr_seed": "5"}}}, "is a secret"),
        ({"manager": {"options": {"io_guid_file": "/x"}}}, "names a file"),
        ({"manager": {"options": {"sm_priority": "3"}}}, "`priorities`"),
        ({"manager": {"options": {"ar_mode": "3"}}}, "stock OpenSM has no option"),
        ({"manager": {"options": {"port_shifting": "1"}}}, "true or false"),
        ({"manager": {"options": {"sweep_interval": "10s"}}}, "whole number"),
        ({"manager": {"options": {"part_enforce": "off"}}, "partitions": one()}, "from enforcing"),
        ({"manager": {"options": {"qos_ca_sl2vl": "0"}, "qos": {"a": {"sl": 1}}}}, "replace the lanes"),
        ({"manager": {"options": {"max_op_vls": "1"}, "qos": {"a": {"sl": 1}}}}, "replace the lanes"),
        ({"manager": {"directory": "/etc/$(id)"}}, "absolute path"),
        ({"manager": {"ipoib": {"mtu": 9000}}}, "cannot be `9000`"),
        ({"manager": {"ipoib": {"rate_gbps": 400}}}, "could not join"),
        ({"manager": {"ipoib": {"rate_gbps": 800}}}, "stock OpenSM cannot make"),
        ({"manager": {"qos": {"a": {"sl": 1}, "b": {"sl": 1}}}}, "both have SL 1"),
        ({"manager": {"qos": {f"c{n}": {"sl": n} for n in range(1, 9)}}}, "needs 9 virtual lanes"),
        ({"manager": {"qos": {"a": {"sl": 1, "partitions": "red"}}}}, "no partition `red`"),
        ({"manager": {"routing": "dfsssp", "qos": {"a": {"sl": 1}}}}, "assigns virtual lanes itself"),
        ({"partitions": one(pkey="0x7fff")}, "cannot be a tenant's key"),
        ({"partitions": one(pkey="0x8000")}, "cannot be a tenant's key"),
        ({"partitions": one(nodes="n[7-9]")}, "no host or group `n9`"),
        ({"partitions": one(limited="n1")}, "under two of"),
        ({"partitions": {"DEFAULT": one()["red"]}}, "keeps for management"),
        ({"partitions": {**one(), "blue": {"pkey": "0x8010", "nodes": "n2"}}}, "both have the key 0x0010"),
        (
            {"partitions": {**one(index0=True), "b": {"pkey": 2, "nodes": "n1", "index0": True}}},
            "index 0 on n1",
        ),
        ({"manager": EMBEDDED}, "would compete with sm1 and sm2"),
        ({"manager": EMBEDDED, "managers": "", "partitions": one()}, "cannot set `partitions`"),
        ({"manager": {**EMBEDDED, "sharp": True}, "managers": ""}, "has no `sharp`"),
        ({"manager": EMBEDDED, "managers": "", "leaf": {"model": "qm8790"}}, "no embedded subnet manager"),
        ({"manager": {"lmc": 7}, "nodes": "n[1-400]", "leaf": {"model": "qm8700"}, "spine": None}, "LIDs"),
    ],
)
def test_refusals(tmp_path, changes, words):
    with pytest.raises(InputError) as error:
        plan_of(
            tmp_path, tree(**{"nodes": "n[1-8]", "leaf": {"model": "qm8700", "down": 5, "up": 4}, **changes})
        )
    assert words in str(error.value)
    assert all(problem.where.line > 1 for problem in error.value.problems)


def test_the_embedded_manager_is_refused_beyond_its_node_limit(tmp_path):
    (tmp_path / "own.yaml").write_text(
        "version: 1\nswitches:\n"
        "  small: {like: qm8700, title: Small, parts: {p2c: SMALL}, embedded_sm_nodes: 12}\n"
    )

    def planned(nodes):
        inventory = tree(nodes, "", EMBEDDED, leaf={"model": "small", "down": 5, "up": 4})
        return plan_of(tmp_path, {**inventory, "catalog": ["own.yaml"]})

    assert planned("n[1-8]").fabrics["ib"].subnet.embedded
    with pytest.raises(InputError, match=r"9 host ports and 4 switches, .* 12 nodes at most"):
        planned("n[1-9]")


def test_the_embedded_manager_is_refused_on_dragonfly(tmp_path):
    inventory = case_data("dragonfly-960")
    inventory["fabrics"]["compute"]["subnet_manager"] = EMBEDDED
    with pytest.raises(InputError, match="cannot route Dragonfly"):
        plan_of(tmp_path, inventory)


@pytest.mark.parametrize(
    ("case", "flavor"), [("hdr-sr4", "upstream"), ("ndr-copper", "nvidia"), ("xdr-128", "nvidia")]
)
def test_the_flavor_follows_the_switches(case, flavor):
    assert {fabric.subnet.flavor for fabric in case_plan(case).fabrics.values()} == {flavor}


def test_each_fabric_has_its_own_prefix(tmp_path):
    plan = case_plan("site")
    assert [fabric.subnet.prefix for fabric in plan.fabrics.values()] == [0xFE80 << 48, (0xFE80 << 48) + 1]
    assert [notice.fabric for notice in plan.warnings if notice.code == "upstream-opensm"] == ["compute"]
    inventory = tree(managers="", attach=["cpu"], manager={"subnet_prefix": "0xfe80000000000001"})
    inventory["nodes"]["more"] = {"names": "z1", **SERVER}
    inventory["fabrics"]["other"] = {"topology": "fat-tree", "attach": ["more"], "leaf": {"model": "qm8700"}}
    with pytest.raises(InputError, match="would both have the subnet prefix"):
        plan_of(tmp_path, inventory)


def test_naming_the_master_is_enough(tmp_path):
    subnet = plan_of(tmp_path, tree("n[1-6]", manager={"priorities": {"sm2": 9}})).fabrics["ib"].subnet
    assert subnet.priorities == {"sm1": 8, "sm2": 9}


def test_index_0_goes_to_a_hosts_only_or_chosen_partition(tmp_path):
    def planned(**everyone):
        partitions = {**one(nodes="n[1-2]"), "all": {"pkey": 2, "nodes": "cpu", **everyone}}
        plan = plan_of(tmp_path, tree("n[1-5]", "", partitions=partitions))
        first = [sorted(partition.first_for) for partition in plan.fabrics["ib"].subnet.partitions]
        return *first, [notice.code for notice in plan.warnings if notice.code == "shared-node"]

    assert planned() == ([], ["n3", "n4", "n5"], ["shared-node"])
    assert planned(index0=False) == (["n1", "n2"], [], [])
    assert planned(index0=True) == ([], ["n1", "n2", "n3", "n4", "n5"], [])


def test_options_are_spelled_as_opensm_reads_them(tmp_path):
    options = {"port_shifting": "yes", "sweep_interval": "010"}
    subnet = plan_of(tmp_path, tree(managers="", manager={"options": options})).fabrics["ib"].subnet
    assert subnet.options == {"port_shifting": "TRUE", "sweep_interval": "10"}
    assert subnet.settings()["options.sweep_interval"] == "10"


def test_stock_opensm_knows_every_listed_key(tmp_path):
    (tmp_path / "empty.conf").touch()
    command = [program("opensm"), "-F", "empty.conf", "-c", "all.conf"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
    assert set(UPSTREAM_KEYS) <= {
        line.partition(" ")[0] for line in (tmp_path / "all.conf").read_text().split("\n")
    }


@pytest.mark.parametrize(("seed", "by_chance"), [("0", False), ("0x0", False), ("0x8", True)])
def test_a_seed_of_zero_scatters_nothing_in_any_spelling(tmp_path, seed, by_chance):
    plan = plan_of(tmp_path, tree(managers="", manager={"options": {"scatter_ports": seed}}))
    (setup,) = setups(plan, plan.fabrics["ib"])
    assert scatters(setup) == by_chance
