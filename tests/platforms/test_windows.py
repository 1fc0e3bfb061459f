"""Windows' habits, under wine."""

import json
import os
import pty
import ssl
import subprocess
from pathlib import Path

import pytest

from support import native
from support.emulation import set_proxy
from support.paths import BUILD, EMULATED, PROGRAM, TESTDATA
from support.raw import ID, profile, sym, write, write_zip
from support.servers import Mock, wait_until

pytestmark = [
    pytest.mark.skipif(EMULATED != "windows", reason="it is for `./run test windows`"),
    pytest.mark.xdist_group("registry"),
]

PREFIX = BUILD / "emulated/wine"
STORE = {f"libt.so/{ID}/libt.so.sym": sym().encode()}


def on_z(path):
    """Wine's drive Z: is this machine's root."""
    return "Z:" + str(Path(path).absolute()).replace("/", "\\")


def folded(symbolicate, *arguments):
    return symbolicate(*arguments, "-f", "folded", "-o", "-").out


@pytest.fixture
def share(tmp_path):
    """The working directory as a network share."""
    link = PREFIX / "dosdevices/unc/server" / tmp_path.name
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(tmp_path)
    yield rf"\\server\{tmp_path.name}"
    link.unlink()


@pytest.mark.parametrize("form", ["relative", "drive", "verbatim", "share", "verbatim share"])
def test_each_form_of_a_long_path_in_any_script(symbolicate, share, form):
    folder = Path("プロファイル 🙂", *["Ünïcödé" * 8] * 5)
    write(folder / "страница.json", profile())
    write(folder / "символы/libt.so.sym", sym())
    inner = str(folder).replace("/", "\\")
    spelt = {
        "relative": inner,
        "drive": on_z(folder),
        "verbatim": "\\\\?\\" + on_z(folder),
        "share": rf"{share}\{inner}",
        "verbatim share": rf"\\?\UNC{share[1:]}\{inner}",
    }[form]
    assert len(spelt) > 260
    symbolicate(rf"{spelt}\страница.json", "-s", rf"{spelt}\символы", "-o", spelt + "\\出力\\")
    assert "leaf" in (folder / "出力/страница.json").read_text()
    assert os.listdir(folder / "出力") == ["страница.json"]


def test_a_debug_file_is_found_beside_a_binary_on_a_share(symbolicate, share):
    native.dll("bin/pond.dll")
    (frames,) = native.lookup(symbolicate, rf"{share}\bin\pond.dll", [0x1000])
    assert frames[-1][1] == "pond.c"


def test_a_cabinet_in_any_script(symbolicate, monkeypatch):
    native.dll("pond.dll")
    monkeypatch.setenv("TMPDIR", str(write("一時/empty", "").parent.absolute()))
    native.tool("gcab", "-cz", "記号.pd_", "pond.pdb")
    assert native.outermost(symbolicate, "記号.pd_", 0x1000) == "swim"


def test_wildcards_are_expanded_in_paths_and_nowhere_else(symbolicate):
    for name in ("run 1/a.json", "run 2/b.JSON", "run 2/c.jsonl", ".git"):
        write(name, profile())
    write("libt.so.sym", sym())
    result = symbolicate(
        r"run ?\*.json", "-s", "*.sym", "--focus", ".*", "-o", "out", "--report", "-"
    )
    report = json.loads(result.out)
    assert [it["input"] for it in report["profiles"]] == [r"run 1\a.json", r"run 2\b.JSON"]
    assert [it["samples"] for it in report["profiles"]] == [1, 1] and report["coverage"] == 100
    assert "none*.json" in symbolicate("none*.json", "-o", "out", code=2).err
    assert "matches 2 files" in symbolicate("diff", "run*", "run 1", code=2).err


def test_standard_streams_are_binary(symbolicate):
    log = b"a\r\nb\nc\x1ad\xff\x00\n"
    assert symbolicate("stacks", "-", stdin=log).stdout == log


def test_a_console_shows_any_script():
    leader, follower = pty.openpty()
    streams = dict(stdin=follower, stdout=follower, stderr=follower)
    subprocess.run([PROGRAM, "Ωмега.json"], **streams, start_new_session=True)
    shown = b""
    os.set_blocking(leader, False)

    def has_appeared():
        nonlocal shown
        try:
            shown += os.read(leader, 4096)
        except BlockingIOError:
            pass
        return "Ωмега.json".encode() in shown

    wait_until(has_appeared, 10)


def test_output_names_are_ones_that_windows_can_store(symbolicate):
    names = ["CON.json", "com1/p.json", "host:80/p.json", "dot./p.json", 'a<b>|"?*.json']
    write_zip(
        "in.zip", {name: profile() for name in [*names, "É.json", "é.json", "A.json", "a.json"]}
    )
    symbolicate("in.zip", "-o", "out")
    assert {str(path.relative_to("out")) for path in Path("out").rglob("*.json")} == {
        *["_CON.json", "_com1/p.json", "host_80/p.json", "dot_/p.json", "a_b_____.json"],
        *["É.json", "é-2.json", "A.json", "a-2.json"],
    }


