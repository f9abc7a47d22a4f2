"""The options for link health, which `verify` and `audit` share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar

import click

from ibgen.cli.common import PATH

if TYPE_CHECKING:
    from ibgen.asbuilt.checks import HealthOptions

_Command = TypeVar("_Command", bound=Callable[..., None])


class CounterOptions(TypedDict):
    since: tuple[Path, ...]
    hours: float | None
    limits: Path | None
    limit: tuple[str, ...]
    port: str | None


_OPTIONS = (
    click.option(
        "--since",
        multiple=True,
        type=PATH,
        metavar="FILE",
        help="Earlier counters: judge the rise since then.",
    ),
    click.option(
        "--hours",
        type=click.FloatRange(0, 1e6, min_open=True),
        metavar="N",
        help="The time since the earlier counters, where the files do not tell.",
    ),
    click.option("--limits", type=PATH, metavar="FILE", help="Limits for errors, as lines of NAME=VALUE."),
    click.option("--limit", multiple=True, metavar="NAME=VALUE", help="One limit, such as PortRcvErrors=0."),
    click.option("--port", metavar="DEVICE:PORT", help="The port that one file of mlxlink output is from."),
)


def counter_options(command: _Command) -> _Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@contextmanager
def health_options(options: CounterOptions) -> Iterator[HealthOptions]:
    """Within the block, an option that does not suit the files is a usage error."""
    from ibgen.asbuilt.checks import HealthOptions, OptionError

    try:
        yield HealthOptions(**options)
    except OptionError as error:
        raise click.UsageError(str(error)) from None
