"""`symbolicate serve`."""

import concurrent.futures
import contextlib
import gzip
import io
import json
import re
import select
import socket
import time
import urllib.parse
import zipfile
from pathlib import Path

import pytest

from support.modules import (
    ID,
    build_library,
    profile_of,
    resolve,
    store_of,
    store_path,
    sym,
    write_files,
)
from support.raw import OTHER_ID
from support.paths import EMULATED
from support.servers import Mock, call, serving

JOB = {"memoryMap": [["libt.so", ID]], "stacks": [[[0, 0x1004]]]}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    store = write_files(tmp_path_factory.mktemp("store"), store_of("libt.so", 'q"é (GPU)'))
    with serving("-s", store, "--no-system", "--no-cache", "--max-request", "1M") as served:
        yield served


def function_in(served, name, debug_id=ID, address=0x1004):
    reply = served.post({"memoryMap": [[name, debug_id]], "stacks": [[[0, address]]]})
    return reply["results"][0]["stacks"][0][0].get("function")


def test_v5(server):
    modules = [["libt.so", ID.lower()], ["gone.so", ID], ["unused.so", ID]]
    stacks = [[[0, 0x2004], [0, 0x1004], [0, 0x1800]], [], [[1, 16], [-1, 2**64 - 2], [0, 0x2004]]]
    reply = server.post({"jobs": [{"memoryMap": modules, "stacks": stacks}, JOB]})
    first, second = reply["results"]
    found = {"module": "libt.so", "function_offset": "0x4", "function_size": "0x10", "file": "t.c"}
    plain = found | {"module_offset": "0x2004", "function": "second", "line": 9}
    inlined = found | {"module_offset": "0x1004", "function": "outer", "line": 5}
    inlined["inlines"] = [{"function": "inner", "file": "u.h", "line": 70}]
    assert first["stacks"] == [
        [
            {"frame": 0} | plain,
            {"frame": 1} | inlined,
            {"frame": 2, "module": "libt.so", "module_offset": "0x1800"},
        ],
        [],
        [
            {"frame": 0, "module": "gone.so", "module_offset": "0x10"},
            {"frame": 1, "module": "<unknown>", "module_offset": "0xfffffffffffffffe"},
            {"frame": 2} | plain,
        ],
    ]
    assert first["found_modules"] == {
        f"libt.so/{ID.lower()}": True,
        f"gone.so/{ID}": False,
        f"unused.so/{ID}": None,
    }
    assert first["module_errors"][f"gone.so/{ID}"][0]["name"] == "missing"
    assert server.post(JOB)["results"] == [second]


@pytest.mark.parametrize("path", ["/symbolicate/v4", "/", ""])
def test_v4(server, path):
    stacks = [[[0, 0x1004], [0, 0x1800], [1, 16], [-1, 32]]]
    job = {"version": 4, "memoryMap": [["libt.so", ID], ["gone.so", ID]], "stacks": stacks}
    assert server.post(job, path) == {
        "symbolicatedStacks": [
            ["outer (in libt.so)", "0x1800 (in libt.so)", "0x10 (in gone.so)", "0x20"]
        ],
        "knownModules": [True, False],
    }


def test_a_module_is_found_by_its_id_and_never_by_a_path_or_name_alone(server):
    assert function_in(server, 'q"é (GPU)') == "outer"
    for debug_id in (OTHER_ID, "", "0" * 33, "not hex", "../" + ID):
        assert function_in(server, "libt.so", debug_id) is None
    for name in ("", "[vdso]", "../libt.so", "/libt.so", "x\0", store_path()):
        assert function_in(server, name) is None


