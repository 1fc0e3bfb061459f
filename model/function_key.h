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
};

/// An address without a name is a function of its own.
[[nodiscard]] FunctionKey key_of(const Profile& profile, const FrameRow& frame);

}  // namespace symbolicate
