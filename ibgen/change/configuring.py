"""The rows of a work order that are done at a keyboard: configure, record GUIDs and load managers' files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ibgen.change.compare import Change, DeviceChange
from ibgen.change.rows import Action, WorkPlace, place_of
from ibgen.change.sides import Snapshot
from ibgen.change.steps import Step
from ibgen.model.graph import HOST, LEAF
from ibgen.model.hardware import SwitchModel
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import listed, natural
from ibgen.outputs.opensm.setup import setups

_APPLY = "Apply its file in switches/."
_INSTALL = "Install its new files from hosts/."
_PROGRAMS = {"upstream": "stock OpenSM", "nvidia": "NVIDIA's OpenSM"}


def configuring_actions(change: Change, steps: Sequence[Step]) -> Iterator[Action]:
    configured: set[str] = set()
    for step in steps:
        for action in (*_renamed(change, step), *_reconfigured(change, step), *_handled(change, step)):
            if action.verb == "configure":
                configured.add(action.at.device)
            yield action
        yield from _port_modes(change, step, configured)
    if steps:
        yield from _descriptions(change, steps[-1].number, configured)
        for fabric in change.plan.fabrics:
            yield from _with_program(change, fabric, _loads(change, steps, fabric))


def _chassis(change: Change, name: str) -> WorkPlace:
    return place_of(change.new, name)._replace(device=change.new.devices[name].chassis)


def _is_switch(side: Snapshot, name: str) -> bool:
    return name in side.devices and side.level(name) >= LEAF


def _is_fresh(item: DeviceChange) -> bool:
    return "added" in item.kinds or "replaced" in item.kinds


def _renamed(change: Change, step: Step) -> Iterator[Action]:
    for item in step.renamed:
        what = "its label" if change.new.level(item.name) < HOST else "its name and its label"
        note = f"It was {change.renamed[item.name]}. Change {what}."
        yield Action(step=step.number, verb="rename", at=place_of(change.old, item.name), note=note)


def _reconfigured(change: Change, step: Step) -> Iterator[Action]:
    """A switch that has other work gets its file with that."""
    notes = {}
    for item in step.reconfigured:
        level = change.new.level(item.name)
        if level == HOST:
            notes[place_of(change.old, item.name)] = _INSTALL
        elif level >= LEAF and item.name not in change.recabled and not item.interrupts:
            notes[_chassis(change, item.name)] = _APPLY
    if step.prepares:
        for host in change.readdressed_hosts:
            notes[place_of(change.old, host)] = f"{_INSTALL} Its IPoIB addresses change."
    for at, note in notes.items():
        yield Action(step=step.number, verb="configure", at=at, note=note)


def _handled(change: Change, step: Step) -> Iterator[Action]:
    """A chassis of several switches has one file, so it gets the longest of their notes."""
    notes: dict[WorkPlace, str] = {}
    for item in step.devices:
        if item.new and _is_switch(change.new, item.name) and (_is_fresh(item) or "port-mode" in item.kinds):
            at, note = _chassis(change, item.name), _APPLY
            if item.name in change.new.split_switches:
                note = f"Apply its file in switches/split-first/, which reboots and erases it. Then: {_APPLY}"
            elif "port-mode" in item.kinds:
                note = f"Turn its split mode off, which reboots and erases it. Then: {_APPLY}"
            notes[at] = max(note, notes.get(at, ""), key=len)
        if item.new and _is_fresh(item) and item.new.role != "panel":
            note = "Put its GUID" if _is_switch(change.new, item.name) else "Put its ports' GUIDs"
            note += " in the GUID sheet, in place of the old." if item.old else " in the GUID sheet."
            yield Action(step=step.number, verb="record", at=place_of(change.new, item.name), note=note)
    for at, note in notes.items():
        yield Action(step=step.number, verb="configure", at=at, note=note)


def _port_modes(change: Change, step: Step, configured: set[str]) -> Iterator[Action]:
    """A live switch gets a port's split or speed once the port is free. Its whole file might drop links."""
    ports = defaultdict(list)
    for link in (item.new for item in step.links if item.new):
        for port in (link.a, link.b):
            if _is_switch(change.old, port.device) and _chassis(change, port.device).device not in configured:
                before = change.old.links_by_connector.get((port.device, change.new.connector(port)))
                was = _mode(change.old, *before) if before else (False, "")
                if was != _mode(change.new, port, link):
                    ports[_chassis(change, port.device)].append(port.label)
    for at, labels in ports.items():
        which = listed(sorted(labels, key=natural), len(labels))
        note = f"From its file in switches/, apply only the split and speed of {which}."
        yield Action(step=step.number, verb="configure", at=at, note=note)


