#include "formats/symbols/breakpad/table.h"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <utility>

#include "base/bytes/read_ahead.h"
#include "base/bytes/scratch.h"
#include "base/bytes/text_stream.h"
#include "base/errors.h"
#include "base/text.h"
#include "formats/symbols/breakpad/function_block.h"
#include "formats/symbols/breakpad/index.h"
#include "model/names/demangle.h"

namespace symbolicate::breakpad {
namespace {

using Function = SymIndex::Function;
using Named = SymIndex::Named;

std::string_view read_span(const File& file, Span span, Buffer& buffer) {
  const auto room = buffer.room(span.size).first(span.size);
  if (file.read_at(span.offset, room) != span.size) {
    throw Error("the file has changed while in use");
  }
  return {room.data(), room.size()};
}

/// The last entry whose key is at most `value`; null if there is none.
template <typename Entry, typename Key>
const Entry* last_up_to(const std::vector<Entry>& entries, std::uint64_t value, Key key) {
  const auto after = std::ranges::upper_bound(entries, value, {}, key);
  return after == entries.begin() ? nullptr : &after[-1];
}

/// One batch of lookups.
class Lookup {
 public:
  /// What is among the `earlier` answers is not read again.
  Lookup(const File& file, const SymIndex& index, const Symbols& earlier)
      : file_(file), index_(index), earlier_(earlier), import_(earlier.strings, symbols.strings) {}

  void run(std::span<const std::uint64_t> addresses) {
    symbols.found.reserve(addresses.size());
    symbols.strings.reserve(earlier_.strings.size());
    auto known = earlier_.found.begin();
    while (!addresses.empty()) {
      const std::uint64_t address = addresses.front();
      known = std::find_if(known, earlier_.found.end(),
                           [&](const Symbol& it) { return it.address >= address; });
      if (known != earlier_.found.end() && known->address == address) {
        add_earlier(*known);
        addresses = addresses.subspan(1);
        continue;
      }
      const Function* const function = last_up_to(index_.functions, address, &Function::address);
      std::size_t count = 0;
      while (function != nullptr && count < addresses.size() &&
             addresses[count] - function->address < function->size) {
        ++count;
      }
      count > 0 ? add_function(*function, addresses.first(count)) : add_public(address, function);
      addresses = addresses.subspan(std::max<std::size_t>(count, 1));
    }
  }

  Symbols symbols;
  std::vector<std::uint64_t> bad_lines;

 private:
  void add_earlier(const Symbol& symbol) {
    frames_.clear();
    for (const auto& [function, file, line, column] : earlier_.frames_of(symbol)) {
      frames_.push_back({import_(function), import_(file), line, column});
    }
    symbols.add(symbol.address, symbol.function_start, symbol.function_size, frames_);
  }

  /// A PUBLIC reaches to the next PUBLIC or FUNC.
  void add_public(std::uint64_t address, const Function* before) {
    const Named* const symbol = last_up_to(index_.publics, address, &Named::key);
    if (symbol != nullptr && (before == nullptr || before->address < symbol->key)) {
      const SymbolFrame frame{string(symbol->name)};
      symbols.add(address, symbol->key, 0, {&frame, 1});
    }
  }

  void add_function(const Function& function, std::span<const std::uint64_t> addresses) {
    const std::string_view text = read_span(file_, function.block, block_text_);
    block_.read(text, addresses);
    for (const char* line : block_.bad_lines()) {
      bad_lines.push_back(function.block.offset + static_cast<std::size_t>(line - text.data()));
    }
    const Index name = symbols.strings.intern(block_.name());
    for (std::size_t n = 0; n < addresses.size(); ++n) {
      // Each frame's place is the call site on the record one level further in.
      const auto& line = block_.line_at(n);
      const Index line_file = line ? numbered(index_.files, line->file) : no_index;
      SymbolFrame frame{name, line_file, line ? line->line : 0};
      const auto inlines = block_.inlines_at(n);
      frames_.clear();
      for (auto call = inlines.rbegin(); call != inlines.rend(); ++call) {
        const Index origin = numbered(index_.origins, call->origin);
        frame.function = origin != no_index ? origin : symbols.strings.intern("<name omitted>");
        frames_.push_back(frame);
        frame = {name, call->call_file ? numbered(index_.files, *call->call_file) : line_file,
                 call->call_line};
      }
      frames_.push_back(frame);
      symbols.add(addresses[n], function.address, function.size, frames_);
    }
  }

  Index numbered(const std::vector<Named>& names, std::uint64_t number) {
    const bool is_dense = number < names.size() && names[number].key == number;
    const Named* const entry = is_dense ? &names[number] : last_up_to(names, number, &Named::key);
    return entry != nullptr && entry->key == number ? string(entry->name) : no_index;
  }

