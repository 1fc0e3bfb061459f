#pragma once

#include <cstdint>
#include <string>

namespace symbolicate {

/// One build of an executable or library. What is unknown is empty.
struct ModuleId {
  std::string debug_name{};  ///< "libxul.so", "xul.pdb".
  std::string debug_id{};    ///< Breakpad's form: 32 hex digits, then the age.
  std::string name{};        ///< The binary's file name: "xul.dll".
  std::string code_id{};     ///< ELF build id, Mach-O UUID, or PE time stamp and size.
  std::string path{};        ///< Of the binary, on the profiled machine.
  std::string debug_path{};  ///< Of its debug file, likewise.
  std::string arch{};
};

/// A function that an address lies in, and the place in its source.
struct Frame {
  std::string function{};
  std::string file{};      ///< Empty if unknown.
  std::uint32_t line = 0;  ///< 0 if unknown.

  bool operator==(const Frame&) const = default;
};

/// A `Frame`, and what else is known of it.
struct DetailedFrame : Frame {
  std::uint32_t column = 0;  ///< From 1; 0 if unknown. Only DWARF has columns.
  /// Module-relative: where the code that holds the address begins, of the outermost function.
  std::uint64_t function_start = 0;

  bool operator==(const DetailedFrame&) const = default;
};

}  // namespace symbolicate
