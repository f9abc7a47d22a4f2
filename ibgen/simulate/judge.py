"""The pass test. OpenSM exits 0 and logs SUBNET UP after most faults, so each is looked for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from ibgen.model.words import counted, listed
from ibgen.outputs._ibsim import Net
from ibgen.outputs.opensm.setup import Setup
from ibgen.simulate import dumps
from ibgen.simulate.programs import Lab, Stopped, last_line
from ibgen.simulate.readback import Reader
from ibgen.simulate.routes import Routes, SimPort, ring_flows
from ibgen.simulate.staging import Staged
from ibgen.simulate.verdict import BootVerdict

_SHOWN_ERRORS = 5
#: A standby differs from its master in these alone.
_OWN_KEYS = {"guid", "sm_priority", "log_file"}
#: With these in the log OpenSM has settled, for good or ill; it would go on sweeping for ever.
MASTER_ENDS = ("SUBNET UP", dumps.NO_ENGINE, "Errors during initialization", "Exiting SM")
_STANDBY = "Entering STANDBY state"
#: What ftree and updn log about a listed switch that is not there.
_ABSENT_ROOT = ("ERR AB24", "ERR AA24")
#: What they log as they hand over to the next engine.
_GAVE_UP = ("ERR AB", "cannot build", "disabling UPDN")


class Manager(NamedTuple):
    setup: Setup
    home: SimPort
    staged: Staged


@contextmanager
def running_opensm(lab: Lab, manager: Manager, ends: Sequence[str]) -> Iterator[None]:
    folder = manager.staged.folder
    node, port = manager.home
    command = [lab.programs.opensm, "-F", "opensm.conf"]
    if "guid" not in manager.staged.options:
        command += ["-g", hex(node.port_guid(port))]

    def settled() -> bool:
        text = dumps.log_text(folder)
        return any(end in text for end in ends)

    with lab.running(command, folder / "opensm.out", node.id) as process:
        if not lab.wait(process, settled, f"OpenSM on {manager.setup.folder}"):
            raise Stopped(f"OpenSM on {manager.setup.folder} stopped: {last_line(folder / 'opensm.out')}")
        yield


@dataclass(frozen=True)
class Judge:
    lab: Lab
    net: Net
    #: The master first.
    managers: Sequence[Manager]
    verdict: BootVerdict

    def run(self) -> None:
        master, verdict = self.managers[0], self.verdict
        for manager in self.managers:
            verdict.faults += [*manager.staged.faults, *self._complaints(manager)]
        with running_opensm(self.lab, master, MASTER_ENDS):
            log = dumps.read_log(master.staged.folder)
            self._check_log(log)
            discovered = dumps.read_discovered(master.staged.folder)
            routes = Routes(self.net.nodes, dumps.read_tables(master.staged.folder), discovered.lids)
            self._check_discovery(discovered, routes)
            self._check_routes(routes, log)
            self._check_manager_routes(routes)
            self._read_back(routes)
            for standby in self.managers[1:]:
                if routes.lid(standby.home):
                    self._check_standby(standby)

    @property
    def _ports(self) -> dict[tuple[str, str], SimPort]:
        return {key: place for key, place in self.net.places.items() if not place[0].is_switch}

    def _complaints(self, manager: Manager) -> list[str]:
        """A running OpenSM holds back its standard output, so let one read the file and exit."""
        output = manager.staged.folder / "options.out"
        command = [self.lab.programs.opensm, "-F", "opensm.conf", "-c", "effective.conf"]
        with self.lab.running(command, output, manager.home[0].id) as process:
            self.lab.wait(process, lambda: False, "OpenSM to read its options")
        lines = dumps.complaints(output.read_text("utf-8", "replace"))
        return [f"OpenSM rejects a setting of {manager.setup.folder}: {line}" for line in lines]

    def _check_log(self, log: dumps.Log) -> None:
        verdict, master = self.verdict, self.managers[0]
        engines = master.staged.engines
        verdict.engine = log.engine or None
        errors = log.errors
        if verdict.failed:
            errors = tuple(error for error in errors if not any(code in error for code in _ABSENT_ROOT))
        if verdict.failed and log.engine in engines[1:]:
            verdict.notes.append(f"{engines[0]} gave up, and the planned fallback {log.engine} took over")
            errors = tuple(e for e in errors if not any(sign in e for sign in _GAVE_UP))
        elif log.engine and log.engine != engines[0]:
            verdict.faults.append(f"OpenSM routed with {log.engine} instead of {engines[0]}")
        if any("Partition configuration in error" in error for error in log.errors):
            verdict.faults.append(
                "the partition file fails open: OpenSM dropped it, so no tenant is isolated"
            )
        verdict.faults += [f"OpenSM logged: {error}" for error in errors[:_SHOWN_ERRORS]]
        if len(errors) > _SHOWN_ERRORS:
            verdict.faults.append(f"OpenSM logged {counted(len(errors) - _SHOWN_ERRORS, 'more error')}")
        if not log.up:
            raise Stopped("the subnet did not come up")

    def _check_discovery(self, discovered: dumps.Discovered, routes: Routes) -> None:
        planned = {
            (node.guid, port, far.guid, far_port): link
            for node in self.net.nodes
            for port, (far, far_port, link) in node.peers.items()
        }
        faults = self.verdict.faults
        down = (link for ends, link in planned.items() if ends not in discovered.links)
        if missing := dict.fromkeys(f"{link.a} to {link.b}" for link in down):
            faults.append(f"OpenSM did not bring up {counted(len(missing), 'link')}: {listed(missing, 2)}")
        if extra := discovered.links - planned.keys():
            faults.append(f"OpenSM found {counted(len(extra), 'link end')} that the plan lacks")
        if unaddressed := [":".join(key) for key, place in self._ports.items() if not routes.lid(place)]:
            faults.append(f"no LID on {counted(len(unaddressed), 'host port')}: {listed(unaddressed, 3)}")

    def _check_routes(self, routes: Routes, log: dumps.Log) -> None:
        verdict, master = self.verdict, self.managers[0]
        rails = self._rails(master.setup)
        ports = list(self._ports.values())
        managers = set(ports).difference(*rails.values())
        verdict.node_ports = len(ports) - len(managers)
        survey = routes.survey(ports, managers, master.setup.fabric.subnet.lmc)
        verdict.unreachable_pairs, verdict.all_to_all = survey.unreachable_pairs, survey.all_to_all
        verdict.ring = routes.load(ring_flows(rails))
        if survey.unreachable_pairs:
            verdict.faults.append(survey.unreachable_text(self._ports))
            left = sum(1 for port in ports if routes.lid(port))
            if survey.unreachable_pairs == len(ports) * (len(ports) - 1) - left * (left - 1):
                verdict.notes.append(f"all routes work among the {counted(left, 'host port')} not cut off")
        nue_lanes = log.engine == "nue" and master.staged.options.get("nue_max_num_vls", "1") != "1"
        if survey.credit_loops and (log.lanes > 1 or nue_lanes):
            verdict.unproven.append(
                f"freedom from credit loops: {log.engine} spreads paths over several lanes"
            )
        else:
            verdict.credit_loops = len(survey.credit_loops)
            verdict.faults += [f"credit loop through {listed(loop, 12)}" for loop in survey.credit_loops[:3]]

    def _check_manager_routes(self, routes: Routes) -> None:
        verdict, master = self.verdict, self.managers[0]
        switches = [(node, 0) for node in self.net.nodes if node.is_switch and routes.lid((node, 0))]
        if lost := [s[0].device for s in switches if routes.path(master.home, s) is None]:
            # Ranks leave no route to a spine that is not above the manager's leaf, whatever the files say.
            ranking = master.setup.island.ranking
            near = master.home[0].peers.get(master.home[1], master.home)[0].device
            expected = near in ranking.switches and not set(lost).isdisjoint(ranking.reached_from(near))
            found = verdict.faults if expected and not verdict.failed else verdict.notes
            found.append(f"the manager has no route to {listed(lost, 4)}, so it cannot read counters there")
        if unheard := [s[0].device for s in switches if routes.path(s, master.home) is None]:
            verdict.notes.append(
                f"no route to the manager from {listed(unheard, 4)}: only sweeps see their events"
            )

    def _rails(self, setup: Setup) -> dict[int, list[SimPort]]:
        rails: dict[int, list[SimPort]] = {}
        for host, ports in setup.ports.items():
            if setup.plan.hosts[host].role == "node":
                for rail, port in enumerate(ports):
                    if place := self.net.places.get((host, port.label)):
                        rails.setdefault(rail, []).append(place)
        return rails

    def _read_back(self, routes: Routes) -> None:
        setup, home, staged = self.managers[0]
        subnet = setup.fabric.subnet
        reached = {
            key: place for key, place in self.net.places.items() if routes.path(home, place) is not None
        }
        ports = {place: bool(setup.plan.guids.planes(*key)) for key, place in reached.items() if key[1]}
        switches = dict.fromkeys(node for node, _ in reached.values() if node.is_switch)
        ipoib = subnet.ipoib or any(partition.ipoib for partition in subnet.partitions)
        groups = dumps.read_groups(staged.folder) if ipoib else {}
        self.verdict.faults += Reader(self.lab, setup, routes, home, ports, switches, groups).faults()
        self.verdict.read_back = ["subnet prefix", "P_Keys"]
        if ipoib:
            self.verdict.read_back.append("IPoIB groups")
        if subnet.qos:
            self.verdict.read_back += ["lane maps", "lane weights", "path service levels"]

    def _check_standby(self, standby: Manager) -> None:
        """A standby reads its other files only when it takes over, so they must equal the master's."""
        master, name, faults = self.managers[0], standby.setup.folder, self.verdict.faults
        ours, theirs = ({**m.staged.options, **m.staged.files} for m in (master, standby))
        keys = sorted((ours.keys() | theirs.keys()) - _OWN_KEYS)
        if unequal := [key for key in keys if ours.get(key) != theirs.get(key)]:
            faults.append(f"the standby {name} differs from {master.setup.folder} in {listed(unequal)}")
        with running_opensm(self.lab, standby, (_STANDBY, "Entering MASTER state", "Exiting SM")):
            if _STANDBY in dumps.log_text(standby.staged.folder):
                self.verdict.standbys.append(name)
            else:
                faults.append(f"{name} did not stand by for {master.setup.folder}")
