#include "formats/profiles/perf_data/modules.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "formats/profiles/perf/paths.h"

namespace symbolicate::perf_data {
namespace {

/// Until version 2.34, glibc had a second copy of its signal code in libpthread.
bool is_c_library(std::string_view name) {
  const auto is_start = [&](std::string_view start) { return name.starts_with(start); };
  return std::ranges::any_of(std::array{"libc.", "libc-2.", "libpthread", "ld-musl-"}, is_start);
}

}  // namespace

Modules::Modules(Tracker& tracker, const Survey& survey, const FileFinder* finder)
    : tracker_(tracker),
      survey_(survey),
      finder_(finder),
      embedded_files_(read_embedded_files(survey.features)) {}

void Modules::add(const MapRecord& map) {
  const event::Id pid = map.task.pid;
  if (map.is_kernel) {
    add_kernel(map);
  } else if (map.is_java_jit && survey_.is_simpleperf) {
    // There is a file for each batch of methods, and all are shown as one module.
    const ModuleIndex module = module_of(perf::jit_library(map.path), Kind::java_jit);
    tracker_.module(module) = perf::jit_library("[JIT cache]");
    tracker_.add(event::Map{pid, map.start, map.size, module, map.start});
  } else if (map.is_data && (!survey_.is_simpleperf || perf::is_anonymous_memory(map.path))) {
    tracker_.add(event::Unmap{pid, map.start, map.size});
  } else if (perf::is_anonymous_memory(map.path) && embedded(map.path) == nullptr) {
    tracker_.add(event::Map{pid, map.start, map.size, anonymous(pid), map.start});
  } else {
    add_file(map);
  }
}

void Modules::add_file(const MapRecord& map) {
  Library library = perf::file_library(map.path, build_id(map, map.path));
  const Kind kind = map.path == "[vdso]" ? Kind::vdso : map.is_data ? Kind::data_file : Kind::file;
  std::uint64_t offset = kind == Kind::vdso ? 0 : map.file_offset;
  if (kind == Kind::file && map.path.ends_with(".apk") && finder_ != nullptr) {
    if (const auto packed = finder_->find_packed_library(library.id, offset)) {
      library.id = packed->id;
      offset -= packed->start;
    }
  }
  const ModuleIndex module = module_of(std::move(library), kind);
  if (kind != Kind::data_file) {
    tracker_.module(module).file_mappings.insert({offset, map.size});
  }
  tracker_.add(event::Map{map.task.pid, map.start, map.size, module, offset});
}

void Modules::add_kernel(const MapRecord& map) {
  event::Map mapping{event::every_process, map.start, map.size, {}, map.start};
  std::string_view anchor = map.path;
  if (!consume_prefix(anchor, perf::kernel_name)) {
    mapping.module =
        module_of(perf::kernel_library(map.path, build_id(map, map.path)), Kind::kernel_module);
    tracker_.add(kernel_modules_.emplace_back(mapping));
    return;
  }
  // Its name ends in that of a symbol, whose address stands where a file's offset would.
  Library library = perf::kernel_library(perf::kernel_name, build_id(map, perf::kernel_name));
  if (map.file_offset != 0) {
    library.anchor_name = anchor;
    library.anchor_address = map.file_offset;
  }
  kernel_map_ = map;
  mapping.module = module_of(std::move(library), Kind::kernel);
  mapping.size = map.start == 0 && map.size == 0 ? no_address : map.size;
  tracker_.add(mapping);
  // Old recorders give it a size that covers the modules.
  for (const event::Map& module : std::exchange(kernel_modules_, {})) {
    tracker_.add(module);
  }
}

void Modules::add(const KernelCodeRecord& code) {
  if (code.is_removed) {
    tracker_.add(event::JitUnload{event::every_process, code.start, code.size});
    return;
  }
  const ModuleIndex module = module_of(perf::jit_library("[kernel JIT]"), Kind::kernel_code);
  tracker_.add(event::JitCode{event::every_process, code.start, code.size, module, code.name});
}

ModuleIndex Modules::anonymous(event::Id pid) {
  return module_of(perf::jit_library(perf::perf_map_path(pid)), Kind::anonymous, pid);
}

ModuleIndex Modules::jitdump(std::string_view path) {
  Library library = perf::jit_library(path);
  library.address_space = AddressSpace::relative;
  return module_of(std::move(library), Kind::jitdump);
}

ModuleIndex Modules::data_file(std::string_view path) {
  return module_of(perf::file_library(path, survey_.features.build_id(path)), Kind::data_file);
}

ModuleIndex Modules::module_of(Library library, Kind kind, event::Id pid) {
  const EmbeddedFile* const file = embedded(library.id.path);
  if (file != nullptr && file->type == EmbeddedFile::Type::dex) {
    kind = Kind::data_file;
    library.kind = LibraryKind::jit;  // Bytecode, which only the recording can name.
  }
  const auto [known, is_new] = known_.try_emplace({library.id.path, library.id.code_id, kind});
  if (is_new) {
    facts_.push_back({kind, file, pid, kind == Kind::file && is_c_library(library.id.name)});
    has_c_library_ |= facts_.back().is_c_library;
    known->second = tracker_.add_module(std::move(library));
  }
  return known->second;
}

const EmbeddedFile* Modules::embedded(std::string_view path) const {
  const auto found = embedded_files_.find(path);
  return found == embedded_files_.end() ? nullptr : &found->second;
}

std::string_view Modules::build_id(const MapRecord& map, std::string_view path) const {
  return map.build_id.empty() ? survey_.features.build_id(path) : map.build_id;
}

}  // namespace symbolicate::perf_data
