"""Boot OpenSM on a fabric at each moment of a change, with the files that are in force then."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from ibgen.model.plan import Plan
from ibgen.model.stages import Stage
from ibgen.model.wiring import PortName
from ibgen.model.words import listed
from ibgen.outputs._ibsim import Net, build_net, limits, net_text
from ibgen.outputs.opensm.setup import Setup, setups
from ibgen.simulate import dumps
from ibgen.simulate.failures import around
from ibgen.simulate.judge import MASTER_ENDS, Manager, running_opensm
from ibgen.simulate.programs import Lab, Stopped
from ibgen.simulate.routes import Routes, SimPort
from ibgen.simulate.staging import stage as stage_files
from ibgen.simulate.trial import Trial, made_files


@dataclass(kw_only=True)
class Boot:
    """What one boot found."""

    step: int
    fabric: str
    moment: str
    engine: str | None = None
    #: Ordered pairs of the host ports that have a link, without the hosts that the step drains.
    unreachable_pairs: int = 0
    credit_loops: int = 0
    #: The flows on the busiest link when every working node sends to every other.
    busiest_flows: int = 0
    #: The share of the line rate that is up, in the middle of a step.
    cabled_percent: int | None = None
    #: What the work order says that the routes carry.
    promised_percent: int | None = None
    #: The busiest link before or after the change, whichever is busier, as a share of this one.
    carried_percent: int | None = None
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def simulate_change(stages: Iterable[Stage], promised: Mapping[int, int], trial: Trial) -> list[Boot]:
    """The boots of one fabric. The first stage, the fabric as issued, only serves as a measure.

    `promised` has the percent that the work order promises, by step.
    """
    boots = []
    for stage in stages:
        boots.append(boot := _boot(stage, stage.loaded, trial))
        if boot.engine and (unknown := _unknown_roots(stage)):
            other = _boot(stage, stage.planned, trial)
            if not other.faults and other.busiest_flows < boot.busiest_flows:
                boot.faults.append(
                    f"the files in force lack {listed(unknown, 3)}, so the busiest link carries"
                    f" {boot.busiest_flows:,} flows where the new files give {other.busiest_flows:,}"
                )
    usual = max(boots[0].busiest_flows, boots[-1].busiest_flows)
    for boot in boots:
        boot.promised_percent = promised.get(boot.step)
        if not boot.engine:
            continue
        boot.carried_percent = min(100, 100 * usual // boot.busiest_flows) if boot.busiest_flows else 100
        if boot.carried_percent < (boot.promised_percent or 0):
            boot.faults.append(
                f"the routes carry {boot.carried_percent}%, and the work order promises"
                f" {boot.promised_percent}%: the busiest link has {boot.busiest_flows:,} flows,"
                f" and otherwise {usual:,}"
            )
    return boots[1:]


def _setups(plan: Plan, fabric: str) -> list[Setup]:
    return setups(plan, plan.fabrics[fabric]) if plan.links else []


def _unknown_roots(stage: Stage) -> list[str]:
    """The plan's roots that are cabled, and whose GUIDs the files in force were built without."""
    roots = (root.name for setup in _setups(stage.planned, stage.fabric)[:1] for root in setup.routing.roots)
    cabled, known = stage.cabled, stage.loaded.guids
    return [name for name in roots if cabled.links_at.get(name) and known.of(name) != cabled.guids.of(name)]


def _boot(stage: Stage, files: Plan, trial: Trial) -> Boot:
    boot = Boot(
        step=stage.step, fabric=stage.fabric, moment=stage.moment, cabled_percent=stage.cabled_percent
    )
    net = build_net(stage.cabled, stage.fabric, single_ports=True)
    ports = {key: place for key, place in net.places.items() if key[1] and stage.is_served(PortName(*key))}
    owed = {key: place for key, place in ports.items() if key[0] in stage.working}
    planned = _setups(files, stage.fabric)
    managers = list(_managers(planned, net, owed or ports))
    if stage.unmanaged and owed:
        managers = [pair for pair in managers if _reaches(net, pair[1], owed.values())]
        if not managers and planned:
            (host, _), place = next(iter(owed.items()))
            managers = [(replace(planned[0], port=None), place)]
            if planned[0].port:
                boot.notes.append(f"no manager is connected, so the subnet manager ran on {host}")
    # A manager that the step cuts off cannot route the rest, so a standby does.
    setup, home = min(managers, key=lambda pair: pair[1] not in ports.values(), default=(None, None))
    if not (setup and home):
        if owed:
            boot.unreachable_pairs = len(owed) * (len(owed) - 1)
            boot.faults.append("no subnet manager has a link to the fabric")
        return boot
    # New hosts are judged once a link joins them to the rest.
    joined = around(net, home[0]).places
    judged = {key: place for key, place in ports.items() if key in owed or key in joined}
    try:
        with tempfile.TemporaryDirectory(prefix="ibgen-") as scratch:
            lab = Lab.at(trial.programs, Path(scratch), trial.limit_s)
            manager = Manager(setup, home, stage_files(setup, made_files(setup), lab.folder / "sm", ()))
            text = net_text(replace(stage.cabled, templates=None), stage.fabric, net)
            (lab.folder / "fabric.net").write_text(text, "utf-8")
            with lab.simulator("fabric.net", limits(net)), running_opensm(lab, manager, MASTER_ENDS):
                _judge(stage, net, manager, judged, boot)
    except Stopped as error:
        boot.unreachable_pairs = len(judged) * (len(judged) - 1)
        boot.faults.append(str(error))
    return boot


def _reaches(net: Net, home: SimPort, ports: Iterable[SimPort]) -> bool:
    return set(around(net, home[0]).places.values()).issuperset(ports)


def _managers(
    planned: Iterable[Setup], net: Net, ports: Mapping[tuple[str, str], SimPort]
) -> Iterator[tuple[Setup, SimPort]]:
    """Those with a link, by priority. Where the inventory names none, a working host stands in."""
    for setup in planned:
        home = net.places.get(setup.port[:2]) if setup.port else next(iter(ports.values()), None)
        if home:
            yield setup, home


def _judge(
    stage: Stage, net: Net, manager: Manager, ports: Mapping[tuple[str, str], SimPort], boot: Boot
) -> None:
    folder = manager.staged.folder
    log = dumps.read_log(folder)
    if not log.up:
        raise Stopped("the subnet did not come up")
    routes = Routes(net.nodes, dumps.read_tables(folder), dumps.read_discovered(folder).lids)
    idle = {place for key, place in ports.items() if not stage.is_busy(PortName(*key))}
    survey = routes.survey(list(ports.values()), idle, manager.setup.fabric.subnet.lmc)
    boot.engine, boot.busiest_flows = log.engine, survey.all_to_all.flows
    boot.unreachable_pairs = survey.unreachable_pairs
    if survey.unreachable_pairs:
        boot.faults.append(survey.unreachable_text(ports))
    if survey.credit_loops and (log.lanes > 1 or log.engine == "nue"):
        boot.notes.append(f"credit loops are not judged: {log.engine} spreads paths over several lanes")
    elif survey.credit_loops:
        boot.credit_loops = len(survey.credit_loops)
        boot.faults.append(f"credit loop through {listed(survey.credit_loops[0], 12)}")
