"""What the inventory says about the tools that import the plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ibgen.model.notices import Where


class Alias(NamedTuple):
    """NetBox's name for something, and the line that gives it."""

    name: str
    where: Where


class PortAliases(NamedTuple):
    """NetBox's names for a device's ports: by label, or for a host in the order of its ports."""

    by_label: Mapping[str, Alias]
    in_order: tuple[str, ...]
    where: Where


@dataclass(frozen=True, kw_only=True)
class NetBoxSettings:
    """The customer's NetBox, and its names for what the plan has."""

    #: Empty where the inventory gives none.
    site: str = ""
    location: str = ""
    #: It is 4.7 or later, which has types for whole ports, and imports a cable with several ends.
    whole_cables: bool = False
    devices: Mapping[str, Alias] = field(default_factory=dict)
    racks: Mapping[str, Alias] = field(default_factory=dict)
    #: By the name of a device, a node group or a model.
    ports: Mapping[str, PortAliases] = field(default_factory=dict)
    #: Each device's `renamed_from`, which NetBox may still have after the lock has dropped it.
    former_names: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ExportSettings:
    """The inventory's `exports`."""

    #: What follows a host's name in the name of its Kubernetes node, such as `.hall.example`.
    kubernetes_suffix: str = ""
    netbox: NetBoxSettings = NetBoxSettings()
