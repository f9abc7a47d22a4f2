"""Issue a plan: keep its work order, and write its lock."""

import shlex
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ibgen.change.compare import Change
from ibgen.diagnostics import InputError, InternalError, refusal
from ibgen.inventory.lock import MAX_LOCK_BYTES, lock_path, lock_text, parse_lock
from ibgen.inventory.lock.stamps import (
    START_LOCK,
    WORK_ORDER,
    Stamp,
    changes_folder,
    digest_of,
    kept_stamps,
    kept_work_order,
)
from ibgen.model.issued import Issued
from ibgen.model.notices import Where
from ibgen.reading.text import read_text
from ibgen.rendering.folder import listed_files, write_file, write_folder


@dataclass(frozen=True)
class Issue:
    """A new lock that is ready to be written."""

    lock: Path
    text: str
    #: Where its work order is kept.
    folder: Path
    #: The text of the lock that the work starts from. Empty where nothing is cabled.
    start: str


def start_lock(inventory: Path, stamp: str) -> Path:
    """Where an issue keeps the lock that its work starts from."""
    return changes_folder(lock_path(inventory)) / stamp / START_LOCK


def kept_start(inventory: Path, stamp: str) -> Path | None:
    """The `start_lock`, if the issue keeps one. Were it lost, a cabled fabric would pass for a bare floor."""
    path = start_lock(inventory, stamp)
    if path.is_file():
        return path
    try:
        is_lost = START_LOCK in listed_files(path.parent)
    except InputError:
        is_lost = False  # A damaged manifest tells as little as a missing one.
    if is_lost:
        message = "this file is missing, so nothing tells which plan is cabled"
        raise refusal(Where(str(path)), message, "Restore it from git.")
    return None


def has_work_order(inventory: Path, stamp: str) -> bool:
    """An issue with `--not-built` has none."""
    return kept_work_order(lock_path(inventory), stamp).is_file()


def work_order_hint(inventory: Path, issued: Issued | None, stamp: str = "") -> str:
    """How to get the work order for a revision of `issued`, if that changes a cabled fabric.

    `stamp` is the revision's own, once it has one. Paths are from the inventory's folder.
    """
    lock = lock_path(inventory)
    orders = sorted(changes_folder(lock).glob(f"*/{WORK_ORDER}"))
    if not (issued and orders):
        return ""
    if start_lock(inventory, issued.stamp).is_file():
        start = start_lock(inventory, stamp or issued.stamp).relative_to(inventory.parent)
        against, detail = shlex.quote(start.as_posix()), "in the inventory's folder"
    elif len(orders) > 1:
        against, detail = "REVISION", "with the git revision whose lock is cabled"
    else:
        return ""
    when = "" if stamp else " issue this revision, and then"
    return (
        "This revises a change of an earlier plan. If that plan is cabled, the work order of"
        f" {orders[-1].parent.name} no longer holds. For the new one,{when} run"
        f" `ibgen diff {shlex.quote(inventory.name)} --against {against} -o work` {detail}."
        " Its order includes the parts that are ordered already."
    )


def prepare_issue(change: Change, inventory: Path, built: bool) -> Issue:
    """A revision of a plan that is not `built` starts where that plan's work did."""
    path = lock_path(inventory)
    earlier = read_text(path, MAX_LOCK_BYTES) if path.exists() else ""
    text = lock_text(change.new.issued, change.plan.racks, earlier)
    if parse_lock(text, str(path)) != change.new.issued:
        raise InternalError("the lock would not read back as the plan that it records")
    start = earlier
    if not built and change.plan.lock:
        kept = kept_start(inventory, change.plan.lock.stamp)
        start = read_text(kept, MAX_LOCK_BYTES) if kept else ""
    issue = Issue(path, text, _folder(path, text), start)
    if orphans := _orphaned_changes(issue):
        message = f"the lock is missing, but {issue.folder.parent.name} holds the issued change {orphans[-1]}"
        hint = "Restore the lock from git. To start again, with new ports and ids, delete that folder too."
        raise refusal(Where(str(path)), message, hint)
    return issue


def _orphaned_changes(issue: Issue) -> list[str]:
    """The kept changes of a lock that is gone. A first try that was killed leaves one of the same name."""
    if issue.lock.exists():
        return []
    return [name for name in map(str, kept_stamps(issue.lock)) if name != issue.folder.name]


def write_issue(issue: Issue, files: Mapping[str, bytes], also: Callable[[], None]) -> None:
    """Write the kept files, whatever `also` writes, and last the lock. A failure leaves none of them."""
    new_folders = [folder for folder in (issue.folder.parent, issue.folder) if not folder.exists()]
    lock = issue.lock.resolve()
    pending = lock.with_name(f".{lock.name}.new")
    try:
        write_folder(issue.folder, {**files, START_LOCK: issue.start.encode()} if issue.start else files)
        write_file(pending, issue.text.encode())
        if lock.exists():
            shutil.copymode(lock, pending)
        also()
        pending.replace(lock)
    except BaseException as error:
        with suppress(OSError):
            pending.unlink()
        for folder in new_folders:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            message = f"cannot write here: {(error.strerror or str(error)).lower()}"
            raise refusal(Where(str(issue.lock)), message, "Nothing is issued.") from None
        raise


def _folder(lock: Path, text: str) -> Path:
    """Numbered in order. A try that was killed has left the last folder, which is used again."""
    digest, kept = digest_of(text), kept_stamps(lock)
    last = kept[-1].number if kept else 0
    return changes_folder(lock) / str(Stamp(last if Stamp(last, digest) in kept else last + 1, digest))
