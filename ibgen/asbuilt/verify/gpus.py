"""Check a host's `nvidia-smi topo -m` against the plan: its GPUs, its adapters and their affinity."""

from collections.abc import Iterator, Sequence

from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.verify.reports import CabledPort, ReportedHost
from ibgen.model.words import counted, listed

#: PCI paths that cross PCI switches only, and those that stay within a NUMA node.
_NEAR = ("PIX", "PXB")
_SAME_NODE = (*_NEAR, "PHB", "NODE")


def check_gpus(host: ReportedHost) -> tuple[list[Finding], list[str]]:
    """Findings, and notes on what could not be judged."""
    report, ports, names = host.report, host.ports, host.hca_names
    findings = list(_check_counts(host))
    rails = [
        (port, link) for port, link in ports if port.gpu is not None and (port.hca or port.label in names)
    ]
    shown = {path for paths in report.paths.values() for path in paths.values()}
    if findings:
        reason = "the numbers of GPUs and adapters move when one is missing"
    elif not any(port.gpu is not None for port, _ in ports):
        reason = "the inventory ties no adapter to a GPU"
    elif not rails:
        reason = "the inventory has no `hcas` for its rails"
    elif shown.isdisjoint(_SAME_NODE):
        reason = "the matrix shows SYS from every GPU to every adapter, as it does on some working systems"
        findings += _check_names(host, rails)
    elif shown.isdisjoint(_NEAR):
        note = "no GPU shares a PCI switch with an HCA, so affinity is judged by NUMA node."
        return list(_check_affinity(host, rails, _SAME_NODE)), [note]
    else:
        return list(_check_affinity(host, rails, _NEAR)), []
    return findings, [f"affinity cannot be judged, since {reason}."]


def _check_counts(host: ReportedHost) -> Iterator[Finding]:
    planned_gpus = host.expected.plan.hosts[host.name].model.gpus
    planned_hcas = len({port.hca or port.label for port, _ in host.ports})
    gpus, hcas = len(host.report.paths), max(map(len, host.report.paths.values()))
    lacks, fixes = [], []
    if gpus < planned_gpus:
        verb = "is" if planned_gpus - gpus == 1 else "are"
        lacks.append(
            f"{gpus} of its {planned_gpus} GPUs, so {counted(planned_gpus - gpus, 'GPU')} {verb} missing"
        )
        fixes.append("Look for the GPU with `lspci`, and for Xid errors with `dmesg`.")
    if hcas < planned_hcas:
        lacks.append(f"{hcas} of its {planned_hcas} adapters" if hcas else f"no adapter of {planned_hcas}")
        fixes.append("Check that `ibstat` lists every card and that the driver is loaded.")
    if lacks:
        place = host.place()
        cause = f"The matrix of {place} shows {', and '.join(lacks)}."
        fixes.append("If it was saved in a container or a job, save it again on the host itself.")
        yield host.expected.finding("missing-device", cause, " ".join(fixes), [place])


def _check_names(host: ReportedHost, rails: Sequence[CabledPort]) -> Iterator[Finding]:
    if absent := [port for port, _ in rails if port.label not in host.hca_names]:
        cause = f"The matrix of {host.place()} has no {listed(port.hca for port in absent)}."
        fix = "Compare `ibstat` with the rail map. If the names have moved, set `hcas` for this host."
        yield host.expected.finding("renamed", cause, fix, (host.place(port.label) for port in absent))


def _check_affinity(
    host: ReportedHost, rails: Sequence[CabledPort], allowed: Sequence[str]
) -> Iterator[Finding]:
    wrong, details = [], []
    for port, link in rails:
        paths = host.report.paths.get(port.gpu or 0, {})
        name = host.hca_names.get(port.label, port.hca)
        path = paths.get(name)
        if path not in allowed:
            near = [hca for hca, other in paths.items() if other in allowed]
            wrong.append((port, link))
            detail = f"reaches {name} by {path}" if path else f"has no path to {name} in the matrix"
            details.append(f"GPU{port.gpu} {detail}" + (f" (near it: {listed(near, 3)})" if near else ""))
    if wrong:
        yield host.expected.finding(
            "affinity",
            f"On {host.place()}, {listed(details)}.",
            "A rail's HCA must be PIX or PXB from its GPU: check the card's slot, or correct `hcas`.",
            (host.place(port.label) for port, _ in wrong),
            (link for _, link in wrong),
        )
