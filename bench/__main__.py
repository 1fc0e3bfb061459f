"""Runs the named suites, or all. A suite is a module of this package with a `run(table)`."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path

from bench.harness import Skip, Table


def main() -> int:
    modules = {
        module.name: importlib.import_module(f"bench.{module.name}")
        for module in pkgutil.iter_modules([str(Path(__file__).parent)])
        if module.name != "__main__"
    }
    suites = {name: module for name, module in modules.items() if hasattr(module, "run")}
    if unknown := set(sys.argv[1:]) - set(suites):
        print(f"unknown: {' '.join(unknown)}; the suites are {' '.join(suites)}", file=sys.stderr)
        return 2
    os.environ.pop("DEBUGINFOD_URLS", None)  # No peer may go to the network.
    table = Table()
    for name in sys.argv[1:] or suites:
        try:
            suites[name].run(table)
        except Skip as reason:
            print(f"Skipped {name}: {reason}", file=sys.stderr)
    print(table.markdown())
    return 0


if __name__ == "__main__":
    sys.exit(main())
