"""Fresh recordings of programs in four languages, against `perf script`, sample by sample."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from support.native import tool
from support.reports import processed

CPP = """
#include <algorithm>
#include <string>
#include <vector>
volatile unsigned long sink;
[[gnu::noinline]] void work(unsigned seed) {
  std::vector<std::string> words;
  for (int i = 0; i < 3000; ++i) words.push_back(std::to_string(seed = seed * 69069 + 1));
  std::sort(words.begin(), words.end());
  sink = words[0].size();
}
int main() { for (unsigned n = 0; n < 200; ++n) work(n); }
"""
RUST = """
#[inline(never)]
fn work(seed: u64) -> usize {
    let mut words: Vec<String> = (0..3000).map(|i| (i * seed % 7919).to_string()).collect();
    words.sort();
    words[0].len()
}
fn main() { assert!((0..200).map(work).sum::<usize>() > 0); }
"""
GO = """
package main
var sink int
//go:noinline
func work(seed int) { for i := 0; i < 500000; i++ { sink = sink*3 + seed } }
func main() { for n := 0; n < 200; n++ { work(n) } }
"""
JS = """
function work(n) { return n < 2 ? n : work(n - 1) + work(n - 2); }
for (let n = 0; n < 200; n++) work(24);
"""
CXX = ["clang++-19", "-O1", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", "t.cpp", "-o", "t"]
PROGRAMS = {
    "C++, GNU ld": ("t.cpp", CPP, CXX),
    "C++, lld": ("t.cpp", CPP, [*CXX, "-fuse-ld=lld"]),
    "Rust": ("t.rs", RUST, ["rustc", "-O", "-g", "-Cforce-frame-pointers=yes", "t.rs"]),
    "Go": ("t.go", GO, ["go", "build", "-ldflags=-B 0x0123456789abcdef0123", "t.go"]),
}


def record(*command):
    missing = [name for name in ("perf", command[0]) if not shutil.which(name)]
    recorder = ["perf", "record", "-N", "-q", "-g", "-k", "mono", "-e", "cpu-clock", "-F", "2000"]
    if missing or subprocess.run([*recorder, *command]).returncode != 0:
        pytest.skip(f"perf cannot record {command[0]} here")


def perfs_samples(path="perf.data"):
    """By thread and then time: each frame's function and module, innermost first."""
    script = tool("perf", "script", "-i", path, "--no-inline", "-F", "tid,ip,sym,dso")
    blocks = sorted(script.strip().split("\n\n"), key=lambda block: int(block.split()[0]))
    return [re.findall(r"^\t *\w+ (.*) \((?:.*/)?(.*)\)$", block, re.M) for block in blocks]


def our_samples(profile):
    """Likewise, without inlined calls."""
    rows = []
    for thread in profile["threads"]:
        frames, stacks, funcs = thread["frameTable"], thread["stackTable"], thread["funcTable"]
        for stack, time in zip(thread["samples"]["stack"], thread["samples"]["time"]):
            names = []
            while stack is not None:
                frame, stack = stacks["frame"][stack], stacks["prefix"][stack]
                if frames["inlineDepth"][frame] == 0:
                    names.append(thread["stringArray"][funcs["name"][frames["func"][frame]]])
            rows.append((int(re.match(r"\d+", str(thread["tid"]))[0]), time, names))
    return [names for _, _, names in sorted(rows, key=lambda row: row[:2])]


def assert_agree(ours, theirs, is_compared):
    assert [len(stack) for stack in ours] == [len(stack) for stack in theirs]
    pairs = {
        (name, their_name)
        for stack, their_stack in zip(ours, theirs)
        for name, (their_name, module) in zip(stack, their_stack)
        if is_compared(their_name, module)
    }
    assert any("work" in name for name, _ in pairs)
    # Demanglers differ in all but the words of a name, and only ours prints parameters.
    words = re.compile(r"[A-Za-z_]\w+").findall
    assert [it for it in pairs if not set(words(it[1])[:3]) <= {"abi0", *words(it[0])}] == []


@pytest.mark.parametrize("language", PROGRAMS)
def test_stripped_and_moved_away(symbolicate, monkeypatch, language):
    file, source, compiler = PROGRAMS[language]
    if not shutil.which(compiler[0]):
        pytest.skip(f"{compiler[0]} is not on PATH")
    monkeypatch.setenv("GO111MODULE", "off")
    Path(file).write_text(source)
    tool(*compiler)
    record("./t")
    theirs = perfs_samples()
    symbols = [line.split(" ", 2) for line in tool("llvm-nm-19", "-CU", "t").splitlines()]
    names_at = Counter(address for address, _, _ in symbols)
    aliases = {name for address, _, name in symbols if names_at[address] > 1}
    Path("symbols").mkdir()
    tool("objcopy", "--only-keep-debug", "t", "symbols/t.debug")
    tool("objcopy", "--strip-all", "t", "symbols/t")
    Path("t").unlink()
    ours = our_samples(processed(symbolicate, Path("perf.data"), "-s", "symbols"))

    def is_compared(name, module):
        """perf 6.1 misnames the stubs of the PLT, and no call precedes a signal's trampoline."""
        return module == "t" and name not in aliases and not re.search(r"@|^\[|sigreturn", name)

    assert_agree(ours, theirs, is_compared)


def test_node_with_a_jitdump(symbolicate):
    Path("t.js").write_text(JS)
    record("node", "--perf-prof", "t.js")
    tool("perf", "--buildid-dir", "ids", "inject", "--jit", "-i", "perf.data", "-o", "jit.data")
    theirs = [
        [(re.sub(r"^JS:[^\w ]*| .*", "", name), module) for name, module in stack]
        for stack in perfs_samples("jit.data")
    ]
    ours = our_samples(processed(symbolicate, Path("perf.data")))
    # V8 plants this one's first byte as a return address, so the call before it is in no function.
    unnamed = ("", "Builtin:InterpreterEnterAtBytecode")
    assert_agree(ours, theirs, lambda name, module: "jitted-" in module and name not in unnamed)
