"""How each library that MinGW lacks is built. All are static but libcurl, which is loaded late."""

from dataclasses import dataclass

from distribution.toolchain import ROOT

HOST = "x86_64-w64-mingw32"
TOOLCHAIN = ROOT / "cmake/toolchains/windows.cmake"


@dataclass(frozen=True)
class Recipe:
    package: str  # Debian's source package.
    # Shell commands, run in its source. They install into $PREFIX, and may run $JOBS at once.
    script: str


def _cmake(options: str, source: str = ".", targets: str = "install") -> str:
    return (
        f"cmake -S {source} -B out -G Ninja --toolchain $TOOLCHAIN --log-level=WARNING -Wno-dev"
        " -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX=$PREFIX -DCMAKE_PREFIX_PATH=$PREFIX"
        f" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF {options.strip()}"
        f" && cmake --build out --parallel $JOBS --target {targets}"
    )


def _off(prefix: str, names: str) -> str:
    return "".join(f" -D{prefix}{name}=OFF" for name in names.split())


def _autotools(targets: str, options: str = "") -> str:
    return (
        f"./configure --host={HOST} CC={HOST}-gcc-posix"
        f" --prefix=$PREFIX --disable-shared --disable-nls --disable-dependency-tracking{options}"
        # Debian's patches make the generated files look out of date.
        f" && make -j$JOBS ACLOCAL=: AUTOCONF=: AUTOHEADER=: AUTOMAKE=: {targets}"
    )


def _pkg_config(name: str, libraries: str = "", flags: str = "") -> str:
    """For a library whose own build does not describe it."""
    fields = f"Name: {name}\\nDescription: -\\nVersion: 0\\nLibs: -L$PREFIX/lib {libraries}\\n"
    return f' && printf "{fields}Cflags: {flags}\\n" >$PREFIX/lib/pkgconfig/{name}.pc'


# What cmake/worker.cmake links, and all that this needs. Nothing else of LLVM is built.
_LLVM_PARTS = """
    Demangle Support TargetParser BinaryFormat BitstreamReader BitReader Remarks Core AsmParser
    IRReader TextAPI Object MC MCParser MCDisassembler CodeGenTypes
    DebugInfoCodeView DebugInfoMSF DebugInfoBTF DebugInfoDWARF DebugInfoPDB
    X86Desc X86Disassembler X86Info ARMDesc ARMDisassembler ARMInfo ARMUtils
    AArch64Desc AArch64Disassembler AArch64Info AArch64Utils
""".split()
_LLVM_COMPONENTS = ";".join([f"LLVM{part}" for part in _LLVM_PARTS])

# Debian's packages that need no building, and what to take from /usr/include.
HEADERS = {
    "libboost1.74-dev": "boost",
    "libcli11-dev": "CLI",
    "libprotozero-dev": "protozero",
    "libxxhash-dev": "xxhash.h",
    "rapidjson-dev": "rapidjson",
}

RECIPES = [
    Recipe(
        "libzstd",
        _cmake(_off("ZSTD_", "BUILD_PROGRAMS BUILD_SHARED LEGACY_SUPPORT"), source="build/cmake"),
    ),
    Recipe("xz-utils", _cmake("") + _pkg_config("liblzma", "-llzma", "-DLZMA_API_STATIC")),
    Recipe(
        "libzip",
        _cmake(
            _off("ENABLE_", "COMMONCRYPTO GNUTLS MBEDTLS OPENSSL WINDOWS_CRYPTO BZIP2 LZMA")
            + _off("BUILD_", "TOOLS REGRESS EXAMPLES DOC")
        ),
    ),
    Recipe(
        "libisal",
        "make -f Makefile.unx -j$JOBS arch=mingw host_cpu=x86_64 AS=nasm DEBUG= DEBUG_nasm="
        f" CC={HOST}-gcc-posix units='igzip crc' lib && cp bin/isa-l.a $PREFIX/lib/libisal.a"
        " && install -D -t $PREFIX/include/isa-l include/*.h" + _pkg_config("libisal", "-lisal"),
    ),
    Recipe("libmspack", _autotools("install-libLTLIBRARIES install-data")),
    Recipe("libfwnt", _autotools("install", " --disable-multi-threading-support")),
    Recipe("pugixml", _cmake("")),
    Recipe(
        "re2",  # Debian leaves out its generated tables.
        "make REBUILD_TABLES=1 re2/perl_groups.cc re2/unicode_casefold.cc re2/unicode_groups.cc && "
        + _cmake(_off("RE2_", "BUILD_TESTING"))
        + _pkg_config("re2", "-lre2"),
    ),
    Recipe("fmtlib", _cmake(_off("FMT_", "DOC TEST"))),
    Recipe(
        "cpp-httplib",
        "cp httplib.h $PREFIX/include"
        + _pkg_config(
            "cpp-httplib",
            "-lws2_32",
            "-DCPPHTTPLIB_ZLIB_SUPPORT -DCPPHTTPLIB_LISTEN_BACKLOG=SOMAXCONN",
        ),
    ),
    Recipe(
        "curl",
        _cmake(
            "-DBUILD_SHARED_LIBS=ON -DHTTP_ONLY=ON -DCURL_USE_SCHANNEL=ON -DENABLE_UNICODE=ON"
            " -DCMAKE_SHARED_LINKER_FLAGS=-static"
            + _off("", "BUILD_CURL_EXE PICKY_COMPILER CURL_ZLIB CURL_USE_LIBPSL CURL_USE_LIBSSH2")
        )
        + " && mv $PREFIX/bin/libcurl.dll $PREFIX/bin/libcurl-4.dll",
    ),
    Recipe(
        "llvm-toolchain-19",
        _cmake(
            f"-DLLVM_HOST_TRIPLE={HOST} '-DLLVM_TARGETS_TO_BUILD=X86;ARM;AArch64'"
            " -DLLVM_TABLEGEN=/usr/lib/llvm-19/bin/llvm-tblgen -DLLVM_ENABLE_RTTI=ON"
            " '-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG' -DLLVM_ENABLE_ZSTD=FORCE_ON"
            " -DLLVM_ENABLE_ZLIB=FORCE_ON"
            f" '-DLLVM_DISTRIBUTION_COMPONENTS=cmake-exports;llvm-headers;{_LLVM_COMPONENTS}'"
            + _off("LLVM_INCLUDE_", "TOOLS UTILS TESTS EXAMPLES BENCHMARKS DOCS RUNTIMES")
            + _off("LLVM_ENABLE_", "LIBXML2 BINDINGS WARNINGS"),
            source="llvm",
            targets="install-distribution",
        ),
    ),
]
