#include "formats/profiles/patches.h"

#include <functional>

namespace symbolicate {

void Patches::apply(std::string_view text, Sink& out) {
  const auto start = [](const Patch& patch) { return patch.part.data(); };
  std::ranges::stable_sort(patches_, {}, start);
  const char* done = text.data();
  const char* const end = done + text.size();
  for (const Patch& patch : patches_) {
    if (!std::less{}(start(patch), done) && std::less{}(start(patch), end)) {
      out.write({done, start(patch)});
      out.write(patch.text);
      done = start(patch) + patch.part.size();
    }
  }
  out.write({done, end});
}

}  // namespace symbolicate
