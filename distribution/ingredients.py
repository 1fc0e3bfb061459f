"""What the portable build is made from. A new dependency is one line here."""

GLIBC = "2.28"

# conda-forge's packages.
TOOLS = ["gxx_linux-64=15", f"sysroot_linux-64={GLIBC}", "cmake", "ninja", "pkg-config", "patchelf"]
LINKED = [  # Shared libraries. Those that end up being needed are bundled, with their licences.
    "isa-l",
    "libcurl",  # For its header alone.
    "liblzma-devel",
    "libzip",
    "pugixml",
    "re2=2023.03.02",  # Later ones load 36 libraries of Abseil, which slows every start.
    "zlib",
    "zstd",
]
COMPILED_IN = [
    "cli11=2.7",
    "cpp-httplib=0.43",
    "fmt=12",
    "libboost-headers",
    "llvmdev=19",
    "rapidjson",
    "xxhash",
]

# Debian's packages of headers and static libraries, for what conda-forge lacks.
FROM_DEBIAN = ["libfwnt-dev", "libmspack-dev", "libprotozero-dev"]
