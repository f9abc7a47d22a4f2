"""Find ibsim and OpenSM, and run them so that none outlives the simulation."""

import ctypes
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ibgen.diagnostics import refusal
from ibgen.model.notices import Where
from ibgen.model.words import listed

_PACKAGES = {"ibsim": "ibsim-utils", "opensm": "opensm", "saquery": "infiniband-diags"}
_SHIM = "umad2sim/libumad2sim.so"
_PR_SET_PDEATHSIG = 1
_POLL_S = 0.01


class Stopped(Exception):
    """The simulation cannot go on. The message is the fault to report."""


@dataclass(frozen=True)
class Programs:
    ibsim: str
    opensm: str
    saquery: str
    #: The library that leads a program's management packets to ibsim instead of an adapter.
    shim: str


def find_programs(where: Where) -> Programs:
    search = os.pathsep.join((os.environ.get("PATH", ""), "/usr/sbin", "/sbin"))
    paths = {name: shutil.which(name, path=search) or "" for name in _PACKAGES}
    roots = [Path("/usr")]
    if paths["ibsim"]:
        roots.insert(0, Path(paths["ibsim"]).resolve().parent.parent)
    patterns = (f"lib*/{_SHIM}", f"lib/*-linux-*/{_SHIM}")
    shims = [path for root in roots for pattern in patterns for path in root.glob(pattern)]
    missing = [name for name, path in paths.items() if not path]
    if not missing and not shims:
        missing = [_SHIM]
    if missing or sys.platform != "linux":
        hint = f"On Debian or Ubuntu: apt-get install {' '.join(sorted(_PACKAGES.values()))}"
        raise refusal(where, f"cannot simulate without {listed(missing) or 'Linux'}", hint)
    return Programs(**paths, shim=str(shims[0]))


@dataclass(frozen=True)
class Lab:
    """A private simulator: its own socket name, working folder and deadline."""

    programs: Programs
    folder: Path
    limit_s: float
    deadline: float
    socket: str

    @classmethod
    def at(cls, programs: Programs, folder: Path, limit_s: float) -> "Lab":
        return cls(programs, folder, limit_s, time.monotonic() + limit_s, f"ibgen{secrets.token_hex(8)}")

    @contextmanager
    def simulator(self, net_file: str, arguments: Sequence[str]) -> Iterator[None]:
        command = [self.programs.ibsim, "-s", "-n", *arguments, net_file]
        output = self.folder / "ibsim.out"
        with self.running(command, output) as process:
            sockets = Path("/proc/net/unix")
            ready = f"@{self.socket}:out9".encode()
            if not self.wait(process, lambda: ready in sockets.read_bytes(), "ibsim to start"):
                raise Stopped(f"ibsim stopped: {last_line(output)}")
            yield

    @contextmanager
    def running(
        self, command: Sequence[str], output: Path, host: str = ""
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Run in the folder of `output`. With `host`, the program sits on that simulated node."""
        folder = str(output.parent)
        # Nothing else is inherited: IBSIM_SERVER_NAME, for one, would lead to another simulator.
        environment = {key: os.environ[key] for key in ("PATH", "LD_LIBRARY_PATH") if key in os.environ}
        environment |= {"IBSIM_SOCKNAME": self.socket, "OSM_CACHE_DIR": ".", "OSM_TMP_DIR": "."}
        if host:
            environment |= {"SIM_HOST": host, "LD_PRELOAD": self.programs.shim}
        prctl = ctypes.CDLL(None).prctl
        with output.open("wb") as sink:
            try:
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=sink,
                    stderr=subprocess.STDOUT,
                    # The kernel ends the child even if ibgen is killed outright.
                    preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL)),
                )
            except OSError as error:
                raise Stopped(f"cannot run {command[0]}: {error.strerror}") from None
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def output(self, command: Sequence[str], host: str, name: str) -> str:
        """Run a client to its end. What it prints is kept in `<name>.out`."""
        path = self.folder / f"{name}.out"
        with self.running(command, path, host) as process:
            self.wait(process, lambda: False, name)
        return path.read_text("utf-8", "replace")

    def wait(self, process: subprocess.Popen[bytes], done: Callable[[], bool], what: str) -> bool:
        """Until `done`, or False once the process has ended without it."""
        while process.poll() is None:
            if done():
                return True
            if time.monotonic() > self.deadline:
                raise Stopped(f"the time limit of {self.limit_s:g} s passed while waiting for {what}")
            time.sleep(_POLL_S)
        return done()


def last_line(path: Path) -> str:
    return path.read_text("utf-8", "replace").strip().rpartition("\n")[2] or "it printed nothing"
