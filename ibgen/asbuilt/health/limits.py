"""How many errors a link may have. docs/link-health.md gives the source of each default."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibgen.asbuilt.health.readings import ERRORS, LINK_DOWNED, SYMBOL_ERRORS, TRAFFIC
from ibgen.diagnostics import Problems, quoted, suggest
from ibgen.model.notices import Where
from ibgen.reading.text import read_text

#: The drops of a host's only link or cage, which a restart of the host would also cause.
LONE_DROPS = "LoneLinkDowned"
SYMBOL_BER = "SymbolBER"
EFFECTIVE_BER = "EffectiveBER"
LIGHT_MARGIN = "LightMargin"

DEFAULTS: Mapping[str, float] = {
    **dict.fromkeys(ERRORS, 10),
    **dict.fromkeys(TRAFFIC, 100),
    "PortXmitWait": 1000,
    LINK_DOWNED: 2,
    LONE_DROPS: 10,
    f"{LINK_DOWNED}.rise": 0,
    f"{LONE_DROPS}.rise": 2,
    "LocalLinkIntegrityErrors.rise": 0,
    "ExcessiveBufferOverrunErrors.rise": 0,
    f"{SYMBOL_ERRORS}.hourly": 120,
    SYMBOL_BER: 5e-12,
    EFFECTIVE_BER: 1e-12,
    LIGHT_MARGIN: 3,
}
_NAMES = [name + suffix for name in (*ERRORS, LONE_DROPS, *TRAFFIC) for suffix in ("", ".rise", ".hourly")]
_NAMES += [SYMBOL_BER, EFFECTIVE_BER, LIGHT_MARGIN]


@dataclass(frozen=True, slots=True)
class Limits:
    """A value above its limit is a fault."""

    values: Mapping[str, float]

    def of_count(self, counter: str, is_rise: bool, hours: float) -> float:
        total = self.values[counter]
        if not is_rise:
            return total
        by_time = self.values.get(f"{counter}.hourly", 0) * hours if hours else 0
        return max(self.values.get(f"{counter}.rise", total), by_time)


def read_limits(path: Path | None, settings: Sequence[str]) -> Limits:
    """The defaults, then the file's lines, then the command line's `NAME=VALUE`."""
    lines = []
    if path:
        lines += [(Where(str(path), n), line) for n, line in enumerate(read_text(path).split("\n"), 1)]
    lines += [(Where("--limit", n), setting) for n, setting in enumerate(settings, 1)]
    by_lower = {name.lower(): name for name in _NAMES}
    values = dict(DEFAULTS)
    problems = Problems()
    for where, line in lines:
        if not (setting := line.partition("#")[0].strip()):
            continue
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            problems.add(where, f"{quoted(setting)} is not a limit", "Write it as `SymbolErrorCounter=10`.")
        elif name.lower() not in by_lower:
            problems.add(where, f"there is no limit {quoted(name)}", suggest(name, _NAMES))
        elif (number := _number(value)) is None:
            hint = "Write 0 or more, as in `10` or `5e-12`, or `off`."
            problems.add(where, f"{quoted(value)} is not a value for {by_lower[name.lower()]}", hint)
        else:
            values[by_lower[name.lower()]] = number
            if math.isinf(number) and "." not in name:
                values.pop(f"{by_lower[name.lower()]}.rise", None)
    problems.raise_any()
    return Limits(values)


def _number(text: str) -> float | None:
    try:
        number = math.inf if text.lower() == "off" else float(text)
    except ValueError:
        return None
    return number if number >= 0 else None
