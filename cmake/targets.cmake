# Sets `result` to the C++ sources under the given folders.
function(symbolicate_sources result)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# The language, warnings and include paths of every target of ours.
function(symbolicate_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -ffunction-sections
                         -fdata-sections $<$<BOOL:${SYMBOLICATE_WERROR}>:-Werror>
                         # GCC 12 sees overlap in `"text" + std::string` (its bug 105329).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
                         # Clang blames us for what libstdc++ 12's stable_sort calls.
                         $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
