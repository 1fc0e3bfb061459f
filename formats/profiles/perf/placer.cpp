#include "formats/profiles/perf/placer.h"

#include "base/text.h"
#include "formats/profiles/perf/paths.h"

namespace symbolicate::perf {
namespace {

constexpr std::uint64_t largest_file = std::uint64_t{1} << 32;
constexpr std::uint64_t lowest_library = std::uint64_t{1} << 30;  // In a 32-bit process.
constexpr std::uint64_t lowest_program = 0x400000;

bool is_user_file(std::string_view dso) {
  return !dso.empty() && !dso.starts_with('[') && !is_anonymous_memory(dso) && !is_kernel_file(dso);
}

int rank_as_anchor(std::string_view name) {
  // A name that perf did not demangle is in a symbol table as it stands.
  const bool is_plain = name.find_first_of(":<( @") == std::string_view::npos;
  return name.empty() || contains(name, "@plt") ? 0 : name == "main" ? 3 : is_plain ? 2 : 1;
}

}  // namespace

Clues Placer::gather(const FrameLine& line, bool in_chain, ProcessIndex process) {
  Clues clues{tracker_.mapping_at(process, line.address)};
  if (clues.holder) {
    clues.module = tracker_.mapping(clues.holder).module;
  }
  if (!line.dso.empty() && (!clues.module || tracker_.module(clues.module).id.path != line.dso)) {
    clues = {{}, records_.mapped_module(process, line.dso)};
  }
  if (!clues.holder && !is_kernel_address(line.address)) {
    clues.process = process;
  }
  if (in_chain && !line.file_offset &&
      (line.dso.empty() ? static_cast<bool>(clues.holder) : is_user_file(line.dso))) {
    // An offset in a large program can pass for an address in it, so such a frame has no say.
    const bool is_library = contains(base_name(line.dso), ".so");
    if (line.address >= (is_library ? lowest_library : largest_file)) {
      ++absolute_votes_;
    } else if (!clues.holder && (clues.module || is_library || line.address < lowest_program)) {
      ++offset_votes_;
    }
  }
  return clues;
}

Placer::Place Placer::place(const FrameLine& line, bool in_chain, const Clues& clues) {
  const bool is_absolute = !in_chain || absolute_votes_ >= offset_votes_;
  const bool is_held = is_absolute && clues.holder;
  const ModuleIndex mapped = !line.dso.empty() || is_held ? clues.module
                             // perf marks even the outermost function at an address as inlined, if
                             // its debug information has another name for it than its symbol.
                             : line.is_inlined && !is_absolute
                                 ? records_.module_with_offset(line.address)
                                 : ModuleIndex();
  const std::string path(line.dso.empty() && mapped ? tracker_.module(mapped).id.path : line.dso);
  if (path.empty() || path == "[unknown]") {
    return {};
  }
  if (is_kernel_address(line.address) ? path != "[vsyscall]" : is_kernel_file(path)) {
    return {identified(kernel_library, path, mapped), line.address};
  }
  if (is_anonymous_memory(path)) {
    return {records_.module_of(jit_library(path)), line.address};
  }
  const ModuleIndex module = identified(file_library, path, mapped);
  if (line.file_offset || !is_absolute) {
    return place_in_file(module, line.file_offset.value_or(line.address));
  }
  return is_held ? place_in_file(module, tracker_.mapping(clues.holder).in_module(line.address))
                 : Place{unmapped_in(clues.process, module), line.address};
}

ModuleIndex Placer::identified(Library (*library_of)(std::string_view, std::string_view),
                               std::string_view path, ModuleIndex mapped) {
  if (mapped && !tracker_.module(mapped).id.code_id.empty()) {
    return mapped;
  }
  const auto listed = build_ids_.find(path);
  const ModuleIndex module =
      records_.module_of(library_of(path, listed == build_ids_.end() ? "" : listed->second));
  if (FileMappings& mappings = tracker_.module(module).file_mappings; mapped && mappings.empty()) {
    mappings = tracker_.module(mapped).file_mappings;
  }
  return module;
}

Placer::Place Placer::place_in_file(ModuleIndex module, std::uint64_t file_offset) {
  const ModuleId& id = tracker_.module(module).id;
  const auto packed = finder_ != nullptr && id.path.ends_with(".apk")
                          ? finder_->find_packed_library(id, file_offset)
                          : std::nullopt;
  if (!packed) {
    return {module, file_offset};
  }
  return {records_.module_of({packed->id, AddressSpace::file_offset}), file_offset - packed->start};
}

/// Without its mapping, each process has a module at an unknown address of its own.
ModuleIndex Placer::unmapped_in(ProcessIndex process, ModuleIndex module) {
  const auto [known, is_new] = unmapped_.try_emplace({process, module});
  if (is_new) {
    known->second = tracker_.add_module({tracker_.module(module).id, AddressSpace::absolute});
  }
  return known->second;
}

void Placer::offer_anchor(const FrameLine& line, const Place& place) {
  if (!place.module || !line.offset || *line.offset > place.address || line.is_inlined) {
    return;
  }
  Library& library = tracker_.module(place.module);
  if (library.kind != LibraryKind::jit &&
      rank_as_anchor(line.symbol) > rank_as_anchor(library.anchor_name)) {
    library.anchor_name = line.symbol;
    library.anchor_address = place.address - *line.offset;
  }
}

}  // namespace symbolicate::perf
