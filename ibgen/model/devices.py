"""Hosts, switches and panels, each at its place in a rack."""

from dataclasses import dataclass

from ibgen.model.hardware import NodeModel, PanelModel, Socket, SwitchModel
from ibgen.model.kinds import Face, Role, SwitchRole
from ibgen.model.structure import Station


@dataclass(frozen=True, slots=True, kw_only=True)
class Device:
    """Anything in a rack."""

    name: str
    role: Role
    model: NodeModel | SwitchModel | PanelModel
    #: Empty for a host, which may join several fabrics.
    fabric: str
    #: The box it lives in: its own name, unless the box holds several switches or hosts.
    chassis: str
    rack: str
    #: The lowest number among its units.
    u: int
    face: Face
    #: What to order for its chassis. Empty for a host.
    part: str = ""

    @property
    def units(self) -> int:
        return self.model.units


@dataclass(frozen=True, slots=True, kw_only=True)
class Host(Device):
    """A node or a manager. `model` includes the inventory's adapters and HCA names."""

    model: NodeModel
    group: str
    #: Its place in an enclosure that it shares, from 1. Else 0.
    slot: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Switch(Device):
    """One switch of the plan. A chassis may hold several."""

    role: SwitchRole
    model: SwitchModel
    #: Its number in its tier, from 1.
    index: int
    station: Station
    #: Which switch of its chassis, as port labels spell it.
    letter: str
    airflow: str
    #: Some port is split, so every IB port number is doubled.
    split_mode: bool
    #: Management address with prefix length, where the fabric has a pool and the model has a CLI.
    address: str = ""
    #: Ports that must stay unused.
    dead: tuple[Socket, ...] = ()
    reserved: tuple[Socket, ...] = ()
    #: A manager is cabled to its management port.
    management_cabled: bool = False

    @property
    def rail(self) -> int | None:
        return self.station.rail

    @property
    def block(self) -> int:
        """As plan.json has it: a rail leaf's unit, a spine's pod, a core's group, or a Dragonfly+ group."""
        station = self.station
        return station.unit or station.group or (station.pod if self.role == "spine" else 0)

    @property
    def ib_ports(self) -> int:
        """How many ports the subnet manager sees on its front."""
        ports = 2 * self.model.ports if self.split_mode else self.model.ports
        return ports + 1 if self.management_cabled else ports


@dataclass(frozen=True, slots=True, kw_only=True)
class Panel(Device):
    """Cords plug into front ports `F1`..., trunks into rear ports `R1`..."""

    model: PanelModel
