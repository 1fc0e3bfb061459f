// The tracker's frames: from an address in a process to a row of the profile.
#include <algorithm>
#include <string>

#include "model/names/jit_name.h"
#include "model/tracker/tracker.h"

namespace symbolicate {
namespace {

constexpr unsigned recent_frame_bits = 13;

}  // namespace

FrameIndex Tracker::frame(ProcessIndex process, const event::Frame& frame) {
  if (recent_.empty()) {
    recent_.resize(std::size_t{1} << recent_frame_bits);
  }
  const std::uint64_t version = mappings_.version(process);
  RecentFrame& recent = recent_[hash_of(frame.address, process.row()) >> (64 - recent_frame_bits)];
  if (recent.frame != frame || recent.process != process || recent.version != version) {
    Site site{frame};
    site.mapping = mappings_.find(process, site.address(), frame.mode);
    site.process = site.mapping ? ProcessIndex() : process;
    recent = {frame, version, process, sites_.at(site)};
  }
  return recent.index;
}

FrameIndex Tracker::label(std::string_view name) {
  return sites_.at({{.name = recording_.profile.functions.names.intern(name)}});
}

StackIndex Tracker::stack(ProcessIndex process, std::span<const event::Frame> frames,
                          StackIndex prefix) {
  for (auto outer = frames.rbegin(); outer != frames.rend(); ++outer) {
    prefix = recording_.stack(prefix, frame(process, *outer));
  }
  return prefix;
}

FrameRow Tracker::row_of(const Site& site) {
  const std::string_view name = recording_.profile.functions.names[site.frame.name];
  if (!site.mapping) {
    return site.process ? recording_.unplaced_frame(name, "", site.frame.address)
                        : FrameRow{recording_.profile.functions.add_label(name)};
  }
  const Mapping& mapping = all_mappings_[site.mapping];
  return mapping.compiled == no_index
             ? frame_in(mapping.module, mapping.in_module(site.address()), name)
             : compiled_frame(mapping, site.address());
}

FrameRow Tracker::frame_in(ModuleIndex module, std::uint64_t module_address,
                           std::string_view name) {
  const Library& library = modules_[module].library;
  LibraryIndex& in_profile = modules_[module].in_profile;
  if (!in_profile) {
    in_profile = recording_.libraries.add(library);
  }
  const Address address(in_profile, library.address_space, module_address);
  if (library.kind == LibraryKind::jit && !name.empty()) {
    return jit_frame(name, address, recording_.profile.functions);
  }
  FrameRow row = recording_.native_frame(name, address);
  if (library.kind == LibraryKind::kernel) {
    row.category = recording_.kernel_category();
  }
  return row;
}

FrameRow Tracker::compiled_frame(const Mapping& mapping, std::uint64_t address) {
  const CompiledFunction& function = compiled_[mapping.compiled];
  FrameRow row = frame_in(mapping.module, mapping.in_module(address), function.name);
  const auto next = std::ranges::upper_bound(function.lines, address - mapping.start, {},
                                             &event::JitLine::offset);
  if (next == function.lines.begin()) {
    return row;
  }
  // A line of another script is that of a function that was inlined, whose name we do not have.
  const event::JitLine& line = *std::prev(next);
  if (const NameIndex file = recording_.file(line.file); !row.file || row.file == file) {
    row.file = file;
    row.line = line.line;
    row.column = line.column;
  }
  return row;
}

}  // namespace symbolicate
