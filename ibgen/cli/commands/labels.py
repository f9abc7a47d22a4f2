"""`ibgen labels`."""

import re
from dataclasses import replace
from math import ceil
from pathlib import Path
from typing import Any

import click

from ibgen.cli.common import PATH, inventory_argument, made, planned
from ibgen.diagnostics import quoted, refusal, suggest
from ibgen.inventory.labels import check_form, check_offsets
from ibgen.model.labels import LabelStock
from ibgen.model.notices import Where
from ibgen.model.plan import Plan
from ibgen.model.words import counted
from ibgen.outputs.labels import KINDS, calibration_files, holds_labels, label_files, stocks_for
from ibgen.outputs.labels.selection import select_labels
from ibgen.rendering.folder import write_file, write_folder

_SUFFIXES = (".csv", ".pdf", ".zpl")


@click.command("labels")
@inventory_argument
@click.option("--rack", "racks", multiple=True, metavar="RACK", help="All that end in these racks.")
@click.option("--kit", "kits", multiple=True, metavar="NAME", help="Those of these kits, in their order.")
@click.option("--bundle", "bundles", multiple=True, metavar="NAME", help="All of these bundles or looms.")
@click.option(
    "--cable",
    "cables",
    multiple=True,
    metavar="ID",
    help="These cables, by id or number, or one leg as ID/LEG.",
)
@click.option("--device", "devices", multiple=True, metavar="NAME", help="All that end at these devices.")
@click.option("--near-only", is_flag=True, help="With --rack: only the ends that are in the rack.")
@click.option(
    "--kind", type=click.Choice(list(KINDS)), default="cables", help="What to label. Default: cables."
)
@click.option(
    "--start", type=int, default=1, metavar="N", help="The first free position of a part-used sheet."
)
@click.option("--stock", metavar="NAME", help="A sheet stock other than the inventory's.")
@click.option("--roll", metavar="NAME", help="A roll stock other than the inventory's.")
@click.option("--calibration", is_flag=True, help="Write the test prints instead of labels.")
@click.option(
    "-o", "--output", type=PATH, help="A folder, or one .pdf, .zpl or .csv file. Default: out/<name>-reprint."
)
def command(
    inventory: Path,
    racks: tuple[str, ...],
    kits: tuple[str, ...],
    bundles: tuple[str, ...],
    cables: tuple[str, ...],
    devices: tuple[str, ...],
    near_only: bool,
    kind: str,
    start: int,
    stock: str | None,
    roll: str | None,
    calibration: bool,
    output: Path | None,
) -> None:
    """Reprint labels by rack, kit, bundle, cable or device.

    Each of --rack, --kit, --bundle, --cable and --device can be repeated or given a list with commas,
    and they add up. Positions count from 1 along each row, as on the calibration page.
    """
    if near_only and not racks:
        raise click.UsageError("--near-only needs --rack.")
    if kind == "racks" and (kits or bundles or cables or devices):
        raise click.UsageError("The labels of racks are chosen by --rack.")
    if kind in ("panels", "switches", "hosts", "panel-ports") and (kits or bundles or cables):
        raise click.UsageError(f"The labels of {kind.replace('-', ' ')} are chosen by --rack or --device.")
    suffix = _file_suffix(output)
    on_sheets = suffix in ("", ".pdf")
    if start != 1 and not on_sheets:
        raise click.UsageError(f"--start is a position on a sheet, and a {suffix} file has no sheets.")
    plan = _with_stock(planned(inventory, warn=False), kind, stock, roll)
    paper = stocks_for(plan, kind)[0]
    assert paper.sheet
    positions = paper.sheet.positions
    if not 1 <= start <= positions:
        raise click.UsageError(
            f"--start is {start}, but a sheet of {paper.name} has positions 1 to {positions}."
        )
    if calibration:
        files, what = calibration_files(plan, ""), "the test prints"
    else:
        labels = select_labels(plan, kind, racks, bundles, cables, near_only, devices, kits)
        files = label_files(plan, kind, lambda: labels, "", start)
        what = counted(len(labels), "label")
        if on_sheets:
            what += f" ({_sheets_taken(paper.name, positions, start - 1 + len(labels))})"
    output = output or Path("out") / f"{plan.name}-reprint"
    if suffix:
        wanted = [file for file in files if file.path.endswith(suffix)]
        if not wanted:
            raise click.UsageError("A test print is a .pdf or .zpl file.")
        write_file(output, made(wanted)[wanted[0].path])
    else:
        # No file counts as stale, so a reprint into a folder of other outputs deletes none of them.
        write_folder(output, made(files), covers=lambda path: False)
    if plan.draft and not calibration:
        click.echo("The labels say DRAFT, since no lock records this plan. `ibgen lock` issues it.", err=True)
    click.echo(f"Wrote {what} to {output}")


def _sheets_taken(stock: str, positions: int, used: int) -> str:
    """`used` counts the positions from the start of the first sheet."""
    sheets = f"{counted(ceil(used / positions), 'sheet')} of {stock}"
    on_last = used % positions
    return f"{sheets}; the next free position is {on_last + 1}" if on_last else sheets


def _file_suffix(output: Path | None) -> str:
    """The form of the one file that `output` names, or nothing for a folder."""
    if output is None:
        return ""
    where, suffix = Where(str(output)), output.suffix.lower()
    try:
        if output.is_dir():
            return ""
        content = output.read_bytes() if suffix in _SUFFIXES and output.is_file() else b""
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise refusal(where, f"cannot write here: {reason}", "Choose another name with -o.") from None
    if content and not holds_labels(content):
        message = "this file does not hold ibgen's labels, so it will not be replaced"
        raise refusal(where, message, "Move it away, or choose another name with -o.")
    if suffix in _SUFFIXES:
        return suffix
    if re.fullmatch(r"\.[a-z]{3,4}", suffix):
        hint = "Name a .pdf, .zpl or .csv file, or a folder for all three."
        raise refusal(where, f"labels cannot be written as a {suffix} file", hint)
    return ""


def _with_stock(plan: Plan, kind: str, stock: str | None, roll: str | None) -> Plan:
    paper, tape = stocks_for(plan, kind)
    if stock is not None:
        paper = _named(plan, stock, roll=False)
    if roll is not None:
        tape = _named(plan, roll, roll=True)
    chosen: dict[str, Any] = dict(zip(KINDS[kind].stock_keys, (paper, tape), strict=True))
    settings = replace(plan.labels, **chosen)
    check_offsets(settings, [paper])
    return replace(plan, labels=settings)


def _named(plan: Plan, name: str, roll: bool) -> LabelStock:
    known = plan.catalog.label_stock
    if name.lower() not in known:
        raise refusal(plan.where, f"the catalog has no label stock {quoted(name)}", suggest(name, known))
    check_form(known[name.lower()], roll, plan.catalog, plan.where)
    return known[name.lower()]
