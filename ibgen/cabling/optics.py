"""Choose modules, and the fibers between them."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from ibgen.cabling.joints import CageName, Choice, Joint, Piece, Side, ends_together
from ibgen.cabling.light import Check, Fault, fibers_for, judge
from ibgen.cabling.modules import CageKind, ModuleSets, fits, mates
from ibgen.cabling.patched import Paths
from ibgen.cabling.withdrawn import Withdrawn
from ibgen.model.hardware import Catalog, Fiber, FixedCable, Module, Stocked
from ibgen.model.issued import Issued
from ibgen.model.kinds import Medium
from ibgen.model.wiring import Budget, PortName

_Modules = Mapping[CageName, Module]
#: The parts of a link with a fiber of its own: its two modules, that fiber, and their budget.
_Straight = tuple[Module, Module, FixedCable | Fiber | None, Stocked, Budget]


class Attempt(NamedTuple):
    """One way to look for the parts of a set of links."""

    medium: Medium
    #: A splitter need not fit exactly.
    spare: bool = True
    #: Issued parts come first.
    keep: bool = False
    #: The catalog's fallbacks may be chosen.
    fallback: bool = True


class Optics:
    def __init__(self, catalog: Catalog, sets: ModuleSets, lock: Issued, withdrawn: Withdrawn) -> None:
        self._withdrawn = withdrawn
        self._catalog = catalog
        self._lock = lock
        self._issued: dict[PortName, str] = {}
        for link in lock.links.values():
            self._issued |= {link.a: link.a_module, link.b: link.b_module}
        self._sets = sets
        self._paths = Paths(catalog.grades, lock, withdrawn)
        self._menus: dict[tuple[str, str, int], list[tuple[Fiber, Stocked, Budget]]] = {}
        #: Empty where no parts serve.
        self._precedents: dict[Hashable, list[_Straight]] = {}
        self._lengths_m = sorted({s.length_m for fiber in catalog.fibers.values() for s in fiber.lengths})

    def choose(
        self, attempt: Attempt, joints: Sequence[Joint], named: tuple[str, ...], likeness: Hashable = None
    ) -> Choice | None:
        """`named` has the catalog's keys of the modules that the inventory names for these links."""
        if attempt.keep or not likeness:
            return self._choose(attempt, joints, named, [])
        key = (attempt, named, likeness)
        if (precedent := self._precedents.get(key)) is None:
            choice = self._choose(attempt, joints, named, [])
            precedent = self._precedents[key] = _straight_parts(choice) if choice else []
        return _repeated(attempt.medium, joints, precedent) if precedent else None

    def faults(
        self, medium: Medium, joints: Sequence[Joint], named: tuple[str, ...]
    ) -> list[tuple[Fault, Joint]]:
        """Why the parts that were tried do not serve."""
        faults: list[tuple[Fault, Joint]] = []
        self._choose(Attempt(medium), joints, named, faults)
        return faults

    def likeness(self, joints: Sequence[Joint]) -> Hashable:
        """All that new parts depend on, where each link has a fiber of its own. Otherwise it is empty.

        Thousands of sets differ only in their ports, and in runs that the same lengths of fiber reach.
        """
        facts: list[object] = []
        for joint in joints:
            a, b = joint.sides
            if joint.path or a.half or b.half:
                return ()
            too_short = bisect_left(self._lengths_m, joint.run.length_m)
            facts += (a.cage_type.name, b.cage_type.name, joint.wire.speed.name, too_short)
        return tuple(facts)

    def _choose(
        self,
        attempt: Attempt,
        joints: Sequence[Joint],
        named: tuple[str, ...],
        faults: list[tuple[Fault, Joint]],
    ) -> Choice | None:
        medium, spare, keep, fallback = attempt
        kinds = {side.cage: (side.cage_type.name, j.wire.speed.name) for j in joints for side in j.sides}
        patched = [joint for joint in joints if joint.path]
        options: Iterable[_Modules] = self._options(medium, kinds, named, fallback)
        if keep:
            options = chain(self._with_issued(medium, kinds, named, joints), options)
        for modules in options:
            choice = Choice(medium, joints, [], modules, {})
            for group in _by_fiber(joints):
                if not self._direct(group, choice, spare, keep, faults):
                    break
            else:
                if not patched or self._paths.choose(patched, choice, keep, faults):
                    return choice
        return None

    def _options(
        self, medium: Medium, kinds: Mapping[CageName, CageKind], named: tuple[str, ...], fallback: bool
    ) -> Iterator[_Modules]:
        for chosen in self._sets.of(medium, frozenset(kinds.values()), named, fallback):
            yield {cage: chosen[kind] for cage, kind in kinds.items()}

    def _with_issued(
        self,
        medium: Medium,
        kinds: Mapping[CageName, CageKind],
        named: tuple[str, ...],
        joints: Sequence[Joint],
    ) -> Iterator[_Modules]:
        """An issued module stays, unless `modules` names only others for its cage."""
        issued = {
            side.cage: module
            for joint in joints
            for side in joint.sides
            if (module := self._issued_module(joint, side))
            and fits(module, side.cage_type, joint.wire.speed.name)
            and (not named or module in self._sets.allowed(kinds[side.cage], named, True))
        }
        if issued:
            for modules in self._options(medium, kinds, named, True):
                if all(mates(module, modules[cage]) for cage, module in issued.items()):
                    yield {**modules, **issued}

    def _issued_module(self, joint: Joint, side: Side) -> Module | None:
        name = self._issued.get(side.name, "")
        return self._catalog.modules.get(name.lower()) or self._withdrawn.module(name, joint, side)

    def _withdrawn_fibers(
        self, joints: Sequence[Joint], choice: Choice, ends: tuple[Module, Module], legs: int
    ) -> Iterator[tuple[Fiber, Stocked, Budget]]:
        fibers = fibers_for(self._catalog.fibers.values(), ends[0], legs)
        for strand in self._withdrawn.stock(fibers, joints, 0, choice.modules):
            if isinstance(budget := judge(ends, [strand], None, self._catalog.grades), Budget):
                yield *strand, budget

    def _menu(self, ends: tuple[Module, Module], legs: int) -> list[tuple[Fiber, Stocked, Budget]]:
        """The fibers that work between two modules, shortest first."""
        key = (ends[0].name, ends[1].name, legs)
        if key not in self._menus:
            fibers = fibers_for(self._catalog.fibers.values(), ends[0], legs)
            strands = sorted(((f, s) for f in fibers for s in f.lengths), key=lambda item: item[1].length_m)
            judged = ((strand, judge(ends, [strand], None, self._catalog.grades)) for strand in strands)
            self._menus[key] = [(*s, budget) for s, budget in judged if isinstance(budget, Budget)]
        return self._menus[key]

    def _direct(
        self,
        joints: Sequence[Joint],
        choice: Choice,
        spare: bool,
        keep: bool,
        faults: list[tuple[Fault, Joint]],
    ) -> bool:
        """One fiber: a straight one, or the splitter of a split port."""
        far = max(joints, key=lambda joint: joint.run.length_m) if len(joints) > 1 else joints[0]
        a, b = far.sides
        legs = 2 if a.half or b.half else 1
        if (a.half and b.half) or (
            legs > 1 and not spare and (len(joints) < legs or not ends_together(joints))
        ):
            return False
        pairs = [(choice.modules[j.sides[0].cage], choice.modules[j.sides[1].cage]) for j in joints]
        menu = self._menu(pairs[0], legs)
        for pair in pairs[1:]:
            parts = {stocked.part for _, stocked, _ in self._menu(pair, legs)}
            menu = [item for item in menu if item[1].part in parts]
        enough = menu[bisect_left(menu, far.run.length_m, key=lambda item: item[1].length_m) :]
        if keep:
            kept = self._withdrawn_fibers(joints, choice, pairs[0], legs)
            enough += [item for item in kept if item[1].length_m >= far.run.length_m]
        if not enough:
            if menu:
                faults.append((Fault(Check.REACH, menu[-1][1].length_m, ""), far))
            return False
        if keep:
            issued = {self._part(joint.issued_cable(0)) for joint in joints}
            enough.sort(key=lambda item: item[1].part not in issued)
        fiber, stocked, budget = enough[0]
        side = 0 if a.half else 1
        members = tuple([(joint.sides[side].half, joint) for joint in joints])
        choice.pieces.append(Piece("direct", fiber, stocked, far.run, members, side))
        choice.budgets.update(dict.fromkeys(joints, budget))
        return True

    def _part(self, cable: str) -> str:
        return self._lock.cables[cable].part if cable in self._lock.cables else ""


def _by_fiber(joints: Sequence[Joint]) -> Iterable[list[Joint]]:
    """The direct links, with the two halves of a split port together."""
    groups: dict[Hashable, list[Joint]] = {}
    for joint in joints:
        if not joint.path:
            a, b = joint.sides
            split = a if a.half else b
            groups.setdefault((split.cage, split.port) if split.half else joint, []).append(joint)
    return groups.values()


def _straight_parts(choice: Choice) -> list[_Straight]:
    parts = []
    for joint, piece in zip(choice.joints, choice.pieces, strict=True):
        a, b = (choice.modules[side.cage] for side in joint.sides)
        parts.append((a, b, piece.entry, piece.stocked, choice.budgets[joint]))
    return parts


def _repeated(medium: Medium, joints: Sequence[Joint], precedent: Sequence[_Straight]) -> Choice:
    pieces, modules, budgets = [], {}, {}
    for index, joint in enumerate(joints):
        a, b = joint.sides
        modules[a.cage], modules[b.cage], fiber, stocked, budgets[joint] = precedent[index]
        pieces.append(Piece("direct", fiber, stocked, joint.run, ((0, joint),), 1))
    return Choice(medium, joints, pieces, modules, budgets)
