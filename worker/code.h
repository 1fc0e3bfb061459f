#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/answers.h"
#include "worker/binary.h"

namespace symbolicate::worker {

/// What a module's debug information and symbols together say about some addresses. Lookups and
/// Breakpad files are both written from it, which is why they agree.
struct Code {
  /// Every scope has a name. Spans are rising and disjoint, and no address is in two parts.
  struct Part : Unit {
    std::size_t text = 0;  ///< Which of `texts` holds its strings.
  };

  /// A span, by its place.
  struct Piece {
    const Part* part;
    const Span* span;
  };
  /// All spans, by rising address.
  [[nodiscard]] std::vector<Piece> pieces() const;

  std::vector<Part> parts;
  std::vector<StringTable> texts;  ///< One for each thread that read.
};

/// Every address, rising, with its unit or `no_index`.
[[nodiscard]] const std::vector<UnitRange>& units_of(Binary& binary, const Work& work);
/// Prepares `units_of` on another thread, if there is one and that takes little memory.
void index_early(Binary& binary, const Work& work);
[[nodiscard]] Code read_code(Binary& binary, Ranges wanted, const Work& work);

/// Numbers the distinct strings of a Code in the order of their first use, which does not depend on
/// the thread that read them.
class Numbering {
 public:
  explicit Numbering(const Code& code);

  /// `no_index` for `no_index`.
  Index of(const Code::Part& part, Index string);
  [[nodiscard]] const std::vector<std::string_view>& strings() const { return strings_; }

 private:
  const Code& code_;
  std::vector<std::vector<Index>> numbers_;
  std::vector<std::string_view> strings_;
  RowFinder finder_;
};

/// `text` on one line, as a Breakpad file needs it.
[[nodiscard]] std::string one_line(std::string text);

/// Demangles `names` on all threads, and hands them to `take` in order, a block at a time.
void demangle_all(std::span<const std::string_view> names, const Work& work,
                  const std::function<void(std::vector<std::string>)>& take);

/// Replies with the LookupParts for `addresses`, which are rising and distinct.
void answer_lookup(Binary& binary, std::span<const std::uint64_t> addresses, const Work& work,
                   const Reply& reply);
/// Replies with the records of a Breakpad file.
void answer_dump(Binary& binary, const Work& work, const Reply& reply);

}  // namespace symbolicate::worker
