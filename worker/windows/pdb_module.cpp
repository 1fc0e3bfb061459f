#include <llvm/DebugInfo/CodeView/DebugChecksumsSubsection.h>
#include <llvm/DebugInfo/CodeView/DebugInlineeLinesSubsection.h>
#include <llvm/DebugInfo/CodeView/DebugLinesSubsection.h>
#include <llvm/DebugInfo/CodeView/Line.h>
#include <llvm/DebugInfo/CodeView/SymbolDeserializer.h>
#include <llvm/DebugInfo/CodeView/SymbolRecordHelpers.h>
#include <llvm/Support/DataExtractor.h>

#include <unordered_map>

#include "worker/windows/pdb_file.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::codeview;

/// Reads the procedures of one module, with their lines and the calls inlined into them.
class ModuleReader {
 public:
  ModuleReader(PdbFile& pdb, PdbNames& names, const llvm::pdb::ModuleDebugStreamRef& module,
               StringTable& text)
      : pdb_(pdb),
        names_(names),
        module_(module),
        text_(text),
        checksums_(check(module.findChecksumsSubsection())) {}

  Unit read(Ranges wanted) {
    for_each_subsection<DebugLinesSubsectionRef>(
        module_, [&](const auto& lines) { add_lines(lines, wanted); });
    own_lines_ = flatten(own_lines_);
    unit_.lines = own_lines_;
    for_each_subsection<DebugInlineeLinesSubsectionRef>(module_, [&](const auto& inlinees) {
      for (const InlineeSourceLine& inlinee : inlinees) {
        inlinees_.emplace(inlinee.Header->Inlinee.getIndex(), *inlinee.Header);
      }
    });
    for (const CVSymbol& record : module_.getSymbolArray()) {
      visit(record, wanted);
    }
    unit_.lines = flatten(unit_.lines);
    return std::move(unit_);
  }

 private:
  /// Code of a function or call that is on one line of its source.
  struct Stretch : Line {
    Index scope = no_index;
  };
  /// A record that others lie within. It has no code unless it is a wanted function or in one.
  struct Open {
    Range function{};
    std::vector<Stretch> code{};
  };

  void visit(const CVSymbol& record, Ranges wanted) {
    const SymbolKind kind = record.kind();
    if (kind == S_COMPILE3) {
      const auto language =
          check(SymbolDeserializer::deserializeAs<Compile3Sym>(record)).getLanguage();
      has_overloads_ = language == llvm::codeview::SourceLanguage::Cpp;
    } else if (kind == S_GPROC32 || kind == S_LPROC32) {
      const auto procedure = check(SymbolDeserializer::deserializeAs<ProcSym>(record));
      const Range range = pdb_.range(procedure.Segment, procedure.CodeOffset, procedure.CodeSize);
      procedures_.try_emplace(range.begin, procedure);
      open_.push_back(function(procedure, range, wanted));
    } else if (kind == S_SEPCODE) {
      open_.push_back(separated_code(record, wanted));
    } else if ((kind == S_INLINESITE || kind == S_INLINESITE2) && !open_.empty()) {
      open_.push_back(call(record, open_.back()));
    } else if (symbolOpensScope(kind) || kind == S_WITH32) {
      open_.push_back(open_.empty() ? Open{} : open_.back());
    } else if (symbolEndsScope(kind) && !open_.empty()) {
      open_.pop_back();
    }
  }

  Open function(const ProcSym& procedure, Range range, Ranges wanted) {
    if (overlapping(wanted, range).empty()) {
      return {};
    }
    const auto scope = static_cast<Index>(unit_.scopes.size());
    const std::string parameters = has_overloads_ ? names_.parameters(procedure.FunctionType) : "";
    unit_.scopes.push_back(
        {.name = text_.intern(procedure.Name.str() + parameters), .entry = range.begin});
    unit_.spans.push_back({range, scope, range});
    std::vector<Stretch> code{{{range}, scope}};
    for (const Line& line : overlapping(own_lines_, range)) {
      code.push_back({{line.range & range, line.file, line.number}, scope});
    }
    return {range, flatten(code)};
  }

  /// A cold part of an earlier procedure. LLVM does not decode this record.
  Open separated_code(const CVSymbol& record, Ranges wanted) {
    const llvm::DataExtractor fields(record.content(), true, 0);
    const auto field = [&](std::uint64_t at, std::uint32_t size) {
      return fields.getUnsigned(&at, size);
    };
    const auto range_at = [&](std::uint64_t section, std::uint64_t offset) {
      return pdb_.range(static_cast<unsigned>(field(section, 2)), field(offset, 4), field(8, 4));
    };
    const auto parent = procedures_.find(range_at(26, 20).begin);
    return parent == procedures_.end() ? Open{}
                                       : function(parent->second, range_at(24, 16), wanted);
  }

