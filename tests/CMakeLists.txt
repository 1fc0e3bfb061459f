find_package(doctest REQUIRED)

symbolicate_sources(test_sources support formats fetch symbolicator)
add_executable(symbolicate_tests ${test_sources})
symbolicate_configure(symbolicate_tests)
# The tests' own code is not what they exercise, and it compiles in half the time this way.
target_compile_options(symbolicate_tests PRIVATE -O0)
target_link_libraries(symbolicate_tests PRIVATE symbolicate_static doctest::doctest)
set_target_properties(symbolicate_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_property(SOURCE support/fixtures.cpp PROPERTY
             COMPILE_DEFINITIONS SYMBOLICATE_TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
add_test(NAME library COMMAND symbolicate_tests)
add_dependencies(symbolicate_tests symbolicate_worker)

# Built in any case, so that it is checked with the rest.
add_library(symbolicate_fuzz_entry OBJECT fuzz/fuzzer.cpp)
symbolicate_configure(symbolicate_fuzz_entry)
if(SYMBOLICATE_FUZZER)
  # Only the parsers guide the fuzzer, and only they need to be quick.
  set(parsers ${core_sources})
  list(FILTER parsers INCLUDE REGEX "/formats/(base|io|json|profile|symbols/breakpad)/|/request")
  set_property(SOURCE ${parsers} DIRECTORY .. APPEND PROPERTY
               COMPILE_OPTIONS -O1 -fsanitize=fuzzer-no-link)
  add_executable(symbolicate_fuzzer support/exercise.cpp)
  symbolicate_configure(symbolicate_fuzzer)
  target_link_libraries(symbolicate_fuzzer PRIVATE symbolicate_fuzz_entry symbolicate_static)
  target_link_options(symbolicate_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(symbolicate_fuzzer PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
