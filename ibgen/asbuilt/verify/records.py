"""Names and GUIDs as seen, against those on record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ibgen.asbuilt.findings import Finding
from ibgen.asbuilt.names import is_device_name, name_key, naming_scheme, short_name
from ibgen.asbuilt.survey import SeenEnd, Unit
from ibgen.asbuilt.verify.expected import Expected, GuidTable
from ibgen.asbuilt.verify.guids import Deployed
from ibgen.asbuilt.verify.identity import Identity
from ibgen.model.grouping import grouped
from ibgen.model.subnet import guid_text
from ibgen.model.wiring import PortName
from ibgen.model.words import counted, listed, natural, plural_of
from ibgen.outputs.rails import compute_ports

#: From this many hosts without a name, the cause is their image and not the hosts.
_ONE_IMAGE = 5


def replaced(
    expected: Expected, recorded: GuidTable, learned: GuidTable, deployed: Deployed
) -> Iterator[Finding]:
    on_record = grouped(((device, port), guid) for (device, port, _), guid in recorded.items())
    changed = [
        key for key, guid in learned.items() if key in recorded and guid not in on_record[key[0], key[1]]
    ]
    for device, keys in grouped((key[0], key) for key in changed).items():
        places = [expected.place(device, port) for _, port, _ in keys]
        links = [expected.link_at[PortName(device, port)] for _, port, _ in keys if port]
        what = f"the {plural_of('adapter', len(links))}" if links else "the switch"
        changes = listed((f"{guid_text(learned[k])} (was {guid_text(recorded[k])})" for k in keys), 2)
        cause = f"At {listed(dict.fromkeys(places), 3)}, {what} changed: the GUID is now {changes}."
        yield expected.finding(
            "replaced", cause, _redeploy(deployed, (recorded[key] for key in keys)), places, links
        )


def _redeploy(deployed: Deployed, guids: Iterable[int]) -> str:
    if paths := deployed.holding(guids):
        return f"Run verify with `--save-guids`, build, and deploy {listed(paths)} again."
    return "Run verify with `--save-guids`, and build. No deployed file holds the old GUID."


def presumed(identity: Identity, recorded: GuidTable, deployed: Deployed) -> Iterator[Finding]:
    """Adapters in the right places that do not say who they are."""
    expected = identity.expected
    on_record = {(device, port): guid for (device, port, _), guid in recorded.items()}
    confirm = "If the labels show that the cables are right, `--trust-position` accepts them."
    named_ports = ((end.unit.name, port) for end, port in identity.ports.items() if end in identity.presumed)
    unnamed: list[list[PortName]] = []
    for (host, name), ports in grouped(((port.device, name), port) for name, port in named_ports).items():
        if name:
            cause = f"The host cabled as {expected.place(host)} calls itself {name}."
            yield _at_ports(
                expected, "renamed", cause, f"Correct its host name, or the inventory. {confirm}", ports
            )
        elif all(port in on_record for port in ports):
            where = listed((expected.place(*port) for port in ports), 2)
            cause = f"At {where} is an unnamed adapter with a GUID that is not on record."
            fix = f"{confirm} {_redeploy(deployed, (on_record[port] for port in ports))}"
            yield _at_ports(expected, "replaced", cause, fix, ports)
        else:
            unnamed.append(ports)
    if len(unnamed) >= _ONE_IMAGE:
        unnamed = [[port for ports in unnamed for port in ports]]
    for ports in unnamed:
        where = listed((expected.place(*port) for port in ports), 2)
        cause = f"Peer unidentified: {counted(len(ports), 'adapter')} with no host name, cabled as {where}."
        fix = f"Start rdma-ndd on each host, or add its saved `ibstat` output. {confirm}"
        yield _at_ports(expected, "unidentified", cause, fix, ports)


def _at_ports(expected: Expected, kind: str, cause: str, fix: str, ports: Sequence[PortName]) -> Finding:
    places, links = (expected.place(*port) for port in ports), (expected.link_at[port] for port in ports)
    return expected.finding(kind, cause, fix, places, links)


def renamed(identity: Identity) -> Iterator[Finding]:
    """Identified devices that go by another name than the plan's."""
    expected, plan = identity.expected, identity.expected.plan
    for unit, name in identity.switches.items():
        if not answers_to(unit, name) and name_key(unit.name) != name_key(plan.switches[name].chassis):
            cause = f"The switch cabled as {expected.place(name)} calls itself {unit.name}."
            fix = (
                "Load its configuration from switches/ or correct the inventory; "
                "if the name is right, its cables are another switch's."
            )
            yield expected.finding("renamed", cause, fix, [expected.place(name)])
    strangers = grouped(
        (host, unit.name) for unit, host in identity.hosts.items() if not answers_to(unit, host)
    )
    for host, names in strangers.items():
        cause = f"{expected.place(host)} calls itself {listed(dict.fromkeys(names))}."
        yield expected.finding(
            "renamed", cause, "Correct its host name, or the inventory.", [expected.place(host)]
        )
    changes = grouped(
        (port.device, change)
        for end, port in identity.ports.items()
        if (change := _other_hca(identity, end, port))
    )
    # Hosts with one image are alike, and that is one cause.
    for alike, hosts in grouped((tuple(sorted(change)), host) for host, change in changes.items()).items():
        details = listed(f"{seen} where the plan has {planned}" for _, seen, planned in alike)
        cause = f"{listed(hosts, 3)} {'has' if len(hosts) == 1 else 'have'} {details}."
        fix = (
            "The cables fit, but the rail map's names do not: "
            "restore the names, or set `hcas` in the inventory."
        )
        if len(alike) == 1:
            fix = (
                f"Check that the cable is in port {alike[0][0]}, and not in another port of the host. "
                "If it is, restore the name, or set `hcas` in the inventory."
            )
        if set(hosts) <= {port.device for port in identity.lost}:
            fix = "The lost card has moved these names down. They come back with it, so change nothing."
        places = (expected.place(host, label) for host in hosts for label, _, _ in alike)
        yield expected.finding("renamed", cause, fix, places)


