"""Cable ids: six Crockford base32 characters, from a hash of the cable's ends."""

from collections.abc import Sequence
from hashlib import blake2b

from ibgen.cabling.joints import Piece
from ibgen.model.issued import Issued
from ibgen.model.names import ID_ALPHABET, typed_id

_PAIRS = [first + second for first in ID_ALPHABET for second in ID_ALPHABET]
_EMPTY = blake2b(digest_size=4)
#: A spreadsheet would read an id of two such halves as a number (12E-345) or a date (MAR-012).
_MISREAD_SECOND = {"JAN", "FEB", "MAR", "APR", "MAY", "SEP", "DEC", *(f"{n:03}" for n in range(1000))}
_MISREAD_FIRST = {*_MISREAD_SECOND, *(f"{n:02}E" for n in range(100))}


def assign_ids(pieces: Sequence[Piece], lock: Issued) -> list[str]:
    """An issued cable keeps its id wherever it goes. A different part is a different cable."""
    ids = [""] * len(pieces)
    if lock.cables:
        _keep_issued(ids, pieces, lock)
    used = {*lock.cables, *lock.retired, *map(typed_id, lock.numbers)}
    phases = [piece.joints[0][1].wire.phase for piece in pieces]
    for index in sorted(range(len(pieces)), key=phases.__getitem__):
        if not ids[index]:
            ids[index] = _mint(_ends(pieces[index]), used)
            used.add(ids[index])
    return ids


def _keep_issued(ids: list[str], pieces: Sequence[Piece], lock: Issued) -> None:
    """Cables that stay in place come before those that move."""
    kept: set[str] = set()
    for in_place in (True, False):
        for index, piece in enumerate(pieces):
            if ids[index]:
                continue
            for cable_id in _issued_ids(piece, in_place):
                issued = lock.cables.get(cable_id)
                if issued and issued.part == piece.stocked.part and cable_id not in kept:
                    ids[index] = cable_id
                    kept.add(cable_id)
                    break


def _issued_ids(piece: Piece, in_place: bool) -> list[str]:
    if piece.kind == "trunk":
        return [piece.joints[0][1].path[piece.place].issued_id]
    return [joint.issued_cable(piece.place) for _, joint in piece.joints if joint.stays or not in_place]


def _ends(piece: Piece) -> str:
    leg, joint = piece.joints[0]
    if piece.kind == "trunk":
        return " ".join(f"{end.panel}:R{end.number}" for end in joint.path[piece.place].first)
    if joint.path and not leg:
        fronts = [
            f"{at.panel}:F{at.number}" for at in joint.positions[max(piece.place - 1, 0) : piece.place + 1]
        ]
        return " ".join([str(joint.sides[piece.side]), *fronts] if piece.kind == "cord" else fronts)
    if leg:
        head = joint.sides[piece.side]
        return (
            f"{':'.join(head.cage)} {head.port if piece.entry and piece.entry.legs < 4 and head.half else 0}"
        )
    a, b = joint.sides
    return f"{a.cage[0]}:{a.label} {b.cage[0]}:{b.label}"


def _mint(ends: str, used: set[str]) -> str:
    salt = 0
    while True:
        digest = _EMPTY.copy()
        digest.update(f"{ends} {salt}".encode())
        bits = int.from_bytes(digest.digest())
        first = _PAIRS[bits >> 20 & 1023] + ID_ALPHABET[bits >> 15 & 31]
        second = ID_ALPHABET[bits >> 10 & 31] + _PAIRS[bits & 1023]
        minted = f"{first}-{second}"
        if minted not in used and not (first in _MISREAD_FIRST and second in _MISREAD_SECOND):
            return minted
        salt += 1
