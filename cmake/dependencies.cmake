find_package(LLVM 19.1 REQUIRED CONFIG)
find_package(Boost 1.74 REQUIRED CONFIG)
foreach(package PkgConfig Threads RapidJSON CLI11 fmt)
  find_package(${package} REQUIRED)
endforeach()

# What the library links. Of LLVM that is the demangler alone; the worker has the rest.
add_library(symbolicate_dependencies INTERFACE)
foreach(package libzip cpp-httplib libisal zlib liblzma libmspack libfwnt libcurl pugixml re2)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
  target_link_libraries(symbolicate_dependencies INTERFACE PkgConfig::${package})
endforeach()
target_include_directories(symbolicate_dependencies SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS}
                           ${RAPIDJSON_INCLUDE_DIRS})
target_link_libraries(symbolicate_dependencies INTERFACE LLVMDemangle fmt::fmt Boost::headers
                      Threads::Threads ${CMAKE_DL_LIBS})
