# The program that reads native files, and the only one that links LLVM's readers.
add_executable(symbolicate_worker worker/main.cpp)
symbolicate_configure(symbolicate_worker)
# All of it but `main`, which its fuzzer links too.
add_library(symbolicate_worker_readers STATIC)
symbolicate_add_sources(symbolicate_worker_readers worker)
get_target_property(worker_sources symbolicate_worker_readers SOURCES)
list(FILTER worker_sources EXCLUDE REGEX "/worker/main.cpp$")
set_target_properties(symbolicate_worker_readers PROPERTIES SOURCES "${worker_sources}")
symbolicate_join_folders(symbolicate_worker_readers worker)
symbolicate_configure(symbolicate_worker_readers)
llvm_map_components_to_libnames(worker_llvm debuginfodwarf debuginfopdb object mcdisassembler
                                x86desc x86disassembler x86info armdesc armdisassembler arminfo
                                aarch64desc aarch64disassembler aarch64info)
target_link_libraries(symbolicate_worker_readers PUBLIC symbolicate_formats ${worker_llvm})
target_link_libraries(symbolicate_worker PRIVATE symbolicate_worker_readers)
# It loads each library that a unit refers to, so it shares no unit with the other readers.
set_property(SOURCE base/bytes/zip_reader.cpp base/bytes/zip_source.cpp base/bytes/zip_salvage.cpp
             PROPERTY UNITY_GROUP apart_from_worker)
set_property(SOURCE formats/symbols/native/build_id.cpp formats/symbols/native/packets.cpp
             formats/symbols/native/sysroot.cpp PROPERTY UNITY_GROUP shared_with_worker)
# The disassemblers' tables hold 100,000 pointers. At a fixed address none needs relocating, which
# would take 3 ms and 2.5 MB at each start.
target_link_options(symbolicate_worker PRIVATE $<$<PLATFORM_ID:Linux>:-no-pie>)
# The build tree mirrors an installation, so the library finds it in the same way in both.
set_target_properties(symbolicate_worker PROPERTIES OUTPUT_NAME symbolicate-worker
                      RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/libexec/symbolicate>)
add_dependencies(symbolicate_cli symbolicate_worker)

# A library and a worker work together only if they agree on the version and on these files, which
# define their messages.
set(release ${PROJECT_VERSION})
foreach(header formats/symbols/native/protocol.h formats/symbols/native/encoding.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(SHA1 ${PROJECT_SOURCE_DIR}/${header} digest)
  string(SUBSTRING ${digest} 0 8 digest)
  string(APPEND release -${digest})
endforeach()
set_property(SOURCE formats/symbols/native/release.cpp PROPERTY COMPILE_DEFINITIONS
             SYMBOLICATE_RELEASE="${release}")