def nccl_note(identity: Identity, names: Mapping[PortName, str]) -> list[str]:
    """`names` are the device names that hosts gave for their ports. NCCL matches them exactly."""
    plan = identity.expected.plan
    seen = {port: end.unit.part for end, port in identity.ports.items() if is_device_name(end.unit.part)}
    seen.update(names)
    differing: dict[str, str] = {}
    # A lost card has its own finding, and the names come back with it.
    for host in {port.device for port in seen} - {port.device for port in identity.lost}:
        ports = [port for port, _, _ in compute_ports(plan, plan.hosts[host])]
        changes = [(seen.get(PortName(host, port.label), port.hca), port.hca) for port in ports]
        changes = [(name, planned) for name, planned in changes if name != planned]
        # The file sets nothing while any name is unknown.
        if changes and all(is_device_name(port.hca) for port in ports):
            differing[host] = f"{host} has {changes[0][0]} for {changes[0][1]}"
    if not differing:
        return []
    ordered = sorted(differing, key=natural)
    return [
        f"The adapter names of {counted(len(ordered), 'host')} differ from those in rails/nccl/: "
        f"{listed(ordered, 4)}. For one, {differing[ordered[0]]}. NCCL would pass over those adapters, "
        "so restore the names or set `hcas` in the inventory."
    ]


def answers_to(unit: Unit, name: str) -> bool:
    """Devices of one name are adopted with their chip or GUID after it."""
    seen, planned = name_key(unit.name), name_key(name)
    if not seen or seen == planned or (not unit.is_switch and short_name(seen) == short_name(planned)):
        return True
    return planned in (f"{seen}-{unit.part.lower()}", f"{seen[:47]}-{unit.guid:016x}")


def _other_hca(identity: Identity, end: SeenEnd, port: PortName) -> tuple[str, str, str] | None:
    """Label, seen name and planned name. A name of another scheme, such as `HCA-5`, says nothing."""
    planned = next((p for p in identity.expected.host_ports(port.device) if p.label == port.label), None)
    seen = end.unit.part
    if (
        planned is None
        or end in identity.presumed
        or name_key(seen) in (name_key(planned.hca), planned.netdev)
    ):
        return None
    is_rival = seen and planned.hca and naming_scheme(seen) == naming_scheme(planned.hca)
    return (planned.label, seen, planned.hca) if is_rival else None
