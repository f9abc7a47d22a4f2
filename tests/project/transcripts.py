"""Follow a page of the manual as its reader would, and compare what it shows with what happens.

- A block whose opening line ends in `file=NAME` is saved under that name.
- A `sh` block must succeed.
- In a `console` block, a line that starts with `$ ` is a command, and the lines below it are its output.
  A line `...` stands for any lines. A command that does not exit 0 must be followed by `$ echo $?`.
"""

import os
import re
import subprocess
import sys

from tests.support import ROOT

BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
STATUS = "echo $?"


def shell(script, folder):
    start = f'set -e\nibgen() {{ "{sys.executable}" -m ibgen "$@"; }}\n'
    return subprocess.run(
        ["sh", "-c", start + script],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def shows(shown, printed):
    lines = [
        r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + r" *\n" for line in shown.splitlines()
    ]
    return re.fullmatch("".join(lines), printed) is not None


def follow(page, folder):
    for language, name, text in BLOCK.findall(page.read_text()):
        if name:
            (folder / name).write_text(text)
        elif language == "sh":
            done = shell(text, folder)
            assert done.returncode == 0, done.stdout
        elif language == "console":
            _follow_console(text, folder)


def _follow_console(text, folder):
    before, *pieces = COMMAND.split(text)
    assert before == "", "A console block starts with a command."
    steps = list(zip(pieces[::2], pieces[1::2], strict=True))
    while steps:
        command, shown = steps.pop(0)
        status = int(steps.pop(0)[1]) if steps and steps[0][0] == STATUS else 0
        done = shell(command, folder)
        assert shows(shown, done.stdout), f"`{command}` prints:\n{done.stdout}\nThe page shows:\n{shown}"
        assert done.returncode == status, f"`{command}` exits {done.returncode}"
