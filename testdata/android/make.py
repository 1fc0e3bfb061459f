#!/usr/bin/python3
"""Makes the files in this folder from pond.c. Needs clang-19 and lld-19."""

import lzma
import os
import struct
import subprocess
import zlib
from itertools import accumulate
from pathlib import Path

# Each build id is one digit repeated, which makes the debug id that digit 32 times and a 0.
BUILDS = {
    "armv6": ("1", "--target=armv6-linux-androideabi", "-marm"),
    "armv7": ("2", "--target=armv7a-linux-androideabi21", "-mthumb"),
    "armv7_rebuilt": ("3", "--target=armv7a-linux-androideabi21", "-mthumb"),
    "arm64": ("4", "--target=aarch64-linux-android21"),
    "x86": ("5", "--target=i686-linux-android21"),
}
FILTERS: list[int | None] = [None, lzma.FILTER_ARMTHUMB, lzma.FILTER_ARM, lzma.FILTER_X86]
CHUNK = 4096


def branch_filter(chunk: bytes, kind: int | None, position: int) -> bytes:
    if kind is None:
        return chunk
    last: dict[str, int] = {"id": lzma.FILTER_LZMA2}
    both: list[dict[str, int]] = [{"id": kind, "start_offset": position}, last]
    packed = lzma.compress(chunk, lzma.FORMAT_RAW, filters=both)
    return lzma.decompress(packed, lzma.FORMAT_RAW, filters=[last])


def szip(data: bytes, kind: int | None, dictionary: bytes = b"") -> bytes:
    chunks = []
    for start in range(0, len(data), CHUNK):
        deflater = zlib.compressobj(9, wbits=-15, zdict=dictionary)
        chunk = branch_filter(data[start : start + CHUNK], kind, start)
        chunks.append(deflater.compress(chunk) + deflater.flush())
    first = 20 + len(dictionary) + 4 * len(chunks)
    *offsets, total = accumulate(map(len, chunks), initial=first)
    sizes = (total, CHUNK, len(dictionary), len(chunks), (len(data) - 1) % CHUNK + 1)
    header = struct.pack("<4sIHHIHbB", b"SeZz", *sizes, -15, FILTERS.index(kind))
    return header + dictionary + struct.pack(f"<{len(offsets)}I", *offsets) + b"".join(chunks)


def main() -> None:
    os.chdir(Path(__file__).parent)
    for name, (digit, *target) in BUILDS.items():
        link = f"-Wl,--build-id=0x{digit * 40},-soname=libpond.so,-Ttext=0x1000,--image-base=0"
        flags = "-O1 -gline-tables-only -ffile-compilation-dir=/src -fPIC -shared -nostdlib".split()
        command = ["clang-19", *target, *flags, "-fuse-ld=lld", link, "-Wl,-z,max-page-size=4096"]
        subprocess.run([*command, f"-DBUILD={name}", "pond.c", "-o", f"{name}.so"], check=True)
        os.chmod(f"{name}.so", 0o644)

    armv6, armv7, x86 = (Path(f"{name}.so").read_bytes() for name in ("armv6", "armv7", "x86"))
    thumb: list[dict[str, int]] = [{"id": lzma.FILTER_ARMTHUMB}, {"id": lzma.FILTER_LZMA2}]
    Path("armv7.szip").write_bytes(szip(armv7, None))
    Path("armv7.thumb.szip").write_bytes(szip(armv7, lzma.FILTER_ARMTHUMB, armv7[:512]))
    Path("armv6.arm.szip").write_bytes(szip(armv6, lzma.FILTER_ARM))
    Path("x86.x86.szip").write_bytes(szip(x86, lzma.FILTER_X86))
    Path("armv7.thumb.xz").write_bytes(lzma.compress(armv7, filters=thumb))


if __name__ == "__main__":
    main()
