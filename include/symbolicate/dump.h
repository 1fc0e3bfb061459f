#pragma once

#include <string>
#include <vector>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// Which native file to write as a Breakpad file, and where.
struct DumpJob {
  /// An ELF, Mach-O, PE or PDB file, a dSYM or an APK. Its companions are found as for a lookup.
  std::string binary{};
  std::string debug_id{};  ///< Picks the slice or member, and is checked.
  /// A file, or "-" for standard output. Exactly one of this and `store` is set.
  std::string output{};
  /// A Breakpad store, which gets every slice of a fat file unless `debug_id` picks one.
  std::string store{};
};

struct Dumped {
  ModuleId module{};
  std::string path{};  ///< Of the file that was written.
  std::vector<Warning> warnings{};
};

/// Writes functions, lines and inline frames, so that lookups in the result equal those in the
/// binary. A file appears whole or not at all. Throws `UsageError`, `Error` and `Cancelled`.
[[nodiscard]] SYMBOLICATE_API std::vector<Dumped> dump_symbols(const Symbolicator& symbolicator,
                                                               const DumpJob& job);

}  // namespace symbolicate
