"""The shape of a fabric, as far as the choice of a routing engine depends on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ibgen.analysis.ranking import Ranking, rankings
from ibgen.model.devices import Switch
from ibgen.model.graph import LEAF
from ibgen.model.plan import Plan
from ibgen.model.wiring import Port


@dataclass(frozen=True, eq=False)
class Island:
    """Switches that reach each other, and so one subnet."""

    #: In the plan's order.
    switches: tuple[Switch, ...]
    ranking: Ranking

    @cached_property
    def ports(self) -> Mapping[str, Sequence[Port]]:
        """The host ports on each switch that has any, in the order of its ports."""
        found: dict[str, dict[int, Port]] = {switch.name: {} for switch in self.switches}
        for host, switch, _, _, link in self.ranking.graph.host_ports:
            assert link is not None
            near, far = (link.b, link.a) if link.a.device == host else (link.a, link.b)
            found[switch][near.ib_port] = far
        return {name: [port for _, port in sorted(own.items())] for name, own in found.items() if own}

    @cached_property
    def is_regular(self) -> bool:
        """Every leaf has hosts and the switches of a tier are cabled alike, so OpenSM finds the roots."""
        first_of_tier: dict[tuple[int, int], tuple[int, ...]] = {}
        for name, level in self.ranking.graph.levels.items():
            if level == LEAF and name not in self.ports:
                return False
            for step in (-1, 1):
                counts = self._link_counts(name, step)
                if len(set(counts)) > 1 or counts != first_of_tier.setdefault((level, step), counts):
                    return False
        return True

    def _link_counts(self, name: str, step: int) -> tuple[int, ...]:
        """How many links a switch has to each of its neighbors that is `step` levels above it."""
        graph = self.ranking.graph
        level = graph.levels[name] + step
        return tuple(count for far, count in graph.links[name].items() if graph.levels[far] == level)


def islands(plan: Plan, fabric: str) -> list[Island]:
    """Those with the most host ports first. A fabric without switches has one empty island."""
    return [
        Island(tuple(plan.switches[name] for name in each.switches), each) for each in rankings(plan)[fabric]
    ]
