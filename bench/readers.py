"""The text readers, each on a report of some size and on one of ten times that.

The reports are generated: 5,000 functions whose use follows Zipf's law, stacks 10 to 40 deep, and
one new stack for every ten samples, so that the call tree grows with the file. The time is that of
the whole of `symbolicate top -j 1`, start-up and analysis included. In Apple's reports every line
is a new node, and ranking them would take as long as reading them, so all threads are read and one
is ranked.
"""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from bench.harness import PROGRAM, WORK, Table, check, measure

Stack = tuple[int, ...]  # Call sites, outermost first.
Samples = list[tuple[int, Stack]]  # With the number of the thread.

BASE = 0x104000000
UUID = "0A1B2C3D-4E5F-4071-8293-A4B5C6D7E8F9"
IMAGES = f"Binary Images:\n  {BASE:#x} - {BASE + 0xFFFFFF:#x} +app (1.0) <{UUID}> /opt/app\n"


def name(site: int) -> str:
    return f"engine::Component{site // 400}::process_item_{site // 4}(int)"


def offset(site: int) -> int:
    return 0x1000 + site * 0x40


@lru_cache(maxsize=1)
def make_samples(count: int) -> Samples:
    dice = random.Random(1)

    def sites(depth: int) -> Stack:
        return tuple(int(20000 ** dice.random()) for _ in range(depth))

    known: Samples = [(thread, sites(20)) for thread in range(8)]
    samples = []
    for _ in range(count):
        thread, stack = dice.choice(known)
        if dice.random() < 0.1:
            callers = stack[: dice.randint(9, min(len(stack), 34))]
            stack = callers + sites(dice.randint(1, 6))
            known.append((thread, stack))
        samples.append((thread, stack))
    return samples


@dataclass
class Node:
    count: int = 0
    callees: dict[int, "Node"] = field(default_factory=dict)


def tree_lines(samples: Samples) -> Iterator[tuple[int, int, int]]:
    """Depth, count and call site; at depth 0, the number of the thread in place of a site."""
    root = Node()
    for (thread, stack), count in Counter(samples).items():
        node = root
        for site in (thread, *stack):
            node = node.callees.get(site) or node.callees.setdefault(site, Node())
            node.count += count
    waiting = [(0, site, node) for site, node in root.callees.items()]
    while waiting:
        depth, site, node = waiting.pop()
        yield depth, node.count, site
        waiting += [(depth + 1, *callee) for callee in node.callees.items()]


def sample(samples: Samples) -> Iterator[str]:
    yield "Analysis of sampling app (pid 7) every 1 millisecond\nCall graph:\n"
    for depth, count, site in tree_lines(samples):
        frame = f"{name(site)}  (in app) + {site % 4 * 64}  [{BASE + offset(site):#x}]"
        yield f"    {'+ ' * depth}{count} {frame if depth else f'Thread_{site}'}\n"
    yield "\n" + IMAGES


def spindump(samples: Samples) -> Iterator[str]:
    yield "Date/Time: 2025-03-04 10:00:00 +0100\nSteps: 10 (10ms sampling interval)\n"
    yield "Process: app [7]\n"
    for depth, count, site in tree_lines(samples):
        frame = f"{name(site)} + {site % 4 * 64} (app + {offset(site)}) [{BASE + offset(site):#x}]"
        yield f"{'  ' * depth}{count}  {frame}\n" if depth else f"\n  Thread {site:#x}\n"
    yield "\n  " + IMAGES


def crash(samples: Samples) -> Iterator[str]:
    """Hundreds of frames for each thread, as after a stack overflow."""
    yield "Process: app [7]\nException Type: EXC_BAD_ACCESS\n"
    for start in range(0, len(samples), 20):
        yield f"\nThread {start // 20}:\n"
        sites = [site for _, stack in samples[start : start + 20] for site in stack]
        for index, site in enumerate(sites):
            yield f"{index:<4}{'app':<30}\t{BASE + offset(site):#018x} {name(site)} + 64\n"
    yield "\n" + IMAGES


