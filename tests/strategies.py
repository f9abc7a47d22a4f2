"""Random inventories, as data for `write_inventory`. Nearly all of them can be built."""

from hypothesis import assume
from hypothesis import strategies as st

import ibgen
from tests.support import write_inventory

#: A leaf, its whole ports, the spines that it can join, and the hosts that it can serve.
_FAMILIES = [
    ("sb7800", 36, ["sb7890", "qm8700"], ["cx5-edr", "cx6-hdr", "dgx-a100"]),
    ("qm8700", 40, ["qm8790"], ["cx6-hdr", "cx6-hdr100", "cx5-edr", "cx7-qsfp112", "dgx-a100"]),
    (
        "qm9700",
        64,
        ["qm9790"],
        ["cx7-osfp", "cx7-qsfp112", "cx7-ndr200", "cx6-hdr", "dgx-h100", "gb200-tray"],
    ),
    ("q3200", 36, ["q3200", "q3400"], ["cx8-osfp", "cx7-osfp", "dgx-b300", "dgx-b200", "gb300-tray"]),
]
_SYSTEM_PORTS = {"dgx": 8, "gb2": 4, "gb3": 4}
TOPOLOGIES = ("fat-tree", "rail-optimized", "dragonfly-plus", "three-tier")


@st.composite
def _group(draw, prefix, models, most):
    model = draw(st.sampled_from(models))
    group = {"names": f"{prefix}[001-{draw(st.integers(1, most)):03}]", "model": model}
    if model.startswith("cx"):
        adapters = {"model": model, "count": draw(st.sampled_from([1, 1, 2, 4]))}
        group |= {"model": "server", "units": draw(st.sampled_from([1, 2, 4])), "adapters": adapters}
    return group


def _ports(group):
    return _SYSTEM_PORTS.get(group["model"][:3]) or group["adapters"]["count"]


