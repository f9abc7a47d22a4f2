"""Slow links without a plan. A link is held to those between the same kinds of devices."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from ibgen.asbuilt.audit.hosts import Hosts
from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.layout import SeenBox, SeenLayout, seen_places
from ibgen.asbuilt.rates import Rate
from ibgen.asbuilt.survey import SeenEnd, SeenLink, Survey, Unit
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, listed

#: From this many alike faults at one switch, the switch is taken as their cause.
ONE_CAUSE = 4
#: No switch has this many ports on one chip unless they are split or are XDR's.
_SPLIT_PORTS = 80
_SPLIT_GENERATIONS = ("HDR", "NDR", "XDR")


def slow_links(layout: SeenLayout, hosts: Hosts, notes: list[str]) -> Iterator[Finding]:
    survey = layout.survey
    yield from _could_be_faster(survey)
    rated = [link for link in survey.links if link.rate.gbps and link not in survey.could_be]
    if len({link.rate for link in rated}) < 2:
        return
    overall = Counter(link.rate for link in rated)
    designs: list[SeenLink] = []
    tiers = grouped(((layout.subnet_of.get(SeenBox.of(x.b.unit)), layout.link_class(x)), x) for x in rated)
    for links in tiers.values():
        in_tier = Counter(link.rate for link in links) if len(links) > 2 else overall
        slow: list[tuple[SeenLink, tuple[Rate, int]]] = []
        for alike in grouped((_kind_of(link, hosts), link) for link in links).values():
            rates = Counter(link.rate for link in alike)
            normal = _normal(rates)
            if normal.gbps < _normal(in_tier).gbps:
                own = [link for link in alike if link.rate == normal]
                if all(_is_sold(link, survey) and link.a.unit is not link.b.unit for link in own):
                    designs += own
                else:
                    rates, normal = in_tier, _normal(in_tier)
            slower = [link for link in alike if link.rate.gbps < normal.gbps]
            meant = _slower_by_design(slower, alike, survey) if slower else set()
            designs += [link for link in slower if link in meant]
            slow += [(link, (normal, rates[normal])) for link in slower if link not in meant]
        for (normal, count), alike in grouped((peers, link) for link, peers in slow).items():
            yield from _degraded(alike, normal, count)
    for rate, links in grouped((link.rate, link) for link in designs).items():
        devices = list(dict.fromkeys(link.a.unit.device for link in links))
        notes.append(
            f"{counted(len(links), 'link runs', 'links run')} at {rate}, below others of the tier: "
            f"{'that' if len(links) == 1 else 'those'} of {listed(devices, 4)}. This is taken as meant, "
            "since these devices or ports are of a kind of their own."
        )


def _normal(rates: Counter[Rate]) -> Rate:
    return max(rates, key=lambda rate: (rates[rate], rate.gbps))


def model_of(unit: Unit) -> Hashable:
    """What a dump tells of a switch's chip."""
    return unit.device_id or unit.system_type or unit.ports


def _kind_of(link: SeenLink, hosts: Hosts) -> Hashable:
    a, b = link.a.unit, link.b.unit
    if a.is_switch:
        return frozenset((model_of(a), model_of(b)))
    return hosts.kind(a), a.device_id, model_of(b) if b.is_switch else 0


def _is_split_mode(switch: Unit, survey: Survey) -> bool:
    return switch.is_switch and max(switch.ports, *survey.peers[switch]) >= _SPLIT_PORTS


def _is_sold(link: SeenLink, survey: Survey) -> bool:
    """Whether hardware is made for this rate. A bad link falls back to SDR, or loses lanes."""
    lanes, generation = link.rate
    if lanes == 2 and generation in _SPLIT_GENERATIONS:
        # Some forms do not give the number of a switch's ports, and some switches split without a mode.
        unit = link.b.unit
        return not link.a.unit.is_switch and (_is_split_mode(unit, survey) or unit.ports % 2 == 0)
    return lanes >= 4 and generation != "SDR"


