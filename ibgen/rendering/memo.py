"""Remember what a whole build made, and from what, so that the next one need not make it again.

The memo is in the user's cache and never in the pack. Without one, a build only takes longer.
"""

import hashlib
import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from ibgen.diagnostics import InputError
from ibgen.rendering.folder import listed_files, taking_turns, write_file
from ibgen.resources import resource_folder

#: The libraries whose versions can change an output's content.
_LIBRARIES = ("jinja2", "lxml", "networkx", "openpyxl", "orjson", "pyyaml", "reportlab", "zxing-cpp")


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


def remember(folder: Path, key: str, digests: Mapping[str, str]) -> None:
    with suppress(InputError):
        write_file(_memo_path(folder), _memo(key, digests))


def unchanged_files(folder: Path, key: str) -> int:
    """How many files the folder has, if it is just as a build with this fingerprint left it, else 0."""
    with suppress(OSError), taking_turns(folder):
        memo = _memo_path(folder).read_bytes()
        if memo.startswith(key.encode()):
            digests = {path: _digest(folder / path) for path in listed_files(folder)}
            return len(digests) if memo == _memo(key, digests) else 0
    return 0


def _memo(key: str, digests: Mapping[str, str]) -> bytes:
    return f"{key} {hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()}\n".encode()


def _memo_path(folder: Path) -> Path:
    return platformdirs.user_cache_path("ibgen") / hashlib.sha256(bytes(folder.resolve())).hexdigest()


def _digest(path: Path) -> str:
    """Empty for what cannot be read."""
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
