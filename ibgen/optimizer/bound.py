"""A number of modules that no layout of a shape can go below.

A link that needs modules counts for its share of the cage at each end. Three kinds of link do: those that
no cable with fixed ends fits, those to a device that stays and is out of such a cable's reach, and those that
must leave a cluster of racks because the cluster cannot hold every switch.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache, cached_property, partial
from math import ceil

import networkx as nx
import numpy as np

from ibgen.floor.boxes import Box
from ibgen.inventory.spec import Inventory
from ibgen.model.hardware import UNKNOWN
from ibgen.optimizer.ground import Flags, Floats, Ground
from ibgen.optimizer.shapes import Variant
from ibgen.optimizer.tariffs import LinkKind, Tie

#: Beyond this many switches the third kind is left out, since its time grows with their cube.
_MOST_SWITCHES = 1500


class ModuleBound:
    def __init__(self, ground: Ground, without_modules: Collection[tuple[str, str]]) -> None:
        """`without_modules` has the pairs that the input joins so, maybe with a withdrawn cable."""
        self._ground = ground
        self._exempt = without_modules
        self._nearest: dict[str, Floats] = {}

    def least(self, variant: Variant, ties: Collection[Tie]) -> int:
        ground = self._ground
        moving = {box.name: box for box in variant.boxes if box.name not in ground.staying}
        box_of = {
            name: box.name for box in (*ground.staying.values(), *moving.values()) for name in box.devices
        }
        full = _full_switches(variant, ties)
        in_cage = Counter((tie.a, tie.host_cage) for tie in ties if tie.host_cage)
        reach_of = cache(partial(_reach_m, variant.inventory))
        certain = 0.0
        by_rack: dict[str, Floats] = defaultdict(lambda: np.zeros(len(ground.racks)))
        between: dict[tuple[str, str], float] = defaultdict(float)
        longest_m = 0.0
        for tie in ties:
            kind, a, b = tie.kind, box_of[tie.a], box_of[tie.b]
            shares_cage = tie.a in full or tie.b in full or in_cage[tie.a, tie.host_cage] > 1
            reach_m = reach_of(kind, shares_cage)
            modules = tie.links * (1 / kind.a.links + 1 / kind.b.links)
            if a in moving and b in moving:
                if not reach_m:
                    certain += modules
                elif a != b:
                    between[a, b] += modules
                    longest_m = max(longest_m, reach_m)
            elif a in moving or b in moving:
                near, far = (a, b) if a in moving else (b, a)
                by_rack[near] += np.where(self._nearest_m(far) > reach_m, modules, 0)
            elif (tie.a, tie.b) not in self._exempt and ground.run_m(a, b) > reach_m:
                certain += modules
        allowed = {name: self._allowed(box) for name, box in moving.items()}
        certain += sum(modules[allowed[name]].min(initial=modules.max()) for name, modules in by_rack.items())
        if between and len(moving) <= _MOST_SWITCHES:
            certain += _least_cut(between, self._cluster_size(moving, allowed, longest_m))
        return ceil(certain - 1e-6)

    def _allowed(self, box: Box) -> Flags:
        """The racks that have the room and the power for it, and the one that the input has it in."""
        ground = self._ground
        racks = ground.allowed(box.racks) & (ground.power_w >= box.power_w) & (ground.units >= box.units)
        if box.name in ground.spots:
            racks[ground.number[ground.spots[box.name].rack]] = True
        return racks

    @cached_property
    def _tops_m(self) -> Floats:
        """No switch is higher than this, even in a rack that is filled beyond its height."""
        ground = self._ground
        tops_m = np.array([max(rack.height_m(1, 1), rack.height_m(rack.units, 1)) for rack in ground.racks])
        for box in ground.moving:
            spot = ground.spots[box.name]
            tops_m[ground.number[spot.rack]] = max(tops_m[ground.number[spot.rack]], ground.height_m(spot))
        return tops_m

    def _nearest_m(self, name: str) -> Floats:
        """The shortest run from a device that stays to any unit of each rack."""
        if name not in self._nearest:
            ground, spot = self._ground, self._ground.spots[name]
            own = ground.number[spot.rack]
            out_m, in_m, along_m, exact_m = ground.crossings(own)
            length_m = abs(out_m - ground.height_m(spot)) + along_m + (in_m - self._tops_m).clip(0)
            length_m[own] = 0
            self._nearest[name] = ground.with_slack(length_m) + exact_m - 1e-6
        return self._nearest[name]

    def _cluster_size(self, moving: Mapping[str, Box], allowed: Mapping[str, Flags], reach_m: float) -> int:
        """The most switches in racks that a chain of cables of this reach can join."""
        ground = self._ground
        least_w = max(min(box.power_w for box in moving.values()), 1e-3)
        holds = np.minimum(ground.power_w // least_w, ground.units // min(b.units for b in moving.values()))
        holds = np.where(np.any(list(allowed.values()), axis=0), holds.clip(0), 0)
        given = [ground.number[ground.spots[box.name].rack] for box in ground.moving]
        holds = np.maximum(holds, np.bincount(given, minlength=len(holds)))
        graph: nx.Graph[int] = nx.Graph()
        for rack in np.flatnonzero(holds).tolist():
            out_m, in_m, along_m, exact_m = ground.crossings(rack)
            length_m = (out_m - self._tops_m[rack]).clip(0) + along_m + (in_m - self._tops_m).clip(0)
            near = (ground.with_slack(length_m) + exact_m - 1e-6 <= reach_m) & (holds > 0)
            graph.add_edges_from((rack, other) for other in (rack, *np.flatnonzero(near).tolist()))
        return int(max((holds[sorted(part)].sum() for part in nx.connected_components(graph)), default=1))


def _full_switches(variant: Variant, ties: Collection[Tie]) -> set[str]:
    """Those without a spare port, on which no link can have a cage to itself."""
    cages: dict[str, float] = defaultdict(float)
    for tie in ties:
        cages[tie.a] += tie.links / tie.kind.a.links
        cages[tie.b] += tie.links / tie.kind.b.links
    switches = (switch for design in variant.designs for switch in design.switches.values())
    return {switch.name for switch in switches if cages[switch.name] >= switch.tier.model.cages}


def _reach_m(inventory: Inventory, kind: LinkKind, shares_cage: bool) -> float:
    """The longest run that can do without modules. In doubt it is too long, which only lowers the bound."""
    spec = inventory.fabrics[kind.fabric]
    media, a, b = spec.media[kind.tier], kind.a.cage_type, kind.b.cage_type
    if UNKNOWN in media:
        return np.inf
    if kind.tier in spec.panels or (shares_cage and not kind.paired and min(a.ports, b.ports) > 1):
        return 0
    return max(
        (
            stocked.length_m
            for cable in inventory.catalog.cables.values()
            if cable.medium in media and any(speed.name == kind.speed.name for speed in cable.speeds)
            if any(cable.head in head.shells and cable.tail in tail.shells for head, tail in ((a, b), (b, a)))
            for stocked in cable.lengths
        ),
        default=0,
    )


def _least_cut(weights: Mapping[tuple[str, str], float], size: int) -> float:
    """The bound of Donath and Hoffman on the weight between parts of at most `size` vertices."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(n for pair in weights for n in pair))}
    if len(numbers) <= size:
        return 0
    adjacent = np.zeros((len(numbers), len(numbers)))
    for (a, b), weight in weights.items():
        adjacent[numbers[a], numbers[b]] += weight
    adjacent += adjacent.T
    eigenvalues = np.linalg.eigvalsh(np.diag(adjacent.sum(axis=1)) - adjacent)
    sizes = [min(size, left) for left in range(len(numbers), 0, -size)]
    return max(float(eigenvalues[: len(sizes)] @ sizes) / 2 - 1e-3, 0)
