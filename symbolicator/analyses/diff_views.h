#pragma once

#include <string_view>

#include "base/bytes/sink.h"
#include "symbolicator/analyses/comparer.h"

namespace symbolicate {

struct DiffSubject {
  const Comparison& comparison;
  const Comparer& comparer;
  std::string_view title;
};

struct DiffFormat {
  std::string_view extension;
  bool needs_trees;
  void (*write)(const DiffSubject&, Sink&);
};

/// The format that the end of `path` implies. Throws UsageError if there is none.
[[nodiscard]] const DiffFormat& diff_format_of(std::string_view path);

}  // namespace symbolicate
