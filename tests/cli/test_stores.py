"""Downloading from Breakpad stores, zips, debuginfod and Microsoft stores."""

import base64
import gzip
import ssl
import threading
import time
from pathlib import Path

import pytest

from support.modules import (
    ID,
    NATIVE_SOURCE,
    build_library,
    build_pdb,
    files_in,
    profile_of,
    resolve,
    stacks_of,
    store_of,
    store_path,
    sym,
)
from support.native import tool
from support.raw import OTHER_ID
from support.servers import Exchange, Mock, closed_port
from support.sources import zip_of

CACHE = ("--cache-dir", "cache")
NAMED, BARE = {"outer;inner"}, {"libt.so+0x1004"}
MANY = [f"lib{number}.so" for number in range(40)]
BUILD_ID = "00112233445566778899aabbccddeeff01234567"


def test_paths_in_a_store(symbolicate):
    modules = [{"name": "t.dll", "debugName": "t.pdb"}, "libstdc++.so.6", "a b#?%.so", "..", ""]
    with Mock(files=store_of("t.pdb", "libstdc++.so.6", "a b#?%.so")) as store:
        result = resolve(symbolicate, "-s", store.url + "/", modules=modules)
    assert sorted(store.paths()) == [
        f"/a%20b%23%3F%25.so/{ID}/a%20b%23%3F%25.so.sym",
        f"/libstdc%2B%2B.so.6/{ID}/libstdc%2B%2B.so.6.sym",
        f"/t.pdb/{ID}/t.sym",
    ]
    assert list(result.statuses.values()).count("resolved") == 3
    assert store.seen[0].headers["User-Agent"].startswith("symbolicate/")


def test_only_what_is_not_here_is_asked_for(symbolicate):
    Path("full.sym").write_bytes(sym("full.so", OTHER_ID))
    Path("bare.sym").write_bytes(sym("bare.so", records="PUBLIC 1000 0 exported\n"))
    full, nameless = {"name": "full.so", "breakpadId": OTHER_ID}, {"name": "a", "breakpadId": ""}
    modules = [full, "bare.so", "jitted-7-1.so", nameless]
    with Mock(files=store_of("bare.so")) as store:
        result = resolve(
            symbolicate, "-s", store.url, "-s", "full.sym", "-s", "bare.sym", modules=modules
        )
    assert store.paths() == ["/" + store_path("bare.so")]
    assert result.modules["bare.so"]["source"] == store.url


def test_redirect_to_a_signed_url_keeps_credentials_home(symbolicate):
    signed = "/libstdc%2B%2B.so.6?sig=a%2Fb%2Bc%3D&x=1%262"
    with (
        Mock(lambda it: it.reply(200, gzip.compress(sym()), Content_Encoding="gzip")) as bucket,
        Mock(lambda it: it.reply(302, Location=bucket.url + signed)) as store,
    ):
        url = store.url.replace("//", "//me:s3cret@") + "/try?token=t0ken"
        result = resolve(symbolicate, "-s", url, "-v", *CACHE)
    assert result.stacks == NAMED
    assert store.paths() == [f"/try/{store_path()}?token=t0ken"]
    assert base64.b64decode(store.seen[0].headers["Authorization"].split()[1]) == b"me:s3cret"
    assert bucket.paths() == [signed]
    assert "Authorization" not in bucket.seen[0].headers
    assert "Referer" not in bucket.seen[0].headers
    assert Path("cache", store_path()).read_bytes() == sym()
    stored = "".join(Path("cache", name).read_text() for name in files_in("cache"))
    for secret in ("s3cret", "t0ken", "sig="):
        assert secret not in result.err + result.report + stored


@pytest.mark.parametrize("credentials", ["me:s3cret", "s3cret", "me:s3@cret", "me:s3/cret"])
def test_no_failure_shows_credentials(symbolicate, credentials):
    with Mock(lambda it: it.reply(401)) as server:
        url = server.url.replace("//", f"//{credentials}@")
        flags = ["-s", url, "-s", url + "/s.zip", "--server", url, "--debuginfod", url]
        module = {"name": "libt.so", "codeId": BUILD_ID}
        result = resolve(symbolicate, *flags, "-v", modules=[module])
        as_input = symbolicate(url + "/p.json", "--report", "input.json", code=1)
    assert result.status == "unreachable" and len(result.tried) == 4
    assert "cret" not in result.err + result.report + as_input.err + Path("input.json").read_text()


