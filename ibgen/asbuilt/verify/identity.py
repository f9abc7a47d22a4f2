"""Which planned device each seen one is: by GUID, then by name, then by its neighbors."""

from collections import Counter, defaultdict, deque
from collections.abc import Container
from dataclasses import dataclass, field

from ibgen.asbuilt.names import name_key
from ibgen.asbuilt.survey import SeenEnd, Survey, Unit
from ibgen.asbuilt.verify.expected import Expected, GuidTable
from ibgen.model.grouping import grouped
from ibgen.model.wiring import PortName

#: How many planned switches are tried for one seen switch. It keeps the time linear in the links.
_CANDIDATES = 16


@dataclass
class Identity:
    """What is known so far. It is filled in step by step."""

    expected: Expected
    survey: Survey
    switches: dict[Unit, str] = field(default_factory=dict)
    #: Switches that are in split mode where the plan's is not, or the other way round.
    other_mode: set[Unit] = field(default_factory=set)
    #: The planned switches that each unidentified one may be.
    candidates: dict[Unit, list[str]] = field(default_factory=dict)
    #: An adapter's host may be known before its port is.
    hosts: dict[Unit, str] = field(default_factory=dict)
    ports: dict[SeenEnd, PortName] = field(default_factory=dict)
    #: Adapter ports that a GUID identifies.
    by_guid: set[SeenEnd] = field(default_factory=set)
    #: Adapter ports for which nothing speaks but the switch port that they hang on.
    presumed: set[SeenEnd] = field(default_factory=set)
    #: Adapter ports that are taken by their place, since a lost card explains their lower names.
    shifted: set[SeenEnd] = field(default_factory=set)
    #: The planned ports of such lost cards.
    lost: set[PortName] = field(default_factory=set)

    def number(self, end: SeenEnd) -> int:
        """A port of an identified switch, in the plan's numbering."""
        switch = self.expected.plan.switches[self.switches[end.unit]]
        if end.unit in self.other_mode:
            return _renumbered(end.port, switch.split_mode)
        # The management port's real number is not known, so any above the data ports stands for it.
        return min(end.port, switch.ib_ports) if switch.management_cabled else end.port

    def port(self, end: SeenEnd) -> PortName | None:
        if end.unit in self.switches:
            return self.expected.switch_port(self.switches[end.unit], self.number(end))
        return self.ports.get(end)

    def planned_at(self, end: SeenEnd) -> PortName | None:
        """The planned port that belongs where this one is plugged in."""
        peer = self.port(self.survey.peers[end.unit][end.port])
        far = self.expected.far.get(peer) if peer else None
        return far.name if far else None


def identify_switches(identity: Identity, guids: GuidTable) -> None:
    plan, seen = identity.expected.plan, identity.survey.switches
    matcher = _Matcher(identity)
    by_guid = {guid: device for (device, _, _), guid in guids.items() if device in plan.switches}
    for unit in seen:
        if names := [by_guid[guid] for guid in unit.planes.values() if guid in by_guid]:
            matcher.accept(unit, names[0])
    by_name = {name_key(old): name for name, old in plan.renamed.items() if name in plan.switches}
    by_name.update({name_key(name): name for name in plan.switches})
    # A chassis of two switches has one host name, and its chips count up with the letters of its ports.
    by_chip = {
        (name_key(switch.chassis), f"U{switch.model.letters.index(switch.letter) + 1}"): name
        for name, switch in plan.switches.items()
        if len(switch.model.letters) > 1
    }
    for key, units in grouped((name_key(unit.name), unit) for unit in seen).items():
        if len(units) == 1 and key in by_name:
            matcher.accept(units[0], by_name[key])
        for unit in units:
            if (key, unit.part) in by_chip:
                matcher.accept(unit, by_chip[key, unit.part])
    matcher.spread()
    if matcher.drop_contradicted():
        matcher.spread()
    identity.candidates = {unit: matcher.options(unit) for unit in seen if unit not in identity.switches}


def _renumbered(port: int, plan_is_split: bool) -> int:
    """Split mode gives whole port n the numbers 2n-1 and 2n. A second half has no number without it."""
    if plan_is_split:
        return 2 * port - 1
    return (port + 1) // 2 if port % 2 else 1000 + port


