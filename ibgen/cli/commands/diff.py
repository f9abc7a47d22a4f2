"""`ibgen diff`."""

from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument, made, print_warnings, working

#: The review's `CONCERNS`, spelled out so that `--help` need not import the planner.
_FAIL_ON = ("any", "disruptive", "moves", "removals", "settings", "outage", "ids", "never")


@click.command("diff")
@inventory_argument
@click.option("--against", metavar="LOCK|REVISION", help="Compare with this lock file or git revision.")
@click.option("--json", "as_json", is_flag=True, help="Print the review as JSON.")
@click.option("--markdown", is_flag=True, help="Print the review as Markdown, for a pull request.")
@click.option("--all", "everything", is_flag=True, help="List every changed link and device.")
@click.option(
    "--fail-on",
    type=click.Choice(_FAIL_ON),
    multiple=True,
    default=["any"],
    help="What gives exit status 1; may be repeated. Pure growth is not `disruptive`. Default: any.",
)
@click.option(
    "--not-built", is_flag=True, help="The issued plan is not cabled yet: no outage, no work order."
)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Write the work order, order and labels.")
def command(
    inventory: Path,
    against: str | None,
    as_json: bool,
    markdown: bool,
    everything: bool,
    fail_on: tuple[str, ...],
    not_built: bool,
    output: Path | None,
) -> None:
    """Review what the inventory changes against the issued plan."""
    from ibgen.change.api import diff, review_behind
    from ibgen.change.documents import change_files, review_text, write_change
    from ibgen.inventory.loader import load_inventory
    from ibgen.rendering.files import json_text

    if as_json and markdown:
        raise click.UsageError("Choose --json or --markdown, not both.")
    with working(f"Planning {inventory.name}"):
        result = diff(load_inventory(inventory), against, built=not not_built)
    review = review_behind(result)
    print_warnings(review.change.plan)
    if against is not None and not result.against:
        click.echo(f"{inventory}:1: warning: {against} has no lock for it, so all counts as new", err=True)
    text = json_text(result.as_dict()) if as_json else review_text(review, markdown, everything)
    if output:
        files = made(change_files(review))
        write_change(output, files)
        click.echo(f"Wrote {len(files)} files to {output}.", err=True)
    click.echo(text, nl=False)
    if failed := [concern for concern in fail_on if concern in result.concerns]:
        if failed[0] != "any":
            click.echo(f"Failed --fail-on {failed[0]}: {result.concerns[failed[0]]}.", err=True)
        click.get_current_context().exit(1)
