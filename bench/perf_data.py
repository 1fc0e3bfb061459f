"""perf.data with frame pointers and with stack copies, beside samply and perf.

The recordings are of `busy.cpp` in the conformance data's `bench` folder, which keeps two threads
in the C++ library. They are made once, which needs leave to use `perf record`. With `libc6-dbg`
installed, we and perf also read the C library's debug information.
"""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import IO

from bench.harness import (
    PROGRAM,
    WORK,
    Command,
    Measurement,
    Skip,
    Table,
    check,
    measure,
    require_program,
)

FOLDER = WORK / "perf-data"
# The compiler's flags, the kind of call graph, samples a second, and the megabytes to record.
RECORDINGS: dict[str, tuple[list[str], str, int, int]] = {
    "frame pointers": (["-fno-omit-frame-pointer"], "fp", 20_000, 44),
    "stack copies": ([], "dwarf", 2000, 198),
}
WORKLOADS = ("work::sort_words", "work::count_words", "work::match_words")


def recording(kind: str, times: int) -> Path:
    """It ends at a size, so a busy machine gives as many samples as a quiet one. A larger one is
    sampled faster, to be made sooner."""
    flags, call_graph, frequency, megabytes = RECORDINGS[kind]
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
        part, size = path.with_suffix(".part"), megabytes * times * 10**6
        command = [require_program("perf"), "record", "-qN", "-e", "cpu-clock", "-o", str(part)]
        command += ["-F", str(frequency * max(1, times // 2)), "--call-graph", call_graph]
        command += ["-m", f"{512 * times}K", f"--max-size={size}B", str(program), "3600000"]
        # perf's exit code is that of the program, which it ends by a signal.
        subprocess.run(command)
        if not part.exists() or part.stat().st_size < size:
            raise Skip("perf cannot record here")
        part.rename(path)
    return path


def count_in_script(script: IO[bytes]) -> Counter[str]:
    """The samples in what `perf script` prints, and how many have each workload on their stack."""
    counts = Counter[str]()
    while text := script.read(1 << 24) + script.readline():
        counts.update(samples=text.count(b"cpu-clock"), inlined=text.count(b"(inlined)"))
        for name in WORKLOADS:
            counts[name] += len(re.findall(b" " + name.encode() + rb"[+\n]", text))
    return counts


def perfs_answer(path: Path) -> Counter[str]:
    """It takes long, and so is kept beside the recording."""
    kept = path.with_suffix(".json")
    if not kept.exists() or kept.stat().st_mtime < path.stat().st_mtime:
        command = ["perf", "script", "-i", str(path), "--no-inline", "-F", "event,ip,sym"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as script:
            assert script.stdout
            counts = count_in_script(script.stdout)
        is_whole = script.returncode == 0
        check(is_whole and all(counts[name] > 0 for name in WORKLOADS), f"perf's reading of {path}")
        kept.write_text(json.dumps(counts))
    return Counter(json.loads(kept.read_text()))


def check_profile(output: Path, expected: Counter[str], *flags: str, slack: float = 0) -> None:
    """Against perf's counts, of which it may miss the share `slack`."""
    command = [str(PROGRAM), "top", str(output), "--json", "-q", *flags]
    top = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    samples = expected["samples"]
    check(samples * (1 - slack) <= top["total"] <= samples, f"the samples of {output}")
    for name in WORKLOADS:
        rows = [row for row in top["functions"] if row["name"].partition("(")[0] == name]
        found = sum(row["total"] for row in rows)
        # perf gives up on a few stacks that can be unwound.
        least, most = expected[name] * (1 - slack), expected[name] * 1.02
        check(least <= found <= most, f"the samples within {name} in {output}")


def measure_ours(path: Path, repeats: int) -> tuple[Measurement, str]:
    output, expected = FOLDER / "ours.json", perfs_answer(path)
    command: Command = [PROGRAM, path, "-o", output, "--no-cache", "-q"]
    measured = measure(command, output=output, repeats=repeats)
    check_profile(output, expected, "--no-system")
    return measured, f"{expected['samples']:,} samples, {path.stat().st_size / 1e6:.0f} MB"


def measure_samply(path: Path) -> Measurement:
    """In 0.13.1 `import` ignores --unstable-presymbolicate: it names only the kernel's frames, and
    so does less than we do. Its addresses are named here, to check them."""
    output = FOLDER / "samply.json"
    command = [require_program("samply"), "import", str(path), "--save-only", "-o", str(output)]
    measured = measure([*command, "--unstable-presymbolicate"], output=output)
    check_profile(output, perfs_answer(path), "--no-cache", slack=0.02)
    return measured


def measure_perf_script(path: Path) -> Measurement:
    output, expected = FOLDER / "script.txt", perfs_answer(path)
    measured = measure(["perf", "script", "-i", path], stdout=output, repeats=1)
    with open(output, "rb") as script:
        counts = count_in_script(script)
    check(counts["samples"] == expected["samples"], "perf script's samples")
    check(all(counts[name] > 0 for name in (*WORKLOADS, "inlined")), "perf script's names")
    output.unlink()
    return measured


def compare(table: Table, kind: str) -> None:
    path = recording(kind, 1)
    ours, size = measure_ours(path, repeats=5)
    work = f"perf.data with {kind}, {size}"
    samply = measure_samply(path)
    time, memory = ours.seconds / samply.seconds, ours.mebibytes / samply.mebibytes
    table.add(work, "symbolicate", ours, f"{time:.2f} × samply's time, {memory:.2f} × its memory")
    table.add(work, "samply import", samply, "It names only the kernel's frames")
    if kind == "stack copies":
        script = measure_perf_script(path)
        note = f"{script.seconds / ours.seconds:.0f} × our time"
        table.add(work, "perf script, with inlined frames", script, note)

    tenfold, size = measure_ours(recording(kind, 10), repeats=3)
    note = f"{tenfold.seconds / ours.seconds:.1f} × the time"
    table.add(f"Ten times that, {size}", "symbolicate", tenfold, note)


def run(table: Table) -> None:
    require_program("samply")
    for kind in RECORDINGS:
        compare(table, kind)
