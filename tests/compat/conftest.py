"""The files that these tests name."""

import shutil

import pytest

from support.paths import TESTDATA
from support.sources import android, profile_of, sym, write


@pytest.fixture(autouse=True)
def inputs(isolated):
    for name in ("demo/profiles.zip", "demo/symbols.zip", "reports/startup.csv"):
        shutil.copy(TESTDATA / name, ".")
    shutil.copy(TESTDATA / "reports/allowlist.json", ".")
    shutil.copy("profiles.zip", "again.zip")
    write("libpond.so", android("arm64.so"))
    write("app.apk", {"lib/arm64-v8a/libpond.so": android("arm64.so")})
    write("t.sym", sym("named"))
    write("half.json", profile_of(("libt.so", 1), ("libu.so", 2)))
    write("no-id.json", profile_of("libt.so"))
    write("empty.json", b"")
    write("nothing-allowed.json", b"{}")
    for side, count in (("fast", 1000), ("slow", 2000)):
        runs = {f"page/cycle_{n}.folded": f"main;work {count + n}\n".encode() for n in range(5)}
        write(side, runs)
