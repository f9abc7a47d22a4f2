"""Write a draft as an `explicit` inventory, with its links, GUIDs and side catalog."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ibgen.asbuilt.adopt.draft import (
    Draft,
    DraftDevice,
    DraftEnd,
    DraftHost,
    DraftLink,
    DraftSwitch,
    subnets_of,
    tiers_of,
)
from ibgen.asbuilt.adopt.models import Models, best_first
from ibgen.asbuilt.layout import role_of
from ibgen.asbuilt.names import plain_name
from ibgen.model.grouping import grouped
from ibgen.model.subnet import guid_text
from ibgen.model.words import natural
from ibgen.reading.hostrange import fold
from ibgen.rendering.files import csv_text
from ibgen.rendering.templates import render_template


class DraftOptions(NamedTuple):
    file_name: str
    #: Without it, racks and units are written as the user's own notes.
    with_places: bool = True
    #: The names are too long for the usual label stock.
    wide_labels: bool = False
    #: A switch's name is too long for the usual flat stock.
    wide_switch_labels: bool = False


class _NodeGroup(NamedTuple):
    name: str
    ranges: list[str]
    model: str
    role: str


def inventory_files(draft: Draft, models: Models, style: DraftOptions) -> dict[str, str]:
    """By file name."""
    stem = PurePath(style.file_name).stem
    tiers = tiers_of(draft)
    files = {}
    fabrics = []
    subnets = subnets_of(draft)
    subnet_of = {switch: number for number, switches in enumerate(subnets) for switch in switches}
    links = grouped((subnet_of[_switch_of(link)], link) for link in draft.links)
    for number, switches in enumerate(subnets):
        if number in links:
            name = "compute" if len(subnets) == 1 else f"subnet{number + 1}"
            links_file = f"{stem}-links.csv" if len(subnets) == 1 else f"{stem}-{name}-links.csv"
            files[links_file] = _links_text(links[number], models, tiers)
            fabrics.append(
                {"name": name, "switches": _switch_groups(switches, models, tiers), "links": links_file}
            )
    files[f"{stem}-guids.csv"] = _guids_text(draft, [s for n in links for s in subnets[n]])
    if models.switches or models.nodes or models.new_speeds:
        files[f"{stem}-catalog.yaml"] = render_template(
            "asbuilt/catalog.yaml.j2", None, models=models, best_first=best_first
        )
    placed = sorted((d for d in (*draft.hosts, *draft.switches) if d.rack), key=lambda d: natural(d.name))
    inventory = render_template(
        "asbuilt/inventory.yaml.j2",
        None,
        name=plain_name(stem) or "fabric",
        sources=[plain_name(PurePath(name).name) for name, _ in draft.files],
        catalog=f"{stem}-catalog.yaml" if f"{stem}-catalog.yaml" in files else "",
        guids=f"{stem}-guids.csv",
        nodes=_host_groups(draft.hosts, models),
        fabrics=fabrics,
        placed=placed,
        mark="" if style.with_places else "x-",
        wide_labels=style.wide_labels,
        wide_switch_labels=style.wide_switch_labels,
    )
    return {style.file_name: inventory, **files}


def _switch_of(link: DraftLink) -> DraftSwitch:
    return next(end.device for end in link.ends if isinstance(end.device, DraftSwitch))


def _ranges(devices: Iterable[DraftDevice]) -> list[str]:
    names = sorted((device.name for device in devices), key=natural)
    # A name that holds a GUID is searched for whole.
    if re.search("[0-9a-f]{16}$", names[0]):
        return names
    while True:
        shortest = min((_folded(names, field) for field in range(1, 9)), key=len)
        if len(shortest) == len(names):
            return names
        names = shortest


def _folded(names: Sequence[str], field: int) -> list[str]:
    """Join the names or ranges that differ only in their nth number from the end."""

    def around(name: str) -> tuple[tuple[str, str], str]:
        numbers = [m for m in re.finditer(r"\[[^\]]*\]|([0-9]+)", name) if m[1] and len(m[1]) < 19]
        if len(numbers) < field:
            return (name, ""), ""
        return (name[: numbers[-field].start()], name[numbers[-field].end() :]), numbers[-field][0]

    # `fold` needs a word before the number, and keeps the order, so that every name comes back as it was.
    groups = grouped(((parts, bool(number)), number) for parts, number in map(around, names))
    folded = []
    for ((before, after), is_numbered), numbers in groups.items():
        span = fold(f"n{number}" for number in numbers).removeprefix("n") if is_numbered else ""
        folded.append(f"{before}{span}{after}")
    return folded


def _named(groups: Iterable[tuple[str, Sequence[DraftDevice], str]], models: Models) -> list[_NodeGroup]:
    """Groups that would share a name are numbered."""
    groups = list(groups)
    totals = Counter(stem for stem, _, _ in groups)
    counts: Counter[str] = Counter()
    named = []
    for stem, devices, role in groups:
        counts[stem] += 1
        name = f"{stem}-{counts[stem]}" if totals[stem] > 1 else stem
        named.append(_NodeGroup(name, _ranges(devices), models.of[devices[0]], role))
    return named


def _host_groups(hosts: Sequence[DraftHost], models: Models) -> list[_NodeGroup]:
    def stem(host: DraftHost) -> str:
        words = re.findall("[a-z]+", host.name.lower())
        return max(words, key=len, default="hosts")[:24] if host.named else "unnamed"

    groups = grouped(((stem(host), models.of[host]), host) for host in hosts)
    if len(groups) > 3 * len(models.nodes) + 8:
        # Names without a pattern would make a group of each host.
        groups = grouped((("hosts" if h.named else "unnamed", models.of[h]), h) for h in hosts)
    ordered = sorted(groups.items(), key=lambda item: (item[0][0] == "unnamed", -len(item[1]), item[0]))
    return _named(((name, members, "node") for (name, _), members in ordered), models)


def _switch_groups(
    switches: Sequence[DraftSwitch], models: Models, tiers: Mapping[DraftSwitch, int]
) -> list[_NodeGroup]:
    groups = grouped(((min(tiers[switch], 3), models.of[switch]), switch) for switch in switches)
    return _named(
        ((role_of(tier), groups[tier, model], role_of(tier)) for tier, model in sorted(groups)), models
    )


def _links_text(links: Sequence[DraftLink], models: Models, tiers: Mapping[DraftSwitch, int]) -> str:
    def order(end: DraftEnd) -> tuple[object, ...]:
        tier = tiers[end.device] if isinstance(end.device, DraftSwitch) else 0
        return tier, natural(end.device.name), natural(str(end.port))

    def text(end: DraftEnd) -> str:
        label = end.port if isinstance(end.port, str) else models.labels[end.device][end.port]
        return f"{end.device.name}:{label}"

    rows = []
    for link in links:
        (key, a), (_, b) = sorted(((order(end), end) for end in link.ends), key=lambda item: item[0])
        rows.append((key, (text(a), text(b), models.speed(link.rate).name)))
    return csv_text(("a", "b", "speed"), (row for _, row in sorted(rows)))


def _guids_text(draft: Draft, switches: Sequence[DraftSwitch]) -> str:
    rows = [(h.name, port.label, guid, 0) for h in draft.hosts for port, guid in h.ports.items() if guid]
    rows += [(switch.name, "", guid, plane) for switch in switches for plane, guid in switch.guids.items()]
    # A simulator may give two ports one GUID, which then identifies neither.
    uses = Counter(guid for _, _, guid, _ in rows)
    width = 4 if any(plane for *_, plane in rows) else 3
    cells = (
        (name, port, guid_text(guid), plane or "")[:width]
        for name, port, guid, plane in rows
        if uses[guid] == 1
    )
    return csv_text(("device", "port", "guid", "plane")[:width], cells)
