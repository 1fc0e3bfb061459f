#pragma once

#include <string_view>

#include "model/address.h"
#include "model/tracker/events.h"

// What the name of one of Linux's mappings tells.
namespace symbolicate::perf {

inline constexpr std::string_view kernel_name = "[kernel.kallsyms]";

/// Memory without a file, which holds JIT code if it is executable; or perf's name for that.
[[nodiscard]] bool is_anonymous_memory(std::string_view path);
/// The kernel or one of its modules.
[[nodiscard]] bool is_kernel_file(std::string_view path);

/// A file, whose addresses are offsets into it. `build_id` is in hex, or empty.
[[nodiscard]] Library file_library(std::string_view path, std::string_view build_id);
/// The kernel or one of its modules, whose addresses are absolute.
[[nodiscard]] Library kernel_library(std::string_view path, std::string_view build_id);
/// JIT code, whose addresses are absolute.
[[nodiscard]] Library jit_library(std::string_view path);
/// Where a process may list its JIT code: "/tmp/perf-PID.map".
[[nodiscard]] std::string perf_map_path(event::Id pid);

}  // namespace symbolicate::perf
