#include "base/json/writer.h"

// RapidJSON 1.1.0 adds to a null pointer to learn that its empty stack must grow.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace symbolicate::json {

struct Writer::State {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};
};

Writer::Writer() : state_(std::make_unique<State>()) {}
Writer::~Writer() = default;

Writer& Writer::begin_object() {
  state_->writer.StartObject();
  return *this;
}

Writer& Writer::end_object() {
  state_->writer.EndObject();
  return *this;
}

Writer& Writer::begin_array() {
  state_->writer.StartArray();
  return *this;
}

Writer& Writer::end_array() {
  state_->writer.EndArray();
  return *this;
}

Writer& Writer::key(std::string_view name) { return string(name); }

Writer& Writer::string(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    state_->writer.String(text.empty() ? "" : text.data(),
                          static_cast<rapidjson::SizeType>(text.size()));
  } else {
    const std::string quoted = quote(text);
    state_->writer.RawValue(quoted.data(), quoted.size(), rapidjson::kStringType);
  }
  return *this;
}

Writer& Writer::number(double value) {
  if (!std::isfinite(value)) {
    return null();
  }
  if (std::abs(value) < 0x1p53 && value == std::floor(value)) {
    state_->writer.Int64(static_cast<std::int64_t>(value));
  } else {
    state_->writer.Double(value);
  }
  return *this;
}

Writer& Writer::integer(std::uint64_t value) {
  state_->writer.Uint64(value);
  return *this;
}

Writer& Writer::boolean(bool value) { return raw(value ? "true" : "false"); }

Writer& Writer::null() { return raw("null"); }

Writer& Writer::raw(std::string_view json) {
  state_->writer.RawValue(json.data(), json.size(), rapidjson::kObjectType);
  return *this;
}

std::string_view Writer::text() const {
  return {state_->buffer.GetString(), state_->buffer.GetSize()};
}

std::string quote(std::string_view text) {
  const std::string valid = valid_utf8(text);
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer>(buffer).String(
      valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
  // JSON is printed too, and RapidJSON escapes only the control characters that it must.
  return replace_unprintable({buffer.GetString(), buffer.GetSize()}, [](char32_t character) {
    return fmt::format("\\u{:04X}", std::uint32_t{character});
  });
}

}  // namespace symbolicate::json
