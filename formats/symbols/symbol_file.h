#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/bytes/file_ref.h"
#include "base/bytes/scratch.h"
#include "base/thread_budget.h"
#include "model/symbol_table.h"
#include "symbolicate/options.h"

namespace symbolicate {

class SymbolStore;

/// What a module's file is wanted for.
enum class Need : std::uint8_t {
  symbols,
  binary,  ///< Only a table that has a `binary` will do.
};

/// Symbols that may be used for a module.
struct Found {
  std::shared_ptr<const SymbolTable> table{};
  std::string file{};               ///< For the report.
  bool verified = false;            ///< Whether an id proves that they are of the module's build.
  std::vector<Warning> warnings{};  ///< About how the file was got.

  /// Whether no other file of the module could serve `need` better.
  [[nodiscard]] bool fulfils(Need need) const {
    return need == Need::binary || table->info().has_debug_info;
  }
};

/// Why there are none.
struct Miss {
  ModuleStatus status = ModuleStatus::missing;
  /// For the report: "has id 1A2B…, wanted 3C4D…". Empty if the attempt is not worth listing.
  std::string reason{};
};

using SearchResult = std::variant<Found, Miss>;
/// What the reader of one format gives.
using TableOrMiss = std::variant<std::shared_ptr<const SymbolTable>, Miss>;

/// What the symbol files of one run share.
struct SymbolContext {
  const Options& options;
  ThreadBudget& budget;
  Scratch& scratch;
  std::shared_ptr<SymbolStore> store;
  /// Gets the debug file of a build id (hex) from the named servers, for the dwz file that another
  /// refers to, and returns its path. Unset if there are no servers.
  std::function<std::optional<std::string>(const std::string& build_id)> fetch_debug_file{};
};

/// A context with a store of its own.
[[nodiscard]] SymbolContext make_symbol_context(const Options& options, ThreadBudget& budget,
                                                Scratch& scratch);

/// Opens a symbol file of any kind, plain or packed, recognised by its content, for `wanted`, which
/// is in normal form and empty if any module will do. Identity is checked before the bulk is read.
/// A damaged file is a `corrupt` miss, and a file of another kind a `missing` one.
[[nodiscard]] SearchResult open_symbol_file(const FileRef& file, const ModuleId& wanted,
                                            const SymbolContext& context,
                                            Need need = Need::symbols);

/// The modules that a symbol file describes, several for a fat one, at the least cost. None for a
/// file of another kind, or a damaged one.
[[nodiscard]] std::vector<ModuleId> identify_symbol_file(const FileRef& file,
                                                         const SymbolContext& context);

/// The one rule on identity: the miss, if a file of `found` must not be used for `wanted`.
[[nodiscard]] std::optional<Miss> refuse_other_build(const ModuleId& wanted, const ModuleId& found,
                                                     const Options& options);

}  // namespace symbolicate
