"""Read a dump of any known form, and tell whether it is whole."""

import re
from collections.abc import Callable

from ibgen.asbuilt.dumps import ibdiagnet, iblinkinfo, ibnetdiscover
from ibgen.asbuilt.dumps.capture import Capture
from ibgen.diagnostics import InputError, quoted, refusal
from ibgen.model.notices import Where
from ibgen.model.words import counted, listed

_FORMS: tuple[tuple[re.Pattern[str], Callable[[str, str], Capture]], ...] = (
    (ibnetdiscover.BLOCKS, ibnetdiscover.read_blocks),
    (ibnetdiscover.PORTS, ibnetdiscover.read_ports),
    (iblinkinfo.LINES, iblinkinfo.read_links),
    (ibdiagnet.LST, ibdiagnet.read_lst),
    (ibdiagnet.DB_CSV, ibdiagnet.read_db_csv),
)
_FAILURE = re.compile(
    r"iberror:|ibpanic:|discover failed|can't open UMAD|Failed to open|^-E- "
    r"|command not found|Permission denied",
    re.MULTILINE,
)
_TIMEOUT = re.compile(r"bad status|ibwarn:|timed out")
_PREFIX = re.compile(r"^(?!CA:|Switch:|Router:)([\w.-]{1,255}):(?: |$)", re.MULTILINE)
_AGAIN = "Save it again, as root on a host whose port is up: `ibnetdiscover > fabric.txt`."


def is_dump(text: str) -> bool:
    return any(mark.search(text) for mark, _ in _FORMS)


def is_failed_dump(text: str) -> bool:
    return bool(_FAILURE.search(text)) or "# Topology file:" in text


def read_dump(text: str, name: str, partial: bool = False) -> tuple[list[Capture], list[str]]:
    """What the text shows, once for each form in it, and notes on how far to trust it.

    A dump that is cut off is refused unless `partial` is set.
    """
    text = _without_host_prefix(text, name)
    captures = [read(text, name) for mark, read in _FORMS if mark.search(text)]
    notes = []
    for capture in captures:
        if cut := _cut(capture, text):
            cut_line, sign = cut
            where, message = Where(name, cut_line), f"the dump is cut off: {sign}"
            if not partial or not capture.nodes:
                raise refusal(where, message, "Save it again. `--partial` reads the part that is there.")
            notes.append(f"{where}: {message}. What it lacks will look missing.")
        elif unlisted := [node for node in capture.nodes.values() if not node.listed]:
            notes.append(
                f"{unlisted[0].where}: {quoted(unlisted[0].description)} appears only as a peer, "
                "so the dump may be incomplete."
            )
        elif not all(node.guid for node in capture.nodes.values()):
            notes.append(
                f"{name}: it lists no adapters, as with `--switches-only`, so their GUIDs are unknown."
            )
        if capture.odd_lines:
            lines = sorted(capture.odd_lines)
            notes.append(
                f"{name}:{lines[0]}: {counted(len(lines), 'line')} could not be read ({listed(lines, 5)}), "
                "so the dump may be incomplete."
            )
        if capture.unconfigured:
            notes.append(f"{name}: some links are cabled, but no subnet manager has made them active.")
    captures = [capture for capture in captures if capture.nodes]
    if not captures or (_FAILURE.search(text) and not any(capture.wires for capture in captures)):
        raise _not_a_dump(text, name)
    if not any(capture.wires or capture.blind for capture in captures):
        raise refusal(
            Where(name),
            "the dump shows no link, so the port that the discovery started from is down",
            "Pick a port that `ibstat` shows as LinkUp, as in `ibnetdiscover -C mlx5_1`, or another host.",
        )
    if trouble := _TIMEOUT.search(text) or _FAILURE.search(text):
        where, line = _line_at(text, trouble.start(), name)
        notes.append(f"{where}: the tool reported {quoted(line)}, so the dump may be incomplete.")
    return captures, notes


def _without_host_prefix(text: str, name: str) -> str:
    """pdsh and clush put the host's name before every line."""
    bare, prefixed = _PREFIX.subn("", text)
    if 2 * prefixed <= text.count("\n") or not is_dump(bare):
        return text
    hosts = {m[1] for line in text.split("\n") if (m := _PREFIX.match(line)) and is_dump(line[m.end() :])}
    if len(hosts) > 1:
        message = f"the lines of dumps from {counted(len(hosts), 'host')} are mixed"
        raise refusal(Where(name), message, "Save each host's dump to its own file.")
    return bare


def _cut(capture: Capture, text: str) -> tuple[int, str] | None:
    last_line = text.rstrip().count("\n") + 1
    if last_line in capture.odd_lines[-1:]:
        return last_line, "its last line is incomplete"
    unlisted = [node for node in capture.nodes.values() if not node.listed]
    # One such peer is seen in whole dumps, when a node goes down during the sweep.
    if not capture.cut and unlisted and (len(unlisted) > 1 or len(capture.nodes) == 2):
        first = quoted(unlisted[0].description)
        return (
            last_line,
            f"it never lists {counted(len(unlisted), 'node')} that it names as peers, such as {first}",
        )
    return capture.cut


def _not_a_dump(text: str, name: str) -> InputError:
    if failure := _FAILURE.search(text) or _TIMEOUT.search(text):
        where, line = _line_at(text, failure.start(), name)
        return refusal(where, f"the discovery failed, so this is not a dump: {quoted(line)}", _AGAIN)
    if not text.strip():
        return refusal(Where(name), "the file is empty: the discovery failed or was not saved", _AGAIN)
    if "# Topology file:" in text:
        return refusal(Where(name), "the dump is cut off: it ends before its first node", _AGAIN)
    return refusal(
        Where(name),
        "this is not a dump in a form that ibgen knows",
        "It reads ibnetdiscover, iblinkinfo, ibdiagnet2.lst and ibdiagnet2.db_csv.",
    )


def _line_at(text: str, offset: int, name: str) -> tuple[Where, str]:
    start = text.rfind("\n", 0, offset) + 1
    return Where(name, text.count("\n", 0, offset) + 1), text[start : start + 200].partition("\n")[0].strip()
