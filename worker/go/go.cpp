#include "worker/go/go.h"

#include <map>

#include "worker/go/function_table.h"

namespace symbolicate::worker {
namespace {

/// Reads one function, with the calls that were inlined into it.
class GoFunctionReader {
 public:
  GoFunctionReader(const go::FunctionTable& table, const go::Function& function, StringTable& text)
      : table_(table),
        function_(function),
        text_(text),
        calls_(table.runs(function, function.inlined_calls)) {}

  Unit read() && {
    read_lines();
    const Range whole{function_.range.begin,
                      unit_.lines.empty() ? function_.range.end : unit_.lines.back().range.end};
    unit_.scopes.push_back({.name = text_.intern(function_.name), .entry = whole.begin});
    unit_.spans.push_back({whole, 0, whole});
    std::vector<Line> unknown;
    for (const go::Run& run : calls_) {
      const Index scope = scope_of(run.value, 0);
      if (scope == no_index) {
        // The lines there are of a function that cannot be named.
        unknown.push_back({run.range});
      } else {
        unit_.spans.push_back({run.range & whole, scope, whole});
      }
    }
    unit_.lines.insert(unit_.lines.end(), unknown.begin(), unknown.end());
    unit_.lines = flatten(unit_.lines);
    return std::move(unit_);
  }

 private:
  void read_lines() {
    const auto files = table_.runs(function_, function_.files);
    for (const go::Run& line : table_.runs(function_, function_.lines)) {
      for (const go::Run& file : overlapping(files, line.range)) {
        const std::string_view name = table_.file(function_, file.value);
        unit_.lines.push_back({line.range & file.range,
                               name.empty() ? no_index : text_.intern(name),
                               static_cast<std::uint32_t>(std::max(line.value, 0))});
      }
    }
  }

  /// `no_index` if the call cannot be read.
  Index scope_of(std::int32_t number, int depth) {
    constexpr int max_depth = 256;
    if (number < 0) {
      return 0;
    }
    const auto [known, fresh] = scopes_.try_emplace(number, no_index);
    const auto call = fresh ? table_.inlined_call(function_, number) : std::nullopt;
    const auto* outer = call ? item_at(calls_, call->site) : nullptr;
    const Index parent =
        outer != nullptr && depth < max_depth ? scope_of(outer->value, depth + 1) : no_index;
    if (call && parent != no_index) {
      const Line* line = item_at(unit_.lines, call->site);
      known->second = static_cast<Index>(unit_.scopes.size());
      unit_.scopes.push_back({.name = text_.intern(call->name),
                              .parent = parent,
                              .call_file = line != nullptr ? line->file : no_index,
                              .call_line = line != nullptr ? line->number : 0});
    }
    return known->second;
  }

  const go::FunctionTable& table_;
  const go::Function& function_;
  StringTable& text_;
  std::vector<go::Run> calls_;
  std::map<std::int32_t, Index> scopes_;
  Unit unit_;
};

/// Each function is a unit.
class GoReader final : public UnitReader {
 public:
  explicit GoReader(const go::FunctionTable& table) : table_(table) {}

  Unit read(Index index, Ranges /*wanted*/, StringTable& text) override {
    const go::Function function = table_.function(index);
    return GoFunctionReader(table_, function, text).read();
  }

 private:
  const go::FunctionTable& table_;
};

class GoInfo final : public DebugInfo {
 public:
  GoInfo(go::FunctionTable table, std::vector<UnitRange> units)
      : table_(std::move(table)), units_(std::move(units)) {}

  std::vector<UnitRange> index(const Work& /*work*/) override { return std::move(units_); }
  [[nodiscard]] std::unique_ptr<UnitReader> reader(const Work& /*work*/) const override {
    return std::make_unique<GoReader>(table_);
  }

 private:
  go::FunctionTable table_;
  std::vector<UnitRange> units_;
};

}  // namespace

void add_go_functions(Binary& binary, std::uint64_t base, std::vector<CodeSymbol>& symbols) {
  if (binary.debug_info || binary.facts.segments.empty()) {
    return;
  }
  auto table = go::FunctionTable::find({binary.code.file, binary.facts.segments, base});
  if (!table) {
    binary.warnings.add("unread-go-table",
                        "it is a Go program, but has no function table of Go 1.16 or later that "
                        "can be placed: use a build with its debug information");
    return;
  }
  std::vector<UnitRange> units;
  for (Index index = 0; index < table->size(); ++index) {
    // One without lines only marks a place, such as where C code lies among that of Go.
    if (const go::Function function = table->function(index);
        function.lines != 0 && !function.range.empty()) {
      units.push_back({function.range, index});
      symbols.push_back({function.range.begin, 0, function.name, Rank::last_resort});
      symbols.push_back({.address = function.range.end});
    }
  }
  binary.debug_info = std::make_unique<GoInfo>(std::move(*table), std::move(units));
}

}  // namespace symbolicate::worker
