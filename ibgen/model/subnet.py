"""Subnet manager settings, partitions and GUIDs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ibgen.model.hardware import Speed
from ibgen.model.notices import Where
from ibgen.model.words import natural

DEFAULT_PREFIX = 0xFE80_0000_0000_0000
DEFAULT_PKEY = 0x7FFF
#: The codes of partitions.conf, by bytes and by Gb/s.
MTU_CODES: Mapping[int, int] = {256: 1, 512: 2, 1024: 3, 2048: 4, 4096: 5}
RATE_CODES: Mapping[int, int] = {10: 3, 20: 6, 40: 7, 56: 12, 100: 16, 200: 17, 400: 21, 800: 23}
#: Stock OpenSM knows no higher rate.
STOCK_TOP_GBPS = 400
_NDR_LANE_GBPS = 100
#: These engines choose each path's virtual lane, and need QoS switched on to do it.
LANE_ENGINES = frozenset({"dfp", "dfp2", "dfsssp"})
#: These rank the switches from a list of roots.
ROOTED_ENGINES = frozenset({"ftree", "updn", "ar_ftree", "ar_updn", "dfp", "dfp2"})


def needs_nvidia(speed: Speed) -> bool:
    """Stock OpenSM is reported to fail on links from NDR on."""
    return speed.gbps >= _NDR_LANE_GBPS * speed.lanes


def guid_text(guid: int) -> str:
    return f"0x{guid:016x}"


def pkey_text(pkey: int) -> str:
    return f"0x{pkey:04x}"


@dataclass(frozen=True, slots=True)
class Ipoib:
    """A partition's broadcast group. A port that cannot carry its MTU or rate cannot join."""

    mtu_bytes: int = 4096
    rate_gbps: int = 10

    def __str__(self) -> str:
        return f"MTU {self.mtu_bytes}, {self.rate_gbps} Gb/s"


@dataclass(frozen=True, kw_only=True)
class Partition:
    """A tenant. Members are host names, including those that are absent or come later."""

    name: str
    pkey: int
    #: Full members.
    nodes: tuple[str, ...]
    #: Full members that serve other tenants too.
    shared: tuple[str, ...] = ()
    #: They reach the full members, but not each other.
    limited: tuple[str, ...] = ()
    #: It may take index 0 on its `nodes`.
    index0: bool = True
    #: The members that hold this key at index 0, which most programs use without asking.
    first_for: frozenset[str] = frozenset()
    ipoib: Ipoib | None = None

    @property
    def members(self) -> tuple[str, ...]:
        return (*self.nodes, *self.shared, *self.limited)


@dataclass(frozen=True, kw_only=True)
class TrafficClass:
    """A service level with a virtual lane of its own."""

    name: str
    sl: int
    vl: int
    weight: int
    high_priority: bool = False
    #: Paths to or from these hosts get this level; failing that, paths in these partitions.
    nodes: tuple[str, ...] = ()
    partitions: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Subnet:
    """The subnet manager's settings for one fabric."""

    flavor: str = "upstream"
    #: The subnet manager runs on a managed switch.
    embedded: bool = False
    prefix: int = DEFAULT_PREFIX
    #: The engines to try, in order. Empty where ibgen chooses from the fabric's shape.
    routing: tuple[str, ...] = ()
    lmc: int = 0
    #: By manager, including those that are absent or come later. The highest is the master.
    priorities: Mapping[str, int] = field(default_factory=dict)
    #: Where the files are on the manager. Empty where ibgen chooses.
    directory: str = ""
    #: Of the default partition.
    ipoib: Ipoib | None = Ipoib()
    partitions: tuple[Partition, ...] = ()
    #: Empty, or in the order written with a class for SL 0 among them.
    qos: tuple[TrafficClass, ...] = ()
    adaptive_routing: bool = False
    sharp: bool = False
    congestion_control: bool = False
    #: More lines for opensm.conf.
    options: Mapping[str, str] = field(default_factory=dict)

    def settings(self) -> dict[str, str]:
        """The settings as text by name, for the lock and for reviews. What is off or empty is left out."""
        found = {
            "flavor": self.flavor,
            "embedded": "on" if self.embedded else "",
            "subnet_prefix": guid_text(self.prefix),
            "routing": ",".join(self.routing),
            "lmc": str(self.lmc or ""),
            "directory": self.directory,
            "ipoib": str(self.ipoib or ""),
            "adaptive_routing": "on" if self.adaptive_routing else "",
            "sharp": "on" if self.sharp else "",
            "congestion_control": "on" if self.congestion_control else "",
            **{f"priorities.{name}": str(priority) for name, priority in self.priorities.items()},
            **{f"options.{key}": value for key, value in self.options.items()},
        }
        for partition in self.partitions:
            prefix = f"partitions.{partition.name}"
            found[f"{prefix}.pkey"] = pkey_text(partition.pkey)
            found[f"{prefix}.nodes"] = _names(partition.nodes)
            found[f"{prefix}.shared"] = _names(partition.shared)
            found[f"{prefix}.limited"] = _names(partition.limited)
            found[f"{prefix}.not_index0"] = _names(tuple(set(partition.nodes) - partition.first_for))
            found[f"{prefix}.ipoib"] = str(partition.ipoib or "")
        for level in self.qos:
            priority = "high" if level.high_priority else "low"
            found[f"qos.{level.name}"] = f"SL {level.sl}, VL {level.vl}, weight {level.weight}, {priority}"
            found[f"qos.{level.name}.nodes"] = _names(level.nodes)
            found[f"qos.{level.name}.partitions"] = _names(level.partitions)
        return {key: value for key, value in found.items() if value}


def _names(names: tuple[str, ...]) -> str:
    return " ".join(sorted(names, key=natural))


@dataclass(frozen=True, slots=True)
class GuidRow:
    """One row of the GUID sheet: a host's port GUID, or a switch's node GUID."""

    device: str
    #: Empty for a switch.
    port: str
    guid: int
    #: From 1; 0 where the device has no planes.
    plane: int = 0
    where: Where = field(default=Where(""), compare=False)
    #: The GUID's cell, such as `C7`.
    cell: str = field(default="", compare=False)


@dataclass(frozen=True)
class Guids:
    """The GUIDs known so far. In a Plan, rows name devices and ports as the outputs do."""

    rows: tuple[GuidRow, ...] = ()
    #: The line that names the sheet, if there is no such file yet.
    absent_at: Where | None = None

    def __bool__(self) -> bool:
        return bool(self.rows)

    def planes(self, device: str, port: str = "") -> Mapping[int, int]:
        """The GUIDs of a switch, or of a host's port, by plane. Empty where none is known."""
        return self._index.get((device, port), {})

    def of(self, device: str, port: str = "") -> tuple[int, ...]:
        """The distinct GUIDs of a switch or of a host's port, in the order of the planes."""
        by_plane = self.planes(device, port)
        return tuple(dict.fromkeys(by_plane.values())) if by_plane else ()

    @cached_property
    def _index(self) -> Mapping[tuple[str, str], Mapping[int, int]]:
        index: dict[tuple[str, str], dict[int, int]] = {}
        for row in sorted(self.rows, key=lambda row: row.plane):
            index.setdefault((row.device, row.port), {})[row.plane] = row.guid
        return index
