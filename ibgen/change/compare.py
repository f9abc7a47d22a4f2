"""What differs between an issued plan and the present one."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ibgen.change.sides import Snapshot
from ibgen.model.addresses import Interface, interface_of
from ibgen.model.issued import Issued, IssuedCable, IssuedDevice, IssuedLink
from ibgen.model.plan import Plan
from ibgen.model.record import record
from ibgen.model.wiring import PortName
from ibgen.model.words import natural

LINK_KINDS = ("added", "removed", "moved", "reworked")
#: What happens to a device that takes all its links down.
_INTERRUPTIONS = frozenset({"re-racked", "replaced", "port-mode"})
_DEVICE_SETTINGS = ("role", "fabric", "address", "gateway")


@dataclass(frozen=True, slots=True, eq=False)
class DeviceChange:
    name: str
    #: `added` or `removed`, or any of `renamed`, `re-racked`, `replaced`, `port-mode` and `reconfigured`.
    kinds: tuple[str, ...]
    old: IssuedDevice | None
    new: IssuedDevice | None

    @property
    def interrupts(self) -> bool:
        return not _INTERRUPTIONS.isdisjoint(self.kinds)


@dataclass(frozen=True, slots=True, eq=False)
class LinkChange:
    #: `added`, `removed`, `moved`, or `reworked`: it keeps both ports, but goes down for other work.
    kind: str
    old: IssuedLink | None
    new: IssuedLink | None
    #: In a step: the one device that it goes down for, where it goes down once for each of its two.
    only_for: str = ""

    @property
    def link(self) -> IssuedLink:
        """The link as it will be, or as it was if it goes."""
        link = self.new or self.old
        assert link is not None
        return link

    @property
    def versions(self) -> list[IssuedLink]:
        """The link as it was and as it will be, where it has these."""
        return [link for link in (self.old, self.new) if link]

    @property
    def cable_ids(self) -> list[str]:
        """Those before and after."""
        return [name for link in self.versions for name in link.cable_ids]


@dataclass(frozen=True, kw_only=True, eq=False)
class Change:
    """Both sides use the present names of devices and racks."""

    plan: Plan
    old: Snapshot
    new: Snapshot
    #: Each renamed device's old name, by its present name.
    renamed: Mapping[str, str]
    renamed_racks: Mapping[str, str]
    devices: Mapping[str, DeviceChange]
    links: tuple[LinkChange, ...]
    #: The links that nobody touches, as they will be.
    untouched: tuple[IssuedLink, ...]
    #: The old side is a lock of format 1, and what that lacks is taken from the new side.
    from_format_1: bool
    #: The links go down for a faulty part, so they may be down already.
    is_repair: bool = False
    #: Where the old side is ordered but not built: the change from the plan that is cabled.
    from_cabled: "Change | None" = None

    def __bool__(self) -> bool:
        return bool(self.renamed or self.renamed_racks) or self.old.issued != self.new.issued

    def of_kind(self, kind: str) -> list[LinkChange]:
        return [item for item in self.links if item.kind == kind]

    def devices_that(self, *kinds: str) -> list[DeviceChange]:
        return [item for item in self.devices.values() if any(kind in item.kinds for kind in kinds)]

    def stays_put(self, item: LinkChange) -> bool:
        """Whether a link keeps its ports, and no device on it is handled."""
        devices = (self.devices.get(name) for name in item.link.devices)
        return item.kind == "reworked" and not any(device and device.interrupts for device in devices)

    def live_before(self, old_links: Iterable[IssuedLink]) -> list[IssuedLink]:
        """Those that carry traffic when the work starts."""
        return [link for link in old_links if link.a not in self.dead_before]

    def live_after(self, new_links: Iterable[IssuedLink]) -> list[IssuedLink]:
        """Those that carry traffic once they are cabled."""
        return [link for link in new_links if link.a not in self.new.issued.out_of_service]

    @cached_property
    def dead_before(self) -> frozenset[PortName]:
        """The a ends of the old links that carry nothing. One that returns without work is repaired."""
        handled = {item.old.a for item in self.links if item.old}
        return self.new.issued.out_of_service | (self.old.issued.out_of_service & handled)

    @cached_property
    def recabled(self) -> frozenset[str]:
        """The devices at the ends of links that come, go, move or get other cables or speeds."""
        items = (item for item in self.links if _described(item.old) != _described(item.new))
        links = (link for item in items for link in item.versions)
        return frozenset(port.device for link in links for port in (link.a, link.b))

    @cached_property
    def fabrics_with_new_settings(self) -> frozenset[str]:
        """Those of the subnet managers. An address is the host's own."""
        changed = self._changed_settings - self.readdressed.keys()
        return frozenset(fabric for fabric, _ in changed if fabric in self.plan.fabrics)

    @cached_property
    def readdressed(self) -> Mapping[tuple[str, str], Interface]:
        """The interfaces whose IPoIB address comes, goes or changes, by fabric and setting."""
        keys = sorted(self._changed_settings, key=lambda key: (key[0], natural(key[1])))
        return {key: interface for key in keys if (interface := interface_of(key[1]))}

    @cached_property
    def readdressed_hosts(self) -> list[str]:
        """The hosts of those interfaces that are mounted both before and after."""
        hosts = dict.fromkeys(interface.host for interface in self.readdressed.values())
        return [host for host in hosts if host in self.old.devices and host in self.new.devices]

    @cached_property
    def _changed_settings(self) -> set[tuple[str, str]]:
        """The fabric and name of each."""
        return {key for key, _ in self.old.issued.settings.items() ^ self.new.issued.settings.items()}

    @cached_property
    def forgotten(self) -> list[str]:
        """The ids that were issued or retired and now are free, or were retired and now are in use."""
        old, new = self.old.issued, self.new.issued
        lost = (old.retired | (old.cables.keys() - new.cables.keys())) - new.retired
        if self.from_cabled is not None:
            # A cable that was never taken out has its id back, which is still on its labels.
            lost -= self.from_cabled.old.cables.keys() & new.cables.keys()
        return sorted(lost)

    @cached_property
    def counts(self) -> Mapping[str, int]:
        """Links by what happens to them. The reworked ones are among the kept."""
        counts = {kind: len(self.of_kind(kind)) for kind in LINK_KINDS}
        reworked = counts.pop("reworked")
        return {**counts, "kept": len(self.untouched) + reworked, "reworked": reworked}

    @property
    def moves_cables(self) -> bool:
        """Whether a link that stays in service has to go down."""
        return bool(self.counts["moved"] or self.counts["reworked"])

    @cached_property
    def in_renamed_racks(self) -> frozenset[str]:
        return frozenset(name for name, d in self.new.devices.items() if d.rack in self.renamed_racks)

    @cached_property
    def labeled(self) -> tuple[str, ...]:
        """The cables that have no label yet, or one that would mislead."""
        misnamed = {item.name for item in self.devices_that("renamed", "re-racked")} | self.in_renamed_racks
        return tuple(
            name
            for name, cable in self.new.cables.items()
            if name in self.with_new_marking or _needs_label(self.old.cables.get(name), cable, misnamed)
        )

    @cached_property
    def with_new_marking(self) -> frozenset[str]:
        """The issued cables whose labels get another number, color or wording."""
        old, new = self.old.cables, self.new.cables
        reworded = self.old.issued.label_wording != self.new.issued.label_wording
        return frozenset(n for n in old.keys() & new.keys() if reworded or old[n].marking != new[n].marking)


