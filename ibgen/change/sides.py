"""One side of a change: a lock's records, with the hardware facts that a lock leaves to the catalog."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from ibgen.inventory.ports import labeled_socket
from ibgen.model.graph import LEVELS
from ibgen.model.grouping import grouped
from ibgen.model.hardware import UNKNOWN, NodeModel, PanelModel, Socket, SwitchModel
from ibgen.model.issued import Issued, IssuedDevice, IssuedLink
from ibgen.model.plan import Plan
from ibgen.model.wiring import PortName


class Snapshot:
    """The fabric before or after a change. Hardware is looked up in the present plan and its catalog."""

    def __init__(self, issued: Issued, plan: Plan) -> None:
        self.issued = issued
        self.devices = issued.devices
        self.links = issued.links
        self.cables = issued.cables
        self._plan = plan

    def level(self, device: str) -> int:
        """0 for a host, then 1 for a leaf and so on. A panel has -1."""
        return LEVELS.get(self.devices[device].role, -1)

    def model(self, device: str) -> NodeModel | SwitchModel | PanelModel | None:
        """None if the catalog no longer has it."""
        name = self.devices[device].model
        present = self._plan.devices.get(device)
        if present and present.model.name == name:
            return present.model
        catalog, key = self._plan.catalog, name.lower()
        return catalog.nodes.get(key) or catalog.switches.get(key) or catalog.panels.get(key)

    def gbps(self, link: IssuedLink) -> int:
        speed = self._plan.catalog.speeds.get(link.speed.lower())
        return speed.gbps if speed else 0

    def cage(self, port: PortName) -> str:
        """The label of a port's cage. A port that the catalog does not know is a cage of its own."""
        model = self.model(port.device)
        if isinstance(model, NodeModel):
            return next((own.cage for own in model.all_ports if own.label == port.label), port.label)
        found = _switch_socket(model, port.label)
        return found.model.cage_label(found.socket.cage, found.letter) if found else port.label

    def cage_of(self, port: PortName) -> PortName:
        """A port's device and cage."""
        return PortName(port.device, self.cage(port))

    def is_half(self, port: PortName) -> bool:
        """Whether this is half of a split switch port."""
        found = _switch_socket(self.model(port.device), port.label)
        return bool(found and found.socket.half)

    def ib_port(self, port: PortName) -> int | None:
        """The number that the fabric knows a switch's port by."""
        found = _switch_socket(self.model(port.device), port.label)
        return found.model.ib_port(found.socket, port.device in self.split_switches) if found else None

    def barred(self, port: PortName) -> str:
        """`dead` or `reserved`, if this side says so of a port or panel position."""
        if device := self.devices.get(port.device):
            for word, labels in (("dead", device.dead), ("reserved", device.reserved)):
                if port.is_among(labels):
                    return word
        return ""

    def connector(self, port: PortName) -> str:
        """The label of the whole port. Both halves of a split port pass through one connector."""
        return port.label.rpartition("/")[0] if self.is_half(port) else port.label

    def modules_of(self, link: IssuedLink) -> Iterator[tuple[PortName, str]]:
        """The device and cage of each of a link's modules, with its part."""
        for port, module in ((link.a, link.a_module), (link.b, link.b_module)):
            if module:
                yield self.cage_of(port), module

    @cached_property
    def boxes(self) -> Mapping[str, IssuedDevice]:
        """One device of each chassis."""
        return {device.chassis: device for device in self.devices.values()}

    @cached_property
    def damaged_boxes(self) -> frozenset[str]:
        """The switches' and panels' chassis that have dead ports."""
        return frozenset(device.chassis for device in self.devices.values() if device.dead)

    @cached_property
    def members(self) -> Mapping[str, set[str]]:
        """The hosts and switches that each fabric links."""
        found: dict[str, set[str]] = {}
        for link in self.links.values():
            found.setdefault(link.fabric, set()).update((link.a.device, link.b.device))
        return found

    @cached_property
    def far_ends(self) -> Mapping[str, list[str]]:
        """The devices at the b ends of each device's links."""
        return grouped((link.a.device, link.b.device) for link in self.links.values())

    @cached_property
    def links_by_connector(self) -> Mapping[tuple[str, str], tuple[PortName, IssuedLink]]:
        """A port in use and its link, by device and `connector`."""
        ends = ((port, link) for link in self.links.values() for port in (link.a, link.b))
        return {(port.device, self.connector(port)): (port, link) for port, link in ends}

    @cached_property
    def modules(self) -> Mapping[PortName, str]:
        """By device and cage."""
        return dict(pair for link in self.links.values() for pair in self.modules_of(link))

    @cached_property
    def required(self) -> Counter[str]:
        """How many of each part are installed."""
        counts = Counter(box.part for box in self.boxes.values())
        counts.update(self.modules.values())
        counts.update(cable.part for cable in self.cables.values())
        del counts[""], counts[UNKNOWN]
        return counts

    @cached_property
    def split_switches(self) -> frozenset[str]:
        ports = [port for link in self.links.values() for port in (link.a, link.b)]
        ports += self.issued.later.values()
        return frozenset(port.device for port in ports if port.device in self.devices and self.is_half(port))


class _SwitchSocket(NamedTuple):
    model: SwitchModel
    socket: Socket
    letter: str


def _switch_socket(model: NodeModel | SwitchModel | PanelModel | None, label: str) -> _SwitchSocket | None:
    if isinstance(model, SwitchModel):
        for letter in model.letters:
            if socket := labeled_socket(model, letter, label):
                return _SwitchSocket(model, socket, letter)
    return None
