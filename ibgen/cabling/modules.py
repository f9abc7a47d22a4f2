"""Which modules a cage may take: those that `modules` names for its tier, or else the catalog's."""

from collections.abc import Iterable, Iterator, Sequence

from ibgen.cabling.joints import Joint
from ibgen.catalog.loader import load_catalog
from ibgen.diagnostics import Problems, quoted
from ibgen.inventory.spec import FabricSpec
from ibgen.model.hardware import CageType, Catalog, Module
from ibgen.model.kinds import TIERS, Tier
from ibgen.model.notices import Where
from ibgen.model.words import listed

#: The name of a cage's type, and of the speed of its links.
CageKind = tuple[str, str]
#: A module for each kind of cage, all of one optical type.
ModuleSet = dict[CageKind, Module]


class ModuleSets:
    def __init__(self, catalog: Catalog, specs: Iterable[FabricSpec]) -> None:
        self._catalog = catalog
        # A user's module comes first everywhere, unless the inventory says where it is meant to go.
        named = {m.name.lower() for spec in specs for modules in spec.modules.values() for m in modules}
        self._fallbacks = named - load_catalog().modules.keys()
        self._fallbacks |= {key for key, module in catalog.modules.items() if module.fallback}
        self._found: dict[tuple[str, frozenset[CageKind], tuple[str, ...], bool], list[ModuleSet]] = {}

    def of(
        self, medium: str, kinds: frozenset[CageKind], named: tuple[str, ...], fallback: bool
    ) -> list[ModuleSet]:
        """Shortest reach first."""
        key = (medium, kinds, named, fallback)
        if key not in self._found:
            allowed = {kind: self.allowed(kind, named, fallback) for kind in kinds}
            modules = [module for module in self._catalog.modules.values() if module.medium == medium]
            sets = []
            for like in sorted(modules, key=_reach_m):
                chosen = {}
                for kind in kinds:
                    if family := [m for m in allowed[kind] if mates(m, like)]:
                        longest = sorted(family, key=_reach_m)[-1]
                        chosen[kind] = next((m for m in family if _reach_m(m) >= _reach_m(like)), longest)
                if len(chosen) == len(kinds) and chosen not in sets:
                    sets.append(chosen)
            self._found[key] = sets
        return self._found[key]

    def allowed(self, kind: CageKind, named: tuple[str, ...], fallback: bool) -> list[Module]:
        """The modules for one kind of cage, in the order of preference."""
        cage_type = self._catalog.cage_types[kind[0].lower()]
        fitting = {key: m for key, m in self._catalog.modules.items() if fits(m, cage_type, kind[1])}
        if wanted := [fitting[key] for key in named if key in fitting]:
            return wanted
        usual: list[Module] = []
        others: list[Module] = []
        for module in sorted(fitting.values(), key=_reach_m):
            if module.name.lower() in self._fallbacks or module.shell in cage_type.fallback_shells:
                others.append(module)
            else:
                usual.append(module)
        return usual + others if fallback else usual


def named_for(spec: FabricSpec, joints: Sequence[Joint]) -> tuple[str, ...]:
    """The catalog's keys of the modules that are named for these links."""
    if not any(spec.modules.values()):
        return ()
    tiers = dict.fromkeys(joint.wire.tier for joint in joints)
    return tuple(module.name.lower() for tier in tiers for module in spec.modules[tier])


def written(spec: FabricSpec) -> Iterator[tuple[Module, tuple[Tier, ...], Where]]:
    """Each name under `modules`, with the tiers that it is written for and its line."""
    value = spec.source["modules"]
    if isinstance(value.data, dict):
        for tier in TIERS:
            for module, item in zip(spec.modules[tier], value[tier].each(), strict=True):
                yield module, (tier,), item.where
    else:
        for module, item in zip(spec.modules[TIERS[0]], value.each(), strict=True):
            yield module, TIERS, item.where


def check_named(spec: FabricSpec, joints: Sequence[Joint], catalog: Catalog, problems: Problems) -> None:
    """Refuse a named module that fits no cage of its links."""
    if not any(spec.modules.values()):
        return
    cages = dict.fromkeys((j.wire.tier, s.cage_type, j.wire.speed.name) for j in joints for s in j.sides)
    for module, tiers, where in written(spec):
        own = dict.fromkeys((cage_type, speed) for tier, cage_type, speed in cages if tier in tiers)
        if own and not any(fits(module, *cage) for cage in own):
            links = f"the {tiers[0]} links" if len(tiers) == 1 else f"the fabric `{spec.name}`"
            speeds = listed((speed.name for speed in module.speeds), last="or")
            found = listed(f"{cage_type.title} at {speed}" for cage_type, speed in own)
            problems.add(
                where,
                f"the module {quoted(module.name)} fits no cage of {links}",
                f"It is a {catalog.shells[module.shell]} for {speeds}, and the cages are {found}."
                " `ibgen catalog modules` lists the others.",
            )


def mates(a: Module, b: Module) -> bool:
    return (a.medium, a.connector, a.polish) == (b.medium, b.connector, b.polish)


def fits(module: Module, cage: CageType, speed: str) -> bool:
    return (
        module.shell in cage.shells
        and module.ports == cage.ports
        and any(s.name == speed for s in module.speeds)
    )


def _reach_m(module: Module) -> float:
    return max(module.reach_m.values())
