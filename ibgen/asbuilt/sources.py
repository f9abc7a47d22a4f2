"""The files that an operator saved: plain, gzip or standard input, with terminal noise."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ibgen.diagnostics import Problems, refusal
from ibgen.model.notices import Where
from ibgen.reading.tables import is_workbook
from ibgen.reading.text import decode, read_bytes

#: For each file, both as saved and unpacked.
MAX_BYTES = 256 * 2**20
MAX_LINES = 5_000_000

_ESCAPES = re.compile(
    r"\x1b\[[0-9;?]{0,32}[A-Za-z]|\x1b\][^\x07\x1b\n]{0,256}\x07|\x1b[()][A-Z0-9]|--More--(?:\([0-9]+%\))?"
)
#: A terminal that logs a session may put the time before every line.
_TIME_STAMPS = re.compile(r"^\[[\w ./-]{0,24}[0-9]{2}:[0-9]{2}:[0-9]{2}[\w .,:+-]{0,16}\] ?", re.MULTILINE)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff\u200b\u202a-\u202e\u2066-\u2069]")
_ASCII_CONTROLS = [chr(code) for code in range(128) if _CONTROLS.match(chr(code))]


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes

    @property
    def is_workbook(self) -> bool:
        return is_workbook(self.data)

    @cached_property
    def text(self) -> str:
        """The content without time stamps, color codes and other control characters."""
        text = decode(self.data, self.name)
        if text.count("\n") > MAX_LINES:
            raise refusal(
                Where(self.name),
                f"the file has more than the limit of {MAX_LINES:,} lines",
                "Check that this is the right file.",
            )
        # Most files are clean, and these tests are many times as fast as the patterns.
        if not text.isascii() or "--More--" in text or any(char in text for char in _ASCII_CONTROLS):
            text = _CONTROLS.sub("", _ESCAPES.sub("", text)).replace("\xa0", " ")
        return _TIME_STAMPS.sub("", text) if text.startswith("[") or "\n[" in text else text


def read_sources(paths: Sequence[Path]) -> list[Source]:
    """Read and unpack each file once. `-` is standard input."""
    sources = []
    problems = Problems()
    for path in dict.fromkeys(paths):
        with problems.collect():
            if sys.stdin and str(path) == "-":
                name, data = "<stdin>", _limited(sys.stdin.buffer.read(MAX_BYTES + 1), "<stdin>", "is larger")
            else:
                name, data = str(path), read_bytes(path, MAX_BYTES)
            sources.append(Source(name, _unpacked(data, name) if data.startswith(b"\x1f\x8b") else data))
    problems.raise_any()
    return sources


def _unpacked(data: bytes, name: str) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
            return _limited(file.read(MAX_BYTES + 1), name, "unpacks to more")
    except EOFError:
        raise refusal(Where(name), "the gzip file is cut off", "Copy it again.") from None
    except (OSError, zlib.error) as error:
        raise refusal(Where(name), f"the gzip file is damaged: {error}", "Copy it again.") from None


def _limited(data: bytes, name: str, verb: str) -> bytes:
    if len(data) > MAX_BYTES:
        raise refusal(
            Where(name),
            f"the input {verb} than the limit of {MAX_BYTES // 2**20} MiB",
            "Check that this is the right file.",
        )
    return data
