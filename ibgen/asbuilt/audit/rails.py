"""Rails without a plan: on a rail's leaf, nearly every host has the same device name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ibgen.asbuilt.audit.hosts import LINK_DOWN_FIX, Hosts
from ibgen.asbuilt.findings import LOST_CARD_FIX, Finding, Place
from ibgen.asbuilt.layout import SeenBox, seen_place, seen_places
from ibgen.asbuilt.names import naming_scheme
from ibgen.asbuilt.survey import SeenLink, Unit
from ibgen.asbuilt.tiers import usual
from ibgen.catalog.loader import load_catalog
from ibgen.model.grouping import components, grouped
from ibgen.model.words import counted, listed, natural

#: The device names that belong on a leaf: one, or several where rails share their leaves.
_Rail = frozenset[str]
#: One fabric may mix schemes of names, which number differently.
_Leaf = tuple[Unit, str]
#: No manager has more.
_MANAGER_PORTS = 4


class Rails(NamedTuple):
    #: 0 where the leaves are not arranged by rail.
    number: int
    findings: list[Finding]
    #: The hosts whose links were counted against the rails.
    counted: set[str]
    notes: list[str]


def infer_rails(hosts: Hosts) -> Rails:
    kinds = [kind for members in _kinds(hosts) if (kind := _HostKind(hosts, members)).rails]
    findings = [finding for kind in kinds for finding in kind.findings()]
    notes = []
    if doubts := [host for kind in kinds for host in kind.doubts]:
        notes.append(
            f"Fewer links than there are rails reach {counted(len(doubts), 'host')}: {listed(doubts, 4)}. "
            "That may be meant, or a link is down or has an adapter without a name."
        )
    count = max((kind.count for kind in kinds), default=0)
    if count in (3, 7) and not any(finding.kind == "missing-device" for finding in findings):
        notes.append(f"Hosts mostly have {count + 1} rails, not {count}. If these do, a whole rail is down.")
    return Rails(count, findings, {host for kind in kinds for host in kind.links}, notes)


def _kinds(hosts: Hosts) -> list[dict[str, list[SeenLink]]]:
    """The hosts that are held to each other's rails. Managers and the like take any free leaf port."""
    named = {host: [x for x in links if x.a.unit.part] for host, links in hosts.links.items()}
    names = {host: frozenset(map(_hca, links)) for host, links in named.items() if len(links) > 1}
    kinds: list[list[str]] = []
    for members in grouped((hosts.kinds[host], host) for host in names).values():
        normal = usual(len(names[host]) for host in members)
        models = grouped((names[host], host) for host in members if 2 * len(names[host]) > normal)
        # Hosts that agree on a whole set of other names are another model, and not misnamed.
        ordered = sorted(models.items(), key=lambda item: (-len(item[0]), -len(item[1])))
        whole = [own for own, alike in ordered if len(alike) > 1 and len(own) >= normal]
        of_model: dict[_Rail, list[str]] = defaultdict(list)
        for own, alike in models.items():
            nearest = max(whole, key=lambda model: (model == own, len(model & own)), default=frozenset())
            of_model[nearest] += alike
        kinds += of_model.values()
    kinds.sort(key=lambda members: -sum(len(names[host]) for host in members))
    held = kinds[:1]
    for members in kinds[1:]:
        is_like_first = {names[host] for host in members} <= {names[host] for host in kinds[0]}
        ports = len(names[members[0]])
        if ports > _MANAGER_PORTS and len(members) < 3 and is_like_first:
            held[0] += members
        elif len(members) > (2 if ports > _MANAGER_PORTS else 3):
            held.append(members)
    return [{host: named[host] for host in members} for members in held]


def _leaf(link: SeenLink) -> _Leaf:
    return link.b.unit, naming_scheme(link.a.unit.part)


def _hca(link: SeenLink) -> str:
    return seen_place(link.a).port


def _words(rail: _Rail) -> str:
    return listed(sorted(rail, key=natural))


