"""pip builds and installs the project from git, with no download."""

import shlex
import sys
from pathlib import Path
from subprocess import check_call, check_output

import pytest

from support.paths import ROOT, SANITIZED


@pytest.mark.skipif(SANITIZED, reason="only the release build is installed")
def test_pip_install_from_a_git_url(git_url, prebuilt_objects, build_files, monkeypatch):
    monkeypatch.setenv("CMAKE_ARGS", shlex.join(prebuilt_objects))
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-cache-dir"]
    check_call([*pip, "--target", "site", f"git+{git_url}@main"])
    monkeypatch.setenv("PYTHONPATH", str(Path("site").resolve()))
    assert b"arm64" in check_output("site/bin/symbolicate lookup symbols/libpond.so 1004".split())
    harness = ROOT / "examples/python/harness.py"
    assert b"100%" in check_output([sys.executable, harness, "profiles.zip", "symbols", "out/"])
