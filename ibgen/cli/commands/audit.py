"""`ibgen audit`."""

from pathlib import Path
from typing import Unpack

import click

from ibgen.cli.common import PATH, partial_option, working
from ibgen.cli.counters import CounterOptions, counter_options, health_options


@click.command("audit")
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@partial_option
@counter_options
def command(dumps: tuple[Path, ...], as_json: bool, partial: bool, **options: Unpack[CounterOptions]) -> None:
    """Find faults in a fabric that has no plan.

    DUMP is saved output of ibnetdiscover, iblinkinfo or ibdiagnet, plain or gzip; `-` is standard input.
    Add counters from ibqueryerrors, perfquery, ibdiagnet, UFM or mlxlink to find the links with errors.
    """
    from ibgen.asbuilt.checks import audit_files

    with working("Auditing"), health_options(options) as health:
        result = audit_files(dumps, partial=partial, health=health)
    click.echo(result.json() if as_json else result.text(), nl=False)
    click.get_current_context().exit(1 if result.findings else 0)
