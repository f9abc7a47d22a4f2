"""Which planned host port each seen adapter is."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ibgen.asbuilt.names import name_key, naming_scheme, short_name
from ibgen.asbuilt.survey import SeenEnd
from ibgen.asbuilt.verify.expected import GuidTable
from ibgen.asbuilt.verify.identity import Identity
from ibgen.model.grouping import grouped
from ibgen.model.hardware import HostPort
from ibgen.model.plan import Plan
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

#: The label that a group's hosts mean by a device name and port.
_Meanings = Mapping[tuple[str, str, int], str]


def identify_by_guid_and_name(identity: Identity, guids: GuidTable) -> None:
    """What can be told before any switch is known."""
    plan = identity.expected.plan
    by_guid = {guid: PortName(name, port) for (name, port, _), guid in guids.items() if name in plan.hosts}
    taken: set[PortName] = set()
    for end in _ends(identity):
        known = [by_guid[guid] for guid in end.unit.port_guids.get(end.port, ()) if guid in by_guid]
        if known and known[0] not in taken:
            taken.add(known[0])
            identity.by_guid.add(end)
            identity.ports[end], identity.hosts[end.unit] = known[0], known[0].device
    by_name = host_index(plan)
    for unit in identity.survey.adapters:
        if host := by_name.get(name_key(unit.name)) or by_name.get(short_name(unit.name)):
            identity.hosts.setdefault(unit, host)
    cards = {unit.system_guid: host for unit, host in identity.hosts.items() if unit.system_guid}
    for unit in identity.survey.adapters:
        if not unit.name and unit.system_guid in cards:
            identity.hosts.setdefault(unit, cards[unit.system_guid])
    for host, ends in _open_ends(identity).items():
        named = [_by_name(end, identity.expected.host_ports(host)) for end in ends]
        # One name that the plan lacks puts the others in doubt: the numbers may all have moved up by one.
        if all(label or not end.unit.part for end, label in zip(ends, named, strict=True)):
            _assign(identity, host, dict(zip(ends, named, strict=True)), taken)


def identify_by_position(identity: Identity) -> None:
    """The rest, now that the switches are known."""
    _release_moved_cards(identity)
    _release_namesakes(identity)
    hosts = _open_ends(identity)
    spots = {
        end: spot.label if (spot := identity.planned_at(end)) and spot.device == host else ""
        for host, ends in hosts.items()
        for end in ends
    }
    meanings = _usual_meanings(identity, hosts, spots)
    _undo_shifts(identity, meanings)
    taken = set(identity.ports.values())
    for host, ends in hosts.items():
        ports = identity.expected.host_ports(host)
        _assign(
            identity, host, {end: meanings.get(_spelling(identity, host, end), "") for end in ends}, taken
        )
        if not _in_plan_order(ends, spots, identity.expected.plan.hosts[host].model.compute):
            _assign(identity, host, {end: _by_name(end, ports) for end in ends}, taken)
        _assign(identity, host, {end: spots[end] for end in ends}, taken)
        _assign_last(identity, host, [end for end in ends if end not in identity.ports], taken)
    _presume_strangers(identity, meanings, taken)


def host_index(plan: Plan) -> dict[str, str]:
    """Planned hosts by each name that they may answer to."""
    short = grouped((short_name(host), host) for host in plan.hosts)
    return {
        **{name_key(old): host for host, old in plan.renamed.items() if host in plan.hosts},
        **{key: names[0] for key, names in short.items() if len(names) == 1},
        **{name_key(host): host for host in plan.hosts},
    }


def _undo_shifts(identity: Identity, meanings: _Meanings) -> None:
    """When a host loses a card, the kernel numbers the later ones lower. Every cable is still in place."""
    hosts = grouped((identity.hosts[end.unit], end) for end in _ends(identity) if end.unit in identity.hosts)
    for host, ends in hosts.items():
        if len(ends) < len(identity.expected.plan.links_at[host]):
            _undo_shift(identity, host, ends, meanings)


def _undo_shift(identity: Identity, host: str, ends: Sequence[SeenEnd], meanings: _Meanings) -> bool:
    """Take the ends by their places, if they keep their order and only a gap before them has closed."""
    ports = identity.expected.host_ports(host)
    if all(port.hca for port in ports):
        ports = tuple(sorted(ports, key=lambda port: (natural(port.hca), port.ib_port)))
    rank = {PortName(host, port.label): index for index, port in enumerate(ports)}
    ordered = sorted(ends, key=lambda end: (natural(end.unit.part), end.port))
    spots = {end: spot for end in ordered if (spot := identity.planned_at(end)) and spot in rank}
    along = [rank[spot] for spot in spots.values()]
    if len(spots) < len(ends) or along != sorted(along) or not all(end.unit.part for end in ends):
        return False
    if any(identity.ports.get(end, spots[end]) != spots[end] for end in identity.by_guid.intersection(ends)):
        return False
    moved = [end for end in ordered if _name_offset(identity, end, spots[end], meanings, rank)]
    if not moved or any(_name_offset(identity, end, spots[end], meanings, rank) > 0 for end in moved):
        return False
    links = identity.expected.link_at
    fabrics = {links[spot].fabric for spot in spots.values()}
    # A gap that an unchanged name follows has moved no name, so its card is still there.
    first = ordered.index(moved[0])
    gaps = list(rank)[along[first - 1] + 1 if first else 0 : along[first]]
    lost = [port for port in gaps if port in links and links[port].fabric in fabrics]
    if not lost:
        return False
    identity.ports.update(spots)
    identity.shifted.update(end for end in moved if end not in identity.by_guid)
    identity.lost.update(lost)
    return True


def _name_offset(
    identity: Identity, end: SeenEnd, spot: PortName, meanings: _Meanings, rank: Mapping[PortName, int]
) -> int:
    """Below 0 where an adapter's name comes before the one that belongs at its place; 0 if it is that one."""
    ports = identity.expected.host_ports(spot.device)
    if label := meanings.get(_spelling(identity, spot.device, end)) or _by_name(end, ports):
        return rank.get(PortName(spot.device, label), len(rank)) - rank[spot]
    planned = next(port.hca for port in ports if port.label == spot.label)
    if naming_scheme(planned) != naming_scheme(end.unit.part):
        return 0
    return -1 if natural(end.unit.part) < natural(planned) else 1


