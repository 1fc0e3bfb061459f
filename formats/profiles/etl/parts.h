#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/bytes/file_ref.h"

namespace symbolicate::etl {

/// The kernel's file of a recording that was not merged, and the files that complete it: those of
/// user sessions, and one of image ids. They are indices into the files that were compared.
struct Parts {
  std::size_t main = 0;
  std::vector<std::size_t> others{};
};

/// Whether a file's name suggests a trace; and whether its content does.
[[nodiscard]] bool may_be_part(std::string_view name);
[[nodiscard]] bool is_part(const FileRef& file, std::uint64_t limit);

/// Finds the files that are parts of one recording: they are of one boot and one clock, overlap in
/// time, and add something to a kernel's trace. Files that are no traces are left alone.
[[nodiscard]] std::vector<Parts> find_parts(std::span<const FileRef> files, std::uint64_t limit);

}  // namespace symbolicate::etl
