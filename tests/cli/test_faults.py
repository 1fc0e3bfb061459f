"""Signals, full disks, closed pipes and memory caps lose nothing, and leave nothing partial."""

import gzip
import json
import os
import random
import resource
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import pytest

from support.paths import EMULATED, PROGRAM, SANITIZED
from support.raw import profile, sym, write, write_zip

SAMPLES = 3_000 if SANITIZED else 30_000


@pytest.fixture
def batch():
    page = json.dumps(profile(*([f"f{n}", 0x2000] for n in range(SAMPLES))))
    write_zip("s.zip", {"libt.so.sym": sym()})
    return [write_zip("in.zip", {f"{n}.json": page for n in range(12)}), "-s", "s.zip", "-q"]


def is_whole(text):
    return json.loads(text)["threads"][0]["samples"]["length"] == SAMPLES


def test_a_kill_leaves_nothing_partial(batch):
    start = time.monotonic()
    subprocess.run([PROGRAM, *batch, "-o", "out.zip"], check=True)
    duration, whole_zip = time.monotonic() - start, Path("out.zip").read_bytes()
    chance = random.Random(7)
    for attempt in range(12):
        run = subprocess.Popen([PROGRAM, *batch, "-o", ["out.zip", f"out{attempt}"][attempt % 2]])
        time.sleep(chance.uniform(0, duration))
        run.kill()
        run.wait()
        assert Path("out.zip").read_bytes() == whole_zip
        assert all(is_whole(path.read_text()) for path in Path(f"out{attempt}").glob("*.json"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_scratch_files(number):
    run = subprocess.Popen(
        [PROGRAM, "-", "-o", "out.zip"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    run.stdin.write(b" " * 1_000_000)  # More than a pipe holds, so it has begun to store it.
    run.stdin.flush()
    assert os.listdir(os.environ["TMPDIR"]) != []
    run.send_signal(number)
    assert run.wait() == (0xC000013A % 256 if EMULATED == "windows" else -number)
    assert os.listdir(os.environ["TMPDIR"]) == os.listdir(".") == []


@pytest.mark.parametrize("output", ["out.zip", "out"])
def test_a_full_disk_keeps_the_earlier_output(batch, output):
    """On a file system of 1 MiB, in a mount namespace of its own."""
    os.mkdir("disk")
    script = (
        "mount -t tmpfs -o size=1m none disk || exit 99; mkdir disk/out; echo old > disk/out.zip;"
        'echo old > disk/out/0.json; head -c 980k /dev/zero > disk/filler; "$@"; code=$?;'
        "cp -r disk after; exit $code"
    )
    command = ["unshare", "-rm", "sh", "-c", script, "-", PROGRAM, *batch, "-o", f"disk/{output}"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode == 99 or result.stderr.startswith("unshare:"):
        pytest.skip("cannot mount a small file system")
    assert result.returncode == 1 and "No space left on device" in result.stderr
    assert sorted(os.listdir("after")) == ["filler", "out", "out.zip"]
    assert os.listdir("after/out") == ["0.json"]
    assert Path("after/out.zip").read_text() == Path("after/out/0.json").read_text() == "old\n"


def test_a_closed_pipe_is_an_error():
    write("p.json", profile(*([f"f{n}"] for n in range(20_000))))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    run = subprocess.Popen([PROGRAM, "p.json", "-o", "-"], **pipes)
    run.stdout.close()
    assert b"standard output: cannot write: Broken pipe" in run.stderr.read()
    assert run.wait() == 1 and os.listdir(os.environ["TMPDIR"]) == []


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a memory cap")
def test_running_out_of_memory_costs_one_profile(symbolicate):
    huge = gzip.compress(b'{"meta":[') + gzip.compress(b"1," * 2**20) * 1000
    write_zip("in.zip", {"a.json": profile(), "huge.json": huge, "c.json": profile()})

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    result = symbolicate("in.zip", "-o", "out.zip", "-j", 2, code=1, preexec_fn=cap)
    assert "in.zip: huge.json: out of memory" in result.err
    assert zipfile.ZipFile("out.zip").namelist() == ["a.json", "c.json"]


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under a memory cap")
@pytest.mark.parametrize("format", ["original", "processed", "jslb"])
def test_merging_many_small_profiles_reserves_little_memory(symbolicate, format):
    count = 3000
    write_zip("one.zip", {"a.json": profile()})
    symbolicate("one.zip", "-o", "one", "--format", format)
    small = next(Path("one").iterdir()).read_bytes()
    write_zip("in.zip", {f"{number}.json": small for number in range(count)})

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))

    symbolicate("merge", "in.zip", "-o", "all.json", "-j", 2, preexec_fn=cap)
    assert len(json.loads(Path("all.json").read_text())["threads"]) == count


def test_a_failed_clean_up_is_a_warning():
    """A directory that nothing can be removed from, by a file system's append-only attribute."""
    os.mkdir("out")
    if subprocess.run("chattr +a out", shell=True, capture_output=True).returncode != 0:
        pytest.skip("cannot make a directory append-only")
    try:
        command = [PROGRAM, write("p.json", profile()), "-o", "out"]
        result = subprocess.run(command, capture_output=True, text=True)
    finally:
        subprocess.run(["chattr", "-a", "out"], check=True)
    assert result.returncode == 0 and "warning: cannot remove" in result.stderr
    assert json.loads(Path("out/p.json").read_text())["threads"]
