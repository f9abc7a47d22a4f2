"""What a change does to bandwidth, power, the subnet managers' settings and the hosts' addresses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import fsum
from typing import TypeVar

from ibgen.analysis.bandwidth import bandwidth
from ibgen.change.compare import Change
from ibgen.change.sides import Snapshot
from ibgen.inventory.lock.records import MEMBER_LISTS
from ibgen.model.addresses import DEFAULT_PARTITION, interface_of
from ibgen.model.graph import issued_graphs
from ibgen.model.hardware import Catalog, SwitchModel
from ibgen.model.words import figure, natural

FigureValues = Mapping[str, float | None]
_Key = TypeVar("_Key")
#: The parts of `IssuedCable.marking`.
_MARKINGS = ("cable number", "bundle position", "label color")


@dataclass(frozen=True, slots=True, kw_only=True)
class SettingChange:
    fabric: str
    name: str
    #: Empty where it is not set.
    before: str
    after: str
    #: For a list of hosts.
    joined: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    #: It bears on something that works today, and not only on hosts or fabrics that come or go.
    disruptive: bool

    @property
    def fate(self) -> str:
        if not self.before:
            return "added"
        return "changed" if self.after else "removed"

    @property
    def title(self) -> str:
        """Its name, or for an address, whose it is."""
        interface = interface_of(self.name)
        if not interface:
            return self.name
        port = f"{interface.host}:{interface.port}"
        return port if interface.partition == DEFAULT_PARTITION else f"{port} in {interface.partition}"


def bandwidth_figures(side: Snapshot, catalog: Catalog) -> dict[str, FigureValues]:
    """By fabric."""
    found: dict[str, FigureValues] = {}
    links = {a: link for a, link in side.links.items() if a not in side.issued.out_of_service}
    for name, graph in issued_graphs(replace(side.issued, links=links), catalog.speeds).items():
        result = bandwidth(graph)
        found[name] = {
            "nodes": result.nodes,
            "aggregate_gbps": result.aggregate_gbps,
            "bisection_gbps": result.bisection.gbps if result.bisection else None,
            "oversubscription": round(result.ratio, 4),
        }
    return found


def power_figures(side: Snapshot, catalog: Catalog) -> FigureValues:
    """The typical draw of the switches and of their modules and cables, and the hosts' rating."""
    boxes = {device.chassis: side.model(name) for name, device in side.devices.items()}
    watts = [model.power_typical_w for model in boxes.values() if isinstance(model, SwitchModel)]
    modules = (catalog.modules.get(part.lower()) for part in side.modules.values())
    watts += [module.power_typical_w for module in modules if module]
    entries = {stocked.part: entry for entry in catalog.cables.values() for stocked in entry.lengths}
    for cable in side.cables.values():
        if entry := entries.get(cable.part):
            watts.append(entry.head_power_w + entry.tail_power_w * len(cable.legs))
    return {
        "network_w": round(fsum(watts), 3),
        "hosts_w": round(fsum(device.power_w for device in side.devices.values()), 3),
    }


def setting_changes(change: Change) -> Iterator[SettingChange]:
    """The subnet managers' settings, in the fabrics that exist on both sides."""
    old, new = change.old.issued.settings, change.new.issued.settings
    lasting = {fabric for fabric, _ in old} & {fabric for fabric, _ in new}
    working = change.old.devices.keys() & change.new.devices.keys()
    present = {old_name: name for name, old_name in change.renamed.items()}
    before_groups, after_groups = ({_group(key) for key in settings} for settings in (old, new))
    for key in sorted(old.keys() | new.keys()):
        (fabric, name), before, after = key, old.get(key, ""), new.get(key, "")
        if before == after or fabric not in lasting or interface_of(name):
            continue
        joined: tuple[str, ...] = ()
        left: tuple[str, ...] = ()
        if name.endswith(MEMBER_LISTS):
            was, now = set(before.split()), set(after.split())
            joined, left = (tuple(sorted(names, key=natural)) for names in (now - was, was - now))
            disruptive = not working.isdisjoint({present.get(host, host) for host in was} ^ now)
        elif name.startswith("priorities."):
            disruptive = bool(before and after)
        else:
            # A new partition bears on a working host only through its list of members.
            disruptive = not name.startswith("partitions.") or _group(key) in before_groups & after_groups
        yield SettingChange(
            fabric=fabric,
            name=name,
            before=before,
            after=after,
            joined=joined,
            left=left,
            disruptive=disruptive,
        )


