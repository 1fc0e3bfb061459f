#include <llvm/Object/COFF.h>
#include <llvm/Object/CVDebugRecord.h>

#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "model/identity.h"
#include "worker/dwarf/dwarf.h"
#include "worker/go/go.h"
#include "worker/llvm.h"
#include "worker/windows/program.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::COFF;
using llvm::object::COFFObjectFile;

std::vector<protocol::Slice> identify_pe(std::string_view bytes) {
  const Program program(bytes);
  const COFFObjectFile& object = *program.object;
  if (object.getPE32Header() == nullptr && object.getPE32PlusHeader() == nullptr) {
    return {};
  }
  const std::uint32_t size = object.getPE32Header() != nullptr
                                 ? object.getPE32Header()->SizeOfImage
                                 : object.getPE32PlusHeader()->SizeOfImage;
  return {{.os = "windows",
           .arch = windows_arch(object.getMachine()),
           .debug_id = program.debug_id,
           .code_id = llvm::utohexstr(object.getTimeDateStamp(), false, 8) + llvm::utohexstr(size),
           .debug_name = std::string(base_name(program.pdb_path))}};
}

bool open_its_pdb(const Program& program, Binary& binary, const Work& work) {
  Paths paths;
  if (!program.debug_id.empty() && !program.pdb_path.empty()) {
    binary.places.recorded(program.pdb_path, paths);
  }
  return first_usable(paths, binary.warnings, [&](const std::string& path, const MappedFile& pdb) {
    if (pdb_format.identify(pdb.view()).front().debug_id != program.debug_id) {
      return warn_of_other_build(path, binary.warnings);
    }
    pdb_format.open(binary.keep(pdb), 0, binary, work);
    return true;
  });
}

void add_pe_dwarf(const Program& program, const MappedFile& file, Binary& binary) {
  DwarfFiles files{DwarfSections(file, true), program.object->getImageBase(), program.layout.code};
  for (const auto& section : program.object->sections()) {
    if (llvm::StringRef name = or_empty(section.getName()); name.consume_front(".")) {
      files.main.add(name, or_empty(section.getContents()));
    }
  }
  if (files.main.has("debug_info")) {
    binary.facts.memory_bytes += files.main.unpacked_size();
    binary.debug_info = read_dwarf(std::move(files), binary.warnings);
  }
}

/// Go's linker puts its mark near the start of the variables.
bool is_go_program(const Program& program) {
  constexpr std::size_t reach = std::size_t{64} << 10;
  return std::ranges::any_of(program.layout.segments, [&](const Segment& segment) {
    return contains(program.bytes_at(segment.address).substr(0, reach), "\xff Go buildinf:");
  });
}

void open_pe(const MappedFile& file, std::size_t /*slice*/, Binary& binary, const Work& work) {
  const Program program(file.view());
  const bool has_pdb = open_its_pdb(program, binary, work);
  binary.facts.segments = program.layout.segments;
  binary.facts.base_address = program.object->getImageBase();
  if (has_pdb) {
    return;
  }
  std::vector<CodeSymbol> symbols = coff_symbols_of(program);
  if (symbols.empty()) {
    symbols = exports_of(program);
  }
  add_pe_dwarf(program, file, binary);
  if (is_go_program(program)) {
    add_go_functions(binary, program.object->getImageBase(), symbols);
  }
  binary.symbols = SymbolList(std::move(symbols), program.layout.code);
}

}  // namespace

Program::Program(std::string_view bytes)
    : object(check(COFFObjectFile::create(llvm::MemoryBufferRef(bytes, "")))) {
  for (const auto& section : object->sections()) {
    layout.add(*object->getCOFFSection(section));
  }
  const llvm::codeview::DebugInfo* record = nullptr;
  check(object->getDebugPDBInfo(record, pdb_path));
  if (record != nullptr && record->Signature.CVSignature == llvm::OMF::Signature::PDB70) {
    debug_id = windows_debug_id(llvm::toStringRef(llvm::ArrayRef(record->PDB70.Signature)),
                                record->PDB70.Age);
  }
}

std::string windows_debug_id(std::string_view guid, std::uint32_t age) {
  // Its first three fields are little-endian, as Breakpad takes those of a build id to be.
  return normal_debug_id(debug_id_of_build_id(hex_of_bytes(guid)).substr(0, 32) +
                         llvm::utohexstr(age));
}

std::string windows_arch(unsigned machine) {
  return machine == IMAGE_FILE_MACHINE_I386    ? "x86"
         : machine == IMAGE_FILE_MACHINE_AMD64 ? "x86_64"
         : machine == IMAGE_FILE_MACHINE_ARMNT ? "arm"
         : isAnyArm64(machine)                 ? "arm64"
                                               : "unknown";
}

void ImageLayout::add(const llvm::object::coff_section& section) {
  const std::uint64_t address = section.VirtualAddress;
  segments.push_back({section.PointerToRawData, section.SizeOfRawData, address});
  if ((section.Characteristics & IMAGE_SCN_MEM_EXECUTE) != 0 &&
      (code.empty() || code.back().end <= address)) {
    code.push_back({address, address + section.VirtualSize});
  }
}

const Format pe_format{identify_pe, open_pe};

}  // namespace symbolicate::worker
