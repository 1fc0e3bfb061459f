"""100,000 lookups in a large DWARF file, and its conversion, beside LLVM's tools.

SYMBOLICATE_CEPH_DEBUG names the file; docs/native-symbols.md says how to get it.
"""

import os
from pathlib import Path

from bench import differential
from bench.harness import PROGRAM, WORK, Command, Skip, Table, check, measure, require_program
from bench.workloads import workload


def run(table: Table) -> None:
    file = Path(os.environ.get("SYMBOLICATE_CEPH_DEBUG", ""))
    if not file.is_file():
        raise Skip("SYMBOLICATE_CEPH_DEBUG does not name the debug file of ceph-osd")
    symbolizer, gsymutil = map(require_program, ("llvm-symbolizer-19", "llvm-gsymutil-19"))
    addresses = workload("zip") / "addresses.txt"
    ours, theirs, dumped, sym, gsym = outputs = [
        WORK / f"dwarf.{ending}" for ending in ("ours", "theirs", "dumped", "sym", "gsym")
    ]

    work = "100,000 DWARF lookups"
    peer = measure([symbolizer, f"--obj={file}"], stdin=addresses, repeats=1)
    own = measure([PROGRAM, "lookup", file, "--json"], stdin=addresses, stdout=ours, repeats=3)
    differential.answer(differential.llvm_command(file), addresses, theirs)
    kinds = differential.compare(file, ours, theirs)
    check(set(kinds) <= differential.EXPLAINED, f"differences from llvm-symbolizer: {kinds}")
    table.add(work, "llvm-symbolizer-19", peer)
    table.add(work, "symbolicate", own, f"{peer.seconds / own.seconds:.1f} × faster")

    work = "dump-syms of that file"
    convert: Command = [gsymutil, "--convert", file, "-o", gsym, "--quiet"]
    peer = measure(convert, repeats=1)
    own = measure([PROGRAM, "dump-syms", file, "-o", sym], repeats=3)
    differential.answer([PROGRAM, "lookup", sym, "--json"], addresses, dumped)
    check(differential.agree_but_for_columns(ours, dumped), "lookups in the dump")
    table.add(work, "llvm-gsymutil-19", peer)
    table.add(work, "symbolicate", own, f"{peer.seconds / own.seconds:.1f} × faster")
    for output in outputs:
        output.unlink()
