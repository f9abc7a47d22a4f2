"""Load the built-in catalog, with the user's own files over it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from ibgen.catalog.entries import Layers, look_up, read_section
from ibgen.catalog.hardware import HardwareReader
from ibgen.catalog.labels import read_label_stock
from ibgen.diagnostics import Problems, quoted
from ibgen.model.hardware import UNKNOWN, CageType, Catalog, Speed
from ibgen.model.notices import Where
from ibgen.reading.document import Value, parse_document
from ibgen.reading.text import read_text
from ibgen.reading.yamltree import MAX_YAML_BYTES

BUILT_IN = Path(__file__).parent / "data"


def load_catalog(files: Sequence[tuple[Path, Where | None]] = ()) -> Catalog:
    """Each of the user's files comes with the line that names it, if there is one."""
    if not files:
        return _built_in_catalog()
    problems = Problems()
    documents = list(_built_in_documents())
    for path, named_at in files:
        with problems.collect():
            text = read_text(path, MAX_YAML_BYTES, named_at)
            documents.append(parse_document(text, str(path), "catalog", problems))
    return _catalog(documents, problems)


@cache
def _built_in_catalog() -> Catalog:
    return _catalog(_built_in_documents(), Problems())


@cache
def _built_in_documents() -> tuple[Value, ...]:
    # A test checks these files against the schema, which spares every run the time.
    return tuple(
        parse_document(path.read_text("utf-8"), f"catalog/{path.name}", "catalog", Problems(), check=False)
        for path in sorted(BUILT_IN.glob("*.yaml"))
    )


def _catalog(documents: Sequence[Value], problems: Problems) -> Catalog:
    def plain(section: str) -> dict[str, Any]:
        entries = (entry for document in documents for entry in document[section].entries())
        return {name.lower(): value.data for name, value in entries}

    def speed(entry: Layers) -> Speed:
        entry.need("gbps", "lanes", "generation")
        return Speed(entry.name, entry.get("gbps"), entry.get("lanes"), entry.get("generation").upper())

    def cage_type(entry: Layers) -> CageType:
        entry.need("ports", "shells")
        usual, fallback = fitting(entry["shells"]), fitting(entry.since("shells")["fallback_shells"])
        title = entry.get("title", entry.name)
        return CageType(entry.name, title, entry.get("ports"), usual + fallback, fallback)

    def fitting(value: Value) -> tuple[str, ...]:
        for shell in value.each():
            look_up(shell, shells, "shell")
        return tuple(shell.data.lower() for shell in value.each())

    shells = plain("shells")
    reader = HardwareReader(
        speeds=read_section(documents, "speeds", speed, problems),
        shells=shells,
        cage_types=read_section(documents, "cage_types", cage_type, problems),
        grades=plain("grades"),
    )
    catalog = Catalog(
        speeds=reader.speeds,
        shells=shells,
        cage_types=reader.cage_types,
        grades=reader.grades,
        switches=read_section(documents, "switches", reader.switch, problems),
        nodes=read_section(documents, "nodes", reader.node, problems),
        adapters=read_section(documents, "adapters", reader.adapter, problems),
        cables=read_section(documents, "cables", reader.cable, problems),
        modules=read_section(documents, "modules", reader.module, problems),
        fibers=read_section(documents, "fibers", reader.fiber, problems),
        trunks=read_section(documents, "trunks", reader.fiber, problems),
        panels=read_section(documents, "panels", reader.panel, problems),
        label_stock=read_section(documents, "label_stock", read_label_stock, problems),
        refused=plain("refused"),
        prices=plain("prices"),
        ordering_numbers=plain("ordering_numbers"),
    )
    catalog = _without_duplicate_fallbacks(catalog)
    _check_part_numbers(catalog, documents, problems)
    problems.raise_any()
    return catalog


def _without_duplicate_fallbacks(catalog: Catalog) -> Catalog:
    """A fallback gives way to an entry with its part number, which a user wrote before it was built in."""
    built_in = {
        (section, name.lower())
        for document in _built_in_documents()
        for section in ("switches", "cables", "modules")
        for name, value in document[section].entries()
        if value.get("fallback")
    }
    numbers = [(section, key, number.lower()) for section, key, number in catalog.part_numbers()]
    taken = {number for section, key, number in numbers if (section, key) not in built_in}
    for section, key, number in numbers:
        entries = getattr(catalog, section)
        if (section, key) in built_in and number in taken and key in entries and entries[key].fallback:
            others: dict[str, Any] = {section: {name: e for name, e in entries.items() if name != key}}
            catalog = replace(catalog, **others)
    return catalog


def _check_part_numbers(catalog: Catalog, documents: Sequence[Value], problems: Problems) -> None:
    """Two entries with one number would become one wrong line of the order."""
    lines = {
        (section, name.lower()): (index, value.where)
        for index, document in enumerate(documents)
        for section, _ in document.entries()
        for name, value in document[section].entries()
    }
    owners: dict[str, tuple[str, str]] = {}
    for section, key, number in catalog.part_numbers():
        other = owners.setdefault(number.lower(), (section, key))
        if other != (section, key) and number.lower() != UNKNOWN:
            first, second = sorted((other, (section, key)), key=lines.__getitem__)
            hint = "Give it part numbers of its own, also where it is `like` another entry."
            problems.add(
                lines[second][1], f"{quoted(second[1])} has a part number of {quoted(first[1])}", hint
            )
