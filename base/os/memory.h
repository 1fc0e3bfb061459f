#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

namespace symbolicate {

/// Zeroed memory whose pages cost nothing until they are written.
[[nodiscard]] std::shared_ptr<char> reserve_pages(std::size_t size);

/// Whether this process may have less memory than the machine would give it.
[[nodiscard]] bool has_memory_limit();

// Advice to the system. Where it is not taken, only time or memory is lost.

/// Faulting a large buffer in by small pages takes as long as inflating into it.
void ask_for_huge_pages(char* data, std::size_t size);
/// Gives back the memory of a part of a `Buffer` that will never be read again.
void discard_pages(std::string_view part);
/// Gives back the memory that reading a part of a `MappedFile` has taken. It can be read again.
void release_mapped_pages(std::string_view part);
/// Has freed memory kept for the next profile, which would else fault it in again. It concerns the
/// whole process, so it is for a program to call, and not for the library.
void keep_freed_memory();
/// Gives freed memory back to the system now.
void return_freed_memory();

}  // namespace symbolicate