def _mode(side: Snapshot, port: PortName, link: IssuedLink) -> tuple[bool, str]:
    """Whether a port is split, and the older generation that it must be told to run."""
    model = side.model(port.device)
    if not isinstance(model, SwitchModel):
        return False, ""
    speeds = (*model.speeds, *model.split_speeds)
    generation = next((speed.generation for speed in speeds if speed.name == link.speed), "")
    return side.is_half(port), generation if generation != speeds[0].generation else ""


def _descriptions(change: Change, step: int, configured: set[str]) -> Iterator[Action]:
    """A port's description names its far end and its cable."""
    names = {*change.recabled, *(item.name for item in change.devices_that("renamed", "reconfigured"))}
    for link in change.untouched:
        if link.a.device in change.renamed or link.b.device in change.renamed:
            names.update((link.a.device, link.b.device))
    for at in {_chassis(change, name) for name in names if _is_switch(change.new, name)}:
        if at.device not in configured:
            note = f"{_APPLY} No link goes down."
            yield Action(step=step, verb="configure", at=at, note=note, closing=True)


def _loads(change: Change, steps: Sequence[Step], fabric: str) -> Iterator[Action]:
    """Routing uses a new top switch only once the managers have its GUID, and drops one that they lack.

    So the files come first, unless top switches go. They come again for each that is mounted later.
    """
    old, new = change.old, change.new
    members = {name for side in (old, new) for name in side.members.get(fabric, ())}
    old_top, new_top = (
        max((side.level(name) for name in side.members.get(fabric, ())), default=0) for side in (old, new)
    )
    items = [item for item in change.devices.values() if item.name in members]
    loses_roots = any(not item.new and old.level(item.name) == old_top for item in items)
    is_live = fabric in old.members and not (loses_roots and new_top <= old_top)
    stale = fabric in change.fabrics_with_new_settings or fabric not in old.members
    managers = _managers(change, fabric)
    running = [name for name in managers if name in old.members.get(fabric, ())]
    for step in steps:
        fresh = [item.name for item in step.devices if item.name in members and _is_fresh(item)]
        stale = stale or bool(fresh)
        has_roots = any(new.level(name) == new_top > LEAF for name in fresh)
        if is_live and stale and (step.prepares or has_roots):
            yield from _load_rows(change, fabric, running, step.number, closing=False)
            stale = False
    loses_names = any(not item.new or "renamed" in item.kinds for item in items)
    rewired = (item.link for item in change.links if item.kind != "reworked")
    rewires_hosts = any(link.fabric == fabric and link.tier == "node-leaf" for link in rewired)
    if stale or running != managers or loses_names or rewires_hosts:
        yield from _load_rows(change, fabric, managers, steps[-1].number, closing=True)


def _with_program(change: Change, fabric: str, loads: Iterable[Action]) -> Iterator[Action]:
    """Files for another subnet manager than the one that runs need that program first, once on each host."""
    before, after = (_program(side, fabric) for side in (change.old, change.new))
    if fabric not in change.old.members or before == after or after not in _PROGRAMS.values():
        yield from loads
        return
    first = f"First install {after}, which these files are for, in place of {before}."
    ready = {setup.folder for setup in setups(change.plan, change.plan.fabrics[fabric]) if setup.runs_ufm}
    for row in loads:
        yield row if row.at.device in ready else replace(row, note=f"{first} {row.note}")
        ready.add(row.at.device)


def _program(side: Snapshot, fabric: str) -> str:
    settings = side.issued.settings
    if (fabric, "embedded") in settings:
        return "the subnet manager on the switches"
    return _PROGRAMS.get(settings.get((fabric, "flavor"), ""), "its subnet manager")


def _managers(change: Change, fabric: str) -> list[str]:
    """Standbys first."""
    own = change.plan.fabrics[fabric]
    return sorted(own.managers, key=own.subnet.priorities.__getitem__)


def _load_rows(
    change: Change, fabric: str, managers: Sequence[str], step: int, closing: bool
) -> Iterator[Action]:
    notes = {
        place_of(change.new, name): f"install opensm/{fabric}/{name}/ as its README says" for name in managers
    }
    if change.plan.fabrics[fabric].subnet.embedded:
        notes = {WorkPlace(): f"apply the files of the switches that run the subnet manager of {fabric}"}
    elif not managers:
        notes = {WorkPlace(): f"install the files in opensm/{fabric}/ on its manager"}
    for at, note in notes.items():
        note = f"Run `ibgen build`, and {note}."
        yield Action(step=step, verb="load", at=at, note=note, fabric=fabric, closing=closing)
