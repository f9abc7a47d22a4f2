"""The folder of the user's own templates."""

import os
from collections.abc import Iterator
from pathlib import Path

from ibgen.diagnostics import closest, quoted, refusal
from ibgen.model.notices import Notice
from ibgen.reading.document import Value
from ibgen.reading.text import read_bytes
from ibgen.resources import is_behind_link, resource_folder


def read_template_folder(value: Value, folder: Path) -> Path | None:
    if not value.given:
        return None
    path: Path = folder / value.data
    if not path.is_dir():
        raise refusal(
            value.where, f"there is no folder {quoted(value.data)}", "It is found from the inventory."
        )
    return path


def unused_templates(folder: Path | None, value: Value) -> Iterator[Notice]:
    """Files that seem meant to replace a built-in template, and do not."""
    if folder is None:
        return
    known = _files(resource_folder("templates"), "*.*")
    unsuffixed = [name.removesuffix(".j2") for name in known]
    for own in dict.fromkeys([*_files(folder, "*.j2*"), *known, *unsuffixed]):
        if not os.path.lexists(folder / own):
            continue
        if is_behind_link(folder, own):
            cause, hint = "is behind a link, so it is not used", "Put the file itself in the folder."
        elif own not in known and (meant := _meant(own, known, folder)):
            cause, hint = "replaces none", f"Did you mean `{meant}`?"
        else:
            continue
        yield Notice("unused-template", f"the template {quoted(own)} {cause}", hint, "", value.where)


def _files(folder: Path, pattern: str) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in sorted(folder.rglob(pattern))]


def _meant(own: str, known: list[str], folder: Path) -> str | None:
    """The built-in one of the same name, or else of nearly that name unless another template includes it."""
    if f"{own}.j2" in known:
        return None if (folder / f"{own}.j2").exists() else f"{own}.j2"
    by_name = {Path(path).name.lower(): path for path in known if path.endswith(".j2")}
    if meant := by_name.get(Path(own).name.lower().removesuffix(".txt")):
        return meant
    others = (read_bytes(path) for path in folder.rglob("*.j2") if path.is_file())
    return None if any(os.fsencode(own) in text for text in others) else closest(own, known)
