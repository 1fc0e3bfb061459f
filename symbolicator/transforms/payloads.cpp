#include "symbolicator/transforms/payloads.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "formats/profiles/gecko/payload.h"

namespace symbolicate {

std::uint64_t window_of(std::string_view payload) {
  return contains(payload, "innerWindowID")
             ? json::Value(payload)["innerWindowID"].unsigned_integer().value_or(0)
             : 0;
}

PayloadMover::PayloadMover(const Meta& meta, double time_shift)
    : string_fields_{{"CompositorScreenshot", {"url"}}}, time_shift_(time_shift) {
  for (const MarkerSchema& schema : meta.marker_schemas) {
    for (const json::Value& field : json::Value(schema.json)["data"].elements()) {
      const std::string format = field["format"].text();
      if (format == "unique-string" || format == "flow-id" || format == "terminating-flow-id") {
        string_fields_[schema.name].insert(field["key"].text());
      }
    }
  }
}

std::string_view PayloadMover::move(std::string_view payload, const MarkerStrings& from,
                                    MarkerStrings& to) {
  const json::Value object(payload);
  const std::string type = object["type"].text();
  const auto fields = string_fields_.find(type);
  if (fields == string_fields_.end() && time_shift_ == 0) {
    return payload;
  }
  text_.clear();
  const char* copied = payload.data();
  const auto replace = [&](json::Value value, std::string_view with) {
    text_.append(copied, value.raw().data()).append(with);
    copied = value.raw().data() + value.raw().size();
  };
  for (const auto& [key, value] : object.members()) {
    if (!value.is_number()) {
      continue;
    }
    if (fields != string_fields_.end() && fields->second.contains(key)) {
      const std::uint64_t index = value.unsigned_integer().value_or(from.size());
      replace(value, index < from.size()
                         ? std::to_string(to.intern(from[MarkerStringIndex(index)]).row())
                         : "null");
    } else if (time_shift_ != 0 && gecko::is_time_field(type, key)) {
      const double time = value.number().value_or(no_value) + time_shift_;
      replace(value, std::isfinite(time) ? fmt::format("{}", time) : "null");
    }
  }
  return text_.append(copied, payload.data() + payload.size());
}

}  // namespace symbolicate
