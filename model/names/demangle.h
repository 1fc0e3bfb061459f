#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// The source name of a C++ (Itanium or MSVC) or Rust symbol, without a symbol version or stdcall
/// decoration. Any other name is returned as it is, as is one that would grow a thousandfold.
[[nodiscard]] std::string demangle(std::string_view name);

/// A Rust name that another tool has demangled, without the escapes and hashes that it left.
[[nodiscard]] std::string finish_rust_name(std::string_view name);

}  // namespace symbolicate
