#include "formats/profiles/gecko/payload_mover.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/gecko/payload.h"

namespace symbolicate::gecko {
namespace {

/// The `type` of a payload, which is put in `storage` unless it comes first, as it nearly always
/// does.
std::string_view type_of(std::string_view payload, std::string& storage) {
  if (json::Cursor cursor(payload); cursor.consume(R"({"type":)") && cursor.peek() == '"') {
    return cursor.string(storage);
  }
  return storage = json::Value(payload)["type"].text();
}

}  // namespace

std::uint64_t window_of(std::string_view payload) {
  // The search stops at each W, and those are rare.
  return contains(payload, "WindowID")
             ? json::Value(payload)["innerWindowID"].unsigned_integer().value_or(0)
             : 0;
}

bool holds_string_index(json::Value field) {
  const std::string format = field["format"].text();
  return format == "unique-string" || format == "flow-id" || format == "terminating-flow-id";
}

PayloadMover::PayloadMover(const Meta& meta, MarkerChanges changes) : changes_(std::move(changes)) {
  const auto add = [&](std::string_view type, std::string key) {
    const Index row = types_.intern(type);
    string_fields_.resize(types_.size());
    string_fields_[row].push_back(std::move(key));
  };
  add("CompositorScreenshot", "url");
  for (const MarkerSchema& schema : meta.marker_schemas) {
    for (const json::Value& field : json::Value(schema.json)["data"].elements()) {
      if (holds_string_index(field)) {
        add(schema.name, field["key"].text());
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
  const std::string_view type = type_of(payload, type_);
  const Index fields = types_.find(type);
  const auto new_type = changes_.types.find(type);
  if (fields == no_index && new_type == changes_.types.end() && changes_.time_shift == 0 &&
      changes_.windows.empty()) {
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
    } else if (fields != no_index && std::ranges::count(string_fields_[fields], key) > 0) {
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
