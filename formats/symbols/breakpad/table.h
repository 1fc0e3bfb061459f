#pragma once

#include <memory>

#include "base/bytes/stream.h"
#include "base/thread_budget.h"
#include "formats/symbols/held_file.h"
#include "model/symbol_table.h"

namespace symbolicate::breakpad {

/// Indexes a Breakpad file, whose header says `id`, as it is read from `text`. Lookups read pieces
/// of `on_disk`, if that holds the same bytes, and else of a scratch copy, so that memory does not
/// grow with the file. `budget` must outlive the table. Throws Error if it is damaged.
[[nodiscard]] std::shared_ptr<const SymbolTable> open_table(ModuleId id, Stream& text,
                                                            std::unique_ptr<HeldFile> on_disk,
                                                            ThreadBudget& budget);

}  // namespace symbolicate::breakpad
