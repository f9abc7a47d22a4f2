"""What the review's page marks on the racks and faces of the report."""

from collections import defaultdict
from collections.abc import Iterator

from ibgen.change.compare import Change
from ibgen.change.review import Review
from ibgen.change.tables import device_detail, link_detail, setting_rows
from ibgen.model.addresses import interface_of
from ibgen.model.names import without_leg
from ibgen.model.words import counted, listed
from ibgen.outputs.report import Highlight

_NAMES_SHOWN = 16


def highlights(review: Review) -> Iterator[Highlight]:
    for step in review.work.steps:
        if step.offline:
            message = f"Step {step.number} cuts off {listed(step.offline)}"
            yield Highlight("outage", "error", message, step.offline)
    yield from _devices(review.change)
    yield from _settings(review)
    for what, text in review.others:
        yield Highlight(what, "warning" if what == "out of service" else "info", text)
    yield from _links(review.change)


def _devices(change: Change) -> Iterator[Highlight]:
    for device in change.devices.values():
        for kind in device.kinds:
            severity = "warning" if device.interrupts or not device.new else "info"
            left = [device.old.rack] if device.old and kind in ("removed", "re-racked") else []
            detail = device_detail(change, device, kind)
            if device.old and not device.new:
                detail += f" from {device.old.rack} U{device.old.u}"
            yield Highlight(f"device {kind}", severity, detail, [device.name], racks=left)


def _settings(review: Review) -> Iterator[Highlight]:
    for what, settings in (("setting changed", review.settings), ("address changed", review.addresses)):
        for setting, (fabric, name, text) in zip(settings, setting_rows(settings, _NAMES_SHOWN), strict=True):
            interface = interface_of(setting.name)
            hosts = [interface.host] if interface else setting.joined + setting.left
            severity = "warning" if setting.disruptive else "info"
            yield Highlight(what, severity, f"{fabric}, {name}: {text}", hosts)


def _links(change: Change) -> Iterator[Highlight]:
    taken = {port for item in change.links if item.new for port in (item.new.a, item.new.b)}
    added: dict[str, list[str]] = defaultdict(list)
    for item in change.links:
        if item.old is None:
            added[item.link.a.device].extend(item.link.cables)
            continue
        what = f"{item.old.a} to {item.old.b}"
        message = f"{what}: {link_detail(change, item)}" if item.new else f"{what} is removed"
        # A mark on a port that another link takes over would fall on that link's cable.
        ends = [str(port) for port in (item.link.a, item.link.b) if item.new or port not in taken]
        cables = list(dict.fromkeys((*item.link.cables, *item.old.cables)))
        racks = dict.fromkeys(change.old.devices[name].rack for name in item.old.devices)
        yield Highlight(f"link {item.kind}", "warning", message, ends, cables, list(racks))
    for name, cables in added.items():
        message = f"New links from {name}, on {counted(len(set(map(without_leg, cables))), 'cable')}"
        yield Highlight("newly cabled", "info", message, [name], cables)
