#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/json/document.h"

namespace symbolicate::gecko {

/// Where the parts of one process lie in the text.
struct ProcessText {
  json::Value object;
  json::Value meta;
  json::Value libs;
  std::vector<json::Value> threads;  ///< Those that can be read.
};

/// A process that its parent holds as a string of JSON, as versions 2 to 4 do.
struct NestedText {
  json::Value string;
  std::shared_ptr<const json::Document> document;
};

/// The processes of a Gecko profile, whatever its version and wrapper.
struct Layout {
  std::shared_ptr<const json::Document> document;
  std::vector<NestedText> nested;      ///< A parent's comes before its children's.
  std::vector<ProcessText> processes;  ///< The root first, then depth first.
  json::Value symbolication_table;     ///< A Cleopatra wrapper's names, by location.
  json::Value bare_samples;            ///< Cleopatra's own save has these, and no threads.
  bool is_devtools_recording = false;
  unsigned version = 0;
  std::size_t thread_count = 0;

  /// The threads and processes that a cut has left useless, and what to call them.
  std::vector<json::Value> dropped;
  std::vector<std::string> losses;
};

/// Refuses, before memory is spent on them, more threads or processes than any profiler records.
void check_thread_count(std::size_t count);

/// The text-format profile inside a Cleopatra wrapper; else absent.
[[nodiscard]] json::Value wrapped_text(json::Value root);
/// Whether `root` is a Gecko profile or a wrapper of one.
[[nodiscard]] bool is_gecko(json::Value root);
[[nodiscard]] Layout find_layout(std::shared_ptr<const json::Document> document);

}  // namespace symbolicate::gecko
