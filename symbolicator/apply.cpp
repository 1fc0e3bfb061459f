#include "symbolicator/apply.h"

namespace symbolicate {
namespace {

/// Copies the strings of the answers to a thread, each once.
class StringCopier {
 public:
  StringCopier(const ProfileSymbols& symbols, StringTable& strings)
      : symbols_(symbols), strings_(strings), copies_(symbols.size()) {}

  Index operator()(Index library, Index string) {
    if (string == no_index) {
      return no_index;
    }
    const StringTable& source = symbols_[library].strings;
    std::vector<Index>& copies = copies_[library];
    copies.resize(source.size(), no_index);
    if (copies[string] == no_index) {
      copies[string] = strings_.intern(source[string]);
    }
    return copies[string];
  }

 private:
  const ProfileSymbols& symbols_;
  StringTable& strings_;
  std::vector<std::vector<Index>> copies_;
};

/// Rebuilds the frames and their native symbols. Old frame i becomes the rows from `result[i]` to
/// `result[i + 1]`, outermost first: none for an old inline frame whose address has new symbols.
std::vector<Index> expand_frames(const ProfileSymbols& symbols, Thread& thread) {
  std::vector<FrameRow> frames;
  frames.reserve(thread.frames.size() * 3 / 2);
  std::vector<NativeSymbol> natives;
  RowFinder native_finder;
  const auto add_native = [&](const NativeSymbol& native) {
    return intern_row(natives, native_finder, native, hash_of(native.library, native.address));
  };
  StringCopier copy(symbols, thread.strings);
  std::vector<Index> starts{0};
  starts.reserve(thread.frames.size() + 1);

  for (FrameRow frame : thread.frames) {
    const Index library = frame.library;
    const Symbol* const symbol =
        frame.has_address() ? symbols[library].find(frame.address) : nullptr;
    if (symbol == nullptr) {
      frame.symbol = frame.symbol == no_index ? no_index : add_native(thread.symbols[frame.symbol]);
      frames.push_back(frame);
    } else if (frame.inline_depth == 0) {
      const auto levels = symbols[library].frames_of(*symbol);
      frame.symbol = add_native({library, copy(library, levels.back().function),
                                 symbol->function_start, symbol->function_size});
      frame.column = frame.function_line = frame.function_column = 0;
      for (auto level = levels.rbegin(); level != levels.rend(); ++level, ++frame.inline_depth) {
        frame.name = copy(library, level->function);
        frame.file = copy(library, level->file);
        frame.line = level->line;
        frames.push_back(frame);
      }
    }
    starts.push_back(static_cast<Index>(frames.size()));
  }
  thread.frames = std::move(frames);
  thread.symbols = std::move(natives);
  return starts;
}

}  // namespace

void apply_symbols(const ProfileSymbols& symbols, Thread& thread) {
  const std::vector<Index> starts = expand_frames(symbols, thread);
  std::size_t count = 0;
  for (const StackRow& row : thread.stacks) {
    count += starts[row.frame + 1] - starts[row.frame];
  }
  std::vector<StackRow> stacks;
  stacks.reserve(count);
  std::vector<Index> innermost;
  innermost.reserve(thread.stacks.size());
  for (const StackRow& row : thread.stacks) {
    Index prefix = row.prefix == no_index ? no_index : innermost[row.prefix];
    for (Index frame = starts[row.frame]; frame < starts[row.frame + 1]; ++frame) {
      stacks.push_back({prefix, frame});
      prefix = static_cast<Index>(stacks.size() - 1);
    }
    innermost.push_back(prefix);
  }
  thread.stacks = std::move(stacks);
  for_each_stack_reference(thread, [&](Index& stack) { stack = innermost[stack]; });
}

}  // namespace symbolicate
