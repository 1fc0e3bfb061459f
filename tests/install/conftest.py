"""What the tests of the installed project run it on."""

import pytest

from support.sources import android, profile_of, sym, write


@pytest.fixture
def build_files():
    """profiles.zip, whose frames need both the `.sym` file and the native library in symbols/."""
    write("profiles.zip", {"page.json": profile_of(("libt.so", 1), ("libpond.so", 4))})
    write("symbols", {"libt.so.sym": sym("from_sym"), "libpond.so": android("arm64.so")})