@pytest.mark.parametrize(
    "request_, words",
    [
        (b"", "not valid JSON"),
        (b'{"jobs": [', "not valid JSON"),
        (json.dumps(JOB).encode() + b"x", "not valid JSON"),
        (b"[" * 100000, "not valid JSON"),
        ([], "must be a JSON object"),
        ({"jobs": 1}, "jobs: not an array"),
        ({"jobs": [JOB, 1]}, "jobs[1]: a job must be an object"),
        ({"stacks": [[]]}, '"memoryMap" is missing'),
        ({"memoryMap": []}, '"stacks" is missing'),
        (JOB | {"memoryMap": [["libt.so"]]}, "memoryMap[0]: a module must be two strings"),
        (JOB | {"memoryMap": [["x" * 2000, ID]]}, "limit of 1024 bytes"),
        (JOB | {"memoryMap": [["", ""]] * 20001}, "limit of 20000 modules"),
        ({"jobs": [{"memoryMap": [], "stacks": []}] * 10001}, "limit of 10000 jobs"),
        (JOB | {"stacks": [7]}, "stacks[0]: not an array"),
        (JOB | {"stacks": [[], [[0, 1], [1, 1]]]}, "stacks[1][1]: the module index 1 is outside"),
        (JOB | {"stacks": [[[2**64 - 1, 1]]]}, "is outside"),
        (JOB | {"stacks": [[[0, 1, 2]]]}, "a frame must be two integers"),
        *(
            (JOB | {"stacks": [[[0, address]]]}, "the address must be an integer")
            for address in (-2, 1.5, "0x10", None, 2**64)
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_told_why(server, request_, words):
    assert words in server.post(request_, status=400)["error"]


def test_a_request_is_read_whatever_its_headers_say(server):
    expected = server.post(JOB)
    padded = json.dumps(JOB).encode() + b" " * 20000
    for kind in ("text/plain", "application/x-www-form-urlencoded", "multipart/form-data; b=1"):
        assert server.post(padded, Content_Type=kind) == expected
    assert server.post(JOB, Accept_Encoding="br, gzip", Range="bytes=5-9999999") == expected
    assert server.post(gzip.compress(padded), Content_Encoding="gzip") == expected
    assert server.post(iter([b"\xef\xbb\xbf", padded])) == expected


def test_request_size_is_capped_however_it_is_sent(server):
    large = json.dumps(JOB).encode() + b" " * (3 << 20)
    for body, headers in (
        (large, {}),
        (iter([large]), {}),
        (gzip.compress(large), {"Content_Encoding": "gzip"}),
        (b"{}", {"Content_Length": str(1 << 50)}),
    ):
        assert "--max-request" in server.post(body, status=413, **headers)["error"]


def test_cors_only_under_the_secret_path(server):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-v]{39}", server.url)
    endpoint = server.url + "/symbolicate/v5"
    preflight = call(endpoint, "OPTIONS", Access_Control_Request_Headers="user-agent")
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == "user-agent"
    assert "POST" in preflight.headers["Access-Control-Allow-Methods"]
    answers = [preflight, call(endpoint, "POST", JOB), call(endpoint, "POST", b"?"), call(endpoint)]
    assert [answer.status for answer in answers] == [204, 200, 400, 405]
    assert {answer.headers["Access-Control-Allow-Origin"] for answer in answers} == {"*"}
    for base in (server.url[:-40], server.url[:-1], server.url + "x"):
        for method in ("POST", "OPTIONS", "GET"):
            outside = call(base + "/symbolicate/v5", method, JOB)
            assert outside.status == 404 and "Access-Control-Allow-Origin" not in outside.headers


def test_a_client_that_hangs_up_harms_no_other(server):
    body = json.dumps(JOB | {"stacks": [[[0, 0x1004]] * 50000]}).encode()
    path = urllib.parse.urlsplit(server.url).path
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        head = f"POST {path}/symbolicate/v5 HTTP/1.1\r\nContent-Length: {len(body)}\r\n\r\n"
        client.sendall(head.encode() + body)
        assert client.recv(12) == b"HTTP/1.1 200"
    assert len(server.post(body)["results"][0]["stacks"][0]) == 50000


def test_idle_connections_hold_up_no_request(server):
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.port))).send(b"P")
        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            # Each of them would hold a thread for 30 s.
            assert pool.submit(function_in, server, "libt.so").result(timeout=25) == "outer"


def test_a_request_that_trickles_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(b"GET / HTTP/1.1\r\nX: ")
        deadline = time.monotonic() + 60
        while not select.select([client], [], [], 0.5)[0]:
            assert time.monotonic() < deadline
            client.sendall(b"x")


def test_an_endless_header_is_cut_off(server):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(b"GET / HTTP/1.1\r\nX: ")
        with pytest.raises(ConnectionError):
            for _ in range(100):
                client.sendall(b"x" * 2**20)
    assert function_in(server, "libt.so") == "outer"


def test_our_client_gets_the_names_of_a_local_run(symbolicate, server):
    sample = {"modules": ["libt.so", 'q"é (GPU)', "u.so"], "addresses": [0x1004, 0x1800, 0x2004]}
    write_files("store", store_of(*sample["modules"][:2]))
    remote = resolve(symbolicate, "--server", server.url, **sample)
    local = resolve(symbolicate, "-s", "store", **sample)
    assert (remote.out, remote.statuses) == (local.out, local.statuses)
    assert "outer;inner" in remote.stacks


def test_addresses_and_ports(symbolicate, server):
    with serving("--base-path", "team/symbols/") as fixed, serving("--base-path", "/") as bare:
        assert fixed.url == f"http://127.0.0.1:{fixed.port}/team/symbols"
        assert bare.url == f"http://127.0.0.1:{bare.port}"
        assert function_in(fixed, "libt.so") is None and function_in(bare, "libt.so") is None
    with serving("--port", 0) as other:
        assert other.url[-39:] != server.url[-39:]
    listening = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    assert [f"0100007F:{server.port:04X}", "0A"] in [row[1:4:2] for row in listening]
    cause = "cannot listen" if EMULATED == "windows" else "in use"  # Wine lacks the text.
    assert cause in symbolicate("serve", "--port", server.port, code=1, timeout=60).err
    for wrong in (["--base-path", "a b"], ["--port", "65536"], ["absent.json"], ["--host", ""]):
        symbolicate("serve", *wrong, code=2, timeout=60)
    assert "--server" in symbolicate("serve", "--server", "no-url", code=2, timeout=60).err


