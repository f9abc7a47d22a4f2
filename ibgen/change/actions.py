"""The rows of a work order: what hands do to each cable and module, step by step."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from ibgen.change.checks import check_actions
from ibgen.change.compare import Change, LinkChange
from ibgen.change.configuring import configuring_actions
from ibgen.change.racking import racking_actions
from ibgen.change.rows import Action, Verb, port_place, walking_order
from ibgen.change.sides import Snapshot
from ibgen.change.steps import Step
from ibgen.model.hardware import FIXED_MEDIA
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import listed


class _Plug(NamedTuple):
    leg: int
    at: PortName
    far: PortName


def list_actions(change: Change, steps: Sequence[Step]) -> list[Action]:
    """In walking order. The `early` ones are still in the step that needs them."""
    actions = [
        *_Cabling(change, steps).actions(),
        *(action for step in steps for action in racking_actions(change, step)),
        *configuring_actions(change, steps),
        *check_actions(change, steps),
    ]
    return sorted(actions, key=walking_order)


class _Cabling:
    """A cable or module comes out with the last link that used it, and goes in with the first that will."""

    def __init__(self, change: Change, steps: Sequence[Step]) -> None:
        self._change, self._old, self._new = change, change.old, change.new
        # The step in which each cable or cage loses its last link, and that in which it gets its first.
        self._cables_out: dict[str, int] = {}
        self._cables_in: dict[str, int] = {}
        self._cages_out: dict[PortName, int] = {}
        self._cages_in: dict[PortName, int] = {}
        #: By cable and device, for the links that come back as they were. They may go down once for each end.
        self._visits: dict[tuple[str, str], int] = {}
        for step in steps:
            for item in step.links:
                if item.old:
                    self._cables_out.update(dict.fromkeys(item.old.cable_ids, step.number))
                    self._cages_out.update(dict.fromkeys(_cages(item, item.old, self._old), step.number))
                if item.old == item.new:
                    ends = (p.device for p in (item.link.a, item.link.b) if item.only_for in ("", p.device))
                    self._visits.update(dict.fromkeys(product(item.link.cable_ids, ends), step.number))
        for step in reversed(steps):
            for item in step.links:
                if item.new:
                    self._cables_in.update(dict.fromkeys(item.new.cable_ids, step.number))
                    self._cages_in.update(dict.fromkeys(_cages(item, item.new, self._new), step.number))
        self._replaced = {device.name for device in change.devices_that("replaced")}
        self._lifted = {device.name for device in change.devices_that("replaced", "re-racked")}
        #: By cage, the ports that stay live.
        self._staying: dict[PortName, list[str]] = defaultdict(list)
        if self._cables_out:
            for port in (port for link in change.untouched for port in (link.a, link.b)):
                self._staying[self._new.cage_of(port)].append(port.label)
        self._prepared = next((step.number for step in steps if step.prepares), 0)
        #: The devices that are not yet in their final place once everything is prepared.
        self._late = {item.name for step in steps[self._prepared :] for item in step.devices}
        #: The panels that then still have a trunk to lose.
        self._busy = {
            end.device
            for name, step in self._cables_out.items()
            if step > self._prepared and (cable := self._old.cables[name]).kind == "trunk"
            if cable != self._new.cables.get(name)
            for end in cable.legs[0][1:]
        }

    def actions(self) -> Iterator[Action]:
        yield from self._cable_actions()
        yield from self._module_actions()

    def _step_out(self, cable: str) -> int:
        return self._cables_out.get(cable) or self._cables_in[cable]

    def _step_in(self, cable: str) -> int:
        return self._cables_in.get(cable) or self._cables_out[cable]

    def _cable_actions(self) -> Iterator[Action]:
        installed = set()
        for name in {**self._cables_out, **self._cables_in}:
            old, new = self._old.cables.get(name), self._new.cables.get(name)
            if old and new and (old.part, old.kind) == (new.part, new.kind):
                yield from self._replugged(name)
                continue
            if old:
                yield from self._whole(name, self._old, "remove", self._step_out(name))
            if new:
                installed.add(name)
                step = self._step_in(name)
                panels = {end.device for end in new.legs[0][1:]}
                is_free = new.kind == "trunk" and not (panels & self._late or panels & self._busy)
                yield from self._whole(name, self._new, "lay", step, early=True)
                yield from self._whole(name, self._new, "install", step, early=is_free)
        for name in self._change.labeled:
            if name not in installed:
                step = self._cables_in.get(name) or self._cables_out.get(name, 1)
                was, now = self._old.cables[name].number, self._new.cables[name].number
                note = f"Its old labels say {was}." if was and was != now else ""
                yield from (replace(row, note=note) for row in self._whole(name, self._new, "relabel", step))

    def _module_actions(self) -> Iterator[Action]:
        for cage, part in self._changed_modules(self._old, self._new, self._cages_out):
            at = port_place(self._old, cage)
            yield Action(step=self._cages_out[cage], verb="remove module", at=at, part=part, uses=-1)
        for cage, part in self._changed_modules(self._new, self._old, self._cages_in):
            at = port_place(self._new, cage)
            early = cage.device not in self._late and self._cages_out.get(cage, 0) <= self._prepared
            yield Action(step=self._cages_in[cage], verb="fit module", at=at, part=part, uses=1, early=early)

    def _whole(
        self, name: str, side: Snapshot, verb: Verb, step: int, early: bool = False
    ) -> Iterator[Action]:
        cable = side.cables[name]
        uses = {"remove": -1, "lay": 1}.get(verb, 0)
        for index, (leg, a, b) in enumerate(cable.legs):
            yield Action(
                step=step,
                verb=verb,
                at=port_place(side, a),
                far=port_place(side, b),
                cable=name,
                number=cable.number,
                leg=leg,
                part=cable.part,
                note=self._caution(a, b) if verb == "remove" else "",
                uses=0 if index else uses,
                early=early,
            )

    def _replugged(self, name: str) -> Iterator[Action]:
        """A cable that stays in use: the plugs of it that move, come or go."""
        before, after = self._plugs(name, self._old), self._plugs(name, self._new)
        pulled = [plug for key, plug in before.items() if key not in after or self._is_lifted(plug)]
        pushed = [plug for key, plug in after.items() if key not in before or self._is_lifted(plug)]
        sources = {plug: port_place(self._old, plug.at) for plug in pulled}
        targets = {plug: port_place(self._new, plug.at) for plug in pushed}
        one_move = len(pulled) == len(pushed) == 1 and pulled[0].leg == pushed[0].leg
        one_move = one_move and sources[pulled[0]] != targets[pushed[0]]
        for plug in pulled:
            goes = f"Goes to {targets[pushed[0]]}." if one_move else ""
            if plug.leg and not any(other.leg == plug.leg for other in after.values()):
                goes = "Cap this leg and strike out its label. The cable stays for its other legs."
            step = self._visits.get((name, plug.at.device)) or self._step_out(name)
            yield _plug_action(self._old, name, plug, "unplug", step, f"{goes} {self._caution(plug.at)}")
        racks = [(plug.leg, place.rack) for plug, place in sources.items()]
        for plug in pushed:
            comes = f"Comes from {sources[pulled[0]]}." if one_move else ""
            is_spare = plug.leg and not any(other.leg == plug.leg for other in before.values())
            if is_spare:
                comes = "This is a spare leg of a cable that is in place."
            step = self._visits.get((name, plug.at.device)) or self._step_in(name)
            if (plug.leg, targets[plug].rack) in racks:
                racks.remove((plug.leg, targets[plug].rack))
            elif not is_spare:
                note = f"Re-lay it: this end changes racks. {comes}"
                yield _plug_action(self._new, name, plug, "lay", step, note)
            yield _plug_action(self._new, name, plug, "plug", step, comes)

    def _is_lifted(self, plug: _Plug) -> bool:
        """Whether a plug has to come out for the sake of its device or its module."""
        if plug.at.device in self._lifted:
            return True
        cage = self._new.cage_of(plug.at.ports[0]) if plug.at.device in self._new.devices else None
        return cage is not None and self._old.modules.get(cage) != self._new.modules.get(cage)

    def _plugs(self, name: str, side: Snapshot) -> dict[Hashable, _Plug]:
        """A cable's connectors, each by where it sits. A splitter's head counts once."""
        planned = self._change.plan.cables[name]
        head = None
        if planned.head:
            head = "a" if planned.head.device == planned.legs[0].a.device else "b"
        seat = side.cage if planned.medium in FIXED_MEDIA else side.connector
        plugs: dict[Hashable, _Plug] = {}
        for number, a, b in side.cables[name].legs:
            for which, end, far in (("a", a, b), ("b", b, a)):
                leg = 0 if which == head else number
                key = (leg, end.device, seat(end.ports[0]))
                plugs.setdefault(key, _Plug(leg, end, far))
        return plugs

    def _caution(self, *ends: PortName) -> str:
        live = [
            f"{end.device}:{label}"
            for end in ends
            for label in self._staying.get(self._old.cage_of(end.ports[0]), ())
        ]
        return f"Do not disturb {listed(live)}, live in the same cage." if live else ""

    def _changed_modules(
        self, side: Snapshot, other: Snapshot, cages: dict[PortName, int]
    ) -> Iterator[tuple[PortName, str]]:
        for cage in cages:
            part = side.modules.get(cage)
            if part and (other.modules.get(cage) != part or cage.device in self._replaced):
                yield cage, part


def _cages(item: LinkChange, link: IssuedLink, side: Snapshot) -> list[PortName]:
    return [side.cage_of(port) for port in (link.a, link.b) if item.only_for in ("", port.device)]


def _plug_action(side: Snapshot, cable: str, plug: _Plug, verb: Verb, step: int, note: str) -> Action:
    return Action(
        step=step,
        verb=verb,
        at=port_place(side, plug.at),
        far=port_place(side, plug.far),
        cable=cable,
        number=side.cables[cable].number,
        leg=plug.leg,
        part=side.cables[cable].part,
        note=note.strip(),
    )
