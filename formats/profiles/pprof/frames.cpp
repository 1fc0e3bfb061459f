#include "formats/profiles/pprof/frames.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "base/scan.h"
#include "model/identity.h"
#include "model/names/demangle.h"

namespace symbolicate::pprof {
namespace {

/// A mapping at 0 was never one of a process. Without an end it has the linker's addresses, and
/// with one it has relative addresses, as we write them.
AddressSpace space_of(const Mapping& mapping) {
  if (mapping.start != 0) {
    return AddressSpace::file_offset;
  }
  return mapping.limit == 0 || mapping.limit == no_address ? AddressSpace::linked
                                                           : AddressSpace::relative;
}

/// A loader maps whole pages. The mappings that we write only tell the space of their addresses.
FileMappings as_loaded(const Mapping& mapping) {
  constexpr std::uint64_t page = 4096;
  if (mapping.start == 0 || mapping.start % page != 0 || mapping.limit <= mapping.start) {
    return {};
  }
  return {FileMapping{mapping.file_offset, mapping.limit - mapping.start}};
}

/// pprof has no word for a function's language. Code in no module is a script's if its file is one.
bool is_script(std::string_view file) {
  const auto ends_in = [&](std::string_view ending) { return file.ends_with(ending); };
  return file.starts_with("node:") || contains(file, "://") ||
         std::ranges::any_of(std::array{".js", ".mjs", ".cjs", ".ts"}, ends_in);
}

/// None for a mapping that says nothing of its file.
LibraryIndex add_library(const Message& message, const Mapping& mapping, LibraryList& libraries) {
  std::string_view path = message.strings[mapping.path];
  consume_suffix(path, " (deleted)");
  ModuleId id{.path = std::string(path)};
  // Some writers have "unknown" here. We have the debug id, whose length is odd, if there is no
  // other.
  const std::string_view digits = message.strings[mapping.build_id];
  if (std::ranges::all_of(digits, is_hex_digit)) {
    constexpr std::size_t debug_id_size = 33, sha1_size = 40, xxhash_size = 16;
    const bool is_windows =
        ends_with_ignoring_case(path, ".dll") || ends_with_ignoring_case(path, ".exe");
    (digits.size() == debug_id_size ? id.debug_id : id.code_id) = digits;
    if (digits.size() == sha1_size || (digits.size() == xxhash_size && !is_windows)) {
      id.debug_id = debug_id_of_build_id(digits);
    }
  }
  if (path.empty()) {
    id.name = id.code_id;
  }
  if (path.empty() && id.name.empty()) {
    return {};
  }
  return libraries.add({.id = std::move(id),
                        .address_space = space_of(mapping),
                        .file_mappings = as_loaded(mapping)});
}

std::uint32_t position(std::int64_t number) {
  return number > 0 && number <= UINT32_MAX ? static_cast<std::uint32_t>(number) : 0;
}

constexpr std::size_t samples_at_once = 64;

std::uint64_t hash_with_callee(std::uint64_t callers, Index location) {
  return hash_of(std::rotl(callers, 32) + location + 1);
}

}  // namespace

bool is_named(const Message& message, const Location& location) {
  if (location.lines.size() != 1 || location.mapping == no_index) {
    return !location.lines.empty();
  }
  const std::string_view name = message.strings[message.functions[location.lines[0].function].name];
  return !contains(name, "+0x") || !name.ends_with(to_hex(location.address));
}

StackMaker::StackMaker(const Message& message, Recording& recording)
    : message_(message), recording_(recording), names_(message.functions.size()) {
  std::vector<LibraryIndex> libraries;
  libraries.reserve(message.mappings.size());
  for (const Mapping& mapping : message.mappings) {
    libraries.push_back(add_library(message, mapping, recording.libraries));
  }
  for (const Location& location : message.locations) {
    Address& address = addresses_.emplace_back();
    const LibraryIndex library =
        location.mapping == no_index ? LibraryIndex() : libraries[location.mapping];
    if (library && location.address != 0) {
      const Mapping& mapping = message.mappings[location.mapping];
      if (const AddressSpace space = space_of(mapping); space != AddressSpace::file_offset) {
        address = {library, space, location.address};
      } else if (location.address >= mapping.start && location.address < mapping.limit) {
        address = {library, space, location.address - mapping.start + mapping.file_offset};
      }
    }
    starts_.push_back(frames_.size());
    add_frames(location, address, library);
  }
  starts_.push_back(frames_.size());
}

void StackMaker::add_frames(const Location& location, Address address, LibraryIndex library) {
  const std::size_t first = frames_.size();
  const auto lines =
      std::span(location.lines).first(is_named(message_, location) ? location.lines.size() : 0);
  for (const Line& line : std::views::reverse(lines)) {
    if (FrameRow row = named_frame(line, library); row.function) {
      row.address = address;
      row.inline_depth = static_cast<std::uint32_t>(frames_.size() - first);
      frames_.push_back(recording_.frame(row));
    }
  }
  if (frames_.size() == first) {
    frames_.push_back(recording_.frame(address
                                           ? recording_.native_frame({}, address)
                                           : recording_.unplaced_frame({}, {}, location.address)));
  }
}

FrameRow StackMaker::named_frame(const Line& line, LibraryIndex library) {
  const Function& function = message_.functions[line.function];
  FunctionTable& functions = recording_.profile.functions;
  NameIndex& name = names_[line.function];
  if (!name) {
    const std::string_view own = message_.strings[function.name];
    name = functions.names.intern_if_any(
        demangle(own.empty() ? message_.strings[function.system_name] : own));
  }
  if (!name) {
    return {};
  }
  const std::string_view path = message_.strings[function.file];
  const NameIndex file = recording_.file(path);
  return {.function = functions.add(!library && is_script(path)
                                        ? symbolicate::Function{.name = name,
                                                                .script = file,
                                                                .kind = FunctionKind::javascript}
                                        : symbolicate::Function{.name = name,
                                                                .library = library,
                                                                .kind = FunctionKind::native}),
          .file = file,
          .line = position(line.line),
          .column = position(line.column),
          .function_line = position(function.start_line)};
}

bool StackMaker::Known::is(std::span<const Index> others) const {
  return std::ranges::equal(std::span(locations, depth), others);
}

std::vector<StackIndex> StackMaker::stacks() {
  std::vector<StackIndex> all(message_.sample_count());
  for (std::size_t sample = 0; sample < all.size(); ++sample) {
    if (sample % samples_at_once == 0 && !known_.empty()) {
      find_known(sample, {&all[sample], std::min(all.size() - sample, samples_at_once)});
    }
    all[sample] = all[sample] ? all[sample] : stack(message_.stacks[sample]);
  }
  return all;
}

/// Each search waits for memory three times. Taken step by step, the samples wait together.
void StackMaker::find_known(std::size_t first_sample, std::span<StackIndex> found) const {
  std::array<std::uint64_t, samples_at_once> hashes{};
  std::array<const Known*, samples_at_once> likely{};
  for (std::size_t at = 0; at < found.size(); ++at) {
    for (const Index location : std::views::reverse(message_.stacks[first_sample + at])) {
      hashes[at] = hash_with_callee(hashes[at], location);
    }
  }
  for (std::size_t at = 0; at < found.size(); ++at) {
    const Index row = finder_.find(hashes[at], [](Index) { return true; });
    likely[at] = &known_[row == no_index ? 0 : row];
    __builtin_prefetch(likely[at]);
  }
  for (const Known* const known : std::span(likely).first(found.size())) {
    __builtin_prefetch(known->locations);
    __builtin_prefetch(known->locations + known->depth - 1);
  }
  for (std::size_t at = 0; at < found.size(); ++at) {
    found[at] =
        likely[at]->is(message_.stacks[first_sample + at]) ? likely[at]->stack : StackIndex();
  }
}

StackIndex StackMaker::stack(std::span<const Index> locations) {
  const auto full_depth = static_cast<Index>(locations.size());
  hashes_.resize(std::max(hashes_.size(), locations.size() + 1));
  for (std::uint64_t depth = 1, hash = 0; depth <= full_depth; ++depth) {
    hashes_[depth] = hash = hash_with_callee(hash, locations[full_depth - depth]);
  }
  StackIndex stack;
  Index depth = full_depth;
  for (; depth > 0; --depth) {
    const Index row = finder_.find(hashes_[depth],
                                   [&](Index it) { return known_[it].is(locations.last(depth)); });
    if (row != no_index) {
      stack = known_[row].stack;
      break;
    }
  }
  while (depth++ < full_depth) {
    const Index& location = locations[full_depth - depth];
    for (std::size_t frame = starts_[location]; frame < starts_[location + 1]; ++frame) {
      stack = recording_.stack(stack, frames_[frame]);
    }
    finder_.find_or_add(hashes_[depth], static_cast<Index>(known_.size()),
                        [](Index) { return false; });
    known_.push_back({&location, depth, stack});
  }
  return stack;
}

}  // namespace symbolicate::pprof
