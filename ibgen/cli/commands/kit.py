"""`ibgen kit`."""

from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument, made, planned, warn_of_filled
from ibgen.model.names import rack_word
from ibgen.model.words import counted


@click.command("kit")
@inventory_argument
@click.argument("racks", nargs=-1, metavar="[RACK]...")
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Default: out/<name>-kits.")
def command(inventory: Path, racks: tuple[str, ...], output: Path | None) -> None:
    """Write the lists and labels of each RACK's kit.

    A kit is what is delivered to a rack: its switches, panels and modules, and the cables that are pulled
    from it. Its folder holds a workbook for receiving and pulling, and the labels for both ends of each
    cable, in the order of the list. RACK may be a range, such as A[01-04]. With no RACK, this writes every
    kit and the list of spares, which add up to the order.
    """
    from ibgen.outputs.cabling.kits import chosen_kits, kit_files, spare_files
    from ibgen.rendering.folder import write_folder

    plan = planned(inventory, warn=False)
    chosen = chosen_kits(plan, racks)
    output = output or Path("out") / f"{plan.name}-kits"
    spares = [] if racks else list(spare_files(plan))
    folders = {rack_word(kit.rack) for kit in chosen}
    contents = made([*kit_files(plan, chosen), *spares])
    # Where racks are named, the other kits stay as they are.
    changes = write_folder(
        output, contents, lambda path: not racks or path.split("/")[0] in folders, go_around=True
    )
    warn_of_filled(output, changes.filled)
    cables = counted(sum(len(kit.cables) for kit in chosen), "cable")
    also = ", and the list of spares," if spares else ""
    click.echo(f"Wrote {counted(len(chosen), 'kit')} with {cables}{also} to {output}")
