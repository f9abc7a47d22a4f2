"""Read each fabric's `addresses`: the pools that hosts take their IPoIB addresses from."""

from collections.abc import Mapping
from contextlib import suppress
from ipaddress import IPv4Interface, IPv4Network

from ibgen.diagnostics import Problems, quoted, refusal, suggest_later
from ibgen.inventory.spec import FabricSpec, Pool
from ibgen.model.addresses import DEFAULT_PARTITION
from ibgen.reading.document import Value


def read_pools(fabrics: Mapping[str, FabricSpec], problems: Problems) -> tuple[Pool, ...]:
    pools = []
    networks = {spec.pool.network: f"the switches of {name}" for name, spec in fabrics.items() if spec.pool}
    for spec in fabrics.values():
        value = spec.source["addresses"]
        written = [(name, item) for name, item in value["partitions"].entries() if item.given]
        if value["pool"].given:
            written.insert(0, (DEFAULT_PARTITION, value["pool"]))
        if value.given and not written and not value.has_error:
            problems.add(value.where, "`addresses` names no pool", "Give `pool`, `partitions` or both.")
        for partition, item in written:
            with problems.collect():
                pool = Pool(
                    fabric=spec.name,
                    partition=partition,
                    first=_first_host_address(item),
                    hosts=frozenset(_members(spec, partition, item)),
                    every_port=value.get("ports") == "all",
                    where=item.where,
                )
                _claim(networks, pool)
                pools.append(pool)
    return tuple(pools)


def first_address(value: Value, network: str, address: str) -> IPv4Interface:
    """Where a pool starts. `network` and `address` are examples for the error."""
    # Without a prefix length, an address would be read as a network of one.
    if "/" in value.data:
        with suppress(ValueError):
            return IPv4Interface(value.data)
    hint = f"Write a network such as {network}, or the first address to use, such as {address}."
    raise refusal(value.where, f"{quoted(value.data)} is not an IPv4 network", hint)


def _first_host_address(value: Value) -> IPv4Interface:
    first = first_address(value, "10.1.0.0/16", "10.1.0.50/16")
    if (
        first.is_multicast
        or first.is_loopback
        or first.is_reserved
        or first.network.network_address.is_unspecified
    ):
        raise refusal(
            value.where, f"hosts cannot have addresses in {first.network}", "Choose another network."
        )
    return first


def _members(spec: FabricSpec, name: str, value: Value) -> list[str]:
    tenants = {partition.name: partition for partition in spec.subnet.partitions}
    if value.path[-2] == "addresses":
        ipoib, hosts = spec.subnet.ipoib, [item.host.name for item in spec.attached]
    elif name in tenants:
        ipoib, hosts = tenants[name].ipoib, list(tenants[name].members)
    else:
        hint = (
            "Its pool is `addresses.pool`."
            if name.lower() == DEFAULT_PARTITION
            else suggest_later(name, tenants)
        )
        raise refusal(value.where, f"this fabric has no tenant {quoted(name)}", hint)
    if ipoib is None:
        hint = "Remove its `ipoib: false`, or this pool."
        raise refusal(value.where, f"the partition {name} has no IPoIB", hint)
    return hosts


def _claim(networks: dict[IPv4Network, str], pool: Pool) -> None:
    """Each partition is a broadcast domain of its own, so no network can span two."""
    network = pool.first.network
    for other, owner in networks.items():
        if network.overlaps(other):
            message = f"{network} overlaps {other}, the pool of {owner}"
            raise refusal(pool.where, message, "Give each its own network.")
    networks[network] = f"the partition {pool.partition} of {pool.fabric}"
