#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace symbolicate::json {

/// Builds a small JSON text. Calls chain: `out.key("line").integer(12)`.
class Writer {
 public:
  Writer();
  ~Writer();

  Writer& begin_object();
  Writer& end_object();
  Writer& begin_array();
  Writer& end_array();
  Writer& key(std::string_view name);
  /// Any bytes; what is not UTF-8 becomes U+FFFD.
  Writer& string(std::string_view text);
  Writer& string_or_null(std::string_view text) { return text.empty() ? null() : string(text); }
  /// Whole numbers have no fraction; NaN and infinities are null.
  Writer& number(double value);
  Writer& integer(std::uint64_t value);
  Writer& boolean(bool value);
  Writer& null();
  /// A value that is JSON text already.
  Writer& raw(std::string_view json);

  /// An array, with `write_item(item)` called for each item.
  template <typename Items, typename WriteItem>
  Writer& array(const Items& items, WriteItem write_item) {
    begin_array();
    for (const auto& item : items) {
      write_item(item);
    }
    return end_array();
  }

  [[nodiscard]] std::string_view text() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// `text` as a JSON string, quotes included.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace symbolicate::json
