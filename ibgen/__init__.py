"""Plan InfiniBand fabrics as code.

The names below are the public interface. The modules inside the package are private, and may change.
"""

import importlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ibgen.diagnostics import InputError, InternalError
from ibgen.model.plan import Plan

if TYPE_CHECKING:
    from ibgen.asbuilt.checks import Inspection, Verification
    from ibgen.asbuilt.findings import Finding
    from ibgen.change.api import Diff
    from ibgen.inventory.spec import Inventory
    from ibgen.optimizer.result import Optimized

__all__ = [
    "Diff",
    "Finding",
    "InputError",
    "Inspection",
    "InternalError",
    "Inventory",
    "Optimized",
    "Plan",
    "Verification",
    "audit",
    "diff",
    "load",
    "optimize",
    "plan",
    "render",
    "verify",
]

_File = str | os.PathLike[str]
#: These types are imported when they are asked for, since their modules are slow to load.
_HOMES = {
    "Diff": "change.api",
    "Finding": "asbuilt.findings",
    "Inspection": "asbuilt.checks",
    "Inventory": "inventory.spec",
    "Optimized": "optimizer.result",
    "Verification": "asbuilt.checks",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> type:
        if name not in _HOMES:
            raise AttributeError(f"module 'ibgen' has no attribute {name!r}")
        return getattr(importlib.import_module(f"ibgen.{_HOMES[name]}"), name)


def _require(value: object, kind: type, maker: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(
            f"this needs the {kind.__name__} that ibgen.{maker} returns, not {type(value).__name__}"
        )


def _require_inventory(value: object) -> None:
    from ibgen.inventory.spec import Inventory

    _require(value, Inventory, "load")


def load(path: _File | Mapping[str, object]) -> "Inventory":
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

    _require_inventory(inventory)
    return make_plan(inventory)


def render(plan: Plan, only: Iterable[str] = ()) -> dict[str, bytes]:
    """The content of each output by its path: all of them, or the folders and files in `only`."""
    from ibgen.outputs import select_files

    _require(plan, Plan, "plan")
    paths = [only] if isinstance(only, str) else list(only)
    return {file.path: file.content() for file in select_files(plan, paths)}


def diff(inventory: "Inventory", against: _File | None = None, *, built: bool = True) -> "Diff":
    """What an inventory changes against its lock, or against another lock file or a git revision."""
    from ibgen.change import api

    _require_inventory(inventory)
    return api.diff(inventory, against, built=built)


def verify(
    plan: Plan,
    files: _File | Iterable[_File],
    *,
    racks: Iterable[str] = (),
    fabrics: Iterable[str] = (),
    partial: bool = False,
    since: _File | Iterable[_File] = (),
) -> "Verification":
    """Compare saved dumps, host output and counters with a plan. `since` has earlier counters."""
    from ibgen.asbuilt.checks import HealthOptions, verify_files

    _require(plan, Plan, "plan")
    health = HealthOptions(since=since)
    return verify_files(plan, files, racks=racks, fabrics=fabrics, partial=partial, health=health)


def audit(
    files: _File | Iterable[_File], *, partial: bool = False, since: _File | Iterable[_File] = ()
) -> "Inspection":
    """Find the faults that saved dumps and counters show without a plan."""
    from ibgen.asbuilt.checks import HealthOptions, audit_files

    return audit_files(files, partial=partial, health=HealthOptions(since=since))


def optimize(
    inventory: "Inventory",
    *,
    max_hops: int | None = None,
    max_mean_hops: float | None = None,
    max_rail_hops: int | None = None,
    max_mean_rail_hops: float | None = None,
    max_rack_loss: float | None = None,
) -> "Optimized":
    """The layouts worth choosing between, each with its files. `max_rack_loss` is in percent."""
    from ibgen import optimizer

    _require_inventory(inventory)
    bounds = optimizer.Bounds(
        hops=max_hops,
        mean_hops=max_mean_hops,
        rail_hops=max_rail_hops,
        mean_rail_hops=max_mean_rail_hops,
        rack_loss_percent=max_rack_loss,
    )
    return optimizer.optimize(inventory, bounds)
