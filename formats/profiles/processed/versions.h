#pragma once

#include <string_view>

namespace symbolicate::processed {

/// What `processed` output is, and stays: samply writes it too, and each thread has its own tables.
inline constexpr unsigned stable_version = 49;
/// The last that we read, and what `jslb` output is.
inline constexpr unsigned newest_version = 75;

inline constexpr std::string_view jslb_magic("\xDC\xDFJSLB\x01\x00", 8);

inline constexpr unsigned first_version_with_flags = 71;

/// From then on, a frame's `flags` say which of its cells count. The others hold 0.
namespace frame_flag {
inline constexpr unsigned inlined = 1, address = 2, category = 4, native_symbol = 8, line = 16,
                          column = 32, original_location = 64;
}
/// The same for a function, from version 75.
namespace func_flag {
inline constexpr unsigned is_js = 1, relevant_for_js = 2, resource = 4, source = 8, line = 16,
                          column = 32, original_location = 64;
}

}  // namespace symbolicate::processed
