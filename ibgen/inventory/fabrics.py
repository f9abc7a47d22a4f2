"""Read the `fabrics` section."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from ipaddress import IPv4Address, IPv4Interface
from itertools import cycle
from pathlib import Path

from ibgen.catalog.entries import look_up
from ibgen.diagnostics import InputError, Problems, quoted, refusal, suggest, suggest_later
from ibgen.inventory.leaves import read_leaves
from ibgen.inventory.limits import check_size
from ibgen.inventory.pins import read_pins
from ibgen.inventory.pools import first_address
from ibgen.inventory.racks import rack_names
from ibgen.inventory.spec import Attached, FabricSpec, HostSpec, Override, PanelSpec, Pin, TierSpec
from ibgen.inventory.subnet import SwitchModels, read_subnet
from ibgen.inventory.tiers import read_switch_groups, read_tiers
from ibgen.model.hardware import FIXED_MEDIA, OPTICAL_MEDIA, UNKNOWN, Catalog, Module
from ibgen.model.kinds import TIERS, Medium
from ibgen.reading.document import Value

#: For each topology, the keys that it needs and those that mean nothing to it.
_KEYS = {
    "fat-tree": (("leaf",), ("groups", "switches")),
    "rail-optimized": (("leaf",), ("groups", "switches", "spread")),
    "dragonfly-plus": (("leaf", "groups"), ("core", "switches", "pods")),
    "explicit": (
        ("switches", "links"),
        ("leaf", "leaf_groups", "spine", "core", "pods", "groups", "spread", "oversubscription"),
    ),
}
_LEAF_EXAMPLE = "For example `leaf: {model: M}`; `ibgen catalog` lists the models."


def read_fabrics(
    root: Value,
    hosts: Mapping[str, HostSpec],
    overrides: Mapping[str, Override],
    catalog: Catalog,
    spaced: Collection[str],
    folder: Path,
    problems: Problems,
) -> dict[str, FabricSpec]:
    fabrics = {}
    claimed: dict[tuple[str, bool], str] = {}
    names = Counter(name.lower() for name, _ in root["fabrics"].entries())
    groups = {group for group, _ in root["nodes"].entries()}
    nodes_are_sound = not root["nodes"].has_error and {host.group for host in hosts.values()} == groups
    links = 0
    for position, (name, value) in enumerate(root["fabrics"].entries()):
        if names[name.lower()] > 1:
            problems.add(value.where, "two fabrics differ only in letter case", "Rename one.")
        before = len(problems)
        topology = value.get("topology")
        _check_keys(value, topology, problems)
        with problems.collect():
            read = read_switch_groups if topology == "explicit" else read_tiers
            tiers = read(value, catalog, spaced, problems)
        with problems.collect():
            sides = _sides(value, root["nodes"], claimed)
            attached = _attached(value, hosts, sides)
        with problems.collect():
            pins = read_pins(value["links"], folder, catalog, problems)
        with problems.collect():
            panels = _panels(value, catalog, spaced)
        with problems.collect():
            modules = {tier: _modules(value["modules"], tier, catalog) for tier in TIERS}
        with problems.collect():
            pool, gateway = _management(value["management"])
        if len(problems) > before or value.has_error or not nodes_are_sound:
            continue
        leaves = () if topology == "explicit" else read_leaves(value, tiers, attached, problems)
        if len(problems) > before:
            continue
        models = _models(value, tiers, overrides)
        with problems.collect():
            fabrics[name] = FabricSpec(
                name=name,
                topology=topology,
                attached=attached,
                storage=any(storage for _, storage in sides) and value["attach"].given,
                tiers=tiers,
                leaves=leaves,
                has_spines=value.get("spine") != "none",
                spine_up=value["spine"].get("up"),
                core_groups=value["core"].get("groups"),
                pins=pins,
                media={tier: _media(value["media"], tier) for tier in TIERS},
                modules=modules,
                panels=panels,
                subnet=read_subnet(
                    value, position, attached, models, _joins_pods(value, tiers, pins), problems
                ),
                pool=pool,
                gateway=gateway,
                source=value,
            )
        if name in fabrics and not fabrics[name].is_written:
            links += sum(len(item.ports) for item in attached)
        check_size(links, "links", value.where)
    return fabrics


def _check_keys(value: Value, topology: str | None, problems: Problems) -> None:
    needed, foreign = _KEYS.get(topology or "", ((), ()))
    for key in needed:
        if not value[key].given and not value[key].has_error:
            hint = _LEAF_EXAMPLE if key == "leaf" else ""
            problems.add(value.where, f"the topology `{topology}` needs `{key}`", hint)
    for key in foreign:
        if value.get(key):
            problems.add(
                value[key].where, f"`{key}` means nothing to the topology `{topology}`", "Remove it."
            )
    if topology == "dragonfly-plus" and (value.get("spine") == "none" or value["spine"]["up"].given):
        hint = "`groups` gives the spines of a group and the links between groups."
        problems.add(value["spine"].where, "Dragonfly+ has spines, and no cores above them", hint)


def _models(value: Value, tiers: Mapping[str, TierSpec], overrides: Mapping[str, Override]) -> SwitchModels:
    used = [tier.model for key, tier in tiers.items() if key != "core" or value["core"].given]
    others = (override.model for override in overrides.values() if override.model)
    return SwitchModels(used, [*(tier.model for tier in tiers.values()), *others])


def _joins_pods(value: Value, tiers: Mapping[str, TierSpec], pins: Sequence[Pin]) -> bool:
    """Whether this is a Dragonfly+, by name or by its written links. The subnet's defaults depend on that."""
    pods = {
        name: pod
        for tier in tiers.values()
        if tier.role == "spine"
        for name, pod in zip(tier.names, cycle(tier.pods), strict=False)
    }
    ends = ({pods.get(pin.a.device), pods.get(pin.b.device)} - {None} for pin in pins)
    return value.get("topology") == "dragonfly-plus" or any(len(joined) == 2 for joined in ends)


