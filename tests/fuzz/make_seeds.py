"""Writes the seeds that testdata/ has no file for, and links to those that it has.

usage, from tests/: python3 -m fuzz.make_seeds
"""

import gzip
import json
import os
import subprocess
import zipfile

from support import raw
from support.paths import PROGRAM, TESTDATA

SEEDS = TESTDATA / "fuzz" / "seeds"
LINKS = {
    "profile/sample": ["reports/sample.txt"],
    "profile/spindump": ["reports/spindump.txt"],
    "profile/crash": ["reports/crash.txt", "reports/crash.ips"],
    "profile/xctrace": ["reports/instruments.xml"],
    "profile/xperf": ["reports/xperf.csv"],
    "profile/perf": ["reports/perf.txt"],
    "szip": [f"android/{name}.szip" for name in ("armv6.arm", "armv7.thumb", "x86.x86")],
}

markers = [
    ("Note", 1, 2, 1, {"type": "Network", "startTime": 1, "stack": [0x1005]}),
    ("GC", 0, 2, 3, {"type": "GCSlice", "timings": {"times": {"mark": 1.5}}}),
    ("A", 4, 0, 0, {"type": "JS allocation", "size": 16, "className": "A", "stack": [0x1004]}),
]
stacks = [[0x1010, 0x1024], [0x1010], ["f (https://a.example/a.js:1:2)", "g (in libt.so) + 4"]]
child = raw.process(raw.thread(stacks, markers, pid=2), startTime=1100)
child["counters"] = [{"name": "malloc", "samples": raw.table("time count", [[1, 8]])}]
child["pages"] = [{"tabID": 1, "innerWindowID": 2, "url": "u", "embedderInnerWindowID": 0}]
raw.write(SEEDS / "profile/gecko/tables.json", raw.profile([0x1004], children=[child]))

libs = json.dumps([{"start": 0, "end": 0x3000, "name": "/x/libt.so", "breakpadId": raw.ID}])
sample = {"name": "(root)", "frames": [{"location": "0x1010"}], "time": 1, "marker": ["m"]}
old = {"libs": libs, "meta": {"version": 2}, "threads": [{"samples": [sample]}]}
nested = old | {"threads": [*old["threads"], json.dumps(old)]}
wrapper = {"format": "profileJSONWithSymbolicationTable,1", "symbolicationTable": {"0x1010": "f"}}
raw.write(SEEDS / "profile/gecko/objects.json", wrapper | {"profileJSON": nested})
raw.write(SEEDS / "profile/gecko/text.txt", f"m-a\ns-(root)\nl-0x1010\nc-b\nt-1\nr-2\nh-{libs}\n")
raw.write(SEEDS / "profile/folded/stacks.txt", "a;b c;d_[k] 5\na;b c 2.5\n# note\na 1\n")

raw.write(SEEDS / "sym/libt.so.sym", raw.sym(raw.INLINE_RECORDS + "PUBLIC 2000 0 p\nSTACK CFI 1\n"))
job = {"memoryMap": [["libt.so", raw.ID]], "stacks": [[[0, 4100], [-1, 7]]]}
raw.write(SEEDS / "request/v5.json", {"jobs": [job]})
raw.write(SEEDS / "request/v4.json", job | {"version": 4})

(SEEDS / "zip").mkdir(exist_ok=True)
with zipfile.ZipFile(SEEDS / "zip/three.zip", "w") as archive:
    archive.writestr(zipfile.ZipInfo("a/stored"), "stored")
    archive.writestr(zipfile.ZipInfo("deflated"), "deflated" * 9, zipfile.ZIP_DEFLATED)
    archive.writestr(zipfile.ZipInfo("gzipped"), gzip.compress(b"gzipped", mtime=0))

inputs = [SEEDS / "profile/gecko/tables.json", "-s", SEEDS / "sym", "--no-system"]
subprocess.run([PROGRAM, *inputs, "-o", SEEDS / "profile/processed/v49.json"], check=True)

for folder, targets in LINKS.items():
    (SEEDS / folder).mkdir(parents=True, exist_ok=True)
    for target in targets:
        link = SEEDS / folder / os.path.basename(target)
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(TESTDATA / target, link.parent))
