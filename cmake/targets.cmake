# Adds the C++ sources under the given folders to a target. The files of one folder compile as one
# unit, so that its headers are parsed once; the names in their unnamed namespaces must not clash.
function(symbolicate_add_sources target)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/base/os/(${other_systems})/")
  target_sources(${target} PRIVATE ${sources})
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} unit)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${unit})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${SYMBOLICATE_UNITY}
                        UNITY_BUILD_MODE GROUP)
endfunction()

# With SYMBOLICATE_WHOLE_LAYERS, makes one unit of all a target's folders. Each unit parses and
# optimises the libraries' templates anew, so few units are quickest. Precompiled headers save far
# less, and only the parsing.
function(symbolicate_join_folders target unit)
  if(SYMBOLICATE_WHOLE_LAYERS)
    get_target_property(sources ${target} SOURCES)
    if(WIN32) # These include <windows.h>, whose macros would reach the rest.
      list(FILTER sources EXCLUDE REGEX "/(base/os/windows|symbolicator/server)/")
    endif()
    set_property(SOURCE ${sources} PROPERTY UNITY_GROUP ${unit})
  endif()
endfunction()

# The language, warnings and include paths of every target of ours.
function(symbolicate_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion ${system_compile_options}
                         $<$<BOOL:${SYMBOLICATE_WERROR}>:-Werror>
                         # Fused multiplications would round otherwise on each processor.
                         -ffp-contract=off
                         # GCC 12 sees overlap in `"text" + std::string` (its bug 105329).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                         # In a unity build, GCC takes every source file for a header.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
                         # Since 13, it takes a reference that passes through `check` for dangling.
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>
                         # Clang blames us for what libstdc++ 12's stable_sort calls.
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  target_compile_definitions(${target} PRIVATE ${system_definitions})
  target_link_options(${target} PRIVATE ${system_link_options})
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# One folder of the library, as the target symbolicate_FOLDER, on top of the target `below`.
function(symbolicate_add_layer folder below)
  add_library(symbolicate_${folder} STATIC)
  symbolicate_add_sources(symbolicate_${folder} ${folder})
  symbolicate_join_folders(symbolicate_${folder} ${folder})
  symbolicate_configure(symbolicate_${folder})
  target_link_libraries(symbolicate_${folder} PUBLIC ${below})
  set_property(GLOBAL APPEND PROPERTY symbolicate_layers symbolicate_${folder})
endfunction()
