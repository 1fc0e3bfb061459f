"""`diff --split pages --cpu` of sixteen Firefox captures, beside `unzip -p` of the same zips."""

import json
import shutil
import tarfile

from bench.harness import PROGRAM, WORK, Command, Skip, Table, check, measure, require_program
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
    floor = measure(["sh", "-c", 'unzip -p "$0/before.zip" && unzip -p "$0/after.zip"', folder])
    table.add("16 captures", "unzip -p", floor)
    sides: Command = [folder / "before.zip", folder / "after.zip"]
    result = folder / "diff.json"
    flags = ["--split", "pages", "--cpu", "--json", "-q"]
    ours = measure([PROGRAM, "diff", *sides, *flags], stdout=result)
    causes = json.loads(result.read_text())["causes"]
    check("positionRow" in causes[0]["path"], "the planted regression is not the first cause")
    table.add("16 captures", "symbolicate diff", ours, relative(ours, floor, "unzip"))
