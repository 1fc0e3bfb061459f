#include "fetch/local/folder.h"

#include <algorithm>
#include <deque>
#include <set>

#include "base/bytes/file.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// A folder with this many modules' folders in it is a store, and the rest need no look.
constexpr int store_evidence = 8;
/// Below a module's folder: "ID/XUL.dSYM/Contents/Resources/DWARF/XUL".
constexpr int store_depth = 5;

/// Paths relative to the root, in order.
struct Listing {
  std::vector<std::string> files{};
  std::vector<std::string> folders{};
  std::error_code error{};  ///< Why the rest could not be read.
};

/// Links are followed, since stores are often made of them; the callers bound their walks.
Listing list(const std::string& root, const std::string& folder) {
  const FolderListing found = list_folder(join_path(root, folder));
  Listing listing{.error = found.error};
  for (const FolderEntry& entry : found.entries) {
    if (entry.type != FileType::other) {
      (entry.type == FileType::directory ? listing.folders : listing.files)
          .push_back(join_path(folder, entry.name));
    }
  }
  return listing;
}

FileRef file_under(const std::string& root, std::string path) {
  FileRef file = file_on_disk(join_path(root, path));
  file.name = std::move(path);
  return file;
}

void collect(const std::string& root, const std::string& folder, int depth, Candidates& into) {
  Listing listing = list(root, folder);
  for (auto& path : listing.files) {
    into.push_back(std::make_shared<Candidate>(file_under(root, std::move(path))));
  }
  for (const auto& inner : listing.folders) {
    if (depth > 0 && link_target(join_path(root, inner)) == "") {
      collect(root, inner, depth - 1, into);
    }
  }
}

/// "xul.pdb" with "xul.pdb/ID" in it.
bool is_module_folder(const Listing& listing) {
  return std::ranges::any_of(listing.folders,
                             [](const auto& path) { return is_id_folder(base_name(path)); });
}

}  // namespace

Candidates probe_folder(const std::string& root, const ModuleId& module) {
  Candidates found;
  const auto& name = module.debug_name;
  if (is_safe_file_name(name) && is_safe_file_name(module.debug_id)) {
    collect(root, name + '/' + module.debug_id, store_depth - 1, found);
    // A Microsoft store may have one more level.
    if (found.empty() && is_safe_file_name(name.substr(0, 2))) {
      collect(root, name.substr(0, 2) + '/' + name + '/' + module.debug_id, 0, found);
    }
  }
  if (const auto id = to_lower(module.code_id);
      id.size() > 4 && is_safe_file_name(id) && !contains(id, ".")) {
    const auto path = ".build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug";
    if (is_regular_file(join_path(root, path))) {
      found.push_back(std::make_shared<Candidate>(file_under(root, path)));
    }
  }
  return found;
}

FolderSurvey::FolderSurvey(std::string root) : root_(std::move(root)) {
  std::set<std::string> seen = {file_identity(root_)};
  std::deque<Listing> queue = {list(root_, "")};
  if (const std::error_code error = queue.front().error) {
    throw Error("cannot list the directory: " + error.message());
  }
  for (std::size_t entered = 0; !queue.empty(); queue.pop_front()) {
    for (auto& path : queue.front().files) {
      files_.push_back(file_under(root_, std::move(path)));
    }
    int modules = 0;
    for (auto& folder : queue.front().folders) {
      if (modules < store_evidence && entered < max_folders) {
        if (base_name(folder) == ".git" ||
            !seen.insert(file_identity(join_path(root_, folder))).second) {
          continue;
        }
        ++entered;
        if (Listing listing = list(root_, folder); !is_module_folder(listing)) {
          queue.push_back(std::move(listing));
          continue;
        }
        ++modules;
      }
      is_partial_ |= modules == 0;
      auto key = to_lower(base_name(folder));
      store_folders_.emplace(std::move(key), std::move(folder));
    }
  }
}

Candidates FolderSurvey::stored_files(const ModuleId& module) const {
  Candidates found;
  const auto add_builds = [&](const std::string& folder) {
    collect(root_, folder, 0, found);
    for (const auto& build : list(root_, folder).folders) {
      collect(root_, build, store_depth - 1, found);
    }
  };
  if (!module.debug_name.empty()) {
    for (const auto& key : keys_of(module)) {
      for (auto [entry, end] = store_folders_.equal_range(key); entry != end; ++entry) {
        add_builds(entry->second);
      }
    }
    return found;
  }
  for (const auto& [key, folder] : store_folders_) {
    if (is_safe_file_name(module.debug_id)) {
      collect(root_, folder + '/' + module.debug_id, store_depth - 1, found);
    } else if (found.size() < store_evidence) {  // Enough to show that there are several.
      add_builds(folder);
    }
  }
  return found;
}

}  // namespace symbolicate
