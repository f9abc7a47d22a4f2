"""Gather a fabric's devices into few enough groups to draw, however large it is."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import TypeVar

from ibgen.model.devices import Device, Switch
from ibgen.model.grouping import grouped
from ibgen.model.kinds import SWITCH_ROLES
from ibgen.model.plan import Fabric, Plan
from ibgen.model.wiring import Link
from ibgen.model.words import counted, plural_of
from ibgen.reading.hostrange import fold

#: A tier of up to this many switches is drawn switch by switch.
_MOST_SWITCHES = 32
_MOST_GROUPS = 20
#: A tier of so few switches has boxes wide enough for names this long.
_MOST_NAMED, _NAME_LENGTH = 8, 10
#: How much of a leaf group's name a box has room for.
_GROUP_LENGTH = 7
#: A host range that is longer than this is no title.
_TITLE_LENGTH = 32

D = TypeVar("D", bound=Device)


@dataclass(frozen=True)
class Group:
    """One box of the picture."""

    #: A switch role, or `host`.
    tier: str
    members: tuple[str, ...]
    #: What the box says, and a smaller line over or under that.
    label: str
    over: str = ""
    under: str = ""
    #: The rails of its leaves.
    rails: tuple[int, ...] = ()
    #: The pod or group that holds all its switches, such as `pod 2`, where the tier has several.
    within: str = ""

    @cached_property
    def title(self) -> str:
        """Its members need not be neighbors, so it never says `first to last`."""
        names = self.members
        text = names[0] if len(names) == 1 else fold(names)
        if len(names) > 2 and len(text) > _TITLE_LENGTH:
            text = f"{counted(len(names), self.tier)}, among them {names[0]}"
        return f"{self.within}: {text}" if self.within else text


@dataclass(frozen=True, slots=True)
class Grouping:
    fabric: str
    #: Leaves, spines, cores, then hosts, each from left to right.
    groups: tuple[Group, ...]
    #: The number of links by the two groups' indexes, and the rail of the leaf that they touch.
    ties: Mapping[tuple[int, int, int | None], int]


def group_fabric(plan: Plan, fabric: Fabric) -> Grouping:
    switches = plan.switches_in[fabric.name]
    groups = [
        group
        for role in SWITCH_ROLES
        for group in _switch_groups([switch for switch in switches if switch.role == role])
    ]
    groups += _host_groups(plan, fabric, _indexes(groups))
    index = _indexes(groups)
    rails = {switch.name: switch.station.rails for switch in switches if switch.station.rails}

    def rail(link: Link) -> int | None:
        own = rails.get(link.a.device) or rails.get(link.b.device, ())
        return own[0] if len(own) == 1 else link.rail if link.rail in own else None

    ties = Counter((index[k.a.device], index[k.b.device], rail(k)) for k in plan.links_in[fabric.name])
    return Grouping(fabric.name, tuple(groups), ties)


def _indexes(groups: Sequence[Group]) -> dict[str, int]:
    return {name: index for index, group in enumerate(groups) for name in group.members}


def _switch_groups(switches: Sequence[Switch]) -> list[Group]:
    """The switches of one tier. No box mixes leaf groups."""
    one_by_one = len(switches) <= _MOST_SWITCHES
    by_name = len(switches) <= _MOST_NAMED and all(len(switch.name) <= _NAME_LENGTH for switch in switches)
    groups = []
    for own in grouped((switch.station.leaf_group, switch) for switch in switches).values():
        numbers = {switch.name: number for number, switch in enumerate(own, 1)}
        homes = {switch.name: _home(switch) for switch in own}
        several = len(set(homes.values())) > 1
        blocks = {switch.name: _block(switch, several) for switch in own}
        keys = (
            ((0, s.index) if one_by_one or not blocks[s.name][1] else (blocks[s.name][1], 0), s) for s in own
        )
        for members in _merged(list(grouped(keys).values()), _MOST_SWITCHES if one_by_one else _MOST_GROUPS):
            rails = tuple(sorted({rail for switch in members for rail in switch.station.rails}))
            names = tuple(switch.name for switch in members)
            within, *others = {homes[name] for name in names}
            caption = _caption(members, numbers, blocks, by_name)
            groups.append(
                Group(own[0].role, names, *caption, rails, within if several and not others else "")
            )
    return groups


def _home(switch: Switch) -> str:
    """Its Dragonfly+ group, its group of cores, or its pod."""
    station = switch.station
    if station.group:
        return f"group {station.group}"
    return f"pod {station.pod}" if station.pod else ""


def _block(switch: Switch, several_homes: bool) -> tuple[str, int]:
    """What gathers a switch with others, and the number of that, or 0."""
    station = switch.station
    if station.unit:
        return "unit", station.unit
    return ("group", station.group) if station.group else ("pod", station.pod if several_homes else 0)


def _caption(
    members: Sequence[Switch],
    numbers: Mapping[str, int],
    blocks: Mapping[str, tuple[str, int]],
    by_name: bool,
) -> tuple[str, str, str]:
    """What a box says, and the lines over and under that."""
    first, last = members[0], members[-1]
    rails, leaf_group = first.station.rails, first.station.leaf_group[:_GROUP_LENGTH]
    (word, start), (_, end) = blocks[first.name], blocks[last.name]
    if first is last and rails and first.role == "leaf":
        return f"R{rails[0]}" if len(rails) == 1 else f"R{rails[0]}-{rails[-1]}", leaf_group, ""
    if first is last:
        return first.name if by_name else str(numbers[first.name]), leaf_group, ""
    if not start:
        return str(numbers[first.name]), "", leaf_group or f"to {numbers[last.name]}"
    if start == end:
        return str(start), leaf_group or word, ""
    return f"{start}-{end}", leaf_group or f"{word}s", ""


def _host_groups(plan: Plan, fabric: Fabric, index: Mapping[str, int]) -> list[Group]:
    """Hosts of one inventory group on the same boxes go together. Managers go last."""
    alike: dict[tuple[str, tuple[int, ...]], list[Device]] = {}
    managers: list[Device] = []
    for host in plan.hosts.values():
        links = [link for link in plan.links_at[host.name] if link.fabric == fabric.name]
        ends = {index[end.device] for link in links for end in (link.a, link.b) if end.device in index}
        if links and host.role == "manager":
            managers.append(host)
        elif links:
            alike.setdefault((host.group, tuple(sorted(ends))), []).append(host)
    if len(alike) > _MOST_GROUPS:
        ordered = [alike[key] for key in sorted(alike, key=lambda key: fmean(key[1] or [0]))]
    else:
        ordered = list(alike.values())
    groups = []
    for hosts in [*_merged(ordered, _MOST_GROUPS), *filter(None, [managers])]:
        count, noun = f"{len(hosts):,}", plural_of(hosts[0].role, len(hosts))
        groups.append(Group("host", tuple(host.name for host in hosts), count, under=noun))
    return groups


def _merged(sets: Sequence[list[D]], limit: int) -> list[list[D]]:
    """Join neighbors, as few as leave at most `limit` sets."""
    step = max(1, math.ceil(len(sets) / limit))
    return [[d for one in sets[start : start + step] for d in one] for start in range(0, len(sets), step)]
