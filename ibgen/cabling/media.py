"""Choose the medium and the parts of every link.

Links that share a cage at either end, or a trunk, form a set with one medium.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache

from ibgen.cabling.fixed import FixedCables, stars
from ibgen.cabling.joints import Choice, Joint, Piece
from ibgen.cabling.light import Check, Fault
from ibgen.cabling.modules import ModuleSets, check_named, named_for
from ibgen.cabling.optics import Attempt, Optics
from ibgen.cabling.withdrawn import Withdrawn
from ibgen.diagnostics import Problem, Problems
from ibgen.inventory.spec import FabricSpec
from ibgen.model.grouping import grouped
from ibgen.model.hardware import FIXED_MEDIA, OPTICAL_MEDIA, UNKNOWN, Catalog, FixedCable, Stocked
from ibgen.model.issued import Issued
from ibgen.model.kinds import TIERS, Medium
from ibgen.model.words import counted, figure, listed


def choose_parts(
    fabrics: Sequence[tuple[FabricSpec, Sequence[Joint]]], catalog: Catalog, lock: Issued
) -> list[Choice]:
    chooser = Chooser(catalog, [spec for spec, _ in fabrics], lock)
    choices = []
    problems = Problems()
    for spec, joints in fabrics:
        check_named(spec, joints, catalog, problems)
    problems.raise_any()
    for spec, joints in fabrics:
        failed: defaultdict[Hashable, list[tuple[float, int, Problem]]] = defaultdict(list)
        for members in _sets(joints):
            if choice := chooser.choose(spec, members):
                choices.append(choice)
            else:
                kind, length_m, problem = chooser.explain(spec, members)
                failed[members[0].wire.tier, kind].append((length_m, len(members), problem))
        for found in failed.values():
            _, _, worst = max(found, key=lambda item: item[0])
            others = sum(links for _, links, _ in found) - 1
            more = f" This concerns {counted(others, 'more link')}." if others else ""
            problems.add(worst.where, worst.message, worst.hint + more)
    problems.raise_any()
    return choices


def _sets(joints: Sequence[Joint]) -> Iterable[list[Joint]]:
    """In the order of the links. Each link points to an earlier one of its set, and the first to itself."""
    earlier = list(range(len(joints)))

    def first(index: int) -> int:
        while earlier[index] != index:
            earlier[index] = earlier[earlier[index]]
            index = earlier[index]
        return index

    user: dict[Hashable, int] = {}
    for index, joint in enumerate(joints):
        a, b = joint.sides
        own = index
        for shared in (a.cage, b.cage, *joint.path):
            if (other := user.setdefault(shared, index)) != index:
                theirs = first(other)
                earlier[own] = earlier[theirs] = own = own if own < theirs else theirs
    for index, other in enumerate(earlier):
        earlier[index] = earlier[other]
    return grouped(zip(earlier, joints, strict=True)).values()


class Chooser:
    def __init__(self, catalog: Catalog, specs: Sequence[FabricSpec], lock: Issued) -> None:
        self._lock = lock
        withdrawn = Withdrawn(catalog, lock)
        self._fixed = FixedCables(catalog, withdrawn)
        self._optics = Optics(catalog, ModuleSets(catalog, specs), lock, withdrawn)

    def choose(self, spec: FabricSpec, joints: Sequence[Joint]) -> Choice | None:
        """Issued parts first, then an exact fit, then a splitter with a leg to spare, and last a fallback."""
        media = _allowed(spec, joints)
        if spec.is_written and _mixed_cage(joints):
            return _unknown(joints) if UNKNOWN in media else None
        shapes = stars(joints) if self._fixed.may_reach(joints[0]) else []
        if not shapes:
            media = _without_fixed(media)
        attempts = _attempts(media)
        if self._lock.links:
            issued = Counter[Medium]()
            for joint in joints:
                if joint.issued_link and joint.issued_link.medium in media:
                    issued[joint.issued_link.medium] += len(joints) if joint.stays else 1
            kept = (Attempt(medium, keep=True, fallback=False) for medium, _ in issued.most_common())
            attempts = (*kept, *attempts)
        named = named_for(spec, joints)
        likeness = None
        for attempt in attempts:
            medium, spare, keep, fallback = attempt
            if medium == UNKNOWN:
                return _unknown(joints)
            if medium in OPTICAL_MEDIA:
                likeness = likeness or self._optics.likeness(joints)
                choice = self._optics.choose(attempt, joints, named, likeness)
            else:
                cables = (self._lock.cables.get(joint.issued_cable(0)) for joint in joints if keep)
                parts = {cable.part if cable else "" for cable in cables}
                choice = self._fixed.choose(medium, joints, shapes, spare, parts, fallback or keep)
            if choice:
                return choice
        return None

    def explain(self, spec: FabricSpec, joints: Sequence[Joint]) -> tuple[str, float, Problem]:
        """The kind of failure, the length to rank it by, and the error."""
        media = _allowed(spec, joints)
        joint = max(joints, key=lambda joint: joint.run.length_m)
        source = spec.source["panels" if joint.path else "media"]
        where = source.where if source.given else joint.wire.pinned_at or spec.source.where
        if mixed := _mixed_cage(joints):
            message = f"the cage of {mixed[0]} would hold links of two speeds, or a split and a whole port"
            hint = "A cage takes one plug. Move a link, or allow the medium `unknown`."
            return "mixed", 0, Problem(mixed[1].wire.pinned_at or where, message, hint)
        named = named_for(spec, joints)
        faults = self._faults(joints, media, named)
        others = [medium for medium in (*FIXED_MEDIA, *OPTICAL_MEDIA) if medium not in media]
        serving = [medium for medium in others if self._serves(medium, joints, named)]
        advice = f"Allow `{serving[0]}` in `media`" if serving else ""
        if named and not set(serving) & set(OPTICAL_MEDIA) and (lacking := self._lacking(spec, joints)):
            advice = f"Add {listed(lacking)} to `modules`"
            value = spec.source["modules"]
            where = (value[joint.wire.tier] if value[joint.wire.tier].given else value).where
        advice = advice or self._narrower_head(joints, media)
        if not faults:
            a, b = joint.sides
            message = (
                f"no {listed(media, last='or') or 'allowed'} part joins {a} ({a.cage_type.title}) to {b}"
                f" ({b.cage_type.title}) at {joint.wire.speed.name}"
            )
            if named:
                message += " with the named modules"
            if len(joints) > 1:
                message += f", in a set of {len(joints)} links that share cages"
            hint = advice or "Choose other adapters or switches, or add the part in a `catalog` file"
            return (
                f"{a.cage_type.name} {b.cage_type.name}",
                joint.run.length_m,
                Problem(where, message, f"{hint}."),
            )
        fault, joint, medium = max(faults, key=lambda item: (item[0][:2], item[1].run.length_m))
        runs = [hop.run for hop in joint.path] or [joint.run]
        length_m = sum(run.length_m for run in runs)
        link = f"{joint.sides[0]} to {joint.sides[1]} runs {figure(length_m)} m"
        cause = fault.text or f"the longest reach on offer is {figure(fault.reach_m)} m"
        closer = "move the racks closer"
        if joint.racks[0] == joint.racks[1]:
            closer = "stand the switch nearer with `rack` and `u` under `devices`"
        hint = f"{advice or 'Add a longer part in a `catalog` file'}, or {closer}."
        if fault.check != Check.REACH:
            hint = "Choose other parts under `panels`."
        elif not joint.path:
            hint += f" The run is {joint.run.explain()}."
        if fault.check == Check.REACH and any(not m.exact for run in runs for m in run.measured):
            hint += " A run of `site.runs` that is surveyed takes `exact: true`, and then gets no slack."
        return "reach", length_m, Problem(where, f"{link}, and {cause} ({medium})", hint)

    def _lacking(self, spec: FabricSpec, joints: Sequence[Joint]) -> list[str]:
        """The modules that would serve, and that the named ones keep out of their cages."""
        named = [module for tier in {joint.wire.tier for joint in joints} for module in spec.modules[tier]]
        shells = {module.shell for module in named}
        free = self.choose(replace(spec, modules=dict.fromkeys(TIERS, ())), joints)
        modules = free.modules.values() if free else ()
        return sorted({f"`{m.name}`" for m in modules if m.shell in shells and m not in named})

    def _narrower_head(self, joints: Sequence[Joint], media: Sequence[Medium]) -> str:
        """Advice, where a cable would reach if the cage's second port were empty."""
        first = [joint for joint in joints if joint.sides[1].port == 1]
        if not first or len(first) == len(joints) or first[0].wire.tier != "node-leaf":
            return ""
        for medium in media:
            choice = self._fixed.choose(medium, first, stars(first), True)
            cable = choice.pieces[0].entry if choice else None
            if isinstance(cable, FixedCable) and cable.head_ports:
                advice = "Put nodes only on the first port of each cage, with `leaf.ports.down`"
                return f"{advice}, so that {cable.name} serves"
        return ""

    def _faults(
        self, joints: Sequence[Joint], media: Sequence[Medium], named: tuple[str, ...]
    ) -> list[tuple[Fault, Joint, Medium]]:
        found = []
        for medium in media:
            faults = self._optics.faults(medium, joints, named) if medium in OPTICAL_MEDIA else []
            for star in stars(joints):
                if menu := self._fixed.menu(medium, star):
                    faults += [(Fault(Check.REACH, menu[-1][1].length_m, ""), joint) for joint in joints]
            found += [(fault, joint, medium) for fault, joint in faults]
        return found

    def _serves(self, medium: Medium, joints: Sequence[Joint], named: tuple[str, ...]) -> bool:
        if medium in OPTICAL_MEDIA:
            return bool(self._optics.choose(Attempt(medium), joints, named))
        return bool(self._fixed.choose(medium, joints, stars(joints), True))


