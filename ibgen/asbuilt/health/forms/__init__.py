"""Pick the counter, error-rate and optics files out of a command's files, and read them."""

from collections.abc import Callable, Sequence

from ibgen.asbuilt.dumps import is_dump
from ibgen.asbuilt.health.forms import diags, ibdiagnet, mlxlink, ufm
from ibgen.asbuilt.health.readings import CounterFile
from ibgen.asbuilt.hostfiles import is_host_file
from ibgen.asbuilt.sources import Source
from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where

_Form = tuple[Callable[[str], bool], Callable[[str, str], CounterFile]]

#: A program writes each of these to a file of its own.
_FILES: tuple[_Form, ...] = (
    (ibdiagnet.is_pm, ibdiagnet.read_pm),
    (ibdiagnet.is_net_dump_ext, ibdiagnet.read_net_dump_ext),
    (ufm.is_telemetry, ufm.read_telemetry),
)
#: These may share a file with each other, with a dump or with a host's output.
_PARTS: tuple[_Form, ...] = (
    (diags.is_ibqueryerrors, diags.read_ibqueryerrors),
    (diags.is_perfquery, diags.read_perfquery),
    (mlxlink.is_mlxlink, mlxlink.read_mlxlink),
    (ibdiagnet.has_counter_sections, ibdiagnet.read_counter_sections),
)


def sort_sources(sources: Sequence[Source]) -> tuple[list[CounterFile], list[Source]]:
    """The counter files, and the sources that hold something else, or something else too."""
    files: list[CounterFile] = []
    others = []
    problems = Problems()
    for source in sources:
        with problems.collect():
            found, holds_more = _read(source)
            files += found
            if holds_more:
                others.append(source)
    problems.raise_any()
    return files, others


def earlier_counters(sources: Sequence[Source]) -> list[CounterFile]:
    files, others = sort_sources(sources)
    names = {file.name for file in files}
    for source in others:
        if source.name not in names:
            hint = "`--since` takes saved ibqueryerrors, perfquery, ibdiagnet, UFM or mlxlink counters."
            raise refusal(Where(source.name), "this file holds no counters", hint)
    return files


def is_counter_file(text: str) -> bool:
    return any(fits(text) for fits, _ in (*_FILES, *_PARTS)) and not _holds_more(text)


def _read(source: Source) -> tuple[list[CounterFile], bool]:
    if source.is_workbook:
        return [], True
    text = source.text
    for fits, read in _FILES:
        if fits(text):
            return [read(text, source.name)], False
    found = [read(text, source.name) for fits, read in _PARTS if fits(text)]
    return found, not found or _holds_more(text)


def _holds_more(text: str) -> bool:
    text = diags.without_ibqueryerrors_ports(text)
    return is_dump(text) or is_host_file(text)
