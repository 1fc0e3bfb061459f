"""The recipe for several machines in docs/many-machines.md, taken from that page."""

import csv
import json
import os
import re
import sys
import zipfile
from pathlib import Path
from subprocess import check_call

from support.modules import profile_of
from support.paths import ROOT
from support.sources import write

JOBS = 24


def test_a_host_dies_in_the_middle_of_a_job_and_nothing_is_lost(unpack, tools):
    blocks = re.findall(r"```text\n(.*?)```", (ROOT / "docs/many-machines.md").read_text(), re.S)
    (recipe,) = (block for block in blocks if "--sshlogin" in block)
    unpack(Path("symbolicate"))
    for number in range(JOBS):
        write(f"backlog/run{number}.zip", {"page.json": profile_of([f"lib{number}.so"])})

    namespaces = "unshare --map-root-user --net --mount --pid --fork --mount-proc --kill-child"
    path = f"{tools['ssh']}/bin:{os.environ['PATH']}:/usr/sbin"
    script = Path(__file__).with_name("two_hosts.py")
    command = [*namespaces.split(), sys.executable, script, recipe]
    check_call(command, env=os.environ | {"PATH": path, "PYTHONPATH": ROOT / "tests"}, timeout=600)

    for number in range(JOBS):
        assert json.loads(Path(f"out/run{number}.json").read_text())["coverage"] == 100
        assert b'"outer"' in zipfile.ZipFile(f"out/run{number}.zip").read("page.json")
    with open("jobs.log") as log:
        jobs = list(csv.DictReader(log, delimiter="\t"))
    host_of = {re.search(r"run(\d+)", job["Command"])[1]: job["Host"] for job in jobs}
    assert len(jobs) == len(host_of) == JOBS and {job["Exitval"] for job in jobs} == {"0"}
    assert set(host_of.values()) == {"one", "two"}
    assert host_of[re.search(r"\d+", Path("interrupted").read_text())[0]] == "two"
