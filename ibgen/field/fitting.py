"""Check a part that was fitted in place of the planned one, by the rules that chose the planned one."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from ibgen.cabling.fixed import FixedCables, Star
from ibgen.cabling.light import Fault, Strand, fibers_for, judge
from ibgen.cabling.withdrawn import Withdrawn
from ibgen.model.devices import Switch
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN, CageType, Fiber, FixedCable, Stocked
from ibgen.model.issued import Issued
from ibgen.model.names import without_leg
from ibgen.model.plan import Plan
from ibgen.model.wiring import Budget, Cable, Link, Port
from ibgen.model.words import figure, listed


class Fitter:
    """`fitted` always holds the parts in place by cable id, where they are not the planned ones."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._fixed = FixedCables(plan.catalog, Withdrawn(plan.catalog, Issued()))

    @cached_property
    def stock(self) -> Mapping[str, list[tuple[FixedCable | Fiber, Stocked]]]:
        """The catalog's cables by part number in lower case."""
        families = self._plan.catalog.cable_families
        return grouped((s.part.lower(), (family, s)) for family in families for s in family.lengths)

    @cached_property
    def links_of(self) -> Mapping[str, list[Link]]:
        return grouped((without_leg(name), link) for link in self._plan.links for name in link.cables)

    @cached_property
    def _spellings(self) -> Mapping[str, str]:
        plan = self._plan
        substitutes = (terms.substitute for terms in plan.order.parts.values() if terms.substitute)
        in_catalog = (number for _, _, number in plan.catalog.part_numbers())
        known = {number.lower(): number for number in (*substitutes, *in_catalog, *plan.parts)}
        others = [(terms.internal, key) for key, terms in plan.order.parts.items() if terms.internal]
        others += [(number, key) for key, number in plan.catalog.ordering_numbers.items()]
        return {other.lower(): known[key] for other, key in others if key in known} | known

    def spelled(self, part: str) -> str:
        """As the catalog has it. A box may carry the maker's ordering number, or the buyer's own."""
        return self._spellings.get(part.lower(), part)

    def length_m(self, part: str) -> float:
        """0 where the catalog lacks the part."""
        return self.stock[part.lower()][0][1].length_m if part.lower() in self.stock else 0

    def is_checked(self, cable: Cable, part: str) -> bool:
        """An adopted cable has nothing to check against, and the inventory vouches for its substitutes."""
        is_substitute = part.lower() == self._plan.order.terms(cable.part).substitute.lower()
        return cable.part != UNKNOWN and (part.lower() in self.stock or not is_substitute)

    def fault(self, cable: Cable, part: str, fitted: Mapping[str, str]) -> str:
        """Why this part cannot be this cable. Empty if it can."""
        if part == cable.part or not self.is_checked(cable, part):
            return ""
        if part.lower() in self._plan.catalog.modules:
            return "it is a module, and not a cable"
        if part.lower() not in self.stock:
            return "no `catalog` file has such a cable, so it cannot be checked"
        faults = [next(self._faults(cable, *entry, fitted), "") for entry in self.stock[part.lower()]]
        return faults[0] if all(faults) else ""

    def budget(self, link: Link, fitted: Mapping[str, str]) -> Budget | None:
        """That of the parts in place. None where there is none, or it cannot be known."""
        if not any(without_leg(name) in fitted for name in link.cables):
            return link.budget
        verdict = self._judged(link, fitted, {})
        return verdict if isinstance(verdict, Budget) else None

    def _faults(
        self, cable: Cable, family: FixedCable | Fiber, stocked: Stocked, fitted: Mapping[str, str]
    ) -> Iterator[str]:
        links = self.links_of[cable.id]
        if isinstance(family, Fiber) and not links[0].a.module:
            yield "it is a fiber, and the link has no modules"
        elif isinstance(family, Fiber):
            yield from self._fiber_faults(cable, family, links)
        elif links[0].a.module:
            yield "it has plugs of its own, and the link has modules"
        elif not any(
            s == stocked for star in self._stars(links) for _, s in self._fixed.menu(family.medium, star)
        ):
            yield self._misfit(family, links[0])
        if stocked.length_m < cable.run.length_m:
            yield f"it is {figure(stocked.length_m)} m long, and the run is {figure(cable.run.length_m)} m"
        if isinstance(family, Fiber):
            for link in links:
                verdict = self._judged(link, fitted, {cable.id: (family, stocked)})
                if verdict is None:
                    yield f"the catalog lacks another part of the link from {link.a}, so it cannot be checked"
                elif isinstance(verdict, Fault):
                    yield f"from {link.a} to {link.b}, {verdict.text}"

    def _fiber_faults(self, cable: Cable, fiber: Fiber, links: Sequence[Link]) -> Iterator[str]:
        legs = len(cable.legs) + len(cable.spare_legs)
        connectors = len(cable.legs[0].a.ports) if cable.kind == "trunk" else 1
        module = self._plan.catalog.modules.get(links[0].a.module.lower())
        if fiber.legs != legs and legs == 1:
            yield "it is a splitter, and this cable is straight"
        elif fiber.legs != legs:
            yield f"it does not split in {legs}"
        if fiber.connectors != connectors:
            yield f"it has {fiber.connectors} connectors an end, and not {connectors}"
        if module and not fibers_for([fiber], module, fiber.legs):
            yield (
                f"it is {fiber.medium} with {fiber.connector} plugs, "
                f"and the modules take {module.medium} with {module.connector}"
            )

    def _judged(
        self, link: Link, fitted: Mapping[str, str], tried: Mapping[str, Strand]
    ) -> Budget | Fault | None:
        plan = self._plan
        a, b = (plan.catalog.modules.get(port.module.lower()) for port in (link.a, link.b))
        path = []
        for name in map(without_leg, link.cables):
            parts = (fitted.get(name, ""), plan.cables[name].part)
            # A substitute that the catalog lacks must meet the planned part's description.
            known = (
                (f, s) for part in parts for f, s in self.stock.get(part.lower(), ()) if isinstance(f, Fiber)
            )
            if strand := tried.get(name) or next(known, None):
                path.append(strand)
        if not (a and b) or len(path) < len(link.cables):
            return None
        panel = plan.panels[link.positions[0].panel].model if link.positions else None
        return judge((a, b), path, panel, plan.catalog.grades)

    def _stars(self, links: Sequence[Link]) -> Iterator[Star]:
        """The links of one cable, seen from each end that could take its head."""
        ends = ([link.a for link in links], [link.b for link in links])
        for side in (1, 0):
            heads, tails = ends[side], ends[1 - side]
            if len({(head.device, head.cage) for head in heads}) > 1:
                continue
            if any(tail.socket and tail.socket.half for tail in tails):
                continue
            cage_type, _ = self._cage_and_place(heads[0])
            is_split = bool(heads[0].socket and heads[0].socket.half)
            kinds = frozenset(self._cage_and_place(tail)[0] for tail in tails)
            last_port = max(self._cage_and_place(head)[1] for head in heads)
            yield Star(side, links[0].speed.name, cage_type, is_split, kinds, last_port)

    def _cage_and_place(self, port: Port) -> tuple[CageType, int]:
        """A port's kind of cage, and its place in the cage."""
        device = self._plan.devices[port.device]
        if isinstance(device, Switch) and port.socket:
            return device.model.cage_type, port.socket.port
        own = next(p for p in self._plan.hosts[port.device].model.all_ports if p.label == port.label)
        return own.cage_type, own.cage_port

    def _misfit(self, cable: FixedCable, link: Link) -> str:
        if link.speed not in cable.speeds:
            speeds = listed(speed.name for speed in cable.speeds)
            return f"it carries {speeds}, and the link is {link.speed.name}"
        shells = self._plan.catalog.shells
        legs = f"{cable.legs} x " if cable.legs > 1 else ""
        cages = listed(f"{port} ({self._cage_and_place(port)[0].title})" for port in (link.a, link.b))
        return f"it goes from {shells[cable.head]} to {legs}{shells[cable.tail]}, which does not fit {cages}"
