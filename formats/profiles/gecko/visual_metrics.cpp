#include "formats/profiles/gecko/visual_metrics.h"

#include <algorithm>
#include <cmath>

#include "base/json/writer.h"
#include "formats/profiles/gecko/payload_mover.h"

namespace symbolicate::gecko {
namespace {

constexpr const char* progress_type = "VisualMetricProgress";
constexpr const char* progress_schema =
    R"({"name":"VisualMetricProgress","display":["marker-chart","marker-table"],)"
    R"("tableLabel":"{marker.name} — {marker.data.percentage}",)"
    R"("data":[{"key":"percentage","label":"Percentage","format":"percentage"}]})";

bool paints_a_page(const Profile& profile, const Thread& thread) {
  const MarkerStringIndex tick = thread.marker_strings.find("RefreshDriverTick");
  return tick && std::ranges::any_of(thread.markers, [&](const Marker& marker) {
           const std::uint64_t window = marker.name == tick ? window_of(marker.data) : 0;
           return window != 0 && std::ranges::any_of(profile.pages, [&](const Page& page) {
                    return page.inner_window_id == window && page.embedder_inner_window_id == 0;
                  });
         });
}

void add_progress(const std::string& metric, const std::vector<json::Value>& steps, double start,
                  CategoryIndex category, Thread& thread) {
  const auto time_of = [](json::Value step) {
    return step["timestamp"].number().value_or(no_value);
  };
  start = std::isnan(start) ? time_of(steps.front()) : start;
  if (const double end = time_of(steps.back()); !std::isnan(start) && !std::isnan(end)) {
    thread.markers.push_back({.start = start,
                              .end = end,
                              .name = thread.marker_strings.intern(metric + " Progress"),
                              .category = category,
                              .phase = MarkerPhase::interval});
  }
  for (const json::Value step : steps) {
    if (std::isnan(time_of(step))) {
      continue;
    }
    json::Writer payload;
    payload.begin_object().key("type").string(progress_type).key("percentage");
    payload.number(step["percent"].number().value_or(no_value) / 100).end_object();
    thread.markers.push_back({.start = time_of(step),
                              .data = thread.payloads.keep(payload.text()),
                              .name = thread.marker_strings.intern(metric + " Change"),
                              .category = category});
  }
  sort_by_time(thread);
}

}  // namespace

void add_visual_progress(json::Value metrics, Profile& profile) {
  if (!metrics.is_object()) {
    return;
  }
  const auto is_main_of = [&](const Thread& thread, std::string_view type) {
    return thread.is_main && profile.processes[thread.process].type == type;
  };
  const auto parent = std::ranges::find_if(
      profile.threads, [&](const Thread& it) { return is_main_of(it, "default"); });
  const auto tab = std::ranges::find_if(profile.threads, [&](const Thread& it) {
    return is_main_of(it, "tab") && paints_a_page(profile, it);
  });
  if (parent == profile.threads.end() || tab == profile.threads.end()) {
    return;
  }
  const auto navigation =
      std::ranges::find(tab->markers, tab->marker_strings.find("Navigation::Start"), &Marker::name);
  const double start = navigation == tab->markers.end() ? no_value : navigation->start;
  CategoryIndex category = default_category(profile.meta);
  for (const CategoryIndex index : profile.meta.categories.indices()) {
    category = profile.meta.categories[index].name == "Test" ? index : category;
  }
  for (const std::string metric : {"Visual", "ContentfulSpeedIndex", "PerceptualSpeedIndex"}) {
    if (const auto steps = metrics[metric + "Progress"].elements(); !steps.empty()) {
      add_progress(metric, steps, start, category, *parent);
      add_progress(metric, steps, start, category, *tab);
    }
  }
  profile.meta.marker_schemas.push_back({progress_type, progress_schema});
}

}  // namespace symbolicate::gecko
