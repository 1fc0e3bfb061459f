#include "base/os/console.h"

// clang-format off
#include "base/os/windows/system.h"
#include <shellapi.h>
#include <shlwapi.h>
// clang-format on

#include "base/text.h"

namespace symbolicate {
namespace {

/// Adds what matches `pattern`, whose first `settled` characters have no wildcards left.
void add_matches(const std::string& pattern, std::size_t settled, std::vector<std::string>& paths) {
  const std::size_t wildcard = pattern.find_first_of("*?", settled);
  if (wildcard == std::string::npos) {
    if (path_exists(pattern)) {
      paths.push_back(pattern);
    }
    return;
  }
  const std::size_t start = pattern.find_last_of("/\\:", wildcard) + 1;
  const std::size_t end = std::min(pattern.size(), pattern.find_first_of("/\\", wildcard));
  const std::string folder = pattern.substr(0, start);
  const std::wstring wanted = to_utf16(pattern.substr(start, end - start));
  for (const FolderEntry& entry : list_folder(folder.empty() ? "." : folder).entries) {
    if (!entry.name.starts_with(scratch_prefix) &&
        PathMatchSpecW(to_utf16(entry.name).c_str(), wanted.c_str()) != 0) {
      add_matches(folder + entry.name + pattern.substr(end), start + entry.name.size(), paths);
    }
  }
}

}  // namespace

// Those of `main` are in the user's code page, which cannot hold every name.
std::vector<std::string> program_arguments(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const std::unique_ptr<wchar_t*[], decltype(&LocalFree)> words(
      CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
  std::vector<std::string> arguments;
  for (std::size_t i = 1; i < static_cast<std::size_t>(count); ++i) {
    arguments.push_back(to_utf8(words[i]));
  }
  return arguments;
}

std::vector<std::string> expand_wildcards(const std::string& path) {
  constexpr std::string_view verbatim = R"(\\?\)";
  std::vector<std::string> paths;
  if (!contains(path, "://")) {
    add_matches(path, path.starts_with(verbatim) ? verbatim.size() : 0, paths);
  }
  return paths.empty() ? std::vector{path} : paths;
}

// No write ends a program on Windows.
void survive_failed_writes() {}

// The system runs the handler in a new thread.
void clean_up_on_interrupt(const std::function<void()>& clean_up) {
  static const auto* const kept = new std::function(clean_up);  // It may run during the exit.
  SetConsoleCtrlHandler(
      [](DWORD event) -> BOOL {
        // A service gets this one whenever any user logs off.
        if (event != CTRL_LOGOFF_EVENT) {
          (*kept)();
          TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
        }
        return FALSE;
      },
      TRUE);
}

bool is_standard_error_a_terminal() {
  const HANDLE error = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(error, &mode) != 0 &&
         SetConsoleMode(error, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void write_standard_error(std::string_view text) {
  const HANDLE error = GetStdHandle(STD_ERROR_HANDLE);
  if (DWORD count = 0; !write_to_console(error, text)) {
    WriteFile(error, text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
  }
}

}  // namespace symbolicate
