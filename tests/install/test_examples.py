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

from support.paths import BUILD, ROOT, TESTDATA
from support.sources import sym, write

UNISOLATED = dict(os.environ)  # In which ccache finds its cache.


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


def test_the_cpp_harness_from_a_git_url(examples):
    if not (ROOT / ".git").exists():
        pytest.skip("the project is not a git checkout")
    commit = check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
    # With the main build's flags and relative paths, ccache has every object already.
    cache = (BUILD / "CMakeCache.txt").read_text()
    same = r"^(?:CMAKE_BUILD_TYPE|CMAKE_CXX_FLAGS\w*|CMAKE_CXX_COMPILER|SYMBOLICATE_WERROR):.*"
    flags = [f"-D{line}" for line in re.findall(same, cache, re.MULTILINE)]
    flags += [f"-DSYMBOLICATE_GIT_URL={ROOT.as_uri()}", f"-DSYMBOLICATE_GIT_TAG={commit}"]
    flags += ["-GUnix Makefiles", "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"]
    check_call(["cmake", "-S", examples / "cpp", "-B", "b", *flags])
    fetched = Path("b/_deps").resolve()
    (fetched / "symbolicate-build").rename(fetched / "symbolicate-src/build")
    (fetched / "symbolicate-build").symlink_to("symbolicate-src/build")

    build = ["cmake", "--build", "b", "--target", "harness", "--parallel", str(os.cpu_count())]
    check_call(build, env={**UNISOLATED, "CCACHE_BASEDIR": str(fetched), "CCACHE_NOHASHDIR": "1"})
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
