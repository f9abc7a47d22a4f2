"""`ibgen verify`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from ibgen.cli.common import PATH, expanded, inventory_argument, partial_option, working
from ibgen.cli.counters import CounterOptions, counter_options, health_options
from ibgen.diagnostics import refusal, suggest
from ibgen.model.notices import Where
from ibgen.model.words import counted
from ibgen.reading.text import recording_reads
from ibgen.rendering.folder import write_file

if TYPE_CHECKING:
    from ibgen.inventory.spec import Inventory


@click.command("verify")
@inventory_argument
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True, type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.option("--xlsx", type=PATH, metavar="FILE", help="Also write the punch list as a workbook.")
@click.option(
    "--html", type=PATH, metavar="FILE", help="Also write a page that marks the findings on the plan."
)
@click.option(
    "--save-guids", type=PATH, metavar="FILE", help="Merge the GUIDs that were learned into this sheet."
)
@click.option(
    "--rack", "racks", multiple=True, metavar="RANGE", help="Check only links that end in these racks."
)
@click.option("--fabric", "fabrics", multiple=True, metavar="NAME", help="Check only this fabric.")
@click.option("--phase", type=int, metavar="N", help="Check against this phase. Default: the inventory's.")
@click.option("--host", default="", metavar="NAME", help="The host of ibstat, nvidia-smi or mlxlink output.")
@click.option(
    "--trust-position", is_flag=True, help="Accept an unnamed adapter by the port that it hangs on."
)
@partial_option
@counter_options
@click.option(
    "--save-serials",
    type=PATH,
    metavar="FILE",
    help="Write the serials that cages report, as a CSV by cable.",
)
@click.option(
    "--record",
    is_flag=True,
    help="Mark the cables that are right as tested in the field record, and keep the serials that were read.",
)
def command(
    inventory: Path,
    dumps: tuple[Path, ...],
    as_json: bool,
    xlsx: Path | None,
    html: Path | None,
    save_guids: Path | None,
    racks: tuple[str, ...],
    fabrics: tuple[str, ...],
    phase: int | None,
    host: str,
    trust_position: bool,
    partial: bool,
    save_serials: Path | None,
    record: bool,
    **options: Unpack[CounterOptions],
) -> None:
    """Compare the built fabric with the plan.

    DUMP is saved output of ibnetdiscover, iblinkinfo or ibdiagnet, or of a host's ibstat or
    `nvidia-smi topo -m`, plain or gzip; `-` is standard input. Add counters from ibqueryerrors,
    perfquery, ibdiagnet, UFM or mlxlink to find the links with errors.
    """
    from ibgen.asbuilt import punchlist
    from ibgen.asbuilt.checks import verify_files
    from ibgen.asbuilt.health.modules import refuse_to_replace, serials_csv
    from ibgen.asbuilt.marking import record_verdict
    from ibgen.asbuilt.verify.guids import guid_rows
    from ibgen.asbuilt.verify.learning import sheet_gaps
    from ibgen.inventory.field_file import field_path
    from ibgen.inventory.guid_saving import save_sheet
    from ibgen.planner import make_plan

    replaced = [xlsx, html, save_serials]
    inputs = [inventory, field_path(inventory), *dumps, *options["since"], options["limits"]]
    _protect(inputs, [*replaced, save_guids])
    with working(f"Planning {inventory.name}"), recording_reads() as read:
        loaded = _at_phase(inventory, phase)
        plan = make_plan(loaded)
    # The GUID sheet is among the files that were read, and is only ever added to.
    _protect([Path(name) for name, _ in read], replaced)
    with working("Verifying"), health_options(options) as judging:
        result = verify_files(
            plan,
            dumps,
            racks=racks,
            fabrics=expanded(fabrics, "--fabric"),
            host=host,
            trust_position=trust_position,
            partial=partial,
            health=judging,
        )
        verdict, health = result.verdict, result.health
        files: dict[Path, bytes] = {}
        remarks = []
        if xlsx:
            from ibgen.rendering.cells import scratch_space

            with scratch_space(xlsx):
                files[xlsx] = punchlist.verdict_workbook(verdict, health)
        if html:
            files[html] = punchlist.verdict_page(verdict).encode()
        if save_serials:
            rows = health.serials() if health else []
            cables = len({row.cable for row in rows})
            refuse_to_replace(save_serials, cables)
            files[save_serials] = serials_csv(rows).encode()
            remarks.append(f"Wrote the serials of {counted(cables, 'cable')} to {save_serials}.")
        if save_guids:
            remarks += save_sheet(save_guids, guid_rows(plan, verdict.learned), plan)
            advice = "" if plan.guids else " Name it as `guids` in the inventory, and build."
            remarks.append(f"Merged {counted(len(verdict.learned), 'GUID')} into {save_guids}.{advice}")
            remarks += sheet_gaps(save_guids, plan, verdict.learned, verdict.unlearned)
        if record:
            remarks += record_verdict(verdict, health, loaded, dumps)
    for path, content in files.items():
        write_file(path, content)
    click.echo(result.json() if as_json else result.text(), nl=False)
    for remark in remarks:
        click.echo(remark, err=True)
    click.get_current_context().exit(1 if verdict.findings else 0)


def _protect(inputs: Sequence[Path | None], outputs: Sequence[Path | None]) -> None:
    """None stands for an option that is left out."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise refusal(
                Where(str(path)), "this command already reads or writes this file", "Choose another name."
            )
        taken.add(path.resolve())


def _at_phase(path: Path, phase: int | None) -> "Inventory":
    from ibgen.inventory.loader import load_inventory
    from ibgen.inventory.spec import first_phase

    inventory = load_inventory(path)
    if phase is None:
        return inventory
    first = first_phase(inventory.hosts.values())
    if not first <= phase <= inventory.last_phase:
        hint = suggest("", map(str, range(first, inventory.last_phase + 1)))
        raise refusal(inventory.where, f"there is no phase {phase}", hint)
    return replace(inventory, phase=phase)
