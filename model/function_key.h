#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/profile.h"

namespace symbolicate {

/// What a name in a call tree stands for.
enum class NameKind : std::uint8_t { group, label, native, javascript, address };

/// What tells a function from all others, across profiles and builds.
struct FunctionKey {
  std::string name{};
  std::string library{};  ///< Of a native function, if it is known.
  std::string script{};
  NameKind kind = NameKind::label;
  std::uint32_t line = 0;  ///< Where a function begins, if nothing else tells it from others.

  auto operator<=>(const FunctionKey&) const = default;
};

/// An address without a name is a function of its own.
[[nodiscard]] FunctionKey key_of(const Profile& profile, const FrameRow& frame);
/// The frame's source file or script, as it is called in every run; or empty.
[[nodiscard]] std::string source_file_of(const Profile& profile, const FrameRow& frame);
/// Without what differs between two builds: code without a name is "[its library]", or "[unknown]"
/// if it has none, and no function has a line.
[[nodiscard]] FunctionKey comparable(FunctionKey key);

}  // namespace symbolicate
