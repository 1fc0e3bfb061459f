#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/file.h"
#include "formats/symbols/native/protocol.h"
#include "worker/debug_info.h"
#include "worker/machine_code.h"
#include "worker/places.h"
#include "worker/symbol_list.h"

namespace symbolicate::worker {

class FrameTables;

/// One open module of any format, with its companions.
struct Binary {
  explicit Binary(const protocol::Source& from) : source(from), places(from) {}

  /// Keeps `owner` alive for as long as this, since names and sections point into it.
  template <typename Owner>
  const Owner& keep(Owner owner) {
    const auto kept = std::make_shared<const Owner>(std::move(owner));
    owners.push_back(kept);
    return *kept;
  }

  protocol::Source source;
  Places places;
  std::vector<std::shared_ptr<const void>> owners;
  TextArena names;
  Warnings warnings;

  protocol::Opened facts;
  SymbolList symbols;
  MachineCode code;
  std::shared_ptr<FrameTables> frames;          ///< Null unless it is ELF.
  std::unique_ptr<DebugInfo> debug_info;        ///< Null if there is none.
  std::optional<std::vector<UnitRange>> units;  ///< Its index, flat, once that has been needed.
  std::set<std::uint64_t> regions_read;         ///< For single lookups, by their numbers.

  ThreadBudget spare_thread{2};
  ThreadBudget::Task early_indexing;  ///< It sets `units`. Last, so that it ends first.
  bool is_indexed_early = false;
};

/// A format of native files.
struct Format {
  /// The modules in a file; none if it is of no use on its own.
  std::vector<protocol::Slice> (*identify)(std::string_view bytes);
  /// Fills `binary` from the module with this index among them. `binary` keeps `file` mapped.
  void (*open)(const MappedFile& file, std::size_t slice, Binary& binary, const Work& work);
};

extern const Format elf_format;
extern const Format macho_format;
extern const Format pe_format;
extern const Format pdb_format;

[[nodiscard]] std::vector<protocol::Slice> identify_file(const MappedFile& file);
[[nodiscard]] std::unique_ptr<Binary> open_binary(const MappedFile& file,
                                                  const protocol::Source& source, const Work& work);

/// Calls `try_file` with each of `paths` until it returns true, and returns whether it did.
/// A companion that is damaged is passed over with a warning.
bool first_usable(
    const Paths& paths, Warnings& warnings,
    const std::function<bool(const std::string& path, const MappedFile& file)>& try_file);
/// Notes that the companion at `path` was passed over, and returns false.
bool warn_of_other_build(const std::string& path, Warnings& warnings);

}  // namespace symbolicate::worker
