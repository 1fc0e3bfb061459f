"""The process that reads native files: how it is found, and what its failure costs."""

import contextlib
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import native
from support.native import dll, dsym, elf, library, macho
from support.paths import BUILD, PROGRAM

WORKER = Path("libexec/symbolicate/symbolicate-worker")

# Passes packets to the real worker and back, and logs each request as its action and file. On a
# lookup in libbad.so it does what LLVM does on some damaged files.
RELAY = """#!{python} -IS
import os, socket, struct, subprocess, sys, threading, time
library = socket.socket(fileno=0)
worker, its_end = socket.socketpair()
subprocess.Popen(["{worker}", *sys.argv[1:]], stdin=its_end)
def answers():
    while data := worker.recv(65536):
        library.sendall(data)
threading.Thread(target=answers, daemon=True).start()
while True:
    header, files, _, _ = socket.recv_fds(library, 8, 1)
    body = library.recv(struct.unpack("II", header)[1], socket.MSG_WAITALL)
    if files:
        name = os.path.basename(os.readlink(f"/proc/self/fd/{{files[0]}}"))
        with open("{log}", "a") as log:
            print(body[0], name, file=log)
        if name == "libbad.so" and body[0] == 2:
            {fault}
    socket.send_fds(worker, [header], files)
    worker.sendall(body)
"""


def install(fault=None):
    """Copies the program to a prefix, with the relay as its worker if there is a `fault`."""
    Path("prefix/bin").mkdir(parents=True)
    if fault:
        relay = "prefix" / WORKER
        relay.parent.mkdir(parents=True)
        log = Path("requests").absolute()
        relay.write_text(
            RELAY.format(python=sys.executable, worker=BUILD / WORKER, log=log, fault=fault)
        )
        relay.chmod(0o755)
    return shutil.copy(PROGRAM, "prefix/bin")


def frames_in(*names):
    binaries = [elf(name, build_id=f"0x{i + 1:032x}") for i, name in enumerate(names)]
    return [(library(each), native.symbols(each)["hidden"][0]) for each in binaries]


@pytest.mark.parametrize(
    "fault, cause", [("os.kill(os.getpid(), 11)", "crashed"), ("time.sleep(600)", "hung")]
)
def test_a_failure_costs_only_its_module(fault, cause):
    native.profile_of("profile.json", *frames_in("liba.so", "libbad.so", "libz.so"))
    flags = ["-o", "out.folded", "--report", "report.json", "--worker-timeout", "2", "-j", "1"]
    subprocess.run([install(fault), "profile.json", *flags], check=True)
    report = json.loads(Path("report.json").read_text())
    modules = {each["name"]: each for each in report["modules"]}
    assert {name: each["status"] for name, each in modules.items()} == {
        "liba.so": "resolved",
        "libbad.so": "corrupt",
        "libz.so": "resolved",
    }
    assert cause in str(modules["libbad.so"]["tried"])


def test_an_address_is_asked_for_once_and_another_build_never():
    frames = frames_in("liba.so", "libold.so")
    elf("libold.so")
    os.mkdir("in")
    for page in "abc":
        native.profile_of(f"in/{page}.json", *frames)
    subprocess.run([install("pass"), "in", "-o", "out"], check=True)
    assert Path("requests").read_text().splitlines() == ["0 liba.so", "1 liba.so", "2 liba.so"]


def test_a_missing_worker_is_named():
    result = subprocess.run([install(), "lookup", elf("a.so"), "0"], capture_output=True, text=True)
    assert result.returncode == 1 and str(WORKER) in result.stderr


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def process_that_maps(file):
    for maps in Path("/proc").glob("[0-9]*/maps"):
        with contextlib.suppress(OSError):  # It has ended, or is not ours.
            if str(file) in maps.read_text():
                return int(maps.parent.name)


@pytest.fixture
def waiting_lookup():
    """A lookup that has started its worker and waits for addresses, and that worker's id."""
    command = [PROGRAM, "lookup", elf("a.so"), "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        worker = wait_for(lambda: process_that_maps(Path("a.so").absolute()))
        yield process, worker
        process.kill()


def test_the_worker_dies_with_its_host(waiting_lookup):
    process, worker = waiting_lookup
    process.kill()
    wait_for(lambda: has_ended(worker))


def test_a_new_worker_takes_over_even_if_the_file_is_gone(waiting_lookup):
    process, worker = waiting_lookup
    address = native.symbols("a.so")["hidden"][0]
    os.remove("a.so")
    os.kill(worker, 9)
    assert b'"hidden"' in process.communicate(f"{address:x}".encode())[0]


@pytest.mark.parametrize(
    "build",
    [
        lambda: elf("a.so"),
        lambda: Path(f"{dsym(macho('a'))}.dSYM/Contents/Resources/DWARF/a"),
        lambda: dll("a.dll"),
        lambda: dll("a.dll").with_suffix(".pdb"),
    ],
    ids=["elf", "dsym", "pe", "pdb"],
)
def test_damaged_files_give_an_answer_or_an_error(symbolicate, build):
    whole = build().read_bytes()
    used = [i for i, byte in enumerate(whole) if byte]
    chance = random.Random(1)
    os.mkdir("damaged")
    for case in range(24):
        data = bytearray(whole if case > 3 else whole[: chance.randrange(len(whole))])
        for place in chance.sample(used, 8 * (case > 3)):
            data[place] = chance.randrange(256)
        Path(f"damaged/{case}").write_bytes(data)
    files = sorted(Path("damaged").iterdir())
    result = symbolicate("dump-syms", *files, "--store", "store", "--worker-timeout", 1, code=1)
    failed = [line for line in result.err.splitlines() if "error: damaged/" in line]
    assert len(failed) + len(result.out.splitlines()) == len(files)
