"""Windows traces: real .etl files, constructed ones of two sizes, and dumps with many images."""

import importlib
import json
import lzma
import os
import random
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.harness import PROGRAM, ROOT, WORK, Table, check, measure

# Each with its samples that are not idle, and the size of its events once inflated.
REAL = {
    "net.4.5.2.x64": (6320, 23_016_304),
    "net.4.5.x86": (4854, 26_542_080),
    "TraceLoggingTester": (0, 42_991_616),
}


def constructed(samples: int) -> bytes:
    """Eight busy threads. A fifth of the samples are in the kernel, and have two halves."""
    sys.path.append(str(ROOT / "tests"))
    etl = importlib.import_module("support.etl")
    chance = random.Random(1)
    trace = etl.app().image(0.1, 41, 0x10000000, r"C:\big.dll", size=0x1000000)
    callees = [[chance.randrange(20_000) for _ in range(3)] for _ in range(20_000)]
    stacks = []
    for _ in range(5000):
        path = [0]
        for _ in range(chance.randrange(10, 50)):
            path.append(chance.choices(callees[path[-1]], (8, 3, 1))[0])
        stacks.append([0x10000000 + 64 * function for function in reversed(path)])
    for trace.cpu in range(8):
        tid = 100 + trace.cpu
        trace.thread(0.2, 41, tid)
        for time in range(1, samples // 8 + 1):
            stack = chance.choice(stacks)
            if time % 5 == 0:
                trace.sampled(time, 41, tid, etl.KERNEL + 16, etl.KERNEL + 64)
                trace.walk(time, 41, tid, stack, logged=time + 0.1)
            else:
                trace.sampled(time, 41, tid, stack[0] + time % 16, *stack[1:])
    return bytes(trace.file(size=1 << 16))


def dump_of_images(count: int) -> bytes:
    """One sample in each image, of which half take turns at one address."""
    process = "TimeStamp, Process Name ( PID)"
    rows = [
        "BeginHeader",
        f"I-Start, {process}, BaseAddr, EndAddr, TimeDateStamp, FileName",
        f"DbgId/RSDS, {process}, BaseAddr, Guid, Age, PdbFileName",
        f"SampledProfile, {process}, ThreadID, PrgrmCtr",
        "EndHeader",
    ]
    for i in range(1, count + 1):
        base, start = 0x10000 * (i if i % 2 else 2), f"{i}, app.exe (7)"
        rows.append(f'DbgId/RSDS, {start}, {base:#x}, {{{i:032x}}}, 1, "m{i}.pdb"')
        rows.append(f'I-Start, {start}, {base:#x}, {base + 0x2000:#x}, {i:#x}, "m{i}.dll"')
        rows.append(f"SampledProfile, {start}, 1, {base + 16:#x}")
    return "\r\n".join([*rows, ""]).encode()


def kept(name: str, make: Callable[[], bytes]) -> Path:
    path = WORK / "etl" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(make())
        path.with_suffix(".part").rename(path)
    return path


def add_row(
    table: Table, work: str, path: Path, samples: int, size: int = 0, tenth: float = 0
) -> float:
    """Gives the seconds. `tenth` are those for a tenth of the input."""
    answer = WORK / "etl" / "top.json"
    command = [str(PROGRAM), "top", str(path), "--json", "--no-system", "-q", "-j", "1"]
    measured = measure(command, stdout=answer, repeats=3)
    check(json.loads(answer.read_text())["total"] == samples, f"the samples of {path}")
    megabytes = (size or path.stat().st_size) / 1e6
    note = f"{megabytes / measured.seconds:.0f} MB/s"
    note += f", {measured.seconds / tenth:.1f} × the time of a tenth" if tenth else ""
    table.add(f"Read {work}, {megabytes:.0f} MB", "symbolicate", measured, note)
    return measured.seconds


def run(table: Table) -> None:
    """No other tool reads these on Linux, so there is no peer."""
    folder = Path(os.environ.get("SYMBOLICATE_CONFORMANCE_DIR", "")) / "etl"
    for name, (samples, size) in REAL.items():
        packed = folder / f"{name}.etl.xz"
        if not packed.exists():
            print(f"Skipped {name}: it needs SYMBOLICATE_CONFORMANCE_DIR", file=sys.stderr)
            continue
        path = kept(f"{name}.etl", partial(lzma.decompress, packed.read_bytes()))
        add_row(table, f"{name}.etl", path, samples, size)
    seconds = 0.0
    for samples in (140_000, 1_400_000):
        path = kept(f"constructed-{samples}.etl", partial(constructed, samples))
        work = f"a constructed .etl of {samples:,} samples"
        seconds = add_row(table, work, path, samples, tenth=seconds)
    seconds = 0.0
    for count in (10_000, 100_000):
        path = kept(f"images-{count}.csv", partial(dump_of_images, count))
        seconds = add_row(table, f"an xperf dump of {count:,} images", path, count, tenth=seconds)
