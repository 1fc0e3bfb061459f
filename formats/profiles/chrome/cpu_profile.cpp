#include "formats/profiles/chrome/cpu_profile.h"

#include <algorithm>

namespace symbolicate::chrome {
namespace {

std::string_view take_string(json::Cursor& cursor) {
  const std::string_view value = cursor.skip();
  return value.starts_with('"') ? value : std::string_view();
}

/// Lines and columns count from `first`, and are negative if unknown.
std::uint32_t take_position(json::Cursor& cursor, std::uint32_t first) {
  const Index position = cursor.index();
  return position == no_index ? 0 : position + 1 - first;
}

void take_function_member(std::string_view key, json::Cursor& cursor, std::uint32_t first_line,
                          CpuProfile::Node& node) {
  if (key == "functionName") {
    node.name = take_string(cursor);
  } else if (key == "url") {
    node.url = take_string(cursor);
  } else if (key == "lineNumber") {
    node.line = take_position(cursor, first_line);
  } else if (key == "columnNumber") {
    node.column = take_position(cursor, first_line);
  } else {
    cursor.skip();
  }
}

}  // namespace

Index CpuProfile::read_node(json::Cursor& cursor, std::uint32_t first_line) {
  Node node;
  std::vector<Index> own_children;
  cursor.object([&](std::string_view key) {
    if (key == "id") {
      node.id = cursor.index();
    } else if (key == "parent") {
      node.parent = cursor.index();
    } else if (key == "hitCount") {
      node.hits = cursor.number();
    } else if (key == "children") {
      cursor.array([&] {
        own_children.push_back(cursor.peek() == '{' ? read_node(cursor, first_line)
                                                    : cursor.index());
      });
    } else if (key == "callFrame") {
      cursor.object([&](std::string_view inner) { take_function_member(inner, cursor, 0, node); });
    } else {
      take_function_member(key, cursor, first_line, node);
    }
  });
  for (const Index child : own_children) {
    children.emplace_back(node.id, child);
  }
  nodes.push_back(node);
  return node.id;
}

/// The first is kept as it is, for `read` to make a difference of.
void CpuProfile::read_timestamps(json::Cursor& cursor) {
  double before = 0;
  cursor.array([&] {
    const double time = cursor.number();
    time_deltas.push_back(time - std::exchange(before, time));
  });
}

void CpuProfile::read(json::Cursor& cursor) {
  // Until Chrome 53 the nodes were nested, lines counted from 1, and start and end were seconds.
  bool is_nested = false;
  bool has_timestamps = false;
  cursor.object([&](std::string_view key) {
    if (cursor.null()) {
      return;
    }
    if (key == "cpuProfile") {
      read(cursor);
    } else if (key == "nodes") {
      cursor.array([&] { read_node(cursor, 0); });
    } else if (key == "head") {
      is_nested = true;
      read_node(cursor, 1);
    } else if (key == "samples") {
      cursor.array([&] { samples.push_back(cursor.index()); });
    } else if (key == "lines") {
      cursor.array([&] { lines.push_back(cursor.index()); });
    } else if (key == "timeDeltas") {
      cursor.array([&] { time_deltas.push_back(cursor.number()); });
    } else if (key == "timestamps") {
      has_timestamps = true;
      read_timestamps(cursor);
    } else if (key == "startTime") {
      start = cursor.number();
    } else if (key == "endTime") {
      end = cursor.number();
    } else {
      cursor.skip();
    }
  });
  if (is_nested) {
    start *= 1e6;
    end *= 1e6;
  }
  if (has_timestamps && !time_deltas.empty()) {
    start = std::exchange(time_deltas.front(), 0);
    time_deltas.resize(std::min(time_deltas.size(), samples.size()));  // One may mark the end.
  }
}

}  // namespace symbolicate::chrome
