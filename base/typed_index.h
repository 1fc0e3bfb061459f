#pragma once

#include <compare>
#include <cstddef>
#include <ranges>
#include <string_view>
#include <vector>

#include "base/interner.h"
#include "base/string_table.h"

// Indices that know their table, so that the compiler refuses a frame where a stack is meant.
namespace symbolicate {

/// A row of the table that `Tag` stands for; or none, which is the default and tests false.
template <typename Tag>
class TypedIndex {
 public:
  constexpr TypedIndex() = default;
  constexpr explicit TypedIndex(std::size_t row) : row_(static_cast<Index>(row)) {}

  /// `no_index` for none.
  [[nodiscard]] constexpr Index row() const { return row_; }
  constexpr explicit operator bool() const { return row_ != no_index; }
  friend constexpr auto operator<=>(TypedIndex, TypedIndex) = default;

 private:
  Index row_ = no_index;
};

/// A vector that takes one type of index.
template <typename RowIndex, typename Row>
class IndexedVector : public std::vector<Row> {
 public:
  using std::vector<Row>::vector;

  decltype(auto) operator[](RowIndex index) { return std::vector<Row>::operator[](index.row()); }
  decltype(auto) operator[](RowIndex index) const {
    return std::vector<Row>::operator[](index.row());
  }
  RowIndex add(Row row) {
    this->push_back(std::move(row));
    return RowIndex(this->size() - 1);
  }
  /// The index of the first row equal to `row`, which is added unless `finder` has seen one.
  RowIndex intern(RowFinder& finder, const Row& row, std::uint64_t hash) {
    return RowIndex(intern_row(*this, finder, row, hash));
  }
  [[nodiscard]] bool has(RowIndex index) const { return index.row() < this->size(); }
  [[nodiscard]] auto indices() const {
    return std::views::iota(std::size_t{0}, this->size()) |
           std::views::transform([](std::size_t row) { return RowIndex(row); });
  }
};

/// A `StringTable` that takes one type of index.
template <typename StringIndex>
class IndexedStrings {
 public:
  StringIndex intern(std::string_view text) { return StringIndex(strings_.intern(text)); }
  /// None for an empty text.
  StringIndex intern_if_any(std::string_view text) {
    return text.empty() ? StringIndex() : intern(text);
  }
  /// Adds `text` even if it is there, for a file whose own numbering must hold.
  StringIndex append(std::string_view text) { return StringIndex(strings_.append(text)); }
  [[nodiscard]] StringIndex find(std::string_view text) const {
    return StringIndex(strings_.find(text));
  }
  template <typename OtherIndex>
  [[nodiscard]] StringIndex find(const IndexedStrings<OtherIndex>& other, OtherIndex index) const {
    return StringIndex(strings_.find(other.strings_, index.row()));
  }
  [[nodiscard]] StringImporter importer_from(const StringTable& from) { return {from, strings_}; }
  void reserve(std::size_t count) { strings_.reserve(count); }

  /// Empty for none.
  [[nodiscard]] std::string_view operator[](StringIndex index) const {
    return strings_.or_empty(index.row());
  }
  [[nodiscard]] Index size() const { return strings_.size(); }
  [[nodiscard]] auto begin() const { return strings_.begin(); }
  [[nodiscard]] auto end() const { return strings_.end(); }

 private:
  template <typename OtherIndex>
  friend class IndexedStrings;

  StringTable strings_;
};

/// Values for a few rows of a large table. Emptying it costs only what was set, so that thousands
/// of threads can take turns with one table that they share.
template <typename RowIndex, typename Value>
class SparseMap {
 public:
  /// Null if it is not set.
  [[nodiscard]] const Value* find(RowIndex index) const {
    return index.row() < places_.size() && places_[index.row()] != no_index
               ? &entries_[places_[index.row()]].second
               : nullptr;
  }
  /// Sets it to `Value{}` if it is not set. The reference holds until another is set.
  Value& operator[](RowIndex index) {
    if (index.row() >= places_.size()) {
      places_.resize(std::max<std::size_t>(index.row() + 1, places_.size() * 2), no_index);
    }
    Index& place = places_[index.row()];
    if (place == no_index) {
      place = static_cast<Index>(entries_.size());
      entries_.emplace_back(index, Value{});
    }
    return entries_[place].second;
  }
  /// In the order in which they were set.
  [[nodiscard]] const std::vector<std::pair<RowIndex, Value>>& entries() const { return entries_; }
  void clear() {
    for (const auto& entry : entries_) {
      places_[entry.first.row()] = no_index;
    }
    entries_.clear();
  }

 private:
  std::vector<Index> places_;
  std::vector<std::pair<RowIndex, Value>> entries_;
};

}  // namespace symbolicate
