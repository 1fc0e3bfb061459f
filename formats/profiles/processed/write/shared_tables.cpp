#include "formats/profiles/processed/write/shared_tables.h"

#include <algorithm>
#include <array>
#include <functional>
#include <tuple>

#include "base/json/emit.h"
#include "formats/profiles/processed/versions.h"

namespace symbolicate::processed {
namespace {

constexpr unsigned flag_if(bool is_set, unsigned flag) { return is_set ? flag : 0; }
constexpr Index zero_for_none(Index row) { return row == no_index ? 0 : row; }

/// Writes `"name":{"length":N,...}`, with each column as a slab.
template <typename Rows>
class SlabTable {
 public:
  SlabTable(std::string_view name, const Rows& rows, Slabs& slabs, json::Writer& out)
      : rows_(rows), slabs_(slabs), out_(out) {
    out.key(name).begin_object().key("length").integer(rows.size());
  }

  template <typename Number = std::int32_t, typename Cell>
  SlabTable& column(std::string_view name, Cell cell) {
    out_.key(name).raw(
        slabs_.add_numbers<Number>(rows_, [&](const auto& row) { return std::invoke(cell, row); }));
    return *this;
  }

  /// The viewer keeps 32 bits of an address. One that needs more is whole in the file, as text.
  template <typename Cell>
  SlabTable& addresses(Cell cell) {
    if (std::ranges::all_of(rows_, [&](const auto& row) { return cell(row) <= UINT32_MAX; })) {
      return column<std::uint32_t>("address", cell);
    }
    out_.key("address").array(rows_, [&](const auto& row) { out_.integer(cell(row)); });
    return *this;
  }

  void end() { out_.end_object(); }

 private:
  const Rows& rows_;
  Slabs& slabs_;
  json::Writer& out_;
};

/// The first bytes of a text, as numbers that sort like them.
std::array<std::uint64_t, 4> sort_key(std::string_view text) {
  std::array<std::uint64_t, 4> key{};
  text.copy(reinterpret_cast<char*>(key.data()), sizeof key);
  for (std::uint64_t& word : key) {
    word = __builtin_bswap64(word);
  }
  return key;
}

/// Names that are neighbours in the alphabet have much in common, and so pack a third smaller.
void add_names_in_order(const Profile& profile, StringArray& strings) {
  IndexedVector<FunctionIndex, bool> is_seen(profile.functions.size());
  std::vector<std::pair<decltype(sort_key("")), NameIndex>> names;
  for (const StackTable& table : profile.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      if (frame.function && !is_seen[frame.function]) {
        is_seen[frame.function] = true;
        const NameIndex name = profile.functions[frame.function].name;
        names.emplace_back(sort_key(profile.functions.names[name]), name);
      }
    }
  }
  std::ranges::sort(names);
  for (const auto& [key, name] : names) {
    strings.of(name);
  }
}

}  // namespace

bool SharedTables::SharedFrame::operator==(const SharedFrame& other) const {
  const auto cells = [](const FrameRow& it) {
    return std::tuple(it.address, it.line, it.column, it.category, it.subcategory,
                      it.inner_window_id, it.original_location, it.inline_depth);
  };
  return func == other.func && symbol == other.symbol && cells(*row) == cells(*other.row);
}

SharedTables::SharedTables(const Profile& profile)
    : strings(profile.functions), profile_(profile), funcs_(profile, strings, newest_version) {
  std::size_t stack_count = 0;
  std::size_t most_frames = 0;
  std::size_t most_symbols = 0;
  for (const StackTable& table : profile.stack_tables) {
    first_stacks_.add(static_cast<Index>(stack_count));
    stack_count += table.stacks.size();
    most_frames = std::max(most_frames, table.frames.size());
    most_symbols = std::max(most_symbols, table.symbols.size());
  }
  stacks_.reserve(stack_count);
  // Threads have much in common.
  frame_finder_.reserve(2 * most_frames);
  funcs_.reserve(2 * most_frames);
  symbols_.reserve_symbols(2 * most_symbols);
  add_names_in_order(profile, strings);
  for (const StackTable& table : profile.stack_tables) {
    add(table);
  }
}

