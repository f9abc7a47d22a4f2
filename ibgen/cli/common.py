"""What the commands share: options, planning, warnings and progress."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from ibgen.diagnostics import Problems
from ibgen.model.plan import Plan
from ibgen.reading.hostrange import RangeError, expand
from ibgen.rendering.files import File


class _Path(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # an unset shell variable must not stand for the current folder
            self.fail("the path is empty.", param, ctx)
        return super().convert(value, param, ctx)


PATH = _Path(path_type=Path, readable=False)
inventory_argument = click.argument("inventory", type=PATH)
partial_option = click.option(
    "--partial", is_flag=True, help="Read a dump that is cut off, as far as it goes."
)


def expanded(ranges: Sequence[str], option: str) -> list[str]:
    """The names in the ranges that an option was given."""
    try:
        return [name for text in ranges for name in expand(text)]
    except RangeError as error:
        raise click.BadParameter(str(error), param_hint=option) from None


def planned(inventory: Path, warn: bool = True) -> Plan:
    """Load and plan an inventory, and print the warnings that it does not waive."""
    from ibgen.inventory.loader import load_inventory
    from ibgen.planner import make_plan

    with working(f"Planning {inventory.name}"):
        plan = make_plan(load_inventory(inventory))
    if warn:
        print_warnings(plan)
    return plan


def print_warnings(plan: Plan) -> None:
    click.echo(warning_text(plan), err=True, nl=False)


def warning_text(plan: Plan) -> str:
    lines = []
    for notice in plan.warnings:
        if not notice.waived:
            lines.append(f"{notice.where or plan.where}: warning: {notice.message} [{notice.code}]\n")
            if notice.hint:
                lines.append(f"  {notice.hint}\n")
    return "".join(lines)


def warn_of_filled(folder: Path, paths: Sequence[str]) -> None:
    """Say which sheets of an output folder were kept because someone has filled them in."""
    from ibgen.rendering.folder import beside

    for path in paths:
        fresh = folder / beside(path)
        message = "someone has filled in or saved this sheet, so it is kept, and may be out of date"
        click.echo(f"{folder / path}: warning: {message}", err=True)
        now = f"The current one is {fresh.name}. " if fresh.exists() else "The pack no longer has it. "
        click.echo(f"  {now}Read any marks with `ibgen record`, then move the old one away.", err=True)


@contextmanager
def working(what: str) -> Iterator[None]:
    """Show a spinner while the block runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(what)):
        yield


def made(files: Sequence[File]) -> dict[str, bytes]:
    """Make the files in memory, with a progress bar on a terminal."""
    contents: dict[str, bytes] = {}
    problems = Problems()
    with progress(len(files)) as show:
        for file in files:
            show(file.path, len(contents))
            with problems.collect():
                contents[file.path] = file.content()
    problems.raise_any()
    return contents


@contextmanager
def progress(total: int) -> Iterator[Callable[[str, int], None]]:
    if not sys.stderr.isatty():
        yield lambda path, done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}"))
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda path, done: bar.update(task, description=path, completed=done)
