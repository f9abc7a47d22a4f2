"""The LIDs that a subnet manager must hand out."""

from dataclasses import dataclass

from ibgen.model.graph import plan_graphs
from ibgen.model.plan import Plan


@dataclass(frozen=True, slots=True, kw_only=True)
class Lids:
    """What takes the LIDs of one fabric."""

    #: One for each plane of each switch.
    switches: int
    #: One for each plane of each switch that has a SHARP aggregation node.
    sharp_nodes: int
    end_ports: int
    #: An end port takes 2 ** lmc LIDs.
    lmc: int

    @property
    def used(self) -> int:
        """An aggregation node is an end port to the subnet manager, so it also takes a block."""
        return self.switches + ((self.end_ports + self.sharp_nodes) << self.lmc)


def lids(plan: Plan) -> dict[str, Lids]:
    """By fabric."""
    found = {}
    for name, fabric in plan.fabrics.items():
        models = [switch.model for switch in plan.switches_in[name]]
        found[name] = Lids(
            switches=sum(model.planes for model in models),
            sharp_nodes=sum(model.planes for model in models if model.sharp),
            end_ports=len(plan_graphs(plan)[name].host_ports),
            lmc=fabric.subnet.lmc,
        )
    return found
