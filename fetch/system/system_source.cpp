#include "fetch/system/system_source.h"

namespace symbolicate {

SourceList system_sources(const SymbolContext& /*context*/) { return {}; }

}  // namespace symbolicate
