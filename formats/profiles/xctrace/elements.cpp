#include "formats/profiles/xctrace/elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <pugixml.hpp>

#include "formats/profiles/apple/lines.h"

namespace symbolicate::xctrace {
namespace {

constexpr int max_depth = 16;
constexpr std::uint64_t max_frames = 1'000'000;
/// The kernel records at most 512. A few bytes refer to a run, and each time it is gone through.
constexpr std::uint64_t max_run = 2048;
constexpr std::uint64_t max_id_gap = 16;

// Most of an export is references, so their two parts are read without a call to the library.
bool is_ref(const char* name) {
  return name[0] == 'r' && name[1] == 'e' && name[2] == 'f' && name[3] == 0;
}

std::optional<std::uint64_t> parse_id(const char* text) {
  std::uint64_t id = 0;
  const char* end = text;
  for (; is_digit(*end) && end - text < 18; ++end) {
    id = id * 10 + static_cast<std::uint64_t>(*end - '0');
  }
  return end != text && *end == 0 ? std::optional(id) : std::nullopt;
}

Value find(std::span<const Value> children, Kind kind) {
  const auto found = std::ranges::find(children, kind, &Value::kind);
  return found == children.end() ? Value{} : *found;
}

}  // namespace

Value& Elements::slot(std::uint64_t id) {
  if (id >= dense_.size() && id - dense_.size() < max_id_gap && sparse_.empty()) {
    dense_.resize(id + 1);
  }
  return id < dense_.size() ? dense_[id] : sparse_[id];
}

Value Elements::value_of(pugi::xml_node node, int depth) {
  pugi::xml_attribute attribute = node.first_attribute();
  const char* name = attribute.name();
  while (name[0] != 0 && !is_ref(name) && std::strcmp(name, "id") != 0) {
    attribute = attribute.next_attribute();
    name = attribute.name();
  }
  const auto id = parse_id(attribute.value());
  if (name[0] == 'r') {
    const Value value = id ? slot(*id) : Value{};
    if (value.kind == Kind::none) {
      throw Damage{node.offset_debug(),
                   fmt::format("ref=\"{}\" refers to no earlier element", attribute.value())};
    }
    return value;
  }
  if (depth == max_depth) {
    throw Damage{node.offset_debug(), "elements are nested too deeply"};
  }
  if (!id) {
    return define(node, depth);
  }
  slot(*id) = {};  // Holds its place, since its children have later ids.
  const Value value = define(node, depth);
  return slot(*id) = value;
}

Value Elements::define(pugi::xml_node node, int depth) {
  const std::string_view name = node.name();
  const std::size_t first = children_.size();
  for (pugi::xml_node child = node.first_child(); child; child = child.next_sibling()) {
    if (child.type() == pugi::node_element) {
      const Value value = value_of(child, depth + 1);
      children_.push_back(value);
    }
  }
  const std::span<const Value> children = std::span(children_).subspan(first);
  Value value;
  if (name == "frame") {
    value = define_frame(node, children);
  } else if (name == "backtrace" || name == "tagged-backtrace") {
    value = define_stack(node, children);
  } else if (name == "thread") {
    value = define_thread(node.attribute("fmt").value(), children);
  } else if (name == "process") {
    value = define_process(node.attribute("fmt").value(), children);
  } else if (name == "binary") {
    value = define_binary(node);
  } else if (name == "source") {
    value = {node.attribute("line").as_uint(), find(children, Kind::path).row, Kind::source};
  } else if (name == "path") {
    value = {0, recording_.file(node.child_value()).row(), Kind::path};
  } else if (name == "text-addresses") {
    value = define_addresses(node);
  } else if (name == "thread-state") {
    const std::string_view state = trim(node.child_value());
    const bool waits = state == "Blocked" || state == "Runnable" || state == "Preempted";
    value = {waits ? 1U : 0U, no_index, Kind::number};
  } else if (name != "sentinel") {
    value = {parse_decimal(trim(node.child_value())).value_or(0), no_index, Kind::number};
  }
  children_.resize(first);
  return value;
}

/// "NAME (PID)"
Value Elements::define_process(std::string_view label, std::span<const Value> children) {
  const std::uint64_t pid = find(children, Kind::number).number;
  take_last_parentheses(label);
  const auto [known, is_new] = processes_.try_emplace({pid, std::string(label)});
  if (is_new) {
    known->second = recording_.add_process(label, std::to_string(pid));
  }
  return {pid, known->second.row(), Kind::process};
}

/// "NAME  0xTID (PROCESS, pid: N)", or from Xcode 26 "NAME (0xTID) (PROCESS, pid: N)".
Value Elements::define_thread(std::string_view label, std::span<const Value> children) {
  const std::uint64_t tid = find(children, Kind::number).number;
  Index process = find(children, Kind::process).row;
  process = process == no_index ? define_process("", {}).row : process;
  label = label.substr(0, label.rfind(to_hex(tid)));
  consume_suffix(label, "(");
  label = trim(label);
  const auto [known, is_new] = threads_.try_emplace({process, tid});
  if (is_new) {
    const std::string id = std::to_string(tid);
    known->second = recording_.add_thread(ProcessIndex(process),
                                          label.empty() ? "Thread " + id : std::string(label), id);
    recording_.profile.threads.back().is_main = label == "Main Thread";
  }
  return {tid, known->second.row(), Kind::thread};
}

Value Elements::define_binary(pugi::xml_node node) {
  const auto path = node.attribute("path") ? node.attribute("path") : node.attribute("name");
  ModuleId id = apple::module_of(path.value(), node.attribute("UUID").value());
  id.arch = node.attribute("arch").value();
  return {parse_hex(node.attribute("load-addr").value()).value_or(no_address),
          recording_.libraries.add({std::move(id)}).row(), Kind::binary};
}

Value Elements::add_frame(const FrameRow& frame) {
  frames_.push_back(recording_.frame(frame));
  return {1, static_cast<Index>(frames_.size() - 1), Kind::frame};
}

Value Elements::define_frame(pugi::xml_node node, std::span<const Value> children) {
  const auto address = parse_hex(node.attribute("addr").value()).value_or(no_address);
  std::string_view name = node.attribute("name").value();
  name = name.starts_with("0x") || !apple::names_function(name, 0) ? "" : name;
  const Value binary = find(children, Kind::binary);
  const Value source = find(children, Kind::source);
  // Even the innermost address is one past its instruction.
  FrameRow frame =
      binary.kind == Kind::binary && address != no_address && address >= binary.number
          ? recording_.native_frame(
                name, Address::relative(LibraryIndex(binary.row), nudge(address - binary.number)))
          : recording_.unplaced_frame(name, "", address);
  frame.file = NameIndex(source.row);
  frame.line = static_cast<std::uint32_t>(source.number);
  return add_frame(frame);
}

/// Up to Xcode 14.0, a backtrace is runs of decimal addresses, perhaps ended by 0.
Value Elements::define_addresses(pugi::xml_node node) {
  std::string_view text = node.child_value();
  Value run{0, static_cast<Index>(frames_.size()), Kind::frame};
  while (const auto address = parse_decimal(take_word(text))) {
    if (*address != 0) {
      run.number += add_frame(recording_.unplaced_frame("", "", *address)).number;
    }
  }
  if (run.number > max_run) {
    throw Damage{node.offset_debug(), "a run of addresses has more than 2,048"};
  }
  has_bare_addresses_ = true;
  return run;
}

Value Elements::define_stack(pugi::xml_node node, std::span<const Value> children) {
  Value result{0, find(children, Kind::stack).row, Kind::stack};
  for (auto child = children.rbegin(); child != children.rend(); ++child) {
    for (auto i = static_cast<Index>(child->kind == Kind::frame ? child->number : 0); i-- > 0;) {
      if (++result.number > max_frames) {
        throw Damage{node.offset_debug(), "a backtrace has more than a million frames"};
      }
      result.row = recording_.stack(StackIndex(result.row), frames_[child->row + i]).row();
    }
  }
  return result;
}

}  // namespace symbolicate::xctrace
