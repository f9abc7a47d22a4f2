"""Plan InfiniBand fabrics as code.

The names below are the public interface. The modules inside the package are private, and may change.
"""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ibgen.diagnostics import InputError, InternalError
from ibgen.model.plan import Plan

if TYPE_CHECKING:
    from ibgen.inventory.spec import Inventory

__all__ = ["InputError", "InternalError", "Plan", "load", "plan", "render"]


def load(path: str | os.PathLike[str] | Mapping[str, object]) -> "Inventory":
    """Read and check an inventory, its lock and the files that it names.

    A mapping holds what the file would. It has no lock, and its files are found from the working directory.
    The result is only for the other functions.
    """
    from ibgen.inventory.loader import load_inventory
    from ibgen.inventory.mapping import load_mapping

    return load_mapping(path) if isinstance(path, Mapping) else load_inventory(Path(path))


def plan(inventory: "Inventory") -> Plan:
    """Plan every switch, port and part. Raises InputError where the inventory cannot be built."""
    from ibgen.planner import make_plan

    return make_plan(inventory)


def render(plan: Plan, only: Iterable[str] = ()) -> dict[str, bytes]:
    """The content of each output by its path: all of them, or the folders and files in `only`."""
    from ibgen.outputs import select_files

    paths = [only] if isinstance(only, str) else list(only)
    return {file.path: file.content() for file in select_files(plan, paths)}
