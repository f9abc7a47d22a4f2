"""Follow a work order, and give the fabric as it stands at each moment that a subnet manager must route."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count

from ibgen.change.compare import Change
from ibgen.change.sides import Snapshot
from ibgen.change.steps import Step
from ibgen.change.work import Work
from ibgen.diagnostics import refusal
from ibgen.inventory.ports import labeled_socket
from ibgen.model.devices import Host, Switch
from ibgen.model.grouping import grouped
from ibgen.model.hardware import SwitchModel
from ibgen.model.issued import IssuedLink
from ibgen.model.plan import Plan
from ibgen.model.stages import Stage
from ibgen.model.subnet import GuidRow, Guids
from ibgen.model.wiring import Link, Port, PortName
from ibgen.model.words import natural

#: Marked as locally administered, so no vendor's device has one.
_FIRST_GUID = 0x0200_0000_0000_0000

_Devices = Mapping[str, Host | Switch]
_Guids = Mapping[str, list[GuidRow]]


def stages(work: Work, fabric: str) -> Iterator[Stage]:
    """The fabric as issued, and then in the middle and at the end of each step, and after a last `load`."""
    change = work.change
    moved = (name for name in change.new.members.get(fabric, ()) if name in change.old.devices)
    if name := min((n for n in moved if change.old.devices[n].fabric not in ("", fabric)), default=""):
        message = f"{name} comes from another fabric, and such a change cannot be simulated"
        raise refusal(change.plan.where, message, "Issue the fabric's new name as a change of its own.")
    before, after = _devices(change, change.old, fabric), _devices(change, change.new, fabric)
    old_guids, new_guids = _stand_ins(change, before, after)
    devices, guids, sheet = dict(before), dict(old_guids), dict(old_guids)
    for name in after:
        if name not in before and name in change.old.devices:
            # It stands already, and only joins this fabric.
            devices[name], guids[name], sheet[name] = after[name], new_guids[name], new_guids[name]
    links = {a: link for a, link in change.old.links.items() if link.fabric == fabric}
    final = [link for link in change.new.links.values() if link.fabric == fabric]
    loaded = _plan(change, fabric, before, links.values(), sheet)
    links = {link.a: link for link in change.live_before(links.values())}
    whole = _plan(change, fabric, after, final, {})
    working = frozenset(name for name in before.keys() & after.keys() if isinstance(after[name], Host))
    had_manager = any(device.role == "manager" for device in before.values())

    def built_with(known: _Guids) -> Plan:
        return replace(whole, guids=_sheet(after, known))

    def stage(step: Step, moment: str, percent: int | None = None) -> Stage:
        return Stage(
            step=step.number,
            moment=moment,
            fabric=fabric,
            cabled=_plan(change, fabric, devices, links.values(), guids),
            loaded=loaded,
            planned=built_with({**new_guids, **guids}),
            working=working,
            offline=frozenset(step.offline),
            stranded=step.stranded,
            unmanaged=not had_manager or fabric in work.unmanaged.get(step.number, ()),
            cabled_percent=percent,
        )

    yield stage(Step(number=0), "as issued")
    for step in work.steps:
        down, up = step.links_of(fabric)
        if down:
            for link in change.live_before(down):
                del links[link.a]
            yield stage(step, "with its old links down", step.bandwidth.percent)
        for name in (item.name for item in step.devices):
            if name in after:
                devices[name], guids[name] = after[name], new_guids[name]
            else:
                devices.pop(name, None)
        links.update((link.a, link) for link in up)
        rows = work.actions_by_step[step.number]
        sheet |= {
            r.at.device: guids[r.at.device] for r in rows if r.verb == "record" and r.at.device in after
        }
        loads = [row for row in rows if row.verb == "load" and row.fabric == fabric]
        loads_first = any(not row.closing for row in loads)
        if loads_first:
            loaded = built_with(sheet)
        if down or up or loads_first:
            yield stage(step, "when cabled")
        if any(row.closing for row in loads):
            loaded = built_with(sheet)
            yield stage(Step(number=step.number), "with the last files")


def _devices(change: Change, side: Snapshot, fabric: str) -> dict[str, Host | Switch]:
    """A lock's devices, each made from its like in the plan, and in the plan's order."""
    plan = change.plan
    ports = (port for link in side.links.values() if link.fabric == fabric for port in (link.a, link.b))
    labels = grouped(ports)
    found: dict[str, Host | Switch] = {}
    names = [name for name in plan.devices if name in labels]
    names += sorted(labels.keys() - plan.devices, key=natural)
    for name in names:
        issued, model = side.devices[name], side.model(name)
        if issued.role in ("node", "manager"):
            host = plan.hosts.get(name) or next(iter(plan.hosts.values()))
            own = {port.label: port for port in host.model.all_ports}
            for label in labels[name]:
                if label not in own:
                    own[label] = replace(host.model.all_ports[0], label=label)
            ported = replace(host.model, compute=tuple(own.values()), storage=())
            found[name] = replace(host, name=name, role=issued.role, model=ported)
            continue
        if not isinstance(model, SwitchModel) or issued.role not in ("leaf", "spine", "core"):
            message = f"the catalog no longer has {issued.model}, so {name} cannot be simulated"
            raise refusal(plan.where, message, "Keep its entry until the change is issued.")
        letter = next(letter for letter in model.letters if labeled_socket(model, letter, labels[name][0]))
        found[name] = replace(
            plan.switches.get(name) or plan.switches_in[fabric][0],
            name=name,
            chassis=issued.chassis,
            role=issued.role,
            model=model,
            letter=letter,
            split_mode=name in side.split_switches,
            management_cabled=bool(model.management_socket),
        )
    return found


def _stand_ins(change: Change, before: _Devices, after: _Devices) -> tuple[_Guids, _Guids]:
    """The GUIDs before and after. A device that is replaced gets others."""
    numbers = count(_FIRST_GUID + 0x100, 0x100)

    def rows(device: Host | Switch) -> list[GuidRow]:
        if isinstance(device, Host):
            return [GuidRow(device.name, port.label, next(numbers) + 1) for port in device.model.all_ports]
        guid, planes = next(numbers), device.model.planes
        if planes == 1:
            return [GuidRow(device.name, "", guid)]
        return [GuidRow(device.name, "", guid, plane) for plane in range(1, planes + 1)]

    old = {name: rows(device) for name, device in before.items()}
    replaced = {item.name for item in change.devices_that("replaced")}
    return old, {n: rows(d) if n in replaced or n not in old else old[n] for n, d in after.items()}


def _sheet(devices: _Devices, guids: _Guids) -> Guids:
    return Guids(tuple(row for name in devices for row in guids.get(name, ())))


def _plan(change: Change, fabric: str, devices: _Devices, links: Iterable[IssuedLink], guids: _Guids) -> Plan:
    plan = change.plan
    own = plan.fabrics[fabric]
    hosts = grouped((device.role, name) for name, device in devices.items())
    managers = tuple(hosts.get("manager", ()))
    priorities = {**dict.fromkeys(managers, 0), **own.subnet.priorities}
    own = replace(
        own,
        nodes=tuple(hosts.get("node", ())),
        managers=managers,
        subnet=replace(own.subnet, priorities=priorities),
    )
    dead = change.new.issued.out_of_service
    made = tuple(_link(plan, link, devices) for link in links if link.a not in dead)
    return replace(plan, fabrics={fabric: own}, devices=devices, links=made, guids=_sheet(devices, guids))


def _link(plan: Plan, link: IssuedLink, devices: _Devices) -> Link:
    def port(name: PortName) -> Port:
        device = devices[name.device]
        if isinstance(device, Host):
            return Port(*name, name.label, 1, "", "", None)
        socket = labeled_socket(device.model, device.letter, name.label)
        assert socket is not None
        return Port(*name, name.label, device.model.ib_port(socket, device.split_mode), "", "", socket)

    return Link(
        fabric=link.fabric,
        tier=link.tier,
        rail=None,
        speed=plan.catalog.speeds.get(link.speed.lower()) or next(iter(plan.catalog.speeds.values())),
        medium=link.medium,
        a=port(link.a),
        b=port(link.b),
        run_m=0,
        cables=link.cables,
    )
