cmake_minimum_required(VERSION 3.25)
project(symbolicate VERSION 1.0.0 LANGUAGES CXX
        DESCRIPTION "Turns raw-address profiles into profiles people can read")

option(SYMBOLICATE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SYMBOLICATE_FUZZER "Build the fuzzer, which needs clang" OFF)
option(SYMBOLICATE_UNITY "Compile each folder as one unit" ON)
option(SYMBOLICATE_WHOLE_LAYERS "Compile each layer as one unit: quick once, slow to redo" OFF)
option(SYMBOLICATE_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/system.cmake)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

# The library, from the bottom up. .ci/check_layers.py refuses an include that points up.
symbolicate_add_layer(base symbolicate_dependencies)
symbolicate_add_layer(model symbolicate_base)
symbolicate_add_layer(formats symbolicate_model)
symbolicate_add_layer(fetch symbolicate_formats)
symbolicate_add_layer(symbolicator symbolicate_fetch)
target_compile_definitions(symbolicate_symbolicator PRIVATE
                           SYMBOLICATE_VERSION="${PROJECT_VERSION}")

add_executable(symbolicate_cli)
symbolicate_add_sources(symbolicate_cli cli)
symbolicate_configure(symbolicate_cli)
set_target_properties(symbolicate_cli PROPERTIES OUTPUT_NAME symbolicate)
target_link_libraries(symbolicate_cli PRIVATE symbolicate_symbolicator)

# These run once, or wait for files and servers, and so compile a quarter faster at no cost.
target_compile_options(symbolicate_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(symbolicate_fetch PRIVATE $<$<CONFIG:Release>:-O1>)
# In units this large GCC uses up its allowance for inlining, and then calls even `substr`.
foreach(layer base model formats)
  target_compile_options(symbolicate_${layer} PRIVATE
                         $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
endforeach()

include(cmake/worker.cmake)
include(cmake/pages.cmake)
include(cmake/install.cmake)

if(SYMBOLICATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
