"""`ibgen trace`."""

from dataclasses import asdict
from pathlib import Path

import click

from ibgen.cli.common import inventory_argument, planned


@click.command("trace")
@inventory_argument
@click.argument("what", nargs=-1, required=True, metavar="WHAT")
@click.option("--json", "as_json", is_flag=True, help="Print the paths as JSON.")
def command(inventory: Path, what: tuple[str, ...], as_json: bool) -> None:
    """Follow a cable, a port or a device from end to end.

    Prints every stop and cable of each link, and the other links that share its cages. WHAT is one of:

    \b
      F1N-1E7, F1N-1E7/2    a cable, or one leg of a splitter
      dgx01                 a host, a switch, a panel or an enclosure
      dgx01:OSFP4P2         a port, by label, HCA name or IB number
      A01 U1 OSFP4P2        a port by rack and unit, as on a label
      B01 U3 slot 2         a host in a shared enclosure
      dgx01:OSFP4           a cage; on a switch, SWITCH:cage16
      0x2c903000020 port 7  a GUID and IB port, as ibqueryerrors prints them
      a bundle's or a loom's name, or a GUID
      the customer's number of a cable, or a serial in the field record
    """
    from ibgen.rendering.files import json_text
    from ibgen.trace import trace, trace_text

    plan = planned(inventory, warn=False)
    result = trace(plan, " ".join(what))
    click.echo(json_text(asdict(result)) if as_json else trace_text(plan, result), nl=False)
