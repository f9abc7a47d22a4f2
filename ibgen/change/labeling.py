"""The labels that a change needs: those that are lacking, and those that would mislead."""

from collections.abc import Iterator

from ibgen.change.compare import Change
from ibgen.change.sides import Snapshot
from ibgen.model.issued import IssuedDevice
from ibgen.outputs.labels import KINDS, all_labels, cable_label_files, label_files
from ibgen.outputs.labels.flat import front_of
from ibgen.rendering.files import File


def new_label_files(change: Change) -> Iterator[File]:
    """A kind that needs no labels gets no files, but for the table of the cables' labels."""
    plan = change.plan
    for file in cable_label_files(plan, change.labeled):
        if change.labeled or file.path.endswith(".csv"):
            yield file
    devices, bundles = _devices(change), _bundles_and_looms(change)
    codes = {
        "switches": devices,
        "panels": devices,
        "hosts": devices,
        "bundles": bundles,
        "looms": bundles,
        "racks": {*change.renamed_racks, *(_racks_of(change.new) - _racks_of(change.old))},
        "trunk-legs": set(change.labeled),
        "panel-ports": set(_trunk_fronts(change)),
    }
    for kind, wanted in codes.items():
        if wanted and (labels := [label for label in all_labels(plan, kind) if label.code in wanted]):
            yield from label_files(plan, kind, labels.copy, "labels", strict=KINDS[kind].essential)


def _devices(change: Change) -> set[str]:
    names = {*change.renamed, *change.in_renamed_racks}
    for item in change.devices.values():
        if item.new and (not item.old or _label_facts(item.old) != _label_facts(item.new)):
            names.add(item.name)
    return names


def _label_facts(d: IssuedDevice) -> tuple[object, ...]:
    return d.rack, d.u, d.slot, d.role, d.fabric, d.model, d.part, d.address


def _bundles_and_looms(change: Change) -> set[str]:
    """A bundle's label counts its cables, so one that loses a cable needs a new label too."""
    plan, old = change.plan, change.old
    gone = (cable for name, cable in old.cables.items() if cable != change.new.cables.get(name))
    legs = (leg for cable in gone for leg in cable.legs)
    losing = {frozenset((old.devices[a.device].rack, old.devices[b.device].rack)) for _, a, b in legs}
    gaining = {plan.cables[name].bundle for name in change.labeled}
    names: set[str] = set()
    for bundle in plan.bundles:
        if bundle.name in gaining or frozenset(bundle.racks) in losing:
            names.update((bundle.name, *(loom.name for loom in bundle.looms)))
    return names


def _racks_of(side: Snapshot) -> set[str]:
    return {device.rack for device in side.devices.values()}


def _trunk_fronts(change: Change) -> Iterator[str]:
    """The front of each panel position whose trunk gets new labels, as `PANEL:F1`."""
    for cable in (change.plan.cables[name] for name in change.labeled):
        if cable.kind == "trunk":
            _, *ends = cable.legs[0]
            yield from (f"{end.device}:{front_of(rear)}" for end in ends for rear in end.ports)
