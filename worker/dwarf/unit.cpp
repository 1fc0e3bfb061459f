#include <llvm/DebugInfo/DWARF/DWARFDebugLine.h>

#include <unordered_map>

#include "worker/dwarf/entries.h"
#include "worker/dwarf/names.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::dwarf;

/// A unit's line program, which also names its files.
class LineTable {
 public:
  LineTable(const Entries& entries, llvm::DWARFUnit& unit, StringTable& text)
      : entries_(entries), text_(text), folder_(entries.text(unit.getUnitDIE(), DW_AT_comp_dir)) {
    if (auto offset = toSectionOffset(unit.getUnitDIE().find(DW_AT_stmt_list))) {
      llvm::DWARFDataExtractor data(unit.getLineSection().Data, unit.isLittleEndian(),
                                    unit.getAddressByteSize());
      const auto warn = [&](llvm::Error error) { entries.warn(std::move(error)); };
      warn(table_.parse(data, &*offset, unit.getContext(), &unit, warn));
    }
    files_.resize(table_.Prologue.FileNames.size() + 1, no_index);
  }

  Index file(std::uint64_t number) {
    if (number >= files_.size()) {
      return no_index;
    }
    constexpr auto absolute = llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath;
    if (std::string path; files_[number] == no_index && !table_.Prologue.FileNames.empty() &&
                          table_.getFileNameByIndex(number, folder_, absolute, path)) {
      files_[number] = text_.intern(path);
    }
    return files_[number];
  }

  std::vector<Line> lines(Ranges wanted) {
    struct Rows {
      Range range;
      std::span<const llvm::DWARFDebugLine::Row> rows;  // The last only marks the end.
    };
    std::vector<Rows> sequences;
    for (const auto& sequence : llvm::reverse(table_.Sequences)) {
      sequences.push_back(
          {entries_.live_range(sequence.LowPC, sequence.HighPC),
           std::span(table_.Rows)
               .subspan(sequence.FirstRowIndex, sequence.LastRowIndex - sequence.FirstRowIndex)});
    }
    const auto address = [base = entries_.files().base](const llvm::DWARFDebugLine::Row& row) {
      return row.Address.Address - base;
    };
    std::vector<Line> lines;
    for (const auto& [range, rows] : clip(flatten(sequences), wanted)) {
      auto next = std::ranges::upper_bound(rows.begin() + 1, rows.end(), range.begin, {}, address);
      for (std::uint64_t at = range.begin; at < range.end && next != rows.end(); ++next) {
        const std::uint64_t end = std::min(range.end, address(*next));
        if (at < end) {
          append(lines, {{at, end}, file(next[-1].File), next[-1].Line, next[-1].Column});
          at = end;
        }
      }
    }
    return lines;
  }

 private:
  static void append(std::vector<Line>& lines, const Line& line) {
    Line* last = lines.empty() ? nullptr : &lines.back();
    if (last != nullptr && last->range.end == line.range.begin && last->file == line.file &&
        last->number == line.number && last->column == line.column) {
      last->range.end = line.range.end;
    } else {
      lines.push_back(line);
    }
  }

  const Entries& entries_;
  StringTable& text_;
  std::string_view folder_;
  llvm::DWARFDebugLine::LineTable table_;
  std::vector<Index> files_;
};

/// Passes once over a unit's entries, and notes the functions and calls that have wanted code.
class ScopeReader {
 public:
  ScopeReader(const Entries& entries, llvm::DWARFUnit& unit, LineTable& lines, Ranges wanted,
              StringTable& text)
      : entries_(entries), unit_(unit), lines_(lines), wanted_(wanted), text_(text) {}

  Unit read() {
    const llvm::DWARFDataExtractor data = unit_.getDebugInfoExtractor();
    const std::uint64_t end = unit_.getNextUnitOffset();
    std::uint64_t offset = unit_.getOffset() + unit_.getHeaderSize();
    std::size_t depth = 0;
    for (llvm::DWARFDebugInfoEntry entry;
         offset < end && entry.extractFast(unit_, &offset, data, end, 0);) {
      const Tag tag = entry.getTag();
      if (tag == DW_TAG_subprogram) {
        enter_function(entry, depth);
      } else if (tag == DW_TAG_inlined_subroutine && !open_.empty() &&
                 !open_.back().function.empty()) {
        enter_call(entry, depth);
      }
      if (entry.hasChildren() && !skip_type(entry, offset)) {
        ++depth;
      } else if (tag == DW_TAG_null && depth-- <= 1) {
        break;
      }
      while (!open_.empty() && open_.back().depth >= depth) {
        open_.pop_back();
      }
    }
    return std::move(result_);
  }

