"""The sheets that open a pack: what the job holds, its racks, and the parts to fetch."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ibgen.model.grouping import grouped
from ibgen.model.kinds import TIERS
from ibgen.model.plan import Plan
from ibgen.model.wiring import Cable
from ibgen.model.words import counted
from ibgen.outputs._marks import marked_sheet, part_description
from ibgen.outputs.cabling.pulling import SIGNATURES
from ibgen.outputs.cabling.pulls import Pull
from ibgen.outputs.order import order_lines
from ibgen.rendering.workbook import (
    CENTERED,
    COUNT,
    HEADER,
    HEADING,
    LINK,
    NUMBER,
    PROSE,
    TICK_BOX,
    WRAPPED,
    Column,
    Sheet,
    SheetCell,
    Styled,
    StyledRow,
)

_COLUMNS = (
    *(Column(width=width) for width in (18, 13, 9, 13)),
    Column(width=9, style=COUNT),
    *(Column(width=11, style=NUMBER) for _ in range(2)),
    Column(width=11, style=COUNT),
)
_TITLES = ("Fabric", "Tier", "Kind", "Medium", "Cables", "Shortest ({})", "Longest ({})", "In all ({})")
_RECORDING = (
    "On a screen, each list has columns to fill in, from State to Note. Work in a copy of this file, and"
    " give it to ibgen record. Fitted part is for a cable that is not the planned part."
)
_STEPS = (
    "Label: both ends carry their labels.",
    "Pull: bundle by bundle in the given order, with the dust caps on.",
    "Plug: fit the module, clean and inspect each fiber end, and match the port to the label.",
    "Test: the link is up. ibgen verify checks every link against the plan.",
)


def overview_sheet(plan: Plan, title: str, cables: Sequence[Cable], tabs: Mapping[str, str]) -> Sheet:
    """`tabs` says what each of the other tabs is for, by name."""
    bundles = len({cable.bundle for cable in cables})
    rows = [_heading(f"{counted(len(cables), 'cable')} in {counted(bundles, 'bundle')}")]
    rows += _cable_counts(plan, cables)
    rows.append(_heading("Tabs"))
    for name, purpose in tabs.items():
        link = Styled(name, LINK._replace(border=False, shrink=True), link=name)
        rows.append(StyledRow([link, Styled(purpose, PROSE, len(_COLUMNS) - 1)]))
    rows += _section("The four boxes on each row", _STEPS)
    rows += _section("Reporting back", [_RECORDING])
    rows += _section("Assumed", plan.assumptions)
    rows += _section("Warnings", [notice.message for notice in plan.warnings if not notice.waived])
    rows.append(_heading("Sign-off"))
    for role in ("Installed by", "Checked by", "Accepted by"):
        rows.append(
            StyledRow([role, Styled("", across=4), Styled("Date"), Styled("", across=2)], height_pt=26)
        )
    return marked_sheet(plan, "Overview", _COLUMNS, rows, title=title, landscape=False)


def rack_index_sheet(plan: Plan, by_rack: Mapping[str, Sequence[Pull]]) -> Sheet:
    """One row a rack, with a link to its own tab and room to sign."""
    counts = ("Devices", "Cables within", "Cables leaving", "Bundles")
    halls = [Column("Hall")] if any(plan.floor.halls) else []
    columns = [Column("Rack", 9), *halls, *(Column(title, style=COUNT) for title in counts), *SIGNATURES]
    boxes = Counter(box[0].rack for box in plan.chassis.values())
    rows = []
    for rack, listing in by_rack.items():
        cables = {pull.cable.id for pull in listing}
        leaving = len({pull.cable.id for pull in listing if pull.far.rack != rack})
        bundles = len({pull.bundle.name for pull in listing})
        figures = (boxes[rack], len(cables) - leaving, leaving, bundles)
        link = Styled(rack, LINK._replace(shrink=len(rack) > 7), link=f"Rack {rack}")
        hall = [plan.racks[rack].hall] if halls else []
        rows.append(StyledRow([link, *hall, *figures, *[""] * len(SIGNATURES)], height_pt=20))
    return marked_sheet(plan, "Racks", columns, rows, landscape=False)


def parts_sheet(
    plan: Plan, required: Mapping[str, int], title: str, note: str, kit: Mapping[str, int] | None = None
) -> Sheet:
    """With a rack's kit, it also says how many of each part come in that."""
    shares = [] if kit is None else [Column("In this kit", style=COUNT), Column("In other kits", style=COUNT)]
    columns = [
        Column("Part"),
        Column("Kind"),
        Column("Description", style=WRAPPED),
        Column("Count", style=COUNT),
        *shares,
        Column("Note", 36, WRAPPED._replace(size_pt=9)),
        Column("On hand", style=CENTERED),
    ]
    rows: list[list[SheetCell]] = []
    for line in order_lines(plan, required):
        part, counts = line.planned, [line.required]
        if kit is not None:
            counts += [kit.get(part.number, 0), line.required - kit.get(part.number, 0)]
        rows.append([line.number, part.kind, part_description(plan, part), *counts, line.note, TICK_BOX])
    return replace(marked_sheet(plan, "Parts", columns, rows, title=title, notes=[note]), frozen_columns=1)


def _cable_counts(plan: Plan, cables: Iterable[Cable]) -> Iterator[StyledRow]:
    fabrics = list(plan.fabrics)
    groups = grouped(((c.fabric, c.tier, c.kind, c.medium), c.length_m) for c in cables)
    yield StyledRow(
        [Styled(title.format(plan.sheets.length_unit), HEADER) for title in _TITLES], height_pt=28
    )
    for key in sorted(groups, key=lambda key: (fabrics.index(key[0]), TIERS.index(key[1]), key)):
        lengths_m = groups[key]
        spans = (min(lengths_m), max(lengths_m), sum(lengths_m))
        yield StyledRow([*key, len(lengths_m), *(plan.sheets.length(length_m) or "" for length_m in spans)])


def _heading(text: str) -> StyledRow:
    return StyledRow([Styled(text, HEADING, len(_COLUMNS))], height_pt=28)


def _section(heading: str, lines: Sequence[str]) -> list[StyledRow]:
    rows = [StyledRow([Styled(line.replace("`", ""), PROSE, len(_COLUMNS))]) for line in lines]
    return [_heading(heading), *rows] if rows else []
