"""Shapes that are refused or warned of, and whether the advice works."""

import re
from collections import Counter

import pytest
import yaml

import ibgen
from tests.planning.plans import changed, example, notice, roles
from tests.support import (
    case_data,
    plan_of,
    refused,
    replanned,
    servers,
    small,
)


def mixed_speeds(leaf, ratio="1:1"):
    inventory = servers(32, "cx7-osfp", leaf={"model": "qm9700", **leaf}, fabric={"spine": {"count": 2}})
    inventory["nodes"]["slow"] = {"names": "s1", "model": "server", "adapters": {"model": "cx7-ndr200"}}
    inventory["fabrics"]["compute"] |= {"oversubscription": ratio} if ratio else {}
    return inventory


@pytest.mark.parametrize("leaf", [{"down": 16}, {"up": 16}])
def test_one_split_port_does_not_halve_a_written_ratio(tmp_path, leaf):
    plan = plan_of(tmp_path, mixed_speeds(leaf))
    assert Counter(link.tier for link in plan.links_at["compute-leaf-001"]) == {
        "node-leaf": 16,
        "leaf-spine": 16,
    }


def test_a_ratio_that_the_written_ports_break_is_refused_and_an_unwritten_one_warned_of(tmp_path):
    message = refused(tmp_path, mixed_speeds({"down": 16, "up": 8}))
    assert "6,400 Gb/s of nodes on 8 uplinks of 400 Gb/s, which is 2:1 and not 1:1" in message
    assert "`down: 16` and `up: 16`" in message
    assert "2:1" in notice(plan_of(tmp_path, mixed_speeds({"down": 16}, "")), "oversubscribed").message


def test_an_issued_plan_that_breaks_its_ratio_stands_until_the_fix_is_accepted(tmp_path):
    issued = plan_of(tmp_path, mixed_speeds({"down": 16, "up": 8}, ""))
    plan = replanned(tmp_path, mixed_speeds({"down": 16}), issued)
    assert not plan.draft
    assert "`down: 16` and `up: 16`" in notice(plan, "ratio-not-kept").hint
    fixed = replanned(tmp_path, mixed_speeds({"down": 16, "up": 16}), issued)
    assert fixed.draft and not notice(fixed, "ratio-not-kept")


def test_leaves_without_nodes_get_the_lines_that_avoid_them(tmp_path):
    inventory = case_data("service-leaves")
    del inventory["fabrics"]["compute"]["leaf_groups"]
    issued = plan_of(tmp_path, inventory)
    found = notice(issued, "hostless-leaves")
    assert found.message.startswith("6 of the 16 leaves have no node, yet 192 uplinks")
    inventory["fabrics"]["compute"] |= yaml.safe_load(re.search("`(.*)`", found.hint)[1])
    for plan in (plan_of(tmp_path, inventory), replanned(tmp_path, inventory, issued)):
        assert roles(plan)["leaf"] == 9
        assert not notice(plan, "hostless-leaves")


def test_few_listed_spine_ports_get_the_keys_that_make_islands(tmp_path):
    spine = {"ports": {"down": "1-32", "up": "33-40"}}
    inventory = servers(90, leaf={"model": "qm8790", "down": 2, "up": 2}, fabric={"spine": spine, "core": {}})
    plan = plan_of(tmp_path, inventory)
    assert roles(plan)["spine"] == 12
    assert "`spine.up: 8` and `pods: {leaves: 32}`" in notice(plan, "small-pods").hint
    inventory["fabrics"]["compute"] |= {"spine": spine | {"up": 8}, "pods": {"leaves": 32}}
    plan = plan_of(tmp_path, inventory)
    assert roles(plan)["spine"] == 4 and not notice(plan, "small-pods")


@pytest.mark.parametrize(("rails", "down"), [(1, 18), (2, 36)])
def test_units_that_cut_through_nvl72_racks_get_the_down_that_does_not(tmp_path, rails, down):
    leaf = {"model": "qm9700", "rails": rails}
    inventory = small({"names": "r[1-4]c[01-18]", "model": "gb200-tray"}, {"leaf": leaf})
    assert f"`down: {down}`" in notice(plan_of(tmp_path, inventory), "unit-cuts-rack").hint
    leaf["down"] = down
    assert not notice(plan_of(tmp_path, inventory), "unit-cuts-rack")


def test_the_absent_hint_gives_each_group_its_own_names(tmp_path):
    inventory = servers(
        8, "cx7-osfp", leaf={"model": "qm9700", "down": 8, "up": 56}, fabric={"spine": {"count": 2}}
    )
    first = inventory["nodes"]["gpu"]
    inventory["nodes"] |= {"b": first | {"names": "b1"}, "m": first | {"names": "m[1-3]", "role": "manager"}}
    first |= {"names": "n[1-7]", "absent": "n1"}
    edits = re.findall("`absent: (.*?)` to the group `(.*?)`", refused(tmp_path, inventory))
    assert edits == [("n[1,7]", "gpu"), ("b1", "b")]
    for names, group in edits:
        inventory["nodes"][group]["absent"] = names
    assert len(plan_of(tmp_path, inventory).fabrics["compute"].managers) == 3


def test_the_nearest_up_that_a_refusal_names_works(tmp_path):
    inventory = case_data("service-leaves")
    group = inventory["fabrics"]["compute"]["leaf_groups"]["io"]
    group["up"] = 6
    message = refused(tmp_path, inventory)
    assert "the most that divides them is 2, too few for 268 links at 64 ports each" in message
    group |= {key: int(n) for key, n in re.findall(r"`(down|up): (\d+)`", message)}
    assert group["up"] == 8
    assert roles(plan_of(tmp_path, inventory))["spine"] == 8


