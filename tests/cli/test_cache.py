"""The cache of downloads: what it serves, what it removes, and faults around it."""

import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

from support.modules import (
    RECORDS,
    files_in,
    profile_of,
    resolve,
    stacks_of,
    store_of,
    store_path,
    sym,
    write_files,
)
from support.paths import PROGRAM
from support.servers import Mock, running, wait_until

CACHE = ("--cache-dir", "cache")
NAMED = {"outer;inner"}
RECEIPT = ".downloaded-from"


def listed(symbolicate):
    return [line.split("\t") for line in symbolicate("cache", "list", *CACHE).out.splitlines()]


def cached_names(symbolicate):
    return [path.split("/")[0] for _, _, path, _ in listed(symbolicate)]


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_path(symbolicate, monkeypatch):
    monkeypatch.setenv("HOME", "/home/someone")
    monkeypatch.setenv("XDG_CACHE_HOME", "/var/tmp/caches")
    assert symbolicate("cache", "path").out == "/var/tmp/caches/symbolicate\n"
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert symbolicate("cache", "path").out == "/home/someone/.cache/symbolicate\n"
    assert symbolicate("cache", "path", *CACHE).out == "cache\n"
    assert "list" in symbolicate("cache", "empty", *CACHE, code=2).err


def test_an_unused_cache_is_neither_made_nor_mentioned(symbolicate):
    assert resolve(symbolicate, *CACHE).tried == []
    with Mock(files=store_of("libt.so")) as store:
        assert resolve(symbolicate, "-s", store.url, "--no-cache", *CACHE).stacks == NAMED
    assert listed(symbolicate) == []
    symbolicate("cache", "clear", *CACHE)
    assert not Path("cache").exists() and os.listdir(os.environ["TMPDIR"]) == []


def test_it_serves_later_runs_and_is_a_store(symbolicate):
    with Mock(files=store_of("libt.so", "late.so")) as store:
        for flags in (["-s", store.url], ["-s", store.url], ["-s", store.url, "--offline"], []):
            assert resolve(symbolicate, *flags, *CACHE).stacks == NAMED
        everything = ["-s", store.url, "-s", store.url + "/s.zip", "--server", store.url]
        offline = resolve(symbolicate, *everything, "--offline", *CACHE, modules=["late.so"])
    assert offline.status == "missing" and "--offline" in offline.tried[0]
    assert len(store.seen) == 1
    assert resolve(symbolicate, "--no-cache", *CACHE).status == "missing"
    assert resolve(symbolicate, "-s", "cache").stacks == NAMED
    [(size, _, path, source)] = listed(symbolicate)
    assert (int(size), path, source) == (len(sym()), store_path(), store.url)


def test_the_layout_of_the_first_release_is_read(symbolicate):
    entry = "libt.so/0123456789ABCDEF0123456789ABCDEF0/libt.so.sym"
    write_files("cache", {entry: sym(), entry + ".downloaded-from": b"http://store.invalid\n"})
    os.utime(Path("cache", entry + RECEIPT), (86400, 86400))
    assert listed(symbolicate) == [
        [str(len(sym())), "1970-01-02T00:00:00Z", entry, "http://store.invalid"]
    ]
    assert resolve(symbolicate, "--offline", *CACHE).stacks == NAMED


def test_bare_symbols_are_not_fetched_twice_and_hide_no_better_ones(symbolicate):
    with (
        Mock(files=store_of("libt.so", records="PUBLIC 1000 0 exported\n")) as bare,
        Mock(files=store_of("libt.so")) as full,
    ):
        for _ in range(2):
            assert resolve(symbolicate, "-s", bare.url).stacks == {"exported"}
        assert resolve(symbolicate, "-s", bare.url, "-s", full.url).stacks == NAMED
        assert len(bare.seen) == 1
    assert resolve(symbolicate, "--offline").stacks == NAMED


def test_a_damaged_entry_is_replaced(symbolicate):
    with Mock(files=store_of("libt.so")) as store:
        resolve(symbolicate, "-s", store.url, *CACHE)
        Path("cache", store_path()).write_bytes(bytes(100))
        assert resolve(symbolicate, "-s", store.url, *CACHE).stacks == NAMED
    assert Path("cache", store_path()).read_bytes() == sym()


def test_the_least_recently_used_goes_first(symbolicate):
    size = len(sym("a.so"))
    with Mock(files=store_of("a.so", "b.so", "c.so", "d.so")) as store:
        flags = ["-s", store.url, *CACHE, "--max-cache", 3 * size]
        resolve(symbolicate, *flags, modules=["a.so", "b.so", "c.so"])
        for name, seconds in (("a.so", 300), ("b.so", 200), ("c.so", 100)):
            age(Path("cache", store_path(name) + RECEIPT), seconds)
        resolve(symbolicate, *flags, modules=["a.so"])
        resolve(symbolicate, *flags, modules=["d.so"])
        assert cached_names(symbolicate) == ["d.so", "a.so", "c.so"]
        symbolicate("cache", "prune", *CACHE, "--max-cache", size)
        assert os.listdir("cache") == ["d.so"]

        too_small = ["-s", store.url, *CACHE, "--max-cache", size - 1]
        result = resolve(symbolicate, *too_small, modules=["b.so"])
    assert (result.stacks, result.warnings) == (NAMED, ["not-cached"])
    assert cached_names(symbolicate) == ["d.so"]


