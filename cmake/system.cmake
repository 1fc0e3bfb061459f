# What differs by operating system: the folders of base/os/, and how programs are linked.
if(WIN32)
  set(other_systems "posix|linux")
  set(system_libraries bcrypt shlwapi winhttp ws2_32)
  set(system_definitions _WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN
                         _FILE_OFFSET_BITS=64 # As in libmspack, whose structures hold offsets.
                         "SYMBOLICATE_API=__declspec(dllexport)")
  # A whole layer has more sections than a plain object file can hold.
  set(system_compile_options -Wa,-mbig-obj)
  # They need no DLL of the compiler's, and have the stack that they have on Linux.
  set(system_link_options -static LINKER:--stack,8388608)
else()
  find_package(Iconv REQUIRED)
  set(other_systems windows)
  set(system_libraries Iconv::Iconv ${CMAKE_DL_LIBS})
  set(system_compile_options -ffunction-sections -fdata-sections)
  set(system_link_options LINKER:--as-needed LINKER:--gc-sections)
endif()
