#include "base/os/paths.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/os/posix/descriptors.h"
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

std::optional<struct stat> status_at(const std::string& path) {
  if (path.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  if (struct stat status{}; stat(path.c_str(), &status) == 0) {
    return status;
  }
  if (const std::error_code cause = last_error(); is_machine_fault(cause)) {
    throw_system_error("cannot examine " + path, cause);
  }
  return std::nullopt;
}

}  // namespace

FileStamp stamp_from(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) -> std::int64_t {
    constexpr time_t reach = 9'000'000'000;  // Any more seconds would overflow.
    return std::clamp(time.tv_sec, -reach, reach) * 1'000'000'000 + time.tv_nsec;
  };
  return {status.st_dev, status.st_ino,
          S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0,
          nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

FileStamp stamp_of(const std::string& path) {
  const auto status = status_at(path);
  return status ? stamp_from(*status) : FileStamp{};
}

std::optional<FileType> file_type(const std::string& path) {
  const auto status = status_at(path);
  if (!status) {
    return std::nullopt;
  }
  return S_ISREG(status->st_mode)   ? FileType::regular
         : S_ISDIR(status->st_mode) ? FileType::directory
                                    : FileType::other;
}

bool has_trusted_owner(const std::string& path, const std::string& trusted) {
  const auto theirs = status_at(path);
  const auto ours = status_at(trusted);
  return theirs && ours &&
         (theirs->st_uid == ours->st_uid || theirs->st_uid == 0 || theirs->st_uid == geteuid());
}

std::string replacement_target(const std::string& path) {
  if (!path_exists(path)) {
    return path;
  }
  std::error_code error;
  const bool is_file = is_regular_file(path) && !path.starts_with("/dev/std");
  return is_file ? fs::canonical(path, error).string() : "";
}

FolderListing list_folder(const std::string& path) {
  FolderListing listing;
  for (fs::directory_iterator entry(path, listing.error), end; !listing.error && entry != end;
       entry.increment(listing.error)) {
    listing.entries.push_back(describe_entry(*entry));
  }
  return finished(std::move(listing), path);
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

std::string parent_path(const std::string& path) {
  const std::string parent = fs::path(path).parent_path().string();
  return parent.empty() ? "." : parent;
}

char separator_of(std::string_view /*path*/) { return '/'; }
std::string root_of(const std::string& /*real*/) { return "/"; }
std::string local_volume_of(std::string_view /*recorded*/) { return ""; }
std::string storable_file_name(std::string_view name) { return std::string(name); }
std::string without_letter_case(std::string_view path) { return to_lower(path); }

void make_directories(const std::string& path) {
  std::error_code error;
  if (fs::create_directories(path, error); error) {
    throw_system_error("cannot make the directory " + path, error, ErrorKind::machine);
  }
}

std::string make_unique_directory(const std::string& prefix) {
  std::string path = prefix + "XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    const std::error_code cause = last_error();
    throw_write_error(parent_path(path), cause);
  }
  return path;
}

// Without a time of our choice, which only a file's owner may set.
void touch_file(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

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
