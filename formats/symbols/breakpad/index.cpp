#include "formats/symbols/breakpad/index.h"

#include <algorithm>
#include <utility>

#include "base/byte_masks.h"
#include "base/text.h"
#include "formats/symbols/breakpad/records.h"
#include "symbolicate/error.h"

namespace symbolicate::breakpad {
namespace {

/// `lines_to_visit` looks this far past the start of a block.
constexpr std::size_t block_reach = 64 + 8;

template <typename Entry, typename Key>
void sort_by(std::vector<Entry>& entries, Key key) {
  if (!std::ranges::is_sorted(entries, {}, key)) {
    std::ranges::stable_sort(entries, {}, key);
  }
}

}  // namespace

/// Bit i is set if a line that needs looking at begins after byte i. That leaves out nearly all:
/// the line and INLINE records in a function, and runs of STACK records.
inline std::uint64_t Indexer::lines_to_visit(const char* block) const {
  const std::uint64_t newlines = match64(block, [](Bytes16 b) { return b == '\n'; });
  if (in_stack_records_) {
    return newlines & ~match64(block + 1, [](Bytes16 b) { return b == 'S'; });
  }
  const std::uint64_t hex = match64(
      block + 1, [](Bytes16 b) { return ((b >= '0') & (b <= '9')) | ((b >= 'a') & (b <= 'f')); });
  std::uint64_t visit = newlines & ~hex;
  for (std::uint64_t left = visit; left != 0; left &= left - 1) {
    if (std::string_view(block + lowest_bit(left) + 1, 7) == "INLINE ") {
      visit ^= left & -left;
    }
  }
  return visit;
}

bool Indexer::add(std::string_view lines, std::uint64_t offset) {
  bool is_needed = false;
  const auto visit = [&](std::size_t start) {
    add_line(lines.substr(start), offset + start);
    is_needed |= !in_stack_records_;
  };
  visit(0);
  std::size_t at = 0;
  while (lines.size() - at >= block_reach) {
    const std::uint64_t starts = lines_to_visit(&lines[at]);
    if (starts == 0) {
      at += 64;
    } else {  // One at a time, since a line can change what is looked for.
      visit(at += lowest_bit(starts) + 1);
    }
  }
  while ((at = lines.find('\n', at)) != std::string_view::npos) {
    visit(++at);
  }
  end_ = offset + lines.size();
  return is_needed;
}

void Indexer::end_block(std::uint64_t offset, State next) {
  if (state_ == State::inside) {
    Span& block = index_.functions.back().block;
    block.size = offset - block.offset;
  }
  state_ = state_ == State::outside ? State::outside : next;
}

void Indexer::add_line(std::string_view rest, std::uint64_t offset) {
  const std::string_view line = take_line(rest);
  if (line.empty()) {
    return;
  }
  const auto span_of = [&](std::string_view name) {
    return Span{offset + static_cast<std::size_t>(name.data() - line.data()), name.size()};
  };
  in_stack_records_ = line.starts_with("STACK ");
  if (in_stack_records_) {
    end_block(offset, State::paused);
  } else if (line.starts_with("FUNC ") || line.starts_with("PUBLIC ")) {
    end_block(offset, State::outside);
    const auto symbol = parse_symbol(line);
    if (!symbol) {
      ++index_.bad_lines;
    } else if (symbol->size > 0 && !trim(symbol->name).empty()) {
      index_.functions.push_back({symbol->address, symbol->size, {offset, 0}});
      state_ = State::inside;
    } else if (line[0] == 'P' && symbol->address > 0 && !trim(symbol->name).empty()) {
      index_.publics.push_back({symbol->address, span_of(symbol->name)});
    }
  } else if (const auto named = parse_name(line)) {
    (line[0] == 'F' ? index_.files : index_.origins)
        .push_back({named->number, span_of(named->name)});
  } else if (line.starts_with("MODULE ") || (offset == 0 && contains(line, "MODULE "))) {
    if (std::exchange(has_module_, true)) {
      throw Error("it has a second MODULE record, so whose symbols follow is unclear");
    }
  } else if (line.starts_with("INLINE ") || parse_hex(line.substr(0, 1))) {
    state_ = state_ == State::paused ? State::inside : state_;  // Checked if it is ever needed.
  } else if (has_module_ && !line.starts_with("INFO ") && !trim(line).empty()) {
    ++index_.bad_lines;
  }
}

SymIndex Indexer::finish() && {
  end_block(end_, State::outside);
  sort_by(index_.functions, &SymIndex::Function::address);
  const auto overlapping = std::unique(
      index_.functions.begin(), index_.functions.end(),
      [](const auto& kept, const auto& next) { return next.address - kept.address < kept.size; });
  index_.functions.erase(overlapping, index_.functions.end());
  for (auto* names : {&index_.publics, &index_.files, &index_.origins}) {
    sort_by(*names, &SymIndex::Named::key);
    names->erase(std::ranges::unique(*names, {}, &SymIndex::Named::key).begin(), names->end());
  }
  return std::move(index_);
}

}  // namespace symbolicate::breakpad