void SharedTables::add(const StackTable& table) {
  IndexedVector<NativeSymbolIndex, Index> symbols(table.symbols.size(), no_index);
  IndexedVector<FrameIndex, Index> frames;
  frames.reserve(table.frames.size());
  for (const FrameRow& row : table.frames) {
    if (row.symbol && symbols[row.symbol] == no_index) {
      symbols[row.symbol] = symbols_.symbol(table.symbols[row.symbol]).row();
    }
    const SharedFrame frame{&row, funcs_.func_of(row), row.symbol ? symbols[row.symbol] : no_index};
    frames.add(intern_row(
        frames_, frame_finder_, frame,
        hash_of(frame.func, row.address.value(), row.line, row.column, row.inner_window_id)));
  }
  for (const StackIndex stack : table.stacks.indices()) {
    const auto [prefix, frame] = table.stacks[stack];
    stacks_.push_back({frames[frame], prefix ? stack.row() - prefix.row() : 0});
  }
}

/// Each process lists the sources that it ran, so one id can come many times.
Index SharedTables::source_of(SourceIndex script, Index file) {
  const ScriptSource* const known = script ? &profile_.sources[script] : nullptr;
  file = known != nullptr ? strings.of(known->file) : file;
  if (file == no_index) {
    return no_index;
  }
  const auto id_of = [](const ScriptSource* it) {
    return it != nullptr ? std::string_view(it->id) : "";
  };
  const auto fresh = static_cast<Index>(sources_.size());
  const Index row = source_finder_.find_or_add(hash_of(file), fresh, [&](Index other) {
    return sources_[other].file == file && id_of(sources_[other].script) == id_of(known);
  });
  if (row == fresh) {
    sources_.push_back({known, file});
  }
  return row;
}

Index SharedTables::location_of(OriginalLocationIndex location) {
  if (location && locations_.find(location) == nullptr) {
    const auto row = static_cast<Index>(locations_.entries().size());
    locations_[location] = row;
  }
  return location ? locations_[location] : 0;
}

void SharedTables::write_frames(Slabs& slabs, json::Writer& out) {
  const bool has_many_subcategories =
      std::ranges::any_of(profile_.meta.categories,
                          [](const Category& it) { return it.subcategories.size() > UINT8_MAX; });
  const auto subcategory = [](const SharedFrame& it) { return zero_for_none(it.row->subcategory); };
  SlabTable frames("frameTable", frames_, slabs, out);
  frames
      .column<std::uint8_t>("flags",
                            [](const SharedFrame& it) {
                              const FrameRow& row = *it.row;
                              return flag_if(row.inline_depth > 0, frame_flag::inlined) |
                                     flag_if(!!row.address, frame_flag::address) |
                                     flag_if(!!row.category, frame_flag::category) |
                                     flag_if(!!row.symbol, frame_flag::native_symbol) |
                                     flag_if(row.line != 0, frame_flag::line) |
                                     flag_if(row.column != 0, frame_flag::column) |
                                     flag_if(!!row.original_location,
                                             frame_flag::original_location);
                            })
      .addresses(
          [](const SharedFrame& it) { return it.row->address ? it.row->address.value() : 0; })
      .column("lib",
              [](const SharedFrame& it) { return zero_for_none(it.row->address.library().row()); })
      .column("func", &SharedFrame::func)
      .column("nativeSymbol", [](const SharedFrame& it) { return zero_for_none(it.symbol); })
      .column("line", [](const SharedFrame& it) { return it.row->line; })
      .column("column", [](const SharedFrame& it) { return it.row->column; })
      .column("originalLocation",
              [&](const SharedFrame& it) { return location_of(it.row->original_location); })
      .column<double>("innerWindowID",
                      [](const SharedFrame& it) { return it.row->inner_window_id; })
      .column<std::uint8_t>(
          "category", [](const SharedFrame& it) { return zero_for_none(it.row->category.row()); });
  has_many_subcategories ? frames.column<std::uint16_t>("subcategory", subcategory).end()
                         : frames.column<std::uint8_t>("subcategory", subcategory).end();

  SlabTable("nativeSymbols", symbols_.table.symbols, slabs, out)
      .column("libIndex", [](const NativeSymbol& it) { return it.start.library().row(); })
      .addresses([](const NativeSymbol& it) { return it.start.value(); })
      .column("name", [&](const NativeSymbol& it) { return strings.of(it.name); })
      .column("functionSize",
              [](const NativeSymbol& it) {
                return it.size == 0 || it.size > INT32_MAX ? no_index : it.size;
              })
      .end();
}

