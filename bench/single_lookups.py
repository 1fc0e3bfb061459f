"""10,000 lookups, each awaited before the next, beside llvm-symbolizer over a pipe.

The files are the debug file of the system's libc and, if SYMBOLICATE_CEPH_DEBUG names it, that of
ceph-osd. Times include start-up. The library is called through its C API.
"""

import ctypes
import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from bench import differential
from bench.harness import (
    PROGRAM,
    Command,
    Measurement,
    Skip,
    Table,
    check,
    descendants,
    require_program,
    resident_mebibytes,
)

Lines = list[list[int]]  # For each address, the line of each frame.
Asked = TypeVar("Asked")
Answers = TypeVar("Answers")


def debug_files() -> dict[str, Path]:
    libc = differential.output("gcc", "-print-file-name=libc.so.6").strip()
    build = re.findall(r"Build ID: (\w+)", differential.output("llvm-readelf-19", "-n", libc))[0]
    files = {
        "libc": Path(f"/usr/lib/debug/.build-id/{build[:2]}/{build[2:]}.debug"),
        "ceph-osd": Path(os.environ.get("SYMBOLICATE_CEPH_DEBUG", "")),
    }
    return {name: file for name, file in files.items() if file.is_file()}


def through_pipe(command: Command, addresses: Sequence[int]) -> tuple[Measurement, list[bytes]]:
    questions = [b"0x%x\n" % address for address in addresses]
    answers = []
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for question in questions:
            os.write(process.stdin.fileno(), question)
            answers.append(process.stdout.readline())
        seconds = time.perf_counter() - start
        memory = resident_mebibytes([process.pid, *descendants(process.pid)])
    return Measurement(seconds, memory), answers


def through_library(file: Path, addresses: Sequence[int]) -> tuple[Measurement, Lines]:
    library = ctypes.CDLL(str(PROGRAM.with_name("libsymbolicate.so")))
    library.symbolicate_options_new.restype = pointer = ctypes.c_void_p
    lines: Lines = []
    kind = ctypes.CFUNCTYPE(None, pointer, ctypes.c_size_t, pointer, pointer, ctypes.c_uint32)
    take = kind(lambda _user, _index, _function, _file, line: lines[-1].append(line))
    before = resident_mebibytes([os.getpid()], "VmRSS")
    start = time.perf_counter()
    options, module = pointer(library.symbolicate_options_new()), pointer()
    status = library.symbolicate_open_file(options, bytes(file), None, ctypes.byref(module))
    check(status == 0, f"opening {file}")
    for address in addresses:
        lines.append([])
        library.symbolicate_lookup(module, ctypes.byref(ctypes.c_uint64(address)), 1, take, None)
    seconds = time.perf_counter() - start
    memory = resident_mebibytes([os.getpid(), *descendants(os.getpid())], "VmRSS") - before
    library.symbolicate_module_free(module)
    library.symbolicate_options_free(options)
    return Measurement(seconds, memory), lines


def median_of(
    repeats: int,
    ask: Callable[[Asked, Sequence[int]], tuple[Measurement, Answers]],
    asked: Asked,
    addresses: Sequence[int],
) -> tuple[Measurement, Answers]:
    """The median time, with the first run's memory: later ones may reuse it."""
    runs = [ask(asked, addresses) for _ in range(repeats)]
    first, answers = runs[0]
    check(all(others == answers for _, others in runs), "answers that differ from run to run")
    seconds = statistics.median(measured.seconds for measured, _ in runs)
    return Measurement(seconds, first.mebibytes), answers


def run(table: Table) -> None:
    require_program("llvm-symbolizer-19")
    if not (files := debug_files()):
        raise Skip("neither libc6-dbg nor SYMBOLICATE_CEPH_DEBUG is there")
    echo, answers = through_pipe(["cat"], range(10_000))
    check(answers == [b"0x%x\n" % number for number in range(10_000)], "cat's lines")
    table.add("10,000 lines through a pipe and back", "cat", echo, "The least that a pipe takes")
    for name, file in files.items():
        addresses = differential.code_addresses(file, 10_000)
        work = f"10,000 single lookups in {name}"
        repeats = 5 if name == "libc" else 1
        command: Command = differential.llvm_command(file)
        peer, answers = median_of(repeats, through_pipe, command, addresses)
        expected = [[it["Line"] for it in json.loads(line)["Symbol"]] for line in answers]
        table.add(work, "llvm-symbolizer-19", peer)

        command = [PROGRAM, "lookup", file, "--json"]
        piped, answers = median_of(repeats, through_pipe, command, addresses)
        lines = [[it["line"] or 0 for it in json.loads(line)["frames"]] for line in answers]
        # Between functions it gives the last line, and we give nothing.
        check(all(a in ([], b) for a, b in zip(lines, expected)), "llvm-symbolizer's lines")
        check(lines.count([]) < len(lines) / 20, "addresses without a symbol")
        linked, same_lines = median_of(repeats, through_library, file, addresses)
        check(same_lines == lines, "the library's lines")
        for tool, own in (("symbolicate lookup", piped), ("the library", linked)):
            table.add(work, tool, own, f"{own.seconds / peer.seconds:.2f} × the time")
