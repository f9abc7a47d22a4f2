"""The check that ends each step: the command to run, and the answer to expect."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ibgen.change.compare import Change
from ibgen.change.rows import Action, WorkPlace
from ibgen.change.steps import Step
from ibgen.model.graph import HOST
from ibgen.model.grouping import components
from ibgen.model.issued import IssuedLink
from ibgen.model.words import counted


def check_actions(change: Change, steps: Sequence[Step]) -> Iterator[Action]:
    """Preparing ends in a check too, so that an older fault is not blamed on the first move."""
    touched = {link.fabric for item in change.links for link in (item.old, item.new) if link}
    progress = {name: _Progress(change, name) for name in change.plan.fabrics if name in touched}
    inventory = shlex.quote(Path(change.plan.where.file).name)
    for step in steps:
        for fabric, state in progress.items():
            down, up = step.links_of(fabric)
            state.apply(-1, down)
            state.apply(1, up)
            if not (down or up or (step.prepares and fabric in change.old.members)):
                continue
            good, planned = state.as_planned(), len(change.plan.in_service.links_in[fabric])
            note = (
                f"Run `ibnetdiscover > now.txt` on {fabric}, then"
                f" `ibgen verify {inventory} now.txt --fabric {fabric}`."
                f" Expect: {good:,} of {counted(planned, 'link')} as planned."
            )
            if change.is_repair and step.prepares:
                note += " Fewer will do, if only the faulty part's links are missing."
            if not state.has_hosts():
                note = f"No host is cabled to {fabric} yet. Expect every plug of this step to be latched."
            yield Action(
                step=step.number, verb="check", at=WorkPlace(), note=note, fabric=fabric, closing=True
            )


class _Progress:
    """The links of one fabric that are up, by their two devices."""

    def __init__(self, change: Change, fabric: str) -> None:
        sides = (change.old, change.new)
        self._hosts = {n for side in sides for n in side.members.get(fabric, ()) if side.level(n) == HOST}
        links = (link for a, link in change.new.links.items() if a not in change.new.issued.out_of_service)
        self._planned = {(frozenset((link.a, link.b)), link.speed) for link in links}
        self._up: Counter[tuple[str, str]] = Counter()
        self._good: Counter[tuple[str, str]] = Counter()
        issued = (*change.untouched, *(item.old for item in change.links if item.old))
        self.apply(1, (link for link in issued if link.fabric == fabric))

    def apply(self, sign: int, links: Iterable[IssuedLink]) -> None:
        for link in links:
            # All hosts count as one device, since a capture starts from any of them.
            a, b = ("" if port.device in self._hosts else port.device for port in (link.a, link.b))
            self._up[a, b] += sign
            if (frozenset((link.a, link.b)), link.speed) in self._planned:
                self._good[a, b] += sign

    def has_hosts(self) -> bool:
        return any(count and "" in pair for pair, count in self._up.items())

    def as_planned(self) -> int:
        """A capture does not show switches that no link joins to a host yet."""
        neighbors = defaultdict(list)
        for a, b in +self._up:
            neighbors[a].append(b)
            neighbors[b].append(a)
        seen = set(components(["", *neighbors], neighbors.__getitem__)[0])
        return sum(count for (a, _), count in self._good.items() if a in seen)