def xctrace(samples: Samples) -> Iterator[str]:
    ids: dict[object, int] = {}

    def element(tag: str, key: object, content: Callable[[], str], attributes: str = "") -> str:
        if (tag, key) in ids:
            return f'<{tag} ref="{ids[tag, key]}"/>'
        number = ids[tag, key] = len(ids) + 1
        return f'<{tag} id="{number}"{attributes}>{content()}</{tag}>'

    def text(tag: str, value: object) -> str:
        return element(tag, value, lambda: str(value), f' fmt="{value}"')

    def process() -> str:
        return element("process", 7, lambda: text("pid", 7), ' fmt="app (7)"')

    def frame(site: int) -> str:
        binary = f' name="app" UUID="{UUID}" load-addr="{BASE:#x}" path="/opt/app"'
        place = f' name="{name(site)}" addr="{BASE + offset(site):#x}"'
        return element("frame", site, lambda: element("binary", 0, str, binary), place)

    columns = ("time", "thread", "process", "core", "thread-state", "weight", "stack")
    yield '<?xml version="1.0"?>\n<trace-query-result>\n<node><schema name="time-profile">'
    yield "".join(f"<col><mnemonic>{column}</mnemonic></col>" for column in columns) + "</schema>"
    for index, (tid, stack) in enumerate(samples):
        label = f' fmt="Worker {tid:#x} (app, pid: 7)"'
        yield "<row>" + text("sample-time", index * 125000)
        yield element("thread", tid, lambda: text("tid", tid) + process(), label) + process()
        yield text("core", tid) + text("thread-state", "Running") + text("weight", 1000000)
        yield element("backtrace", stack, lambda: "".join(map(frame, stack[::-1]))) + "</row>\n"
    yield "</node></trace-query-result>\n"


def xperf(samples: Samples) -> Iterator[str]:
    process = "TimeStamp, Process Name ( PID)"
    yield f"BeginHeader\r\nI-DCStart, {process}, BaseAddr, EndAddr, TimeDateStamp, FileName\r\n"
    yield f"SampledProfile, {process}, ThreadID, PrgrmCtr, CPU, Image!Function, Count\r\n"
    yield "Stack, TimeStamp, ThreadID, No., Address, Image!Function\r\nEndHeader\r\n"
    yield f'I-DCStart, 0, app.exe ( 7), {BASE:#x}, {BASE + 0x1000000:#x}, 0x1, "C:\\app.exe"\r\n'
    for index, (tid, stack) in enumerate(samples):
        places = [f"{BASE + offset(site):#018x}" for site in stack[::-1]]
        yield f"{'SampledProfile':>23}, {index * 125:>10}, {'app.exe (   7)':>24}, {tid:>10}, "
        yield f"{places[0]},   1, app.exe!{places[0]},     1\r\n"
        for row, place in enumerate(places, 1):
            yield f"{'Stack':>23}, {index * 125:>10}, {tid:>10}, {row:>3}, {place}, "
            yield f"app.exe!{place}\r\n"
        yield "\r\n"


def perf_script(samples: Samples, named: bool = True) -> Iterator[str]:
    for index, (tid, stack) in enumerate(samples):
        yield f"app 7/{7 + tid} {100 + index / 8000:.6f}:    1000000 cpu-clock: \n"
        for site in stack[::-1]:
            symbol = f" {name(site)}+{site % 4 * 64:#x}" if named else ""
            yield f"\t{offset(site):>16x}{symbol} (/opt/app/bin/app)\n"
        yield "\n"


def folded(samples: Samples) -> Iterator[str]:
    """Unsorted, and with a line for each sample: the slowest kind."""
    for _, stack in samples:
        yield ";".join(map(name, stack)) + " 1\n"


# With the number of samples that makes about 20 MB.
REPORTS: dict[str, tuple[Callable[[Samples], Iterator[str]], int]] = {
    "sample": (sample, 500_000),
    "spindump": (spindump, 500_000),
    "crash report": (crash, 12_000),
    "xctrace": (xctrace, 75_000),
    "xperf": (xperf, 11_000),
    "perf script": (perf_script, 13_000),
    "perf script, no names": (lambda samples: perf_script(samples, False), 30_000),
    "folded": (folded, 28_000),
}


def report_file(kind: str, count: int) -> Path:
    path = WORK / "readers" / f"{kind.replace(' ', '-').replace(',', '')}-{count}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(f"{path}.part", "w", newline="") as file:
            file.writelines(REPORTS[kind][0](make_samples(count)))
        Path(f"{path}.part").rename(path)
    return path


def run(table: Table) -> None:
    answer = WORK / "readers" / "top.json"
    for kind, (_, least) in REPORTS.items():
        for count in (least, least * 10):
            path = report_file(kind, count)
            command = [str(PROGRAM), "top", str(path), "--json", "--no-system", "-q", "-j", "1"]
            wanted = count
            if kind in ("sample", "spindump", "crash report"):
                command += ["--thread", "^Thread 1$"]
                own = (1 for thread, _ in make_samples(count) if thread == 1)
                wanted = 1 if kind == "crash report" else sum(own)
            measured = measure(command, stdout=answer, repeats=3)
            found = sum(row["self"] for row in json.loads(answer.read_text())["functions"])
            check(found == wanted, f"the samples of {path}")
            megabytes = path.stat().st_size / 1e6
            note = f"{megabytes / measured.seconds:.0f} MB/s"
            table.add(f"Read {kind}, {megabytes:.0f} MB", "symbolicate", measured, note)
