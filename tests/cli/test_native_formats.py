"""ELF, Mach-O, PE and PDB files, through `lookup` and `dump-syms`."""

import gzip
import lzma
import os
import re
import shutil
import struct
from pathlib import Path

import pytest

from support import native
from support.native import FISH, SWIM, dll, dsym, elf, gcc_elf, lookup, macho, outermost, tool

# The code of every fixture lies below this.
CODE = range(0x2400)


def stripped_with_link():
    binary = elf("libpond.so")
    native.split_debug(binary, ".debug/pond.symbols", link=True)
    return binary


def compressed(method):
    binary = gcc_elf("libpond.so")
    tool("objcopy", f"--compress-debug-sections={method}", binary)
    return binary


def split(*flags, package=False):
    binary = elf("build/libpond.so", "-gsplit-dwarf", *flags)
    if package:
        tool("llvm-dwp-19", "-e", binary, "-o", f"{binary}.dwp", cwd="build")
        for dwo in Path("build").glob("*.dwo"):
            dwo.unlink()
    return Path(shutil.move("build", "moved")) / binary.name


def with_dwz():
    other = gcc_elf("libother.so", "-DOTHER")
    tool("dwz", "-m", "common.debug", gcc_elf("libpond.so"), other)
    return Path("libpond.so")


def in_cabinet():
    tool("gcab", "-cz", "pond.pd_", dll("pond.dll").with_suffix(".pdb").name)
    return "pond.pd_"


def in_archive():
    binary = macho("libpond.dylib")
    tool("llvm-ar-19", "rcs", "--format=darwin", "libpond.a", "libpond.dylib.o")
    os.remove("libpond.dylib.o")
    target = ["-arch", "x86_64", "-platform_version", "macos", "11.0", "11.0"]
    tool("ld64.lld-19", "-dylib", *target, "-all_load", "libpond.a", "-o", binary)
    return binary


def in_bundle():
    return dsym(macho("Pond.app/Contents/MacOS/Pond"), "Pond.app.dSYM")


# Each build, and the plain one that llvm-symbolizer reads in its place if it cannot read that.
BUILDS = {
    "dwarf5": (lambda: elf("libpond.so"), None),
    "dwarf4": (lambda: elf("libpond.so", "-gdwarf-4"), None),
    "dwarf64": (lambda: elf("libpond.so", "-gdwarf64"), None),
    "gcc": (lambda: gcc_elf("libpond.so"), None),
    "gcc-lto": (lambda: gcc_elf("libpond.so", "-flto"), None),
    "arm64": (lambda: elf("libpond.so", target="aarch64-linux-android21"), None),
    "thumb": (lambda: elf("libpond.so", "-mthumb", target="armv7a-linux-androideabi21"), None),
    "big-endian": (lambda: elf("libpond.so", target="aarch64_be-linux-gnu"), None),
    "zlib": (lambda: compressed("zlib"), lambda: gcc_elf("plain.so")),
    "zlib-gnu": (lambda: compressed("zlib-gnu"), lambda: gcc_elf("plain.so")),
    "zstd": (lambda: compressed("zstd"), lambda: gcc_elf("plain.so")),
    "debuglink": (stripped_with_link, lambda: elf("plain.so")),
    "dwz": (with_dwz, lambda: gcc_elf("plain.so")),
    "dwo": (split, lambda: elf("plain.so")),
    "dwo4": (lambda: split("-gdwarf-4"), lambda: elf("plain.so")),
    "dwp": (lambda: split(package=True), lambda: elf("plain.so")),
    "dsym": (lambda: dsym(macho("libpond.dylib", "arm64")), None),
    "dsym-of-bundle": (in_bundle, None),
    "dsym-alone": (lambda: f"{dsym(macho('libpond.dylib'))}.dSYM", None),
    "debug-map": (lambda: macho("libpond.dylib"), None),
    "debug-map-archive": (in_archive, None),
    "dll": (lambda: dll("pond.dll"), None),
    "dll-x86": (lambda: dll("pond.dll", "i686"), None),
    "dll-arm64": (lambda: dll("pond.dll", "aarch64"), None),
    "pdb": (lambda: dll("pond.dll").with_suffix(".pdb"), None),
    "cabinet": (in_cabinet, None),
}


@pytest.mark.parametrize("kind", BUILDS)
def test_inline_frames_and_their_dump(symbolicate, kind):
    build, twin = BUILDS[kind]
    file = build()
    found = lookup(symbolicate, file, CODE)
    assert SWIM in found
    assert {frames[-1][0] for frames in found if frames} == {"swim", "dive", "hidden", "surface"}

    if str(file).endswith(".so"):
        expected = native.llvm_lookup(twin() if twin else file, CODE)
        pairs = [(ours, theirs) for ours, theirs in zip(found, expected) if ours]
        assert [ours for ours, _ in pairs] == [theirs for _, theirs in pairs]

    symbolicate("dump-syms", file, "-o", "dump.sym")
    assert lookup(symbolicate, "dump.sym", CODE) == found