def test_a_redirect_cannot_reach_a_file_or_go_round(symbolicate):
    Path("local.sym").write_bytes(sym())
    with (
        Mock(lambda it: it.reply(302, Location=Path("local.sym").resolve().as_uri())) as to_file,
        Mock(lambda it: it.reply(302, Location="again")) as loop,
    ):
        result = resolve(symbolicate, "-s", to_file.url, "-s", loop.url)
    assert result.stacks == BARE
    assert result.tried == [
        "unreachable: redirected to an unsafe or invalid URL",
        "unreachable: too many redirects",
    ]


def test_https_checks_the_certificate(symbolicate, monkeypatch):
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    where = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"]
    tool("openssl", *request.split(), *where)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    with Mock(files=store_of("libt.so"), tls=tls) as store, Mock() as plain:
        untrusted = resolve(symbolicate, "-s", store.url)
        assert untrusted.status == "unreachable" and "certificate" in untrusted.tried[0]
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert resolve(symbolicate, "-s", store.url, "--no-cache").stacks == NAMED
        store.answer = lambda it: it.reply(302, Location=plain.url)
        assert resolve(symbolicate, "-s", store.url).status == "unreachable"
        assert plain.seen == []


def test_proxy(symbolicate, monkeypatch):
    with Mock(files=store_of("libt.so")) as proxy, closed_port() as port:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert resolve(symbolicate, "-s", f"http://127.0.0.1:{port}").stacks == NAMED
    assert proxy.paths() == [f"http://127.0.0.1:{port}/{store_path()}"]


CUT = sym().index(b"FUNC 2000")
GZIP = {"Content_Encoding": "gzip"}
BAD_ANSWERS = {
    "page": (dict(body="<html>moved</html>"), "missing", "symbol file"),
    "empty": (dict(body=""), "missing", "symbol file"),
    "other build": (dict(body=sym(debug_id=OTHER_ID)), "mismatch", OTHER_ID),
    "cut at a line": (dict(body=sym()[:CUT], length=len(sym())), "unreachable", "cut short"),
    "cut without length": (dict(body=sym()[: CUT + 18], length=False), "unreachable", "cut short"),
    "gzip without trailer": (dict(body=gzip.compress(sym())[:-8], **GZIP), "corrupt", "cut short"),
    "gzip of bad sum": (dict(body=gzip.compress(sym())[:-8] + bytes(8), **GZIP), "corrupt", ""),
    "unknown encoding": (dict(body=sym(), Content_Encoding="br"), "corrupt", "Content-Encoding"),
    "absurd length": (dict(body=sym(), length=1 << 60), "corrupt", "--max-unpacked"),
}


@pytest.mark.parametrize("answer, status, words", BAD_ANSWERS.values(), ids=BAD_ANSWERS)
def test_a_bad_download_is_neither_used_nor_cached(symbolicate, answer, status, words):
    with Mock(lambda it: it.reply(200, **answer)) as store:
        result = resolve(symbolicate, "-s", store.url, *CACHE)
        assert (result.stacks, result.status) == (BARE, status)
        assert words in result.tried[0]
        assert list(Path("cache").iterdir()) == []
        store.answer = lambda it: it.reply(200, sym())
        assert resolve(symbolicate, "-s", store.url, *CACHE).stacks == NAMED


def test_the_store_after_an_error_page_serves(symbolicate):
    with (
        Mock(lambda it: it.reply(200, "<html>moved</html>")) as first,
        Mock(files=store_of("libt.so")) as second,
    ):
        result = resolve(symbolicate, "-s", first.url, "-s", second.url, *CACHE)
    assert result.stacks == NAMED and "symbol file" in result.tried[0]
    assert Path("cache", store_path()).read_bytes() == sym()


def test_what_cannot_be_verified_is_used_but_not_cached(symbolicate):
    with Mock(lambda it: it.reply(200, sym(), length=False)) as store:
        result = resolve(symbolicate, "-s", store.url, *CACHE)
        assert (result.stacks, result.warnings) == (NAMED, ["not-cached"])
        store.answer = lambda it: it.reply(200, sym(debug_id=OTHER_ID))
        assert resolve(symbolicate, "-s", store.url, "--ignore-id", *CACHE).status == "unverified"
        assert files_in("cache") == []
        store.answer = lambda it: it.reply(200, gzip.compress(sym()), length=False, **GZIP)
        assert resolve(symbolicate, "-s", store.url, *CACHE).warnings == []
        assert store_path() in files_in("cache")


