#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/recording.h"

namespace pugi {
class xml_node;
}

namespace symbolicate::xctrace {

enum class Kind : std::uint8_t {
  none,
  number,
  process,
  thread,
  binary,
  path,
  source,
  frame,
  stack
};

/// What an element stands for: a number, or a row of the table of its kind. A `frame` is a run of
/// `number` frames from `row`.
struct Value {
  std::uint64_t number = 0;
  Index row = no_index;
  Kind kind = Kind::none;
};

/// Thrown for a bad element. The reader, which knows its line, makes an Error of it.
struct Damage {
  std::ptrdiff_t offset;
  std::string problem;
};

/// Works out the elements of an export. Any of them, at any depth, is either given in full with an
/// `id`, or is a `ref` to an earlier one.
class Elements {
 public:
  explicit Elements(Recording& recording) : recording_(recording) {}

  Value value_of(pugi::xml_node node, int depth = 0);
  /// For a row that names none.
  ThreadIndex unknown_thread() { return ThreadIndex(define_thread("", {}).row); }

  [[nodiscard]] bool has_bare_addresses() const { return has_bare_addresses_; }

 private:
  Value& slot(std::uint64_t id);
  Value define(pugi::xml_node node, int depth);
  Value define_process(std::string_view label, std::span<const Value> children);
  Value define_thread(std::string_view label, std::span<const Value> children);
  Value define_binary(pugi::xml_node node);
  Value define_frame(pugi::xml_node node, std::span<const Value> children);
  Value define_addresses(pugi::xml_node node);
  Value define_stack(pugi::xml_node node, std::span<const Value> children);
  Value add_frame(const FrameRow& frame);

  Recording& recording_;
  /// By id. Those count up from 1, but a file may give any.
  std::vector<Value> dense_{Value{}};
  std::map<std::uint64_t, Value> sparse_;
  std::vector<Value> children_;     ///< Of the elements being defined, outermost first.
  std::vector<FrameIndex> frames_;  ///< As they were defined.
  std::map<std::pair<std::uint64_t, std::string>, ProcessIndex> processes_;
  std::map<std::pair<Index, std::uint64_t>, ThreadIndex> threads_;
  bool has_bare_addresses_ = false;
};

}  // namespace symbolicate::xctrace
