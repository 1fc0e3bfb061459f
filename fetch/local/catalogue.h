#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fetch/local/candidate.h"

namespace symbolicate {

/// The files of one source, indexed by what their paths say. It reads no file but archives.
class Catalogue {
 public:
  /// How many files are read to see whether they hold a module under another name.
  static constexpr std::size_t max_loose_files = 4096;
  static constexpr std::size_t max_inner_archives = 256;
  static constexpr int max_archive_depth = 3;

  explicit Catalogue(std::uint64_t max_unpacked_bytes) : max_unpacked_bytes_(max_unpacked_bytes) {}

  /// Adds files and, for those that are called like an APK or a zip of symbols, their members.
  void add_files(std::vector<FileRef> files);
  void add_archive(const FileRef& zip);

  /// The files whose name or place points to `module`.
  [[nodiscard]] Candidates named_after(const ModuleId& module) const;
  /// The files that no store has filed under an id, nearest the top first.
  [[nodiscard]] const Candidates& loose() const { return loose_; }
  [[nodiscard]] const Candidates& all() const { return all_; }
  /// Why some of an archive could not be listed; else empty.
  [[nodiscard]] const std::string& damage() const { return damage_; }
  [[nodiscard]] const std::vector<FileRef>& apks() const { return apks_; }

 private:
  void add_members(std::vector<FileRef> files, bool in_apk, int depth);
  void add_archive(const FileRef& zip, int depth);
  void add(FileRef file, bool in_apk);
  void put_in_order();

  std::uint64_t max_unpacked_bytes_;
  Candidates all_;
  Candidates loose_;
  /// The hash of each key with its index in `all_`, in order. A zip can have 100,000 members.
  std::vector<std::pair<std::size_t, std::size_t>> by_key_;
  std::size_t inner_archives_ = 0;
  std::string damage_;
  std::vector<FileRef> apks_;
};

/// Whether a file of this name is an archive to look into: an Android package or a zip of symbols.
[[nodiscard]] bool is_archive_name(std::string_view path);

}  // namespace symbolicate
