#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "symbolicator/analyses/diff/comparer.h"

namespace symbolicate {

struct DiffSubject {
  const Comparison& comparison;
  const Comparer& comparer;
  std::string_view title;
};

struct DiffFormat {
  std::string_view extension;
  void (*write)(const DiffSubject&, Sink&);
};

/// The format that the end of `path` implies. Throws UsageError if there is none.
[[nodiscard]] const DiffFormat& diff_format_of(std::string_view path);

void write_diff_svg(const DiffSubject& subject, Sink& out);
void write_diff_html(const DiffSubject& subject, Sink& out);

}  // namespace symbolicate
