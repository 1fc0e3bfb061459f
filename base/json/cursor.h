#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/byte_masks.h"

namespace symbolicate::json {

inline constexpr std::size_t max_depth = 1000;

/// A validating pull parser, for large tables: each call takes one value, and nothing is built.
/// Anything unexpected throws an Error that gives the byte offset.
class Cursor {
 public:
  /// Offsets in messages count from `origin`, by default the start of `text`.
  explicit Cursor(std::string_view text, const char* origin = nullptr)
      : next_(text.data()),
        end_(text.data() + text.size()),
        origin_(origin != nullptr ? origin : text.data()) {}

  /// The first byte of what comes next, after white space; 0 at the end.
  char peek() { return next_ != end_ && *next_ > ' ' ? *next_ : peek_past_space(); }
  bool consume(char wanted) {
    const bool found = peek() == wanted;
    next_ += found ? 1 : 0;
    return found;
  }
  /// Takes `text`, if exactly that comes next.
  bool consume(std::string_view text) {
    const bool found = std::string_view(next_, end_).starts_with(text);
    next_ += found ? text.size() : 0;
    return found;
  }
  void expect(char wanted) {
    if (!consume(wanted)) {
      fail_expecting(wanted);
    }
  }
  /// Takes a null, if that comes next.
  bool null() { return peek() == 'n' && literal("null"); }

  /// Takes an array, calling `take_element()`, which must take one value, for each element.
  template <typename Take>
  void array(Take&& take_element) {
    expect('[');
    if (!consume(']')) {
      do {
        take_element();
      } while (consume(','));
      expect(']');
    }
  }

  /// Takes an object, calling `take_value(key)` for each member. Keys stay escaped.
  template <typename Take>
  void object(Take&& take_value) {
    expect('{');
    if (!consume('}')) {
      do {
        const std::string_view key = escaped_string();
        expect(':');
        take_value(key);
      } while (consume(','));
      expect('}');
    }
  }

  /// A number; NaN for null.
  double number();
  /// A table index; `no_index` for null or a negative number.
  std::uint32_t index();
  /// A string's text between its quotes, as it stands.
  std::string_view escaped_string() {
    expect('"');
    const char* const start = next_;
    while (end_ - next_ >= 16) {
      const Bytes16 b = load16(next_);
      if (const auto stops = to_bits((b == '"') | (b == '\\') | ((b & ~0x1F) == 0)); stops != 0) {
        next_ += lowest_bit(stops);
        if (*next_ == '"') {
          return {start, next_++};
        }
        if (*next_ != '\\') {
          break;
        }
        skip_escape();
      } else {
        next_ += 16;
      }
    }
    return finish_string(start);
  }
  /// A string's value, which is put in `storage` if it has escapes. Lone surrogates become U+FFFD.
  std::string_view string(std::string& storage);
  /// Takes any value, and returns its text.
  std::string_view skip() {
    const bool is_string = peek() == '"';
    const char* const start = next_;
    is_string ? static_cast<void>(escaped_string()) : skip_value(0);
    return {start, next_};
  }

  [[nodiscard]] const char* position() const { return next_; }
  void move_to(const char* position) { next_ = position; }
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  char peek_past_space();
  bool literal(std::string_view word) {
    if (!consume(word)) {
      fail("expected a value");
    }
    return true;
  }
  void skip_value(std::size_t depth);
  void skip_number();
  void skip_escape();
  std::string_view finish_string(const char* start);
  [[noreturn]] void fail_expecting(char wanted) const;

  const char* next_;
  const char* end_;
  const char* origin_;
};

}  // namespace symbolicate::json
