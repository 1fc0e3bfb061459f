#pragma once

#include <cstdint>
#include <span>

namespace symbolicate {

/// A part of a binary's file, and where it is loaded.
struct Segment {
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;
  std::uint64_t address = 0;  ///< Relative to the module's base.
};

/// The program or library itself, which has what symbols and debug files lack: its layout, its
/// unwind tables and its code. Any number of threads may use it.
class ModuleBinary {
 public:
  virtual ~ModuleBinary() = default;

  [[nodiscard]] virtual std::span<const Segment> segments() const = 0;
};

}  // namespace symbolicate
