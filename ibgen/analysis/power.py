"""Power and heat, by rack and in total."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from math import fsum

from ibgen.model.devices import Host, Switch
from ibgen.model.plan import Plan

_BTU_PER_HOUR_PER_W = 3.412142


@dataclass(frozen=True, slots=True)
class Draw:
    """Watts. A plug is a module, or the end of a cable with fixed ends."""

    #: With passive cables.
    switches_typical_w: float = 0
    #: With a module in every cage.
    switches_max_w: float = 0
    switch_plugs_typical_w: float = 0
    host_plugs_typical_w: float = 0
    host_plugs_max_w: float = 0
    #: The hosts' own rating, which is no part of the network's figures.
    hosts_w: float = 0
    #: The plugs that this rating holds already, as that of a system sold as a whole rack does.
    plugs_in_hosts_w: float = 0
    #: What else `site.positions` puts in the rack.
    equipment_w: float = 0

    @property
    def plugs_typical_w(self) -> float:
        return round(self.switch_plugs_typical_w + self.host_plugs_typical_w, 3)

    @property
    def typical_w(self) -> float:
        return round(self.switches_typical_w + self.plugs_typical_w, 3)

    @property
    def max_w(self) -> float:
        """A switch's maximum already holds its modules, so only the hosts' plugs are added."""
        return round(self.switches_max_w + self.host_plugs_max_w, 3)

    @property
    def with_hosts_w(self) -> float:
        return round(self.max_w + self.hosts_w - self.plugs_in_hosts_w + self.equipment_w, 3)


@dataclass(frozen=True, slots=True)
class Power:
    """What the plan draws."""

    total: Draw
    #: The racks that hold a host or a switch, in the plan's order.
    racks: Mapping[str, Draw]


def power(plan: Plan) -> Power:
    watts: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for box, *others in plan.chassis.values():
        if isinstance(box, Switch):
            watts[box.rack]["switches_typical_w"].append(box.model.power_typical_w)
            watts[box.rack]["switches_max_w"].append(box.model.power_max_w)
        elif isinstance(box, Host):
            watts[box.rack]["hosts_w"] += [h.model.power_w for h in (box, *others) if isinstance(h, Host)]
    for item in plan.equipment:
        if item.power_w:
            watts[item.rack]["equipment_w"].append(item.power_w)
    for plug in plan.plugs:
        device = plan.devices[plug.device]
        rack = watts[device.rack]
        if isinstance(device, Host):
            rack["host_plugs_typical_w"].append(plug.power_typical_w)
            rack["host_plugs_max_w"].append(plug.power_max_w)
            if device.model.own_rack:
                rack["plugs_in_hosts_w"].append(plug.power_max_w)
        else:
            rack["switch_plugs_typical_w"].append(plug.power_typical_w)
    racks = {
        name: Draw(**{key: _total(values) for key, values in watts[name].items()})
        for name in plan.racks
        if name in watts
    }
    total = Draw(*(_total(getattr(draw, field.name) for draw in racks.values()) for field in fields(Draw)))
    return Power(total, racks)


def btu_per_hour(power_w: float) -> int:
    """The heat load: all power drawn ends as heat."""
    return round(power_w * _BTU_PER_HOUR_PER_W)


def _total(watts: Iterable[float]) -> float:
    return round(fsum(watts), 3)
