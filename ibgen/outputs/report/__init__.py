"""report/: one offline page on the whole plan, and a small picture of its topology."""

from collections.abc import Iterable, Mapping
from functools import partial

from ibgen.model.plan import Plan
from ibgen.outputs.report.marks import Highlight
from ibgen.outputs.report.page import page_html, topology_svg
from ibgen.rendering.files import File

__all__ = ["Highlight", "files", "marked_page"]


def files(plan: Plan) -> Iterable[File]:
    return [
        File("report/index.html", partial(page_html, plan, plan.name, None)),
        File("report/topology.svg", partial(topology_svg, plan)),
    ]


def marked_page(
    plan: Plan, title: str, marks: Iterable[Highlight], to_order: Mapping[str, int] | None = None
) -> str:
    """The report, opening on a list of changes or faults that are also marked on racks, faces and paths.

    With `to_order`, its order is that of a change, and not the whole plan's.
    """
    return page_html(plan, title, list(marks), to_order)
