"""Reading pprof, gperftools and jemalloc; and naming the formats that are not read."""

import csv
import json
import math
from pathlib import Path

import pytest

from support import native, pprof


@pytest.fixture
def top(symbolicate):
    def top(*arguments, column="self"):
        rows = json.loads(symbolicate("top", *arguments, "--no-system", "--json").out)["functions"]
        return {it["name"]: it[column] for it in rows if it[column]}

    return top


def report(symbolicate, *arguments, code=0):
    symbolicate(*arguments, "-o", "out", "--no-system", "--report", "report.json", code=code)
    return json.loads(Path("report.json").read_text())


class Server:
    """A stripped library that lld linked, so that its file offsets are not its addresses."""

    START = 0x7F0000001000

    def __init__(self):
        binary = native.elf("build/libpond.so")
        self.build_id = native.build_id(binary)
        headers = native.tool("llvm-readelf-19", "-lW", binary).splitlines()
        code = next(it.split() for it in headers if "LOAD" in it and " E " in it)
        self.shift = self.START + int(code[1], 16) - int(code[2], 16)
        start, size = native.symbols(binary)["swim"]
        frames = native.llvm_lookup(binary, range(start, start + size))
        self.ripple = self.shift + start + frames.index(native.SWIM)
        self.dive = self.shift + native.symbols(binary)["dive"][0]
        self.maps = f"{self.START:x}-{self.START + 0x2000:x} r-xp 0000 fe:00 12 /srv/libpond.so\n"

    def profile(self, build_id=None):
        it = pprof.Builder("samples/count")
        it.mapping(0x1000, 0x2000, 0, "[vdso]")
        end = self.START + 0x2000
        mapping = it.mapping(self.START, end, 0, "/srv/renamed.so", build_id or self.build_id)
        it.mapping(0x400000, 0x401000, 0, "/srv/server")
        it.sample([it.location(self.ripple, mapping), it.location(self.dive, mapping)], [5])
        return it


def rich_profile():
    it = pprof.Builder("alloc_space/bytes", "delay/nanoseconds", "objects/count")
    program = it.mapping(0x400000, 0x500000, 0x1000, "/srv/server", "ab" * 20)
    it.mapping(0x7000, 0x8000, 0, "/lib/unused.so")
    inlined = it.location(0x401234, program, ("in", "_Z2inv", "a.h", 3), ("out", "", "a.c", 9))
    mangled = it.location(0x401300, program, ("", "_ZN1a1fEv", "", 0))
    it.sample([inlined, mangled], [100, 2_000_000, 1], thread_name="io", size=(64, "bytes"))
    it.sample([mangled], [-30, 0, 2**40], route="/a")
    it.sample([it.location(0x401400, program)], [7, 0, 0])
    it.sample([], [1, 1, 1])
    it.fields += [(9, 10**18 + 1), (10, 5 * 10**9), (11, it.value_type("space/bytes")), (12, 4096)]
    it.fields += [(13, [it.text("a comment")]), (14, it.text("alloc_space"))]
    it.fields += [(7, it.text("drop")), (8, it.text("keep")), (15, it.text("https://a.test"))]
    return it


def test_each_sample_type_is_a_metric(top):
    rich_profile().save("in")
    assert top("in") == {"in": 100, "a::f()": -30, "server+0x2400": 7}
    assert top("in", "--metric", "delay", column="total") == {"in": 2, "out": 2, "a::f()": 2}
    assert top("in", "--metric", "objects", "--thread", "^io$") == {"in": 1}


@pytest.mark.parametrize("format", ["pprof", "original"])
def test_in_and_out_loses_nothing(symbolicate, format):
    symbolicate(rich_profile().save("in"), "-f", format, "-o", "out.pb.gz", "--no-system")
    assert pprof.read("out.pb.gz") == pprof.read("in")


def test_a_merge_keeps_types_and_labels(symbolicate):
    inputs = [rich_profile().save(name) for name in "ab"]
    symbolicate("merge", *inputs, "-o", "out.pb.gz", "--no-system")
    merged = pprof.read("out.pb.gz")
    assert merged["types"] == pprof.read("a")["types"]
    size = ("size", "", 64, "bytes")
    labelled = [values for _, values, labels in merged["samples"] if size in labels]
    assert list(map(sum, zip(*labelled))) == [200, 4_000_000, 2]