@cache
def _attempts(media: tuple[Medium, ...]) -> tuple[Attempt, ...]:
    return tuple(
        Attempt(medium, spare, fallback=fallback)
        for fallback in (False, True)
        for spare in (False, True)
        for medium in media
    )


@cache
def _without_fixed(media: tuple[Medium, ...]) -> tuple[Medium, ...]:
    return tuple(medium for medium in media if medium not in FIXED_MEDIA)


def _allowed(spec: FabricSpec, joints: Sequence[Joint]) -> tuple[Medium, ...]:
    """A tier with panels uses modules, also within a rack, so that it has one kind of part."""
    media = spec.media[joints[0].wire.tier]
    if len(joints) == 1 and not spec.panels:
        return media
    tiers = {joint.wire.tier for joint in joints}
    if len(tiers) > 1:
        media = tuple(medium for medium in media if all(medium in spec.media[tier] for tier in tiers))
    if tiers.isdisjoint(spec.panels):
        return media
    return tuple(medium for medium in media if medium in OPTICAL_MEDIA)


def _mixed_cage(joints: Sequence[Joint]) -> tuple[str, Joint] | None:
    uses: dict[Hashable, tuple[str, bool]] = {}
    for joint in joints:
        for side in joint.sides:
            use = (joint.wire.speed.name, side.half > 0)
            if uses.setdefault(side.cage, use) != use:
                return str(side), joint
    return None


def _unknown(joints: Sequence[Joint]) -> Choice:
    pieces = [Piece("direct", None, Stocked(0, UNKNOWN), joint.run, ((0, joint),)) for joint in joints]
    return Choice(UNKNOWN, joints, pieces, {}, {})