  /// A call has no line of its own: that is whichever its caller is on at the same address.
  Open call(const CVSymbol& record, const Open& caller) {
    const std::size_t header_size = record.kind() == S_INLINESITE ? 12 : 16;
    if (caller.code.empty() || record.content().size() < header_size) {
      return {};
    }
    const std::uint32_t id = llvm::support::endian::read32le(record.content().data() + 8);
    const auto [name, fresh] = inlinee_names_.try_emplace(id);
    if (fresh) {
      name->second = text_.intern(names_.inlinee(module_, id, has_overloads_));
    }
    Open site{caller.function};
    for (const Line& line :
         flatten(annotated_lines(record.content().drop_front(header_size), id, caller.function))) {
      for (const Stretch& outer : overlapping(caller.code, line.range)) {
        const Scope* last = site.code.empty() ? nullptr : &unit_.scopes.back();
        if (last == nullptr || last->parent != outer.scope || last->call_file != outer.file ||
            last->call_line != outer.number) {
          unit_.scopes.push_back({name->second, outer.scope, outer.file, outer.number});
        }
        const Stretch stretch{{line.range & outer.range, line.file, line.number},
                              static_cast<Index>(unit_.scopes.size() - 1)};
        site.code.push_back(stretch);
        unit_.lines.push_back(stretch);
        unit_.spans.push_back({stretch.range, stretch.scope, caller.function});
      }
    }
    return site;
  }

  /// Runs the little program that gives an inlined call's code and lines.
  std::vector<Line> annotated_lines(llvm::ArrayRef<std::uint8_t> program, std::uint32_t id,
                                    Range function) {
    using Op = BinaryAnnotationsOpCode;
    std::vector<Line> lines;
    Line next{{function.begin, 0}};
    if (const auto inlinee = inlinees_.find(id); inlinee != inlinees_.end()) {
      next.file = file(inlinee->second.FileID);
      next.number = inlinee->second.SourceLineNum;
    }
    // A line without a length lasts until the next one.
    const auto close_last = [&](std::uint64_t end) {
      if (!lines.empty() && lines.back().range.end == 0) {
        lines.back().range.end = end;
      }
    };
    const auto emit = [&](std::uint32_t advance) {
      close_last(next.range.begin += advance);
      lines.push_back(next);
    };
    for (const DecodedAnnotation& step : llvm::make_range(BinaryAnnotationIterator(program), {})) {
      const auto line_change = static_cast<std::uint32_t>(step.S1);
      if (step.OpCode == Op::CodeOffset) {
        next.range.begin = function.begin + step.U1;
      } else if (step.OpCode == Op::ChangeFile) {
        next.file = file(step.U1);
      } else if (step.OpCode == Op::ChangeLineOffset) {
        next.number += line_change;
      } else if (step.OpCode == Op::ChangeCodeOffset ||
                 step.OpCode == Op::ChangeCodeOffsetAndLineOffset) {
        next.number += line_change;
        emit(step.U1);
      } else if (step.OpCode == Op::ChangeCodeLength) {
        close_last(next.range.begin += step.U1);
      } else if (step.OpCode == Op::ChangeCodeLengthAndCodeOffset) {
        emit(step.U2);
        close_last(next.range.begin + step.U1);
      }
    }
    return lines;
  }

  void add_lines(const DebugLinesSubsectionRef& lines, Ranges wanted) {
    const LineFragmentHeader& header = *lines.header();
    const Range code = pdb_.range(header.RelocSegment, header.RelocOffset, header.CodeSize);
    if (overlapping(wanted, code).empty()) {
      return;
    }
    const auto first = static_cast<std::ptrdiff_t>(own_lines_.size());
    for (const LineColumnEntry& block : lines) {
      for (const LineNumberEntry& entry : block.LineNumbers) {
        const LineInfo info(entry.Flags);
        const bool marker = info.isAlwaysStepInto() || info.isNeverStepInto();
        own_lines_.push_back({{code.begin + entry.Offset, code.end},
                              file(block.NameIndex),
                              marker ? 0 : info.getStartLine()});
      }
    }
    // Each reaches to the end for now, and `flatten` cuts it where a later one begins.
    std::stable_sort(own_lines_.begin() + first, own_lines_.end(),
                     [](const Line& a, const Line& b) { return a.range.begin < b.range.begin; });
  }

  Index file(std::uint32_t checksum_offset) {
    const auto [known, fresh] = files_.try_emplace(checksum_offset, no_index);
    if (fresh && checksums_.valid()) {
      if (const auto entry = checksums_.getArray().at(checksum_offset); entry != checksums_.end()) {
        known->second = text_.intern(pdb_.string(entry->FileNameOffset));
      }
    }
    return known->second;
  }

  PdbFile& pdb_;
  PdbNames& names_;
  const llvm::pdb::ModuleDebugStreamRef& module_;
  StringTable& text_;
  DebugChecksumsSubsectionRef checksums_;
  bool has_overloads_ = false;
  std::vector<Line> own_lines_;  ///< Of the outermost functions.
  std::unordered_map<std::uint32_t, InlineeSourceLineHeader> inlinees_;
  std::unordered_map<std::uint32_t, Index> inlinee_names_;
  std::unordered_map<std::uint32_t, Index> files_;
  std::unordered_map<std::uint64_t, ProcSym> procedures_;
  std::vector<Open> open_;
  Unit unit_;
};

class PdbReader final : public UnitReader {
 public:
  explicit PdbReader(std::string_view bytes) : pdb_(bytes), names_(pdb_) {}

  Unit read(Index index, Ranges wanted, StringTable& text) override {
    const auto module = pdb_.module(index);
    return module ? ModuleReader(pdb_, names_, *module, text).read(wanted) : Unit{};
  }

 private:
  PdbFile pdb_;
  PdbNames names_;
};

}  // namespace

std::unique_ptr<UnitReader> pdb_module_reader(std::string_view bytes) {
  return std::make_unique<PdbReader>(bytes);
}

}  // namespace symbolicate::worker
