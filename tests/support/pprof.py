"""profile.proto and the formats before it, written and read from their specifications."""

import gzip
import struct
from collections import defaultdict
from pathlib import Path


def varint(number):
    number %= 2**64
    out = bytearray()
    while number >= 0x80:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])


def message(*fields):
    """Each field is (number, value): an integer, bytes, or a list of integers to pack."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            value = b"".join(map(varint, value)) if isinstance(value, list) else value
            out += varint(number << 3 | 2) + varint(len(value)) + value
    return out


class Builder:
    def __init__(self, *types):
        self.strings = {"": 0}
        self.fields = [(1, self.value_type(it)) for it in types]

    def text(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def value_type(self, name):
        return message(*enumerate(map(self.text, name.split("/")), 1))

    def add(self, table, *fields):
        """Ids have gaps, as the format allows."""
        number = 3 * len(self.fields) + 7
        self.fields.append((table, message((1, number), *fields)))
        return number

    def mapping(self, start, limit, offset, path, build_id=""):
        numbers = [start, limit, offset, self.text(path), self.text(build_id)]
        return self.add(3, *enumerate(numbers, 2))

    def location(self, address=0, mapping=0, *lines):
        """Each line is (name, system name, file, line), innermost first."""
        functions = [self.add(5, *enumerate(map(self.text, it[:3]), 2)) for it in lines]
        nested = [(4, message((1, id), (2, it[3]))) for id, it in zip(functions, lines)]
        return self.add(4, (2, mapping), (3, address), *nested)

    def named(self, name):
        return self.location(0, 0, (name, "", "", 0))

    def sample(self, locations, values, **labels):
        """A label is a text, or a number and its unit."""
        fields = [(1, locations), (2, values)]
        for key, it in labels.items():
            value = [(2, self.text(it))] if isinstance(it, str) else [(3, it[0])]
            value += [] if isinstance(it, str) else [(4, self.text(it[1]))]
            fields.append((3, message((1, self.text(key)), *value)))
        self.fields.append((2, message(*fields)))

    def bytes(self, strings_first=False):
        strings = [(6, it.encode()) for it in self.strings]
        return message(*(strings + self.fields if strings_first else self.fields + strings))

    def save(self, path):
        Path(path).write_bytes(gzip.compress(self.bytes()))
        return path


def take_varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def fields_of(data):
    fields, at = defaultdict(list), 0
    while at < len(data):
        key, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[key >> 3].append(value)
    return fields


def numbers_of(values):
    numbers = []
    for value in values:
        at = 0
        while isinstance(value, bytes) and at < len(value):
            number, at = take_varint(value, at)
            numbers.append(number)
        numbers += [value] if isinstance(value, int) else []
    return numbers


def read(path):
    """All that a file says, with each id and string replaced by what it stands for."""
    data = Path(path).read_bytes()
    top = fields_of(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
    strings = [it.decode() for it in top[6]]

    def row(fields, kinds):
        """`kinds` has a letter for each field: "s" for a string, "n" for a number, "-" for none."""
        fields = fields_of(fields) if isinstance(fields, bytes) else fields
        values = [((fields[n] or [0])[-1], kind) for n, kind in enumerate(kinds, 1) if kind != "-"]
        return tuple(strings[value] if kind == "s" else value for value, kind in values)

    mappings = {row(it, "n")[0]: row(it, "-nnnss") for it in top[3]}
    functions = {row(it, "n")[0]: row(it, "-sssn") for it in top[5]}
    locations = {}
    for it in map(fields_of, top[4]):
        number, mapping, address, is_folded = row(it, "nnn-n")
        lines = [(functions[f], *place) for f, *place in (row(line, "nnn") for line in it[4])]
        locations[number] = (mappings.get(mapping), address, lines, is_folded)
    return {
        "types": [row(it, "ss") for it in top[1]],
        "samples": [
            (
                [locations[number] for number in numbers_of(it[1])],
                numbers_of(it[2]),
                [row(label, "ssns") for label in it[3]],
            )
            for it in map(fields_of, top[2])
        ],
        "mappings": list(mappings.values()),
        "header": row(top, "------ssnn-n-ss"),
        "period type": [row(it, "ss") for it in top[11]],
        "comments": [strings[it] for it in numbers_of(top[13])],
    }


def cpu_profile(entries, maps="", word="<Q", period=10_000):
    """gperftools' format. Each entry is a count and a stack, leaf first."""
    words = [0, 3, 0, period, 0]
    for count, stack in [*entries, (0, [0])]:
        words += [count, len(stack), *stack]
    return struct.pack(word[0] + word[1] * len(words), *words) + maps.encode()
