#pragma once

#include <vector>

#include "model/address.h"
#include "model/symbol_table.h"

namespace symbolicate {

/// Where the code of a module lies in its file, for when its binary is not at hand: from where its
/// symbols put the code, and how the loader mapped it. Code that could lie in two places is left
/// out, since linkers differ: GNU ld keeps offsets and addresses equal, and lld does not.
[[nodiscard]] std::vector<Segment> deduce_layout(const SymbolTableInfo& symbols,
                                                 const FileMappings& mappings);

}  // namespace symbolicate
