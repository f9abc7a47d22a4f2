"""Kits on paper: the list of all kits, and each one's workbook and labels."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from ibgen.diagnostics import Problems, quoted, suggest
from ibgen.model.kits import Kit, kits
from ibgen.model.names import rack_word
from ibgen.model.order import PART_KINDS
from ibgen.model.plan import Plan
from ibgen.model.words import capitalized, counted, plural_of
from ibgen.outputs._marks import marked_sheet, part_description
from ibgen.outputs._racks import typed_racks
from ibgen.outputs.cabling.bundles import bundle_sheets
from ibgen.outputs.cabling.pulling import CableLists
from ibgen.outputs.cabling.pulls import bundle_pulls
from ibgen.outputs.order import order_lines
from ibgen.rendering.files import File, csv_text
from ibgen.rendering.workbook import (
    BOLD,
    COUNT,
    HEADING,
    WRAPPED,
    Column,
    Sheet,
    SheetCell,
    Styled,
    StyledRow,
    workbook_bytes,
)
from ibgen.rendering.workbook.fit import needed_height_pt

#: What the kit lists call the order's spares. No rack's name has brackets.
SPARES = "(spares)"
_DESCRIPTION_WIDTH = 44
_WRITING_PT = 26


def spare_parts(plan: Plan) -> dict[str, int]:
    return {line.planned.number: line.spares for line in order_lines(plan, plan.required) if line.spares}


def kits_csv(plan: Plan) -> str:
    """A row for each part of each kit. The counts of a part add up to its total in the order."""
    lines = {line.planned.number: line for line in order_lines(plan, plan.required)}
    ranks = {part: rank for rank, part in enumerate(lines)}
    rows = (
        (name, lines[part].number, lines[part].planned.kind, parts[part], lines[part].replaces)
        for name, parts in _contents(plan, kits(plan).values()).items()
        for part in sorted(parts, key=ranks.__getitem__)
    )
    return csv_text(("kit", "part", "kind", "count", "replaces"), rows)


def kit_index_sheet(plan: Plan) -> Sheet:
    """One row a kit, with room to sign for it."""
    counts = [Column(capitalized(plural_of(kind)), 10, COUNT) for kind in PART_KINDS]
    columns = [Column("Kit", style=BOLD), *counts, Column("Received by", 18), Column("Date", 12)]
    rows = []
    total: Counter[str] = Counter()
    for name, parts in _contents(plan, kits(plan).values()).items():
        kinds: Counter[str] = Counter()
        for part, count in parts.items():
            kinds[plan.parts[part].kind] += count
        total += kinds
        rows.append(StyledRow([name, *(kinds[kind] for kind in PART_KINDS), "", ""], height_pt=20))
    rows.append(StyledRow(["Total", *(total[kind] for kind in PART_KINDS), "", ""], bold=True, height_pt=20))
    note = (
        "Each part is in one kit, so the total is the order's. ibgen kit writes each kit's lists and labels."
    )
    return replace(marked_sheet(plan, "Kits", columns, rows, notes=[note], landscape=False), total_rows=1)


def chosen_kits(plan: Plan, choices: Sequence[str]) -> list[Kit]:
    """The kits that these names and ranges mean, or all. A range passes over racks with no kit."""
    found = kits(plan)
    problems = Problems()
    wanted: set[str] = set()
    for choice in choices:
        racks = typed_racks(plan, choice, problems, found)
        if racks and racks.isdisjoint(found):
            problems.add(plan.where, f"no kit goes to {quoted(choice)}", suggest("", found))
        wanted |= racks
    problems.raise_any()
    return [kit for kit in found.values() if kit.rack in wanted or not choices]


def kit_files(plan: Plan, chosen: Iterable[Kit]) -> Iterator[File]:
    from ibgen.outputs.labels import cable_label_files

    lists = CableLists(plan)
    for kit in chosen:
        folder = rack_word(kit.rack)
        yield File(f"{folder}/kit-{folder}.xlsx", partial(_workbook, plan, lists, kit))
        if kit.bundles:
            yield from cable_label_files(plan, kit.cables, folder)


def spare_files(plan: Plan) -> Iterator[File]:
    if spares := spare_parts(plan):
        note = "Spares are in no rack's kit, and have no labels. Keep them in the store."
        yield File("spares.xlsx", lambda: workbook_bytes([_receiving_sheet(plan, spares, "Spares", note)]))


def _contents(plan: Plan, chosen: Iterable[Kit]) -> dict[str, Mapping[str, int]]:
    spares = spare_parts(plan)
    return {**{kit.rack: kit.parts for kit in chosen}, **({SPARES: spares} if spares else {})}


def _workbook(plan: Plan, lists: CableLists, kit: Kit) -> bytes:
    hall = f" in hall {plan.racks[kit.rack].hall}" if plan.racks[kit.rack].hall else ""
    note = f"All that is fitted in rack {kit.rack}{hall}, and the cables that are pulled from it."
    if kit.bundles:
        note += f" The kit holds the labels for both ends of its {counted(len(kit.cables), 'cable')}."
    sheets = [_receiving_sheet(plan, kit.parts, f"Kit {kit.rack}", note)]
    if kit.bundles:
        listing = [
            pull for bundle in kit.bundles for pull in bundle_pulls(plan, bundle, kit.rack, plan.cables)
        ]
        sheets += bundle_sheets(plan, kit.bundles, plan.cables)
        sheets.append(
            lists.by_bundle(listing, "Cables", f"Cables of kit {kit.rack}, in the order of its labels")
        )
    return workbook_bytes(replace(sheet, footer=f"{sheet.footer}, kit {kit.rack}") for sheet in sheets)


def _receiving_sheet(plan: Plan, parts: Mapping[str, int], title: str, note: str) -> Sheet:
    columns = [
        Column("Part", style=BOLD, folds=True),
        Column("Kind"),
        Column("Description", _DESCRIPTION_WIDTH, WRAPPED),
        Column("Count", style=COUNT._replace(bold=True)),
        *(Column(title, 10, COUNT) for title in ("Received", "Damaged", "Short")),
        Column("Delivery note or remark", 24, WRAPPED),
    ]
    rows = []
    for line in order_lines(plan, parts):
        text = part_description(plan, line.planned)
        if line.replaces:
            text += f"\nIn place of {line.replaces}."
        if line.ordering_number not in text:
            text += f"\nAlso sold as {line.ordering_number}."
        cells: list[SheetCell] = [line.number, line.planned.kind, text, line.required, "", "", "", ""]
        height_pt = max(_WRITING_PT, needed_height_pt(text, WRAPPED, _DESCRIPTION_WIDTH))
        rows.append(StyledRow(cells, height_pt=height_pt))
    signing = [StyledRow([Styled("Sign-off", HEADING, len(columns))], height_pt=28)]
    for role in ("Packed by", "Received by"):
        boxes = [Styled(role, across=2), Styled("", across=2), Styled("Date"), Styled("", across=3)]
        signing.append(StyledRow(boxes, height_pt=_WRITING_PT))
    sheet = marked_sheet(plan, "Receiving", columns, [*rows, *signing], title=title, notes=[note])
    return replace(sheet, filters=False)
