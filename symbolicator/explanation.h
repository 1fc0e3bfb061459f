#pragma once

#include "model/symbol_table.h"
#include "symbolicate/report.h"

namespace symbolicate {

/// Sets the `cause` and `remedy` of a module that lacks names, from the rest of its report.
/// `symbols` are those that were used; null if there were none.
void explain_missing_names(ModuleReport& module, const SymbolTable* symbols);

}  // namespace symbolicate
