"""Give hosts their IPoIB addresses. Absent hosts and those of later phases get theirs now."""

from collections.abc import Iterator, Mapping, Sequence
from ipaddress import IPv4Address, IPv4Interface
from itertools import chain

from ibgen.cabling.ports import Ported
from ibgen.diagnostics import refusal
from ibgen.inventory.spec import Inventory, Pool
from ibgen.model.addresses import Address, Interface, interface_of
from ibgen.model.issued import Issued
from ibgen.model.words import counted


def assign_addresses(inventory: Inventory, fabrics: Sequence[Ported], lock: Issued) -> tuple[Address, ...]:
    by_name = {fabric.design.spec.name: fabric for fabric in fabrics}
    return tuple(
        address
        for pool in inventory.pools
        for address in _from_pool(pool, list(_interfaces(pool, by_name[pool.fabric])), _issued(pool, lock))
    )


def _interfaces(pool: Pool, fabric: Ported) -> Iterator[Interface]:
    """By phase, then in inventory order, so that a later phase never shifts an earlier one."""
    wired = {(wire.a, wire.host_port.label) for wire in fabric.wires if wire.host_port}
    for host, ports in sorted(fabric.design.spec.attached, key=lambda item: item.host.phase):
        if host.name in pool.hosts:
            labels = [port.label for port in ports if (host.name, port.label) in wired]
            if not pool.every_port:
                labels = labels[:1]
            for label in labels:
                yield Interface(pool.partition, host.name, label)


def _issued(pool: Pool, lock: Issued) -> dict[Interface, int]:
    """The lock's addresses that this pool holds, as numbers."""
    issued = {}
    for (fabric, setting), text in lock.settings.items():
        interface = interface_of(setting)
        if interface and (fabric, interface.partition) == (pool.fabric, pool.partition):
            number = int(IPv4Interface(text).ip)
            if number in _usable(pool):
                issued[interface] = number
    return issued


def _usable(pool: Pool) -> range:
    network = pool.first.network
    return range(int(network.network_address) + 1, int(network.broadcast_address))


def _from_pool(
    pool: Pool, interfaces: Sequence[Interface], issued: Mapping[Interface, int]
) -> Iterator[Address]:
    """An address that this change frees is taken last, since its host may still be up."""
    usable, taken = _usable(pool), set(issued.values())
    offered = range(max(int(pool.first.ip), usable.start), usable.stop)
    freed = taken.difference(map(issued.get, interfaces))
    free = chain((n for n in offered if n not in taken), (n for n in sorted(freed) if n in offered))
    for interface in interfaces:
        number = issued.get(interface) or next(free, None)
        if number is None:
            hint = f"It has to hold {counted(len(interfaces), 'address')}. Give a larger network."
            raise refusal(pool.where, f"the pool has no address left for {interface.host}", hint)
        yield Address(pool.fabric, interface, f"{IPv4Address(number)}/{pool.first.network.prefixlen}")
