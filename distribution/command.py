"""The `symbolicate` command of a wheel, which becomes the program inside the package."""

import os
import signal
import subprocess
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "symbolicate")
    if os.name == "nt":  # There `exec` returns at once, and the shell would lose the exit code.
        signal.signal(signal.SIGINT, lambda *_: None)  # The program gets it too, and cleans up.
        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
