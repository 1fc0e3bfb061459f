#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/document.h"
#include "model/profile.h"

namespace symbolicate::gecko {

/// The `innerWindowID` in a marker's payload, or 0.
[[nodiscard]] std::uint64_t window_of(std::string_view payload);

/// Whether the values of a field in a marker schema are indices of strings.
[[nodiscard]] bool holds_string_index(json::Value field);

/// What differs between a profile and the one that its markers go to.
struct MarkerChanges {
  double time_shift = 0;
  std::map<std::uint64_t, std::uint64_t> windows{};         ///< The ids that change.
  std::map<std::string, std::string, std::less<>> types{};  ///< Likewise.
};

/// Adapts marker payloads to another table of strings, and to `MarkerChanges`.
class PayloadMover {
 public:
  /// Adds a string to that other table, and returns its number there.
  using AddString = std::function<Index(MarkerStringIndex)>;

  explicit PayloadMover(const Meta& meta, MarkerChanges changes = {});

  /// Valid until the next call.
  [[nodiscard]] std::string_view move(std::string_view payload, const MarkerStrings& from,
                                      const AddString& add_string);
  /// The same, with the strings themselves in place of their numbers.
  [[nodiscard]] std::string_view spell_out(std::string_view payload, const MarkerStrings& from);

 private:
  /// `json_of` gives what is to stand for a string.
  std::string_view rewrite(std::string_view payload, const MarkerStrings& from,
                           const std::function<std::string(MarkerStringIndex)>& json_of);

  /// The marker types with fields that hold indices of strings, and for each, those fields.
  StringTable types_;
  std::vector<std::vector<std::string>> string_fields_;
  MarkerChanges changes_;
  std::string type_;
  std::string text_;
};

}  // namespace symbolicate::gecko
