#include "formats/profiles/gecko/payload_mover.h"

#include <fmt/core.h>

#include <cmath>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/gecko/payload.h"

namespace symbolicate::gecko {

std::uint64_t window_of(std::string_view payload) {
  constexpr std::string_view key = "innerWindowID";
  return contains(payload, key) ? json::Value(payload)[key].unsigned_integer().value_or(0) : 0;
}

bool holds_string_index(json::Value field) {
  const std::string format = field["format"].text();
  return format == "unique-string" || format == "flow-id" || format == "terminating-flow-id";
}

PayloadMover::PayloadMover(const Meta& meta, MarkerChanges changes)
    : string_fields_{{"CompositorScreenshot", {"url"}}}, changes_(std::move(changes)) {
  for (const MarkerSchema& schema : meta.marker_schemas) {
    for (const json::Value& field : json::Value(schema.json)["data"].elements()) {
      if (holds_string_index(field)) {
        string_fields_[schema.name].insert(field["key"].text());
      }
    }
  }
}

std::string_view PayloadMover::move(std::string_view payload, const MarkerStrings& from,
                                    const AddString& add_string) {
  return rewrite(payload, from,
                 [&](MarkerStringIndex it) { return std::to_string(add_string(it)); });
}

std::string_view PayloadMover::spell_out(std::string_view payload, const MarkerStrings& from) {
  return rewrite(payload, from, [&](MarkerStringIndex it) { return json::quote(from[it]); });
}

std::string_view PayloadMover::rewrite(
    std::string_view payload, const MarkerStrings& from,
    const std::function<std::string(MarkerStringIndex)>& json_of) {
  const json::Value object(payload);
  const std::string type = object["type"].text();
  const auto fields = string_fields_.find(type);
  const auto new_type = changes_.types.find(type);
  if (fields == string_fields_.end() && new_type == changes_.types.end() &&
      changes_.time_shift == 0 && changes_.windows.empty()) {
    return payload;
  }
  text_.clear();
  const char* copied = payload.data();
  const auto replace = [&](std::string_view value, std::string_view with) {
    text_.append(copied, value.data()).append(with);
    copied = value.data() + value.size();
  };
  json::Cursor cursor = object.cursor();
  cursor.object([&](std::string_view key) {
    const json::Value value(cursor.skip());
    if (key == "type" && new_type != changes_.types.end()) {
      replace(value.raw(), json::quote(new_type->second));
    } else if (!value.is_number()) {
      return;
    } else if (fields != string_fields_.end() && fields->second.contains(key)) {
      const std::uint64_t index = value.unsigned_integer().value_or(from.size());
      replace(value.raw(), index < from.size() ? json_of(MarkerStringIndex(index)) : "null");
    } else if (changes_.time_shift != 0 && is_time_field(type, key)) {
      const double time = value.number().value_or(no_value) + changes_.time_shift;
      replace(value.raw(), std::isfinite(time) ? fmt::format("{}", time) : "null");
    } else if (key == "innerWindowID") {
      const auto window = changes_.windows.find(value.unsigned_integer().value_or(0));
      if (window != changes_.windows.end()) {
        replace(value.raw(), std::to_string(window->second));
      }
    }
  });
  return text_.append(copied, payload.data() + payload.size());
}

}  // namespace symbolicate::gecko