@st.composite
def inventories(draw, topologies=TOPOLOGIES):
    topology = draw(st.sampled_from(topologies))
    leaf, ports, spines, hosts = draw(st.sampled_from(_FAMILIES))
    nodes = {"first": draw(_group("a", hosts, 24))}
    if topology != "dragonfly-plus" and draw(st.booleans()):
        nodes["second"] = draw(_group("b", hosts, 8)) | {"phase": draw(st.integers(1, 2))}
    most_ports = max(map(_ports, nodes.values()))
    fabric = {
        "topology": topology,
        "leaf": {"model": leaf},
        "spine": {"model": draw(st.sampled_from(spines))},
    }
    if topology != "rail-optimized" and draw(st.booleans()):
        fabric["spread"] = True
    if topology == "dragonfly-plus":
        per_group = draw(st.integers(1, 3))
        fabric["leaf"] |= {"down": 8, "up": per_group * draw(st.integers(1, 2))}
        leaves = most_ports if fabric.get("spread") else 2
        fabric["groups"] = {"nodes": leaves * 8 // most_ports // 2 * 2, "leaves": leaves, "spines": per_group}
        fabric["groups"]["links_between"] = per_group * draw(st.integers(1, 2))
    elif topology == "three-tier":
        fabric |= {"topology": "rail-optimized", "spread": False, "core": {}}
        fabric["leaf"] |= {"down": 1, "up": draw(st.integers(1, 3))}
        fabric["spine"]["model"] = spines[0]
        nodes["first"]["names"] = f"a[001-{ports // most_ports + draw(st.integers(1, 8)):03}]"
    elif draw(st.booleans()):
        least = most_ports if topology == "fat-tree" else 2
        fabric["leaf"] |= {"down": draw(st.integers(least, 12)), "up": draw(st.integers(1, 6))}
    elif draw(st.booleans()):
        fabric["oversubscription"] = draw(st.sampled_from(["2:1", "3:1", "4:3"]))
    if draw(st.integers(0, 3)) == 0 and nodes["first"]["names"] != "a[001-001]":
        nodes["first"]["absent"] = "a002"
    if draw(st.integers(0, 3)) == 0:
        adapters = {"model": hosts[0], "count": draw(st.integers(1, 2))}
        nodes["sm"] = {"names": "sm[1-2]", "model": "server", "role": "manager", "adapters": adapters}
    if leaf != "sb7800" and draw(st.integers(0, 3)) == 0:
        fabric["panels"] = ["leaf-spine"]
    elif leaf != "sb7800" and draw(st.integers(0, 3)) == 0:
        fabric["media"] = {"leaf-spine": draw(st.permutations(["single-mode", "multimode", "acc", "dac"]))}
    inventory = {"version": 1, "name": "random", "nodes": nodes, "fabrics": {"compute": fabric}}
    if nodes.get("second", {}).get("phase") == 2 and draw(st.booleans()):
        inventory["phase"] = 1
    return inventory


def _sometimes(draw, one_in=4):
    return draw(st.integers(1, one_in)) == 1


SHAPES = ("leaf groups", "pods", "no spines", "uneven", "dragonfly")


@st.composite
def shaped_inventories(draw, shapes=SHAPES):
    """Fabrics beyond the textbook, with leaf groups, a site, a second fabric and overrides mixed in."""
    shape = draw(st.sampled_from(shapes))
    leaf, _, spines, hosts = draw(st.sampled_from(_FAMILIES[1:]))
    nodes = {"first": draw(_group("a", hosts, 6 if shape == "no spines" else 16))}
    ports, up = _ports(nodes["first"]), draw(st.sampled_from([4, 6, 8]))
    fabric = {
        "topology": "fat-tree",
        "leaf": {"model": leaf, "down": draw(st.sampled_from([8, 16])), "up": up},
    }
    if shape != "dragonfly" and draw(st.booleans()):
        fabric["topology"] = "rail-optimized"
        fabric["leaf"]["rails"] = draw(st.sampled_from([n for n in (1, 2, 4) if ports % n == 0]))
    else:
        fabric["spread"] = draw(st.sampled_from([False, True, 2]))
    if shape == "pods":
        fabric["pods"] = {"leaves": draw(st.integers(1, 4)), "spines": draw(st.sampled_from([2, up]))}
        if fabric["topology"] == "rail-optimized":
            fabric["pods"]["by"] = draw(st.sampled_from(["unit", "rail"]))
        fabric["spine"] = {"up": draw(st.integers(1, 4))} if draw(st.booleans()) else {}
        fabric["core"] = {"groups": draw(st.integers(1, 2))} if draw(st.booleans()) else {}
    elif shape == "no spines":
        fabric["spine"] = "none"
        fabric["leaf"]["between"] = draw(st.integers(1, 2))
        del fabric["leaf"]["up"]
    elif shape == "uneven":
        fabric["spine"] = {"count": draw(st.sampled_from([3, 5, 7]))}
    elif shape == "dragonfly":
        fabric |= {"topology": "dragonfly-plus", "spread": draw(st.sampled_from([False, 2]))}
        fabric["groups"] = {"nodes": 16 // ports, "leaves": 2, "spines": 2, "links_between": 2}
    if shape in ("leaf groups", "dragonfly") or draw(st.booleans()):
        nodes["second"] = draw(_group("b", hosts, 4)) | {"phase": draw(st.integers(1, 2))}
        fabric["leaf_groups"] = {"side": draw(_leaf_group(fabric, spines[0], _ports(nodes["second"])))}
    inventory = {"version": 1, "name": "random", "nodes": nodes, "fabrics": {"compute": fabric}}
    draw(_surroundings(inventory, hosts[0], spines[0]))
    return inventory


@st.composite
def _leaf_group(draw, fabric, other_model, ports):
    group = {"attach": "second", "down": 8}
    if "up" in fabric["leaf"]:
        group["up"] = fabric["leaf"]["up"] * draw(st.integers(1, 2))
    if draw(st.booleans()):
        group["model"] = other_model
    if "groups" in fabric:
        group |= {"spread": False, "groups": {"nodes": 8 // ports, "leaves": 1, "spines": 1}}
    elif draw(st.booleans()):
        group["topology"] = "rail-optimized"
    else:
        group["spread"] = draw(st.integers(1, 2))
    return group


@st.composite
def _surroundings(draw, inventory, adapter, other_model):
    nodes, fabric = inventory["nodes"], inventory["fabrics"]["compute"]
    first = nodes["first"]
    if _sometimes(draw):
        fabric["oversubscription"] = draw(st.sampled_from(["1:1", "4:1"]))
        for leaves in (fabric["leaf"], *fabric.get("leaf_groups", {}).values()):
            del leaves["down"]
    if _sometimes(draw) and first.get("adapters", {}).get("model") in ("cx7-osfp", "cx6-hdr"):
        first["speed"] = {"qm9700": "HDR", "qm8700": "HDR100"}.get(fabric["leaf"]["model"], "NDR")
    if _sometimes(draw):
        nodes["sm"] = {
            "names": "sm[1-2]",
            "model": "server",
            "role": "manager",
            "adapters": {"model": adapter},
        }
        if "leaf_groups" in fabric and draw(st.booleans()):
            fabric["leaf_groups"]["side"]["attach"] = ["second", "sm"]
            nodes["second"]["phase"] = 1
    if _sometimes(draw) and first["names"] != "a[001-001]":
        first["absent"] = "a002"
    if _sometimes(draw):
        fabric["panels"] = [draw(st.sampled_from(["leaf-spine", "global", "spine-core"]))]
    if _sometimes(draw):
        inventory["site"] = {"rows": [{"racks": "A[01-16]"}, {"racks": "B[01-16]"}]}
        first["racks"], fabric["leaf"]["racks"] = "A[01-16]", "B[05-08]"
    if _sometimes(draw):
        fabric["leaf"]["names"] = "leaf{index}"
        inventory["devices"] = {"leaf1": {"model": other_model}}
    if first["model"] != "server" and _sometimes(draw, 3):
        leaf = {"model": "qm9700" if first["model"] != "dgx-a100" else "qm8700", "count": 2, "between": 4}
        storage = {"topology": "fat-tree", "attach": "first.storage", "leaf": leaf, "spine": "none"}
        inventory["fabrics"]["storage"] = storage | {"spread": True}
    if nodes.get("second", {}).get("phase") == 2 and draw(st.booleans()):
        inventory["phase"] = 1


@st.composite
def sited_inventories(draw):
    """Small fabrics on a real floor. The result is the inventory and the text of its `list.csv`."""
    adapter, model = draw(
        st.sampled_from([("cx7-osfp", "qm9700"), ("cx7-ndr200", "qm9700"), ("cx8-osfp", "q3200")])
    )
    nodes = {"names": f"a[001-{draw(st.integers(4, 24)):03}]", "model": "server", "racks": ["A1", "B1", "A2"]}
    nodes |= {"adapters": {"model": adapter, "count": draw(st.integers(1, 2))}, "per_rack": 12}
    if draw(st.booleans()):
        nodes["chassis"] = draw(st.sampled_from([{"units": 2, "nodes": 4}, {"units": 6, "nodes": 12}]))
    leaf = {"model": model, "down": 8, "up": 4}
    leaf |= {"per": "rack"} if draw(st.booleans()) else {"racks": ["A3", "B2"], "per_rack": 3}
    fabric = {"topology": draw(st.sampled_from(["fat-tree", "rail-optimized"])), "leaf": leaf}
    fabric |= {"spine": {"racks": "Net 1"}, "media": ["dac", "single-mode"]}
    if _sometimes(draw):
        fabric |= {"pods": {"leaves": 2, "spines": 2}, "core": {"racks": "Net 1"}}
    panels = {"leaf-spine": draw(st.sampled_from([False, True, {"via": "ODF"}, {"via": "Net 1"}]))}
    fabric["panels"] = panels | {"node-leaf": draw(st.booleans())}
    east, west = [{"racks": "A[1-3]"}, {"racks": ["ODF", "Net 1"]}], [{"racks": "B[1-2]"}]
    site = {
        "rack": {"units_from": draw(st.sampled_from(["bottom", "top"])), "power_kw": 90},
        "positions": "list.csv",
    }
    if draw(st.booleans()):
        under = {"tray_height_m": -0.5} if draw(st.booleans()) else {}
        site["halls"] = {"east": {"rows": east, "exit": "A3"}, "west": {"rows": west, "exit": "B2", **under}}
        site["runs"] = [{"between": ["east", "west"], "length_m": 20, "exact": draw(st.booleans())}]
    else:
        site["rows"] = east + west
    if draw(st.booleans()):
        site["rack"]["reserved"] = "1-2,47-48"
    if _sometimes(draw):
        site["cable_managers"] = {"every": draw(st.integers(1, 2))}
    site["bundles"] = {"max_cables": draw(st.integers(2, 12)), "one_length": draw(st.booleans())}
    rows = [f"other{n},{draw(st.sampled_from(['A1', 'A3', 'Net 1']))},{5 + 12 * n},{n + 1}" for n in range(3)]
    rows += ["a001,A1,38,"] if draw(st.booleans()) else []
    inventory = {"version": 1, "name": "random", "site": site, "nodes": {"first": nodes}}
    return inventory | {"fabrics": {"compute": fabric}}, "\n".join(["device,rack,u,units", *rows])


def plan_or_discard(folder, inventory):
    """The plan of a random inventory. One that is refused for good cause is discarded."""
    try:
        return ibgen.plan(ibgen.load(write_inventory(folder, inventory)))
    except ibgen.InputError as error:
        assert error.problems
        assume(False)


@st.composite
def roomy_inventories(draw):
    """Any fabric on rows with racks to spare, whose size, power and trays vary."""
    inventory = draw(inventories() | shaped_inventories())
    rack = {"units": draw(st.sampled_from([42, 48])), "power_kw": draw(st.sampled_from([25, 45, 130]))}
    rack["units_from"] = draw(st.sampled_from(["bottom", "top"]))
    length = draw(st.sampled_from([16, 24]))
    site = {"rack": rack, "tray_height_m": draw(st.sampled_from([2.4, 3, -0.4]))}
    site["rows"] = [{"racks": f"{row}[01-{length}]"} for row in "ABC"[: draw(st.integers(2, 3))]]
    if draw(st.booleans()):
        site["cross_trays_m"] = [0, 6]
    if _sometimes(draw):
        rack["reserved"] = "41-42"
    if _sometimes(draw):
        site["cable_managers"] = {"every": 2}
    if _sometimes(draw):
        site["tray"] = {"width_mm": draw(st.sampled_from([50, 200])), "depth_mm": 50}
    return inventory | {"site": site}