@pytest.mark.parametrize(
    "code, status, attempts",
    [(404, "missing", 1), (403, "missing", 1), (400, "missing", 1), (503, "unreachable", 5)],
)
def test_a_miss_is_not_remembered(symbolicate, code, status, attempts):
    with Mock(lambda it: it.reply(code)) as store:
        assert resolve(symbolicate, "-s", store.url).status == status
        assert len(store.seen) == attempts
        store.answer = lambda it: it.reply(200, sym())
        assert resolve(symbolicate, "-s", store.url).status == "resolved"


def test_retries_back_off_and_obey_retry_after(symbolicate):
    answers = [(429, b"", {"Retry_After": "1"}), (502, b"", {}), (200, sym(), {})]

    def answer(exchange):
        status, body, headers = answers.pop(0)
        exchange.reply(status, body, **headers)

    with Mock(answer) as store:
        assert resolve(symbolicate, "-s", store.url).stacks == NAMED
    first, second, third = (request.time for request in store.seen)
    assert second - first >= 1 and third - second >= 0.5


def test_a_dead_server_is_given_up_on_once(symbolicate):
    with (
        closed_port() as port,
        Mock(lambda it: it.server.closing.wait()) as silent,
        Mock(lambda it: it.reply(503, Retry_After="3600")) as failing,
        Mock(files=store_of(MANY[-1])) as alive,
    ):
        urls = [f"http://127.0.0.1:{port}", silent.url, failing.url, alive.url]
        flags = [flag for url in urls for flag in ("-s", url)]
        result = resolve(symbolicate, *flags, "--network-timeout", 1, modules=MANY)
    assert result.statuses == dict.fromkeys(MANY, "unreachable") | {MANY[-1]: "resolved"}
    assert len(silent.seen) <= 16 and len(failing.seen) <= 24


def test_a_file_that_always_fails_costs_no_other(symbolicate):
    def answer(exchange):
        if MANY[0] in exchange.path:
            exchange.reply(500, Retry_After="3600")
        elif MANY[1] in exchange.path:
            exchange.reply(200, sym(MANY[1]), length=1000)
            exchange.server.closing.wait()
        else:
            exchange.reply_from(store_of(*MANY))

    with Mock(answer) as store:
        result = resolve(symbolicate, "-s", store.url, "--network-timeout", 2, modules=MANY)
    assert result.statuses == dict.fromkeys(MANY, "resolved") | dict.fromkeys(
        MANY[:2], "unreachable"
    )


def test_eight_downloads_run_at_once_and_no_more(symbolicate):
    together = threading.Barrier(8, timeout=30)
    places = threading.Semaphore(8)

    def answer(exchange):
        is_within_bounds = places.acquire(blocking=False)
        together.wait()
        time.sleep(0.02)
        places.release()
        exchange.reply_from(store_of(*MANY) if is_within_bounds else {})

    with Mock(answer) as store:
        result = resolve(symbolicate, "-s", store.url, "-j", 1, modules=MANY)
    assert set(result.statuses.values()) == {"resolved"} and len(store.seen) == len(MANY)


def test_a_symbols_zip_is_fetched_once_and_again_when_it_changes(symbolicate):
    def answer(exchange):
        tag = f'"{len(files)}"'
        if exchange.headers["If-None-Match"] == tag:
            exchange.reply(304)
        else:
            sent.append(tag)
            exchange.reply(200, zip_of(files), ETag=tag)

    def resolved(*flags):
        url = server.url + "/build/symbols.ZIP?signature=1"
        statuses = resolve(symbolicate, "-s", url, *flags, modules=modules).statuses
        return list(statuses.values()).count("resolved")

    modules = ["a.so", "b.so", {"name": "late.so", "breakpadId": OTHER_ID}]
    files, sent = store_of("a.so", "b.so"), []
    with Mock(answer) as server:
        assert [resolved(), resolved(), resolved("--offline")] == [2, 2, 2]
        assert (len(server.seen), sent) == (2, ['"2"'])
        files[store_path("late.so", OTHER_ID)] = sym("late.so", OTHER_ID)
        assert resolved() == 3
        server.answer = lambda it: it.reply(503, Retry_After="3600")
        assert resolved() == 3


