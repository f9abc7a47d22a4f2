"""Compare a built fabric with its plan."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ibgen.asbuilt.findings import Finding, assumed_places_note, in_work_order
from ibgen.asbuilt.hostfiles import HostReport
from ibgen.asbuilt.survey import Survey
from ibgen.asbuilt.verify import devices, records, wiring
from ibgen.asbuilt.verify.adapters import identify_by_guid_and_name, identify_by_position
from ibgen.asbuilt.verify.comparison import Comparison
from ibgen.asbuilt.verify.expected import Expected, GuidTable
from ibgen.asbuilt.verify.guids import Deployed, recorded_guids
from ibgen.asbuilt.verify.hosts import check_host, moved_names
from ibgen.asbuilt.verify.identity import Identity, identify_switches
from ibgen.asbuilt.verify.learning import NoGuid, learned_guids
from ibgen.asbuilt.verify.reports import cabled_ports, file_notes, owners, reported_host
from ibgen.diagnostics import refusal
from ibgen.model.grouping import grouped
from ibgen.model.plan import Plan
from ibgen.model.wiring import Link, PortName
from ibgen.model.words import counted, listed, natural


@dataclass(frozen=True, slots=True)
class Scope:
    """The part of the plan to check. Empty means all of it."""

    racks: frozenset[str] = frozenset()
    fabrics: frozenset[str] = frozenset()

    def covers(self, finding: Finding) -> bool:
        in_racks = not self.racks or any(place.rack in self.racks for place in finding.places)
        return in_racks and (not self.fabrics or not finding.fabric or finding.fabric in self.fabrics)


class Progress(NamedTuple):
    """How many planned links are cabled as planned and run at their rate."""

    good: int
    planned: int

    @property
    def percent(self) -> float:
        """Rounded down, so that 100 means all."""
        return 1000 * self.good // self.planned / 10 if self.planned else 0


@dataclass(frozen=True, slots=True)
class Verdict:
    plan: Plan
    survey: Survey
    hosts: tuple[tuple[str, HostReport], ...]
    scope: Scope
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]
    total: Progress
    by_fabric: Mapping[str, Progress]
    by_rack: Mapping[str, Progress]
    learned: GuidTable
    #: Why a switch or host port that a dump shows gave no GUID.
    unlearned: Mapping[PortName, NoGuid] = field(default_factory=dict)
    #: What was compared with the plan, in words. The notes name what was not.
    checked: tuple[str, ...] = ()
    #: The a ends of the links that `total` counts as good.
    good: frozenset[PortName] = frozenset()


def verify(
    plan: Plan,
    survey: Survey,
    reports: Sequence[HostReport] = (),
    scope: Scope | None = None,
    host: str = "",
    trust_position: bool = False,
) -> Verdict:
    """`host` owns the reports that name none. `trust_position` accepts an adapter by its place alone."""
    scope = scope or Scope()
    expected = Expected(plan)
    recorded = recorded_guids(plan)
    hosts = owners(
        expected, reports, host, {guid: device for (device, port, _), guid in recorded.items() if port}
    )
    told = _told_guids(expected, hosts)
    # Plane -1 keeps a port's GUID from ibstat beside the one on record, so that either identifies it.
    identity = _identify(
        expected, survey, {**recorded, **{(d, p, -1): guid for (d, p, _), guid in told.items()}}
    )
    fabrics, notes = _fabrics_to_check(identity, scope)
    state = Comparison(identity, fabrics)
    findings = list(_link_findings(state))
    from_dumps, unlearned = learned_guids(identity, trust_position)
    learned = {**told, **from_dumps}
    deployed = Deployed(plan)
    findings += [*records.replaced(expected, recorded, learned, deployed), *records.renamed(identity)]
    if not trust_position:
        findings += records.presumed(identity, recorded, deployed)
    explained = {cable for finding in findings if finding.severity == "error" for cable in finding.cables}
    dead = [link for link in plan.links if link.fabric in fabrics and not link.in_service]
    explained.update(cable for link in dead for cable in link.cables)
    renamed = {device for finding in findings if finding.kind == "renamed" for device in finding.devices}
    host_findings, host_notes = _host_findings(identity, hosts, recorded, renamed)
    findings += [
        finding
        for finding in host_findings
        if finding.kind not in ("missing", "degraded", "inactive")
        or not finding.cables
        or not explained.issuperset(finding.cables)
    ]
    notes += [*host_notes, *_remarks(state, findings, dead)]
    links = [link for link in state.links if _link_in_scope(plan, link, scope)]
    by_fabric = _progress(state, [(link.fabric, link) for link in links])
    by_rack = _progress(
        state, [(r, x) for x in links for r in _racks(plan, x) if r in (scope.racks or plan.racks)]
    )
    total = Progress(sum(p.good for p in by_fabric.values()), len(links))
    cables = {cable for link in links for cable in link.cables}
    kept = in_work_order(f for f in findings if scope.covers(f) or not cables.isdisjoint(f.cables))
    checked = tuple(_checked(survey, links, hosts))
    if survey.files and not checked and not kept:
        raise refusal(
            plan.where,
            "nothing was checked: the files show no fabric that has a link in the chosen racks",
            "Give a dump of the fabric that these racks are on, or other racks.",
        )
    return Verdict(
        plan=plan,
        survey=survey,
        hosts=tuple(hosts),
        scope=scope,
        notes=tuple(notes),
        findings=kept,
        total=total,
        by_fabric=by_fabric,
        by_rack=by_rack,
        learned=learned,
        unlearned=unlearned,
        checked=checked,
        good=frozenset(link.a.name for link in links) & state.good,
    )


def _remarks(state: Comparison, findings: Sequence[Finding], dead: Sequence[Link]) -> Iterator[str]:
    if state.held_back:
        yield (
            f"iblinkinfo says that {counted(len(state.held_back), 'link')} could run faster than planned, "
            f"through {wiring.cable_words(state.held_back)}."
        )
    yield from assumed_places_note(state.plan, findings)
    if dead:
        ports = listed((str(link.dead_at[0]) for link in dead), 4)
        yield f"Out of service, and not checked: {counted(len(dead), 'link')}, at {ports}."
    if state.early:
        yield f"{counted(state.early, 'link')} of later phases or absent nodes are up and not checked."


def _host_findings(
    identity: Identity, hosts: Sequence[tuple[str, HostReport]], recorded: GuidTable, renamed: set[str]
) -> tuple[list[Finding], list[str]]:
    """A GUID that a dump shows in a port's place finds that port in ibstat, whatever its name is now."""
    guids: dict[PortName, int] = {}
    if hosts:
        guids = {PortName(device, port): guid for (device, port, _), guid in recorded.items()}
        guids |= {port: end.unit.port_guids.get(end.port, [0])[0] for end, port in identity.ports.items()}
    findings, remarks = [], []
    own_names = {}
    for name, report in hosts:
        host = reported_host(identity.expected, name, report, guids)
        own_names.update({PortName(name, label): hca for label, hca in host.hca_names.items()})
        host_findings, host_notes = check_host(host)
        findings += host_findings
        if name not in renamed:
            findings += moved_names(host)
        remarks += [(note, name) for note in host_notes]
    # Hosts with one image share their notes.
    notes = [f"{listed(dict.fromkeys(alike), 4)}: {note}" for note, alike in grouped(remarks).items()]
    notes += dict.fromkeys(note for _, report in hosts for note in file_notes(identity.expected, report))
    return findings, [*notes, *records.nccl_note(identity, own_names)]


