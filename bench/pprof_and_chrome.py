"""The readers of pprof, gperftools, jemalloc and Chrome, on the stacks of `readers`; and `stacks`.

The time is that of the whole of `symbolicate top -j 1`. pprof's message is not gzipped here, and
spends about two bytes on a frame where text spends twenty or more.
"""

import json
import shutil
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.harness import PROGRAM, WORK, Table, check, measure
from bench.readers import BASE, Samples, Stack, make_samples, name, offset

MAPS = f"{BASE:x}-{BASE + 0x1000000:x} r-xp 00000000 fe:00 12 /opt/app/bin/app\n"
SITES = range(20000)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def nested(field: int, content: bytes) -> bytes:
    return varint(field << 3 | 2) + varint(len(content)) + content


def numbers(*values: int) -> bytes:
    return b"".join(varint(field << 3) + varint(it) for field, it in enumerate(values, 1))


def pprof(samples: Samples) -> Iterator[bytes]:
    ids = [varint(site + 1) for site in SITES]
    yield nested(1, numbers(1, 2))
    for _, stack in samples:
        yield nested(2, nested(1, b"".join(ids[site] for site in stack[::-1])) + nested(2, b"\1"))
    yield nested(3, numbers(1, BASE, BASE + 0x1000000, 0, 3))
    for site in SITES:
        line = nested(4, numbers(site // 4 + 1, site % 4 + 1))
        yield nested(4, numbers(site + 1, 1, BASE + offset(site)) + line)
    for function in range(len(SITES) // 4):
        yield nested(5, numbers(function + 1, function + 4))
    for text in ["", "samples", "count", "/opt/app/bin/app", *map(name, SITES[::4])]:
        yield nested(6, text.encode())


def gperftools(samples: Samples) -> Iterator[bytes]:
    yield struct.pack("<5Q", 0, 3, 0, 1000, 0)
    for _, stack in samples:
        addresses = (BASE + offset(site) for site in stack[::-1])
        yield struct.pack(f"<{len(stack) + 2}Q", 1, len(stack), *addresses)
    yield struct.pack("<3Q", 0, 1, 0) + MAPS.encode()


def jemalloc(samples: Samples) -> Iterator[bytes]:
    words = [b" 0x%x" % (BASE + offset(site)) for site in SITES]
    yield b"heap_v2/1\n  t*: 1: 1 [0: 0]\n"
    for thread, stack in samples:
        counts = b"\n  t*: 1: 1 [0: 0]\n  t%d: 1: 1 [0: 0]\n" % thread
        yield b"@" + b"".join(words[site] for site in stack[::-1]) + counts
    yield b"\nMAPPED_LIBRARIES:\n" + MAPS.encode()


def v8_profile(samples: Samples, ids: dict[Stack, int]) -> dict[str, object]:
    """With the nodes that are not in `ids` yet."""
    nodes = []
    for _, stack in samples:
        for depth in range(0 if stack in ids else len(stack)):
            if (path := stack[: depth + 1]) not in ids:
                ids[path] = len(ids) + 1
                script = {"scriptId": 3, "url": "https://a.test/app.js", "columnNumber": 8}
                frame = {"functionName": name(path[-1]), "lineNumber": path[-1] // 4, **script}
                nodes.append({"callFrame": frame, "id": ids[path], "parent": ids.get(path[:-1])})
    return {"nodes": nodes, "samples": [ids[stack] for _, stack in samples]}


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def cpuprofile(samples: Samples) -> Iterator[bytes]:
    yield compact(v8_profile(samples, {}) | {"startTime": 1, "timeDeltas": [1000] * len(samples)})


def trace(samples: Samples) -> Iterator[bytes]:
    """With an event for each sample, as in a recording of DevTools."""
    ids: dict[Stack, int] = {}
    event = {"cat": "disabled-by-default-v8.cpu_profiler", "pid": 7, "tid": 7, "ph": "P", "id": "1"}
    start = {"name": "Profile", "ts": 1, "args": {"data": {"startTime": 1}}}
    yield b'{"traceEvents":[' + compact(event | start)
    for first in range(0, len(samples), 100):
        part = samples[first : first + 100]
        data = {"cpuProfile": v8_profile(part, ids), "timeDeltas": [1000] * len(part)}
        chunk = {"name": "ProfileChunk", "ts": first, "args": {"data": data}}
        yield b",\n" + compact(event | chunk)
        for row in range(first, first + len(part)):
            yield (
                b',\n{"args":{"data":{"frame":"5E492511ED8C2A71"}},"cat":"devtools.timeline",'
                b'"dur":73,"name":"FunctionCall","ph":"X","pid":7,"tdur":71,"tid":7,"ts":%d}'
            ) % (row * 1000 + 1)
    yield b"]}"


# With the number of samples that makes about 50 MB.
FILES: dict[str, tuple[Callable[[Samples], Iterator[bytes]], int]] = {
    "pprof": (pprof, 1_200_000),
    "gperftools": (gperftools, 280_000),
    "jemalloc": (jemalloc, 180_000),
    "cpuprofile": (cpuprofile, 700_000),
    "Chrome trace": (trace, 240_000),
}


def file_of(kind: str) -> Path:
    write, count = FILES[kind]
    path = WORK / "readers" / f"{kind.replace(' ', '-')}-{count}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{path}.part", "wb") as file:
            file.writelines(write(make_samples(count)))
        Path(f"{path}.part").rename(path)
    return path


def run(table: Table) -> None:
    answer = WORK / "readers" / "top.json"
    for kind, (_, count) in FILES.items():
        path = file_of(kind)
        megabytes = path.stat().st_size / 1e6
        work = f"Read {kind}, {megabytes:.0f} MB"
        command = [str(PROGRAM), "top", str(path), "--json", "--no-system", "-q", "-j", "1"]
        measured = measure(command, stdout=answer, repeats=3)
        found = sum(row["self"] for row in json.loads(answer.read_text())["functions"])
        check(round(found) == count, f"the samples of {path}")
        table.add(work, "symbolicate", measured, f"{megabytes / measured.seconds:.0f} MB/s")
        if kind == "pprof" and shutil.which("go"):
            command = ["go", "tool", "pprof", "-symbolize=none", "-top", str(path)]
            peer = measure(command, stdout=answer, repeats=1)
            check(f" of {count} total" in answer.read_text(), "the samples of go tool pprof")
            table.add(work, "go tool pprof", peer, f"{megabytes / peer.seconds:.0f} MB/s")

    log = WORK / "readers" / "log"
    lines = [f"[task 12:00:00] TEST-PASS | {name(site)} | took 3 ms\n" for site in SITES[:99]]
    log.write_text(("".join(lines) + "    #1 0x7f00001234  (/opt/app/lib.so+0x1234)\n") * 8000)
    measured = measure([PROGRAM, "stacks", log, "--no-system", "-q"], stdout=answer, repeats=3)
    check(answer.read_bytes() == log.read_bytes(), "the copy of the log")
    megabytes = log.stat().st_size / 1e6
    note = f"{megabytes / measured.seconds:.0f} MB/s"
    table.add(f"Copy a log of {megabytes:.0f} MB, 1% frames", "symbolicate", measured, note)
