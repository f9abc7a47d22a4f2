"""`ibgen lock`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ibgen.cli.common import PATH, inventory_argument, made, print_warnings, working
from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted

if TYPE_CHECKING:
    from ibgen.change.review import Review


@click.command("lock")
@inventory_argument
@click.option("--allow-moves", is_flag=True, help="Issue the plan even if it moves issued cables.")
@click.option(
    "--not-built", is_flag=True, help="The issued plan is not cabled yet: no outage, no work order."
)
@click.option("--upgrade", is_flag=True, help="Rewrite a lock of an older format, though nothing changes.")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Also write the change's sheets and labels.")
def command(inventory: Path, allow_moves: bool, not_built: bool, upgrade: bool, output: Path | None) -> None:
    """Issue the plan: record it in a lock beside the inventory.

    Later plans keep the lock's ports, places, parts and cable ids. The work order of each change is kept in
    the folder <stem>.changes. Commit both with the inventory.
    """
    from ibgen.change.baseline import review_inventory
    from ibgen.change.documents import change_files, kept_files, write_change
    from ibgen.change.issuing import prepare_issue, work_order_hint, write_issue
    from ibgen.inventory.loader import load_inventory
    from ibgen.inventory.lock import lock_path

    with working(f"Planning {inventory.name}"):
        review = review_inventory(load_inventory(inventory), built=not not_built)
    change, lock = review.change, lock_path(inventory)
    plan = replace(change.plan, draft=False)
    print_warnings(plan)
    if upgrade and change and plan.lock:
        hint = "Undo the edits and upgrade, or leave out --upgrade: issuing a change upgrades the lock too."
        raise refusal(Where(str(lock)), f"not upgraded, as the plan differs: {review.headline}", hint)
    if not change and not (upgrade and change.from_format_1):
        click.echo(f"{review.headline}. {lock} is up to date.")
        if change.from_format_1:
            click.echo(review.notes[-1])
        if output:
            click.echo("No change, so no files. `ibgen diff --against` gives an earlier one's.", err=True)
        return
    if change.moves_cables and not (allow_moves or not_built):
        click.echo(f"{lock}:1: not issued, as {review.concerns['moves']}: {review.headline}", err=True)
        click.echo("  Review it with `ibgen diff`. If the moves are wanted, add --allow-moves.", err=True)
        click.get_current_context().exit(1)
    with working("Ordering the work"):
        issue = prepare_issue(change, inventory, review.built and bool(change))
        stamped = replace(change, plan=replace(plan, stamp=issue.folder.name))
        hint = work_order_hint(inventory, plan.lock, issue.folder.name) if not_built else ""
        review = replace(review, change=stamped, work_order_hint=hint)
        if not change:
            upgraded = replace(stamped, from_format_1=False)
            review = replace(review, change=upgraded, title="The lock is upgraded, and the plan is as issued")
        kept = {file.path: file.content() for file in kept_files(review)}
    files = made(change_files(review)) if output else {}
    write_issue(issue, kept, lambda: write_change(output, files) if output else None)
    click.echo(f"{review.headline}.")
    if review.from_cabled:
        click.echo(f"From the plan that is cabled: {review.from_cabled.headline}.")
    for message, hint in _cautions(review):
        click.echo(f"{inventory}:1: warning: {message}\n  {hint}", err=True)
    if not change:
        click.echo(f"Its stamp is now {issue.folder.name}. Earlier paper of this plan still holds.")
        return
    click.echo(f"Issued {lock}. Its {'review' if not_built else 'work order'} is in {issue.folder}.")
    if review.work_order_hint:
        click.echo(review.work_order_hint)
    click.echo("Run `ibgen build` again, so that the pack is no longer marked as a draft.")


def _cautions(review: "Review") -> Iterator[tuple[str, str]]:
    """What the user may not have meant to issue, each with its remedy."""
    if review.likely_renames:
        name, old_name = next(iter(review.likely_renames.items()))
        yield (
            f"{name} takes the place of {old_name}, and is issued as another device",
            f"If it only has a new name, undo this lock in git and add `renamed_from: {old_name}`.",
        )
    if review.likely_rack_renames:
        name, old_name = next(iter(review.likely_rack_renames.items()))
        yield (
            f"the devices of rack {old_name} are issued as moved to a new rack, {name}",
            f"If the rack only has a new name, undo this lock in git and give it `renamed_from: {old_name}`.",
        )
    if review.change.from_format_1:
        yield (
            "the lock was of format 1, so edits of a host's face, HCA names, gateways and substitutes were"
            " not seen, and now count as issued",
            "If you made any, undo this lock in git, issue the rest first, and then those.",
        )
    if review.from_cabled and review.from_cabled.change.moves_cables:
        counts = review.from_cabled.change.counts
        links = counted(counts["moved"] + counts["reworked"], "cabled link")
        yield f"the revised work moves or reworks {links}", "Read its work order before you order."
