"""The manual's commands run, its links lead somewhere, and it has every flag."""

import os
import re
import shutil
import subprocess

import pytest

from support.paths import PROGRAM, ROOT, TESTDATA

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@every_page
def test_the_commands_run(page):
    """Those in `sh` blocks. What needs another system or a real server is in `text` blocks."""
    shutil.copytree(TESTDATA, "testdata")
    os.symlink(PROGRAM.parent, "build")
    environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S):
        command = ["bash", "-euo", "pipefail", "-c", block]
        result = subprocess.run(command, env=environment, capture_output=True, timeout=120)
        assert result.returncode == 0, (block, result.stderr)


@every_page
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_front_page_lists_every_page():
    front = (DOCS / "README.md").read_text()
    names = [page.relative_to(DOCS).as_posix() for page in PAGES if page.name != "README.md"]
    assert [name for name in names if f"({name})" not in front] == []


def test_every_flag_is_described(symbolicate):
    commands = re.findall(r"^  ([a-z][a-z-]+) +[A-Z]", symbolicate("--help").out, re.M)
    assert {"run", "diff", "serve"} < set(commands)
    helps = "".join(symbolicate(command, "--help").out for command in commands)
    flags = r"--[a-z][a-z-]+"
    manual = set(re.findall(flags, "".join(page.read_text() for page in PAGES)))
    assert set(re.findall(flags, helps)) - manual == set()
