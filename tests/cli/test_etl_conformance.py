"""Real traces of Windows 7, 8 and 11, against the values that other tools found in them.

tests/formats/profiles/etl_test.cpp checks the values that concern the container.
"""

import bisect
import datetime
import itertools
import json
import lzma
from collections import Counter
from pathlib import Path

import pytest

from support.reports import frames_of, processed


def load(conformance, name):
    """The trace, unpacked, and its expected values by key."""
    folder = conformance / "etl"
    Path("trace.etl").write_bytes(lzma.decompress((folder / f"{name}.etl.xz").read_bytes()))
    rows = (folder / f"{name}.expected.tsv").read_text().splitlines()[1:]
    return Path("trace.etl"), dict(row.split("\t")[:2] for row in rows)


def under(expected, prefix):
    return {key[len(prefix) :]: value for key, value in expected.items() if key.startswith(prefix)}


def fields(text):
    return dict(field.split("=", 1) for field in text.split(" "))


def check_start(profile, expected):
    start = datetime.datetime.fromisoformat(expected["start_utc"].replace("Z", "+00:00"))
    assert profile["meta"]["startTime"] == pytest.approx(start.timestamp() * 1000, abs=0.01)


def times_of(thread):
    samples = thread["samples"]
    return samples.get("time") or list(itertools.accumulate(samples["timeDeltas"]))


def places(profile, thread, stack):
    """Innermost first, as (library, offset); or (None, address) outside the images."""
    found = []
    for name in frames_of(thread, stack)[::-1]:
        frame = thread["stackTable"]["frame"][stack]
        resource = thread["funcTable"]["resource"][thread["frameTable"]["func"][frame]]
        found.append((None, int(name, 16)) if resource < 0 else (
            profile["libs"][thread["resourceTable"]["lib"][resource]],
            thread["frameTable"]["address"][frame]))
        stack = thread["stackTable"]["prefix"][stack]
    return found


def in_kernel(library, offset):
    if library is None:
        return offset >= 1 << 63
    name = library["name"].lower()
    return name.endswith(".sys") or name in ("ntoskrnl.exe", "hal.dll", "ci.dll", "cdd.dll")


def check_stacks(profile, expected):
    for key, text in under(expected, "stack:").items():
        if not key.endswith(":sample"):
            continue
        sample = fields(text)
        [thread] = [it for it in profile["threads"] if str(it["tid"]) == sample["tid"]]
        row = bisect.bisect(times_of(thread), float(sample["ms"]) - 0.001)
        assert str(thread["pid"]) == sample["pid"]
        assert times_of(thread)[row] == pytest.approx(float(sample["ms"]), abs=0.001)
        # Callers are one byte back, but not the frame that the kernel interrupted.
        interrupted = (0, int(sample["kernel_frames"]))
        found = [f"{lib['name'].lower()}+{at + (depth not in interrupted):#x}" if lib else hex(at)
                 for depth, (lib, at) in
                 enumerate(places(profile, thread, thread["samples"]["stack"][row]))]
        assert found == expected[f"stack:{key[:-7]}:leaf_first"].lower().split(";"), key


def check_libraries(profile, expected):
    for key, text in under(expected, "image:").items():
        path, rest = text.removeprefix("path=").split(" size=")
        image = fields("size=" + rest)
        code_id = f"{int(image['stamp'], 16):08x}{image['size'][2:]}"
        debug_id = image.get("guid", "").replace("-", "").upper() + image.get("age", "")
        for library in profile["libs"]:
            if (library["codeId"] or "").lower() == code_id:
                assert library["name"].lower() == key.split(":")[1].lower()
                assert library["breakpadId"] == debug_id
                assert not debug_id or library["debugPath"] == image["pdb"]
                break
        else:  # Only libraries with a frame are listed.
            assert key.split(":")[1].lower() in ("test.exe", "test.x64.exe"), path


@pytest.mark.parametrize("name", ["net.4.5.2.x64", "net.4.5.x86"])
def test_samples(symbolicate, conformance, name):
    trace, expected = load(conformance, name)
    profile = processed(symbolicate, trace, "--report", "r.json")
    [report] = json.loads(Path("r.json").read_text())["profiles"]
    assert (report["samples"], report["warnings"]) == (int(expected["samples_non_idle"]), [])
    assert profile["meta"]["interval"] == int(expected["interval_100ns"]) / 1e4
    check_start(profile, expected)

    processes, leaves, depths, shapes = Counter(), Counter(), Counter(), Counter()
    for thread in profile["threads"]:
        processes[f"{thread['processName']}:{thread['pid']}"] += thread["samples"]["length"]
        for stack, count in Counter(thread["samples"]["stack"]).items():
            frames = places(profile, thread, stack)
            leaves[frames[0][0] and frames[0][0]["name"].lower()] += count
            depths[len(frames)] += count
            shapes[in_kernel(*frames[0]), in_kernel(*frames[-1])] += count
    assert processes == {key: int(n) for key, n in under(expected, "process:").items()}
    for module, count in under(expected, "leaf:").items():
        assert leaves[module] == int(count), module
    assert leaves[None] == int(expected["leaf_in_no_image"])
    assert max(depths) == int(expected["max_depth"])
    # The sampled address is the leaf: of a sample without a stack, and of a stack that lacks it.
    shape = {key: int(n) for key, n in under(expected, "shape:").items()}
    completed = shapes[True, False] - shape["kernel+own_user"] - shape["kernel+late_user"]
    assert 0 <= completed <= int(expected["first_frame_is_not_ip"])
    bare = (shapes[False, False] + completed - shape["user_only"],
            shapes[True, True] - shape["kernel_only"])
    assert min(bare) >= 0 and sum(bare) == shape["none"]

    first = fields(expected["first_non_idle_sample"])
    thread = min(profile["threads"], key=lambda it: times_of(it)[0])
    assert (str(thread["pid"]), str(thread["tid"])) == (first["pid"], first["tid"])
    assert times_of(thread)[0] == pytest.approx(float(first["ms"]), abs=0.001)
    check_stacks(profile, expected)
    check_libraries(profile, expected)


def test_trace_logging(symbolicate, conformance):
    trace, expected = load(conformance, "TraceLoggingTester")
    profile = processed(symbolicate, trace)
    check_start(profile, expected)
    provider = expected["tracelogging_provider"].split(" ")[0]
    counts, first = Counter(), {}
    for thread in profile["threads"]:
        assert (thread["processName"], thread["samples"]["length"]) == (
            expected[f"process_name:{thread['pid']}"], 0)
        for index, data in zip(thread["markers"]["name"], thread["markers"]["data"]):
            name = thread["stringArray"][index]
            assert data.pop("type") == f"{provider}/{name}"
            counts[name] += 1
            first.setdefault(name, ";".join(f"{key}={value}" for key, value in data.items()))
    assert counts == {key: int(n) for key, n in under(expected, "tracelogging_count:").items()}
    assert under(expected, "tracelogging_fields:").items() <= first.items()


def test_io_that_was_not_recorded(symbolicate, conformance):
    """It has the kernel's disk and TCP events, which are not those that Talos counts."""
    trace, _ = load(conformance, "net.4.5.2.x64")
    report = json.loads(symbolicate("io", trace, "--exe", "Test.x64", "--json").out)
    assert (report["pid"], report["counters"], report["files"]) == (3676, [], [])
    assert [it["message"].split(" ")[1] for it in report["warnings"]] == [
        "window-restored", "FileIoRead", "Microsoft-Windows-TCPIP"]
