"""A tree with its switches where they take the fewest optics."""

from dataclasses import replace
from pathlib import Path

from ibgen.advisor.request import InitRequest
from ibgen.advisor.shapes import FEWEST_OPTICS
from ibgen.advisor.trial import Misfit, Offer, Placed, plan_quote, trial_inventory
from ibgen.diagnostics import InputError
from ibgen.optimizer import optimize
from ibgen.optimizer.editing import with_value
from ibgen.optimizer.judging import final_plan, loaded
from ibgen.planner import make_plan


def laid_out(request: InitRequest, tree: Offer) -> Offer | Misfit | None:
    """None where no layout takes fewer modules than the tree has now."""
    if not tree.final.modules or not tree.final.counts.spines:
        return None
    design = replace(tree.design, name=FEWEST_OPTICS)
    try:
        result = optimize(trial_inventory(request, design))
    except InputError as error:
        return Misfit(design, error.problems[0].message)
    best = min(result.designs, key=lambda proposal: proposal.figures.modules)
    if best.figures.modules >= tree.final.modules:
        return None
    inventory = loaded(best.files, result.inventory_file)
    final = plan_quote(final_plan(inventory))
    now = plan_quote(make_plan(inventory)) if request.grows else final
    text = best.files[result.inventory_file].decode()
    for index, file in enumerate(request.catalog_files):
        text = with_value(text, str(request.path), ("catalog", index), file)
    sheets = {Path(row.where.file).name for row in inventory.site.positions}
    placed = Placed(
        tree=tree.design,
        text=text,
        sheets={name: best.files[name] for name in sheets},
        before=result.given.figures,
        after=best.figures,
    )
    return Offer(design, now, final, placed)
