#pragma once

#include "fetch/symbol_source.h"

namespace symbolicate {

/// The profiled machine's own libraries and their debug files, under the sysroot.
[[nodiscard]] SourceList system_sources(const SymbolContext& context);

}  // namespace symbolicate
