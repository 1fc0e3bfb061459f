#include "formats/profiles/apple/rewriter.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/text_stream.h"

namespace symbolicate::apple {
namespace {

constexpr std::uint64_t least_listed_count = 5;  // In the summaries of `sample`.

struct PlacedUse : FrameUse {
  Frames::Place place;
};

/// The function that holds a frame's address. Calls inlined into it have no place in these reports.
struct Found {
  std::string name;
  std::string source;  ///< "FILE:LINE", or empty.
  std::uint64_t start;
  std::uint64_t size;
};

std::optional<Found> find(const ProfileSymbols& all, const PlacedUse& use, const FrameText& frame) {
  if (!all.has(use.place.library) || use.is_inlined) {
    return std::nullopt;
  }
  const Symbols& symbols = all[use.place.library];
  const std::uint64_t address = frame.address - use.place.base;
  const Symbol* symbol = symbols.find(use.is_caller ? nudge(address) : address);
  if (symbol == nullptr) {
    return std::nullopt;
  }
  const SymbolFrame& outer = symbols.frames_of(*symbol).back();
  const auto file = base_name(symbols.strings.or_empty(outer.file));
  return Found{printable(symbols.strings[outer.function]),
               file.empty() ? "" : fmt::format("{}:{}", printable(file), outer.line),
               use.place.base + symbol->function_start, symbol->function_size};
}

/// "4,16,..." for a line of several addresses, as far as they lie in the function.
std::string offsets_of(const FrameText& frame, const Found& found) {
  std::string offsets = std::to_string(frame.address - found.start);
  for (auto rest = text_after(frame.addresses, ","); !rest.empty();) {
    const auto address = parse_hex(take_until(rest, ','));
    if (!address || *address < found.start ||
        (found.size != 0 && *address - found.start >= found.size)) {
      return offsets + ",...";
    }
    offsets += "," + std::to_string(*address - found.start);
  }
  return offsets;
}

std::string describe(const FrameText& frame, const PlacedUse& use, const Found& found,
                     ReportKind kind) {
  const auto source = [&](const char* before, const char* after) {
    return found.source.empty() ? "" : before + found.source + after;
  };
  const std::string offsets = offsets_of(frame, found);
  if (kind == ReportKind::crash) {
    return fmt::format("{} + {}{}", found.name, offsets, source(" (", ")"));
  }
  if (kind == ReportKind::spindump) {
    return fmt::format("{} + {} ({}{} + {}) [{}]", found.name, offsets, source("", " in "),
                       frame.module, frame.address - use.place.base, frame.addresses);
  }
  return fmt::format("{}  (in {}) + {}  [{}]{}", found.name, frame.module, offsets, frame.addresses,
                     source("  ", ""));
}

/// One pass over the report.
class Pass {
 public:
  Pass(ReportKind kind, std::span<const PlacedUse> uses, const ProfileSymbols& symbols, Sink& out)
      : kind_(kind), uses_(uses), symbols_(symbols), out_(out) {}

  /// Summaries repeat frames above and below the trees, so those are all looked at first.
  void survey(std::string_view text) {
    for_each_line(text, [&](std::string_view line, std::string_view, const PlacedUse* use) {
      if (use == nullptr) {
        return;
      }
      const FrameText frame = parse_frame(parse_counted(line, kind_)->text, kind_);
      const auto found = find(symbols_, *use, frame);
      if (found) {
        const PlacedUse*& known =
            by_address_[{frame.address, std::string(frame.module)}][use->process];
        known = known != nullptr && known->is_caller ? known : use;
      }
      if (kind_ == ReportKind::sample && use->self > 0 && !frame.symbol.empty()) {
        Tops& tops = tops_[{use->process, std::string(frame.module)}];
        tops.self[found ? found->name : std::string(frame.symbol)] += use->self;
        tops.changed |= found && found->name != frame.symbol;
      }
    });
  }

  void write(std::string_view text) {
    bool in_tops = false;
    for_each_line(text, [&](std::string_view line, std::string_view ending, const PlacedUse* use) {
      if (in_tops && contains(line, " (in ")) {
        add_top(line, ending);
        return;
      }
      write_tops();
      in_tops = trim(line).starts_with("Sort by top of stack");
      const auto counted = parse_counted(line, kind_);
      out_.write(counted ? rewritten(line, parse_frame(counted->text, kind_), use) : line);
      out_.write(ending);
    });
    write_tops();
  }

