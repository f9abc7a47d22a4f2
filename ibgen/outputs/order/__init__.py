"""The order, for the whole plan or for any counts of its parts."""

from collections.abc import Iterator, Mapping

from ibgen.model.plan import Plan
from ibgen.outputs.order.lines import order_lines
from ibgen.outputs.order.sheets import order_sheets
from ibgen.rendering.files import File, csv_text
from ibgen.rendering.workbook import workbook_bytes

__all__ = ["files", "order_csv", "order_lines", "order_sheets", "order_workbook"]

_COUNTS = ("part", "kind", "description", "required", "spares", "total")
_TERMS = ("unit_price", "amount", "currency", "internal", "replaces")
_SPECS = ("airflow", "shell", "medium", "length_m", "grade", "connector", "polarity", "polish", "gender")


def files(plan: Plan) -> Iterator[File]:
    yield File("order/order.csv", lambda: order_csv(plan, plan.required))
    yield File("order/order.xlsx", lambda: order_workbook(plan, plan.required))


def order_csv(plan: Plan, required: Mapping[str, int]) -> str:
    project = {title.lower().replace(" ", "_"): text for title, text in plan.project.titled.items()}
    rows = (
        (
            line.number,
            line.planned.kind,
            line.planned.description,
            line.required,
            line.spares,
            line.total,
            line.price,
            line.amount,
            "" if line.price is None else plan.order.currency,
            line.internal,
            line.replaces,
            *(line.planned.specs.get(key, "") for key in _SPECS),
            line.confidence,
            line.note,
            line.ordering_number,
            *project.values(),
        )
        for line in order_lines(plan, required)
    )
    return csv_text((*_COUNTS, *_TERMS, *_SPECS, "confidence", "note", "ordering_number", *project), rows)


def order_workbook(plan: Plan, required: Mapping[str, int], title: str = "Order") -> bytes:
    return workbook_bytes(order_sheets(plan, required, title))
