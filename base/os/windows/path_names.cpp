// How Windows spells paths.
#include <algorithm>
#include <array>

#include "base/os/environment.h"
#include "base/os/paths.h"
#include "base/os/windows/system.h"
#include "base/text.h"

namespace symbolicate {
namespace {

bool is_separator(char c) { return c == '/' || c == '\\'; }

/// Of "C:" or "\\server\share" at the start of `path`; 0 if it has neither.
std::size_t volume_size(std::string_view path) {
  if (path.size() >= 2 && path[1] == ':') {
    return 2;
  }
  if (path.size() < 3 || !is_separator(path[0]) || !is_separator(path[1])) {
    return 0;
  }
  const std::size_t after_server = std::min(path.size() - 1, path.find_first_of("/\\", 2));
  return std::min(path.size(), path.find_first_of("/\\", after_server + 1));
}

/// Such a name means a device in every folder, and with any extension.
bool is_reserved(std::string_view name) {
  const std::string stem = to_upper(trim(name.substr(0, name.find('.'))));
  constexpr auto devices = std::to_array({"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"});
  const std::string_view number = std::string_view(stem).substr(std::min<size_t>(3, stem.size()));
  const bool is_port = (stem.starts_with("COM") || stem.starts_with("LPT")) &&
                       ((number.size() == 1 && number[0] >= '0' && number[0] <= '9') ||
                        number == "¹" || number == "²" || number == "³");
  return is_port || std::ranges::count(devices, stem) > 0;
}

/// The drive that the kernel calls by the start of `path`, as in "\Device\HarddiskVolume3\a".
std::string drive_of_device(std::string_view path) {
  for (std::wstring drive = L"A:"; drive[0] <= 'Z'; ++drive[0]) {
    std::array<wchar_t, MAX_PATH> device{};
    if (QueryDosDeviceW(drive.c_str(), device.data(), device.size()) != 0 &&
        to_lower(path).starts_with(to_lower(to_utf8(device.data())) + '\\')) {
      return to_utf8(drive);
    }
  }
  return "";
}

}  // namespace

char separator_of(std::string_view path) { return contains(path, "\\") ? '\\' : '/'; }

std::string parent_path(const std::string& path) {
  const std::size_t volume = volume_size(path);
  const std::size_t last = path.find_last_of("/\\");
  if (last == std::string::npos || last < volume) {
    return volume == 0 ? "." : path.substr(0, volume);
  }
  return path.substr(0, last == volume ? last + 1 : last);
}

std::string root_of(const std::string& real) { return real.substr(0, volume_size(real)) + "/"; }

// Never a share: merely to ask for a file there sends the user's credentials to its server.
std::string local_volume_of(std::string_view recorded) {
  consume_prefix(recorded, R"(\??\)");
  if (volume_size(recorded) == 2) {
    return std::string(recorded.substr(0, 2));
  }
  if (!recorded.starts_with('\\')) {
    return "";
  }
  const std::string drive = drive_of_device(recorded);
  return drive.empty() ? to_utf8(text_from(GetSystemWindowsDirectoryW)).substr(0, 2) : drive;
}

std::string storable_file_name(std::string_view name) {
  std::string stored(name);
  std::ranges::replace_if(
      stored,
      [](char c) { return std::string_view(R"(<>:"|?*)").find(c) != std::string_view::npos; }, '_');
  if (stored.ends_with('.') || stored.ends_with(' ')) {
    stored.back() = '_';
  }
  return is_reserved(stored) ? "_" + stored : stored;
}

std::string without_letter_case(std::string_view path) {
  std::wstring units = to_utf16(path);
  const auto size = static_cast<int>(units.size());
  LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, units.data(), size, units.data(), size);
  return to_utf8(units);
}

}  // namespace symbolicate
