"""What a counter, error-rate or optics file says of each port, before it is tied to a link."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from ibgen.model.notices import Where
from ibgen.reading.tables import heading

SYMBOL_ERRORS = "SymbolErrorCounter"
LINK_DOWNED = "LinkDownedCounter"
#: The counters that blame the link itself, each with its other spellings.
ERRORS = {
    SYMBOL_ERRORS: ("SymbolErrors", "SymbolErr"),
    "LinkErrorRecoveryCounter": ("LinkRecovers",),
    LINK_DOWNED: ("LinkDowned", "LinkDownCounter"),
    "PortRcvErrors": ("RcvErrors",),
    "LocalLinkIntegrityErrors": ("LinkIntegrityErrors",),
    "ExcessiveBufferOverrunErrors": ("ExcBufOverrunErrors", "ExcessiveBufferErrors"),
}
#: These come from congestion, routing, partitions, or a fault further back on a packet's way.
TRAFFIC = {
    "PortXmitWait": ("XmitWait",),
    "PortXmitDiscards": ("PortXmitDiscard", "XmtDiscards"),
    "PortRcvSwitchRelayErrors": ("RcvSwRelayErrors",),
    "PortRcvRemotePhysicalErrors": ("RcvRemotePhysErrors",),
    "PortXmitConstraintErrors": ("XmtConstraintErrors",),
    "PortRcvConstraintErrors": ("RcvConstraintErrors",),
    "VL15Dropped": (),
}
COUNTERS = frozenset((*ERRORS, *TRAFFIC))

_BY_TITLE = {heading(title): name for name, others in (ERRORS | TRAFFIC).items() for title in (name, *others)}
_BITS = {
    "LinkErrorRecoveryCounter": 8,
    LINK_DOWNED: 8,
    "LocalLinkIntegrityErrors": 4,
    "ExcessiveBufferOverrunErrors": 4,
}
#: ibdiagnet prints a counter that a port lacks as -1 or -2 in 64 bits.
ABSENT = 2**64 - 2
_COUNT = re.compile(r"0[xX][0-9a-fA-F]{1,16}|[0-9]{1,20}")
#: The tools print 1.5E-254 for a rate with no error behind it.
_NO_ERRORS = 1e-200


class Levels(NamedTuple):
    """A module's readings, one a lane, and the range that the module itself allows."""

    values: tuple[float, ...] = ()
    low: float = float("-inf")
    high: float = float("inf")


@dataclass(slots=True)
class SeenModule:
    """What sits in a cage. Whatever is not known is empty."""

    part: str = ""
    serial: str = ""
    rx_dbm: Levels = field(default_factory=Levels)
    tx_dbm: Levels = field(default_factory=Levels)
    temperature_c: Levels = field(default_factory=Levels)


class Command(NamedTuple):
    """What a prompt and mlxlink's command line tell of the port. The output itself tells nothing."""

    host: str = ""
    device: str = ""
    port: str = ""


@dataclass(slots=True)
class Reading:
    """One port, known by its IB number with a GUID or a LID, or else by `command`."""

    port: int = 0
    port_guid: int = 0
    node_guid: int = 0
    lid: int = 0
    description: str = ""
    command: Command | None = None
    line: int = 0
    #: The counters above zero, of those in `known`.
    counts: dict[str, int] = field(default_factory=dict)
    known: frozenset[str] = frozenset()
    #: How far counters rose while the tool ran.
    rises: dict[str, int] | None = None
    symbol_ber: float | None = None
    effective_ber: float | None = None
    module: SeenModule | None = None
    #: Seconds since 1970, or 0.
    time_s: float = 0


@dataclass(slots=True)
class CounterFile:
    name: str
    form: str
    readings: list[Reading] = field(default_factory=list)
    #: For a whole sweep that lists only what is above zero: the counters that it read on every port.
    swept: frozenset[str] = frozenset()
    nodes_swept: int = 0
    notes: list[str] = field(default_factory=list)

    def note_unread(self, lines: list[int]) -> None:
        if lines:
            more = f" and {len(lines) - 1:,} more" if len(lines) > 1 else ""
            self.notes.append(
                f"{Where(self.name, lines[0])}: this line{more} could not be read, so errors may be missed."
            )


@lru_cache(maxsize=4096)
def counter_named(title: str) -> str:
    """The counter that a tool's title stands for, or empty."""
    plain = heading(title.removeprefix("Infiniband_").partition("_u_")[0])
    return _BY_TITLE.get(plain.removesuffix("extended").removesuffix("ext"), "")


def count_of(text: str) -> int:
    """A decimal or 0x count. `N/A` and the like are 0."""
    if not _COUNT.fullmatch(text):
        return 0
    count = int(text, 16 if text[:2] in ("0x", "0X") else 10)
    return count if count < ABSENT else 0


def error_rate(text: str) -> float | None:
    try:
        rate = float(text)
    except ValueError:
        return None
    if not 0 <= rate <= 1:
        return None
    return rate if rate > _NO_ERRORS else 0


def is_saturated(counter: str, count: int) -> bool:
    """A counter stops at its highest value."""
    return count in (2 ** _BITS.get(counter, 16) - 1, 2**32 - 1)
