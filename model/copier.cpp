#include "model/copier.h"

#include <algorithm>

namespace symbolicate {
namespace {

// Each `renumber` lists the references of one kind of row to what the whole profile shares.

template <typename Map>
void renumber(Address& address, Map& map) {
  address = {map(address.library()), address.space(), address.value()};
}

template <typename Map>
void renumber(Function& function, Map& map) {
  function.name = map(function.name);
  function.library = map(function.library);
  function.module_name = map(function.module_name);
  function.script = map(function.script);
}

template <typename Map>
void renumber(NativeSymbol& symbol, Map& map) {
  renumber(symbol.start, map);
  symbol.name = map(symbol.name);
}

template <typename Map>
void renumber(FrameRow& frame, Map& map) {
  renumber(frame.address, map);
  frame.function = map(frame.function);
  frame.file = map(frame.file);
  frame.implementation = map(frame.implementation);
  frame.subcategory = map.subcategory(frame.category, frame.subcategory);
  frame.category = map(frame.category);
  frame.inner_window_id = map.window(frame.inner_window_id);
  frame.source = map(frame.source);
  frame.original_location = map(frame.original_location);
  frame.function_original_location = map(frame.function_original_location);
}

/// The place of a row's copy, which `copy` makes the first time.
template <typename RowIndex, typename Copy>
RowIndex copy_once(SparseMap<RowIndex, RowIndex>& places, RowIndex row, const Copy& copy) {
  if (!row) {
    return row;
  }
  if (const RowIndex* const known = places.find(row)) {
    return *known;
  }
  const RowIndex place = copy();
  return places[row] = place;
}

/// The position of the first of `items` that is `same` as `item`, which is added if there is none.
template <typename Item, typename Same>
Index place_of(const Item& item, std::vector<Item>& items, Same same) {
  const auto index = static_cast<Index>(std::ranges::find_if(items, same) - items.begin());
  if (index == items.size()) {
    items.push_back(item);
  }
  return index;
}

/// Renumbers names and functions, and leaves all else.
struct AdoptedFunctions {
  IndexedVector<NameIndex, NameIndex> names;
  IndexedVector<FunctionIndex, FunctionIndex> functions;

  NameIndex operator()(NameIndex name) const { return name ? names[name] : name; }
  FunctionIndex operator()(FunctionIndex it) const { return it ? functions[it] : it; }
  template <typename Other>
  Other operator()(Other row) const {
    return row;
  }
  static std::uint64_t window(std::uint64_t id) { return id; }
  static Index subcategory(CategoryIndex /*category*/, Index subcategory) { return subcategory; }
};

}  // namespace

Renumbering::Renumbering(const Profile& from, CopyTarget& to,
                         std::map<std::uint64_t, std::uint64_t> windows)
    : from_(from), to_(to), windows_(std::move(windows)) {
  auto& categories = to.profile.meta.categories;
  for (const Category& category : from.meta.categories) {
    CategoryPlace place{CategoryIndex(place_of(
        category, categories, [&](const Category& it) { return it.name == category.name; }))};
    for (const std::string& name : category.subcategories) {
      place.subcategories.push_back(place_of(name, categories[place.category].subcategories,
                                             [&](const std::string& it) { return it == name; }));
    }
    categories_.add(std::move(place));
  }
}

NameIndex Renumbering::operator()(NameIndex name) {
  return copy_once(names_, name,
                   [&] { return to_.profile.functions.names.intern(from_.functions.names[name]); });
}

FunctionIndex Renumbering::operator()(FunctionIndex function) {
  return copy_once(functions_, function, [&] {
    Function row = from_.functions[function];
    renumber(row, *this);
    return to_.profile.functions.add(row);
  });
}

LibraryIndex Renumbering::operator()(LibraryIndex library) {
  return copy_once(libraries_, library,
                   [&] { return to_.libraries.add(from_.libraries[library]); });
}

MetricIndex Renumbering::operator()(MetricIndex metric) {
  return add_metric(to_.profile, from_.metrics[metric]);
}

LabelSetIndex Renumbering::operator()(LabelSetIndex labels) {
  return copy_once(label_sets_, labels, [&] {
    LabelSetIndex& place = to_.label_sets[from_.label_sets[labels]];
    return place = place ? place : to_.profile.label_sets.add(from_.label_sets[labels]);
  });
}

SourceIndex Renumbering::operator()(SourceIndex source) {
  return copy_once(sources_, source,
                   [&] { return to_.profile.sources.add(from_.sources[source]); });
}

OriginalLocationIndex Renumbering::operator()(OriginalLocationIndex location) {
  return copy_once(original_locations_, location, [&] {
    OriginalLocation row = from_.original_locations[location];
    row.source = (*this)(row.source);
    return to_.profile.original_locations.add(row);
  });
}

std::uint64_t Renumbering::window(std::uint64_t id) const {
  const auto changed = windows_.find(id);
  return changed == windows_.end() ? id : changed->second;
}

CategoryIndex Renumbering::operator()(CategoryIndex category) const {
  return category ? categories_[category].category : category;
}

Index Renumbering::subcategory(CategoryIndex category, Index subcategory) const {
  return category && subcategory < categories_[category].subcategories.size()
             ? categories_[category].subcategories[subcategory]
             : no_index;
}

StackIndex StackCopier::operator()(StackIndex stack) {
  for (; stack && stacks_.find(stack) == nullptr; stack = from_.stacks[stack].prefix) {
    uncopied_.push_back(stack);
  }
  StackIndex place = stack ? *stacks_.find(stack) : stack;
  for (; !uncopied_.empty(); uncopied_.pop_back()) {
    const FrameIndex frame = copy(from_.stacks[uncopied_.back()].frame);
    place =
        mode_ == Stacks::intern ? to_.stack(place, frame) : to_.table.stacks.add({place, frame});
    stacks_[uncopied_.back()] = place;
  }
  return place;
}

FrameIndex StackCopier::copy(FrameIndex frame) {
  return copy_once(frames_, frame, [&] {
    FrameRow row = from_.frames[frame];
    if (renumbering_ != nullptr) {
      renumber(row, *renumbering_);
    }
    row.symbol = copy(row.symbol);
    return to_.frame(row);
  });
}

NativeSymbolIndex StackCopier::copy(NativeSymbolIndex symbol) {
  return copy_once(symbols_, symbol, [&] {
    NativeSymbol row = from_.symbols[symbol];
    if (renumbering_ != nullptr) {
      renumber(row, *renumbering_);
    }
    return to_.symbol(row);
  });
}

void StackCopier::clear() {
  stacks_.clear();
  frames_.clear();
  symbols_.clear();
}

void adopt_functions(const FunctionTable& own, StackTable& table, FunctionTable& shared) {
  AdoptedFunctions places;
  for (const std::string_view name : own.names) {
    places.names.add(shared.names.intern(name));
  }
  for (std::size_t row = 0; row < own.size(); ++row) {
    Function function = own[FunctionIndex(row)];
    renumber(function, places);
    places.functions.add(shared.add(function));
  }
  for (FrameRow& frame : table.frames) {
    renumber(frame, places);
  }
  for (NativeSymbol& symbol : table.symbols) {
    renumber(symbol, places);
  }
}

void drop_unused_stacks(Profile& profile, StackTableIndex table) {
  StackTableBuilder used;
  StackCopier copy(profile.stack_tables[table], used);
  for (Thread& thread : profile.threads) {
    if (thread.stack_table == table) {
      for_each_stack_reference(thread, [&](StackIndex& stack) { stack = copy(stack); });
    }
  }
  profile.stack_tables[table] = std::move(used.table);
}

}  // namespace symbolicate
