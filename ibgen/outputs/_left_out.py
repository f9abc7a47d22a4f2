"""Read back which labels a pack leaves out, so that a build warns even if it makes no file again."""

import re
from collections.abc import Iterator
from pathlib import Path

from ibgen.rendering.folder import listed_files

#: A comment among the first lines of a PDF or ZPL file.
_NOTICE = re.compile(r"^(?:%|\^XA\^FX)ibgen: (Left out: .*?)(?:\^FS\^XZ)?$", re.MULTILINE)
_HEAD_BYTES = 4096


def left_out_labels(pack: Path) -> Iterator[tuple[Path, str]]:
    """Each of the pack's label files that lacks some labels, with what it says of them."""
    for name in sorted(listed_files(pack)):
        if name.startswith("labels/") and name.endswith((".pdf", ".zpl")) and (pack / name).is_file():
            with (pack / name).open("rb") as file:
                head = file.read(_HEAD_BYTES).decode(errors="replace")
            if found := _NOTICE.search(head):
                yield pack / name, found[1]
