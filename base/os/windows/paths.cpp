// What is at a path.
#include "base/os/paths.h"

// clang-format off
#include "base/os/windows/system.h"
#include <aclapi.h>
// clang-format on

#include <algorithm>
#include <array>

namespace symbolicate {
namespace {

/// Opens a file or folder for its facts alone, which no other program's use of it can forbid.
Handle open_to_examine(const std::string& path) {
  if (is_device(system_path(path))) {
    return {};
  }
  Handle file = open_shared(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (const std::error_code cause = last_error(); !file && is_machine_fault(cause)) {
    throw_system_error("cannot examine " + path, cause);
  }
  return file;
}

FileType type_of(DWORD attributes) {
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileType::directory : FileType::regular;
}

/// A security identifier; empty if there is none.
using Owner = std::string;

Owner owner_from(PSID id) {
  return id == nullptr ? Owner() : Owner(static_cast<const char*>(id), GetLengthSid(id));
}

Owner owner_of(const std::string& path) {
  const Handle file = open_shared(path, READ_CONTROL, OPEN_EXISTING, 0);
  PSID id = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (file) {
    GetSecurityInfo(file.get(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &id, nullptr, nullptr,
                    nullptr, &descriptor);
  }
  const std::unique_ptr<void, decltype(&LocalFree)> freed(descriptor, LocalFree);
  return owner_from(id);
}

bool is_us_or_administrator(Owner owner) {
  BOOL is_us = FALSE;
  struct {
    TOKEN_USER user;
    std::array<char, SECURITY_MAX_SID_SIZE> room_for_id;
  } us{};
  HANDLE token = nullptr;
  if (DWORD size = 0; OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) != 0) {
    is_us = GetTokenInformation(Handle(token).get(), TokenUser, &us, sizeof us, &size) != 0 &&
            owner_from(us.user.User.Sid) == owner;
  }
  return is_us != 0 || IsWellKnownSid(owner.data(), WinBuiltinAdministratorsSid) != 0 ||
         IsWellKnownSid(owner.data(), WinLocalSystemSid) != 0;
}

}  // namespace

FileStamp stamp_of(const std::string& path) {
  const Handle file = open_to_examine(path);
  return file ? stamp_from(file.get()) : FileStamp{};
}

std::optional<FileType> file_type(const std::string& path) {
  if (is_device(system_path(path))) {
    return FileType::other;
  }
  const Handle file = open_to_examine(path);
  if (!file) {
    return std::nullopt;
  }
  FILE_BASIC_INFO info{};
  const bool is_on_disk =
      GetFileType(file.get()) == FILE_TYPE_DISK &&
      GetFileInformationByHandleEx(file.get(), FileBasicInfo, &info, sizeof info) != 0;
  return is_on_disk ? type_of(info.FileAttributes) : FileType::other;
}

bool has_trusted_owner(const std::string& path, const std::string& trusted) {
  const Owner theirs = owner_of(path);
  return !theirs.empty() && (theirs == owner_of(trusted) || is_us_or_administrator(theirs));
}

FolderListing list_folder(const std::string& path) {
  FolderListing listing;
  std::wstring pattern = system_path(path);
  pattern += pattern.ends_with('\\') ? L"*" : LR"(\*)";
  WIN32_FIND_DATAW found{};
  const HANDLE search =
      FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &found, FindExSearchNameMatch, nullptr, 0);
  const std::unique_ptr<void, decltype(&FindClose)> closed(search, FindClose);
  for (bool more = search != INVALID_HANDLE_VALUE; more;
       more = FindNextFileW(search, &found) != 0) {
    std::string name = to_utf8(found.cFileName);
    const bool is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                         IsReparseTagNameSurrogate(found.dwReserved0);
    if (name != "." && name != "..") {
      const FileType type = is_link ? file_type(join_path(path, name)).value_or(FileType::other)
                                    : type_of(found.dwFileAttributes);
      listing.entries.push_back({std::move(name), type, is_link});
    }
  }
  // The second is for an empty drive, which has no entry ".".
  if (GetLastError() != ERROR_NO_MORE_FILES && GetLastError() != ERROR_FILE_NOT_FOUND) {
    listing.error = last_error();
  }
  return finished(std::move(listing), path);
}

std::string real_path(const std::string& path) {
  const Handle file = open_to_examine(path);
  if (!file) {
    return path;
  }
  const std::wstring real = text_from([&](wchar_t* buffer, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), buffer, size, VOLUME_NAME_DOS);
  });
  return ordinary_path(real.empty() ? system_path(path) : real);  // Some drivers cannot tell.
}

// The system follows links and junctions itself.
std::optional<std::string> link_target(const std::string& path) {
  return path_exists(path) ? std::optional<std::string>("") : std::nullopt;
}

std::string replacement_target(const std::string& path) {
  return !path_exists(path) ? path : is_regular_file(path) ? real_path(path) : "";
}

}  // namespace symbolicate
