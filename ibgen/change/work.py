"""A change's work order: its steps, their rows and the parts for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ibgen.change.actions import list_actions
from ibgen.change.compare import Change, DeviceChange, LinkChange
from ibgen.change.rows import Action
from ibgen.change.steps import Step, plan_steps
from ibgen.change.supplies import Supplies, supply
from ibgen.model.graph import HOST
from ibgen.model.issued import IssuedLink
from ibgen.model.wiring import PortName
from ibgen.model.words import capitalized, counted, listed, natural

_LINK_VERBS = {"removed": "remove", "moved": "move", "reworked": "rework", "added": "add"}
_DEVICE_VERBS = {
    "removed": "take out",
    "re-racked": "re-rack",
    "replaced": "replace",
    "port-mode": "restart",
    "added": "mount",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Work:
    change: Change
    steps: Sequence[Step]
    actions: Sequence[Action]
    supplies: Supplies

    @cached_property
    def offline(self) -> list[str]:
        """The working hosts that some step has to cut off."""
        return sorted({host for step in self.steps for host in step.offline}, key=natural)

    @cached_property
    def actions_by_step(self) -> Mapping[int, list[Action]]:
        found = defaultdict(list)
        for action in self.actions:
            found[action.step].append(action)
        return found

    @cached_property
    def first_loads(self) -> Mapping[str, int]:
        """By fabric, the first step whose cabling has the managers' new files in force."""
        loads = (action for action in reversed(self.actions) if action.verb == "load")
        return {load.fabric: load.step + 1 if load.closing else load.step for load in loads}

    @cached_property
    def unmanaged(self) -> Mapping[int, list[str]]:
        """By step, the fabrics in which it leaves no manager connected."""
        found = defaultdict(list)
        change = self.change
        devices = (*change.old.devices.items(), *change.new.devices.items())
        managers = {name for name, device in devices if device.role == "manager"}
        live = change.live_before(link for a, link in change.old.links.items() if a.device in managers)
        for name in change.plan.fabrics:
            ports = {link.a for link in live if link.fabric == name}
            if not ports:
                continue
            for step in self.steps:
                down, up = step.links_of(name)
                ports.difference_update(link.a for link in down)
                if all(p.device in step.offline or p in step.stranded for p in ports):
                    found[step.number].append(name)
                ports.update(link.a for link in change.live_after(up) if link.a.device in managers)
        return dict(found)

    def stays_up(self, step: Step, fabric: str) -> bool:
        """Whether some working host of this fabric is not cut off by the step."""
        old, new = self.change.old, self.change.new
        lasting = old.members[fabric].intersection(new.members.get(fabric, ())).difference(step.offline)
        return any(new.level(name) == HOST for name in lasting)

    def neighbors(self, step: Step) -> list[IssuedLink]:
        """The links that keep their ports, but drop because they share a cage with other work of the step."""
        stays = self.change.stays_put
        busy = {cage for item in step.links if not stays(item) for cage in self._cages(item)}
        return [item.link for item in step.links if stays(item) and not busy.isdisjoint(self._cages(item))]

    def _cages(self, item: LinkChange) -> list[PortName]:
        sides = ((item.old, self.change.old), (item.new, self.change.new))
        return [side.cage_of(port) for link, side in sides if link for port in (link.a, link.b)]


def plan_work(change: Change, built: bool = True) -> Work:
    """Where nothing is `built`, there is no work, and the parts at hand serve wherever they are needed."""
    if not built:
        old, new = change.old.required, change.new.required
        # What the ordered plan would have taken out is still in place.
        at_hand = old if change.from_cabled is None else old | change.from_cabled.old.required
        supplies = Supplies(to_order=new - at_hand, reused=(new & at_hand) - old, left_over=old - new)
        return Work(change=change, steps=(), actions=(), supplies=supplies)
    steps = plan_steps(change)
    actions, supplies = supply(change, steps, list_actions(change, steps))
    return Work(change=change, steps=steps, actions=actions, supplies=supplies)


def step_title(step: Step) -> str:
    """`Remove 8 node-leaf links; take out 1 node`."""
    tasks = [f"rename {counted(len(step.renamed_racks), 'rack')}"] if step.renamed_racks else []
    if step.relabels:
        tasks.append(f"relabel {counted(step.relabels, 'cable')}")
    for kind, verb in _LINK_VERBS.items():
        if tiers := Counter(item.link.tier for item in step.links if item.kind == kind):
            tasks.append(f"{verb} {listed(counted(count, f'{tier} link') for tier, count in tiers.items())}")
    for verb, devices in (("rename", step.renamed), ("reconfigure", step.reconfigured)):
        if devices:
            tasks.append(f"{verb} {by_role(devices)}")
    for kind, verb in _DEVICE_VERBS.items():
        if found := [item for item in step.devices if kind in item.kinds]:
            tasks.append(f"{verb} {by_role(found)}")
    if step.prepares:
        return f"Prepare: {'; '.join(tasks)}" if tasks else "Prepare"
    return capitalized("; ".join(tasks))


def by_role(devices: Iterable[DeviceChange]) -> str:
    """`64 nodes, 16 leaves and 8 spines`."""
    roles = Counter(side.role for item in devices if (side := item.new or item.old))
    return listed(counted(count, role) for role, count in roles.items())