@pytest.mark.parametrize("build", [elf, gcc_elf, dll])
def test_cpp_names(symbolicate, build):
    member = "pond::Fish::swim(int, char*)"
    found = lookup(symbolicate, build("fish.bin", source=FISH), CODE)
    assert [("pond::Fish::flick(int)", "fish.cpp", 6), (member, "fish.cpp", 11)] in found
    # GCC records a lambda as a bare "operator()", within a type within its function.
    lambdas = {frames[-1][0] for frames in found if frames and frames[-1][0] != member}
    assert lambdas and all("Fish::swim" in name and "operator()" in name for name in lambdas)


NAMES = {
    "_ZN4pond4swimEi": "pond::swim(int)",
    "_ZN4pond4swimEi.cold": "pond::swim(int) (.cold)",
    "f": "f",
    "_Znot_mangled": "_Znot_mangled",
    "?swim@Fish@@QEAAHH@Z": "Fish::swim(int)",
    "_RNvCs1234_4pond4swim": "pond::swim",
    "_ZN4pond4swim17h0123456789abcdefE": "pond::swim",
    "_ZN4pond4dive17h0123456789abcdefE.llvm.123": "pond::dive",
    "_ZN30_$LT$a..B$u20$as$u20$c..D$GT$_1f17h0123456789abcdefE": "<a::B as c::D>_::f",
    "_Z" + "1aI" * 100000: "_Z" + "1aI" * 100000,
}


def test_demangling(symbolicate):
    functions = (f'.type "{name}",@function\n"{name}": ret\n.size "{name}",1\n' for name in NAMES)
    Path("names.s").write_text("".join(functions))
    binary = elf("names.so", "-g0", source=Path("names.s").absolute())
    start = native.symbols(binary)["f"][0] - list(NAMES).index("f")
    found = lookup(symbolicate, binary, range(start, start + len(NAMES)))
    assert [frames[0][0] for frames in found] == list(NAMES.values())


def test_an_executable_is_relative_to_its_base(symbolicate):
    binary = elf("pond", "-Wl,--image-base=0x400000,-e,swim", link="-static")
    dive = native.symbols(binary)["dive"][0] - 0x400000
    assert lookup(symbolicate, binary, [dive]) == [[("dive", "pond.c", 22)]]
    symbolicate("dump-syms", binary, "-o", "pond.sym")
    assert outermost(symbolicate, "pond.sym", dive) == "dive"
    tool("llvm-strip-19", "--strip-debug", binary)
    assert lookup(symbolicate, binary, [dive]) == [[("dive", None, None)]]


@pytest.mark.parametrize("strip", ["--strip-all", "--strip-sections"])
def test_stripped_elf_code_has_no_name(symbolicate, strip):
    binary = elf("libpond.so")
    places = native.symbols(binary)
    tool("llvm-objcopy-19", strip, binary)
    expected = [None] * len(CODE)
    for name in ("swim", "dive", "surface"):
        start, size = places[name]
        expected[start : start + size] = [name] * size
    symbolicate("dump-syms", binary, "-o", "pond.sym")
    for file in (binary, "pond.sym"):
        assert [f[0][0] if f else None for f in lookup(symbolicate, file, CODE)] == expected


def test_a_symbol_without_size_ends_at_the_next_unwind_entry(symbolicate):
    Path("a.s").write_text(
        ".globl a\n.type a,@function\na: nop; ret\nb: .cfi_startproc; nop; ret; .cfi_endproc\n"
    )
    binary = elf("a.so", "-g0", source=Path("a.s").absolute())
    a = native.symbols(binary)["a"][0]
    tool("llvm-strip-19", binary)
    assert lookup(symbolicate, binary, [a + 1, a + 2]) == [[("a", None, None)], []]


def test_labels_in_assembly(symbolicate):
    code = """.globl typed, untyped, sized, within, __start_x
        .type typed,@function; .type sized,@function
        typed: nop; loop: nop; untyped: nop; __start_x: nop
        sized: nop; within: nop; .size sized,2
    """
    Path("a.s").write_text(code)
    binary = elf("a.so", "-g0", source=Path("a.s").absolute())
    start = native.symbols(binary)["typed"][0]
    found = [f[0][0] if f else None for f in lookup(symbolicate, binary, range(start, start + 6))]
    assert found == ["typed", "typed", "untyped", None, "sized", "sized"]


