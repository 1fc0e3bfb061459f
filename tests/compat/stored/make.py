"""Has the program under test write the files in this folder. See ../README.md."""

import os
import shutil
import tempfile
from pathlib import Path

from support import native
from support.paths import PROGRAM, TESTDATA
from support.servers import Mock
from support.sources import android, debug_id, profile_of, sym, write, zip_of

HERE = Path(__file__).resolve().parent
DEMO = TESTDATA / "demo"


def symbolicate(*arguments):
    return native.tool(PROGRAM, *arguments)


def store_outputs():
    symbolicate(DEMO / "profiles.zip", "-s", DEMO / "symbols.zip", "-o", HERE / "named.zip")
    symbolicate(DEMO / "profiles.zip", "--no-system", "-o", HERE / "unnamed.zip")
    os.symlink(TESTDATA / "reports", "reports")
    for name in ("perf.txt", "sample.txt", "xperf.csv"):
        output = HERE / f"{Path(name).stem}.json.gz"
        symbolicate(f"reports/{name}", "-s", "reports/symbols", "--no-system", "-o", output)


def store_dumps():
    source = shutil.copy(native.POND, "pond.c")
    native.elf("libpond.so", "-ffile-compilation-dir=/src", source=source)
    no_paths = ("-ffile-compilation-dir=/src", "-gno-codeview-command-line")
    native.dll("pond.dll", "x86_64", *no_paths, source=source)
    for binary in ("libpond.so", "pond.pdb"):
        symbolicate("dump-syms", binary, "--store", HERE / "dumps")


def store_cache():
    """One file of each kind. The mock is a proxy, so that no port is part of the result."""
    pdb_id = next((HERE / "dumps/pond.pdb").iterdir()).name
    files = {
        f"store/libt.so/{debug_id(1)}/libt.so.sym": sym("from_store"),
        "job/symbols.zip": zip_of({"libu.so.sym": sym("from_zip", 2, "libu.so")}),
        f"debuginfod/buildid/{'4' * 40}/debuginfo": android("arm64.so"),
        f"symsrv/pond.pdb/{pdb_id}/pond.pdb": Path("pond.pdb").read_bytes(),
    }
    write("elf.json", profile_of(("libpond.so", 4), codeId="4" * 40))
    server = "http://symbols.example"
    with Mock(files=files) as proxy:
        os.environ.update(http_proxy=proxy.url, no_proxy="", NO_PROXY="")
        for arguments in (
            ("lookup", f"libt.so/{debug_id(1)}", "1000", "-s", f"{server}/store"),
            ("lookup", f"libu.so/{debug_id(2)}", "1000", "-s", f"{server}/job/symbols.zip"),
            ("lookup", f"pond.pdb/{pdb_id}", "1000", "--symsrv", f"{server}/symsrv"),
            ("elf.json", "-o", "out/", "--debuginfod", f"{server}/debuginfod"),
        ):
            symbolicate(*arguments, "--cache-dir", "cache")
    native.tool("tar", "--owner=0", "--group=0", "-czf", HERE / "cache.tar.gz", "cache")


if __name__ == "__main__":
    shutil.rmtree(HERE / "dumps", ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        store_outputs()
        store_dumps()
        store_cache()
