"""The examples and the manual's programs, built and run outside the checkout."""

import json
import os
import re
import shutil
import sys
import zipfile
from pathlib import Path
from subprocess import check_call, check_output, run

import pytest

from support import raw
from support.paths import ROOT, TESTDATA
from support.sources import sym, write


@pytest.fixture
def examples(installed, build_files):
    return shutil.copytree(installed / "share/doc/symbolicate/examples", Path("examples").resolve())


def check_harness(*command):
    printed = check_output([*command, "profiles.zip", "symbols", "out.folded"], text=True)
    assert "libpond.so: resolved" in printed and "100% of frames" in printed
    assert sorted(re.findall(r";(\w+) 1", Path("out.folded").read_text())) == ["arm64", "from_sym"]

    stale = write("stale", {"libt.so.sym": sym("stale", 2)})
    assert run([*command, "profiles.zip", stale, "out.folded"]).returncode == 3
    assert run([*command, "profiles.zip", "absent", "out.folded"]).returncode == 2


def test_the_cpp_harness_against_the_installed_package(examples, installed):
    check_call(["cmake", "-S", examples / "cpp", "-B", "b", f"-DCMAKE_PREFIX_PATH={installed}"])
    check_call(["cmake", "--build", "b"])
    check_harness("b/harness")


def test_the_cpp_harness_from_a_git_url(examples, git_url, prebuilt_objects):
    flags = [f"-DSYMBOLICATE_GIT_URL={git_url}", "-DSYMBOLICATE_GIT_TAG=main", *prebuilt_objects]
    check_call(["cmake", "-S", examples / "cpp", "-B", "b", "-GUnix Makefiles", *flags])
    check_call(["cmake", "--build", "b", "--target", "harness"])
    check_harness("b/harness")


def test_the_python_harness(examples):
    check_harness(sys.executable, "-S", examples / "python/harness.py")


def push(name, build, leaf_samples):
    """One push's raw profiles and symbols. Only the page `table` has `leaf_samples`."""
    profiles = {}
    for page, count in ("table", leaf_samples), ("text", 100):
        for cycle in range(4):
            samples = [[0x1001, 0x2001]] * (count + cycle) + [[0x1001, 0x1011]] * 100
            marks = [(f'Start of test "{page}"', 0), (f'End of test "{page}"', len(samples))]
            thread = raw.thread(samples, [(text, time, 0, 0, None) for text, time in marks])
            profiles[f"{page}/cycle_{cycle}.json"] = raw.process(thread, libs=[raw.lib(id=build)])
    symbols = {f"libt.so/{build}/libt.so.sym": raw.sym(id=build)}
    return raw.write_zip(f"{name}.zip", profiles), raw.write_zip(f"{name}-symbols.zip", symbols)


def test_the_page_load_job(examples):
    def job(*arguments):
        command = [sys.executable, "-S", examples / "python/page_load_job.py", *arguments]
        result = run(command, capture_output=True, text=True)
        assert result.stderr == ""
        return result.returncode, result.stdout

    assert job(*push("first", raw.ID, 100), "first") == (0, "")
    assert "leaf" in Path("first/comment.md").read_text()
    os.remove("first-symbols.zip")
    baseline = ("--baseline", "first/profiles.zip")
    assert job(*push("same", raw.OTHER_ID, 100), "same", *baseline) == (0, "")

    profiles, symbols = push("slow", raw.OTHER_ID, 200)
    code, printed = job(profiles, symbols, "slow", *baseline)
    assert code == 1 and printed.startswith("table: leaf takes 100 ms more\nTEST-UNEXPECTED-FAIL")
    for artifact in "comment.md", "diff.html", "report.html":
        assert "leaf" in Path("slow", artifact).read_text()
    assert json.loads(Path("slow/report.json").read_text())["coverage"] == 100
    assert len(zipfile.ZipFile("slow/profiles.zip").namelist()) == 8

    code, printed = job(push("stale", raw.ID, 100)[0], symbols, "stale", *baseline)
    assert code == 1 and "libt.so lacks names" in printed and "coverage is 0" in printed


def test_the_ci_step(examples, monkeypatch):
    step = [examples / "ci/symbolicate-step.sh", "profiles.zip", "symbols", "artifacts"]
    monkeypatch.setenv("MIN_COVERAGE", "100")
    check_call(step)
    assert zipfile.ZipFile("artifacts/profiles.zip").namelist() == ["page.json"]
    os.remove("symbols/libpond.so")
    assert run(step).returncode == 3
    assert json.loads(Path("artifacts/report.json").read_text())["coverage"] == 50


@pytest.mark.parametrize(
    "language, compiler",
    [("c", ["gcc", "-std=c99"]), ("cpp", ["g++", "-std=c++20"]), ("python", None)],
)
def test_the_programs_in_the_manual(installed, language, compiler):
    manual = (ROOT / "docs/library.md").read_text()
    Path("testdata").symlink_to(TESTDATA)
    flags = check_output(["pkg-config", "--cflags", "--libs", "symbolicate"], text=True).split()
    flags += ["-Wall", "-Wextra", "-pedantic", "-Werror"]
    flags += [f"-Wl,-rpath,{next(installed.rglob('libsymbolicate.so')).parent}"]
    program_and_output = f"```{language}\n(.*?)```\n(?:\n```text\n(.*?)```)?"
    for program, output in re.findall(program_and_output, manual, re.S):
        source = write(f"main.{language}", program.encode())
        if compiler:
            check_call([*compiler, source, *flags])
        printed = check_output(["./a.out"] if compiler else [sys.executable, source], text=True)
        assert printed == output
    assert list(Path("out").rglob("*.json*"))
