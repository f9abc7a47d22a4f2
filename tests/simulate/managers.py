"""Manager hosts on a simulated fabric, on which a README's commands run as they are written.

Each host has its own /etc/opensm, /var/log and /var/cache. OpenSM and its tools are real. `ssh` is a
stand-in that enters another of these hosts, and `systemctl` one that runs the unit's own commands.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass

from ibgen.outputs._ibsim import Net, build_net, limits, net_text
from ibgen.simulate.programs import Lab, find_programs
from tests.support import program, unavailable

ENTER = """
export HOST="$LAB/hosts/$1"
shift
test -d "$HOST" || exit 255
for path in etc/opensm var/log var/cache; do mount --bind "$HOST/$path" "/$path" || exit; done
export SIM_HOST=$(cat "$HOST/node")
exec sh -c "$*"
"""
TOOL = 'cd "$HOST"; LD_PRELOAD="$SHIM" exec {path} "$@"\n'
SYSTEMCTL = """
test "$1" != --quiet || shift
MAINPID=$(cat "$HOST/pid" 2> /dev/null); export MAINPID
setting() { sed -n "s/^$1=//p" /etc/opensm/*.service; }
active() { test "$MAINPID" && grep -qs '(opensm) [^Z]' "/proc/$MAINPID/stat"; }
# ibsim never times a request out, so one sent to an OpenSM that is ending would stall its sender for ever.
stop() {
  rm "$HOST/pid"
  others=$(cat "$LAB"/hosts/*/pid 2> /dev/null)
  kill -STOP $others; sleep 0.2
  kill "$MAINPID"; while active; do sleep 0.05; done
  kill -CONT $others
}
start() {
  eval "$(setting ExecStartPre)" || exit
  mkdir -p "/var/cache/$(setting CacheDirectory)"
  output="$HOST/journal"
  test "$(setting StandardOutput)" != null || output=/dev/null
  cd "$HOST"
  env $(setting Environment) LD_PRELOAD="$SHIM" $(setting ExecStart) < /dev/null >> "$output" 2>> journal &
  echo $! > pid
}
case $1 in
  is-active) active ;;
  enable) test "$2" = --now && test -f "$3" && start ;;
  restart) stop && start ;;
  stop) stop ;;
  reload) eval "$(setting ExecReload)" ;;
  daemon-reload) ;;
  *) exit 1 ;;
esac
"""


@dataclass
class Managers:
    lab: Lab
    net: Net

    def shell(self, host, commands):
        folder = self.lab.folder
        environment = {
            "PATH": f"{folder}/bin:/usr/bin:/bin",
            "LAB": str(folder),
            "SHIM": self.lab.programs.shim,
            "IBSIM_SOCKNAME": self.lab.socket,
        }
        command = [*_own_mounts(), "sh", "-c", ENTER, "sh", host, commands]
        copy = folder / "hosts" / host / "copy"
        return subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, timeout=60)

    def receive(self, host, files):
        """Copy a newly built folder to the host."""
        copy = self.lab.folder / "hosts" / host / "copy"
        shutil.rmtree(copy)
        copy.mkdir()
        for name, text in files.items():
            (copy / name).write_text(text)

    def follow(self, host, heading, block=0):
        """Run the commands under a heading of the host's README."""
        section = self.path(host, "copy/README.md").read_text().split(f"\n## {heading}\n")[1]
        return self.shell(host, re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[block])

    def path(self, host, name):
        return self.lab.folder / "hosts" / host / name


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def _own_mounts():
    return [program("unshare"), "--mount", *(["--map-root-user"] if os.getuid() else [])]


@contextlib.contextmanager
def managers(folder, plan, fabric):
    if subprocess.run([*_own_mounts(), "true"], capture_output=True).returncode:
        unavailable("this system allows no mount namespace")
    net = build_net(plan, fabric, single_ports=True)
    scripts = {name: TOOL.format(path=program(name)) for name in ("ibstat", "sminfo", "smpquery")}
    scripts |= {"systemctl": SYSTEMCTL, "enter": ENTER, "ssh": 'exec unshare --mount enter "$@"\n'}
    (folder / "bin").mkdir(parents=True)
    for name, text in scripts.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{text}")
        (folder / "bin" / name).chmod(0o755)
    for (host, _), (node, _) in net.places.items():
        if host in plan.fabrics[fabric].managers:
            for path in ("etc/opensm", "var/log", "var/cache", "copy"):
                (folder / "hosts" / host / path).mkdir(parents=True)
            (folder / "hosts" / host / "node").write_text(node.id)
    (folder / "fabric.net").write_text(net_text(plan, fabric, net))
    lab = Lab.at(find_programs(plan.where), folder, 60)
    with lab.simulator("fabric.net", limits(net)):
        try:
            yield Managers(lab, net)
        finally:
            for pid in folder.glob("hosts/*/pid"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid.read_text()), signal.SIGKILL)
