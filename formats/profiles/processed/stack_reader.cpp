#include <algorithm>

#include "base/text.h"
#include "formats/profiles/gecko/location.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/table_reader.h"
#include "formats/profiles/processed/versions.h"
#include "formats/profiles/processed/write/func_table.h"

namespace symbolicate::processed {
namespace {

std::uint32_t or_zero(Index number) { return number == no_index ? 0 : number; }

template <typename RowIndex>
RowIndex mapped(std::span<const RowIndex> map, Index row) {
  return row == no_index ? RowIndex() : map[row];
}

/// Turns the numbers of a `stringArray` into names.
struct SourceNames {
  const SourceStrings& strings;
  FunctionTable& functions;

  [[nodiscard]] std::string_view text(Index string) const {
    return strings[MarkerStringIndex(string)];
  }
  NameIndex operator()(Index string) const {
    return string == no_index ? NameIndex() : functions.names.intern(text(string));
  }
};

/// A row of `funcTable`, and the part of a frame that it decides.
struct SourceFunc {
  Function function;
  FrameRow frame;
};

/// The first versions have a script's URL in its function's name.
SourceFunc parse_func(std::string_view name, FunctionTable& functions) {
  const gecko::LibraryMap no_addresses;
  const gecko::GivenNames no_names;
  const FrameRow frame =
      gecko::Locations{no_addresses, no_names}.frame(name, gecko::Role::leaf, functions);
  return {functions[frame.function], frame};
}

std::vector<SourceFunc> read_funcs(json::Value owner, std::span<const LibraryIndex> libraries,
                                   const Surroundings& around, const SourceNames& name_of) {
  const Index string_count = name_of.strings.size();
  const TableReader resources(owner, "resourceTable", "type");
  const auto types = resources.indices("type");
  const auto resource_names = resources.indices("name", string_count);
  const auto resource_libraries = resources.indices("lib", libraries.size());

  const TableReader table(owner, "funcTable", "name");
  const auto names = table.required("name", string_count);
  const auto resource = table.flagged("resource", func_flag::resource, resources.size());
  const auto is_js = table.booleans("isJS", func_flag::is_js);
  const auto relevant_for_js = table.booleans("relevantForJS", func_flag::relevant_for_js);
  const auto files = table.indices("fileName", string_count);
  const auto sources = table.flagged("source", func_flag::source, around.source_files.size());
  const auto lines = table.flagged("lineNumber", func_flag::line);
  const auto columns = table.flagged("columnNumber", func_flag::column);
  const auto originals =
      table.flagged("originalLocation", func_flag::original_location, around.original_locations);
  const bool names_hold_urls = around.version == 0 && !table.has("fileName");

  std::vector<SourceFunc> funcs(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    auto& [function, frame] = funcs[row];
    if (names_hold_urls && is_js[row]) {
      funcs[row] = parse_func(name_of.text(names[row]), name_of.functions);
    } else {
      function.name = name_of(names[row]);
      const bool has_source = files[row] == no_index && sources[row] != no_index;
      frame.file = name_of(has_source ? around.source_files[sources[row]] : files[row]);
      frame.source = SourceIndex(sources[row]);
      frame.function_original_location = OriginalLocationIndex(originals[row]);
      frame.function_line = or_zero(lines[row]);
      frame.function_column = or_zero(columns[row]);
    }
    frame.relevant_for_js = relevant_for_js[row];
    // Before there was a column for it, this prefix marked the labels that belong among scripts.
    if (std::string_view name = name_of.functions.names[function.name];
        around.version < 17 && consume_prefix(name, "AutoEntryScript ")) {
      function.name = name_of.functions.names.intern(name);
      frame.relevant_for_js = true;
    }
    const Index from = resource[row];
    if (from != no_index && types[from] == static_cast<Index>(ResourceType::library)) {
      function.library = mapped(libraries, resource_libraries[from]);
      function.module_name = function.library ? NameIndex() : name_of(resource_names[from]);
      function.kind = FunctionKind::native;
    }
    if (is_js[row]) {
      function.kind = FunctionKind::javascript;
      function.script = frame.file;
    }
  }
  return funcs;
}

void read_symbols(json::Value owner, std::span<const LibraryIndex> libraries,
                  const SourceNames& name_of, StackTable& stacks) {
  const TableReader table(owner, "nativeSymbols", "libIndex");
  const auto library = table.required("libIndex", libraries.size());
  const auto names = table.required("name", name_of.strings.size());
  const auto addresses = table.integers("address", 0);
  const auto sizes = table.integers("functionSize", 0);
  for (Index row = 0; row < table.size(); ++row) {
    stacks.symbols.add({Address::relative(libraries[library[row]], addresses[row]),
                        name_of(names[row]), sizes[row]});
  }
}

/// A category that the profile does not list is left out, since it only colours the frame.
void set_category(FrameRow& frame, Index category, Index subcategory, const Surroundings& around) {
  if (category != no_index && !around.has_category_list) {
    frame.category = gecko::category_of_flags(category);
  } else if (around.meta.categories.has(CategoryIndex(category))) {
    frame.category = CategoryIndex(category);
    if (subcategory < around.meta.categories[frame.category].subcategories.size()) {
      frame.subcategory = subcategory;
    }
  }
}

void read_frames(json::Value owner, std::span<const LibraryIndex> libraries,
                 const Surroundings& around, const SourceNames& name_of, StackTable& stacks) {
  const std::vector<SourceFunc> funcs = read_funcs(owner, libraries, around, name_of);
  const TableReader table(owner, "frameTable", "func");
  const auto func = table.required("func", funcs.size());
  const auto addresses = table.integers("address", no_address);
  const auto own_libraries = table.flagged("lib", frame_flag::address, libraries.size());
  const auto depths = table.indices("inlineDepth");
  const auto is_inlined = table.booleans({}, frame_flag::inlined);
  const auto originals =
      table.flagged("originalLocation", frame_flag::original_location, around.original_locations);
  const bool has_flags = table.has("flags");
  const auto symbols =
      table.flagged("nativeSymbol", frame_flag::native_symbol, stacks.symbols.size());
  const auto lines = table.flagged("line", frame_flag::line);
  const auto columns = table.flagged("column", frame_flag::column);
  const auto categories = table.flagged("category", frame_flag::category);
  const auto subcategories = table.indices("subcategory");
  const auto windows = table.integers("innerWindowID", 0);
  const auto implementations = table.indices("implementation", name_of.strings.size());

  stacks.frames.reserve(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    auto [function, frame] = funcs[func[row]];
    if (own_libraries[row] != no_index) {
      function.library = libraries[own_libraries[row]];
      function.module_name = {};
    }
    if (function.library &&
        (has_flags ? own_libraries[row] != no_index : addresses[row] != no_address)) {
      frame.address = {function.library, around.libraries[function.library].address_space,
                       addresses[row]};
    }
    frame.inline_depth = is_inlined[row] ? 1 : or_zero(depths[row]);
    frame.original_location = OriginalLocationIndex(originals[row]);
    frame.symbol = NativeSymbolIndex(symbols[row]);
    frame.line = or_zero(lines[row]);
    frame.column = or_zero(columns[row]);
    frame.inner_window_id = windows[row];
    frame.implementation = name_of(implementations[row]);
    set_category(frame, categories[row], subcategories[row], around);
    const std::string_view name = name_of.functions.names[function.name];
    const bool is_placeholder = frame.address && name.starts_with("0x") && parse_hex(name);
    frame.function = is_placeholder ? FunctionIndex() : name_of.functions.add(function);
    stacks.frames.add(frame);
  }
}

void read_stacks(json::Value owner, StackTable& stacks) {
  const TableReader table(owner, "stackTable", "frame");
  const auto frames = table.required("frame", stacks.frames.size());
  const bool has_offsets = table.has("prefixOffset");
  const std::string_view column = has_offsets ? "prefixOffset" : "prefix";
  const auto prefixes = has_offsets ? table.required(column, no_index) : table.indices(column);
  if (!has_offsets && table.size() > 0 && TableReader(owner, "stackTable", column).size() == 0) {
    table.fail(column, 0, "is missing");
  }
  stacks.stacks.reserve(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    const Index cell = prefixes[row];
    if (has_offsets ? cell > row : cell != no_index && cell >= row) {
      table.fail(column, row, "does not refer to an earlier row");
    }
    const Index prefix = !has_offsets ? cell : (cell == 0 ? no_index : row - cell);
    stacks.stacks.add({StackIndex(prefix), FrameIndex(frames[row])});
  }
}

/// A flag tells only that a frame is inlined. How deeply follows from its caller.
void count_inline_depths(StackTable& table) {
  IndexedVector<FrameIndex, bool> is_counted(table.frames.size());
  for (const auto [prefix, frame] : table.stacks) {
    if (prefix && table.frames[frame].inline_depth > 0 && !is_counted[frame]) {
      table.frames[frame].inline_depth = table.frame_of(prefix).inline_depth + 1;
      is_counted[frame] = true;
    }
  }
}

}  // namespace

void read_sources(json::Value shared, Surroundings& around, Profile& profile) {
  const SourceStrings& strings = *around.shared_strings;
  const TableReader sources(shared, "sources", "filename");
  around.source_files = sources.indices("filename", strings.size());
  const auto ids = sources.texts(sources.has("uuid") ? "uuid" : "id");
  const auto lines = sources.integers("startLine", 1);
  const auto columns = sources.integers("startColumn", 1);
  const auto maps = sources.rows<MarkerStringIndex>("sourceMapURL", strings.size());
  const auto contents = sources.texts("content");
  for (Index row = 0; row < sources.size(); ++row) {
    const json::Value content(contents[row]);
    profile.sources.add({json::Value(ids[row]).text(),
                         std::string(strings[MarkerStringIndex(around.source_files[row])]),
                         static_cast<std::uint32_t>(lines[row]),
                         static_cast<std::uint32_t>(columns[row]), std::string(strings[maps[row]]),
                         content ? std::optional(content.text()) : std::nullopt});
  }
  const TableReader locations(shared, "sourceLocationTable", "source");
  const auto source = locations.required("source", sources.size());
  const auto line = locations.indices("line");
  const auto column = locations.indices("column");
  for (Index row = 0; row < locations.size(); ++row) {
    profile.original_locations.add(
        {SourceIndex(source[row]), or_zero(line[row]), or_zero(column[row])});
  }
  around.original_locations = locations.size();
}

void read_strings(json::Value array, SourceStrings& strings) {
  if (array) {
    std::string storage;
    json::Cursor cursor = array.cursor();
    cursor.array([&] { strings.append(cursor.null() ? "" : cursor.string(storage)); });
  }
}

StackTable read_stack_table(json::Value owner, std::span<const LibraryIndex> libraries,
                            const Surroundings& around, const SourceStrings& strings,
                            FunctionTable& functions) {
  StackTable table;
  read_symbols(owner, libraries, {strings, functions}, table);
  read_frames(owner, libraries, around, {strings, functions}, table);
  read_stacks(owner, table);
  if (around.version >= first_version_with_flags) {
    count_inline_depths(table);
  }
  return table;
}

void nudge_return_addresses(Thread& thread, StackTable& table) {
  StackTableBuilder fresh;
  IndexedVector<StackIndex, StackIndex> as_caller;
  const auto add = [&](const StackRow& row, bool is_caller) {
    FrameRow frame = table.frames[row.frame];
    if (const Address address = frame.address; is_caller && address) {
      frame.address = {address.library(), address.space(), nudge(address.value())};
    }
    return fresh.stack(row.prefix ? as_caller[row.prefix] : row.prefix, fresh.frame(frame));
  };
  // Only rows that are used as callers get that form, so no address is looked up in vain.
  IndexedVector<StackIndex, bool> is_called(table.stacks.size());
  std::vector<StackIndex> samples = std::exchange(thread.samples.stack, {});
  for_each_stack_reference(thread, [&](StackIndex stack) { is_called[stack] = true; });
  for (const StackRow& row : table.stacks) {
    if (row.prefix) {
      is_called[row.prefix] = true;
    }
  }
  for (const StackIndex row : table.stacks.indices()) {
    as_caller.push_back(is_called[row] ? add(table.stacks[row], true) : StackIndex());
  }
  for_each_stack_reference(thread, [&](StackIndex& stack) { stack = as_caller[stack]; });
  for (StackIndex& stack : samples) {
    stack = stack ? add(table.stacks[stack], false) : stack;
  }
  thread.samples.stack = std::move(samples);
  table.frames = std::move(fresh.table.frames);
  table.stacks = std::move(fresh.table.stacks);
}

}  // namespace symbolicate::processed
