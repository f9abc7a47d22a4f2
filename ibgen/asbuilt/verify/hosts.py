"""Check what a host says of itself against the rail map: link layer, state and rate."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from ibgen.asbuilt.dumps.capture import DOWN
from ibgen.asbuilt.findings import INACTIVE_FIX, LOST_CARD_FIX, Finding
from ibgen.asbuilt.hostfiles import HostReport, PortStatus
from ibgen.asbuilt.names import name_key, short_name
from ibgen.asbuilt.verify.adapters import host_index
from ibgen.asbuilt.verify.expected import Expected
from ibgen.asbuilt.verify.gpus import check_gpus
from ibgen.asbuilt.verify.wiring import cable_words
from ibgen.diagnostics import Problems, quoted, suggest_later
from ibgen.model.grouping import grouped
from ibgen.model.hardware import HostPort
from ibgen.model.wiring import Link, PortName
from ibgen.model.words import counted, figure, listed, natural, printable


def owners(
    expected: Expected, reports: Sequence[HostReport], given: str, by_guid: Mapping[int, str]
) -> list[tuple[str, HostReport]]:
    """The planned host of each report: as its lines or `given` say, else by file name, else by GUID.

    A prompt with a name that the plan lacks, such as a container's, gives way to the other means.
    """
    index = host_index(expected.plan.hosts, expected.plan.renamed)
    found = []
    problems = Problems()
    for report in reports:
        said = report.host or given
        if report.from_prompt and given and not _called(said, index):
            said = given
        hosts = _called(said, index)
        if not hosts and (not said or (report.from_prompt and said != given)):
            is_alone = sum(other.where.file == report.where.file for other in reports) == 1
            hosts = _named_in(report.where.file, index) if is_alone or not said else set()
            hosts = hosts or {by_guid[port.guid] for port in report.ports.values() if port.guid in by_guid}
        if len(hosts) == 1:
            found.append((hosts.pop(), report))
        elif said:
            pattern = "{}"
            if report.from_prompt and said != given:
                pattern += " If the prompt is a container's, give `--host NAME`."
            typo = suggest_later(said, expected.plan.hosts, pattern)
            problems.add(report.where, f"the plan has no host {quoted(said)}", typo)
        else:
            hint = "Give `--host NAME`, or name the file after its host, as in `dgx01.ibstat`."
            problems.add(report.where, f"nothing tells which host this {report.form} output is from", hint)
    problems.raise_any()
    return found


def _called(name: str, index: Mapping[str, str]) -> set[str]:
    return {index.get(name_key(name)) or index.get(short_name(name), "")} - {""}


def _named_in(file: str, index: Mapping[str, str]) -> set[str]:
    """The hosts with the longest name in the file's name, or else in its folder's."""
    for text in reversed(PurePath(file.lower()).parts[-2:]):
        words = list(re.finditer(r"[^._ -]+", text))
        spans = [text[a.start() : b.end()] for n, a in enumerate(words) for b in words[n:]]
        if names := [span for span in spans if span in index]:
            longest = max(names, key=len)
            return {index[name] for name in names if name == longest or name not in longest}
    return set()


def cabled_ports(expected: Expected, host: str) -> list[tuple[HostPort, Link]]:
    ports = expected.host_ports(host)
    return [(port, link) for port in ports if (link := expected.link_at.get(PortName(host, port.label)))]


def adapter_names(
    expected: Expected, host: str, report: HostReport, guids: Mapping[PortName, int]
) -> dict[str, str]:
    """The name that each cabled port has in the report, by label: by its GUID, or else as planned."""
    shown = {hca for hca, _ in report.ports} | {hca for paths in report.paths.values() for hca in paths}
    by_guid = {status.guid: hca for (hca, _), status in report.ports.items() if status.guid}
    ports = [port for port, _ in cabled_ports(expected, host)]
    known = ((port.label, by_guid.get(guids.get(PortName(host, port.label), 0))) for port in ports)
    names = {label: hca for label, hca in known if hca}
    taken = {(names[port.label], port.ib_port) for port in ports if port.label in names}
    for port in ports:
        for name in (port.hca, port.netdev):
            if name in shown and (name, port.ib_port) not in taken:
                names.setdefault(port.label, name)
    return names


def file_notes(expected: Expected, report: HostReport) -> list[str]:
    """What the file of a report leaves unchecked."""
    notes = [f"{report.failure}, so later adapters may be left out."] if report.failure else []
    index = host_index(expected.plan.hosts, expected.plan.renamed) if report.silent else {}
    if silent := [name for name in report.silent if short_name(name) in index or "[" in name]:
        notes.append(f"{report.where.file}: not checked, for want of output: {listed(silent)}.")
    return notes


def check_host(
    expected: Expected, host: str, report: HostReport, names: Mapping[str, str]
) -> tuple[list[Finding], list[str]]:
    """Findings, and notes on what could not be judged. `names` are the report's `adapter_names`."""
    ports = cabled_ports(expected, host)
    notes = []
    findings: list[Finding] = []
    if report.ports:
        named = [(port, link) for port, link in ports if port.hca or port.label in names]
        findings += _check_ports(expected, host, report, named, names)
        if not any(finding.severity == "error" for finding in findings):
            findings += _check_count(expected, host, report, [link for _, link in ports])
        if _awaits_manager(report):
            notes.append("the ports are cabled, but no subnet manager has made them active.")
        if len(named) < len(ports):
            unnamed = counted(len(ports) - len(named), "port")
            notes.append(f"the inventory has no `hcas` for {unnamed}, so only their number was checked.")
    if report.paths:
        gpu_findings, gpu_notes = check_gpus(expected, host, report, ports, names)
        findings += gpu_findings
        notes += gpu_notes
    return findings, notes


