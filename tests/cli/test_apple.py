"""sample, spindump, crash reports and Instruments."""

import re
from pathlib import Path

import pytest

from support.reports import REPORTS, SYMBOLS, as_file, fixture, processed, read


def rewrite(symbolicate, source, *flags):
    return symbolicate(as_file(source), "-f", "original", "-o", "-", "--no-system", *flags).stdout


def test_printed_names_stay_without_symbols_unless_far_off(symbolicate):
    text = fixture("sample.txt")
    assert read(symbolicate, text).stacks == {"main;My App+0x107f;main": 6, "main": 2}
    far = text.replace("+ 128,132", "+ 2000000,2000004")
    assert read(symbolicate, far).stacks["main;My App+0x107f;My App+0x1080"] == 6


def test_symbols_of_another_build_are_refused(symbolicate):
    result = read(symbolicate, fixture("sample.txt").replace("<0011", "<FF11"), *SYMBOLS)
    assert result.modules["My App"]["status"] == "mismatch"
    assert ";work;" not in result.out


def test_several_reports_in_one_file(symbolicate):
    text = fixture("sample.txt")
    other = text.replace("0x1000", "0x2000").replace("41", "43")
    assert read(symbolicate, text + other, *SYMBOLS).stacks == {"main;work;leaf": 12, "main": 4}
    assert {t["pid"] for t in processed(symbolicate, text + other)["threads"]} == {"41", "43"}


def test_timeline_and_the_frame_below_the_kernel(symbolicate):
    leaf = "(running) 1-6\n"
    text = fixture("spindump.txt").replace(
        leaf, leaf + "       *2  trap + 4 (kernel) [0xfffffe0000001004] 3-4\n"
    )
    assert read(symbolicate, text, *SYMBOLS).stacks["main;work;leaf;trap"] == 2
    samples = processed(symbolicate, text)["threads"][0]["samples"]
    assert samples["time"] == [0, 10, 20, 30, 40, 50]
    assert [s == samples["stack"][0] for s in samples["stack"]] == [1, 1, 0, 0, 1, 1]


def test_huge_count_is_not_expanded(symbolicate):
    text = fixture("spindump.txt").replace("2  main", "4000000000  main")
    assert read(symbolicate, text.replace("] 3-4", "] 1-4000000000")).leaves["main"] == 4e9


def test_text_report_inside_an_ips_file(symbolicate):
    text = '{"bug_type":"288"}\n' + fixture("spindump.txt")
    assert read(symbolicate, text, *SYMBOLS).stacks == {"main;work;leaf": 6, "main": 2}


def test_inlined_frames_are_not_doubled_and_recursion_is_kept(symbolicate):
    call = "0   app  0x100001030 inlined + 4 (a.h:1)\n1   app  0x100001030 main + 48 (a.c:2)\n"
    text = fixture("crash.txt").replace("2   org", call * 2 + "2   org")
    assert "main;main;inlined;main;inlined;My App+0x107f" in read(symbolicate, text).out
    assert read(symbolicate, text, *SYMBOLS).stacks["main;main;main;work;leaf"] == 1


@pytest.mark.parametrize(
    "name, lines",
    [
        (
            "sample.txt",
            [
                "    +   6 work  (in My App) + 64  [0x100001080]  app.c:20",
                "    +     6 leaf  (in My App) + 0,4,...  [0x100001080,0x100001084,...]  app.c:30",
                "        leaf  (in My App)        6",
            ],
        ),
        (
            "spindump.txt",
            [
                "  6  main + 32 (app.c:10 in My App + 4128) [0x100001020]",
                "      6  leaf + 0 (app.c:30 in My App + 4224) [0x100001080] (running) 1-6",
                "  2  main + 0 (app.c:10 in My App + 4096) [0x200001000] 3-4",
            ],
        ),
        (
            "crash.txt",
            [
                "0   org.example.app               \t0x0000000100001080 leaf + 0 (app.c:30)",
                "1   org.example.app               \t0x0000000100001080 work + 64 (app.c:20)",
            ],
        ),
    ],
)
def test_rewritten_in_place(symbolicate, name, lines):
    source = fixture(name).replace("\n", "\r\n").encode()
    assert rewrite(symbolicate, source) == source
    result = rewrite(symbolicate, source, *SYMBOLS)
    assert set(lines) <= set(result.decode().split("\r\n"))
    addresses = re.compile(rb"\[0x.*?\]|0x0000\w+|<.*>")
    assert addresses.findall(result) == addresses.findall(source)
    assert result.count(b"\r\n") == source.count(b"\r\n")
    assert rewrite(symbolicate, result, *SYMBOLS) == result
    assert read(symbolicate, result).lines == read(symbolicate, REPORTS / name, *SYMBOLS).lines


@pytest.mark.parametrize(
    "good, bad, message",
    [
        ('<thread ref="17"/>', '<thread ref="99999999999"/>', "line 11: ref="),
        ('<thread ref="17"/>', '<thread ref="17">', "line 11: bad XML"),
        ('<tid id="3">11</tid>', "<a>" * 50000 + "</a>" * 50000, "line 4: elements are nested"),
    ],
    ids=["ref", "tag", "depth"],
)
def test_damaged_export(symbolicate, good, bad, message):
    assert message in read(symbolicate, fixture("instruments.xml").replace(good, bad), code=1).err


def test_export_expands_no_entity_but_xmls_own(symbolicate):
    Path("other.txt").write_text("other file")
    doctype = f'<!DOCTYPE t [<!ENTITY x SYSTEM "{Path("other.txt").resolve().as_uri()}">]>\n'
    text = fixture("instruments.xml").replace("<trace-query", doctype + "<trace-query", 1)
    result = read(symbolicate, text.replace('name="main"', 'name="f&lt;&x;&gt;"'))
    assert result.stacks["f<&x;>".replace(";", ":")] == 2


def test_export_of_many_pieces(symbolicate):
    text = fixture("instruments.xml")
    row = text.splitlines(True)[-2]
    assert read(symbolicate, text.replace(row, row * 5000), *SYMBOLS).stacks["main"] == 5001
