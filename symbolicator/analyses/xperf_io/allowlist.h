#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/bytes/buffer.h"

namespace symbolicate::io {

/// A file's name less what differs from run to run, as Talos's allowlist has it.
[[nodiscard]] std::string normalize_file_name(std::string_view name);

/// The files that a browser may touch. Letter case does not matter.
class Allowlist {
 public:
  /// Adds an `xperf_allowlist.json`, a `dependentlibs.list`, or a list of paths, whichever it is.
  void add(Buffer text);
  [[nodiscard]] bool allows(std::string_view name) const;

 private:
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> folders_;  ///< Allowed with the files in them.
  std::set<std::string, std::less<>> trees_;    ///< Allowed with all below them.
};

}  // namespace symbolicate::io