def _sides(value: Value, nodes: Value, claimed: dict[tuple[str, bool], str]) -> list[tuple[str, bool]]:
    """The groups that join the fabric, each with whether its storage ports do."""
    groups = nodes.data or {}
    explicit = value.get("topology") == "explicit"
    if value["attach"].has_error:
        raise InputError([])
    if explicit and not value["attach"].given:
        return [(group, storage) for group in groups for storage in (False, True)]
    sides: dict[tuple[str, bool], None] = {}
    written = [(item.data, item.where) for item in value["attach"].each()]
    for text, where in written or [(group, value.where) for group in groups]:
        group, _, side = text.partition(".")
        if nodes.has_error and group not in groups:
            raise InputError([])
        if group not in groups or side not in ("", "compute", "storage"):
            choices = [*groups, *(f"{group}.storage" for group in groups)]
            raise refusal(where, f"there is no node group {quoted(text)}", suggest_later(text, choices))
        key = (group, side == "storage")
        if key in sides or (key in claimed and not explicit):
            other = quoted(claimed.get(key, value.path[-1]))
            hint = f"A port joins one fabric. Give each fabric its own `attach`, such as `[{group}.storage]`."
            raise refusal(where, f"the ports of {quoted(text)} are attached to {other} already", hint)
        sides[key] = None
        claimed[key] = str(value.path[-1])
    return list(sides)


def _attached(
    value: Value, hosts: Mapping[str, HostSpec], sides: list[tuple[str, bool]]
) -> tuple[Attached, ...]:
    attached = []
    wanted = set(sides)
    for host in hosts.values():
        compute, storage = (host.group, False) in wanted, (host.group, True) in wanted
        ports = (host.model.compute if compute else ()) + (host.model.storage if storage else ())
        if ports:
            attached.append(Attached(host, ports))
        elif (compute or storage) and value["attach"].given:
            kind, other = ("storage", host.group) if storage else ("compute", f"{host.group}.storage")
            message = f"{quoted(host.group)} has no InfiniBand {kind} ports"
            raise refusal(value["attach"].where, message, f"Attach `{other}`, or give it such adapters.")
    return tuple(attached)


def _modules(value: Value, tier: str, catalog: Catalog) -> tuple[Module, ...]:
    own = value[tier] if isinstance(value.data, dict) else value
    return tuple(look_up(name, catalog.modules, "module") for name in own.each())


def _media(value: Value, tier: str) -> tuple[Medium, ...]:
    own = value[tier] if isinstance(value.data, dict) else value
    usual = (*FIXED_MEDIA, *OPTICAL_MEDIA)
    known = (*usual, UNKNOWN)
    for item in own.each():
        if item.data.lower() not in known:
            raise refusal(item.where, f"`media` cannot be {quoted(item.data)}", suggest(item.data, known))
    return tuple(item.data.lower() for item in own.each()) or usual


def _panels(fabric: Value, catalog: Catalog, spaced: Collection[str]) -> dict[str, PanelSpec]:
    value = fabric["panels"]
    tiers = dict(value.entries()) if isinstance(value.data, dict) else {v.data: v for v in value.each()}
    panels = {}
    for tier, item in tiers.items():
        if item.data is False:
            continue
        media = _media(fabric["media"], tier)
        if not set(media) & set(OPTICAL_MEDIA):
            hint = "Allow `multimode` or `single-mode` in `media`."
            raise refusal(item.where, f"the {tier} links pass through panels, so they need modules", hint)
        cords = [look_up(name, catalog.fibers, "fiber") for name in item["cord"].each()]
        trunks = [look_up(name, catalog.trunks, "trunk") for name in item["trunk"].each()]
        first = next(iter(catalog.panels.values()))
        model = look_up(item["model"], catalog.panels, "panel") if item["model"].given else first
        fitting = tuple(
            trunk
            for trunk in trunks or catalog.trunks.values()
            if trunk.connector == model.connector
            and trunk.connectors <= model.positions
            and trunk.medium in media
        )
        if not fitting:
            hint = f"It needs {model.connector} connectors, at most {model.positions}, and an allowed medium."
            raise refusal(item.where, f"no trunk fits the panel {quoted(model.name)}", hint)
        via = rack_names(item["via"], spaced)
        panels[tier] = PanelSpec(model, tuple(cords or catalog.fibers.values()), fitting, via, item.where)
    return panels


def _management(value: Value) -> tuple[IPv4Interface | None, str]:
    if not value["pool"].given:
        return None, ""
    pool = first_address(value["pool"], "10.0.0.0/24", "10.0.0.50/24")
    gateway = value.get("gateway", "")
    try:
        inside = not gateway or IPv4Address(gateway) in pool.network
    except ValueError:
        inside = False
    if not inside:
        raise refusal(value["gateway"].where, f"{quoted(gateway)} is not an address in {pool.network}")
    return pool, gateway
