"""`ibgen record`."""

from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument, working
from ibgen.diagnostics import InputError
from ibgen.model.words import counted


@click.command("record")
@inventory_argument
@click.argument("sheets", metavar="[SHEET]...", nargs=-1, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the progress as JSON.")
@click.option("--all", "everything", is_flag=True, help="List every rack and bundle.")
@click.option(
    "--skip-refused", is_flag=True, help="Record the other rows where some are refused, and exit 1."
)
@click.option(
    "--any-issue", is_flag=True, help="Take the sheets to be of the present issue, whatever their stamp."
)
def command(
    inventory: Path,
    sheets: tuple[Path, ...],
    as_json: bool,
    everything: bool,
    skip_refused: bool,
    any_issue: bool,
) -> None:
    """Merge crews' sheets into the field record, and print the progress.

    SHEET is a filled-in cable schedule, rack pack or kit, the report's export, or any table with the column
    cable and some of state, part, serial, by, date, loss_db and note. The record is <stem>.field.csv, beside
    the lock. Commit it with the inventory.
    """
    from ibgen.field.recording import record_sheets
    from ibgen.field.status import progress_data, progress_text
    from ibgen.inventory.loader import load_inventory
    from ibgen.planner import make_plan
    from ibgen.rendering.files import json_text

    with working(f"Planning {inventory.name}"):
        loaded = load_inventory(inventory)
        plan = make_plan(loaded)
    try:
        with working("Recording"):
            recorded = record_sheets(plan, loaded, sheets, any_issue, skip_refused)
    except InputError as error:
        advice = "" if skip_refused else " Correct the sheet, or add --skip-refused to record its other rows."
        click.echo(f"{error}\nNothing is recorded.{advice}", err=True)
        click.get_current_context().exit(2)
    if recorded.refused:
        click.echo(str(InputError(recorded.refused)), err=True)
    for warning in recorded.warnings:
        click.echo(f"{warning.where}: warning: {warning.message}", err=True)
        if warning.hint:
            click.echo(f"  {warning.hint}", err=True)
    if as_json:
        click.echo(json_text(progress_data(recorded)), nl=False)
    else:
        click.echo(progress_text(recorded.plan, everything), nl=False)
    if recorded.added:
        issue = "" if plan.lock else " Run `ibgen lock`, so that the cables keep their ids."
        click.echo(f"Added {counted(recorded.added, 'row')} to {recorded.path}.{issue}", err=True)
    elif sheets:
        click.echo(f"Nothing new for {recorded.path}.", err=True)
    click.get_current_context().exit(1 if recorded.refused else 0)
