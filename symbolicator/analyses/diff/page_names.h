#pragma once

#include <map>
#include <string>
#include <tuple>

#include "symbolicator/transforms/split.h"

namespace symbolicate {

/// What makes two profiles, or two parts of them, runs of one page.
struct PageId {
  std::string file{};  ///< The path of the profile that was recorded, less any repeat number.
  std::string part{};  ///< The URL or subtest within it, without its number; or empty.
  unsigned visit = 0;  ///< How many earlier parts of that profile have the same name.

  auto operator<=>(const PageId&) const = default;
};

struct PageName {
  PageId id{};
  std::string title{};            ///< For a person.
  bool title_lacks_file = false;  ///< It needs `id.file` too, if there are several.
};

/// Names the runs of one side, which must come in order.
class PageNamer {
 public:
  /// A whole file, which may be a part that was split off earlier.
  [[nodiscard]] PageName name(const std::string& relative_path);
  [[nodiscard]] PageName name(const std::string& relative_path, const Part& part);

 private:
  std::map<std::pair<std::string, std::string>, unsigned> visits_;
};

}  // namespace symbolicate
