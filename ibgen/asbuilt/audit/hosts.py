"""Hosts by kind. Without a plan, a host is held only to those that are named like it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from ibgen.asbuilt.findings import Finding, Place
from ibgen.asbuilt.layout import SeenBox, SeenLayout
from ibgen.asbuilt.names import host_stem
from ibgen.asbuilt.survey import SeenLink, Unit
from ibgen.asbuilt.tiers import usual
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed

#: With this many hosts that are named like no other, and more of them than of the rest, names tell no kinds.
_NO_PATTERN = 5
LINK_DOWN_FIX = "Run `ibstat` there. If the port is down, check its cable; if it is absent, check its card."


class Hosts:
    def __init__(self, layout: SeenLayout) -> None:
        self.layout = layout
        #: The links of each host that has a name.
        self.links: Mapping[str, Sequence[SeenLink]] = grouped(
            (link.a.unit.name, link) for link in layout.host_links if link.a.unit.name
        )
        #: The switches that have an adapter without a name, which may be any host's.
        self.with_unnamed = {link.b.unit for link in layout.host_links if not link.a.unit.name}

    @cached_property
    def kinds(self) -> Mapping[str, str]:
        stems = {host: host_stem(host) for host in self.links}
        alone = sum(count == 1 for count in Counter(stems.values()).values())
        return dict.fromkeys(stems, "") if alone >= _NO_PATTERN and 2 * alone > len(stems) else stems

    def kind(self, adapter: Unit) -> str:
        """Empty for an adapter without a name."""
        return self.kinds.get(adapter.name, "")


def short_hosts(hosts: Hosts, explained: Collection[str], notes: list[str]) -> Iterator[Finding]:
    """Hosts with fewer links to a subnet than nearly all of their kind."""
    subnet_of = hosts.layout.subnet_of
    own = grouped(
        ((subnet_of[SeenBox.of(link.b.unit)], host), link)
        for host, links in hosts.links.items()
        for link in links
    )
    peers = grouped(((subnet, hosts.kinds[host]), (host, links)) for (subnet, host), links in own.items())
    doubts = []
    for members in peers.values():
        normal = usual(len(links) for _, links in members)
        short = [(host, links) for host, links in members if len(links) < normal and host not in explained]
        for host, links in short:
            # Half the ports or fewer is rather another model, and an unnamed adapter may be the lacking one.
            is_other = 2 * len(links) <= normal or 4 * len(short) > len(members)
            if is_other or any(link.b.unit in hosts.with_unnamed for link in links):
                doubts.append(host)
            else:
                cause = f"{host} has {counted(len(links), 'link')}, where hosts named like it have {normal}."
                yield Finding("missing", cause, LINK_DOWN_FIX, (Place(host),))
    if doubts:
        notes.append(
            f"{counted(len(doubts), 'host has', 'hosts have')} fewer links than others of the name: "
            f"{listed(doubts, 4)}. That may be meant, or a link is down or has an adapter without a name."
        )
