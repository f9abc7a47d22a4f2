"""Prepare one fabric's simulation: its net, its GUIDs and its managers' files."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ibgen.analysis.embedded import embedded_managers
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.subnet import GuidRow, Guids
from ibgen.model.words import counted, listed
from ibgen.outputs._ibsim import Net, build_net, limits, net_text, simulated_rate
from ibgen.outputs.opensm.conf import FILES
from ibgen.outputs.opensm.folder import folder_files
from ibgen.outputs.opensm.routing import plane_numbers
from ibgen.outputs.opensm.setup import Setup, setups
from ibgen.reading.text import read_bytes
from ibgen.simulate.failures import FailureTrial, around, find_failures, kinds_of_switch, without
from ibgen.simulate.judge import Judge, Manager
from ibgen.simulate.programs import Lab, Programs, Stopped
from ibgen.simulate.routes import SimPort
from ibgen.simulate.staging import stage
from ibgen.simulate.verdict import BootVerdict, Loss

_MOST_PORTS = 254


@dataclass(frozen=True, kw_only=True)
class Trial:
    """How to simulate."""

    programs: Programs
    limit_s: float
    failures: Sequence[FailureTrial] = ()
    #: Fill the gaps of the GUID sheet before making the files.
    stand_ins: bool = True
    #: An output folder to take the files from, instead of making them.
    built: Path | None = None
    #: Where to leave the logs and dumps.
    keep: Path | None = None
    #: Then boot again for each kind of switch, without one of them.
    each_kind: bool = False


def simulate(plan: Plan, fabric: str, trial: Trial) -> BootVerdict:
    dead = [str(link.b) for link in plan.links_in[fabric] if not link.in_service]
    trial = replace(trial, failures=[*trial.failures, *find_failures(plan, dead)])
    verdict = _boot(plan, fabric, trial, count_cut_off=True)
    if not trial.each_kind:
        return verdict
    for names in kinds_of_switch(plan, fabric):
        failures = [*trial.failures, *find_failures(plan, names[:1])]
        rest = _boot(plan, fabric, replace(trial, failures=failures), count_cut_off=False)
        verdict.faults += [f"without {names[0]}: {fault}" for fault in rest.faults]
        verdict.losses.append(
            Loss(
                switch=names[0],
                alike=len(names) - 1,
                passed=rest.passed,
                manager=rest.manager,
                engine=rest.engine,
                cut_off_ports=verdict.host_ports - rest.host_ports,
                unreachable_pairs=rest.unreachable_pairs,
                credit_loops=rest.credit_loops,
                all_to_all=rest.all_to_all,
            )
        )
    return verdict


def _boot(plan: Plan, fabric: str, trial: Trial, count_cut_off: bool) -> BootVerdict:
    """Without `count_cut_off`, only what is still cabled to the subnet manager is judged."""
    failures = [failure for failure in trial.failures if failure.fabric == fabric]
    whole = build_net(plan, fabric, single_ports=True)
    net = without(whole, failures)
    fill = trial.stand_ins and not trial.built
    planned = setups(_with_net_guids(plan, whole) if fill else plan, plan.fabrics[fabric])
    if not count_cut_off and (home := next(filter(None, (_home(setup, net) for setup in planned)), None)):
        net = around(net, home[0])
    ports = sum(not node.is_switch for node, _ in net.places.values())
    verdict = BootVerdict(
        fabric=fabric,
        manager=planned[0].folder,
        failed=[failure.name for failure in failures],
        switches=sum(node.is_switch for node in net.nodes),
        host_ports=ports,
        links=sum(len(node.peers) for node in net.nodes) // 2,
        planned_engine=planned[0].routing.engines[0],
        unreachable_pairs=ports * (ports - 1),
        replaced=list(_replaced(planned[0], whole, fill)),
        unproven=list(_unproven(planned[0])),
    )
    files = {
        setup: _built_files(setup, trial.built) if trial.built else made_files(setup) for setup in planned
    }
    embedded = embedded_managers(plan, fabric)
    linked = {node.device for node in net.nodes if node.peers}
    if failures and embedded and linked.isdisjoint(embedded):
        verdict.faults.append(f"no subnet manager is left: it runs only on {listed(embedded)}")
    if len(planned[0].island.switches) < len(plan.switches_in[fabric]):
        verdict.notes.append(
            "the fabric is in pieces, and only the first manager's is booted; "
            "make each piece a fabric of its own to boot them all"
        )
    if trial.built:
        verdict.notes += _differences(files)
    if plan.fabrics[fabric].subnet.partitions and not planned[0].port:
        verdict.notes.append(
            "the inventory names no manager, and the host that runs OpenSM reaches every tenant"
        )
    try:
        if trial.keep:
            trial.keep.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=f"{fabric}-", dir=trial.keep.resolve()))
            verdict.notes.append(f"the logs and dumps are in {folder}")
            _run(plan, net, files, Lab.at(trial.programs, folder, trial.limit_s), verdict)
        else:
            with tempfile.TemporaryDirectory(prefix="ibgen-") as scratch:
                _run(plan, net, files, Lab.at(trial.programs, Path(scratch), trial.limit_s), verdict)
    except Stopped as error:
        verdict.faults.append(str(error))
    except OSError as error:
        where = Where(str(trial.keep or tempfile.gettempdir()))
        hint = "Free some space, or choose another folder with --keep."
        raise refusal(
            where, f"cannot write the simulation's files: {error.strerror or error}", hint
        ) from None
    return verdict


def _run(
    plan: Plan, net: Net, files: Mapping[Setup, Mapping[str, bytes]], lab: Lab, verdict: BootVerdict
) -> None:
    if wide := [node.device for node in net.nodes if node.port_count > _MOST_PORTS]:
        raise Stopped(f"ibsim takes {_MOST_PORTS} ports on a device, and there are more on {listed(wide, 4)}")
    other_planes = {guid for key in net.places for guid in plan.guids.of(*key)[1:]}
    managers = []
    for setup, own in files.items():
        if home := _home(setup, net):
            staged = stage(setup, own, lab.folder / f"sm-{setup.folder}", other_planes)
            managers.append(Manager(setup, home, staged))
    if not managers:
        raise Stopped("no subnet manager has a link to the fabric")
    for _, (node, port), _ in managers:
        if port > 1:
            raise Stopped(f"ibsim cannot run OpenSM on {node.device}: its GUID is a switch's plus one")
    verdict.manager = managers[0].setup.folder
    verdict.replaced += managers[0].staged.replaced
    # The template is the built-in one: a user's own serves the export, and might not be the plan's net.
    (lab.folder / "fabric.net").write_text(
        net_text(replace(plan, templates=None), verdict.fabric, net), "utf-8"
    )
    with lab.simulator("fabric.net", limits(net)):
        Judge(lab, net, managers, verdict).run()


def _home(setup: Setup, net: Net) -> SimPort | None:
    """The port that OpenSM runs on, unless its link is out."""
    ports = [setup.port] if setup.port else [port for on in setup.island.ports.values() for port in on]
    if not ports:
        return next((net.places[switch.name, ""] for switch in setup.island.switches), None)
    places = filter(None, (net.places.get((port.device, port.label)) for port in ports))
    linked = [(node, port) for node, port in places if port in node.peers]
    return min(linked, key=lambda place: place[1], default=None)


def _with_net_guids(plan: Plan, net: Net) -> Plan:
    """Every plane of a switch takes the GUID of the one node that stands for it."""
    rows = []
    for (device, label), (node, port) in net.places.items():
        planes = plan.switches[device].model.planes if node.is_switch else 1
        for plane in plane_numbers(planes):
            rows.append(GuidRow(device, label, node.port_guid(port), plane))
    return replace(plan, guids=Guids(tuple(rows)))


def made_files(setup: Setup) -> dict[str, bytes]:
    """Those that OpenSM reads."""
    read = {"opensm.conf", *FILES.values()}
    return {file.path: file.content() for file in folder_files(setup) if file.path in read}


def _built_files(setup: Setup, built: Path) -> dict[str, bytes]:
    folder = built / "opensm" / setup.fabric.name / setup.folder
    if not (folder / "opensm.conf").is_file():
        hint = "Give --files the folder that `ibgen build` wrote."
        raise refusal(Where(str(folder)), "there is no opensm.conf here", hint)
    return {path.name: read_bytes(path) for path in sorted(folder.iterdir()) if path.is_file()}


def _differences(built: Mapping[Setup, Mapping[str, bytes]]) -> Iterator[str]:
    """A folder that is merely out of date would otherwise look like a faulty one."""
    names = [
        f"{setup.folder}/{name}"
        for setup, files in built.items()
        for name, content in made_files(setup).items()
        if files.get(name) != content
    ]
    if names:
        yield f"`ibgen build` would now change {listed(names, 4)}"


def _replaced(setup: Setup, net: Net, fill: bool) -> Iterator[str]:
    plan, fabric = setup.plan, setup.fabric
    if net.stand_ins:
        lack = f"the GUID sheet lacks {len(net.stand_ins):,} of {counted(len(net.places), 'GUID')}"
        if fill:
            yield f"{lack}, so the files were made with stand-ins; --no-stand-ins boots them as built today"
        else:
            yield f"{lack}; those devices had stand-ins that the files do not know"
    speeds = dict.fromkeys(link.speed for link in plan.links_in[fabric.name])
    slowed = [speed.name for speed in speeds if not simulated_rate(speed).endswith(f"x{speed.generation}")]
    if slowed:
        yield f"{listed(slowed)} links ran as HDR"
    if any(switch.model.planes > 1 for switch in setup.island.switches):
        yield "each switch with several planes ran as one switch"
    if fabric.subnet.embedded:
        yield "OpenSM on a host stood in for the switches' own subnet manager"


def _unproven(setup: Setup) -> Iterator[str]:
    subnet = setup.fabric.subnet
    groups = [ipoib for ipoib in (subnet.ipoib, *(p.ipoib for p in subnet.partitions)) if ipoib]
    features = {
        "adaptive routing": subnet.adaptive_routing,
        "SHARP": subnet.sharp,
        "congestion control": subnet.congestion_control,
        "link speeds": True,
        "ports with an MTU of 4096": any(group.mtu_bytes == 4096 for group in groups),
        "joining IPoIB groups under `allow_both_pkeys`": subnet.options.get("allow_both_pkeys") == "TRUE",
        "M_Key protection": True,
        "data traffic": True,
    }
    if subnet.adaptive_routing:
        yield "the loads under adaptive routing: those shown are of fixed routes"
    yield listed((name for name, used in features.items() if used), 20)
