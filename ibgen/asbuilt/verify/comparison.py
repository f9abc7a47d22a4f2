"""The planned links against the seen ones. Each diagnosis takes the differences that it explains."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from ibgen.asbuilt.findings import Place
from ibgen.asbuilt.layout import seen_place
from ibgen.asbuilt.rates import Rate, planned_rate
from ibgen.asbuilt.survey import SeenEnd, SeenLink
from ibgen.asbuilt.verify.identity import Identity
from ibgen.model.wiring import Link, PortName


class Extra(NamedTuple):
    """A seen link that is not planned, with the planned port of each end that is identified."""

    seen: SeenLink
    a: PortName | None
    b: PortName | None


class Comparison:
    """Planned links are keyed by their `a` port."""

    def __init__(self, identity: Identity, fabrics: Collection[str]) -> None:
        self.identity = identity
        self.expected = identity.expected
        self.plan = identity.expected.plan
        self.links = [link for link in self.plan.links if link.fabric in fabrics and link.in_service]
        self.missing = {link.a.name: link for link in self.links}
        self.slow: dict[PortName, Rate] = {}
        self.extra: list[Extra] = []
        #: What each linked port of the plan's devices leads to.
        self.peer: dict[PortName, SeenEnd] = {}
        #: Links that belong to a later phase or an absent node, and are already there.
        self.early = 0
        #: The planned devices that were seen.
        self.present = {*identity.switches.values(), *identity.hosts.values()}
        self.present.update(host for host, _ in identity.ports.values())
        #: The best rate of both ends, for the links whose planned speed is unknown.
        self._could_be: dict[PortName, Rate] = {}
        #: Links that run as planned, though both ends could do better.
        self.held_back: list[Link] = []
        for seen in identity.survey.links:
            self._compare(seen)
        for seen, rate in identity.survey.could_be.items():
            if (link := self.planned(seen)) and link.a.name not in self.slow:
                if planned_rate(link.speed).gbps:
                    self.held_back.append(link)
                else:
                    self.slow[link.a.name], self._could_be[link.a.name] = seen.rate, rate
        #: The links that are cabled as planned and run at their rate.
        self.good = {link.a.name for link in self.links} - self.missing.keys() - self.slow.keys()
        self.good -= {link.a.name for seen in identity.survey.inactive if (link := self.planned(seen))}

    def planned(self, seen: SeenLink) -> Link | None:
        """The planned link that a seen one is, if both its ends are in place."""
        a, b = self.identity.port(seen.a), self.identity.port(seen.b)
        far = self.expected.far.get(a) if a else None
        return self.expected.link_at[far.name] if far and far.name == b else None

    def wanted(self, link: Link) -> Rate:
        return self._could_be.get(link.a.name) or planned_rate(link.speed)

    def _compare(self, seen: SeenLink) -> None:
        a, b = self.identity.port(seen.a), self.identity.port(seen.b)
        self.peer.update({port: end for port, end in ((a, seen.b), (b, seen.a)) if port})
        if a and a in self.expected.far and self.expected.far[a].name == b:
            link = self.expected.link_at[a]
            self.missing.pop(link.a.name, None)
            if 0 < seen.rate.gbps < planned_rate(link.speed).gbps:
                self.slow[link.a.name] = seen.rate
        elif self._is_early(a, b):
            self.early += 1
        elif not seen.internal:
            self.extra.append(Extra(seen, a, b))

    def _is_early(self, a: PortName | None, b: PortName | None) -> bool:
        later = self.identity.expected.later
        return any(near in later and far in (None, later[near]) for near, far in ((a, b), (b, a)) if near)

    def take(self, links: Iterable[Link]) -> list[Link]:
        """Those of the links that are missing and not yet explained. From now on they are."""
        return [link for link in links if self.missing.pop(link.a.name, None)]

    def place(self, end: SeenEnd) -> Place:
        port = self.identity.port(end)
        if port:
            return self.expected.place(*port)
        if host := self.identity.hosts.get(end.unit):
            return self.expected.place(host)._replace(port=seen_place(end).port)
        return seen_place(end)
