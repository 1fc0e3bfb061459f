#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "symbolicate/error.h"
#include "symbolicate/job.h"

namespace symbolicate::c_api {

/// A name and a value as text, offered to one field after another. A list grows by the value.
/// Throws UsageError if the field of that name cannot take it.
class Setting {
 public:
  Setting(std::string_view name, std::string_view value) : name_(name), value_(value) {}

  /// Sets `field` and returns true, if `name` is this setting's.
  template <typename Field>
  bool operator()(std::string_view name, Field& field) const {
    if (name == name_) {
      assign(field);
    }
    return name == name_;
  }

  /// For an enumeration, whose values have the names `choices`.
  template <typename Choice>
  bool operator()(std::string_view name, Choice& field,
                  std::initializer_list<std::string_view> choices) const {
    if (name == name_) {
      const auto* const found = std::ranges::find(choices, value_);
      expect(found != choices.end(), fmt::format("one of {}", fmt::join(choices, ", ")));
      field = static_cast<Choice>(found - choices.begin());
    }
    return name == name_;
  }

  /// For two settings that make one field.
  template <typename Half>
  bool operator()(std::string_view first, std::string_view second,
                  std::optional<std::pair<Half, Half>>& field,
                  const std::pair<Half, Half>& usual = {}) const {
    if (first != name_ && second != name_) {
      return false;
    }
    auto& both = field ? *field : field.emplace(usual);
    assign(first == name_ ? both.first : both.second);
    return true;
  }

  [[nodiscard]] bool percentage(std::string_view name, std::optional<double>& field) const {
    if (name == name_) {
      const auto number = parse_real(value_);
      expect(number && *number >= 0 && *number <= 100, "a percentage");
      field = number;
    }
    return name == name_;
  }

 private:
  void expect(bool is_valid, std::string_view what) const {
    if (!is_valid) {
      throw UsageError(fmt::format("{}: '{}' is not {}", name_, value_, what));
    }
  }

  void assign(std::string& field) const { field = value_; }

  void assign(double& field) const {
    const auto number = parse_real(value_);
    expect(number && *number >= 0, "a number of at least 0");
    field = number.value_or(0);
  }

  template <typename Element>
  void assign(std::vector<Element>& field) const {
    field.emplace_back(std::string(value_));
  }

  void assign(bool& field) const {
    expect(value_ == "true" || value_ == "false", "true or false");
    field = value_ == "true";
  }

  template <std::unsigned_integral Number>
  void assign(Number& field) const {
    const auto number = parse_decimal(value_);
    expect(number && *number <= std::numeric_limits<Number>::max(), "a count in range");
    field = static_cast<Number>(*number);
  }

  template <typename Value>
  void assign(std::optional<Value>& field) const {
    Value value{};
    assign(value);
    field = value;
  }

  void assign(Format& field) const {
    const auto formats = named_formats();
    const auto found = std::ranges::find(formats, value_, [](const auto& it) { return it.first; });
    expect(found != formats.end(), "a format");
    field = found->second;
  }

  std::string_view name_;
  std::string_view value_;
};

}  // namespace symbolicate::c_api
