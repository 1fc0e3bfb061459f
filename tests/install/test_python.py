"""The Python module, and through it the C API."""

import ctypes
import dataclasses
import gzip
import multiprocessing
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.paths import ROOT
from support.servers import Mock
from support.sources import debug_id, profile_of, sym, write


def test_the_version_is_the_programs(api, symbolicate):
    assert api.__version__ in symbolicate("--version").out.split()


def test_bytes_in_and_out(api):
    outputs = {}
    inputs = [("good.json", profile_of(("libt.so", 1), ("libu.so", 2))), ("bad.json", b"")]
    symbolicator = api.Symbolicator(symbols=[Path("symbols")], system=False)
    report = symbolicator.run(inputs, on_output=outputs.__setitem__, format="folded")

    assert [b";from_sym 1\n" in content for content in outputs.values()] == [True]
    assert (report.exit_code, report.coverage) == (1, 50)
    assert [profile.status for profile in report.profiles] == ["ok", "failed"]
    assert [module.status for module in report.modules] == ["missing", "resolved"]
    assert report.modules[0].tried[0].source == "symbols"
    assert os.listdir(os.environ["TMPDIR"]) == []


@pytest.mark.parametrize("format", ["processed", "jslb", "pprof", "html"])
def test_on_output_needs_no_disk(api, format, monkeypatch):
    symbolicator = api.Symbolicator(symbols=["symbols/libt.so.sym"], system=False)
    (stored,) = symbolicator.run("profiles.zip", "out/", format=format).profiles[0].outputs
    expected = Path("out", stored).read_bytes()
    monkeypatch.setenv("TMPDIR", "/dev/null/nothing/can/be/made/here")
    plain, packed = {}, {}
    symbolicator.run("profiles.zip", on_output=plain.__setitem__, format=format)
    symbolicator.run("profiles.zip", on_output=packed.__setitem__, format=format, gzip=True)
    assert plain == {stored: expected}
    assert [gzip.decompress(it) for it in packed.values()] == [
        gzip.decompress(expected) if format == "pprof" else expected
    ]


def test_a_module_without_names_has_a_cause_and_a_remedy(api):
    missing, named = api.Symbolicator(symbols=["symbols/libt.so.sym"]).check("profiles.zip").modules
    assert missing.cause and missing.remedy and (named.cause, named.remedy) == (None, None)


def folded_by(symbolicator):
    outputs = {}
    symbolicator.run("profiles.zip", on_output=outputs.__setitem__, format="folded")
    return b"".join(outputs.values())


def bytes_read():
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


@pytest.mark.parametrize("place", ["large", "large.zip"])
def test_a_second_run_indexes_nothing_again_and_yet_sees_a_rebuilt_file(api, place):
    size = 4 << 20
    filler = b"PUBLIC 2000 0 " + os.urandom(size).hex().encode() + b"\n"
    write(place, {"libt.so.sym": sym("first") + filler})
    symbolicator = api.Symbolicator(symbols=[place], system=False)
    for is_indexed in (True, False, False):
        before = bytes_read()
        assert b";first 1\n" in folded_by(symbolicator)
        assert (bytes_read() - before > size / 2) == is_indexed
    write(place, {"libt.so.sym": sym("rebuilt") + filler})
    assert b";rebuilt 1\n" in folded_by(symbolicator)


def test_open_symbols_survive_a_fork_a_pickle_and_a_changed_list(api):
    symbolicator = api.Symbolicator(symbols=["symbols"], system=False)
    named = folded_by(symbolicator)
    assert b";arm64 1\n" in named
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(folded_by, [symbolicator]) == named
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(folded_by(symbolicator) != named)
    )
    child.start()
    child.join()
    assert child.exitcode == 0 and folded_by(symbolicator) == named
    symbolicator.symbols.clear()
    assert b";arm64 1\n" not in folded_by(symbolicator)


def test_without_an_output_the_report_says_where(api):
    assert os.listdir(api.Symbolicator().run("profiles.zip").output) == ["page.json"]


def test_lookups_from_several_threads(api):
    with api.Symbolicator(symbols="symbols").open("libpond.so", debug_id(4)) as module:
        with ThreadPoolExecutor(4) as pool:
            for stacks in pool.map(module.lookup, [[0x1010, 0, 0x1010]] * 8):
                frame = api.Frame("arm64", "/src/pond.c", 6)
                assert stacks == [[frame], [], [frame]]
        assert (module.report().status, module.lookup([])) == ("resolved", [])
    with pytest.raises(api.UsageError, match="closed"):
        module.lookup([0])
    assert api.Symbolicator().open_file("symbols/libt.so.sym").lookup([0x1000]) == [
        [("from_sym", None, None)]
    ]


def test_a_module_of_another_build_is_an_error(api):
    with pytest.raises(api.Error, match=debug_id(1)) as raised:
        api.Symbolicator().open_file("symbols/libt.so.sym", debug_id(2))
    assert not isinstance(raised.value, api.UsageError)


def test_a_module_by_its_build_id_or_its_path(api):
    build_id, path = "4" * 40, Path("symbols/libpond.so").resolve()
    for module in (
        api.Symbolicator(symbols=["symbols"]).open("libpond.so", build_id=build_id),
        api.Symbolicator(symbols=[path]).open(build_id=build_id),
        api.Symbolicator().open(path=path, build_id=build_id),
        api.Symbolicator(sysroot=".").open(path="/symbols/libpond.so", build_id=build_id),
    ):
        assert module.lookup([0x1010])[0][0].function == "arm64"
        assert module.report().status == "resolved"
    assert api.Symbolicator(ignore_id=True).open(path=path).report().status == "unverified"
    with pytest.raises(api.Error, match="no id"):
        api.Symbolicator().open(path=path)
    with pytest.raises(api.Error, match="mismatch"):
        api.Symbolicator().open(path=path, build_id="5" * 40)
    with pytest.raises(api.UsageError, match="a name, an id or a path"):
        api.Symbolicator().open()


