#include "formats/profiles/processed/meta_reader.h"

#include <algorithm>

#include "base/json/writer.h"
#include "base/text.h"

namespace symbolicate::processed {
namespace {

/// The members that `is_carried`, less those that the model holds itself.
template <typename Test>
std::vector<RawMember> other_members(json::Value object,
                                     std::initializer_list<std::string_view> own, Test is_carried) {
  std::vector<RawMember> others;
  for (const auto& [key, value] : object.members()) {
    if (std::ranges::find(own, key) == own.end() && !contains(key, "\\") && is_carried(value)) {
      others.push_back({std::string(key), std::string(value.validated())});
    }
  }
  return others;
}

/// From version 55, `data` is called `fields`, and its fixed text `description`.
std::string schema_of_version_49(json::Value schema) {
  if (!schema["fields"].is_array()) {
    return std::string(schema.validated());
  }
  json::Writer out;
  out.begin_object();
  for (const RawMember& member :
       other_members(schema, {"fields", "description", "data"}, [](json::Value) { return true; })) {
    out.key(member.key).raw(member.json);
  }
  out.key("data").begin_array();
  for (const json::Value field : schema["fields"].elements()) {
    out.raw(field.validated());
  }
  if (const json::Value description = schema["description"]; description.is_string()) {
    out.begin_object().key("label").string("Description");
    out.key("value").raw(description.validated()).end_object();
  }
  return std::string(out.end_array().end_object().text());
}

}  // namespace

Meta read_meta(json::Value meta) {
  Meta result = gecko::read_meta(meta);
  for (const json::Value schema : meta["markerSchema"].elements()) {
    result.marker_schemas.push_back({schema["name"].text(), schema_of_version_49(schema)});
  }
  // The lists of threads to show hold indices, which selecting threads would make wrong.
  result.extra = other_members(
      meta,
      {"preprocessedProfileVersion", "interval", "startTime", "processType", "product",
       "symbolicated", "profilingStartTime", "profilingEndTime", "sampleUnits", "categories",
       "markerSchema", "samplesIdleThreads", "hasTimes", "markersShareClock", "defaultMetric",
       "samplesMeasureTime", "sampleLabels", "initialVisibleThreads", "initialSelectedThreads"},
      [](json::Value value) { return !!value; });
  // Ours say it. Of the others, Gecko samples idle threads, and it alone names its toolkit.
  const json::Value samples_idle = meta["samplesIdleThreads"];
  result.samples_idle_threads =
      samples_idle ? samples_idle.is_true() : !meta["toolkit"].text().empty();
  result.has_times = meta["hasTimes"].raw() != "false";
  result.markers_share_clock = meta["markersShareClock"].raw() != "false";
  return result;
}

decltype(Surroundings::string_fields) string_fields_of(json::Value schemas) {
  decltype(Surroundings::string_fields) by_type{{R"("CompositorScreenshot")", {"url"}}};
  for (const json::Value schema : schemas.elements()) {
    for (const json::Value field : schema["fields"].elements()) {
      const std::string format = field["format"].text();
      if (format == "unique-string" || format == "flow-id" || format == "terminating-flow-id") {
        auto& keys = by_type[std::string(schema["name"].raw())];
        if (std::ranges::count(keys, field["key"].text()) == 0) {
          keys.push_back(field["key"].text());
        }
      }
    }
  }
  return by_type;
}

std::vector<RawMember> read_thread_extras(json::Value thread) {
  return other_members(
      thread,
      {"name", "isMainThread", "processType", "processName", "pid", "tid", "processStartupTime",
       "processShutdownTime", "registerTime", "unregisterTime", "pausedRanges", "isJsTracer"},
      [](json::Value value) { return value && !value.is_object() && !value.is_array(); });
}

}  // namespace symbolicate::processed
