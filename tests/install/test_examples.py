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
    program = re.search(f"```{language}\n(.*?)```", manual, re.S)[1]
    source = write(f"main.{language}", program.encode())
    Path("testdata").symlink_to(TESTDATA)
    if compiler:
        flags = check_output(["pkg-config", "--cflags", "--libs", "symbolicate"], text=True).split()
        library = next(installed.rglob("libsymbolicate.so")).parent
        strict = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
        check_call([*compiler, *strict, source, *flags, f"-Wl,-rpath,{library}"])
    check_call(["./a.out"] if compiler else [sys.executable, source])
    assert list(Path("out").rglob("*.json*"))
