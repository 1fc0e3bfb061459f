"""`serve` beside samply: one request of 100,000 addresses, cold, and a sustained load from wrk."""

import contextlib
import http.client
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.parse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness import (
    PROGRAM,
    ROOT,
    Command,
    Measurement,
    Table,
    check,
    descendants,
    require_program,
    resident_mebibytes,
)
from bench.workloads import workload

LOAD_SECONDS = 30
CONNECTIONS = 32
FRAMES_PER_REQUEST = 50


@dataclass(frozen=True)
class Server:
    pid: int
    endpoint: str

    def mebibytes(self, field: str) -> float:
        return resident_mebibytes([self.pid, *descendants(self.pid)], field)

    def post(self, body: str) -> bytes:
        url = urllib.parse.urlsplit(self.endpoint)
        with contextlib.closing(http.client.HTTPConnection(url.netloc)) as connection:
            connection.request("POST", url.path, body)
            return connection.getresponse().read()


Start = Callable[[Path], contextlib.AbstractContextManager[Server]]


@contextlib.contextmanager
def started(command: Command, home: str) -> Iterator[Server]:
    """Both servers print their URL once they listen, and neither finds an index from before."""
    environment = {"HOME": home, "TMPDIR": home, "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=environment
    ) as process:
        try:
            line = next(line for line in process.stdout or [] if line.startswith("http"))
            url = urllib.parse.unquote(line.strip().split("symbolServer=")[-1])
            yield Server(process.pid, url + "/symbolicate/v5")
        finally:
            process.terminate()


@contextlib.contextmanager
def ours(store: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as home:
        with started([PROGRAM, "serve", "-s", store, "--no-system"], home) as server:
            yield server


@contextlib.contextmanager
def samply(store: Path) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as home:
        profile = Path(home, "empty.json")
        profile.write_text('{"libs": [], "threads": []}')
        command: Command = ["samply", "load", profile, "--no-open", "--breakpad-symbol-dir", store]
        with started(command, home) as server:
            yield server


def request(store: Path, addresses: list[int]) -> str:
    (sym,) = store.glob("*/*/*.sym")
    modules = [[sym.parents[1].name, sym.parent.name]]
    return json.dumps({"jobs": [{"memoryMap": modules, "stacks": [[[0, a] for a in addresses]]}]})


def frames_of(reply: bytes) -> Any:
    return json.loads(reply)["results"][0]["stacks"][0]


def one_request(start: Start, store: Path, body: str) -> tuple[Measurement, bytes]:
    """From the server's start to the last byte of its reply; the median of three."""
    times = []
    for _ in range(3):
        begin = time.perf_counter()
        with start(store) as server:
            reply = server.post(body)
            times.append(time.perf_counter() - begin)
            peak = server.mebibytes("VmHWM")
    return Measurement(statistics.median(times), peak), reply


def sustained_load(start: Start, store: Path, bodies: list[str]) -> tuple[Measurement, str, bool]:
    """Returns a note too, and whether there was no error and memory stayed flat."""
    with start(store) as server, tempfile.NamedTemporaryFile("w") as lines:
        lines.write("".join(body + "\n" for body in bodies))
        lines.flush()
        server.post(bodies[0])
        script = ROOT / "bench" / "post_each_line.lua"
        options = ["-t1", f"-c{CONNECTIONS}", f"-d{LOAD_SECONDS}s", "--timeout", "10s", "--latency"]
        command: Command = ["wrk", *options, "-s", script, server.endpoint, "--", lines.name]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            time.sleep(LOAD_SECONDS / 3)
            early = server.mebibytes("VmRSS")
            time.sleep(LOAD_SECONDS * 2 / 3 - 1)
            late = server.mebibytes("VmRSS")
            output = wrk.communicate()[0]
        peak = server.mebibytes("VmHWM")
    rate, slowest = (re.findall(rf"{key}\s+(\S+)", output)[-1] for key in ("Requests/sec:", " 99%"))
    faults = re.findall(r"(?:Socket errors|Non-2xx).*", output)
    note = (
        f"{float(rate):.0f} requests/s; 99% within {slowest}; {'; '.join(faults) or 'no errors'}; "
        f"{early:.0f} MiB after a third of the time, {late:.0f} MiB at the end"
    )
    return Measurement(LOAD_SECONDS, peak), note, not faults and late < early * 1.1 + 2


def run(table: Table) -> None:
    folder = workload("zip")
    store = folder / "symbols"
    addresses = [int(word, 16) for word in (folder / "addresses.txt").read_text().split()]
    servers: dict[str, Start] = {"symbolicate serve": ours}
    if shutil.which("samply"):
        servers["samply"] = samply
    else:
        print("Skipped samply: it is not on PATH", file=sys.stderr)

    answers = []
    for name, start in servers.items():
        measured, reply = one_request(start, store, request(store, addresses))
        answers.append(frames_of(reply))
        check(sum("function" in frame for frame in answers[-1]) == len(addresses), "names are lost")
        table.add("100,000 addresses in a request", name, measured, f"{len(reply) / 1e6:.0f} MB")
    # Not the inline frames: in samply, an INLINE record of size 0 hides another at its address.
    keys = ("function", "function_offset", "function_size")
    functions = [[[frame[key] for key in keys] for frame in frames] for frames in answers]
    check(functions[0] == functions[-1], "samply's functions differ from ours")

    require_program("wrk")
    starts = range(0, len(addresses), FRAMES_PER_REQUEST)
    bodies = [request(store, addresses[i : i + FRAMES_PER_REQUEST]) for i in starts]
    work = f"wrk: {CONNECTIONS} connections, {FRAMES_PER_REQUEST} addresses a request"
    for name, start in servers.items():
        measured, note, is_steady = sustained_load(start, store, bodies)
        table.add(work, name, measured, note)
        check(is_steady or start is not ours, "errors or growing memory under load")
