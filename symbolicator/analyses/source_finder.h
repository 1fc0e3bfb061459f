#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/source_access.h"

namespace symbolicate {

struct SourceFile {
  std::string path{};
  std::vector<std::string> lines{};  ///< Without their ends.
};

/// The one rule for which source files may be read. A path in a profile or a symbol file only
/// chooses among the regular files that really lie under a directory that the user named.
class SourceFinder {
 public:
  /// Throws UsageError for a directory that does not exist.
  explicit SourceFinder(const SourceAccess& access);

  [[nodiscard]] bool has_nowhere_to_look() const { return roots_.empty(); }
  /// Where a recorded path or URL is on this machine, if it may be read.
  [[nodiscard]] std::optional<std::string> find(std::string_view recorded) const;
  /// Nothing, too, for a file that is huge or is no text. Throws Error if it cannot be read.
  [[nodiscard]] std::optional<SourceFile> read(std::string_view recorded) const;

 private:
  struct Root {
    std::optional<std::string> prefix;  ///< Of a mapping.
    std::string directory;
  };
  std::vector<Root> roots_;
};

}  // namespace symbolicate
