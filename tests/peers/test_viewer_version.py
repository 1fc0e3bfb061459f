"""Fails once the newest Firefox Profiler saves a version that we cannot read."""

import json
import shutil
import subprocess

import pytest

from support import raw, viewer


def test_we_read_every_version_that_the_newest_viewer_knows(symbolicate, monkeypatch, tmp_path):
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    install = ["npm", "install", "--silent", "--global", "--prefix", tmp_path / "newest"]
    subprocess.run([*install, "@firefox-devtools/profiler-cli@latest"], check=True)
    monkeypatch.setenv("PATH", str(tmp_path / "newest" / "bin"), prepend=":")

    future = raw.write("p.json", json.dumps({"meta": {"preprocessedProfileVersion": 9999}}))
    ours = symbolicate(future, code=1).err.split("is newer than ")[1].split(",")[0]
    refusal = viewer.profiler_cli("load", future, "--symbol-server", viewer.NO_SERVER).stderr
    viewer.profiler_cli("stop")
    assert f"version {ours}" in refusal.replace("9999", ""), refusal
