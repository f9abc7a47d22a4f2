"""`ibgen netbox`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ibgen.cli.common import PATH, inventory_argument, planned, working
from ibgen.model.words import counted, printable
from ibgen.rendering.files import json_text
from ibgen.rendering.folder import write_folder

if TYPE_CHECKING:
    from ibgen.netbox import Update


@click.command("netbox")
@inventory_argument
@click.argument("exports", metavar="EXPORT...", nargs=-1, required=True, type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="The folder to write. Default: out/<name>-netbox."
)
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if NetBox differs from the plan.")
@click.option("--json", "as_json", is_flag=True, help="Print the counts, files and notes as JSON.")
def command(
    inventory: Path, exports: tuple[Path, ...], output: Path | None, check: bool, as_json: bool
) -> None:
    """Write what NetBox must add, change and delete to match the plan.

    EXPORT is NetBox's list of racks, devices, interfaces, cables and so on, as CSV or as its REST API's JSON.
    """
    from ibgen.netbox import netbox_update

    plan = planned(inventory)
    with working("Comparing with NetBox"):
        update = netbox_update(plan, exports)
    folder = output or Path("out") / f"{plan.name}-netbox"
    if not check:
        write_folder(folder, update.files())
    if as_json:
        paths = [step.path for step in update.steps]
        data = {"site": update.site, **update.counts(), "files": paths, "notes": update.notes}
        click.echo(json_text(data), nl=False)
    else:
        _print_summary(update)
        if update.steps and not check:
            files = counted(len(update.steps), "file")
            click.echo(f"Wrote {files}. {folder / 'README.md'} gives their order.")
    if check and update.steps:
        click.get_current_context().exit(1)


def _print_summary(update: "Update") -> None:
    for action, kinds in update.counts().items():
        amounts = [counted(count, kind.replace("-", " ").removesuffix("s")) for kind, count in kinds.items()]
        if amounts:
            click.echo(f"To {action}: {', '.join(amounts)}")
    for note in update.notes:
        click.echo(f"Note: {note}")
    if not update.steps:
        click.echo(f"The site {printable(update.site)} in NetBox matches the plan.")
