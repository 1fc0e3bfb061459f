#include "model/names/stable_name.h"

#include "base/text.h"
#include "model/names/decorations.h"

namespace symbolicate {

std::string stable_name(std::string_view name, std::string_view file) {
  if (const auto jitted = without_jit_decorations(name)) {
    return stable_urls(*jitted);
  }
  if (contains(name, "://")) {
    return stable_urls(name);
  }
  const bool dots_are_scopes = contains(file, "://") || file.ends_with(".go") ||
                               file.ends_with("js") || file.ends_with(".py") ||
                               file.ends_with(".java") || file.ends_with(".kt");
  return without_native_decorations(name, dots_are_scopes);
}

}  // namespace symbolicate
