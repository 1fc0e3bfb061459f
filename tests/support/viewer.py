"""The Firefox Profiler's own code, through its command line."""

import contextlib
import json
import shutil
import subprocess

import pytest

# A closed local port, so that nothing is ever asked of Mozilla's server.
NO_SERVER = "http://127.0.0.1:3999"


def profiler_cli(*arguments):
    return subprocess.run(["profiler-cli", *map(str, arguments)], capture_output=True, text=True)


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
        # Its daemon has half a second to start, and on a busy machine asks to be tried again.
        for _ in range(10):
            result = profiler_cli("load", location, "--symbol-server", symbol_server)
            if "did not become ready" not in result.stderr:
                break
            profiler_cli("stop", "--all")
        assert result.returncode == 0, result.stderr
        yield
    finally:
        profiler_cli("stop", "--all")
