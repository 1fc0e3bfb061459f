#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "symbolicate/module.h"

// The records of a Breakpad file. Each parser takes one line without its ending, and gives nothing
// for one that is malformed.
namespace symbolicate::breakpad {

/// Takes numbers, each followed by a space or the end, from the front of a line.
class Fields {
 public:
  explicit Fields(std::string_view text) : text_(text) {}

  std::uint64_t hex() { return number<16>(); }
  /// -1, for "no file", becomes all ones.
  std::uint64_t decimal() {
    return consume_prefix(text_, "-1 ") ? ~std::uint64_t{0} : number<10>();
  }
  /// Whether all so far were numbers.
  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] std::string_view rest() const { return text_; }

 private:
  static constexpr auto digit_values = [] {
    std::array<std::uint8_t, 256> values{};
    values.fill(0xFF);
    for (std::uint8_t digit = 0; digit < 16; ++digit) {
      values[static_cast<unsigned char>("0123456789abcdef"[digit])] = digit;
      values[static_cast<unsigned char>("0123456789ABCDEF"[digit])] = digit;
    }
    return values;
  }();

  template <unsigned base>
  std::uint64_t number() {
    std::uint64_t value = 0;
    std::size_t length = 0;
    for (; length < text_.size(); ++length) {
      const unsigned digit = digit_values[static_cast<unsigned char>(text_[length])];
      if (digit >= base) {
        ok_ &= text_[length] == ' ';
        break;
      }
      value = value * base + digit;
    }
    ok_ &= length > 0 && length <= (base == 16 ? 16 : 19);
    text_.remove_prefix(length + (length < text_.size() ? 1 : 0));
    return value;
  }

  std::string_view text_;
  bool ok_ = true;
};

/// A FUNC, or a PUBLIC, whose size is 0.
struct SymbolRecord {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::string_view name{};
};
[[nodiscard]] std::optional<SymbolRecord> parse_symbol(std::string_view line);

/// A FILE or an INLINE_ORIGIN.
struct NameRecord {
  std::uint64_t number = 0;
  std::string_view name{};
};
[[nodiscard]] std::optional<NameRecord> parse_name(std::string_view line);

struct LineRecord {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::uint32_t line = 0;
  std::uint64_t file = 0;

  [[nodiscard]] bool covers(std::uint64_t other) const {
    return other >= address && other - address < size;
  }
};
[[nodiscard]] std::optional<LineRecord> parse_line(std::string_view line);

struct InlineRecord {
  std::uint64_t depth = 0;
  std::uint32_t call_line = 0;
  std::optional<std::uint64_t> call_file{};  ///< The old form has none.
  std::uint64_t origin = 0;
  std::string_view ranges{};  ///< Pairs of address and size, for `Fields`.
};
[[nodiscard]] std::optional<InlineRecord> parse_inline(std::string_view line);

/// Whether the line is any record.
[[nodiscard]] bool is_record(std::string_view line);

/// From the MODULE and INFO records, in normal form. Nothing if this is no Breakpad file.
[[nodiscard]] std::optional<ModuleId> read_header(std::string_view head);

/// Removes and returns the first line, without its LF and CRs.
inline std::string_view take_line(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(line.size() + (line.size() < text.size() ? 1 : 0));
  while (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
}

}  // namespace symbolicate::breakpad