def compare(
    plan: Plan, issued: Issued | None, renamed: Mapping[str, str], renamed_racks: Mapping[str, str]
) -> Change:
    """`issued` has the plan's names for its devices and racks."""
    now = record(plan)
    old, new = Snapshot((issued or Issued()).completed(now), plan), Snapshot(now, plan)
    devices = {}
    for name in (*new.devices, *sorted(old.devices.keys() - new.devices.keys(), key=natural)):
        if kinds := tuple(_device_kinds(name, old, new, name in renamed)):
            devices[name] = DeviceChange(name, kinds, old.devices.get(name), new.devices.get(name))
    interrupted = {name for name, item in devices.items() if item.interrupts}
    links, untouched = [], []
    for item in _matched(old, new):
        if item.kind != "reworked" or _is_touched(item, old, new, interrupted):
            links.append(item)
        else:
            untouched.append(item.link)
    return Change(
        plan=plan,
        old=old,
        new=new,
        renamed=renamed,
        renamed_racks=renamed_racks,
        devices=devices,
        links=tuple(links),
        untouched=tuple(untouched),
        from_format_1=bool(issued and issued.lacks_faces),
    )


def _described(link: IssuedLink | None) -> object:
    """What a switch's configuration says of a link."""
    return (link.a, link.b, link.speed, link.cables) if link else None


