#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/symbol_table.h"
#include "worker/dwarf/sections.h"
#include "worker/machine_code.h"
#include "worker/symbol_list.h"

namespace symbolicate::worker {

/// The headers of an ELF file of any class and byte order. Addresses are relative to `base`.
struct ElfFile {
  struct Section {
    std::string_view name{};
    std::uint32_t type = 0;
    std::uint64_t flags = 0;
    std::uint64_t address = 0;
    std::string_view bytes{};  ///< Empty for code in a file that has only debug information.
  };

  /// Throws Error if the headers are damaged. `bytes` must outlive it.
  explicit ElfFile(std::string_view bytes);

  /// An empty one if there is no such section.
  [[nodiscard]] Section section(std::string_view name) const;
  /// `file` holds this one's bytes.
  [[nodiscard]] DwarfSections dwarf(MappedFile file,
                                    DwarfSections::Use use = DwarfSections::Use::lookups) const;
  /// The rest of the segment that holds `address`; empty if the file does not have it.
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address) const {
    return loaded_bytes(contents, segments, address);
  }

  std::string_view contents;
  bool little_endian = true;
  bool is_64_bit = true;
  bool is_loadable = false;  ///< A program or library, or its debug file; not an object file.
  std::uint16_t machine = 0;
  std::string arch;
  std::string build_id;  ///< In hex.
  std::string soname;
  std::uint64_t base = 0;
  std::uint64_t entry_point = 0;
  Range frame_index;  ///< Where .eh_frame_hdr is loaded.
  std::vector<Section> sections;
  std::vector<Segment> segments;  ///< Empty if the file no longer tells.
  std::vector<CodeRange> code_segments;
  std::vector<Range> code;  ///< Rising and disjoint.

  /// Adds the functions of both symbol tables.
  std::function<void(std::vector<CodeSymbol>&)> add_symbols;
  /// Adds where the symbols say that code of one kind begins.
  std::function<void(CodeKinds&)> add_code_kinds;
  /// The names of the functions that the loader fills in, by the address of their slots.
  std::function<std::map<std::uint64_t, std::string_view>()> imports;
};

/// Adds "name@plt" for each stub that calls into another library. The names are kept in `names`.
void add_stubs(const ElfFile& elf, TextArena& names, std::vector<CodeSymbol>& symbols);

/// Ends each symbol that has no size where the unwind tables start the next function.
void bound_by_unwind_tables(const ElfFile& elf, std::vector<CodeSymbol>& symbols);

}  // namespace symbolicate::worker
