#include "fetch/local/catalogue.h"

#include <algorithm>

#include "base/bytes/zip_reader.h"
#include "base/errors.h"
#include "base/text.h"

namespace symbolicate {
namespace {

bool is_package_name(std::string_view path) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{".apk", ".aab", ".aar", ".apks", ".xapk", ".apkm"},
      [&](auto ending) { return ends_with_ignoring_case(path, ending); });
}

bool is_manifest(const FileRef& member) { return member.name.ends_with("AndroidManifest.xml"); }

/// What the Finder adds to a zip: a "._name" beside each file.
bool is_resource_fork(std::string_view path) { return base_name(path).starts_with("._"); }

auto depth_of(const std::shared_ptr<const Candidate>& candidate) {
  return std::ranges::count(candidate->file.name, '/');
}

}  // namespace

bool is_archive_name(std::string_view path) {
  return is_package_name(path) ||
         (ends_with_ignoring_case(path, ".zip") && contains(to_lower(base_name(path)), "symbols"));
}

Candidates Catalogue::named_after(const ModuleId& module) const {
  std::vector<std::size_t> indices;
  for (const auto& key : keys_of(module)) {
    const std::size_t hash = std::hash<std::string>{}(key);
    for (auto entry = std::ranges::lower_bound(by_key_, std::pair(hash, std::size_t{0}));
         entry != by_key_.end() && entry->first == hash; ++entry) {
      if (std::ranges::count(all_[entry->second]->keys(), key) > 0) {
        indices.push_back(entry->second);
      }
    }
  }
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  Candidates found;
  for (const std::size_t index : indices) {
    found.push_back(all_[index]);
  }
  return found;
}

void Catalogue::add_files(std::vector<FileRef> files) {
  add_members(std::move(files), false, 0);
  put_in_order();
}

void Catalogue::add_archive(const FileRef& zip) {
  add_archive(zip, 0);
  put_in_order();
}

void Catalogue::put_in_order() {
  std::ranges::sort(by_key_);
  std::ranges::stable_sort(loose_, {}, depth_of);
  loose_.resize(std::min(loose_.size(), max_loose_files));
}

void Catalogue::add_members(std::vector<FileRef> files, bool in_apk, int depth) {
  for (FileRef& file : files) {
    if (is_resource_fork(file.name)) {
      continue;
    }
    if (!is_archive_name(file.name)) {
      add(std::move(file), in_apk);
    } else if (depth < max_archive_depth && ++inner_archives_ <= max_inner_archives) {
      add_archive(file, depth + 1);
    } else {
      damage_ = file.location + ": past the limit of 256 archives within others, 3 deep";
    }
  }
}

void Catalogue::add_archive(const FileRef& zip, int depth) {
  const std::string where = depth == 0 ? "" : zip.location + ": ";
  ZipListing listing;
  try {
    listing = list_zip(zip, max_unpacked_bytes_);
  } catch (const Error& error) {
    rethrow_if_fatal();
    damage_ = where + error.what();
  }
  if (!listing.truncation.empty()) {
    damage_ = where + listing.truncation;
  }
  const bool is_apk =
      is_package_name(zip.name) || std::ranges::any_of(listing.members, is_manifest);
  if (is_apk) {
    apks_.push_back(zip);
  }
  add_members(std::move(listing.members), is_apk, depth);
}

void Catalogue::add(FileRef file, bool in_apk) {
  const auto& candidate = all_.emplace_back(std::make_shared<Candidate>(std::move(file), in_apk));
  for (const auto& key : candidate->keys()) {
    by_key_.emplace_back(std::hash<std::string>{}(key), all_.size() - 1);
  }
  // Most of an APK is resources.
  if (candidate->filed_under.empty() && (!in_apk || candidate->file.name.ends_with(".so"))) {
    loose_.push_back(candidate);
  }
}

}  // namespace symbolicate
