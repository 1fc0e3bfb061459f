#include "symbolicator/transforms/merged_ids.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/profiles/processed/marker_schemas.h"

namespace symbolicate {
namespace {

/// All that decides how a marker of this type reads.
std::vector<std::string> meaning_of(const MarkerSchema& schema) {
  const json::Value source(schema.json);
  std::vector<std::string> meaning{source["tableLabel"].text()};
  for (const json::Value field : source["data"].elements()) {
    if (field["key"] && !field["hidden"].is_true()) {
      meaning.push_back(field["key"].text() + " " + field["format"].text());
    }
  }
  return meaning;
}

/// The viewer has code of its own for these, which goes by the type's name.
bool is_built_in(std::string_view type) {
  return type == "Network" || type == "IPC" || type == "CompositorScreenshot" ||
         type.starts_with("GC");
}

}  // namespace

std::map<std::uint64_t, std::uint64_t> MergedPages::add(const std::vector<Page>& pages) {
  const auto clashes = [&](const Page& page) {
    const auto known = urls_.find(page.inner_window_id);
    return known != urls_.end() && known->second != page.url;
  };
  std::map<std::uint64_t, std::uint64_t> windows;
  const bool is_other_run = std::ranges::any_of(pages, clashes);
  if (is_other_run) {
    std::uint64_t next = urls_.rbegin()->first;
    for (const Page& page : pages) {
      windows.try_emplace(page.inner_window_id, ++next);
    }
  }
  const std::uint64_t tab_shift = is_other_run ? last_tab_ : 0;
  for (Page page : pages) {
    for (std::uint64_t* id : {&page.inner_window_id, &page.embedder_inner_window_id}) {
      *id = *id != 0 && windows.contains(*id) ? windows[*id] : *id;
    }
    page.tab_id += tab_shift;
    last_tab_ = std::max(last_tab_, page.tab_id);
    if (urls_.try_emplace(page.inner_window_id, page.url).second) {
      merged_.push_back(std::move(page));
    }
  }
  return windows;
}

std::map<std::string, std::string, std::less<>> add_schemas(const Meta& from, Meta& merged) {
  std::map<std::string, std::string, std::less<>> types;
  for (const MarkerSchema& schema : from.marker_schemas) {
    std::string name = schema.name;
    for (int number = 2;; ++number) {
      const auto known = std::ranges::find(merged.marker_schemas, name, &MarkerSchema::name);
      if (known == merged.marker_schemas.end()) {
        merged.marker_schemas.push_back(name == schema.name ? schema
                                                            : processed::renamed(schema, name));
        break;
      }
      if (known->json == schema.json || is_built_in(name) ||
          meaning_of(*known) == meaning_of(schema)) {
        break;
      }
      name = fmt::format("{}{}", schema.name, number);
    }
    if (name != schema.name) {
      types[schema.name] = name;
    }
  }
  return types;
}

}  // namespace symbolicate
