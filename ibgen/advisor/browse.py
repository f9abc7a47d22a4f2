"""List and show catalog entries."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple, TypeVar

from ibgen.advisor.request import ChoiceError
from ibgen.diagnostics import did_you_mean, quoted
from ibgen.model.hardware import CageType, Catalog, Speed
from ibgen.model.words import figure, listed, printable
from ibgen.rendering.columns import aligned
from ibgen.rendering.templates import render_template

T = TypeVar("T")


def _speeds(entry: Any) -> str:
    return " ".join(speed.name for speed in entry.speeds)


def _lengths(entry: Any) -> str:
    ends = dict.fromkeys(figure(stocked.length_m) for stocked in (entry.lengths[0], entry.lengths[-1]))
    return f"{'-'.join(ends)} m"


def _times(count: int, text: str) -> str:
    return f"{count} x {text}" if count > 1 else text


def _ports(ports: Sequence[Any]) -> str:
    return f"{len(ports)} {ports[0].speeds[0].name}" if ports else "-"


_FIBER: Mapping[str, Callable[[Any], object]] = {
    "Medium": lambda e: e.medium,
    "Connector": lambda e: f"{e.connector} {e.polish}",
    "Polarity": lambda e: e.polarity,
    "Lengths": _lengths,
}
#: For each section of a catalog file, the columns of its list.
_COLUMNS: Mapping[str, Mapping[str, Callable[[Any], object]]] = {
    "switches": {
        "Title": lambda e: e.title,
        "Ports": lambda e: _times(len(e.letters), f"{e.ports} {e.speeds[0].name}"),
        "Cages": lambda e: e.cage_type.title,
        "U": lambda e: e.units,
        "Typical W": lambda e: e.power_typical_w,
        "System": lambda e: e.system,
    },
    "nodes": {
        "Title": lambda e: e.title,
        "GPUs": lambda e: e.gpus or "-",
        "Compute": lambda e: _ports(e.compute),
        "Storage": lambda e: _ports(e.storage),
        "U": lambda e: e.units,
        "W": lambda e: e.power_w,
    },
    "adapters": {
        "Title": lambda e: e.title,
        "Part": lambda e: e.part,
        "Ports": lambda e: e.ports,
        "Speeds": _speeds,
    },
    "cables": {
        "Medium": lambda e: e.medium,
        "Ends": lambda e: f"{e.head} to {_times(e.legs, e.tail)}",
        "Speed": lambda e: e.speeds[0].name,
        "Lengths": _lengths,
    },
    "modules": {
        "Medium": lambda e: e.medium,
        "Shell": lambda e: e.shell,
        "Ports": lambda e: f"{e.ports} {e.speeds[0].name}",
        "Reach": lambda e: f"{figure(max(e.reach_m.values()))} m",
        "Max W": lambda e: e.power_max_w,
    },
    "fibers": {**_FIBER, "Legs": lambda e: e.legs},
    "trunks": {**_FIBER, "Connectors": lambda e: e.connectors},
    "panels": {"Title": lambda e: e.title, "Positions": lambda e: e.positions, "U": lambda e: e.units},
    "label_stock": {"Title": lambda e: e.title},
}
SECTIONS = tuple(_COLUMNS)


class CatalogMatch(NamedTuple):
    """What a word stands for: a whole section, or one entry of it."""

    section: str
    entries: tuple[Any, ...]
    whole: bool
    #: The catalog's, by part number in lower case.
    ordering_numbers: Mapping[str, str]


def find(catalog: Catalog, word: str) -> list[CatalogMatch]:
    """A section by its name, or the entries with that name or part number."""
    key = word.lower()
    if key in SECTIONS:
        return [CatalogMatch(key, tuple(getattr(catalog, key).values()), True, catalog.ordering_numbers)]
    by_word: dict[str, list[CatalogMatch]] = {}
    for section in SECTIONS:
        for name, entry in getattr(catalog, section).items():
            parts = _part_numbers(section, entry)
            parts += _by_part(parts, catalog.ordering_numbers).values()
            found = CatalogMatch(section, (entry,), False, catalog.ordering_numbers)
            for alias in dict.fromkeys((name, *map(str.lower, parts))):
                by_word.setdefault(alias, []).append(found)
    if key in by_word:
        return by_word[key]
    if key in catalog.refused:
        raise ChoiceError("NAME", f"{quoted(word)} is {_cell(catalog.refused[key])}.")
    hint = did_you_mean(word, [*SECTIONS, *by_word]) or f"The sections are {listed(SECTIONS, len(SECTIONS))}."
    raise ChoiceError("NAME", f"the catalog has no {quoted(word)}. {hint}")


def catalog_data(found: Sequence[CatalogMatch], prices: Mapping[str, float]) -> dict[str, dict[str, Any]]:
    data: dict[str, dict[str, Any]] = {}
    for one in found:
        data.setdefault(one.section, {}).update({e.name: _facts(one, e, prices) for e in one.entries})
    return data


def catalog_text(found: Sequence[CatalogMatch], prices: Mapping[str, float]) -> str:
    texts = []
    for one in found:
        if one.whole:
            texts.append(_list(one.section, one.entries))
        else:
            texts.append(_show(one.section, _facts(one, one.entries[0], prices)))
    return "\n".join(texts)


def _list(section: str, entries: Sequence[Any]) -> str:
    columns = _COLUMNS[section]
    rows = [
        [
            entry.name,
            *(_cell(column(entry)) for column in columns.values()),
            "assumed" if entry.assumed else "",
        ]
        for entry in entries
    ]
    table = aligned([["Name", *columns, ""], *rows])
    return render_template("catalog/list.txt.j2", None, section=section, table=table)


def _show(section: str, facts: dict[str, Any]) -> str:
    heading = {key: facts.pop(key) for key in ("name", "title", "assumed", "note")}
    if "lengths" in facts:
        numbers = facts.pop("ordering_numbers")
        for stocked in facts["lengths"]:
            stocked["ordering_number"] = numbers.get(stocked["part"])
    lines, tables = [], {}
    for key, value in facts.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            columns = [column for column in value[0] if any(_cell(row[column]) for row in value)]
            tables[key] = aligned([columns, *([_cell(row[column]) for column in columns] for row in value)])
        elif text := _cell(value):
            lines.append([key, text])
    return render_template(
        "catalog/show.txt.j2",
        None,
        section=section,
        entry={key: _cell(value) if isinstance(value, str) else value for key, value in heading.items()},
        facts=aligned(lines),
        tables=tables,
    )


def _part_numbers(section: str, entry: Any) -> list[str]:
    if section == "switches":
        return list(entry.parts.values())
    if section == "modules":
        return [entry.name, *re.findall(r"\(([0-9][0-9A-Z-]+)\)", entry.title)]
    numbers = [getattr(entry, "part", ""), *(stocked.part for stocked in getattr(entry, "lengths", ()))]
    return list(filter(None, numbers))


def _facts(found: CatalogMatch, entry: Any, prices: Mapping[str, float]) -> dict[str, Any]:
    facts: dict[str, Any] = _plain(entry)
    parts = _part_numbers(found.section, entry)
    return facts | {
        "ordering_numbers": _by_part(parts, found.ordering_numbers),
        "prices": _by_part(parts, prices),
    }


def _by_part(parts: Sequence[str], known: Mapping[str, T]) -> dict[str, T]:
    return {part: known[part.lower()] for part in parts if part.lower() in known}


def _plain(value: Any) -> Any:
    if isinstance(value, Speed | CageType):
        return value.name
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_cell(item)}" for key, item in value.items())
    if isinstance(value, float):
        return figure(value, 3)
    return "" if value is None else printable(str(value), " ")
