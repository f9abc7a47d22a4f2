"""A checked inventory. Each `source` is the YAML behind a value, kept for the lines of later errors."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from ipaddress import IPv4Interface
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ibgen.model.exports import ExportSettings
from ibgen.model.field import FieldRecord
from ibgen.model.floor import Hall, MeasuredRun
from ibgen.model.hardware import (
    Catalog,
    Fiber,
    HostPort,
    Module,
    NodeModel,
    PanelModel,
    Socket,
    Speed,
    SwitchModel,
)
from ibgen.model.issued import Issued
from ibgen.model.kinds import Face, HostRole, Medium, SwitchRole, Tier, Topology
from ibgen.model.labels import LabelSettings
from ibgen.model.notices import Notice, Where
from ibgen.model.order import OrderSettings
from ibgen.model.paper import Project, SheetSettings
from ibgen.model.subnet import Guids, Subnet
from ibgen.model.wiring import PortName
from ibgen.reading.document import Value


@dataclass(frozen=True, eq=False)
class Racking:
    """Where a group of hosts or a tier of switches stands. Without racks, ibgen assumes them."""

    racks: tuple[str, ...]
    per_rack: int | None
    source: Value


@dataclass(frozen=True, slots=True, kw_only=True)
class HostSpec:
    """A host as the inventory describes it."""

    name: str
    group: str
    role: HostRole
    model: NodeModel
    phase: int
    absent: bool
    face: Face
    racking: Racking
    #: How many hosts share its enclosure, or 0. Its model then has the enclosure's height.
    enclosure: int
    where: Where


def first_phase(hosts: Iterable[HostSpec]) -> int:
    """The first phase that can be built, which is the first with a node."""
    return min((host.phase for host in hosts if host.role == "node"), default=1)


class Attached(NamedTuple):
    """A host, and its ports that join one fabric."""

    host: HostSpec
    ports: tuple[HostPort, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class TierSpec:
    """The leaves, spines or cores of a fabric or leaf group, or a group of an explicit fabric's switches."""

    key: str
    role: SwitchRole
    model: SwitchModel
    count: int | None
    #: A name for each switch, or else a pattern, or neither.
    names: tuple[str, ...]
    pattern: str
    names_where: Where
    #: Whole ports in filling order. Empty where ibgen chooses.
    down_ports: tuple[Socket, ...]
    up_ports: tuple[Socket, ...]
    airflow: str
    #: Empty where it is the catalog's default, which an issued switch does not follow.
    written_airflow: str
    #: None where the airflow decides.
    face: Face | None
    racking: Racking
    source: Value
    #: What an explicit fabric says of these switches. Each list is dealt to the names in turn.
    rails: tuple[tuple[int, ...], ...] = ()
    pods: tuple[int, ...] = ()
    phases: tuple[int, ...] = ()


class Pin(NamedTuple):
    """A link as the user wrote it: a device and a port at each end."""

    a: PortName
    b: PortName
    speed: Speed | None
    where: Where


@dataclass(frozen=True)
class PanelSpec:
    """What a tier's structured cabling may be built from."""

    model: PanelModel
    cords: tuple[Fiber, ...]
    trunks: tuple[Fiber, ...]
    #: The racks with a cross-connect that its links pass through, in order.
    via: tuple[str, ...]
    where: Where


class Groups(NamedTuple):
    """The shape of Dragonfly+ groups."""

    nodes: int
    leaves: int
    spines: int
    links_between: int


class PodShape(NamedTuple):
    """What `pods` says. A number is None where ibgen chooses."""

    leaves: int | None
    spines: int | None
    by_rail: bool
    source: Value


#: As a `spread`, more leaves than a host has ports.
EVERY_PORT = 1_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class LeafSpec:
    """The leaves of `leaf` or of one leaf group, with the ports that they serve."""

    #: Empty for `leaf`.
    name: str
    topology: Topology
    tier: TierSpec
    #: The spines of its own pods or Dragonfly+ groups.
    spine: TierSpec
    attached: tuple[Attached, ...]
    down: int | None
    up: int | None
    ratio: Fraction | None
    ratio_where: Where
    #: The most leaves that a node's ports go to.
    spread: int
    #: How many rails share a leaf.
    rails: int
    between: int | None
    #: Each rack's nodes go to leaves in that rack.
    in_racks: bool
    groups: Groups | None
    groups_source: Value
    pods: PodShape

    @cached_property
    def nodes(self) -> list[Attached]:
        return [item for item in self.attached if item.host.role == "node"]

    @property
    def key(self) -> str:
        """Its place in a fabric of the inventory, for messages."""
        return f"leaf_groups.{self.name}" if self.name else "leaf"


