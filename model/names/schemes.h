#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

/// The demangler of each scheme. It gives nothing for a name that is not of its scheme, or whose
/// references to its own parts would make it longer than `max_size`.
namespace symbolicate::mangling {

[[nodiscard]] std::optional<std::string> demangle_itanium(std::string_view name,
                                                          std::size_t max_size);
[[nodiscard]] std::optional<std::string> demangle_msvc(std::string_view name, std::size_t max_size);
[[nodiscard]] std::optional<std::string> demangle_rust(std::string_view name, std::size_t max_size);
/// Rust's older scheme, which looks like a nested C++ name whose last component is a hash.
[[nodiscard]] std::optional<std::string> demangle_legacy_rust(std::string_view name);

/// Takes over what one of LLVM's demanglers returns.
[[nodiscard]] inline std::optional<std::string> adopt(char* allocated) {
  const std::unique_ptr<char, decltype(&std::free)> text(allocated, &std::free);
  return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

}  // namespace symbolicate::mangling
