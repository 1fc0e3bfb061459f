#pragma once

#include <memory>

#include "formats/base/workers.h"
#include "formats/io/file.h"
#include "formats/symbols/symbol_table.h"

namespace symbolicate::breakpad {

/// Indexes a Breakpad file, whose header says `id`, as it is read from `text`. Lookups read pieces
/// of `on_disk`, if that holds the same bytes, and else of a scratch copy, so that memory does not
/// grow with the file. `workers` must outlive the table. Throws Error if it is damaged.
[[nodiscard]] std::shared_ptr<const SymbolTable> open_table(ModuleId id, Stream& text,
                                                            std::optional<File> on_disk,
                                                            Workers& workers);

}  // namespace symbolicate::breakpad
