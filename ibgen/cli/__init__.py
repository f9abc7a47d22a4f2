"""The command line. Each module in `commands` holds one click `command`, imported only when it runs."""

import gc
import importlib
import os
import pkgutil
import signal
import sys
import traceback
from contextlib import suppress
from typing import Any

import click

from ibgen.cli import commands
from ibgen.diagnostics import InputError, InternalError

#: The exit status of a fault in ibgen itself.
_INTERNAL = 3


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
            ctx.exit(2)
        except InternalError as error:
            _report_fault(str(error))
            ctx.exit(_INTERNAL)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(130)
        except (OSError, MemoryError) as error:
            # What is still buffered would fail again at exit.
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                ctx.exit(141)
            click.echo(f"ibgen: {str(error) or 'out of memory'}", err=True)
            ctx.exit(2)


def _report_fault(cause: str) -> None:
    advice = "This is a fault in ibgen, not in your input. Please report it with the files that you gave."
    click.echo(f"ibgen: internal fault: {cause}\n  {advice}", err=True)


@click.group("ibgen", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ibgen")
def cli() -> None:
    """Plan InfiniBand fabrics as code.

    Exit status: 0 all is well, 1 differences or faults found, 2 bad input, 3 a fault in ibgen.
    """


def main() -> None:
    # Unwinding on SIGTERM, as on Ctrl-C, removes staged files and stops child processes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A plan is millions of objects that live to the end. Scanning them often costs a third of the time.
    gc.set_threshold(2_000_000, 50, 50)
    # ibgen has no large matrices, and the threads that numpy starts for them spin on the second core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        cli(prog_name="ibgen")
    except Exception:
        # Python's own status for this is 1, which would read as "differences found".
        _report_fault(traceback.format_exc().rstrip())
        sys.exit(_INTERNAL)
    finally:
        gc.freeze()  # spares the scan at exit too