class _Matcher:
    """Spreads identity from switch to switch. One is accepted only if it fits well, and clearly best."""

    def __init__(self, identity: Identity) -> None:
        self._identity = identity
        self._expected = identity.expected
        self._peers = identity.survey.peers
        self._taken: set[str] = set()

    def accept(self, unit: Unit, name: str) -> None:
        if name not in self._taken and unit not in self._identity.switches:
            self._taken.add(name)
            self._identity.switches[unit] = name
            if self._in_other_mode(unit, name):
                self._identity.other_mode.add(unit)

    def spread(self) -> None:
        known = self._identity.switches
        waiting = dict.fromkeys(unit for unit in self._identity.survey.switches if unit not in known)
        claims: dict[str, dict[Unit, None]] = defaultdict(dict)
        for unit in waiting:
            for name in self.options(unit):
                claims[name][unit] = None
        queue = deque(waiting)
        while queue:
            unit = queue.popleft()
            del waiting[unit]
            if best := self._best(unit, claims):
                self.accept(unit, best)
                for peer in dict.fromkeys(end.unit for end in self._peers[unit].values()):
                    if peer.is_switch and peer not in known and peer not in waiting:
                        waiting[peer] = None
                        queue.append(peer)

    def drop_contradicted(self) -> bool:
        """Let go of the switches that are cabled, almost port for port, as another one should be."""
        known = self._identity.switches
        doubted = {unit: name for unit, name in known.items() if len(self._peers[unit]) > 3}
        doubted = {unit: name for unit, name in doubted.items() if self._share(unit, name) <= 0.6}
        free = set(doubted.values())
        # Two that have traded places may be neighbors, so a doubted one is no witness against another.
        better = {
            unit: other
            for unit in doubted
            for other in self._votes(unit)
            if (other in free or other not in self._taken) and self._share(unit, other, doubted) >= 0.9
        }
        for unit in better:
            self._taken.remove(known.pop(unit))
            self._identity.other_mode.discard(unit)
        for unit, other in better.items():
            self.accept(unit, doubted[unit] if other in self._taken else other)
        return bool(better)

    def options(self, unit: Unit) -> list[str]:
        return [name for name in self._votes(unit) if name not in self._taken]

    def _votes(self, unit: Unit) -> list[str]:
        """The planned switches that its identified neighbors point to, the most likely first."""
        identity, plan = self._identity, self._expected.plan
        votes: Counter[str] = Counter()
        for peer in self._peers[unit].values():
            if (port := identity.port(peer)) and port in self._expected.far:
                votes[self._expected.far[port].device] += 1
            if peer.unit in identity.hosts:
                votes.update(link.b.device for link in plan.links_at[identity.hosts[peer.unit]])
        return [name for name, _ in votes.most_common(_CANDIDATES) if name in plan.switches]

    def _best(self, unit: Unit, claims: dict[str, dict[Unit, None]]) -> str:
        fits = sorted(((self._fit(unit, name), name) for name in self.options(unit)), reverse=True)
        if not fits:
            return ""
        (score, most), name = fits[0]
        rivals = [
            other for other in claims[name] if other is not unit and other not in self._identity.switches
        ]
        others = [fit for fit, _ in fits[1:2]] + [self._fit(rival, name) for rival in rivals[:_CANDIDATES]]
        # Links to unknown switches fit many places alike, so they do not dilute what several known ones say.
        ends = self._peers[unit].values()
        known = {port.device for end in ends if (port := self._identity.port(end))}
        unknown = sum(end.unit.is_switch and end.unit not in self._identity.switches for end in ends)
        margin = max(1, (score - unknown if len(known) > 1 else score) / 4)
        clear = score - max((other for other, _ in others), default=0) >= margin
        return name if clear and 2 * score > most else ""

    def _share(self, unit: Unit, name: str, doubted: Container[Unit] = ()) -> float:
        score, most = self._fit(unit, name, doubted)
        return score / most if most else 0.75

    def _fit(self, unit: Unit, name: str, doubted: Container[Unit] = ()) -> tuple[int, int]:
        """How well the links of `unit` agree with those planned for `name`, and the most that they could."""
        identity = self._identity
        planned, neighbors = self._expected.far_by_number[name], self._expected.neighbors(name)
        hosts = self._expected.hosts_on.get(name, ())
        other_mode, split = self._in_other_mode(unit, name), self._expected.plan.switches[name].split_mode
        score = most = 0
        for number, peer in self._peers[unit].items():
            far = planned.get(_renumbered(number, split) if other_mode else number)
            if peer.unit not in doubted and (port := identity.port(peer)):
                most += 2
                if far and (far.device, far.label) == port:
                    score += 2
                elif port.device in neighbors or port.device in hosts:
                    score += 1
            elif peer.unit in identity.hosts:
                most += 1
                if identity.hosts[peer.unit] in hosts:
                    score += 1
            elif peer.unit.is_switch:
                most += 1
                if far and far.socket and far.ib_port == peer.port:
                    score += 1
        return score, most

    def _in_other_mode(self, unit: Unit, name: str) -> bool:
        switch = self._expected.plan.switches[name]
        is_split = max(unit.ports, *self._peers[unit], 0) > switch.model.ports + 1
        if is_split == switch.split_mode or not switch.model.split_speeds:
            return False
        # Some forms do not give the number of ports, so the links must bear it out.
        planned = self._expected.far_by_number[name]

        def agreeing(renumber: bool) -> int:
            count = 0
            for number, peer in self._peers[unit].items():
                far = planned.get(_renumbered(number, switch.split_mode) if renumber else number)
                if far and bool(far.socket) == peer.unit.is_switch:
                    count += 1
            return count

        return agreeing(renumber=True) > agreeing(renumber=False)
