#pragma once

#include <llvm/Support/DataExtractor.h>

#include <optional>
#include <string_view>
#include <vector>

#include "worker/machine_code.h"
#include "worker/ranges.h"

/// What the Go runtime keeps for its own tracebacks, and which stripping therefore leaves. The
/// layouts are those of `runtime/symtab.go`, from Go 1.16 on.
namespace symbolicate::worker::go {

/// A program as it is loaded.
struct Image {
  std::string_view file;
  std::vector<Segment> segments;
  std::uint64_t base = 0;

  [[nodiscard]] std::string_view at(std::uint64_t address) const {
    return loaded_bytes(file, segments, address);
  }
};

/// A value that holds for some of a function's code.
struct Run {
  Range range;
  std::int32_t value;
};

struct Function {
  Range range;  ///< With the padding after it.
  std::string_view name;
  std::uint32_t first_file = 0;  ///< What its numbers of files count from.
  /// These are offsets for `FunctionTable::runs`.
  std::uint32_t frame_sizes = 0;
  std::uint32_t files = 0;
  std::uint32_t lines = 0;
  std::uint32_t inlined_calls = 0;
  bool is_outermost = false;
  bool switches_stacks = false;
  std::string_view inline_tree{};  ///< Empty if it has none, or it was not found.
};

struct InlinedCall {
  std::string_view name;
  std::uint64_t site;  ///< An instruction that has the position of the call.
};

/// The "pclntab". Addresses are relative, and what lies outside the file reads as zero.
class FunctionTable {
 public:
  /// Nothing if there is none whose addresses can be placed.
  [[nodiscard]] static std::optional<FunctionTable> find(const Image& image);

  [[nodiscard]] std::uint32_t size() const { return count_; }
  [[nodiscard]] Function function(std::uint32_t index) const;
  /// Rising and disjoint.
  [[nodiscard]] std::vector<Run> runs(const Function& function, std::uint32_t offset) const;
  [[nodiscard]] std::string_view file(const Function& function, std::int32_t number) const;
  [[nodiscard]] std::optional<InlinedCall> inlined_call(const Function& function,
                                                        std::int32_t number) const;

 private:
  FunctionTable(Image image, std::uint64_t address, int version, bool little_endian);

  [[nodiscard]] std::uint64_t number_at(std::string_view bytes, std::uint64_t offset,
                                        std::uint32_t size) const;
  [[nodiscard]] std::uint32_t u32_at(std::string_view bytes, std::uint64_t offset) const {
    return static_cast<std::uint32_t>(number_at(bytes, offset, 4));
  }
  [[nodiscard]] std::string_view find_module_data(std::uint64_t address) const;
  [[nodiscard]] std::string_view inline_tree(std::string_view record, std::uint64_t offset) const;

  Image image_;
  int version_;  ///< Of the Go 1 that brought the layout: 16, 18 or 20.
  bool little_endian_;
  std::uint8_t instruction_size_ = 0;
  std::uint8_t word_size_ = 0;
  std::uint32_t count_ = 0;
  bool is_in_use_ = false;           ///< The runtime points at it.
  std::uint64_t text_ = 0;           ///< What the functions' addresses count from; not relative.
  std::uint64_t function_data_ = 0;  ///< Likewise, for their inline trees.
  std::string_view names_, units_, files_, runs_, functions_;
};

}  // namespace symbolicate::worker::go
