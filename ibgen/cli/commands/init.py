"""`ibgen init`."""

import os
import re
from pathlib import Path

import click

from ibgen.advisor.request import (
    ChoiceError,
    InitRequest,
    ServerChoice,
    Size,
    check_request,
    chosen,
    chosen_server,
    manager_models,
)
from ibgen.catalog.loader import load_catalog
from ibgen.cli.common import PATH, working
from ibgen.diagnostics import refusal
from ibgen.model.names import NAME, NAME_RULE
from ibgen.model.notices import Where
from ibgen.rendering.files import json_text
from ibgen.rendering.folder import write_file

_RATIO = re.compile(r"[1-9][0-9]?(\.[0-9]{1,2})?:[1-9][0-9]?")
_DEFAULT_NAME = "cluster"
_COUNT = click.IntRange(min=1)


@click.command("init")
@click.option("--gpus", type=_COUNT, metavar="N", help="How many GPUs to connect.")
@click.option(
    "--nodes", type=_COUNT, metavar="N", help="How many nodes, in place of --gpus: for a CPU cluster."
)
@click.option(
    "--model",
    default="",
    metavar="MODEL",
    help="The system; `ibgen catalog` lists them. Default with --nodes: server.",
)
@click.option(
    "--grow-to", type=_COUNT, metavar="N", help="Plan for so many GPUs or nodes in all, to add later."
)
@click.option("--storage", type=click.IntRange(min=0), default=0, metavar="N", help="Add N storage servers.")
@click.option("--login", type=click.IntRange(min=0), default=0, metavar="N", help="Add N login nodes.")
@click.option("--storage-fabric", is_flag=True, help="Put storage and login nodes on a fabric of their own.")
@click.option("-o", "--output", type=PATH, metavar="FILE", help="The inventory to write. Default: NAME.yaml.")
@click.option("--name", metavar="NAME", help=f"The plan's name. Default: that of FILE, or {_DEFAULT_NAME}.")
@click.option(
    "--design", default="1", metavar="N|NAME", help="Write row N, or the first of a name such as superpod."
)
@click.option("--switch", "switches", multiple=True, metavar="MODEL", help="Compare only these switches.")
@click.option(
    "--oversubscription", default="", metavar="RATIO", help="Compare designs at this ratio, such as 2:1."
)
@click.option("--manager", default="", metavar="MODEL", help="Add two subnet manager hosts of this model.")
@click.option("--adapter", default="", metavar="MODEL", help="A generic server's adapter.")
@click.option(
    "--gpus-per-node",
    type=click.IntRange(1, 64),
    metavar="N",
    help="A generic server's GPUs. Default: 8, or none with --nodes.",
)
@click.option(
    "--ports",
    type=click.IntRange(1, 64),
    metavar="N",
    help="A generic server's ports. Default: one for each GPU, or 1.",
)
@click.option("--units", type=click.IntRange(1, 48), metavar="U", help="A server's height in rack units.")
@click.option("--power-w", type=click.IntRange(100, 200_000), metavar="WATTS", help="A server's power.")
@click.option(
    "--catalog", "files", type=PATH, multiple=True, metavar="FILE", help="Your own hardware and prices."
)
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@click.option("--json", "as_json", is_flag=True, help="Print the comparison as JSON.")
def command(
    gpus: int | None,
    nodes: int | None,
    model: str,
    grow_to: int | None,
    storage: int,
    login: int,
    storage_fabric: bool,
    output: Path | None,
    name: str | None,
    design: str,
    switches: tuple[str, ...],
    oversubscription: str,
    manager: str,
    adapter: str,
    gpus_per_node: int | None,
    ports: int | None,
    units: int | None,
    power_w: int | None,
    files: tuple[Path, ...],
    force: bool,
    as_json: bool,
) -> None:
    """Compare the designs that fit, and write an inventory."""
    size = _size(gpus, nodes, model)
    if name is None:
        name = output.stem if output and NAME.fullmatch(output.stem) else _DEFAULT_NAME
    path = output or Path(f"{name}.yaml")
    catalog = load_catalog([(file, None) for file in files])
    try:
        _check_words(name, oversubscription)
        choice = ServerChoice(model, adapter, gpus_per_node, ports, units, power_w)
        managers = manager_models(catalog)
        request = InitRequest(
            name=name,
            path=path,
            catalog_files=tuple(os.path.relpath(file.resolve(), path.parent.resolve()) for file in files),
            catalog=catalog,
            server=chosen_server(catalog, choice, needs_gpus=size.in_gpus),
            size=size,
            target=size._replace(amount=grow_to or size.amount),
            storage=storage,
            login=login,
            storage_fabric=storage_fabric,
            switches=tuple(
                chosen("--switch", switch, catalog.switches, "InfiniBand switch", catalog)
                for switch in dict.fromkeys(map(str.lower, switches))
            ),
            oversubscription=oversubscription,
            manager=chosen("--manager", manager, managers, "manager host", catalog) if manager else None,
        )
        check_request(request)
        _check_target(path, files, force)
        _advise(request, design.strip().lower(), files, force, as_json)
    except ChoiceError as error:
        raise click.BadParameter(str(error), param_hint=error.option) from None


def _size(gpus: int | None, nodes: int | None, model: str) -> Size:
    if nodes and not gpus:
        return Size(nodes, in_gpus=False)
    if nodes or not gpus:
        raise click.UsageError("give either --gpus N or --nodes N.")
    if not model:
        raise click.UsageError("--gpus needs --model. `ibgen catalog nodes` lists the systems.")
    return Size(gpus, in_gpus=True)


def _check_words(name: str, oversubscription: str) -> None:
    if not NAME.fullmatch(name):
        raise ChoiceError("--name", f"a name {NAME_RULE}.")
    if oversubscription and not _RATIO.fullmatch(oversubscription):
        raise ChoiceError("--oversubscription", "write it as down to up, such as 2:1.")


def _check_target(path: Path, files: tuple[Path, ...], force: bool) -> None:
    where = Where(str(path))
    if os.path.isdir(path):  # noqa: PTH112 (it answers False where Path raises, as for a name too long)
        raise refusal(where, "this is a folder", "Give -o the name of the inventory file to write.")
    if os.path.lexists(path):
        if any(file.resolve() == path.resolve() for file in files):
            raise refusal(where, "this is one of the catalog files", "Give -o another name.")
        if not force:
            raise refusal(where, "this file exists", "Give -o another name, or replace it with --force.")


def _advise(
    request: InitRequest, design: str, catalog_files: tuple[Path, ...], force: bool, as_json: bool
) -> None:
    from ibgen.advisor.advice import advice_data, advice_text
    from ibgen.advisor.designs import compare, offer_files

    with working("Comparing designs"):
        shortlist = compare(request, design)
    if not shortlist.offers:
        reasons = [f"\n  {one.name} on {one.switch.name}: {reason}" for one, reason in shortlist.misfits]
        none = f" No switch of the catalog runs {request.server.speed.name}."
        raise click.UsageError("no design fits." + ("".join(reasons) or none))
    picked = shortlist.number(design)
    for path, content in offer_files(request, shortlist.offers[picked - 1]).items():
        _check_target(path, catalog_files, force)
        write_file(path, content)
    if as_json:
        click.echo(json_text(advice_data(request, shortlist, picked)), nl=False)
    else:
        click.echo(advice_text(request, shortlist, picked), nl=False)
