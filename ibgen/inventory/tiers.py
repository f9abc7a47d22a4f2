"""Read the switches of a fabric."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from ibgen.diagnostics import InputError, Problems, quoted, refusal
from ibgen.inventory.limits import check_size
from ibgen.inventory.names import distinct_names, find_model
from ibgen.inventory.ports import socket_list
from ibgen.inventory.racks import read_racking
from ibgen.inventory.spec import TierSpec
from ibgen.model.hardware import Catalog, Socket, SwitchModel
from ibgen.model.kinds import SWITCH_ROLES, SwitchRole
from ibgen.model.words import counted, listed
from ibgen.reading.document import Value


def read_tiers(
    fabric: Value, catalog: Catalog, spaced: Collection[str], problems: Problems
) -> dict[str, TierSpec]:
    """The leaf, spine and core tiers and those of each leaf group, whether or not they will be needed."""
    tiers: dict[str, TierSpec] = {}
    model, airflow = None, ""
    for role in SWITCH_ROLES:
        value = fabric[role]
        with problems.collect():
            if value["model"].given or role == "leaf":
                model = None  # after a bad model, the tiers above must not inherit an earlier one
                model = find_model(value, catalog.switches, "InfiniBand switch", catalog)
            if model:
                tiers[role] = _tier(value, role, role, model, spaced, airflow)
                airflow = value.get("airflow", airflow)
    if len(tiers) < len(SWITCH_ROLES):
        raise InputError([])
    names = Counter(name.lower() for name, _ in fabric["leaf_groups"].entries())
    for name, value in fabric["leaf_groups"].entries():
        if names[name.lower()] > 1:
            problems.add(value.where, "two leaf groups differ only in letter case", "Rename one.")
        with problems.collect():
            model = tiers["leaf"].model
            if value["model"].given:
                model = find_model(value, catalog.switches, "InfiniBand switch", catalog)
            leaf = _tier(
                value, tier_key("leaf", name), "leaf", model, spaced, fabric["leaf"].get("airflow", "")
            )
            listed_names, pattern = _names(value["spine_names"])
            spine = replace(
                tiers["spine"],
                key=tier_key("spine", name),
                names=listed_names,
                pattern=pattern,
                names_where=value["spine_names"].where,
            )
            tiers |= {leaf.key: leaf, spine.key: spine}
    return tiers


def tier_key(role: SwitchRole, leaf_group: str) -> str:
    return f"{role}-{leaf_group}" if leaf_group else role


def read_switch_groups(
    fabric: Value, catalog: Catalog, spaced: Collection[str], problems: Problems
) -> dict[str, TierSpec]:
    """The `switches` of an explicit fabric."""
    groups = {}
    for name, value in fabric["switches"].entries():
        with problems.collect():
            model = find_model(value, catalog.switches, "InfiniBand switch", catalog)
            tier = _tier(value, name, value.get("role", "leaf"), model, spaced)
            groups[name] = _with_rails_pods_and_phases(tier)
            if groups[name].pattern:
                raise refusal(value["names"].where, "an explicit fabric needs a range here, not a pattern")
        check_size(sum(len(group.names) for group in groups.values()), "switches", value.where)
    return groups


def _with_rails_pods_and_phases(tier: TierSpec) -> TierSpec:
    value = tier.source
    for key in ("rail", "pod", "phase"):
        if (count := len(value[key].each())) and len(tier.names) % count:
            message = f"`{key}` has {counted(count, 'value')} for {counted(len(tier.names), 'switch')}"
            raise refusal(
                value[key].where, message, "Give one value, one for each name, or a list that repeats."
            )
    if tier.role == "core" and value["pod"].given:
        raise refusal(value["pod"].where, "a core joins pods, and is in none", "Remove `pod`.")
    return replace(
        tier,
        rails=tuple(map(_rails, value["rail"].each())),
        pods=tuple(item.data for item in value["pod"].each()),
        phases=tuple(item.data for item in value["phase"].each()),
    )


def _rails(value: Value) -> tuple[int, ...]:
    first, _, last = str(value.data).partition("-")
    if not (rails := tuple(range(int(first), int(last or first) + 1))):
        raise refusal(value.where, f"{quoted(value.data)} spans no rail", "Write the lower rail first.")
    return rails


def _names(value: Value) -> tuple[tuple[str, ...], str]:
    """A name for each switch, or else a pattern."""
    if isinstance(value.data, str) and "{" in value.data:
        return (), value.data
    return distinct_names(value), ""


def _tier(
    value: Value,
    key: str,
    role: SwitchRole,
    model: SwitchModel,
    spaced: Collection[str],
    airflow_below: str = "",
) -> TierSpec:
    written_airflow = value.get("airflow", airflow_below if airflow_below in model.parts else "")
    airflow = written_airflow or next(iter(model.parts))
    if airflow not in model.parts:
        hint = f"It comes as {listed(model.parts, last='or')}."
        raise refusal(value["airflow"].where, f"no {model.title} has {airflow} airflow", hint)
    names, pattern = _names(value["names"])
    down, up = (_ports(model, value["ports"][side]) for side in ("down", "up"))
    if twice := [socket for socket, count in Counter((*down, *up)).items() if count > 1]:
        label = model.port_label(twice[0], model.letters[0])
        raise refusal(value["ports"].where, f"port {quoted(label)} is listed twice")
    if both := {socket.cage for socket in down} & {socket.cage for socket in up}:
        hint = "A cage takes one plug, so two tiers never share one."
        raise refusal(value["ports"].where, f"cage {min(both)} would face both down and up", hint)
    return TierSpec(
        key=key,
        role=role,
        model=model,
        count=value.get("count"),
        names=names,
        pattern=pattern,
        names_where=value["names"].where,
        down_ports=down,
        up_ports=up,
        airflow=airflow,
        written_airflow=written_airflow,
        face=value.get("face"),
        racking=read_racking(value, spaced),
        source=value,
    )


def _ports(model: SwitchModel, value: Value) -> tuple[Socket, ...]:
    sockets = socket_list(model, model.letters[0], value)
    if any(socket.half for socket in sockets):
        raise refusal(value.where, "`ports` lists whole ports", "ibgen splits them where the nodes need it.")
    if model.management_socket in sockets:
        raise refusal(
            value.where, "`ports` lists data ports", "A manager takes the management port by itself."
        )
    return tuple(sockets)
