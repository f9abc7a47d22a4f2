"""A survey as a graph of boxes in tiers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ibgen.asbuilt.findings import Place
from ibgen.asbuilt.survey import SeenEnd, SeenLink, Survey, Unit
from ibgen.asbuilt.tiers import with_levels
from ibgen.model.graph import HOST, LEAF, Edge, FabricGraph
from ibgen.model.kinds import SWITCH_ROLES


class SeenBox(NamedTuple):
    """A switch, a whole director, or an adapter."""

    unit: Unit | None
    device: str

    @staticmethod
    def of(unit: Unit, whole: bool = True) -> "SeenBox":
        return SeenBox(None, unit.director) if unit.director and whole else SeenBox(unit, unit.device)

    def __str__(self) -> str:
        return str(self.unit or self.device)


@dataclass(frozen=True)
class SeenLayout:
    survey: Survey
    graph: FabricGraph[SeenBox]

    def tier(self, unit: Unit) -> int:
        """0 for an adapter."""
        return self.graph.levels[SeenBox.of(unit)] if unit.is_switch else HOST

    def role(self, box: SeenBox) -> str:
        return role_of(self.graph.levels[box])

    def link_class(self, link: SeenLink) -> tuple[int, ...]:
        return tuple(sorted(self.tier(end.unit) for end in link.ends))

    @cached_property
    def subnet_of(self) -> Mapping[SeenBox, int]:
        return {box: index for index, island in enumerate(self.graph.islands) for box in island}

    @cached_property
    def host_links(self) -> list[SeenLink]:
        return [link for link in self.survey.links if link.b.unit.is_switch and not link.a.unit.is_switch]

    def ends(self, near: SeenBox, far: SeenBox) -> list[tuple[SeenEnd, SeenEnd]]:
        """The links between two switches, each with the end at `near` first."""
        units = [near.unit] if near.unit else [u for u in self.survey.switches if u.director == near.device]
        found = (
            (SeenEnd(unit, port), end) for unit in units for port, end in self.survey.peers[unit].items()
        )
        return [(own, end) for own, end in found if SeenBox.of(end.unit) == far]


def layout_of(survey: Survey) -> SeenLayout:
    boxes = {unit: SeenBox.of(unit) for unit in (*survey.switches, *survey.adapters)}
    edges = [Edge(boxes[link.a.unit], boxes[link.b.unit], int(link.rate.gbps)) for link in survey.links]
    switches = dict.fromkeys((boxes[unit] for unit in survey.switches), LEAF)
    return SeenLayout(survey, with_levels(FabricGraph(switches, edges)))


def role_of(tier: int) -> str:
    return SWITCH_ROLES[min(tier, len(SWITCH_ROLES)) - 1]


def seen_place(end: SeenEnd) -> Place:
    unit = end.unit
    if unit.is_switch or not unit.part:
        return Place(unit.device, str(end.port))
    return Place(unit.device, unit.part if end.port == 1 else f"{unit.part}/{end.port}")


def seen_places(links: Iterable[SeenLink]) -> tuple[Place, ...]:
    return tuple(seen_place(end) for link in links for end in link.ends)
