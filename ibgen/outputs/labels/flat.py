"""What the labels on bundles, looms, racks, devices and panel ports say."""

from collections.abc import Collection

from ibgen.model.devices import Device
from ibgen.model.plan import Plan
from ibgen.model.words import counted
from ibgen.outputs._racks import place_text
from ibgen.outputs.labels.label import Label, Lines, remark_line, status_word

BUNDLE_COLUMNS = ("bundle", "near", "far", "medium", "cables", "status")
LOOM_COLUMNS = ("loom", "bundle", "near", "far", "medium", "cables", "dress_rack", "dress_side", "status")
DEVICE_COLUMNS = ("device", "rack", "u", "role", "fabric", "model", "address", "status")
HOST_COLUMNS = ("device", "rack", "u", "slot", "role", "model", "status")
RACK_COLUMNS = ("rack", "door", "status")
PANEL_PORT_COLUMNS = (
    "device",
    "port",
    "rack",
    "u",
    "far_device",
    "far_port",
    "far_rack",
    "far_u",
    "trunk",
    "status",
)

_LONGEST_MODEL = 8
#: Characters on a line of a name that is too long for a title.
_FOLD = 24


def bundle_labels(plan: Plan) -> list[Label]:
    """One label for each rack of each bundle, in pull order."""
    labels = []
    for bundle in plan.bundles:
        count = len(bundle.cables)
        load = f"{counted(count, 'cable')}, {bundle.medium}"
        for near, far in dict.fromkeys((bundle.racks, bundle.racks[::-1])):
            route = (f"within {near}",) if near == far else (near, f"to {far}")
            wordings = (
                ((" ".join(route), True), (load, False)),
                (*((r, True) for r in route), (load, False)),
            )
            row = (bundle.name, near, far, bundle.medium, count, status_word(plan.draft))
            labels.append(
                Label(bundle.name, bundle.name, remark_line(plan.draft, "bundle"), wordings, near, row)
            )
    return labels


def loom_labels(plan: Plan) -> list[Label]:
    """One label for each rack of each loom. A bundle that is not divided has only its own."""
    labels = []
    for bundle in (bundle for bundle in plan.bundles if len(bundle.looms) > 1):
        for number, loom in enumerate(bundle.looms, 1):
            load = (f"{counted(len(loom.cables), 'cable')}, {bundle.medium}", False)
            dress = (f"{loom.side} side of {loom.rack}", False)
            remark = remark_line(plan.draft, f"loom {number}/{len(bundle.looms)}")
            for near, far in dict.fromkeys((bundle.racks, bundle.racks[::-1])):
                route = (f"within {near}",) if near == far else (near, f"to {far}")
                brief = ((" ".join(route), True), load)
                wordings = ((*brief, dress), (*((part, True) for part in route), load, dress))
                row = (
                    loom.name,
                    bundle.name,
                    near,
                    far,
                    bundle.medium,
                    len(loom.cables),
                    loom.rack,
                    loom.side,
                    status_word(plan.draft),
                )
                labels.append(Label(loom.name, loom.name, remark, wordings, near, row, brief))
    return labels


def device_labels(plan: Plan, devices: Collection[Device]) -> list[Label]:
    labels = []
    for device in devices:
        address = plan.switches[device.name].address if device.name in plan.switches else ""
        what = f"{device.fabric} {device.role}".strip()
        if device.chassis != device.name:
            what += f", switch {plan.switches[device.name].letter}"
        lines = [(f"{device.rack} U{device.u}", True), (what, False), (address, False)]
        model = device.model.name
        row = (device.name, device.rack, device.u, device.role, device.fabric, model, address)
        wording = tuple(line for line in lines if line[0])
        # A long model name is in the sheets, and is no reason to refuse the label.
        remark = remark_line(plan.draft, model.upper() if len(model) <= _LONGEST_MODEL else "")
        labels.append(
            Label(device.name, device.name, remark, (wording,), device.rack, (*row, status_word(plan.draft)))
        )
    return labels


def host_labels(plan: Plan) -> list[Label]:
    labels = []
    remark = remark_line(plan.draft, "")
    for name, host in plan.hosts.items():
        place = (place_text(host.rack, host.u, host.slot), True)
        wording = (place, (f"{host.role}, {host.model.name}", False))
        row = (
            name,
            host.rack,
            host.u,
            host.slot or None,
            host.role,
            host.model.name,
            status_word(plan.draft),
        )
        labels.append(
            Label(name, name, remark, (wording,), host.rack, row, (*_folded(name), place), host.role)
        )
    return labels


def rack_labels(plan: Plan) -> list[Label]:
    """One for each door of each rack that holds a device of the plan."""
    used = {device.rack for device in plan.devices.values()}
    labels = []
    for rack in filter(used.__contains__, plan.racks):
        for door in ("front", "rear"):
            row = (rack, door, status_word(plan.draft))
            labels.append(
                Label(rack, rack, remark_line(plan.draft, door), ((),), rack, row, _folded(rack), "rack")
            )
    return labels


def front_of(rear: str) -> str:
    """A panel's port `R3` is behind `F3`."""
    return rear.replace("R", "F")


def panel_port_labels(plan: Plan) -> list[Label]:
    """One for the front of each position that has a trunk behind it, panel by panel.

    It says where the trunk comes out, which stays true whichever cord is plugged in.
    """
    found: dict[str, dict[int, Label]] = {name: {} for name in plan.panels}
    for cable in plan.cables.values():
        if cable.kind != "trunk":
            continue
        _, a, b = cable.legs[0]
        for near, far in ((a, b), (b, a)):
            remark = remark_line(plan.draft, f"{near.rack} U{near.u}")
            for rears in zip(near.ports, far.ports, strict=True):
                here, there = map(front_of, rears)
                route = ((f"to {far.rack} U{far.u} {there}", True),)
                row = (
                    near.device,
                    here,
                    near.rack,
                    near.u,
                    far.device,
                    there,
                    far.rack,
                    far.u,
                    cable.id,
                    status_word(plan.draft),
                )
                label = Label(f"{near.device}:{here}", here, remark, (route,), near.rack, row)
                found[near.device][int(here[1:])] = label
    return [ports[number] for ports in found.values() for number in sorted(ports)]


def _folded(name: str) -> Lines:
    return tuple((name[start : start + _FOLD], True) for start in range(0, len(name), _FOLD))
