#include "formats/profiles/apple/report_tree.h"

#include <algorithm>

namespace symbolicate::apple {
namespace {

constexpr std::uint16_t max_inline_depth = 100;
constexpr std::uint64_t max_count = std::uint64_t{1} << 53;

constexpr std::uint64_t steps_per_line = 4096;
constexpr std::uint64_t lines_that_add_steps = 2048;

/// "<Kernel mode>" tells the state of some of its caller's samples, and is no frame. A gap in the
/// stack, "<truncated backtrace>", is one.
bool notes_state(std::string_view text) {
  const bool is_bracketed = (text.starts_with('<') && text.ends_with('>')) ||
                            (text.starts_with('[') && text.ends_with(']'));
  return is_bracketed && !contains(text, "0x") && !contains(text, "truncated");
}

}  // namespace

void ReportTree::open(ThreadIndex thread, std::optional<std::uint64_t> total, bool all_callers) {
  close();
  thread_ = thread;
  process_ = recording_.profile.threads[thread].process;
  has_total_ = total.has_value();
  all_callers_ = all_callers;
  path_.push_back({.left = std::min(total.value_or(max_count), max_count)});
}

/// Inlined calls are printed at the address of their function. Recursion repeats an address too,
/// but with a name that has been there before; and so does a call that never returns, when it is
/// to the very next function, whose offset is then 0.
bool ReportTree::is_inlined_into_top(Index text) const {
  const Node& top = path_.back();
  const FrameText& frame = frames_[text];
  if (top.text == no_index || frames_.address_of(top.text) != frames_.address_of(text) ||
      frame.address == no_address || frame.symbol.empty() || frames_[top.text].symbol.empty() ||
      (frame.offset == 0 && !frame.is_marked_inlined) || top.inline_depth == max_inline_depth) {
    return false;
  }
  return std::none_of(path_.end() - top.inline_depth - 1, path_.end(),
                      [&](const Node& node) { return frames_[node.text].symbol == frame.symbol; });
}

StackIndex ReportTree::top_stack(bool is_caller) {
  Node& top = path_.back();
  if (top.text == no_index) {
    return top.prefix;
  }
  StackIndex& stack = top.stacks[is_caller ? 1 : 0];
  if (!stack) {
    stack = top.prefix;
    for (auto node = path_.end() - top.inline_depth - 1; node != path_.end(); ++node) {
      stack = recording_.new_stack(
          stack, frames_.frame(node->text, process_, node->inline_depth, is_caller));
      if (uses_ != nullptr) {
        (*uses_)[node->use].is_caller |= is_caller;
      }
    }
  }
  return stack;
}

bool ReportTree::add(std::size_t depth, const CountedLine& line, Index text,
                     std::uint64_t line_number) {
  if (line.number > path_[depth].left) {
    return false;
  }
  while (path_.size() > depth + 1) {
    pop();
  }
  Node& caller = path_.back();
  caller.left -= line.number;
  if (caller.steps.first != 0 && line.first_step >= caller.steps.first) {
    gaps_.push_back({caller.steps.first, line.first_step - 1});
    caller.steps.first = line.last_step + 1;
  }
  Node node{.text = text,
            .is_kernel = line.is_kernel,
            .left = line.number,
            .steps = {line.first_step, line.last_step},
            .first_gap = gaps_.size()};
  single_steps_left_ += lines_++ < lines_that_add_steps ? steps_per_line : 0;
  if (depth > 0 && notes_state(line.text)) {  // Its caller's address is where it was.
    node.text = no_index;
    node.prefix = top_stack(false);
  } else if (is_inlined_into_top(text)) {
    node.prefix = caller.prefix;
    node.inline_depth = static_cast<std::uint16_t>(caller.inline_depth + 1);
  } else {
    // Below the kernel, the innermost frame of a program is where it was interrupted.
    node.prefix = top_stack(caller.is_kernel || !line.is_kernel);
  }
  if (uses_ != nullptr && node.text != no_index) {
    node.use = uses_->size();
    uses_->push_back({line_number, text, process_, 0, false, node.inline_depth > 0});
  }
  path_.push_back(node);
  return true;
}

bool ReportTree::is_incomplete() const {
  return path_.size() > 1 && std::any_of(path_.begin() + (has_total_ ? 0 : 1), path_.end() - 1,
                                         [](const Node& node) { return node.left > 0; });
}

void ReportTree::close() {
  while (!path_.empty()) {
    pop();
  }
}

void ReportTree::pop() {
  Node& node = path_.back();
  const bool is_doubted = path_.size() <= doubted_;
  if (node.left > 0 && (path_.size() > 1 || has_total_)) {
    StackIndex stack = top_stack(is_doubted || all_callers_);
    if (is_doubted) {
      const Index missing = frames_.add("<missing from the report>");
      stack = recording_.stack(stack, frames_.frame(missing, process_, 0, false));
    } else if (uses_ != nullptr && node.text != no_index) {
      (*uses_)[path_[path_.size() - 1 - node.inline_depth].use].self += node.left;
    }
    add_samples(node, stack);
  }
  gaps_.resize(node.first_gap);
  path_.pop_back();
  doubted_ = std::min(doubted_, path_.size());
}

void ReportTree::add_samples(Node& node, StackIndex stack) {
  const double interval = recording_.profile.meta.interval;
  double time = 0;
  if (node.steps.first != 0) {
    recording_.profile.meta.has_times = true;
    gaps_.push_back(node.steps);
    for (std::size_t gap = node.first_gap; gap < gaps_.size(); ++gap) {
      for (auto [step, last] = gaps_[gap]; step <= last && node.left > 0; ++step) {
        time = static_cast<double>(step - 1) * interval;
        if (node.left > single_steps_left_) {
          break;
        }
        recording_.sample(thread_, stack, time);
        --node.left;
        --single_steps_left_;
      }
    }
  }
  if (node.left > 0) {
    recording_.sample(thread_, stack, time, static_cast<double>(node.left));
  }
}

}  // namespace symbolicate::apple
