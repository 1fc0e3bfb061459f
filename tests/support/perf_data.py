"""Writes small perf.data files and jitdumps, as the kernel's and perf's documents lay them out."""

import struct

IP, TID, TIME, READ, CHAIN, PERIOD, IDENTIFIER = (1 << bit for bit in (0, 1, 2, 4, 5, 8, 16))
KERNEL, USER, FLAG = 1, 2, 0x2000
KERNEL_MARK, USER_MARK = 2**64 - 128, 2**64 - 512
ELF, DEX = 2, 3
MS = 1_000_000


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    raw = text.encode() + b"\0"
    return raw + bytes(-len(raw) % 8)


def string(text):
    return struct.pack("<I", len(padded(text))) + padded(text)


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


class Recording:
    """Times are in milliseconds. The id of the event `events[i]` is i + 1."""

    def __init__(self, events=("cpu-clock",), monotonic=True, group=False):
        self.events, self.monotonic, self.group = events, monotonic, group
        self.records, self.features = [], {}

    def add(self, kind, body, time, pid, tid=None, misc=USER):
        stamp = struct.pack("<ii", pid, pid if tid is None else tid) + words(int(time * MS), 1)
        self.records.append(record(kind, body + stamp, misc))
        return self

    def map(self, path, start, size=0x1000, offset=0, time=0, pid=7, build_id="", prot=5):
        body = struct.pack("<ii", pid, pid) + words(start, size, offset)
        body += struct.pack("<I20sII", len(build_id) // 2, bytes.fromhex(build_id), prot, 2)
        misc = (KERNEL if pid < 0 else USER) | (0x4000 if build_id else 0)
        return self.add(10, body + padded(path), time, pid, misc=misc)

    def name(self, name, time=0, pid=7, tid=None, is_exec=False):
        body = struct.pack("<ii", pid, tid or pid) + padded(name)
        return self.add(3, body, time, pid, tid, FLAG if is_exec else 0)

    def fork(self, pid, parent, time, tid=None):
        body = struct.pack("<iiiiQ", pid, parent, tid or pid, parent, int(time * MS))
        return self.add(7, body, time, parent, misc=0)

    def switch(self, time, out, pid=7):
        return self.add(14, b"", time, pid, misc=FLAG if out else 0)

    def sample(self, time, *user, kernel=(), pid=7, tid=None, event=0, period=MS, counts=()):
        """Addresses are innermost first."""
        chain = [*([KERNEL_MARK, *kernel] if kernel else []), *([USER_MARK, *user] if user else [])]
        body = words(event + 1, chain[1]) + struct.pack("<ii", pid, tid or pid)
        body += words(int(time * MS), period)
        if self.group:
            body += words(len(counts), *(x for i, n in enumerate(counts) for x in (n, i + 1)))
        self.records.append(record(9, body + words(len(chain), *chain), KERNEL if kernel else USER))
        return self

    def embed(self, path, kind, symbols, address=0, offset=0):
        """As simpleperf does. Each of `symbols`, which are names by address, has 0x10 bytes."""
        entry = path.encode() + b"\0" + struct.pack("<IQI", kind, address, len(symbols))
        for start, name in symbols.items():
            entry += struct.pack("<QI", start, 0x10) + name.encode() + b"\0"
        entry += bytes(4) if kind == DEX else words(offset)
        self.features[128] = self.features.get(128, b"") + struct.pack("<I", len(entry)) + entry
        return self

    def attribute(self):
        fields = IP | TID | TIME | CHAIN | PERIOD | IDENTIFIER | (READ if self.group else 0)
        flags = 1 << 18 | self.monotonic << 25
        return struct.pack("<IIQQQQQ44xI", 1, 96, 0, MS, fields, 12, flags, self.monotonic)

    def sections(self):
        names = struct.pack("<II", len(self.events), 96)
        for index, name in enumerate(self.events):
            names += self.attribute() + struct.pack("<I", 1) + string(name) + words(index + 1)
        return dict(sorted({12: names, **self.features}.items()))

    def file(self):
        count, data, sections = len(self.events), b"".join(self.records), self.sections()
        ids = words(*range(1, count + 1))
        table = b"".join(self.attribute() + words(104 + 8 * i, 8) for i in range(count))
        start = 104 + len(ids) + len(table)
        header = b"PERFILE2" + words(104, 112, 104 + len(ids), len(table), start, len(data), 0, 0)
        header += sum(1 << bit for bit in sections).to_bytes(32, "little")
        offset, places = start + len(data) + 16 * len(sections), b""
        for section in sections.values():
            places += words(offset, len(section))
            offset += len(section)
        return header + ids + table + data + places + b"".join(sections.values())

    def pipe(self):
        head = [record(64, self.attribute() + words(i + 1)) for i in range(len(self.events))]
        head += [record(80, words(bit) + section) for bit, section in self.sections().items()]
        return b"PERFILE2" + words(16) + b"".join(head + self.records)


def jitdump(*records):
    return struct.pack("<6IQQ", 0x4A695444, 1, 40, 62, 0, 7, 0, 0) + b"".join(records)


def jit_record(kind, time, body):
    return struct.pack("<IIQ", kind, 16 + len(body), int(time * MS)) + body


def jit_load(time, name, start, number, lines=()):
    """Of 0x40 bytes. `lines` are offsets, each with its file and line."""
    debug = words(start, len(lines))
    for offset, file, line in lines:
        debug += struct.pack("<QII", start + offset, line, 0) + file.encode() + b"\0"
    body = bytes(8) + words(start, start, 0x40, number) + name.encode() + bytes(0x41)
    return (jit_record(2, time, debug) if lines else b"") + jit_record(0, time, body)


def jit_move(time, old, new, number):
    return jit_record(1, time, bytes(8) + words(new, old, new, 0x40, number))


def android_app():
    """`Main.run` is interpreted at 0x1000 and compiled at 0x2000; the runtime has `Invoke` at
    0x3000 and `Alloc` at 0x3010; and libgame.so has `draw(int)` at 0x4000."""
    jit, dex = "/data/app_jit_app_cache:0-9", "/data/base.apk!/classes.dex"
    recording = Recording().name("app").map(dex, 0x1000).map(jit, 0x2000, prot=0x4001)
    recording.map("/apex/libart.so", 0x3000).map("/data/libgame.so", 0x4000, offset=0x1000)
    recording.embed(dex, DEX, {0: "Main.run"}).embed(jit, ELF, {0x2000: "Main.run"})
    recording.embed("/apex/libart.so", ELF, {0: "Invoke", 0x10: "Alloc"})
    return recording.embed("/data/libgame.so", ELF, {0x2000: "_Z4drawi"}, 0x2000, 0x1000)
