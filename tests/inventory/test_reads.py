"""`build` skips a pack whose recorded reads are unchanged, so loading must record each file that it opens."""

import hashlib
import json
import os
import subprocess
import sys

import openpyxl

from tests.support import ROOT, plan_of, run, servers, write_inventory

#: An audit hook cannot be removed, so this runs in a process of its own.
WATCH = """
import json, sys
from pathlib import Path
from ibgen.cli.common import planned
from ibgen.reading.text import recording_reads

opened = []
sys.addaudithook(lambda event, arguments: opened.append(str(arguments[0])) if event == "open" else None)
with recording_reads() as read:
    planned(Path(sys.argv[1]))
print(json.dumps({"opened": opened, "recorded": read}))
"""
NAMED = {
    "own.yaml": "version: 1\nnodes: {mine: {like: server}}\n",
    "guids.csv": "device,port,guid\nn001,NIC1,0x0002c90300000011\n",
    "pins.csv": "a,b\nn001:NIC1,compute-leaf-001:9\n",
    "racks.json": json.dumps([{"url": "/api/dcim/racks/1/", "name": "A1", "u_height": 42}]),
    "numbers.csv": "number,device,port\nIB-7,n001,NIC1\n",
}


def test_every_file_that_loading_opens_is_recorded_with_its_digest(tmp_path):
    for name, text in NAMED.items():
        (tmp_path / name).write_text(text)
    book = openpyxl.Workbook()
    for row in ("device", "rack", "u"), ("n001", "A1", 3):
        book.active.append(row)
    book.save(tmp_path / "devices.xlsx")
    inventory = servers(
        2,
        fabric={"links": "pins.csv"},
        catalog=["own.yaml"],
        guids="guids.csv",
        site={"positions": ["devices.xlsx", "racks.json"]},
        labels={"number_list": "numbers.csv"},
    )
    path = write_inventory(tmp_path, inventory)
    assert run("lock", path).exit_code == 0
    cable = plan_of(tmp_path, inventory).links[0].cables[0]
    (tmp_path / "pod.field.csv").write_text(f"cable,state\n{cable},pulled\n")

    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "-c", WATCH, path], env=environment, cwd=tmp_path, capture_output=True, check=True
    )
    found = json.loads(done.stdout)

    files = [tmp_path / name for name in (*NAMED, "devices.xlsx", "pod.yaml", "pod.lock", "pod.field.csv")]
    assert dict(found["recorded"]) == {str(f): hashlib.sha256(f.read_bytes()).hexdigest() for f in files}
    # As lists, so that a second, unrecorded read of a file shows too.
    opened = [name for name in found["opened"] if name.startswith(str(tmp_path))]
    assert opened == [name for name, _ in found["recorded"]]
