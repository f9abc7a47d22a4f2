"""The speed at which each host port runs on its leaves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ibgen.diagnostics import Problems, quoted
from ibgen.inventory.spec import Attached, FabricSpec, LeafSpec
from ibgen.model.hardware import Catalog, HostPort, Speed, SwitchModel
from ibgen.model.notices import Notice
from ibgen.model.wiring import PortName
from ibgen.topology.design import Berth, common_speed, is_split

#: By host, the speed of each of its ports on one leaf group.
Speeds = Mapping[str, tuple[Speed, ...]]


def node_speeds(own: LeafSpec, catalog: Catalog) -> Speeds:
    by_group: dict[str, tuple[Speed, ...]] = {}
    problems = Problems()
    for host, ports in one_of_each_group(own.nodes):
        with problems.collect():
            by_group[host.group] = tuple(_speed(own, host.group, port, catalog) for port in ports)
    problems.raise_any()
    return {host.name: by_group[host.group] for host, _ in own.nodes}


def manager_berths(
    leaves: Mapping[LeafSpec, tuple[str, ...]], catalog: Catalog
) -> dict[PortName, list[Berth]]:
    """A manager that a leaf group attaches stays on its leaves. Any other tries `leaf`, then each group."""
    berths = {}
    problems = Problems()
    for own in leaves:
        allowed = [own] if own.name else [other for other in leaves if leaves[other]]
        for host, ports in own.attached:
            if host.role != "manager":
                continue
            for port in ports:
                found = [
                    Berth(leaves[other], speed, management)
                    for management in (False, True)
                    for other in allowed
                    if (speed := _best(port, _offered(other.tier.model, management)))
                ]
                berths[PortName(host.name, port.label)] = found
                if not found:
                    with problems.collect():
                        _speed(allowed[0], host.group, port, catalog)
    problems.raise_any()
    return berths


def slow_links(
    spec: FabricSpec, catalog: Catalog, berths: Mapping[PortName, Sequence[Berth]]
) -> Iterator[Notice]:
    """A warning for each node group that runs below its adapters' speed."""
    for own in spec.leaves:
        for host, ports in one_of_each_group(own.attached):
            if host.role == "node":
                running = [_speed(own, host.group, port, catalog) for port in ports]
            else:
                running = [berths[PortName(host.name, port.label)][0].speed for port in ports]
            rates = zip((port.speeds[0] for port in ports), running, strict=True)
            if slowed := next(((best, used) for best, used in rates if used.gbps < best.gbps), None):
                message = f"the {slowed[0].name} adapters of `{host.group}` run at {slowed[1].name}"
                hint = f"That is the best that they share with the {own.tier.model.title}."
                yield Notice("slow-link", message, hint, spec.name, own.tier.source["model"].where)


def one_of_each_group(attached: Iterable[Attached]) -> Iterable[Attached]:
    """The hosts of a node group have the same adapters."""
    return {item.host.group: item for item in attached}.values()


def _offered(model: SwitchModel, management: bool = False) -> Sequence[Speed]:
    if not management:
        return (*model.speeds, *model.split_speeds)
    speeds = model.management_port.speeds if model.management_port else ()
    return [speed for speed in speeds if not is_split(model, speed)]


def _best(port: HostPort, offered: Sequence[Speed]) -> Speed | None:
    return next((speed for speed in port.speeds if speed in offered), None)


def _speed(own: LeafSpec, group: str, port: HostPort, catalog: Catalog) -> Speed:
    model = own.tier.model
    offered = _offered(model)
    if speed := _best(port, offered):
        return speed
    usual = set(offered) - set(model.fallback_speeds)
    adapter = next((a.name for a in catalog.adapters.values() if a.speeds[0] in usual), "")
    advice = f" A `server` with a `{adapter}` adapter would do, also as a manager." if adapter else ""
    names = (f"the adapters of {quoted(group)}", f"the {model.title}")
    return common_speed(port.speeds, offered, names, own.tier.source["model"].where, advice)
