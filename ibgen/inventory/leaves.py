"""Read `leaf` and `leaf_groups`, and share a generated fabric's host ports among them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.inventory.limits import check_size
from ibgen.inventory.spec import EVERY_PORT, Attached, Groups, LeafSpec, PodShape, TierSpec
from ibgen.inventory.tiers import tier_key
from ibgen.model.kinds import Topology
from ibgen.model.wiring import PortName
from ibgen.reading.document import Value


def read_leaves(
    fabric: Value, tiers: Mapping[str, TierSpec], attached: Sequence[Attached], problems: Problems
) -> tuple[LeafSpec, ...]:
    """`leaf` first, then each leaf group."""
    owners: dict[PortName, str] = {}
    for name, value in fabric["leaf_groups"].entries():
        for item in value["attach"].each():
            with problems.collect():
                _claim(item, name, attached, owners)
    leaves = []
    for name, value in [("", fabric["leaf"]), *fabric["leaf_groups"].entries()]:
        own = (
            Attached(host, tuple(p for p in ports if owners.get(PortName(host.name, p.label), "") == name))
            for host, ports in attached
        )
        served = tuple(item for item in own if item.ports) if owners else tuple(attached)
        with problems.collect():
            leaves.append(_leaves(fabric, name, value, tiers, served))
    return tuple(leaves)


def _claim(item: Value, name: str, attached: Sequence[Attached], owners: dict[PortName, str]) -> None:
    """A node group's ports in this fabric, or only those of the side that is named."""
    group, _, side = item.data.partition(".")
    claimed = [
        PortName(host.name, port.label)
        for host, ports in attached
        for port in ports
        if host.group == group and side in ("", "storage" if port in host.model.storage else "compute")
    ]
    if not claimed:
        hint = suggest(item.data, dict.fromkeys(host.group for host, _ in attached))
        raise refusal(item.where, f"this fabric attaches no ports of {quoted(item.data)}", hint)
    for port in claimed:
        if owners.setdefault(port, name) != name:
            message = f"the ports of {quoted(item.data)} are on the leaves of `{owners[port]}` already"
            raise refusal(item.where, message, "Name a node group in one leaf group.")


def _leaves(
    fabric: Value, name: str, value: Value, tiers: Mapping[str, TierSpec], attached: tuple[Attached, ...]
) -> LeafSpec:
    def setting(key: str) -> Value:
        """A leaf group's own value, or else the fabric's."""
        return value[key] if value[key].given else fabric[key]

    topology = _topology(fabric, name, value)
    _check_keys(fabric, value, topology)
    empty_leaves = value.get("count", 0) - sum(len(item.ports) for item in attached)
    check_size(empty_leaves, "leaves with no node", value["count"].where)
    spread = setting("spread").data
    groups, pods = setting("groups"), setting("pods")
    by_rail = pods.get("by") == "rail"
    if by_rail and topology != "rail-optimized" and (not name or value["pods"].given):
        hint = "Remove `by`, or make the topology `rail-optimized`."
        raise refusal(pods["by"].where, f"the leaves of a `{topology}` have no rails to form pods by", hint)
    shape = None
    if groups.given:
        between = groups.get("links_between", fabric["groups"].get("links_between"))
        shape = Groups(groups.get("nodes"), groups.get("leaves"), groups.get("spines"), between)
    return LeafSpec(
        name=name,
        topology=topology,
        tier=tiers[tier_key("leaf", name)],
        spine=tiers[tier_key("spine", name)],
        attached=attached,
        down=value.get("down"),
        up=value.get("up"),
        ratio=_ratio(setting("oversubscription")),
        ratio_where=setting("oversubscription").where,
        spread=EVERY_PORT if spread is True else spread or 1,
        rails=value.get("rails", 1),
        between=value.get("between", fabric["leaf"].get("between")),
        in_racks=value.get("per") == "rack",
        groups=shape,
        groups_source=groups,
        pods=PodShape(pods.get("leaves"), pods.get("spines"), by_rail and topology == "rail-optimized", pods),
    )


def _topology(fabric: Value, name: str, value: Value) -> Topology:
    topology: Topology = fabric.get("topology")
    if topology == "dragonfly-plus":
        if value.get("topology") == "rail-optimized":
            hint = "Remove `topology`. With `spread: true`, each port of a node takes another leaf."
            raise refusal(value["topology"].where, "a Dragonfly+ group has no rail leaves", hint)
        return topology
    own: Topology = value.get("topology", "fat-tree") if name else topology
    return own


def _check_keys(fabric: Value, value: Value, topology: Topology) -> None:
    foreign = {
        "rails": topology != "rail-optimized",
        "spread": topology == "rail-optimized",
        "groups": topology != "dragonfly-plus",
        "pods": topology == "dragonfly-plus",
        "per": topology == "dragonfly-plus",
    }
    for key, is_foreign in foreign.items():
        if is_foreign and value.get(key):
            raise refusal(
                value[key].where, f"`{key}` means nothing to the topology `{topology}`", "Remove it."
            )
    for key in ("racks", "per_rack"):
        if value["per"].given and value[key].given:
            hint = "Remove it. The nodes' own `racks` say where they stand."
            raise refusal(
                value[key].where, f"`{key}` means nothing to leaves that stand with their nodes", hint
            )
    if fabric.get("spine") != "none":
        if value["between"].given:
            hint = "Add `spine: none`, or remove `between`."
            raise refusal(value["between"].where, "`between` joins leaves that have no spines", hint)
        return
    for item in (value["up"], value["pods"], fabric["pods"], fabric["core"]):
        if item.given:
            hint = "Remove it. `leaf.between` gives the links between each pair of leaves."
            raise refusal(item.where, f"`{item.path[-1]}` means nothing with `spine: none`", hint)


def _ratio(value: Value) -> Fraction | None:
    if not value.given:
        return None
    down, up = (Fraction(part.strip()) for part in value.data.split(":"))
    if not down or not up:
        raise refusal(value.where, "neither side of the ratio can be 0", "Write down to up, such as `2:1`.")
    return down / up
