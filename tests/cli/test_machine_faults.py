"""A fault of this machine gives exit code 1 and its remedy. It is never blamed on the data."""

import gzip
import json
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support import native
from support.native import elf, library
from support.paths import BUILD, PROGRAM, SANITIZED
from support.raw import ID, profile, sym, write, write_zip
from support.reports import REPORTS
from support.servers import Mock

WORKER = Path("libexec/symbolicate/symbolicate-worker")
BLAME = ("corrupt", "damaged", "missing", "crashed", "unreachable", "unknown encoding")
FOLDED = ["-f", "folded", "-o", "-"]

pytestmark = pytest.mark.skipif(SANITIZED, reason="a sanitizer needs what these tests take away")


def zipped():
    symbols = write_zip("s.zip", {f"libt.so/{ID}/libt.so.sym": sym()})
    return [write_zip("in.zip", {"a.json": profile()}), "-s", symbols, *FOLDED], "caller;leaf"


def stored():
    write(f"store/libt.so/{ID}/libt.so.sym.gz", gzip.compress(sym().encode()))
    write("in/deep/a.json", profile())
    return ["in", "-s", "store", *FOLDED], "caller;leaf"


def binary():
    file = elf("liba.so")
    native.profile_of("a.json", (library(file), native.symbols(file)["hidden"][0]))
    return ["a.json", "-s", file, *FOLDED], "hidden"


def top():
    return ["top", *zipped()[0][:3]], "leaf"


def dump():
    return ["dump-syms", elf("liba.so")], "hidden"


def lookup():
    return ["lookup", f"libt.so/{ID}", "2000", *stored()[0][1:3]], "leaf"


def code_page():
    text = (REPORTS / "startup.csv").read_bytes().replace(b"prefs.js", b"pr\xe9fs.js")
    return ["io", write("dump.csv", text)], "préfs.js"


def run(arguments, program=PROGRAM, **options):
    return subprocess.run([program, *arguments], capture_output=True, text=True, **options)


def limit(which, value):
    return lambda: resource.setrlimit(which, (value, value))


def assert_machine_fault(result, *words):
    assert result.returncode == 1, result.stderr
    assert all(word in result.stderr for word in words), result.stderr
    assert not any(word in result.stderr for word in BLAME), result.stderr


def raise_until_it_works(attempt, values, name, *words):
    """Every run is right or names the limit; the first fails, and a later one is right."""
    for value in values:
        result = attempt(value)
        if result.returncode == 0:
            assert name in result.stdout and value != values[0], (value, result.stderr)
            return
        assert_machine_fault(result, *words)
    pytest.fail("no limit was enough")


@pytest.mark.parametrize("case", [zipped, stored, binary, top, dump, lookup, code_page])
def test_too_few_descriptors(case):
    arguments, name = case()

    def attempt(count):
        return run(arguments, preexec_fn=limit(resource.RLIMIT_NOFILE, count))

    raise_until_it_works(attempt, range(4, 32), name, "Too many open files", "ulimit -n")


def test_too_few_descriptors_to_reach_a_server():
    with Mock(lambda exchange: exchange.reply(200, sym())) as server:
        arguments = [write("a.json", profile()), "-s", server.url, "--no-cache", *FOLDED]

        def attempt(count):
            return run(arguments, preexec_fn=limit(resource.RLIMIT_NOFILE, count))

        raise_until_it_works(attempt, range(4, 32), "caller;leaf", "Too many open files")


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes a user who has no other processes")
def test_too_few_processes(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        monkeypatch.setenv("TMPDIR", folder)
        WORKER.parent.mkdir(parents=True)
        shutil.copy(BUILD / WORKER, WORKER)
        program = shutil.copy(PROGRAM, folder)
        arguments, name = binary()

        def attempt(count):
            few = limit(resource.RLIMIT_NPROC, count)
            return run(arguments, program, user=100_000 + os.getpid(), preexec_fn=few)

        raise_until_it_works(attempt, range(1, 12), name, "ulimit -u")


@pytest.mark.parametrize("case", [zipped, stored, top, lookup])
def test_a_temporary_directory_that_is_not_there(case, monkeypatch):
    arguments, _ = case()
    monkeypatch.setenv("TMPDIR", "absent")
    assert_machine_fault(run(arguments), "absent", "set TMP")
    assert not os.path.exists("absent")


def on_a_disk(options, arguments):
    """Runs with disk/ on a file system of its own, which is full."""
    os.mkdir("disk")
    script = f'mount -t tmpfs -o {options} none disk || exit 99; yes >disk/filler; exec "$@"'
    result = run(["-rm", "sh", "-c", script, "-", PROGRAM, *arguments], "unshare")
    if result.returncode == 99 or result.stderr.startswith("unshare:"):
        pytest.skip("cannot mount a small file system")
    result.stderr = result.stderr.partition("\n")[2]  # The first line is about the filler.
    return result


@pytest.mark.parametrize("options, cause", [("size=4k", "No space left"), ("ro", "Read-only")])
def test_a_temporary_directory_that_cannot_be_written(options, cause, monkeypatch):
    arguments, _ = zipped()
    monkeypatch.setenv("TMPDIR", "disk")
    assert_machine_fault(on_a_disk(options, arguments), "directory disk", cause, "set TMPDIR")


@pytest.mark.parametrize("output", ["disk/out", "disk/out.zip", "disk/out.json", "disk/out.html"])
def test_a_full_disk_names_the_output(output):
    result = on_a_disk("size=4k", [*zipped()[0][:3], "-o", output])
    assert_machine_fault(result, output, "No space left on device; free some space")


@pytest.mark.parametrize(
    "script, mode, remedy",
    [
        (None, 0, "is not installed"),
        ("exit 0", 0o644, "Permission denied"),
        ("exit 127", 0o755, "did not start (exit code 127)"),
        ("kill -SEGV $$", 0o755, "did not start (Segmentation fault)"),
        (f'exec "{BUILD / WORKER}" --release=0', 0o755, "another release"),
        ("exec sleep 600", 0o755, "does not answer"),
    ],
    ids=["absent", "no-permission", "no-library", "crashes", "other-release", "hangs"],
)
def test_a_worker_that_cannot_start(script, mode, remedy):
    arguments, _ = binary()
    Path("prefix/bin").mkdir(parents=True)
    if script:
        write("prefix" / WORKER, f"#!/bin/sh\n{script}\n").chmod(mode)
    flags = ["--worker-timeout", "1" if "sleep" in str(script) else "120", "--report", "r.json"]
    result = run([*arguments, *flags], shutil.copy(PROGRAM, "prefix/bin"))
    assert_machine_fault(result, WORKER.name, remedy)
    assert json.loads(Path("r.json").read_text())["profiles"][0]["status"] == "failed"
