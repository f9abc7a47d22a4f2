"""Find a cheaper fabric: another shape of pods, and better places for the switches.

shapes > a puzzle for each > search > the design's files > the planner > the few worth choosing between
"""

from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import NamedTuple

from ibgen.inventory.site import ASSUMED_HOST_RACKS, ASSUMED_ROWS
from ibgen.inventory.spec import Inventory
from ibgen.model.words import counted, listed
from ibgen.optimizer.bound import ModuleBound
from ibgen.optimizer.contest import Contest, Entrant
from ibgen.optimizer.ground import is_guessed_host
from ibgen.optimizer.judging import DesignRank
from ibgen.optimizer.result import Bounds, Optimized, Proposal, Score
from ibgen.optimizer.shapes import variant_of

__all__ = ["Bounds", "Optimized", "Proposal", "Score", "optimize"]


def optimize(
    inventory: Inventory,
    bounds: Bounds | None = None,
    *,
    progress: Callable[[str], None] | None = None,
) -> Optimized:
    """The designs worth choosing between, each with its files. Nothing is written.

    `progress` is told of each step, in words.
    """
    bounds = bounds or Bounds()
    contest = Contest(variant_of(inventory, {}), bounds, progress or _silent)
    contest.run()
    given, terrain = contest.given, contest.terrain
    bound = ModuleBound(terrain.ground, given.judged.final.without_modules)
    return Optimized(
        designs=tuple(
            Proposal(
                title=entrant.variant.title,
                figures=entrant.score,
                is_input=entrant is given,
                within_bounds=bounds.allow(entrant.score),
                new_warnings=entrant.judged.new_warnings(given.judged),
                files=entrant.files,
            )
            for entrant in _worth_choosing(given, contest.entrants, bounds)
        ),
        objective="cost" if contest.prices.are_objective else "modules",
        least_modules=min(bound.least(variant, terrain.ties(variant)) for variant in contest.variants),
        inventory_file=contest.files.inventory_file,
        notes=tuple(_notes(inventory, contest)),
    )


def _silent(step: str) -> None:
    pass


class _Merits(NamedTuple):
    """What designs are chosen by. In each, the lower is the better."""

    rank: DesignRank
    mean_hops: float
    mean_rail_hops: float
    rack_loss_percent: float

    def beat(self, other: "_Merits") -> bool:
        """They are no worse in any."""
        return all(getattr(self, name) <= getattr(other, name) for name in self._fields)


def _merits(entrant: Entrant) -> _Merits:
    score = entrant.score
    return _Merits(entrant.rank, score.mean_hops, score.mean_rail_hops, score.rack_loss_percent)


def _worth_choosing(given: Entrant, entrants: Sequence[Entrant], bounds: Bounds) -> list[Entrant]:
    """The best by each merit. One that costs more than the input is shown only if it alone is in bounds."""
    within = sorted((entrant for entrant in (given, *entrants) if bounds.allow(entrant.score)), key=_merits)
    no_worse = [entrant for entrant in within if entrant.judged.is_no_worse_than(given.judged)]
    if not no_worse:
        return [given, *within[:1]]
    unbeaten: list[Entrant] = []
    for entrant in no_worse:
        if not any(_merits(other).beat(_merits(entrant)) for other in unbeaten):
            unbeaten.append(entrant)
    best = {min(unbeaten, key=lambda entrant: getattr(_merits(entrant), name)) for name in _Merits._fields}
    # Also the cheapest of those that lose at most half as much with a rack as the cheapest of all.
    half_percent = (unbeaten[0].score.rack_loss_percent + 0.1) / 2
    safer = [entrant for entrant in unbeaten if entrant.score.rack_loss_percent <= half_percent]
    best.update(safer[:1])
    return list(dict.fromkeys([*(entrant for entrant in unbeaten if entrant in best), given]))


def _notes(inventory: Inventory, contest: Contest) -> Iterator[str]:
    ground = contest.terrain.ground
    if held := sum(not box.is_host for box in ground.staying.values()):
        yield f"The inventory or its lock fixes the place of {counted(held, 'switch')}."
    if changed := contest.given.judged.final.changed_links:
        links = counted(changed, "issued link")
        yield f"The inventory as given moves or removes {links} in any layout. See `ibgen diff`."
    if inventory.phase < inventory.last_phase:
        yield f"The figures are those of phase {inventory.last_phase}, the last."
    site = inventory.site
    if not site.places or ASSUMED_ROWS in site.assumed:
        yield "The floor is assumed. Before you order, give the real `site.rows` and search again."
    elif ASSUMED_HOST_RACKS in site.assumed or any(map(is_guessed_host, ground.staying.values())):
        yield "The racks of some hosts are assumed. Give their `racks` before you order."
    if contest.given.score.cost is not None and not contest.prices.are_objective:
        yield "Some optics have no price, so modules decide, and not cost."
    if contest.misses_rack_loss:
        least = ceil(contest.least_rack_loss_percent)
        yield f"No layout keeps the bound on the loss of a rack. The safest one found keeps {least}%."
    if contest.faults:
        yield f"Some layouts were ruled out for: {listed(sorted(contest.faults), 3)}."
