# The shared library, and everything that `cmake --install` and `cpack` deliver.
# Each part finds the others by a relative path, so an installed tree can be moved.

set(recipes ${CMAKE_CURRENT_LIST_DIR}/install)

get_property(layers GLOBAL PROPERTY symbolicate_layers)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE library_objects)
add_library(symbolicate_shared SHARED ${library_objects})
add_library(symbolicate::symbolicate ALIAS symbolicate_shared)
add_dependencies(symbolicate_shared symbolicate_worker)
symbolicate_configure(symbolicate_shared)
set_target_properties(symbolicate_shared PROPERTIES
                      OUTPUT_NAME symbolicate EXPORT_NAME symbolicate
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      LINK_DEPENDS ${recipes}/exports.map)
target_compile_features(symbolicate_shared INTERFACE cxx_std_20)
target_include_directories(symbolicate_shared INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(symbolicate_shared PRIVATE symbolicate_dependencies)
if(WIN32)
  set_target_properties(symbolicate_shared PROPERTIES PREFIX "" IMPORT_PREFIX lib)
  set_target_properties(symbolicate_cli PROPERTIES IMPORT_SUFFIX .exe.a) # Not over that of the DLL.
else()
  target_link_options(symbolicate_shared PRIVATE LINKER:--version-script=${recipes}/exports.map)
endif()

install(TARGETS symbolicate_shared EXPORT symbolicate)
install(TARGETS symbolicate_worker DESTINATION libexec/symbolicate)

# A project that fetched this one needs no more.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

install(TARGETS symbolicate_cli)
install(DIRECTORY include/symbolicate TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

if(CMAKE_CROSSCOMPILING) # The rest is for this system, and some of it is made by the program.
  return()
endif()

# For CMake and pkg-config.
set(generated ${PROJECT_BINARY_DIR}/generated/install)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${generated}/symbolicate-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(EXPORT symbolicate NAMESPACE symbolicate:: FILE symbolicate-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/symbolicate)
install(FILES ${generated}/symbolicate-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/symbolicate)
file(RELATIVE_PATH includes_from_library ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${recipes}/symbolicate.pc.in ${generated}/symbolicate.pc @ONLY)
install(FILES ${generated}/symbolicate.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The Python module, with a link through which it loads the library.
set(SYMBOLICATE_INSTALL_PYTHONDIR lib/python3/dist-packages CACHE STRING
    "Where the Python module goes, relative to the prefix")
set(python_module ${SYMBOLICATE_INSTALL_PYTHONDIR}/symbolicate)
file(RELATIVE_PATH library_from_python ${CMAKE_INSTALL_PREFIX}/${python_module}
     ${CMAKE_INSTALL_FULL_LIBDIR}/libsymbolicate.so.${PROJECT_VERSION_MAJOR})
file(CREATE_LINK ${library_from_python} ${generated}/_library SYMBOLIC)
install(DIRECTORY python/symbolicate/ DESTINATION ${python_module} PATTERN __pycache__ EXCLUDE)
install(FILES ${generated}/_library DESTINATION ${python_module})

# The man page and shell completions are made from the program's help, so they cannot drift from it.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(manuals symbolicate.1.gz symbolicate.bash _symbolicate symbolicate.fish)
list(TRANSFORM manuals PREPEND ${generated}/)
add_custom_command(OUTPUT ${manuals} DEPENDS symbolicate_cli ${recipes}/from_help.py
                   COMMAND Python3::Interpreter ${recipes}/from_help.py
                           $<TARGET_FILE:symbolicate_cli> ${generated})
add_custom_target(symbolicate_manuals ALL DEPENDS ${manuals})
install(FILES ${generated}/symbolicate.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/symbolicate.bash RENAME symbolicate
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${generated}/_symbolicate DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${generated}/symbolicate.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)

# The Debian package. Its dependencies are read from the binaries.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The symbolicate authors <symbolicate@example.invalid>")
set(CPACK_PACKAGE_DESCRIPTION "The program, its library for C, C++ and Python, and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.62)") # Loaded at run time.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3 (>= 3.10)")
include(CPack)
