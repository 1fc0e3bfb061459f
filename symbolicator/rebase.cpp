#include "symbolicator/rebase.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "symbolicator/layout.h"

namespace symbolicate {
namespace {

/// Loading and linking move code by whole pages only.
constexpr std::uint64_t page_size = 4096;

/// All addresses, moved so that `from` lands on `to`.
Segment shifted(std::uint64_t from, std::uint64_t to) {
  const std::uint64_t common = std::min(from, to);
  return {from - common, std::uint64_t{1} << 48, to - common};
}

}  // namespace

Rebase::Rebase(const Library& library, const SymbolTable& table, const ModuleBinary* binary) {
  if (const auto base = table.info().base_address;
      base && library.address_space == AddressSpace::linked) {
    segments_ = {shifted(*base, 0)};
    return;
  }
  const auto segments = binary != nullptr ? binary->segments() : std::span(table.info().segments);
  const bool has_segments = library.address_space == AddressSpace::file_offset && !segments.empty();
  if (has_segments) {
    segments_.assign(segments.begin(), segments.end());
    if (!library.id.debug_id.empty()) {
      return;
    }
  }
  const auto anchor =
      library.anchor_name.empty() ? std::nullopt : table.address_of(library.anchor_name);
  if (anchor && !has_segments && (*anchor - library.anchor_address) % page_size == 0) {
    segments_ = {shifted(library.anchor_address, *anchor)};
  } else if (anchor && (*this)(library.anchor_address) != anchor) {
    segments_.clear();
    warning_ = {"other-build", fmt::format("its symbols were not used: {} is not where perf saw "
                                           "it, so they are of another build",
                                           library.anchor_name)};
  } else if (has_segments) {
    return;
  } else if (library.address_space == AddressSpace::file_offset) {
    segments_ = deduce_layout(table.info(), library.file_mappings);
    if (segments_.empty()) {
      warning_ = {"unknown-layout",
                  "its symbols were not used: they do not tell where its code lies in its file"};
    }
  } else {
    warning_ = {"no-mappings",
                "its symbols were not used: nothing tells where it was loaded; add "
                "--show-mmap-events to perf script"};
  }
}

std::optional<std::uint64_t> Rebase::operator()(std::uint64_t address) const {
  for (const Segment& segment : segments_) {
    if (address >= segment.file_offset && address - segment.file_offset < segment.size) {
      return address - segment.file_offset + segment.address;
    }
  }
  return std::nullopt;
}

std::vector<std::uint64_t> Rebase::all(std::span<const std::uint64_t> addresses) const {
  std::vector<std::uint64_t> placed;
  for (const std::uint64_t address : addresses) {
    if (const auto relative = (*this)(address)) {
      placed.push_back(*relative);
    }
  }
  std::ranges::sort(placed);
  placed.erase(std::unique(placed.begin(), placed.end()), placed.end());
  return placed;
}

void rebase_frames(const IndexedVector<LibraryIndex, const Rebase*>& rebases, Profile& profile) {
  for (StackTable& table : profile.stack_tables) {
    for (FrameRow& frame : table.frames) {
      const Address recorded = frame.address;
      if (!recorded || rebases[recorded.library()] == nullptr) {
        continue;
      }
      const auto relative = (*rebases[recorded.library()])(recorded.value());
      if (!relative && !frame.function) {
        frame.function = profile.functions.add_label(to_hex(recorded.value()));
      }
      frame.address = relative ? Address::relative(recorded.library(), *relative) : Address();
    }
  }
}

}  // namespace symbolicate
