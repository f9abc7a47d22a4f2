"""Remember what a whole build made, and from what, so that the next one need not make it again.

The memo is in the user's cache and never in the pack. Without one, a build only takes longer.
"""

import hashlib
import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ibgen.diagnostics import InputError
from ibgen.rendering.folder import listed_files, taking_turns, write_file
from ibgen.resources import cache_folder, resource_folder

#: The libraries whose versions can change an output's content.
_LIBRARIES = (
    "jinja2",
    "lxml",
    "networkx",
    "openpyxl",
    "orjson",
    "pyyaml",
    "reportlab",
    "zlib-ng",
    "zxing-cpp",
)


class BuildMemo(NamedTuple):
    fingerprint: str = ""
    #: The SHA-256 of each file that was made.
    digests: Mapping[str, str] = {}
    #: The plan's warnings, as they were printed.
    warnings: str = ""
    draft: bool = True


def fingerprint(facts: Sequence[object], files: Iterable[Path]) -> str:
    """A digest of all that a pack depends on: these JSON values, these files, and ibgen itself."""
    parts = [facts, [(str(path), _digest(path)) for path in sorted(files)], _program()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@cache
def _program() -> list[str]:
    """The digests of ibgen's own files, and the versions of what it runs on."""
    from importlib.metadata import version

    tops = (Path(__file__).parents[1], resource_folder("templates"), resource_folder("schemas"))
    sources = [
        os.path.join(folder, name)  # noqa: PTH118 (pathlib takes longer than the hashing)
        for top in tops
        for folder, _, names in os.walk(top)
        for name in names
        if not name.endswith(".pyc")
    ]
    return [*(f"{path} {_digest(path)}" for path in sorted(sources)), sys.version, *map(version, _LIBRARIES)]


def remember(folder: Path, memo: BuildMemo) -> None:
    if path := _memo_path(folder):
        with suppress(InputError):
            write_file(path, json.dumps(memo).encode())


def recall(folder: Path) -> BuildMemo:
    """An empty one where there is none."""
    if path := _memo_path(folder):
        with suppress(OSError, ValueError, TypeError):
            return BuildMemo(*json.loads(path.read_bytes()))
    return BuildMemo()


def is_untouched(folder: Path, memo: BuildMemo) -> bool:
    """Whether the folder is just as that build left it."""
    with suppress(OSError), taking_turns(folder):
        return {path: _digest(folder / path) for path in listed_files(folder)} == memo.digests
    return False


def _memo_path(folder: Path) -> Path | None:
    top = cache_folder()
    return top / hashlib.sha256(bytes(folder.resolve())).hexdigest() if top else None


def _digest(path: Path | str) -> str:
    """Empty for what cannot be read."""
    with suppress(OSError), open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
