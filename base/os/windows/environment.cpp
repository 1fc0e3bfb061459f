#include "base/os/environment.h"

// clang-format off
#include "base/os/windows/system.h"
#include <bcrypt.h>
// clang-format on

#include <algorithm>
#include <bit>

namespace symbolicate {

std::optional<std::string> environment_variable(const std::string& name) {
  const std::wstring key = to_utf16(name);
  if (GetEnvironmentVariableW(key.c_str(), nullptr, 0) == 0) {
    return std::nullopt;
  }
  return to_utf8(text_from([&](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(key.c_str(), buffer, size);
  }));
}

std::string temporary_directory() {
  // As the parent of a file in it, so that it ends in a separator only at the top of a drive.
  return parent_path(
      to_utf8(text_from([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); })));
}

std::string_view temporary_directory_remedy() {
  return "set TMP to a directory that can be written and has room";
}

std::string user_cache_directory() { return environment_variable("LOCALAPPDATA").value_or(""); }

unsigned processor_count() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return static_cast<unsigned>(std::max(1, std::popcount(allowed)));
}

std::size_t open_file_limit() { return std::size_t{1} << 24; }

std::string own_file() {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      reinterpret_cast<const wchar_t*>(&own_file), &module);
  return real_path(to_utf8(text_from(
      [&](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(module, buffer, size); })));
}

bool has_kernel_files() { return false; }

std::string_view own_vdso() { return {}; }

void fill_with_random_bytes(std::span<unsigned char> into) {
  if (BCryptGenRandom(nullptr, into.data(), static_cast<ULONG>(into.size()),
                      BCRYPT_USE_SYSTEM_PREFERRED_RNG) < 0) {
    throw MachineError("cannot get random bytes");
  }
}

}  // namespace symbolicate
