"""What an operator carries over to a manager that runs UFM: settings, and partitions as REST requests."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ibgen.model.subnet import Ipoib, Partition
from ibgen.outputs.opensm.conf import FILES, Option, sections
from ibgen.outputs.opensm.setup import Setup

_DIRECTORY = "/opt/ufm/files/conf/opensm"
#: UFM sets these itself.
_UFMS_OWN = {
    "guid",
    "sm_priority",
    "log_file",
    "force_log_flush",
    "partition_config_file",
    "node_name_map_name",
}
#: UFM takes an MTU in KiB, and only these.
_MTU_KIB = {2048: 2, 4096: 4}


class RestCall(NamedTuple):
    method: str
    resource: str
    file: str
    body: Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class UfmSteps:
    directory: str = _DIRECTORY
    #: Each file to copy, and its path on the appliance.
    lists: list[tuple[str, str]]
    settings: list[Option]
    requests: list[RestCall]
    #: The partitions with no member whose GUID is known.
    waiting: list[str]
    #: The partitions whose MTU is below the least that UFM takes.
    raised_mtu: list[str]
    #: What the inventory asks of the default partition's IPoIB, if that is not the usual.
    default_ipoib: str


def ufm_steps(setup: Setup, present: Collection[str]) -> UfmSteps:
    """`present` holds the keys of FILES whose file is written."""
    paths = {key: f"{_DIRECTORY}/{FILES[key]}" for key in present if key not in _UFMS_OWN}
    options = (option for part in sections(setup, present).values() for option in part)
    partitions, ipoib = setup.fabric.subnet.partitions, setup.fabric.subnet.ipoib
    requests = {each.name: list(_requests(setup, each)) for each in partitions}
    return UfmSteps(
        lists=[(FILES[key], path) for key, path in paths.items()],
        settings=[Option(o.key, paths.get(o.key, o.value)) for o in options if o.key not in _UFMS_OWN],
        requests=[request for own in requests.values() for request in own],
        waiting=[name for name, own in requests.items() if not own],
        raised_mtu=[each.name for each in partitions if each.ipoib and each.ipoib.mtu_bytes not in _MTU_KIB],
        default_ipoib="" if ipoib == Ipoib() else str(ipoib or "off"),
    )


def _requests(setup: Setup, partition: Partition) -> Iterator[RestCall]:
    """`index0` holds for a whole request, so the members that keep their own index 0 need a second one."""
    first: dict[str, str] = {}
    others: dict[str, str] = {}
    limited = set(partition.limited)
    for host in partition.members:
        members = first if host in partition.first_for else others
        for port in setup.ports.get(host, ()):
            for guid in setup.guids(port):
                members[f"{guid:016x}"] = "limited" if host in limited else "full"
    pkey, stem = hex(partition.pkey), f"pkey-{partition.name}"
    groups = [members for members in (first, others) if members]
    for members, method, suffix in zip(groups, ("PUT", "POST"), ("", ".more"), strict=False):
        body = {
            "pkey": pkey,
            "index0": members is first,
            "ip_over_ib": bool(partition.ipoib),
            "guids": list(members),
            "memberships": list(members.values()),
        }
        yield RestCall(method, "resources/pkeys", f"{stem}{suffix}.json", body)
    if groups and partition.ipoib:
        levels = (level.sl for level in setup.fabric.subnet.qos if partition.name in level.partitions)
        limits = {
            "pkey": pkey,
            "mtu_limit": _MTU_KIB.get(partition.ipoib.mtu_bytes, 2),
            "service_level": next(levels, 0),
            "rate_limit": partition.ipoib.rate_gbps,
        }
        yield RestCall("PUT", "resources/pkeys/qos_conf", f"{stem}.qos.json", limits)
