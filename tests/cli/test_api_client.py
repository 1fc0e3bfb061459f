"""`--server`, against mocks that keep the rules of Mozilla's services."""

import collections
import json
import re
from pathlib import Path

import pytest

from support.modules import ID, files_in, profile_of, resolve, stacks_of
from support.servers import Mock, closed_port

MANY = [f"lib{number}.so" for number in range(40)]
FRAME = {
    "function": "outer",
    "function_offset": "0x4",
    "file": "t.c",
    "line": 5,
    "inlines": [{"function": "inner", "file": "u.h", "line": 70}],
}


def v5_result(job):
    """Every module but those named "unknown…" has a symbol at each address that ends in 4."""
    names = [name for name, _ in job["memoryMap"]]

    def frame(position, index, address):
        is_named = address % 16 == 4 and not names[index].startswith("unknown")
        place = {"frame": position, "module": "code name", "module_offset": hex(address)}
        return place | (FRAME if is_named else {})

    return {
        "stacks": [[frame(i, *pair) for i, pair in enumerate(stack)] for stack in job["stacks"]],
        "found_modules": {f"{n}/{i}": not n.startswith("unknown") for n, i in job["memoryMap"]},
    }


def eliot(exchange, edit=lambda result: None):
    jobs = json.loads(exchange.body).get("jobs")
    if exchange.path != "/symbolicate/v5":
        return exchange.reply(404)
    names = [name for job in jobs for name, _ in job["memoryMap"]]
    is_valid = all(re.fullmatch(r"[\w .+{}@<>~-]+", name, re.ASCII) for name in names)
    if len(jobs) > 10 or not is_valid or "disliked.so" in names:
        return exchange.reply(400, {"title": "job 0 has invalid modules"})
    results = [v5_result(job) for job in jobs]
    edit(results[0])
    exchange.reply(200, {"results": results})


def asked(server):
    jobs = [job for seen in server.seen for job in json.loads(seen.body).get("jobs", [])]
    return collections.Counter(
        (job["memoryMap"][index][0], address)
        for job in jobs
        for stack in job["stacks"]
        for index, address in stack
    )


@pytest.mark.parametrize("ending", ["", "/", "/symbolicate/v5"])
def test_inline_frames_files_and_lines(symbolicate, ending):
    with Mock(eliot) as server:
        url = server.url + ending
        result = symbolicate("lookup", f"libt.so/{ID}", "1004", "1800", "--server", url, "--json")
    assert [json.loads(line)["frames"] for line in result.out.splitlines()] == [
        [
            {"function": "inner", "file": "u.h", "line": 70, "column": None},
            {"function": "outer", "file": "t.c", "line": 5, "column": None},
        ],
        [],
    ]


def test_an_odd_module_fails_no_other(symbolicate):
    odd = ["[vdso]", "", "Helper (GPU)", "disliked.so", "unknown.so"]
    with Mock(eliot) as server:
        result = resolve(symbolicate, "--server", server.url, modules=odd + MANY[:8])
    assert [result.statuses.pop(name) for name in MANY[:8]] == ["resolved"] * 8
    assert set(result.statuses.values()) == {"missing"}
    assert "invalid modules" in result.modules["disliked.so"]["tried"][0]["outcome"]
    assert not {"[vdso]", ""} & {name for name, _ in asked(server)}


def test_modules_share_requests_and_no_address_is_asked_twice(symbolicate):
    Path("in").mkdir()
    for page in range(4):
        addresses = [0x1004, 0x2004 + page * 16, 0x1800]
        Path(f"in/{page}.json").write_bytes(profile_of(MANY + ["unknown.so"], addresses))
    with Mock(eliot) as server:
        symbolicate("in", "-f", "folded", "-o", "out/", "--server", server.url, "--no-system")
    assert set(asked(server).values()) == {1}
    assert len([name for name, _ in asked(server) if name != "unknown.so"]) == len(MANY) * 6
    assert len(server.seen) < len(MANY) * 4
    for name in files_in("out"):
        assert Path("out", name).read_text().count(f"outer;inner {2 * len(MANY)}\n") == 1


