"""Find the columns of a point-to-point sheet from their titles."""

import re
from collections.abc import Mapping
from math import inf

from ibgen.diagnostics import Problems, quoted
from ibgen.model.grouping import grouped
from ibgen.model.words import listed
from ibgen.reading.tables import Row, column_letter, heading

SIDES = ("a", "b")
END_WORDS = {"a": "start", "b": "end"}
#: What `--column` can set.
ROLES = (*(f"{side}-{what}" for side in SIDES for what in ("device", "port", "slot", "rack", "u")), "speed")
_REQUIRED = ("a-device", "a-port", "b-device", "b-port")

_SIDE_WORDS = {
    "a": "a|aend|enda|aside|sidea|start|src|source|from|local|near|left",
    "b": "[bz]|[bz]end|end[bz]|[bz]side|side[bz]|end|dst|dest|destination|target|to"
    "|remote|far|peer|neighbor|right",
}
_THING = "device|node|host|switch|server|system|equipment|leaf|spine|core"
_WORDS = {
    "device": f"(?:{_THING})(?:name)?|name|hostname",
    "port": f"(?:{_THING}|hca|nic)?(?:port|interface)(?:number|name|no|num|label)?",
    "hca": "hca|hcaname|nic|adapter",
    "slot": f"(?:{_THING}|pci|pcie|hca|nic)?(?:slot|card)(?:number|name|no|num)?",
    "cage": f"(?:{_THING})?cage(?:number|no|num)?",
    "rack": f"(?:{_THING})?(?:rack|cabinet)(?:name|id|no)?",
    "location": f"(?:{_THING})?location",
    "u": f"(?:{_THING})?(?:u|ru|uheight|uposition|rackunit|racku|elevation)",
    "type": f"(?:{_THING})?(?:type|role)",
}
_TITLES = [
    (side, what, re.compile(f"(?:{marks})(?:{words})|(?:{words})(?:{marks}|{number})"))
    for number, (side, marks) in enumerate(_SIDE_WORDS.items(), 1)
    for what, words in _WORDS.items()
]
_TITLES += [(side, "device", re.compile(marks)) for side, marks in _SIDE_WORDS.items()]
_TITLES += [("", what, re.compile(words)) for what, words in _WORDS.items() if what != "type"]
_TITLES += [("", "speed", re.compile("(?:link)?(?:speed|rate)(?:gbps|gbs|mbps)?"))]
_TITLES += [("", "protocol", re.compile("protocol|linktype"))]
#: NVIDIA's manual for the Cable Validation Tool heads the second U column `Name`.
_MISPRINT = ["rack", "u", "name", "hcaport", "rack", "name", "name", "port"]


def find_columns(row: Row, chosen: Mapping[str, str]) -> dict[str, int] | None:
    """The columns by role, such as `a-device`, or None if the row is not a header.

    A single column that either end could own has a role without a side, such as `rack`.
    `chosen` holds the user's choices, each a column's letter or title.
    """
    titles = [heading(cell).removeprefix("fields")[:60] for cell in row.cells]
    if [title for title in titles if title][:8] == _MISPRINT:
        titles[titles.index("hcaport") + 2] = "u"
    meanings = {column: meaning for column, title in enumerate(titles) if (meaning := _meaning(title))}
    kinds = [what for _, what in meanings.values()]
    named = sum(heading(choice) in titles for choice in chosen.values() if len(choice) > 1)
    devices, ports = kinds.count("device"), kinds.count("port") + kinds.count("hca")
    whole_ends = not ports and {("a", "device"), ("b", "device")} <= set(meanings.values())
    if not whole_ends and (devices + ports + named < 3 or not (named or (devices and ports))):
        return None
    problems = Problems()
    columns = _chosen(row, titles, chosen, problems)
    free = grouped(
        (meaning, column) for column, meaning in meanings.items() if column not in columns.values()
    )
    if len(free.get(("", "port"), ())) + sum(role.endswith("-port") for role in columns) < 2:
        free["", "port"] = sorted([*free.get(("", "port"), ()), *free.pop(("", "hca"), ())])
    for what in _WORDS:
        _place(row, what, free, columns, problems)
    for what in ("speed", "protocol"):
        if len(free.get(("", what), ())) == 1:
            columns.setdefault(what, free["", what][0])
    for side in SIDES:
        if f"{side}-hca" in columns:
            columns.setdefault(f"{side}-port", columns[f"{side}-hca"])
    if not problems:
        for side in SIDES:
            if f"{side}-device" not in columns:
                message = f"no column gives the device at each cable's {END_WORDS[side]}"
                problems.add(row.where, message, f"Add one, or name it with `--column {side}-device=LETTER`.")
    problems.raise_any()
    return columns


