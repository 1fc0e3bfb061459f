#include "formats/profiles/gecko/rewriter.h"

#include <fmt/core.h>

#include <utility>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/gecko/side_tables.h"
#include "formats/profiles/gecko/table.h"
#include "formats/profiles/patches.h"

namespace symbolicate::gecko {
namespace {

/// The named location of an address; empty if it has no symbol.
std::string name_at(Address place, const ProfileSymbols& symbols,
                    const IndexedVector<LibraryIndex, Library>& libraries) {
  const Symbol* const symbol = place ? symbols[place.library()].find(place.value()) : nullptr;
  if (symbol == nullptr) {
    return {};
  }
  const Symbols& found = symbols[place.library()];
  return named_location(found.strings[found.frames_of(*symbol).back().function],
                        libraries[place.library()].id.name);
}

/// Adds `text` as the last element or member.
void append_to(json::Value container, std::string_view text, Patches& patches) {
  const std::string_view raw = container.raw();
  const bool is_empty = trim(raw.substr(1)).size() == 1;
  patches.insert(&raw.back(), fmt::format("{}{}", is_empty ? "" : ",", text));
}

/// One column of indices, as the text of each cell.
struct IndexColumn {
  struct Cell {
    std::string_view text;
    Index value = no_index;
  };

  IndexColumn(json::Value source, std::string_view name) : table(source, {name}) {
    Cell cell;
    table.read(
        [&](std::size_t, json::Cursor& cursor) {
          cell.text = cursor.skip();
          cell.value = json::Cursor(cell.text).index();
        },
        [&] { cells.push_back(std::exchange(cell, {})); });
  }

  /// Appends a copy of a row with another value in this column, and returns the copy's index.
  Index copy_row(Index row, Index value, Patches& patches) {
    if (rows.empty()) {
      rows = table.data().elements();
    }
    const std::string_view whole = rows[row].raw();
    const std::string_view cell = cells[row].text;
    append_to(table.data(),
              fmt::format("{}{}{}", std::string_view(whole.begin(), cell.begin()), value,
                          std::string_view(cell.end(), whole.end())),
              patches);
    return static_cast<Index>(cells.size() + copies++);
  }

  Table table;
  std::vector<Cell> cells;
  std::vector<json::Value> rows;
  std::size_t copies = 0;
};

class JsonRewriter final : public Rewriter {
 public:
  explicit JsonRewriter(JsonSource source) : source_(std::move(source)) {}

  void write(const ProfileSymbols& symbols, Sink& out) const override {
    const Layout& layout = source_.layout;
    Patches patches;
    for (std::size_t index = 0; index < layout.processes.size(); ++index) {
      for (const json::Value thread : layout.processes[index].threads) {
        if (thread["samples"].is_object()) {
          patch_tables(thread, {source_.maps[index], source_.names}, symbols, patches);
        }
      }
    }
    for (const auto& sites : source_.sites) {
      for (const AddressSite& site : sites) {
        if (const auto name = name_at(site.place, symbols, source_.libraries); !name.empty()) {
          patches.replace(site.text, json::quote(name));
        }
      }
    }
    mend_cut(patches);
    // Else the viewer asks Mozilla's server about the addresses that remain.
    const json::Value meta = layout.processes.front().meta;
    if (const std::string_view flag = meta["presymbolicated"].raw(); !flag.empty()) {
      patches.replace(flag, "true");
    } else if (meta.is_object()) {
      append_to(meta, R"("presymbolicated":true)", patches);
    }
    std::for_each(layout.nested.rbegin(), layout.nested.rend(), [&](const NestedText& nested) {
      std::string text;
      StringSink sink(text);
      patches.apply(nested.document->text(), sink);
      sink.finish();
      patches.replace(nested.string.raw(), json::quote(text));
    });
    patches.apply(layout.document->text(), out);
  }

