#include "formats/profiles/perf/frames.h"

#include "model/names/demangle.h"

namespace symbolicate::perf {
namespace {

constexpr std::uint16_t max_inline_depth = 1000;

/// The kernel makes a signal handler "return" to the first byte of a trampoline.
bool is_signal_return(const FrameLine& line) {
  return line.symbol == "__restore_rt" || line.symbol == "__kernel_rt_sigreturn" ||
         line.symbol.starts_with("runtime.sigreturn");
}

}  // namespace

Index Frames::add(std::string_view text, bool in_chain) {
  const Index index = texts_.intern(text);
  if (index == entries_.size()) {
    const auto line = parse_frame(texts_[index]);
    entries_.push_back(
        {.is_frame = line.has_value(), .in_chain = in_chain, .line = line.value_or(FrameLine{})});
  }
  return entries_[index].is_frame ? index : no_index;
}

void Frames::add_source(Index frame, std::string_view text) {
  Entry& entry = entries_[frame];
  entry.line.is_inlined |= consume_suffix(text, " (inlined)");
  if (entry.source.line == 0) {
    const SourceLine source = parse_source_line(text);
    if (source.line != 0) {
      entry.source = {sources_.keep(source.file), source.line};
    }
  }
}

StackIndex Frames::stack(std::span<const Index> frames, ProcessIndex process) {
  StackIndex stack;
  for (std::size_t end = frames.size(); end > 0;) {
    // Frames inlined into one lie just below it, at its address, and share its role.
    const Index outer = frames[end - 1];
    const std::uint64_t address = entries_[outer].line.address;
    std::size_t first = end - 1;
    while (first > 0 && end - first < max_inline_depth && frames[first - 1] != outer &&
           entries_[frames[first - 1]].line.is_inlined &&
           entries_[frames[first - 1]].line.address == address) {
      --first;
    }
    // Below the kernel, the innermost frame of a program is where it was interrupted.
    const bool is_caller =
        first > 0 && (is_kernel_address(address) ||
                      !is_kernel_address(entries_[frames[first - 1]].line.address));
    for (std::uint16_t depth = 0; end > first; --end, ++depth) {
      FrameLine& line = entries_[frames[end - 1]].line;
      if (depth > 0 && line.dso.empty()) {
        line.dso = entries_[outer].line.dso;
        line.file_offset = entries_[outer].line.file_offset;
      }
      stack = recording_.stack(stack, frame_of(frames[end - 1], process, depth, is_caller));
    }
  }
  return stack;
}

FrameIndex Frames::frame_of(Index text, ProcessIndex process, std::uint16_t inline_depth,
                            bool is_caller) {
  Entry& entry = entries_[text];
  // Processes with the same mappings share frames. Without any, each has its own.
  const std::uint64_t version = tracker_.version(process);
  const bool needs_process = version == 0 && !is_kernel_address(entry.line.address);
  if (const Context context{version, needs_process ? process : ProcessIndex(), inline_depth};
      entry.context != context) {
    entry.context = context;
    entry.as_leaf_and_caller = {};
  }
  FrameIndex& frame = entry.as_leaf_and_caller[is_caller ? 1 : 0];
  if (!frame) {
    frame = uses_.at(
        {text, placer_.gather(entry.line, entry.in_chain, process), inline_depth, is_caller});
  }
  return frame;
}

void Frames::finish() {
  for (const Use& use : uses_.sites()) {
    const Entry& entry = entries_[use.text];
    placer_.offer_anchor(entry.line, placer_.place(entry.line, entry.in_chain, use.clues));
  }
  uses_.fill([this](const Use& use) { return row_of(use); });
}

FrameRow Frames::row_of(const Use& use) {
  const Entry& entry = entries_[use.text];
  const std::string name = demangle(entry.line.symbol);
  FrameRow row;
  if (const auto [module, address] = placer_.place(entry.line, entry.in_chain, use.clues); module) {
    // DWARF unwinding has stepped back already, and the text does not say so. A call is at least
    // two bytes long, so a second step stays inside it.
    const bool follows_call = use.is_caller && !is_signal_return(entry.line);
    row = tracker_.frame_in(module, follows_call ? nudge(address) : address, "");
    row.function = recording_.native_frame(name, row.address).function;
  } else {
    row = recording_.unplaced_frame(name, "", entry.line.address);
    if (is_kernel_address(entry.line.address) && entry.line.dso.empty()) {
      row.category = recording_.kernel_category();
    }
  }
  row.inline_depth = use.inline_depth;
  row.file = recording_.file(entry.source.file);
  row.line = entry.source.line;
  return row;
}

}  // namespace symbolicate::perf
