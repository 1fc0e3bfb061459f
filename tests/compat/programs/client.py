"""Uses every name and keyword of the Python module of release 1.0.0."""

import json
from pathlib import Path

import symbolicate as api


def raises(kind, step):
    try:
        step()
    except kind:
        return True
    return False


steps = []
urls = dict.fromkeys(["servers", "debuginfod", "symsrv"], ["http://127.0.0.1:1"])
symbolicator = api.Symbolicator(
    symbols=["symbols.zip", Path("t.sym")],
    apks=["app.apk"],
    abi="arm64-v8a",
    system=False,
    sysroot=".",
    ignore_id=False,
    **urls,
    offline=True,
    network_timeout_seconds=30,
    cache=True,
    cache_dir="cache",
    max_cache_bytes=1000,
    jobs=2,
    encoding="cp1252",
    max_unpacked_bytes=10**8,
    worker=None,
    worker_timeout_seconds=120,
    progress=lambda activity, done, total: steps.append((activity, done, total)),
    cancelled=lambda: False,
)
assert api.__version__.startswith("1.") and symbolicator.jobs == 2

report = symbolicator.run(
    inputs=["half.json"],
    output="out/",
    format="folded",
    gzip=False,
    split_pages=False,
    cpu=False,
    measured_only=False,
    between=None,
    thread="main",
    process=None,
    min_coverage=51,
    require_verified=True,
)
assert isinstance(report, api.Report) and steps[-1] == ("profiles", 1, 1)
assert (report.exit_code, report.coverage, report.errors, report.warnings) == (3, 50, [], [])
assert len(report.failed_gates) == 1 and json.loads(report.json)["version"] == 1
(profile,) = report.profiles
assert isinstance(profile, api.ProfileReport) and Path(report.output, profile.outputs[0]).exists()
assert (profile.input, profile.member, profile.error) == ("half.json", None, None)
assert (profile.status, profile.samples) == ("ok", 2)
found = report.modules[1]
assert isinstance(found, api.ModuleReport) and found.debug_id.startswith("1111")
assert (found.name, found.status) == ("libt.so", "resolved")
assert (found.source, found.file, found.warnings) == ("t.sym", "t.sym", [])
assert (found.addresses, found.resolved, found.share, found.unnamed_share) == (1, 1, 50, 0)
assert found.tried[-1] == api.Attempt("t.sym", found.tried[-1].outcome)

outputs = {}
cut = ("cut.txt", b"main;work 3\nmain;wo")
(notice,) = symbolicator.run([cut], on_output=outputs.__setitem__).profiles[0].warnings
assert notice == api.Notice("truncated", notice.message, False)
assert json.loads(outputs["cut.json"])["meta"]["preprocessedProfileVersion"] == 49

with symbolicator.open("libbrowser.so", "D3305EED0123456789ABCDEF012345670") as module:
    (inner, outer), nothing = module.lookup([0x1950, 5])
    assert isinstance(module, api.Module) and module.report().status == "resolved"
assert inner == api.Frame(function="js::gc::Mark(Cell*)", file="inline.h", line=90)
assert tuple(outer) == ("js::gc::Collect()", "browser.cpp", 1001) and nothing == []
module = symbolicator.open_file(path="libpond.so", debug_id="4" * 32 + "0")
assert module.lookup(addresses=[0x1004]) == [[("arm64", "/src/pond.c", 6)]]
module.close()

assert issubclass(api.UsageError, api.Error) and not issubclass(api.Cancelled, api.Error)
assert raises(api.Error, lambda: symbolicator.open(debug_name="libu.so", debug_id="2" * 33))
assert raises(api.UsageError, lambda: symbolicator.run("absent", "out/"))
assert raises(api.Cancelled, lambda: api.Symbolicator(cancelled=lambda: True).run("half.json"))
print("passed")
