"""The output of `ibqueryerrors` and `perfquery`."""

import re

from ibgen.asbuilt.health.readings import COUNTERS, ERRORS, CounterFile, Reading, count_of, counter_named
from ibgen.diagnostics import quoted, refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed

_NODE = re.compile(r'Errors for (0x[0-9a-fA-F]{1,16} )?"(.*)"')
_PORT = re.compile(r"GUID 0x([0-9a-fA-F]{1,16}) port ([0-9]{1,3}|ALL):")
_COUNT = re.compile(r"\[(\w+) == ([0-9]{1,20})[] ]")
_SUMMARY = re.compile(r"## Summary: ([0-9]{1,9}) nodes checked, ([0-9]{1,9}) bad")
_FAILURES = re.compile(r"##\s+([1-9][0-9]{0,8}) PMA query failures")
_THRESHOLD = re.compile(r"\[(\w+) = [1-9]")
#: `ibqueryerrors -r` adds a line that looks like one of iblinkinfo's.
_PORT_LINES = re.compile(r'(?:GUID 0x\w+ port |Link info:|Errors for [0"]).*')

#: pdsh puts the host's name before each line.
_HOST = r"(?:([\w.-]{1,255}): )?\s*"
_HEADING = re.compile(rf"{_HOST}# Port (?:extended )?counters: Lid ([0-9]{{1,5}}) port ([0-9]{{1,3}})\b")
_FIELD = re.compile(rf"{_HOST}(\w+):\.+([0-9]{{1,20}})\s*$")
#: perfquery's number for the sum of all ports.
_ALL_PORTS = 255


def is_ibqueryerrors(text: str) -> bool:
    return " nodes checked, " in text or ("GUID 0x" in text and bool(_PORT.search(text)))


def without_ibqueryerrors_ports(text: str) -> str:
    return _PORT_LINES.sub("", text) if is_ibqueryerrors(text) else text


def read_ibqueryerrors(text: str, name: str) -> CounterFile:
    if "Data Counters for " in text:
        raise refusal(Where(name), "these are data counters, without errors", "Leave out `--counters`.")
    file = CounterFile(name, "ibqueryerrors")
    suppressed = re.findall("## Suppressed:(.*)", text)
    known = COUNTERS - {counter_named(title) for titles in suppressed for title in titles.split()}
    description, is_switch = "", False
    unread = []
    # The summary that ends the last sweep, and the errors that a node gives only as a sum.
    whole = False
    sums: dict[int, tuple[int, set[str]]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if port := _PORT.search(line):
            guid, whole = int(port[1], 16), False
            found = _COUNT.findall(line)
            counts = {counter: int(count) for title, count in found if (counter := counter_named(title))}
            if not found or len(found) != line.count("["):
                unread.append(number)
            if port[2] == "ALL":
                sums[guid] = number, counts.keys() & ERRORS
                continue
            sums.pop(guid, None)
            reading = Reading(int(port[2]), description=description, line=number, counts=counts, known=known)
            if is_switch:
                reading.node_guid = guid
            else:
                reading.port_guid = guid
            file.readings.append(reading)
        elif node := _NODE.search(line):
            description, is_switch, whole = node[2], bool(node[1]), False
        elif summary := _SUMMARY.search(line):
            file.nodes_swept, whole = file.nodes_swept + int(summary[1]), True
        elif " == " in line or "GUID 0x" in line:
            unread.append(number)
    file.note_unread(unread + [line for line, errors in sums.values() if errors])
    file.notes += _doubts(text, name, known, whole)
    if whole and not file.nodes_swept:
        raise refusal(Where(name), "ibqueryerrors checked no node", "Run it again, as root on a linked host.")
    if whole:
        file.swept = known
    return file


def _doubts(text: str, name: str, known: frozenset[str], whole: bool) -> list[str]:
    notes = []
    if not whole:
        notes.append(f"{name}: it does not end with its summary, so it may be cut off and miss errors.")
    if failed := sum(map(int, _FAILURES.findall(text))):
        queries = counted(failed, "query", "queries")
        notes.append(f"{name}: {queries} failed, so some ports were not checked.")
    if left_out := [counter for counter in ERRORS if counter not in known]:
        notes.append(f"{name}: it was told to leave out {listed(left_out)}.")
    if raised := [title for title in _THRESHOLD.findall(text) if counter_named(title) in ERRORS]:
        notes.append(f"{name}: it hides counts of {listed(raised, 3)} up to its own thresholds.")
    return notes


def is_perfquery(text: str) -> bool:
    return "# Port extended counters: " in text or "# Port counters: " in text


def read_perfquery(text: str, name: str) -> CounterFile:
    file = CounterFile(name, "perfquery")
    fields: list[tuple[Reading, dict[str, int]]] = []
    open_on: dict[str | None, dict[str, int]] = {}
    unread = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := _FIELD.match(line):
            if counter := counter_named(match[2]):
                open_on.get(match[1], {})[counter] = count_of(match[3])
        elif match := _HEADING.match(line):
            open_on[match[1]] = {}
            fields.append((Reading(int(match[3]), lid=int(match[2]), line=number), open_on[match[1]]))
        elif "# Port " in line and " counters: " in line:
            hint = "Run `perfquery -x LID PORT`, or `ibqueryerrors` for the whole fabric."
            raise refusal(Where(name, number), f"{quoted(line.strip())} names no LID and port", hint)
        elif ":..." in line and counter_named(line.rpartition(":...")[0].rpartition(" ")[2]):
            unread.append(number)
    for reading, counts in fields:
        if reading.port != _ALL_PORTS and not counts.keys().isdisjoint(ERRORS):
            reading.known = frozenset(counts)
            reading.counts = {counter: count for counter, count in counts.items() if count}
            file.readings.append(reading)
            if not counts.keys() >= ERRORS.keys():
                unread.append(reading.line)
    if not file.readings:
        hint = "Run `perfquery -x LID PORT` without `-a`. On older hardware, leave out `-x`."
        raise refusal(Where(name), "this output of perfquery has no error counters of a single port", hint)
    file.note_unread(sorted(unread))
    return file
