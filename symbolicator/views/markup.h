#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// Any bytes as text, or as the value of an attribute, in XML and HTML.
[[nodiscard]] std::string escape_markup(std::string_view text);
/// A `script` element of data, for both XML and HTML.
[[nodiscard]] std::string json_element(std::string_view css_class, std::string_view json);

/// Printable, and of at most `most` characters, the last of which shows that some are missing.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t most);
/// "Table::Measure" for "void layout::Table<int>::Measure(Row&) const": what tells a C++ or Rust
/// function from its neighbours. Empty for a name of another kind.
[[nodiscard]] std::string brief_name(std::string_view name);
[[nodiscard]] std::size_t count_characters(std::string_view utf8);
/// In a font of fixed width, where an East Asian character or an emoji takes two columns.
[[nodiscard]] std::size_t count_columns(std::string_view utf8);
/// As `shorten`, to at most `most` columns.
[[nodiscard]] std::string fit_columns(std::string_view text, std::size_t most);

/// "1,234", "12.5" or "0.03": as many decimals as are worth reading.
[[nodiscard]] std::string format_amount(double value);
/// "12.5%" of `whole`.
[[nodiscard]] std::string format_share(double part, double whole);
/// "1 page", "2 pages".
[[nodiscard]] std::string format_count(std::size_t count, std::string_view noun);

}  // namespace symbolicate