def test_a_miss_is_not_remembered():
    Path("store").mkdir()
    with Mock() as upstream, serving("-s", "store", "-s", upstream.url, "-v") as served:
        assert [function_in(served, name) for name in ("near.so", "far.so")] == [None, None]
        write_files("store", store_of("near.so"))
        upstream.files = store_of("far.so")
        assert [function_in(served, name) for name in ("near.so", "far.so")] == ["outer"] * 2
    assert f"far.so/{ID}: missing" in served.log and f"far.so/{ID}: resolved" in served.log


def test_a_file_that_is_written_over_gives_no_wrong_name():
    Path("libt.so.sym").write_bytes(sym())
    with serving("-s", ".") as served:
        assert function_in(served, "libt.so") == "outer"
        Path("libt.so.sym").write_bytes(sym(debug_id=OTHER_ID).replace(b"outer", b"newer"))
        assert function_in(served, "libt.so") is None
        assert function_in(served, "libt.so", OTHER_ID) == "newer"


def test_requests_at_once_share_one_download():
    def slowly(exchange):
        time.sleep(0.3)
        exchange.reply(200, sym())

    with Mock(slowly) as upstream, serving("-s", upstream.url, "--no-cache") as served:
        with concurrent.futures.ThreadPoolExecutor(16) as pool:
            assert set(pool.map(lambda _: function_in(served, "libt.so"), range(32))) == {"outer"}
    assert len(upstream.seen) == 1


def test_open_tables_stay_within_the_budget():
    names = [f"lib{number}.so" for number in range(6)]
    write_files("store", store_of(*names))
    with serving("-s", "store") as served:
        function_in(served, names[0])
        cost = served.status()["open_bytes"]
    with serving("-s", "store", "--max-open", 2 * cost, "-v") as served:
        for name in names[1:]:
            assert [function_in(served, names[0]), function_in(served, name)] == ["outer"] * 2
            assert (served.status()["open_tables"], served.status()["open_bytes"]) == (2, 2 * cost)
        assert function_in(served, names[1]) == "outer"
    assert [served.log.count(name + "/" + ID + ": ") for name in names] == [1, 2, 1, 1, 1, 1]
    with serving("-s", "store", "--max-open", cost - 1) as served:
        assert function_in(served, names[0]) == "outer" and served.status()["open_tables"] == 0


def profile_url(served):
    link = served.process.stdout.readline().strip()
    pattern = r"https://profiler\.firefox\.com/from-url/([^/]+)/\?symbolServer=([^/]+)"
    url, symbol_server = map(urllib.parse.unquote, re.fullmatch(pattern, link).groups())
    assert symbol_server == served.url and url.startswith(served.url + "/")
    return url


def test_it_serves_the_profile_and_no_other_file():
    module, address = build_library("built/libt.so", "ab" * 20)
    profile = profile_of([module | {"path": str(Path("built/libt.so").resolve())}], [address])
    Path("p.json").write_bytes(gzip.compress(profile))
    Path("private.txt").write_text("private")
    with serving("p.json") as served:
        response = call(profile_url(served))
        assert response.headers["Content-Encoding"] == "gzip"
        assert gzip.decompress(response.body) == profile
        assert function_in(served, "libt.so", module["breakpadId"], address) == "outer"
        for path in ("private.txt", "profile.json/../private.txt", "..%2Fprivate.txt", "%0A"):
            assert call(f"{served.url}/{path}").status == 404
        assert call(served.url + "/source/v1", "POST", {"file": "private.txt"}).status == 400


def test_a_zip_brings_its_symbols():
    with zipfile.ZipFile("run.zip", "w") as archive:
        archive.writestr("page.json", profile_of(["libt.so"]))
        archive.writestr(store_path(), sym())
    with serving("run.zip") as served:
        response = call(profile_url(served))
        assert response.headers["Content-Type"] == "application/zip"
        assert response.body == Path("run.zip").read_bytes()
        assert function_in(served, "libt.so") == "outer"


def test_a_profile_that_we_left_without_names_gets_them(symbolicate):
    write_files("in", {"a.json": profile_of(["libt.so"])})
    write_files("store", store_of("libt.so"))
    symbolicate("in/a.json", "--no-system", "-o", "unnamed.json")
    with serving("unnamed.json", "-s", "store") as served:
        assert b'"outer"' in gzip.decompress(call(profile_url(served)).body)


def test_what_the_profiler_cannot_load_is_converted(symbolicate):
    write_files("in", {"a.json": profile_of(["libt.so"]), "notes.txt": b"no profile"})
    write_files("store", store_of("libt.so"))
    with serving("in", "-s", "store") as served:
        archive = zipfile.ZipFile(io.BytesIO(call(profile_url(served)).body))
    assert archive.namelist() == ["a.json"] and b'"outer"' in archive.read("a.json")
    assert "notes.txt" in symbolicate("serve", "in/notes.txt", code=1, timeout=60).err