class _HostKind:
    """The rails of one kind of hosts."""

    def __init__(self, hosts: Hosts, links: Mapping[str, Sequence[SeenLink]]) -> None:
        self._hosts, self.links = hosts, links
        self._on = grouped((_leaf(link), link) for own in links.values() for link in own)
        self.rails = self._find_rails()
        self._rail_of = {name: rail for rail in self.rails.values() for name in rail}
        alike = grouped((self._network(leaf), rail) for leaf, rail in self.rails.items())
        self._all = {
            key: sorted(set(rails), key=lambda r: natural(_words(r))) for key, rails in alike.items()
        }
        self.count = max((sum(map(len, rails)) for rails in self._all.values()), default=0)
        #: Hosts that lack a rail, perhaps by design.
        self.doubts: list[str] = []

    def _network(self, leaf: _Leaf) -> tuple[int, str]:
        return self._hosts.layout.subnet_of[SeenBox.of(leaf[0])], leaf[1]

    def _find_rails(self) -> dict[_Leaf, _Rail]:
        found = {}
        for leaf, links in self._on.items():
            members = {link.a.unit.name for link in links}
            counts = Counter(map(_hca, links))
            rail = frozenset(name for name, n in counts.items() if n > 1 and 3 * n >= 2 * len(members))
            own = (link for host in members for link in self.links[host])
            in_subnet = sum(self._network(_leaf(link)) == self._network(leaf) for link in own)
            # A leaf that takes nearly all ports of its hosts is no rail's.
            if len(rail) == 1 or (rail and 4 * len(links) <= 3 * in_subnet):
                found[leaf] = rail
        widest = {name: rail for rail in sorted(set(found.values()), key=len) for name in rail}
        if any(len({widest[name] for name in rail}) > 1 for rail in found.values()):
            return {}
        if len({len(rail) for rail in widest.values()}) > 1 and len({*map(self._network, found)}) == 1:
            return {}
        rails = {leaf: widest[min(rail)] for leaf, rail in found.items()}
        on_rail = sum(_hca(link) in rail for leaf, rail in rails.items() for link in self._on[leaf])
        on_leaves = sum(len(self._on[leaf]) for leaf in rails)
        is_arranged = 2 * on_rail > sum(map(len, self._on.values())) and 4 * on_rail >= 3 * on_leaves
        return rails if is_arranged and len(set(rails.values())) > 1 else {}

    def findings(self) -> Iterator[Finding]:
        alone: list[SeenLink] = []
        lacking: dict[_Rail, list[str]] = defaultdict(list)
        for host, links in self.links.items():
            wrong = self._off_rail(links)
            gaps = self._gaps(links)
            if wrong and (lost := self._lost_rails(links, wrong, gaps)):
                yield self._lost_card(host, lost, wrong)
                gaps, wrong = [rail for rail in gaps if rail not in lost], []
            for rail in gaps:
                lacking[rail].append(host)
            # The adapter that belongs here may be on a leaf without a rail, such as one for storage.
            strays = []
            if len(wrong) == 1:
                belonging = self.rails[_leaf(wrong[0])]
                strays = [link for link in links if _leaf(link) not in self.rails and _hca(link) in belonging]
            if strays and _hca(wrong[0]) not in self._rail_of:
                yield _swap(wrong[0], strays[0])
            elif any(_hca(link) not in self._rail_of for link in wrong):
                yield self._renumbered(wrong)
            else:
                pairs, rest = self._crossed(wrong)
                yield from (_swap(*pair) for pair in pairs)
                alone += rest
        pairs, rest = self._crossed(alone)
        yield from (_swap(*pair) for pair in pairs)
        for host, links in grouped((link.a.unit.name, link) for link in rest).items():
            details = listed(
                f"{_hca(x)} is at {x.b}, on the rail of {_words(self.rails[_leaf(x)])}" for x in links
            )
            places = seen_places(links)
            yield Finding(
                "wrong-rail", f"On {host}, {details}.", "Move each to a leaf of its own rail.", places
            )
        for rail, members in lacking.items():
            yield from self._lacking(rail, members)
        yield from self._absent_everywhere()

    def _off_rail(self, links: Sequence[SeenLink]) -> list[SeenLink]:
        """Ports that share a leaf may go to any leaf together: a plain tree deals them out like that."""
        wrong = []
        for leaf, own in grouped((_leaf(link), link) for link in links).items():
            names = frozenset(map(_hca, own))
            if leaf in self.rails and not (len(names) > 1 and names == self._rail_of.get(min(names))):
                wrong += [link for link in own if _hca(link) not in self.rails[leaf]]
        return wrong

    def _gaps(self, links: Sequence[SeenLink]) -> list[_Rail]:
        """The rails that a host with too few links does not reach in full."""
        networks = dict.fromkeys(self._network(_leaf(link)) for link in links)
        if len({scheme for _, scheme in networks}) > 1:
            return []
        rails = list(dict.fromkeys(rail for network in networks for rail in self._all.get(network, ())))
        inside = [link for link in links if self._network(_leaf(link)) in self._all]
        if len(inside) >= sum(map(len, rails)):
            return []
        # An adapter on a leaf that shows no rail, or on another's while its own is unreached, is not down.
        reached = Counter(self.rails.get(_leaf(x)) or self._rail_of.get(_hca(x)) for x in inside)
        gaps = [rail for rail in rails if reached[rail] < len(rail)]
        doubled = [x for x in inside if (rail := self.rails.get(_leaf(x))) and reached[rail] > len(rail)]
        return [rail for rail in gaps if not any(_hca(link) in rail for link in doubled)]

    def _lost_rails(
        self, links: Sequence[SeenLink], wrong: Sequence[SeenLink], gaps: Sequence[_Rail]
    ) -> list[_Rail]:
        """When a host loses a card, the kernel numbers the later ones lower. Its cables stay in place."""
        on_rails = sorted((x for x in links if _leaf(x) in self.rails), key=lambda x: natural(_hca(x)))
        order = [natural(_words(self.rails[_leaf(link)])) for link in on_rails]
        lower = all(natural(_hca(x)) < min(map(natural, self.rails[_leaf(x)])) for x in wrong)
        if order != sorted(order) or not lower:
            return []
        first = min(map(on_rails.index, wrong))
        # A gap that an unchanged name follows has moved no name, so its card is still there.
        lost = [rail for rail in gaps if natural(_words(rail)) < order[first]]
        return [rail for rail in lost if first == 0 or order[first - 1] <= natural(_words(rail))]

    def _leaves_near(self, host: str, rail: _Rail) -> list[_Leaf]:
        """The host's leaves in the subnet that has this rail."""
        leaves = (leaf for leaf in map(_leaf, self.links[host]) if leaf in self.rails)
        return [leaf for leaf in leaves if rail in self._all[self._network(leaf)]]

    def _leaf_beside(self, host: str, rail: _Rail) -> Unit | None:
        """The leaf of this rail that the host's neighbors use."""
        neighbors = (link.a.unit.name for leaf in self._leaves_near(host, rail) for link in self._on[leaf])
        leaves = (_leaf(link) for name in dict.fromkeys(neighbors) for link in self.links[name])
        return next((leaf[0] for leaf in leaves if self.rails.get(leaf) == rail), None)

    def _lost_card(self, host: str, lost: Sequence[_Rail], moved: Sequence[SeenLink]) -> Finding:
        leaves = [self._leaf_beside(host, rail) for rail in lost]
        goals = (str(leaf or f"the rail of {_words(rail)}") for leaf, rail in zip(leaves, lost, strict=True))
        details = listed(f"{_hca(x)} where its peers have {_words(self.rails[_leaf(x)])}" for x in moved)
        steps = {_number(min(self.rails[_leaf(x)], key=natural)) - _number(_hca(x)) for x in moved}
        return Finding(
            "missing",
            f"{host} has no link to {listed(goals)}, and its later names have moved down"
            f"{' by one' if steps == {1} else ''}: it has {details}. So it has lost a card.",
            f"{LOST_CARD_FIX} If all cards show, check by the labels whether later cables are a rail off.",
            (Place(host), *(Place(leaf.device) for leaf in leaves if leaf)),
        )

    def _lacking(self, rail: _Rail, members: Sequence[str]) -> Iterator[Finding]:
        """Hosts that share leaves and all lack a rail have lost its leaf. Others have lost a link."""
        leaves = {host: self._leaves_near(host, rail) for host in members}
        sharing = grouped((leaf, host) for host, own in leaves.items() for leaf in own)
        for group in components(members, lambda host: (h for leaf in leaves[host] for h in sharing[leaf])):
            leaf = self._leaf_beside(group[0], rail)
            names = listed(group, 4)
            if leaf in self._hosts.with_unnamed or (
                not leaf and (len(group) == 1 or self._has_unnamed_leaf())
            ):
                self.doubts += [host for host in group if host not in self.doubts]
            elif leaf:
                cause = f"{names} {'has' if len(group) == 1 else 'have'} no link to {leaf}"
                if len(rail) > 1:
                    cause = f"A link from {names} to {leaf} is missing"
                places = (*map(Place, group), Place(leaf.device))
                yield Finding("missing", f"{cause}, on the rail of {_words(rail)}.", LINK_DOWN_FIX, places)
            else:
                beside = sorted({own[0].device for host in group for own in leaves[host]}, key=natural)
                cause = (
                    f"The rail of {_words(rail)} is absent from {counted(len(group), 'host')}: {names}. "
                    f"Their other rails are on {listed(beside, 3)}."
                )
                fix = "Check the power and the uplinks of that rail's leaf, then its cables to the hosts."
                yield Finding("missing-device", cause, fix, tuple(map(Place, group)))

    def _has_unnamed_leaf(self) -> bool:
        return bool(self._hosts.with_unnamed - {leaf for leaf, _ in self._on})

    def _absent_everywhere(self) -> Iterator[Finding]:
        """Names with gaps in their numbers tell a system of the catalog, and so the rail that all lack."""
        seen = {_hca(link) for links in self.links.values() for link in links}
        numbers = sorted(map(_number, self._rail_of))
        if self.count not in (3, 7) or numbers == list(range(len(numbers))) or self._has_unnamed_leaf():
            return
        models = ({port.hca for port in model.compute} for model in load_catalog().nodes.values())
        for names in (*models, {f"mlx5_{number}" for number in range(self.count + 1)}):
            if len(absent := names - seen) == 1 and len(names) == self.count + 1:
                cause = (
                    f"The rail of {absent.pop()} is absent from all of {counted(len(self.links), 'host')}: "
                    f"the names of their {self.count} others are those of a system with {self.count + 1}."
                )
                fix = "Check the power and the uplinks of that rail's leaves."
                yield Finding("missing-device", cause, fix, tuple(map(Place, self.links)))
                return

    def _crossed(self, links: Sequence[SeenLink]) -> tuple[list[tuple[SeenLink, SeenLink]], list[SeenLink]]:
        """The pairs that are each on the other's rail, and the rest."""
        waiting: dict[tuple[_Rail, _Rail], list[SeenLink]] = defaultdict(list)
        pairs = []
        for link in links:
            own, rail = self._rail_of[_hca(link)], self.rails[_leaf(link)]
            if partners := waiting.get((rail, own)):
                pairs.append((partners.pop(), link))
            else:
                waiting[own, rail].append(link)
        return pairs, [link for group in waiting.values() for link in group]

    def _renumbered(self, links: Sequence[SeenLink]) -> Finding:
        ordered = sorted(links, key=lambda link: natural(_hca(link)))
        details = listed(f"{_hca(x)} where its peers have {_words(self.rails[_leaf(x)])}" for x in ordered)
        return Finding(
            "renamed",
            f"{links[0].a.unit.name} has {details}.",
            "Its adapters seem to be numbered differently: "
            "compare `ibstat` with another host's before moving cables.",
            tuple(seen_place(link.a) for link in ordered),
        )


def _number(hca: str) -> int:
    match = re.search("[0-9]{1,9}$", hca)
    return int(match[0]) if match else 0


def _swap(one: SeenLink, other: SeenLink) -> Finding:
    return Finding(
        "swapped",
        f"Crossed rails: {one.a} is at {one.b} and {other.a} is at {other.b}, each on the other's rail.",
        f"Exchange the ends at {one.a} and {other.a}, unless the two adapters have traded names.",
        tuple(map(seen_place, (one.a, other.a, one.b, other.b))),
    )
