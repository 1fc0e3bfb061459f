#include "formats/profiles/xctrace/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>
#include <set>

#include "base/scan.h"
#include "formats/profiles/xctrace/elements.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace xctrace {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view row_end = "</row>";
constexpr std::string_view root_end = "</trace-query-result>";
constexpr std::size_t piece_size = std::size_t{64} << 10;
constexpr std::size_t max_row_size = std::size_t{256} << 20;

class Tables {
 public:
  Tables() { recording_.profile.meta.interval = 0; }

  void add_schema(pugi::xml_node schema) {
    const std::string_view name = schema.attribute("name").value();
    columns_.clear();
    if (name != "time-profile" && name != "cpu-profile" && name != "counters-profile") {
      other_table_ = name;
      unread_tables_.emplace(name);
    } else if (table_.empty() || table_ == name) {
      table_ = name;
      for (const pugi::xml_node column : schema.children("col")) {
        const auto known = std::ranges::find(mnemonics, column.child_value("mnemonic"));
        columns_.push_back(static_cast<std::size_t>(known - mnemonics.begin()));
      }
    } else {
      unread_tables_.emplace(name);
    }
  }

  void add_row(pugi::xml_node row) {
    std::array<Value, mnemonics.size() + 1> cells{};
    std::size_t column = 0;
    for (pugi::xml_node cell = row.first_child(); cell; cell = cell.next_sibling(), ++column) {
      const std::size_t index = column < columns_.size() ? columns_[column] : mnemonics.size();
      cells[index] = elements_.value_of(cell);
      if (index == weight && !has_unit_ && cells[index].kind == Kind::number) {
        set_unit(cell.name(), cells[index].number);
      }
    }
    if (columns_.empty()) {
      return;
    }
    if (cells[time].kind != Kind::number) {
      throw Damage{row.offset_debug(), "a row has no time"};
    }
    const ThreadIndex owner = cells[thread].kind == Kind::thread ? ThreadIndex(cells[thread].row)
                                                                 : elements_.unknown_thread();
    const std::size_t index = recording_.sample(
        owner, cells[stack].kind == Kind::stack ? StackIndex(cells[stack].row) : StackIndex(),
        static_cast<double>(cells[time].number) / 1e6);
    Samples& samples = recording_.profile.threads[owner].samples;
    const auto amount = static_cast<double>(cells[weight].number);
    // Instruments can sample waiting threads too, and gives them the same weight.
    samples.cpu_delta.push_back(cells[weight].kind != Kind::number ? no_value
                                : cells[is_waiting].number != 0    ? 0
                                                                   : amount);
    if (events_) {
      samples.column(events_).set(index, amount);
    }
  }

  [[nodiscard]] bool has_samples_table() const { return !table_.empty(); }
  [[nodiscard]] const std::string& other_table() const { return other_table_; }

  Profile finish() && {
    if (recording_.profile.meta.cpu_delta_unit.empty()) {
      for (Thread& each : recording_.profile.threads) {
        each.samples.cpu_delta.clear();
      }
    }
    for (const std::string& name : unread_tables_) {
      recording_.note("several-events",
                      fmt::format("its table {} was read, and not {}", table_, name));
    }
    if (elements_.has_bare_addresses()) {
      recording_.note("no-modules", "it names no binaries; export it with Xcode 14.3 or later");
    }
    recording_.profile.meta.product = "Instruments";
    return std::move(recording_).finish();
  }

 private:
  enum Column : std::size_t { time, thread, weight, stack, is_waiting };
  static constexpr std::array<std::string_view, 5> mnemonics{"time", "thread", "weight", "stack",
                                                             "thread-state"};

  void set_unit(std::string_view element, std::uint64_t first_weight) {
    has_unit_ = true;
    Meta& meta = recording_.profile.meta;
    if (element == "weight") {
      meta.cpu_delta_unit = "ns";
      meta.interval = static_cast<double>(first_weight) / 1e6;
    } else if (element == "cycle-weight") {
      meta.cpu_delta_unit = "variable CPU cycles";
    } else if (element == "pmc-event") {  // A row stands for so many of a counter's events.
      events_ = add_metric(recording_.profile, {"events", "events"});
      recording_.profile.default_metric = "events";
      meta.samples_measure_time = false;
    }
  }

  Recording recording_;
  Elements elements_{recording_};
  std::vector<std::size_t> columns_;  ///< Of the table at hand; none if it is not read.
  std::string table_;
  std::string other_table_;
  std::set<std::string> unread_tables_;
  MetricIndex events_;
  bool has_unit_ = false;
};

/// Parses an export some rows at a time, so that memory does not follow its size. The parser knows
/// no entities but XML's own five, and opens nothing.
class Pieces {
 public:
  Pieces(Tables& tables, std::uint64_t first_line) : tables_(tables), line_(first_line) {}