  /// Reads each name once. None for a blank one.
  Index string(Span span) {
    const auto fresh = static_cast<Index>(known_.size());
    const Index row = known_finder_.find_or_add(
        hash_of(span.offset), fresh, [&](Index i) { return known_[i].first == span.offset; });
    if (row == fresh) {
      const std::string_view text = read_span(file_, span, name_text_);
      known_.emplace_back(span.offset,
                          trim(text).empty() ? no_index : symbols.strings.intern(text));
    }
    return known_[row].second;
  }

  const File& file_;
  const SymIndex& index_;
  const Symbols& earlier_;
  StringImporter import_;  ///< From `earlier_`.
  Buffer block_text_;
  Buffer name_text_;
  FunctionBlock block_;
  std::vector<SymbolFrame> frames_;
  std::vector<std::pair<std::uint64_t, Index>> known_;
  RowFinder known_finder_;
};

/// Adds the answers for higher addresses.
void append(const Symbols& later, Symbols& all) {
  StringImporter import(later.strings, all.strings);
  for (Symbol symbol : later.found) {
    symbol.first_frame += static_cast<Index>(all.frames.size());
    all.found.push_back(symbol);
  }
  for (const auto& [function, file, line, column] : later.frames) {
    all.frames.push_back({import(function), import(file), line, column});
  }
}

/// Whether a quarter of the addresses are among those `symbols`, judging by a sample.
bool answers_many(const Symbols& symbols, std::span<const std::uint64_t> addresses) {
  constexpr std::size_t step = 16;
  std::size_t count = 0;
  for (std::size_t at = 0; at < addresses.size(); at += step) {
    count += symbols.find(addresses[at]) != nullptr ? step : 0;
  }
  return count >= addresses.size() / 4;
}

std::optional<CodeRange> extent_of(const SymIndex& index) {
  CodeRange extent{~std::uint64_t{0}, 0};
  // What the linker has discarded is at address 0.
  if (const auto first = std::ranges::upper_bound(index.functions, 0U, {}, &Function::address);
      first != index.functions.end()) {
    extent = {first->address, index.functions.back().address + index.functions.back().size};
  }
  if (!index.publics.empty()) {
    extent = {std::min(extent.begin, index.publics.front().key),
              std::max(extent.end, index.publics.back().key + 1)};
  }
  return extent.begin < extent.end ? std::optional(extent) : std::nullopt;
}

class BreakpadTable final : public SymbolTable {
 public:
  BreakpadTable(ModuleId id, std::unique_ptr<HeldFile> file, SymIndex index, bool lacks_newline,
                ThreadBudget& budget)
      : info_{std::move(id), !index.functions.empty()},
        file_(std::move(file)),
        index_(std::move(index)),
        lacks_newline_(lacks_newline),
        budget_(budget) {
    info_.memory_bytes =
        sizeof(*this) + index_.functions.capacity() * sizeof(Function) +
        (index_.publics.capacity() + index_.files.capacity() + index_.origins.capacity()) *
            sizeof(Named) +
        std::min(index_.functions.size(), most_page_size) * usual_answer_bytes;
    info_.scratch_bytes = file_->scratch_bytes();
    info_.code_extent = extent_of(index_);
  }

  [[nodiscard]] const SymbolTableInfo& info() const override { return info_; }

  [[nodiscard]] bool is_current() const override { return file_->is_intact(); }

  [[nodiscard]] Symbols lookup(std::span<const std::uint64_t> addresses) const override {
    const bool is_page = addresses.size() >= least_page_size && addresses.size() <= most_page_size;
    std::unique_lock lock(mutex_);
    const bool is_later_page = is_page && std::exchange(has_seen_page_, true);
    const auto kept = kept_page_;
    lock.unlock();
    // Answers hold the text of those that they reuse, so only answers that reuse none are kept.
    const bool reuses = is_later_page && answers_many(*kept, addresses);
    const Symbols none;
    Symbols symbols;
    file_->use(
        [&](const File& file) { symbols = lookup_in(file, addresses, reuses ? *kept : none); });
    if (is_later_page && !reuses) {
      auto copy = std::make_shared<const Symbols>(symbols);
      lock.lock();
      kept_page_.swap(copy);
    }
    return symbols;
  }

  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const override {
    std::optional<std::uint64_t> address;
    file_->use([&](const File& file) { address = address_in(file, name); });
    return address;
  }

  [[nodiscard]] std::vector<Warning> warnings() const override {
    std::vector<Warning> result;
    if (lacks_newline_) {
      result.push_back({"no-final-newline", "its last line has no newline: it may be cut short"});
    }
    const std::scoped_lock lock(mutex_);
    if (const std::uint64_t count = index_.bad_lines + bad_lines_.size(); count > 0) {
      result.push_back(
          {"bad-lines", fmt::format("lines that cannot be parsed were skipped: {}", count)});
    }
    return result;
  }

