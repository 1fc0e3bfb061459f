#include "base/string_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace symbolicate {

std::string_view TextArena::keep(std::string_view text) {
  // A block that a copy of this arena holds too is left alone: another thread may own that copy.
  if (blocks_.empty() || blocks_.back().use_count() > 1 ||
      blocks_.back()->capacity() - blocks_.back()->size() < text.size()) {
    const std::size_t usual = std::size_t{256} << std::min<std::size_t>(blocks_.size(), 8);
    auto block = std::make_shared<std::string>();
    block->reserve(std::max(usual, text.size()));
    blocks_.push_back(std::move(block));
  }
  std::string& block = *blocks_.back();
  block += text;
  return std::string_view(block).substr(block.size() - text.size());
}

Index StringTable::find_or_reserve(std::string_view text) {
  return finder_.find_or_add(XXH3_64bits(text.data(), text.size()), size(),
                             [&](Index row) { return strings_[row] == text; });
}

Index StringTable::find(std::string_view text) const {
  return finder_.find(XXH3_64bits(text.data(), text.size()),
                      [&](Index row) { return strings_[row] == text; });
}

void StringTable::reserve(std::size_t count) {
  strings_.reserve(count);
  finder_.reserve(count);
}

Index StringTable::intern(std::string_view text) {
  const Index index = find_or_reserve(text);
  if (index == size()) {
    strings_.push_back(arena_.keep(text));
  }
  return index;
}

Index StringTable::append(std::string_view text) {
  find_or_reserve(text);
  strings_.push_back(arena_.keep(text));
  return size() - 1;
}

}  // namespace symbolicate
