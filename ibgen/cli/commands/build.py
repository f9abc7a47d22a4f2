"""`ibgen build`."""

from functools import partial
from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument, planned, progress, warn_of_filled
from ibgen.model.plan import Plan
from ibgen.model.words import counted
from ibgen.outputs import is_selected, select_files
from ibgen.outputs._left_out import left_out_labels
from ibgen.reading.text import recording_reads
from ibgen.rendering.folder import Changes, check_folder, write_folder
from ibgen.rendering.memo import BuildMemo, fingerprint, is_untouched, recall, remember
from ibgen.rendering.spool import spooled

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
    with recording_reads() as read:
        plan = planned(inventory)
    folder = output or Path("out") / plan.name
    paths = [part.strip().removeprefix("./") for text in only for part in text.split(",") if part.strip()]
    key = "" if paths else fingerprint(read, plan.stamp, plan.templates)
    covers = partial(is_selected, only=paths)
    last = recall(folder)
    changes, count = Changes(), len(last.digests)
    if not (key and key == last.fingerprint and is_untouched(folder, last)):
        with spooled(select_files(plan, paths), len(plan.links) >= WORTH_SHARING, progress) as files:
            if check:
                changes = check_folder(folder, files, covers)
            else:
                changes = write_folder(folder, files, covers, go_around=True, written=last.digests)
            count = len(files)
            # A template that was edited during the build leaves it open which version the pack has.
            if key and not check and key == fingerprint(read, plan.stamp, plan.templates):
                remember(folder, BuildMemo(key, files.digests()))
    if check:
        _report_check(folder, changes)
    else:
        _report_build(folder, changes, count, plan)


def _report_build(folder: Path, changes: Changes, count: int, plan: Plan) -> None:
    warn_of_filled(folder, changes.filled)
    for path, notice in left_out_labels(folder):
        click.echo(f"{path}: warning: {notice}", err=True)
    written = len(changes.missing) + len(changes.changed)
    removed = f", {len(changes.stale):,} removed" if changes.stale else ""
    state = "a draft until `ibgen lock` issues it" if plan.draft else "as issued"
    click.echo(f"{folder}: {counted(count, 'file')} ({written:,} written{removed}), {state}")


def _report_check(folder: Path, changes: Changes) -> None:
    kinds = {"missing": changes.missing, "changed": changes.changed, "no longer made": changes.stale}
    differences = [f"{kind}: {folder / path}" for kind, found in kinds.items() for path in found]
    if not differences:
        click.echo(f"{folder} is up to date")
        return
    more = [f"and {len(differences) - _SHOWN:,} more"] if len(differences) > _SHOWN else []
    click.echo("\n".join([*differences[:_SHOWN], *more, f"{folder} is out of date. Run `ibgen build`."]))
    click.get_current_context().exit(1)
