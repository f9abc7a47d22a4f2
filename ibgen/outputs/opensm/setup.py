"""What one subnet manager is to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ibgen.model.plan import Fabric, Plan
from ibgen.model.wiring import Port
from ibgen.outputs.opensm.routing import Routing, choose_routing
from ibgen.outputs.opensm.shape import Island, islands

_USUAL_DIRECTORY = "/etc/opensm"
_TOP_PRIORITY = 15


class Peer(NamedTuple):
    folder: str
    directory: str
    priority: int


@dataclass(frozen=True, kw_only=True, eq=False)
class Setup:
    plan: Plan
    fabric: Fabric
    #: The manager's port that OpenSM binds to. None where the fabric has no manager.
    port: Port | None
    priority: int
    #: Another manager has a higher priority.
    standby: bool
    #: The manager runs an OpenSM for another fabric too.
    shares_host: bool
    #: The subnet's other managers that run a plain OpenSM, by priority.
    peers: tuple[Peer, ...]
    routing: Routing
    island: Island
    #: The fabric's switches that no link joins to this manager's.
    unreached: tuple[str, ...]
    #: The fabric's cabled ports by host, in inventory order.
    ports: Mapping[str, list[Port]]

    @property
    def folder(self) -> str:
        return self.port.device if self.port else "default"

    @property
    def directory(self) -> str:
        return _directory(self.fabric, self.shares_host)

    @property
    def log_file(self) -> str:
        name = f"opensm-{self.fabric.name}" if self.shares_host else "opensm"
        return self.fabric.subnet.options.get("log_file", f"/var/log/{name}.log")

    @property
    def runs_ufm(self) -> bool:
        return bool(self.port) and _runs_ufm(self.plan, self.folder)

    @property
    def guid(self) -> int | None:
        return next(iter(self.guids(self.port)), None) if self.port else None

    @property
    def managers(self) -> list[str]:
        return [name for name in self.ports if self.plan.hosts[name].role == "manager"]

    def guids(self, port: Port) -> tuple[int, ...]:
        return self.plan.guids.of(port.device, port.label)


def setups(plan: Plan, fabric: Fabric) -> list[Setup]:
    """The master first, then the standbys by priority."""
    ports = _host_ports(plan, fabric.name)
    parts = islands(plan, fabric.name)
    priorities = fabric.subnet.priorities
    managers = sorted((name for name in fabric.managers if name in ports), key=lambda n: -priorities[n])
    routings: dict[Island, Routing] = {}
    found = []
    island_of: dict[Port | None, Island] = {}
    for name in managers:
        island_of[ports[name][0]] = _island_with(ports[name][0], parts)
    if not managers:
        island_of[None] = parts[0]
    for port, island in island_of.items():
        standby = island in routings
        if not standby:
            routings[island] = choose_routing(plan, fabric, island)
        others = [p.device for p, part in island_of.items() if p and p != port and part is island]
        found.append(
            Setup(
                plan=plan,
                fabric=fabric,
                port=port,
                priority=priorities[port.device] if port else _TOP_PRIORITY,
                standby=standby,
                shares_host=_shares_host(plan, port.device) if port else False,
                peers=tuple(
                    Peer(name, _directory(fabric, _shares_host(plan, name)), priorities[name])
                    for name in others
                    if not _runs_ufm(plan, name)
                ),
                routing=routings[island],
                island=island,
                unreached=tuple(s.name for part in parts if part is not island for s in part.switches),
                ports=ports,
            )
        )
    return found


def _island_with(port: Port, parts: Sequence[Island]) -> Island:
    """The largest, for a port that hangs on no switch."""
    return next((part for part in parts if any(port in on for on in part.ports.values())), parts[0])


def _shares_host(plan: Plan, manager: str) -> bool:
    return sum(manager in fabric.managers for fabric in plan.fabrics.values()) > 1


def _directory(fabric: Fabric, shares_host: bool) -> str:
    usual = f"{_USUAL_DIRECTORY}/{fabric.name}" if shares_host else _USUAL_DIRECTORY
    return fabric.subnet.directory or usual


def _runs_ufm(plan: Plan, manager: str) -> bool:
    return "UFM" in plan.hosts[manager].model.title.split()


def _host_ports(plan: Plan, fabric: str) -> dict[str, list[Port]]:
    ports = {}
    for name, host in plan.hosts.items():
        ends = (end for link in plan.links_at[name] if link.fabric == fabric for end in (link.a, link.b))
        cabled = {end.label: end for end in ends if end.device == name}
        if cabled:
            ports[name] = [cabled[p.label] for p in host.model.all_ports if p.label in cabled]
    return ports
