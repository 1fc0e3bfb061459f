#include "formats/profiles/gecko/table.h"

#include "base/byte_masks.h"
#include "symbolicate/error.h"

namespace symbolicate::gecko {

Table::Table(json::Value table, std::initializer_list<std::string_view> columns)
    : data_(table["data"]) {
  constexpr std::uint64_t max_columns = 256;
  const json::Value schema = table["schema"];
  if (table && !schema.is_object()) {
    table.cursor().fail("a table has no schema");
  }
  for (const auto& [name, value] : schema.members()) {
    const auto* const column = std::ranges::find(columns, name);
    const std::uint64_t position = value.unsigned_integer().value_or(max_columns);
    if (column != columns.end()) {
      if (position >= max_columns) {
        value.cursor().fail("a schema gives no position for a column");
      }
      wanted_at_.resize(std::max<std::size_t>(wanted_at_.size(), position + 1), unwanted);
      wanted_at_[position] = static_cast<std::size_t>(column - columns.begin());
    }
  }
}

std::size_t Table::most_rows() const {
  std::size_t count = 64;
  for (std::string_view text = data_.raw(); text.size() >= 64; text.remove_prefix(64)) {
    count += static_cast<std::size_t>(
        std::popcount(match64(text.data(), [](Bytes16 b) { return b == '['; })));
  }
  return count;
}

}  // namespace symbolicate::gecko
