"""The output of `mlxlink -m -c`, as text or JSON. Both are one `key: value` after another."""

import re
from collections.abc import Iterator, Mapping

from ibgen.asbuilt.health.readings import (
    Command,
    CounterFile,
    Levels,
    Reading,
    SeenModule,
    count_of,
    counter_named,
    error_rate,
)
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted

_SECTIONS = ("Operational Info", "Module Info", "Physical Counters and BER Info")
_PREFIX = re.compile(r"([\w.-]{1,255}):(?: |$)")
_PROMPT = re.compile(r"[\w.-]@([\w.-]+)")
_RUN = re.compile(r"\b(?:mlx|mst)link\s(?:.*\s)?(?:-d|--device)[ =]+(\S+)")
_PORT = re.compile(r"\s(?:-p|--port)[ =]+(\S+)")
#: A loop over adapters prints each one's name, as in `== mlx5_3 ==`.
_ADAPTER_HEADING = re.compile(r"\W*(?:([\w.-]+)[ :]+)?(mlx[0-9]_[0-9]+|ibp[0-9]\w+)\W*")
_JSON_FIELD = re.compile(r'"([^"]{1,80})"\s*:\s*"([^"]*)"')
_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]+)?|inf)"
_LEVELS = re.compile(rf"({_NUMBER}(?:\s*,\s*{_NUMBER})*)\s*(?:\[\s*({_NUMBER})\s*\.\.\s*({_NUMBER})\s*\])?")


def is_mlxlink(text: str) -> bool:
    return any(section in text for section in _SECTIONS)


def read_mlxlink(text: str, name: str) -> CounterFile:
    file = CounterFile(name, "mlxlink")
    ethernet = 0
    if text.count("{") > text.count("}"):
        raise refusal(Where(name, text.count("\n") + 1), "this JSON is cut off", "Save it again.")
    for line, command, fields in _runs(text):
        reading = _reading(fields)
        reading.line, reading.command = line, command
        if fields.get("Physical state", "").startswith("ETH"):
            ethernet += 1
        elif reading.known or reading.module or reading.effective_ber is not None:
            file.readings.append(reading)
        else:
            file.notes.append(f"{Where(name, line)}: mlxlink shows no counters and no module for this port.")
    if ethernet:
        file.notes.append(f"{name}: left out {counted(ethernet, 'Ethernet port')}.")
    if not file.readings:
        what = "is of an Ethernet port" if ethernet else "shows no counters and no module"
        hint = "Save `mlxlink -d DEVICE -m -c` of an InfiniBand port."
        raise refusal(Where(name), f"this output of mlxlink {what}", hint)
    return file


def _runs(text: str) -> Iterator[tuple[int, Command, dict[str, str]]]:
    """Each run's first line, command and fields. A section that comes again starts the next run."""
    lines = text.split("\n")
    first = next(line for line in lines if is_mlxlink(line))
    prefixed = bool(_PREFIX.match(first))
    by_host: dict[str, list[tuple[int, str]]] = {}
    for number, line in enumerate(lines, 1):
        prefix = _PREFIX.match(line) if prefixed else None
        host, rest = (prefix[1], line[prefix.end() :]) if prefix else ("", line)
        by_host.setdefault(host, []).append((number, rest.strip()))
    for host, own in by_host.items():
        start, command = own[0][0], Command(host)
        fields: dict[str, str] = {}
        sections: set[str] = set()
        for number, line in own:
            named = _command(line, host)
            opened = {section for section in _SECTIONS if section in line}
            if named or opened & sections:
                if sections:
                    yield start, command, fields
                start, command, fields, sections = number, named or Command(host), {}, set()
            sections |= opened
            if line.startswith(('"', "{")):
                fields.update((key, value.strip()) for key, value in _JSON_FIELD.findall(line))
            else:
                key, _, value = line.partition(":")
                fields.setdefault(key.strip(), value.strip())
        if sections:
            yield start, command, fields


def _command(line: str, host: str) -> Command | None:
    line = line[:600]
    if run := _RUN.search(line):
        prompt, port = _PROMPT.search(line, 0, run.start()), _PORT.search(line, run.start())
        return Command(prompt[1] if prompt else host, run[1], port[1] if port else "")
    if title := _ADAPTER_HEADING.fullmatch(line):
        return Command(title[1] or host, title[2])
    return None


def _reading(fields: Mapping[str, str]) -> Reading:
    given = {key: value for key, value in fields.items() if value not in ("", "N/A")}
    counts = {counter_named(key): count_of(value) for key, value in given.items() if counter_named(key)}
    module = SeenModule(
        given.get("Vendor Part Number", ""),
        given.get("Vendor Serial Number", ""),
        _levels(given.get("Rx Power Current [dBm]", "")),
        _levels(given.get("Tx Power Current [dBm]", "")),
        _levels(given.get("Temperature [C]", "")),
    )
    return Reading(
        counts={counter: count for counter, count in counts.items() if count},
        known=frozenset(counts),
        symbol_ber=error_rate(given.get("Symbol BER", "")),
        effective_ber=error_rate(given.get("Effective Physical BER", "")),
        module=None if module == SeenModule() else module,
    )


def _levels(text: str) -> Levels:
    """From `-1.2,0.4,0.3,0.1 [-10.4..5]`."""
    match = _LEVELS.match(text)
    if not match:
        return Levels()
    values = tuple(map(float, match[1].split(",")))
    # A module without thresholds gives the same figure twice.
    if match[2] and float(match[2]) < float(match[3]):
        return Levels(values, float(match[2]), float(match[3]))
    return Levels(values)