  /// False if the export is cut short.
  bool read(Stream& stream) {
    std::string text;
    for (;;) {
      const std::size_t old = text.size();
      text.resize(old + piece_size);
      text.resize(old + read_fully(stream, std::span(text).subspan(old)));
      if (text.size() == old) {
        break;
      }
      const std::size_t from = old - std::min(old, row_end.size());
      if (const auto last = std::string_view(text).substr(from).rfind(row_end); last != npos) {
        const std::size_t size = from + last + row_end.size();
        parse(std::string_view(text).substr(0, size), "</node></trace-query-result>");
        text.erase(0, size);
      } else if (text.size() > max_row_size) {
        throw Error(fmt::format("line {}: a row is longer than 256 MiB", line_));
      }
    }
    const auto end = text.find(root_end);
    if (end != npos) {
      parse(std::string_view(text).substr(0, end), root_end);
    }
    return end != npos;
  }

  [[nodiscard]] std::uint64_t line() const { return line_; }

 private:
  /// `closing` ends the elements that are open after `piece`; they are opened again for the next.
  void parse(std::string_view piece, std::string_view closing) {
    copy_.assign(opening_).append(piece).append(closing);
    try {
      const auto result = document_.load_buffer_inplace(
          copy_.data(), copy_.size(), pugi::parse_escapes | pugi::parse_cdata, pugi::encoding_utf8);
      if (result.status == pugi::status_out_of_memory) {
        throw std::bad_alloc();
      }
      if (!result) {
        throw Damage{result.offset, std::string("bad XML: ") + result.description()};
      }
      for (const pugi::xml_node table : document_.first_child().children("node")) {
        for (const pugi::xml_node child : table.children()) {
          if (const std::string_view name = child.name(); name == "row") {
            tables_.add_row(child);
          } else if (name == "schema") {
            tables_.add_schema(child);
          }
        }
      }
    } catch (const Damage& damage) {
      const auto offset = std::max<std::ptrdiff_t>(damage.offset - std::ssize(opening_), 0);
      count_lines(piece.substr(0, static_cast<std::size_t>(offset)));
      throw Error(fmt::format("line {}: {}", line_, damage.problem));
    }
    count_lines(piece);
    opening_ = "<trace-query-result><node>";
  }

  void count_lines(std::string_view text) {
    for (auto at = text.find('\n'); at != npos; at = text.find('\n', at + 1)) {
      ++line_;
    }
  }

  Tables& tables_;
  std::uint64_t line_;
  std::string_view opening_;
  std::string copy_;
  pugi::xml_document document_;
};

/// Where `tag` starts a line, or follows the XML declaration.
std::size_t find_root(std::string_view head, std::string_view tag) {
  const auto at = head.find(tag);
  std::string_view before = head.substr(0, at);
  skip_last_blanks(before);
  return before.empty() || before.ends_with('\n') || before.ends_with("?>") ||
                 before.ends_with("]>")
             ? at
             : npos;
}

}  // namespace
}  // namespace xctrace

bool is_xctrace(std::string_view head) {
  return xctrace::find_root(head, "<trace-query-result") != xctrace::npos ||
         xctrace::find_root(head, "<trace-toc") != xctrace::npos;
}

std::optional<Profile> read_xctrace(PeekStream& stream, const ReadContext& context) {
  const auto refuse = [&](const std::string& what) -> std::optional<Profile> {
    if (!context.named_by_user) {
      return std::nullopt;
    }
    throw Error(fmt::format("{}; export the samples with: {}", what, xctrace_export_command));
  };
  const std::string_view head = stream.head();
  const auto root = xctrace::find_root(head, "<trace-query-result");
  if (root == xctrace::npos) {
    return refuse("it is only the table of contents of an Instruments trace");
  }
  if (head.substr(root).starts_with("<trace-query-result/>")) {
    return refuse("the query of this Instruments export matched no table");
  }
  xctrace::Tables tables;
  xctrace::Pieces pieces(
      tables, 1 + static_cast<std::uint64_t>(std::ranges::count(head.substr(0, root), '\n')));
  stream.skip(root);
  const bool whole = pieces.read(stream);
  if (!tables.has_samples_table()) {
    if (!whole && tables.other_table().empty()) {
      throw Error("the export ends before its first row");
    }
    return refuse(
        tables.other_table().empty()
            ? "the query of this Instruments export matched no table"
            : fmt::format("its Instruments table {} cannot be symbolicated", tables.other_table()));
  }
  Profile profile = std::move(tables).finish();
  if (!whole) {
    profile.warnings.push_back(
        {truncated_code, fmt::format("it is cut short after the row on line {}", pieces.line())});
  }
  return profile;
}

}  // namespace symbolicate