def _slower_by_design(slower: Sequence[SeenLink], alike: Sequence[SeenLink], survey: Survey) -> set[SeenLink]:
    """Halves of split ports, adapters that are slower in every host, and hosts that are slower throughout."""
    slower = [link for link in slower if not link.a.unit.is_switch and _is_sold(link, survey)]
    ports = Counter(link.a.unit.device for link in alike)
    named = Counter(link.a.unit.part for link in alike)
    meant = {x for x in slower if x.rate.lanes == 2 and _is_half_port(x.b, survey)}
    for (part, _), links in grouped(((link.a.unit.part, link.rate), link) for link in slower).items():
        if part and len(links) == named[part] > 1 and not _fill_one_switch(links, survey):
            meant.update(links)
    for links in grouped((link.rate, link) for link in slower).values():
        own = Counter(link.a.unit.device for link in links)
        whole = [link for link in links if own[link.a.unit.device] == ports[link.a.unit.device]]
        hosts, switches = {link.a.unit.device for link in whole}, {link.b.unit for link in whole}
        if len(hosts) >= ONE_CAUSE and len(switches) > 1 and 10 * len(whole) >= len(alike):
            meant.update(whole)
    return meant


def _fill_one_switch(links: Sequence[SeenLink], survey: Survey) -> bool:
    switch = links[0].b.unit
    hosts = sum(not end.unit.is_switch for end in survey.peers[switch].values())
    return len(links) == hosts and all(link.b.unit is switch for link in links)


def _is_half_port(end: SeenEnd, survey: Survey) -> bool:
    """In split mode, whole ports have the odd numbers, and an even one is a second half."""
    if len(end.unit.planes) > 1 or not _is_split_mode(end.unit, survey):
        return False
    return end.port % 2 == 0 or end.port + 1 in survey.peers[end.unit]


def _by_cause(links: Sequence[SeenLink]) -> Iterator[tuple[Unit, list[SeenLink]]]:
    """Links of one rate, each with the device that most of them share."""
    at = Counter((end.unit, link.rate) for link in links for end in link.ends)
    causes = grouped(
        ((max((link.b.unit, link.a.unit), key=lambda unit: at[unit, link.rate]), link.rate), link)
        for link in links
    )
    for (unit, _), group in causes.items():
        if len(group) >= ONE_CAUSE:
            yield unit, group
        else:
            yield from ((unit, [link]) for link in group)


def _subject(unit: Unit, links: Sequence[SeenLink]) -> str:
    if len(links) == 1:
        return f"The link from {links[0].a} to {links[0].b} runs at {links[0].rate}"
    ports = sorted(end.port for link in links for end in link.ends if end.unit is unit)
    return f"{len(links)} links of {unit} (ports {listed(ports)}) run at {links[0].rate}"


def _degraded(slow: Sequence[SeenLink], normal: Rate, count: int) -> Iterator[Finding]:
    for unit, links in _by_cause(slow):
        peers = counted(count, "link of the kind runs", "links of the kind run")
        places = seen_places(links)
        yield Finding("degraded", f"{_subject(unit, links)}, while {peers} at {normal}.", _fix(links), places)


def _could_be_faster(survey: Survey) -> Iterator[Finding]:
    for better, slow in grouped((rate, link) for link, rate in survey.could_be.items()).items():
        causes = list(_by_cause(slow))
        for rate, alike in grouped((links[0].rate, (unit, links)) for unit, links in causes).items():
            switches = [(unit, links) for unit, links in alike if len(links) > 1]
            parts = [(_subject(unit, links), links) for unit, links in alike]
            if len(switches) > 1:
                # One setting or one order of cables is the cause on all of them.
                every = [link for _, links in alike for link in links]
                names = listed((unit for unit, _ in switches), 4)
                parts = [(f"{len(every):,} links, on {names}, run at {rate}", every)]
            for subject, links in parts:
                places = seen_places(links)
                cause = f"{subject}, though iblinkinfo says that both ends could run at {better}."
                fix = f"{_fix(links)} A cable of an older generation holds a link back too."
                yield Finding("degraded", cause, fix, places)


def _fix(links: Sequence[SeenLink]) -> str:
    if all(link.internal for link in links):
        return "This is inside a director: reseat the blade."
    if len(links) > 1:
        return "Check the speed and split settings of these ports, then the cables."
    link = links[0]
    if link.rate.lanes == 2 and not link.a.unit.is_switch and link.b.unit.ports >= _SPLIT_PORTS:
        return "If this port is split, that is its rate. Otherwise clean and reseat both ends."
    return "Clean and reseat both ends; if it stays slow, replace the cable."
