"""Put the hosts that share enclosures into their slots."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count

from ibgen.inventory.spec import HostSpec
from ibgen.model.grouping import grouped
from ibgen.model.issued import Issued, IssuedDevice, Spot

#: Each host of a box, with its slot from 1.
Slots = dict[str, int]


def enclosures(hosts: Mapping[str, HostSpec], lock: Issued) -> dict[str, Slots]:
    """Every box of hosts by its name, in inventory order. A host that shares none is its own box."""
    boxes: dict[str, Slots] = {}
    # By issued enclosure, the group that has it.
    owners: dict[str, str] = {}
    for host in hosts.values():
        if host.enclosure and (issued := _issued(host, lock)) and issued.slot:
            owners.setdefault(issued.chassis, host.group)
    for group, members in grouped((host.group, host) for host in hosts.values()).items():
        if size := members[0].enclosure:
            boxes |= _filled(group, members, size, owners, lock)
        else:
            boxes |= {host.name: {host.name: 0} for host in members}
    return boxes


def _issued(host: HostSpec, lock: Issued) -> IssuedDevice | Spot | None:
    return lock.devices.get(host.name) or lock.spots.get(host.name)


def _filled(
    group: str, hosts: Sequence[HostSpec], size: int, owners: Mapping[str, str], lock: Issued
) -> dict[str, Slots]:
    """An issued host keeps its slot. The others take the free ones in order."""
    taken: dict[tuple[str, int], str] = {}
    for host in hosts:
        issued = _issued(host, lock)
        if issued and 0 < issued.slot <= size and owners[issued.chassis] == group:
            taken.setdefault((issued.chassis, issued.slot), host.name)
    seated = {name: place for place, name in taken.items()}
    free = (place for place in _places(group, size, owners) if place not in taken)
    boxes: dict[str, Slots] = {}
    for host in hosts:
        box, slot = seated.get(host.name) or next(free)
        boxes.setdefault(box, {})[host.name] = slot
    return {box: dict(sorted(slots.items(), key=lambda item: item[1])) for box, slots in boxes.items()}


def _places(group: str, size: int, owners: Mapping[str, str]) -> Iterator[tuple[str, int]]:
    """Enclosures that were issued under another name of the group are filled first."""
    stem = f"{group}-chassis"
    renamed = [box for box, owner in owners.items() if owner == group and not box.startswith(stem)]
    for box in chain(renamed, (f"{stem}{number:03}" for number in count(1))):
        if owners.get(box, group) == group:
            yield from ((box, slot) for slot in range(1, size + 1))