def test_stripped_macho_code_is_named_by_its_start(symbolicate):
    binary = macho("libpond.dylib", "x86_64", "-g0")
    hidden = native.symbols(binary)["_hidden"][0]
    tool("llvm-strip-19", "-x", binary)
    assert outermost(symbolicate, binary, hidden + 4) == f"fun_{hidden:x}"


@pytest.mark.parametrize("arch", ["x86_64", "i686", "aarch64"])
def test_exports_do_not_reach_into_stripped_code(symbolicate, arch):
    binary = dll("pond.dll", arch)
    truth = lookup(symbolicate, binary, CODE)
    os.remove("pond.pdb")
    found = lookup(symbolicate, binary, CODE)
    for known, frames in zip(truth, found):
        name = known[-1][0] if known else None
        assert frames == ([] if name in (None, "hidden") else [(name, None, None)])


@pytest.mark.parametrize("target", ["x86_64-linux-gnu", "aarch64-linux-gnu"])
def test_stubs(symbolicate, target):
    Path("a.c").write_text("void far(void); void near(void) { far(); far(); }")
    binary = elf("a.so", source=Path("a.c").absolute(), target=target)
    stub = re.search(r"(\w+) <far@plt>:", tool("llvm-objdump-19", "-d", binary))[1]
    assert outermost(symbolicate, binary, int(stub, 16) + 4) == "far@plt"


def test_mini_debug_info(symbolicate):
    binary = elf("libpond.so", "-g0")
    places = native.symbols(binary)
    tool("llvm-objcopy-19", "--only-keep-debug", binary, "mini")
    tool("llvm-objcopy-19", "--strip-all", "--keep-symbol=hidden", "mini")
    Path("mini.xz").write_bytes(lzma.compress(Path("mini").read_bytes()))
    tool("llvm-objcopy-19", "--strip-all", "--add-section=.gnu_debugdata=mini.xz", binary)
    for name in ("hidden", "swim"):
        assert outermost(symbolicate, binary, places[name][0]) == name


def module_line(symbolicate, file, *flags):
    return symbolicate("dump-syms", file, *flags).out.splitlines()[0].split()


def test_a_short_build_id_is_padded(symbolicate):
    binary = elf("libt.so", build_id="0x0102030405060708")
    expected = "MODULE Linux x86_64 040302010605080700000000000000000 libt.so"
    assert module_line(symbolicate, binary) == expected.split()


