"""`diff --split pages --cpu` of sixteen Firefox captures, beside `unzip -p` of the same zips."""

import json
import shutil
import subprocess
import tarfile

from bench.answers import checked_unzip
from bench.harness import PROGRAM, WORK, Command, Skip, Table, check, measure_in_turn
from bench.harness import require_program
from bench.profiles import relative
from bench.workloads import DATA

CAPTURES = DATA.parent / "data" / "regression" / "captures.tar.xz"


def run(table: Table) -> None:
    require_program("unzip")
    folder = WORK / "regression"
    if not (folder / "after.zip").exists():
        if not CAPTURES.exists():
            raise Skip(f"{CAPTURES} is not there")
        with tarfile.open(CAPTURES) as archive:
            archive.extractall(folder)
        for side in "before", "after":
            shutil.make_archive(str(folder / side), "zip", folder / side)
            shutil.rmtree(folder / side)
    sides = [folder / "before.zip", folder / "after.zip"]
    command: Command = [PROGRAM, "diff", *sides, "--split", "pages", "--cpu", "--json", "-q"]
    tools = {"unzip": (checked_unzip(*sides), None), "ours": (command, None)}
    floor, ours = measure_in_turn(tools).values()
    table.add("16 captures", "unzip -p", floor)
    causes = json.loads(subprocess.check_output(command))["causes"]
    check("positionRow" in causes[0]["path"], "the planted regression is not the first cause")
    table.add("16 captures", "symbolicate diff", ours, relative(ours, floor, "unzip"))
