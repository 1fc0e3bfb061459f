"""100,000 lookups in a Breakpad file, cold, beside one request of as many to samply."""

import json

from bench import server
from bench.harness import PROGRAM, WORK, Command, Table, check, measure, require_program
from bench.workloads import workload


def run(table: Table) -> None:
    require_program("samply")
    for name in ("zip", "xl"):
        folder = workload(name)
        store, listing, answers = folder / "symbols", folder / "addresses.txt", WORK / "answers"
        (sym,) = store.glob("*/*/*.sym")
        work = f"100,000 lookups in a .sym of {sym.stat().st_size / 1e6:.0f} MB"

        addresses = [int(word, 16) for word in listing.read_text().split()]
        peer, reply = server.one_request(server.samply, store, server.request(store, addresses))
        table.add(work, "samply", peer)

        lookup: Command = [PROGRAM, "lookup", sym, "--json"]
        ours = measure(lookup, stdin=listing, stdout=answers)
        with answers.open() as lines:
            outermost = [json.loads(line)["frames"][-1]["function"] for line in lines]
        expected = [frame["function"] for frame in server.frames_of(reply)]
        check(outermost == expected, "samply's functions differ from ours")
        speed, memory = peer.seconds / ours.seconds, ours.mebibytes / peer.mebibytes
        table.add(work, "symbolicate", ours, f"{speed:.1f} x as fast, in {memory:.2f} x the memory")