 private:
  /// The samples that end in each function of a module, among those that `sample` named.
  struct Tops {
    std::map<std::string, std::uint64_t> self;
    bool changed = false;
    bool listed = false;
  };

  template <typename Visit>
  void for_each_line(std::string_view text, const Visit& visit) {
    const auto stream = stream_of(text);
    LineReader lines(*stream);
    auto next = uses_.begin();
    process_ = next == uses_.end() ? ProcessIndex(0) : next->process;
    while (const auto line = lines.next()) {
      const PlacedUse* use =
          next != uses_.end() && next->line == lines.number() ? &*next++ : nullptr;
      process_ = use != nullptr ? use->process : process_;
      visit(*line, lines.ending(), use);
    }
  }

  /// Without `use`, the line is in a summary, and is taken as the same frame in a tree was.
  std::string rewritten(std::string_view line, const FrameText& frame, const PlacedUse* use) {
    if (use == nullptr) {
      const auto known = by_address_.find({frame.address, std::string(frame.module)});
      if (known != by_address_.end()) {
        const auto ours = known->second.find(process_);
        use = (ours != known->second.end() ? ours : known->second.begin())->second;
      }
    }
    const auto found = use == nullptr ? std::nullopt : find(symbols_, *use, frame);
    std::string result(line);
    if (found && (kind_ == ReportKind::crash || !frame.module.empty())) {
      result.replace(static_cast<std::size_t>(frame.span.data() - line.data()), frame.span.size(),
                     (frame.span.empty() ? " " : "") + describe(frame, *use, *found, kind_));
    }
    return result;
  }

  /// "Sort by top of stack" adds samples up by name, so where names change it is counted again.
  void add_top(std::string_view line, std::string_view ending) {
    std::string_view text = line;
    const auto indent = take_while(text, is_blank);
    const std::uint64_t count = parse_decimal(take_last_word(text)).value_or(0);
    skip_last_blanks(text);
    const FrameText frame = parse_frame(text, kind_);
    const auto tops = tops_.find({process_, std::string(frame.module)});
    if (frame.address != no_address || tops == tops_.end() || !tops->second.changed) {
      top_lines_.emplace_back(count, rewritten(line, frame, nullptr).append(ending));
    } else if (!std::exchange(tops->second.listed, true)) {
      for (const auto& [name, self] : tops->second.self) {
        if (self >= least_listed_count) {
          top_lines_.emplace_back(
              self, fmt::format("{}{}  (in {})        {}{}", indent, name, frame.module, self,
                                ending.empty() ? "\n" : ending));
        }
      }
    }
  }

  void write_tops() {
    std::ranges::stable_sort(top_lines_, std::greater(), [](const auto& top) { return top.first; });
    for (const auto& top : top_lines_) {
      out_.write(top.second);
    }
    top_lines_.clear();
  }

  ReportKind kind_;
  std::span<const PlacedUse> uses_;
  const ProfileSymbols& symbols_;
  Sink& out_;
  ProcessIndex process_;
  /// By address and module, then by process.
  std::map<std::pair<std::uint64_t, std::string>, std::map<ProcessIndex, const PlacedUse*>>
      by_address_;
  std::map<std::pair<ProcessIndex, std::string>, Tops> tops_;
  std::vector<std::pair<std::uint64_t, std::string>> top_lines_;
};

class ReportRewriter final : public Rewriter {
 public:
  ReportRewriter(std::shared_ptr<const Buffer> text, ReportKind kind, std::vector<PlacedUse> uses)
      : text_(std::move(text)), kind_(kind), uses_(std::move(uses)) {}

  void write(const ProfileSymbols& symbols, Sink& out) const override {
    Pass pass(kind_, uses_, symbols, out);
    pass.survey(text_->view());
    pass.write(text_->view());
  }

 private:
  std::shared_ptr<const Buffer> text_;
  ReportKind kind_;
  std::vector<PlacedUse> uses_;  ///< By line.
};

}  // namespace

std::shared_ptr<const Rewriter> make_rewriter(std::shared_ptr<const Buffer> text, ReportKind kind,
                                              std::span<const FrameUse> uses, Frames& frames) {
  std::vector<PlacedUse> placed;
  placed.reserve(uses.size());
  for (const FrameUse& use : uses) {
    if (use.line != 0) {
      placed.push_back({use, frames.place_of(use.text, use.process)});
    }
  }
  std::ranges::sort(placed, {}, &PlacedUse::line);
  return std::make_shared<ReportRewriter>(std::move(text), kind, std::move(placed));
}

}  // namespace symbolicate::apple
