"""Every form of stack in Apple's reports is read, or warned of; and nothing else becomes one."""

import json

import pytest

from support.reports import SYMBOLS, as_file, fixture, read

THREADS = {"main;work;leaf": 1, "main": 1}
UUID = "00112233-4455-6677-8899-aabbccddeeff"
# Both are return addresses, so the first is in `work`, though `leaf` begins there.
FRAMES = ("0   My App    0x0000000100001080 My App + 4224\n"
          "1   My App    0x0000000100001020 main + 32\n")
LIST = "(0x100001080 0x100001020)\n"


def ips(**members):
    header, body = fixture("crash.ips").split("\n", 1)
    return header + "\n" + json.dumps(json.loads(body) | members)


def frames(*offsets):
    return [{"imageIndex": 0, "imageOffset": offset} for offset in offsets]


def above_threads(text):
    return fixture("crash.txt").replace("Thread 0 Crashed", text + "\nThread 0 Crashed", 1)


@pytest.mark.parametrize("report, title", [
    (above_threads("Last Exception Backtrace:\n" + FRAMES), "Last Exception Backtrace"),
    (above_threads("Last Exception Backtrace:\n" + LIST), "Last Exception Backtrace"),
    (above_threads("Last Exception Backtrace:\n" + LIST.replace(" ", "\n")), "Last Exception"),
    (above_threads("Application Specific Backtrace 1:\n" + FRAMES), "Specific Backtrace 1"),
    (above_threads(f"Application Specific Information:\n*** First throw call stack:\n(\n{FRAMES})\n"
                   "terminating with uncaught exception\n"), "First throw call stack"),
    (above_threads("*** First throw call stack:\n" + LIST), "First throw call stack"),
    (fixture("crash.txt").replace("main + 0\n", "main + 0\nEnqueued from q (Thread 0)\n" + FRAMES),
     "Enqueued from q"),
    (ips(lastExceptionBacktrace=frames(4224, 4128)), "Last Exception Backtrace"),
    (ips(lastExceptionBacktrace=LIST), "Last Exception Backtrace"),
    (ips(asiBacktraces=[FRAMES]), "Application Specific Backtrace"),
    (ips(someLaterBacktrace=frames(4224, 4128)), "someLaterBacktrace"),
], ids=range(11))
def test_the_stack_of_an_exception(symbolicate, report, title):
    result = read(symbolicate, report, *SYMBOLS)
    assert (result.stacks, result.warnings) == (THREADS | {"main;work": 1}, {})
    assert [title in line for line in result.lines if line.endswith(";work")] == [True]


def test_a_list_of_addresses_stays_when_rewritten(symbolicate):
    report = as_file(above_threads("Last Exception Backtrace:\n" + LIST))
    rewritten = symbolicate(report, *SYMBOLS, "-f", "original", "-o", "-").out
    assert LIST in rewritten and "leaf + 0" in rewritten


def test_a_stack_of_an_unknown_form_is_warned_of(symbolicate):
    result = read(symbolicate, ips(exclaveBacktraces=[{"pcs": [1, 2]}], asiBacktraces=[]), *SYMBOLS)
    assert result.stacks == THREADS and "exclaveBacktraces" in result.warnings["unread-stack"]
    assert "damaged-line" in read(symbolicate, above_threads("Something:\n" + FRAMES)).warnings


@pytest.mark.parametrize("word", ["Attributed", "Highlighted"])
def test_a_thread_that_is_blamed(symbolicate, word):
    result = read(symbolicate, fixture("crash.txt").replace("Crashed", word), *SYMBOLS)
    assert (result.stacks, result.warnings) == (THREADS, {})


def test_recursion_that_is_left_out(symbolicate):
    notes = ("-------- RECURSION LEVEL 7\n--------\n"
             "-------- ELIDED 3 LEVELS OF RECURSION THROUGH 0x100001080 work + 64\n--------\n")
    thread = {"frames": frames(4224, 4224, 4128), "originalLength": 6,
              "recursionInfoArray": [{"hottestElided": 2, "coldestElided": 4, "depth": 9}]}
    text = fixture("crash.txt").replace("2   org", notes + "5   org")
    for report in (text, ips(threads=[thread])):
        result = read(symbolicate, report, *SYMBOLS)
        assert "main;<elided recursion>;work;leaf" in result.stacks and not result.warnings


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_stackshot(symbolicate, is_nested):
    thread = {"userFrames": [[0, 4224], [0, 4224], [2, 80]], "kernelFrames": [[1, 16]]}
    shot = {"processByPid": {"7": {"procname": "My App", "threadById": {"70": thread}}},
            "binaryImages": [[UUID, 1 << 32, "P"], ["f" * 32, 1 << 63, "K"], ["0" * 32, 0, "A"]]}
    report = ips(stackshot=shot) if is_nested else '{"bug_type":"288"}\n' + json.dumps(shot)
    result = read(symbolicate, report, *SYMBOLS)
    assert result.stacks == {f"0x50;work;leaf;{'F' * 32}+0x10": 1} | (THREADS if is_nested else {})