def test_an_error_says_who_is_at_fault(api):
    worker = write("broken-worker", b"#!/bin/sh\nexit 1\n")
    worker.chmod(0o755)
    with pytest.raises(api.MachineError):
        api.Symbolicator(worker=worker.resolve()).open_file("symbols/libpond.so")
    with Mock(lambda exchange: exchange.reply(503, Retry_After="0")) as store:
        with pytest.raises(api.NetworkError, match="503"):
            api.Symbolicator(symbols=[store.url]).open("libt.so", debug_id(1))
    with Mock(files={}) as store, pytest.raises(api.Error) as raised:
        api.Symbolicator(symbols=[store.url]).open("libt.so", debug_id(1))
    assert type(raised.value) is api.Error


@pytest.mark.parametrize(
    "options, job, cause",
    [
        ({"symbols": ["absent"]}, {}, "absent"),
        ({"symbols": ["symbols\0x"]}, {}, "NUL"),
        ({"jobs": -1}, {}, "jobs"),
        ({"jobs": 2**32}, {}, "jobs"),
        ({"offline": "no"}, {}, "true or false"),
        ({}, {"format": "gif"}, "gif"),
        ({}, {"min_coverage": 101}, "percentage"),
        ({}, {"colour": "red"}, "no setting called 'colour'"),
        ({}, {"fail_above": 5}, "this command has no setting called 'fail_above'"),
        ({}, {"range": 3 * (1,)}, "not a pair"),
    ],
)
def test_wrong_usage(api, options, job, cause):
    with pytest.raises(api.UsageError, match=cause):
        api.Symbolicator(**options).run("profiles.zip", "out/", **job)


def test_the_c_api_refuses_null_and_unknown_names(api):
    with pytest.raises(api.UsageError, match="null"):
        api._c.call(None, b"run", None, ctypes.c_void_p())
    options = api._c.options_new()
    with pytest.raises(api.UsageError, match="colour"):
        api._c.options_set(options, b"colour", b"red")
    api._c.options_free(options)


def fields_of(header, *structs):
    text = (ROOT / "include/symbolicate" / header).read_text()
    bodies = [re.search(rf"struct {name} {{(.*?)\n}};", text, re.S)[1] for name in structs]
    return set(re.findall(r"^  [^/].*? (\w+)(?:\{\}| = .*?);", "".join(bodies), re.M))


def test_every_setting_of_the_cpp_api_is_there(api):
    options = dataclasses.fields(api.Symbolicator)
    assert {field.name for field in options} == fields_of("options.h", "Options")
    job = dict.fromkeys(["gzip", "split_pages", "cpu", "measured_only", "require_verified"], False)
    job |= dict.fromkeys(["no_inline", "collapse_recursion", "js_only", "no_idle"], False)
    job |= dict.fromkeys(["thread", "process", "focus", "ignore", "hide"], "main")
    job |= {"between": ("a", "b"), "range": (0, 5), "metric": "samples", "min_coverage": 0}
    job |= {"inputs": "profiles.zip", "output": "out/", "on_output": None, "format": "jslb"}
    groups = {"selection", "gates", "source"}
    assert set(job) | groups == fields_of("job.h", "Job", "Selection", "Gates")

    names = {"abi": "x86", "sysroot": "symbols", "cache_dir": "c", "encoding": "utf-8"}
    names |= {"worker": "profiles.zip", "apks": ["profiles.zip"], "offline": True}
    urls = dict.fromkeys(["servers", "debuginfod", "symsrv"], ["http://127.0.0.1:1"])
    numbers = {field.name: 9999 for field in options if field.name.endswith(("bytes", "seconds"))}
    symbolicator = api.Symbolicator(jobs=1, **names, **urls, **numbers)
    report = symbolicator.run(**job)
    assert len(report.profiles) == 1


@pytest.fixture
def batch():
    return write("batch.zip", {f"{n}.json": profile_of(("libpond.so", 4)) for n in range(20)})


def test_progress(api, batch):
    calls = []
    api.Symbolicator(progress=lambda *call: calls.append(call)).run(batch, "out/")
    assert calls[-1] == ("profiles", 20, 20)


@pytest.mark.parametrize("cause", ["cancelled", "exception", "Ctrl-C"])
def test_a_stopped_run_leaves_nothing(api, batch, cause):
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started = threading.Event()

    def progress(_activity, done, _total):
        if done > 0 and not started.is_set():
            started.set()
            if cause == "exception":
                raise ZeroDivisionError
            if cause == "Ctrl-C":
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.1)

    cancelled = started.is_set if cause == "cancelled" else None
    raised = {"cancelled": api.Cancelled, "exception": ZeroDivisionError}
    with pytest.raises(raised.get(cause, KeyboardInterrupt)):
        api.Symbolicator(symbols=["symbols"], progress=progress, cancelled=cancelled).run(
            batch, "out/all.zip"
        )
    assert not list(Path().glob("out/*")) and os.listdir(os.environ["TMPDIR"]) == []


def test_an_unknown_keyword_is_a_type_error(api):
    with pytest.raises(TypeError, match="colour"):
        api.Symbolicator().run("p.json", colour="red")
