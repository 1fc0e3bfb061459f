#pragma once

// clang-format off
#include <winsock2.h>
#include <windows.h>
// clang-format on

#include <bit>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "base/errors.h"
#include "base/os/file.h"

// Shared by the implementations for Windows, and by nothing else.
namespace symbolicate {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

struct File::Native {
  static File adopt(Handle handle, std::string folder = {}) {
    return {reinterpret_cast<std::intptr_t>(handle.release()), std::move(folder)};
  }
  static HANDLE handle(const File& file) { return std::bit_cast<HANDLE>(file.handle_); }
};

[[nodiscard]] std::wstring to_utf16(std::string_view text, UINT code_page = CP_UTF8);
[[nodiscard]] std::string to_utf8(std::wstring_view text);

/// In the words of POSIX, where it has some, so that callers and users meet the same ones.
[[nodiscard]] std::error_code last_error();
/// Throws as `throw_system_error` does, unless a call has succeeded.
void check(bool has_succeeded, std::string_view action, ErrorKind otherwise);

/// Calls `fill(buffer, size)` until the buffer is large enough. It must return the text's length,
/// or at least `size` if that is too small.
template <typename Fill>
[[nodiscard]] std::wstring text_from(Fill fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(2 * text.size())) {
    if (const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
        length < text.size()) {
      text.resize(length);
      return text;
    }
  }
}

/// The full form of `path` that may be of any length: "\\?\C:\a\b", or "\\.\NUL" for a device.
[[nodiscard]] std::wstring system_path(std::string_view path);
/// The reverse: "C:/a/b", or "//server/share/a".
[[nodiscard]] std::string ordinary_path(std::wstring_view path);
[[nodiscard]] bool is_device(const std::wstring& system_path);

/// Opens so that others may go on reading, writing, renaming and removing. Null on failure.
[[nodiscard]] Handle open_shared(std::string_view path, DWORD access, DWORD disposition,
                                 DWORD flags);
[[nodiscard]] FileStamp stamp_from(HANDLE file);
/// What cannot be guessed, for the names of scratch files and pipes.
[[nodiscard]] std::string random_letters();

/// Writes UTF-8 to a console, whatever its code page. False if `out` is no console.
bool write_to_console(HANDLE out, std::string_view text);

}  // namespace symbolicate
