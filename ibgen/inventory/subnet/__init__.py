"""Read a fabric's `subnet_manager`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ibgen.diagnostics import Problems, quoted, refusal, suggest
from ibgen.inventory.spec import Attached
from ibgen.inventory.subnet.options import check_undoing, read_options
from ibgen.inventory.subnet.tenants import Members, read_ipoib, read_partitions, read_qos
from ibgen.model.hardware import SwitchModel
from ibgen.model.subnet import DEFAULT_PREFIX, LANE_ENGINES, Ipoib, Subnet, needs_nvidia
from ibgen.model.words import listed
from ibgen.reading.document import Value

_ADAPTIVE_ENGINES = ("ar_updn", "ar_ftree", "ar_minhop", "dfp", "dfp2")
_ENGINES = {
    "upstream": ("ftree", "updn", "dnup", "minhop", "nue", "sssp", "dfsssp"),
    "nvidia": (*_ADAPTIVE_ENGINES, "ftree", "updn", "dnup", "minhop", "sssp", "dfsssp"),
}
_NVIDIA_FEATURES = ("adaptive_routing", "sharp", "congestion_control")


class SwitchModels(NamedTuple):
    #: Those of the tiers that the inventory asks for.
    used: Sequence[SwitchModel]
    #: With those that single switches may have. Only the plan shows which fabric these are in.
    possible: Sequence[SwitchModel]


def read_subnet(
    fabric: Value,
    position: int,
    attached: Sequence[Attached],
    models: SwitchModels,
    dragonfly: bool,
    problems: Problems,
) -> Subnet:
    """`position` says which fabric of the inventory this is, from 0."""
    value = fabric["subnet_manager"]
    embedded = value.get("embedded", False)
    used = models.used
    wants_nvidia = dragonfly or any(needs_nvidia(model.speeds[0]) for model in used)
    flavor = value.get("flavor", "nvidia" if wants_nvidia and not embedded else "upstream")
    nvidia = flavor == "nvidia" and not embedded
    fast = all(model.speeds[0].gbps >= 100 for model in used)
    members = Members(attached, flavor)
    ipoib = Ipoib(4096 if fast else 2048)
    subnet = Subnet(
        flavor=flavor,
        embedded=embedded,
        prefix=value.get("subnet_prefix", DEFAULT_PREFIX + position),
        lmc=value.get("lmc", 0),
        directory=value.get("directory", "").rstrip("/"),
        adaptive_routing=value.get("adaptive_routing", nvidia),
        sharp=value.get("sharp", nvidia and all(model.sharp for model in used)),
        congestion_control=value.get("congestion_control", False),
        options=read_options(value["options"], flavor, problems),
    )
    with problems.collect():
        subnet = replace(subnet, priorities=_priorities(value["priorities"], attached))
    with problems.collect():
        subnet = replace(subnet, routing=_routing(value, subnet))
        if subnet.routing:
            adaptive = subnet.routing[0] in _ADAPTIVE_ENGINES
            if value.get("adaptive_routing", adaptive) != adaptive:
                message = f"`adaptive_routing` contradicts the engine `{subnet.routing[0]}`"
                raise refusal(value["adaptive_routing"].where, message, "Remove it: the engine decides.")
            subnet = replace(subnet, adaptive_routing=adaptive)
    with problems.collect():
        subnet = replace(subnet, ipoib=read_ipoib(value["ipoib"], ipoib, members, members.names))
    partitions = read_partitions(fabric["partitions"], subnet.ipoib or ipoib, members, problems)
    qos = read_qos(value["qos"], [name for name, _ in fabric["partitions"].entries()], members, problems)
    subnet = replace(subnet, partitions=partitions, qos=qos)
    check_undoing(value["options"], bool(partitions), bool(qos), problems)
    if embedded:
        _check_embedded(fabric, attached, models.possible, dragonfly, problems)
    elif not nvidia:
        for key in filter(value.get, _NVIDIA_FEATURES):
            hint = "Remove it, or set `flavor: nvidia`."
            problems.add(value[key].where, f"stock OpenSM has no `{key}` for these switches", hint)
    if subnet.routing:
        assigns_lanes = not LANE_ENGINES.isdisjoint(subnet.routing)
    else:
        assigns_lanes = dragonfly and subnet.adaptive_routing
    if qos and assigns_lanes:
        hint = "Remove `qos`, or choose another engine with `routing`."
        problems.add(value["qos"].where, "this fabric's routing engine assigns virtual lanes itself", hint)
    return subnet


def _priorities(value: Value, attached: Sequence[Attached]) -> dict[str, int]:
    managers = [item.host.name for item in attached if item.host.role == "manager"]
    taken: dict[int, str] = {}
    for name, item in value.entries():
        if name not in managers:
            hint = suggest(name, managers) or "Attach a group that has `role: manager`."
            raise refusal(item.where, f"{quoted(name)} is not a manager of this fabric", hint)
        if taken.setdefault(item.data, name) != name:
            message = f"{name} and {taken[item.data]} both have priority {item.data}"
            raise refusal(item.where, message, "Give the master the highest, and each standby its own.")
    # Those left out rank below those given, so naming the master is enough.
    free = iter(range(min(taken, default=16) - 1, -1, -1))
    return {name: value.data[name] if value[name].given else next(free, 0) for name in managers}


def _routing(manager: Value, subnet: Subnet) -> tuple[str, ...]:
    value, known = manager["routing"], _ENGINES[subnet.flavor]
    engines = [word for item in value.each() for word in item.data.lower().replace(",", " ").split()]
    engines = [engine for engine in dict.fromkeys(engines) if engine != "no_fallback"]
    for engine in engines:
        if engine not in known:
            other = next((flavor for flavor, names in _ENGINES.items() if engine in names), None)
            hint = f"It needs `flavor: {other}`." if other else suggest(engine, known)
            raise refusal(
                value.where, f"{quoted(engine)} is not an engine of the {subnet.flavor} flavor", hint
            )
        if engine.endswith("ftree") and subnet.lmc:
            raise refusal(value.where, f"`{engine}` cannot route with `lmc` above 0", "Use `updn`.")
    return tuple(engines)


def _check_embedded(
    fabric: Value,
    attached: Sequence[Attached],
    models: Sequence[SwitchModel],
    dragonfly: bool,
    problems: Problems,
) -> None:
    value = fabric["subnet_manager"]
    where = value["embedded"].where
    instead = "Remove `embedded`, and attach a group that has `role: manager`."
    if not any(model.embedded_sm_nodes for model in models):
        managed = "Give one switch a managed `model` under `devices`, if one has the same ports. Or else:"
        titles = listed(dict.fromkeys(model.title for model in models), last="or")
        problems.add(
            where, f"ibgen knows of no embedded subnet manager on a {titles}", f"{managed} {instead}"
        )
    if dragonfly:
        problems.add(where, "the embedded subnet manager cannot route Dragonfly+", instead)
    if managers := [item.host.name for item in attached if item.host.role == "manager"]:
        message = f"the embedded subnet manager would compete with {listed(managers, 4)}"
        problems.add(where, message, "Remove `embedded`, or the group's `role: manager`.")
    for key in filter(value.get, _NVIDIA_FEATURES):
        problems.add(value[key].where, f"the embedded subnet manager has no `{key}`", instead)
    unwritten = [value[key] for key in ("routing", "lmc", "ipoib", "qos", "options", "subnet_prefix")]
    for item in (fabric["partitions"], *unwritten):
        if item.given:
            message = f"ibgen cannot set `{item.path[-1]}` on the embedded subnet manager"
            problems.add(item.where, message, instead)
