"""The sheets of bundles and looms: the order to pull in, and what each takes from stock."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ibgen.analysis.pathways import route_text
from ibgen.model.kits import kit_of
from ibgen.model.plan import Plan
from ibgen.model.wiring import Bundle, Cable, Loom
from ibgen.model.words import listed
from ibgen.outputs._marks import marked_sheet
from ibgen.outputs.cabling.pulling import SIGNATURES
from ibgen.outputs.cabling.pulls import numbered_looms
from ibgen.rendering.workbook import BOLD, CENTERED, WRAPPED, Column, Sheet, SheetCell, StyledRow
from ibgen.rendering.workbook.fit import needed_height_pt

_PROSE_WIDTH = 24
_STOCK = Column("Take from stock", style=WRAPPED)
_SIGNING_PT = 20


def bundle_sheets(plan: Plan, bundles: Iterable[Bundle], cable_ids: Collection[str]) -> list[Sheet]:
    """A row to sign for each bundle that holds any of these cables, and a sheet of those that are divided."""
    rows, looms = [], []
    for bundle in bundles:
        if cables := [plan.cables[name] for name in bundle.cables if name in cable_ids]:
            cells = (bundle.order, bundle.name, *bundle.racks, bundle.medium)
            route = plan.sheets.reworded(route_text(plan, bundle))
            rows.append(_stock_row(plan, cells, cables, route, kit_of(plan, bundle)))
        for number, loom in numbered_looms(bundle):
            if number and (cables := [plan.cables[name] for name in loom.cables if name in cable_ids]):
                looms.append(_stock_row(plan, (bundle.order, bundle.name, number), cables, _dressing(loom)))
    head = [Column("Order", style=CENTERED), Column("Bundle", style=BOLD)]
    ends = [Column("From rack"), Column("To rack"), Column("Medium")]
    columns = [*head, *ends, *_stock_columns("Route", Column("Kit"))]
    sheets = [marked_sheet(plan, "Bundles", columns, rows, title="Bundles in pull order")]
    if looms:
        columns = [*head, Column("Loom", style=CENTERED), *_stock_columns("Dress on")]
        note = "Pull these bundles loom by loom. Left and right are as you face the ports."
        sheets.append(marked_sheet(plan, "Looms", columns, looms, title="Looms in pull order", notes=[note]))
    return sheets


def _stock_columns(advice: str, *more: Column) -> list[Column]:
    return [
        Column("Cables", style=CENTERED),
        _STOCK,
        Column(advice, _PROSE_WIDTH, WRAPPED),
        *more,
        *(column._replace(width=9) for column in SIGNATURES),
    ]


def _stock_row(
    plan: Plan, cells: Iterable[SheetCell], cables: Sequence[Cable], advice: str, *more: SheetCell
) -> StyledRow:
    stock = _stock(plan, cables)
    wrapped = ((stock, _STOCK.wrap_at), (advice, _PROSE_WIDTH))
    height_pt = max(_SIGNING_PT, *(needed_height_pt(text, WRAPPED, width) for text, width in wrapped))
    return StyledRow(
        [*cells, len(cables), stock, advice, *more, *[""] * len(SIGNATURES)], height_pt=height_pt
    )


def _stock(plan: Plan, cables: Iterable[Cable]) -> str:
    counts = Counter([(cable.length_m, cable.part) for cable in cables])
    return "\n".join(
        f"{count} x {plan.order.terms(part).substitute or part}"
        + (f" ({plan.sheets.part_length(length_m)})" if length_m else "")
        for (length_m, part), count in sorted(counts.items(), reverse=True)
    )


def _dressing(loom: Loom) -> str:
    return f"{loom.side} of {loom.rack}, for {listed(loom.devices, 2)}" if loom.side else ""
