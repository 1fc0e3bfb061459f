#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/symbols/symbol_file.h"
#include "model/file_finder.h"

namespace symbolicate {

/// A module whose symbols or binary are needed, as the first profile that needs them has it.
struct Wanted {
  ModuleId module{};  ///< In normal form.
  /// What will be looked up first, rising: for a source that can only be asked about addresses.
  std::span<const std::uint64_t> addresses{};
  /// All modules of that profile.
  std::span<const ModuleId> neighbours{};
  Need need = Need::symbols;
};

/// A place where symbols may be: a directory, a zip, an APK, a server. It lives for one run, is
/// asked once for each module, and may be called from several threads.
class SymbolSource {
 public:
  virtual ~SymbolSource() = default;
  /// For the report, as the user gave it, but without credentials.
  [[nodiscard]] virtual std::string name() const = 0;
  /// A table is returned only after its identity has been checked. An Error counts as `corrupt`.
  [[nodiscard]] virtual SearchResult find(const Wanted& wanted) const = 0;
  /// Its files of any kind whose base names pass, if it can list them.
  [[nodiscard]] virtual std::vector<FileRef> files(
      const FileFinder::NameTest& /*is_wanted*/) const {
    return {};
  }
  /// The Android packages that it has, and that may be the one that a profile calls `apk`.
  [[nodiscard]] virtual std::vector<FileRef> packages(const ModuleId& /*apk*/) const { return {}; }
};

using SourceList = std::vector<std::unique_ptr<SymbolSource>>;

}  // namespace symbolicate
