"""Fixtures for the tests that run the program as its users do."""

import os
import subprocess
from pathlib import Path

import pytest

from support.paths import PROGRAM

pytest_plugins = ["support.emulation", "support.installed"]


def pytest_make_parametrize_id(val, argname):
    """Bytes make no name: packed ones hold the time, and parallel runners must agree on names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def isolated(tmp_path, tmp_path_factory, monkeypatch):
    """Each test has its own working, temporary and cache directories, and no proxy."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name == "DEBUGINFOD_URLS":
            monkeypatch.delenv(name)


@pytest.fixture
def symbolicate():
    """Runs the program and checks its exit code."""

    def run(*arguments, code=0, stdin=b"", timeout=300, **options):
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            timeout=timeout,
            **options,
        )
        result.out = result.stdout.decode(errors="replace")
        result.err = result.stderr.decode(errors="replace")
        assert "Sanitizer" not in result.err and "runtime error:" not in result.err, result.err
        assert result.returncode == code, result.err
        return result

    return run


@pytest.fixture
def conformance():
    """The folder of the public conformance data."""
    folder = os.environ.get("SYMBOLICATE_CONFORMANCE_DIR", "")
    if not os.path.isdir(folder):
        pytest.skip("SYMBOLICATE_CONFORMANCE_DIR does not name the conformance data")
    return Path(folder)
