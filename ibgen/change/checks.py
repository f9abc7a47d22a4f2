"""The check that ends each step: the command to run, and the answer to expect."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from pathlib import Path

from ibgen.change.compare import Change
from ibgen.change.rows import Action, WorkPlace
from ibgen.change.sides import Snapshot
from ibgen.change.steps import Step
from ibgen.model.graph import HOST
from ibgen.model.grouping import components
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import counted, listed, natural


def check_actions(change: Change, steps: Sequence[Step]) -> Iterator[Action]:
    """Preparing ends in a check too, so that an older fault is not blamed on the first move."""
    touched = {link.fabric for item in change.links for link in item.versions}
    if not touched:
        return
    planned = {_as_seen(change.new, link) for link in change.live_after(change.new.links.values())}
    progress = {name: _Progress(change, name, planned) for name in change.plan.fabrics if name in touched}
    for step in steps:
        for fabric, state in progress.items():
            down, up = step.links_of(fabric)
            state.apply(change.live_before(down), change.live_after(up), change.new)
            if not (down or up or (step.prepares and fabric in change.old.members)):
                continue
            note = _instruction(change, fabric, *state.survey())
            if change.is_repair and step.prepares:
                note += " Fewer will do, if only the faulty part's links are missing."
            yield Action(
                step=step.number, verb="check", at=WorkPlace(), note=note, fabric=fabric, closing=True
            )


def _instruction(change: Change, fabric: str, starts: Sequence[PortName], good: int) -> str:
    if not starts:
        return f"No host is cabled to {fabric} yet. Expect every plug of this step to be latched."
    files = ["now.txt"] if len(starts) == 1 else [f"now{n}.txt" for n in range(1, len(starts) + 1)]
    captures = [
        f"`{_discovery(change, fabric, port)} > {file}` on {port.device}"
        for port, file in zip(starts, files, strict=True)
    ]
    inventory = shlex.quote(Path(change.plan.where.file).name)
    planned = len(change.plan.in_service.links_in[fabric])
    parts = f"The fabric is in {len(starts)} parts. " if len(starts) > 1 else ""
    return (
        f"{parts}Run {listed(captures, len(captures))}, then"
        f" `ibgen verify {inventory} {' '.join(files)} --fabric {fabric}`."
        f" Expect: {good:,} of {counted(planned, 'link')} as planned."
    )


def _discovery(change: Change, fabric: str, port: PortName) -> str:
    """On a host with several ports, `ibnetdiscover` must be told which one to start from."""
    if any(switch.model.planes > 1 for switch in change.plan.switches_in[fabric]):
        return "ibnetdiscover -C smi0"
    host = change.plan.hosts.get(port.device)
    ports = host.model.all_ports if host else ()
    own = next((own for own in ports if own.label == port.label), None)
    if not (own and own.hca and len(ports) > 1):
        return "ibnetdiscover"
    return f"ibnetdiscover -C {shlex.quote(own.hca)} -P {own.ib_port}"


def _as_seen(side: Snapshot, link: IssuedLink) -> Hashable:
    """A capture has port numbers, so a link on a switch that is yet to be replaced may look as planned."""
    ends = ((port.device, side.ib_port(port) or port.label) for port in (link.a, link.b))
    return frozenset(ends), link.speed


class _Progress:
    """The links of one fabric that are up."""

    def __init__(self, change: Change, fabric: str, planned: Container[Hashable]) -> None:
        self._change, self._planned = change, planned
        sides = (change.old, change.new)
        self._hosts = {n for side in sides for n in side.members.get(fabric, ()) if side.level(n) == HOST}
        #: How many links join each pair of switches.
        self._between: Counter[tuple[str, str]] = Counter()
        #: The a ends of the links that are as planned, by the switch at the b end.
        self._good: dict[str, set[PortName]] = defaultdict(set)
        #: By switch, the host ports on it, and the one of them to capture from.
        self._host_ports: dict[str, set[PortName]] = defaultdict(set)
        self._best_ports: dict[str, PortName] = {}
        issued = (*change.untouched, *(item.old for item in change.links if item.old))
        self.apply([], change.live_before(link for link in issued if link.fabric == fabric), change.old)

    def apply(self, down: Sequence[IssuedLink], up: Sequence[IssuedLink], side: Snapshot) -> None:
        """`side` has the switches that the links come up on."""
        changed = set()
        for sign, links in ((-1, down), (1, up)):
            for link in links:
                switch = link.b.device
                if link.a.device in self._hosts:
                    self._host_ports[switch] ^= {link.a}
                    changed.add(switch)
                else:
                    self._between[link.a.device, switch] += sign
                if sign < 0:
                    self._good[switch].discard(link.a)
                elif _as_seen(side, link) in self._planned:
                    self._good[switch].add(link.a)
        for switch in changed:
            self._best_ports.pop(switch, None)
            if ports := self._host_ports[switch]:
                self._best_ports[switch] = min(ports, key=self._preference)

    def survey(self) -> tuple[list[PortName], int]:
        """The host ports to capture from, and how many links as planned they show.

        A capture shows only the part of the fabric that its port is in, since hosts pass nothing on.
        """
        neighbors = defaultdict(list)
        for a, b in +self._between:
            neighbors[a].append(b)
            neighbors[b].append(a)
        good = {}
        for part in components([*self._best_ports, *neighbors], neighbors.__getitem__):
            if ports := [self._best_ports[switch] for switch in part if switch in self._best_ports]:
                good[min(ports, key=self._preference)] = sum(len(self._good[switch]) for switch in part)
        starts = sorted(good, key=self._preference)
        return [port for port in starts if good[port]] or starts[:1], sum(good.values())

    def _preference(self, port: PortName) -> tuple[object, ...]:
        """A host that runs before and after the change, and of those a manager."""
        before, after = (side.devices.get(port.device) for side in (self._change.old, self._change.new))
        is_manager = after is not None and after.role == "manager"
        return before is None or after is None, not is_manager, natural(port.device), natural(port.label)
