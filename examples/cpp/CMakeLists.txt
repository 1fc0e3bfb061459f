cmake_minimum_required(VERSION 3.25)
project(harness LANGUAGES CXX)

set(SYMBOLICATE_GIT_URL "" CACHE STRING "Build the library from here, not use the installed one")
set(SYMBOLICATE_GIT_TAG main CACHE STRING "The branch, tag or commit to build")

if(SYMBOLICATE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(symbolicate GIT_REPOSITORY ${SYMBOLICATE_GIT_URL}
                       GIT_TAG ${SYMBOLICATE_GIT_TAG})
  FetchContent_MakeAvailable(symbolicate)
else()
  find_package(symbolicate 1 REQUIRED)
endif()

add_executable(harness harness.cpp)
target_link_libraries(harness PRIVATE symbolicate::symbolicate)
