"""Writes the seeds of pprof, the formats before it, Chrome's formats and logs; and the trace
that the guide to Chrome uses.

usage, from tests/: python3 -m fuzz.make_pprof_and_chrome_seeds
"""

import json

from support import chrome, pprof
from support.paths import TESTDATA

MAPS = "1000-2000 r-xp 00001000 fe:00 12 /app\nv=/lib\n2000-3000: $v/libc.so.6 (@1000) abcd\n"
LOG = """#0 0x7f1010 in f(int) (/x/libt.so+0x1010) (BuildId: abcd)
#1 <null> <null> (libt.so+0x1010)
SUMMARY: AddressSanitizer: SEGV (/x/libt.so+0x1010)
#01: ???[/x/libt.so +0x1010]\\n#02: ???[libt.so +0x4]
./libt.so(f+0x1) [0x7f1011]
#01 pc 00001010  /data/base.apk!libt.so (offset 0x8000) (f()+4) (BuildId: abcd)
"""

message = pprof.Builder("samples/count", "cpu/nanoseconds")
program = message.mapping(0x1000, 0x2000, 0, "/app", "ab" * 20)
inlined = message.location(0x1010, program, ("in", "_Z2inv", "a.h", 3), ("out", "", "a.c", 9))
message.sample([inlined, message.location(0x1021, program)], [1, 9], tid="7", size=(8, "bytes"))
message.fields += [(7, message.text("in")), (11, message.value_type("cpu/ms")), (12, 10)]

SEEDS = {
    "profile/pprof/message.pb": message.bytes(strings_first=True),
    "profile/gperftools/cpu": pprof.cpu_profile([(2, [0x1010, 0x2050, 0x1020])], MAPS),
    "profile/gperftools/tcmalloc.heap": "heap profile: 1: 8 [2: 9] @ heap_v2/64\n"
    f"1: 8 [2: 9] @ 0x1010 0x2020\nMAPPED_LIBRARIES:\n{MAPS}",
    "profile/gperftools/jemalloc.heap": "heap_v2/64\n  t*: 1: 8 [0: 0]\n@ 0x1010 0x2020\n"
    f"  t*: 1: 8 [0: 0]\n  t0: 1: 8 [0: 0]\nMAPPED_LIBRARIES:\n{MAPS}",
    "profile/chrome/a.cpuprofile": json.dumps(chrome.cpu_profile(["main;f", "(idle)"])),
    "profile/chrome/trace.json": json.dumps({"traceEvents": chrome.two_pages(2, 2)}),
    "log/frames.txt": LOG,
}
for name, content in SEEDS.items():
    path = TESTDATA / "fuzz" / "seeds" / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())

events = ",\n".join(map(json.dumps, chrome.two_pages()))
(TESTDATA / "chrome" / "trace.json").write_text(f'{{"traceEvents": [\n{events}\n]}}\n')
