#pragma once

#include <memory>
#include <string_view>

#include "base/bytes/file_ref.h"
#include "model/symbol_table.h"

namespace symbolicate {

/// Whether `head` begins the output of `nm`, which Talos saves as `.nmsym`.
[[nodiscard]] bool is_nm_output(std::string_view head);

/// The text names no module, so this is what the path says: "libm.so.6/ID/libm.so.6.nmsym".
[[nodiscard]] ModuleId nm_module_id(const FileRef& file);

[[nodiscard]] std::shared_ptr<const SymbolTable> read_nm_table(Stream& text, ModuleId id);

}  // namespace symbolicate