@pytest.mark.parametrize("body", [b"<html>sign in</html>", zip_of(store_of("libt.so"))[:-30]])
def test_a_bad_symbols_zip_is_not_cached(symbolicate, body):
    with Mock(files={"s.zip": body}) as server:
        result = resolve(symbolicate, "-s", server.url + "/s.zip", *CACHE, modules=MANY[:3])
    assert set(result.statuses.values()) == {"corrupt"}
    assert len(server.seen) == 1 and files_in("cache") == []


def test_urls_as_inputs(symbolicate):
    profile = profile_of(["libt.so"])
    files = {"a.json.gz": gzip.compress(profile), "b.zip": zip_of({"x/p.json": profile})}
    with Mock(files=files | store_of("libt.so")) as server:
        flags = ["-s", server.url, "-f", "folded", "--no-system"]
        symbolicate(server.url + "/a.json.gz?sig=s3cret", *flags, "-o", "one/")
        symbolicate(server.url + "/b.zip", *flags, "-o", "two/")
        assert "404" in symbolicate(server.url + "/none.json", code=1).err
        server.seen.clear()
        assert "--offline" in symbolicate(server.url + "/b.zip", "--offline", code=1).err
        assert server.seen == []
    assert (files_in("one"), files_in("two")) == (["a.folded"], ["x/p.folded"])
    assert stacks_of(Path("two/x/p.folded").read_text()) == NAMED


@pytest.mark.parametrize("flag", ["--server", "--debuginfod", "--symsrv"])
def test_a_server_must_be_a_url(symbolicate, flag):
    Path("p.json").write_bytes(profile_of(["libt.so"]))
    assert flag in symbolicate("p.json", flag, "symbols", code=2).err


def test_debuginfod(symbolicate):
    module, address = build_library("built/libt.so", BUILD_ID)
    build_library("other/libt.so", "ff" + BUILD_ID[2:])
    sample = {"modules": [module], "addresses": [address]}
    path = f"buildid/{BUILD_ID}/debuginfo"
    with Mock(files={path: Path("other/libt.so").read_bytes()}) as server:
        flags = ["--debuginfod", server.url, *CACHE]
        assert resolve(symbolicate, *flags, **sample).status == "mismatch"
        assert files_in("cache") == []
        server.files[path] = Path("built/libt.so").read_bytes()
        assert resolve(symbolicate, *flags, **sample).stacks == NAMED
        assert resolve(symbolicate, *flags, "--offline", **sample).stacks == NAMED
        assert f".build-id/00/{BUILD_ID[2:]}.debug" in files_in("cache")

        # An older profile has no build id, but the stripped binary does.
        del module["codeId"]
        tool("strip", "built/libt.so")
        result = resolve(symbolicate, *flags, "--no-cache", "-s", "built/libt.so", **sample)
        assert result.stacks == NAMED


def test_debuginfod_supplies_the_dwz_file(symbolicate):
    fields = "".join(f"int field{number};" for number in range(50))
    Path("shared.h").write_text(f"struct big {{ {fields} }} big;\n" + NATIVE_SOURCE)
    module, address = build_library("a.so", BUILD_ID, '#include "shared.h"\n')
    build_library("b.so", "ff" + BUILD_ID[2:], '#include "shared.h"\n')
    tool("dwz", "-m", "common", "-M", "/nowhere/common.debug", "a.so", "b.so")
    common_id = tool("readelf", "-n", "common").split("Build ID: ")[1].split()[0]
    files = {BUILD_ID: Path("a.so").read_bytes(), common_id: Path("common").read_bytes()}
    sample = {"modules": [module], "addresses": [address]}
    with Mock(files={f"buildid/{key}/debuginfo": file for key, file in files.items()}) as server:
        assert resolve(symbolicate, "--debuginfod", server.url, **sample).stacks == NAMED
    assert server.paths() == [f"/buildid/{key}/debuginfo" for key in files]
    assert resolve(symbolicate, "--offline", **sample).stacks == NAMED


