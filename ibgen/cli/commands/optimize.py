"""`ibgen optimize`."""

import os
from collections.abc import Mapping
from pathlib import Path

import click

from ibgen.cli.common import PATH, inventory_argument
from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted
from ibgen.rendering.files import json_text
from ibgen.rendering.folder import write_file

_HOPS, _MEAN = click.IntRange(min=1), click.FloatRange(min=1)


@click.command("optimize")
@inventory_argument
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="The folder to write.")
@click.option(
    "--design", type=click.IntRange(min=1), default=1, metavar="N", help="Write row N, not the first."
)
@click.option("--max-hops", type=_HOPS, metavar="N", help="The most switches between two node ports.")
@click.option("--max-mean-hops", type=_MEAN, metavar="X", help="The same, as the mean of all pairs.")
@click.option("--max-rail-hops", type=_HOPS, metavar="N", help="The most between two ports of one rail.")
@click.option("--max-mean-rail-hops", type=_MEAN, metavar="X", help="The same, as the mean.")
@click.option(
    "--max-rack-loss",
    type=click.FloatRange(0, 100, min_open=True),
    metavar="PERCENT",
    help="The share of a fabric's node ports that one rack of switches may take down.",
)
@click.option("--force", is_flag=True, help="Replace files in DIR, other than a lock or a field record.")
@click.option("--json", "as_json", is_flag=True, help="Print the designs as JSON.")
def command(
    inventory: Path,
    output: Path,
    design: int,
    max_hops: int | None,
    max_mean_hops: float | None,
    max_rail_hops: int | None,
    max_mean_rail_hops: float | None,
    max_rack_loss: float | None,
    force: bool,
    as_json: bool,
) -> None:
    """Find a cheaper layout with the same bandwidth.

    It writes the inventory and the files that it names to DIR, even if it finds nothing better.
    It exits with 1 if the design that it writes is beyond a bound.
    """
    from ibgen.inventory.loader import load_inventory
    from ibgen.optimizer import Bounds, optimize
    from ibgen.optimizer.report import report_data, report_text

    given = load_inventory(inventory)
    _check_folder(output, inventory)
    bounds = Bounds(
        hops=max_hops,
        mean_hops=max_mean_hops,
        rail_hops=max_rail_hops,
        mean_rail_hops=max_mean_rail_hops,
        rack_loss_percent=max_rack_loss,
    )
    result = optimize(given, bounds, progress=lambda step: click.echo(step, err=True))
    if design > len(result.designs):
        only = counted(len(result.designs), "design")
        raise click.BadParameter(f"the comparison has only {only}.", param_hint="--design")
    picked = result.designs[design - 1]
    _write(output, picked.files, result.inventory_file, force)
    path = output / result.inventory_file
    if as_json:
        click.echo(json_text(report_data(result, design, path)), nl=False)
    else:
        click.echo(report_text(result, design, path, given.order.currency), nl=False)
    if not picked.within_bounds:
        click.get_current_context().exit(1)


def _check_folder(folder: Path, inventory: Path) -> None:
    where = Where(str(folder))
    if os.path.isfile(folder):  # noqa: PTH113 (it answers False where Path raises, as for a name too long)
        raise refusal(where, "this is a file, and the output needs a folder", "Choose another.")
    if folder.resolve() in (inventory.parent.resolve(), inventory.resolve().parent):
        hint = "Give -o another folder, and copy the result back once you have reviewed it."
        raise refusal(where, "this is the folder of the inventory, which would be replaced", hint)


def _write(folder: Path, files: Mapping[str, bytes], inventory_file: str, force: bool) -> None:
    """Nothing is written unless all can be. The inventory comes last, so it never names a missing file."""
    from ibgen.optimizer.files import history_files

    history = history_files(inventory_file)
    problems = Problems()
    fresh = []
    names = [name for name in (*files, *history) if name != inventory_file]
    for name in dict.fromkeys([*names, inventory_file]):
        path = folder / name
        if not os.path.lexists(path):
            if name in files:
                fresh.append(name)
        elif path.is_file() and path.read_bytes() == files.get(name):
            continue
        elif name in history:
            hint = "It would apply to the result, and is never replaced. Choose another folder with -o."
            problems.add(Where(str(path)), "the inventory has no such lock or field record", hint)
        elif force and path.is_file() and not path.is_symlink():
            fresh.append(name)
        else:
            hint = "Choose another folder with -o" + ("." if force else ", or replace it with --force.")
            problems.add(Where(str(path)), "this exists, and is not what would be written", hint)
    problems.raise_any()
    for name in fresh:
        write_file(folder / name, files[name])
