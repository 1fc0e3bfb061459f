#include "base/os/windows/system.h"

#include <algorithm>
#include <array>

#include "base/os/environment.h"
#include "base/text.h"

namespace symbolicate {
namespace {

constexpr std::wstring_view verbatim = LR"(\\?\)";
constexpr std::wstring_view verbatim_share = LR"(\\?\UNC\)";

/// Windows counts time in steps of 100 ns from 1601.
std::int64_t nanoseconds_since_1970(LARGE_INTEGER time) {
  constexpr std::int64_t at_1970 = 116'444'736'000'000'000;
  constexpr std::int64_t reach = 90'000'000'000'000'000;  // Any more would overflow.
  return (std::clamp(time.QuadPart, at_1970 - reach, at_1970 + reach) - at_1970) * 100;
}

}  // namespace

std::wstring to_utf16(std::string_view text, UINT code_page) {
  std::wstring units(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  units.resize(static_cast<std::size_t>(
      MultiByteToWideChar(code_page, 0, text.data(), size, units.data(), size)));
  return units;
}

std::string to_utf8(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(static_cast<std::size_t>(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                          static_cast<int>(bytes.size()), nullptr, nullptr)));
  return bytes;
}

std::error_code last_error() {
  switch (const DWORD code = GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_DELETE_PENDING:
      return make_error_code(std::errc::no_such_file_or_directory);
    case ERROR_ACCESS_DENIED:
      return make_error_code(std::errc::permission_denied);
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return make_error_code(std::errc::file_exists);
    case ERROR_DIRECTORY:
      return make_error_code(std::errc::not_a_directory);
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return make_error_code(std::errc::no_space_on_device);
    case ERROR_WRITE_PROTECT:
      return make_error_code(std::errc::read_only_file_system);
    case ERROR_TOO_MANY_OPEN_FILES:
      return make_error_code(std::errc::too_many_files_open);
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
    case ERROR_NO_SYSTEM_RESOURCES:
      return make_error_code(std::errc::not_enough_memory);
    case ERROR_CRC:
    case ERROR_IO_DEVICE:
      return make_error_code(std::errc::io_error);
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
      return make_error_code(std::errc::broken_pipe);
    default:
      return {static_cast<int>(code), std::system_category()};
  }
}

void check(bool has_succeeded, std::string_view action, ErrorKind otherwise) {
  if (!has_succeeded) {
    throw_system_error(action, last_error(), otherwise);
  }
}

std::wstring system_path(std::string_view path) {
  if (contains(path, std::string_view("\0", 1))) {
    return {};
  }
  const std::wstring given = to_utf16(path);
  std::wstring full = text_from([&](wchar_t* buffer, DWORD size) {
    return GetFullPathNameW(given.c_str(), size, buffer, nullptr);
  });
  if (full.size() > 3 && full.ends_with('\\') && !full.ends_with(LR"(:\)")) {
    full.pop_back();
  }
  if (full.empty() || full.starts_with(verbatim) || is_device(full)) {
    return full;
  }
  return full.starts_with(LR"(\\)") ? std::wstring(verbatim_share) + full.substr(2)
                                    : std::wstring(verbatim) + full;
}

std::string ordinary_path(std::wstring_view path) {
  const bool has_drive = path.starts_with(verbatim) && path.substr(verbatim.size() + 1, 1) == L":";
  std::string result = path.starts_with(verbatim_share)
                           ? "//" + to_utf8(path.substr(verbatim_share.size()))
                           : to_utf8(path.substr(has_drive ? verbatim.size() : 0));
  std::ranges::replace(result, '\\', '/');
  return result;
}

bool is_device(const std::wstring& system_path) { return system_path.starts_with(LR"(\\.\)"); }

Handle open_shared(std::string_view path, DWORD access, DWORD disposition, DWORD flags) {
  const std::wstring name = system_path(path);
  const HANDLE file =
      CreateFileW(name.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                  nullptr, disposition, flags, nullptr);
  return Handle(file == INVALID_HANDLE_VALUE ? nullptr : file);
}

FileStamp stamp_from(HANDLE file) {
  BY_HANDLE_FILE_INFORMATION info{};
  FILE_BASIC_INFO times{};
  if (GetFileType(file) != FILE_TYPE_DISK || GetFileInformationByHandle(file, &info) == 0) {
    return {};
  }
  GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times);
  const auto joined = [](std::uint64_t high, std::uint64_t low) { return high << 32 | low; };
  const bool is_folder = (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {info.dwVolumeSerialNumber, joined(info.nFileIndexHigh, info.nFileIndexLow),
          is_folder ? 0 : joined(info.nFileSizeHigh, info.nFileSizeLow),
          nanoseconds_since_1970(times.LastWriteTime), nanoseconds_since_1970(times.ChangeTime)};
}

std::string random_letters() {
  std::array<unsigned char, 12> random{};
  fill_with_random_bytes(random);
  std::string letters;
  for (const unsigned char byte : random) {
    letters += static_cast<char>('a' + byte % 26);
  }
  return letters;
}

bool write_to_console(HANDLE out, std::string_view text) {
  if (DWORD mode = 0; GetFileType(out) != FILE_TYPE_CHAR || GetConsoleMode(out, &mode) == 0) {
    return false;
  }
  const std::wstring units = to_utf16(text);
  DWORD count = 0;
  WriteConsoleW(out, units.data(), static_cast<DWORD>(units.size()), &count, nullptr);
  return true;
}

}  // namespace symbolicate
