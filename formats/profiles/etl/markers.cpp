#include "formats/profiles/etl/markers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json/document.h"
#include "base/json/writer.h"
#include "base/text.h"

namespace symbolicate::etl {
namespace {

/// The viewer, and we, give these keys of a payload a meaning of their own.
std::string payload_key(std::string_view key) {
  const bool is_taken = key == "type" || key == "cause" || key == "innerWindowID";
  return std::string(key) + (is_taken ? "_" : "");
}

std::string schema_json(const std::string& type, const StringTable& keys) {
  std::string label;
  for (const std::string_view key : keys) {
    if (key.find_first_of(".{}?:") == std::string_view::npos) {  // Else a label cannot name it.
      label += fmt::format("{0}{1}={{marker.data.{1}}}", label.empty() ? "" : ", ", key);
    }
  }
  json::Writer out;
  out.begin_object().key("name").string(type).key("tableLabel").string(label);
  out.key("display").raw(R"(["marker-chart","marker-table"])");
  out.key("data").array(keys, [&](std::string_view key) {
    out.begin_object().key("key").string(key).key("label").string(key);
    out.key("format").string("string").key("searchable").boolean(true).end_object();
  });
  return std::string(out.end_object().text());
}

}  // namespace

MarkerMaker::Kind& MarkerMaker::kind_of(const Record& record) {
  const Index index = kind_keys_.intern(std::string(record.guid).append(record.schema));
  if (index == kinds_.size()) {
    Kind& kind = kinds_.emplace_back(Kind{EventSchema(record.schema)});
    const std::string guid = guid_text(record.guid);
    const std::string provider = valid_utf8(Payload(record.traits, 0).skip(2).text());
    const std::string& name = kind.schema.name();
    kind.is_firefox =
        provider == "Mozilla.FirefoxTraceLogger" || guid == "c923f508-96e4-5515-e32c-7539d1b10504";
    // The viewer expects certain fields of the types that it knows, and only these two have them.
    const bool is_known = kind.is_firefox && (name == "UserTiming" || name == "Text");
    kind.type = is_known ? name : (provider.empty() ? guid : provider) + "/" + name;
  }
  return kinds_[index];
}

std::string MarkerMaker::take(std::string_view key) {
  const auto value = std::ranges::find(values_, key, &EventSchema::Value::key);
  if (value == values_.end()) {
    return {};
  }
  std::string text = std::move(value->json);
  values_.erase(value);
  return text;
}

void MarkerMaker::take_firefox_times(LoggedMarker& marker, bool clock_is_counter) {
  const auto number = [&](std::string_view key) {
    std::string digits = take(key);
    std::erase(digits, '"');
    return parse_decimal(digits);
  };
  const std::uint64_t start = number("StartTime").value_or(0);
  const std::uint64_t end = number("EndTime").value_or(0);
  const auto phase = number("Phase");
  take("InnerWindowId");  // Firefox leaves it unset where there is none.
  take("CategoryPair");   // Its numbers change from build to build.
  if (phase && *phase <= 3) {
    marker.phase = static_cast<MarkerPhase>(*phase);
  } else {
    marker.phase = start != 0 && end != 0 ? MarkerPhase::interval : MarkerPhase::instant;
  }
  has_other_clock_ |= !clock_is_counter;
  if (clock_is_counter) {
    marker.start = start != 0 ? start : !phase && end != 0 ? end : marker.start;
    marker.end = end != 0 ? end : marker.end;
  }
}

std::string MarkerMaker::take_firefox_name(const std::string& event) {
  std::string name;
  if (event == "UserTiming") {
    const auto value = std::ranges::find(values_, "name", &EventSchema::Value::key);
    name = value == values_.end() ? "" : value->json;
  } else if (event == "SimpleMarker" || event == "Text" || event == "tracing") {
    name = take("MarkerName");
  }
  return name.starts_with('"') ? json::Value(name).text() : event;
}

std::string MarkerMaker::data_of(Kind& kind) {
  std::string data = "{\"type\":" + json::quote(kind.type);
  for (const auto& [key, value] : values_) {
    data += "," + json::quote(payload_key(key)) + ":" + value;
  }
  for (StringTable& keys = keys_of_types_[kind.type]; kind.described < values_.size();) {
    keys.intern(payload_key(values_[kind.described++].key));
  }
  return data + "}";
}

void MarkerMaker::add(const Record& record, bool clock_is_counter) {
  Kind& kind = kind_of(record);
  values_.clear();
  // Firefox writes nothing for an optional value that is absent.
  unread_ += kind.schema.read(record.payload(), values_) || kind.is_firefox ? 0U : 1U;
  LoggedMarker marker{record.ticks, record.ticks};
  if (kind.is_firefox) {
    take_firefox_times(marker, clock_is_counter);
    marker.name = trace_.strings.intern(take_firefox_name(kind.schema.name()));
  } else {
    marker.name = trace_.strings.intern(kind.schema.name());
    marker.phase = record.opcode == 1   ? MarkerPhase::start
                   : record.opcode == 2 ? MarkerPhase::end
                                        : MarkerPhase::instant;
  }
  marker.data = trace_.marker_data.keep(data_of(kind));
  trace_.events.push_back(
      {record.ticks, Logged{record.pid, record.tid, static_cast<Index>(trace_.markers.size())}});
  trace_.markers.push_back(marker);
}

void MarkerMaker::finish() {
  for (const auto& [type, keys] : keys_of_types_) {
    trace_.marker_schemas.push_back({type, schema_json(type, keys)});
  }
  if (unread_ != 0) {
    trace_.warnings.push_back(
        {"unread-fields",
         fmt::format("{} TraceLogging events have fields that could not be read", unread_), true});
  }
  if (has_other_clock_) {
    trace_.warnings.push_back({"marker-clock",
                               "Firefox's markers have no duration, and stand where they were "
                               "logged; record with `-ClockType PerfCounter`"});
  }
}

}  // namespace symbolicate::etl
