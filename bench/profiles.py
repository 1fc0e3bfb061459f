"""Whole profiles, cold, zip to zip, beside `unzip -p` of the same two zips.

If SYMBOLICATE_BASELINE names an earlier build of the program, that is timed too. So are samply and
profiler-edit, if SYMBOLICATE_PROFILER_EDIT names profiler-edit.js.
"""

import filecmp
import json
import lzma
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path

from bench.answers import MODULE, Counts, checked_unzip, first_page, samples_by_function
from bench.harness import BASELINE, PROGRAM, ROOT, WORK, Command, Measurement, Table, check
from bench.harness import measure, measure_in_turn
from bench.workloads import DATA, workload

OURS, JSLB, EARLIER, UNZIP = "symbolicate", "symbolicate, jslb", "the baseline", "unzip -p"
OUTPUTS = {OURS: WORK / "out.zip", JSLB: WORK / "jslb.zip", EARLIER: WORK / "baseline.zip"}
PROGRAMS: dict[str, str | Path] = {OURS: PROGRAM, **({EARLIER: BASELINE} if BASELINE else {})}
SAMPLES_OF_A_PAGE = 10008


def command(folder: Path, output: Path, *more: str, program: str | Path = PROGRAM) -> Command:
    inputs: Command = [folder / "profiles.zip", "-s", folder / "symbols.zip"]
    return [program, *inputs, "-o", output, "-q", "--report", output.with_suffix(".json"), *more]


def each_program(folder: Path) -> dict[str, tuple[Command, Path | None]]:
    return {
        tool: (command(folder, OUTPUTS[tool], program=program), OUTPUTS[tool])
        for tool, program in PROGRAMS.items()
    }


def known_answer() -> Counts:
    """The first page of `one`, `zip` and `many` is one profile, whose right answer is known."""
    with lzma.open(DATA / "one.expected.tsv.xz", "rt") as lines:
        rows = (line.rstrip("\n").split("\t", 1) for line in lines)
        return {name: int(count) for count, name in rows}


def samples_reported(tool: str) -> int:
    report = json.loads(OUTPUTS[tool].with_suffix(".json").read_text())
    return int(report["profiles"][0]["samples"])


def check_output(tool: str, pages: int, samples: int, answer: Counts | None) -> None:
    """Every address of the module was moved onto a line record, so all must have a name."""
    report = json.loads(OUTPUTS[tool].with_suffix(".json").read_text())
    (module,) = (module for module in report["modules"] if module["name"] == MODULE)
    check(module["resolved"] == module["addresses"] > 0, f"{tool} left addresses without a name")
    check([p["status"] for p in report["profiles"]] == ["ok"] * pages, f"{tool} lost profiles")
    check(samples_reported(tool) == samples, f"{tool} lost samples")
    with zipfile.ZipFile(OUTPUTS[tool]) as archive:
        is_whole = len(archive.namelist()) == pages and archive.testzip() is None
    check(is_whole, f"the zip of {tool} is damaged")
    check(answer is None or first_page(OUTPUTS[tool]) == answer, f"the first page of {tool}")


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


def ratios(ours: Measurement, others: Mapping[str, Measurement], *names: str) -> list[str]:
    """To those of the others that were measured."""
    return [relative(ours, others[name], name) for name in names if name in others]


def compare_tools(table: Table, name: str, pages: int) -> Measurement:
    """Where no answer is known, the tools must agree with each other."""
    folder = workload(name)
    tools = {
        UNZIP: (checked_unzip(folder / "profiles.zip", folder / "symbols.zip"), None),
        **each_program(folder),
        JSLB: (command(folder, OUTPUTS[JSLB], "--format", "jslb"), OUTPUTS[JSLB]),
    }
    measured = measure_in_turn(tools)
    answer = known_answer() if name in ("one", "zip") else first_page(OUTPUTS[OURS])
    samples = samples_reported(OURS) if name == "big" else SAMPLES_OF_A_PAGE
    table.add(name, UNZIP, measured[UNZIP])
    for tool in [*PROGRAMS, JSLB]:
        check_output(tool, pages, samples, answer)
        notes = ratios(measured[tool], measured, UNZIP, *([] if tool == EARLIER else [EARLIER]))
        made, given = (it.stat().st_size / 1e6 for it in (OUTPUTS[tool], folder / "profiles.zip"))
        notes.append(f"{made:.1f} MB out for {given:.1f} MB in")
        table.add(name, tool, measured[tool], "; ".join(notes))

    output = WORK / "alone.zip"
    alone = measure(command(folder, output, "-j", "1"), repeats=1)
    check(filecmp.cmp(OUTPUTS[OURS], output, shallow=False), "--jobs changed the output")
    table.add(name, "symbolicate -j 1", alone)
    if script := os.environ.get("SYMBOLICATE_PROFILER_EDIT"):
        page = WORK / "chain.json"
        chain = measure([ROOT / "bench" / "profiler_edit.sh", script, folder, page], repeats=1)
        check(samples_by_function(page.read_bytes()) == answer, "the first page of profiler-edit")
        table.add(name, "samply + profiler-edit", chain)
    return measured[OURS]


def add_programs(table: Table, work: str, measured: Mapping[str, Measurement], *more: str) -> None:
    notes = [*more, *ratios(measured[OURS], measured, EARLIER)]
    for tool in PROGRAMS:
        table.add(work, tool, measured[tool], "; ".join(notes) if tool == OURS else "")


def smallest(table: Table) -> None:
    demo = ROOT / "testdata" / "demo"
    with zipfile.ZipFile(demo / "profiles.zip") as archive:
        profile = archive.extract("news.example/cycle_0.profile", WORK)
    arguments: Command = [profile, "-s", demo / "symbols.zip", "-q", "--min-coverage", "100"]
    output = WORK / "tiny.json"
    tools = {tool: ([it, *arguments, "-o", output], output) for tool, it in PROGRAMS.items()}
    add_programs(table, "8 KB profile", measure_in_turn(tools, repeats=50))


def run(table: Table) -> None:
    ours = {
        name: compare_tools(table, name, pages)
        for name, pages in {"one": 1, "zip": 20, "xl": 20, "big": 1}.items()
    }
    samples_of_big = samples_reported(OURS)

    many = measure_in_turn(each_program(workload("many")), repeats=3)
    for tool in PROGRAMS:
        check_output(tool, 200, SAMPLES_OF_A_PAGE, known_answer())
    add_programs(table, "200 pages", many, relative(many[OURS], ours["zip"], "zip"))

    huge = measure_in_turn(each_program(tenfold(workload("big"))), repeats=3)
    for tool in PROGRAMS:
        check_output(tool, 1, 10 * samples_of_big, None)
    add_programs(table, "1.3 GB profile", huge, relative(huge[OURS], ours["big"], "big"))

    smallest(table)