@pytest.mark.parametrize(
    "encoding, name", [("cp1252", "é€"), ("Shift_JIS", "表示"), ("ISO-8859-5", "мир"), ("UTF-8", "🙂")]
)
def test_a_code_page_is_decoded_across_reads(symbolicate, encoding, name):
    long_name = "x" + name * 20_000  # Reads end within it, and within its characters.
    dump = (TESTDATA / "reports/xperf.csv").read_text().replace("app.exe (", f"{long_name} (")
    Path("dump.csv").write_bytes(dump.encode(encoding))
    printed = folded(symbolicate, "dump.csv", "--encoding", encoding)
    assert long_name in printed and "\ufffd" not in printed


def test_the_null_device_takes_an_output(symbolicate):
    symbolicate(write("p.json", profile()), "-o", "NUL")
    assert os.listdir() == ["p.json"]


def test_the_cache_is_under_localappdata_in_the_same_layout(symbolicate, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", on_z("Локальные"))
    with Mock(files=STORE) as store:
        assert "leaf" in folded(symbolicate, write("p.json", profile()), "-s", store.url)
    assert symbolicate("cache", "path").out == on_z("Локальные/symbolicate") + "\n"
    cache = Path("Локальные/symbolicate")
    assert os.listdir(cache) == ["libt.so"]
    assert (cache / f"libt.so/{ID}/libt.so.sym").read_text() == sym()


def pdb_module(binary, path):
    dump = native.tool("llvm-pdbutil-19", "dump", "--summary", binary.with_suffix(".pdb"))
    guid = dump.split("GUID: {")[1].split("}")[0].replace("-", "")
    names = {"name": binary.name, "debugName": binary.with_suffix(".pdb").name}
    return {**names, "path": path, "debugPath": "", "breakpadId": guid + "1"}


@pytest.mark.parametrize(
    "folder",
    [r"C:\Windows\System32", r"c:\WINDOWS\system32", r"\??\C:\Windows\System32"]
    + [r"\SystemRoot\System32", r"\Device\HarddiskVolume1\Windows\System32", r"\Windows\System32"],
)
def test_a_system_library_and_its_pdb_are_at_the_profiles_path(symbolicate, tmp_path, folder):
    binary = native.dll(PREFIX / f"drive_c/windows/system32/{tmp_path.name}.dll")
    module = pdb_module(binary, rf"{folder}\{binary.name}")
    native.profile_of("p.json", (module, 0x1000))
    assert "pond.c" in symbolicate("p.json", "-o", "-").out  # Only the PDB knows that.


def test_a_profile_cannot_make_us_ask_a_share(symbolicate, share):
    module = pdb_module(native.dll("pond.dll"), rf"{share}\pond.dll")
    _, reports = native.resolve(symbolicate, [(module, 0x1000)])
    assert reports["pond.pdb"]["status"] == "missing"


@pytest.fixture
def proxy():
    with Mock(files=STORE) as mock:
        yield mock
    set_proxy()


@pytest.mark.parametrize("setting", ["{}", "ftp=127.0.0.1:1;http={}"])
def test_downloads_take_the_systems_proxy(symbolicate, proxy, setting):
    set_proxy(setting.format(proxy.url.removeprefix("http://")), bypassed="*.test;<local>")
    assert "leaf" in folded(symbolicate, write("p.json", profile()), "-s", "http://symbols.invalid")
    assert proxy.paths() == [f"http://symbols.invalid/{path}" for path in STORE]


def test_loopback_and_the_environment_go_before_the_systems_proxy(symbolicate, proxy, monkeypatch):
    set_proxy(proxy.url.removeprefix("http://"))
    run = [write("p.json", profile()), "--no-cache", "-s"]
    with Mock(files=STORE) as other:
        assert "leaf" in folded(symbolicate, *run, other.url)
        monkeypatch.setenv("http_proxy", other.url)
        assert "leaf" in folded(symbolicate, *run, "http://symbols.invalid")
    assert proxy.seen == [] and len(other.seen) == 2


def test_a_download_over_https(symbolicate, monkeypatch):
    """Wine's Schannel accepts any certificate, so only libcurl's own check can refuse one here."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost".split()
    native.tool("openssl", *request, "-keyout", "other.key", "-out", "other.pem")
    native.tool("openssl", *request, "-keyout", "key.pem", "-out", "cert.pem")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    monkeypatch.delenv("CURL_CA_BUNDLE", raising=False)
    with Mock(files=STORE, tls=tls) as store:
        run = [write("p.json", profile()), "-s", store.url.replace("127.0.0.1", "localhost")]
        monkeypatch.setenv("SSL_CERT_FILE", "other.pem")
        assert "certificate is not trusted" in symbolicate(*run, "-o", "out").err
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "leaf" in folded(symbolicate, *run)
