"""Diagnoses of whole devices. Each explains many links at once."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ibgen.asbuilt.findings import Finding, Place
from ibgen.asbuilt.names import director_of
from ibgen.asbuilt.survey import Unit
from ibgen.asbuilt.verify.comparison import Comparison
from ibgen.model.grouping import components, grouped
from ibgen.model.wiring import Link
from ibgen.model.words import counted, listed, natural


def unknown_switches(state: Comparison) -> Iterator[Finding]:
    """Seen switches that match no planned one. The planned ones that they may be are not called missing."""
    identity, peers = state.identity, state.identity.survey.peers
    linked = {end.unit for extra in state.extra for end in extra.seen.ends}
    unknown = [unit for unit in identity.candidates if unit in linked]
    unseen = tuple(_unseen_switches(state))
    doubts: dict[tuple[str, ...], list[Unit]] = {}
    for units in components(unknown, lambda unit: (end.unit for end in peers[unit].values())):
        near = [end for unit in units for end in peers[unit].values() if identity.port(end)]
        options = sorted({name for unit in units for name in identity.candidates[unit]}, key=natural)
        if options or (unseen and not near and not any(unit.name for unit in units)):
            doubts.setdefault(tuple(options) if options and len(units) == 1 else unseen, []).extend(units)
        elif not near or not all(identity.port(end) in state.expected.later for end in near):
            cause = f"The plan does not have {listed(units, 4)}."
            fix = "Unplug it, or add it to the inventory."
            yield _of_switches(state, "unplanned", cause, fix, units, ())
    for names, units in doubts.items():
        state.present.update(names)
        may_be = f"{'it may be' if len(units) == 1 else 'they may be among'} {listed(names, 4, 'or')}"
        cause = f"Neither GUID, name nor neighbors tell {listed(units, 4)} for sure: {may_be}."
        fix = "Put the GUID from a switch's pull-out tab in the GUID sheet, or name the hosts on it."
        yield _of_switches(state, "unidentified", cause, fix, units, names)
    gone = set(unknown)
    state.extra = [extra for extra in state.extra if gone.isdisjoint(end.unit for end in extra.seen.ends)]


def _unseen_switches(state: Comparison) -> list[str]:
    fabrics = {link.fabric for link in state.links}
    return [
        name for name, s in state.plan.switches.items() if s.fabric in fabrics and name not in state.present
    ]


def _of_switches(
    state: Comparison, kind: str, cause: str, fix: str, units: Sequence[Unit], options: Sequence[str]
) -> Finding:
    ends = (end for unit in units for end in state.identity.survey.peers[unit].values())
    near = [state.place(end) for end in ends if state.identity.port(end)]
    places = [*near[:1], *(Place(unit.device) for unit in units), *near[1:]]
    if near:
        cause += f" Cables lead there from {listed(near, 3)}."
    links = state.take(link for name in options for link in state.plan.links_at[name])
    return replace(state.expected.finding(kind, cause, fix, places, links), affected=tuple(options))


def split_mode(state: Comparison) -> Iterator[Finding]:
    """Every second leg down means that the ports were never split."""
    for unit, name in state.identity.switches.items():
        switch = state.plan.switches[name]
        links = state.plan.links_at[name]
        first, second = ([x for x in links if x.b.socket and x.b.socket.half == half] for half in (1, 2))
        down = sum(link.a.name in state.missing for link in second)
        up = sum(link.a.name not in state.missing for link in first)
        place = state.expected.place(name)
        if unit in state.identity.other_mode and not switch.split_mode:
            cause = f"{place} is in split mode, so its IB port numbers are not those of the plan."
            fix = "Turn split mode off. That restarts the switch and erases its configuration."
            yield state.expected.finding("split-mode", cause, fix, [place])
        elif unit in state.identity.other_mode or (down == len(second) > 1 and up > 1):
            for link in first:
                state.slow.pop(link.a.name, None)
            lost = state.take(second)
            cause = f"Every second leg of the splitters on {place} is down ({counted(len(lost), 'link')})"
            fix = "split the ports as its file in switches/ says. Do not pull cables."
            if unit in state.identity.other_mode:
                cause += ": the switch is not in split mode."
                fix = f"Make it split-ready, which restarts it and erases its configuration; then {fix}"
            else:
                cause, fix = f"{cause}: its ports are not split.", f"Make sure it is split-ready, and {fix}"
            finding = state.expected.finding("split-mode", cause, fix, [place], lost)
            yield replace(finding, affected=tuple(link.a.device for link in lost))


def missing_planes(state: Comparison) -> Iterator[Finding]:
    for unit, name in state.identity.switches.items():
        planes, links = state.plan.switches[name].model.planes, state.plan.links_at[name]
        if len(unit.planes) < planes:
            narrow = [x for x in links if x.a.name in state.slow and state.slow[x.a.name].lanes < planes]
            if len(narrow) > max(1, len(links) / 2):
                for link in narrow:
                    del state.slow[link.a.name]
                place = state.expected.place(name)
                cause = (
                    f"{place} shows {len(unit.planes)} of its {planes} planes, "
                    f"so {len(narrow)} links are narrow."
                )
                fix = "If the dump was not taken with `-C smi0`, take it so. Otherwise restart the switch."
                yield state.expected.finding("degraded", cause, fix, [place], narrow)


def slow_devices(state: Comparison) -> Iterator[Finding]:
    """Cables do not fail alike: where most of a device's links have one wrong rate, it is the device."""
    expected = state.expected
    slow = [(expected.link_at[key], rate) for key, rate in state.slow.items()]
    groups = grouped(((port.device, rate, x.speed), x) for x, rate in slow for port in (x.a, x.b))
    for (name, rate, speed), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        links = [link for link in group if link.a.name in state.slow]
        alike = sum(x.speed == speed and x.fabric == group[0].fabric for x in state.plan.links_at[name])
        if len({expected.own_cables(link) for link in links}) > 3 and 2 * len(links) > alike:
            for link in links:
                del state.slow[link.a.name]
            cause = (
                f"{len(links)} links of {expected.place(name)} run at {rate}, not {state.wanted(links[0])}."
            )
            fix = "Check its model, firmware and port speed settings, then the part number of the cables."
            ports = (p for link in links for p in (link.a, link.b) if p.device == name)
            places = (expected.place(*port.name) for port in ports)
            yield expected.finding("degraded", cause, fix, places, links)