def test_the_backtrace_in_a_panic_is_warned_of(symbolicate):
    panic = '{"bug_type":"210"}\n' + json.dumps({"panicString": "Panicked thread, backtrace: 0x1"})
    assert "panic" in read(symbolicate, panic).warnings["unread-stack"]


@pytest.mark.parametrize("symbol", ["My App + 4128", "_mh_execute_header + 4128", "<redacted> + 4"])
def test_what_is_printed_for_lack_of_a_name_is_none(symbolicate, symbol):
    report = above_threads(f"Last Exception Backtrace:\n0   My App  0x100001020 {symbol}\n")
    assert read(symbolicate, report).stacks["My App+0x101f"] == 1


MICROSTACKSHOTS = f"""Date/Time:        2024-05-06 09:00:00.250 +0200
Data Source:      Microstackshots
Steps:            10 STEP

Heaviest stack for the target process:
  10  ??? (My App + 4128) [0x100001020]

Powerstats for:   My App [41]
  10  ??? (My App + 4128) [0x100001020]
    7   ??? (My App + 4224) [0x100001080]
      1   <Kernel mode>
      6   <Effective Thread QoS Background, Requested Thread QoS Background>
    3   <truncated backtrace>
      3   ??? (My App + 4176) [0x100001050]

  Binary Images:
           0x100000000 -   ???  org.example.app 1.0 (1)  <{UUID}>  /Applications/My App
"""


@pytest.mark.parametrize("step", ["", "(10.49 MB/step)", "(5 samples lost)"])
def test_microstackshots_have_notes_that_are_no_frames_and_no_time(symbolicate, step):
    report = '{"bug_type":"202"}\n' + MICROSTACKSHOTS.replace("STEP", step)
    result = read(symbolicate, report, *SYMBOLS)
    assert result.stacks == {"main;leaf": 7, "main;<truncated backtrace>;work": 3}
    assert list(result.warnings) == ["lost-events"] * ("lost" in step)
    assert "samples" in symbolicate("top", as_file(report), "--metric", "time", code=2).err


def test_reports_of_different_intervals_are_not_added_as_time(symbolicate):
    text = fixture("sample.txt")
    slower = text.replace(" millisecond", "0 milliseconds")
    assert "interval-changed" in read(symbolicate, text + slower).warnings
    assert "interval-changed" not in read(symbolicate, text + text).warnings


def top(symbolicate, text, *flags):
    found = json.loads(symbolicate("top", as_file(text), "--json", *SYMBOLS, *flags).out)
    return found["unit"], {row["name"]: row["self"] for row in found["functions"] if row["self"]}


def test_instruments_counters_weigh_by_their_events(symbolicate):
    text = fixture("instruments.xml").replace("time-profile", "counters-profile")
    text = text.replace('<weight id="6">1000000</weight>', '<pmc-event id="6">10</pmc-event>')
    text = text.replace('<weight ref="6"/><tagged', "<pmc-event>500</pmc-event><tagged")
    assert top(symbolicate, text.replace("<weight ref", "<pmc-event ref")) == (
        "events", {"main": 1000, "leaf": 60})


def test_instruments_threads_that_wait_use_no_cpu(symbolicate):
    text = fixture("instruments.xml")
    text = text.replace("</schema>", "<col><mnemonic>thread-state</mnemonic></col></schema>")
    waiting = '<tagged-backtrace ref="19"/>'
    text = text.replace(waiting, waiting + "<thread-state>Blocked</thread-state>")
    assert top(symbolicate, text, "--cpu") == ("ms", {"leaf": 6, "main": 1})


def test_instruments_tables_that_are_not_read_are_told(symbolicate):
    other = '<node><schema name="os-signpost"/></node></trace-query'
    text = fixture("instruments.xml").replace("</trace-query", other)
    assert "os-signpost" in read(symbolicate, text).warnings["several-events"]
