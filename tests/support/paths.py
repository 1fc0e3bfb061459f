"""Where the tests find the project and the build under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
BUILD = Path(os.environ.get("SYMBOLICATE_BUILD_DIR", ROOT / "build")).resolve()
SANITIZED = BUILD.name in ("asan", "tsan")
# The platform of a build that this machine cannot run by itself, or None.
EMULATED = BUILD.name if BUILD.name in ("windows", "aarch64") else None
PROGRAM = BUILD / "emulated/symbolicate" if EMULATED else BUILD / "symbolicate"
