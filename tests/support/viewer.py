"""The Firefox Profiler's own code, through its command line."""

import contextlib
import json
import os
import shutil
import subprocess

import pytest

from support.servers import wait_until

# A closed local port, so that nothing is ever asked of Mozilla's server.
NO_SERVER = "http://127.0.0.1:3999"


def profiler_cli(*arguments):
    command = ["profiler-cli", *map(str, arguments), "--session", "test"]
    own_sessions = os.environ | {"PROFILER_CLI_SESSION_DIR": os.environ["TMPDIR"]}
    return subprocess.run(command, capture_output=True, text=True, env=own_sessions)


def ask(*query):
    result = profiler_cli(*query, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def functions(thread):
    """Of the loaded profile's nth thread."""
    query = ["--thread", f"t-{thread}", "--limit", 0, "--include-idle"]
    return ask("thread", "functions", *query)["functions"]


@contextlib.contextmanager
def loaded(location, symbol_server=NO_SERVER):
    if not shutil.which("profiler-cli"):
        pytest.skip("profiler-cli is not on PATH")
    try:
        result = profiler_cli("load", location, "--symbol-server", symbol_server)
        # It gives its daemon half a second to start, and on a busy machine that takes longer.
        assert result.returncode == 0 or "still starting" in result.stderr, result.stderr
        wait_until(lambda: profiler_cli("thread", "list").returncode == 0)
        yield
    finally:
        profiler_cli("stop")
