"""`ibdiagnet2.pm`, `ibdiagnet2.net_dump_ext`, and the counters and cables of `ibdiagnet2.db_csv`."""

import csv
import re
from collections.abc import Iterator, Sequence

from ibgen.asbuilt.health.readings import (
    ERRORS,
    SYMBOL_ERRORS,
    CounterFile,
    Reading,
    SeenModule,
    count_of,
    counter_named,
    error_rate,
)
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.reading.tables import heading

#: A file's first port or column titles come within this many characters.
_START = 20_000
_PM_PORT = re.compile(r"Port=([0-9]{1,3})\s+Lid=\w+\s+GUID=0x([0-9a-fA-F]{1,16})\s+Device=")
_PM_TITLE = re.compile(r"\n\s*(\w+)=(?:0x|[0-9])")
_EXT_TITLES = re.compile(r"^[ \t#]*Ty[ \t]*:.*Raw BER.*", re.MULTILINE)
_GUID = re.compile(r"0[xX][0-9a-fA-F]{1,16}")
_SECTIONS = ("PM_INFO", "PM_DELTA", "CABLE_INFO")


def is_pm(text: str) -> bool:
    return bool(_PM_PORT.search(text, 0, _START))


def read_pm(text: str, name: str) -> CounterFile:
    """The file has millions of lines, so one pattern picks out the few counts that are not zero."""
    file = CounterFile(name, "ibdiagnet2.pm")
    ports = list(_PM_PORT.finditer(text))
    ends = [*(port.start() for port in ports[1:]), len(text)]
    # Switches and adapters of different models list different counters.
    models: dict[str, tuple[frozenset[str], re.Pattern[str]]] = {}
    for port, end in zip(ports, ends, strict=True):
        model = text[port.end() : port.end() + 8].partition(" ")[0]
        if model not in models or not models[model][0]:
            titles = [title for title in _PM_TITLE.findall(text, port.end(), end) if counter_named(title)]
            above_zero = re.compile(rf"\n[ \t]*({'|'.join(titles)})=(0x0*[1-9a-fA-F]\w*|[1-9][0-9]*)")
            models[model] = frozenset(map(counter_named, titles)), above_zero
        known, above_zero = models[model]
        reading = Reading(int(port[1]), int(port[2], 16), known=known)
        for title, count in above_zero.findall(text, port.end(), end):
            _keep(reading.counts, counter_named(title), count_of(count))
        file.readings.append(reading)
    if not any(known & ERRORS.keys() for known, _ in models.values()):
        raise refusal(Where(name), "the file is cut off before its first error counter", "Copy it again.")
    if text.count("Port=") > len(ports) or not text.endswith("\n"):
        file.notes.append(f"{name}: it is cut off or damaged, so errors may be missed.")
    return file


def is_net_dump_ext(text: str) -> bool:
    return bool(_EXT_TITLES.search(text, 0, _START))


def read_net_dump_ext(text: str, name: str) -> CounterFile:
    file = CounterFile(name, "ibdiagnet2.net_dump_ext")
    header = _EXT_TITLES.search(text)
    assert header
    header_line = text.count("\n", 0, header.start()) + 1
    titles = [heading(title) for title in header[0].strip(" \t#").split(":")]
    wanted = ("ty", "ib", "guid", "effectiveber", "symbolber", "symbolerr", "nodedesc")
    if not set(wanted) <= set(titles):
        hint = "It needs Ty, #IB, GUID, Effective BER, Symbol BER, Symbol Err and Node Desc."
        raise refusal(Where(name, header_line), "the file lacks a column", hint)
    kind, port, guid, effective, symbol, errors, description = map(titles.index, wanted)
    counted = frozenset([SYMBOL_ERRORS])
    unread = []
    for number, line in enumerate(text[header.end() :].split("\n"), header_line):
        cells = line.split(":", len(titles) - 1)
        if len(cells) == len(titles) and _GUID.fullmatch(cells[guid].strip()):
            reading = Reading(count_of(cells[port].strip()), node_guid=int(cells[guid], 16), line=number)
            reading.description = cells[description].strip(' "')
            reading.effective_ber = error_rate(cells[effective])
            reading.symbol_ber = error_rate(cells[symbol])
            if (count := cells[errors].strip()).isdigit():
                reading.known = counted
                _keep(reading.counts, SYMBOL_ERRORS, count_of(count))
            file.readings.append(reading)
        elif line.strip() and not line.lstrip().startswith("#") and cells[kind].strip() != "Ty":
            unread.append(number)
    if not file.readings:
        raise refusal(Where(name, header_line), "no port follows the column titles", "Copy the file again.")
    file.note_unread(unread)
    return file


