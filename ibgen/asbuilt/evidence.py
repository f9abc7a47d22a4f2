"""Sort the files of a command line into dumps and host output."""

from collections.abc import Sequence

from ibgen.asbuilt.dumps import is_dump
from ibgen.asbuilt.hostfiles import HostReport, is_host_file, read_host_file
from ibgen.asbuilt.sources import Source
from ibgen.asbuilt.survey import Survey, survey_of
from ibgen.diagnostics import Problems
from ibgen.model.notices import Where


def read_evidence(
    sources: Sequence[Source], partial: bool, with_hosts: bool
) -> tuple[Survey, list[HostReport]]:
    dumps, reports = [], []
    problems = Problems()
    for source in sources:
        with problems.collect():
            if source.is_workbook:
                problems.add(
                    Where(source.name), "this is a workbook, not a dump", "`ibgen adopt` reads sheets."
                )
                continue
            text = source.text
            from_host = is_host_file(text)
            if not from_host or is_dump(text):
                dumps.append((source.name, text))
            elif with_hosts:
                reports += read_host_file(text, source.name)
            else:
                hint = "`ibgen verify` checks it against an inventory."
                problems.add(Where(source.name), "this is one host's output, not a dump of a fabric", hint)
    with problems.collect():
        survey = survey_of(dumps, partial)
    problems.raise_any()
    return survey, reports
