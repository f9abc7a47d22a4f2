"""Choose copper and active optical cables, whose plugs are part of the cable."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ibgen.cabling.joints import Choice, Joint, Piece, ends_together
from ibgen.cabling.withdrawn import Withdrawn
from ibgen.model.hardware import CageType, Catalog, FixedCable, Stocked
from ibgen.model.kinds import Medium


class Star(NamedTuple):
    """A set of links seen as one cable: all share the head's cage. A set in any other shape needs modules."""

    side: int
    speed: str
    head: CageType
    split: bool
    tails: frozenset[CageType]
    #: The highest port of the head's cage that has a link.
    last_port: int


def stars(joints: Sequence[Joint]) -> list[Star]:
    if len(joints) > 4 or any(joint.path for joint in joints):
        return []
    found = []
    for side in (1, 0):
        heads, tails = [j.sides[side] for j in joints], [j.sides[1 - side] for j in joints]
        if len({head.cage for head in heads}) > 1 or any(tail.half for tail in tails):
            continue
        twin = all(t.cage == tails[0].cage and t.port == h.port for h, t in zip(heads, tails, strict=True))
        if twin or all(tail.cage_type.ports == 1 for tail in tails):
            kinds = frozenset(tail.cage_type for tail in tails)
            speed, last_port = joints[0].wire.speed.name, max(head.port for head in heads)
            found.append(Star(side, speed, heads[0].cage_type, bool(heads[0].half), kinds, last_port))
    return found


class FixedCables:
    def __init__(self, catalog: Catalog, withdrawn: Withdrawn) -> None:
        self._withdrawn = withdrawn
        self._catalog = catalog
        by_length = sorted(catalog.cables.values(), key=lambda cable: cable.lengths[-1].length_m)
        self._longest_m = {s.name: cable.lengths[-1].length_m for cable in by_length for s in cable.speeds}
        self._menus: dict[tuple[str, Star], list[tuple[FixedCable, Stocked]]] = {}

    def may_reach(self, joint: Joint) -> bool:
        """A quick test that spares most optical links the search."""
        longest_m = self._longest_m.get(joint.wire.speed.name, 0)
        return joint.run.length_m <= longest_m or self._withdrawn.carries(joint)

    def menu(self, medium: Medium, star: Star) -> list[tuple[FixedCable, Stocked]]:
        """The cables whose plugs fit, shortest first."""
        if (medium, star) not in self._menus:
            fitting = (c for c in self._catalog.cables.values() if c.medium == medium and _fits(c, star))
            stock = [(cable, stocked) for cable in fitting for stocked in cable.lengths]
            self._menus[medium, star] = sorted(stock, key=lambda item: item[1].length_m)
        return self._menus[medium, star]

    def choose(
        self,
        medium: Medium,
        joints: Sequence[Joint],
        shapes: Sequence[Star],
        spare: bool,
        parts: Collection[str] = (),
        fallback: bool = True,
    ) -> Choice | None:
        """With `spare`, a splitter need not fit exactly. With `parts`, only those are considered."""
        for star in shapes:
            if not (menu := self.menu(medium, star)):
                continue
            run = max((joint.run for joint in joints), key=lambda run: run.length_m)
            kept = list(self._withdrawn.stock((cable for cable, _ in menu), joints, 0, {})) if parts else []
            candidates = kept + menu if run.length_m <= menu[-1][1].length_m else kept
            for cable, stocked in candidates:
                exact = cable.legs * cable.links_per_leg == len(joints) and ends_together(joints)
                if (
                    stocked.length_m >= run.length_m
                    and (exact or spare)
                    and (not parts or stocked.part in parts)
                    and (fallback or not _is_fallback(cable, star))
                ):
                    legs = tuple((j.sides[star.side].slot if cable.legs > 1 else 0, j) for j in joints)
                    piece = Piece("direct", cable, stocked, run, legs, star.side)
                    return Choice(medium, joints, [piece], {}, {})
        return None


def _is_fallback(cable: FixedCable, star: Star) -> bool:
    return (
        cable.fallback
        or any(speed.name == star.speed for speed in cable.fallback_speeds)
        or cable.head in star.head.fallback_shells
        or any(cable.tail in tail.fallback_shells for tail in star.tails)
    )


def _fits(cable: FixedCable, star: Star) -> bool:
    ports = cable.head_ports or star.head.ports
    return (
        any(speed.name == star.speed for speed in cable.speeds)
        and cable.head in star.head.shells
        and cable.legs * cable.links_per_leg == ports * (2 if star.split else 1)
        and star.last_port <= ports
        and (cable.legs == 1 or cable.links_per_leg == 1)
        and all(cable.tail in tail.shells and tail.ports == cable.links_per_leg for tail in star.tails)
    )