void SharedTables::write_funcs(Slabs& slabs, json::Writer& out) {
  SlabTable("funcTable", funcs_.funcs, slabs, out)
      .column<std::uint8_t>("flags",
                            [](const Func& it) {
                              return flag_if(it.is_js, func_flag::is_js) |
                                     flag_if(it.relevant_for_js, func_flag::relevant_for_js) |
                                     flag_if(it.resource != no_index, func_flag::resource) |
                                     flag_if(it.source || it.file != no_index, func_flag::source) |
                                     flag_if(it.line != 0, func_flag::line) |
                                     flag_if(it.column != 0, func_flag::column) |
                                     flag_if(!!it.original_location, func_flag::original_location);
                            })
      .column("name", &Func::name)
      .column("resource", [](const Func& it) { return zero_for_none(it.resource); })
      .column("source",
              [&](const Func& it) { return zero_for_none(source_of(it.source, it.file)); })
      .column("lineNumber", &Func::line)
      .column("columnNumber", &Func::column)
      .column("originalLocation", [&](const Func& it) { return location_of(it.original_location); })
      .end();

  const auto& resources = funcs_.resources;
  const auto index_or_null = [&](Index row) { row == no_index ? out.null() : out.integer(row); };
  out.key("resourceTable").begin_object().key("length").integer(resources.size());
  out.key("type").array(resources,
                        [&](const Resource& it) { out.integer(static_cast<unsigned>(it.type)); });
  out.key("name").array(resources, [&](const Resource& it) { out.integer(it.name); });
  out.key("host").array(resources, [&](const Resource& it) { index_or_null(it.host); });
  // A member of our own: a function that has no address would else lose its library.
  out.key("lib").array(resources, [&](const Resource& it) { index_or_null(it.library); });
  out.end_object();
}

void SharedTables::write_sources(json::Writer& out) {
  const auto locations = [&](std::string_view column, auto cell) {
    out.key(column).array(locations_.entries(), [&](const auto& entry) {
      out.integer(cell(profile_.original_locations[entry.first]));
    });
  };
  out.key("sourceLocationTable").begin_object().key("length").integer(locations_.entries().size());
  locations("source", [&](const OriginalLocation& it) { return source_of(it.source, no_index); });
  locations("line", [](const OriginalLocation& it) { return it.line; });
  locations("column", [](const OriginalLocation& it) { return it.column; });
  out.end_object();

  const ScriptSource unknown;
  const auto scripts = [&](std::string_view column, auto write_cell) {
    out.key(column).array(sources_, [&](const SharedSource& it) {
      write_cell(it.script != nullptr ? *it.script : unknown);
    });
  };
  out.key("sources").begin_object().key("length").integer(sources_.size());
  out.key("filename").array(sources_, [&](const SharedSource& it) { out.integer(it.file); });
  scripts("id", [&](const ScriptSource& it) { out.string_or_null(it.id); });
  scripts("startLine", [&](const ScriptSource& it) { out.integer(it.start_line); });
  scripts("startColumn", [&](const ScriptSource& it) { out.integer(it.start_column); });
  scripts("content",
          [&](const ScriptSource& it) { it.content ? out.string(*it.content) : out.null(); });
  scripts("sourceMapURL", [&](const ScriptSource& it) {
    it.source_map_url.empty() ? out.null() : out.integer(strings.of(it.source_map_url));
  });
  out.end_object();
}

std::string SharedTables::write(Slabs& slabs) {
  json::Writer out;
  out.begin_object();
  SlabTable("stackTable", stacks_, slabs, out)
      .column("frame", &SharedStack::frame)
      .column("prefixOffset", &SharedStack::prefix_offset)
      .end();
  write_frames(slabs, out);
  write_funcs(slabs, out);
  write_sources(out);
  out.key("stringArray").raw(slabs.add_json([&](Sink& sink) { strings.write(sink); }));
  return std::string(out.end_object().text());
}

}  // namespace symbolicate::processed
