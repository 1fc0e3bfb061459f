// What the standard library does alike on every system.
#include "base/os/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/errors.h"
#include "base/os/environment.h"
#include "base/text.h"

namespace symbolicate {
namespace {

namespace fs = std::filesystem;

FolderEntry describe_entry(const fs::directory_entry& entry) {
  std::error_code dangling;
  const FileType type = entry.is_regular_file(dangling) ? FileType::regular
                        : entry.is_directory(dangling)  ? FileType::directory
                                                        : FileType::other;
  return {entry.path().filename().string(), type, entry.is_symlink(dangling)};
}

}  // namespace

bool path_exists(const std::string& path) { return file_type(path).has_value(); }
bool is_directory(const std::string& path) { return file_type(path) == FileType::directory; }
bool is_regular_file(const std::string& path) { return file_type(path) == FileType::regular; }

std::string file_identity(const std::string& path) {
  const FileStamp stamp = stamp_of(path);
  return stamp == FileStamp{} ? "" : fmt::format("{}:{}", stamp.device, stamp.inode);
}

FolderListing list_folder(const std::string& path) {
  FolderListing listing;
  for (fs::directory_iterator entry(path, listing.error), end; !listing.error && entry != end;
       entry.increment(listing.error)) {
    listing.entries.push_back(describe_entry(*entry));
  }
  if (is_machine_fault(listing.error)) {
    throw_system_error("cannot list " + path, listing.error);
  }
  std::ranges::sort(listing.entries, {}, &FolderEntry::name);
  return listing;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  return error ? path : real.string();
}

std::optional<std::string> link_target(const std::string& path) {
  std::error_code error;
  const fs::path target = fs::read_symlink(path, error);
  if (error && error != std::errc::invalid_argument) {
    return std::nullopt;
  }
  return target.string();
}

std::string join_path(std::string_view folder, std::string_view name) {
  while (consume_prefix(name, "/")) {
  }
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

std::string parent_path(const std::string& path) {
  const std::string parent = fs::path(path).parent_path().string();
  return parent.empty() ? "." : parent;
}

void throw_write_error(const std::string& folder, std::error_code cause) {
  const bool is_about_the_place = cause == std::errc::no_space_on_device ||
                                  cause == std::errc::read_only_file_system ||
                                  !is_machine_fault(cause);
  if (is_about_the_place && folder == temporary_directory()) {
    throw MachineError(fmt::format("cannot write in the temporary directory {}: {}; {}", folder,
                                   cause.message(), temporary_directory_remedy()));
  }
  throw_system_error("cannot write in " + folder, cause, ErrorKind::machine);
}

void make_directories(const std::string& path) {
  std::error_code error;
  if (fs::create_directories(path, error); error) {
    throw_system_error("cannot make the directory " + path, error, ErrorKind::machine);
  }
}

void publish_file(const std::string& from, const std::string& to) {
  make_directories(parent_path(to));
  if (const std::error_code error = rename_path(from, to)) {
    throw_system_error("cannot write " + to, error, ErrorKind::machine);
  }
}

std::error_code rename_path(const std::string& from, const std::string& to) {
  std::error_code error;
  fs::rename(from, to, error);
  return error;
}

std::error_code remove_path(const std::string& path) {
  std::error_code error;
  fs::remove(path, error);
  return error;
}

std::error_code remove_tree(const std::string& path) {
  std::error_code error;
  fs::remove_all(path, error);
  return error;
}

}  // namespace symbolicate
