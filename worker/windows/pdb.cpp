#include <llvm/DebugInfo/CodeView/DebugCrossExSubsection.h>
#include <llvm/DebugInfo/CodeView/DebugCrossImpSubsection.h>
#include <llvm/DebugInfo/CodeView/LazyRandomTypeCollection.h>
#include <llvm/DebugInfo/CodeView/SymbolDeserializer.h>
#include <llvm/DebugInfo/CodeView/TypeDeserializer.h>
#include <llvm/DebugInfo/PDB/Native/ISectionContribVisitor.h>
#include <llvm/DebugInfo/PDB/Native/InfoStream.h>
#include <llvm/DebugInfo/PDB/Native/PDBStringTable.h>
#include <llvm/DebugInfo/PDB/Native/RawConstants.h>
#include <llvm/DebugInfo/PDB/Native/RawTypes.h>
#include <llvm/DebugInfo/PDB/Native/SymbolStream.h>
#include <llvm/DebugInfo/PDB/Native/TpiStream.h>
#include <llvm/Object/COFF.h>
#include <llvm/Support/BinaryByteStream.h>

#include "base/text.h"
#include "worker/windows/pdb_file.h"

namespace symbolicate::worker {

using namespace llvm::codeview;

PdbFile::PdbFile(std::string_view bytes)
    : file_("", std::make_unique<llvm::BinaryByteStream>(bytes, llvm::endianness::little),
            allocator_) {
  check(file_.parseFileHeaders());
  check(file_.parseStreamData());
  for (const auto& section : modules().getSectionHeaders()) {
    layout_.add(section);
  }
}

Range PdbFile::range(unsigned section, std::uint64_t offset, std::uint64_t size) const {
  if (section == 0 || section > layout_.segments.size()) {
    return {};
  }
  const std::uint64_t address = layout_.segments[section - 1].address + offset;
  return item_at(layout_.code, address) != nullptr ? Range{address, address + size} : Range{};
}

std::optional<llvm::pdb::ModuleDebugStreamRef> PdbFile::module(Index index) {
  if (index >= modules().modules().getModuleCount()) {
    return std::nullopt;
  }
  const auto descriptor = modules().modules().getModuleDescriptor(index);
  if (descriptor.getModuleStreamIndex() == llvm::pdb::kInvalidStreamIndex) {
    return std::nullopt;
  }
  llvm::pdb::ModuleDebugStreamRef stream(
      descriptor, check(file_.safelyCreateIndexedStream(descriptor.getModuleStreamIndex())));
  check(stream.reload());
  return stream;
}

std::string_view PdbFile::string(std::uint32_t offset) {
  return check(check(file_.getStringTable()).getStringForID(offset));
}

namespace {

/// The record with this index in `stream`, if it is of this kind.
template <typename Record>
std::optional<Record> record_of(llvm::pdb::TpiStream& stream, TypeIndex index, TypeLeafKind kind) {
  if (index.isSimple() || index.getIndex() >= stream.TypeIndexEnd()) {
    return std::nullopt;
  }
  const auto type = stream.typeCollection().tryGetType(index);
  if (!type || type->kind() != kind) {
    return std::nullopt;
  }
  return check(TypeDeserializer::deserializeAs<Record>(type->data()));
}

}  // namespace

std::string PdbNames::parameters(TypeIndex function_type) {
  auto& types = check(pdb_.streams().getPDBTpiStream());
  TypeIndex list;
  if (const auto free = record_of<ProcedureRecord>(types, function_type, LF_PROCEDURE)) {
    list = free->ArgumentList;
  } else if (const auto member =
                 record_of<MemberFunctionRecord>(types, function_type, LF_MFUNCTION)) {
    list = member->ArgumentList;
  }
  const auto arguments = record_of<ArgListRecord>(types, list, LF_ARGLIST);
  if (!arguments) {
    return {};
  }
  std::string text = "(";
  for (const TypeIndex type : arguments->ArgIndices) {
    text += text.size() > 1 ? ", " : "";
    text += type.isNoneType() ? "..." : types.typeCollection().getTypeName(type);
  }
  return text + ")";
}

std::string PdbNames::inlinee(const llvm::pdb::ModuleDebugStreamRef& module, std::uint32_t id,
                              bool with_parameters) {
  const TypeIndex index(TypeIndex(id).isDecoratedItemId() ? imported_id(module, id) : id);
  auto& ids = check(pdb_.streams().getPDBIpiStream());
  const auto name = [&](llvm::StringRef scope, const auto& function) {
    return (scope + (scope.empty() ? "" : "::") + function.Name).str() +
           (with_parameters ? parameters(function.FunctionType) : "");
  };
  if (const auto free = record_of<FuncIdRecord>(ids, index, LF_FUNC_ID)) {
    const auto scope = record_of<StringIdRecord>(ids, free->ParentScope, LF_STRING_ID);
    return name(scope ? scope->String : "", *free);
  }
  if (const auto member = record_of<MemberFuncIdRecord>(ids, index, LF_MFUNC_ID)) {
    auto& types = check(pdb_.streams().getPDBTpiStream()).typeCollection();
    return name(types.getTypeName(member->ClassType), *member);
  }
  return {};
}

/// Such an id picks one of the modules that this one imports from, and one of that module's own
/// ids.
std::uint32_t PdbNames::imported_id(const llvm::pdb::ModuleDebugStreamRef& module,
                                    std::uint32_t id) {
  const auto& list = pdb_.modules().modules();
  for (Index index = modules_by_name_.empty() ? 0 : no_index; index < list.getModuleCount();
       ++index) {
    modules_by_name_.emplace(to_lower(list.getModuleDescriptor(index).getModuleName()), index);
  }
  auto exporter = modules_by_name_.end();
  std::uint32_t local_id = 0;
  for_each_subsection<DebugCrossModuleImportsSubsectionRef>(module, [&](const auto& imports) {
    std::uint32_t place = 0;
    for (const CrossModuleImportItem& import : imports) {
      if (place++ == (id >> 20 & 0x7ff) && (id & 0xfffff) < import.Imports.size()) {
        exporter = modules_by_name_.find(to_lower(pdb_.string(import.Header->ModuleNameOffset)));
        local_id = import.Imports[id & 0xfffff];
      }
    }
  });
  if (exporter == modules_by_name_.end()) {
    return 0;
  }
  const auto [known, fresh] = exports_.try_emplace(exporter->second);
  auto& global_ids = known->second;
  if (const auto other = fresh ? pdb_.module(exporter->second) : std::nullopt) {
    for_each_subsection<DebugCrossModuleExportsSubsectionRef>(*other, [&](const auto& exports) {
      for (const CrossModuleExport& each : exports) {
        global_ids[each.Local] = each.Global;
      }
    });
  }
  return global_ids[local_id];
}

namespace {

/// The code that each module has put into the program.
class Contributions final : public llvm::pdb::ISectionContribVisitor {
 public:
  explicit Contributions(PdbFile& pdb) : pdb_(pdb) {
    pdb.modules().visitSectionContributions(*this);
  }

