"""Measures commands, and gathers the figures in a table."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "symbolicate"
# Workloads are made here once, and kept.
WORK = Path(os.environ.get("SYMBOLICATE_BENCH_WORK", ROOT / "build" / "bench"))
# An earlier build of the program, to time beside this one.
BASELINE = os.environ.get("SYMBOLICATE_BASELINE")
PF_FORKNOEXEC = 0x40  # A process flag of Linux.

Command = Sequence[str | Path]


class Skip(Exception):
    """A suite lacks its data or its peer."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    mebibytes: float  # Peak resident memory, summed over the process and its descendants.


def require_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise Skip(f"{name} is not on PATH")
    return path


def check(holds: bool, what: str) -> None:
    """A wrong answer is not worth timing."""
    if not holds:
        raise SystemExit(f"Wrong answer: {what}")


def descendants(pid: int) -> list[int]:
    found = []
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    except OSError:  # It has just ended.
        pass
    return found


def has_own_program(pid: int) -> bool:
    """Until it calls exec, a child shows its parent's memory, which must not count twice."""
    flags = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[6])
    return not flags & PF_FORKNOEXEC


def resident_mebibytes(pids: Sequence[int], field: str = "VmHWM") -> float:
    """The sum of the processes' peaks so far; or, with "VmRSS", of what they hold now."""
    kibibytes = 0
    for pid in pids:
        try:
            if not has_own_program(pid):
                continue
            lines = Path(f"/proc/{pid}/status").read_text().splitlines()
        except OSError:
            continue
        kibibytes += sum(int(line.split()[1]) for line in lines if line.startswith(field))
    return kibibytes / 1024


def execute(command: Command, stdin: Path | None, stdout: Path | None, watch: bool) -> Measurement:
    """Watching memory takes processor time, so a watched run's time is not to be used."""
    with (
        open(stdin or os.devnull, "rb") as source,
        open(stdout or os.devnull, "wb") as sink,
        tempfile.NamedTemporaryFile("r") as peak_file,
    ):
        wrapper = ["/usr/bin/time", "-f", "%M", "-o", peak_file.name] if watch else []
        start = time.perf_counter()
        process = subprocess.Popen([*wrapper, *command], stdin=source, stdout=sink)
        peak = 0.0
        while watch and process.poll() is None:
            peak = max(peak, resident_mebibytes(descendants(process.pid)))
            time.sleep(0.002)
        if process.wait() != 0:
            raise SystemExit(f"Exit code {process.returncode}: {' '.join(map(str, command))}")
        seconds = time.perf_counter() - start
        return Measurement(seconds, max(peak, int(peak_file.read() or 0) / 1024))


def measure(
    command: Command,
    *,
    stdin: Path | None = None,
    stdout: Path | None = None,
    repeats: int = 5,
    output: Path | None = None,
) -> Measurement:
    """One run for memory, which warms the page cache and leaves its output in `stdout`; then the
    median wall time of `repeats` runs, whose standard output is discarded. `output`, a file that
    the command writes, is removed before each."""

    def once(sink: Path | None, watch: bool) -> Measurement:
        if output:
            output.unlink(missing_ok=True)
        return execute(command, stdin, sink, watch)

    memory = once(stdout, watch=True).mebibytes
    times = [once(None, watch=False).seconds for _ in range(repeats)]
    return Measurement(statistics.median(times), memory)


def measure_in_turn(
    tools: Mapping[str, tuple[Command, Path | None]], repeats: int = 5
) -> dict[str, Measurement]:
    """`measure` for each command and its output. They take turns, so that a slow spell of the
    machine falls on all of them, and their ratios hold."""

    def each(watch: bool) -> list[Measurement]:
        measured = []
        for command, output in tools.values():
            if output:
                output.unlink(missing_ok=True)
            measured.append(execute(command, None, None, watch))
        return measured

    watched = each(watch=True)
    rounds = [each(watch=False) for _ in range(repeats)]
    return {
        tool: Measurement(statistics.median(it[n].seconds for it in rounds), watched[n].mebibytes)
        for n, tool in enumerate(tools)
    }


class Table:
    def __init__(self) -> None:
        self.rows = ["| Work | Tool | Seconds | Peak MiB | Note |", "|---|---|--:|--:|---|"]

    def add(self, work: str, tool: str, measured: Measurement, note: str = "") -> None:
        row = f"| {work} | {tool} | {measured.seconds:.3f} | {measured.mebibytes:.0f} | {note} |"
        print(row, file=sys.stderr, flush=True)
        self.rows.append(row)

    def markdown(self) -> str:
        return "\n".join(self.rows)
