"""Write a set of files to a folder all at once, or not at all.

A manifest lists what was written, and only listed files are ever replaced or deleted.
"""

import contextlib
import os
import shutil
import signal
import sys
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path, PurePosixPath

from ibgen.diagnostics import Problems, quoted, refusal
from ibgen.model.notices import Where
from ibgen.reading.text import read_text
from ibgen.rendering.compare import same_content
from ibgen.rendering.filled import can_be_filled_in, is_filled_in

_MANIFEST = "manifest.txt"
_HEADER = "# Written by ibgen, which replaces and deletes only the files listed here.\n"
_STAGING = ".ibgen-staging"


@dataclass(frozen=True, slots=True)
class Changes:
    """How a folder differs from what it should hold."""

    missing: tuple[str, ...] = ()
    changed: tuple[str, ...] = ()
    stale: tuple[str, ...] = ()
    #: The sheets that were left as they are, because someone has filled them in.
    filled: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.missing or self.changed or self.stale)

    def without(self, filled: tuple[str, ...]) -> "Changes":
        changed = tuple(path for path in self.changed if path not in filled)
        return Changes(
            self.missing, changed, tuple(path for path in self.stale if path not in filled), filled
        )


def _everything(path: str) -> bool:
    return True


def check_folder(
    folder: Path, files: Mapping[str, bytes], covers: Callable[[str], bool] = _everything
) -> Changes:
    """Compare without writing. A listed file is stale if `covers` it and `files` lacks it."""
    with _os_errors(folder, "read"), taking_turns(folder):
        return _changes(folder, files, listed_files(folder), covers)


def write_folder(
    folder: Path,
    files: Mapping[str, bytes],
    covers: Callable[[str], bool] = _everything,
    *,
    go_around: bool = False,
) -> Changes:
    """Bring the folder up to date. Files whose content is unchanged are not touched.

    A sheet that someone has filled in is refused, or with `go_around` kept, with the new one `beside` it.
    """
    with staging_in(folder):
        return update_folder(folder, files, covers, go_around, written={}, staged={})


