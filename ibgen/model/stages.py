"""A fabric at one moment of a change."""

from dataclasses import dataclass

from ibgen.model.plan import Plan
from ibgen.model.wiring import PortName


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    """Its plans hold one fabric's devices and links, and stand-ins for their GUIDs. They have no cables."""

    #: 0 for the fabric as issued.
    step: int
    #: Such as `with its old links down`.
    moment: str
    fabric: str
    #: What is mounted and cabled.
    cabled: Plan
    #: What the subnet managers' files in force were built from.
    loaded: Plan
    #: What they would be built from now.
    planned: Plan
    #: The nodes and managers that are cabled both before and after the change.
    working: frozenset[str]
    #: Those that the step names for draining.
    offline: frozenset[str]
    #: The ports that it cuts off from the rest, of hosts that keep others.
    stranded: frozenset[PortName]
    #: Another host may run the subnet manager: the issued plan names no manager, or the step says so.
    unmanaged: bool
    #: The share of the line rate that is up, in the middle of a step.
    cabled_percent: int | None

    def is_served(self, port: PortName) -> bool:
        """Whether the work order counts on routes to this host port, if it has a link."""
        return port.device not in self.offline and port not in self.stranded

    def is_busy(self, port: PortName) -> bool:
        """Whether its flows count in what the routes carry."""
        is_node = self.cabled.hosts[port.device].role == "node"
        return is_node and port.device in self.working and self.is_served(port)