def moved_names(expected: Expected, host: str, names: Mapping[str, str]) -> Iterator[Finding]:
    """Ports that their GUIDs found under another number."""
    moved = [
        port
        for port, _ in cabled_ports(expected, host)
        if port.hca and names.get(port.label, port.hca) not in (port.hca, port.netdev)
    ]
    if moved:
        details = listed(f"{names[port.label]} where the plan has {port.hca}" for port in moved)
        fix = "If no card is lost, restore the names, or set `hcas` in the inventory."
        places = (expected.place(host, port.label) for port in moved)
        yield expected.finding("renamed", f"By its GUIDs, {host} has {details}.", fix, places)


def _awaits_manager(report: HostReport) -> bool:
    states = {status.state for status in report.ports.values() if status.is_infiniband and status.is_up}
    return "Active" not in states and bool(states - {DOWN})


def _carries_traffic(report: HostReport, status: PortStatus) -> bool:
    """Or would, once a subnet manager runs."""
    return status.is_up and (status.state == "Active" or (status.state != DOWN and _awaits_manager(report)))


def _check_ports(
    expected: Expected,
    host: str,
    report: HostReport,
    ports: Sequence[tuple[HostPort, Link]],
    names: Mapping[str, str],
) -> Iterator[Finding]:
    absent, ethernet, inactive = [], [], []
    for port, link in ports:
        status = report.ports.get((names.get(port.label, ""), port.ib_port))
        near, far = expected.place(host, port.label), expected.place(link.b.device, link.b.label)
        if status is None:
            absent.append((port, link))
        elif not status.is_infiniband:
            ethernet.append((port, link))
        elif not status.is_up:
            cause = f"ibstat shows {near} down, so there is no link to {far}."
            fix = f"Connect {cable_words([link])}, or clean and reseat both ends."
            if status.fields.get("physical state") == "Disabled":
                fix = f"The port is disabled: enable it with `ibportstate`. {fix}"
            yield expected.finding("missing", cause, fix, (near, far), [link])
        elif not _carries_traffic(report, status):
            inactive.append((status.state, (port, link)))
        elif 0 < status.gbps < link.speed.gbps:
            cause = f"ibstat shows {near} at {figure(status.gbps)} Gb/s, not {link.speed.gbps}."
            fix = f"Clean and reseat both ends of {cable_words([link])}; if it stays so, replace it."
            yield expected.finding("degraded", cause, fix, (near, far), [link])
    for state, alike in grouped(inactive).items():
        words = f"has light on {{}}, but the state is {printable(state)}, so no traffic passes"
        yield _of_ports(expected, host, "inactive", words, INACTIVE_FIX, alike)
    known = {name for port in expected.host_ports(host) for name in (port.hca, port.netdev)}
    known.update(names.values())
    others = [hca for (hca, _), s in report.ports.items() if hca not in known and s.is_infiniband and s.is_up]
    if others and (absent or ethernet):
        fix = (
            f"InfiniBand is up on {listed(others)} instead: "
            "if the names have moved, set `hcas` for this host."
        )
        yield _of_ports(expected, host, "renamed", "has no InfiniBand on {}", fix, absent + ethernet)
        return
    if ethernet:
        fix = "Set `LINK_TYPE_P1=1` with mlxconfig, and restart the host."
        yield _of_ports(expected, host, "link-layer", "runs Ethernet, not InfiniBand, on {}", fix, ethernet)
    if absent:
        fix = LOST_CARD_FIX
        last = max(ports, key=lambda each: natural(each[0].hca))
        if last in absent and all(names.get(port.label, port.hca) == port.hca for port, _ in ports):
            fix += " A lost card leaves its name to the next, so it may be any card of this host."
        yield _of_ports(expected, host, "missing", "shows no card for {} in ibstat", fix, absent)


def _of_ports(
    expected: Expected, host: str, kind: str, words: str, fix: str, ports: Sequence[tuple[HostPort, Link]]
) -> Finding:
    cause = (
        f"{expected.place(host)} {words.replace('{}', listed(port.hca or port.label for port, _ in ports))}."
    )
    places = (expected.place(host, port.label) for port, _ in ports)
    return expected.finding(kind, cause, fix, places, (link for _, link in ports))


def _check_count(
    expected: Expected, host: str, report: HostReport, links: Sequence[Link]
) -> Iterator[Finding]:
    slowest = min((link.speed.gbps for link in links), default=0)
    up = {
        hca: port
        for hca, port in report.ports.items()
        if port.is_infiniband and port.is_up and port.gbps >= slowest
    }
    idle = [hca for (hca, _), port in up.items() if not _carries_traffic(report, port)]
    place = expected.place(host)
    if len(up) < len(links):
        ports = counted(len(up), "InfiniBand port")
        cause = f"{place} has {ports} up at {slowest} Gb/s or more, not {len(links)}."
        fix = "Check that `lspci` shows every card, then the link layer and cable of each port."
        yield expected.finding("missing", cause, fix, [place], links)
    elif len(up) - len(idle) < len(links):
        cause = f"{place} has light on {listed(idle)}, but the state is not Active, so no traffic passes."
        yield expected.finding("inactive", cause, INACTIVE_FIX, [place])