def test_a_stripped_servers_profile_is_named_by_build_id(symbolicate, top):
    server = Server()
    server.profile().save("in")
    expected = {"ripple": 5, "splash": 5, "swim": 5, "dive": 5}
    assert top("in", "-s", "build", column="total") == expected
    symbolicate("in", "-s", "build", "-o", "out.pb.gz", "--require-verified")
    named = pprof.read("out.pb.gz")
    assert named["mappings"][0][3] == "/srv/server"
    _, address, lines, _ = named["samples"][0][0][0]
    assert address == server.ripple
    assert [(it[0], native.short(it[2]), line) for it, line, _ in lines] == native.SWIM
    assert top("out.pb.gz", column="total") == expected


def test_another_build_gives_no_names(symbolicate):
    server = Server()
    Path("build/libpond.so").rename("build/renamed.so")
    server.profile("cd" * 20).save("in")
    result = report(symbolicate, "in", "-s", "build")
    assert (result["coverage"], result["modules"][0]["status"]) == (0, "mismatch")


def test_our_own_output_can_be_named_later(symbolicate, top):
    Server().profile().save("in")
    symbolicate("merge", "in", "-o", "bare.pb.gz", "--no-system")
    assert pprof.read("bare.pb.gz")["mappings"][0][3] == "/srv/renamed.so"
    assert top("bare.pb.gz", "-s", "build") == {"ripple": 5}


@pytest.mark.parametrize("stored", ["in", "bare.json", "bare.jslb"])
def test_the_mapping_places_the_code_of_a_debug_file_now_or_later(symbolicate, top, stored):
    server = Server()
    native.tool("llvm-objcopy-19", "--only-keep-debug", "build/libpond.so", "libpond.so.debug")
    it = pprof.Builder("samples/count")
    mapping = it.mapping(server.START, server.START + 0x1000, 0, "/srv/libpond.so", server.build_id)
    it.sample([it.location(server.dive, mapping)], [5])
    it.save("in")
    if stored != "in":
        symbolicate("in", "-o", stored, "--no-system")
    assert top(stored, "-s", "libpond.so.debug") == {"dive": 5}


def test_dropped_frames_go_with_their_callees(top):
    it = pprof.Builder("space/bytes")
    for stack in ["inner;malloc(int);f;main", "malloc_kept;g", "malloc"]:
        it.sample([it.named(name) for name in stack.split(";")], [8])
    it.fields += [(7, it.text("malloc.*")), (8, it.text("malloc_kept"))]
    assert top(it.save("in")) == {"f": 8, "malloc_kept": 8, "malloc": 8}


def test_a_cut_message(symbolicate, top):
    it = pprof.Builder("samples/count")
    for name in "abc":
        it.sample([it.named(name)], [2])
    Path("in").write_bytes(it.bytes(strings_first=True)[:-2])
    assert report(symbolicate, "in")["profiles"][0]["status"] == "salvaged"
    assert top("in") == {"a": 2, "b": 2}
    Path("in").write_bytes(it.bytes()[:50])
    assert "cut short" in symbolicate("top", "in", code=1).err


@pytest.mark.parametrize(
    "field, message",
    [
        ((2, pprof.message((1, [999]), (2, [1]))), "location 999"),
        ((2, pprof.message((2, [1, 2]))), "2 values, for 1 sample types"),
        ((13, 999), "string 999"),
        ((4, b"\x08"), "damaged"),
    ],
)
def test_a_bad_message(symbolicate, field, message):
    it = pprof.Builder("samples/count")
    it.sample([it.named("f")], [1])
    it.fields.append(field)
    assert message in symbolicate("top", it.save("in"), code=1).err


@pytest.mark.parametrize("word", ["<Q", ">Q", "<I", ">I"])
def test_a_cpu_profile_of_any_machine(top, word):
    maps = "00001000-00002000 r-xp 00000000 fe:00 12 /my app\n"
    Path("in").write_bytes(pprof.cpu_profile([(3, [0x1010, 0x1021])], maps, word))
    assert top("in", column="total") == {"my app+0x10": 30, "my app+0x20": 30}
    assert top("in", "--metric", "samples") == {"my app+0x10": 3}


