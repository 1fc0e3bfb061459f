#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace symbolicate::breakpad {

/// A stretch of the file.
struct Span {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// Where the records of a Breakpad file are. Lines and inlines are parsed only once an address hits
/// their function, and names are read only when they are answers.
struct SymIndex {
  struct Function {
    std::uint64_t address;
    std::uint64_t size;
    Span block;  ///< The FUNC record and those that belong to it.
  };
  /// A PUBLIC by its address; a FILE or an INLINE_ORIGIN by its number.
  struct Named {
    std::uint64_t key;
    Span name;
  };

  // Each is sorted, with the first of equals kept. Functions do not overlap.
  std::vector<Function> functions;
  std::vector<Named> publics;
  std::vector<Named> files;
  std::vector<Named> origins;
  std::uint64_t bad_lines = 0;
};

/// Indexes a file that is given to it piece by piece.
class Indexer {
 public:
  /// Takes the next whole lines; only the file's last may lack its newline. `offset` is where
  /// lookups will find them. Returns false if none will: they are all STACK records.
  bool add(std::string_view lines, std::uint64_t offset);
  [[nodiscard]] SymIndex finish() &&;

 private:
  enum class State : std::uint8_t {
    outside,  ///< Line records would belong to no function.
    inside,   ///< The last function's block reaches to here.
    paused,   ///< It ended at STACK records, unless more line records follow them.
  };

  /// Looks at the line that `rest` begins with, which is at `offset` in the file.
  void add_line(std::string_view rest, std::uint64_t offset);
  void end_block(std::uint64_t offset, State next);
  [[nodiscard]] std::uint64_t lines_to_visit(const char* block) const;

  SymIndex index_;
  std::uint64_t end_ = 0;
  State state_ = State::outside;
  bool in_stack_records_ = false;
  bool has_module_ = false;
};

}  // namespace symbolicate::breakpad
