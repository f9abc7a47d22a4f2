"""An issue's stamp, which names the folder that keeps its change."""

import hashlib
import re
from pathlib import Path
from typing import NamedTuple

#: It does not end in `.lock`, which would make it look like the lock of another inventory.
START_LOCK = "earlier-lock.txt"
REVIEW, WORK_ORDER = "review.md", "work-order.csv"
_NUMBERED = re.compile(r"([0-9]{4,9})-([0-9a-f]{8})")


class Stamp(NamedTuple):
    """The digest keeps apart the changes of two branches, which get the same number."""

    number: int
    digest: str

    def __str__(self) -> str:
        return f"{self.number:04}-{self.digest}"


def digest_of(text: str) -> str:
    return hashlib.sha256(text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:8]


def changes_folder(lock: Path) -> Path:
    return lock.with_suffix(".changes")


def kept_work_order(lock: Path, stamp: str) -> Path:
    return changes_folder(lock) / stamp / WORK_ORDER


def kept_stamps(lock: Path) -> list[Stamp]:
    """In order. A folder counts while any of the files that ibgen reads is left in it."""
    files = changes_folder(lock).glob("*/*")
    names = {path.parent.name for path in files if path.name in (REVIEW, WORK_ORDER, START_LOCK)}
    return sorted(Stamp(int(match[1]), match[2]) for name in names if (match := _NUMBERED.fullmatch(name)))


def numbered(lock: Path, digest: str, is_format_1: bool) -> str:
    """Format 1 named its later folders after two locks, so there the last folder is taken."""
    kept = kept_stamps(lock)
    own = [stamp for stamp in kept if stamp.digest == digest]
    if is_format_1 and not own and kept and sum(stamp.number == kept[-1].number for stamp in kept) == 1:
        own = kept
    return str(own[-1]) if own else digest
