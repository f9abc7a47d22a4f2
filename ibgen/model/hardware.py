"""What the catalog knows about hardware."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Final, NamedTuple

from ibgen.model.kinds import Face, Medium
from ibgen.model.labels import LabelStock

#: Media whose cables end in their own plugs, and media that need a module at each end.
FIXED_MEDIA: tuple[Medium, ...] = ("dac", "acc", "aoc")
OPTICAL_MEDIA: tuple[Medium, ...] = ("multimode", "single-mode")
#: The medium and the part of a link that exists but whose cable nobody has recorded.
UNKNOWN: Final = "unknown"
#: By airflow, the side of the rack that a switch's ports must face for it to draw from the cold aisle.
COOL_FACES: Mapping[str, Face] = {"p2c": "rear", "c2p": "front"}
#: Unicast LIDs in one subnet. Every switch and every host port needs at least one.
LID_LIMIT = 49_151


@dataclass(frozen=True, slots=True)
class Speed:
    """A link rate. HDR100 has 2 lanes of generation HDR."""

    name: str
    gbps: int
    lanes: int
    generation: str

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, slots=True)
class CageType:
    """A kind of socket, and the plug shells that fit it."""

    name: str
    title: str
    ports: int
    shells: tuple[str, ...]
    #: Those of `shells` in which any part is a fallback.
    fallback_shells: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash(self.name)


@dataclass(frozen=True, kw_only=True)
class Entry:
    """What every catalog entry has. `note` says what is assumed."""

    name: str
    title: str
    assumed: bool = False
    note: str = ""
    #: It is chosen only where it is named, or where no other entry serves.
    fallback: bool = False


class Socket(NamedTuple):
    """A switch port by place, each part from 1. `half` is 0 unless the port is split."""

    cage: int
    port: int
    half: int = 0

    def spelled(self, pattern: str, letter: str) -> str:
        text = pattern.format(cage=self.cage, port=self.port, letter=letter)
        return f"{text}/{self.half}" if self.half else text


class ManagementPort(NamedTuple):
    """An InfiniBand port for a subnet manager, in a cage of its own that is like the data cages."""

    label: str
    speeds: tuple[Speed, ...]


@dataclass(frozen=True, kw_only=True)
class SwitchModel(Entry):
    """A switch. Cages and ports are those of one switch; size and power are those of the chassis."""

    units: int
    cage_type: CageType
    cages: int
    #: Best first. A port carries one link of `speeds`, or two of `split_speeds`.
    speeds: tuple[Speed, ...]
    split_speeds: tuple[Speed, ...] = ()
    #: Those of `speeds` for which it is a fallback.
    fallback_speeds: tuple[Speed, ...] = ()
    management_port: ManagementPort | None = None
    #: One letter for each switch of the chassis.
    letters: tuple[str, ...] = ("",)
    #: How many switches the subnet manager sees for each one.
    planes: int = 1
    #: Whether it has a SHARP aggregation node, which takes a LID and the port after the last.
    sharp: bool = False
    cage_pattern: str = "{cage}"
    port_pattern: str = "{cage}"
    #: The port's name in the switch's own CLI.
    cli_pattern: str = "1/{cage}"
    #: `mlnx-os`, `nvos` or `unmanaged`.
    system: str = "unmanaged"
    #: The CLI words that split one port.
    split_command: str = ""
    #: The most nodes that its own subnet manager serves; 0 where it has none.
    embedded_sm_nodes: int = 0
    #: The model as node descriptions and topology files spell it, and its PCI device id.
    system_type: str = ""
    device_id: int = 0
    #: Rows of cages on the face. Cages are numbered down each column, then to the right.
    face_rows: int = 2
    #: Modules sit upside down in the even cages, so their ports come in the opposite order.
    even_cages_reversed: bool = False
    #: Part numbers by airflow (`p2c`, `c2p`); the first is the default.
    parts: Mapping[str, str]
    power_typical_w: float
    #: Includes the modules in its cages.
    power_max_w: float

    @property
    def ports(self) -> int:
        return self.cages * self.cage_type.ports

    @property
    def managed(self) -> bool:
        return self.system != "unmanaged"

    @cached_property
    def whole_speeds(self) -> frozenset[str]:
        return frozenset(speed.name for speed in self.speeds)

    @property
    def management_socket(self) -> Socket | None:
        """It counts as the first port of a cage after the last. Its real IB number is not known."""
        return Socket(self.cages + 1, 1) if self.management_port else None

    def sockets(self, cage: int, split: bool = False) -> tuple[Socket, ...]:
        """The ports of one cage, in order."""
        return _sockets(cage, self.cage_type.ports, split)

    def cage_label(self, cage: int, letter: str = "") -> str:
        return self._spelled(Socket(cage, 1), self.cage_pattern, letter)

    def port_label(self, socket: Socket, letter: str = "") -> str:
        return self._spelled(socket, self.port_pattern, letter)

    def cli_name(self, socket: Socket, letter: str = "") -> str:
        return self._spelled(socket, self.cli_pattern, letter)

    def _spelled(self, socket: Socket, pattern: str, letter: str) -> str:
        if socket.cage > self.cages and self.management_port:
            return self.management_port.label
        return _spelled(socket, pattern, letter)

    def ib_port(self, socket: Socket, split_mode: bool) -> int:
        """The number that the subnet manager sees. Split mode renumbers the whole switch."""
        whole = (socket.cage - 1) * self.cage_type.ports + socket.port
        if not split_mode:
            return whole
        return 2 * whole if socket.half == 2 else 2 * whole - 1

    def socket_at(self, ib_port: int, split_mode: bool) -> Socket | None:
        """The reverse of `ib_port`. A first half has the number of its whole port, and is given as that."""
        whole, second = divmod(ib_port - 1, 2) if split_mode else (ib_port - 1, 0)
        cage, port = divmod(whole, self.cage_type.ports)
        return Socket(cage + 1, port + 1, 2 * second) if 0 <= whole < self.ports else None


# Thousands of switches have the same few ports, so each is made once.
_spelled = lru_cache(maxsize=4096)(Socket.spelled)


@lru_cache(maxsize=4096)
def _sockets(cage: int, ports: int, split: bool) -> tuple[Socket, ...]:
    halves = (1, 2) if split else (0,)
    return tuple(Socket(cage, port, half) for port in range(1, ports + 1) for half in halves)


@dataclass(frozen=True, slots=True, kw_only=True)
class HostPort:
    """An InfiniBand port of a host. Text that is not known is empty."""

    label: str
    cage: str
    cage_type: CageType
    #: Which port of its cage, from 1.
    cage_port: int = 1
    speeds: tuple[Speed, ...]
    hca: str = ""
    ib_port: int = 1
    pci: str = ""
    netdev: str = ""
    numa: int | None = None
    gpu: int | None = None


@dataclass(frozen=True, slots=True)
class OwnRack:
    """The rack that a model comes in, and the lowest unit of each of its slots."""

    units: int
    power_kw: float
    slots: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class NodeModel(Entry):
    """A host. Compute port n is rail n."""

    units: int
    power_w: float
    gpus: int = 0
    face: Face = "rear"
    compute: tuple[HostPort, ...] = ()
    storage: tuple[HostPort, ...] = ()
    own_rack: OwnRack | None = None
    #: The inventory supplies its adapters.
    generic: bool = False
    #: Each port is a slot, and the inventory may put another adapter in it.
    slotted: bool = False

    @property
    def all_ports(self) -> tuple[HostPort, ...]:
        return self.compute + self.storage

    @cached_property
    def cage_types(self) -> Mapping[str, CageType]:
        """By the cage's label."""
        return {port.cage: port.cage_type for port in self.all_ports}


