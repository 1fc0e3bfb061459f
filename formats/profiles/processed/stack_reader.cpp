#include <algorithm>

#include "base/text.h"
#include "formats/profiles/gecko/location.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/func_table.h"
#include "formats/profiles/processed/table_reader.h"
#include "model/builder.h"

namespace symbolicate::processed {
namespace {

std::uint32_t or_zero(Index number) { return number == no_index ? 0 : number; }

Index mapped(std::span<const Index> map, Index row) {
  return row == no_index ? no_index : map[row];
}

/// Each function, as the part of a frame that it decides.
std::vector<FrameRow> read_funcs(json::Value owner, std::span<const Index> libraries,
                                 const Surroundings& around, const StringMap& strings) {
  const TableReader resources(owner, "resourceTable", "type");
  const auto types = resources.indices("type");
  const auto resource_names = resources.indices("name", strings.from.size());
  const auto resource_libraries = resources.indices("lib", libraries.size());

  const TableReader table(owner, "funcTable", "name");
  const auto names = table.required("name", strings.from.size());
  const auto resource = table.indices("resource", resources.size());
  const auto is_js = table.flags("isJS");
  const auto relevant_for_js = table.flags("relevantForJS");
  const auto files = table.indices("fileName", strings.from.size());
  const auto sources = table.indices("source", around.source_files.size());
  const auto lines = table.indices("lineNumber");
  const auto columns = table.indices("columnNumber");
  const bool names_hold_urls = around.version == 0 && !table.has("fileName");
  const gecko::AddressMap no_addresses;
  const gecko::NameTable no_names;

  std::vector<FrameRow> funcs(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    FrameRow& func = funcs[row];
    if (names_hold_urls && is_js[row]) {
      func = gecko::Locations{no_addresses, no_names}.frame(strings.from[names[row]],
                                                            gecko::Role::leaf, strings.to);
    } else {
      func.name = strings(names[row]);
      func.file =
          strings(files[row] != no_index ? files[row] : mapped(around.source_files, sources[row]));
      func.function_line = or_zero(lines[row]);
      func.function_column = or_zero(columns[row]);
    }
    func.relevant_for_js = relevant_for_js[row];
    // Before there was a column for it, this prefix marked the labels that belong among scripts.
    if (std::string_view name = strings.to[func.name];
        around.version < 17 && consume_prefix(name, "AutoEntryScript ")) {
      func.name = strings.to.intern(name);
      func.relevant_for_js = true;
    }
    const Index from = resource[row];
    if (from != no_index && types[from] == static_cast<Index>(ResourceType::library)) {
      func.library = mapped(libraries, resource_libraries[from]);
      func.module_name = func.library == no_index ? strings(resource_names[from]) : no_index;
      func.kind = FrameKind::native;
    }
    func.kind = is_js[row] ? FrameKind::javascript : func.kind;
  }
  return funcs;
}

void read_symbols(json::Value owner, std::span<const Index> libraries, const StringMap& strings,
                  Thread& thread) {
  const TableReader table(owner, "nativeSymbols", "libIndex");
  const auto library = table.required("libIndex", libraries.size());
  const auto names = table.required("name", strings.from.size());
  const auto addresses = table.integers("address", 0);
  const auto sizes = table.integers("functionSize", 0);
  for (Index row = 0; row < table.size(); ++row) {
    thread.symbols.push_back(
        {libraries[library[row]], strings(names[row]), addresses[row], sizes[row]});
  }
}

/// A category that the profile does not list is left out, since it only colours the frame.
void set_category(FrameRow& frame, Index category, Index subcategory, const Surroundings& around) {
  if (category != no_index && !around.has_category_list) {
    frame.category = gecko::category_of_flags(category);
  } else if (category < around.meta.categories.size()) {
    frame.category = category;
    if (subcategory < around.meta.categories[category].subcategories.size()) {
      frame.subcategory = subcategory;
    }
  }
}

void read_frames(json::Value owner, std::span<const Index> libraries, const Surroundings& around,
                 const StringMap& strings, Thread& thread) {
  const std::vector<FrameRow> funcs = read_funcs(owner, libraries, around, strings);
  const TableReader table(owner, "frameTable", "func");
  const auto func = table.required("func", funcs.size());
  const auto addresses = table.integers("address", no_address);
  const auto own_libraries = table.indices("lib", libraries.size());
  const auto depths = table.indices("inlineDepth");
  const auto symbols = table.indices("nativeSymbol", thread.symbols.size());
  const auto lines = table.indices("line");
  const auto columns = table.indices("column");
  const auto categories = table.indices("category");
  const auto subcategories = table.indices("subcategory");
  const auto windows = table.integers("innerWindowID", 0);
  const auto implementations = table.indices("implementation", strings.from.size());

  thread.frames.reserve(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    FrameRow frame = funcs[func[row]];
    if (own_libraries[row] != no_index) {
      frame.library = libraries[own_libraries[row]];
      frame.module_name = no_index;
    }
    frame.address = addresses[row];
    frame.inline_depth = or_zero(depths[row]);
    frame.symbol = symbols[row];
    frame.line = or_zero(lines[row]);
    frame.column = or_zero(columns[row]);
    frame.inner_window_id = windows[row];
    frame.implementation = strings(implementations[row]);
    set_category(frame, categories[row], subcategories[row], around);
    if (const auto name = strings.to[frame.name];
        frame.has_address() && name.starts_with("0x") && parse_hex(name)) {
      frame.name = no_index;  // Only a placeholder.
    }
    thread.frames.push_back(frame);
  }
}

void read_stacks(json::Value owner, Thread& thread) {
  const TableReader table(owner, "stackTable", "frame");
  const auto frames = table.required("frame", thread.frames.size());
  const bool has_offsets = table.has("prefixOffset");
  const std::string_view column = has_offsets ? "prefixOffset" : "prefix";
  const auto prefixes = has_offsets ? table.required(column, no_index) : table.indices(column);
  if (!has_offsets && table.size() > 0 && TableReader(owner, "stackTable", column).size() == 0) {
    table.fail(column, 0, "is missing");
  }
  thread.stacks.reserve(table.size());
  for (Index row = 0; row < table.size(); ++row) {
    const Index cell = prefixes[row];
    if (has_offsets ? cell > row : cell != no_index && cell >= row) {
      table.fail(column, row, "does not refer to an earlier row");
    }
    thread.stacks.push_back({!has_offsets ? cell : cell == 0 ? no_index : row - cell, frames[row]});
  }
}

}  // namespace

void read_strings(json::Value array, StringTable& strings) {
  if (array) {
    std::string storage;
    json::Cursor cursor = array.cursor();
    cursor.array([&] { strings.append(cursor.null() ? "" : cursor.string(storage)); });
  }
}

void read_stack_tables(json::Value owner, std::span<const Index> libraries,
                       const Surroundings& around, const StringMap& strings, Thread& thread) {
  read_symbols(owner, libraries, strings, thread);
  read_frames(owner, libraries, around, strings, thread);
  read_stacks(owner, thread);
}

void nudge_return_addresses(Thread& thread) {
  ThreadBuilder fresh;
  std::vector<Index> as_caller;
  const auto add = [&](const StackRow& row, bool is_caller) {
    FrameRow frame = thread.frames[row.frame];
    frame.address = is_caller && frame.has_address() ? nudge(frame.address) : frame.address;
    return fresh.stack(mapped(as_caller, row.prefix), fresh.frame(frame));
  };
  // Only rows that are used as callers get that form, so no address is looked up in vain.
  std::vector<bool> is_called(thread.stacks.size());
  std::vector<Index> samples = std::exchange(thread.samples.stack, {});
  for_each_stack_reference(thread, [&](Index stack) { is_called[stack] = true; });
  for (const StackRow& row : thread.stacks) {
    if (row.prefix != no_index) {
      is_called[row.prefix] = true;
    }
  }
  for (Index row = 0; row < thread.stacks.size(); ++row) {
    as_caller.push_back(is_called[row] ? add(thread.stacks[row], true) : no_index);
  }
  for_each_stack_reference(thread, [&](Index& stack) { stack = as_caller[stack]; });
  for (Index& stack : samples) {
    stack = stack == no_index ? no_index : add(thread.stacks[stack], false);
  }
  thread.samples.stack = std::move(samples);
  thread.frames = std::move(fresh.thread.frames);
  thread.stacks = std::move(fresh.thread.stacks);
}

}  // namespace symbolicate::processed