  void visit(const llvm::pdb::SectionContrib& part) override {
    const Range range = pdb_.range(part.ISect, static_cast<std::uint32_t>(part.Off),
                                   static_cast<std::uint32_t>(part.Size));
    if (!range.empty()) {
      units.push_back({range, part.Imod});
    }
  }
  void visit(const llvm::pdb::SectionContrib2& part) override { visit(part.Base); }

  std::vector<UnitRange> units;

 private:
  PdbFile& pdb_;
};

class Pdb final : public DebugInfo {
 public:
  Pdb(std::string_view bytes, std::vector<UnitRange> units)
      : bytes_(bytes), units_(std::move(units)) {}

  std::vector<UnitRange> index(const Work& /*work*/) override { return units_; }
  [[nodiscard]] std::unique_ptr<UnitReader> reader(const Work& /*work*/) const override {
    return pdb_module_reader(bytes_);
  }

 private:
  std::string_view bytes_;
  std::vector<UnitRange> units_;
};

std::vector<protocol::Slice> identify_pdb(std::string_view bytes) {
  PdbFile pdb(bytes);
  const auto& info = check(pdb.streams().getPDBInfoStream());
  const GUID guid = info.getGuid();
  // Tools that edit a PDB raise the age of its info stream, but the program knows only the first.
  const std::uint32_t age = pdb.modules().getAge() != 0 ? pdb.modules().getAge() : info.getAge();
  return {{.os = "windows",
           .arch = windows_arch(static_cast<unsigned>(pdb.modules().getMachineType())),
           .debug_id = windows_debug_id(llvm::toStringRef(llvm::ArrayRef(guid.Guid)), age)}};
}

std::vector<CodeSymbol> public_symbols(PdbFile& pdb, TextArena& names) {
  std::vector<CodeSymbol> symbols;
  if (!pdb.streams().hasPDBSymbolStream()) {
    return symbols;
  }
  const bool x86 = pdb.modules().getMachineType() == llvm::pdb::PDB_Machine::x86;
  for (const CVSymbol& record : check(pdb.streams().getPDBSymbolStream()).getSymbolArray()) {
    if (record.kind() == S_PUB32) {
      const auto symbol = check(SymbolDeserializer::deserializeAs<PublicSym32>(record));
      // On x86 a C name gets an underscore. `demangle` removes it from one that also has an "@".
      const bool prefixed = x86 && symbol.Name.starts_with("_") && !symbol.Name.contains('@');
      if (const Range range = pdb.range(symbol.Segment, symbol.Offset, 1); !range.empty()) {
        symbols.push_back({range.begin, 0, names.keep(symbol.Name.substr(prefixed ? 1 : 0))});
      }
    }
  }
  return symbols;
}

/// A symbol is a section and an offset, which is of use only if that tells where it is loaded.
void refuse_unplaced_symbols(PdbFile& pdb) {
  using llvm::pdb::DbgHeaderType;
  for (const auto table : {DbgHeaderType::OmapFromSrc, DbgHeaderType::OmapToSrc}) {
    if (pdb.modules().getDebugStreamIndex(table) != llvm::pdb::kInvalidStreamIndex) {
      throw Error(
          "its program was rearranged after linking (OMAP), so its symbols cannot be placed: "
          "use a Breakpad file of it");
    }
  }
  if (pdb.layout().segments.empty()) {
    throw Error("it has no section headers, as NGEN's have none, so its symbols cannot be placed");
  }
}

void open_pdb(const MappedFile& file, std::size_t /*slice*/, Binary& binary, const Work& /*work*/) {
  PdbFile pdb(file.view());
  refuse_unplaced_symbols(pdb);
  // A public symbol has no size, but cannot reach past its module's contribution.
  std::vector<UnitRange> units = flatten(Contributions(pdb).units);
  std::vector<Range> code;
  std::ranges::transform(units, std::back_inserter(code), &UnitRange::range);
  binary.symbols =
      SymbolList(public_symbols(pdb, binary.names), code.empty() ? pdb.layout().code : code);
  binary.facts.segments = pdb.layout().segments;
  if (!pdb.modules().isStripped()) {
    binary.facts.memory_bytes += file.view().size();
    binary.debug_info = std::make_unique<Pdb>(file.view(), std::move(units));
  }
}

}  // namespace

const Format pdb_format{identify_pdb, open_pdb};

}  // namespace symbolicate::worker
