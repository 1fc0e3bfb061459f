#include "formats/profiles/perf/paths.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/identity.h"

namespace symbolicate::perf {

bool is_anonymous_memory(std::string_view path) {
  static constexpr std::array prefixes{"//anon",      "[anon",     "[heap",          "[stack",
                                       "/memfd:",     "/dev/zero", "/anon_hugepage", "/SYSV",
                                       "/dev/ashmem", "[JIT"};
  const std::string_view name = base_name(path);
  return (name.starts_with("perf-") && name.ends_with(".map")) ||
         std::ranges::any_of(prefixes, [&](const char* it) { return path.starts_with(it); });
}

bool is_kernel_file(std::string_view path) {
  const std::string_view name = base_name(path);
  return name.starts_with("[kernel") || name.starts_with("vmlinux") || name.ends_with(".ko") ||
         contains(name, ".ko.");
}

Library file_library(std::string_view path, std::string_view build_id) {
  const std::string name(base_name(path));
  return {.id = {.debug_name = name,
                 .debug_id = build_id.empty() ? "" : debug_id_of_build_id(build_id),
                 .name = name,
                 .code_id = std::string(build_id),
                 .path = std::string(path),
                 .debug_path = std::string(path)},
          .address_space = AddressSpace::file_offset};
}

Library kernel_library(std::string_view path, std::string_view build_id) {
  Library library = file_library(path, build_id);
  library.address_space = AddressSpace::absolute;
  library.kind = LibraryKind::kernel;
  return library;
}

Library jit_library(std::string_view path) {
  Library library = file_library(path, "");
  library.address_space = AddressSpace::absolute;
  library.kind = LibraryKind::jit;
  return library;
}

std::string perf_map_path(event::Id pid) { return "/tmp/perf-" + std::to_string(pid) + ".map"; }

}  // namespace symbolicate::perf
