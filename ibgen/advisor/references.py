"""NVIDIA's reference designs, and the switch counts published for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from math import ceil
from typing import NamedTuple

import yaml


class SwitchCounts(NamedTuple):
    leaves: int
    spines: int
    cores: int


class RailPods(NamedTuple):
    """Pods that each serve one rail, in fabrics of at least so many scalable units."""

    from_units: int
    leaves: int
    spines: int
    core_groups: int = 0


@dataclass(frozen=True, kw_only=True)
class Reference:
    title: str
    models: tuple[str, ...]
    switch: str
    unit_nodes: int
    confidence: str
    #: By the number of scalable units.
    published: Mapping[int, SwitchCounts]
    pods: RailPods | None
    #: A leaf's links down, and up, where it leaves ports unused.
    leaf_ports: int = 0
    media: str = ""

    def units(self, nodes: int) -> int:
        return ceil(nodes / self.unit_nodes)


@cache
def references() -> dict[str, Reference]:
    """By the name of the system."""
    found = {}
    for entry in yaml.safe_load(files("ibgen.advisor").joinpath("references.yaml").read_text("utf-8")):
        entry["models"] = tuple(entry["models"])
        entry["published"] = {units: SwitchCounts(*row) for units, row in entry["published"].items()}
        entry["pods"] = RailPods(**entry["pods"]) if "pods" in entry else None
        found.update(dict.fromkeys(entry["models"], Reference(**entry)))
    return found
