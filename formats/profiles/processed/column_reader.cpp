#include "formats/profiles/processed/column_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/profile.h"
#include "symbolicate/error.h"

namespace symbolicate::processed {

TableReader::TableReader(json::Value owner, std::string_view name, std::string_view first)
    : name_(name), members_(owner[name].members()) {
  // No cell holds a comma but between its own brackets or quotes, and `first` has none of those.
  const std::string_view cells = (*this)[first].raw();
  const auto count =
      static_cast<std::uint64_t>(!has(first) || json::Cursor(cells.substr(1)).peek() == ']'
                                     ? 0
                                     : std::ranges::count(cells, ',') + 1);
  const std::uint64_t length = (*this)["length"].unsigned_integer().value_or(count);
  if (length > count || length >= no_index) {
    throw Error(fmt::format("{}.{} has {} cells, but the table's length is {}", name, first, count,
                            length));
  }
  size_ = static_cast<Index>(length);
  if (has("flags")) {
    flags_ = required("flags", no_index);
  }
}

json::Value TableReader::operator[](std::string_view column) const {
  const auto member = std::ranges::find(members_, column, &json::Member::key);
  return member == members_.end() ? json::Value() : member->value;
}

void TableReader::fail(std::string_view column, std::size_t row, std::string_view problem) const {
  throw Error(fmt::format("{}.{}[{}] {}", name_, column, row, problem));
}

template <typename Cell, typename Read>
std::vector<Cell> TableReader::read(std::string_view column, Cell absent,
                                    const Read& read_cell) const {
  std::vector<Cell> cells;
  cells.reserve(size_);
  if (has(column)) {
    json::Cursor cursor = (*this)[column].cursor();
    cursor.array([&] { cells.push_back(read_cell(cursor)); });
  }
  cells.resize(size_, absent);
  return cells;
}

std::vector<double> TableReader::numbers(std::string_view column) const {
  return read(column, no_value, [](json::Cursor& cursor) { return cursor.number(); });
}

std::vector<double> TableReader::optional_numbers(std::string_view column) const {
  return has(column) ? numbers(column) : std::vector<double>();
}

std::vector<double> TableReader::times() const {
  if (has("time") || !has("timeDeltas")) {
    return numbers("time");
  }
  std::vector<double> times = numbers("timeDeltas");
  double sum = 0;
  for (double& time : times) {
    time = sum += std::isnan(time) ? 0 : time;
  }
  return times;
}

std::vector<Index> TableReader::indices(std::string_view column, std::size_t limit) const {
  auto cells = read(column, no_index, [](json::Cursor& cursor) { return cursor.index(); });
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (cells[row] != no_index && cells[row] >= limit) {
      fail(column, row, fmt::format("is {}, but there are only {} to refer to", cells[row], limit));
    }
  }
  return cells;
}

std::vector<Index> TableReader::required(std::string_view column, std::size_t limit) const {
  std::vector<Index> cells = indices(column, limit);
  if (const auto gap = std::ranges::find(cells, no_index); gap != cells.end()) {
    fail(column, static_cast<std::size_t>(gap - cells.begin()), "is missing");
  }
  return cells;
}

std::vector<std::uint64_t> TableReader::integers(std::string_view column,
                                                 std::uint64_t absent) const {
  return read(column, absent, [&](json::Cursor& cursor) {
    return cursor.null() ? absent : json::Value(cursor.skip()).unsigned_integer().value_or(absent);
  });
}

std::vector<bool> TableReader::flags(std::string_view column) const {
  return read(column, false, [](json::Cursor& cursor) {
    const std::string_view cell = cursor.skip();
    return cell == "true" || cell == "1";
  });
}

std::vector<std::string_view> TableReader::texts(std::string_view column) const {
  return read(column, std::string_view(), [](json::Cursor& cursor) { return cursor.skip(); });
}

std::vector<Index> TableReader::flagged(std::string_view column, unsigned flag,
                                        std::size_t limit) const {
  if (flags_.empty()) {
    return indices(column, limit);
  }
  std::vector<Index> cells = indices(column);
  for (Index row = 0; row < size_; ++row) {
    if ((flags_[row] & flag) == 0) {
      cells[row] = no_index;
    } else if (cells[row] != no_index && cells[row] >= limit) {
      fail(column, row, "is out of range");
    }
  }
  return cells;
}

std::vector<bool> TableReader::booleans(std::string_view column, unsigned flag) const {
  std::vector<bool> cells = flags(column);
  for (std::size_t row = 0; row < flags_.size(); ++row) {
    cells[row] = (flags_[row] & flag) != 0;
  }
  return cells;
}

}  // namespace symbolicate::processed
