#pragma once

#include <cstdint>
#include <vector>

#include "model/call_tree.h"

namespace symbolicate {

/// A function, a place in it, and what the switches of a view need to know.
struct ViewFrame {
  Index function = no_index;
  Index file = no_index;
  std::uint32_t line = 0;              ///< Where execution was; 0 if unknown.
  std::uint32_t function_line = 0;     ///< Where a script's function begins; 0 if unknown.
  std::uint64_t address = no_address;  ///< Only where a sample ends in code without a name.
  bool is_inlined = false;
  bool is_for_scripts = false;  ///< It stays when only scripts are shown.
  bool is_idle = false;         ///< The samples that end in it were waiting.

  bool operator==(const ViewFrame&) const = default;
};

/// Frames, each once, with the names that they refer to.
class FrameTable {
 public:
  NameTable functions;
  StringTable files;

  Index add(const ViewFrame& frame) {
    return intern_row(rows_, finder_, frame,
                      hash_of(frame.function, frame.file, frame.line, frame.address));
  }
  Index add(const FrameTable& other, Index row) {
    ViewFrame frame = other[row];
    frame.function = functions.add(other.functions, frame.function);
    frame.file = frame.file == no_index ? no_index : files.intern(other.files[frame.file]);
    return add(frame);
  }

  [[nodiscard]] const ViewFrame& operator[](Index row) const { return rows_[row]; }
  [[nodiscard]] const std::vector<ViewFrame>& rows() const { return rows_; }

 private:
  std::vector<ViewFrame> rows_;
  RowFinder finder_;
};

}  // namespace symbolicate
