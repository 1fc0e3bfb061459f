cmake_minimum_required(VERSION 3.25)
project(symbolicate VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Turns raw-address profiles into profiles people can read")

option(SYMBOLICATE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SYMBOLICATE_FUZZER "Build the fuzzer, which needs clang" OFF)
option(SYMBOLICATE_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

# All of the library's code. The program, the worker and the tests link it statically.
symbolicate_sources(core_sources formats fetch symbolicator)
list(FILTER core_sources EXCLUDE REGEX "/formats/symbols/worker/")
add_library(symbolicate_core OBJECT ${core_sources})
symbolicate_configure(symbolicate_core)
target_link_libraries(symbolicate_core PRIVATE symbolicate_dependencies)
set_property(SOURCE symbolicator/symbolicator.cpp APPEND PROPERTY
             COMPILE_DEFINITIONS SYMBOLICATE_VERSION="${PROJECT_VERSION}")
add_library(symbolicate_static STATIC $<TARGET_OBJECTS:symbolicate_core>)
target_link_libraries(symbolicate_static PUBLIC symbolicate_dependencies)

symbolicate_sources(cli_sources cli)
add_executable(symbolicate_cli ${cli_sources})
symbolicate_configure(symbolicate_cli)
set_target_properties(symbolicate_cli PROPERTIES OUTPUT_NAME symbolicate)
target_link_libraries(symbolicate_cli PRIVATE symbolicate_static CLI11::CLI11)

include(cmake/worker.cmake)
include(cmake/pages.cmake)
include(cmake/install.cmake)

if(SYMBOLICATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