 private:
  /// Names are appended, since an address's string may be a marker's too. A frame is named as a
  /// caller; where it has another name as a leaf, the samples that end in it get new rows.
  void patch_tables(json::Value thread, Locations locations, const ProfileSymbols& symbols,
                    Patches& patches) const {
    const json::Value string_table = thread["stringTable"];
    const std::vector<json::Value> strings = string_table.elements();
    IndexColumn frames(thread["frameTable"], "location");
    IndexColumn stacks(thread["stackTable"], "frame");
    StringTable added;
    const auto index_of = [&](std::string_view name) {
      return static_cast<Index>(strings.size()) + added.intern(name);
    };

    std::vector<Index> leaf_location(frames.cells.size(), no_index);
    for (std::size_t row = 0; row < frames.cells.size(); ++row) {
      const auto& cell = frames.cells[row];
      const bool is_lost = cell.value >= strings.size();
      const std::string location = is_lost ? "" : strings[cell.value].text();
      const auto location_as = [&](Role role) {
        const auto name = name_at(locations.locate(location, role), symbols, source_.libraries);
        return is_lost ? index_of(lost_string) : name.empty() ? cell.value : index_of(name);
      };
      const Index as_caller = location_as(Role::caller);
      const Index as_leaf = location_as(Role::leaf);
      if (as_caller != cell.value) {
        patches.replace(cell.text, std::to_string(as_caller));
      }
      leaf_location[row] = as_leaf == as_caller ? no_index : as_leaf;
    }

    std::vector<Index> leaf_frame(frames.cells.size(), no_index);
    std::vector<Index> leaf_stack(stacks.cells.size(), no_index);
    const IndexColumn samples(thread["samples"], "stack");
    for (const auto& [text, stack] : samples.cells) {
      const Index frame = stack == no_index ? no_index : stacks.cells[stack].value;
      if (frame == no_index || leaf_location[frame] == no_index) {
        continue;
      }
      if (leaf_frame[frame] == no_index) {
        leaf_frame[frame] = frames.copy_row(frame, leaf_location[frame], patches);
      }
      if (leaf_stack[stack] == no_index) {
        leaf_stack[stack] = stacks.copy_row(stack, leaf_frame[frame], patches);
      }
      patches.replace(text, std::to_string(leaf_stack[stack]));
    }

    std::string appended;
    for (const std::string_view name : added) {
      appended += (appended.empty() ? "" : ",") + json::quote(name);
    }
    if (!appended.empty()) {
      append_to(string_table, appended, patches);
    }
    if (const json::Value markers = thread["markers"]["data"]; markers && string_table.is_cut()) {
      patches.replace(markers.raw(), "[]");  // Their names may be among the lost strings.
    }
  }

  /// Removes what the reader could not use, and supplies what the viewer cannot do without.
  void mend_cut(Patches& patches) const {
    if (const json::Value meta = source_.layout.processes.front().meta;
        meta.is_object() && !source_.warnings.empty() && !meta[carried_warnings_key] &&
        source_.layout.document->cut_at()) {
      append_to(meta, fmt::format("\"{}\":{}", carried_warnings_key, source_.warnings), patches);
    }
    for (const json::Value dropped : source_.layout.dropped) {
      const char* start = dropped.raw().data();
      while (start[-1] != ',' && start[-1] != '[') {
        --start;
      }
      patches.replace({start[-1] == ',' ? start - 1 : start, dropped.raw().end()}, "");
    }
    for (const ProcessText& process : source_.layout.processes) {
      for (const auto& [key, since] : {std::pair{"pausedRanges", 8U}, {"processes", 5U}}) {
        if (process.object.is_cut() && source_.layout.version >= since && !process.object[key]) {
          append_to(process.object, fmt::format("\"{}\":[]", key), patches);
        }
      }
      for (const json::Value thread : process.threads) {
        const auto samples =
            thread.is_cut() ? thread["samples"].elements() : std::vector<json::Value>();
        if (!samples.empty() && samples.back().is_cut()) {
          const char* const start =
              samples.size() > 1 ? samples.end()[-2].raw().end() : samples.back().raw().begin();
          patches.replace({start, samples.back().raw().end()}, "");
        }
      }
    }
  }

  JsonSource source_;
};

class TextRewriter final : public Rewriter {
 public:
  TextRewriter(std::shared_ptr<const Buffer> text, std::vector<AddressSite> sites,
               IndexedVector<LibraryIndex, Library> libraries)
      : text_(std::move(text)), sites_(std::move(sites)), libraries_(std::move(libraries)) {}

  void write(const ProfileSymbols& symbols, Sink& out) const override {
    Patches patches;
    for (const AddressSite& site : sites_) {
      if (const auto name = name_at(site.place, symbols, libraries_); !name.empty()) {
        patches.replace(site.text, (site.text[0] == 's' ? "s-" : "c-") + printable(name));
      }
    }
    patches.apply(text_->view(), out);
  }

 private:
  std::shared_ptr<const Buffer> text_;
  std::vector<AddressSite> sites_;
  IndexedVector<LibraryIndex, Library> libraries_;
};

}  // namespace

std::shared_ptr<const Rewriter> json_rewriter(JsonSource source) {
  return std::make_shared<JsonRewriter>(std::move(source));
}

std::shared_ptr<const Rewriter> text_rewriter(std::shared_ptr<const Buffer> text,
                                              std::vector<AddressSite> sites,
                                              IndexedVector<LibraryIndex, Library> libraries) {
  return std::make_shared<TextRewriter>(std::move(text), std::move(sites), std::move(libraries));
}

}  // namespace symbolicate::gecko