@contextlib.contextmanager
def staging_in(folder: Path) -> Iterator[Path]:
    """Take a turn to write, with a hidden folder for the new files. An error leaves no trace."""
    with _os_errors(folder, "write"):
        if folder.is_file():
            raise refusal(
                Where(str(folder)), "this is a file, and the output needs a folder", "Choose another."
            )
        new = [each for each in (folder, *folder.parents) if not each.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        staging = folder / _STAGING
        with taking_turns(folder):
            try:
                shutil.rmtree(staging, ignore_errors=True)
                staging.mkdir(parents=True)
                yield staging
                new.clear()
            finally:
                shutil.rmtree(staging, ignore_errors=True)
                _remove_empty(new)


def update_folder(
    folder: Path,
    files: Mapping[str, bytes],
    covers: Callable[[str], bool],
    go_around: bool,
    written: Mapping[str, str],
    staged: Mapping[str, Path],
) -> Changes:
    """`write_folder`, within `staging_in`.

    `written` has the SHA-256 of files as ibgen last wrote them. `staged` has those that need only be moved.
    """
    listed = listed_files(folder)
    changes = _changes(folder, files, listed, covers)
    _refuse_foreign(folder, changes, listed)
    if filled := _filled_in(folder, files, changes, written):
        others = {beside(path): files[path] for path in filled if path in files}
        _refuse_filled(folder, [path for path in filled if path in others or not go_around])
        files = ChainMap(others, files)  # type: ignore[arg-type]
        changes = _changes(folder, files, listed, covers).without(filled)
        _refuse_foreign(folder, changes, listed)
    wanted = (listed | files.keys()) - set(changes.stale)
    if changes or wanted != listed:
        _swap(folder, files, staged, changes, listed, wanted)
    return changes


def beside(path: str) -> str:
    """Where a sheet is written while a filled-in one has its name."""
    stem, _, suffix = path.rpartition(".")
    return f"{stem}.new.{suffix}"


def _filled_in(
    folder: Path, files: Mapping[str, bytes], changes: Changes, written: Mapping[str, str]
) -> tuple[str, ...]:
    filled = []
    for path in filter(can_be_filled_in, (*changes.changed, *changes.stale)):
        if (folder / path).is_file():
            old = (folder / path).read_bytes()
            if sha256(old).hexdigest() != written.get(path) and is_filled_in(path, old, files.get(path, b"")):
                filled.append(path)
    return tuple(filled)


def _refuse_filled(folder: Path, paths: list[str]) -> None:
    problems = Problems()
    for path in paths:
        message = "someone has filled in or saved this sheet, and ibgen will not replace it"
        problems.add(
            Where(str(folder / path)), message, "Read any marks with `ibgen record`, then move it away."
        )
    problems.raise_any()


def write_file(path: Path, content: bytes) -> None:
    """Replace one file atomically, keeping its permissions."""
    with _os_errors(path, "write"):
        target = path.resolve()
        if target.exists() and not target.is_file():
            target.write_bytes(content)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(content)
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _changes(
    folder: Path, files: Mapping[str, bytes], listed: set[str], covers: Callable[[str], bool]
) -> Changes:
    present = {path for path in files if (folder / path).is_file()}
    return Changes(
        tuple(sorted(files.keys() - present)),
        tuple(sorted(p for p in present if not same_content(p, (folder / p).read_bytes(), files[p]))),
        tuple(sorted(path for path in listed - files.keys() if covers(path))),
    )


def listed_files(folder: Path) -> set[str]:
    manifest = folder / _MANIFEST
    if not manifest.exists():
        return set()
    text = read_text(manifest)
    if not text.startswith(_HEADER):
        raise refusal(Where(str(manifest)), "ibgen did not write this file", "Choose another folder with -o.")
    listed = set()
    for line, path in enumerate(text.split("\n")[1:], 2):
        if path and not _is_plain(path):
            raise refusal(
                Where(str(manifest), line), f"{quoted(path)} is not a file of this folder", "Delete the line."
            )
        listed.add(path)
    return listed - {""}


def _is_plain(path: str) -> bool:
    parts = path.split("/")
    return not any(not part or part.startswith(".") or "\\" in part or ":" in part for part in parts)


def _refuse_foreign(folder: Path, changes: Changes, listed: set[str]) -> None:
    problems = Problems()
    root = folder.resolve()
    for path in (*changes.missing, *changes.changed, *changes.stale):
        target = folder / path
        if not _is_plain(path) or not target.parent.resolve().is_relative_to(root):
            problems.add(Where(str(target)), "this path leads outside the output folder", "Remove the link.")
        elif target.is_dir() or (path in changes.changed and path not in listed):
            hint = "Move it away, or choose another folder with -o."
            if not listed:
                hint += f" If this is an earlier output of ibgen, restore its {_MANIFEST}."
            problems.add(Where(str(target)), "ibgen did not write this, and will not replace it", hint)
    problems.raise_any()


def _swap(
    folder: Path,
    files: Mapping[str, bytes],
    staged: Mapping[str, Path],
    changes: Changes,
    listed: set[str],
    wanted: set[str],
) -> None:
    fresh, stale = (*changes.missing, *changes.changed), changes.stale
    staging = folder / _STAGING

    def stage(name: str, content: bytes) -> Path:
        (staging / name).write_bytes(content)
        return staging / name

    try:
        # The manifest lists old and new files during the swap, so a killed build leaves no file unlisted.
        steps = [
            (_MANIFEST, stage("both", _manifest(listed | wanted))),
            *((path, staged.get(path) or stage(f"new{n}", files[path])) for n, path in enumerate(fresh)),
            *((path, None) for path in stale),
            (_MANIFEST, stage("wanted", _manifest(wanted))),
        ]
        with _signals_held():
            _move_in(folder, staging, steps)
    finally:
        parents = {parent for path in (*stale, *fresh) for parent in PurePosixPath(path).parents[:-1]}
        _remove_empty(folder / parent for parent in sorted(parents, reverse=True))


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


def _move_in(folder: Path, staging: Path, steps: Iterable[tuple[str, Path | None]]) -> None:
    """Each path gets its new file, or loses its old one. After an error, all is moved back."""
    moves: list[tuple[Path, Path]] = []
    try:
        for index, (path, new) in enumerate(steps):
            target = folder / path
            for source, destination in ((target, staging / f"old{index}"), (new, target)):
                if source and os.path.lexists(source):
                    destination.parent.mkdir(parents=True, exist_ok=True)
                    source.replace(destination)
                    moves.append((source, destination))
    except BaseException:
        for source, destination in reversed(moves):
            destination.replace(source)
        raise


def _manifest(paths: set[str]) -> bytes:
    return (_HEADER + "".join(f"{path}\n" for path in sorted(paths))).encode()


@contextlib.contextmanager
def _os_errors(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise refusal(
            Where(str(path)), f"cannot {verb} here: {reason}", "Earlier files are as they were."
        ) from None


@contextlib.contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """Make two processes that write into one folder take turns."""
    if sys.platform == "win32" or not folder.is_dir():
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # some network file systems cannot lock a folder
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
