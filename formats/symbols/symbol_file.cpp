#include "formats/symbols/symbol_file.h"

#include <fmt/core.h>

#include <array>

#include "base/bytes/file.h"
#include "base/bytes/inflate.h"
#include "base/bytes/szip.h"
#include "base/bytes/xz.h"
#include "formats/symbols/breakpad/records.h"
#include "formats/symbols/breakpad/table.h"
#include "formats/symbols/native/native_file.h"
#include "formats/symbols/native/worker_pool.h"
#include "formats/symbols/nm/nm_table.h"
#include "model/identity.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// A file of some kind, unpacked, whose head has been looked at.
struct OpenFile {
  OpenFile(const FileRef& given, const SymbolContext& run) : file(given), context(run) {
    const std::uint64_t limit = context.options.max_unpacked_bytes;
    content = std::make_unique<PeekStream>(file.open(), limit);
    const std::string_view head = content->head();
    const auto decode = is_gzip(head)   ? inflate_gzip
                        : is_xz(head)   ? decode_xz
                        : is_szip(head) ? decode_szip
                                        : nullptr;
    if (decode != nullptr) {
      content = std::make_unique<PeekStream>(decode(std::move(content)), limit);
    } else {
      path = file.path;
    }
  }

  const FileRef& file;
  const SymbolContext& context;
  std::unique_ptr<PeekStream> content;
  std::string path;  ///< Where the unpacked bytes are on disk; else empty.
};

struct Kind {
  bool (*recognises)(std::string_view head);
  std::vector<ModuleId> (*identify)(OpenFile&);
  SearchResult (*open)(OpenFile&, const ModuleId& wanted);
};

bool is_breakpad(std::string_view head) { return breakpad::read_header(head).has_value(); }

std::vector<ModuleId> identify_breakpad(OpenFile& file) {
  return {breakpad::read_header(file.content->head()).value()};
}

SearchResult open_breakpad(OpenFile& file, const ModuleId& wanted) {
  const ModuleId id = identify_breakpad(file).front();
  if (auto miss = refuse_other_build(wanted, id, file.context.options)) {
    return std::move(*miss);
  }
  auto on_disk = file.path.empty() ? std::nullopt : std::optional(File::open_regular(file.path));
  return Found{breakpad::open_table(id, *file.content, std::move(on_disk), file.context.budget),
               file.file.location, compare_identity(wanted, id) == Identity::same};
}

std::vector<ModuleId> identify_native(OpenFile& file) {
  return identify_native_file({file.file, *file.content, file.path}, file.context);
}

SearchResult open_native(OpenFile& file, const ModuleId& wanted) {
  return open_native_file({file.file, *file.content, file.path}, wanted, file.context);
}

std::vector<ModuleId> identify_nm(OpenFile& file) { return {nm_module_id(file.file)}; }

SearchResult open_nm(OpenFile& file, const ModuleId& wanted) {
  const ModuleId id = nm_module_id(file.file);
  if (auto miss = refuse_other_build(wanted, id, file.context.options)) {
    return std::move(*miss);
  }
  return Found{read_nm_table(*file.content, id), file.file.location,
               compare_identity(wanted, id) == Identity::same};
}

constexpr std::array kinds{
    Kind{is_breakpad, identify_breakpad, open_breakpad},
    Kind{is_native_file, identify_native, open_native},
    Kind{is_nm_output, identify_nm, open_nm},
};

const Kind* kind_of(const OpenFile& file) {
  const auto* const kind = std::ranges::find_if(
      kinds, [&](const Kind& candidate) { return candidate.recognises(file.content->head()); });
  return kind == kinds.end() ? nullptr : kind;
}

}  // namespace

SymbolContext make_symbol_context(const Options& options, ThreadBudget& budget, Scratch& scratch) {
  return {options, budget, scratch, std::make_shared<WorkerPool>(options, budget.count())};
}

SearchResult open_symbol_file(const FileRef& file, const ModuleId& wanted,
                              const SymbolContext& context) {
  try {
    OpenFile open(file, context);
    if (const Kind* const kind = kind_of(open)) {
      return kind->open(open, wanted);
    }
    return Miss{ModuleStatus::missing, "not a symbol file"};
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    return Miss{ModuleStatus::corrupt, error.what()};
  }
}

std::vector<ModuleId> identify_symbol_file(const FileRef& file, const SymbolContext& context) {
  try {
    OpenFile open(file, context);
    const Kind* const kind = kind_of(open);
    return kind != nullptr ? kind->identify(open) : std::vector<ModuleId>{};
  } catch (const UsageError&) {
    throw;
  } catch (const Error&) {
    return {};
  }
}

std::optional<Miss> refuse_other_build(const ModuleId& wanted, const ModuleId& found,
                                       const Options& options) {
  if (options.ignore_id || compare_identity(wanted, found) != Identity::different) {
    return std::nullopt;
  }
  if (wanted.debug_id.empty()) {
    return Miss{ModuleStatus::mismatch,
                fmt::format("has code id {}, wanted {}", found.code_id, wanted.code_id)};
  }
  return Miss{
      ModuleStatus::mismatch,
      fmt::format("has {}, wanted {}", found.debug_id.empty() ? "no id" : "id " + found.debug_id,
                  wanted.debug_id)};
}

}  // namespace symbolicate
