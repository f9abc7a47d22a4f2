"""hosts/: what a host needs before the rest works: HCA names, node descriptions and IPoIB addresses."""

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from ibgen.model.addresses import DEFAULT_PARTITION
from ibgen.model.devices import Host
from ibgen.model.hardware import HostPort
from ibgen.model.plan import Plan
from ibgen.model.subnet import DEFAULT_PKEY, Ipoib, pkey_text
from ibgen.outputs.rails import cabled_ports, device_name
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import File, csv_text
from ibgen.rendering.templates import render_template

_SHORT_PCI = re.compile(r"[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]")
_FULL_PCI = re.compile(rf"[0-9a-f]{{4}}:{_SHORT_PCI.pattern}")
#: The bit of a P_Key that marks full membership. Linux sets it in a child interface's name.
_FULL_MEMBER = 0x8000
_IPOIB_HEADER_BYTES = 4


class PortRow(NamedTuple):
    """A cabled port. What is not known is empty."""

    host: str
    port: str
    fabric: str
    hca: str
    ib_port: int
    pci: str


class AddressRow(NamedTuple):
    host: str
    port: str
    fabric: str
    partition: str
    pkey: str
    #: The end of the child interface's name. Empty where the port's own interface is in the partition.
    child: str
    address: str
    mtu: int
    #: A host name for the address.
    name: str


def files(plan: Plan) -> Iterator[File]:
    if not plan.hosts:
        return
    ports = cache(partial(_port_rows, plan))
    yield File("hosts/README.md", lambda: _readme(plan, ports()))
    yield File("hosts/ports.csv", lambda: csv_text(PortRow._fields, ports()))
    yield File("hosts/addresses.csv", lambda: csv_text(AddressRow._fields, address_rows(plan)))
    for name in ("ibgen-host.sh", "ibgen-host.service"):
        yield File(f"hosts/{name}", partial(render_template, f"hosts/{name}.j2", plan.templates))
    if plan.addresses:
        yield File("hosts/etc-hosts", partial(_etc_hosts, plan))


def address_rows(plan: Plan) -> list[AddressRow]:
    """The addresses of the hosts that are built.

    A port's own interface is in the partition at index 0 of its key table, and any other takes a child.
    """
    partitions: dict[tuple[str, str], tuple[int, Ipoib | None]] = {}
    at_index0: dict[tuple[str, str], str] = {}
    for name, fabric in plan.fabrics.items():
        partitions[name, DEFAULT_PARTITION] = DEFAULT_PKEY, fabric.subnet.ipoib
        for tenant in fabric.subnet.partitions:
            partitions[name, tenant.name] = tenant.pkey, tenant.ipoib
            at_index0 |= {(name, host): tenant.name for host in tenant.first_for}
    rows = []
    named = set()
    for name, (partition, host, port), ip in plan.addresses:
        if host in plan.hosts and name in plan.fabrics:
            pkey, ipoib = partitions[name, partition]
            assert ipoib is not None
            own = at_index0.get((name, host), DEFAULT_PARTITION) == partition
            words = [host.partition(".")[0], name]
            if partition != DEFAULT_PARTITION:
                words.append(partition)
            if (name, partition, host) in named:
                words.append(port)
            named.add((name, partition, host))
            rows.append(
                AddressRow(
                    host=host,
                    port=port,
                    fabric=name,
                    partition=partition,
                    pkey=pkey_text(pkey),
                    child="" if own else f"{pkey | _FULL_MEMBER:04x}",
                    address=ip,
                    mtu=ipoib.mtu_bytes - _IPOIB_HEADER_BYTES,
                    name=re.sub(r"[^a-z0-9]+", "-", "-".join(words).lower()),
                )
            )
    return rows


def pci_address(port: HostPort) -> str:
    """As sysfs spells it, with its domain. Empty where it is not known."""
    pci = port.pci.lower()
    if _SHORT_PCI.fullmatch(pci):
        return f"0000:{pci}"
    return pci if _FULL_PCI.fullmatch(pci) else ""


def _port_rows(plan: Plan) -> list[PortRow]:
    return [
        PortRow(
            host.name, port.label, link.fabric, device_name(port.hca), port.ib_port, _known_pci(host, port)
        )
        for host in plan.hosts.values()
        for port, link, _ in cabled_ports(plan, host)
    ]


def _known_pci(host: Host, port: HostPort) -> str:
    """One adapter cannot have two names, so an address that the ports disagree about finds none."""
    names = {other.hca for other in host.model.all_ports if other.pci == port.pci}
    return pci_address(port) if len(names) == 1 else ""


def _etc_hosts(plan: Plan) -> str:
    lines = [f"{row.address.partition('/')[0]} {row.name}\n" for row in address_rows(plan)]
    return f"# The IPoIB addresses of {plan.name}, for /etc/hosts. Written by ibgen.\n" + "".join(lines)


def _readme(plan: Plan, ports: list[PortRow]) -> str:
    addresses = address_rows(plan)
    return render_template(
        "hosts/README.md.j2",
        plan.templates,
        name=plan.name,
        draft=plan.draft,
        addresses=len(addresses),
        tenants=any(row.partition != DEFAULT_PARTITION for row in addresses),
        limited=list(
            dict.fromkeys(
                row.fabric
                for row in addresses
                if row.partition == DEFAULT_PARTITION and plan.fabrics[row.fabric].subnet.partitions
            )
        ),
        unknown=fold(dict.fromkeys(row.host for row in ports if not row.hca and not row.pci)),
        unplaced=fold(dict.fromkeys(row.host for row in ports if row.hca and not row.pci)),
    )
