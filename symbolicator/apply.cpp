#include "symbolicator/apply.h"

namespace symbolicate {
namespace {

/// The functions and files of one library's symbols, as the profile numbers them.
struct LibraryNames {
  std::vector<FunctionIndex> functions;  ///< By the symbols' strings, as is the next.
  std::vector<NameIndex> files;
};
using ProfileNames = IndexedVector<LibraryIndex, LibraryNames>;

ProfileNames add_names(const ProfileSymbols& symbols, FunctionTable& functions) {
  ProfileNames names(symbols.size());
  std::size_t count = 0;
  for (const Symbols& own : symbols) {
    count += own.strings.size();
  }
  functions.reserve_more(count);
  for (const LibraryIndex library : symbols.indices()) {
    const StringTable& strings = symbols[library].strings;
    StringImporter name_of = functions.names.importer_from(strings);
    LibraryNames& own = names[library];
    own.functions.resize(strings.size());
    own.files.resize(strings.size());
    for (const SymbolFrame& frame : symbols[library].frames) {
      if (!own.functions[frame.function]) {
        own.functions[frame.function] = functions.add({.name = NameIndex(name_of(frame.function)),
                                                       .library = library,
                                                       .kind = FunctionKind::native});
      }
      if (frame.file != no_index) {
        own.files[frame.file] = NameIndex(name_of(frame.file));
      }
    }
  }
  return names;
}

/// Rebuilds the frames and their native symbols. Old frame i becomes the rows from `result[i]` to
/// `result[i + 1]`, outermost first: none for an old inline frame whose address has new symbols.
std::vector<Index> expand_frames(const ProfileSymbols& symbols, const ProfileNames& names,
                                 const FunctionTable& functions, StackTable& table) {
  StackTableBuilder fresh;
  auto& frames = fresh.table.frames;
  frames.reserve(table.frames.size() * 3 / 2);
  fresh.reserve_symbols(table.frames.size() / 2);
  std::vector<Index> starts{0};
  starts.reserve(table.frames.size() + 1);

  for (FrameRow frame : table.frames) {
    const LibraryIndex library = frame.address.library();
    const auto address = frame.address.as_relative();
    const Symbol* const symbol = address ? symbols[library].find(*address) : nullptr;
    if (symbol == nullptr) {
      frame.symbol = frame.symbol ? fresh.symbol(table.symbols[frame.symbol]) : frame.symbol;
      frames.push_back(frame);
    } else if (frame.inline_depth == 0) {
      const auto levels = symbols[library].frames_of(*symbol);
      const LibraryNames& own = names[library];
      frame.symbol = fresh.symbol({Address::relative(library, symbol->function_start),
                                   functions[own.functions[levels.back().function]].name,
                                   symbol->function_size});
      frame.column = frame.function_line = frame.function_column = 0;
      for (auto level = levels.rbegin(); level != levels.rend(); ++level, ++frame.inline_depth) {
        frame.function = own.functions[level->function];
        frame.file = level->file == no_index ? NameIndex() : own.files[level->file];
        frame.line = level->line;
        frames.push_back(frame);
      }
    }
    starts.push_back(static_cast<Index>(frames.size()));
  }
  table.frames = std::move(frames);
  table.symbols = std::move(fresh.table.symbols);
  return starts;
}

/// Gives each of the frames that `starts` lists a stack row. Returns where each old stack ends.
IndexedVector<StackIndex, StackIndex> expand_stacks(const std::vector<Index>& starts,
                                                    StackTable& table) {
  std::size_t count = 0;
  for (const StackRow& row : table.stacks) {
    count += starts[row.frame.row() + 1] - starts[row.frame.row()];
  }
  IndexedVector<StackIndex, StackRow> stacks;
  stacks.reserve(count);
  IndexedVector<StackIndex, StackIndex> innermost;
  innermost.reserve(table.stacks.size());
  for (const StackRow& row : table.stacks) {
    StackIndex prefix = row.prefix ? innermost[row.prefix] : row.prefix;
    for (Index frame = starts[row.frame.row()]; frame < starts[row.frame.row() + 1]; ++frame) {
      prefix = stacks.add({prefix, FrameIndex(frame)});
    }
    innermost.push_back(prefix);
  }
  table.stacks = std::move(stacks);
  return innermost;
}

}  // namespace

void apply_symbols(const ProfileSymbols& symbols, Profile& profile, ThreadBudget& budget) {
  const ProfileNames names = add_names(symbols, profile.functions);
  const auto users = threads_by_stack_table(profile);
  budget.for_each(users.size(), [&](std::size_t row) {
    const StackTableIndex index(row);
    StackTable& table = profile.stack_tables[index];
    const auto innermost =
        expand_stacks(expand_frames(symbols, names, profile.functions, table), table);
    for (const ThreadIndex thread : users[index]) {
      for_each_stack_reference(profile.threads[thread],
                               [&](StackIndex& stack) { stack = innermost[stack]; });
    }
  });
}

}  // namespace symbolicate
