#include "worker/dwarf/sections.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Endian.h>

#include <array>

#include "base/bytes/inflate.h"
#include "base/errors.h"
#include "base/os/memory.h"
#include "worker/llvm.h"

namespace symbolicate::worker {
namespace {

/// Locations, macros, types and name indices are a large part of a file, and of no use here.
constexpr auto needed = std::to_array<std::string_view>(
    {"debug_abbrev", "debug_abbrev.dwo", "debug_addr", "debug_aranges", "debug_cu_index",
     "debug_info", "debug_info.dwo", "debug_line", "debug_line_str", "debug_ranges",
     "debug_rnglists", "debug_rnglists.dwo", "debug_str", "debug_str.dwo", "debug_str_offsets",
     "debug_str_offsets.dwo"});

std::size_t inflate_zlib(std::string_view packed, std::span<char> into, const Work& work) {
  constexpr std::size_t header_size = 2;
  constexpr std::size_t step = std::size_t{16} << 20;
  const auto stream =
      inflate_raw(stream_of(packed.substr(std::min(header_size, packed.size()))), std::nullopt, 0);
  std::size_t size = 0;
  for (std::size_t got = step; got == step; size += got) {
    got = read_fully(*stream, into.subspan(size, std::min(step, into.size() - size)));
    release_mapped_pages(packed);
    work.progress();
  }
  return size;
}

}  // namespace

void DwarfSections::add(std::string_view name, std::string_view bytes, Packing packing,
                        std::uint64_t unpacked_size) {
  constexpr std::size_t header_size = 12;
  if (name.starts_with('z') && bytes.starts_with("ZLIB") && bytes.size() >= header_size) {
    add(name.substr(1), bytes.substr(header_size), Packing::zlib,
        llvm::support::endian::read64be(&bytes[4]));
    return;
  }
  const bool is_needed =
      use_ == Use::unwinding ? name == "debug_frame" : std::ranges::count(needed, name) > 0;
  const Section section{bytes, packing, packing == Packing::none ? bytes.size() : unpacked_size};
  if (section.size > 0 && is_needed) {
    // A .dwo file may hold more sections of one name, for its types, before that of its unit.
    sections_.insert_or_assign(std::string(name), section);
  }
}

void DwarfSections::unpack(const Work& work) {
  std::vector<decltype(sections_)::pointer> packed;
  for (auto& entry : sections_) {
    if (entry.second.packing != Packing::none) {
      packed.push_back(&entry);
    }
  }
  std::ranges::stable_sort(packed, std::greater{}, [](auto* entry) { return entry->second.size; });
  work.budget.for_each(packed.size(), [&](std::size_t i) {
    with_context("." + packed[i]->first, [&] { unpack(packed[i]->second, work); });
  });
}

void DwarfSections::unpack(Section& section, const Work& work) {
  check_unpacked_size(section.size, work.max_unpacked_bytes);
  section.memory = reserve_pages(section.size);  // So a false size does no harm.
  std::size_t size = section.size;
  if (section.packing == Packing::zlib) {
    size = inflate_zlib(section.bytes, {section.memory.get(), size}, work);
  } else {
    check(llvm::compression::zstd::decompress(llvm::arrayRefFromStringRef(section.bytes),
                                              reinterpret_cast<std::uint8_t*>(section.memory.get()),
                                              size));
    release_mapped_pages(section.bytes);
  }
  if (size != section.size) {
    throw Error("it unpacks to less than its declared size");
  }
  section.bytes = {section.memory.get(), size};
  section.packing = Packing::none;
}

std::uint64_t DwarfSections::unpacked_size() const {
  std::uint64_t size = 0;
  for (const auto& [name, section] : sections_) {
    size += section.size;
  }
  return size;
}

std::vector<std::pair<std::string_view, std::string_view>> DwarfSections::contents() const {
  std::vector<std::pair<std::string_view, std::string_view>> all;
  all.reserve(sections_.size());
  for (const auto& [name, section] : sections_) {
    all.emplace_back(name, section.bytes);
  }
  return all;
}

}  // namespace symbolicate::worker
