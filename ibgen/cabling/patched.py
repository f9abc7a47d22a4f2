"""Choose the cords, trunks and jumpers of the links that pass through panels."""

from collections.abc import Mapping, Sequence
from itertools import product

from ibgen.cabling.joints import Choice, Hop, Joint, Piece
from ibgen.cabling.light import Check, Fault, Strand, fibers_for, judge
from ibgen.cabling.withdrawn import Withdrawn
from ibgen.model.issued import Issued
from ibgen.model.wiring import Budget


class Paths:
    def __init__(self, grades: Mapping[str, float], lock: Issued, withdrawn: Withdrawn) -> None:
        self._withdrawn = withdrawn
        self._grades = grades
        self._lock = lock
        self._verdicts: dict[tuple[object, ...], Budget | Fault] = {}

    def choose(
        self, joints: Sequence[Joint], choice: Choice, keep: bool, faults: list[tuple[Fault, Joint]]
    ) -> bool:
        """Add their pieces to the choice. Each hop, trunks first, takes the first cable that works."""
        places = {hop: place for joint in joints for place, hop in enumerate(joint.path)}
        options: dict[Hop, list[Strand]] = {}
        for hop, place in places.items():
            options[hop] = self._options(hop, place, choice, keep, faults)
            if not options[hop]:
                return False
        for hop in sorted(places, key=lambda hop: hop.kind != "trunk"):
            for strand in options[hop]:
                options[hop] = [strand]
                budgets = {joint: self._budget(joint, choice, options, faults) for joint in hop.joints}
                if all(budgets.values()):
                    break
            else:
                return False
            choice.budgets.update({joint: budget for joint, budget in budgets.items() if budget})
            side = int(places[hop] > 0)
            legs = tuple((joint.sides[side].half if hop.legs > 1 else 0, joint) for joint in hop.joints)
            choice.pieces.append(Piece(hop.kind, *strand, hop.run, legs, side, places[hop]))
        return True

    def _options(
        self, hop: Hop, place: int, choice: Choice, keep: bool, faults: list[tuple[Fault, Joint]]
    ) -> list[Strand]:
        """The issued cable if it is long enough, then the shortest that each family has."""
        module = choice.modules[hop.joints[0].sides[0].cage]
        stock = hop.spec.trunks if hop.kind == "trunk" else hop.spec.cords
        fibers = [f for f in fibers_for(stock, module, hop.legs) if f.connectors == hop.connectors]
        enough = [[(fiber, s) for s in fiber.lengths if s.length_m >= hop.run.length_m] for fiber in fibers]
        if fibers and not any(enough):
            faults.append(
                (Fault(Check.REACH, max(f.lengths[-1].length_m for f in fibers), ""), hop.joints[0])
            )
        issued_ids = (
            [hop.issued_id] if hop.kind == "trunk" else [joint.issued_cable(place) for joint in hop.joints]
        )
        issued = {self._lock.cables[name].part for name in issued_ids if keep and name in self._lock.cables}
        kept = [strand for family in enough for strand in family if strand[1].part in issued]
        for strand in self._withdrawn.stock(fibers, hop.joints, place, choice.modules):
            if strand[1].part in issued and strand[1].length_m >= hop.run.length_m:
                kept.append(strand)
        return kept + sorted(
            (family[0] for family in enough if family), key=lambda strand: strand[1].length_m
        )

    def _budget(
        self,
        joint: Joint,
        choice: Choice,
        options: Mapping[Hop, list[Strand]],
        faults: list[tuple[Fault, Joint]],
    ) -> Budget | None:
        """That of the first path that works with the cables that are still open."""
        ends = (choice.modules[joint.sides[0].cage], choice.modules[joint.sides[1].cage])
        panel = joint.path[0].spec.model
        for path in product(*(options[hop] for hop in joint.path)):
            key = (ends[0].name, ends[1].name, panel.name, *((f.name, s.part, s.grade) for f, s in path))
            if key not in self._verdicts:
                self._verdicts[key] = judge(ends, path, panel, self._grades)
            if isinstance(verdict := self._verdicts[key], Budget):
                return verdict
            faults.append((verdict, joint))
        return None
