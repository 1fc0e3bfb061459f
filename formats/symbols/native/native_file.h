#pragma once

#include <string_view>
#include <vector>

#include "formats/symbols/symbol_file.h"

namespace symbolicate {

/// Whether a file that begins so is ELF, Mach-O, PE, PDB, or a cabinet that may hold one.
[[nodiscard]] bool is_native_file(std::string_view head);

/// Such a file, unpacked.
struct NativeInput {
  const FileRef& file;
  PeekStream& content;    ///< Not read from yet.
  std::string_view path;  ///< Where these bytes are on disk; else empty.
};

/// `open_symbol_file` for it. Throws Error if it is damaged.
[[nodiscard]] TableOrMiss open_native_file(const NativeInput& input, const ModuleId& wanted,
                                           const SymbolContext& context);

/// `identify_symbol_file`, likewise.
[[nodiscard]] std::vector<ModuleId> identify_native_file(const NativeInput& input,
                                                         const SymbolContext& context);

}  // namespace symbolicate
