#pragma once

#include <map>
#include <string>
#include <vector>

#include "fetch/local/candidate.h"

namespace symbolicate {

/// The files at the places where a store or `.build-id` tree at `root` would keep this very build.
[[nodiscard]] Candidates probe_folder(const std::string& root, const ModuleId& module);

/// A look through a directory that stays out of stores, which can hold millions of files.
class FolderSurvey {
 public:
  static constexpr std::size_t max_folders = 10'000;

  explicit FolderSurvey(std::string root);

  /// Hands over the files outside stores.
  [[nodiscard]] std::vector<FileRef> take_files() { return std::move(files_); }
  /// The files of all builds of `module` in the stores that were passed by.
  [[nodiscard]] Candidates stored_files(const ModuleId& module) const;
  /// Whether there were more than `max_folders` outside stores.
  [[nodiscard]] bool is_partial() const { return is_partial_; }

 private:
  std::string root_;
  std::vector<FileRef> files_;
  /// Each module's folder, relative to the root, by its name in lower case.
  std::multimap<std::string, std::string> store_folders_;
  bool is_partial_ = false;
};

}  // namespace symbolicate
