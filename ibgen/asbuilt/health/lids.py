"""Which port has which LID, from the dumps. Only perfquery and mlxlink need to know."""

import re
from collections.abc import Iterable, Iterator

from ibgen.asbuilt.health.forms.ibdiagnet import port_rows
from ibgen.asbuilt.health.readings import CounterFile, count_of
from ibgen.model.grouping import grouped

_GUID = "[0-9a-fA-F]{1,16}"
#: Each gives a LID, and a switch's GUID or an adapter's port GUID.
_DECIMAL = (
    rf'"S-(?P<guid>{_GUID})"[^#\n]*#\s*(?:lid [0-9]+ lmc [0-9]+ )?".*"[a-z0 ]* lid (?P<lid>[0-9]{{1,5}})',
    rf'"H-{_GUID}"[^#\n]*\((?P<guid>{_GUID})\)[^#(\n]*#\s*".*" lid (?P<lid>[0-9]{{1,5}})',
    rf"\b(?:SW|CA) +(?P<lid>[0-9]{{1,5}}) +[0-9]+ +0x(?P<guid>{_GUID})",
    rf'0x(?P<guid>{_GUID}) +(?:".*?" +)?(?P<lid>[0-9]{{1,5}}) +\S+\[',
    rf"Switch: 0x(?P<guid>{_GUID}) .*\n\s*(?P<lid>[0-9]{{1,5}}) +\S+\[",
)
_LST = re.compile(rf"PortGUID:({_GUID}) .*?\}} +LID:([0-9a-fA-F]{{1,4}}) ")
#: Above it are multicast LIDs, and 65535, which a port shows until it is given one.
_LAST_LID = 0xBFFF


def guids_by_lid(dumps: Iterable[tuple[str, str]]) -> dict[int, set[int]]:
    """From each dump's name and text. Every subnet numbers its ports anew, so a LID may have several."""
    found = grouped(pair for name, text in dumps for pair in _pairs(name, text))
    return {lid: set(guids) for lid, guids in found.items() if 0 < lid <= _LAST_LID}


def _pairs(name: str, text: str) -> Iterator[tuple[int, int]]:
    for pattern in _DECIMAL:
        for match in re.finditer(pattern, text):
            yield int(match["lid"]), int(match["guid"], 16)
    for guid, lid in _LST.findall(text):
        yield int(lid, 16), int(guid, 16)
    for _, titles, cells in port_rows(text, "PORTS", CounterFile(name, "")):
        if "lid" in titles and "portguid" in titles:
            lid, guid = (count_of(cells[titles.index(title)].strip()) for title in ("lid", "portguid"))
            yield lid, guid