def lettered_columns(chosen: Mapping[str, str]) -> dict[str, int] | None:
    """The columns of a sheet without known titles, if the user gave all that are needed by letter."""
    columns = {role: index for role, choice in chosen.items() if (index := _by_letter(choice)) is not None}
    return columns if all(role in columns for role in _REQUIRED) else None


def _meaning(title: str) -> tuple[str, str] | None:
    return next(((side, what) for side, what, pattern in _TITLES if title and pattern.fullmatch(title)), None)


def _by_letter(choice: str) -> int | None:
    if not re.fullmatch("[A-Za-z]{1,2}", choice):
        return None
    *first, last = (ord(char) - ord("A") + 1 for char in choice.upper())
    return 26 * sum(first) + last - 1


def _chosen(row: Row, titles: list[str], chosen: Mapping[str, str], problems: Problems) -> dict[str, int]:
    columns = {}
    for role, choice in chosen.items():
        index = _by_letter(choice)
        if choice.lower() == "none":
            columns[role] = -1
        elif titles.count(heading(choice)) == 1 and (index is None or len(choice) > 1):
            columns[role] = titles.index(heading(choice))
        elif index is not None and index < len(titles):
            columns[role] = index
        else:
            problem = "several columns are" if heading(choice) in titles else "no column is"
            problems.add(row.where, f"{problem} called {quoted(choice)}", f"Write `--column {role}=LETTER`.")
    return columns


def _place(
    row: Row,
    what: str,
    free: Mapping[tuple[str, str], list[int]],
    columns: dict[str, int],
    problems: Problems,
) -> None:
    """Titles that name no side go to the sides that are still open, from left to right."""
    # `Destination` may stand before `Source`.
    sides = SIDES[::-1] if columns.get("a-device", -1) > columns.get("b-device", inf) else SIDES
    open_sides = [side for side in sides if f"{side}-{what}" not in columns]
    rivals = {side: free.get((side, what), []) for side in open_sides}
    bare_sides, bare = [side for side in open_sides if not rivals[side]], free.get(("", what), [])
    if len(bare) == len(bare_sides) or (what in ("device", "port") and len(bare) == 1):
        rivals.update({side: [column] for side, column in zip(bare_sides, bare, strict=False)})
    elif len(bare) == 1 and len(bare_sides) == 2:
        columns[what] = bare[0]
    elif len(bare) > len(bare_sides):
        rivals.update(dict.fromkeys(bare_sides, bare))
    for side, found in rivals.items():
        if len(found) == 1:
            columns[f"{side}-{what}"] = found[0]
        elif found and f"{side}-{what}" in ROLES and what != "slot":
            names = listed(
                (f"{column_letter(column)} ({quoted(row.cell(column))})" for column in found), last="or"
            )
            guess = column_letter(found[0 if side == "a" else -1])
            message = f"the {what} at each cable's {END_WORDS[side]} may be in column {names}"
            problems.add(
                row.where, message, f"Settle it with a flag such as `--column {side}-{what}={guess}`."
            )
