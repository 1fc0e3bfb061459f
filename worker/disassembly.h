#pragma once

#include "model/module_binary.h"
#include "worker/binary.h"

namespace symbolicate::worker {

/// See `ModuleBinary::disassemble`.
[[nodiscard]] Disassembly disassemble(Binary& binary, std::uint64_t start, std::uint64_t size,
                                      AssemblySyntax syntax);

}  // namespace symbolicate::worker
