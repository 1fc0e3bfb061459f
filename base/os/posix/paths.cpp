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
  return is_file ? std::filesystem::canonical(path, error).string() : "";
}

bool is_safe_file_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of("/\\") == std::string_view::npos && printable(name) == valid_utf8(name);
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

}  // namespace symbolicate
