#include "formats/profiles/perf_data/names.h"

#include <fmt/core.h>

#include "base/text.h"
#include "formats/profiles/perf/paths.h"
#include "model/names/demangle.h"

namespace symbolicate::perf_data {
namespace {

/// Android's dynamic linker has its own copies of library functions, under a prefix.
std::string readable_name(std::string_view name) {
  return consume_prefix(name, "__dl_") ? "[linker]" + demangle(name) : demangle(name);
}

/// simpleperf stores a file's layout, so a `.sym`, which has none, can serve without the binary.
std::optional<std::uint64_t> relative_address(const EmbeddedFile& file, std::uint64_t file_offset,
                                              std::uint64_t in_process) {
  if (file.type != EmbeddedFile::Type::elf || !file.code_offset) {
    return std::nullopt;
  }
  if (*file.code_offset == 0) {
    return file_offset;  // The code is the first segment.
  }
  // Code that the loader moved counts from 0. The base of a program at a fixed address is unknown.
  const std::uint64_t address = file_offset - *file.code_offset + file.code_address;
  return address != in_process ? std::optional(address) : std::nullopt;
}

}  // namespace

Names::Names(Recording& recording, Tracker& tracker, const Survey& survey, Modules& modules,
             const SideFiles& side_files, EarlyKallsyms& early_kallsyms)
    : recording_(recording),
      tracker_(tracker),
      survey_(survey),
      modules_(modules),
      side_files_(side_files),
      early_kallsyms_(early_kallsyms) {
  for (const auto& [path, file] : modules.embedded_files()) {
    if (const auto name = parse_side_file_name(path);
        name && file.type == EmbeddedFile::Type::symbol_map) {
      embedded_perf_maps_[name->task.pid] = &file;
    } else if (file.type == EmbeddedFile::Type::dex) {
      for (const ListedSymbol& method : file.symbols.all()) {
        dex_methods_.try_emplace(method.name, DexMethod{path, method.address});
      }
    }
  }
}

std::string_view Names::embedded_name(const Site& site) const {
  const Mapping& mapping = tracker_.mapping(site.mapping);
  const ModuleFacts& module = modules_[mapping.module];
  if (module.embedded == nullptr) {
    return {};
  }
  const EmbeddedFile& file = *module.embedded;
  const std::uint64_t in_mapping = site.address() - mapping.start;
  std::uint64_t address = mapping.in_module(site.address());
  if (file.type == EmbeddedFile::Type::kernel_module) {
    address = in_mapping - file.code_offset.value_or(0) + file.code_address;
  } else if (file.type == EmbeddedFile::Type::elf && module.kind != ModuleFacts::Kind::java_jit) {
    address = (file.code_offset ? address - *file.code_offset : in_mapping) + file.code_address;
  }
  return file.symbols.name_at(address);
}

FrameRow Names::row_of(const Site& site) {
  using enum ModuleFacts::Kind;
  if (!site.mapping) {
    const auto pid = site.process && site.frame.mode == event::Mode::user
                         ? parse_decimal(recording_.profile.processes[site.process].pid)
                         : std::nullopt;
    const auto row = pid ? listed_code(static_cast<event::Id>(*pid), site.address()) : std::nullopt;
    return row ? *row : tracker_.row_of(site);
  }
  const Mapping& mapping = tracker_.mapping(site.mapping);
  const ModuleFacts module = modules_[mapping.module];
  std::string_view name = embedded_name(site);
  if (module.kind == jitdump || module.kind == kernel_code) {
    return tracker_.row_of(site);
  }
  if (module.kind == anonymous) {
    if (const auto row = listed_code(module.pid, site.address())) {
      return *row;
    }
  } else if (module.kind == java_jit) {
    // A method is one function, whether it was interpreted or compiled.
    if (const auto method = dex_methods_.find(name); method != dex_methods_.end()) {
      return tracker_.frame_in(modules_.data_file(method->second.path), method->second.address,
                               name);
    }
  } else if (name.empty() && (module.kind == kernel || module.kind == kernel_module)) {
    name = kernel_name(site, module.kind == kernel_module);
  }
  std::uint64_t address = mapping.in_module(site.address());
  if (const auto relative = module.kind == file && module.embedded != nullptr
                                ? relative_address(*module.embedded, address, site.address())
                                : std::nullopt) {
    tracker_.module(mapping.module).address_space = AddressSpace::relative;
    address = *relative;
  }
  return tracker_.frame_in(mapping.module, address, readable_name(name));
}

std::string_view Names::kernel_name(const Site& site, bool is_in_module) {
  if (const EmbeddedFile* const kernel = modules_.embedded(perf::kernel_name)) {
    if (const std::string_view name = kernel->symbols.name_at(site.address()); !name.empty()) {
      return name;
    }
  }
  if (!kernel_names_) {
    kernel_names_.emplace(recording_, survey_, side_files_, modules_.kernel_map(), early_kallsyms_);
  }
  return kernel_names_->name_at(site.address(), is_in_module);
}

std::optional<FrameRow> Names::listed_code(event::Id pid, std::uint64_t address) {
  PerfMap::Entry entry;
  if (const auto embedded = embedded_perf_maps_.find(pid); embedded != embedded_perf_maps_.end()) {
    entry.name = embedded->second->symbols.name_at(address);
  } else {
    const auto [map, is_new] = perf_maps_.try_emplace(pid);
    if (const auto file = is_new ? side_files_.find(perf::perf_map_path(pid)) : std::nullopt) {
      std::optional<PerfMap>& read = map->second;
      side_files_.read(*file, [&](Stream& text) { read.emplace(text); });
      if (read && read->damaged_lines() > 0) {
        recording_.warn("damaged-line", fmt::format("{} lines of {} were skipped",
                                                    read->damaged_lines(), file->location));
      }
    }
    entry = map->second ? map->second->at(address) : entry;
  }
  if (entry.name.empty()) {
    return std::nullopt;
  }
  reused_addresses_ += entry.replaces_another ? 1 : 0;
  return tracker_.frame_in(modules_.anonymous(pid), address, entry.name);
}

void Names::add_warnings() {
  if (reused_addresses_ > 0) {
    recording_.warn("reused-jit-addresses",
                    fmt::format("{} sampled addresses held more than one JIT function, and are "
                                "named after the last; a jitdump, recorded with -k mono, tells "
                                "them apart",
                                reused_addresses_));
  }
}

}  // namespace symbolicate::perf_data
