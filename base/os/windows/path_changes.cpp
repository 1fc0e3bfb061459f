// Making, renaming and removing, which must work on files that are open.
#include <chrono>
#include <cstddef>
#include <cstring>
#include <thread>
#include <vector>

#include "base/os/paths.h"
#include "base/os/windows/system.h"

namespace symbolicate {
namespace {

// Since Windows 10, NTFS can rename over and remove an open file as POSIX does. MinGW's headers
// lack these.
constexpr auto posix_disposition_class = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
constexpr auto posix_rename_class = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);
constexpr DWORD as_posix_does = 0x3;

Handle open_to_unlink(const std::string& path) {
  return open_shared(path, DELETE, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
}

bool rename_as_posix_does(const std::string& from, const std::wstring& to) {
  const std::size_t name_size = to.size() * sizeof(wchar_t);
  std::vector<char> request(sizeof(FILE_RENAME_INFO) + name_size);
  const auto set = [&](std::size_t offset, const void* value, std::size_t size) {
    std::memcpy(&request[offset], value, size);
  };
  set(0, &as_posix_does, sizeof as_posix_does);
  set(offsetof(FILE_RENAME_INFO, FileNameLength), &name_size, sizeof(DWORD));
  set(offsetof(FILE_RENAME_INFO, FileName), to.data(), name_size);
  const Handle file = open_to_unlink(from);
  return file && SetFileInformationByHandle(file.get(), posix_rename_class, request.data(),
                                            static_cast<DWORD>(request.size())) != 0;
}

/// Gives a file a scratch name outside any scratch directory, and returns its path.
std::string move_aside(const std::string& path) {
  const std::string aside = join_path(known_folder(path), scratch_prefix) + random_letters();
  return MoveFileExW(system_path(path).c_str(), system_path(aside).c_str(), 0) != 0 ? aside : path;
}

/// The file goes, and its name with it, when the last program closes it.
std::error_code doom(const std::string& path) {
  const Handle file = open_to_unlink(path);
  FILE_DISPOSITION_INFO doomed{TRUE};
  return file && SetFileInformationByHandle(file.get(), FileDispositionInfo, &doomed,
                                            sizeof doomed) != 0
             ? std::error_code()
             : last_error();
}

/// For a moment there is no file, but there is never a part of one.
bool rename_in_two_steps(const std::string& from, const std::string& to) {
  const std::string aside = is_regular_file(to) ? move_aside(to) : to;
  if (aside == to) {
    return false;
  }
  const std::wstring target = system_path(to);
  const bool has_moved = MoveFileExW(system_path(from).c_str(), target.c_str(), 0) != 0;
  if (has_moved || MoveFileExW(system_path(aside).c_str(), target.c_str(), 0) == 0) {
    doom(aside);
  }
  return has_moved;
}

std::error_code make_tree(const std::string& path) {
  if (is_directory(path)) {
    return {};
  }
  if (const std::string parent = parent_path(path); parent != path && !path_exists(parent)) {
    if (const std::error_code error = make_tree(parent)) {
      return error;
    }
  }
  if (CreateDirectoryW(system_path(path).c_str(), nullptr) != 0) {
    return {};
  }
  const std::error_code cause = last_error();
  return is_directory(path) ? std::error_code() : cause;  // Another process may have made it.
}

}  // namespace

void make_directories(const std::string& path) {
  if (const std::error_code error = make_tree(path)) {
    throw_system_error("cannot make the directory " + path, error, ErrorKind::machine);
  }
}

std::string make_unique_directory(const std::string& prefix) {
  std::string path = prefix + random_letters();
  if (CreateDirectoryW(system_path(path).c_str(), nullptr) == 0) {
    const std::error_code cause = last_error();
    throw_write_error(parent_path(path), cause);
  }
  return path;
}

void touch_file(const std::string& path) {
  FILETIME now{};
  GetSystemTimeAsFileTime(&now);
  if (const Handle file = open_shared(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, 0)) {
    SetFileTime(file.get(), nullptr, nullptr, &now);
  }
}

std::error_code rename_path(const std::string& from, const std::string& to) {
  const std::wstring target = system_path(to);
  // Virus scanners and indexers hold a new file for a moment.
  for (std::chrono::milliseconds pause(1);; pause *= 2) {
    if (MoveFileExW(system_path(from).c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) != 0) {
      return {};
    }
    const bool may_be_in_use =
        GetLastError() == ERROR_SHARING_VIOLATION || GetLastError() == ERROR_ACCESS_DENIED;
    const std::error_code cause = last_error();
    if (may_be_in_use && (rename_as_posix_does(from, target) || rename_in_two_steps(from, to))) {
      return {};
    }
    if (!may_be_in_use || !is_regular_file(from) || pause.count() > 256) {
      return cause;
    }
    std::this_thread::sleep_for(pause);
  }
}

std::error_code remove_path(const std::string& path) {
  DWORD flags = as_posix_does;
  if (const Handle file = open_to_unlink(path);
      file ? SetFileInformationByHandle(file.get(), posix_disposition_class, &flags,
                                        sizeof flags) != 0
           : last_error() == std::errc::no_such_file_or_directory) {
    return {};
  }
  // An open file would keep its name, and so keep its scratch directory from going.
  return doom(known_folder(path) == parent_path(path) ? path : move_aside(path));
}

std::error_code remove_tree(const std::string& path) {
  for (const FolderEntry& entry : list_folder(path).entries) {
    const std::string inner = join_path(path, entry.name);
    const bool is_tree = entry.type == FileType::directory && !entry.is_link;
    if (const std::error_code error = is_tree ? remove_tree(inner) : remove_path(inner)) {
      return error;
    }
  }
  return remove_path(path);
}

}  // namespace symbolicate
