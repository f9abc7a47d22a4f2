"""`ibgen build`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from ibgen.cli.common import (
    PATH,
    inventory_argument,
    print_warnings,
    progress,
    warn_of_filled,
    warning_text,
    working,
)
from ibgen.model.words import counted
from ibgen.outputs import is_selected, select_files
from ibgen.outputs._left_out import left_out_labels
from ibgen.reading.text import recording_reads
from ibgen.rendering.folder import Changes, check_folder, staging_in, update_folder
from ibgen.rendering.memo import BuildMemo, fingerprint, is_untouched, recall, remember
from ibgen.rendering.spool import spooled

if TYPE_CHECKING:
    from ibgen.inventory.spec import Inventory

_SHOWN = 20
#: With fewer links, a second process saves nothing.
WORTH_SHARING = 1_000


@click.command("build")
@inventory_argument
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The folder to write. Default: out/<name>.")
@click.option("--only", multiple=True, metavar="PATH,...", help="Only these folders or files of the pack.")
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the folder is out of date.")
def command(inventory: Path, output: Path | None, only: tuple[str, ...], check: bool) -> None:
    """Write the cabling pack of an inventory.

    Every file is made before any is replaced, so an error leaves the folder as it was. A sheet that someone
    has filled in is never replaced.
    """
    from ibgen.inventory.loader import load_inventory

    with working(f"Reading {inventory.name}"), recording_reads() as read:
        loaded = load_inventory(inventory)
    folder = output or Path("out") / loaded.name
    paths = [part.strip().removeprefix("./") for text in only for part in text.split(",") if part.strip()]
    key = "" if paths else _fingerprint(loaded, read)
    memo = recall(folder)
    if key and key == memo.fingerprint and is_untouched(folder, memo):
        click.echo(memo.warnings, err=True, nl=False)
        changes = Changes()
    else:
        changes, memo = _make(loaded, folder, paths, check, memo)
        # A template that was edited during the build leaves it open which version the pack has.
        if key and not check and key == _fingerprint(loaded, read):
            remember(folder, memo._replace(fingerprint=key))
    if check:
        _report_check(folder, changes)
    else:
        _report_build(folder, changes, memo)


def _fingerprint(inventory: "Inventory", read: list[tuple[str, str]]) -> str:
    """Beside what loading read, the planner reads the kept changes, and the outputs read templates."""
    from ibgen.inventory.lock import lock_path
    from ibgen.inventory.lock.stamps import REVIEW, WORK_ORDER, changes_folder, kept_stamps
    from ibgen.rendering.templates import own_templates

    lock = lock_path(inventory.path)
    kept = [changes_folder(lock) / str(stamp) for stamp in kept_stamps(lock)]
    later = [folder / name for folder in kept for name in (REVIEW, WORK_ORDER)]
    if inventory.templates:
        later += own_templates(inventory.templates)
    stamp = inventory.lock.stamp if inventory.lock else ""
    return fingerprint([read, stamp, repr(inventory.notices)], later)


def _make(
    inventory: "Inventory", folder: Path, only: list[str], check: bool, last: BuildMemo
) -> tuple[Changes, BuildMemo]:
    from ibgen.planner import make_plan

    with working(f"Planning {inventory.path.name}"):
        plan = make_plan(inventory)
    print_warnings(plan)
    # Only the collector frees a cycle, and `main` ends without it. That spares freeing each link in turn.
    cycle: list[object] = [plan]
    cycle.append(cycle)
    covers = partial(is_selected, only=only)
    files = select_files(plan, only)
    with TemporaryDirectory() if check else staging_in(folder) as scratch:
        made = spooled(files, Path(scratch), len(plan.links) >= WORTH_SHARING, progress)
        if check:
            changes = check_folder(folder, made, covers)
        else:
            changes = update_folder(
                folder, made, covers, go_around=True, written=last.digests, staged=made.places
            )
    return changes, BuildMemo("", made.digests, warning_text(plan), plan.draft)


def _report_build(folder: Path, changes: Changes, memo: BuildMemo) -> None:
    warn_of_filled(folder, changes.filled)
    for path, notice in left_out_labels(folder):
        click.echo(f"{path}: warning: {notice}", err=True)
    written = len(changes.missing) + len(changes.changed)
    removed = f", {len(changes.stale):,} removed" if changes.stale else ""
    state = "a draft until `ibgen lock` issues it" if memo.draft else "as issued"
    click.echo(f"{folder}: {counted(len(memo.digests), 'file')} ({written:,} written{removed}), {state}")


def _report_check(folder: Path, changes: Changes) -> None:
    kinds = {"missing": changes.missing, "changed": changes.changed, "no longer made": changes.stale}
    differences = [f"{kind}: {folder / path}" for kind, found in kinds.items() for path in found]
    if not differences:
        click.echo(f"{folder} is up to date")
        return
    more = [f"and {len(differences) - _SHOWN:,} more"] if len(differences) > _SHOWN else []
    click.echo("\n".join([*differences[:_SHOWN], *more, f"{folder} is out of date. Run `ibgen build`."]))
    click.get_current_context().exit(1)