def test_a_large_module_is_split(symbolicate):
    addresses = "\n".join(f"{16 * number:x}" for number in range(20001)).encode()
    with Mock(eliot) as server:
        result = symbolicate("lookup", f"libt.so/{ID}", "--server", server.url, stdin=addresses)
    assert len(result.out.splitlines()) >= 20001 and len(asked(server)) == 20001
    assert max(len(json.loads(r.body)["jobs"][0]["stacks"][0]) for r in server.seen) <= 20000


@pytest.mark.parametrize(
    "path, otherwise", [("/symbolicate/v4", 404), ("/", 404), ("/", 400)], ids=str
)
def test_v4_where_that_is_all_there_is(symbolicate, path, otherwise):
    def answer(exchange):
        job = json.loads(exchange.body)
        if exchange.path != path or job.get("version") != 4:
            return exchange.reply(otherwise)
        names = [name for name, _ in job["memoryMap"]]
        known = [name == "libt.so" for name in names]
        stacks = [
            [
                f"{'f(int) (in x)' if known[i] and at == 0x1004 else hex(at)} (in {names[i]})"
                for i, at in stack
            ]
            for stack in job["stacks"]
        ]
        exchange.reply(200, {"symbolicatedStacks": stacks, "knownModules": known})

    with Mock(answer) as server:
        sample = {"modules": ["libt.so", "u.so"], "addresses": [0x1004, 0x1800]}
        result = resolve(symbolicate, "--server", server.url, **sample)
    assert result.stacks == {"f(int) (in x)", "libt.so+0x1800", "u.so+0x1004", "u.so+0x1800"}
    assert result.statuses == {"libt.so": "resolved", "u.so": "missing"}


@pytest.mark.parametrize(
    "edit",
    [lambda result: result["stacks"][0].pop(0), lambda result: result["stacks"][0].reverse()],
    ids=["a frame short", "in another order"],
)
def test_an_answer_that_does_not_fit_names_nothing(symbolicate, edit):
    def answer(exchange):
        if len(exchange.server.seen) == 1:
            return eliot(exchange, edit)
        eliot(exchange)

    with Mock(answer) as server:
        result = resolve(symbolicate, "--server", server.url, addresses=[0x1000, 0x1014, 0x1018, 4])
    assert result.stacks == {"outer;inner", "libt.so+0x1000", "libt.so+0x1018"}
    assert len(server.seen) == 2


def test_busy_and_garbled_answers_are_retried(symbolicate):
    faults = [(429, ""), (200, "<html>busy</html>")]
    with Mock(lambda it: it.reply(*faults.pop(0)) if faults else eliot(it)) as server:
        assert resolve(symbolicate, "--server", server.url).stacks == {"outer;inner"}


def test_servers_that_cannot_answer(symbolicate):
    with closed_port() as port, Mock() as no_api:
        flags = ["--server", f"http://127.0.0.1:{port}", "--server", no_api.url]
        result = resolve(symbolicate, *flags, modules=MANY)
    assert set(result.statuses.values()) == {"unreachable"}
    assert "no symbolication API" in result.tried[1]
    assert len(no_api.seen) < len(MANY)


def test_a_server_that_dies_during_a_run(symbolicate):
    Path("a.json").write_bytes(profile_of(["libt.so"], [0x1004]))
    Path("b.json").write_bytes(profile_of(["libt.so"], [0x2004]))

    def answer(exchange):
        if len(exchange.server.seen) > 1:
            return exchange.reply(503, Retry_After="3600")
        eliot(exchange)

    with Mock(answer) as server:
        flags = ["-j", 1, "-f", "folded", "-o", "out/", "--report", "r.json"]
        symbolicate("a.json", "b.json", "--server", server.url, *flags)
    stacks = [stacks_of(Path("out", name).read_text()) for name in files_in("out")]
    assert stacks == [{"outer;inner"}, {"libt.so+0x2004"}]
    assert "unreachable: HTTP 503" in Path("r.json").read_text()
