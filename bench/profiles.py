"""Whole profiles, cold, zip to zip, beside `unzip -p` of the same two zips.

If SYMBOLICATE_PROFILER_EDIT names profiler-edit.js, that and samply are timed too.
"""

import collections
import filecmp
import json
import lzma
import os
import zipfile
from pathlib import Path
from typing import Any

from bench.harness import PROGRAM, ROOT, WORK, Command, Measurement, Table, check, measure
from bench.workloads import DATA, workload

OUTPUT = WORK / "out.zip"
MODULE = "ceph-osd"


def command(folder: Path, *more: str | Path, output: Path = OUTPUT) -> Command:
    inputs: Command = [folder / "profiles.zip", "-s", folder / "symbols.zip"]
    return [PROGRAM, *inputs, "-o", output, "-q", "--report", WORK / "report.json", *more]


def unzip(folder: Path) -> Command:
    return ["sh", "-c", 'unzip -p "$0/profiles.zip" && unzip -p "$0/symbols.zip"', folder]


def samples_by_function(profile: Any) -> collections.Counter[str]:
    """For each function of the module, inlined ones too, the samples whose stack holds it."""
    counts: collections.Counter[str] = collections.Counter()
    for thread in profile["threads"]:
        stacks, funcs = thread["stackTable"], thread["funcTable"]
        libs = [profile["libs"][n] if n is not None else {} for n in thread["resourceTable"]["lib"]]
        for stack, samples in collections.Counter(thread["samples"]["stack"]).items():
            names = set()
            while stack is not None:
                func = thread["frameTable"]["func"][stacks["frame"][stack]]
                resource = funcs["resource"][func]
                if resource >= 0 and libs[resource].get("name") == MODULE:
                    names.add(thread["stringArray"][funcs["name"][func]])
                stack = stacks["prefix"][stack]
            counts.update(dict.fromkeys(names, samples))
    return counts


def check_first_page() -> None:
    """The first page of `one`, `zip` and `many` is one profile, whose right answer is known."""
    with lzma.open(DATA / "one.expected.tsv.xz", "rt") as lines:
        rows = (line.rstrip("\n").split("\t", 1) for line in lines)
        expected = {name: int(count) for count, name in rows}
    with zipfile.ZipFile(OUTPUT) as archive:
        counts = samples_by_function(json.loads(archive.read("page-00/profile.json")))
    check(counts == expected, "the first page differs from one.expected.tsv")


def check_report(pages: int, samples: int | None) -> None:
    """Every address of the module was moved onto a line record, so all must have a name."""
    report = json.loads((WORK / "report.json").read_text())
    (module,) = (module for module in report["modules"] if module["name"] == MODULE)
    check(module["resolved"] == module["addresses"] > 0, "addresses were left without a name")
    check([p["status"] for p in report["profiles"]] == ["ok"] * pages, "profiles were lost")
    check(samples in (None, report["profiles"][0]["samples"]), "samples were lost")
    with zipfile.ZipFile(OUTPUT) as archive:
        check(len(archive.namelist()) == pages and archive.testzip() is None, "the zip is damaged")


def tenfold(big: Path) -> Path:
    """`big` with its processes ten times over: one profile of 1.3 GB."""
    folder = WORK / "huge"
    if not (folder / "symbols.zip").exists():
        folder.mkdir(exist_ok=True)
        with zipfile.ZipFile(big / "profiles.zip") as archive:
            text = archive.read("page-00/profile.json")
        check(text.endswith(b"]}"), "the profile does not end with its processes")
        with (
            zipfile.ZipFile(folder / "profiles.zip", "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open("page-00/profile.json", "w") as member,
        ):
            for part in [text[:-2], *[b",", text] * 9, b"]}"]:
                member.write(part)
        (folder / "symbols.zip").symlink_to(big / "symbols.zip")
    return folder


def relative(ours: Measurement, other: Measurement, name: str) -> str:
    return f"{ours.seconds / other.seconds:.2f} x the time of {name}"


def run(table: Table) -> None:
    ours: dict[str, Measurement] = {}
    samples: dict[str, int] = {}
    for name, pages in {"one": 1, "zip": 20, "xl": 20, "big": 1}.items():
        folder = workload(name)
        floor = measure(unzip(folder), repeats=3)
        table.add(name, "unzip -p", floor)
        ours[name] = measure(command(folder), output=OUTPUT)
        check_report(pages, None if name == "big" else 10008)
        samples[name] = json.loads((WORK / "report.json").read_text())["profiles"][0]["samples"]
        if name in ("one", "zip"):
            check_first_page()
        table.add(name, "symbolicate", ours[name], relative(ours[name], floor, "unzip"))

        alone = measure(command(folder, "-j", "1", output=WORK / "alone.zip"), repeats=1)
        check(filecmp.cmp(OUTPUT, WORK / "alone.zip", shallow=False), "--jobs changed the output")
        table.add(name, "symbolicate -j 1", alone)
        if script := os.environ.get("SYMBOLICATE_PROFILER_EDIT"):
            chain: Command = [ROOT / "bench" / "profiler_edit.sh", script, folder]
            table.add(name, "samply + profiler-edit", measure(chain, repeats=1))

    many = measure(command(workload("many")), repeats=3, output=OUTPUT)
    check_report(200, 10008)
    check_first_page()
    table.add("200 pages", "symbolicate", many, relative(many, ours["zip"], "zip"))

    huge = measure(command(tenfold(workload("big"))), repeats=3, output=OUTPUT)
    check_report(1, 10 * samples["big"])
    table.add("1.3 GB profile", "symbolicate", huge, relative(huge, ours["big"], "big"))

    demo = ROOT / "testdata" / "demo"
    with zipfile.ZipFile(demo / "profiles.zip") as archive:
        small = archive.extract("news.example/cycle_0.profile", WORK)
    tiny: Command = [PROGRAM, small, "-s", demo / "symbols.zip", "-o", WORK / "tiny.json", "-q"]
    table.add("8 KB profile", "symbolicate", measure([*tiny, "--min-coverage", "100"], repeats=50))
