#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// What this process is told about its surroundings.
namespace symbolicate {

[[nodiscard]] std::optional<std::string> environment_variable(const std::string& name);

/// `$TMPDIR`, else "/tmp".
[[nodiscard]] std::string temporary_directory();
/// What to do when the temporary directory cannot be used, to end an error's message.
[[nodiscard]] std::string_view temporary_directory_remedy();
/// Where the user's programs keep their caches; empty if nothing says.
[[nodiscard]] std::string user_cache_directory();

/// Those that this process may use, which in a container are often fewer than the machine's.
[[nodiscard]] unsigned processor_count();

/// How many files this process may have open at once.
[[nodiscard]] std::size_t open_file_limit();

/// The program or shared library that holds this code.
[[nodiscard]] std::string own_file();
/// The library that the kernel maps into every process, and which has no file; else empty.
[[nodiscard]] std::string_view own_vdso();

/// Whether /proc and /sys describe the kernel that this process runs on.
[[nodiscard]] bool has_kernel_files();

/// Fills `into`, of at most 256 bytes, with what nobody can guess.
void fill_with_random_bytes(std::span<unsigned char> into);

}  // namespace symbolicate
