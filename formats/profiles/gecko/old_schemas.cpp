#include "formats/profiles/gecko/old_schemas.h"

#include <algorithm>

#include "base/json/writer.h"

namespace symbolicate::gecko {
namespace {

struct OldField {
  const char* key;
  const char* label;
  const char* format = "string";
};

struct OldSchema {
  const char* type;
  std::string_view timeline{};  ///< The track that shows it too.
  std::vector<OldField> fields{};
  std::string_view label{};
};

std::vector<OldSchema> old_schemas() {
  constexpr std::string_view memory = "timeline-memory";
  constexpr std::string_view overview = "timeline-overview";
  const std::vector<OldField> tracing{{"category", "Type"}};
  return {
      {"GCMajor", memory},
      {"GCMinor", memory},
      {"GCSlice", memory},
      {"CC", memory},
      {"Paint", overview, tracing},
      {"Navigation", overview, tracing},
      {"Layout", overview, tracing},
      {"RefreshDriverTick", overview, {{"name", "Tick Reasons"}}},
      {"Text", "", {{"name", "Details"}}, "{marker.name} — {marker.data.name}"},
      {"UserTiming", "", {{"entryType", "Entry Type"}}, "{marker.data.name}"},
      {"Log",
       "",
       {{"module", "Module"}, {"name", "Name"}},
       "({marker.data.module}) {marker.data.name}"},
      {"DOMEvent",
       overview,
       {{"latency", "Latency", "duration"}, {"eventType", "Event Type"}},
       "{marker.data.eventType}"},
      {"FileIO",
       "",
       {{"operation", "Operation"},
        {"source", "Source"},
        {"filename", "Filename", "file-path"},
        {"threadId", "Thread ID"}}},
      {"MediaSample",
       "",
       {{"sampleStartTimeUs", "Sample start time", "microseconds"},
        {"sampleEndTimeUs", "Sample end time", "microseconds"}}},
      {"PreferenceRead",
       "",
       {{"prefName", "Name"}, {"prefKind", "Kind"}, {"prefType", "Type"}, {"prefValue", "Value"}}},
      {"Styles",
       overview,
       {{"elementsTraversed", "Elements traversed", "integer"},
        {"elementsStyled", "Elements styled", "integer"},
        {"elementsMatched", "Elements matched", "integer"},
        {"stylesShared", "Styles shared", "integer"},
        {"stylesReused", "Styles reused", "integer"}}},
  };
}

std::string json_of(const OldSchema& schema) {
  json::Writer out;
  out.begin_object().key("name").string(schema.type);
  if (!schema.label.empty()) {
    out.key("tableLabel").string(schema.label).key("chartLabel").string(schema.label);
  }
  out.key("display").begin_array().string("marker-chart").string("marker-table");
  if (!schema.timeline.empty()) {
    out.string(schema.timeline);
  }
  out.end_array().key("data").array(schema.fields, [&](const OldField& field) {
    out.begin_object().key("key").string(field.key).key("label").string(field.label);
    out.key("format").string(field.format).end_object();
  });
  return std::string(out.end_object().text());
}

}  // namespace

void add_schemas_of_old_markers(Meta& meta) {
  for (const OldSchema& schema : old_schemas()) {
    if (std::ranges::count(meta.marker_schemas, schema.type, &MarkerSchema::name) == 0) {
      meta.marker_schemas.push_back({schema.type, json_of(schema)});
    }
  }
}

}  // namespace symbolicate::gecko
