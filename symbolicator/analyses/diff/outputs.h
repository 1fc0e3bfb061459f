#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "symbolicator/analyses/diff/comparer.h"
#include "symbolicator/analyses/source_finder.h"
#include "symbolicator/views/sample_tree.h"

namespace symbolicate {

struct DiffSubject {
  const Comparison& comparison;
  const Comparer& comparer;
  std::string_view title;
  const SampleTree& lines_after;  ///< All runs after the change, if the format shows lines.
  const SourceFinder& sources;
};

struct DiffFormat {
  std::string_view extension;
  void (*write)(const DiffSubject&, Sink&);
  bool shows_lines = false;
};

/// The format that the end of `path` implies. Throws UsageError if there is none.
[[nodiscard]] const DiffFormat& diff_format_of(std::string_view path);

void write_diff_svg(const DiffSubject& subject, Sink& out);
void write_diff_html(const DiffSubject& subject, Sink& out);

}  // namespace symbolicate
