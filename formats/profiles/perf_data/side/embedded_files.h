#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "formats/profiles/perf_data/file/features.h"
#include "formats/profiles/perf_data/side/symbol_list.h"

namespace symbolicate::perf_data {

/// What simpleperf stored of a file: the symbols that were hit, and where its code begins.
struct EmbeddedFile {
  enum class Type : std::uint8_t { kernel, kernel_module, elf, dex, symbol_map, unknown };

  std::string_view path{};
  Type type = Type::unknown;
  std::uint64_t code_address = 0;
  /// Of that address: in the file, or for a kernel module in its mapping. Old recordings lack it.
  std::optional<std::uint64_t> code_offset{};
  SymbolList symbols{};
};

/// By path. The views are of `features`.
using EmbeddedFiles = std::map<std::string_view, EmbeddedFile>;
[[nodiscard]] EmbeddedFiles read_embedded_files(const Features& features);

}  // namespace symbolicate::perf_data
