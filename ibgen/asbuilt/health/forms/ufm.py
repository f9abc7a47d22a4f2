"""UFM's telemetry, as JSON."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache

from ibgen.asbuilt.health.readings import ABSENT, ERRORS, CounterFile, Reading, count_of, counter_named
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where

_OPENING = re.compile(r"\s*[\[{]")
_SPACE = re.compile(r"\s*")


def is_telemetry(text: str) -> bool:
    start = text[:20_000]
    return bool(_OPENING.match(start)) and ('"Infiniband_' in start or '"node_guid"' in start)


def read_telemetry(text: str, name: str) -> CounterFile:
    file = CounterFile(name, "UFM telemetry")
    counters: dict[tuple[str, ...], tuple[list[tuple[str, str]], frozenset[str]]] = {}
    lacking = 0

    def read_port(entry: dict[str, object]) -> None:
        """Called for every object, so that none is kept."""
        nonlocal lacking
        keys = tuple(entry)
        if keys not in counters:
            named = [(key, counter_named(key)) for key in keys if counter_named(key)]
            counters[keys] = named, frozenset(counter for _, counter in named)
        named, known = counters[keys]
        if known.isdisjoint(ERRORS):
            return
        reading = Reading(
            _number(entry, "port_num"), _number(entry, "port_guid"), _number(entry, "node_guid")
        )
        if "port_num" not in entry or not (reading.port_guid or reading.node_guid):
            lacking += 1
            return
        reading.counts = {counter: _number(entry, key) for key, counter in named if entry[key]}
        reading.known, reading.time_s = known, _seconds(_number(entry, "timestamp"))
        file.readings.append(reading)

    # A stream that was saved to a file is one document after another.
    decoder, at = json.JSONDecoder(object_hook=read_port), 0
    try:
        while (space := _SPACE.match(text, at)) and space.end() < len(text):
            at = decoder.raw_decode(text, space.end())[1]
    except (ValueError, RecursionError) as error:
        where = Where(name, getattr(error, "lineno", 0))
        raise refusal(where, "this JSON is cut off or damaged", "Save it again.") from None
    if lacking or not file.readings:
        what = "`node_guid` and `port_num`" if lacking else "error counters"
        hint = "Each port needs `node_guid`, `port_num` and keys such as `Infiniband_LinkDowned_u_Errors`."
        raise refusal(Where(name), f"this telemetry lacks {what}", hint)
    return file


def _number(entry: Mapping[str, object], key: str) -> int:
    value = entry.get(key, 0)
    if type(value) is int:
        return value if 0 <= value < ABSENT else 0
    return count_of(f"{value:.0f}" if isinstance(value, float) else str(value))


@lru_cache(maxsize=16)
def _seconds(stamp: int) -> float:
    """UFM counts microseconds, and other collectors milliseconds or seconds."""
    seconds = float(stamp)
    while seconds > 1e11:
        seconds /= 1000
    return seconds
