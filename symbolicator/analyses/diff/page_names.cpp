#include "symbolicator/analyses/diff/page_names.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "symbolicator/output/names.h"

namespace symbolicate {

PageName PageNamer::name(const std::string& relative_path) {
  static const RE2 numbered(R"((?s)(?:(.*)/)?\d{2,}-([^/]+))", RE2::Latin1);
  const std::string stem = split_extension(relative_path).stem;
  std::string folder, part;
  if (!RE2::FullMatch(stem, numbered, &folder, &part)) {
    return {{page_of(stem)}, page_of(stem)};
  }
  return {{page_of(folder), page_of(part), visits_[{folder, part}]++}, page_of(stem)};
}

PageName PageNamer::name(const std::string& relative_path, const Part& part) {
  if (part.name.empty()) {
    return name(relative_path);
  }
  const unsigned visit = visits_[{relative_path, part.subject}]++;
  std::string title = part.subject;
  if (title.empty() || visit > 0) {
    title = title.empty() ? fmt::format("part {}", visit + 1)
                          : fmt::format("{} (visit {})", title, visit + 1);
  }
  return {{page_of(split_extension(relative_path).stem), part.subject, visit}, title, true};
}

}  // namespace symbolicate