@dataclass(frozen=True, kw_only=True)
class Adapter(Entry):
    """A card. Each of its ports has a cage and an RDMA device of its own."""

    part: str
    cage_type: CageType
    speeds: tuple[Speed, ...]
    ports: int = 1


@dataclass(frozen=True, slots=True)
class Stocked:
    """One length of a cable, fiber or trunk that can be ordered."""

    length_m: float
    part: str
    assumed: bool = False
    grade: str = ""


@dataclass(frozen=True, kw_only=True)
class CableFamily(Entry):
    """Something that is stocked by length. A splitter's size is that of its legs together."""

    diameter_mm: float
    weight_g_per_m: float


@dataclass(frozen=True, kw_only=True)
class FixedCable(CableFamily):
    """A copper or active optical cable: one head, and one tail for each leg."""

    medium: Medium
    head: str
    tail: str
    legs: int
    links_per_leg: int
    #: How many ports of its cage the head serves, from the first. None for all of them.
    head_ports: int | None = None
    speeds: tuple[Speed, ...]
    #: Those of `speeds` for which it is a fallback.
    fallback_speeds: tuple[Speed, ...] = ()
    head_power_w: float
    tail_power_w: float
    lengths: tuple[Stocked, ...]


@dataclass(frozen=True, kw_only=True)
class Module(Entry):
    """A transceiver. Its name is its part number."""

    medium: Medium
    shell: str
    ports: int
    speeds: tuple[Speed, ...]
    connector: str
    polish: str
    #: By fiber grade.
    reach_m: Mapping[str, float]
    loss_budget_db: float
    power_typical_w: float
    power_max_w: float


