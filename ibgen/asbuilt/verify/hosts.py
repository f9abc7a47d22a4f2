"""Check what a host says of itself against the rail map: link layer, state and rate."""

from collections.abc import Iterator, Sequence

from ibgen.asbuilt.dumps.capture import DOWN
from ibgen.asbuilt.findings import INACTIVE_FIX, LOST_CARD_FIX, Finding
from ibgen.asbuilt.hostfiles import HostReport, PortStatus
from ibgen.asbuilt.verify.gpus import check_gpus
from ibgen.asbuilt.verify.reports import CabledPort, ReportedHost
from ibgen.asbuilt.verify.wiring import cable_words
from ibgen.model.grouping import grouped
from ibgen.model.words import counted, figure, listed, natural, printable


def check_host(host: ReportedHost) -> tuple[list[Finding], list[str]]:
    """Findings, and notes on what could not be judged."""
    report, ports = host.report, host.ports
    notes = []
    findings: list[Finding] = []
    if report.ports:
        named = [(port, link) for port, link in ports if port.hca or port.label in host.hca_names]
        findings += _check_ports(host, named)
        if not any(finding.severity == "error" for finding in findings):
            findings += _check_count(host)
        if _awaits_manager(report):
            notes.append("the ports are cabled, but no subnet manager has made them active.")
        if len(named) < len(ports):
            unnamed = counted(len(ports) - len(named), "port")
            notes.append(f"the inventory has no `hcas` for {unnamed}, so only their number was checked.")
    if report.paths:
        gpu_findings, gpu_notes = check_gpus(host)
        findings += gpu_findings
        notes += gpu_notes
    return findings, notes


def moved_names(host: ReportedHost) -> Iterator[Finding]:
    """Ports that their GUIDs found under another number."""
    names = host.hca_names
    moved = [
        port
        for port, _ in host.ports
        if port.hca and names.get(port.label, port.hca) not in (port.hca, port.netdev)
    ]
    if moved:
        details = listed(f"{names[port.label]} where the plan has {port.hca}" for port in moved)
        fix = "If no card is lost, restore the names, or set `hcas` in the inventory."
        places = (host.place(port.label) for port in moved)
        yield host.expected.finding("renamed", f"By its GUIDs, {host.name} has {details}.", fix, places)


def _awaits_manager(report: HostReport) -> bool:
    states = {status.state for status in report.ports.values() if status.is_infiniband and status.is_up}
    return "Active" not in states and bool(states - {DOWN})


def _carries_traffic(report: HostReport, status: PortStatus) -> bool:
    """Or would, once a subnet manager runs."""
    return status.is_up and (status.state == "Active" or (status.state != DOWN and _awaits_manager(report)))


def _check_ports(host: ReportedHost, ports: Sequence[CabledPort]) -> Iterator[Finding]:
    expected, report, names = host.expected, host.report, host.hca_names
    absent, ethernet, inactive = [], [], []
    for port, link in ports:
        status = report.ports.get((names.get(port.label, ""), port.ib_port))
        near, far = host.place(port.label), expected.place(link.b.device, link.b.label)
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
        yield _of_ports(host, "inactive", words, INACTIVE_FIX, alike)
    known = {name for port in expected.host_ports(host.name) for name in (port.hca, port.netdev)}
    known.update(names.values())
    others = [hca for (hca, _), s in report.ports.items() if hca not in known and s.is_infiniband and s.is_up]
    if others and (absent or ethernet):
        fix = (
            f"InfiniBand is up on {listed(others)} instead: "
            "if the names have moved, set `hcas` for this host."
        )
        yield _of_ports(host, "renamed", "has no InfiniBand on {}", fix, absent + ethernet)
        return
    if ethernet:
        fix = "Set `LINK_TYPE_P1=1` with mlxconfig, and restart the host."
        yield _of_ports(host, "link-layer", "runs Ethernet, not InfiniBand, on {}", fix, ethernet)
    if absent:
        fix = LOST_CARD_FIX
        last = max(ports, key=lambda each: natural(each[0].hca))
        if last in absent and all(names.get(port.label, port.hca) == port.hca for port, _ in ports):
            fix += " A lost card leaves its name to the next, so it may be any card of this host."
        yield _of_ports(host, "missing", "shows no card for {} in ibstat", fix, absent)


def _of_ports(host: ReportedHost, kind: str, words: str, fix: str, ports: Sequence[CabledPort]) -> Finding:
    """`{}` in `words` stands for the ports."""
    names = listed(port.hca or port.label for port, _ in ports)
    cause = f"{host.place()} {words.replace('{}', names)}."
    places = (host.place(port.label) for port, _ in ports)
    return host.expected.finding(kind, cause, fix, places, (link for _, link in ports))


def _check_count(host: ReportedHost) -> Iterator[Finding]:
    expected, report = host.expected, host.report
    links = [link for _, link in host.ports]
    slowest = min((link.speed.gbps for link in links), default=0)
    up = {
        hca: port
        for hca, port in report.ports.items()
        if port.is_infiniband and port.is_up and port.gbps >= slowest
    }
    idle = [hca for (hca, _), port in up.items() if not _carries_traffic(report, port)]
    place = host.place()
    if len(up) < len(links):
        ports = counted(len(up), "InfiniBand port")
        cause = f"{place} has {ports} up at {slowest} Gb/s or more, not {len(links)}."
        fix = "Check that `lspci` shows every card, then the link layer and cable of each port."
        yield expected.finding("missing", cause, fix, [place], links)
    elif len(up) - len(idle) < len(links):
        cause = f"{place} has light on {listed(idle)}, but the state is not Active, so no traffic passes."
        yield expected.finding("inactive", cause, INACTIVE_FIX, [place])