@pytest.mark.parametrize("name", ["t.pdb", "t.pd_"])
def test_microsoft_store(symbolicate, name):
    module, address = build_pdb()
    tool("gcab", "--create", "--zip", "t.pd_", "t.pdb")
    path = f"t.pdb/{module['breakpadId']}/{name}"
    files = {path: Path(name).read_bytes()}
    sample = {"modules": [module, "libt.so"], "addresses": [address]}
    with Mock(lambda it: it.reply(200, files.get(it.path[1:], "Symbol Not Found"))) as server:
        assert resolve(symbolicate, "--symsrv", server.url, *CACHE, **sample).stacks > NAMED
    assert all(path.startswith("/t.pdb/") for path in server.paths())
    assert server.seen[0].headers["User-Agent"].startswith("Microsoft-Symbol-Server/")
    assert files_in("cache") == [path, path + ".downloaded-from"]
    assert resolve(symbolicate, "--offline", *CACHE, **sample).stacks > NAMED


XPERF_WITHOUT_DEBUG_IDS = """BeginHeader
I-Start, TimeStamp, Process Name ( PID), BaseAddr, EndAddr, Checksum, TimeDateStamp, DefaultBase, \
FileName
SampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU, \
ThreadStartImage!Function, Image!Function, Count, SampledProfile type
EndHeader
I-Start, 5, app.exe (7), 0x10000, {end:#x}, 0x0, {time:#x}, 0x10000000, "C:\\app\\t.dll"
SampledProfile, 900, app.exe (7), 8, 0x11000, 0, app.exe!0x1, t.dll!0x11000, 1, Unbatched
"""


def leaf_by_code_id(symbolicate, time_stamp, size, *flags):
    Path("x.csv").write_text(XPERF_WITHOUT_DEBUG_IDS.format(end=0x10000 + size, time=time_stamp))
    folded = symbolicate("x.csv", "-f", "folded", "-o", "-", "--no-system", *flags).out
    return folded.rsplit(" ", 1)[0].split(";")[-1]


@pytest.mark.parametrize("code_id", ["5F00ABCD2A000", "5F00ABCD2a000"])
def test_a_store_is_asked_by_code_id(symbolicate, code_id):
    text = sym("t.pdb", records=f"INFO CODE_ID {code_id} t.dll\nFUNC 1000 10 0 work\n")
    with Mock(files={f"t.dll/{code_id}/t.sym": text}) as store:
        assert leaf_by_code_id(symbolicate, 0x5F00ABCD, 0x2A000, "-s", store.url, *CACHE) == "work"
    assert leaf_by_code_id(symbolicate, 0x5F00ABCD, 0x2A000, *CACHE) == "work"


def test_a_code_id_leads_to_the_binary_and_that_to_its_pdb(symbolicate):
    module, _ = build_pdb()
    image = Path("t.dll").read_bytes()
    header = int.from_bytes(image[0x3C:0x40], "little")
    time_stamp, size = (int.from_bytes(image[header + at :][:4], "little") for at in (8, 80))
    files = {
        f"t.dll/{time_stamp:08X}{size:x}/t.dll": image,
        f"t.pdb/{module['breakpadId']}/t.pdb": Path("t.pdb").read_bytes(),
    }
    with Mock(files=files) as store:
        assert leaf_by_code_id(symbolicate, time_stamp, size, "--symsrv", store.url) == "inner"


@pytest.mark.parametrize("age", ["1A", "1a"])
def test_an_age_in_either_case(symbolicate, age):
    stored = ID[:32] + age
    module = {"name": "t.dll", "debugName": "t.pdb", "breakpadId": stored.upper()}
    with Mock(files={store_path("t.pdb", stored): sym("t.pdb", stored)}) as store:
        assert resolve(symbolicate, "-s", store.url, *CACHE, modules=[module]).stacks == NAMED
    assert resolve(symbolicate, *CACHE, modules=[module]).stacks == NAMED


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_credentials_is_named(symbolicate, monkeypatch, scheme):
    monkeypatch.setattr(Exchange, "do_CONNECT", Exchange.do_GET, raising=False)
    with Mock(lambda exchange: exchange.reply(407)) as proxy, closed_port() as port:
        monkeypatch.setenv(f"{scheme}_proxy", proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        result = resolve(symbolicate, "-s", f"{scheme}://127.0.0.1:{port}")
    assert result.status == "unreachable" and "407: the proxy's credentials" in result.tried[0]