def has_counter_sections(text: str) -> bool:
    return "START_" in text and any(f"START_{section}" in text for section in _SECTIONS)


def read_counter_sections(text: str, name: str) -> CounterFile:
    file = CounterFile(name, "ibdiagnet's counters and modules")
    for section in _SECTIONS:
        columns: list[tuple[int, str]] = []
        known: frozenset[str] = frozenset()
        for reading, titles, cells in port_rows(text, section, file):
            if section == "CABLE_INFO":
                part, serial = (_cell(titles, cells, title) for title in ("pn", "sn"))
                reading.module = SeenModule(part, serial)
            else:
                if not columns:
                    columns = [(n, counter_named(t)) for n, t in enumerate(titles) if counter_named(t)]
                    known = frozenset(counter for _, counter in columns)
                counts: dict[str, int] = {}
                for column, counter in columns:
                    if cells[column] != "0":
                        _keep(counts, counter, count_of(cells[column].strip()))
                if section == "PM_DELTA":
                    reading.rises = counts
                else:
                    reading.counts, reading.known = counts, known
            file.readings.append(reading)
    return file


def port_rows(text: str, section: str, file: CounterFile) -> Iterator[tuple[Reading, list[str], list[str]]]:
    """Each port of a db_csv section, with the section's titles and its cells."""
    # A terminal pads lines with spaces, and a spreadsheet with commas.
    opening = re.search(rf"START_{section}[ \t,]*$", text, re.MULTILINE)
    if not opening:
        return
    start = opening.start()
    end = text.find(f"END_{section}", start)
    first = text.count("\n", 0, start) + 1
    if end < 0:
        file.notes.append(f"{Where(file.name, first)}: {section} is cut off, so errors may be missed.")
    titles: list[str] = []
    node_guid = port = 0
    unread = []
    for number, line in enumerate(text[start : end if end > 0 else None].split("\n")[1:], first + 1):
        if not line.strip(" \t,") or line.lstrip().startswith("#"):
            continue
        cells = next(csv.reader([line[:100_000]])) if '"' in line else line.split(",")
        if not titles:
            titles = [heading(cell) for cell in cells]
            port_title = "portnumber" if "portnumber" in titles else "portnum"
            if "nodeguid" not in titles or port_title not in titles:
                message = f"the {section} section has no columns for a node's GUID and a port"
                raise refusal(Where(file.name, number), message, "Use the file as ibdiagnet wrote it.")
            node_guid, port = titles.index("nodeguid"), titles.index(port_title)
        elif len(cells) >= len(titles) and _GUID.fullmatch(cells[node_guid].strip()):
            reading = Reading(count_of(cells[port].strip()), node_guid=int(cells[node_guid], 16), line=number)
            yield reading, titles, cells
        else:
            unread.append(number)
    file.note_unread(unread)


def _cell(titles: Sequence[str], cells: Sequence[str], title: str) -> str:
    text = cells[titles.index(title)].strip() if title in titles else ""
    return "" if text in ("N/A", "NA") else text


def _keep(counts: dict[str, int], counter: str, count: int) -> None:
    """A port may give a counter twice, in a short form that saturates and in an extended one."""
    if count > counts.get(counter, 0):
        counts[counter] = count
