"""Small recordings in Chrome's formats."""


def nodes(*stacks):
    """The nodes of stacks such as "main;f", each with its parent; and the id of each stack."""
    ids = {"": 1}
    rows = [{"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1}}]
    for stack in stacks:
        names = stack.split(";")
        for depth, name in enumerate(names):
            if (path := ";".join(names[: depth + 1])) not in ids:
                ids[path] = len(ids) + 1
                place = {"url": "https://a.test/a.js", "lineNumber": 4, "columnNumber": 0}
                frame = {"functionName": name} | ({} if name.startswith("(") else place)
                parent = ids[";".join(names[:depth])]
                rows.append({"id": ids[path], "parent": parent, "callFrame": frame})
    return rows, [ids[stack] for stack in stacks]


def cpu_profile(stacks, deltas=None):
    """A .cpuprofile, whose nodes name their children."""
    rows, samples = nodes(*stacks)
    deltas = deltas or [1000] * len(samples)
    for row in rows:
        row["hitCount"] = samples.count(row["id"])
        row["children"] = [it["id"] for it in rows if it.get("parent") == row["id"]]
    rows = [{key: it[key] for key in it if key != "parent"} for it in rows]
    times = {"startTime": 5000, "endTime": 6000 + sum(deltas)}
    return {"nodes": rows, **times, "samples": samples, "timeDeltas": deltas}


def event(name, phase, ms, args=None, pid=7, tid=7, **more):
    fields = {"name": name, "ph": phase, "ts": 1_000_000 + ms * 1000, "pid": pid, "tid": tid}
    return {"args": args or {}, "cat": "toplevel"} | fields | more


def sampling(stacks, pid=7, tid=7):
    """One sample each millisecond from 1 on, in two chunks that come from the sampler's thread."""
    rows, samples = nodes(*stacks)
    events = [event("Profile", "P", 0, {"data": {"startTime": 1_000_000}}, pid, tid, id="0x1")]
    half = len(samples) // 2
    for ms, new, part in [(half, rows, samples[:half]), (len(samples), [], samples[half:])]:
        data = {"cpuProfile": {"nodes": new, "samples": part}, "timeDeltas": [1000] * len(part)}
        events.append(event("ProfileChunk", "P", ms, {"data": data}, pid, 99, id="0x1"))
    return events


def navigation(ms, url, frame="MAIN"):
    data = {"documentLoaderURL": url, "isLoadingMainFrame": frame == "MAIN"}
    args = {"data": data, "frame": frame}
    return event("navigationStart", "R", ms, args, cat="blink.user_timing")


def names(process, thread, pid=7, tid=7):
    return [
        event("process_name", "M", -1000, {"name": process}, pid, 0),
        event("thread_name", "M", -1000, {"name": thread}, pid, tid),
    ]


def two_pages(one=10, two=20):
    """`first` runs for `one` ms on one page, and then `second` for `two` ms on another."""
    mark = {"cat": "blink.user_timing"}
    return [
        *names("Renderer", "CrRendererMain"),
        navigation(0.25, ""),
        navigation(0.5, "https://a.test/one"),
        navigation(3.5, "https://a.test/frame", frame="CHILD"),
        navigation(one + 0.5, "https://a.test/two"),
        event("begin", "I", 2.5, **mark),
        event("finish", "I", 6.5, **mark),
        event("span", "b", 8.5, id2={"local": "0x3"}, **mark),
        event("span", "e", one + 3.5, id2={"local": "0x3"}, **mark),
        event("RunTask", "X", 1, {"src": 'a "b"\\c'}, dur=2000),
        event("MinorGC", "B", 4),
        event("MinorGC", "E", 5, {"freed": 3}),
        *sampling(["main;first"] * one + ["main;second"] * two),
    ]