def test_only_a_signals_trampoline_is_taken_out_of_every_stack(symbolicate, top):
    server = Server()
    maps = server.maps + "1000-2000 r-xp 00000000 fe:00 12 /lib/libc.so.6\n"
    data = pprof.cpu_profile([(1, [server.ripple, 0x1050, server.dive + 1])], maps)
    Path("in").write_bytes(data)
    assert set(top("in", "-s", "build", column="total")) == {"ripple", "splash", "swim", "dive"}
    Path("in").write_bytes(data[:90])
    assert report(symbolicate, "in")["profiles"][0]["status"] == "salvaged"


def unsampled(count, size, rate):
    return size / (1 - math.exp(-size / count / rate))


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_jemalloc(top, ending):
    server = Server()
    allocator = "1000-2000 r-xp 00000000 fe:00 12 /lib/libjemalloc.so.2\n"
    text = (
        "heap_v2/4096\n  t*: 3: 300 [5: 900]\n  t0: 3: 300 [5: 900]\n"
        f"@ 0x1010 0x1020 {server.dive + 1:#x}\n  t*: 3: 300 [5: 900]\n  t0: 3: 300 [5: 900]\n"
        f"\nMAPPED_LIBRARIES:\n{allocator}{server.maps}"
    )
    Path("in").write_text(text, newline=ending)
    assert top("in", "-s", "build") == {"dive": round(unsampled(3, 300, 4096))}
    allocated = top("in", "-s", "build", "--metric", "alloc_space")
    assert allocated == {"dive": round(unsampled(5, 900, 4096))}


def test_a_damaged_and_cut_heap_profile(symbolicate, top):
    stacks = "2: 20 [2: 20] @ 0x11\nnonsense\n1: 10 [1: 10] @ 0x2"
    Path("in").write_text("heap profile: 3: 30 [3: 30] @ heapprofile\n" + stacks)
    warnings = report(symbolicate, "in")["profiles"][0]["warnings"]
    assert {"damaged-line", "truncated"} <= {it["code"] for it in warnings}
    assert top("in") == {"0x10": 20}
    Path("in").write_text("heap profile: 3: 30 [3: 30] @ heap_v9/8\n")
    assert '"heap_v9" is not known' in symbolicate("top", "in", code=1).err


def test_real_profiles(symbolicate, conformance, top):
    folder = conformance / "recordings" / "pprof"
    with open(folder / "expected.tsv") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            metric, unit = row["sample_type"].split("/")
            symbolicate(folder / row["file"], "-o", "out.pb.gz", "--no-system")
            written = pprof.read("out.pb.gz")
            column = written["types"].index((metric, unit))
            assert len(written["samples"]) == int(row["stacks"]), row
            assert sum(it[1][column] for it in written["samples"]) == int(row["total"]), row
            if row["oracle"] == "pprof-raw":
                original = pprof.read(folder / row["file"])
                assert written | {"mappings": 0} == original | {"mappings": 0}, row
            weights = top(folder / row["file"], "--metric", metric)
            scale = 1e6 if unit == "nanoseconds" else 1
            assert max(weights.values()) * scale == pytest.approx(int(row["value1"])), row


@pytest.mark.parametrize(
    "content, name",
    [
        (pprof.message(*[(1, pprof.message((8, 5), (10, 1), (11, b"x")))] * 3), "Perfetto"),
        (b"FLR\0\0\2\0\1", "Flight Recorder"),
        (b"version: 1\ncmd: a\npositions: line\nevents: Ir\nfn=main\n16 20\n", "callgrind"),
        (b'{"$schema": "https://www.speedscope.app/file-format-schema.json"}', "speedscope"),
        (b'{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0}}', "V8 heap profile"),
    ],
)
def test_a_format_that_is_not_read_is_named(symbolicate, content, name):
    Path("run").mkdir()
    Path("run/foreign").write_bytes(content)
    assert name in symbolicate("top", "run/foreign", code=1).err
    assert name in symbolicate("top", "run", code=1).err
    Path("run/own.folded").write_text("main;f 1\n")
    result = symbolicate("top", "run")
    assert name in result.err and "foreign" in result.err and "main" in result.out