def _presume_strangers(identity: Identity, meanings: _Meanings, taken: set[PortName]) -> None:
    """Adapters of no known host stand in for the host in whose places they hang.

    Their device names still tell which of its ports they are, so crossed rails show.
    """
    plan, present = identity.expected.plan, set(identity.hosts.values())
    spots = {}
    for end in _ends(identity):
        if end not in identity.ports and end.unit not in identity.hosts:
            spot = identity.planned_at(end)
            if spot and spot not in taken and spot.device in plan.hosts:
                spots[end] = spot
    strangers = {end: spot for end, spot in spots.items() if not end.unit.name or spot.device not in present}
    owners = {end: spot.device for end, spot in strangers.items()} | _by_own_name(identity, spots, strangers)
    for host, ends in grouped((host, end) for end, host in owners.items()).items():
        ports = identity.expected.host_ports(host)
        labels = {end: meanings.get(_spelling(identity, host, end)) or _by_name(end, ports) for end in ends}
        if not all(PortName(host, label) in identity.expected.link_at for label in labels.values()):
            labels = {end: spots[end].label for end in ends if end in spots and spots[end].device == host}
        if host in present or not _undo_shift(identity, host, ends, meanings):
            in_place = {end: x for end, x in labels.items() if spots.get(end) == PortName(host, x)}
            _assign(identity, host, in_place, taken)
            _assign(identity, host, labels, taken)
        identity.presumed.update(end for end in ends if end in identity.ports)


def _by_own_name(
    identity: Identity, spots: Mapping[SeenEnd, PortName], strangers: Mapping[SeenEnd, PortName]
) -> dict[SeenEnd, str]:
    """All adapters of one unknown host name go to the planned host in whose places most of them hang."""
    known = {unit.name for unit in identity.hosts}
    named = (end for end in _ends(identity) if end.unit.name and end.unit.name not in known)
    owners = {}
    for ends in grouped((end.unit.name, end) for end in named).values():
        votes = Counter(spots[end].device for end in ends if end in strangers)
        if votes and len({(end.unit.part, end.port) for end in ends}) == len(ends):
            host, count = votes.most_common(1)[0]
            if 2 * count > len(ends):
                owners.update(dict.fromkeys(ends, host))
    return owners


def _release_moved_cards(identity: Identity) -> None:
    """A card that was moved to another host keeps its GUID, but name and place then agree against it."""
    for end, (host, _) in list(identity.ports.items()):
        if end.unit.name and short_name(end.unit.name) != short_name(host):
            spot = identity.planned_at(end)
            if spot and short_name(spot.device) == short_name(end.unit.name):
                del identity.ports[end]
                identity.hosts[end.unit] = spot.device


