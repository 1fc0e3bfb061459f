"""Public recordings of perf and simpleperf, against what those tools make of them."""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict

import pytest

from support.reports import frames_of, processed, read


@pytest.fixture
def recordings(conformance):
    return conformance / "recordings"


def rows_by_file(folder):
    rows = defaultdict(list)
    with open(folder / "expected.tsv", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            rows[folder / row["file"]].append(row)
    return rows.items()


def samples_by_event(profile):
    """For each sample: its tid, its period, and its innermost frame's function and module."""
    found = defaultdict(list)
    for thread in profile["threads"]:
        samples, tid = thread["samples"], int(re.match(r"-?\d+", str(thread["tid"]))[0])
        for column in samples.get("metrics", {"columns": []})["columns"]:
            periods = column["values"] + [column["usual"]] * samples["length"]
            for stack, period in zip(samples["stack"], periods):
                if period:
                    func = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
                    resource = thread["funcTable"]["resource"][func]
                    lib = thread["resourceTable"]["lib"][resource] if resource >= 0 else None
                    module = "[unknown]" if lib is None else profile["libs"][lib]["name"]
                    name = thread["stringArray"][thread["funcTable"]["name"][func]]
                    found[column["name"]].append((tid, period, name, module))
    return found


def as_we_spell(name):
    """An older demangler kept the ends of templates apart."""
    return name.replace(" >", ">")


def listed(row, names, counts):
    pairs = [(row[f"{names}{n}"], row[f"{counts}{n}"]) for n in "123"]
    return {as_we_spell(name): int(count) for name, count in pairs if name}


@pytest.mark.parametrize("recorder", ["perf", "simpleperf"])
def test_every_row_of_the_oracles(symbolicate, recordings, recorder):
    for path, rows in rows_by_file(recordings / recorder):
        events = samples_by_event(processed(symbolicate, path))
        for row in rows:
            event = re.sub(r"^cpu_core/|(:[Ppuk]*H?)?/?$", "", row["event"])
            samples = events[event]
            tids, periods, names, modules = zip(*samples) if samples else ([],) * 4
            ours = [len(samples), sum(periods), len(set(tids))]
            assert ours == [int(row[it]) for it in ("samples", "period_sum", "threads")], row
            wanted = listed(row, "module", "count")
            assert {it: modules.count(it) for it in wanted} == wanted, row
            if recorder == "simpleperf":
                wanted = listed(row, "leaf", "leaf_count")
                assert {it: names.count(it) for it in wanted} == wanted, row
                assert sum(not it.startswith("0x") for it in names) == int(row["named"]), row


def test_only_lost_samples_are_warned_of(symbolicate, recordings):
    warned = {}
    for folder in ("perf", "simpleperf"):
        for path, _ in rows_by_file(recordings / folder):
            result = read(symbolicate, path)
            assert result.status == "ok", path
            if "lost-events" in result.warnings:
                warned[path.name] = int(result.warnings["lost-events"].split()[3])
    assert warned == {"perf.data.lost_samples-4.4": 2, "perf_with_interpreter_frames.data.gz": 240}


def test_frames_of_call_chains(symbolicate, recordings):
    result = read(symbolicate, recordings / "perf/perf.data.callgraph-3.8")
    assert sum((stack.count(";") + 1) * count for stack, count in result.stacks.items()) == 13495


def stacks_with_modules(profile):
    """Each sample's period and its frames, innermost first, as pairs of function and module."""
    for thread in profile["threads"]:
        column = thread["samples"]["metrics"]["columns"][1]
        periods = column["values"] + [column["usual"]] * thread["samples"]["length"]
        for stack, period in zip(thread["samples"]["stack"], periods):
            names, modules = frames_of(thread, stack)[::-1], []
            while stack is not None:
                func = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
                resource = thread["funcTable"]["resource"][func]
                lib = thread["resourceTable"]["lib"][resource] if resource >= 0 else None
                modules.append("" if lib is None else profile["libs"][lib]["name"])
                stack = thread["stackTable"]["prefix"][stack]
            yield period, list(zip(names, modules))


def comparable(names):
    """Without addresses, and without the parentheses on which demanglers differ."""
    is_unnamed = re.compile(r"^0x|\[\+[0-9a-f]+\]$|^unknown$").search
    return tuple("?" if is_unnamed(it) else re.sub(r"[ ()]", "", it) for it in names)


def assert_same_stacks(profile, theirs, shown):
    """simpleperf also hides an innermost frame of the runtime, which we keep."""
    for period, frames in stacks_with_modules(profile):
        names = comparable(name for name, _ in frames)
        may_be_hidden = frames[0][1] == "libart.so" or "jni_trampoline" in frames[0][0]
        theirs[shown(names[may_be_hidden and shown(names) not in theirs :])] -= period
    assert set(theirs.values()) == {0}


def test_whole_stacks_of_report_sample(symbolicate, recordings):
    folder = recordings / "simpleperf"
    text = gzip.decompress((folder / "perf_display_bitmaps.perf-script.gz").read_bytes()).decode()
    theirs = Counter()
    for block in text.strip().split("\n\n"):
        names = re.findall(r"^\s+[0-9a-f]+ (.*) \([^()]*\)$", block, re.M)
        theirs[comparable(names)] += int(block.split("\n")[0].split()[-2])
    profile = processed(symbolicate, folder / "perf_display_bitmaps.data")
    assert_same_stacks(profile, theirs, lambda names: names)


def test_whole_stacks_of_stackcollapse(symbolicate, recordings):
    """That script leaves out each stack's innermost frame."""
    folder = recordings / "simpleperf"
    theirs = Counter()
    for line in (folder / "perf_with_jit_symbol.foldedstack").read_text().splitlines():
        stack, period = line.replace("_[j]", "").rsplit(" ", 1)
        theirs[comparable(stack.split(";")[:0:-1])] += int(period)
    profile = processed(symbolicate, folder / "perf_with_jit_symbol.data")
    assert_same_stacks(profile, theirs, lambda names: names[1:])


def test_off_cpu_time_of_simpleperf(symbolicate, recordings):
    path = recordings / "simpleperf/perf_with_trace_offcpu_v2.data"
    flags = ["--json", "--no-system", "--metric"]
    on, off = (json.loads(symbolicate("top", path, *flags, it).out) for it in ("cpu", "off-cpu"))
    # `simpleperf report` also counts what a thread ran between its last sample and its last switch.
    assert on["total"] + off["total"] == pytest.approx(404.075821, rel=0.005)
    assert off["functions"][0]["name"] in {"__epoll_pwait", "syscall"}
