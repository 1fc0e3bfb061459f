#include "formats/symbols/symbol_file.h"

#include <fmt/core.h>

#include <array>

#include "base/bytes/file.h"
#include "base/bytes/inflate.h"
#include "base/bytes/szip.h"
#include "base/bytes/xz.h"
#include "base/errors.h"
#include "formats/symbols/breakpad/records.h"
#include "formats/symbols/breakpad/table.h"
#include "formats/symbols/native/native_file.h"
#include "formats/symbols/nm/nm_table.h"
#include "formats/symbols/symbol_store.h"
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
  TableOrMiss (*open)(OpenFile&, const ModuleId& wanted);
  bool may_be_binary = false;
};

bool is_breakpad(std::string_view head) { return breakpad::read_header(head).has_value(); }

std::vector<ModuleId> identify_breakpad(OpenFile& file) {
  return {breakpad::read_header(file.content->head()).value()};
}

TableOrMiss open_breakpad(OpenFile& file, const ModuleId& wanted) {
  const ModuleId id = identify_breakpad(file).front();
  if (auto miss = refuse_other_build(wanted, id, file.context.options)) {
    return std::move(*miss);
  }
  std::unique_ptr<HeldFile> on_disk;
  if (!file.path.empty()) {
    on_disk = std::make_unique<HeldFile>(File::open_regular(file.path), file.path);
    if (!file.content->head().starts_with(on_disk->head())) {
      throw Error("the file has changed while in use");
    }
  }
  return breakpad::open_table(id, *file.content, std::move(on_disk), file.context.budget);
}

std::vector<ModuleId> identify_native(OpenFile& file) {
  return identify_native_file({file.file, *file.content, file.path}, file.context);
}

TableOrMiss open_native(OpenFile& file, const ModuleId& wanted) {
  return open_native_file({file.file, *file.content, file.path}, wanted, file.context);
}

std::vector<ModuleId> identify_nm(OpenFile& file) { return {nm_module_id(file.file)}; }

TableOrMiss open_nm(OpenFile& file, const ModuleId& wanted) {
  const ModuleId id = nm_module_id(file.file);
  if (auto miss = refuse_other_build(wanted, id, file.context.options)) {
    return std::move(*miss);
  }
  return read_nm_table(*file.content, id);
}

constexpr std::array kinds{
    Kind{is_breakpad, identify_breakpad, open_breakpad},
    Kind{is_native_file, identify_native, open_native, true},
    Kind{is_nm_output, identify_nm, open_nm},
};

const Kind* kind_of_file(const OpenFile& file) {
  const auto* const kind = std::ranges::find_if(
      kinds, [&](const Kind& candidate) { return candidate.recognises(file.content->head()); });
  return kind == kinds.end() ? nullptr : kind;
}

Miss no_binary() { return {ModuleStatus::missing, "not the binary itself"}; }

TableOrMiss open_afresh(const FileRef& file, const ModuleId& wanted, const SymbolContext& context,
                        Need need) {
  OpenFile open(file, context);
  const Kind* const kind = kind_of_file(open);
  if (kind == nullptr) {
    return Miss{ModuleStatus::missing, "not a symbol file"};
  }
  return need == Need::binary && !kind->may_be_binary ? no_binary() : kind->open(open, wanted);
}

}  // namespace

SymbolContext make_symbol_context(const Options& options, ThreadBudget& budget, Scratch& scratch) {
  return {options, budget, scratch, std::make_shared<SymbolStore>(options)};
}

SearchResult open_symbol_file(const FileRef& file, const ModuleId& wanted,
                              const SymbolContext& context, Need need) {
  try {
    Miss miss;
    auto table = context.store->get(file, wanted, context.options.max_open_bytes, [&] {
      TableOrMiss opened = open_afresh(file, wanted, context, need);
      if (auto* const refusal = std::get_if<Miss>(&opened)) {
        miss = std::move(*refusal);
        return SymbolStore::Table();
      }
      return std::get<SymbolStore::Table>(std::move(opened));
    });
    if (!table) {
      return miss;
    }
    if (need == Need::binary && table->binary() == nullptr) {
      return no_binary();
    }
    const bool verified = compare_identity(wanted, table->info().id) == Identity::same;
    return Found{std::move(table), file.location, verified};
  } catch (const Error& error) {
    rethrow_if_fatal();
    return Miss{ModuleStatus::corrupt, error.what()};
  }
}

std::vector<ModuleId> identify_symbol_file(const FileRef& file, const SymbolContext& context) {
  try {
    OpenFile open(file, context);
    const Kind* const kind = kind_of_file(open);
    return kind != nullptr ? kind->identify(open) : std::vector<ModuleId>{};
  } catch (const Error&) {
    rethrow_if_fatal();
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
  const auto describe = [](const ModuleId& it) {
    const bool has_build_id =
        !it.code_id.empty() && debug_id_of_build_id(it.code_id) == it.debug_id;
    return it.debug_id + (has_build_id ? " (build id " + it.code_id + ")" : "");
  };
  return Miss{
      ModuleStatus::mismatch,
      fmt::format("has {}, wanted {}", found.debug_id.empty() ? "no id" : "id " + describe(found),
                  describe(wanted))};
}

}  // namespace symbolicate
