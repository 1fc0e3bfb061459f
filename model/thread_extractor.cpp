#include "model/thread_extractor.h"

#include <algorithm>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

// Many threads that name one deep stack would make a small file take any amount of memory.
constexpr std::uint64_t free_rows = std::uint64_t{1} << 23;
constexpr std::uint64_t rows_per_source_row = 32;

template <typename Row>
Index append(std::vector<Row>& rows, const Row& row) {
  rows.push_back(row);
  return static_cast<Index>(rows.size() - 1);
}

}  // namespace

template <typename Copy>
Index ThreadExtractor::Copies::get(Index row, const Copy& copy) {
  if (row == no_index) {
    return no_index;
  }
  if (of[row] == no_index) {
    of[row] = copy();
    made.push_back(row);
  }
  return of[row];
}

void ThreadExtractor::Copies::clear() {
  for (const Index row : made) {
    of[row] = no_index;
  }
  made.clear();
}

ThreadExtractor::ThreadExtractor(const Thread& shared)
    : shared_(shared),
      stacks_(shared.stacks.size()),
      frames_(shared.frames.size()),
      symbols_(shared.symbols.size()),
      strings_(shared.strings.size()),
      rows_left_(free_rows + rows_per_source_row * shared.stacks.size()) {}

void ThreadExtractor::extract(Thread& thread) {
  rows_left_ += rows_per_source_row * (thread.samples.size() + thread.causes.size());
  for_each_stack_reference(thread, [&](Index& stack) { stack = copy_stack(stack, thread); });
  if (thread.stacks.size() > rows_left_) {
    throw Error("too many threads share its stacks: apart, they are over 32 times as large");
  }
  rows_left_ -= thread.stacks.size();
  copy_frames(thread);
  for (Copies* copies : {&stacks_, &frames_, &symbols_, &strings_}) {
    copies->clear();
  }
}

Index ThreadExtractor::copy_stack(Index stack, Thread& thread) {
  for (; stack != no_index && stacks_.of[stack] == no_index; stack = shared_.stacks[stack].prefix) {
    path_.push_back(stack);
  }
  Index copy = stack == no_index ? no_index : stacks_.of[stack];
  for (; !path_.empty(); path_.pop_back()) {
    const StackRow row{copy, shared_.stacks[path_.back()].frame};
    copy = stacks_.get(path_.back(), [&] { return append(thread.stacks, row); });
  }
  return copy;
}

/// In the order of the shared table, which reads it and its strings from front to back.
void ThreadExtractor::copy_frames(Thread& thread) {
  for (const StackRow& row : thread.stacks) {
    frames_.get(row.frame, [] { return Index{0}; });
  }
  std::ranges::sort(frames_.made);
  thread.frames.reserve(frames_.made.size());
  for (const Index frame : frames_.made) {
    FrameRow row = shared_.frames[frame];
    for (Index* string : {&row.name, &row.file, &row.module_name, &row.implementation}) {
      *string = copy_string(*string, thread);
    }
    row.symbol = symbols_.get(row.symbol, [&] {
      NativeSymbol symbol = shared_.symbols[row.symbol];
      symbol.name = copy_string(symbol.name, thread);
      return append(thread.symbols, symbol);
    });
    frames_.of[frame] = append(thread.frames, row);
  }
  for (StackRow& row : thread.stacks) {
    row.frame = frames_.of[row.frame];
  }
}

Index ThreadExtractor::copy_string(Index string, Thread& thread) {
  return strings_.get(string, [&] { return thread.strings.intern(shared_.strings[string]); });
}

}  // namespace symbolicate
