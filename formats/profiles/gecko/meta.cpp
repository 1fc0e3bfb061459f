#include "formats/profiles/gecko/meta.h"

#include <array>
#include <utility>

#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/gecko/table.h"

namespace symbolicate::gecko {
namespace {

std::vector<RawMember> copy_members(json::Value object,
                                    std::initializer_list<std::string_view> keys) {
  std::vector<RawMember> copies;
  const auto members = object.members();
  for (const std::string_view key : keys) {
    const auto member = std::ranges::find(members, key, &json::Member::key);
    if (member != members.end() && member->value) {
      copies.push_back({std::string(key), std::string(member->value.validated())});
    }
  }
  return copies;
}

struct FlagCategory {
  std::uint32_t flags;
  const char* name;
  const char* color;
};
constexpr std::array<FlagCategory, 6> flag_categories{{{0, "Other", "grey"},
                                                       {32, "Layout", "purple"},
                                                       {64, "JavaScript", "yellow"},
                                                       {128 | 256, "GC / CC", "orange"},
                                                       {512, "Network", "lightblue"},
                                                       {1024, "Graphics", "green"}}};

IndexedVector<CategoryIndex, Category> read_categories(json::Value list) {
  IndexedVector<CategoryIndex, Category> categories;
  for (const json::Value entry : list.elements()) {
    Category category{entry["name"].text(), entry["color"].text(), {}};
    for (const json::Value subcategory : entry["subcategories"].elements()) {
      category.subcategories.push_back(subcategory.text());
    }
    category.subcategories.resize(std::max<std::size_t>(1, category.subcategories.size()), "Other");
    categories.push_back(std::move(category));
  }
  if (categories.empty()) {
    for (const FlagCategory& category : flag_categories) {
      categories.push_back({category.name, category.color});
    }
  } else if (std::ranges::count(categories, "grey", &Category::color) == 0) {
    categories.push_back({"Other", "grey"});
  }
  return categories;
}

json::Value counter_rows(json::Value counter) {
  const json::Value groups = counter["sample_groups"];
  const auto list = groups.elements();
  return (!groups ? counter : list.empty() ? groups : list.front())["samples"];
}

}  // namespace

Meta read_meta(json::Value meta) {
  Meta result;
  result.product = meta["product"].text();
  const double interval = meta["interval"].number().value_or(0);
  result.interval = interval > 0 ? interval : 1;
  result.start_time = meta["startTime"].number().value_or(0);
  if (meta["profilingStartTime"].is_number() && meta["profilingEndTime"].is_number()) {
    result.profiling_start = meta["profilingStartTime"].number().value_or(0);
    result.profiling_end = meta["profilingEndTime"].number().value_or(0);
  }
  result.cpu_delta_unit = meta["sampleUnits"]["threadCPUDelta"].text();
  if (result.cpu_delta_unit == "us") {
    result.cpu_delta_unit = "µs";
  }
  result.categories = read_categories(meta["categories"]);
  result.extra = copy_members(
      meta, {"version", "stackwalk", "abi", "oscpu", "platform", "toolkit", "misc", "appBuildID",
             "sourceURL", "updateChannel", "physicalCPUs", "logicalCPUs", "CPUName", "device",
             "configuration", "visualMetrics", "startTimeAsClockMonotonicNanosecondsSinceBoot",
             "startTimeAsMachAbsoluteTimeNanoseconds", "startTimeAsQueryPerformanceCounterValue"});
  if (const json::Value debug = meta["debug"]) {
    result.extra.push_back({"debug", debug.is_true() || debug.raw() == "1" ? "true" : "false"});
  }
  result.extensions = read_extensions(meta["extensions"]);
  return result;
}

void add_marker_schemas(json::Value schemas, Meta& meta) {
  for (const json::Value schema : schemas.elements()) {
    const std::string name = schema["name"].text();
    if (!name.empty() && std::ranges::count(meta.marker_schemas, name, &MarkerSchema::name) == 0) {
      meta.marker_schemas.push_back({name, std::string(schema.validated())});
    }
  }
}

CategoryIndex category_of_flags(std::uint32_t flags) {
  const auto* const category = std::ranges::find_if(
      flag_categories, [&](const FlagCategory& c) { return (c.flags & flags) != 0; });
  return CategoryIndex(static_cast<Index>(
      category == flag_categories.end() ? 0 : category - flag_categories.begin()));
}

std::vector<PausedRange> read_paused_ranges(json::Value ranges, double shift) {
  std::vector<PausedRange> result;
  for (const json::Value range : ranges.elements()) {
    if (!range.is_cut()) {
      result.push_back({range["startTime"].number().value_or(no_value) + shift,
                        range["endTime"].number().value_or(no_value) + shift,
                        range["reason"].text()});
    }
  }
  return result;
}

std::string doc_shell_key(json::Value doc_shell, json::Value history) {
  return doc_shell.text() + "/" + history.text();
}

void add_pages(json::Value pages, Profile& profile, DocShellIds& doc_shells) {
  for (const json::Value entry : pages.elements()) {
    if (entry.is_cut()) {
      continue;
    }
    const auto id = [&](std::string_view key) { return entry[key].unsigned_integer().value_or(0); };
    Page page{entry["tabID"] ? id("tabID") : id("browsingContextID"), id("innerWindowID"),
              id("embedderInnerWindowID"), entry["url"].text(),
              entry["isPrivateBrowsing"].is_true()};
    if (entry["docshellId"]) {
      const std::string key = doc_shell_key(entry["docshellId"], entry["historyId"]);
      page.inner_window_id = doc_shells.emplace(key, doc_shells.size() + 1).first->second;
      // Its embedder is not recorded: an id that no page has keeps it from being top-level.
      page.embedder_inner_window_id = entry["isSubFrame"].is_true() ? no_index : 0;
    }
    profile.pages.push_back(std::move(page));
  }
}

void add_counters(json::Value counters, ProcessIndex process, Profile& profile) {
  for (const json::Value entry : counters.elements()) {
    if (entry.is_cut()) {
      continue;
    }
    Counter counter{entry["name"].text(), entry["category"].text(), entry["description"].text(),
                    process};
    const Table table(counter_rows(entry), {"time", "count", "number"});
    counter.color = entry["color"].text();
    const bool has_number = table.has(2);
    std::array<double, 3> row{};
    table.read([&](std::size_t column,
                   json::Cursor& cursor) { row[column] = cursor.null() ? 0 : cursor.number(); },
               [&] {
                 counter.time.push_back(row[0] + profile.processes[process].start_time);
                 counter.count.push_back(row[1]);
                 if (has_number) {
                   counter.number.push_back(row[2]);
                 }
                 row = {};
               });
    if (!counter.time.empty()) {
      profile.counters.push_back(std::move(counter));
    }
  }
}

std::vector<RawMember> read_thread_extras(json::Value thread) {
  auto extras = copy_members(thread, {"eTLD+1", "isPrivateBrowsing", "userContextId"});
  for (RawMember& traced : copy_members(thread.is_cut() ? json::Value() : thread,
                                        {"tracedValues", "tracedObjectShapes"})) {
    traced.key += traced.key == "tracedValues" ? "Buffer" : "";
    extras.push_back(std::move(traced));
  }
  return extras;
}

}  // namespace symbolicate::gecko
