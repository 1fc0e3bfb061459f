// What is alike on every system.
#include "base/os/paths.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/os/environment.h"
#include "base/text.h"

namespace symbolicate {

bool path_exists(const std::string& path) { return file_type(path).has_value(); }
bool is_directory(const std::string& path) { return file_type(path) == FileType::directory; }
bool is_regular_file(const std::string& path) { return file_type(path) == FileType::regular; }

std::string file_identity(const std::string& path) {
  const FileStamp stamp = stamp_of(path);
  return stamp == FileStamp{} ? "" : fmt::format("{}:{}", stamp.device, stamp.inode);
}

FolderListing finished(FolderListing listing, const std::string& path) {
  if (is_machine_fault(listing.error)) {
    throw_system_error("cannot list " + path, listing.error);
  }
  std::ranges::sort(listing.entries, {}, &FolderEntry::name);
  return listing;
}

std::string join_path(std::string_view folder, std::string_view name) {
  while (consume_prefix(name, "/")) {
  }
  const char separator = separator_of(folder);
  std::string path(folder);
  if (!folder.empty() && !folder.ends_with('/') && !folder.ends_with(separator)) {
    path += separator;
  }
  std::ranges::replace_copy(name, std::back_inserter(path), '/', separator);
  return path;
}

std::string known_folder(const std::string& path) {
  const std::string folder = parent_path(path);
  return base_name(folder).starts_with(scratch_prefix) ? parent_path(folder) : folder;
}

bool is_safe_file_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of("/\\") == std::string_view::npos && printable(name) == valid_utf8(name);
}

std::string storable_path(std::string_view relative) {
  std::string path;
  while (!relative.empty()) {
    path = join_path(path, storable_file_name(take_until(relative, '/')));
  }
  return path;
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

void publish_file(const std::string& from, const std::string& to) {
  make_directories(parent_path(to));
  if (const std::error_code error = rename_path(from, to)) {
    throw_system_error("cannot write " + to, error, ErrorKind::machine);
  }
}

}  // namespace symbolicate
