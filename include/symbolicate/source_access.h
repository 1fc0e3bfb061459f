#pragma once

#include <string>
#include <vector>

namespace symbolicate {

/// Where the source of the profiled code may be read. No other file is.
struct SourceAccess {
  /// Searched for the longest end of a recorded path.
  std::vector<std::string> directories{};
  /// Each is "FROM=TO": a recorded path that begins with FROM is sought in the directory TO.
  std::vector<std::string> mappings{};
};

}  // namespace symbolicate
