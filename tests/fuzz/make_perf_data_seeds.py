"""Writes the seeds of perf.data and of the files that go with it.

usage, from tests/: python3 -m fuzz.make_perf_data_seeds
"""

from support import perf_data
from support.paths import TESTDATA

SEEDS = TESTDATA / "fuzz" / "seeds"
KERNEL = 0xFFFFFFFF81000000

linux = perf_data.Recording(["cycles:u", "sched:sched_switch"], group=True)
linux.name("app", is_exec=True).map("/app", 0x1000, build_id="ab" * 20).map("//anon", 0x2000)
linux.map("[kernel.kallsyms]_text", KERNEL, offset=KERNEL, pid=-1).fork(8, 7, 1)
linux.sample(2, 0x1004, 0x2004, kernel=[KERNEL], counts=[5, 1]).sample(3, 0x1004, event=1, pid=8)
linux.switch(3, out=True, pid=8).switch(4, out=False, pid=8)
android = perf_data.android_app().sample(1, 0x4000, 0x3000, 0x2000, 0x3000, 0x1000)
message = b"\x0a\x02/a\x10\x02\x18\x10\x22\x07\x08\x10\x10\x04\x1a\x01f\x32\x02\x08\x01"
android.features[132] = len(message).to_bytes(4, "little") + message
load = perf_data.jit_load(1, "JS:*f a.js:1:2", 0x2000, 1, [(0, "a.js", 3)])

for name, content in {
    "profile/perf_data/file.data": linux.file(),
    "profile/perf_data/pipe.data": linux.pipe(),
    "profile/perf_data/simpleperf.data": android.file(),
    "side/jit-7.dump": perf_data.jitdump(load, perf_data.jit_move(2, 0x2000, 0x2100, 1)),
    "side/perf-7.map": b"2000 10 Ion: f (a.js:1:2)\n0x2008 0x10 py::g:a.py\n",
    "side/marker-7.txt": b"1000000 2500000 step\n",
    "side/kallsyms": f"{KERNEL:x} T _text\n{KERNEL + 0x1000:x} t read\t[ext4]\n".encode(),
}.items():
    (SEEDS / name).parent.mkdir(exist_ok=True)
    recording = linux.file() + b"\nSIDE\n" if name.startswith("side/") else b""
    (SEEDS / name).write_bytes(recording + content)
(SEEDS / "profile/perf_data/zstd.data").unlink(missing_ok=True)
(SEEDS / "profile/perf_data/zstd.data").symlink_to("../../../../perf/zstd.data")
