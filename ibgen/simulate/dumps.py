"""Read OpenSM's log and the dumps that it writes."""

import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ibgen.model.hardware import LID_LIMIT

NO_ROUTE = 255
NO_ENGINE = "No routing engine able to successfully configure"
_END = r"\{ \S+ Ports:\w+ SystemGUID:\w+ NodeGUID:(\w+) PortGUID:(\w+) .*?\} LID:(\w+) PN:(\w+) \}"
_LINK = re.compile(rf"{_END} {_END} PHY=\S+ LOG=(\w+)")
#: OpenSM dumps its groups just after the subnet is up, and never if it has none.
_GROUPS_WAIT_S = 5
_GROUP = re.compile(rb"mgid=0xff12401b(\w{4})0000:0x00000000ffffffff .* mtu=(\w+) .* rate=(\w+)")
_COMPLAINT = re.compile(
    r"Unrecognized token|Invalid Cached Option|-E- Parsing error|Warning: Cached|Error from"
)


@dataclass(frozen=True)
class Log:
    up: bool
    #: The last engine that configured the switches, or empty.
    engine: str
    errors: tuple[str, ...]
    #: How many lanes the engine says that it needs, where it says.
    lanes: int


@dataclass(frozen=True)
class Discovered:
    #: Each active link from both ends: node GUID and port, then the far node's.
    links: frozenset[tuple[int, int, int, int]]
    #: Base LIDs by port GUID.
    lids: Mapping[int, int]


def log_text(folder: Path) -> str:
    path = folder / "opensm.log"
    return path.read_text("utf-8", "replace") if path.exists() else ""


def read_log(folder: Path) -> Log:
    text = log_text(folder)
    # OpenSM obeys no_fallback, and still logs it as an engine that it cannot set up.
    errors = [line.strip() for line in re.findall(r" 0x01 -> (.*)", text) if "'no_fallback'" not in line]
    engines = re.findall(r"(\S+) tables configured on all switches", text)
    lanes = re.findall(r"Virtual Lanes needed: ([0-9]+)", text)
    return Log(
        up="SUBNET UP" in text,
        engine=engines[-1] if engines else "",
        errors=tuple(dict.fromkeys(errors)),
        lanes=max(map(int, lanes), default=1),
    )


def complaints(output: str) -> list[str]:
    """What OpenSM says on standard output about settings that it ignores."""
    return list(dict.fromkeys(line.strip() for line in output.splitlines() if _COMPLAINT.search(line)))


def read_discovered(folder: Path) -> Discovered:
    links, lids = set(), {}
    for line in _lines(folder / "opensm-subnet.lst"):
        if match := _LINK.match(line.decode("latin-1")):
            node, guid, lid, port, far, far_guid, far_lid, far_port = (int(n, 16) for n in match.groups()[:8])
            lids[guid], lids[far_guid] = lid, far_lid
            if match[9] == "ACT":
                links.add((node, port, far, far_port))
    return Discovered(frozenset(links), {guid: lid for guid, lid in lids.items() if 0 < lid <= LID_LIMIT})


def read_tables(folder: Path) -> dict[int, bytearray]:
    """Each switch's out port for every LID, by its GUID."""
    tables = {}
    table = bytearray()
    for line in _lines(folder / "opensm-lfts.dump"):
        if line.startswith(b"0x"):
            table[int(line[2:6], 16)] = int(line[7:10])
        elif match := re.match(rb"Unicast lids .*? guid (0x\w+)", line):
            table = tables[int(match[1], 16)] = bytearray([NO_ROUTE]) * (LID_LIMIT + 1)
    return tables


def read_groups(folder: Path) -> dict[int, tuple[int, int]]:
    """The codes of each IPoIB broadcast group's MTU and rate, by its partition's key."""
    path, deadline = folder / "opensm-sa.dump", time.monotonic() + _GROUPS_WAIT_S
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    found = map(_GROUP.search, _lines(path))
    return {int(m[1], 16) & 0x7FFF: (int(m[2], 16) & 0x3F, int(m[3], 16) & 0x3F) for m in found if m}


def _lines(path: Path) -> Iterator[bytes]:
    if path.exists():
        with path.open("rb") as file:
            yield from file
