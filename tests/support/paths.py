"""Where the tests find the project and the build under test."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
BUILD = Path(os.environ.get("SYMBOLICATE_BUILD_DIR", ROOT / "build")).resolve()
PROGRAM = BUILD / "symbolicate"
SANITIZED = BUILD.name in ("asan", "tsan")
