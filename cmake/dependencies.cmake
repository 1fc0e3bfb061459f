find_package(LLVM 19.1 REQUIRED CONFIG)
find_path(BOOST_INCLUDE_DIR boost/math/distributions/students_t.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/writer.h REQUIRED)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
foreach(package PkgConfig Threads fmt)
  find_package(${package} REQUIRED)
endforeach()

# What the library links. Of LLVM that is the demangler alone; the worker has the rest.
add_library(symbolicate_dependencies INTERFACE)
foreach(package libzip libisal zlib liblzma libzstd libmspack libfwnt pugixml re2)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
  target_link_libraries(symbolicate_dependencies INTERFACE PkgConfig::${package})
endforeach()
pkg_check_modules(libcurl REQUIRED libcurl) # For its header. It is loaded when it is needed.
target_include_directories(symbolicate_dependencies SYSTEM INTERFACE ${libcurl_INCLUDE_DIRS})
pkg_check_modules(httplib IMPORTED_TARGET cpp-httplib)
if(httplib_FOUND)
  target_link_libraries(symbolicate_dependencies INTERFACE PkgConfig::httplib)
else() # It has a CMake package instead, where it was not built by Meson.
  find_package(httplib REQUIRED)
  target_link_libraries(symbolicate_dependencies INTERFACE httplib::httplib)
  if(NOT HTTPLIB_IS_COMPILED) # For gzipped requests. A compiled one's options are fixed.
    target_compile_definitions(symbolicate_dependencies INTERFACE CPPHTTPLIB_ZLIB_SUPPORT)
  endif()
endif()
if(fmt_VERSION VERSION_GREATER_EQUAL 11) # It has moved `format` and `join` to other headers.
  target_compile_options(symbolicate_dependencies INTERFACE "SHELL:-include fmt/ranges.h")
endif()
target_include_directories(symbolicate_dependencies SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS}
                           ${RAPIDJSON_INCLUDE_DIR} ${CLI11_INCLUDE_DIR} ${BOOST_INCLUDE_DIR})
target_link_libraries(symbolicate_dependencies INTERFACE LLVMDemangle fmt::fmt Threads::Threads
                      ${system_libraries})
