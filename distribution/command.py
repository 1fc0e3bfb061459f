"""The `symbolicate` command of a wheel, which becomes the program inside the package."""

import os
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "symbolicate")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