def test_without_a_build_id_the_code_is_hashed(symbolicate):
    binary = elf("libpond.so", "-Os", build_id="none")
    tool("llvm-objcopy-19", "-O", "binary", "--only-section=.text", binary, "text")
    text = Path("text").read_bytes()
    # Breakpad's hash also takes in what follows, up to a multiple of 16 bytes.
    whole = binary.read_bytes().replace(text + b"\0", text + b"\xaa")
    binary.write_bytes(whole)
    blocks = whole[whole.index(text) :][: (len(text) + 15) // 16 * 16]
    ids = []
    for code in (text, blocks):
        folded = bytearray(16)
        for i, byte in enumerate(code):
            folded[i % 16] ^= byte
        ids.append(native.debug_id(folded.hex()))
    assert ids[0] != ids[1] and module_line(symbolicate, binary)[3] == ids[0]
    for each in ids:
        assert SWIM in lookup(symbolicate, binary, CODE, "--id", each)
    # Only the link's checksum ties a debug file to this binary.
    native.split_debug(binary, "pond.symbols", link=True)
    assert SWIM in lookup(symbolicate, binary, CODE)
    with open("pond.symbols", "ab") as debug:
        debug.write(b"\0")
    assert SWIM not in lookup(symbolicate, binary, CODE)


def test_the_age_of_a_pdb_is_that_of_its_dbi_stream(symbolicate):
    pdb = dll("pond.dll").with_suffix(".pdb")
    guid = re.search(r"GUID: \{(.*)\}", tool("llvm-pdbutil-19", "dump", "-summary", pdb))[1]
    data = bytearray(pdb.read_bytes())
    struct.pack_into("<I", data, data.index(struct.pack("<I", 20000404)) + 8, 12)
    struct.pack_into("<I", data, data.index(struct.pack("<iI", -1, 19990903)) + 8, 10)
    pdb.write_bytes(data)
    assert module_line(symbolicate, pdb)[3:] == [guid.replace("-", "") + "A", "pond.pdb"]


def test_a_fat_file_is_chosen_from_by_id(symbolicate):
    slices = {arch: macho(f"{arch}.dylib", arch) for arch in ("x86_64", "arm64")}
    tool("llvm-lipo-19", "-create", *slices.values(), "-output", "libpond.dylib")
    assert "--id" in symbolicate("lookup", "libpond.dylib", "0", code=1).err
    symbolicate("lookup", "libpond.dylib", "0", "--id", "1" * 33, code=1)
    symbolicate("dump-syms", "libpond.dylib", "--store", "store")
    for arch, thin in slices.items():
        uuid = tool("llvm-dwarfdump-19", "--uuid", thin).split()[1]
        expected = lookup(symbolicate, thin, CODE)
        assert lookup(symbolicate, "libpond.dylib", CODE, "--id", uuid) == expected
        stored = f"store/libpond.dylib/{uuid.replace('-', '')}0/libpond.dylib.sym"
        assert lookup(symbolicate, stored, CODE) == expected
        assert module_line(symbolicate, "libpond.dylib", "--id", uuid)[1:3] == ["mac", arch]


def stale_debug_file():
    binary = stripped_with_link()
    native.split_debug(elf("other.so", "-O1"), ".debug/pond.symbols")
    return binary


def stale_dsym():
    binary = dsym(macho("libpond.dylib"))
    dsym(macho("new/libpond.dylib", "x86_64", "-O1"), "libpond.dylib.dSYM")
    return binary


def stale_pdb():
    binary = dll("pond.dll")
    shutil.copy(dll("new/pond.dll", "x86_64", "-O1").with_suffix(".pdb"), "pond.pdb")
    return binary


@pytest.mark.parametrize("build", [stale_debug_file, stale_dsym, stale_pdb])
def test_a_companion_of_another_build_is_not_used(symbolicate, build):
    binary = build()
    found = [frame for frames in lookup(symbolicate, binary, CODE) for frame in frames]
    assert ("swim", None, None) in found and not any(line for _, _, line in found)
    assert "another build" in symbolicate("lookup", binary, "0").err


@pytest.mark.parametrize("build, lost", [(with_dwz, "common.debug"), (split, "moved/*.dwo")])
def test_a_lost_companion_leaves_outer_names_and_lines(symbolicate, build, lost):
    binary = build()
    address = lookup(symbolicate, binary, CODE).index(SWIM)
    for file in Path().glob(lost):
        file.unlink()
    (frames,) = lookup(symbolicate, binary, [address])
    assert frames[-1][0] == "swim" and frames[0][1:] == ("pond.c", 5)
    assert "lost" in symbolicate("lookup", binary, hex(address)).err
    records = symbolicate("dump-syms", binary).out.splitlines()
    assert all(len(line.split()) > 4 for line in records if line.startswith("FUNC"))
    assert all(len(line.split()) > 2 for line in records if line.startswith("INLINE_ORIGIN"))


def test_an_absurd_section_size_is_refused(symbolicate):
    binary = compressed("zlib")
    data = bytearray(binary.read_bytes())
    offset = re.search(r"\.debug_info +\w+ +\w+ (\w+)", tool("llvm-readelf-19", "-S", binary))[1]
    struct.pack_into("<Q", data, int(offset, 16) + 8, 1 << 50)
    binary.write_bytes(data)
    assert ".debug_info" in symbolicate("lookup", binary, "1000", code=1).err


def test_a_gzipped_debug_file(symbolicate):
    Path("libpond.so.dbg.gz").write_bytes(gzip.compress(elf("a.so").read_bytes()))
    assert SWIM in lookup(symbolicate, "libpond.so.dbg.gz", CODE)
    assert module_line(symbolicate, "libpond.so.dbg.gz")[4] == "libpond.so"
    assert not os.listdir(os.environ["TMPDIR"])


def test_an_object_file_is_refused(symbolicate):
    assert "object file" in symbolicate("lookup", elf("pond.o", link="-c"), "0", code=1).err


def test_dump_syms_goes_on_after_a_bad_file(symbolicate):
    binary = elf("libpond.so")
    Path("notes.txt").write_text("no binary")
    result = symbolicate("dump-syms", "notes.txt", binary, "--store", "store", code=1)
    assert "notes.txt" in result.err
    stored = Path("store/libpond.so", native.debug_id(native.build_id(binary)), "libpond.so.sym")
    assert [path for path in Path("store").rglob("*") if path.is_file()] == [stored]
    assert stored.read_text() == symbolicate("dump-syms", binary, "-j", "1").out


@pytest.mark.parametrize(
    "arguments",
    ["absent.so", "libpond.so libpond.so", "libpond.so -o a --store b", "libpond.so -o libpond.so"],
)
def test_dump_syms_usage(symbolicate, arguments):
    before = elf("libpond.so").read_bytes()
    symbolicate("dump-syms", *arguments.split(), code=2)
    assert Path("libpond.so").read_bytes() == before
