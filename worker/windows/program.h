#pragma once

#include <llvm/Object/COFF.h>

#include "worker/windows/image.h"

namespace symbolicate::worker {

/// A PE file.
struct Program {
  /// Throws Error if its headers are damaged. `bytes` must outlive it.
  explicit Program(std::string_view bytes);

  /// The rest of the section that holds `address`.
  [[nodiscard]] std::string_view bytes_at(std::uint64_t address) const {
    return loaded_bytes(object->getData(), layout.segments, address);
  }

  std::unique_ptr<llvm::object::COFFObjectFile> object;
  ImageLayout layout;
  llvm::StringRef pdb_path;
  std::string debug_id;
};

[[nodiscard]] std::vector<CodeSymbol> exports_of(const Program& program);
/// The functions of the COFF symbol table, which MinGW's and Go's linkers leave in a program.
[[nodiscard]] std::vector<CodeSymbol> coff_symbols_of(const Program& program);

}  // namespace symbolicate::worker
