"""Load an inventory that a program holds as data."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from ibgen.diagnostics import refusal
from ibgen.inventory.loader import parse_inventory
from ibgen.inventory.spec import Inventory
from ibgen.model.notices import Where

#: No file has this name, so no lock or field record is taken for the mapping's.
MAPPING_PATH = Path("<mapping>")


def load_mapping(data: Mapping[str, object]) -> Inventory:
    """It is read as JSON with one value to a line, and messages give the lines of that text."""
    try:
        text = json.dumps(data, indent=2, ensure_ascii=False, allow_nan=False, default=_plain).encode()
    except (TypeError, ValueError, RecursionError) as error:
        hint = "Use mappings, lists, text, paths, finite numbers and booleans."
        raise refusal(Where(str(MAPPING_PATH)), f"this is not plain data: {error}", hint) from None
    return parse_inventory(text.decode(), MAPPING_PATH, follow_lock=False)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"it holds a {type(value).__name__}")
