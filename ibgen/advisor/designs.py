"""The designs worth comparing, in the order in which they are offered."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibgen.advisor import shapes
from ibgen.advisor.layouts import laid_out
from ibgen.advisor.request import ChoiceError, InitRequest
from ibgen.advisor.shapes import FEWEST_OPTICS, RAILS, SUPERPOD, Candidate
from ibgen.advisor.trial import Misfit, Offer, tried
from ibgen.advisor.writing import inventory_text
from ibgen.diagnostics import quoted, suggest
from ibgen.model.words import counted

#: Collectives stay on one leaf for each rail, which is taken to be worth half as much again as a plain tree.
_RAIL_WORTH = 1.5
_FRAGILE = frozenset({"lone-spine", "managers-on-one-leaf"})
#: The numbers of node ports for which layouts are searched unasked. Fewer gain little, and more take long.
_SEARCHED_PORTS = range(512, 2049)


@dataclass(frozen=True)
class Shortlist:
    #: The recommended design first.
    offers: tuple[Offer, ...]
    misfits: tuple[Misfit, ...]
    #: Of the trees on the best switch and their layouts. None where no layout was searched.
    fewest_optics: Offer | None = None

    def number(self, word: str) -> int:
        """That of the design which `--design` gives by number or name, from 1."""
        if word.isascii() and word.isdigit():
            numbers = {str(number): number for number in range(1, len(self.offers) + 1)}
            if word.lstrip("0") not in numbers:
                raise ChoiceError("--design", f"the comparison has only {counted(len(numbers), 'design')}.")
            return numbers[word.lstrip("0")]
        if word == FEWEST_OPTICS and self.fewest_optics:
            return self.offers.index(self.fewest_optics) + 1
        names = [offer.design.name for offer in self.offers]
        if word in names:
            return names.index(word) + 1
        reason = next((f": {why}" for design, why in self.misfits if design.name == word), "")
        hint = suggest(word, dict.fromkeys([*names, FEWEST_OPTICS]))
        raise ChoiceError("--design", f"the comparison has no design {quoted(word)}{reason}. {hint}")


def compare(request: InitRequest, wanted: str) -> Shortlist:
    """Both kinds of tree on each switch that fits, and then other shapes on the switch of the best."""
    misfits: list[Misfit] = []

    def without_misfits(results: Sequence[Offer | Misfit | None]) -> list[Offer]:
        misfits.extend(one for one in results if isinstance(one, Misfit))
        return [one for one in results if isinstance(one, Offer)]

    def offers(designs: Iterable[Candidate]) -> list[Offer]:
        return without_misfits([tried(request, design) for design in designs])

    fitting = offers(shapes.trees(request))
    usual = [offer for offer in fitting if not offer.final.fallback]
    ranked = _ranked(request, usual or fitting)
    if not ranked:
        return Shortlist((), tuple(misfits))
    best, switch = ranked[0], ranked[0].design.switch
    leaner = offers(shapes.leaner(request, best.design, best.final.tiers))
    others = [
        *(offer for offer in leaner if offer.final.chassis < best.final.chassis),
        *offers(shapes.shared_rails(request, switch)),
        *offers(shapes.two_switches(request, switch)),
        *offers(shapes.reference_design(request, by_name=wanted == SUPERPOD)),
    ]
    if usual:
        others = [offer for offer in others if not offer.final.fallback]
    if wanted != FEWEST_OPTICS and request.final_ports not in _SEARCHED_PORTS:
        return Shortlist((*ranked, *others), tuple(misfits))
    trees = [offer for offer in ranked if offer.design.switch == switch]
    layouts = without_misfits([laid_out(request, tree) for tree in trees])
    fewest = min([*trees, *layouts], key=lambda offer: offer.final.modules)
    return Shortlist((*ranked, *others, *layouts), tuple(misfits), fewest)


def offer_files(request: InitRequest, offer: Offer) -> dict[Path, bytes]:
    """What to write. The inventory comes last, so that it never names a file that is missing."""
    if not offer.placed:
        return {request.path: inventory_text(request, offer.design).encode()}
    sheets = {request.path.with_name(name): content for name, content in offer.placed.sheets.items()}
    return {**sheets, request.path: offer.placed.text.encode()}


def _ranked(request: InitRequest, offers: Sequence[Offer]) -> list[Offer]:
    priced = not any(offer.final.unpriced for offer in offers)

    def rank(offer: Offer) -> tuple[bool, bool, float, float]:
        design, final = offer.design, offer.final
        size = (final.cost or 0) if priced else final.chassis
        return (
            not priced and not shapes.same_generation(request.server.speed, design.switch),
            not _FRAGILE.isdisjoint(final.warnings),
            size / (_RAIL_WORTH if design.topology == RAILS else 1),
            final.power.typical_w,
        )

    return sorted(offers, key=rank)
