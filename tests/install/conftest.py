"""What the tests of the installed project run it on."""

import importlib
import os
import re
import shutil
from pathlib import Path
from subprocess import check_call

import pytest

from support.paths import BUILD, ROOT
from support.sources import android, profile_of, sym, write


@pytest.fixture
def build_files():
    """profiles.zip, whose frames need both the `.sym` file and the native library in symbols/."""
    write("profiles.zip", {"page.json": profile_of(("libt.so", 1), ("libpond.so", 4))})
    write("symbols", {"libt.so.sym": sym("from_sym"), "libpond.so": android("arm64.so")})


@pytest.fixture
def api(installed, build_files, monkeypatch):
    """The Python module."""
    monkeypatch.syspath_prepend(os.environ["PYTHONPATH"])
    return importlib.import_module("symbolicate")


@pytest.fixture(scope="session")
def git_url(tmp_path_factory):
    """A repository whose branch `main` has the project as it is now, committed or not."""
    folder = tmp_path_factory.mktemp("git") / "symbolicate"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".git", "build"))
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in ("init -q -b main", "add .", "commit -q -m All"):
        check_call([*git, *step.split()])
    return folder.as_uri()


@pytest.fixture
def prebuilt_objects(monkeypatch):
    """Flags with which CMake takes the main build's objects, and does all the rest itself."""
    monkeypatch.setenv("SYMBOLICATE_BUILD_DIR", str(BUILD))
    cache = (BUILD / "CMakeCache.txt").read_text()
    same = re.findall(r"^(?:CMAKE_CXX_COMPILER|SYMBOLICATE_WHOLE_LAYERS):.*", cache, re.M)
    launcher = f"CMAKE_CXX_COMPILER_LAUNCHER={Path(__file__).with_name('prebuilt.sh')}"
    return [f"-D{setting}" for setting in [*same, launcher]]
