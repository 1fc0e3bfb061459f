"""Constructs .etl files, for what no public trace shows. The layouts are those of the Windows SDK.

Times are milliseconds from the start of the recording.
"""

import struct
import uuid
from typing import NamedTuple

KERNEL = 0xFFFFF80000000000
BOOT = 133_000_000_000_000_000  # Dates count 100 ns from 1601.
FIREFOX = "c923f508-96e4-5515-e32c-7539d1b10504"
JSCRIPT = "57277741-3638-4a4b-bdba-0ac6e45da56c"
TCPIP = "2f07e2ee-15db-40f1-90ef-9d7ba282188a"
IMAGE_ID = "b3e675d7-2554-4f18-830b-2762732560de"
SYSTEM_PATHS = "9b79ee91-b5fd-41c0-a243-4248e266e9d0"
WINDOW_RESTORED = "917b96b1-ecad-4dab-a760-8d49027748ae"
XPCOM_SHUTDOWN = "26d1e091-0ae7-4f49-a554-4214445c505c"
START, END, FIRST_LIST, LAST_LIST, LOAD = 1, 2, 3, 4, 10


def pack(layout, *values):
    return struct.pack("<" + layout, *values)


def wide(text):
    return text.encode("utf-16le") + b"\0\0"


def narrow(text):
    return text.encode() + b"\0"


def guid(text):
    return uuid.UUID(text).bytes_le


def padded(data):
    return data + bytes(-len(data) % 8)


def codes_of(data):
    """Bytes as they are, and for a short run of one byte the match that both methods spell so."""
    codes, at = [], 0
    while at < len(data):
        run = 0
        while at and run < 9 and data[at + run : at + run + 1] == data[at - 1 : at]:
            run += 1
        codes.append(pack("H", run - 3) if run >= 3 else data[at : at + 1])
        at += run if run >= 3 else 1
    return codes


def xpress(data):
    """[MS-XCA]'s plain LZ77."""
    codes, out = codes_of(data), b""
    for first in range(0, len(codes) + 1, 32):
        group = codes[first : first + 32]
        bits = "".join(str(len(code) - 1) for code in group).ljust(32, "1")
        out += pack("I", int(bits, 2)) + b"".join(group)
    return out


def lznt1(data):
    """Chunks of 4 KiB, each stored as it is if that is shorter."""
    out = b""
    for start in range(0, len(data), 4096):
        chunk = data[start : start + 4096]
        codes = codes_of(chunk)
        packed = b""
        for first in range(0, len(codes), 8):
            group = codes[first : first + 8]
            packed += pack("B", sum(len(code) - 1 << bit for bit, code in enumerate(group)))
            packed += b"".join(group)
        flags, body = (0xB000, packed) if len(packed) < len(chunk) else (0x3000, chunk)
        out += pack("H", flags | len(body) - 1) + body
    return out


class Field(NamedTuple):
    """Of a TraceLogging event: `type` is its bytes in the schema, and `value` in the payload."""

    name: str
    type: bytes
    value: bytes


