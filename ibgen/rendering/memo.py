"""Remember what a whole build made, and from what, so that the next one need not make it again.

The memo is in the user's cache and never in the pack. Without one, a build only takes longer.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ibgen.diagnostics import InputError
from ibgen.rendering.folder import listed_files, taking_turns, write_file
from ibgen.resources import resource_folder

#: The libraries whose versions can change an output's content.
_LIBRARIES = ("jinja2", "lxml", "networkx", "openpyxl", "orjson", "pyyaml", "reportlab", "zxing-cpp")


class BuildMemo(NamedTuple):
    fingerprint: str
    #: The SHA-256 of each file that was made.
    digests: Mapping[str, str]


def fingerprint(read: Iterable[tuple[str, str]], stamp: str, templates: Path | None) -> str:
    """A digest of all that a pack depends on: the files read, the user's templates, and ibgen itself."""
    from importlib.metadata import version

    from ibgen.rendering.templates import own_templates

    folders = (Path(__file__).parents[1], resource_folder("templates"), resource_folder("schemas"))
    sources = [path for folder in folders for path in folder.rglob("*.*") if path.suffix != ".pyc"]
    sources += own_templates(templates) if templates else []
    digests = [(str(path), _digest(path)) for path in sorted(sources)]
    parts = [list(read), stamp, digests, sys.version, [version(name) for name in _LIBRARIES]]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def remember(folder: Path, memo: BuildMemo) -> None:
    with suppress(InputError):
        write_file(_memo_path(folder), json.dumps(memo).encode())


def recall(folder: Path) -> BuildMemo:
    """An empty one where there is none."""
    with suppress(OSError, ValueError, TypeError):
        return BuildMemo(*json.loads(_memo_path(folder).read_bytes()))
    return BuildMemo("", {})


def is_untouched(folder: Path, memo: BuildMemo) -> bool:
    """Whether the folder is just as that build left it."""
    with suppress(OSError), taking_turns(folder):
        return {path: _digest(folder / path) for path in listed_files(folder)} == memo.digests
    return False


def _memo_path(folder: Path) -> Path:
    return platformdirs.user_cache_path("ibgen") / hashlib.sha256(bytes(folder.resolve())).hexdigest()


def _digest(path: Path) -> str:
    """Empty for what cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
