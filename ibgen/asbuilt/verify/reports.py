"""Which planned host a saved `ibstat` or `nvidia-smi` output is from, and what it calls that host's ports."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ibgen.asbuilt.findings import Place
from ibgen.asbuilt.hostfiles import HostReport
from ibgen.asbuilt.names import name_key, short_name
from ibgen.asbuilt.verify.adapters import host_index
from ibgen.asbuilt.verify.expected import Expected
from ibgen.diagnostics import Problems, quoted, suggest_later
from ibgen.model.hardware import HostPort
from ibgen.model.wiring import Link, PortName
from ibgen.model.words import listed

CabledPort = tuple[HostPort, Link]


class ReportedHost(NamedTuple):
    """A planned host, with what one file says of it."""

    expected: Expected
    name: str
    report: HostReport
    ports: Sequence[CabledPort]
    #: The adapter's name in the report, by the port's label.
    hca_names: Mapping[str, str]

    def place(self, label: str = "") -> Place:
        return self.expected.place(self.name, label)


def owners(
    expected: Expected, reports: Sequence[HostReport], given: str, by_guid: Mapping[int, str]
) -> list[tuple[str, HostReport]]:
    """The planned host of each report: as its lines or `given` say, else by file name, else by GUID.

    A prompt with a name that the plan lacks, such as a container's, gives way to the other means.
    """
    index = host_index(expected.plan)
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


def cabled_ports(expected: Expected, host: str) -> list[CabledPort]:
    ports = expected.host_ports(host)
    return [(port, link) for port in ports if (link := expected.link_at.get(PortName(host, port.label)))]


def reported_host(
    expected: Expected, host: str, report: HostReport, guids: Mapping[PortName, int]
) -> ReportedHost:
    """A port is found in the report by its GUID, or else by its planned name."""
    shown = {hca for hca, _ in report.ports} | {hca for paths in report.paths.values() for hca in paths}
    by_guid = {status.guid: hca for (hca, _), status in report.ports.items() if status.guid}
    cabled = cabled_ports(expected, host)
    ports = [port for port, _ in cabled]
    known = ((port.label, by_guid.get(guids.get(PortName(host, port.label), 0))) for port in ports)
    names = {label: hca for label, hca in known if hca}
    taken = {(names[port.label], port.ib_port) for port in ports if port.label in names}
    for port in ports:
        for name in (port.hca, port.netdev):
            if name in shown and (name, port.ib_port) not in taken:
                names.setdefault(port.label, name)
    return ReportedHost(expected, host, report, cabled, names)


def file_notes(expected: Expected, report: HostReport) -> list[str]:
    """What the file of a report leaves unchecked."""
    notes = []
    if report.failure:
        notes.append(f"{report.failure}, so later adapters may be left out.")
    if report.silent:
        index = host_index(expected.plan)
        if silent := [name for name in report.silent if short_name(name) in index or "[" in name]:
            notes.append(f"{report.where.file}: not checked, for want of output: {listed(silent)}.")
    return notes
