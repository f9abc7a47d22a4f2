"""Which working hosts reach each other, and at what bandwidth, while a change is under way.

A host is working in a fabric if it is cabled to it both before and after. Paths go up and then down, as the
routing engines send them, so a detour through another leaf does not count. Sets of host ports are bit masks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ibgen.change.compare import Change
from ibgen.model.graph import HOST, LEAF
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

#: A fabric and one of its devices.
Member = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Harm:
    """The working host ports that have no link, and those whose link no longer leads everywhere."""

    unplugged: int = 0
    stranded: int = 0

    @property
    def ports(self) -> int:
        return self.unplugged | self.stranded


@dataclass(frozen=True, slots=True)
class CabledShare:
    """What is up, as a share of the lesser of what there was and what there will be."""

    #: In the tier that has least.
    percent: int = 100
    #: The device that has least of its own links, if any lacks some.
    worst: str = ""
    worst_percent: int = 100


class Traffic:
    """The links that are up. It starts as the issued fabric, and `apply` moves it toward the plan."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._levels = {name: side.level(name) for side in (change.old, change.new) for name in side.devices}
        #: The number of each working port's bit, by the ends of its link before and after.
        self._bits: dict[tuple[PortName, PortName], int] = {}
        #: Each working host's ports.
        self._ports: dict[Member, int] = defaultdict(int)
        #: The ports by their leaf before and their leaf after.
        self._journeys: dict[tuple[str, str], int] = defaultdict(int)
        for index, (old, new) in enumerate(self._working_ports()):
            self._bits[old.a, old.b] = self._bits[new.a, new.b] = index
            self._ports[new.fabric, self.ends(new)[0]] |= 1 << index
            self._journeys[self.ends(old)[1], self.ends(new)[1]] |= 1 << index
        # What is up: links between switches, working ports by leaf, and the rate of each device's ways out.
        self._cables: Counter[tuple[str, str]] = Counter()
        self._attached: dict[str, int] = defaultdict(int)
        self._gbps: Counter[Member] = Counter()
        self.apply((), change.live_after(change.new.links.values()))
        self._below_after, after, gbps_after = self._below(), self._reach(), self._gbps
        self._cables, self._attached, self._gbps = Counter(), defaultdict(int), Counter()
        self.apply((), change.live_before(change.old.links.values()))
        self._below_before, before = self._below(), self._reach()
        #: For each journey, the ports that it reaches both before and after.
        self._owed = {(old, new): before[old] & after[new] for old, new in self._journeys}
        lasting = {name for name in self._levels if self._below_before[name] and self._below_after[name]}
        self._usual = {
            (fabric, device): gbps
            for (fabric, device), gbps in (self._gbps & gbps_after).items()
            if (fabric, device) in self._ports or device in lasting
        }
        # A leaf that working hosts leave or come to counts too, for as long as it has any.
        self._passing = {
            (fabric, device): gbps
            for totals, below in ((self._gbps, self._below_before), (gbps_after, self._below_after))
            for (fabric, device), gbps in totals.items()
            if self._levels[device] == LEAF and below[device] and device not in lasting
        }

    def level(self, device: str) -> int:
        return self._levels[device]

    def ends(self, link: IssuedLink) -> tuple[str, str]:
        """A link's devices, the lower first."""
        a, b = link.a.device, link.b.device
        return (a, b) if self._levels[a] <= self._levels[b] else (b, a)

    def senders(self, link: IssuedLink) -> list[Member]:
        """The devices for which this link is a way out: the lower, or both within one tier."""
        low, high = self.ends(link)
        if self._levels[low] == self._levels[high]:
            return [(link.fabric, low), (link.fabric, high)]
        return [(link.fabric, low)]

    def was_idle(self, link: IssuedLink) -> bool:
        return self._is_idle(link, self._below_before)

    def will_be_idle(self, link: IssuedLink) -> bool:
        return self._is_idle(link, self._below_after)

    def _is_idle(self, link: IssuedLink, below: Mapping[str, int]) -> bool:
        """Whether no working host has a use for this link."""
        low, high = self.ends(link)
        if self._levels[low] == HOST:
            return (link.a, link.b) not in self._bits
        return self._levels[low] != self._levels[high] and not below[low]

    def apply(self, down: Iterable[IssuedLink], up: Iterable[IssuedLink]) -> None:
        """None of these links may be out of service."""
        for sign, links in ((-1, down), (1, up)):
            for link in links:
                low, high = self.ends(link)
                for member in self.senders(link):
                    self._gbps[member] += sign * (self._change.new.gbps(link) or 1)
                if self._levels[low] != HOST:
                    self._cables[low, high] += sign
                elif (index := self._bits.get((link.a, link.b))) is not None:
                    self._attached[high] += sign * (1 << index)

    def is_all_of(self, member: Member, links: Sequence[IssuedLink]) -> bool:
        """Whether these are all the ways out that the device has now."""
        return sum(self._change.new.gbps(link) or 1 for link in links) >= self._gbps[member]

    def harm(self) -> Harm:
        attached = everyone = stranded = 0
        for mask in self._attached.values():
            attached |= mask
        reach = self._reach()
        places = []
        for journey, mask in self._journeys.items():
            everyone |= mask
            owed = self._owed[journey] & attached
            places += [(mask & self._attached[at], owed, reach[at] & owed) for at in set(journey)]
        # Where the fabric falls apart, the smaller parts are the ones cut off.
        for mask, owed, reached in places:
            if reached != owed and 2 * reached.bit_count() <= owed.bit_count():
                stranded |= mask
        rest = ~stranded
        for mask, owed, reached in places:
            if owed & ~reached & rest:
                stranded |= mask
        return Harm(everyone & ~attached, stranded)

    def hosts_with_all(self, ports: int) -> set[str]:
        """The working hosts with all their ports of some fabric among these."""
        return {host for (_, host), own in self._ports.items() if own & ports == own} if ports else set()

    def hosts_with_any(self, ports: int) -> set[str]:
        return {host for (_, host), own in self._ports.items() if own & ports} if ports else set()

    def port_names(self, ports: int) -> frozenset[PortName]:
        """Both ends of these ports' links, before and after."""
        if not ports:
            return frozenset()
        return frozenset(end for ends, index in self._bits.items() if ports >> index & 1 for end in ends)

    def bandwidth(self) -> CabledShare:
        left: Counter[tuple[str, int]] = Counter()
        usual: Counter[tuple[str, int]] = Counter()
        short = []
        passing = {
            (fabric, leaf): gbps for (fabric, leaf), gbps in self._passing.items() if self._attached.get(leaf)
        }
        for (fabric, device), gbps in (self._usual | passing).items():
            live = min(gbps, self._gbps[fabric, device])
            left[fabric, self._levels[device]] += live
            usual[fabric, self._levels[device]] += gbps
            if live < gbps:
                short.append((100 * live // gbps, natural(device), device))
        percent = min((100 * left[tier] // gbps for tier, gbps in usual.items()), default=100)
        worst_percent, _, worst = min(short, default=(100, (), ""))
        return CabledShare(percent, worst, worst_percent)

    def _working_ports(self) -> Iterator[tuple[IssuedLink, IssuedLink]]:
        """The link before and after, of each port of a working host."""
        change = self._change
        dead_before, dead_after = change.dead_before, change.new.issued.out_of_service
        pairs = [(link, link) for link in change.untouched]
        loose: dict[Member, tuple[list[IssuedLink], list[IssuedLink]]] = defaultdict(lambda: ([], []))
        for item in change.links:
            if item.old and item.new:
                pairs.append((item.old, item.new))
            elif self._is_host_link(item.link) and item.link.a not in (
                dead_after if item.new else dead_before
            ):
                lost, gained = loose[item.link.fabric, self.ends(item.link)[0]]
                (lost if item.old else gained).append(item.link)
        # A host may give up one of its ports for another.
        pairs += [pair for lost, gained in loose.values() for pair in zip(lost, gained, strict=False)]
        for old, new in pairs:
            is_live = old.a not in dead_before and new.a not in dead_after
            if is_live and self._is_host_link(old) and self._is_host_link(new):
                yield old, new

    def _is_host_link(self, link: IssuedLink) -> bool:
        low, high = self.ends(link)
        return self._levels[low] == HOST < self._levels[high]

    def _upward(self) -> list[tuple[str, str]]:
        pairs = (pair for pair, count in self._cables.items() if count)
        return sorted(pairs, key=lambda pair: (self._levels[pair[0]], self._levels[pair[1]]))

    def _below(self) -> dict[str, int]:
        """The working ports that each switch reaches without going up."""
        return self._spread(defaultdict(int, self._attached), self._upward())

    def _reach(self) -> Mapping[str, int]:
        pairs = self._upward()
        below = self._spread(defaultdict(int, self._attached), pairs)
        return self._spread(below, [(high, low) for low, high in reversed(pairs)])

    def _spread(self, masks: dict[str, int], pairs: list[tuple[str, str]]) -> dict[str, int]:
        """Pass masks from the first of each pair to the second, and both ways within a tier."""
        peers: list[tuple[str, str]] = []
        for source, target in pairs:
            if self._levels[source] == self._levels[target]:
                peers.append((source, target))
            else:
                _share(masks, peers)
                masks[target] |= masks[source]
        _share(masks, peers)
        return masks


def _share(masks: dict[str, int], peers: list[tuple[str, str]]) -> None:
    while peers:
        differing = [(a, b) for a, b in peers if masks[a] != masks[b]]
        for a, b in differing:
            masks[a] = masks[b] = masks[a] | masks[b]
        if not differing:
            peers.clear()
