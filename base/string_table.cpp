#include "base/string_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace symbolicate {
namespace {

std::uint64_t hash_of_text(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace

[[gnu::noinline]] std::string_view TextArena::keep(std::string_view text) {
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

void TextArena::share(const TextArena& other) {
  for (const auto* blocks : {&other.blocks_, &other.shared_blocks_}) {
    shared_blocks_.insert(shared_blocks_.end(), blocks->begin(), blocks->end());
  }
}

StringTable::Key StringTable::key_at(Index row) const {
  return {strings_[row], std::uint64_t{hashes_[row]} << 32};
}

Index StringTable::find_or_reserve(Key key) {
  return finder_.find_or_add(key.hash, size(),
                             [&](Index row) { return strings_[row] == key.text; });
}

[[gnu::noinline]] void StringTable::push(std::string_view text, std::uint64_t hash) {
  strings_.emplace_back(text.data(), text.size());
  hashes_.push_back(static_cast<std::uint32_t>(hash >> 32));
}

Index StringTable::find(Key key) const {
  return finder_.find(key.hash, [&](Index row) { return strings_[row] == key.text; });
}

Index StringTable::find(std::string_view text) const { return find(Key{text, hash_of_text(text)}); }

Index StringTable::find(const StringTable& other, Index row) const {
  return find(other.key_at(row));
}

void StringTable::reserve(std::size_t count) {
  strings_.reserve(count);
  hashes_.reserve(count);
  finder_.reserve(count);
}

[[gnu::flatten]] Index StringTable::intern(std::string_view text) {
  const std::uint64_t hash = hash_of_text(text);
  const Index index = find_or_reserve({text, hash});
  if (index == size()) {
    push(arena_.keep(text), hash);
  }
  return index;
}

Index StringTable::append(std::string_view text) {
  const std::uint64_t hash = hash_of_text(text);
  find_or_reserve({text, hash});
  push(arena_.keep(text), hash);
  return size() - 1;
}

StringImporter::StringImporter(const StringTable& from, StringTable& to)
    : from_(from), to_(to), places_(from.size(), no_index) {
  to.arena_.share(from.arena_);
}

Index StringImporter::add(Index row) {
  const StringTable::Key key = from_.key_at(row);
  const Index index = to_.find_or_reserve(key);
  if (index == to_.size()) {
    to_.push(key.text, key.hash);
  }
  return places_[row] = index;
}

}  // namespace symbolicate
