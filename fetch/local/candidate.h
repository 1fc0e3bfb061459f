#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fetch/local/lazy.h"
#include "formats/symbols/symbol_file.h"

namespace symbolicate {

/// A file that may hold symbols, and what its path says about them.
class Candidate {
 public:
  explicit Candidate(FileRef its_file, bool is_in_apk = false);

  /// What the content says, read once. Empty for a damaged file, or one of another kind.
  [[nodiscard]] const std::vector<ModuleId>& modules(const SymbolContext& context) const;
  /// The words under which to index it: see `keys_of`.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// The order in which to open files of one build: `.sym`, other debug files, binaries.
  [[nodiscard]] int rank() const;

  FileRef file;
  bool in_apk;
  /// The debug id or code id under which a store or `.build-id` tree has it, in upper case.
  std::string filed_under;

 private:
  std::string_view store_folder_;  ///< In `file.name`.
  Lazy<std::vector<ModuleId>> modules_;
};

using Candidates = std::vector<std::shared_ptr<const Candidate>>;

/// The words under which files of `module` are indexed: its names in lower case, and its debug id.
[[nodiscard]] std::vector<std::string> keys_of(const ModuleId& module);

/// Whether a store could have made a folder of this name for one build.
[[nodiscard]] bool is_id_folder(std::string_view name);

/// The non-empty components of a path of any system.
[[nodiscard]] std::vector<std::string_view> path_parts(std::string_view path);

}  // namespace symbolicate
