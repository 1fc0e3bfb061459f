#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "symbolicator/transforms/landmarks.h"

namespace symbolicate {

/// Tells which page loads and measured intervals a hole in a process's samples spoils: those that
/// the process served. A browser's spare and extension processes serve none.
class Spoilage {
 public:
  Spoilage(const Profile& profile, PageMarks marks);

  /// In words, such as "during the load of URL"; nothing if it spoils none.
  [[nodiscard]] std::optional<std::string> of(ProcessIndex process, Span hole) const;

 private:
  void find_hosts();
  /// `url` is empty if the page is not known.
  [[nodiscard]] bool served(ProcessIndex index, const std::string& url) const;

  const Profile& profile_;
  std::vector<Landmark> measured_, loads_;
  /// By the URL of a page, the content processes that ran it or one of its frames.
  std::map<std::string, std::set<ProcessIndex>> hosts_;
  std::set<ProcessIndex> all_hosts_;
};

}  // namespace symbolicate
