#include "base/os/environment.h"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

#include "base/os/paths.h"
#include "base/os/posix/descriptors.h"

namespace symbolicate {

std::optional<std::string> environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

std::string temporary_directory() {
  std::string folder = environment_variable("TMPDIR").value_or("");
  while (folder.size() > 1 && folder.ends_with('/')) {
    folder.pop_back();
  }
  return folder.empty() ? "/tmp" : folder;
}

std::string_view temporary_directory_remedy() {
  return "set TMPDIR to a directory that can be written and has room";
}

std::string user_cache_directory() {
  // The XDG specification has a relative path ignored.
  if (auto base = environment_variable("XDG_CACHE_HOME"); base && base->starts_with('/')) {
    return *base;
  }
  const std::string home = environment_variable("HOME").value_or("");
  return home.empty() ? "" : join_path(home, ".cache");
}

std::size_t open_file_limit() {
  rlimit limit{};
  checked("cannot read the limit on open files", ErrorKind::machine,
          [&] { return getrlimit(RLIMIT_NOFILE, &limit); });
  return limit.rlim_cur;
}

void fill_with_random_bytes(std::span<unsigned char> into) {
  checked("cannot get random bytes", ErrorKind::machine,
          [&] { return getentropy(into.data(), into.size()); });
}

}  // namespace symbolicate