def address_changes(change: Change) -> Iterator[SettingChange]:
    """Hosts' IPoIB addresses. A working host is disrupted if one of its own changes or goes."""
    old, new = change.old.issued.settings, change.new.issued.settings
    working = change.old.devices.keys() & change.new.devices.keys()
    for (fabric, name), interface in change.readdressed.items():
        before, after = old.get((fabric, name), ""), new.get((fabric, name), "")
        disruptive = bool(before) and interface.host in working
        yield SettingChange(fabric=fabric, name=name, before=before, after=after, disruptive=disruptive)


def other_changes(change: Change) -> Iterator[tuple[str, str]]:
    """What no link, device or setting shows: what it is, and how it changes."""
    old, new = change.old.issued, change.new.issued
    for a in sorted(new.out_of_service - old.out_of_service):
        yield "out of service", f"{a} to {new.links[a].b}"
    for a in sorted((old.out_of_service - new.out_of_service) & new.links.keys()):
        yield "back in service", f"{a} to {new.links[a].b}"
    for name, old_name in change.renamed_racks.items():
        yield "rack name", f"{old_name} to {name}"
    for part in sorted(change.new.required):
        was, now = old.substitutes.get(part, ""), new.substitutes.get(part, "")
        if was != now:
            yield "substitute", f"{part} is ordered as {now or 'itself'}, and no longer as {was or 'itself'}"
    for name, after in new.devices.items():
        before = old.devices.get(name, after)
        if before.model != after.model:
            continue
        if before.units != after.units:
            yield "height", f"{name}: {before.units}U to {after.units}U"
        if before.power_w != after.power_w:
            yield "power rating", f"{name}: {figure(before.power_w)} W to {figure(after.power_w)} W"
        if before.chassis != after.chassis:
            yield "chassis name", f"{name}: {before.chassis} to {after.chassis}"
    for name, cable in new.cables.items():
        was_m, now_m = old.cables.get(name, cable).length_m, cable.length_m
        if was_m != now_m:
            yield "cable length", f"{name}: the catalog had {figure(was_m)} m, and has {figure(now_m)} m"
    yield from _label_changes(change)
    if change.links or change.devices:
        return  # These follow from any change of devices.
    for what, names in (
        ("assumed rack place", _differing(old.racks, new.racks)),
        ("rack space reservation", _differing(old.spots, new.spots)),
        ("port reservation", _differing(old.later, new.later)),
        ("seat", [node for _, node in _differing(old.seats, new.seats)]),
    ):
        for key in sorted(map(str, names), key=natural):
            yield what, key


def _label_changes(change: Change) -> Iterator[tuple[str, str]]:
    old, new = change.old.issued, change.new.issued
    if not change.with_new_marking:
        return
    for key in sorted(_differing(old.label_wording, new.label_wording)):
        was, now = (side.label_wording.get(key, "the usual") for side in (old, new))
        yield "label pattern", f"{key}: {was} to {now}"
    for name in sorted(change.with_new_marking):
        markings = zip(_MARKINGS, old.cables[name].marking, new.cables[name].marking, strict=True)
        for what, before, after in markings:
            if before != after:
                yield what, f"{name}: {before or 'none'} to {after or 'none'}"


def _differing(old: Mapping[_Key, object], new: Mapping[_Key, object]) -> list[_Key]:
    return [key for key in {*old, *new} if old.get(key) != new.get(key)]


def _group(key: tuple[str, str]) -> tuple[str, str]:
    """The fabric, and the setting's name without its last part: `partitions.red`."""
    fabric, name = key
    return fabric, name.rpartition(".")[0]
