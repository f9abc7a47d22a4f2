"""Lay out every shape quickly, the promising ones thoroughly, and let the planner judge those."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from ibgen.diagnostics import InputError
from ibgen.floor.placement import place
from ibgen.inventory.spec import Inventory
from ibgen.model.floor import Rack
from ibgen.model.issued import Spot
from ibgen.optimizer.files import DesignFiles
from ibgen.optimizer.ground import Ground, is_guessed_host
from ibgen.optimizer.judging import TRAYS, DesignRank, Judged, final_plan, judge, loaded
from ibgen.optimizer.prices import Prices
from ibgen.optimizer.puzzle import Puzzle, Terrain
from ibgen.optimizer.result import Bounds, Score
from ibgen.optimizer.search import Board
from ibgen.optimizer.shapes import KeyEdits, Variant, edited, other_shapes, variant_of
from ibgen.optimizer.tariffs import Tariffs

#: The layouts that are grown for each shape, and for a promising one.
_QUICK_STARTS, _STARTS = 3, 8
#: The work on a promising shape, as `Board` counts it: for each switch, and at most.
_WORK_A_SWITCH, _MOST_WORK = 60, 10_000
#: How many of the cheapest shapes are promising.
_CHEAPEST = 3
#: The weights on crowded trays that are tried in turn.
_CROWDINGS = (1, 4, 8, 16)


@dataclass(frozen=True, eq=False)
class Entrant:
    """A design that the planner has built, and that keeps every limit."""

    variant: Variant
    judged: Judged
    files: Mapping[str, bytes]

    @property
    def score(self) -> Score:
        return self.judged.final.score

    @property
    def rank(self) -> DesignRank:
        return self.judged.final.rank


class Contest:
    def __init__(self, base: Variant, bounds: Bounds, progress: Callable[[str], None]) -> None:
        self._base, self._bounds, self._progress = base, bounds, progress
        progress("Planning the inventory as given")
        plan = final_plan(base.inventory)
        self.prices = Prices(plan)
        self.files = DesignFiles(base.inventory)
        judged = judge(base.inventory, plan, self.prices)
        self.given = Entrant(base, judged, self.files.contents(base.inventory.text, {}))
        is_clear = all(notice.code != "near-reach" for notice in plan.warnings)
        self.terrain = Terrain(Ground(base), Tariffs(base, self.prices, avoids_near_reach=is_clear))
        self.variants = [base]
        self.entrants: list[Entrant] = []
        #: Why the planner's verdict ruled out some layouts.
        self.faults: set[str] = set()
        self._seen: set[tuple[Variant, tuple[Spot, ...]]] = set()

    def run(self) -> None:
        ground = self.terrain.ground
        if ground.unlisted and ground.moving and not self._quick(self._base, None):
            self.terrain = Terrain(Ground(self._base, vacates_unlisted=False), self.terrain.tariffs)
        if not self.terrain.ground.slots:
            return
        boards = self._survey()
        promising = _promising(boards)
        refined = []
        for number, board in enumerate(promising, 1):
            self._progress(f"Refining {number} of {len(promising)}: {board.puzzle.variant.title}")
            refined.append(self._refined(board))
        for board in sorted(refined, key=lambda board: board.value):
            variant = board.puzzle.variant
            if not any(_has_no_more_hops(gain.variant, variant) for gain in self._gains()):
                self._progress(f"Planning {variant.title}")
                self._enter(board)
        if not self._gains():
            self._progress("Trying small changes to the layout as given")
            self._enter_small_changes()
        if self.misses_rack_loss:
            self._enter_nearest()
        else:
            self._enter_safer()

    @property
    def least_rack_loss_percent(self) -> float:
        return min(entrant.score.rack_loss_percent for entrant in (self.given, *self.entrants))

    @property
    def misses_rack_loss(self) -> bool:
        return self.least_rack_loss_percent > (self._bounds.rack_loss_percent or 100)

    def _survey(self) -> list[Board]:
        """Each fabric's shapes in turn, beside the cheapest shapes so far of the fabrics before it."""
        base, percent = self._base, self._bounds.rack_loss_percent
        self._progress(f"Laying out {base.title}")
        boards = []
        if board := self._quick(base, percent):
            boards.append(board)
        kept: KeyEdits = {}
        for design in base.designs:
            for edits in other_shapes(base, design):
                variant = edited(base, {**kept, **edits})
                if variant and self._is_admissible(variant):
                    self._progress(f"Laying out {variant.title}")
                    self.variants.append(variant)
                    if board := self._quick(variant, percent):
                        boards.append(board)
            if boards:
                kept = min(boards, key=lambda b: (not self._has_the_hops(b), b.value)).puzzle.variant.edits
        return list(filter(self._has_the_hops, boards))

    def _is_admissible(self, variant: Variant) -> bool:
        """Further switches must pay for themselves, which only their price can show."""
        pays = self.prices.are_objective and self.prices.cover_switches
        return pays or len(variant.boxes) <= len(self._base.boxes)

    def _has_the_hops(self, board: Board) -> bool:
        score = replace(self.given.score, **board.puzzle.variant.hops, rack_loss_percent=0)
        return self._bounds.allow(score)

    def _quick(self, variant: Variant, percent: float | None, crowding: int = 0) -> Board | None:
        puzzle = Puzzle(self.terrain, variant, percent, crowding)
        boards = list(_grown(puzzle, range(_QUICK_STARTS)))
        if variant is self._base and (board := Board(puzzle, 0)).start_as_given():
            board.settle(3)
            boards.append(board)
        return min(boards, key=lambda board: board.value, default=None)

    def _refined(self, board: Board) -> Board:
        others = _grown(board.puzzle, range(_QUICK_STARTS, _STARTS))
        best = min([board, *others], key=lambda board: board.value)
        best.improve(min(_WORK_A_SWITCH * len(best.at), _MOST_WORK))
        return best

    def _enter(self, board: Board) -> None:
        """The search does not see the trays. Where a layout overfills them, it is made to spare them."""
        puzzle = board.puzzle
        faults = self._try(board)
        for crowding in _CROWDINGS:
            if faults != {TRAYS}:
                return
            self._progress(f"Sparing the trays: {puzzle.variant.title}")
            if again := self._quick(puzzle.variant, puzzle.most_lost_percent, crowding):
                faults = self._try(self._refined(again))

    def _enter_small_changes(self) -> None:
        board = Board(Puzzle(self.terrain, self._base, self._bounds.rack_loss_percent), 0)
        if board.start_as_given():
            board.settle(1)
            self._try(board)

    def _enter_safer(self) -> None:
        """The cheapest shape again, with half the loss of a rack, and no more than the input has."""
        best = min(self._gains(), key=lambda entrant: entrant.rank, default=self.given)
        own, given = (entrant.score.rack_loss_percent for entrant in (best, self.given))
        percent = min(own / 2, given)
        self._progress(f"Limiting the loss of a rack to {percent:.3g}%: {best.variant.title}")
        if board := self._quick(best.variant, percent + 0.01):
            self._enter(self._refined(board))

    def _enter_nearest(self) -> None:
        """Loosen a bound on the loss of a rack until a layout keeps it, to tell the user what can be had."""
        percent = 1.5 * (self._bounds.rack_loss_percent or 100)
        while percent < self.least_rack_loss_percent:
            self._progress(f"Loosening the loss of a rack to {percent:.3g}%")
            if board := self._quick(self._base, percent):
                self._enter(board)
            percent *= 1.5

    def _gains(self) -> list[Entrant]:
        """The entrants that are better than the input, and within the bounds."""
        return [
            entrant
            for entrant in self.entrants
            if entrant.judged.is_no_worse_than(self.given.judged)
            and entrant.rank < self.given.rank
            and self._bounds.allow(entrant.score)
        ]

    def _try(self, board: Board) -> set[str]:
        """Enter a layout, or return its faults."""
        variant, spots = board.puzzle.variant, board.spots()
        if (key := (variant, tuple(spots.values()))) in self._seen:
            return set()
        self._seen.add(key)
        try:
            files, inventory = self._written(variant, spots)
            judged = judge(inventory, final_plan(inventory), self.prices)
            faults = judged.faults(self.given.judged)
        except InputError as error:
            faults = {f'"{error.problems[0].message}"'}
        if not faults:
            self.entrants.append(Entrant(variant, judged, files))
        self.faults |= faults
        return faults

    def _written(self, variant: Variant, spots: Mapping[str, Spot]) -> tuple[dict[str, bytes], Inventory]:
        """The hosts get rows only if they would move without them."""
        ground, name = self.terrain.ground, self.files.inventory_file
        racks = self._rows(spots)
        with suppress(InputError):
            files = self.files.contents(variant.inventory.text, spots, racks)
            inventory = loaded(files, name)
            own = variant_of(inventory, {})
            placed = place(inventory, own.designs, own.homes, own.lock).spots
            if all(placed.get(box.devices[0]) == ground.spots[box.name] for box in ground.staying.values()):
                return files, inventory
        hosts = [
            box
            for box in ground.staying.values()
            if box.is_host and not (box.fixed and (box.fixed.row or box.fixed.u))
            if ground.spots[box.name].rack not in ground.unlisted
        ]
        pinned = {box.devices[0]: ground.spots[box.name] for box in hosts}
        guesses_hosts = any(map(is_guessed_host, hosts))
        files = self.files.contents(variant.inventory.text, {**spots, **pinned}, racks, guesses_hosts)
        return files, loaded(files, name)

    def _rows(self, spots: Mapping[str, Spot]) -> list[Rack]:
        """A floor that ibgen assumed is written down, since it would change with the racks that are named."""
        ground = self.terrain.ground
        if self._base.inventory.site.places:
            return []
        unused = {rack.name for rack in ground.added} - {spot.rack for spot in spots.values()}
        return [rack for rack in ground.racks if rack.name not in unused]


def _grown(puzzle: Puzzle, seeds: range) -> Iterator[Board]:
    for seed in seeds:
        board = Board(puzzle, seed)
        if board.start_afresh():
            board.settle(2)
            yield board


def _has_no_more_hops(variant: Variant, other: Variant) -> bool:
    return all(figure <= other.hops[name] for name, figure in variant.hops.items())


def _promising(boards: Sequence[Board]) -> list[Board]:
    """The cheapest few, the cheapest of those with the fewest hops of each kind, and the shape as given."""
    by_value = sorted(boards, key=lambda board: board.value)
    chosen = by_value[:_CHEAPEST]
    for figure in ("mean_hops", "mean_rail_hops"):
        chosen += sorted(by_value, key=lambda board: board.puzzle.variant.hops[figure])[:1]
    chosen += [board for board in by_value if not board.puzzle.variant.edits]
    return list(dict.fromkeys(chosen))
