#include "formats/profiles/chrome/markers.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/chrome/samples.h"

namespace symbolicate::chrome {
namespace {

constexpr std::pair<const char*, const char*> marker_schemas[] = {
    {"TraceEvent", R"({"name":"TraceEvent","display":["marker-chart","marker-table"],"data":[)"
                   R"({"key":"category","label":"Category","format":"string","searchable":true},)"
                   R"({"key":"args","label":"Arguments","format":"string","searchable":true},)"
                   R"({"key":"endArgs","label":"At its end","format":"string"}]})"},
    {"UserTiming", R"({"name":"UserTiming","tooltipLabel":"{marker.data.name}",)"
                   R"("chartLabel":"{marker.data.name}","tableLabel":"{marker.data.name}",)"
                   R"("display":["marker-chart","marker-table"],"data":[)"
                   R"({"key":"name","label":"Name","format":"string","searchable":true},)"
                   R"({"key":"entryType","label":"Entry Type","format":"string"},)"
                   R"({"key":"args","label":"Arguments","format":"string"}]})"},
    {"Text", R"({"name":"Text","tableLabel":"{marker.name} - {marker.data.name}",)"
             R"("display":["marker-chart","marker-table"],"data":[)"
             R"({"key":"name","label":"Details","format":"string","searchable":true}]})"}};

/// The browser's own steps of a page load share the category, but say which frame they are of.
bool is_user_timing(const TraceEvent& event) {
  return contains(event.categories, "node.perf.usertiming") ||
         (event.categories == "blink.user_timing" && !event.args["frame"]);
}

/// Arguments have any shape, so they go into one field as text.
void append_args(std::string_view key, json::Value args, std::string& payload) {
  if (!args || args.raw() == "{}") {
    return;
  }
  std::size_t size = (payload += key).size();
  payload.resize(size + 2 * args.raw().size());
  char* const out = payload.data();
  for (const char c : args.raw()) {
    out[size] = '\\';
    size += c == '"' || c == '\\' ? 1 : 0;
    out[size] = c;
    size += static_cast<unsigned char>(c) >= ' ' ? 1 : 0;
  }
  payload.resize(size);
  payload += '"';
}

template <typename Items>
void sort_by_event_time(Items& items) {
  std::ranges::stable_sort(items, {}, [](const auto& it) { return it.event.time; });
}

}  // namespace

MarkerMaker::MarkerMaker(Profile& profile) : profile_(profile) {
  for (const auto& [name, json] : marker_schemas) {
    profile.meta.marker_schemas.push_back({name, json});
  }
}

void MarkerMaker::add(const TraceEvent& event, ThreadIndex thread) {
  if (event.is_named("navigationStart") || event.is_named("CommitLoad") ||
      event.is_named("loadEventEnd") || event.is_named("MarkLoad") ||
      event.is_named("firstContentfulPaint")) {
    navigation_.push_back({event, thread});
  }
  if (contains("BEbeSF", {&event.phase, 1})) {
    edges_.push_back({event, thread});
  } else if (event.phase != 'X') {
    add_marker({event, thread}, MarkerPhase::instant, no_value);
  } else if (event.duration >= 0) {
    add_marker({event, thread}, MarkerPhase::interval, event.time + event.duration);
  } else {
    add_marker({event, thread}, MarkerPhase::start, no_value);
  }
}

void MarkerMaker::add_marker(const Placed& placed, MarkerPhase phase, double end,
                             json::Value end_args) {
  const TraceEvent& event = placed.event;
  Thread& thread = profile_.threads[placed.thread];
  Marker marker{phase == MarkerPhase::end ? no_value : event.time, end};
  marker.phase = phase;
  if (event.name.is_string() && is_user_timing(event)) {
    marker.name = thread.marker_strings.intern("UserTiming");
    marker.category = category::dom;
    payload_ = fmt::format(R"({{"type":"UserTiming","name":{},"entryType":"{}")", event.name.raw(),
                           phase == MarkerPhase::instant ? "mark" : "measure");
  } else {
    std::string storage;
    marker.name = thread.marker_strings.intern(
        event.name.is_string() ? event.name.cursor().string(storage) : event.name.raw());
    payload_.assign(R"({"type":"TraceEvent","category":")").append(event.categories) += '"';
  }
  append_args(R"(,"args":")", event.args, payload_);
  append_args(R"(,"endArgs":")", end_args, payload_);
  marker.data = thread.payloads.keep(payload_ += '}');
  thread.markers.push_back(marker);
}

/// 'B' and 'E' nest within their thread. The others pair by category, name and id.
void MarkerMaker::add_intervals() {
  using Key = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;
  std::map<Key, std::vector<const Placed*>> open;
  sort_by_event_time(edges_);
  for (const Placed& edge : edges_) {
    const TraceEvent& it = edge.event;
    const auto entry = open.try_emplace(it.phase == 'B' || it.phase == 'E'
                                            ? Key{it.tid.raw(), it.pid.raw(), "", ""}
                                            : Key{it.id, it.id_is_global ? "" : it.pid.raw(),
                                                  it.name.raw(), it.categories})
                           .first;
    auto& starts = entry->second;
    if (contains("BbS", {&it.phase, 1})) {
      starts.push_back(&edge);
    } else if (starts.empty()) {
      add_marker(edge, MarkerPhase::end, it.time);
    } else {
      add_marker(*starts.back(), MarkerPhase::interval, it.time, it.args);
      starts.pop_back();
    }
    if (starts.empty()) {
      open.erase(entry);
    }
  }
  for (const auto& [key, starts] : open) {
    for (const Placed* const start : starts) {
      add_marker(*start, MarkerPhase::start, no_value);
    }
  }
}

/// A load begins at its navigation or, if that category was not recorded, at its commit.
void MarkerMaker::add_page_loads() {
  std::map<std::string, std::vector<Load>> loads_by_frame;
  sort_by_event_time(navigation_);
  for (const Placed& step : navigation_) {
    const TraceEvent& event = step.event;
    const json::Value data = event.args["data"];
    const json::Value frame = event.args["frame"] ? event.args["frame"] : data["frame"];
    std::vector<Load>& loads = loads_by_frame[frame.text()];
    const bool is_commit = event.is_named("CommitLoad");
    if (!is_commit && !event.is_named("navigationStart")) {
      if (!loads.empty()) {
        loads.back().end = event.time;
        loads.back().is_committed = true;
      }
      continue;
    }
    const json::Value outermost = data["isOutermostMainFrame"];
    const json::Value is_main =
        outermost ? outermost : data[is_commit ? "isMainFrame" : "isLoadingMainFrame"];
    const std::string url = data[is_commit ? "url" : "documentLoaderURL"].text();
    if (!is_main.is_true() || url.empty()) {
      continue;
    }
    if (loads.empty() || loads.back().is_committed || (!is_commit && loads.back().url != url)) {
      loads.push_back({step, url, event.time});
    }
    loads.back().is_committed = is_commit;
  }
  std::uint64_t tab = 0;
  for (const auto& [frame, loads] : loads_by_frame) {
    ++tab;
    for (const Load& load : loads) {
      if (!load.url.starts_with("chrome") && !load.url.starts_with("devtools:")) {
        add_page_load(load, tab);
      }
    }
  }
}

void MarkerMaker::add_page_load(const Load& load, std::uint64_t tab) {
  const std::uint64_t window = profile_.pages.size() + 1;
  profile_.pages.push_back({.tab_id = tab, .inner_window_id = window, .url = load.url});
  Thread& thread = profile_.threads[load.start.thread];
  thread.markers.push_back(
      {.start = load.start.event.time,
       .end = load.end,
       .data = thread.payloads.keep(fmt::format(R"({{"innerWindowID":{},"type":"Text","name":{}}})",
                                                window, json::quote("Document " + load.url))),
       .name = thread.marker_strings.intern("DocumentLoad"),
       .category = category::dom,
       .phase = MarkerPhase::interval});
}

void MarkerMaker::finish() {
  add_intervals();
  add_page_loads();
}

}  // namespace symbolicate::chrome
