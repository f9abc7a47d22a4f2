"""The shapes of pods that an inventory leaves open."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import ceil
from typing import Any, NamedTuple

from ibgen.analysis.hops import Hops, hops
from ibgen.diagnostics import InputError
from ibgen.floor.boxes import Box, switch_boxes
from ibgen.floor.placement import home_racks
from ibgen.floor.rows import sort_rows
from ibgen.inventory.loader import parse_inventory
from ibgen.inventory.lock.renames import follow_renames
from ibgen.inventory.spec import Inventory
from ibgen.model.graph import LEVELS, Edge, FabricGraph
from ibgen.model.grouping import grouped
from ibgen.model.issued import Issued
from ibgen.model.words import counted
from ibgen.optimizer.editing import with_value
from ibgen.reading.yamltree import KeyPath
from ibgen.topology import design_fabrics
from ibgen.topology.design import Design, divisors

#: The values to write, by their keys.
KeyEdits = Mapping[KeyPath, str | int]


class _PodSwitches(NamedTuple):
    leaves: list[str]
    spines: list[str]


@dataclass(frozen=True, eq=False)
class Variant:
    """An inventory with some shape of pods, as far as it is planned before anything has a place."""

    inventory: Inventory
    edits: KeyEdits
    #: With its devices and racks under their present names.
    lock: Issued
    homes: Mapping[str, str]
    designs: Sequence[Design]

    @cached_property
    def boxes(self) -> list[Box]:
        """The switch chassis."""
        names = [name for d in self.designs for s in d.switches.values() for name in (s.name, s.chassis)]
        rows = sort_rows(self.inventory.site, dict.fromkeys(names)).own
        return switch_boxes(self.inventory, self.designs, rows, self.lock)

    @cached_property
    def hops(self) -> dict[str, Any]:
        graphs = (
            FabricGraph(
                {name: LEVELS[switch.tier.role] for name, switch in design.switches.items()},
                [Edge(w.a, w.b, w.speed.gbps, w.tier, w.rail) for w in design.wires if not w.absent],
            )
            for design in self.designs
        )
        return hop_figures(list(map(hops, graphs)))

    @property
    def title(self) -> str:
        if len(self.designs) == 1:
            return _title(self.designs[0])
        return "; ".join(f"{design.spec.name}: {_title(design)}" for design in self.designs)


def hop_figures(fabrics: Collection[Hops]) -> dict[str, Any]:
    """The fields of `Score` that count hops."""
    rails = [replace(own, pairs=own.same_rail_pairs) for own in fabrics]
    return {
        "hops": max(own.most for own in fabrics),
        "mean_hops": round(max(own.mean for own in fabrics), 2),
        "rail_hops": max(own.most for own in rails),
        "mean_rail_hops": round(max(own.mean for own in rails), 2),
    }


def variant_of(inventory: Inventory, edits: KeyEdits) -> Variant:
    lock = follow_renames(inventory, inventory.lock).issued if inventory.lock else Issued()
    homes = home_racks(inventory, lock)
    return Variant(inventory, edits, lock, homes, design_fabrics(inventory, homes, lock))


def edited(base: Variant, edits: KeyEdits) -> Variant | None:
    """None where the planner refuses the shape, or a switch that the inventory names would be gone."""
    with suppress(InputError):
        text, path = base.inventory.text, base.inventory.path
        for key, value in edits.items():
            text = with_value(text, str(path), key, value)
        variant = variant_of(parse_inventory(text, path, base.inventory.lock is not None), edits)
        if _named(variant) == _named(base):
            return variant
    return None


def other_shapes(base: Variant, design: Design) -> Iterator[KeyEdits]:
    """A spine keeps the links that it takes from its pod, or has fewer where that evens out the pods."""
    spec, groups = design.spec, design.structure.groups
    if spec.is_written or all(group.role != "core" for group in groups):
        return
    if any(name in base.lock.devices or name in base.lock.spots for name in design.switches):
        return
    pods = _pods(design)
    if not pods:
        return
    wanted, written = spec.leaves[0].pods, spec.leaves[0].pods.source
    leaves, spines = len(pods[0].leaves), len(pods[0].spines)
    up = sum(wire.a == pods[0].leaves[0] for wire in design.wires)
    spine_links = (wanted.leaves or leaves) * up // spines
    all_leaves = [name for pod in pods for name in pod.leaves]
    rails = len({design.switches[name].station.rails for name in all_leaves})
    ways = ["unit", "rail"] if rails > 1 else ["unit"]
    if written["by"].given:
        ways = [written.get("by")]
    spine_counts = [wanted.spines] if wanted.spines else sorted(divisors(up)[1:], reverse=True)
    for by, count in product(ways, spine_counts):
        pooled = len(all_leaves) // rails if by == "rail" else len(all_leaves)
        most = min(spine_links // (up // count), pooled)
        if not most:
            continue
        sizes = [wanted.leaves] if wanted.leaves else [most, _even(pooled, most)]
        for size in dict.fromkeys(sizes):
            if (size, count, by == "rail") == (leaves, spines, wanted.by_rail):
                continue
            keys: dict[str, str | int] = {"leaves": size, "spines": count}
            if by == "rail":
                keys["by"] = by
            path = "fabrics", spec.name, "pods"
            yield {(*path, key): value for key, value in keys.items() if not written[key].given}


def _even(leaves: int, most: int) -> int:
    """The size that spreads the leaves evenly over as many pods as `most` takes."""
    return ceil(leaves / ceil(leaves / most))


def _named(variant: Variant) -> set[str]:
    """The switches that the inventory gives a place."""
    return {box.name for box in variant.boxes if box.fixed}


def _pods(design: Design) -> list[_PodSwitches]:
    """Those of `leaf`, without those of the leaf groups."""
    own = (s for s in design.switches.values() if not s.station.leaf_group and s.station.pod)
    return [
        _PodSwitches(
            [s.name for s in pod if s.tier.role == "leaf"], [s.name for s in pod if s.tier.role == "spine"]
        )
        for pod in grouped((switch.station.pod, switch) for switch in own).values()
    ]


def _title(design: Design) -> str:
    roles = grouped((switch.tier.role, switch) for switch in design.switches.values())
    pods = _pods(design)
    if design.spec.is_written or "core" not in roles or not pods:
        return ", ".join(counted(len(switches), role) for role, switches in roles.items())
    by = " by rail" if design.spec.leaves[0].pods.by_rail else ""
    return f"{counted(len(pods), 'pod')} of {len(pods[0].leaves)}+{len(pods[0].spines)}{by}"
