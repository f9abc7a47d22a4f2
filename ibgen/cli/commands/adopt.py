"""`ibgen adopt`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import click

from ibgen.cli.common import PATH, expanded, partial_option, working
from ibgen.diagnostics import Problems, quoted, suggest
from ibgen.model.hardware import Catalog
from ibgen.model.notices import Where
from ibgen.rendering.folder import write_file


@click.command("adopt")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="INVENTORY", help="The inventory to write.")
@click.option("--force", is_flag=True, help="Replace the inventory and its side files if they exist.")
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="ROLE=COLUMN",
    help="Say which column, by letter or title, is a-device, a-port, a-slot, a-rack, a-u, "
    "the same for b, or speed.",
)
@click.option("--switches", multiple=True, metavar="RANGE", help="These devices of a sheet are switches.")
@click.option("--hosts", multiple=True, metavar="RANGE", help="These devices of a sheet are hosts.")
@click.option(
    "--switch-model",
    "models",
    multiple=True,
    metavar="[RANGE=]MODEL",
    help="The catalog model of these switches, or of all that do not tell theirs.",
)
@click.option("--speed", default="", metavar="SPEED", help="The speed of links that have none, such as HDR.")
@partial_option
def command(
    files: tuple[Path, ...],
    output: Path,
    force: bool,
    columns: tuple[str, ...],
    switches: tuple[str, ...],
    hosts: tuple[str, ...],
    models: tuple[str, ...],
    speed: str,
    partial: bool,
) -> None:
    """Write an inventory for a fabric that already exists.

    FILE is a dump, a point-to-point sheet (CSV, xlsx or UFM NDT), or NetBox's export of its cables;
    `-` is standard input.
    """
    from ibgen.asbuilt.adopt import Choices, adopt
    from ibgen.asbuilt.adopt.columns import ROLES
    from ibgen.asbuilt.sources import read_sources
    from ibgen.catalog.loader import load_catalog
    from ibgen.rendering.templates import render_template

    if output.is_dir() or output.name in ("", "..", "-"):
        raise click.BadParameter("name a file, such as `site.yaml`", param_hint="--output")
    catalog = load_catalog()
    assigned = [text.partition("=") for text in columns]
    choices = Choices(
        columns={_one_of(role, ROLES, "--column"): column for role, _, column in assigned},
        switches=expanded(switches, "--switches"),
        hosts=expanded(hosts, "--hosts"),
        models=_switch_models(models, catalog),
        speed=_one_of(speed, catalog.speeds, "--speed") if speed else "",
        partial=partial,
    )
    with working("Adopting"):
        adoption = adopt(read_sources(files), output.name, choices)
    texts = {output.with_name(name): text for name, text in adoption.files.items()}
    _refuse_to_lose(texts, files, force)
    # The inventory goes last, so it never names a file that is not there.
    for path, text in reversed(texts.items()):
        write_file(path, text.encode())
    click.echo(
        render_template("asbuilt/adopt.txt.j2", None, draft=adoption.draft, written=list(texts)), nl=False
    )


def _refuse_to_lose(outputs: Iterable[Path], inputs: Sequence[Path], force: bool) -> None:
    problems = Problems()
    for path in outputs:
        if path.resolve() in [file.resolve() for file in inputs]:
            problems.add(
                Where(str(path)), "this file is read, and would be replaced", "Choose another name with -o."
            )
        elif path.is_dir() or (os.path.lexists(path) and not force):
            problems.add(
                Where(str(path)), "this exists already", "Choose another name with -o, or give --force."
            )
    problems.raise_any()


def _switch_models(texts: tuple[str, ...], catalog: Catalog) -> dict[str, str]:
    """By switch. A model that is given without names is under the empty name."""
    models: dict[str, str] = {}
    for text in texts:
        ranges, _, model = text.rpartition("=")
        names = expanded([ranges], "--switch-model") if ranges else [""]
        models |= dict.fromkeys(names, _one_of(model, catalog.switches, "--switch-model"))
    return models


def _one_of(word: str, choices: Iterable[str], option: str) -> str:
    if word.lower() not in choices:
        raise click.BadParameter(f"{quoted(word)} is not known. {suggest(word, choices)}", param_hint=option)
    return word.lower()