class Trace:
    """Each method logs an event on the processor `cpu`, in the order of the calls."""

    def __init__(self, pointer=8, frequency=10_000_000, clock=1, start=0, boot=BOOT):
        self.pointer, self.frequency, self.clock = pointer, frequency, clock
        self.start, self.boot = start, boot
        self.cpu = 0
        self.events = {}

    def ticks(self, time):
        return round((60_000 + time) * self.frequency / 1000)

    def pointers(self, *values):
        return pack(("Q" if self.pointer == 8 else "I") * len(values), *values)

    def log(self, event):
        self.events.setdefault(self.cpu, []).append(padded(event))
        return self

    def kernel(self, time, hook, payload, version=2):
        kind = 0x11 if self.pointer == 8 else 0x10
        head = pack("HBBHHQ", version, kind, 0xC0, 16 + len(payload), hook, self.ticks(time))
        return self.log(head + payload)

    def classic(self, time, name, kind, payload=b"", pid=0, tid=0):
        header = 0x14 if self.pointer == 8 else 0x0A
        head = pack("HBBBxHIIQ", 48 + len(payload), header, 0xC0, kind, 2, tid, pid,
                    self.ticks(time))
        return self.log(head + guid(name) + bytes(8) + payload)

    def provided(self, time, provider, number, payload, pid, tid, items=b"", opcode=0, activity=0):
        header = 0x13 if self.pointer == 8 else 0x12
        head = pack("HBBH2xIIQ", 80 + len(items + payload), header, 0xC0, bool(items), tid, pid,
                    self.ticks(time))
        head += guid(provider) + pack("H3xB18xQ8x", number, opcode, activity)
        return self.log(head + items + payload)

    def process(self, time, pid, name, opcode=START, parent=4, command="", version=4):
        payload = self.pointers(0) + pack("II8x", pid, parent)
        payload += self.pointers(0) * (version >= 3) + bytes(4) * (version >= 4)
        payload += self.pointers(0x1230, 0) + bytes([1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0])
        return self.kernel(time, 0x0300 | opcode, payload + narrow(name) + wide(command), version)

    def thread(self, time, pid, tid, opcode=START, entry=0, name=None):
        payload = pack("II", pid, tid) + self.pointers(0, 0, 0, 0, 0, entry, 0) + bytes(8)
        return self.kernel(time, 0x0500 | opcode, payload + (wide(name) if name else b""), 3)

    def thread_name(self, time, pid, tid, name):
        return self.kernel(time, 0x0548, pack("II", pid, tid) + wide(name))

    def image(self, time, pid, base, path, opcode=LOAD, size=0x2000, stamp=0, checksum=0):
        payload = self.pointers(base, size) + pack("III4x", pid, checksum, stamp)
        payload += self.pointers(0) + bytes(16) + wide(path)
        return self.kernel(time, (0x0300 if opcode == LOAD else 0x1400) | opcode, payload)

    def image_id(self, time, pid, base, stamp, size=0x2000):
        payload = self.pointers(base, size) + pack("II", pid, stamp) + wide("")
        return self.classic(time, IMAGE_ID, 0, payload)

    def pdb(self, time, pid, base, debug_id, path):
        payload = self.pointers(base) + pack("I", pid) + guid(debug_id[:32])
        return self.classic(time, IMAGE_ID, 36,
                            payload + pack("I", int(debug_id[32:], 16)) + narrow(path))

    def interval(self, time, milliseconds, source=0):
        return self.kernel(time, 0x0F49, pack("III", source, round(milliseconds * 10_000), 0))

    def sample(self, time, tid, address, flags=0):
        return self.kernel(time, 0x0F2E, self.pointers(address) + pack("IHBx", tid, 1, flags))

    def walk(self, time, pid, tid, addresses, logged=None):
        payload = pack("QII", self.ticks(time), pid, tid) + self.pointers(*addresses)
        return self.kernel(logged or time, 0x1820, payload)

    def sampled(self, time, pid, tid, *addresses):
        return self.sample(time, tid, addresses[0]).walk(time, pid, tid, addresses)

    def key(self, time, pid, tid, key, is_kernel=False):
        payload = pack("QII", self.ticks(time), pid, tid) + self.pointers(key)
        return self.kernel(time, 0x1825 if is_kernel else 0x1826, payload)

    def definition(self, time, key, addresses):
        return self.kernel(time, 0x1823, self.pointers(key, *addresses))

    def switch(self, time, old, new):
        return self.kernel(time, 0x0524, pack("II16x", new, old))

    def logged(self, time, pid, tid, name, fields=(), provider="Demo", opcode=0):
        """A TraceLogging event."""
        schema = b"\0" + narrow(name) + b"".join(narrow(f.name) + f.type for f in fields)
        items = b""
        for kind, data, more in [(12, narrow(provider), 1), (11, schema, 0)]:
            data = pack("H", len(data) + 2) + data
            items += pack("HHHH", 8 + len(padded(data)), kind, more, len(data)) + padded(data)
        payload = b"".join(field.value for field in fields)
        name_guid = str(uuid.uuid5(uuid.NAMESPACE_DNS, provider))
        return self.provided(time, name_guid, 0, payload, pid, tid, items, opcode)

    def firefox(self, pid, tid, kind, start, end=None, phase=0, fields=(), logged=None):
        times = [0 if time is None else self.ticks(time) for time in (start, end)]
        common = [Field("StartTime", b"\x0a", pack("Q", times[0])),
                  Field("EndTime", b"\x0a", pack("Q", times[1])),
                  *[Field("Phase", b"\x04", pack("B", phase or 0))] * (phase is not None),
                  Field("InnerWindowId", b"\x0a", bytes(8)),
                  Field("CategoryPair", b"\x08", bytes(4))]
        return self.logged(logged or end or start, pid, tid, kind, [*common, *fields],
                           "Mozilla.FirefoxTraceLogger")

    def jit(self, time, pid, start, size, name):
        payload = self.pointers(0, start) + pack("Q24x", size) + wide(name)
        return self.provided(time, JSCRIPT, 9, payload, pid, 0)

    def file_name(self, time, key, path, hook=0x0424):
        return self.kernel(time, hook, self.pointers(key) + wide(path))

    def file_open(self, time, tid, handle, path):
        payload = self.pointers(0, handle) + pack("I12x", tid) + wide(path)
        return self.kernel(time, 0x0440, payload, 3)

    def transfer(self, time, tid, key, size, is_write=False, handle=0, version=3):
        who = (self.pointers(0, handle, key) + pack("I", tid) if version == 3
               else self.pointers(0, tid, handle, key))
        return self.kernel(time, 0x0443 + is_write, bytes(8) + who + pack("I4x", size), version)

    def network(self, time, tid, connection, number, size=0):
        before = {1073: 12, 1332: 8, 1169: 4, 1170: 4}.get(number, 0)
        payload = self.pointers(0) + bytes(before) + pack("I", size)
        return self.provided(time, TCPIP, number, payload, 0, tid, activity=connection)

    def buffers(self, size=4096, compression=0, lost=0, end=10_000, mode=0, is_finished=True):
        """The buffers of the file: the header's, then those of the last processor first."""
        filled = []
        for cpu, events in sorted(self.events.items(), reverse=True):
            used = size
            for event in events:
                if used + len(event) > size:
                    filled.append((cpu, []))
                    used = 72
                filled[-1][1].append(event)
                used += len(event)

        def buffer(cpu, content, method):
            stored = {0: lambda data: data.ljust(size - 72, b"\xff"), 2: lznt1, 3: xpress}[method]
            body = stored(content)
            return pack("I36xH2xIIH18x", 72 + len(body), cpu, compression, 72 + len(content),
                        0x60 if method else 0x20) + body

        def date(time):
            return self.boot + (60_000 + time) * 10_000

        header = pack("I4xIIQ8xII4xIII", size, 22631, 4, date(end) * is_finished,
                      mode | 0x4000000 * bool(compression), (len(filled) + 1) * is_finished,
                      self.pointer, lost, self.frequency // 10**6)
        header += self.pointers(0, 0) + bytes(176)
        header += pack("QQQII", self.boot, self.frequency if self.clock == 1 else 1,
                       date(self.start), self.clock, 0) + wide("Test") + wide("test.etl")
        first = pack("HBBHH8xQ8x", 2, self.pointer // 4, 0xC0, 32 + len(header), 0,
                     self.ticks(self.start))
        return [buffer(0, padded(first + header), 0),
                *(buffer(cpu, b"".join(events), compression) for cpu, events in filled)]

    def file(self, **options):
        return b"".join(self.buffers(**options))


def app(**options):
    """Process 41 with thread 11, in the app.exe of testdata/reports/symbols, and a kernel."""
    trace = Trace(**options)
    kernel = KERNEL if trace.pointer == 8 else 0x82000000
    trace.process(0.01, 41, "app.exe", FIRST_LIST).thread(0.02, 41, 11, FIRST_LIST, 0x401000)
    trace.image_id(0.03, 41, 0x400000, 0x60112233)
    trace.pdb(0.03, 41, 0x400000, "00112233445566778899AABBCCDDEEFFB", r"C:\out\app.pdb")
    trace.image(0.03, 41, 0x400000, r"\Device\HarddiskVolume3\Apps\app.exe", FIRST_LIST)
    return trace.image(0.04, 0, kernel, r"\SystemRoot\nt.exe", FIRST_LIST).interval(0.05, 1)
