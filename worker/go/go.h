#pragma once

#include "worker/binary.h"

namespace symbolicate::worker {

/// If `binary`, a Go program, has no debug information, gives it that of its function table, and
/// adds its functions to `symbols`. Its `code` and segments must be set; `base` is its base
/// address.
void add_go_functions(Binary& binary, std::uint64_t base, std::vector<CodeSymbol>& symbols);

}  // namespace symbolicate::worker
