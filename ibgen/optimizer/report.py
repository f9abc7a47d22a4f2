"""The designs as a table, and as data."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ibgen.analysis.units import kilowatts, percent, rate
from ibgen.optimizer.result import Optimized, Proposal
from ibgen.rendering.columns import aligned
from ibgen.rendering.templates import render_template

_TITLES = (
    "#",
    "Design",
    "Cost",
    "Switches",
    "Modules",
    "Power",
    "Cable",
    "Hops",
    "In a rail",
    "Rack loss",
    "Nodes",
)


def report_text(result: Optimized, picked: int, path: Path, currency: str) -> str:
    """`picked` counts from 1."""
    rows = [list(_TITLES), *(_row(number, design) for number, design in enumerate(result.designs, 1))]
    priced = any(design.figures.cost is not None for design in result.designs)
    if not priced:
        rows = [[*row[:2], *row[3:]] for row in rows]
    return render_template(
        "optimize/designs.txt.j2",
        None,
        table=aligned(rows, right=range(2, len(rows[0]))),
        result=result,
        picked=picked,
        path=path,
        priced=priced,
        currency=currency,
        bisection=rate(2 * result.given.figures.bisection_gbps),
    )


def report_data(result: Optimized, picked: int, path: Path) -> dict[str, Any]:
    return {
        "inventory": str(path),
        "files": list(result.designs[picked - 1].files),
        "written": picked,
        "improved": not result.chosen.is_input,
        "objective": result.objective,
        "least_modules": result.least_modules,
        "designs": [
            {
                "design": number,
                "title": design.title,
                "is_input": design.is_input,
                "within_bounds": design.within_bounds,
                **asdict(design.figures),
                "new_warnings": [notice.code for notice in design.new_warnings],
            }
            for number, design in enumerate(result.designs, 1)
        ],
        "notes": list(result.notes),
    }


def cost_text(cost: float | None, unpriced: Sequence[str]) -> str:
    if cost is None:
        return "-"
    return f"over {cost:,.0f}" if unpriced else f"{cost:,.0f}"


def _row(number: int, design: Proposal) -> list[str]:
    score = design.figures
    return [
        str(number),
        design.title + (", as given" if design.is_input else ""),
        cost_text(score.cost, score.unpriced),
        f"{score.switches:,}",
        f"{score.modules:,}",
        kilowatts(round(score.power_w, -2) if score.power_w > 10_000 else score.power_w),
        f"{score.cable_m:,.0f} m",
        f"{score.mean_hops:.2f}/{score.hops}",
        f"{score.mean_rail_hops:.2f}/{score.rail_hops}",
        percent(score.rack_loss_percent / 100),
        f"{score.rack_loss_nodes:,}",
    ]
