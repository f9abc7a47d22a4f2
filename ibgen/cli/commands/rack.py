"""`ibgen rack`."""

from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument, made, planned, warn_of_filled
from ibgen.model.names import rack_word


@click.command("rack")
@inventory_argument
@click.argument("racks", nargs=-1, required=True, metavar="RACK...")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Default: out/<name>-racks.")
def command(inventory: Path, racks: tuple[str, ...], output: Path | None) -> None:
    """Write a printable pack for each RACK.

    A pack is a folder named after the rack. Its workbook holds the elevation, parts, bundles, cables and
    faces, and its labels are those of the cable ends in the rack. RACK may be a range, such as A[01-04].
    Put a name with a space in quotes, or write it as its folder is named: Net_1.
    """
    from ibgen.outputs.cabling.rack_pack import chosen_racks, rack_files
    from ibgen.rendering.folder import write_folder

    plan = planned(inventory, warn=False)
    chosen = chosen_racks(plan, racks)
    output = output or Path("out") / f"{plan.name}-racks"
    folders = {rack_word(rack) for rack in chosen}
    contents = made(list(rack_files(plan, chosen)))
    # The packs of other racks stay as they are.
    changes = write_folder(output, contents, lambda path: path.split("/")[0] in folders, go_around=True)
    warn_of_filled(output, changes.filled)
    for rack in chosen:
        click.echo(f"Wrote the pack of rack {rack} to {output / rack_word(rack)}")
