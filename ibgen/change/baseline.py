"""What a plan is compared with: a lock file, or the inventory's lock at a git revision."""

import os
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from ibgen.change.compare import Change, compare
from ibgen.change.issuing import has_work_order, work_order_hint
from ibgen.change.review import Review
from ibgen.change.revising import cabled_lock, revise, unkept_issue
from ibgen.diagnostics import quoted, refusal
from ibgen.field.changes import CHANGE_CODE
from ibgen.field.marks import read_marks
from ibgen.inventory.lock import lock_path, parse_lock, read_lock
from ibgen.inventory.lock.renames import Renamed, follow_renames
from ibgen.inventory.spec import Inventory
from ibgen.model.issued import Issued
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.words import listed
from ibgen.planner import make_plan
from ibgen.reading.text import decode


@dataclass(frozen=True)
class _Baseline:
    #: As outputs name it, without a path.
    name: str
    #: None where the revision has no lock.
    issued: Issued | None


def review_inventory(inventory: Inventory, against: str | None = None, built: bool = True) -> Review:
    """The plan follows the inventory's own lock. Only where there is none does it follow `against`."""
    if against is None:
        change = _own_change(inventory, built)
        hint = work_order_hint(inventory.path, inventory.lock) if change and not built else ""
        name = lock_path(inventory.path).name if inventory.lock else ""
        return Review(change, name, built, work_order_hint=hint)
    baseline = _read_baseline(against, inventory.path)
    name = baseline.name if baseline.issued else ""
    if not inventory.lock:
        return Review(_own_change(replace(inventory, lock=baseline.issued), built=True), name, built)
    plan = make_plan(inventory) if built else _own_change(inventory, built).plan
    other = Renamed(Issued(), {}, {})
    if baseline.issued:
        other = follow_renames(inventory, baseline.issued, own=False)
    change = compare(_warned_against(plan, inventory, other.issued), *other)
    is_revision = not built or not has_work_order(inventory.path, inventory.lock.stamp)
    if change.forgotten and is_revision and (cabled := cabled_lock(inventory)):
        change = replace(change, from_cabled=compare(plan, *follow_renames(inventory, cabled, own=False)))
    return Review(change, name, built)


def _warned_against(plan: Plan, inventory: Inventory, start: Issued) -> Plan:
    """The plan, with its warnings about a change made for the one from `start`, and not its own lock."""
    warnings = [notice for notice in plan.warnings if notice.code != CHANGE_CODE]
    _, _, notices = read_marks(replace(plan, lock=start), inventory)
    warnings += [inventory.with_waiver(notice) for notice in notices if notice.code == CHANGE_CODE]
    return replace(plan, warnings=tuple(warnings))


def _own_change(inventory: Inventory, built: bool) -> Change:
    if not built and (cabled := cabled_lock(inventory)):
        return revise(inventory, cabled)
    plan = make_plan(inventory)
    if not built:
        plan = replace(plan, warnings=(*plan.warnings, *map(inventory.with_waiver, unkept_issue(inventory))))
    return compare(plan, plan.lock, plan.renamed, plan.renamed_racks)


def _read_baseline(against: str, inventory: Path) -> _Baseline:
    """`against` is a lock file if there is such a file, and otherwise `REVISION` or `REVISION:PATH`."""
    if _is_file(Path(against)):
        return _Baseline(Path(against).name, read_lock(Path(against)))
    where = Where(str(inventory))
    revision, _, named = against.partition(":")
    path = named or f"./{lock_path(inventory).name}"
    commit = _git(inventory, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit.returncode:
        hint = "Name a lock file, or a revision such as `origin/main`. A shallow clone has to fetch it first."
        if complaint := commit.stderr.decode(errors="replace").strip().partition("\n")[0]:
            hint = f"Name a lock file. Git says {quoted(complaint)}."
        raise refusal(where, f"{quoted(against)} is neither a file nor a git revision", hint)
    sha = commit.stdout.decode().strip()
    if not named and _git(inventory, "rev-parse", "--quiet", "--verify", f"{sha}:{path}").returncode:
        # Renaming an inventory must not make a disruptive change look like a new fabric.
        gone = _vanished_locks(inventory, sha)
        if not gone:
            return _Baseline("", None)
        if len(gone) > 1:
            message = f"{revision} has no {Path(path).name}, and its locks {listed(gone)} are gone"
            raise refusal(where, message, f"Name the one to compare with, as {revision}:PATH.")
        path = gone[0]
    name = f"{Path(path).name} at {revision}"
    content = _git(inventory, "cat-file", "blob", f"{sha}:{path}")
    if content.returncode:
        hint = "The path after the colon starts at the top of the repository."
        raise refusal(where, f"git cannot read {quoted(path)} at {quoted(revision)}", hint)
    label = f"{revision}:{path.removeprefix('./')}"
    return _Baseline(name, parse_lock(decode(content.stdout, label), label))


def _vanished_locks(inventory: Path, sha: str) -> list[str]:
    """The ibgen locks that a commit has and the working tree lacks, from the top of the repository."""
    options = ("--name-only", "-z", "--no-renames", "--no-relative", "--diff-filter=D")
    paths = map(os.fsdecode, _git(inventory, "diff", *options, sha, "--", ":/*.lock").stdout.split(b"\0"))
    return [
        path
        for path in filter(None, paths)
        if b"ibgen-lock" in _git(inventory, "cat-file", "blob", f"{sha}:{path}").stdout[:20]
    ]


def _is_file(path: Path) -> bool:
    """A pipe counts, and a folder does not: a branch may share its name."""
    try:
        return path.exists() and not path.is_dir()
    except OSError:
        return False


def _git(inventory: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", "-C", str(inventory.parent), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    except (OSError, ValueError):
        message = "--against names no file, and git cannot be run to look for such a revision"
        raise refusal(Where(str(inventory)), message, "Name a lock file, or install git.") from None
