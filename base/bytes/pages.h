#pragma once

#include <cstddef>
#include <string_view>

// Advice to the system about large buffers. Where it is not taken, only time or memory is lost.
namespace symbolicate {

/// Faulting a large buffer in by small pages takes as long as inflating into it.
void ask_for_huge_pages(char* data, std::size_t size);

/// Gives back the memory of a part of a `Buffer` that will never be read again.
void discard_pages(std::string_view part);

}  // namespace symbolicate
