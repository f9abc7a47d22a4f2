"""Make a pack's files on two cores, and keep them on disk until all are made."""

import hashlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO, NamedTuple

from ibgen.diagnostics import Problems
from ibgen.model.grouping import grouped
from ibgen.rendering.files import File

#: Given the number of files, it gives a function to call with each file's path and the number that are done.
Progress = Callable[[int], AbstractContextManager[Callable[[str, int], None]]]


class _Stored(NamedTuple):
    """Where a file's content lies in a temporary file."""

    start: int
    size: int
    digest: str


class Spool(Mapping[str, bytes]):
    """The content of each file by its path, read from disk when it is asked for."""

    def __init__(self) -> None:
        self.places: dict[str, tuple[IO[bytes], _Stored]] = {}

    def digests(self) -> dict[str, str]:
        """Each file's SHA-256."""
        return {path: stored.digest for path, (_, stored) in self.places.items()}

    def __getitem__(self, path: str) -> bytes:
        store, stored = self.places[path]
        store.seek(stored.start)
        return store.read(stored.size)

    def __contains__(self, path: object) -> bool:
        return path in self.places

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


@contextmanager
def spooled(files: list[File], share: bool, progress: Progress) -> Iterator[Spool]:
    """Make the files. The list is emptied, so that what a folder's files share is freed after them."""
    total = len(files)
    jobs = list(grouped((tuple(file.path.split("/")[:-1][:2]), file) for file in files).values())
    # Workbooks go first, so that the second process seldom has to import openpyxl too.
    jobs.sort(key=lambda job: not any(file.path.endswith(".xlsx") for file in job))
    files.clear()
    spool, problems = Spool(), Problems()
    with tempfile.TemporaryFile() as own_store, tempfile.TemporaryFile() as other_store:
        shared = share and len(jobs) > 1 and _has_second_core()
        with (
            _shared_out(jobs, spool, other_store) if shared else _alone(jobs) as own,
            progress(total) as show,
        ):
            for file in own:
                show(file.path, len(spool))
                with problems.collect():
                    spool.places[file.path] = own_store, _store(file, own_store)
        problems.raise_any()
        yield spool


def _store(file: File, store: IO[bytes]) -> _Stored:
    start, digest = store.tell(), hashlib.sha256()
    for piece in file.pieces():
        store.write(piece)
        digest.update(piece)
    return _Stored(start, store.tell() - start, digest.hexdigest())


def _has_second_core() -> bool:
    """The second process is forked, which is safe only on Linux and with one thread."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _drained(jobs: Iterable[list[File]]) -> Iterator[File]:
    for job in jobs:
        while job:
            yield job.pop(0)


@contextmanager
def _alone(jobs: list[list[File]]) -> Iterator[Iterator[File]]:
    yield _drained(jobs)


@contextmanager
def _shared_out(jobs: list[list[File]], spool: Spool, other_store: IO[bytes]) -> Iterator[Iterator[File]]:
    """The files that this process must make. It starts from the first job, and a second one from the last.

    If the second process fails, its jobs are made here at the end, which is how their errors are reported.
    """
    import multiprocessing

    context = multiprocessing.get_context("fork")
    begun = context.RawArray("b", len(jobs))
    receiver, sender = context.Pipe(duplex=False)

    def free(numbers: Iterable[int]) -> Iterator[list[File]]:
        for number in numbers:
            if begun[number]:
                return
            begun[number] = 1
            yield jobs[number]

    def other() -> None:
        receiver.close()
        with suppress(Exception, KeyboardInterrupt):
            files = _drained(free(reversed(range(len(jobs)))))
            made = {file.path: _store(file, other_store) for file in files}
            other_store.flush()
            sender.send(made)

    def own() -> Iterator[File]:
        yield from _drained(free(range(len(jobs))))
        with suppress(EOFError):
            spool.places.update({path: (other_store, stored) for path, stored in receiver.recv().items()})
        yield from (file for file in _drained(jobs) if file.path not in spool)

    process = context.Process(target=other)
    process.start()
    sender.close()
    try:
        yield own()
    finally:
        process.kill()
        process.join()
        receiver.close()
