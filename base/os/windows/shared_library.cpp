#include "base/os/shared_library.h"

#include <fmt/core.h>

#include "base/os/environment.h"
#include "base/os/windows/system.h"

namespace symbolicate {

// Windows has no such library, so ours lies beside us. It is looked for nowhere else.
SharedLibrary::SharedLibrary(std::string_view name, unsigned version) {
  const std::string path =
      join_path(parent_path(own_file()), fmt::format("lib{}-{}.dll", name, version));
  const std::string action = "cannot load " + path;
  handle_ = LoadLibraryExW(system_path(path).c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  check(handle_ != nullptr, action, ErrorKind::machine);
}

SharedLibrary::Function SharedLibrary::function(const char* name) const {
  const FARPROC address = GetProcAddress(static_cast<HMODULE>(handle_), name);
  check(address != nullptr, name, ErrorKind::machine);
  return {reinterpret_cast<void*>(address)};
}

}  // namespace symbolicate