 private:
  /// Batches of these sizes are taken for the profiles of a run, which have about half of their
  /// addresses in common. So once there is a second, its answers are kept for as long as they
  /// serve.
  static constexpr std::size_t least_page_size = 1000;
  static constexpr std::size_t most_page_size = 20'000;
  static constexpr std::size_t usual_answer_bytes = 400;

  [[nodiscard]] Symbols lookup_in(const File& file, std::span<const std::uint64_t> addresses,
                                  const Symbols& earlier) const {
    constexpr std::size_t least_part_size = 10'000;
    std::vector<Symbols> parts(
        std::clamp<std::size_t>(addresses.size() / least_part_size, 1, budget_.count()));
    budget_.for_each(parts.size(), [&](std::size_t part) {
      const auto start = [&](std::size_t n) { return addresses.size() * n / parts.size(); };
      Lookup lookup(file, index_, earlier);
      lookup.run(addresses.subspan(start(part), start(part + 1) - start(part)));
      parts[part] = std::move(lookup.symbols);
      const std::scoped_lock lock(mutex_);
      bad_lines_.insert(lookup.bad_lines.begin(), lookup.bad_lines.end());
    });
    for (const Symbols& later : std::span(parts).subspan(1)) {
      append(later, parts.front());
    }
    return std::move(parts.front());
  }

  [[nodiscard]] std::optional<std::uint64_t> address_in(const File& file,
                                                        std::string_view name) const {
    const std::string wanted = demangle(name);
    std::set<std::uint64_t> matches;
    Buffer buffer;
    for (const Function& function : index_.functions) {
      const Span start{function.block.offset, std::min(function.block.size, wanted.size() + 80)};
      std::string_view text = read_span(file, start, buffer);
      if (parse_symbol(take_line(text)).value_or(SymbolRecord{}).name == wanted) {
        matches.insert(function.address);
      }
    }
    for (const Named& symbol : index_.publics) {
      if (symbol.name.size == wanted.size() && read_span(file, symbol.name, buffer) == wanted) {
        matches.insert(symbol.key);
      }
    }
    return matches.size() == 1 ? std::optional(*matches.begin()) : std::nullopt;
  }

  SymbolTableInfo info_;
  std::unique_ptr<HeldFile> file_;
  SymIndex index_;
  bool lacks_newline_;
  ThreadBudget& budget_;
  mutable std::mutex mutex_;
  mutable std::set<std::uint64_t> bad_lines_;
  mutable bool has_seen_page_ = false;
  mutable std::shared_ptr<const Symbols> kept_page_ = std::make_shared<const Symbols>();
};

}  // namespace

std::shared_ptr<const SymbolTable> open_table(ModuleId id, Stream& text,
                                              std::unique_ptr<HeldFile> on_disk,
                                              ThreadBudget& budget) {
  constexpr std::size_t piece_size = std::size_t{256} << 10;
  const bool needs_copy = !on_disk;
  auto copy = needs_copy ? std::optional(File::anonymous()) : std::nullopt;
  Indexer indexer;
  std::uint64_t offset = 0;
  const auto take = [&](std::string_view lines) {
    const bool is_needed = indexer.add(lines, offset);
    if (needs_copy && is_needed) {
      with_context("its scratch copy in " + temporary_directory(), [&] { copy->write(lines); });
    }
    offset += needs_copy && !is_needed ? 0 : lines.size();
  };

  // For a plain file, reading ahead would only add a copy.
  ThreadBudget nobody;
  const auto ahead = read_ahead(text, needs_copy ? budget : nobody);
  Buffer reading;
  for (std::size_t seen = 0;
       const std::size_t count = ahead->read(reading.room(piece_size).first(piece_size));
       seen = reading.size()) {
    reading.resize(seen + count);
    const std::size_t newline = reading.view().substr(seen).rfind('\n');
    if (newline != std::string_view::npos) {
      const std::string_view rest = reading.view().substr(seen + newline + 1);
      take(reading.view().substr(0, seen + newline + 1));
      std::ranges::copy(rest, reading.data());
      reading.resize(rest.size());
    } else if (reading.size() > LineReader::max_line_size) {
      throw Error(fmt::format("a line is longer than the limit of {} MiB",
                              LineReader::max_line_size >> 20));
    }
  }

  const std::string_view last_line = trim(reading.view());
  if (contains(last_line, "\r")) {
    throw Error("its lines end in a carriage return alone; convert it with: tr '\\r' '\\n'");
  }
  if (text.was_cut() || (!last_line.empty() && !is_record(last_line))) {
    throw Error(text.was_cut() ? "cut short: its compressed stream ends early"
                               : "cut short: its last line is not a whole record");
  }
  take(reading.view());
  auto file = needs_copy ? std::make_unique<HeldFile>(std::move(*copy), "") : std::move(on_disk);
  return std::make_shared<BreakpadTable>(std::move(id), std::move(file),
                                         std::move(indexer).finish(), !last_line.empty(), budget);
}

}  // namespace symbolicate::breakpad
