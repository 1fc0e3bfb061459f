#include "symbolicator/transforms/pattern.h"

#include <re2/re2.h>

#include <memory>

#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {

// RE2 takes linear time and no stack, whatever the pattern and however long the name.
Pattern compile_pattern(const std::string& what, const std::string& pattern) {
  if (pattern.empty()) {
    return [](std::string_view) { return true; };
  }
  const auto compiled = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!compiled->ok()) {
    throw UsageError("the " + what + " pattern is no regular expression: " + compiled->error());
  }
  return
      [compiled](std::string_view name) { return RE2::PartialMatch(valid_utf8(name), *compiled); };
}

}  // namespace symbolicate
