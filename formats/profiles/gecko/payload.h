#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "base/string_table.h"
#include "formats/profiles/gecko/backtrace.h"

namespace symbolicate::gecko {

/// Whether a field of a marker payload of this type is a time on the profile's clock.
[[nodiscard]] bool is_time_field(std::string_view type, std::string_view key);

/// The top-level fields of a JSON object, to read and to change. Their values stay text.
class Payload {
 public:
  /// Takes the next value. All but an object leaves the payload empty.
  void read(json::Cursor& cursor);
  void clear();

  [[nodiscard]] json::Value operator[](std::string_view key) const {
    for (const json::Member& field : fields_) {
      if (field.key == key) {
        return field.value;
      }
    }
    return {};
  }
  /// What the field `stack` holds, if there is such a field.
  [[nodiscard]] const Backtrace& backtrace() const { return backtraces_.last(); }
  /// Whether a field is the string `plain`, which needs no escapes.
  [[nodiscard]] bool is(std::string_view key, std::string_view plain) const;

  /// `key` must outlive the payload; `json` is copied.
  void set(std::string_view key, std::string_view json);
  void erase(std::string_view key);
  void shift_times(double shift);

  /// The text as it was read if nothing changed; else a new one, kept in `arena`.
  [[nodiscard]] std::string_view text(TextArena& arena);

 private:
  std::vector<json::Member> fields_;
  std::string_view original_;
  bool changed_ = false;
  BacktraceReader backtraces_;
  TextArena values_;
  std::string joined_;
};

}  // namespace symbolicate::gecko
