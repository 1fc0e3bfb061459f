"""Fixtures for the project as its users get it: installed, away from the checkout."""

import subprocess

import pytest

from support.paths import BUILD, SANITIZED


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed tree that has since been moved."""
    if SANITIZED:
        pytest.skip("only the release build is installed")
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def installed(prefix, monkeypatch):
    """The same, with the search paths that a prefix other than /usr needs."""
    monkeypatch.setenv("PATH", str(prefix / "bin"), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(prefix / "lib/python3/dist-packages"))
    monkeypatch.setenv("PKG_CONFIG_PATH", str(next(prefix.rglob("pkgconfig"))))
    return prefix