@dataclass(frozen=True, kw_only=True)
class Fiber(CableFamily):
    """A passive cord or splitter, or a trunk with several connectors at each end."""

    medium: Medium
    connector: str
    polish: str
    polarity: str
    gender: str
    legs: int = 1
    connectors: int = 1
    #: The longest that a whole path may be if this is in it.
    path_max_m: float | None = None
    lengths: tuple[Stocked, ...]


@dataclass(frozen=True, kw_only=True)
class PanelModel(Entry):
    """A panel of pass-through adapters, numbered along each row from the top left."""

    part: str
    units: int
    positions: int
    face_rows: int
    connector: str
    #: `opposed` (key up to key down) or `aligned` (key up to key up).
    keys: str
    loss_db: float


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """All known hardware. Keys are in lower case, and the order is the order of preference."""

    speeds: Mapping[str, Speed]
    shells: Mapping[str, str]
    cage_types: Mapping[str, CageType]
    #: Fiber loss in dB/km by grade.
    grades: Mapping[str, float]
    switches: Mapping[str, SwitchModel]
    nodes: Mapping[str, NodeModel]
    adapters: Mapping[str, Adapter]
    cables: Mapping[str, FixedCable]
    modules: Mapping[str, Module]
    fibers: Mapping[str, Fiber]
    trunks: Mapping[str, Fiber]
    panels: Mapping[str, PanelModel]
    label_stock: Mapping[str, LabelStock]
    #: Models that people mistake for InfiniBand hardware, and why they are not.
    refused: Mapping[str, str]
    #: By part number in lower case.
    prices: Mapping[str, float]
    #: What the maker takes orders by, for parts that go by an older name. By that name in lower case.
    ordering_numbers: Mapping[str, str] = field(default_factory=dict)

    @property
    def cable_families(self) -> list[FixedCable | Fiber]:
        """Everything that is stocked by length."""
        return [*self.cables.values(), *self.fibers.values(), *self.trunks.values()]

    def part_numbers(self) -> Iterator[tuple[str, str, str]]:
        """Everything that a plan can order: its section, its entry's key and its number."""
        yield from (("switches", key, part) for key, m in self.switches.items() for part in m.parts.values())
        yield from (("modules", key, module.name) for key, module in self.modules.items())
        yield from (("panels", key, panel.part) for key, panel in self.panels.items())
        stocked: dict[str, Mapping[str, FixedCable | Fiber]]
        stocked = {"cables": self.cables, "fibers": self.fibers, "trunks": self.trunks}
        for section, entries in stocked.items():
            yield from ((section, key, s.part) for key, entry in entries.items() for s in entry.lengths)
