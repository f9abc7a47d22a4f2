"""Make the switches and wires of a structure."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ibgen.diagnostics import Problems, refusal
from ibgen.inventory.spec import FabricSpec, Override, TierSpec
from ibgen.model.hardware import Speed, SwitchModel
from ibgen.model.kinds import Tier
from ibgen.model.names import rack_word
from ibgen.model.notices import Where
from ibgen.model.structure import Mesh, SwitchGroup
from ibgen.model.words import listed
from ibgen.topology.design import Blueprint, Design, Wire, is_split
from ibgen.topology.naming import chassis_of, letter_of


def expand_switches(
    spec: FabricSpec, groups: Iterable[SwitchGroup], overrides: Mapping[str, Override]
) -> dict[str, Blueprint]:
    switches: dict[str, Blueprint] = {}
    in_role: Counter[str] = Counter()
    in_stem: Counter[str] = Counter()
    for group in groups:
        tier = spec.tiers[group.tier_key]
        stem = "-".join(filter(None, (spec.name, tier.key, rack_word(group.station.rack))))
        for name in group.names:
            if name in switches:
                hint = "Give each tier and group its own names, and use {index} in a pattern."
                raise refusal(tier.names_where, f"two switches would be `{name}`", hint)
            in_role[tier.role] += 1
            in_stem[stem] += 1
            switches[name] = Blueprint(
                name=name,
                fabric=spec.name,
                tier=tier,
                index=in_role[tier.role],
                station=group.station,
                letter=letter_of(tier, in_stem[stem]),
                chassis=chassis_of(stem, tier, in_stem[stem], name),
                phase=group.phase,
                up_cages=group.up_cages,
            )
    return _with_own_models(switches, overrides)


def expand_wires(meshes: Iterable[Mesh], switches: Mapping[str, Blueprint]) -> list[Wire]:
    wires = []
    for mesh in meshes:
        for a, b, count in mesh.pairs():
            wires += [switch_wire(mesh.tier, mesh.speed, switches[a], switches[b])] * count
    return wires


def switch_wire(tier: Tier, speed: Speed, a: Blueprint, b: Blueprint) -> Wire:
    rail = None if tier == "global" else a.station.rail
    return Wire(tier, rail, speed, a.name, b.name, max(a.phase, b.phase))


def check_own_models(design: Design, overrides: Mapping[str, Override]) -> None:
    """A switch of another model must run the links that its tier's model was given."""
    switches = design.switches
    own = {name: item for name, item in overrides.items() if item.model and name in switches}
    if not own:
        return
    problems = Problems()
    usual = {name: design.structure.group_of[name].model for name in own}
    for wire in design.wires:
        for name in own.keys() & {wire.a, wire.b}:
            model = switches[name].tier.model
            if wire.speed not in (model.split_speeds if is_split(usual[name], wire.speed) else model.speeds):
                message = f"a {model.title} cannot run the {wire.speed.name} links of {name}"
                hint = "For leaves of another speed, use `leaf_groups`."
                problems.add(own[name].source["model"].where, message, hint)
    problems.raise_any()


def _with_own_models(
    switches: dict[str, Blueprint], overrides: Mapping[str, Override]
) -> dict[str, Blueprint]:
    """A model is that of the whole chassis."""
    tiers: dict[str, TierSpec] = {}
    for name, override in overrides.items():
        if override.model and (switch := switches.get(name)):
            where = override.source["model"].where
            tier = _with_model(switch.tier, override.model, name, where)
            if tiers.setdefault(switch.chassis, tier).model != tier.model:
                message = f"{name} shares its chassis with a {tiers[switch.chassis].model.title}"
                raise refusal(where, message, "Give `model` for one switch of the chassis.")
    return {
        name: replace(switch, tier=tiers[switch.chassis]) if switch.chassis in tiers else switch
        for name, switch in switches.items()
    }


def _with_model(tier: TierSpec, model: SwitchModel, name: str, where: Where) -> TierSpec:
    if _front_panel(model) != _front_panel(tier.model):
        message = f"a {model.title} does not have the ports of the {tier.model.title} that {name} would be"
        has, needs = (f"{m.cages} {m.cage_type.title} cages" for m in (model, tier.model))
        hint = f"It has {has} for {needs}. " if has != needs else ""
        raise refusal(where, message, f"{hint}For leaves of another model, use `leaf_groups`.")
    if tier.airflow not in model.parts:
        hint = f"It comes as {listed(model.parts, last='or')}. Give the tier that `airflow`."
        raise refusal(where, f"no {model.title} has the {tier.airflow} airflow of its tier", hint)
    return replace(tier, model=model)


def _front_panel(model: SwitchModel) -> tuple[object, ...]:
    return model.cages, model.cage_type, model.letters, model.port_pattern, model.management_port