 private:
  /// A function or call that the reader is within.
  struct Open {
    llvm::DWARFDebugInfoEntry entry;
    std::size_t depth;
    llvm::SmallVector<Range, 4> function;  ///< The wanted ranges of the outermost function.
    Index scope = no_index;                ///< Unset until it proves to have wanted code.
  };

  /// Types are most of a C++ unit. GCC, which alone says where they end, puts code only into
  /// those that are local to a function.
  bool skip_type(const llvm::DWARFDebugInfoEntry& entry, std::uint64_t& offset) const {
    if (!open_.empty() || !isType(entry.getTag())) {
      return false;
    }
    const auto sibling = toRelativeReference(llvm::DWARFDie(&unit_, &entry).find(DW_AT_sibling));
    if (!sibling || unit_.getOffset() + *sibling < offset) {
      return false;
    }
    offset = unit_.getOffset() + *sibling;
    return true;
  }

  void enter_function(const llvm::DWARFDebugInfoEntry& entry, std::size_t depth) {
    const llvm::DWARFDie die(&unit_, &entry);
    Open& function = open_.emplace_back(Open{entry, depth, entries_.ranges(die)});
    const std::uint64_t start = function.function.empty() ? 0 : function.function.front().begin;
    llvm::erase_if(function.function,
                   [&](Range range) { return overlapping(wanted_, range).empty(); });
    if (!function.function.empty()) {
      function.scope = add({.name = name_of(die), .entry = start});
    }
    for (const Range range : function.function) {
      result_.spans.push_back({range, function.scope, range});
    }
  }

  void enter_call(const llvm::DWARFDebugInfoEntry& entry, std::size_t depth) {
    const Open& call = open_.emplace_back(Open{entry, depth, open_.back().function});
    for (const Range range : entries_.ranges({&unit_, &entry})) {
      for (const Range function : call.function) {
        if (!overlapping(wanted_, range & function).empty()) {
          result_.spans.push_back({range & function, innermost_scope(), function});
        }
      }
    }
  }

  /// Makes a scope for each open call that has none yet.
  Index innermost_scope() {
    auto open = open_.end() - 1;
    while (open->scope == no_index) {
      --open;
    }
    for (++open; open != open_.end(); ++open) {
      const llvm::DWARFDie die(&unit_, &open->entry);
      const auto file = toUnsigned(die.find(DW_AT_call_file));
      open->scope = add({name_of(die), open[-1].scope, file ? lines_.file(*file) : no_index,
                         static_cast<std::uint32_t>(toUnsigned(die.find(DW_AT_call_line), 0))});
      result_.scopes.back().call_column =
          static_cast<std::uint32_t>(toUnsigned(die.find(DW_AT_call_column), 0));
    }
    return open_.back().scope;
  }

  Index add(const Scope& scope) {
    result_.scopes.push_back(scope);
    return static_cast<Index>(result_.scopes.size() - 1);
  }

  Index name_of(const llvm::DWARFDie& die) {
    const auto origin = toRelativeReference(die.find(DW_AT_abstract_origin));
    if (!origin || die.getTag() == DW_TAG_subprogram) {
      return read_name(die);
    }
    const auto [known, fresh] = names_.try_emplace(*origin);
    if (fresh) {
      known->second = read_name(die);
    }
    return known->second;
  }

  Index read_name(const llvm::DWARFDie& die) {
    const auto entry = Entry::read(unit_, die.getOffset());
    return text_.intern(entry ? function_names_.of(*entry) : "");
  }

  const Entries& entries_;
  llvm::DWARFUnit& unit_;
  LineTable& lines_;
  Ranges wanted_;
  StringTable& text_;
  FunctionNames function_names_{entries_};
  Unit result_;
  std::vector<Open> open_;
  std::unordered_map<std::uint64_t, Index> names_;  ///< Of inlined functions, by their entries.
};

}  // namespace

Unit read_unit(const Entries& entries, llvm::DWARFUnit& skeleton, llvm::DWARFUnit& unit,
               Ranges wanted, StringTable& text) {
  LineTable lines(entries, skeleton, text);
  Unit result = ScopeReader(entries, unit, lines, wanted, text).read();
  result.lines = lines.lines(wanted);
  return result;
}

}  // namespace symbolicate::worker
