"""Compares our lookups in an ELF file with llvm-symbolizer's, and sorts the differences."""

import json
import random
import re
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

Frame = tuple[str | None, str | None, int | None]

EXPLAINED = {
    "same",
    # We take the outermost name from DWARF, and it takes one of the symbols at that address:
    "alias",  # "malloc" and "__libc_malloc", or two functions that the linker has folded.
    "clone",  # "f" and "f.cold", "f.isra.0", "f.part.0".
    "label",  # A function in assembly, and a label within it.
    # Where DWARF has no mangled name, it gives "f", and we add the scopes and parameters.
    "scoped",
    # It leaves some of GCC's names mangled. c++filt must find the same words in them as we do.
    "demangled",
    # Between functions it gives the last line, or the last symbol that has no size.
    "padding",
    # For code without lines it gives the file that the symbol table names.
    "no lines",
}


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def answer(command: Sequence[str | Path], addresses: Path, to: Path) -> None:
    with open(addresses) as source, open(to, "w") as sink:
        subprocess.run(command, stdin=source, stdout=sink, check=True)


def agree_but_for_columns(first: Path, second: Path) -> bool:
    """Of two answers of `lookup --json`. A Breakpad file has no columns."""
    texts = (re.sub(r', "column": \w+', "", path.read_text()) for path in (first, second))
    return len(set(texts)) == 1


def lines_of(path: Path) -> Iterator[str]:
    with open(path) as lines:
        yield from lines


def code_addresses(file: Path, count: int) -> list[int]:
    text = re.search(r" \.text +\w+ +(\w+) \w+ (\w+)", output("llvm-readelf-19", "-S", file))
    assert text
    start, size = int(text[1], 16), int(text[2], 16)
    return random.Random(0).sample(range(start, start + size), count)


def llvm_command(file: Path) -> list[str]:
    return ["llvm-symbolizer-19", f"--obj={file}", "--output-style=JSON", "--no-debuginfod"]


def plain(name: str | None) -> str:
    suffix = r" \(\.[\w.]+\)|(\.(cold|isra|part|constprop|localalias|\d+))+|@.*"
    return re.sub(f"({suffix})$", "", name or "")


class Symbols:
    def __init__(self, file: Path) -> None:
        self.starts: dict[str, set[int]] = defaultdict(set)
        self.labels: set[str] = set()
        self.sized: list[range] = []
        for line in output("llvm-nm-19", "-CS", "--defined-only", file).splitlines():
            start, size, kind, name = line.split(" ", 3)
            if kind in "tTWi":
                self.starts[plain(name)].add(int(start, 16))
                self.labels.update([name] if int(size, 16) == 0 else [])
                self.sized.append(range(int(start, 16), int(start, 16) + int(size, 16)))

    def are_aliases(self, a: str | None, b: str | None) -> bool:
        return bool(self.starts[plain(a)] & self.starts[plain(b)])

    def cover(self, address: int) -> bool:
        return any(address in each for each in self.sized)


def is_scoped(ours: str | None, bare: str | None) -> bool:
    """Template arguments are not compared, since DWARF and the demangler spell them differently."""
    is_whole = str(bare).startswith(("operator", "<lambda>", "~<lambda>"))
    name = plain(bare) if is_whole else plain(bare).partition("<")[0]
    name = re.sub(r"(?<=[^<~]) ?<[^<=].*", "", name)
    return bool(name and re.search(rf"(^|::){re.escape(name)}( ?[<(\[]|$)", ours or ""))


@cache
def is_demangled(ours: str | None, mangled: str | None) -> bool:
    """Only the words are compared, since the two demanglers place and abbreviate differently."""
    if not ours or not mangled or not mangled.startswith("_Z"):
        return False
    theirs = output("c++filt", "--no-verbose", plain(mangled))
    theirs = theirs.replace("decltype(nullptr)", "std::nullptr_t")
    words, their_words = (set(re.findall(r"[A-Za-z_]+", name)) for name in (ours, theirs))
    return words ^ their_words <= {"abi", "cxx", "void"}


def is_same_call(ours: Frame, theirs: Frame) -> bool:
    """For an inlined function of glibc it gives the private alias."""
    (name, *place), (other, *other_place) = ours, theirs
    is_named_alike = name == other or str(other).startswith("__GI_") or is_scoped(name, other)
    return place == other_place and (is_named_alike or is_demangled(name, other))


def kind_of(address: int, ours: list[Frame], theirs: list[Frame], symbols: Symbols) -> str:
    if ours == theirs or (not ours and theirs == [(None, None, None)]):
        return "same"
    if not ours:
        return "lost" if symbols.cover(address) else "padding"
    (name, *place), (other, *other_place) = ours[-1], theirs[-1]
    if len(ours) != len(theirs) or not all(map(is_same_call, ours[:-1], theirs)):
        return "other inline frames"
    if place != other_place and (place != [None, None] or other_place[1] is not None):
        return "other line"
    if name == other and place != other_place:
        return "no lines"
    if any(a != b and is_demangled(a, b) for (a, *_), (b, *_) in zip(ours, theirs)):
        if plain(name) == plain(other) or is_demangled(name, other):
            return "demangled"
    if name == other:
        return "alias"
    if plain(name) == plain(other):
        return "clone"
    if is_scoped(name, other):
        return "scoped"
    if symbols.are_aliases(name, other):
        return "alias"
    return "label" if {name, other} <= symbols.labels else "other name"


def compare(file: Path, our_answers: Path, their_answers: Path) -> Counter[str]:
    """Counts the addresses by kind of difference, and prints the first unexplained ones."""
    symbols = Symbols(file)
    kinds: Counter[str] = Counter()
    for our_line, their_line in zip(lines_of(our_answers), lines_of(their_answers), strict=True):
        record = json.loads(our_line)
        ours = [(f["function"], f["file"], f["line"]) for f in record["frames"]]
        theirs = [
            (f["FunctionName"] or None, f["FileName"] or None, f["Line"] or None)
            for f in json.loads(their_line)["Symbol"]
        ]
        kind = kind_of(int(record["address"], 16), ours, theirs, symbols)
        kinds[kind] += 1
        if kind not in EXPLAINED and kinds[kind] <= 5:
            print(kind, record["address"], ours, theirs, sep="\n  ")
    return kinds
