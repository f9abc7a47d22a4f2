"""A judge of work orders. It carries them out on a model of the hall, and knows nothing of their making."""

from collections import Counter

import networkx as nx

from ibgen.model.wiring import PortName
from tests.change.replay import replay


def judge(review):
    _judge_links(review)
    _judge_hands(review)
    _judge_parts(review)
    replay(review.change, review.work.actions)


def _judge_links(review):
    """The steps turn the old graph into the new, and cut off only the hosts that they name."""
    old, new = review.change.old.issued, review.change.new.issued
    live = {(link.a, link.b): link.fabric for link in old.links.values()}
    final = {(link.a, link.b): link.fabric for link in new.links.values()}
    hosts = {name for side in (old, new) for name, d in side.devices.items() if d.role in ("node", "manager")}
    dead = {(a, side.links[a].b) for side in (old, new) for a in side.out_of_service}
    dead_after = {(a, new.links[a].b) for a in new.out_of_service}
    dead -= {(link.a, link.b) for link in review.change.untouched} - dead_after
    before, after = _islands(live, dead, hosts), _islands(final, dead_after, hosts)
    for step in review.work.steps:
        for item in step.links:
            if item.old:
                del live[item.old.a, item.old.b]
        _judge_connected(before, after, _islands(live, dead, hosts), step)
        cabled = {(item.new.a, item.new.b): item.new.fabric for item in step.links if item.new}
        live.update(cabled)
        dead -= cabled.keys() - dead_after
        ports = [port for ends in live for port in ends]
        assert len(ports) == len(set(ports)), f"step {step.number} uses a port twice"
        _judge_connected(before, after, _islands(live, dead, hosts), step)
    assert live.keys() == final.keys()


def _islands(cabled, dead, hosts):
    """The parts of the switch graph that each host is plugged into. Hosts do not forward."""
    links = {ends: fabric for ends, fabric in cabled.items() if ends not in dead}
    graph = nx.Graph([(a[0], b[0]) for a, b in links if a[0] not in hosts])
    part = {switch: min(switches) for switches in nx.connected_components(graph) for switch in switches}
    islands = {}
    for (a, b), fabric in links.items():
        if a[0] in hosts:
            islands.setdefault((fabric, a[0]), set()).add(part.get(b[0], b[0]))
    return islands


def _judge_connected(before, after, now, step):
    working = [key for key in before.keys() & after.keys() if key[1] not in step.offline]
    kinds = {tuple(frozenset(side.get(key, ())) for side in (before, after, now)): key for key in working}
    for one, name in kinds.items():
        for other in kinds:
            if one[0] & other[0] and one[1] & other[1]:
                assert one[2] & other[2], f"step {step.number} cuts off {name}"


def _judge_hands(review):
    """Done row by row, the actions never meet a full port, cage or rack unit, and build the plan."""
    change = review.change
    hall = _Hall(change, change.old)
    for action in review.work.actions:
        hall.do(action)
    assert hall.state() == _Hall(change, change.new).state()
    busy = {(a.cable, a.leg) for a in review.work.actions if a.verb in ("remove", "unplug")}
    for link in change.untouched:
        for name, _, leg in (cable.partition("/") for cable in link.cables):
            if change.new.cables[name].kind != "trunk":
                assert not busy & {(name, 0), (name, int(leg or 0))}, f"{link} is said to stay up"


class _Hall:
    """Boxes in racks, modules in cages, and cables in ports."""

    def __init__(self, change, side):
        self._change = change
        self._fixed = {stocked.part for e in change.plan.catalog.cables.values() for stocked in e.lengths}
        self.units, self.modules, self.plugs = {}, dict(side.modules), {}
        self.slots = {(d.chassis, d.slot): name for name, d in side.devices.items() if d.slot}
        for device in side.devices.values():
            self.units.update(dict.fromkeys(self._space(device), device.chassis))
        for name, cable in side.cables.items():
            for _, *ends in cable.legs:
                for end in ends:
                    self.plugs.update(dict.fromkeys(self._seats(side, name, end), name))

    def state(self):
        return sorted(self.units), self.modules, self.plugs, self.slots

    def do(self, action):
        leaving = action.verb in ("remove", "unplug", "remove module", "withdraw", "unmount")
        side = self._change.old if leaving else self._change.new
        if action.verb in ("remove", "unplug", "install", "plug"):
            for end in (action.at, action.far) if action.verb in ("remove", "install") else (action.at,):
                assert (end.rack, end.u) in self.units, f"{end} is not mounted"
                host = side.devices[end.device]
                assert not host.slot or self.slots.get((host.chassis, host.slot)) == end.device, end
                for seat in self._seats(side, action.cable, end[:2]):
                    self._set(self.plugs, seat, action.cable, leaving, again=bool(action.leg))
        elif action.verb.endswith("module"):
            device, cage = action.at[:2]
            assert (action.at.rack, action.at.u) in self.units, f"{action.at} is not mounted"
            assert not [s for s in self.plugs if s[0] == device and side.cage(PortName(*s)) == cage], action
            self._set(self.modules, (device, cage), action.part, leaving)
        elif action.verb in ("insert", "withdraw"):
            host = side.devices[action.at.device]
            assert self.units[host.rack, host.u] == host.chassis, action
            assert not [seat for seat in self.plugs if seat[0] == action.at.device], action
            self._set(self.slots, (host.chassis, host.slot), action.at.device, leaving)
        elif action.verb.endswith("mount"):
            box = [name for name, device in side.devices.items() if device.chassis == action.at.device]
            assert not [seat for seat in self.plugs if seat[0] in box], action
            for unit in self._space(side.devices[box[0]]):
                self._set(self.units, unit, action.at.device, leaving)

    @staticmethod
    def _set(table, key, value, leaving, again=False):
        """`again` allows for a splitter's head, which is on the row of each leg."""
        if leaving:
            assert table.pop(key, value if again else None) == value, (key, value)
        else:
            assert table.get(key) in ((None, value) if again else (None,)), (key, value)
            table[key] = value

    @staticmethod
    def _space(device):
        return [(device.rack, u) for u in range(device.u, device.u + device.units)]

    def _seats(self, side, cable, end):
        device, ports = end
        if side.devices[device].role == "panel":
            numbers = [int(port[1:]) for port in ports.split("-")]
            return [(device, f"{ports[0]}{number}") for number in range(numbers[0], numbers[-1] + 1)]
        port = PortName(device, ports).ports[0]
        return [(device, side.cage(port) if side.cables[cable].part in self._fixed else side.connector(port))]


def _judge_parts(review):
    """What was there and what is ordered make up what is needed and what is left over."""
    change, supplies = review.change, review.work.supplies
    assert change.new.required == change.plan.required
    have = change.old.required + Counter(supplies.to_order)
    assert have.total() == change.new.required.total() + sum(supplies.left_over.values())
    assert set(supplies.to_order) <= set(change.plan.parts)
    installed = {action.cable for action in review.work.actions if action.verb == "install"}
    assert change.new.cables.keys() - change.old.cables.keys() <= installed <= set(change.labeled)
