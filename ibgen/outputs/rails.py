"""Which GPU reaches which leaf through which adapter, and the NCCL setting that follows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from ibgen.model.devices import Host
from ibgen.model.hardware import UNKNOWN, HostPort, NodeModel
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link, Port
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File, csv_text
from ibgen.rendering.templates import render_template

# A node description may number the adapters. That is no device name, and HCA-n need not be mlx5_(n-1).
_NUMBERED = re.compile(r"HCA-[0-9]+", re.IGNORECASE)


class RailRow(NamedTuple):
    """One cabled compute port. What the catalog does not know is empty or None."""

    node: str
    gpu: int | None
    rail: int | None
    hca: str
    netdev: str
    pci: str
    numa: int | None
    port: str
    leaf: str
    leaf_port: str
    fabric: str
    ib_port: int
    #: `yes` where the host's model is unknown, and so is the order of its rails. Otherwise `no`.
    rail_assumed: str


#: A host's cabled compute ports: label, HCA name and port number.
_Adapters = tuple[tuple[str, str, int], ...]


def files(plan: Plan) -> Iterator[File]:
    yield File("rails/rail-map.csv", lambda: csv_text(RailRow._fields, rail_rows(plan)))
    groups: dict[str, dict[_Adapters, list[Host]]] = defaultdict(lambda: defaultdict(list))
    for host in plan.hosts.values():
        if adapters := tuple(
            (port.label, port.hca, port.ib_port) for port, _, _ in compute_ports(plan, host)
        ):
            groups[host.group][adapters].append(host)
    for group, alike in groups.items():
        usual = max(alike, key=lambda adapters: len(alike[adapters]))
        others = [(adapters, host) for adapters in alike if adapters != usual for host in alike[adapters]]
        except_hosts = [host for _, host in others]
        yield File(f"rails/nccl/{group}.conf", partial(_nccl, plan, usual, alike[usual], except_hosts))
        for adapters, host in others:
            yield File(f"rails/nccl/hosts/{host.name}.conf", partial(_nccl, plan, adapters, [host], []))


def rail_rows(plan: Plan) -> list[RailRow]:
    """The rail map: nodes in inventory order, and each node's ports in rail order."""
    return [
        RailRow(
            node=host.name,
            gpu=port.gpu,
            rail=link.rail,
            hca=port.hca,
            netdev=port.netdev,
            pci=port.pci,
            numa=port.numa,
            port=port.label,
            leaf=far.device,
            leaf_port=far.label,
            fabric=link.fabric,
            ib_port=port.ib_port,
            rail_assumed="yes" if _has_assumed_rails(host.model) else "no",
        )
        for host in plan.hosts.values()
        for port, link, far in compute_ports(plan, host)
    ]


def compute_ports(plan: Plan, host: Host) -> list[tuple[HostPort, Link, Port]]:
    """A node's ports that carry jobs' traffic, each with its link and the far end. A manager has none.

    On a fabric that also carries storage, only a GPU's own adapter counts.
    """
    if host.role != "node":
        return []
    ports = _cabled(plan, host, host.model.compute)
    return [each for each in ports if each[0].gpu is not None or not plan.fabrics[each[1].fabric].storage]


def cabled_ports(plan: Plan, host: Host) -> list[tuple[HostPort, Link, Port]]:
    """Every port of a host that has a link, with that link and its far end."""
    return _cabled(plan, host, host.model.all_ports)


def device_name(hca: str) -> str:
    """The RDMA device that a port's `hca` names. Empty where it names none."""
    return "" if _NUMBERED.fullmatch(hca) else hca


def is_ipoib_name(name: str) -> bool:
    """Linux calls IPoIB interfaces `ib0`, `ib1` and so on. An HCA has such a name only if it was renamed."""
    return bool(re.fullmatch(r"ib[0-9]+", name, re.IGNORECASE))


def _has_assumed_rails(model: NodeModel) -> bool:
    return len(model.compute) > 1 and model.compute[0].cage_type.name == UNKNOWN


def _cabled(plan: Plan, host: Host, ports: Sequence[HostPort]) -> list[tuple[HostPort, Link, Port]]:
    cabled = {}
    for link in plan.links_at[host.name]:
        if link.a.device == host.name:
            cabled[link.a.label] = (link, link.b)
        if link.b.device == host.name:
            cabled[link.b.label] = (link, link.a)
    return [(port, *cabled[port.label]) for port in ports if port.label in cabled]


def _nccl(plan: Plan, adapters: _Adapters, hosts: Sequence[Host], except_hosts: Sequence[Host]) -> str:
    model = hosts[0].model
    return render_template(
        "rails/nccl.conf.j2",
        plan.templates,
        group=hosts[0].group,
        hosts=fold(host.name for host in hosts),
        except_hosts=fold(host.name for host in except_hosts),
        model=model.name,
        assumed=model.assumed,
        order_assumed=len(adapters) > 1 and _has_assumed_rails(model),
        like_ipoib=list(dict.fromkeys(hca for _, hca, _ in adapters if is_ipoib_name(hca))),
        unnamed=[label for label, hca, _ in adapters if not device_name(hca)],
        hcas=[f"{hca}:{number}" for _, hca, number in adapters],
    )
