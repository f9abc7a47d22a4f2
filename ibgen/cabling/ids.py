"""Cable ids: six Crockford base32 characters, from a hash of the cable's ends."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from itertools import count

from ibgen.cabling.joints import Piece
from ibgen.model.issued import Issued
from ibgen.model.names import ID_ALPHABET, typed_id

_PAIRS = [first + second for first in ID_ALPHABET for second in ID_ALPHABET]
_PART = "[0-9]{3}|JAN|FEB|MAR|APR|MAY|SEP|DEC"
#: A spreadsheet would read these as a number (12E-345) or a date (MAR-012).
_MISREAD = re.compile(f"([0-9]{{2}}E|{_PART})-({_PART})")


def assign_ids(pieces: Sequence[Piece], lock: Issued) -> list[str]:
    """An issued cable keeps its id wherever it goes. A different part is a different cable."""
    ids = [""] * len(pieces)
    kept: set[str] = set()
    for in_place in (True, False) if lock.cables else ():
        for index, piece in enumerate(pieces):
            for former in () if ids[index] else _formers(piece, in_place):
                issued = lock.cables.get(former)
                if issued and issued.part == piece.stocked.part and former not in kept:
                    ids[index] = former
                    kept.add(former)
                    break
    used = {*lock.cables, *lock.retired, *map(typed_id, lock.numbers)}
    for index in sorted(range(len(pieces)), key=lambda index: pieces[index].joints[0][1].wire.phase):
        if not ids[index]:
            ids[index] = _mint(_ends(pieces[index]), used)
            used.add(ids[index])
    return ids


def _formers(piece: Piece, in_place: bool) -> list[str]:
    if piece.kind == "trunk":
        return [piece.joints[0][1].path[piece.place].former]
    return [joint.former_cable(piece.place) for _, joint in piece.joints if joint.stays or not in_place]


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
    return f"{joint.sides[0]} {joint.sides[1]}"


def _mint(ends: str, used: set[str]) -> str:
    for salt in count():
        bits = int.from_bytes(blake2b(f"{ends} {salt}".encode(), digest_size=4).digest(), "big")
        text = _PAIRS[bits >> 20 & 1023] + _PAIRS[bits >> 10 & 1023] + _PAIRS[bits & 1023]
        minted = f"{text[:3]}-{text[3:]}"
        if minted not in used and not _MISREAD.fullmatch(minted):
            return minted
    raise AssertionError
