"""Talks to the program a line at a time."""

import contextlib
import select
import subprocess

from support.paths import PROGRAM


@contextlib.contextmanager
def conversation(*arguments):
    """Yields a function that sends one line, and waits for one."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([PROGRAM, *map(str, arguments)], **pipes) as process:

        def ask(line):
            process.stdin.write(line.encode() + b"\n")
            assert select.select([process.stdout], [], [], 120)[0], "no answer"
            return process.stdout.readline().decode().rstrip("\n")

        yield ask