def _checked(survey: Survey, links: Sequence[Link], hosts: Sequence[tuple[str, HostReport]]) -> Iterator[str]:
    if links:
        rated = any(seen.rate.gbps for seen in survey.links) and any(link.speed.gbps for link in links)
        what = "ends and rates" if rated else "ends, but not the rates,"
        yield f"the {what} of {counted(len(links), 'link')}"
    if with_ports := {host for host, report in hosts if report.ports}:
        yield f"the ports of {counted(len(with_ports), 'host')}"
    if with_gpus := {host for host, report in hosts if report.paths}:
        yield f"the GPUs of {counted(len(with_gpus), 'host')}"


def _identify(expected: Expected, survey: Survey, guids: GuidTable) -> Identity:
    identity = Identity(expected, survey)
    identify_by_guid_and_name(identity, guids)
    identify_switches(identity, guids)
    identify_by_position(identity)
    return identity


def _link_findings(state: Comparison) -> Iterator[Finding]:
    """From the widest causes to the narrowest. Each takes away the differences that it explains."""
    yield from devices.unknown_switches(state)
    yield from devices.split_mode(state)
    yield from devices.missing_planes(state)
    yield from wiring.misplaced(state)
    yield from devices.missing_devices(state)
    # This one looks at the links that are still missing, and takes none.
    yield from wiring.unplanned(state)
    yield from wiring.missing(state)
    yield from wiring.inactive(state)
    yield from devices.slow_devices(state)
    yield from wiring.degraded(state)


def _told_guids(expected: Expected, hosts: Sequence[tuple[str, HostReport]]) -> GuidTable:
    """Port GUIDs from ibstat, for the hosts whose adapters all have the planned names."""
    told = {}
    for host, report in hosts:
        ports = {
            port.label: report.ports.get((port.hca, port.ib_port)) for port, _ in cabled_ports(expected, host)
        }
        if all(status and status.is_infiniband for status in ports.values()):
            told.update(
                {(host, label, 0): status.guid for label, status in ports.items() if status and status.guid}
            )
    return told


def _fabrics_to_check(identity: Identity, scope: Scope) -> tuple[set[str], list[str]]:
    """A dump shows one subnet, so a fabric with no switch in it is left out, unless it is asked for."""
    plan = identity.expected.plan
    if not identity.survey.files:
        return set(), ["No dump was given, so no cabling was checked."]
    seen = {plan.switches[name].fabric for name in identity.switches.values()}
    seen |= {plan.switches[name].fabric for names in identity.candidates.values() for name in names[:1]}
    if scope.fabrics or not seen:
        return seen | set(scope.fabrics or plan.fabrics), []
    if unseen := [name for name in plan.fabrics if name not in seen]:
        return seen, [f"Not checked, since no dump shows any of its switches: {listed(unseen)}."]
    return seen, []


def _racks(plan: Plan, link: Link) -> set[str]:
    return {plan.devices[link.a.device].rack, plan.devices[link.b.device].rack}


def _link_in_scope(plan: Plan, link: Link, scope: Scope) -> bool:
    in_racks = not scope.racks or not scope.racks.isdisjoint(_racks(plan, link))
    return in_racks and (not scope.fabrics or link.fabric in scope.fabrics)


def _progress(state: Comparison, links: Sequence[tuple[str, Link]]) -> dict[str, Progress]:
    planned = Counter(key for key, _ in links)
    good = Counter(key for key, link in links if link.a.name in state.good)
    return {key: Progress(good[key], planned[key]) for key in sorted(planned, key=natural)}
