#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "symbolicate/profile_view.h"

// The program's commands by name, for callers in other languages.
namespace symbolicate::c_api {

/// A job that does not know its command yet.
struct Request {
  std::vector<Input> inputs{};
  std::vector<std::pair<std::string, std::string>> settings{};
  std::function<void(std::string_view name, std::string_view bytes)> on_output{};
  std::function<void(ProfileView)> on_profile{};

  /// Throws UsageError if no command has this setting, or it cannot take this value.
  void set(std::string_view name, std::string_view value);
};

/// By form: "json", "text" and so on.
using Answers = std::map<std::string, std::string, std::less<>>;

struct Outcome {
  Report report{};
  Answers answers{};
};

[[nodiscard]] Outcome call_command(std::string_view name, const Symbolicator& symbolicator,
                                   const Request& request);

}  // namespace symbolicate::c_api
