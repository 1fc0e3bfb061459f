#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "worker/binary.h"
#include "worker/dwarf/sections.h"

namespace llvm::object {
class MachOObjectFile;
}

namespace symbolicate::worker {

/// What the linker notes of an object file whose DWARF it has left there.
struct MappedObject {
  struct Function {
    Range range{};
    std::string_view symbol{};
  };

  std::string_view path{};     ///< "file.o" or "library.a(file.o)".
  std::uint64_t modified = 0;  ///< In seconds; 0 in a reproducible build.
  std::vector<Function> functions{};
};

/// The debug information of a local build that has no dSYM. `binary` must outlive the result.
[[nodiscard]] std::unique_ptr<DebugInfo> read_debug_map(std::vector<MappedObject> objects,
                                                        Binary& binary);

/// The DWARF sections of `object`, which lies in `file`.
[[nodiscard]] DwarfSections dwarf_of(const llvm::object::MachOObjectFile& object, MappedFile file);

}  // namespace symbolicate::worker
