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

std::size_t count_about(std::string_view text, char byte) {
  constexpr std::size_t most_steps = 127;  // What a signed byte can count.
  std::size_t count = 16;
  while (text.size() >= 16) {
    Bytes16 counts{};
    const std::size_t size = 16 * std::min(most_steps, text.size() / 16);
    for (std::size_t at = 0; at < size; at += 16) {
      counts -= load16(&text[at]) == static_cast<signed char>(byte);
    }
    for (std::size_t lane = 0; lane < 16; ++lane) {
      count += static_cast<unsigned char>(counts[lane]);
    }
    text.remove_prefix(size);
  }
  return count;
}

}  // namespace symbolicate::gecko
