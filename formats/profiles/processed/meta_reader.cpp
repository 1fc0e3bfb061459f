#include "formats/profiles/processed/meta_reader.h"

#include <algorithm>

#include "base/text.h"
#include "formats/profiles/gecko/old_schemas.h"
#include "formats/profiles/gecko/payload_mover.h"
#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/processed/marker_schemas.h"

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

}  // namespace

Meta read_meta(json::Value meta) {
  Meta result = gecko::read_meta(meta);
  for (const json::Value schema : meta["markerSchema"].elements()) {
    result.marker_schemas.push_back(read_marker_schema(schema));
  }
  if (!meta["markerSchema"]) {
    gecko::add_schemas_of_old_markers(result);
  }
  // The lists of threads to show hold indices, which selecting threads would make wrong.
  result.extra = other_members(meta,
                               {"preprocessedProfileVersion",
                                "interval",
                                "startTime",
                                "processType",
                                "product",
                                "symbolicated",
                                "profilingStartTime",
                                "profilingEndTime",
                                "sampleUnits",
                                "categories",
                                "markerSchema",
                                "samplesIdleThreads",
                                "hasTimes",
                                "markersShareClock",
                                "defaultMetric",
                                "samplesMeasureTime",
                                "sampleLabels",
                                "extensions",
                                gecko::carried_warnings_key,
                                "initialVisibleThreads",
                                "initialSelectedThreads"},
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
      if (gecko::holds_string_index(field)) {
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
  auto extras = other_members(
      thread,
      {"name", "isMainThread", "processType", "processName", "pid", "tid", "processStartupTime",
       "processShutdownTime", "registerTime", "unregisterTime", "pausedRanges", "isJsTracer",
       "profilingStartTime", "profilingEndTime", "contentEarliestTime"},
      [](json::Value value) { return value && !value.is_object() && !value.is_array(); });
  if (const json::Value shapes = thread["tracedObjectShapes"]) {
    extras.push_back({"tracedObjectShapes", std::string(shapes.validated())});
  }
  return extras;
}

}  // namespace symbolicate::processed
