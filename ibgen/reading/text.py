"""Bytes to text, however an editor saved them."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where

_MAX_FILE_BYTES = 64 * 2**20
_READ: ContextVar[list[tuple[str, str]] | None] = ContextVar("read", default=None)
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_bytes(path: Path, limit_bytes: int = _MAX_FILE_BYTES, named_at: Where | None = None) -> bytes:
    """A file's content. `named_at` is the line that names it, and takes the blame if it cannot be read."""
    try:
        with path.open("rb") as file:
            data = file.read(limit_bytes + 1)
    except (OSError, ValueError) as error:
        reason = (getattr(error, "strerror", None) or str(error)).lower()
        raise refusal(
            named_at or Where(str(path)), f"cannot read {path}: {reason}", "Check the path."
        ) from None
    if len(data) > limit_bytes:
        raise refusal(
            Where(str(path)),
            f"the file is larger than the limit of {limit_bytes // 2**20} MiB",
            "Check that this is the right file.",
        )
    if (read := _READ.get()) is not None:
        read.append((str(path), hashlib.sha256(data).hexdigest()))
    return data


@contextmanager
def recording_reads() -> Iterator[list[tuple[str, str]]]:
    """The path and SHA-256 of each file that is read within the block."""
    read: list[tuple[str, str]] = []
    token = _READ.set(read)
    try:
        yield read
    finally:
        _READ.reset(token)


def decode(data: bytes, name: str) -> str:
    """Text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    if data.startswith((b"PK\x03\x04", b"\x1f\x8b", b"%PDF")):
        raise refusal(
            Where(name), "this is a workbook, archive or PDF, not text", "Check that it is the right file."
        )
    encoding = encoding_of(data)
    if not encoding:
        message = "this is not text in UTF-8, UTF-16, UTF-32 or Windows-1252"
        raise refusal(Where(name), message, "Save the file as UTF-8.")
    text = data.decode(encoding)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise refusal(
            Where(name, line), "this is not a text file: it holds zero bytes", "Save it as UTF-8 text."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").removesuffix("\x1a")


def read_text(path: Path, limit_bytes: int = _MAX_FILE_BYTES, named_at: Where | None = None) -> str:
    return decode(read_bytes(path, limit_bytes, named_at), str(path))


def encoding_of(data: bytes) -> str:
    """Empty where the bytes are text in none of the encodings."""
    from charset_normalizer import from_bytes

    # The defaults take short files with a few accents or symbols for noise.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=0.5, steps=1, chunk_size=4096, preemptive_behaviour=False
    ).best()
    return match.encoding if match else ""
