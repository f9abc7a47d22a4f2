"""The order as a workbook. Spares, totals and amounts are formulas, so a buyer can edit prices and rates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ibgen.model.hardware import UNKNOWN
from ibgen.model.order import PART_KINDS
from ibgen.model.plan import Plan
from ibgen.model.words import counted, listed
from ibgen.outputs._marks import marked_sheet, part_description
from ibgen.outputs.order.lines import OrderLine, order_lines
from ibgen.reading.tables import column_letter
from ibgen.rendering.workbook import (
    COUNT,
    MONEY,
    NUMBER,
    WRAPPED,
    Column,
    Formula,
    Sheet,
    SheetCell,
    StyledRow,
)

_EDITABLE = "FFFBE6"
_ASSUMED = "FCE4D6"
_TOTAL = "E7E6E6"
_KIND, _REQUIRED, _SPARES, _QUANTITY, _PRICE, _AMOUNT = map(column_letter, (2, 4, 5, 6, 7, 8))
#: The columns after the figures, each with its text for every line.
_Remarks = Sequence[tuple[Column, Sequence[str]]]


def order_sheets(plan: Plan, required: Mapping[str, int], title: str = "Order") -> list[Sheet]:
    """The tabs `Order` and `Totals`. Each refers to the other by name, so they must stay together."""
    lines = order_lines(plan, required)
    money = f" ({plan.order.currency})" if plan.order.currency else ""
    remarks = _remarks(lines)
    columns = [
        Column("Line", style=NUMBER),
        Column("Part", folds=True),
        Column("Kind"),
        Column("Description", style=WRAPPED, wrap_at=36),
        Column("Required", style=COUNT),
        Column("Spares", style=COUNT),
        Column("Total", 8, COUNT._replace(bold=True)),
        Column(f"Unit price{money}", 12, MONEY._replace(fill=_EDITABLE)),
        Column(f"Amount{money}", 17, MONEY),
        *(column for column, _ in remarks),
    ]
    order = marked_sheet(plan, "Order", columns, (), title=title, notes=list(_notes(plan, required)))
    by_kind = [
        Column("Kind", 12),
        Column("Spares (%)", 12, NUMBER._replace(fill=_EDITABLE)),
        *(Column(name, 12, COUNT) for name in ("Required", "Spares", "Total")),
        Column(f"Amount{money}", 18, MONEY),
        Column("Lines with no price", 14, COUNT),
    ]
    note = "Change a rate here and the order follows. Spares are rounded up on each line."
    totals = marked_sheet(plan, "Totals", by_kind, (), title=f"{title}, by kind", notes=[note])
    rows = [_row(plan, line, n, order.first_row, totals.first_row, remarks) for n, line in enumerate(lines)]
    if not lines:
        return [replace(order, rows=[[None, None, None, "Nothing to order."]], filters=False)]
    span = range(order.first_row, order.first_row + len(lines))
    return [
        replace(order, rows=[*rows, _total_row(lines, span, len(remarks))], total_rows=1),
        replace(totals, rows=list(_kind_rows(plan, lines, span, totals.first_row)), filters=False),
    ]


def _remarks(lines: Sequence[OrderLine]) -> _Remarks:
    """A column of other numbers is left out where no line has one."""
    remarks = []
    if any(line.internal for line in lines):
        remarks.append((Column("Internal number", folds=True), [line.internal for line in lines]))
    remarks.append((Column("Note", style=WRAPPED, wrap_at=24), [line.note for line in lines]))
    if any(line.ordering_number for line in lines):
        remarks.append((Column("Ordering number", folds=True), [line.ordering_number for line in lines]))
    return remarks


def _notes(plan: Plan, required: Mapping[str, int]) -> Iterator[str]:
    if required != plan.required:
        return
    if plan.phase > 1 or (plan.lock and plan.draft):
        yield "This includes what was ordered before. ibgen diff -o writes an order for only what is new."
    if unknown := sum(cable.part == UNKNOWN for cable in plan.cables.values()):
        yield f"Left out: {counted(unknown, 'cable')} whose part is not recorded."
    used = {name.lower() for part in required for name in (part, plan.order.terms(part).substitute)}
    if unused := sorted(plan.order.parts.keys() - used - plan.catalog.prices.keys()):
        yield f"The inventory gives terms for {listed(map(str.upper, unused))}, which this plan does not use."


def _row(
    plan: Plan, line: OrderLine, index: int, first_row: int, first_rate_row: int, remarks: _Remarks
) -> StyledRow:
    row = first_row + index
    rate = f"Totals!$B${first_rate_row + PART_KINDS.index(line.planned.kind)}"
    amount = f'IF(ISNUMBER({_PRICE}{row}),{_QUANTITY}{row}*{_PRICE}{row},"")'
    cells: list[SheetCell] = [
        index + 1,
        line.number,
        line.planned.kind,
        part_description(plan, line.planned),
        line.required,
        Formula(f"ROUNDUP(ROUND({_REQUIRED}{row}*{rate}/100,8),0)", line.spares),
        Formula(f"{_REQUIRED}{row}+{_SPARES}{row}", line.total),
        "" if line.price is None else line.price,
        Formula(amount, "" if line.amount is None else line.amount),
        *(texts[index] for _, texts in remarks),
    ]
    return StyledRow(cells, fill=_ASSUMED if line.planned.assumed else "")


def _total_row(lines: Sequence[OrderLine], span: range, remarks: int) -> StyledRow:
    prices = _cells(_PRICE, span)
    missing = f"ROWS({prices})-COUNT({prices})"
    unpriced = sum(line.price is None for line in lines)
    caption = Formula(
        f'IF({missing}=0,"Total","Total (lines with no price: "&({missing})&")")',
        f"Total (lines with no price: {unpriced})" if unpriced else "Total",
    )
    required, spares, total, amount = (
        Formula(f"SUM({_cells(column, span)})", value) for column, value in _sums(lines)
    )
    cells: list[SheetCell] = ["", "", "", caption, required, spares, total, "", amount, *[""] * remarks]
    return StyledRow(cells, fill=_TOTAL, bold=True)


def _kind_rows(plan: Plan, lines: Sequence[OrderLine], span: range, first_row: int) -> Iterator[StyledRow]:
    kinds, prices = (f"Order!{_cells(column, span)}" for column in (_KIND, _PRICE))
    for row, kind in enumerate(PART_KINDS, first_row):
        own = [line for line in lines if line.planned.kind == kind]
        sums = [Formula(f"SUMIF({kinds},A{row},Order!{_cells(c, span)})", value) for c, value in _sums(own)]
        unpriced = Formula(
            f"SUMPRODUCT(({kinds}=A{row})*(1-ISNUMBER({prices})))", sum(line.price is None for line in own)
        )
        yield StyledRow([kind, plan.order.spares_percent.get(kind, 0), *sums, unpriced])
    values = [*(value for _, value in _sums(lines)), sum(line.price is None for line in lines)]
    above = range(first_row, first_row + len(PART_KINDS))
    sums = [Formula(f"SUM({_cells(column_letter(i), above)})", value) for i, value in enumerate(values, 2)]
    yield StyledRow(["Total", "", *sums], fill=_TOTAL, bold=True)


def _sums(lines: Sequence[OrderLine]) -> list[tuple[str, float]]:
    return [
        (_REQUIRED, sum(line.required for line in lines)),
        (_SPARES, sum(line.spares for line in lines)),
        (_QUANTITY, sum(line.total for line in lines)),
        (_AMOUNT, round(sum(line.amount or 0 for line in lines), 6)),
    ]


def _cells(column: str, rows: range) -> str:
    return f"${column}${rows[0]}:${column}${rows[-1]}"
