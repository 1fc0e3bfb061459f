#include "formats/profiles/gecko/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"

namespace symbolicate::gecko {
namespace {

constexpr int max_process_depth = 16;

bool is_cleopatra(json::Value root) {
  return root["format"].text().ends_with("WithSymbolicationTable,1");
}

/// Tables are useless without the strings, which Gecko writes last.
bool survives_cut(json::Value thread) {
  const json::Value samples = thread["samples"];
  const auto is_whole = [&](std::string_view key) { return thread[key] && !thread[key].is_cut(); };
  return samples.is_array() || (thread["stringTable"] && is_whole("samples") &&
                                is_whole("stackTable") && is_whole("frameTable"));
}

void add_process(Layout& layout, ProcessText process, int depth);

void add_child(Layout& layout, json::Value element, int depth) {
  if (depth > max_process_depth) {
    throw Error(fmt::format("processes nest deeper than the limit of {}", max_process_depth));
  }
  json::Value child = element;
  if (element.is_string()) {
    const std::string text = element.text();
    if (text.empty()) {  // A child that did not answer.
      return;
    }
    const auto document = with_context(
        "a child process", [&] { return std::make_shared<json::Document>(Buffer(text)); });
    layout.nested.push_back({element, document});
    child = document->root();
  }
  if (child.is_cut() && !child["threads"]) {
    layout.dropped.push_back(element);
    layout.losses.emplace_back("a child process");
  } else if (child.is_object()) {
    add_process(layout, {child, child["meta"], child["libs"], {}}, depth);
  }
}

void add_process(Layout& layout, ProcessText process, int depth) {
  std::vector<json::Value> children;
  check_thread_count(layout.processes.size());
  for (const json::Value thread : process.object["threads"].elements()) {
    if (thread.is_string()) {
      children.push_back(thread);
    } else if (thread.is_cut() && !survives_cut(thread)) {
      layout.dropped.push_back(thread);
      layout.losses.push_back(fmt::format("the thread \"{}\"", thread["name"].text()));
    } else if (thread.is_object()) {
      check_thread_count(++layout.thread_count);
      process.threads.push_back(thread);
      if (thread.is_cut()) {
        layout.losses.push_back(fmt::format("the end of the thread \"{}\"", thread["name"].text()));
      }
    }
  }
  std::ranges::copy(process.object["processes"].elements(), std::back_inserter(children));
  layout.processes.push_back(std::move(process));
  for (const json::Value child : children) {
    add_child(layout, child, depth + 1);
  }
}

}  // namespace

void check_thread_count(std::size_t count) {
  constexpr std::size_t max_threads = 100'000;
  if (count > max_threads) {
    throw Error(fmt::format("it has more than the limit of {} threads or processes", max_threads));
  }
}

json::Value wrapped_text(json::Value root) {
  const json::Value text = root["profileString"] ? root["profileString"] : root["profileJSON"];
  return is_cleopatra(root) && text.is_string() ? text : json::Value();
}

bool is_gecko(json::Value root) {
  if (is_cleopatra(root)) {
    return true;
  }
  const json::Value profile = root["profile"].is_object() ? root["profile"] : root;
  const json::Value threads = profile["threads"];
  return std::ranges::any_of(threads.elements(), [](json::Value t) { return !!t["samples"]; }) ||
         (threads.is_array() && profile["libs"] && profile["meta"]);
}

Layout find_layout(std::shared_ptr<const json::Document> document) {
  Layout layout;
  const json::Value root = document->root();
  layout.document = std::move(document);
  json::Value profile = root;
  if (is_cleopatra(root)) {
    profile = root["profileJSON"];
    layout.symbolication_table = root["symbolicationTable"];
    layout.bare_samples = profile.is_array() ? profile : json::Value();
  } else if (root["profile"].is_object()) {
    profile = root["profile"];
    layout.is_devtools_recording = true;
  }
  const auto inside_or_beside = [&](std::string_view key) {
    return profile[key] ? profile[key] : root[key];
  };
  const json::Value meta = inside_or_beside("meta");
  layout.version = static_cast<unsigned>(meta["version"].unsigned_integer().value_or(0));
  add_process(layout, {profile, meta, inside_or_beside("libs"), {}}, 0);
  return layout;
}

}  // namespace symbolicate::gecko