def _device_kinds(name: str, old: Snapshot, new: Snapshot, renamed: bool) -> Iterator[str]:
    before, after = old.devices.get(name), new.devices.get(name)
    if before is None or after is None:
        yield "added" if after else "removed"
        return
    if renamed:
        yield "renamed"
    if _mounting(before) != _mounting(after):
        yield "re-racked"
    if (before.model, before.part, before.airflow) != (after.model, after.part, after.airflow):
        yield "replaced"
    elif (name in old.split_switches) != (name in new.split_switches):
        # Split mode takes a reboot, and renumbers every port of the switch.
        yield "port-mode"
    if reconfigurations(before, after):
        yield "reconfigured"


def _mounting(device: IssuedDevice) -> tuple[object, ...]:
    return device.rack, device.u, device.face, device.slot


def reconfigurations(old: IssuedDevice, new: IssuedDevice) -> list[tuple[str, str, str]]:
    """What changes in a device's own settings: each one's name, and its text before and after."""
    if old == new:
        return []
    before, after = _settings(old), _settings(new)
    if old.model != new.model:
        # Another model has other ports, which goes without saying.
        before = {name: text for name, text in before.items() if name in _DEVICE_SETTINGS}
        after = {name: text for name, text in after.items() if name in _DEVICE_SETTINGS}
    texts = ((name, before.get(name, ""), after.get(name, "")) for name in before | after)
    return [(name, was, now) for name, was, now in texts if was != now]


def _settings(device: IssuedDevice) -> dict[str, str]:
    found = {name: getattr(device, name) for name in _DEVICE_SETTINGS}
    found |= {"dead ports": " ".join(device.dead), "reserved ports": " ".join(device.reserved)}
    for port in device.ports:
        found[f"{port.label} HCA"] = port.hca
        found[f"{port.label} adapter"] = f"{port.speed} {port.cage_type}"
    return found


# How an old link is recognized among the new ones, best evidence first.
_MATCHES: tuple[tuple[str, Callable[[IssuedLink], Hashable]], ...] = (
    ("reworked", lambda link: frozenset((link.a, link.b))),
    ("moved", lambda link: link.a),
    ("moved", lambda link: (link.a.device, link.b)),
    ("moved", lambda link: (link.a.device, link.cables or link.a)),
)


def _matched(old: Snapshot, new: Snapshot) -> list[LinkChange]:
    """Every link of either side, paired up: those that go, then the others in the plan's order."""
    before, after = dict(old.links), dict(new.links)
    found = {}
    for kind, key in _MATCHES:
        if not (before and after):
            break
        by_key = {key(link): a for a, link in sorted(before.items())}
        for a, link in list(after.items()):
            if (match := by_key.pop(key(link), None)) is not None:
                found[a] = LinkChange(kind, before.pop(match), after.pop(a))
    gone = sorted(
        before.values(), key=lambda link: (link.fabric, natural(link.a.device), natural(link.a.label))
    )
    return [
        *(LinkChange("removed", link, None) for link in gone),
        *(found.get(a) or LinkChange("added", None, link) for a, link in new.links.items()),
    ]


def _is_touched(item: LinkChange, old: Snapshot, new: Snapshot, interrupted: set[str]) -> bool:
    assert item.old is not None and item.new is not None
    if not interrupted.isdisjoint(item.new.devices):
        return True
    return _hardware(item.old, old) != _hardware(item.new, new)


def _hardware(link: IssuedLink, side: Snapshot) -> Hashable:
    """What carries a link, whichever end is called a."""
    return (
        link.speed,
        frozenset(((link.a, link.a_module), (link.b, link.b_module))),
        frozenset(link.positions),
        frozenset(zip(link.cables, (side.cables[name].part for name in link.cable_ids), strict=True)),
    )


def _needs_label(old: IssuedCable | None, new: IssuedCable, misnamed: set[str]) -> bool:
    if old is None or old.part != new.part:
        return True
    if any(a.device in misnamed or b.device in misnamed for _, a, b in new.legs):
        return True
    return old.legs != new.legs and not _served(new) <= _served(old)


def _served(cable: IssuedCable) -> set[tuple[int, PortName]]:
    return {(number, port) for number, *ends in cable.legs for end in ends for port in end.ports}