@dataclass(frozen=True, kw_only=True, eq=False)
class FabricSpec:
    """A fabric as the inventory describes it."""

    name: str
    topology: Topology
    #: In inventory order. An explicit fabric may use only some of these ports.
    attached: tuple[Attached, ...]
    storage: bool
    #: By their key: a role, `leaf-G` and `spine-G` for a leaf group, or an explicit fabric's group.
    tiers: Mapping[str, TierSpec]
    #: `leaf`, then each leaf group. Empty in an explicit fabric.
    leaves: tuple[LeafSpec, ...]
    has_spines: bool
    spine_up: int | None
    core_groups: int | None
    pins: tuple[Pin, ...]
    #: By tier of links.
    media: Mapping[Tier, tuple[Medium, ...]]
    #: The modules that a tier may use. Empty where the inventory names none.
    modules: Mapping[Tier, tuple[Module, ...]]
    panels: Mapping[str, PanelSpec]
    subnet: Subnet
    #: The first management address to hand out.
    pool: IPv4Interface | None
    gateway: str
    source: Value

    @property
    def is_written(self) -> bool:
        """Whether `pins` are all its links."""
        return not self.leaves

    @property
    def nodes(self) -> list[Attached]:
        return [item for item in self.attached if item.host.role == "node"]

    @property
    def managers(self) -> list[Attached]:
        return [item for item in self.attached if item.host.role == "manager"]


@dataclass(frozen=True, kw_only=True, eq=False)
class Override:
    """What `devices` says of one device. Its ports are read once the switch is known."""

    rack: str | None
    u: int | None
    face: Face | None
    model: SwitchModel | None
    renamed_from: str | None
    source: Value


@dataclass(frozen=True, kw_only=True)
class Pool:
    """The IPoIB addresses of one partition."""

    fabric: str
    partition: str
    #: The first address to hand out.
    first: IPv4Interface
    hosts: frozenset[str]
    #: Otherwise only a host's first port in the fabric gets one.
    every_port: bool
    where: Where


class RackSize(NamedTuple):
    units: int = 48
    width_m: float = 0.6
    depth_m: float = 1.2
    power_kw: float = 45
    units_from: Literal["bottom", "top"] = "bottom"
    entry_mm2: float | None = None
    reserved: tuple[range, ...] = ()


class RackPlace(NamedTuple):
    hall: str
    x_m: float
    y_m: float


@dataclass(frozen=True, kw_only=True, eq=False)
class PositionRow:
    """What `site.positions` says of one device. A unit or a height may be a half."""

    name: str
    rack: str
    u: float | None
    units: float | None
    face: Face | None
    power_w: float | None
    slot: int
    #: The enclosure that NetBox has it in.
    parent: str
    from_netbox: bool
    where: Where
    #: Where a field stands, for a message.
    cell: Callable[[str], str]


@dataclass(frozen=True, kw_only=True)
class Site:
    """The building as the inventory describes it."""

    rack: RackSize
    #: The fields of `RackSize` that single racks override, by rack.
    sizes: Mapping[str, Mapping[str, Any]]
    #: Each rack of the rows. Empty when the rows are not given.
    places: Mapping[str, RackPlace]
    halls: Mapping[str, Hall]
    runs: tuple[MeasuredRun, ...]
    positions: tuple[PositionRow, ...]
    #: Of `site.positions`: the racks of its lists of racks, and all its racks with a space in their name.
    listed_racks: Collection[str]
    spaced_racks: Collection[str]
    dressing_m: float
    slack_percent: float
    #: Below how many switches each one comes, or 0 for none, and its height.
    cable_managers: tuple[int, int]
    loom_cables: int
    one_length: bool
    #: The dimensions that the inventory leaves out, as phrases, and those that are only a rack's usual size.
    assumed: tuple[str, ...]
    usual: tuple[str, ...]
    power_assumed: bool
    #: Racks that `site` mentions outside its rows, each with its line.
    mentioned: Mapping[str, Where]
    #: Each rack's `renamed_from`, with its line.
    renamed_racks: Mapping[str, tuple[str, Where]]
    notices: tuple[Notice, ...]
    where: Where

    @property
    def last_row_m(self) -> float | None:
        """The y of the first hall's last row. Racks that ibgen assumes stand beyond it."""
        first = next(iter(self.halls))
        return max((place.y_m for place in self.places.values() if place.hall == first), default=None)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Inventory:
    """An inventory with the files that it names, checked and ready to plan."""

    name: str
    path: Path
    #: What it was read from.
    text: str
    phase: int
    last_phase: int
    hosts: Mapping[str, HostSpec]
    fabrics: Mapping[str, FabricSpec]
    #: The `devices` section, by name.
    overrides: Mapping[str, Override]
    site: Site
    catalog: Catalog
    order: OrderSettings
    labels: LabelSettings
    pools: tuple[Pool, ...]
    exports: ExportSettings
    project: Project
    sheets: SheetSettings
    guids: Guids
    templates: Path | None
    notices: tuple[Notice, ...]
    #: The reason for each waived warning code.
    waived: Mapping[str, str]
    #: What is issued, with the names that the lock file has.
    lock: Issued | None
    field_record: FieldRecord
    where: Where

    def with_waiver(self, notice: Notice) -> Notice:
        """The warning, marked as waived where `waive` names its code."""
        return replace(notice, waived=notice.code in self.waived, reason=self.waived.get(notice.code, ""))

    def __repr__(self) -> str:
        return f"<Inventory {self.name}: {len(self.hosts)} hosts>"
