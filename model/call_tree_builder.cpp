#include "model/call_tree.h"

namespace symbolicate {

Index CallTreeBuilder::node_of(const Thread& thread, StackIndex stack) {
  if (thread_ != &thread) {
    turn_to(thread);
  }
  if (naming_ == CallTree::Naming::thread || naming_ == CallTree::Naming::process) {
    const std::string_view process = process_label(profile_.processes[thread.process]);
    return tree_.child(thread_node_, tree_.add_name(naming_ == CallTree::Naming::process
                                                        ? NameTable::Entry{.name = process}
                                                        : NameTable::Entry{.name = thread.name,
                                                                           .library = process}));
  }
  const StackTable& table = profile_.stacks_of(thread);
  for (; stack && node_of_stack_.find(stack) == nullptr; stack = table.stacks[stack].prefix) {
    new_stacks_.push_back(stack);
  }
  Index node = stack ? node_of_stack_[stack] : thread_node_;
  for (; !new_stacks_.empty(); new_stacks_.pop_back()) {
    node = callee_of(node, table.stacks[new_stacks_.back()].frame);
    node_of_stack_[new_stacks_.back()] = node;
  }
  return node;
}

void CallTreeBuilder::turn_to(const Thread& thread) {
  if (thread_ == nullptr || thread_->stack_table != thread.stack_table) {
    name_of_frame_.clear();
  }
  node_of_stack_.clear();
  thread_ = &thread;
  const std::string_view process = process_label(profile_.processes[thread.process]);
  const Index process_node = tree_.child(0, tree_.add_name({process, NameKind::group}));
  thread_node_ = tree_.child(process_node, tree_.add_name({thread.name, NameKind::group}));
}

Index CallTreeBuilder::callee_of(Index caller, FrameIndex frame) {
  if (naming_ == CallTree::Naming::category && caller != thread_node_ &&
      !profile_.stacks_of(*thread_).frames[frame].category) {
    return caller;
  }
  const Index name = name_of(frame);
  const bool continues_run = naming_ == CallTree::Naming::comparable &&
                             tree_.nodes()[caller].name == name &&
                             tree_.names().kind(name) == NameKind::address;
  return continues_run ? caller : tree_.child(caller, name);
}

Index CallTreeBuilder::name_of(FrameIndex index) {
  const FrameRow& frame = profile_.stacks_of(*thread_).frames[index];
  const auto remembered = [&](auto& names, auto row) {
    if (const Index* const known = names.find(row)) {
      return *known;
    }
    const FunctionKey key = key_for(frame);
    return names[row] = tree_.add_name({key.name, key.kind, key.library, key.script, key.line});
  };
  const bool is_coarse =
      naming_ == CallTree::Naming::comparable || naming_ == CallTree::Naming::library;
  if (!frame.function) {
    return is_coarse ? remembered(name_of_unnamed_, frame.address.library())
                     : remembered(name_of_frame_, index);
  }
  return is_coarse || (naming_ == CallTree::Naming::function && frame.function_line == 0)
             ? remembered(name_of_function_, frame.function)
             : remembered(name_of_frame_, index);
}

FunctionKey CallTreeBuilder::key_for(const FrameRow& frame) const {
  if (naming_ == CallTree::Naming::category) {
    const Meta& meta = profile_.meta;
    return {meta.categories[frame.category ? frame.category : default_category(meta)].name};
  }
  FunctionKey key = key_of(profile_, frame);
  if (naming_ == CallTree::Naming::library) {
    const char* const none = key.kind == NameKind::javascript ? "(JavaScript)" : "(no library)";
    return {.name = key.library.empty() ? none : key.library, .kind = NameKind::native};
  }
  if (naming_ == CallTree::Naming::file || naming_ == CallTree::Naming::line) {
    const std::string file = source_file_of(profile_, frame);
    if (naming_ == CallTree::Naming::file) {
      return {file.empty() ? "(no file)" : file};
    }
    if (!file.empty() && frame.line != 0) {
      return {.name = file + ":" + std::to_string(frame.line), .script = file, .line = frame.line};
    }
  }
  return naming_ == CallTree::Naming::function ? key : comparable(std::move(key));
}

}  // namespace symbolicate
