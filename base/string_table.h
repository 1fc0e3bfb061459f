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
  /// Holds all that `other` holds now, too.
  void share(const TextArena& other);

 private:
  std::vector<std::shared_ptr<std::string>> blocks_;
  std::vector<std::shared_ptr<std::string>> shared_blocks_;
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
  /// The same, for a string of another table, which need not be hashed again.
  [[nodiscard]] Index find(const StringTable& other, Index row) const;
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
  friend class StringImporter;

  struct Key {
    std::string_view text;
    std::uint64_t hash;
  };
  [[nodiscard]] Key key_at(Index row) const;
  [[nodiscard]] Index find(Key key) const;
  Index find_or_reserve(Key key);
  void push(std::string_view text, std::uint64_t hash);

  TextArena arena_;
  std::vector<std::string_view> strings_;
  std::vector<std::uint32_t> hashes_;  ///< The upper halves, which are what `finder_` goes by.
  RowFinder finder_;
};

/// Interns strings of one table in another, without copying or hashing their text again.
class StringImporter {
 public:
  /// `to` comes to hold all the text of `from`.
  StringImporter(const StringTable& from, StringTable& to);

  /// The index in `to` of a string of `from`. `no_index` stays.
  Index operator()(Index row) {
    return row == no_index ? no_index : places_[row] != no_index ? places_[row] : add(row);
  }

 private:
  Index add(Index row);

  const StringTable& from_;
  StringTable& to_;
  std::vector<Index> places_;
};

}  // namespace symbolicate
