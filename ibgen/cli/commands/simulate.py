"""`ibgen simulate`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ibgen.cli.common import PATH, inventory_argument, planned, print_warnings, working
from ibgen.diagnostics import quoted, refusal, suggest
from ibgen.rendering.files import json_text

if TYPE_CHECKING:
    from ibgen.change.review import Review
    from ibgen.simulate.trial import Trial

_LEAST_LIMIT_S = 120
_LINKS_A_SECOND = 40


@click.command("simulate")
@inventory_argument
@click.option("--fabric", "fabrics", metavar="NAME", multiple=True, help="Only this fabric. Can be repeated.")
@click.option(
    "--fail",
    metavar="WHAT",
    multiple=True,
    help="First take out a switch, a host, the link at DEVICE:PORT, or a cable by its id. Can be repeated.",
)
@click.option(
    "--fail-each",
    is_flag=True,
    help="Then take out one switch of each kind in turn, and judge what is still cabled to the manager.",
)
@click.option(
    "--change", is_flag=True, help="Boot each step of the work order, with the files in force then."
)
@click.option(
    "--against", metavar="LOCK|REVISION", help="With --change: the plan to start from, as in `diff`."
)
@click.option(
    "--no-stand-ins", is_flag=True, help="Boot the files as built today, without the missing GUIDs."
)
@click.option(
    "--files", type=PATH, metavar="DIR", help="Boot the files in this output folder, edits included."
)
@click.option("--keep", type=PATH, metavar="DIR", help="Leave OpenSM's logs and dumps under this folder.")
@click.option(
    "--timeout",
    type=click.IntRange(1, 10**6),
    metavar="SECONDS",
    help=f"For each boot. Default: {_LEAST_LIMIT_S}, and 1 more for every {_LINKS_A_SECOND} links.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def command(
    inventory: Path,
    fabrics: tuple[str, ...],
    fail: tuple[str, ...],
    fail_each: bool,
    change: bool,
    against: str | None,
    no_stand_ins: bool,
    files: Path | None,
    keep: Path | None,
    timeout: int | None,
    as_json: bool,
) -> None:
    """Boot real OpenSM on the generated files and judge the result.

    Needs the Debian packages opensm, ibsim-utils and infiniband-diags, but neither root nor an adapter.
    """
    from ibgen.simulate.failures import find_failures
    from ibgen.simulate.programs import find_programs
    from ibgen.simulate.trial import Trial, simulate

    if change and (fail or fail_each or no_stand_ins or files or keep):
        raise click.UsageError("--change goes only with --against, --fabric, --timeout and --json.")
    if against is not None and not change:
        raise click.UsageError("--against needs --change.")
    review = _reviewed(inventory, against) if change else None
    plan = review.change.plan if review else planned(inventory)
    for name in fabrics:
        if name not in plan.fabrics:
            raise refusal(plan.where, f"there is no fabric {quoted(name)}", suggest(name, plan.fabrics))
    chosen = [name for name in plan.fabrics if name in fabrics or not fabrics]
    failures = find_failures(plan, fail)
    for name in dict.fromkeys(failure.name for failure in failures):
        if not any(failure.name == name and failure.fabric in chosen for failure in failures):
            raise refusal(plan.where, f"{name} is in none of the chosen fabrics", "Remove --fabric.")
    trial = Trial(
        programs=find_programs(plan.where),
        limit_s=timeout or _LEAST_LIMIT_S + len(plan.links) // _LINKS_A_SECOND,
        failures=failures,
        stand_ins=not no_stand_ins,
        built=files,
        keep=keep,
        each_kind=fail_each,
    )
    if review:
        click.get_current_context().exit(0 if _simulate_steps(review, chosen, trial, as_json) else 1)
    verdicts = []
    for name in chosen:
        with working(f"Simulating {name}"):
            verdicts.append(simulate(plan, name, trial))
        if not as_json:
            click.echo(verdicts[-1].text(plan.templates), nl=False)
    if as_json:
        click.echo(json_text({verdict.fabric: verdict.data() for verdict in verdicts}), nl=False)
    click.get_current_context().exit(0 if all(verdict.passed for verdict in verdicts) else 1)


def _reviewed(inventory: Path, against: str | None) -> "Review":
    from ibgen.change.baseline import review_inventory
    from ibgen.change.issuing import start_lock
    from ibgen.inventory.loader import load_inventory

    with working(f"Planning {inventory.name}"):
        review = review_inventory(load_inventory(inventory), against)
    print_warnings(review.change.plan)
    if against is None and review.change.plan.lock and not review.change:
        start = start_lock(inventory, review.change.plan.lock.stamp)
        earlier = shlex.quote(str(start)) if start.is_file() else "LOCK|REVISION"
        click.echo(f"The plan is as issued. For the change that led to it, add --against {earlier}", err=True)
    return review


def _simulate_steps(review: "Review", fabrics: list[str], trial: "Trial", as_json: bool) -> bool:
    """Whether every step passes."""
    from ibgen.change.stages import stages
    from ibgen.change.work import step_title
    from ibgen.rendering.templates import render_template
    from ibgen.simulate.change import simulate_change

    boots = []
    if review.work.steps:
        for name in fabrics:
            with working(f"Simulating the steps in {name}"):
                boots += simulate_change(stages(review.work, name), review.promises.percents, trial)
    steps = []
    for step in review.work.steps:
        own = [boot for boot in boots if boot.step == step.number]
        steps.append(
            {
                "step": step.number,
                "title": step_title(step),
                "passed": not any(boot.faults for boot in own),
                "unreachable_pairs": max((boot.unreachable_pairs for boot in own), default=0),
                "boots": [asdict(boot) for boot in own],
            }
        )
    passed = all(step["passed"] for step in steps)
    if as_json:
        click.echo(json_text({"passed": passed, "steps": steps}), nl=False)
    else:
        templates = review.change.plan.templates
        click.echo(render_template("simulate/change.txt.j2", templates, steps=steps), nl=False)
    return passed
