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