def test_only_what_it_downloaded_is_removed_or_replaced(symbolicate):
    theirs = store_of("own.so", records="PUBLIC 1000 0 exported\n") | {
        "notes.txt": b"mine",
        store_path() + "index": b"another tool's",
    }
    write_files("cache", theirs)
    outside = write_files("outside", {"id/x.sym": b"far", "id/x.sym" + RECEIPT: b""})
    Path("cache/link").symlink_to(outside.resolve())
    with Mock(files=store_of("libt.so", "own.so")) as store:
        result = resolve(symbolicate, "-s", store.url, *CACHE, modules=["libt.so", "own.so"])
    assert result.stacks == NAMED and cached_names(symbolicate) == ["libt.so"]
    assert "removed 1 file," in symbolicate("cache", "clear", *CACHE).err
    assert {name: Path("cache", name).read_bytes() for name in files_in("cache")} == theirs
    assert len(files_in("outside")) == 2


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_download_under_way_is_seen_by_no_one(symbolicate, ending):
    def stall(exchange):
        exchange.reply(200, sym()[: sym().index(b"FUNC 2000")], length=len(sym()))
        exchange.server.closing.wait()

    def partial_files():
        return [path for path in Path("cache").glob(".symbolicate-*/*") if path.stat().st_size]

    Path("stalled.json").write_bytes(profile_of(["libt.so"]))
    with Mock(stall) as store:
        with running(PROGRAM, "stalled.json", "-o", "out/", "-s", store.url, *CACHE) as stalled:
            wait_until(partial_files)
            assert resolve(symbolicate, "--offline", *CACHE).status == "missing"
            symbolicate("cache", "clear", *CACHE)
            assert partial_files()
            stalled.send_signal(ending)
            stalled.wait()
    assert bool(partial_files()) == (ending == signal.SIGKILL) and listed(symbolicate) == []
    for path in Path("cache").rglob("*"):
        age(path, 2 * 3600)
    symbolicate("cache", "prune", *CACHE)
    assert os.listdir("cache") == []


def run_with_mount(mount, *arguments):
    """Runs the program after a `mount` that only it sees. Modes would not bind root."""
    namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*namespace, mount], capture_output=True).returncode != 0:
        pytest.skip("this system allows no private mounts")
    command = [*namespace, mount + ' && exec "$@"', "sh", PROGRAM, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


READ_ONLY = "mount --bind cache cache && mount -o remount,bind,ro cache"


@pytest.mark.parametrize(
    "mount, cause, downloads",
    [(READ_ONLY, "Read-only", 1), ("mount -t tmpfs -o size=64k none cache", "No space", 3)],
)
def test_a_cache_that_cannot_be_written_costs_no_name(symbolicate, mount, cause, downloads):
    large = RECORDS + "STACK CFI INIT 1000 10 .cfa: $rsp\n" * 10000
    Path("two.json").write_bytes(profile_of(["libt.so", "large.so"]))
    with Mock(files=store_of("libt.so") | store_of("large.so", records=large)) as store:
        resolve(symbolicate, "-s", store.url, *CACHE)
        store.seen.clear()
        flags = ["-s", store.url, *CACHE, "-f", "folded", "-o", "-", "--report", "two-report.json"]
        result = run_with_mount(mount, "two.json", *flags)
    assert result.returncode == 0 and stacks_of(result.stdout) == NAMED
    assert cause in Path("two-report.json").read_text()
    assert downloads <= len(store.seen) <= downloads + 1
    assert cached_names(symbolicate) == ["libt.so"] and os.listdir(os.environ["TMPDIR"]) == []


def test_a_read_only_cache_is_not_claimed_to_be_cleared(symbolicate):
    write_files("cache", {store_path(): sym(), store_path() + RECEIPT: b""})
    result = run_with_mount(READ_ONLY, "cache", "clear", *CACHE)
    assert result.returncode == 1 and "Read-only" in result.stderr


def test_a_file_in_the_place_of_the_cache(symbolicate):
    Path("cache").write_text("mine")
    with Mock(files=store_of("libt.so")) as store:
        result = resolve(symbolicate, "-s", store.url, *CACHE)
    assert (result.stacks, result.warnings) == (NAMED, ["not-cached"])
    assert Path("cache").read_text() == "mine"


@pytest.mark.parametrize("room", [100, 3], ids=["roomy", "evicting"])
def test_eight_processes_share_one_cache(symbolicate, room):
    names = [f"lib{number:02}.so" for number in range(24)]
    files = store_of(*names)
    limit = room * len(sym(names[0]))
    Path("p.json").write_bytes(profile_of(names, [0x1004, 0x2004]))
    start = threading.Barrier(8, timeout=60)

    def answer(exchange):
        """In two parts, so that there are partial files to be tripped over."""
        if names[0] in exchange.path and exchange.server.is_first_round:
            start.wait()
        body = files[exchange.path[1:]]
        exchange.reply(200, body[:100], length=len(body))
        time.sleep(0.005)
        exchange.wfile.write(body[100:])

    with Mock(answer) as store:
        flags = ["-s", store.url, *CACHE, "--max-cache", str(limit), "--no-system"]
        command = [PROGRAM, "p.json", "-f", "folded", "-o", "-", *flags]
        for store.is_first_round in (True, False):
            runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(8)]
            for run in runs:
                assert stacks_of(run.communicate()[0]) == {"outer;inner", "second"}
                assert run.returncode == 0
    kept = [name for name in files_in("cache") if not name.endswith(RECEIPT)]
    assert all(Path("cache", name).read_bytes() == files[name] for name in kept)
    assert sorted(path for _, _, path, _ in listed(symbolicate)) == kept
    assert len(kept) == len(names) if room > len(names) else len(kept) <= room