def missing_devices(state: Comparison) -> Iterator[Finding]:
    plan, expected = state.plan, state.expected
    seen = set(state.identity.switches.values())
    alone = []
    for group in components(_unseen_switches(state), lambda name: sorted(expected.neighbors(name))):
        # Nothing can be said of a switch whose every path to the seen ones is dark.
        if len(group) > 1 and any(seen.isdisjoint(expected.neighbors(name)) for name in group):
            yield _missing_switches(state, group)
        else:
            alone += group
    for names in grouped((director_of(name) or plan.switches[name].chassis, name) for name in alone).values():
        yield _missing_switches(state, names)
    for host in dict.fromkeys(link.a.device for link in state.missing.values() if not link.a.socket):
        links = [link for link in plan.links_at[host] if link.a.name in state.missing]
        if host not in state.present and len({expected.own_cables(link) for link in links}) > 1:
            cause = f"{expected.place(host)} is not seen on any of its {len(links)} links."
            fix = "Check that it is installed, powered and cabled."
            yield expected.finding("missing-device", cause, fix, [expected.place(host)], state.take(links))


def _missing_switches(state: Comparison, names: Sequence[str]) -> Finding:
    places = [state.expected.place(name) for name in names]
    links: list[Link] = state.take(link for name in names for link in state.plan.links_at[name])
    hosts = [link.a.device for link in links if not link.a.socket and link.a.device not in state.present]
    hosts = list(dict.fromkeys(hosts))
    lost = counted(len(links), "link") + (f", and {listed(hosts, 3)} with them" if hosts else "")
    if len(names) == 1:
        cause = f"{places[0]} is not seen, which takes down {lost}."
        fix = "Check that it is installed and powered, then its cables to other switches."
    else:
        cause = (
            f"{len(names)} switches cannot be reached from where the dump was taken: "
            f"{listed(places, 3)}. That hides {lost}."
        )
        fix = "Check their power and the cables that lead to them, or add a dump taken on their side."
    return replace(state.expected.finding("missing-device", cause, fix, places, links), affected=tuple(hosts))
