"""Make a pack's files on two cores, and keep them on disk until all are made."""

import hashlib
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from itertools import chain, count
from pathlib import Path

from ibgen.diagnostics import Problems
from ibgen.model.grouping import grouped
from ibgen.rendering.files import File

#: Given the number of files, it gives a function to call with each file's path and the number that are done.
ProgressBar = Callable[[int], AbstractContextManager[Callable[[str, int], None]]]


class Spool(Mapping[str, bytes]):
    """The content of each file by its path, read from disk when it is asked for."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._numbers = scratch, count()
        #: Where each file that is made lies, and its SHA-256.
        self.places: dict[str, Path] = {}
        self.digests: dict[str, str] = {}

    def make(self, file: File) -> None:
        # Two processes may begin one file at the same moment, so each has names of its own.
        place, digest = self._scratch / f"made{os.getpid()}-{next(self._numbers)}", hashlib.sha256()
        with place.open("wb") as store:
            for piece in file.pieces():
                store.write(piece)
                digest.update(piece)
        self.places[file.path], self.digests[file.path] = place, digest.hexdigest()

    def __getitem__(self, path: str) -> bytes:
        return self.places[path].read_bytes()

    def __contains__(self, path: object) -> bool:
        return path in self.digests

    def __iter__(self) -> Iterator[str]:
        return iter(self.digests)

    def __len__(self) -> int:
        return len(self.digests)


def spooled(files: list[File], scratch: Path, share: bool, progress: ProgressBar) -> Spool:
    """Make the files in `scratch`. The list is emptied, so that what a folder's files share is freed."""
    spool, total = Spool(scratch), len(files)
    jobs = list(grouped((tuple(file.path.split("/")[:-1][:2]), file) for file in files).values())
    # Workbooks go first, so that the second process seldom has to import openpyxl too.
    jobs.sort(key=lambda job: not any(file.path.endswith(".xlsx") for file in job))
    files.clear()
    problems = Problems()
    shared = share and len(jobs) > 1 and _has_second_core()
    with (
        _shared_out(jobs, spool) if shared else nullcontext(_drained(jobs)) as own,
        progress(total) as show,
    ):
        for file in own:
            show(file.path, len(spool))
            with problems.collect():
                spool.make(file)
    problems.raise_any()
    return spool


def _has_second_core() -> bool:
    """The second process is forked, which is safe only on Linux and with one thread."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1 and threading.active_count() == 1


def _drained(jobs: Iterable[list[File]]) -> Iterator[File]:
    for job in jobs:
        while job:
            yield job.pop(0)


@contextmanager
def _shared_out(jobs: list[list[File]], spool: Spool) -> Iterator[Iterator[File]]:
    """The files that this process must make. It starts from the first job, and a second one from the last.

    They share the job at which they meet. If the second process fails, its files are made here at the end,
    which is how their errors are reported.
    """
    import multiprocessing

    context = multiprocessing.get_context("fork")
    numbers = {file.path: number for number, file in enumerate(chain.from_iterable(jobs))}
    begun = context.RawArray("b", len(numbers))
    receiver, sender = context.Pipe(duplex=False)
    passed_over = []

    def claimed(in_order: Iterable[list[File]]) -> Iterator[File]:
        for file in _drained(in_order):
            if begun[numbers[file.path]]:
                passed_over.append(file)
            else:
                begun[numbers[file.path]] = 1
                yield file

    def other() -> None:
        receiver.close()
        with suppress(Exception, KeyboardInterrupt):
            for file in claimed(reversed(jobs)):
                spool.make(file)
            sender.send((spool.places, spool.digests))

    def own() -> Iterator[File]:
        yield from claimed(jobs)
        with suppress(EOFError):
            places, digests = receiver.recv()
            spool.places |= places
            spool.digests |= digests
        yield from (file for file in passed_over if file.path not in spool)

    process = context.Process(target=other)
    process.start()
    sender.close()
    try:
        yield own()
    finally:
        process.kill()
        process.join()
        receiver.close()