def io(**keys):
    return changed("service-leaves", leaf_groups={"io": {"attach": ["oss", "login"], "up": 8, **keys}})


def lone(**leaf):
    return servers(100, leaf={"model": "qm8700", **leaf}, fabric={"spine": "none"})


XDR_PIN = [{"a": "dgx01:OSFP1", "b": "compute-leaf-u001-r0:fnm1"}]


@pytest.mark.parametrize(
    ("inventory", "line", "words"),
    [
        (io(attach="os"), "attach: os", "attaches no ports of `os`\n  Did you mean `oss`?"),
        (io(rails=2), "rails: 2", "`rails` means nothing to the topology `fat-tree`"),
        (io(model="q3400"), "model: q3400", "no speed in common"),
        (io(between=2), "between: 2", "Add `spine: none`"),
        (
            changed("service-leaves", leaf_groups={"a": {"attach": "oss"}, "b": {"attach": "oss"}}),
            "attach: oss",
            "on the leaves of `a` already",
        ),
        (
            changed("service-leaves", links=[{"a": "oss1:NIC1", "b": "compute-leaf-u001-r0:1/1"}]),
            "- a: oss1:NIC1",
            "not in the leaf group of oss1:NIC1",
        ),
        (small(fabric={"leaf": {"model": "qm9700", "rails": 3}}), "rails: 3", "Make `rails` 1, 2, 4 or 8."),
        (small(fabric={"leaf": {"model": "qm9700", "rails": 4, "down": 18}}), "rails: 4", "`down` 16 or 20"),
        (lone(), "leaf:", "need `leaf.between`"),
        (lone(between=16), "between: 16", "has none left for nodes beside its"),
        (lone(between=4, up=4), "up: 4", "`up` means nothing with `spine: none`"),
        (lone(between=16, count=2), "count: 2", "cannot carry 100 node ports"),
        (servers(100, fabric={"spine": "nothing"}), "spine: nothing", "Write `none`"),
        (servers(100, fabric={"pods": {"by": "rail"}}), "by: rail", "no rails to form pods by"),
        (changed("islands", pods={"spines": 6}), "spines: 6", "Make `spines` 4 or 8, or `leaf.up` 30 or 36."),
        (
            changed("islands", pods={"leaves": 16, "spines": 8}),
            "leaves: 16",
            "8 uplinks and 16 leaves x 4 = 64 links from its pod\n  It fits with `pods.leaves: 14`.",
        ),
        (changed("islands", core={"groups": 9}), "groups: 9", "Make `groups` 1, 2, 4 or 8."),
        (changed("islands", core={"groups": 1, "count": 3}), "count: 3", "make it 4 or 8"),
        (
            servers(9, leaf={"model": "qm8700", "down": 2, "up": 2}, fabric={"spine": {"count": 5}}),
            "count: 5",
            "meet on none",
        ),
        (small({"speed": "XDR"}), "speed: XDR", "cannot run XDR\n  It runs NDR, HDR or NDR200."),
        (
            small(devices={"compute-spine-p01-01": {"model": "qm8700"}}),
            "model: qm8700",
            "does not have the ports",
        ),
        (small(devices={"dgx1": {"model": "qm9790"}}), "model: qm9790", "is a host"),
        (changed("b300-ufm", links=XDR_PIN), "- a: dgx01:OSFP1", "is a port for a subnet manager"),
    ],
)
def test_a_shape_that_cannot_be_built_is_refused_by_line(tmp_path, inventory, line, words):
    message = refused(tmp_path, inventory)
    assert words in message
    number = int(message.split(":")[1])
    assert (tmp_path / "pod.yaml").read_text().splitlines()[number - 1].strip() == line


def test_the_between_that_a_refusal_names_works(tmp_path):
    between, leaves = map(int, re.search(r"`between: (\d+)`, (\d+)", refused(tmp_path, lone())).groups())
    assert roles(plan_of(tmp_path, lone(between=between))) == {"leaf": leaves}
    with pytest.raises(ibgen.InputError):
        plan_of(tmp_path, lone(between=between + 1))


@pytest.mark.parametrize(
    ("inventory", "key"),
    [
        (servers(100, fabric={"spine": {"up": 4}}), "spine.up"),
        (servers(100, fabric={"spread": 2}), "spread"),
        (servers(10, leaf={"model": "qm8700", "between": 4}, fabric={"spine": "none"}), "between"),
        (io(spine_names="s{index}"), "leaf_groups.io.spine_names"),
        (
            servers(9, leaf={"model": "qm8700", "up": 4}, fabric={"leaf_groups": {"a": {"attach": "gpu"}}}),
            "leaf.up",
        ),
    ],
)
def test_a_key_without_effect_is_a_warning(tmp_path, inventory, key):
    assert notice(plan_of(tmp_path, inventory), "unused-key").message.startswith(f"`{key}` has no effect")


def test_written_rails_and_phases_are_checked(tmp_path):
    inventory = example("explicit")
    edge = inventory["fabrics"]["compute"]["switches"]["edge"]
    edge["rail"] = [0, 1]
    assert (
        "2 links lead to a leaf of another rail" in notice(plan_of(tmp_path, inventory), "wrong-rail").message
    )
    edge["phase"] = [1, 2]
    assert "there is no phase 2" in refused(tmp_path, inventory)
    inventory["nodes"]["late"] = inventory["nodes"]["lab"] | {"names": "late1", "phase": 2}
    assert "edge2 comes in phase 2, after its host lab3" in refused(tmp_path, inventory)
    edge["phase"] = [1, 1, 2]
    assert "`phase` has 3 values for 2 switches" in refused(tmp_path, inventory)