def _release_namesakes(identity: Identity) -> None:
    """A cloned image gives two hosts one name. It says nothing of those that stand in for unseen hosts."""
    plan, present = identity.expected.plan, set(identity.hosts.values())
    claims = grouped((identity.hosts[end.unit], end) for end in _ends(identity) if end.unit in identity.hosts)
    for host, ends in claims.items():
        uses = Counter((end.unit.description, end.port) for end in ends)
        for end in ends:
            spot = identity.planned_at(end)
            if not spot or spot.device in present or spot.device not in plan.hosts:
                continue
            fabric = identity.expected.link_at[spot].fabric
            planned = sum(link.fabric == fabric for link in plan.links_at[host])
            if uses[end.unit.description, end.port] > 1 and len(ends) > planned and end not in identity.ports:
                identity.hosts.pop(end.unit, None)


def _ends(identity: Identity) -> list[SeenEnd]:
    return [SeenEnd(unit, port) for unit in identity.survey.adapters for port in identity.survey.peers[unit]]


def _open_ends(identity: Identity) -> dict[str, list[SeenEnd]]:
    """By host, the adapter ports that are not yet matched with one of its planned ports."""
    ends = (end for end in _ends(identity) if end.unit in identity.hosts and end not in identity.ports)
    return grouped((identity.hosts[end.unit], end) for end in ends)


def _by_name(end: SeenEnd, ports: Sequence[HostPort]) -> str:
    part = end.unit.part.lower()
    named = [port for port in ports if part and part in (port.hca.lower(), port.netdev, port.label.lower())]
    return next((port.label for port in named if port.ib_port == end.port), "")


def _assign(identity: Identity, host: str, labels: Mapping[SeenEnd, str], taken: set[PortName]) -> None:
    """Give each end its label, unless another has or wants it."""
    wanted = Counter(label for end, label in labels.items() if end not in identity.ports)
    for end, label in labels.items():
        if label and wanted[label] == 1 and end not in identity.ports and (host, label) not in taken:
            identity.ports[end] = PortName(host, label)
            taken.add(identity.ports[end])


def _assign_last(identity: Identity, host: str, ends: Sequence[SeenEnd], taken: set[PortName]) -> None:
    """One adapter is left, and the host has only one port that it can be."""
    if len(ends) == 1:
        free = [port.label for port in identity.expected.host_ports(host) if (host, port.label) not in taken]
        peer = identity.switches.get(identity.survey.peers[ends[0].unit][ends[0].port].unit)
        if peer and len(free) > 1:
            fabric, links = identity.expected.plan.switches[peer].fabric, identity.expected.link_at
            planned = ((label, links.get(PortName(host, label))) for label in free)
            free = [label for label, link in planned if link and link.fabric == fabric]
        if len(free) == 1:
            _assign(identity, host, {ends[0]: free[0]}, taken)


def _spelling(identity: Identity, host: str, end: SeenEnd) -> tuple[str, str, int]:
    return identity.expected.plan.hosts[host].group, end.unit.part.lower(), end.port


def _usual_meanings(
    identity: Identity, hosts: Mapping[str, list[SeenEnd]], spots: Mapping[SeenEnd, str]
) -> _Meanings:
    """The port that a name such as `HCA-5` stands for on most hosts of a group. It has no fixed meaning."""
    plan = identity.expected.plan
    present = Counter(plan.hosts[host].group for host in set(identity.hosts.values()))
    votes: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
    for host, ends in hosts.items():
        for end in ends:
            if end.unit.part and spots[end]:
                votes[_spelling(identity, host, end)][spots[end]] += 1
    schemes = {plan.hosts[host].group: identity.expected.host_ports(host) for host in hosts}
    meanings = {}
    for (group, part, port), counts in votes.items():
        label, count = counts.most_common(1)[0]
        # A name of the plan's own scheme changes its meaning only where most of the group says so.
        rivals_plan = any(naming_scheme(planned.hca) == naming_scheme(part) for planned in schemes[group])
        if count > 1 and 2 * count > (present[group] if rivals_plan else counts.total()):
            meanings[group, part, port] = label
    return meanings


def _in_plan_order(ends: Sequence[SeenEnd], spots: Mapping[SeenEnd, str], rails: Sequence[HostPort]) -> bool:
    """Whether all hang on the host's own places, with names that count up along the rails."""
    rail = {port.label: index for index, port in enumerate(rails)}
    ordered = sorted(ends, key=lambda end: (natural(end.unit.part), end.port))
    along = [rail[spots[end]] for end in ordered if end.unit.part and spots[end] in rail]
    return all(spots[end] for end in ends) and along == sorted(along)
