#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/interner.h"

namespace symbolicate {

/// Holds copies of text at addresses that never change. A copy of an arena shares what is in it.
class TextArena {
 public:
  [[nodiscard]] std::string_view keep(std::string_view text);

 private:
  std::vector<std::shared_ptr<std::string>> blocks_;
};

/// Numbered strings, of any bytes. A view of one is valid while the table, or a copy, lives.
class StringTable {
 public:
  /// The index of the first string equal to `text`, which is added if there is none.
  Index intern(std::string_view text);
  /// Adds `text` even if it is there, for a file whose own numbering must hold.
  Index append(std::string_view text);
  /// The index of the first string equal to `text`, or `no_index`.
  [[nodiscard]] Index find(std::string_view text) const;
  /// Makes room for `count` strings in all.
  void reserve(std::size_t count);

  [[nodiscard]] std::string_view operator[](Index index) const { return strings_[index]; }
  /// Empty for `no_index`.
  [[nodiscard]] std::string_view or_empty(Index index) const {
    return index == no_index ? std::string_view{} : strings_[index];
  }
  [[nodiscard]] Index size() const { return static_cast<Index>(strings_.size()); }
  [[nodiscard]] auto begin() const { return strings_.begin(); }
  [[nodiscard]] auto end() const { return strings_.end(); }

 private:
  Index find_or_reserve(std::string_view text);

  TextArena arena_;
  std::vector<std::string_view> strings_;
  RowFinder finder_;
};

}  // namespace symbolicate
