#include "formats/profiles/perf/frames.h"

#include <algorithm>

#include "model/identity.h"
#include "model/names/demangle.h"

namespace symbolicate::perf {
namespace {

constexpr std::uint64_t largest_file = std::uint64_t{1} << 32;
constexpr std::uint64_t lowest_library = std::uint64_t{1} << 30;  // In a 32-bit process.
constexpr std::uint64_t lowest_program = 0x400000;
constexpr std::uint16_t max_inline_depth = 1000;

/// A name that perf did not demangle, and that a symbol table therefore has as it stands.
bool is_plain_name(std::string_view name) {
  return name.find_first_of(":<( @") == std::string_view::npos;
}

}  // namespace

Index Frames::add(std::string_view text, bool in_chain) {
  const Index index = texts_.intern(text);
  if (index == entries_.size()) {
    const auto line = parse_frame(texts_[index]);
    entries_.push_back(
        {.is_frame = line.has_value(), .in_chain = in_chain, .line = line.value_or(FrameLine{})});
  }
  return entries_[index].is_frame ? index : no_index;
}

void Frames::add_source(Index frame, std::string_view text) {
  Entry& entry = entries_[frame];
  entry.line.is_inlined |= consume_suffix(text, " (inlined)");
  if (entry.source.line == 0) {
    const SourceLine source = parse_source_line(text);
    if (source.line != 0) {
      entry.source = {sources_.keep(source.file), source.line};
    }
  }
}

void Frames::add_build_id(const BuildIdLine& line) {
  build_ids_[std::string(line.path)] = line.build_id;
}

StackIndex Frames::stack(std::span<const Index> frames, ProcessIndex process) {
  StackIndex stack;
  for (std::size_t end = frames.size(); end > 0;) {
    // Frames inlined into one lie just below it, at its address, and share its role.
    const Index outer = frames[end - 1];
    const std::uint64_t address = entries_[outer].line.address;
    std::size_t first = end - 1;
    while (first > 0 && end - first < max_inline_depth && frames[first - 1] != outer &&
           entries_[frames[first - 1]].line.is_inlined &&
           entries_[frames[first - 1]].line.address == address) {
      --first;
    }
    // Below the kernel, the innermost frame of a program is where it was interrupted.
    const bool is_caller =
        first > 0 && (is_kernel_address(address) ||
                      !is_kernel_address(entries_[frames[first - 1]].line.address));
    for (std::uint16_t depth = 0; end > first; --end, ++depth) {
      Entry& entry = entries_[frames[end - 1]];
      if (depth > 0 && entry.line.dso.empty()) {
        entry.line.dso = entries_[outer].line.dso;
      }
      stack = recording_.stack(stack, site_of(frames[end - 1], process, depth, is_caller));
    }
  }
  return stack;
}

FrameIndex Frames::site_of(Index frame, ProcessIndex process, std::uint16_t inline_depth,
                           bool is_caller) {
  Entry& entry = entries_[frame];
  const FrameLine& line = entry.line;
  // Without mappings, only an absolute address depends on its process.
  const std::uint64_t layout = tasks_.layout(process);
  const bool needs_process = layout == 0 && !is_kernel_address(line.address);
  const std::uint64_t context =
      (needs_process ? std::uint64_t{process.row()} * 2 + 1 : layout * 2) << 16 | inline_depth;
  if (entry.context != context) {
    entry.context = context;
    entry.sites = {};
  }
  FrameIndex& site = entry.sites[is_caller ? 1 : 0];
  if (site) {
    return site;
  }

  Index holder = tasks_.mapping_at(process, line.address);
  if (holder != no_index && !line.dso.empty() && tasks_.mapping(holder).path != line.dso) {
    holder = no_index;
  }
  const Index mapping = holder != no_index ? holder : tasks_.mapping_of(process, line.dso);
  if (entry.in_chain && (line.dso.empty() ? holder != no_index : is_user_file(line.dso))) {
    // An offset in a large program can pass for an address in it, so such a frame has no say.
    const bool is_library = contains(base_name(line.dso), ".so");
    if (line.address >= (is_library ? lowest_library : largest_file)) {
      ++absolute_votes_;
    } else if (holder == no_index &&
               (mapping != no_index || is_library || line.address < lowest_program)) {
      ++offset_votes_;
    }
  }
  site = sites_.at(
      {frame, mapping, holder == no_index ? process : ProcessIndex(), inline_depth, is_caller});
  return site;
}

void Frames::settle() {
  chains_are_absolute_ = absolute_votes_ >= offset_votes_;
  sites_.fill([this](const Site& site) { return frame_of(site); });
  for (const auto& [library, anchor] : anchors_) {
    recording_.profile.libraries[library].anchor_name = anchor.first;
    recording_.profile.libraries[library].anchor_address = anchor.second;
  }
}

LibraryIndex Frames::library_of(std::string_view path, Index mapping, ProcessIndex absolute_in) {
  const auto [known, is_new] = libraries_.try_emplace({path, mapping, absolute_in});
  if (!is_new) {
    return known->second;
  }
  Library library{.id = {.name = std::string(base_name(path)), .path = std::string(path)},
                  .address_space = AddressSpace::file_offset};
  library.id.debug_name = library.id.name;
  library.id.debug_path = library.id.path;
  if (mapping != no_index && !tasks_.mapping(mapping).build_id.empty()) {
    library.id.code_id = tasks_.mapping(mapping).build_id;
  } else if (const auto listed = build_ids_.find(path); listed != build_ids_.end()) {
    library.id.code_id = listed->second;
  }
  library.id.debug_id = library.id.code_id.empty() ? "" : debug_id_of_build_id(library.id.code_id);
  if (!absolute_in) {
    return known->second = recording_.libraries.add(std::move(library));
  }
  // Each process has it at an address of its own.
  library.id = normal_module_id(library.id);
  library.address_space = AddressSpace::absolute;
  return known->second = recording_.profile.libraries.add(std::move(library));
}

void Frames::offer_anchor(LibraryIndex library, const FrameLine& line, std::uint64_t address) {
  const auto rank = [](std::string_view name) {
    return name.empty() || contains(name, "@plt") ? 0
           : name == "main"                       ? 3
           : is_plain_name(name)                  ? 2
                                                  : 1;
  };
  auto& anchor = anchors_[library];
  if (line.offset && *line.offset <= address && !line.is_inlined &&
      rank(line.symbol) > rank(anchor.first)) {
    anchor = {line.symbol, address - *line.offset};
  }
}

FrameRow Frames::frame_of(const Site& site) {
  const Entry& entry = entries_[site.text];
  const FrameLine& line = entry.line;
  const bool is_absolute = !entry.in_chain || chains_are_absolute_;
  const bool is_held = !site.process;
  const std::string_view dso =
      line.dso.empty() && is_held && is_absolute ? tasks_.mapping(site.mapping).path : line.dso;
  const std::string name = demangle(line.symbol);

  FrameRow frame;
  if (is_kernel_address(line.address) || !is_user_file(dso)) {
    const bool in_none = dso == "[unknown]";
    frame = recording_.unplaced_frame(name, in_none ? "" : base_name(dso), line.address);
    if (is_kernel_address(line.address) && !in_none) {
      frame.category = recording_.kernel_category();
    }
  } else {
    std::uint64_t address = line.address;
    const LibraryIndex library =
        library_of(dso, site.mapping, is_absolute && !is_held ? site.process : ProcessIndex());
    if (is_absolute && is_held) {
      const Mapping& mapping = tasks_.mapping(site.mapping);
      address = line.address - mapping.start + mapping.file_offset;
    }
    offer_anchor(library, line, address);
    // DWARF unwinding has stepped back already, and the text does not say so. A call is at least
    // two bytes long, so a second step stays inside it.
    frame =
        recording_.native_frame(name, {library, recording_.profile.libraries[library].address_space,
                                       site.is_caller ? nudge(address) : address});
  }
  frame.inline_depth = site.inline_depth;
  frame.file = recording_.file(entry.source.file);
  frame.line = entry.source.line;
  return frame;
}

}  // namespace symbolicate::perf
