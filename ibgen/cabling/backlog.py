"""The links of every phase with their cables' ids, waiting to be built."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence

from ibgen.cabling.ids import assign_ids
from ibgen.cabling.joints import Choice, Joint, Piece
from ibgen.inventory.spec import FabricSpec
from ibgen.model.issued import Issued

#: A cable that carries a link: its id, the link's leg, and its parts.
Carrier = tuple[str, int, Piece, Choice]
#: A link, its fabric and its cables.
Waiting = tuple[Joint, str, tuple[Carrier, ...]]


class Backlog:
    """Draining it frees each joint and choice in turn, so the plan takes their place in memory."""

    def __init__(
        self, fabrics: Sequence[tuple[FabricSpec, Sequence[Joint]]], choices: Sequence[Choice], lock: Issued
    ) -> None:
        ids = iter(assign_ids([piece for choice in choices for piece in choice.pieces], lock))
        carriers: defaultdict[Joint, tuple[Carrier, ...]] = defaultdict(tuple)
        for choice in choices:
            for piece in choice.pieces:
                cable_id = next(ids)
                for leg, joint in piece.joints:
                    carriers[joint] += ((cable_id, leg, piece, choice),)
        self._waiting = deque([(j, spec.name, carriers[j]) for spec, joints in fabrics for j in joints])

    def joints(self) -> Iterator[Joint]:
        return (joint for joint, _, _ in self._waiting)

    def pieces(self) -> dict[str, Piece]:
        """By cable id."""
        return {cable_id: piece for _, _, carriers in self._waiting for cable_id, _, piece, _ in carriers}

    def drain(self) -> Iterator[Waiting]:
        while self._waiting:
            yield self._waiting.popleft()
