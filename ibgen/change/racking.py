"""The rows of a work order that put devices into racks and enclosures, and take them out."""

from collections.abc import Iterator

from ibgen.change.compare import Change, DeviceChange
from ibgen.change.rows import Action, WorkPlace, place_of
from ibgen.change.steps import Step
from ibgen.model.issued import IssuedDevice

_ENCLOSURE = "enclosure"
_DUTIES = {"panel": "Label it.", "node": "Power it.", "manager": "Power it."}


def racking_actions(change: Change, step: Step) -> Iterator[Action]:
    for rack in step.renamed_racks:
        note = f"It was {change.renamed_racks[rack]}. Relabel it, and its switches, panels and bundles."
        yield Action(step=step.number, verb="rename", at=WorkPlace(rack=rack), note=note)
    for chassis in dict.fromkeys(d.chassis for item in step.devices for d in (item.old, item.new) if d):
        yield from _box_actions(change, step.number, chassis)
    for item in step.devices:
        yield from _slot_actions(change, step.number, item)


def _box_actions(change: Change, step: int, chassis: str) -> Iterator[Action]:
    """A chassis or an enclosure stays where it is while one of its devices comes or goes."""
    old, new = change.old.boxes.get(chassis), change.new.boxes.get(chassis)
    goes = comes = ""
    is_same = False
    if old and new and _kind_of_box(old) == _kind_of_box(new):
        is_same = True
        if (old.rack, old.u, old.face) == (new.rack, new.u, new.face):
            return
        goes, comes = f"Goes to {new.rack} U{new.u}. ", f"Comes from {old.rack} U{old.u}. "
        if (old.rack, old.u) == (new.rack, new.u):
            goes, comes = "It is turned round. ", ""
    elif chassis in change.old.damaged_boxes:
        goes = "It has dead ports, so mark it as faulty."
    if old:
        yield Action(
            step=step,
            verb="unmount",
            at=WorkPlace(old.chassis, "", old.rack, old.u),
            part=_part(old),
            note=goes.strip(),
            uses=-1 if old.part and not is_same else 0,
        )
    if new:
        yield Action(
            step=step,
            verb="mount",
            at=WorkPlace(new.chassis, "", new.rack, new.u),
            part=_part(new),
            note=f"{comes}Ports to the {new.face}. {_DUTIES.get(new.role, 'Label and power it.')}",
            uses=1 if new.part and not is_same else 0,
        )


def _kind_of_box(box: IssuedDevice) -> tuple[object, ...]:
    return (_ENCLOSURE, box.units) if box.slot else (box.model, box.part, box.airflow)


def _part(box: IssuedDevice) -> str:
    return _ENCLOSURE if box.slot else box.part or box.model


def _in_enclosure(host: IssuedDevice) -> tuple[object, ...]:
    return host.chassis, host.slot, host.model, host.units


def _slot_actions(change: Change, step: int, item: DeviceChange) -> Iterator[Action]:
    """A host stays in its slot while its whole enclosure moves."""
    old, new = item.old, item.new
    if old and new and _in_enclosure(old) == _in_enclosure(new):
        return
    if old and old.slot:
        at, note = place_of(change.old, item.name), f"From slot {old.slot} of {old.chassis}."
        yield Action(step=step, verb="withdraw", at=at, part=old.model, note=note)
    if new and new.slot:
        at, note = place_of(change.new, item.name), f"Into slot {new.slot} of {new.chassis}. Power it."
        yield Action(step=step, verb="insert", at=at, part=new.model, note=note)
