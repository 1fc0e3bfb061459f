#include <algorithm>

#include "base/text.h"
#include "formats/profiles/pprof/message.h"

namespace symbolicate::pprof {
namespace {

bool may_be_program(std::string_view path) {
  const std::string name = to_lower(base_name(path));
  const auto has_extension = [&](std::string_view it) { return name.ends_with(it); };
  static constexpr std::string_view others[] = {".so", ".dll", ".dylib", ".sys",
                                                ".ko", ".map", ".dump"};
  return !name.empty() && !name.starts_with('[') && !path.starts_with("//") &&
         !contains(name, ".so.") && name != "dyld" && std::ranges::none_of(others, has_extension);
}

}  // namespace

Index program_mapping(const Message& message) {
  const auto program = std::ranges::find_if(message.mappings, [&](const Mapping& it) {
    return may_be_program(message.strings[it.path]);
  });
  return program == message.mappings.end() ? no_index
                                           : static_cast<Index>(program - message.mappings.begin());
}

void put_first(Index mapping, Message& message) {
  if (mapping == no_index) {
    return;
  }
  const auto moved = message.mappings.begin() + mapping;
  std::rotate(message.mappings.begin(), moved, moved + 1);
  for (Location& location : message.locations) {
    if (location.mapping <= mapping) {
      location.mapping = location.mapping == mapping ? 0 : location.mapping + 1;
    }
  }
}

}  // namespace symbolicate::pprof
