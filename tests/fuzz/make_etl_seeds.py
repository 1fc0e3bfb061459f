"""Writes the constructed traces in testdata/: the fuzzer's seeds, and the manual's example.

usage, from tests/: python3 -m fuzz.make_etl_seeds
"""

from support.etl import END, KERNEL, Field, app, narrow, pack, wide
from support.paths import TESTDATA


def everything(pointer):
    kernel = KERNEL if pointer == 8 else 0x82000000
    trace = app(pointer=pointer).switch(1, 0, 11).sampled(1.5, 41, 11, kernel + 1, kernel + 9)
    trace.key(2, 41, 11, 7).definition(3, 7, [0x401050, 0x401010]).switch(3, 11, 0)
    trace.cpu = 1
    trace.process(1, 42, "b.exe").thread(1, 42, 12, name="Pool").image(1, 42, 0x10000, "b.exe")
    trace.jit(1, 42, 0x900000, 64, "Ion: f (a.js:1:2)").sampled(2, 42, 12, 0x900010, 0x10010)
    fields = [Field("text", b"\x01", wide("é")), Field("list", b"\x46", pack("3H", 2, 7, 8)),
              Field("points", b"\xd8\x01x\0\x04", b"\2\0\5\6")]
    trace.logged(3, 42, 12, "Event", fields, opcode=1)
    trace.firefox(42, 12, "Text", 3, 4, 1, [Field("MarkerName", b"\x02", narrow("Talos"))])
    return trace.image(5, 42, 0x10000, "b.exe", END).thread(5, 42, 12, END)


seeds = TESTDATA / "fuzz" / "seeds" / "profile" / "etl"
seeds.mkdir(exist_ok=True)
for name, pointer, compression in [("plain", 8, 0), ("xpress", 8, 3), ("lznt1-32", 4, 2)]:
    content = everything(pointer).file(size=1024, compression=compression)
    (seeds / f"{name}.etl").write_bytes(content)

example = app().thread_name(1, 41, 11, "Main").logged(2.5, 41, 11, "LoadStart")
for time in range(1, 11):
    stack = [0x401090, 0x401050, 0x401010] if 3 <= time <= 8 else [0x401010]
    example.sampled(time, 41, 11, *stack)
(TESTDATA / "etl").mkdir(exist_ok=True)
example.logged(8.5, 41, 11, "LoadEnd")
(TESTDATA / "etl" / "app.etl").write_bytes(example.file(compression=3))
