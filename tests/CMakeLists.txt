find_package(doctest REQUIRED)

add_executable(symbolicate_tests)
symbolicate_add_sources(symbolicate_tests support base model formats fetch symbolicator)
# It has doctest's implementation, which a unit that has seen the header cannot add.
set_property(SOURCE support/main.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
symbolicate_configure(symbolicate_tests)
# The tests' own code is not what they exercise, and it compiles in half the time this way.
target_compile_options(symbolicate_tests PRIVATE -O0)
target_link_libraries(symbolicate_tests PRIVATE symbolicate_symbolicator doctest::doctest)
set_target_properties(symbolicate_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(symbolicate_tests PRIVATE
                           SYMBOLICATE_TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
add_test(NAME library COMMAND symbolicate_tests)
add_dependencies(symbolicate_tests symbolicate_worker)

# Built in any case, so that it is checked with the rest.
add_library(symbolicate_fuzz_entry OBJECT fuzz/fuzzer.cpp)
symbolicate_configure(symbolicate_fuzz_entry)
add_library(symbolicate_worker_fuzz_entry OBJECT fuzz/worker_fuzzer.cpp)
symbolicate_configure(symbolicate_worker_fuzz_entry)
target_link_libraries(symbolicate_worker_fuzz_entry PUBLIC symbolicate_worker_readers)
if(SYMBOLICATE_FUZZER)
  # Only the parsers guide the fuzzer, and only they need to be quick.
  foreach(layer base model formats worker_readers)
    target_compile_options(symbolicate_${layer} PRIVATE -O1 -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(symbolicate_fuzzer support/exercise.cpp support/side_files.cpp)
  symbolicate_configure(symbolicate_fuzzer)
  target_link_libraries(symbolicate_fuzzer PRIVATE symbolicate_fuzz_entry symbolicate_symbolicator)
  target_link_options(symbolicate_fuzzer PRIVATE -fsanitize=fuzzer)
  add_executable(symbolicate_worker_fuzzer)
  target_link_libraries(symbolicate_worker_fuzzer PRIVATE symbolicate_worker_fuzz_entry)
  target_link_options(symbolicate_worker_fuzzer PRIVATE -fsanitize=fuzzer LINKER:--gc-sections)
  add_dependencies(symbolicate_fuzzer symbolicate_worker_fuzzer)
  set_target_properties(symbolicate_fuzzer symbolicate_worker_fuzzer PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
