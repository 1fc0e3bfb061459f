"""perf.data with frame pointers and with stack copies, beside samply and perf.

The recordings are of `busy.cpp` in the conformance data's `bench` folder, which keeps two threads
in the C++ library. They are made once, which needs leave to use `perf record`. With `libc6-dbg`
installed, every tool also reads the C library's debug information.
"""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from bench.harness import PROGRAM, WORK, Skip, Table, check, measure, require_program

FOLDER = WORK / "perf-data"
# The compiler's flags, the recorder's, and the milliseconds to run for.
RECORDINGS: dict[str, tuple[list[str], list[str], int]] = {
    "frame pointers": (["-fno-omit-frame-pointer"], ["-F", "20000", "-g"], 12_000),
    "stack copies": ([], ["-F", "2000", "--call-graph", "dwarf"], 6_000),
}
WORKLOADS = ("work::sort_words", "work::count_words", "work::match_words")


def recording(kind: str, times: int) -> Path:
    flags, options, milliseconds = RECORDINGS[kind]
    program = FOLDER / f"busy-{kind.replace(' ', '-')}"
    path = FOLDER / f"{program.name}-{times}.data"
    source = Path(os.environ.get("SYMBOLICATE_CONFORMANCE_DIR", "")) / "../bench/busy.cpp"
    if not program.exists():
        if not source.exists():
            raise Skip("SYMBOLICATE_CONFORMANCE_DIR does not name the conformance data")
        FOLDER.mkdir(parents=True, exist_ok=True)
        compiler = ["g++", "-O2", "-g", *flags, "-pthread"]
        subprocess.run([*compiler, str(source), "-o", str(program)], check=True)
    if not path.exists():
        command = [require_program("perf"), "record", "-q", "-N", "-e", "cpu-clock", *options]
        command += ["-o", f"{path}.part", str(program), str(milliseconds * times)]
        if subprocess.run(command).returncode != 0:
            raise Skip("perf cannot record here")
        Path(f"{path}.part").rename(path)
    return path


def perfs_answer(path: Path) -> tuple[int, Counter[str]]:
    """The number of samples, and how many have each of the workloads on their stack."""
    command = ["perf", "script", "-i", str(path), "--no-inline", "-F", "tid,ip,sym"]
    samples, totals = 0, Counter[str]()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
        for line in script.stdout or []:
            samples += line[0] not in "\t\n"
            if found := re.fullmatch(r"\t *\w+ (work::\w+)\n", line):
                totals[found[1]] += 1
    return samples, totals


def check_ours(output: Path, samples: int, totals: Counter[str]) -> None:
    command = [str(PROGRAM), "top", str(output), "--json", "--no-system", "-q"]
    top = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    check(top["total"] == samples, f"the samples of {output}")
    for name in WORKLOADS:
        rows = [row for row in top["functions"] if row["name"].partition("(")[0] == name]
        found = sum(row["total"] for row in rows)
        # perf gives up on a few stacks that can be unwound.
        check(totals[name] <= found <= totals[name] * 1.02, f"the samples within {name}")


def compare(table: Table, kind: str) -> None:
    path, output = recording(kind, 1), FOLDER / "out.json"
    samples, totals = perfs_answer(path)
    work = f"perf.data with {kind}, {samples:,} samples, {path.stat().st_size / 1e6:.0f} MB"
    ours = measure([PROGRAM, path, "-o", output, "--no-cache", "-q"], output=output)
    check_ours(output, samples, totals)

    samply = [require_program("samply"), "import", str(path), "--save-only", "-o", str(output)]
    theirs = measure([*samply, "--unstable-presymbolicate"], output=output)
    threads = json.loads(output.read_text())["threads"]
    check(sum(it["samples"]["length"] for it in threads) >= samples * 0.99, "samply's samples")
    table.add(work, "symbolicate", ours, f"{ours.seconds / theirs.seconds:.2f} of samply's time")
    table.add(work, "samply import, with symbols", theirs)
    script = measure(["perf", "script", "-i", path], repeats=1)
    table.add(work, "perf script", script, f"{script.seconds / ours.seconds:.0f} times ours")

    longer = recording(kind, 10)
    tenfold = measure([PROGRAM, longer, "-o", output, "--no-cache", "-q"], output=output, repeats=3)
    check_ours(output, *perfs_answer(longer))
    work = f"The same for ten times as long, {longer.stat().st_size / 1e6:.0f} MB"
    table.add(work, "symbolicate", tenfold, f"{tenfold.seconds / ours.seconds:.1f} times the time")


def run(table: Table) -> None:
    require_program("samply")
    for kind in RECORDINGS:
        compare(table, kind)
