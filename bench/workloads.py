"""Makes the workloads from the public benchmark data, which is read in place."""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path

from bench.harness import ROOT, WORK, Skip

DATA = Path(os.environ.get("SYMBOLICATE_BENCH_DATA", ROOT.parent / "shared" / "bench"))
SMALL_PROFILE = DATA.parent / "data" / "firefox" / "three-pages.json.gz"

OPTIONS: dict[str, list[str]] = {
    "one": ["--pages", "1"],
    "zip": [],
    "xl": ["--copies", "16"],
    "big": ["--pages", "1"],
    "many": ["--pages", "200"],
}


def unpacked(name: str) -> Path:
    path = WORK / name
    if not path.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        with lzma.open(DATA / f"{name}.xz") as source, open(f"{path}.part", "wb") as sink:
            shutil.copyfileobj(source, sink)
        os.rename(f"{path}.part", path)
    return path


def workload(name: str) -> Path:
    """The folder with its profiles.zip, symbols.zip, symbols/ and addresses.txt."""
    if not (DATA / "remap.py").exists():
        raise Skip("SYMBOLICATE_BENCH_DATA does not name the benchmark data")
    folder = WORK / name
    if not (folder / "addresses.txt").exists():  # It is written last.
        print(f"Making the workload {name}", file=sys.stderr)
        profile = unpacked("big.json") if name == "big" else SMALL_PROFILE
        arguments: list[Path] = [profile, unpacked("ceph-osd.sym"), folder]
        subprocess.run([sys.executable, DATA / "remap.py", *arguments, *OPTIONS[name]], check=True)
    return folder
