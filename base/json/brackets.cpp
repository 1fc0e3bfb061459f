#include "base/json/brackets.h"

#include <fmt/core.h>

#include "base/byte_masks.h"
#include "symbolicate/error.h"

namespace symbolicate::json {
namespace {

/// Bit i is the parity of the bits up to i: given quotes, the insides of strings.
std::uint64_t running_parity(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) {
    bits ^= bits << shift;
  }
  return bits;
}

}  // namespace

std::uint64_t BracketScanner::escaped_bytes(std::uint64_t backslashes) {
  std::uint64_t escaped = escape_pending_ ? 1 : 0;
  escape_pending_ = false;
  for (backslashes &= ~escaped; backslashes != 0;) {
    const std::uint64_t first = backslashes & -backslashes;
    escaped |= first << 1;
    escape_pending_ = first << 1 == 0;
    backslashes &= ~(first | first << 1);
  }
  return escaped;
}

inline void BracketScanner::scan_block(const char* block) {
  const std::uint64_t quotes = match64(block, [](Bytes16 b) { return b == '"'; }) &
                               ~escaped_bytes(match64(block, [](Bytes16 b) { return b == '\\'; }));
  const std::uint64_t inside = running_parity(quotes) ^ in_string_;
  in_string_ = -(inside >> 63);
  // Square and curly brackets differ in one bit.
  const std::uint64_t opens = match64(block, [](Bytes16 b) { return (b | 0x20) == '{'; });
  const std::uint64_t closes = match64(block, [](Bytes16 b) { return (b | 0x20) == '}'; });

  const std::size_t start = position_;
  std::size_t depth = depth_;
  for (std::uint64_t brackets = (opens | closes) & ~inside; brackets != 0;
       brackets &= brackets - 1) {
    const std::size_t bit = lowest_bit(brackets);
    const std::size_t at = start + bit;
    const std::size_t is_close = closes >> bit & 1;
    if (depth < is_close) [[unlikely]] {
      throw Error(fmt::format("byte {}: a bracket closes nothing", at));
    }
    // Without a branch on the kind of bracket, which could not be predicted.
    open_[depth] = at;
    const std::size_t partner = open_[depth - is_close];
    depth += 1 - 2 * is_close;
    if (at - partner >= least_extent || depth == 0) [[unlikely]] {
      extents.push_back({partner, at});
    }
  }
  if (depth > max_depth) {
    throw Error(fmt::format("byte {}: nested deeper than the limit of {}", start, max_depth));
  }
  depth_ = depth;
  position_ = start + 64;
}

void BracketScanner::scan(std::string_view text) {
  while (text.size() - position_ >= 64) {
    scan_block(&text[position_]);
  }
}

void BracketScanner::finish(std::string_view text) {
  scan(text);
  std::array<char, 64> last{};
  text.copy(last.data(), last.size(), position_);
  scan_block(last.data());
}

}  // namespace symbolicate::json
